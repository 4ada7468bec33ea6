//! What earlier releases offered and the rest of the crate no longer uses. Each item is deprecated,
//! and is an alias of the item that replaces it or an adapter to it.

#![allow(deprecated)]

pub(crate) mod games;

#[allow(unused_imports)]
pub use games::*;
