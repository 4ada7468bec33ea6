//! Puts a finished run's files back as its checkpoint has them.

use std::fs;
use std::path::PathBuf;

use niwaki_bt::{Tree, Vocabulary};

use crate::store::{RunDirectory, SavedRun, directory};
use crate::support::{Error, cannot_write, words, write_file};

/// Restores the files that are missing or differ, and returns where it has kept the latter. Without a
/// `vocabulary` it leaves the XML alone. An unfinished run is passed over: its next save writes all.
pub(crate) fn restore_files(
    run: &SavedRun,
    vocabulary: Option<&Vocabulary>,
) -> Result<Vec<PathBuf>, Error> {
    let (checkpoint, mut kept, mut lock) = (&run.checkpoint, Vec::new(), None);
    if checkpoint.pruned.is_none() {
        return Ok(kept);
    }
    let parse = |text: &str| Some(Tree::parse(text, vocabulary?).ok()?.completed(vocabulary?));
    for (name, text) in
        directory::contents(checkpoint, |text| Some(parse(text)?.to_xml(vocabulary?)))
    {
        let path = run.directory.join(&name);
        let found = fs::read(&path).unwrap_or_default();
        let found = String::from_utf8_lossy(&found);
        // Whatever else differs in the settings is a new limit.
        let is_sound = match name.rsplit('.').next() {
            Some("toml") => !is_cut(&found, &text),
            Some("xml") => parse(&found) == parse(&text),
            _ => words(&found).eq(words(&text)),
        };
        if is_sound {
            continue;
        }
        if lock.is_none() {
            lock = Some(RunDirectory::lock(&run.directory)?);
        }
        if !found.is_empty() {
            let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
            let copy = names
                .find(|copy| !copy.exists())
                .expect("there is no end to them");
            fs::rename(&path, &copy).map_err(cannot_write(&copy))?;
            kept.push(copy);
        }
        write_file(&path, text)?;
    }
    Ok(kept)
}

/// Whether `found` is only the beginning of `whole`.
pub(crate) fn is_cut(found: &str, whole: &str) -> bool {
    let found = found.trim_end();
    found.len() < whole.trim_end().len() && whole.starts_with(found)
}
