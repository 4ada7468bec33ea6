//! A CSV file as spreadsheets save it: with commas, semicolons or tabs, empty rows, and perhaps a title.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::{ACTION, key};
use crate::support::{Error, read_text_up_to};

const MAX_MEBIBYTES: u64 = 1024;
const MAX_COLUMNS: usize = 2000;
/// The header is among this many first lines.
const MAX_TITLE_LINES: usize = 100;
/// Fewer rows leave none to judge a tree on.
const MIN_ROWS: usize = 10;

pub(super) struct Sheet {
    name: String,
    text: String,
    delimiter: u8,
    /// Where the header begins in the text.
    start: usize,
    pub header: Vec<String>,
}

pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    cells: &'a StringRecord,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// A cell's text for a message.
pub(super) fn shown(cell: &str) -> String {
    format!("{:?}", cell.chars().take(40).collect::<String>())
}

impl Sheet {
    /// The header is the first line that has the cell `action` beside others.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (name, text) = (
            path.display().to_string(),
            read_text_up_to(path, MAX_MEBIBYTES)?,
        );
        let mut start = 0;
        for line in text.split_inclusive(['\n', '\r']).take(2 * MAX_TITLE_LINES) {
            for delimiter in *b",;\t" {
                let cells = reader(line, delimiter)
                    .into_records()
                    .flatten()
                    .next()
                    .unwrap_or_default();
                let header: Vec<_> = cells.iter().map(|it| it.trim().to_owned()).collect();
                if header.iter().filter(|it| !it.is_empty()).count() > 1
                    && header.iter().any(|it| key(it) == ACTION)
                {
                    return Self {
                        name,
                        delimiter,
                        start,
                        header,
                        text,
                    }
                    .checked();
                }
            }
            start += line.len();
        }
        Err(Error::Input(format!(
            "{name}: none of the first {MAX_TITLE_LINES} lines is a header with the column `{ACTION}` and one for each measure"
        )))
    }

    fn checked(self) -> Result<Self, Error> {
        if self.header.len() > MAX_COLUMNS {
            return Err(self.header_fault(&format!("there are more than {MAX_COLUMNS} columns")));
        }
        let keys: Vec<_> = self.header.iter().map(|it| key(it)).collect();
        match (0..keys.len()).find(|&at| !keys[at].is_empty() && keys[..at].contains(&keys[at])) {
            Some(at) => Err(self.header_fault(&format!(
                "the column {} is there twice",
                shown(&self.header[at])
            ))),
            None => Ok(self),
        }
    }

    /// The index of the column with this name.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|it| key(it) == key(name))
    }

    /// The columns that have a name. A data frame's index has none.
    pub fn named_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.header.len()).filter(|&at| !self.header[at].is_empty())
    }

    pub fn header_fault(&self, fault: &str) -> Error {
        self.fault_at(self.start, fault)
    }

    /// A fault of the row that begins at `offset`, or after the empty lines there.
    fn fault_at(&self, offset: usize, fault: &str) -> Error {
        let rest = self.text.as_bytes()[offset..]
            .iter()
            .take_while(|it| b"\r\n".contains(it));
        let before = &self.text.as_bytes()[..offset + rest.count()];
        let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
        Error::Input(format!(
            "{}:{}: {fault}",
            self.name,
            1 + count(b'\n').max(count(b'\r'))
        ))
    }

    /// Gives `visit` each row below the header that is not empty, and adds the line to its fault.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(&Row) -> Result<(), String>,
    ) -> Result<(), Error> {
        let (mut reader, mut cells) = (
            reader(&self.text[self.start..], self.delimiter),
            StringRecord::new(),
        );
        let (mut is_header, mut count) = (true, 0);
        while reader
            .read_record(&mut cells)
            .map_err(|it| self.header_fault(&it.to_string()))?
        {
            let is_filled = |cell: &str| !cell.trim().is_empty();
            if std::mem::take(&mut is_header) || !cells.iter().any(is_filled) {
                continue;
            }
            let visited = match cells.iter().skip(self.header.len()).any(is_filled) {
                true => Err(format!(
                    "this row has {} cells, and the header has {}",
                    cells.len(),
                    self.header.len()
                )),
                false => visit(&Row {
                    sheet: self,
                    cells: &cells,
                }),
            };
            let offset = self.start + cells.position().map_or(0, |it| it.byte() as usize);
            visited.map_err(|fault| self.fault_at(offset, &fault))?;
            count += 1;
        }
        match count {
            MIN_ROWS.. => Ok(()),
            _ => Err(self.header_fault(&format!(
                "a recording needs at least {MIN_ROWS} rows below its header, and this has {count}"
            ))),
        }
    }
}

impl Row<'_> {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    pub fn flag(&self, column: usize) -> Option<bool> {
        let is_among = |words: [&str; 2]| {
            words
                .iter()
                .any(|it| it.eq_ignore_ascii_case(self.text(column)))
        };
        (is_among(["true", "yes"]) || is_among(["false", "no"])).then(|| is_among(["true", "yes"]))
    }

    /// True and false count as 1 and 0. A decimal comma is read, unless commas part the cells.
    pub fn try_number(&self, column: usize) -> Option<f64> {
        let text = self.text(column);
        let respelled = || {
            let comma = if self.sheet.delimiter == b',' {
                ","
            } else {
                "."
            };
            text.replace(',', comma).replace('−', "-").parse().ok()
        };
        let number: Option<f64> = text.parse().ok().or_else(respelled);
        number.or_else(|| self.flag(column).map(f64::from))
    }

    pub fn number(&self, column: usize) -> Result<f64, String> {
        self.try_number(column)
            .filter(|it| it.is_finite())
            .ok_or_else(|| self.fault(column, "a finite number"))
    }

    /// Says that a cell is not what is `expected`.
    pub fn fault(&self, column: usize, expected: &str) -> String {
        let found = match self.text(column) {
            "" => "is empty".to_owned(),
            text => format!("has {}", shown(text)),
        };
        format!(
            "the column {} {found}, and needs {expected}",
            shown(&self.sheet.header[column])
        )
    }
}
