//! The memetic search: mutation finds a tree's structure, and an evolution strategy its real numbers.
//!
//! It keeps an *elite* of three trees, whose first is the *incumbent*, and makes one *attempt* after
//! another to beat that:
//!
//! 1. `proposal` makes candidates: mutants of the elite (`mutation`) or, at first and when the elite
//!    has stalled, random trees (`linear`, or the grammar).
//! 2. Successive halving keeps the best few.
//! 3. `tuning` optimises their real numbers with `ma_es`, which takes several generations. If they
//!    have none, `combining` finds which mutations help and puts those together.
//! 4. The results race the elite, and the best three of all are the new elite.
//!
//! The constants were tuned on control tasks.

mod combining;
mod linear;
mod ma_es;
mod mutation;
mod proposal;
mod tuning;

use std::mem;

use niwaki_bt::Tree;
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use super::{Context, Difference, Individual, Search};
use crate::settings::{Change, Setting, Settings};
use crate::support::Error;
use proposal::Proposer;
use tuning::Tuning;

const ELITE_SIZE: usize = 3;
/// The most candidates of an attempt.
const MAX_RANDOM_TREES: usize = 128;
const MAX_MUTANTS: usize = 64;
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
/// The most seeds of a race against the elite.
const MAX_RACE_SEEDS: usize = 128;

fn trees(individuals: &[Individual]) -> Vec<Tree> {
    individuals.iter().map(|one| one.tree().clone()).collect()
}

fn parse_all(texts: &[String], context: &Context) -> Result<Vec<Tree>, Error> {
    texts.iter().map(|text| context.parse(text)).collect()
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memetic {
    /// The best trees, the incumbent first.
    elite: Vec<String>,
    /// The incumbents before it, the latest first.
    #[serde(rename = "veterans")]
    earlier_bests: Vec<String>,
    /// How many attempts in a row have not clearly beaten the incumbent.
    failures: usize,
    attempts: usize,
    tuning: Tuning,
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
        ])
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let (elite, random) = (parse_all(&self.elite, context)?, &mut context.random());
        let is_given = |one: &&Individual| context.generation == 0 && one.is_fixed();
        let given = context.population.iter().filter(is_given);
        let given = context.individuals(given.map(|one| one.tree().clone()))?;
        if !given.is_empty() {
            let ranked = context.successive_halving(given, 2, ELITE_SIZE)?;
            Ok(self.update_elite(context, ranked))
        } else if self.tuning.is_active() {
            self.tune(context, elite, random)
        } else {
            self.attempt(context, elite, random)
        }
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let finalists = [
            parse_all(&self.elite, context)?,
            trees(&context.population[..1]),
            mem::take(&mut self.tuning).trees(context)?,
            parse_all(&self.earlier_bests, context)?,
        ];
        let ranked = context.final_selection(finalists.concat())?;
        self.elite = ranked.iter().map(|one| one.tree().to_string()).collect();
        Ok(ranked)
    }
}

impl Memetic {
    /// Makes candidates, and begins to tune the best or combines them.
    fn attempt(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let (proposer, budget) = (Proposer::new(context), context.budget().total_evaluations());
        let has_parameters = elite.iter().any(|tree| proposer.count_parameters(tree) > 0);
        let is_restart = elite.is_empty() || self.should_restart(context, has_parameters);
        self.attempts += 1;
        let is_tuning_only = context.settings.change == Change::Numbers && self.attempts % 2 == 1;
        if (self.attempts == 1 || is_tuning_only) && has_parameters {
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
            self.race_elite(context, elite, trees(&best))
        } else if elite.is_empty() {
            Ok(self.update_elite(context, best))
        } else {
            self.tune(context, elite, random)
        }
    }

    fn should_restart(&self, context: &Context, has_parameters: bool) -> bool {
        let patience = match has_parameters {
            true => PATIENCE_WITH_PARAMETERS,
            false => PATIENCE_WITHOUT_PARAMETERS,
        };
        (self.failures + 1).is_multiple_of(patience)
            && context.settings.restarts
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
        self.race_elite(context, vec![incumbent.clone()], found)
    }

    /// One stage of tuning. After the last, the results race the elite.
    fn tune(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let ranked = self.tuning.stage(context, random, &elite[0])?;
        if self.tuning.is_active() {
            return Ok(ranked);
        }
        let tuned = mem::take(&mut self.tuning).trees(context)?;
        self.race_elite(context, elite, tuned)
    }

    /// Ends an attempt, which has failed unless the winner is a standard error ahead of the incumbent.
    fn race_elite(
        &mut self,
        context: &mut Context,
        elite: Vec<Tree>,
        challengers: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let incumbent = elite.first().cloned();
        let candidates = context.individuals(elite.into_iter().chain(challengers))?;
        let seeds = MAX_RACE_SEEDS.min(4 + context.budget().total_evaluations() / 400);
        let ranked = context.race(candidates, seeds)?;
        let old = ranked
            .iter()
            .find(|one| Some(one.tree()) == incumbent.as_ref());
        let gain = old.map(|old| Difference::between(&ranked[0], old));
        self.failures = match gain.is_some_and(|gain| gain.mean > gain.standard_error) {
            true => 0,
            false => self.failures + 1,
        };
        Ok(self.update_elite(context, ranked))
    }

    /// Makes the best of `ranked` the elite, and offers them all to the hall of fame.
    fn update_elite(&mut self, context: &mut Context, ranked: Vec<Individual>) -> Vec<Individual> {
        context.hall_of_fame.offer_all(&ranked);
        let best = ranked.iter().take(ELITE_SIZE);
        let elite = best.map(|one| one.tree().to_string()).collect();
        let old = mem::replace(&mut self.elite, elite).into_iter().next();
        if let Some(old) = old.filter(|old| *old != self.elite[0]) {
            self.earlier_bests.insert(0, old);
            self.earlier_bests.truncate(ELITE_SIZE);
        }
        ranked
    }
}
