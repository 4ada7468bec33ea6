//! Files and trees that users name.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use niwaki_bt::syntax::Renames;
use niwaki_bt::{ParseError, Tree, Vocabulary, with_confusable_hint, without_byte_order_mark};

use crate::Error;

const MAX_FILE_MEBIBYTES: u64 = 16;

/// Reads a file of UTF-8 text, of at most 16 MiB, and drops its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let (name, limit) = (path.display(), MAX_FILE_MEBIBYTES << 20);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::Input(format!(
            "{name}: the file is larger than the limit of {MAX_FILE_MEBIBYTES} MiB"
        )));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        Error::Input(format!(
            "{name}:{line}: this is not UTF-8 text; save the file as UTF-8"
        ))
    })?;
    Ok(without_byte_order_mark(&text).to_owned())
}

/// [`with_confusable_hint`], for a line of `text` that is counted from 1.
pub fn explained(message: &str, text: &str, line: Option<usize>) -> String {
    let line = line.and_then(|line| text.lines().nth(line.checked_sub(1)?));
    with_confusable_hint(message, line.unwrap_or_default())
}

/// Reads the tree in a file or, if there is no such file, the built-in one of that name. A source
/// of several lines is the tree itself.
pub fn read_tree(source: &Path, vocabulary: &Vocabulary) -> Result<Tree, Error> {
    read_renamed_tree(source, vocabulary, "")
}

/// Reads the `rename` setting.
pub fn renames(setting: &str) -> Result<Renames, Error> {
    Renames::parse(setting).map_err(|fault| crate::SettingsError::about("rename", fault).into())
}

/// [`read_tree`], for a tree that has old names. `rename` gives the new ones, as in `Strike=Attack`.
pub fn read_renamed_tree(
    source: &Path,
    vocabulary: &Vocabulary,
    rename: &str,
) -> Result<Tree, Error> {
    let parse = |text: &str, name: &str| {
        Tree::parse(&renames(rename)?.apply(text), vocabulary)
            .map_err(|error| in_file(name, &error))
    };
    let name = source.to_string_lossy();
    if name.contains('\n') {
        return parse(&name, "a given tree");
    }
    let text = if vocabulary.contains(&name) && !source.is_file() {
        name.to_string()
    } else if !source.exists() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        let hint = match vocabulary.suggest(&name) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "the command `leaves` lists the names".to_owned(),
        };
        return Err(Error::Input(format!(
            "`{name}` is neither a file nor a built-in tree; {hint}"
        )));
    } else {
        read_text(source)?
    };
    parse(&text, &name)
}

fn in_file(name: impl Display, error: &ParseError) -> Error {
    let (line, column) = (error.line(), error.column());
    Error::Input(format!("{name}:{line}:{column}: {}", error.message()))
}

/// `vocabulary` and the sub-trees that `text` defines. A fault is placed in the file `name`.
pub fn with_definitions(
    vocabulary: &Vocabulary,
    text: Option<&str>,
    name: impl Display,
) -> Result<Vocabulary, Error> {
    let extended = text.map_or(Ok(vocabulary.clone()), |it| vocabulary.with_definitions(it));
    extended.map_err(|error| in_file(name, &error))
}

/// What is left of a text whichever editor saved it.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    without_byte_order_mark(text).split_whitespace()
}
