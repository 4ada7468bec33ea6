//! Searches that make no tree. They score those that a run starts from, and keep the first or the best.

use niwaki_support::{Error, Setting};
use serde::{Deserialize, Serialize};

use super::Search;
use super::memetic::Memetic;
use crate::archive::HallOfFame;
use crate::context::Context;
use crate::individual::Individual;
use crate::selection::{Difference, rank, rank_with_parsimony};

/// The most seeds that a tree plays, and how many it plays at a time.
const MAX_SEEDS: usize = 100;
const ROUND: usize = 6;

/// Scores the given trees, and perhaps chooses among them.
#[derive(Default, Serialize, Deserialize)]
pub struct Given<const CHOOSES: bool> {
    trees: Vec<String>,
}

/// Keeps the first.
pub type FirstGiven = Given<false>;
/// Keeps the best.
pub type BestGiven = Given<true>;

impl<const CHOOSES: bool> Search for Given<CHOOSES> {
    const NAME: &str = if CHOOSES { "best-given" } else { "first-given" };
    const FINAL_SHARE: f64 = 0.3;
    const USES_GENOMES: bool = false;

    fn settings() -> Vec<Setting> {
        Memetic::settings()
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if context.generation == 0 {
            let given = context.population.iter().filter(|one| one.is_fixed());
            self.trees = given.map(|one| one.tree().to_string()).collect();
        }
        if self.trees.is_empty() {
            return Err(Error::Input(format!(
                "the search `{}` needs a tree in `start_from`",
                Self::NAME
            )));
        }
        let mut first = vec![context.population[0].unscored()];
        context.play_fresh(&mut first, 1)?;
        context.end_search();
        Ok(first)
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let trees = self
            .trees
            .iter()
            .map(|text| context.parse(text))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut playing, mut beaten) = (context.individuals(trees)?, Vec::new());
        // All play each round or none does, so that they can be compared if the budget ends early.
        while playing
            .first()
            .is_some_and(|it| it.scores.len() < MAX_SEEDS)
        {
            let (mut further, played) = (playing.clone(), playing[0].scores.len());
            if played > 0 && context.budget().remaining_evaluations() < playing.len() {
                break;
            }
            match context.play_fresh(&mut further, ROUND) {
                Err(Error::BudgetSpent) if played > 0 => break,
                result => result?,
            }
            playing = further;
            if CHOOSES && played > 0 {
                rank(&mut playing);
                let leader = playing[0].clone();
                beaten.extend(
                    playing.extract_if(1.., |it| Difference::between(it, &leader).is_clear_loss()),
                );
            }
        }
        if CHOOSES {
            rank_with_parsimony(&mut playing, true);
        }
        playing.append(&mut beaten);
        context.hall_of_fame = HallOfFame::of_all(&playing);
        Ok(playing)
    }
}
