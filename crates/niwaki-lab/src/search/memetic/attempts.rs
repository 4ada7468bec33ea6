//! Attempts to beat the incumbent.
//!
//! A *plain* attempt races many small edits, whose conditions come from the incumbent's play. A
//! *tuned* one races mutants or, to restart, random trees, and then tunes the numbers of the best few;
//! if they have none, it combines them.

use std::mem;

use niwaki_bt::Tree;
use niwaki_ge::Random;

use super::elite::{ELITE_SIZE, trees};
use super::proposal::Proposer;
use super::tuning::Tuning;
use super::{MAX_RANDOM_TREES, Memetic, combining};
use crate::search::rules::{VisitedStates, corrections};
use crate::search::{Context, Individual};
use crate::settings::Change;
use crate::support::Error;
use crate::tools::edit::cuts_of;

/// The most mutants of a tuned attempt, and of a plain one.
const MAX_MUTANTS: usize = 64;
const MAX_PLAIN_MUTANTS: usize = 1024;
/// The share of the budget that the first round of a plain attempt has. While attempts fail, good
/// edits are rare, and it grows to this many times that.
const FIRST_ROUND_SHARE: f64 = 0.003;
const MAX_GROWTH: usize = 3;
/// The first round of the incumbent's neighbours has this share of the budget, and at most so many seeds.
const NEIGHBOURHOOD_SHARE: f64 = 0.004;
const MAX_NEIGHBOUR_SEEDS: usize = 24;
/// A plain attempt draws its conditions from the incumbent's play. That has this share of the
/// budget's steps, within these bounds.
const TRACED_SHARE: f64 = 0.005;
const TRACED_STEPS: [usize; 2] = [400, 30_000];
/// Up to half of a plain attempt's candidates are corrections, and at most so many.
const MAX_CORRECTIONS: usize = 64;
/// About how many numbers are tuned side by side, in three to eight trees.
const PARAMETERS_AT_ONCE: usize = 60;
/// A small budget tunes fewer: one more tree for this many evaluations.
const EVALUATIONS_PER_TUNED_TREE: usize = 3000;
/// The first step size of MA-ES. Large steps smooth out luck, and a given tree is likely to be near
/// a good one.
const RANDOM_TREE_SIGMA: f64 = 1.2;
const MUTANT_SIGMA: f64 = 0.5;
const GIVEN_TREE_SIGMA: f64 = 0.15;
/// Large steps take many iterations to shrink, so a budget below this starts with smaller ones.
const BUDGET_FOR_FULL_SIGMA: f64 = 10_000.0;
/// How many mutations are combined, and on how many seeds at most.
const COMBINED_MUTATIONS: usize = 16;
const MAX_COMBINING_SEEDS: usize = 32;
/// After how many failed attempts it restarts. Tuning soon finds all that a structure has to give,
/// but mutation alone needs many tries.
const PATIENCE_WITH_PARAMETERS: usize = 2;
const PATIENCE_WITHOUT_PARAMETERS: usize = 12;
/// The share of the budget after which a restart could no longer catch up.
const LAST_RESTART: f64 = 0.6;

