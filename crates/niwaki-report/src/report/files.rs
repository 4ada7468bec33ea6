//! Puts a report on disk.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use niwaki_lab::{Error, cannot_write, replace_file};

pub(super) const PAGE: &str = "index.html";

/// The tag by which the page of an earlier report is known.
pub(super) const SIGNATURE: &str = r#"<meta name="generator" content="Niwaki report">"#;

/// A report's directory. Another report waits until this one is dropped.
pub(super) struct Folder<'a> {
    path: &'a Path,
    /// Not every system can lock a directory.
    _lock: Option<File>,
}

impl<'a> Folder<'a> {
    pub fn lock(path: &'a Path) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(cannot_write(path))?;
        let lock = File::open(Path::new(".").join(path)).ok();
        Ok(Self {
            path,
            _lock: lock.filter(|lock| lock.lock().is_ok()),
        })
    }

    /// The page that `write` puts at a path, if it says that it has.
    pub fn capture(&self, write: impl FnOnce(&Path) -> bool) -> Option<String> {
        let path = self.path.join(".niwaki-partial-replay.html");
        let page = write(&path).then(|| fs::read_to_string(&path).ok());
        let _ = fs::remove_file(&path);
        page?
    }

    /// Writes the page and the named files in place of an earlier report's, and returns the paths of the files.
    pub fn write(
        &self,
        page: &str,
        files: &[(String, String)],
        force: bool,
    ) -> Result<Vec<PathBuf>, Error> {
        let page_path = self.path.join(PAGE);
        let paths: Vec<_> = files.iter().map(|(name, _)| self.path.join(name)).collect();
        let earlier = fs::read_to_string(&page_path)
            .ok()
            .filter(|text| text.contains(SIGNATURE));
        let mut ours: Vec<_> = earlier
            .iter()
            .flat_map(|page| attachments(page))
            .map(|name| self.path.join(name))
            .collect();
        ours.extend(earlier.is_some().then(|| page_path.clone()));
        let is_foreign = |path: &&PathBuf| !force && path.exists() && !ours.contains(path);
        if let Some(path) = paths.iter().chain([&page_path]).find(is_foreign) {
            let fault = "exists and is not part of a report; choose another directory, or replace it with --force (`force=True`)";
            return Err(Error::Input(format!("{} {fault}", path.display())));
        }
        for path in ours.into_iter().filter(|path| *path != page_path) {
            if path.is_file() && !paths.contains(&path) {
                fs::remove_file(&path).map_err(cannot_write(&path))?;
            }
        }
        // The page goes first, so that a report that was cut short can be written again.
        replace_file(&page_path, page)?;
        for (path, (_, text)) in paths.iter().zip(files) {
            replace_file(path, text)?;
        }
        Ok(paths)
    }
}

/// The files of a report, each of which its page links to.
fn attachments(page: &str) -> impl Iterator<Item = &str> {
    let links = page
        .split("<a href=\"")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('"')?.0));
    links.filter(|link| {
        link.chars()
            .all(|it| it.is_ascii_alphanumeric() || "-.".contains(it))
    })
}
