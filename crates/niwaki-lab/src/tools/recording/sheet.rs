//! A CSV file as spreadsheets save it: with any usual separator, empty rows, and perhaps a title.

use csv::{ReaderBuilder, StringRecord};
use niwaki_play::check_stop;
use niwaki_support::Error;

use super::numbers::{Contents, MARKS, parse, parse_flag};
use super::{ACTION, RecordingFiles, have_same_letters};

const MAX_COLUMNS: usize = 2000;
/// The header is among this many first lines.
const MAX_TITLE_LINES: usize = 100;
const ROWS_BETWEEN_STOPS: usize = 1000;

pub(super) struct Sheet {
    name: String,
    text: String,
    delimiter: u8,
    /// Where the header begins in the text.
    start: usize,
    pub header: Vec<String>,
    /// The action's column.
    pub action: usize,
    /// What each column holds.
    pub contents: Vec<Contents>,
    /// For each column, the decimal mark of a number such as 1,234, if that is known.
    marks: Vec<Option<char>>,
    /// Whether the user has given the decimal mark, so that no cell may have the other.
    is_mark_given: bool,
    pub rows: usize,
}

pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    cells: &'a StringRecord,
    /// Where it begins in the text.
    pub offset: usize,
    /// Whether a header is right above it. Files that were joined have several.
    pub is_first: bool,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Quotes are left where a space came before them.
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|it: char| it.is_whitespace() || it == '"' || it == '\u{feff}')
}

/// A cell's text for a message.
pub(super) fn shown(cell: &str) -> String {
    format!("{:?}", cell.chars().take(40).collect::<String>())
}

/// The place, the separator and the cells of the first line that has the cell `action` beside others.
fn find_header(text: &str, action: &str) -> Option<(usize, u8, Vec<String>)> {
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']).take(2 * MAX_TITLE_LINES) {
        for delimiter in *b",;\t|" {
            let cells = reader(line, delimiter).into_records().flatten().next();
            let cells = cells.unwrap_or_default();
            let cells = cells.iter().map(trimmed);
            if cells.clone().filter(|it| !it.is_empty()).count() > 1
                && cells.clone().any(|it| have_same_letters(it, action))
            {
                return Some((start, delimiter, cells.map(str::to_owned).collect()));
            }
        }
        start += line.len();
    }
    None
}

impl Sheet {
    pub fn new(name: String, text: String, options: &RecordingFiles) -> Result<Self, Error> {
        let action = options.action_column.as_deref().unwrap_or(ACTION);
        let (start, delimiter, header) = find_header(&text, action).ok_or_else(|| {
            Error::Input(format!(
                "{name}: none of the first {MAX_TITLE_LINES} lines is a header with the column `{action}` and one for each measure; \
                 `--action-column` takes another name for that column"
            ))
        })?;
        let mut sheet = Self {
            name,
            text,
            delimiter,
            start,
            header,
            action: 0,
            contents: Vec::new(),
            marks: Vec::new(),
            is_mark_given: options.decimal_mark.is_some(),
            rows: 0,
        };
        if sheet.header.len() > MAX_COLUMNS {
            return Err(sheet.header_fault(&format!("there are more than {MAX_COLUMNS} columns")));
        }
        sheet.action = sheet.column(action, |_| true)?.unwrap_or_default();

        let (mut contents, mut rows) = (vec![Contents::default(); sheet.header.len()], 0);
        sheet.for_each_row(|row| {
            rows += 1;
            std::iter::zip(&mut contents, row.cells).for_each(|(it, cell)| it.add(trimmed(cell)));
            Ok(())
        })?;
        let mark = |column: &Contents| match column.marks(&contents) {
            [point, comma] if point != comma => Some(MARKS[usize::from(comma)]),
            _ => None,
        };
        sheet.marks = Vec::from_iter(contents.iter().map(|it| options.decimal_mark.or(mark(it))));
        (sheet.contents, sheet.rows) = (contents, rows);
        Ok(sheet)
    }

    /// The column with just this name or else, of those that are free, the one with its letters.
    pub fn column(
        &self,
        name: &str,
        is_free: impl Fn(usize) -> bool,
    ) -> Result<Option<usize>, Error> {
        let all = || self.named_columns();
        let mut found = Vec::from_iter(all().filter(|&at| self.header[at] == name.trim()));
        if found.is_empty() {
            found.extend(
                all().filter(|&at| have_same_letters(&self.header[at], name) && is_free(at)),
            );
        }
        match found[..] {
            [first, second, ..] => Err(self.header_fault(&format!(
                "`{name}` is there twice, as {} in column {} and as {} in column {}; rename one of them",
                shown(&self.header[first]),
                first + 1,
                shown(&self.header[second]),
                second + 1
            ))),
            _ => Ok(found.pop()),
        }
    }

