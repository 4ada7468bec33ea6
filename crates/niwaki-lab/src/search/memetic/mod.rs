//! The memetic search: edits find a tree's structure, and an evolution strategy its real numbers.
//!
//! It keeps an `elite` of three trees, whose first is the *incumbent*. In a game of measures it begins
//! with a survey by random play, and then goes from the simple to the complex:
//!
//! 1. If states repeat, [planning](super::planning) fits decision lists to a model of the game.
//! 2. Plain `attempts` edit rules, at random (`plain`) and one by one (`neighbourhood`), and
//!    add [corrections](super::rules) where play goes badly.
//! 3. If the game suits it, `dense` tunes sums of every measure, and drops terms by `least_squares`.
//! 4. For the rest, the `schedule` alternates plain attempts with tuned ones. There `proposal` makes
//!    candidates (`mutation`, `linear`), and `tuning` optimises their numbers with `ma_es`.
//!
//! Any other game gets tuned attempts alone, with `combining` for trees without real numbers.
//! `control` is random search over the same trees, and `operators` lends its parts to other searches.

mod attempts;
mod combining;
mod control;
mod dense;
mod elite;
mod least_squares;
mod linear;
mod ma_es;
mod mutation;
mod neighbourhood;
mod operators;
mod plain;
mod proposal;
mod schedule;
mod standardised;
mod tuning;

use std::mem;

use niwaki_bt::Tree;
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use super::planning::Planner;
use super::racing::rank;
use super::{Context, Difference, Individual, Search};
use crate::settings::{Setting, Settings};
use crate::support::Error;
use crate::tools::edit::constant_trees;
pub(crate) use control::{RandomRacing, best_random_trees};
use dense::Dense;
use elite::{ELITE_SIZE, Elite, parse_all, trees};
use proposal::Proposer;
use schedule::Schedule;
use tuning::Tuning;

/// The most random trees that are raced at once.
const MAX_RANDOM_TREES: usize = 128;
/// The survey races one stump for so many of the budget's evaluations, up to the most.
const EVALUATIONS_PER_STUMP: usize = 50;
const MAX_STUMPS: usize = 4000;
/// The most blocks of a planned tree, if `max_blocks` sets no limit.
const MAX_PLANNED_BLOCKS: usize = 64;
/// The seeds on which a generation of dense tuning is compared with the incumbent.
const DENSE_COMPARISON_SEEDS: usize = 4;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memetic {
    #[serde(flatten)]
    elite: Elite,
    /// How many tuned attempts in a row have not clearly beaten the incumbent.
    failures: usize,
    /// How many tuned attempts there were.
    attempts: usize,
    tuning: Tuning,
    schedule: Schedule,
    planner: Option<Planner>,
    dense: Option<Dense>,
    /// Trees that go to the final selection whatever later races say: planned and dense ones.
    finalists: Vec<String>,
}

impl Search for Memetic {
    const NAME: &str = "memetic";
    const FINAL_SHARE: f64 = 0.14;
    const USES_GENOMES: bool = false;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(&[
            "max_blocks",
            "max_numbers",
            "linear",
            "restarts",
            "change",
            "timers",
            "chance",
            "aim",
        ])
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if let Some(given) = self.elite.admit_given(context)? {
            return Ok(given);
        }
        let (elite, random) = (self.elite.trees(context)?, &mut context.random());
        let proposer = Proposer::new(context);
        // Rules with constant numbers are a poor start where all choice lies in one action's numbers.
        let is_opening = self.schedule.is_opening(context) && proposer.actions.len() > 1;
        let is_plain = |it: &Self| {
            let is_preferred = !proposer.has_real_numbers()
                || it.schedule.prefers_plain(&elite[0], proposer.suits_sums());
            is_opening || it.dense.is_none() && is_preferred
        };
        if elite.is_empty() {
            self.survey(context, random)
        } else if let Some(planner) = self.planner.take() {
            self.plan(planner, context)
        } else if self.tuning.is_active() {
            self.tune(context, elite, random)
        } else if proposer.has_plain_rules() && is_plain(self) {
            self.plain_attempt(context, elite, random)
        } else if let Some(dense) = self.dense.take() {
            self.tune_dense(dense, context, &elite[0], random)
        } else {
            self.tuned_attempt(context, elite, random)
        }
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let mut others = mem::take(&mut self.tuning).trees(context)?;
        match self.dense.take().filter(Dense::has_begun) {
            Some(mut dense) => {
                if !dense.is_within_limit(context) {
                    dense.shrink(1, context)?;
                }
                others.push(dense.tree(context));
            }
            None => others.extend(trees(&context.population[..1])),
        }
        others.extend(parse_all(&mem::take(&mut self.finalists), context)?);
        self.elite.finish(context, others)
    }
}

