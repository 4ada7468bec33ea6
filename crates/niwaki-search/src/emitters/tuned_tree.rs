//! One tree whose real numbers an [evolution strategy](Strategy) tunes.
//!
//! The strategy's coordinates are offsets to the numbers of the first tree. Measures are standardised by the states that play
//! has visited, so that all weights are alike in size.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Term;
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::horizon::{HORIZONS, horizon_factor};
use super::survival::Survival;
use crate::context::Context;
use crate::edit::{Parameters, Scale, rounded, with_rounded_numbers, without_zero_terms};
use crate::fit::{Moments, Observed, Shrinking, Strategy, steps_of};

use crate::settings::Change;

/// The mean and so many pairs of offspring share a seed. An iteration has up to so many seeds, since offspring that all
/// shared one would be chosen for that start alone.
const PAIRS: usize = 3;
const SEEDS: usize = 4;
pub(crate) const EVALUATIONS_PER_ITERATION: usize = SEEDS * (1 + 2 * PAIRS);
/// Once in so many iterations, it notes so many states.
const OBSERVING_INTERVAL: usize = 4;
const OBSERVED_STATES: usize = 200;

/// How many states the sums are refitted on when terms go.
const REFITTED_STATES: usize = 2000;

#[derive(Serialize, Deserialize)]
pub(crate) struct TunedTree {
    start: String,
    pub strategy: Strategy,
    /// Those of each column of the game's states. It is empty unless sums suit the game.
    moments: Vec<Moments>,
    pub iterations: usize,
    /// After how many steps an offspring's episode is cut off, if at all.
    pub horizon: Option<f64>,
    /// Only a tree that starts from nothing has it.
    pub survival: Option<Survival>,
}

/// The tunable numbers of a tree, in units that suit the `moments` of the game's columns.
fn tunable(tree: &Tree, moments: &[Moments], context: &mut Context) -> Result<Parameters, Error> {
    let columns = if moments.is_empty() {
        Vec::new()
    } else {
        context.observed()?.operands
    };
    let scale_of = |term: &Term| {
        // A new term stays at 0 for as long as its measure has not varied.
        let known = columns
            .iter()
            .zip(moments)
            .find(|it| *it.0 == term.operand && (it.1.scale() > 0.0 || term.weight == 0.0));
        known.map_or_else(
            || Scale::of_term(term, context.vocabulary),
            |(_, it)| Scale {
                centre: it.mean,
                unit: (1.0 / it.scale()).min(1e100),
            },
        )
    };
    let all = Parameters::with_scales(tree, context.vocabulary, scale_of);
    Ok(match context.settings.change {
        Change::Numbers => all.without_new_constants(),
        _ => all,
    })
}

/// Adds a fixed number of the states to the moments, so that a tree that lasts long counts no more than another.
pub(crate) fn note_states(moments: &mut [Moments], states: &[&[f64]]) {
    for state in
        (0..OBSERVED_STATES).filter_map(|it| states.get(it * states.len() / OBSERVED_STATES))
    {
        moments
            .iter_mut()
            .zip(*state)
            .for_each(|(own, &value)| own.add(value));
    }
}

impl TunedTree {
    /// `None` if the tree has no real numbers. `sigma` is the first step size.
    pub fn new(
        tree: &Tree,
        sigma: f64,
        moments: &[Moments],
        context: &mut Context,
    ) -> Result<Option<Self>, Error> {
        let count = tunable(tree, moments, context)?.count();
        Ok((count > 0).then(|| Self {
            start: tree.to_string(),
            strategy: Strategy::new(count, sigma),
            moments: moments.to_vec(),
            iterations: 0,
            horizon: None,
            survival: None,
        }))
    }

    pub fn count_numbers(&self) -> usize {
        self.strategy.count()
    }

    fn parameters(&self, context: &mut Context) -> Result<Parameters, Error> {
        tunable(&context.parse(&self.start)?, &self.moments, context)
    }

    /// The tree as it stands, with short numbers.
    pub fn tree(&self, context: &mut Context) -> Result<Tree, Error> {
        let exact = self
            .parameters(context)?
            .with_offsets(&self.strategy.average());
        Ok(match context.settings.change {
            Change::Numbers => with_rounded_numbers(&exact, 3, context.vocabulary),
            _ => without_zero_terms(&rounded(&exact, 3, context.vocabulary)),
        })
    }

