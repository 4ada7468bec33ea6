//! A cast: trees that play in different ways, each the best in its cell of a grid over some traits.

use niwaki_support::Estimate;
use serde::{Deserialize, Serialize};

/// One trait's side of a grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// The trait's name.
    pub name: String,
    /// Where its first cell begins.
    pub low: f64,
    /// Where its last cell ends.
    pub high: f64,
    /// How many cells lie along it.
    pub cells: usize,
}

impl Axis {
    /// An axis of that many equal cells.
    pub fn new(name: impl Into<String>, low: f64, high: f64, cells: usize) -> Self {
        Self {
            name: name.into(),
            low,
            high,
            cells,
        }
    }

    /// The cell of a value. One that is out of range has the nearest.
    pub fn cell(&self, value: f64) -> usize {
        (((value - self.low) / self.width()) as usize).min(self.cells.saturating_sub(1))
    }

    /// The width of a cell.
    pub fn width(&self) -> f64 {
        (self.high - self.low) / self.cells as f64
    }

    /// Where a cell begins, and the one before it ends.
    pub fn edge(&self, cell: usize) -> f64 {
        self.low + self.width() * cell as f64
    }

    /// How many decimals tell its cells apart.
    pub fn decimals(&self) -> usize {
        (1.0 - self.width().log10().round()).clamp(0.0, 12.0) as usize
    }
}

/// One tree of a [`Cast`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// The name of its file in the run's directory, which says its traits.
    pub file: String,
    /// The tree, in the notation.
    pub tree: String,
    /// Its cell along each axis, counted from 0.
    pub cell: Vec<usize>,
    /// Its mean score.
    pub score: Estimate,
    /// Its mean of each trait.
    pub traits: Vec<Estimate>,
    /// How many seeds those are of.
    pub seeds: usize,
    /// The first and the last of the training seeds behind its figures, if those were consecutive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_span: Option<[i64; 2]>,
}

/// The trees of a grid over one to three traits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cast {
    /// One for each trait.
    pub axes: Vec<Axis>,
    /// One for each cell that is filled, in the order of the cells.
    pub characters: Vec<Character>,
}

impl Cast {
    /// How the name of each character's file begins.
    #[doc(hidden)]
    pub const FILE_PREFIX: &str = "cast-";

    /// An empty grid.
    pub fn new(axes: Vec<Axis>) -> Self {
        Self {
            axes,
            characters: Vec::new(),
        }
    }

    /// Whether it has no trees.
    pub fn is_empty(&self) -> bool {
        self.characters.is_empty()
    }

    /// Puts a tree into the cell of its `traits`, in place of any other.
    pub fn insert(&mut self, tree: String, score: Estimate, traits: Vec<Estimate>, seeds: usize) {
        let cell: Vec<_> = self
            .axes
            .iter()
            .zip(&traits)
            .map(|(axis, it)| axis.cell(it.mean))
            .collect();
        self.characters.retain(|it| it.cell != cell);
        let file_with = |more_decimals: usize| {
            let part = |(axis, value): (&Axis, &Estimate)| {
                let name: String = axis
                    .name
                    .chars()
                    .filter(|&it| it.is_ascii_alphanumeric() || it == '_')
                    .take(40)
                    .collect();
                format!("{name}-{:.*}", axis.decimals() + more_decimals, value.mean)
            };
            format!(
                "{}{}.bt",
                Self::FILE_PREFIX,
                Vec::from_iter(self.axes.iter().zip(&traits).map(part)).join("-")
            )
        };
        let is_free = |file: &String| self.characters.iter().all(|it| it.file != *file);
        let file = (0..20)
            .map(file_with)
            .find(is_free)
            .unwrap_or_else(|| file_with(20));
        self.characters.push(Character {
            seed_span: None,
            file,
            tree,
            cell,
            score,
            traits,
            seeds,
        });
        self.characters.sort_by(|a, b| a.cell.cmp(&b.cell));
    }

    /// A record for each character, with its `file`, `cell`, `score`, each trait and the errors of
    /// those, `seeds` and `tree`.
    pub fn records(&self) -> Vec<serde_json::Map<String, serde_json::Value>> {
        let record = |it: &Character| {
            let mut record = serde_json::Map::new();
            record.insert("file".to_owned(), it.file.clone().into());
            record.insert("cell".to_owned(), it.cell.clone().into());
            let names = ["score"]
                .into_iter()
                .chain(self.axes.iter().map(|axis| &*axis.name));
            for (name, value) in names.zip([&it.score].into_iter().chain(&it.traits)) {
                let is_taken =
                    |name: &str| record.contains_key(name) || ["seeds", "tree"].contains(&name);
                let mut name = name.to_owned();
                while is_taken(&name) || is_taken(&format!("{name}_error")) {
                    name.insert_str(0, "trait_");
                }
                record.insert(name.clone(), value.mean.into());
                record.insert(format!("{name}_error"), value.standard_error.into());
            }
            record.insert("seeds".to_owned(), it.seeds.into());
            record.insert("tree".to_owned(), it.tree.clone().into());
            record
        };
        self.characters.iter().map(record).collect()
    }
}