impl Memetic {
    /// Looks at random play to see what suits the game, and races the first trees.
    fn survey(
        &mut self,
        context: &mut Context,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let proposer = Proposer::new(context);
        let Some(visited) = proposer.survey(context)? else {
            return self.tuned_attempt(context, Vec::new(), random);
        };
        self.planner = Planner::new(&visited, &proposer.actions);
        self.dense = Dense::new(&visited, &proposer.actions).filter(|_| self.planner.is_none());
        self.schedule.needs_restart = self.dense.is_none() && proposer.suits_sums();
        let needs_stumps =
            self.planner.is_none() && (self.dense.is_none() || proposer.actions.len() > 1);
        let count = context.budget().total_evaluations() / EVALUATIONS_PER_STUMP
            * usize::from(needs_stumps);
        let stumps = visited.stumps(count.min(MAX_STUMPS), &proposer.actions, random);
        let lists =
            proposer.plain_trees(context, &visited, (count / 6).min(MAX_RANDOM_TREES), random);
        let candidates = [constant_trees(context.vocabulary), stumps, lists].concat();
        let candidates = candidates.iter().map(|it| context.with_kept_rules(it));
        let candidates = context.individuals(candidates.map(|it| proposer.completed(&it)))?;
        let ranked = context.successive_halving(candidates, 1, ELITE_SIZE)?;
        self.schedule.end_survey(context);
        Ok(self.elite.update(context, ranked))
    }

    /// Explores for one generation, and races the lists that fit the model so far.
    fn plan(
        &mut self,
        mut planner: Planner,
        context: &mut Context,
    ) -> Result<Vec<Individual>, Error> {
        planner.explore(context)?;
        let (proposer, is_done) = (Proposer::new(context), planner.is_done(context));
        let lists = planner.trees(
            context,
            proposer.max_blocks().min(MAX_PLANNED_BLOCKS) - 1,
            is_done,
        );
        let lists: Vec<_> = lists
            .iter()
            .map(|it| proposer.completed(&context.with_kept_rules(it)))
            .collect();
        self.finalists = lists.iter().map(Tree::to_string).collect();
        self.planner = Some(planner).filter(|_| !is_done);
        let challengers = lists[..if is_done {
            lists.len()
        } else {
            lists.len().min(1)
        }]
            .to_vec();
        let (ranked, _) = self.elite.challenge(context, 1, challengers)?;
        self.schedule.lap(context);
        Ok(ranked)
    }

    /// One generation of dense tuning. It ends when that has converged, or is unlikely to catch up.
    fn tune_dense(
        &mut self,
        mut dense: Dense,
        context: &mut Context,
        incumbent: &Tree,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        dense.advance(context, random)?;
        let tree = dense.tree(context);
        let is_within_limit = dense.is_within_limit(context);
        if is_within_limit {
            self.finalists.insert(0, tree.to_string());
            self.finalists.truncate(ELITE_SIZE);
        }
        let mut ranked = context.individuals([tree.clone(), incumbent.clone()])?;
        let seeds = context.budget().widened(DENSE_COMPARISON_SEEDS, 4);
        context.play_fresh(&mut ranked, seeds)?;
        // An incumbent that only stands still must not end the tuning, so survival is discounted here too.
        let merit = |one: Option<&Individual>| one.map(|it| dense.merit(it, context));
        let is_behind = merit(ranked.first()) < merit(ranked.last());
        let (own, other) = (&ranked[0], &ranked[ranked.len() - 1]);
        // Where plain rules make progress, sums have to show that they are clearly better.
        let has_failed_trial = match self.schedule.has_plain_won {
            true => !Difference::between(other, own).is_clear_loss(),
            false => is_behind && Difference::between(own, other).is_clear_loss(),
        };
        let is_hopeless =
            dense.has_slowed() && is_behind || dense.has_had_its_trial(context) && has_failed_trial;
        rank(&mut ranked);
        if dense.has_converged() && is_within_limit || is_hopeless {
            self.schedule.needs_restart = is_behind && !self.schedule.has_plain_won;
            let challengers = [
                vec![incumbent.clone()],
                parse_all(&self.finalists, context)?,
            ]
            .concat();
            return self.end_tuned_attempt(context, ELITE_SIZE, challengers);
        }
        self.dense = Some(dense);
        Ok(ranked)
    }
}
