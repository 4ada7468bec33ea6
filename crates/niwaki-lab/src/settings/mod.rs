//! The `inputs` of a run besides the settings of its search, and the `comments` of a settings file.

mod comments;
mod inputs;

pub(crate) use comments::with_comments_of;
pub use inputs::Inputs;