impl Memetic {
    /// Races plain mutants of the elite, corrections of the incumbent and, now and then, its neighbours.
    pub(super) fn plain_attempt(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let proposer = Proposer::new(context);
        let steps = (TRACED_SHARE * context.budget().total_steps()) as usize;
        let traces =
            context.trace_steps(&elite[0], steps.clamp(TRACED_STEPS[0], TRACED_STEPS[1]))?;
        let Some(visited) = VisitedStates::of(&traces, context.vocabulary) else {
            return self.tuned_attempt(context, elite, random);
        };
        // When attempts fail, the gains that are left may be too small to see on few seeds.
        let seeds = 2 << (self.schedule.plain_failures % 3 / 2);
        let growth = (1 + self.schedule.plain_failures).min(MAX_GROWTH);
        let evaluations =
            growth as f64 * FIRST_ROUND_SHARE * context.budget().total_evaluations() as f64;
        let count = (evaluations as usize / 2).clamp(8, MAX_PLAIN_MUTANTS);
        let seeds = seeds.max(evaluations as usize / count);
        let rules = corrections(
            &traces,
            &visited.observed,
            &proposer.actions,
            (count / 2).min(MAX_CORRECTIONS),
            random,
        );
        let mut mutants = proposer.with_each_rule(&elite[0], rules);
        // The more attempts have failed, the more of the candidates are new trees.
        let new = count * self.schedule.plain_failures.min(3) / 8
            * usize::from(context.settings.restarts);
        mutants.extend(proposer.plain_mutants(
            &visited,
            count - new - mutants.len(),
            &elite,
            random,
        ));
        mutants.extend(proposer.plain_trees(context, &visited, new, random));
        let mutants = context.individuals(mutants.iter().map(|it| proposer.completed(it)))?;
        let mut best = trees(&context.successive_halving(mutants, seeds, ELITE_SIZE)?);
        if self.schedule.begin_plain_attempt(&elite[0]) {
            best.extend(Self::best_neighbours(context, &elite[0], random)?);
        }
        best.extend(Self::smaller_incumbent(context, &elite[0])?);
        let (ranked, has_won) = self.elite.challenge(context, 1, best)?;
        self.schedule.end_plain_attempt(has_won, context);
        Ok(ranked)
    }

    /// The best two of the trees that are one small edit from the incumbent.
    fn best_neighbours(
        context: &mut Context,
        incumbent: &Tree,
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let proposer = Proposer::new(context);
        let evaluations =
            (NEIGHBOURHOOD_SHARE * context.budget().total_evaluations() as f64) as usize;
        let near = proposer.neighbours(incumbent, evaluations.clamp(8, MAX_PLAIN_MUTANTS), random);
        let seeds = (evaluations / near.len().max(1)).clamp(1, MAX_NEIGHBOUR_SEEDS);
        let near = context.individuals(near.iter().map(|it| proposer.completed(it)))?;
        Ok(trees(&context.successive_halving(near, seeds, 2)?))
    }

    /// The best of the incumbent's forms without one block. Idle rules would otherwise pile up, and
    /// draw most of the mutations.
    fn smaller_incumbent(context: &mut Context, incumbent: &Tree) -> Result<Option<Tree>, Error> {
        let cuts = cuts_of(incumbent, context.vocabulary)
            .into_iter()
            .take(incumbent.blocks().len());
        let smaller =
            context.individuals(cuts.filter_map(|it| it.apply(incumbent, context.vocabulary)))?;
        Ok(trees(&context.successive_halving(smaller, 2, 1)?).pop())
    }

