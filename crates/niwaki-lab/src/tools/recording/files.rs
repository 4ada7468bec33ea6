//! The files of a recording, and what a user has said about how to read them.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use niwaki_support::Error;

use super::sheet::Sheet;

const MAX_BYTES: u64 = 1 << 30;

/// The CSV files of a recording. The options are for files that could be read in two ways.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordingFiles {
    /// Files, and folders of `.csv` and `.tsv` files.
    pub paths: Vec<PathBuf>,
    /// The name of the action's column, if that is not `action`.
    pub action_column: Option<String>,
    /// Without a game, the columns that are measures.
    pub measure_columns: Vec<String>,
    /// Without a game, the columns that are numbers of actions.
    pub number_columns: Vec<String>,
    /// `.` or `,`.
    pub decimal_mark: Option<char>,
    /// A name such as `windows-1252`, for files that are not UTF-8 and have no byte-order mark.
    pub encoding: Option<String>,
}

impl<P: AsRef<Path>> From<P> for RecordingFiles {
    fn from(path: P) -> Self {
        Self {
            paths: vec![path.as_ref().to_owned()],
            ..Self::default()
        }
    }
}

fn is_table(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"))
}

impl RecordingFiles {
    /// Whether they are meant as a recording. One file of another type, with no option, is not.
    pub fn is_recording(&self) -> bool {
        match &self.paths[..] {
            [path] => is_table(path) || path.is_dir() || *self != Self::from(path),
            _ => true,
        }
    }

    pub(super) fn open(&self) -> Result<Vec<Sheet>, Error> {
        if let Some(other) = self.decimal_mark.filter(|it| !['.', ','].contains(it)) {
            let fault = format!("the decimal mark is `.` or `,`, and cannot be `{other}`");
            return Err(Error::Input(fault));
        }
        let (files, mut bytes) = (self.files()?, 0);
        for file in &files {
            let metadata = fs::metadata(file).map_err(|it| Error::unreadable(file, it))?;
            bytes += metadata.len();
            check_size(file, bytes)?;
        }
        let open = |it: &PathBuf| Sheet::new(it.display().to_string(), self.text(it)?, self);
        let sheets: Vec<_> = files.iter().map(open).collect::<Result<_, _>>()?;
        match sheets.is_empty() {
            true => Err(Error::Input("a recording needs a file".to_owned())),
            false => Ok(sheets),
        }
    }

    /// The paths, with each folder's tables in the order of their names.
    fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let first = files.len();
            for entry in fs::read_dir(path).map_err(|it| Error::unreadable(path, it))? {
                let entry = entry.map_err(|it| Error::unreadable(path, it))?;
                let is_hidden = entry.file_name().to_string_lossy().starts_with(['.', '~']);
                files.extend(Some(entry.path()).filter(|it| is_table(it) && !is_hidden));
            }
            if files.len() == first {
                let fault = format!("{}: this folder has no .csv or .tsv file", path.display());
                return Err(Error::Input(fault));
            }
            files[first..].sort();
        }
        Ok(files)
    }

    fn text(&self, path: &Path) -> Result<String, Error> {
        let label = self.encoding.as_deref().unwrap_or("UTF-8");
        let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
            Error::Input(format!(
                "`{label}` is not the name of an encoding, as `windows-1252` is"
            ))
        })?;
        let (mut decoder, mut text) = (DecodeReaderBytesBuilder::new(), String::new());
        decoder.encoding(Some(encoding)).bom_override(true);
        // A pipe does not tell its size beforehand.
        let file = File::open(path).map_err(|it| Error::unreadable(path, it))?;
        let mut bytes = file.take(MAX_BYTES + 1);
        let read = decoder.build(&mut bytes).read_to_string(&mut text);
        read.map_err(|it| Error::unreadable(path, it))?;
        check_size(path, MAX_BYTES + 1 - bytes.limit())?;
        match text.find([char::REPLACEMENT_CHARACTER, '\0']) {
            None => Ok(text),
            Some(at) => Err(Error::Input(format!(
                "{}:{}: this is not {label} text; save the file as UTF-8, or name its encoding, as in `--encoding windows-1252`",
                path.display(),
                text[..at].split('\n').count()
            ))),
        }
    }
}

fn check_size(path: &Path, bytes: u64) -> Result<(), Error> {
    match bytes <= MAX_BYTES {
        true => Ok(()),
        false => Err(Error::Input(format!(
            "{}: the recording is larger than the limit of {} MiB",
            path.display(),
            MAX_BYTES >> 20
        ))),
    }
}
