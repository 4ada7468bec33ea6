//! Files and trees named on the command line.

use std::fmt::Display;

use anyhow::anyhow;
pub(super) use niwaki_lab::{read_text, read_tree};

/// An error in the form `file:line: cause`.
pub(super) fn fault(file: impl Display, line: Option<usize>, cause: impl Display) -> anyhow::Error {
    match line {
        Some(line) => anyhow!("{file}:{line}: {cause}"),
        None => anyhow!("{file}: {cause}"),
    }
}
