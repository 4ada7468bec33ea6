//! The memetic search's control: random search over the same trees.
//!
//! It has the same races and the same final selection, but edits, tunes and plans nothing.

use niwaki_support::{Error, Setting};
use serde::{Deserialize, Serialize};

use super::Search;
use super::elite::{ELITE_SIZE, Elite};
use super::memetic::Memetic;
use crate::context::Context;
use crate::individual::{Individual, trees};
use crate::settings::Settings;

/// Races random trees against the best so far.
#[derive(Default, Serialize, Deserialize)]
pub struct RandomRacing {
    elite: Elite,
}

impl Search for RandomRacing {
    const NAME: &str = "random-racing";
    const FINAL_SHARE: f64 = Memetic::FINAL_SHARE;
    const USES_GENOMES: bool = false;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(&["max_blocks", "max_numbers", "linear", "memory", "aim"])
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if let Some(given) = self.elite.admit_given(context)? {
            return Ok(given);
        }
        let count = (context.budget().total_evaluations() / 300).clamp(4, 128);
        let candidates = context.random_trees(count, &mut context.random())?;
        let best = context.successive_halving(context.individuals(candidates)?, 2, ELITE_SIZE)?;
        let seeds = Elite::usual_seeds(context.budget());
        Ok(self
            .elite
            .challenge(context, ELITE_SIZE, trees(&best), seeds)?
            .0)
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        self.elite.finish(context, trees(&context.population[..1]))
    }
}
