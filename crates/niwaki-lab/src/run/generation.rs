//! One generation of a search, held to the run's limits.

use niwaki_search::{Aims, Budget, Cast, Context, HallOfFame, Individual, SearchType};
use niwaki_support::Error;
use serde_json::Value;

use super::stopping;
use crate::store::{Ending, League};

/// What a search leaves after one generation.
pub(super) struct Generation {
    pub state: Value,
    pub population: Vec<Individual>,
    pub ending: Option<Ending>,
    pub budget: Budget,
    pub hall_of_fame: HallOfFame,
    pub cast: Cast,
    pub aims: Aims,
    pub used_seeds: u64,
    pub league: Option<League>,
    /// Whether the league's pool has changed.
    pub has_new_opponents: bool,
}

/// What a generation starts from, besides its context.
pub(super) struct Start<'a> {
    pub search: SearchType,
    pub state: &'a Value,
    /// The rule that has been met, if this is the final generation.
    pub ending: Option<Ending>,
    pub league: Option<League>,
}

impl Start<'_> {
    /// Lets the search do its generation. One that is cut off leaves the search as it was.
    pub fn run(mut self, mut context: Context) -> Result<Generation, Error> {
        if let Some(league) = &self.league {
            context.contenders = league.contenders(&context)?;
        }
        let (state, population) = match context
            .calibrate_aims()
            .and_then(|()| (self.search.step)(self.state, self.ending.is_some(), &mut context))
        {
            Err(Error::BudgetSpent) => {
                let best = context.first_played.take();
                context.hall_of_fame.offer_all(best.as_slice());
                (
                    self.state.clone(),
                    best.map_or_else(|| context.population.to_vec(), |it| vec![it]),
                )
            }
            done => done?,
        };
        context.budget.cut_off = None;
        context.aims.keep_up_with(&population[0]);
        let growing = self.league.as_mut().filter(|_| self.ending.is_none());
        let has_new_opponents =
            growing.map_or(Ok(false), |it| it.admit(&population[0], &mut context))?;
        let ending = match self.ending {
            None => stopping::ending(&population[0], &mut context)?,
            ending => ending,
        };
        let Context {
            budget,
            hall_of_fame,
            cast,
            aims,
            used_seeds,
            ..
        } = context;
        Ok(Generation {
            state,
            population,
            ending,
            budget,
            hall_of_fame,
            cast,
            aims,
            used_seeds,
            league: self.league,
            has_new_opponents,
        })
    }
}
