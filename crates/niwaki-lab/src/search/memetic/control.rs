//! The memetic search's control: random search over the same trees.
//!
//! It has the same races and the same final selection, but edits, tunes and plans nothing.

use serde::{Deserialize, Serialize};

use super::elite::{ELITE_SIZE, Elite, trees};
use super::proposal::Proposer;
use super::{MAX_RANDOM_TREES, Memetic};
use crate::search::{Context, Individual, Search};
use crate::settings::{Setting, Settings};
use crate::support::Error;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RandomRacing {
    elite: Elite,
}

impl Search for RandomRacing {
    const NAME: &str = "random-racing";
    const FINAL_SHARE: f64 = Memetic::FINAL_SHARE;
    const USES_GENOMES: bool = false;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(&["max_blocks", "max_numbers", "linear", "aim"])
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if let Some(given) = self.elite.admit_given(context)? {
            return Ok(given);
        }
        // It takes turns at plain rules, sparse sums and dense sums.
        let best = best_random_trees(context, context.generation % 3)?;
        Ok(self.elite.challenge(context, ELITE_SIZE, trees(&best))?.0)
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        self.elite.finish(context, trees(&context.population[..1]))
    }
}

/// The best few of some random trees. In a game of measures, the `kind` 0 is plain rules, 1 is sparse
/// sums and 2 is dense ones.
pub(crate) fn best_random_trees(
    context: &mut Context,
    kind: u64,
) -> Result<Vec<Individual>, Error> {
    let (proposer, random) = (Proposer::new(context), &mut context.random());
    let count = (context.budget().total_evaluations() / 300).clamp(4, MAX_RANDOM_TREES);
    let visited = match kind {
        0 => proposer.survey(context)?,
        _ => None,
    };
    let candidates = match visited {
        Some(visited) => proposer.plain_trees(context, &visited, count, random),
        None => proposer.random_trees(context, count, kind == 2, &[], random)?,
    };
    let candidates = context.individuals(candidates.iter().map(|it| proposer.completed(it)))?;
    context.successive_halving(candidates, 2, ELITE_SIZE)
}
