//! The trees that a run fits to a teacher before it searches.

mod dagger;
mod fitting;
mod teacher;

pub use dagger::learn;
pub use fitting::{Fitted, Fitting};
pub use teacher::Teacher;
