//! Files and trees named on the command line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use niwaki_bt::{Tree, Vocabulary};

const MAX_FILE_MEBIBYTES: u64 = 16;

/// Reads a file of UTF-8 text.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let (name, limit) = (path.display(), MAX_FILE_MEBIBYTES << 20);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{name}: the file is larger than the limit of {MAX_FILE_MEBIBYTES} MiB"
    );
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        anyhow!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8")
    })
}

/// Reads the tree in a file or, if there is no such file, the built-in one of that name.
pub(super) fn read_tree(source: &Path, vocabulary: &Vocabulary) -> Result<Tree> {
    let name = source.to_string_lossy();
    if vocabulary.contains(&name) && !source.is_file() {
        return Ok(Tree::parse(&name, vocabulary)?);
    }
    if !source.exists() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        let hint = match vocabulary.suggest(&name) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`niwaki leaves` lists the names".to_owned(),
        };
        bail!("`{name}` is neither a file nor a built-in tree; {hint}");
    }
    Tree::parse(&read_text(source)?, vocabulary).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        anyhow!("{name}:{line}:{column}: {}", error.message())
    })
}

/// An error in the form `file:line: cause`.
pub(super) fn fault(file: impl Display, line: Option<usize>, cause: impl Display) -> anyhow::Error {
    match line {
        Some(line) => anyhow!("{file}:{line}: {cause}"),
        None => anyhow!("{file}: {cause}"),
    }
}
