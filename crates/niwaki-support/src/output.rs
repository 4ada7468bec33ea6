//! Writing files: whole or not at all, and over nothing that a user would miss.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::{Error, cannot_write};

/// How the name of a file begins until it is whole.
const PARTIAL: &str = ".niwaki-partial-";
/// A mark counts only within so many bytes of a file's start.
const MARKED_BYTES: u64 = 1024;

/// A file that the user has named as a command's output. Every such file is written through this.
///
/// It replaces an empty file, an equal one, or an earlier output of its kind. Any other needs `force`.
#[derive(Clone, Copy, Debug)]
pub struct OutputFile<'a> {
    /// Where it goes.
    pub path: &'a Path,
    /// Text near the start of every output of its kind. Trees and levels have none, since people
    /// write and edit those too.
    pub mark: Option<&'a str>,
    /// Whether it replaces any file.
    pub force: bool,
}

impl OutputFile<'_> {
    /// Fails if the file could not be written, whatever its content. Call this before long work.
    pub fn check(&self) -> Result<(), Error> {
        self.check_for(&[])
    }

    /// Fails if the file could not be written with this content.
    pub fn check_for(&self, content: &[u8]) -> Result<(), Error> {
        let name = self.path.display();
        let fault = if self.path.is_dir() {
            format!("{name} is a directory")
        } else if !folder(self.path).is_dir() {
            format!("cannot write {name}: its directory does not exist")
        } else if self.force || !self.path.is_file() || self.may_replace(content) {
            return Ok(());
        } else {
            format!(
                "{name} already exists, and may be your own work; --force (`force=True`) replaces it"
            )
        };
        Err(Error::Input(fault))
    }

    /// Checks the file, and writes it.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<(), Error> {
        self.check_for(content.as_ref())?;
        write_file(self.path, content)
    }

    fn may_replace(&self, content: &[u8]) -> bool {
        let start = |length: u64| {
            let mut bytes = Vec::new();
            let read = File::open(self.path).and_then(|it| it.take(length).read_to_end(&mut bytes));
            read.ok().map(|_| bytes)
        };
        let is_marked = |mark: &str| {
            let start = start(MARKED_BYTES.max(mark.len() as u64));
            start.is_some_and(|it| String::from_utf8_lossy(&it).contains(mark))
        };
        start(content.len() as u64 + 1).is_some_and(|it| it.is_empty() || it == content)
            || self.mark.is_some_and(is_marked)
    }
}

/// Writes a file whole or not at all, in place of any other. A device or a link is written through.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    if fs::symlink_metadata(path).is_ok_and(|it| !it.is_file()) {
        return fs::write(path, content).map_err(cannot_write(path));
    }
    replace_file(path, content)
}

/// Writes beside `path`, flushes and renames, so that it always has its old content or its new.
/// A link at `path` is replaced, not followed.
pub fn replace_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(folder(path), |name| File::create_new(name))?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(|it| it.is_file()) {
            // Not every file system has permissions.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        file.as_file_mut().write_all(content.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(cannot_write(path))
}

/// Whether a directory's entry is what a write leaves when its process is killed.
pub fn is_partial(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    name.to_string_lossy().starts_with(PARTIAL) || name == ".partial" || name == ".manifest.partial"
}

fn folder(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
