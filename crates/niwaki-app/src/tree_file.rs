//! The file that a command writes its tree to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use niwaki_bt::{Tree, Vocabulary};

#[derive(clap::Args)]
pub(crate) struct TreeFile {
    /// Save the tree here: as XML if the name ends in .xml, and else in the notation
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the --out file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

impl TreeFile {
    /// Checks all that can be known before the work.
    pub fn check(&self) -> Result<()> {
        let Some(path) = &self.out else {
            return Ok(());
        };
        let name = path.display();
        ensure!(!path.is_dir(), "{name} is a directory");
        ensure!(
            self.force || !path.exists(),
            "{name} already exists; --force replaces it"
        );
        ensure!(
            folder(path).is_dir(),
            "cannot write {name}: its directory does not exist"
        );
        Ok(())
    }

    /// Saves `tree` if that was asked for, and returns the row that says so.
    pub fn save(
        &self,
        tree: &Tree,
        vocabulary: &Vocabulary,
    ) -> Result<Option<(&'static str, String)>> {
        let Some(path) = &self.out else {
            return Ok(None);
        };
        let text = match path.extension() {
            Some(end) if end.eq_ignore_ascii_case("xml") => tree.to_xml(vocabulary),
            _ => tree.to_string(),
        };
        write(path, &text, self.force)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(("saved in", path.display().to_string())))
    }
}

fn folder(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Writes beside the file and renames, so that a failure leaves what was there.
fn write(path: &Path, text: &str, replaces: bool) -> io::Result<()> {
    let mut file = tempfile::Builder::new().make_in(folder(path), |name| File::create_new(name))?;
    writeln!(file, "{}", text.trim_end())?;
    if replaces {
        file.persist(path)?;
    } else {
        file.persist_noclobber(path)?;
    }
    Ok(())
}
