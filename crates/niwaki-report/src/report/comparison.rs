//! Rank tests between the final test scores of two systems that are tested alike.

use std::collections::HashMap;

use niwaki_lab::statistics::{RankTest, holm, mann_whitney};
use serde::Serialize;

use super::system::{System, distinct, distinctive};
use super::table::{Cell, Table};
use super::text;

const SIGNIFICANCE: f64 = 0.05;

struct Pair {
    first: usize,
    second: usize,
    test: RankTest,
    corrected: f64,
}

pub(super) struct Comparison<'a> {
    /// The name and the scores of each system with at least two finished runs.
    samples: Vec<(&'a str, Vec<f64>)>,
    pairs: Vec<Pair>,
    /// How many pairs the study names.
    named: usize,
}

/// The settings in which the systems' tests differ.
pub(super) fn unlike_terms(systems: &[System]) -> Vec<String> {
    let begun = systems.iter().filter(|it| !it.runs.is_empty());
    let all: Vec<_> = begun.map(System::test_terms).collect();
    distinct(
        all.iter()
            .flat_map(|own| distinctive(own, &all))
            .map(|(key, _)| key),
    )
}

impl<'a> Comparison<'a> {
    /// Tests the `named` pairs, or every pair if there are none.
    pub fn of(systems: &'a [System], named: &[[String; 2]]) -> Self {
        let (samples, terms): (Vec<_>, Vec<_>) = systems
            .iter()
            .map(|system| {
                (
                    (system.name.as_str(), system.final_test_scores()),
                    system.test_terms(),
                )
            })
            .filter(|((_, scores), _)| scores.len() > 1)
            .unzip();
        let places: HashMap<_, _> = samples.iter().map(|(name, _)| *name).zip(0..).collect();
        let place = |name: &str| places.get(name).copied();
        let wanted: Vec<(usize, usize)> = match named {
            [] => (0..samples.len())
                .flat_map(|first| (first + 1..samples.len()).map(move |second| (first, second)))
                .collect(),
            _ => (named.iter())
                .filter_map(|[first, second]| place(first).zip(place(second)))
                .collect(),
        };
        let tests: Vec<_> = (wanted.into_iter())
            .filter(|&(a, b)| terms[a] == terms[b])
            .filter_map(|(a, b)| Some((a, b, mann_whitney(&samples[a].1, &samples[b].1)?)))
            .collect();
        let p_values: Vec<_> = tests.iter().map(|(.., test)| test.p).collect();
        let pair = |((first, second, test), corrected)| Pair {
            first,
            second,
            test,
            corrected,
        };
        let pairs = tests.into_iter().zip(holm(&p_values)).map(pair).collect();
        Self {
            samples,
            pairs,
            named: named.len(),
        }
    }

    pub fn table(&self) -> Table {
        let caption = "Two-sided Mann-Whitney U test of each pair's final test scores. Holm p is \
            corrected for the number of pairs. A is the chance that a run of the first system \
            beats a run of the second.";
        let (pairs, samples) = (&self.pairs, &self.samples);
        Table::new("rank-tests", caption)
            .column("first", pairs, |it| Cell::text(samples[it.first].0))
            .column("second", pairs, |it| Cell::text(samples[it.second].0))
            .column("u", pairs, |it| Cell::number(it.test.u))
            .column("p", pairs, |it| Cell::Probability(it.test.p))
            .column("holm_p", pairs, |it| Cell::Probability(it.corrected))
            .column("a", pairs, |it| Cell::number(it.test.effect))
    }

    /// The effect sizes as a square, unless there is nothing to compare.
    pub fn matrix(&self) -> Option<Matrix<'a>> {
        let size = self.samples.len();
        let mut cells = vec![vec![None; size]; size];
        for pair in &self.pairs {
            let entry = |effect: f64| Entry {
                effect: text::number(effect, 2),
                p: text::probability(pair.corrected),
                significant: pair.corrected < SIGNIFICANCE,
                wins: effect > 0.5,
            };
            cells[pair.first][pair.second] = Some(entry(pair.test.effect));
            cells[pair.second][pair.first] = Some(entry(1.0 - pair.test.effect));
        }
        (!self.pairs.is_empty()).then(|| Matrix {
            names: self.samples.iter().map(|(name, _)| *name).collect(),
            cells,
            tested: self.pairs.len(),
            named: self.named,
            level: SIGNIFICANCE,
            too_few_runs: self.is_powerless(),
        })
    }

    /// Whether no pair is significant, and none would be if one side won every time.
    fn is_powerless(&self) -> bool {
        self.pairs.iter().all(|pair| {
            let [m, n] = [pair.first, pair.second].map(|index| self.samples[index].1.len());
            let ranks: Vec<_> = (0..m + n).map(|rank| rank as f64).collect();
            let least = mann_whitney(&ranks[..m], &ranks[m..]).map_or(1.0, |test| test.p);
            pair.corrected.min(least * self.pairs.len() as f64) >= SIGNIFICANCE
        })
    }
}

#[derive(Serialize)]
pub(super) struct Matrix<'a> {
    names: Vec<&'a str>,
    cells: Vec<Vec<Option<Entry>>>,
    tested: usize,
    named: usize,
    level: f64,
    too_few_runs: bool,
}

#[derive(Clone, Serialize)]
struct Entry {
    effect: String,
    p: String,
    significant: bool,
    wins: bool,
}
