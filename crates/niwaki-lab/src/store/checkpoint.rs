//! `checkpoint.json`, which holds a whole run. `docs/runs.md` describes the format.
//!
//! Readers pass over fields that they do not know, and give a missing one its default.
//! A new field that an older release would go wrong without needs a new [`FORMAT`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use niwaki_bt::Vocabulary;
use niwaki_search::{AimResult, Aims, Cast, HallOfFame, SavedIndividual, Tradeoff};
use niwaki_support::{CHECKPOINT, Error, FORMAT};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::store::{BestValidated, Ending, Imitation, League, Reference, Row};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Checkpoint {
    /// The text of `settings.toml`.
    pub settings: String,
    /// The text of `grammar.bnf`.
    pub grammar: String,
    /// The names of the task's metrics.
    pub metrics: Vec<String>,
    /// The reference behaviour's name and test score.
    pub reference: Option<Reference>,
    /// The best tree, once a generation has finished.
    pub best: Option<String>,
    /// The pruned form of `best`, once the run is finished. A finished run may lack it.
    pub pruned: Option<String>,
    /// The mean test score of `pruned`.
    pub pruned_test_score: Option<f64>,
    /// How `pruned` and its rivals did on fresh seeds.
    pub fresh_scores: Vec<super::FreshScore>,
    /// A row for each finished generation.
    pub history: Vec<Row>,
    /// The last finished generation, fittest first; before that, the first population.
    pub population: Vec<SavedIndividual>,
    /// With validation seeds, the individual that `best` is the tree of.
    #[serde(rename = "champion")]
    pub best_validated: Option<BestValidated<SavedIndividual>>,
    /// With several objectives, the last generation's Pareto front.
    pub front: Vec<Tradeoff>,
    /// What messages call the game. Nothing is ever loaded by it.
    pub game: Option<String>,
    /// The game's leaves and sub-trees, so that the run's trees can be read without it.
    pub leaves: Option<Vocabulary>,
    /// The text of `define.bt`.
    pub define: Option<String>,
    /// A given tree with a `keep`, whose rules go before every tree that a genome maps to.
    pub kept: Option<String>,
    /// Whether the game was taken to be not deterministic.
    pub noisy: bool,
    /// The game's [revision](niwaki_play::Description::revision) when the population was played.
    pub revision: u32,
    /// For a search whose population does not tell its seeds, a score that `resume` can check.
    #[serde(rename = "witness")]
    pub spot_check: Option<SpotCheck>,
    /// The tree that the latest fresh score in `history` is of, so that `resume` can check that.
    pub monitored: Option<String>,
    /// In a noisy game, the scores that the finished run has shown, which replays would not repeat.
    pub final_scores: BTreeMap<String, super::SavedScore>,
    /// The state of the search.
    pub search: Value,
    /// The rule that has ended the run, or that ends it with the next generation.
    pub ending: Option<Ending>,
    /// Whether that generation has been done.
    pub is_over: bool,
    /// The best tree at each size, if the search keeps them.
    #[serde(rename = "ladder")]
    pub hall_of_fame: HallOfFame,
    /// How many training seeds the search has taken as fresh ones.
    pub used_seeds: u64,
    /// The result that the run had before it was given a larger budget, or the tree that it fitted.
    pub earlier_result: Option<String>,
    /// The trees that it began with.
    pub given: Vec<super::GivenTree>,
    /// Once it is finished, what it returns after the last comparison, and why.
    pub choice: Option<(SavedIndividual, super::Conclusion)>,
    /// The share of its limits that was spent when they were last raised.
    pub extended_at: Option<f64>,
    /// In self-play, the opponents.
    pub league: Option<League>,
    /// The teacher, if the run began by imitating one.
    pub imitation: Option<Imitation>,
    /// What is asked of the result's traits.
    pub aims: Aims,
    /// How the finished run's result meets those.
    pub aim_results: Vec<AimResult>,
    /// Trees that play in different ways, if the search keeps them.
    pub cast: Cast,
}

/// A tree's score on a seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SpotCheck {
    pub tree: String,
    pub seed: i64,
    pub score: f64,
}

/// All that every format promises to have.
#[derive(Deserialize)]
struct Label {
    format: u64,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    crc32: u32,
    run: Cow<'a, RawValue>,
}

impl Checkpoint {
    pub fn to_json(&self) -> String {
        let json = serde_json::value::to_raw_value(self).and_then(|run| {
            serde_json::to_string(&Envelope {
                format: FORMAT,
                crc32: crc32fast::hash(run.get().as_bytes()),
                run: Cow::Borrowed(&run),
            })
        });
        json.expect("JSON can hold any checkpoint")
    }

    pub fn read(directory: &Path) -> Result<Self, Error> {
        let path = directory.join(CHECKPOINT);
        let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory if directory.exists() => {
                Error::NotARun(directory.to_owned())
            }
            ErrorKind::NotFound => Error::unreadable(directory, cause),
            _ => Error::unreadable(&path, cause),
        })?;
        let damaged = |cause: serde_json::Error| Error::damaged(&path, cause);
        let Label { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format > FORMAT {
            let path = directory.to_owned();
            return Err(Error::NewerFormat { path, format });
        }
        if format == 0 {
            return Err(Error::damaged(&path, "there is no format 0"));
        }
        let Envelope { crc32, run, .. } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if crc32 != crc32fast::hash(run.get().as_bytes()) {
            return Err(Error::damaged(&path, "its checksum does not match"));
        }
        let mut checkpoint: Self = serde_json::from_str(run.get()).map_err(damaged)?;
        checkpoint.migrate_used_seeds();
        Ok(checkpoint)
    }

    /// A checkpoint without `used_seeds` has that count in the memetic search's state.
    fn migrate_used_seeds(&mut self) {
        if self.used_seeds == 0 && self.search["veterans"].is_array() {
            self.used_seeds = self.search["seeds"].as_u64().unwrap_or(0);
        }
    }
}

/// Numbers that need not be finite. JSON has no NaN or infinity, so those are written as strings.
pub(crate) mod any_numbers {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_json::{Number, Value};

    pub fn serialize<S: Serializer>(numbers: &[f64], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(numbers.iter().map(|&number| {
            Number::from_f64(number).map_or_else(|| number.to_string().into(), Value::Number)
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<f64>, D::Error> {
        let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let numbers: Option<_> = Vec::deserialize(input)?.iter().map(number).collect();
        numbers.ok_or_else(|| D::Error::custom("expected a number"))
    }
}
