//! Behaviour trees as plain data.
//!
//! A [`Node`] has a variant for each kind of node, and holds the nodes below it. The arguments of a
//! leaf and the left side of a comparison are [`Expr`]s: weighted sums of a game's measures. A
//! [`Tree`] is a root node with the [`Subtree`]s that it defines. All of them display in the text
//! notation.
//!
//! Names are only strings here. A [`Vocabulary`](crate::Vocabulary) gives them their meaning.
//!
//! ```
//! use niwaki_bt::syntax::{Expr, Node, Relation, Term, Tree};
//!
//! let is_hurt = Node::Comparison {
//!     expr: Expr::new(vec![Term::new(1.0, "Health")], -20.0),
//!     relation: Relation::Less,
//! };
//! let tree = Tree::from(Node::Sequence(vec![is_hurt, Node::named("Flee")]));
//! assert_eq!(tree.to_string(), "sequence { (Health < 20) Flee }");
//! assert_eq!(tree.size(), 3);
//! ```

pub(crate) mod comments;
pub(crate) mod confusable;
pub(crate) mod error;
mod expr;
mod keep;
mod names;
mod node;
mod pairing;
mod print;
mod renames;
mod subtree;
mod tree;

pub(crate) use confusable::without_byte_order_mark;
pub(crate) use error::{ParseError, excerpt};
pub use expr::{Category, Expr, Operand, Region, Relation, Term};
pub use names::parameter_text;
pub(crate) use names::{is_name, is_word_char, key};
pub use node::Node;
pub(crate) use print::{arguments_text, definition_text};
pub use renames::Renames;
pub use subtree::Subtree;
pub(crate) use subtree::dependencies_first;
pub use tree::Tree;

/// The most levels that a tree may have, with its sub-trees written out.
pub const MAX_DEPTH: usize = 256;

/// The most nodes that a tree may have, with its sub-trees written out.
pub(crate) const MAX_NODES: usize = 200_000;
pub use print::opened_name;
