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
//!
//! # Layout
//!
//! Each folder uses only those above it.
//!
//! | folder | job |
//! |---|---|
//! | [`syntax`] | the tree as data, and how it prints |
//! | `vocabulary` | a game's names, and the parser that resolves them |
//! | `transform` | analyses and rewrites of trees |
//! | `runtime` | the compiler and the interpreter |
//! | `formats` | XML, BehaviorTree.CPP, pictures and generated code |

mod formats;
mod runtime;
pub mod syntax;
mod transform;
mod vocabulary;

pub use formats::{Export, ExportError, Exported, Format, UnknownFormat};
pub use runtime::{
    Answers, BranchId, BranchTarget, BranchTrace, Call, GroupMemory, Leaves, LockstepGroup, Mark,
    Marker, Memory, NodeResult, Position, Positions, Program, Runner, Sense, SharedLeaves, Status,
    TickState, TraceMatcher,
};
pub use syntax::confusable::{with_confusable_hint, without_byte_order_mark};
pub use syntax::error::ParseError;
pub use syntax::{MAX_DEPTH, Node, Tree};
pub use vocabulary::{
    Binding, Command, CompileError, Gym, Leaf, LeafKind, Literal, Reading, Span, Vocabulary,
    VocabularyBuilder, VocabularyError, Word,
};
