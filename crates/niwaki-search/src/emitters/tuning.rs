//! Tunes several trees side by side, and drops the worse half from time to time, until one is left.
//!
//! Offspring play only up to a [horizon](super::horizon). After each turn, the trees and the incumbent play whole episodes.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::horizon::{HORIZONS, Settling, least_horizon};
use super::tuned_tree::TunedTree;
use super::turn::Turn;
use crate::context::{Budget, Context};
use crate::edit::count_numbers;
use crate::selection::rank;

/// The share of the budget that a turn has, and the share of that for whole episodes: usually, and before trees are dropped.
const TURN_SHARE: f64 = 0.025;
const COMPARED_SHARES: [f64; 2] = [0.07, 0.5];
/// A run is saved and shown between turns, so those of a large budget end after these steps.
const MAX_TURN_STEPS: u64 = 300_000;
/// The progress between two halvings: usually, and among unlike trees, of which the best may be the slowest to learn.
const HALVING_INTERVALS: [f64; 2] = [0.17, 0.5];
/// The share of the budget between two of its races.
const RACE_INTERVAL: f64 = 0.15;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tuning {
    /// The best first, once some have been dropped.
    pub trees: Vec<TunedTree>,
    /// Whether they differ in more than their luck.
    pub has_unlike_trees: bool,
    /// The share of the budget at which it began, and at which it next races.
    began: f64,
    next_race: f64,
    /// The iterations that are enough for its trees.
    length: usize,
    halvings: usize,
    /// The steps of the longest whole episode.
    longest: f64,
    settling: Settling,
    /// The best score of its trees after its first turn, and as a mean over its last turns.
    scores: Option<[f64; 2]>,
    /// The share of the budget that its turns have cost.
    spent: f64,
    /// How far its best tree is behind the incumbent, as a mean over its last turns.
    lag: f64,
}

/// The iterations that are enough for so many numbers.
fn enough_iterations(numbers: usize) -> usize {
    40 + 3 * numbers * numbers / 2
}

impl Tuning {
    /// Offspring begin with that `horizon`, or play whole episodes.
    pub fn new(mut trees: Vec<TunedTree>, horizon: Option<f64>, context: &Context) -> Self {
        trees.iter_mut().for_each(|it| {
            it.horizon = horizon.filter(|_| {
                !context.makes_characters() && context.evaluator.description().cases == 1
            })
        });
        Self {
            length: enough_iterations(
                trees
                    .iter()
                    .map(TunedTree::count_numbers)
                    .max()
                    .unwrap_or(0),
            ),
            began: context.budget().share_spent(),
            trees,
            ..Self::default()
        }
    }

    /// From 0 to 1, which it reaches when its trees have had enough iterations or the search ends.
    pub fn progress(&self, context: &Context) -> f64 {
        let budget = context.budget();
        let by_budget =
            (budget.share_spent() - self.began) / (1.0 - budget.final_share - self.began).max(1e-9);
        self.trees.first().map_or(1.0, |it| {
            by_budget
                .max(it.iterations as f64 / self.length as f64)
                .min(1.0)
        })
    }

    /// Whether it would overtake the incumbent if it went on as it has, with all the budget that is left.
    pub fn can_catch_up(&self, context: &Context) -> bool {
        self.spent < 3.0 * TURN_SHARE
            || self.gained() * (1.0 - context.budget().share_spent()) >= self.lag * self.spent
    }

    fn gained(&self) -> f64 {
        self.scores.map_or(0.0, |[first, now]| now - first)
    }

    pub fn is_ahead(&self) -> bool {
        self.lag < 0.0
    }

