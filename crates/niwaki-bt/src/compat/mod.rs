//! What version 0.1.0 offered and the crate itself no longer uses.
//!
//! That version's [`Node`] is exhaustive, so it encodes what it has no variant for: a reactive node
//! ends in a marker child, and a leaf's name lists the measures of its sums. It is now a view that is
//! converted from the syntax tree on first use, and kept beside it. Everything else here is an old
//! name. Nothing outside this folder may use any of it.

#![allow(deprecated)]

mod branch;
mod formula;
mod methods;
mod node;

pub use branch::Branch;
pub use formula::{Formula, Sum};
pub use methods::with_look_alike;
pub use node::Node;

#[deprecated(note = "use `BranchId`")]
pub use crate::runtime::BranchId as Question;
#[deprecated(note = "use `BranchTarget`")]
pub use crate::runtime::BranchTarget as Answer;
#[deprecated(note = "use `BranchTrace`")]
pub use crate::runtime::BranchTrace as Trail;
#[deprecated(note = "use `LockstepGroup`")]
pub use crate::runtime::LockstepGroup as Party;
#[deprecated(note = "use `TraceMatcher`")]
pub use crate::runtime::TraceMatcher as Explorer;
