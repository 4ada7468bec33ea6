//! The best trees so far, and the race that a challenger has to win.

use std::mem;

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use crate::context::{Budget, Context, parse_all};
use crate::individual::{Individual, trees};
use crate::selection::Difference;

pub(crate) const ELITE_SIZE: usize = 3;
/// The most given trees that meet in the first race.
const MAX_RACED_GIVEN: usize = 6;
/// The most seeds of the race among them, unless episodes are short.
const MAX_RACE_SEEDS: usize = 128;

/// Runs store it under the names in the attributes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Elite {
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
        let seeds = Self::usual_seeds(context.budget());
        Ok(Some(self.challenge(context, 0, trees(&best), seeds)?.0))
    }

    /// Races `challengers` against the first `defenders` of the elite, on at most that many seeds. Also returns the winner's
    /// lead over the incumbent.
    pub fn challenge(
        &mut self,
        context: &mut Context,
        defenders: usize,
        challengers: Vec<Tree>,
        seeds: usize,
    ) -> Result<(Vec<Individual>, Difference), Error> {
        let elite = self.trees(context)?;
        let candidates =
            context.individuals(elite.iter().take(defenders).cloned().chain(challengers))?;
        let mut ranked = context.race(candidates, seeds.max(4))?;
        let old = ranked.iter().find(|one| Some(one.tree()) == elite.first());
        let lead = old.map(|old| Difference::between(&ranked[0], old));
        ranked.iter_mut().for_each(|it| it.bonuses.clear());
        Ok((self.update(context, ranked), lead.unwrap_or_default()))
    }

    /// The most seeds of a race that has no turn to size it.
    pub fn usual_seeds(budget: &Budget) -> usize {
        budget
            .enough_seeds(MAX_RACE_SEEDS)
            .min(4 + budget.total_evaluations() / 400)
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
        let earlier_seeds = context.budget().reliable_seeds();
        let ranked = context.final_selection_after(finalists.concat(), earlier_seeds)?;
        self.best = ranked.iter().map(|one| one.tree().to_string()).collect();
        Ok(ranked)
    }
}
