//! A table, rounded for the page and in full as CSV.

use niwaki_lab::statistics::{deviation, mean};
use serde::Serialize;

use super::text;

const MISSING: &str = "–";
const FIGURE_SPACE: &str = "\u{2007}";

#[derive(Clone, Debug)]
pub(super) enum Cell {
    Text(String),
    /// A number, shown in full if its column has only whole ones.
    Number(Option<f64>),
    Probability(f64),
    /// A mean and a standard deviation, which are two columns of the CSV.
    Spread(Option<f64>, Option<f64>),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn number(value: f64) -> Self {
        Self::Number(Some(value))
    }

    pub fn count(count: usize) -> Self {
        Self::number(count as f64)
    }

    pub fn spread(values: &[f64]) -> Self {
        Self::Spread(mean(values), deviation(values))
    }

    fn values(&self) -> [Option<f64>; 2] {
        match *self {
            Self::Text(_) => [None, None],
            Self::Number(value) => [value, None],
            Self::Probability(p) => [Some(p), None],
            Self::Spread(mean, deviation) => [mean, deviation],
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            _ => self.values() == [None, None],
        }
    }

    /// Deviations are padded to `width` digits, so that the means above each other line up.
    fn shown(&self, decimals: usize, width: usize) -> String {
        let number = |value| text::number(value, decimals);
        match *self {
            Self::Text(ref text) => text.clone(),
            Self::Probability(p) => text::probability(p),
            Self::Number(Some(value)) | Self::Spread(Some(value), None) => number(value),
            Self::Spread(Some(mean), Some(spread)) => {
                let spread = number(spread);
                let padding = FIGURE_SPACE.repeat(width.saturating_sub(digits(&spread)));
                format!("{} ± {spread}{padding}", number(mean))
            }
            Self::Number(None) | Self::Spread(None, _) => MISSING.to_owned(),
        }
    }

    fn fields(&self) -> Vec<String> {
        let [first, second] = self
            .values()
            .map(|value| value.map(|value| value.to_string()).unwrap_or_default());
        match self {
            Self::Text(text) => vec![inert(text)],
            Self::Spread(..) => vec![first, second],
            _ => vec![first],
        }
    }
}

fn digits(number: &str) -> usize {
    number.chars().filter(char::is_ascii_digit).count()
}

/// Text that no spreadsheet takes for a formula.
fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

struct Column {
    /// Its name in the CSV.
    key: String,
    /// Its name on the page, unless only the CSV has it.
    heading: Option<String>,
    cells: Vec<Cell>,
}

impl Column {
    fn decimals(&self) -> usize {
        let values = || self.cells.iter().flat_map(Cell::values).flatten();
        if values().all(|value| value.fract() == 0.0) {
            return 0;
        }
        text::decimals(values().map(f64::abs).fold(0.0, f64::max), 3)
    }
}

pub(super) struct Table {
    pub name: String,
    caption: String,
    columns: Vec<Column>,
    /// The column that the page shows second, where a phone has room for it.
    main: Option<&'static str>,
}

impl Table {
    pub fn new(name: impl Into<String>, caption: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            caption: caption.into(),
            columns: Vec::new(),
            main: None,
        }
    }

    /// Adds a column with a cell for each of `rows`, which must be the same for every column.
    pub fn column<T>(self, key: &str, rows: &[T], cell: impl Fn(&T) -> Cell) -> Self {
        self.headed_column(key, Some(&text::heading(key)), rows, cell)
    }

    /// A column with that very heading. Without one, only the CSV has it.
    pub fn headed_column<T>(
        mut self,
        key: &str,
        heading: Option<&str>,
        rows: &[T],
        cell: impl Fn(&T) -> Cell,
    ) -> Self {
        self.columns.push(Column {
            key: key.to_owned(),
            heading: heading.map(str::to_owned),
            cells: rows.iter().map(cell).collect(),
        });
        self
    }

    pub fn with_main_column(self, key: &'static str) -> Self {
        Self {
            main: Some(key),
            ..self
        }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub fn csv(&self) -> String {
        let header = self.columns.iter().flat_map(|column| {
            let key = inert(&column.key);
            match column.cells.first() {
                Some(Cell::Spread(..)) => vec![format!("{key}_mean"), format!("{key}_sd")],
                _ => vec![key],
            }
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(header).expect("memory takes any row");
        for row in 0..self.rows() {
            let fields = self.columns.iter().flat_map(|it| it.cells[row].fields());
            writer.write_record(fields).expect("rows are equally long");
        }
        let bytes = writer.into_inner().expect("memory needs no flush");
        String::from_utf8(bytes).expect("the fields are text")
    }

    /// The texts of the column with this key.
    fn texts(&self, key: &str) -> impl Iterator<Item = String> {
        let cells = self
            .columns
            .iter()
            .filter(move |it| it.key == key)
            .flat_map(|it| &it.cells);
        cells.map(|it| it.shown(0, 0))
    }

    /// The table as the page shows it, without its empty columns.
    pub fn shown(&self) -> ShownTable {
        let filled =
            |column: &&Column| column.heading.is_some() && !column.cells.iter().all(Cell::is_empty);
        let show = |column: &Column| {
            let decimals = column.decimals();
            let spreads = column.cells.iter().filter_map(|cell| cell.values()[1]);
            let width = digits(&text::number(spreads.fold(0.0, f64::max), decimals));
            ShownColumn {
                heading: column.heading.clone().unwrap_or_default(),
                is_text: matches!(column.cells[0], Cell::Text(_)),
                cells: column
                    .cells
                    .iter()
                    .map(|it| it.shown(decimals, width))
                    .collect(),
            }
        };
        let mut caption = self.caption.clone();
        let mut cells = self.columns.iter().flat_map(|column| &column.cells);
        if cells.any(|cell| matches!(cell, Cell::Spread(_, Some(_)))) {
            caption += " Mean ± standard deviation over finished runs.";
        }
        let mut columns: Vec<_> = self.columns.iter().collect();
        columns[1..].sort_by_key(|column| Some(column.key.as_str()) != self.main);
        ShownTable {
            name: self.name.clone(),
            caption,
            commands: self
                .texts("file")
                .zip(self.texts("command"))
                .filter(|it| !it.1.is_empty())
                .collect(),
            columns: columns.into_iter().filter(filled).map(show).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct ShownTable {
    name: String,
    caption: String,
    columns: Vec<ShownColumn>,
    /// In a table of trees, each one's file and the command that gives its figures.
    commands: Vec<(String, String)>,
}

#[derive(Serialize)]
struct ShownColumn {
    heading: String,
    is_text: bool,
    cells: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_keeps_text_inert_and_numbers_whole() {
        let rows = [("=1+1", [-1.0, -3.0, -2.0]), (" @a,\"b\"", [0.125; 3])];
        let table = Table::new("t", "")
            .column("+name", &rows, |row| Cell::text(row.0))
            .column("score", &rows, |row| Cell::spread(&row.1));
        assert_eq!(
            table.csv(),
            "'+name,score_mean,score_sd\n'=1+1,-2,1\n\"' @a,\"\"b\"\"\",0.125,0\n"
        );
    }
}