    /// Iterates for a turn. Returns its best tree if that is worth a race.
    pub fn take_turn(&mut self, turn: &mut Turn) -> Result<Option<Tree>, Error> {
        if self.trees.is_empty() {
            return Ok(None);
        }
        let (before, context) = (turn.context.budget().share_spent(), &mut *turn.context);
        let first = context.budget().progress;
        let has_time = |it: &Budget| {
            it.share_spent() < before + TURN_SHARE
                && it.progress.steps < first.steps + MAX_TURN_STEPS
        };
        while has_time(context.budget()) && self.progress(context) < 1.0 {
            self.iterate(context, &mut turn.random)?;
        }
        let now = context.budget().progress;
        let is_halving = self.trees.len() > 1
            && self.progress(context)
                >= HALVING_INTERVALS[usize::from(self.has_unlike_trees)]
                    * (self.halvings + 1) as f64;
        let whole = ((now.evaluations - first.evaluations) as f64)
            .min((now.steps - first.steps) as f64 / self.longest.max(HORIZONS[0]));
        let seeds =
            (COMPARED_SHARES[usize::from(is_halving)] * whole) as usize / (self.trees.len() + 1);
        let best = self.compare(seeds.max(2), is_halving, turn)?;
        if !self.settling.is_ruled_out && self.trees[0].horizon.is_some() {
            for whole in turn.context.trace_fresh(&best, 1, None)? {
                self.settling.note(&whole);
            }
        }

        let (context, share) = (&*turn.context, turn.context.budget().share_spent());
        self.spent += share - before;
        // It improves with nearly every turn, so a race now and then is enough, unless it is far ahead.
        let is_due = self.progress(context) == 1.0
            || turn.lag < 0.0
                && self.is_ahead()
                && (-self.lag > self.gained() / 2.0 || share >= self.next_race);
        let fits = count_numbers(&best)
            <= context
                .settings
                .max_numbers
                .max(count_numbers(&turn.elite[0]));
        if is_due && fits {
            (self.next_race, self.lag) = (share + RACE_INTERVAL, self.lag.max(-f64::MIN_POSITIVE));
        }
        Ok((is_due && fits).then_some(best))
    }

    /// One iteration of the tree that has had about the fewest steps.
    fn iterate(&mut self, context: &mut Context, random: &mut Random) -> Result<(), Error> {
        let progress = self.progress(context);
        let (least, enough) = (
            least_horizon(self.longest, progress),
            self.settling.horizon(),
        );
        for tuned in &mut self.trees {
            tuned.horizon = tuned.horizon.map(|it| enough.unwrap_or(it.max(least)));
        }
        let steps = |it: &&mut TunedTree| it.iterations * it.horizon.unwrap_or(1.0) as usize;
        let next = self.trees.iter_mut().min_by_key(steps);
        next.map_or(Ok(()), |it| it.iterate(progress, context, random))
    }

    /// Has its trees and the incumbent play whole episodes, and perhaps drops the worse half. Returns the best of its own.
    fn compare(&mut self, seeds: usize, is_halving: bool, turn: &mut Turn) -> Result<Tree, Error> {
        let (context, mut played) = (&mut *turn.context, Vec::new());
        for tuned in &self.trees {
            let tree = tuned.tree(context)?;
            played.push(context.individual(tree)?);
        }
        played.push(context.individual(turn.elite[0].clone())?);
        context.play_fresh(&mut played, seeds)?;
        let mut lengths = played.iter().flat_map(|it| &it.lengths).copied();
        self.longest = lengths.clone().fold(self.longest, f64::max);
        self.settling.is_ruled_out |= lengths.any(|it| it < self.longest);

        let progress = self.progress(context);
        let survival = self.trees[0].survival.unwrap_or_default();
        let mut ranked = Vec::from_iter(self.trees.drain(..).zip(&played));
        ranked.sort_by(|a, b| {
            survival
                .merit(b.1, progress)
                .total_cmp(&survival.merit(a.1, progress))
        });
        if is_halving {
            ranked.truncate(ranked.len().div_ceil(2));
            self.halvings += 1;
        }
        let (best, score) = (ranked[0].1.tree().clone(), ranked[0].1.guide());
        self.trees = ranked.into_iter().map(|it| it.0).collect();

        let [first, before] = self.scores.unwrap_or([score; 2]);
        (turn.gain, turn.lag) = (
            (score - before) / 3.0,
            played[played.len() - 1].guide() - score,
        );
        self.scores = Some([first, before + turn.gain]);
        self.lag += (turn.lag - self.lag) / 3.0;
        rank(&mut played);
        turn.played = played;
        Ok(best)
    }
}
