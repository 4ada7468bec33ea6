//! Aims: values that a tree's traits should be near, or should stay beyond.
//!
//! An aim is about a trait's *mean*, so no single episode can be charged for missing it. A tree's
//! penalty follows from its means so far. Each seed's score then loses that penalty, plus the seed's own
//! effect on it (the delta method), so that races see the penalty's luck as they see any other.

use niwaki_bt::Vocabulary;
use niwaki_support::statistics::{deviation, mean};
use niwaki_support::{Error, Estimate, SettingsError};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::individual::Individual;
use crate::scoring::{Trait, known};

/// Missing an aim by one unit of its trait costs this many units of the score.
const WEIGHT: f64 = 8.0;
/// Within this many units of an aim, the penalty grows with the square of the distance.
const SOFTNESS: f64 = 0.15;
/// A trait is near its aim within this many units.
const TOLERANCE: f64 = 0.1;
/// A verdict must hold for any mean within this many standard errors. It is more than two, because
/// the episodes are looked at several times.
const CONFIDENCE: f64 = 2.3;
/// A standard error is trusted from this many seeds on, if so many of them differ from the median.
const TRUSTED: (usize, usize) = (60, 5);
/// After this many seeds, what has hardly happened is taken to be rare.
const SEEDS_FOR_RARE_EVENTS: usize = 300;
/// A tree whose trait is unknown in all its episodes is charged as if it missed by this many units.
const UNKNOWN_MISS: f64 = 4.0;
/// The units are measured on so many of the first trees, with so many seeds each.
const SURVEYED_TREES: usize = 24;
const SURVEYED_SEEDS: usize = 4;

/// What is asked of one trait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    subject: Trait,
    /// The least and the greatest value that are wanted.
    low: Option<f64>,
    high: Option<f64>,
    /// A typical difference in the trait.
    unit: f64,
}

/// An aim, beside what fresh episodes gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AimResult {
    /// The aim, as in `won=0.3`.
    pub aim: String,
    /// The trait's mean, or NaN if it is unknown.
    #[serde(deserialize_with = "null_as_nan")]
    pub value: f64,
    /// The standard error of that.
    pub standard_error: Option<f64>,
    /// On how many of the seeds that were played it is known.
    pub seeds: usize,
    /// Whether the seeds show that the trait is near the value, or within the bound.
    pub reached: bool,
    /// Whether they show neither that nor the opposite.
    #[serde(default)]
    pub undecided: bool,
}

impl AimResult {
    /// The words that follow the aim in a sentence.
    pub fn verdict(&self) -> &'static str {
        match (self.reached, self.undecided) {
            (true, _) => "was reached",
            (false, false) => "was NOT reached",
            (false, true) => "cannot be told",
        }
    }
}

fn null_as_nan<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or(f64::NAN))
}

impl Aim {
    /// Asks for a trait between two values. `unit` is a typical difference in it.
    pub fn between(subject: Trait, low: f64, high: f64, unit: f64) -> Self {
        Self {
            subject,
            low: Some(low),
            high: Some(high),
            unit,
        }
    }

    fn parse(
        text: &str,
        metrics: &[String],
        vocabulary: &Vocabulary,
    ) -> Result<Self, SettingsError> {
        let fault = || {
            SettingsError::new(format!(
                "`{text}` is no aim; write it as in won=0.3, \"Wait<0.1\" or \"shots>5\""
            ))
        };
        let (name, rest) = text.split_at(text.find(['=', '<', '>']).ok_or_else(fault)?);
        let number = rest[1..].trim_start_matches('=').trim();
        let (number, scale) = number
            .strip_suffix('%')
            .map_or((number, 1.0), |it| (it.trim(), 100.0));
        let value = number
            .parse::<f64>()
            .ok()
            .filter(|it| it.is_finite())
            .ok_or_else(fault)?
            / scale;
        let subject = Trait::named(name, metrics, vocabulary)?;
        if subject.is_share() && !(0.0..=1.0).contains(&value) {
            return Err(SettingsError::new(format!(
                "`{text}` cannot be: an action's share of the ticks is from 0 to 1"
            )));
        }
        let unless = |sign| Some(value).filter(|_| !rest.starts_with(sign));
        Ok(Self {
            subject,
            low: unless('<'),
            high: unless('>'),
            unit: 1.0,
        })
    }

    fn is_bound(&self) -> bool {
        self.low.is_none() || self.high.is_none()
    }

    /// How far `value` is past what is wanted, with a sign. `margin` draws the limits in.
    fn miss(&self, value: f64, margin: f64) -> f64 {
        let (low, high) = (
            self.low.unwrap_or(f64::MIN) + margin,
            self.high.unwrap_or(f64::MAX) - margin,
        );
        value - value.max(low).min(high)
    }

    /// The penalty for a mean, in units of the score, and its slope.
    fn penalty(&self, mean: f64) -> (f64, f64) {
        // The score pushes a tree a little past a bound, which is drawn in to make up for that.
        let bound = self.low.or(self.high).filter(|_| self.is_bound());
        let margin = bound.map_or(0.0, |it| (SOFTNESS * self.unit).min(it.abs()) / 2.0);
        let distance = self.miss(mean, margin) / self.unit;
        let length = (distance * distance + SOFTNESS * SOFTNESS).sqrt();
        (
            WEIGHT * (length - SOFTNESS),
            WEIGHT * distance / length / self.unit,
        )
    }

