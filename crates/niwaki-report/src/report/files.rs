//! Puts a report on disk.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::ReportError;

pub(super) const PAGE: &str = "index.html";

/// The tag by which the page of an earlier report is known.
pub(super) const SIGNATURE: &str = r#"<meta name="generator" content="Niwaki report">"#;

/// Writes the page and the named files, and returns the paths of the latter.
pub(super) fn write(
    out: &Path,
    page: &str,
    files: &[(String, String)],
) -> Result<Vec<PathBuf>, ReportError> {
    let page_path = out.join(PAGE);
    let paths: Vec<_> = files.iter().map(|(name, _)| out.join(name)).collect();
    let is_report = fs::read_to_string(&page_path).is_ok_and(|text| text.contains(SIGNATURE));
    let taken = paths.iter().chain([&page_path]).find(|path| path.exists());
    if let Some(path) = taken.filter(|_| !is_report) {
        return Err(ReportError::Occupied(path.clone()));
    }

    fs::create_dir_all(out).map_err(cannot_write(out))?;
    // The page goes first, so that a report that was cut short can be written again.
    replace(&page_path, page)?;
    for (path, (_, text)) in paths.iter().zip(files) {
        replace(path, text)?;
    }
    Ok(paths)
}

/// Writes beside the file and renames, so that a browser never sees half of it.
fn replace(path: &Path, text: &str) -> Result<(), ReportError> {
    let partial = path.with_added_extension("partial");
    fs::write(&partial, text)
        .and_then(|()| fs::rename(&partial, path))
        .map_err(cannot_write(path))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> ReportError {
    move |cause| ReportError::Write {
        path: path.to_owned(),
        cause,
    }
}
