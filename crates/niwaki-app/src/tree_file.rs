//! The file that a command writes its tree to.

use std::path::PathBuf;

use anyhow::Result;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::OutputFile;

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
        Ok(self.file().map_or(Ok(()), |it| it.check())?)
    }

    fn file(&self) -> Option<OutputFile<'_>> {
        Some(OutputFile {
            path: self.out.as_ref()?,
            mark: None,
            force: self.force,
        })
    }

    /// Saves `tree` if that was asked for, and returns the row that says so.
    pub fn save(
        &self,
        tree: &Tree,
        vocabulary: &Vocabulary,
    ) -> Result<Option<(&'static str, String)>> {
        let Some(file) = self.file() else {
            return Ok(None);
        };
        let text = match file.path.extension() {
            Some(end) if end.eq_ignore_ascii_case("xml") => tree.to_xml(vocabulary),
            _ => tree.to_string(),
        };
        file.write(format!("{}\n", text.trim_end()))?;
        Ok(Some(("saved in", file.path.display().to_string())))
    }
}