    /// The columns that have a name. A data frame's index has none, or one that pandas made up.
    pub fn named_columns(&self) -> impl Iterator<Item = usize> {
        let has_name = |it: &str| !it.is_empty() && !it.starts_with("Unnamed: ");
        (0..self.header.len()).filter(move |&at| has_name(&self.header[at]))
    }

    pub fn header_fault(&self, fault: &str) -> Error {
        self.fault_at(self.start, fault)
    }

    /// A fault of the row that begins at `offset`, or after the empty lines there.
    pub fn fault_at(&self, offset: usize, fault: &str) -> Error {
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

    /// Gives `visit` each row that is neither empty nor a header.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(&Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let text = &self.text[self.start..];
        let (mut reader, mut cells) = (reader(text, self.delimiter), StringRecord::new());
        let mut is_first = true;
        for count in 0.. {
            if count % ROWS_BETWEEN_STOPS == 0 {
                check_stop()?;
            }
            let begin = reader.position().byte() as usize;
            let has_read = reader.read_record(&mut cells);
            if !has_read.map_err(|it| self.fault_at(self.start + begin, &it.to_string()))? {
                break;
            }
            let row = Row {
                sheet: self,
                cells: &cells,
                offset: self.start + begin,
                is_first,
            };
            let raw = &text.as_bytes()[begin..reader.position().byte() as usize];
            let has_odd_quotes = || raw.iter().filter(|&&it| it == b'"').count() % 2 == 1;
            if cells.as_slice().contains(['\n', '\r']) && has_odd_quotes() {
                return Err(row.fault("a quote in this row is never closed"));
            }
            let is_filled = |cell: &str| !trimmed(cell).is_empty();
            if cells.iter().skip(self.header.len()).any(is_filled) {
                let (own, header) = (cells.len(), self.header.len());
                return Err(row.fault(&format!(
                    "this row has {own} cells, and the header has {header}"
                )));
            }
            if (self.header.iter().zip(0..)).all(|(name, at)| have_same_letters(name, row.text(at)))
            {
                is_first = true;
            } else if cells.iter().any(is_filled) {
                visit(&row)?;
                is_first = false;
            }
        }
        Ok(())
    }
}

impl Row<'_> {
    pub fn text(&self, column: usize) -> &str {
        trimmed(self.cells.get(column).unwrap_or_default())
    }

    /// The cell's number, if it has one. True and false count as 1 and 0.
    pub fn try_number(&self, column: usize) -> Result<Option<f64>, Error> {
        let (sheet, text) = (self.sheet, self.text(column));
        let known = sheet.marks[column].and_then(|mark| parse(text, mark));
        if known.is_some() || sheet.is_mark_given {
            return Ok(known.or_else(|| parse_flag(text)));
        }
        match MARKS.map(|mark| parse(text, mark)) {
            // Where commas part the cells, a point is the standard decimal mark.
            [Some(point), Some(comma)]
                if point != comma && (sheet.delimiter != b',' || text.contains(',')) =>
            {
                Err(self.fault(&format!(
                    "{}, which is {point} with `--decimal-mark .` and {comma} with `--decimal-mark ,`; give one of those",
                    self.describe(column)
                )))
            }
            [point, comma] => Ok(point.or(comma).or_else(|| parse_flag(text))),
        }
    }

    pub fn number(&self, column: usize) -> Result<f64, Error> {
        self.try_number(column)?
            .ok_or_else(|| self.needs(column, "a finite number"))
    }

    pub fn fault(&self, fault: &str) -> Error {
        self.sheet.fault_at(self.offset, fault)
    }

    /// Says that a cell is not what is `expected`.
    pub fn needs(&self, column: usize, expected: &str) -> Error {
        self.fault(&format!("{}, and needs {expected}", self.describe(column)))
    }

    pub fn describe(&self, column: usize) -> String {
        let name = shown(&self.sheet.header[column]);
        match self.text(column) {
            "" => format!("the column {name} is empty"),
            text => format!("the column {name} has {}", shown(text)),
        }
    }
}