    fn result(&self, values: &[f64]) -> AimResult {
        let values = &known(values);
        let Estimate {
            mean,
            standard_error,
            ..
        } = Estimate::of(values);
        let name = self.subject.name();
        let doubt = CONFIDENCE * standard_error.unwrap_or(0.0);
        let tolerance = TOLERANCE * self.unit * f64::from(!self.is_bound());
        let excess = |value: f64| self.miss(value, 0.0).abs() - tolerance;
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let unusual = sorted.iter().filter(|&&it| it != sorted[sorted.len() / 2]);
        let is_trusted = values.len() >= TRUSTED.0 && unusual.count() >= TRUSTED.1
            || values.len() >= SEEDS_FOR_RARE_EVENTS;
        let reached = is_trusted && excess(mean - doubt).max(excess(mean + doubt)) <= 0.0;
        let is_missed = is_trusted && excess(mean) > doubt;
        AimResult {
            aim: match (self.low, self.high) {
                (Some(low), None) => format!("{name}>{low}"),
                (low, high) => format!(
                    "{name}{}{}",
                    if low.is_some() { '=' } else { '<' },
                    high.unwrap_or_default()
                ),
            },
            value: if values.is_empty() { f64::NAN } else { mean },
            standard_error,
            seeds: values.len(),
            reached,
            undecided: !reached && !is_missed,
        }
    }
}

/// A run's aims, with the scale of its scores.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Aims {
    /// In the order in which they were given.
    pub all: Vec<Aim>,
    /// The mean score of the first trees.
    baseline: f64,
    /// A typical difference in the score; 0 until the first trees have played.
    pub score_unit: f64,
    /// What running out of time costs. Casts use it too.
    #[serde(default)]
    pub(crate) stalling: super::stalling::Stalling,
}

impl Aims {
    /// Reads the `aim` setting.
    pub fn parse(
        text: &str,
        metrics: &[String],
        vocabulary: &Vocabulary,
    ) -> Result<Self, SettingsError> {
        let items = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        let all = items
            .map(|it| Aim::parse(it, metrics, vocabulary).map_err(|fault| fault.in_key("aim")));
        Ok(Self {
            all: all.collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    /// These aims, with the units that the same ones had `before`.
    #[must_use]
    pub fn with_units_of(mut self, before: &Self) -> Self {
        self.all
            .iter_mut()
            .zip(&before.all)
            .for_each(|(aim, old)| aim.unit = old.unit);
        Self {
            all: self.all,
            ..before.clone()
        }
    }

    /// Whether the run has none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// What each is about.
    pub fn traits(&self) -> impl Iterator<Item = &Trait> {
        self.all.iter().map(|it| &it.subject)
    }

    /// Those, to change them.
    pub fn traits_mut(&mut self) -> impl Iterator<Item = &mut Trait> {
        self.all.iter_mut().map(|aim| &mut aim.subject)
    }

    /// Each seed's score less its penalty. `values` has each aim's trait on those seeds.
    pub fn penalised(&self, scores: &[f64], values: &[Vec<f64>]) -> Vec<f64> {
        let mut scores = scores.to_vec();
        for (aim, values) in self.all.iter().zip(values) {
            let mean = mean(&known(values));
            let (penalty, slope) = mean.map_or((WEIGHT * UNKNOWN_MISS, 0.0), |it| aim.penalty(it));
            for (score, value) in scores.iter_mut().zip(values) {
                let luck = mean
                    .filter(|_| !value.is_nan())
                    .map_or(0.0, |it| value - it);
                *score -= self.score_unit * (penalty + slope * luck);
            }
        }
        scores
    }

    /// Each beside its `values` on some seeds.
    pub fn results(&self, values: &[Vec<f64>]) -> Vec<AimResult> {
        self.all
            .iter()
            .zip(values)
            .map(|(aim, values)| aim.result(values))
            .collect()
    }

    /// Keeps the penalties ahead of what good play gains, which the first trees may not have shown.
    pub fn keep_up_with(&mut self, best: &Individual) {
        if let Some(score) = mean(&best.rewards) {
            self.score_unit = self.score_unit.max((score - self.baseline).abs() / 2.0);
        }
    }
}

impl Context<'_> {
    /// Measures the units of the run's aims, unless that is done.
    #[doc(hidden)]
    pub fn calibrate_aims(&mut self) -> Result<(), Error> {
        if self.aims.is_empty() || self.aims.score_unit > 0.0 {
            return Ok(());
        }
        let count = SURVEYED_TREES.min(1 + self.budget.total_evaluations() / 100);
        let mut first: Vec<_> = self
            .population
            .iter()
            .take(count)
            .map(Individual::unscored)
            .collect();
        self.play_fresh(&mut first, SURVEYED_SEEDS)?;
        self.first_played = None;
        let scores: Vec<_> = first.iter().flat_map(|it| it.rewards.clone()).collect();
        let or_one = |unit: f64| if unit > 0.0 { unit } else { 1.0 };
        (self.aims.baseline, self.aims.score_unit) = (
            mean(&scores).unwrap_or(0.0),
            or_one(deviation(&scores).unwrap_or(0.0)),
        );
        for (index, aim) in self.aims.all.iter_mut().enumerate() {
            let values: Vec<_> = first
                .iter()
                .flat_map(|it| known(&it.traits[index]))
                .collect();
            let way =
                (aim.low.or(aim.high).unwrap_or_default() - mean(&values).unwrap_or(0.0)).abs();
            aim.unit = or_one(deviation(&values).unwrap_or(0.0).max(way / 2.0));
        }
        Ok(())
    }

    /// Does `work` with further aims. `score_unit` is a typical difference in the score.
    pub fn with_aims<T>(
        &mut self,
        aims: Vec<Aim>,
        score_unit: f64,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.aims.clone();
        self.aims.all.extend(aims);
        self.aims.score_unit = before.score_unit.max(score_unit);
        let result = work(self);
        self.aims = before;
        result
    }
}