    /// One iteration of the strategy.
    pub fn iterate(
        &mut self,
        progress: f64,
        context: &mut Context,
        random: &mut Random,
    ) -> Result<(), Error> {
        let (parameters, horizon) = (self.parameters(context)?, self.horizon.map(|it| it as u64));
        // A small budget needs its iterations more than their precision.
        let seeds = (context.budget().total_evaluations() / 500).clamp(1, SEEDS);
        // What a very short horizon saves goes to further seeds.
        let saving = self.horizon.map_or(1.0, |it| (HORIZONS[0] / it).max(1.0));
        let seeds = (saving * seeds as f64).round() as usize;
        let (sums, mean) = (
            parameters.sums(),
            context.individual(parameters.with_offsets(&self.strategy.mean()))?,
        );
        let mut pairs =
            Vec::from_iter((0..seeds * PAIRS).map(|_| self.strategy.draw(&sums, random)));
        let mut played = Vec::new();
        for group in pairs.chunks(PAIRS) {
            played.push(mean.clone());
            for offsets in group.iter().flat_map(|it| self.strategy.offspring(it)) {
                played.push(context.individual(parameters.with_offsets(&offsets))?);
            }
        }
        let endings =
            context.within_horizon(horizon, |it| it.play_groups(&mut played, 1 + 2 * PAIRS))?;
        if let Some(survival) = &mut self.survival {
            let both = played
                .chunks(1 + 2 * PAIRS)
                .flat_map(|it| it[1..].chunks(2));
            let differences = both.map(|it| {
                [
                    it[0].steps as f64 - it[1].steps as f64,
                    it[0].fitness() - it[1].fitness(),
                ]
            });
            survival.note(
                differences,
                1.0 - endings.len() as f64 / played.len() as f64,
            );
        }
        let merits = Vec::from_iter(
            played
                .iter()
                .map(|it| self.survival.unwrap_or_default().merit(it, progress)),
        );
        for (group, merits) in pairs.chunks_mut(PAIRS).zip(merits.chunks(1 + 2 * PAIRS)) {
            for (pair, both) in group.iter_mut().zip(merits[1..].chunks(2)) {
                pair.gains = [both[0] - merits[0], both[1] - merits[0]];
            }
        }
        let has_learned = self.strategy.update(&mut pairs, progress);
        if let Some(horizon) = &mut self.horizon {
            *horizon *= horizon_factor(*horizon, &endings, played.len(), has_learned);
        }
        if self.iterations.is_multiple_of(OBSERVING_INTERVAL) && !self.moments.is_empty() {
            let (probe, observed) = (context.probe(&[])?, context.observed()?);
            let traces = context
                .within_horizon(horizon, |it| it.trace_fresh(mean.tree(), 2, Some(probe)))?;
            let steps = steps_of(&traces, &observed);
            note_states(
                &mut self.moments,
                &Vec::from_iter(steps.iter().map(|it| &it.values[..])),
            );
        }
        self.iterations += 1;
        Ok(())
    }

    /// Drops the terms that matter least, until it has the `wanted` numbers. The weights of its first tree must all be 0.
    pub fn shrink(&mut self, wanted: usize, context: &mut Context) -> Result<(), Error> {
        let (tree, parameters) = (self.tree(context)?, self.parameters(context)?);
        let (traces, observed) = context.observe(&tree, REFITTED_STATES, &[])?;
        let steps = steps_of(&traces, &observed);
        let inputs = Vec::from_iter(
            steps
                .iter()
                .map(|it| self.standardised(&it.values, &parameters, &observed)),
        );
        let (average, ranges) = (self.strategy.average(), parameters.sums());
        let shrinking = |sum: &std::ops::Range<usize>| {
            let terms = (sum.start..sum.end - 1).map(|it| (it, average[it]));
            Shrinking::new(terms.collect(), average[sum.end - 1], &inputs)
        };
        let mut sums = Vec::from_iter(ranges.iter().filter(|_| !inputs.is_empty()).map(shrinking));
        for _ in wanted..parameters.count() {
            let offers = sums
                .iter_mut()
                .filter(|it| it.terms.len() > 1)
                .filter_map(|it| Some((it.cheapest()?, it)));
            if let Some(((position, _), sum)) = offers.min_by(|a, b| a.0.1.total_cmp(&b.0.1)) {
                sum.drop_term(position);
            }
        }
        let refitted = sums.iter().zip(&ranges).flat_map(|(sum, range)| {
            sum.terms
                .iter()
                .copied()
                .chain([(range.end - 1, sum.constant)])
        });
        let (kept, values): (Vec<_>, Vec<_>) = refitted.unzip();
        if !kept.is_empty() {
            self.start = parameters
                .without_terms(|it| !kept.contains(&it))
                .to_string();
            self.strategy.keep(&kept, &values);
        }
        Ok(())
    }

    /// For each parameter, the standardised value that it is the weight of.
    fn standardised(
        &self,
        state: &[f64],
        parameters: &Parameters,
        observed: &Observed,
    ) -> Vec<f64> {
        let value = |index| {
            let column = observed
                .operands
                .iter()
                .position(|it| Some(it) == parameters.operand(index))?;
            Some((state[column] - self.moments[column].mean) * self.moments[column].scale())
                .filter(|it| it.is_finite())
        };
        (0..parameters.count())
            .map(|it| value(it).unwrap_or(0.0))
            .collect()
    }
}