    /// Makes candidates, and begins to tune the best or combines them.
    pub(super) fn tuned_attempt(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let (proposer, budget) = (Proposer::new(context), context.budget().total_evaluations());
        let has_parameters = elite.iter().any(|tree| proposer.count_parameters(tree) > 0);
        let is_first_restart = mem::take(&mut self.schedule.needs_restart);
        let is_restart =
            elite.is_empty() || is_first_restart || self.should_restart(context, has_parameters);
        self.attempts += 1;
        let is_tuning_only = context.settings.change == Change::Numbers && self.attempts % 2 == 1;
        if (self.attempts == 1 && !is_first_restart || is_tuning_only)
            && elite
                .first()
                .is_some_and(|it| proposer.count_parameters(it) > 0)
        {
            // A given tree's own numbers come first.
            let starts = proposer.dense_and_given(&elite[0], random);
            self.tuning = Tuning::new(starts, GIVEN_TREE_SIGMA, context, random);
            return self.tune(context, elite, random);
        }
        let candidates = if is_restart {
            let count = (budget / 100).clamp(4, MAX_RANDOM_TREES);
            let is_dense = !self.attempts.is_multiple_of(3);
            proposer.random_trees(context, count, is_dense, &elite, random)?
        } else {
            proposer.mutants(context, (budget / 50).clamp(4, MAX_MUTANTS), &elite, random)?
        };
        let parameters = candidates
            .iter()
            .map(|tree| proposer.count_parameters(tree));
        let mean_parameters = parameters.sum::<usize>() / candidates.len();
        let completed = candidates.iter().map(|it| proposer.completed(it));
        let candidates = context.individuals(completed)?;
        if mean_parameters == 0 && !is_restart {
            return self.combine(context, &elite[0], candidates, random);
        }

        let count = PARAMETERS_AT_ONCE
            .checked_div(mean_parameters)
            .map_or(4, |it| it.clamp(3 + usize::from(is_restart), 8))
            .min(1 + budget / EVALUATIONS_PER_TUNED_TREE);
        // A third of the tuned trees extend the incumbent or, of very few, one in every other attempt.
        let extensions = if count < 3 {
            self.attempts % 2
        } else {
            count / 3
        };
        let extensions = match is_restart {
            true => Vec::new(),
            false => proposer.neutral_extensions(extensions, &elite[0], random),
        };
        let best = context.successive_halving(candidates, 2, (count - extensions.len()).max(1))?;
        let sigma = if is_restart {
            RANDOM_TREE_SIGMA
        } else {
            MUTANT_SIGMA
        };
        let sigma = sigma * (budget as f64 / BUDGET_FOR_FULL_SIGMA).clamp(0.1, 1.0);
        self.tuning = Tuning::new([trees(&best), extensions].concat(), sigma, context, random);
        if !self.tuning.is_active() {
            self.end_tuned_attempt(context, ELITE_SIZE, trees(&best))
        } else if elite.is_empty() {
            Ok(self.elite.update(context, best))
        } else {
            self.tune(context, elite, random)
        }
    }

    fn should_restart(&self, context: &Context, has_parameters: bool) -> bool {
        let proposer = Proposer::new(context);
        let patience = match has_parameters {
            true => PATIENCE_WITH_PARAMETERS,
            false => PATIENCE_WITHOUT_PARAMETERS,
        };
        (self.failures + 1).is_multiple_of(patience)
            && context.settings.restarts
            && (proposer.suits_sums() || !proposer.has_plain_rules())
            && context.settings.change == Change::All
            && context.budget().share_spent() < LAST_RESTART
    }

    /// Combines the best of the incumbent's `mutants`, and races the results against it.
    fn combine(
        &mut self,
        context: &mut Context,
        incumbent: &Tree,
        mutants: Vec<Individual>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let seeds = (context.budget().total_evaluations() / 400).clamp(2, MAX_COMBINING_SEEDS);
        let best = trees(&context.successive_halving(mutants, 2, COMBINED_MUTATIONS)?);
        let proposer = Proposer::new(context);
        let fits = |tree: &Tree| proposer.fits(tree, incumbent);
        let mut found = combining::combine(context, incumbent, &best, seeds, &fits, random)?;
        found.extend(best.into_iter().take(1));
        self.end_tuned_attempt(context, 1, found)
    }

    /// One stage of tuning. After the last, the results race the elite.
    pub(super) fn tune(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let ranked = self.tuning.stage(context, random, &elite[0])?;
        // Where plain rules make progress, the budget is better spent on them.
        if self.tuning.is_falling_behind && self.schedule.has_plain_won {
            self.tuning = Tuning::default();
            self.failures += 1;
            self.schedule.end_tuned_attempt(false, context);
            return Ok(ranked);
        }
        if self.tuning.is_active() {
            return Ok(ranked);
        }
        let tuned = mem::take(&mut self.tuning).trees(context)?;
        self.end_tuned_attempt(context, ELITE_SIZE, tuned)
    }

    /// Races the results against the first `defenders` of the elite.
    pub(super) fn end_tuned_attempt(
        &mut self,
        context: &mut Context,
        defenders: usize,
        challengers: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let (ranked, has_won) = self.elite.challenge(context, defenders, challengers)?;
        self.failures = if has_won { 0 } else { self.failures + 1 };
        self.schedule.end_tuned_attempt(has_won, context);
        Ok(ranked)
    }
}
