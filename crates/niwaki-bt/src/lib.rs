//! Behaviour trees as plain data, with a readable notation, XML, and a runtime that allocates nothing.
//!
//! A [`Vocabulary`] names the leaves of a game. A [`Tree`] is read against it and compiled to a
//! [`Program`], which a [`Runner`] steps through, one tick at a time, calling your [`Leaves`].
//!
//! ```
//! use niwaki_bt::{Call, Leaves, Program, Runner, Status, Tree, Vocabulary};
//!
//! struct Cat {
//!     meals: u32,
//! }
//!
//! impl Leaves for Cat {
//!     fn run(&mut self, call: Call<'_>) -> Status {
//!         match call.leaf() {
//!             0 => (self.meals < 2).into(),
//!             _ => {
//!                 self.meals += 1;
//!                 Status::Acted
//!             }
//!         }
//!     }
//! }
//!
//! let vocabulary = Vocabulary::builder()
//!     .condition("Hungry", "has had fewer than two meals")
//!     .action("Eat", "has a meal")
//!     .build()?;
//! let tree = Tree::parse("sequence { Hungry Eat }", &vocabulary)?;
//! let mut runner = Runner::new(&Program::compile(&tree, &vocabulary)?);
//! let mut cat = Cat { meals: 0 };
//! assert_eq!([(); 3].map(|()| runner.tick(&mut cat)), [true, true, false]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;

mod btcpp;
mod compat;
mod coverage;
mod cursor;
mod error;
mod export;
mod fold;
pub mod syntax;

mod idle;
mod look_alike;
mod memo;
mod notation;
mod party;

mod program;
mod runner;
mod trail;

mod vocabulary;
mod xml;

pub use answers::Answers;
#[allow(deprecated)]
pub use compat::{
    Answer, Branch, Explorer, Formula, Node, Party, Question, Sum, Trail, with_look_alike,
};
pub use error::{CompileError, ParseError, VocabularyError};
pub use export::{Export, ExportError, Exported, Format, UnknownFormat};

pub use look_alike::with_confusable_hint;
pub use memo::SharedLeaves;
pub use party::{LockstepGroup, Positions};
pub use program::Program;
pub use runner::{Call, Leaves, Position, Runner, Status};
pub use syntax::{MAX_DEPTH, MAX_NODES, Subtree, Tree};
pub use trail::{BranchId, BranchTarget, BranchTrace, TraceMatcher};
pub use vocabulary::{
    Binding, Gym, Leaf, LeafKind, Literal, Reading, Span, Vocabulary, VocabularyBuilder,
};
