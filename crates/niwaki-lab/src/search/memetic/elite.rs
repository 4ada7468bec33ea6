//! The best trees so far, and the race that a challenger has to win.

use std::mem;

use niwaki_bt::Tree;
use serde::{Deserialize, Serialize};

use crate::search::{Context, Difference, Individual};
use crate::support::Error;
use crate::tools::edit::is_game_of_measures;

pub(super) const ELITE_SIZE: usize = 3;
/// The most given trees that meet in the first race.
const MAX_RACED_GIVEN: usize = 6;
/// The most seeds of a race, unless episodes are short or the budget is large.
const MAX_RACE_SEEDS: usize = 128;
/// In a game of measures, a race that luck leaves open goes on for a seed in this many evaluations.
const EVALUATIONS_PER_RACE_SEED: usize = 600;

pub(super) fn trees(individuals: &[Individual]) -> Vec<Tree> {
    individuals.iter().map(|one| one.tree().clone()).collect()
}

pub(super) fn parse_all(texts: &[String], context: &Context) -> Result<Vec<Tree>, Error> {
    texts.iter().map(|text| context.parse(text)).collect()
}

/// Runs store it under the names in the attributes.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Elite {
    /// The best trees, the incumbent first.
    #[serde(rename = "elite")]
    best: Vec<String>,
    /// The incumbents before it, the latest first.
    #[serde(rename = "veterans")]
    earlier_bests: Vec<String>,
}

impl Elite {
    pub fn trees(&self, context: &Context) -> Result<Vec<Tree>, Error> {
        parse_all(&self.best, context)
    }

    /// In the first generation, makes the given trees the elite, if there are any.
    pub fn admit_given(&mut self, context: &mut Context) -> Result<Option<Vec<Individual>>, Error> {
        let given = context
            .population
            .iter()
            .filter(|one| context.generation == 0 && one.is_fixed());
        let given = context.individuals(given.map(|one| one.tree().clone()))?;
        if given.len() <= 1 {
            let ranked = context.successive_halving(given, 2, 1)?;
            return Ok((!ranked.is_empty()).then(|| self.update(context, ranked)));
        }
        let best = match given.len() > MAX_RACED_GIVEN {
            true => context.successive_halving(given, 2, MAX_RACED_GIVEN)?,
            false => given,
        };
        Ok(Some(self.challenge(context, 0, trees(&best))?.0))
    }

    /// Races `challengers` against the first `defenders` of the elite. Also returns whether the winner
    /// is a standard error ahead of the incumbent.
    pub fn challenge(
        &mut self,
        context: &mut Context,
        defenders: usize,
        challengers: Vec<Tree>,
    ) -> Result<(Vec<Individual>, bool), Error> {
        let elite = self.trees(context)?;
        let candidates =
            context.individuals(elite.iter().take(defenders).cloned().chain(challengers))?;
        let budget = context.budget();
        let seeds = budget
            .enough_seeds(MAX_RACE_SEEDS)
            .min(4 + budget.total_evaluations() / 400);
        let long = budget.total_evaluations() / EVALUATIONS_PER_RACE_SEED;
        let long =
            long.min(8 * MAX_RACE_SEEDS) * usize::from(is_game_of_measures(context.vocabulary));
        let ranked = context.race(candidates, seeds.max(long))?;
        let old = ranked.iter().find(|one| Some(one.tree()) == elite.first());
        let gain = old.map(|old| Difference::between(&ranked[0], old));
        Ok((
            self.update(context, ranked),
            gain.is_some_and(|it| it.mean > it.standard_error),
        ))
    }

    /// Makes the best of `ranked` the elite, and offers them all to the hall of fame.
    pub fn update(&mut self, context: &mut Context, ranked: Vec<Individual>) -> Vec<Individual> {
        context.hall_of_fame.offer_all(&ranked);
        let best = ranked
            .iter()
            .take(ELITE_SIZE)
            .map(|one| one.tree().to_string())
            .collect();
        let old = mem::replace(&mut self.best, best).into_iter().next();
        if let Some(old) = old.filter(|old| *old != self.best[0]) {
            self.earlier_bests.insert(0, old);
            self.earlier_bests.truncate(ELITE_SIZE);
        }
        ranked
    }

    /// The final selection among the elite, `others` and the earlier incumbents.
    pub fn finish(
        &mut self,
        context: &mut Context,
        others: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let finalists = [
            self.trees(context)?,
            others,
            parse_all(&self.earlier_bests, context)?,
        ];
        let ranked = context.final_selection(finalists.concat())?;
        self.best = ranked.iter().map(|one| one.tree().to_string()).collect();
        Ok(ranked)
    }
}
