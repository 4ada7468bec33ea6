//! Storage for the deprecated accessors that return a reference to a converted node.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

/// A value that is derived from its owner on first use. It is no part of the owner's value: a clone
/// starts empty, and all caches are equal. Its type is erased, so the syntax does not depend on it.
#[derive(Default)]
pub(crate) struct ViewCache(OnceLock<Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>>);

impl ViewCache {
    pub fn get_or_init<T>(&self, make: impl FnOnce() -> T) -> &T
    where
        T: Any + Send + Sync + UnwindSafe + RefUnwindSafe,
    {
        let view: &dyn Any = &**self.0.get_or_init(|| Box::new(make()));
        view.downcast_ref().expect("an owner has one type of view")
    }
}

impl Clone for ViewCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for ViewCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Debug for ViewCache {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
