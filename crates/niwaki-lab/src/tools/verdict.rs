//! Judges one tree: against another on the same seeds, or against requirements.
//!
//! A figure is the score of a seed, or a metric's mean over those of a seed's episodes in which it is known.

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{SeedRange, free_names, known, known_mean};
use niwaki_support::Error;
use niwaki_support::statistics::standard_error;
use serde::Serialize;

use super::{Bound, FreshSeeds};
use crate::game::score;

/// How many seeds' outcomes are held at once.
const BATCH: usize = 200;
/// Requirements are looked at after this many seeds, and again whenever their number has doubled.
const FIRST_SEEDS: usize = 50;
const MAX_SEEDS: usize = 6400;
/// A mean this many standard errors from its bound settles a requirement. With a normal mean, all eight
/// looks together then err about once in a hundred times at most.
const CERTAIN_ERRORS: f64 = 3.0;
/// Requirements get seeds on which no run has chosen its result.
const STREAM: i64 = 500;

/// How one figure differs between two trees.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// `score`, or a metric's name.
    pub name: String,
    /// The mean of the new tree.
    pub new: f64,
    /// That of the old one.
    pub old: f64,
    /// By how much the new one is higher.
    pub difference: f64,
    /// The standard error of that, from the differences seed by seed.
    pub standard_error: Option<f64>,
    /// The seeds on which it is known for both trees. The means are of those.
    pub seeds: usize,
}

/// Whether a tree meets a requirement.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The requirement, as it was given.
    pub requirement: String,
    /// Whether the mean is within the bound.
    pub met: bool,
    /// Whether it is too far from the bound for luck to have decided that.
    pub certain: bool,
    /// The mean, or NaN if it is unknown.
    pub value: f64,
    /// The standard error of that.
    pub standard_error: Option<f64>,
    /// The seeds on which it is known.
    pub seeds: usize,
}

/// For the score and then each metric, its figure on each seed.
fn figures(evaluator: &mut Evaluator, tree: &Tree, seeds: &[i64]) -> Result<Vec<Vec<f64>>, Error> {
    let (cases, metrics) = (
        evaluator.description().cases,
        evaluator.description().metrics.len(),
    );
    let mut columns = vec![Vec::new(); 1 + metrics];
    for batch in seeds.chunks(BATCH) {
        let played = score(evaluator, tree, batch.iter().copied())?;
        columns[0].extend(played.by_seed());
        for episodes in played.outcomes().chunks(cases) {
            for (at, column) in columns[1..].iter_mut().enumerate() {
                column.push(known_mean(&Vec::from_iter(
                    episodes.iter().map(|it| it.1.metrics()[at]),
                )));
            }
        }
    }
    Ok(columns)
}

/// Plays both trees on `seeds`, and returns the paired difference in the score and in each metric.
pub fn compare(
    evaluator: &mut Evaluator,
    new: &Tree,
    old: &Tree,
    seeds: &[i64],
) -> Result<Vec<Difference>, Error> {
    let names = free_names(&evaluator.description().metrics, &["score"]);
    let names = ["score".to_owned()].into_iter().chain(names);
    let both = figures(evaluator, new, seeds)?
        .into_iter()
        .zip(figures(evaluator, old, seeds)?);
    let difference = |(name, (new, old)): (String, (Vec<f64>, Vec<f64>))| {
        let pairs = new
            .into_iter()
            .zip(old)
            .filter(|(new, old)| !(new - old).is_nan());
        let (new, old): (Vec<_>, Vec<_>) = pairs.unzip();
        let gains = Vec::from_iter(new.iter().zip(&old).map(|(new, old)| new - old));
        Difference {
            name,
            new: known_mean(&new),
            old: known_mean(&old),
            difference: known_mean(&gains),
            standard_error: standard_error(&gains),
            seeds: gains.len(),
        }
    };
    Ok(names.zip(both).map(difference).collect())
}

/// Judges a tree by requirements such as `won>0.95`. Without `seeds`, it plays fresh ones until all are
/// settled, or up to a limit. They are the same each time, and never among `test_set`.
pub fn require(
    evaluator: &mut Evaluator,
    tree: &Tree,
    requirements: &[String],
    seeds: Option<&[i64]>,
    test_set: &SeedRange,
) -> Result<Vec<Verdict>, Error> {
    let parse = |text: &String| Bound::parse(text, &evaluator.description().metrics);
    let bounds = requirements
        .iter()
        .map(parse)
        .collect::<Result<Vec<_>, _>>()?;
    let mut fresh = FreshSeeds::new(STREAM, MAX_SEEDS, test_set, evaluator);
    let (mut values, mut played) = (vec![Vec::new(); bounds.len()], 0);
    loop {
        let batch = seeds.map_or_else(|| fresh.take(played.max(FIRST_SEEDS)), <[_]>::to_vec);
        let columns = figures(evaluator, tree, &batch)?;
        played += batch.len();
        for (values, bound) in values.iter_mut().zip(&bounds) {
            values.extend(known(&columns[bound.metric.map_or(0, |at| at + 1)]));
        }
        let all = requirements.iter().zip(&bounds).zip(&values);
        let verdicts =
            Vec::from_iter(all.map(|((text, bound), values)| verdict(text, bound, values)));
        if seeds.is_some() || played >= MAX_SEEDS || verdicts.iter().all(|it| it.certain) {
            return Ok(verdicts);
        }
    }
}

fn verdict(text: &str, bound: &Bound, values: &[f64]) -> Verdict {
    let (value, error, limit) = (known_mean(values), standard_error(values), bound.limit);
    // A share that has not varied yet may still do so. Were its mean at the bound, it could vary this much.
    let is_share = values
        .iter()
        .chain([&limit])
        .all(|it| (0.0..=1.0).contains(it));
    let least_error = match is_share {
        true => (limit * (1.0 - limit) / values.len() as f64).sqrt(),
        false => 0.0,
    };
    Verdict {
        requirement: text.to_owned(),
        met: bound.holds_for(value),
        certain: error
            .is_some_and(|it| (value - limit).abs() > CERTAIN_ERRORS * it.max(least_error)),
        value,
        standard_error: error,
        seeds: values.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_wins_in_a_row_do_not_settle_a_high_share() {
        let bound = &Bound::parse("won>0.95", &["won".to_owned()]).unwrap();
        let judged = |values: &[f64]| {
            let Verdict { met, certain, .. } = verdict("", bound, values);
            (met, certain)
        };
        assert_eq!(judged(&[1.0; 50]), (true, false));
        assert_eq!(judged(&[1.0; 200]), (true, true));
        assert_eq!(judged(&[1.0, 0.0].repeat(25)), (false, true));
        assert_eq!(judged(&[]), (false, false));
    }
}
