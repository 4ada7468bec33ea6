//! The papers' genetic algorithm, and random search, which differs only in where offspring come from.

use std::mem;

use serde::{Deserialize, Serialize};

use super::{Batch, Generation, Search, breeding, noise};
use crate::search::Individual;
use crate::support::Error;

pub(super) type Ga = Generational<true>;
pub(super) type RandomSearch = Generational<false>;

/// All that it keeps between generations is in the population.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Generational<const BREEDS: bool> {
    /// Offspring and then parents, once all have a score for each seed that is not new.
    #[serde(skip)]
    waiting: Vec<Individual>,
    #[serde(skip)]
    is_on_new_seeds: bool,
}

impl<const BREEDS: bool> Search for Generational<BREEDS> {
    const NAME: &str = if BREEDS { "ga" } else { "random" };
    const SETTINGS: &[&str] = match BREEDS {
        true => &[
            "schedule",
            "elitism",
            "noise",
            "objectives",
            "tournament",
            "crossover",
            "swap",
            "mutations",
            "max_blocks",
            "guided",
            "variation",
        ],
        false => &["schedule", "elitism", "noise", "objectives"],
    };

    fn ask(&mut self, generation: &Generation) -> Result<Batch, Error> {
        let mut seeds = generation.seeds();
        if generation.number == 0 {
            self.is_on_new_seeds = true;
            let founders = generation.population.iter().map(Individual::unscored);
            let individuals = founders.collect();
            return Ok(Batch { individuals, seeds });
        }
        let stride = generation.settings.schedule.stride();
        let new_seeds = seeds.split_off(seeds.len() - stride);
        // Parents meet the new seeds in one batch with their offspring, who play much like them.
        if self.is_on_new_seeds {
            let (individuals, seeds) = (mem::take(&mut self.waiting), new_seeds);
            return Ok(Batch { individuals, seeds });
        }
        let mut parents = generation.population.to_vec();
        noise::age(generation.settings.noise, &mut parents, stride);
        let mut individuals = match BREEDS {
            true => breeding::offspring(generation, &parents),
            false => generation.random_population()?,
        };
        if generation.is_noisy {
            // They may owe their places to luck, so those who can stay play every seed again.
            parents.truncate(survivors(generation));
            parents.iter_mut().for_each(Individual::forget_scores);
            individuals.append(&mut parents);
        }
        self.waiting = parents;
        Ok(Batch { individuals, seeds })
    }

    fn tell(
        &mut self,
        generation: &Generation,
        mut played: Vec<Individual>,
    ) -> Option<Vec<Individual>> {
        if !mem::replace(&mut self.is_on_new_seeds, true) {
            played.append(&mut self.waiting);
            self.waiting = played;
            return None;
        }
        let size = generation.population.len();
        if !generation.objectives.is_empty() {
            return Some(generation.objectives.select(played, size));
        }
        noise::judge(generation.settings.noise, &mut played, size);
        let best_first = |a: &Individual, b: &Individual| b.merit().total_cmp(&a.merit());
        let mut parents = played.split_off(size);
        parents.sort_by(best_first);
        parents.truncate(survivors(generation));
        played.sort_by(best_first);
        played.truncate(size - parents.len());
        played.append(&mut parents);
        played.sort_by(best_first);
        Some(played)
    }
}

/// How many parents can pass into the next generation.
fn survivors(generation: &Generation) -> usize {
    let size = generation.population.len();
    match generation.objectives.is_empty() {
        true => generation.settings.method().elite(size),
        false => size,
    }
}
