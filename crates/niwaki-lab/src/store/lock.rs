//! Keeps other processes from writing a directory.

use std::fs::{File, TryLockError};
use std::path::Path;

use niwaki_support::{Error, cannot_write};

/// A file that is locked until this is dropped.
#[derive(Debug)]
pub(crate) struct Lock(pub File);

impl Lock {
    /// Locks the file `name` of `directory`, which is made if it is missing.
    pub fn take(directory: &Path, name: &str) -> Result<Self, Error> {
        let (path, mut options) = (directory.join(name), File::options());
        let options = options.read(true).write(true).create(true);
        let file = options.open(&path).map_err(cannot_write(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(directory.to_owned())),
            Err(TryLockError::Error(cause)) => Err(cannot_write(&path)(cause)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a forked child still shares the file.
        let _ = self.0.unlock();
    }
}
