//! A pool of threads, or none.

use std::num::NonZero;
use std::sync::Arc;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::support::Error;

/// The most threads of a pool.
pub const MAX_THREADS: usize = 1024;

/// The threads that work is spread over. The default is the calling thread alone. Clones share a pool.
#[derive(Clone, Debug, Default)]
pub struct Threads(Option<Arc<ThreadPool>>);

impl Threads {
    /// A pool of `count` threads, or of one a core for 0. For 1, no thread is started.
    pub fn new(count: usize) -> Result<Self, Error> {
        if count > MAX_THREADS {
            return Err(Error::Setup(format!(
                "`threads` must be at most {MAX_THREADS}, not {count}"
            )));
        }
        let count = match count {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            count => count,
        };
        if count == 1 {
            return Ok(Self(None));
        }
        match ThreadPoolBuilder::new().num_threads(count).build() {
            Ok(pool) => Ok(Self(Some(Arc::new(pool)))),
            Err(cause) => Err(Error::Setup(format!(
                "cannot start {count} threads: {cause}"
            ))),
        }
    }

    /// How many threads do the work.
    pub(crate) fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// Maps items, keeping their order.
    pub fn map<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        job: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        match &self.0 {
            Some(pool) => pool.install(|| items.into_par_iter().map(job).collect()),
            None => items.into_iter().map(job).collect(),
        }
    }
}
