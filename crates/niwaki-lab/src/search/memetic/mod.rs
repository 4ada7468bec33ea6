//! The memetic search: edits find a tree's structure, and an evolution strategy its real numbers.
//!
//! It makes one *attempt* after another. An attempt races edits of the best trees or, when those
//! have stalled, random trees. It tunes the best few or, if they have no real numbers, combines
//! them, and the results challenge the elite. The constants were tuned on control tasks.

mod arena;
mod closing;
mod combining;
mod ladder;
mod linear;
mod proposal;
mod strategy;
mod tuning;
mod variation;

use niwaki_bt::Tree;
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use super::registry::Procedure;
use crate::search::{Generation, Individual, Trainer};
use crate::support::Error;
use arena::{Arena, lead};
use ladder::Ladder;
pub use ladder::Rung;
use proposal::Proposer;
use tuning::Tuning;

/// How many trees the elite has.
const ELITE: usize = 3;
/// The most random trees, and the most edits, in a race.
const FIELD: (usize, usize) = (128, 64);
/// About how many numbers are tuned side by side, in three to eight trees.
const KNOBS_AT_ONCE: usize = 60;
/// A small budget tunes fewer: one more tree for this many evaluations.
const EVALUATIONS_A_TREE: usize = 3000;
/// The first step size for a random tree, and for an edited one. Large steps smooth out luck.
const STEPS: (f64, f64) = (1.2, 0.5);
/// They take many iterations to shrink, so a budget below this has smaller ones.
const FULL_STEPS: f64 = 10_000.0;
/// The first step size for a given tree, which is likely to be near a good one.
const GIVEN_STEP: f64 = 0.15;
/// How many edits are combined, and on how many seeds at most.
const COMBINING: (usize, usize) = (16, 32);
/// After how many failures it restarts, with real numbers and without. Tuning soon finds all that
/// a shape has to give, but edits alone need many tries.
const PATIENCE: (usize, usize) = (2, 12);
/// The share of the budget after which a restart could no longer catch up.
const LAST_RESTART: f64 = 0.6;
/// The most seeds of a challenge.
const CHALLENGE: usize = 128;

fn trees(field: &[Individual]) -> Vec<Tree> {
    field.iter().map(|one| one.tree().clone()).collect()
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memetic {
    /// How many training seeds it has used.
    seeds: u64,
    /// The best trees, the incumbent first.
    elite: Vec<String>,
    /// The incumbents before it, the latest first.
    veterans: Vec<String>,
    /// How many attempts in a row have not clearly beaten the incumbent.
    failures: usize,
    attempts: usize,
    tuning: Tuning,
    ladder: Ladder,
}

impl Procedure for Memetic {
    const NAME: &str = "memetic";
    const SETTINGS: &[&str] = &["max_blocks", "max_numbers", "linear", "restarts"];

    fn step(
        &mut self,
        generation: &Generation,
        trainer: &mut Trainer,
    ) -> Result<Vec<Individual>, Error> {
        let (used, random) = (self.seeds, &mut generation.random());
        let arena = &mut Arena {
            generation,
            trainer,
            used,
        };
        let elite = self.elite.iter().map(|text| arena.read(text));
        let elite = elite.collect::<Result<Vec<_>, _>>()?;
        let given = generation
            .population
            .iter()
            .filter(|it| generation.number == 0 && it.is_fixed());
        let given = arena.enter(given.map(|one| one.tree().clone()))?;
        let population = if !given.is_empty() {
            let field = arena.race(given, 2, ELITE)?;
            self.crown(field)
        } else if generation.is_closing {
            self.close(arena, elite)?
        } else if self.tuning.is_going() {
            self.tune(arena, elite, random)?
        } else {
            self.attempt(arena, elite, random)?
        };
        self.seeds = arena.used;
        Ok(population)
    }

    fn ladder(&self) -> Vec<Rung> {
        self.ladder.0.clone()
    }
}

impl Memetic {
    /// Races new trees, and begins to tune the best or combines them.
    fn attempt(
        &mut self,
        arena: &mut Arena,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let (generation, budget) = (arena.generation, arena.trainer.budget());
        let proposer = Proposer::new(generation);
        let has_knobs = elite.iter().any(|tree| proposer.knobs(tree) > 0);
        let has_stalled =
            (self.failures + 1).is_multiple_of(if has_knobs { PATIENCE.0 } else { PATIENCE.1 });
        let may_restart = generation.settings.restarts && arena.trainer.spent() < LAST_RESTART;
        let is_restart = elite.is_empty() || has_stalled && may_restart;
        self.attempts += 1;
        if self.attempts == 1 && has_knobs {
            // A given tree's own numbers come first.
            let starts = proposer.with_filled(&elite[0], random);
            self.tuning = Tuning::new(starts, GIVEN_STEP, arena, random);
            return self.tune(arena, elite, random);
        }
        let field = match is_restart {
            true => proposer.fresh(
                (budget / 100).clamp(4, FIELD.0),
                !self.attempts.is_multiple_of(3),
                &elite,
                random,
            )?,
            false => proposer.edits((budget / 50).clamp(4, FIELD.1), &elite, random)?,
        };
        let knobs = field.iter().map(|tree| proposer.knobs(tree)).sum::<usize>() / field.len();
        let field = arena.enter(
            field
                .iter()
                .map(|tree| tree.completed(generation.vocabulary)),
        )?;

        if knobs == 0 && !is_restart {
            let (incumbent, edited) = (&elite[0], trees(&arena.race(field, 2, COMBINING.0)?));
            let (seeds, fits) = ((budget / 400).clamp(2, COMBINING.1), |it: &_| {
                proposer.fits(it, incumbent)
            });
            let mut found = combining::combine(arena, incumbent, &edited, seeds, fits, random)?;
            found.extend(edited.into_iter().take(1));
            return self.challenge(arena, vec![incumbent.clone()], found);
        }
        let places = KNOBS_AT_ONCE
            .checked_div(knobs)
            .map_or(4, |it| it.clamp(3 + usize::from(is_restart), 8));
        let places = places.min(1 + budget / EVALUATIONS_A_TREE);
        let incumbent = elite.first().filter(|_| !is_restart);
        let grown = incumbent.map_or(Vec::new(), |it| {
            proposer.growths(
                (places / 3).max(self.attempts % 2 * usize::from(places < 3)),
                it,
                random,
            )
        });
        let best = arena.race(field, 2, (places - grown.len()).max(1))?;
        let step = if is_restart { STEPS.0 } else { STEPS.1 };
        let step = step * (budget as f64 / FULL_STEPS).clamp(0.1, 1.0);
        self.tuning = Tuning::new([trees(&best), grown].concat(), step, arena, random);
        match (self.tuning.is_going(), elite.is_empty()) {
            (false, _) => self.challenge(arena, elite, trees(&best)),
            (true, true) => Ok(self.crown(best)),
            (true, false) => self.tune(arena, elite, random),
        }
    }

    /// One stage of tuning. After the last, the results challenge the elite.
    fn tune(
        &mut self,
        arena: &mut Arena,
        elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let field = self.tuning.stage(arena, random, &elite[0])?;
        if self.tuning.is_going() {
            return Ok(field);
        }
        let tuned = std::mem::take(&mut self.tuning).trees(arena)?;
        self.challenge(arena, elite, tuned)
    }

    /// Lets `challengers` play the elite for its places.
    fn challenge(
        &mut self,
        arena: &mut Arena,
        elite: Vec<Tree>,
        challengers: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let incumbent = elite.first().cloned();
        let field = arena.enter(elite.into_iter().chain(challengers))?;
        let field = arena.contest(field, CHALLENGE.min(4 + arena.trainer.budget() / 400))?;
        let old = field
            .iter()
            .find(|one| Some(one.tree()) == incumbent.as_ref());
        let (gain, error) = old.map_or((0.0, 0.0), |old| lead(&field[0], old));
        self.failures = if gain > error { 0 } else { self.failures + 1 };
        Ok(self.crown(field))
    }

    /// Makes the first of `field` the incumbent.
    fn crown(&mut self, field: Vec<Individual>) -> Vec<Individual> {
        for one in &field {
            self.ladder
                .offer(one, field[0].fitness() + lead(one, &field[0]).0);
        }
        let new = field
            .iter()
            .take(ELITE)
            .map(|one| one.tree().to_string())
            .collect();
        let old = std::mem::replace(&mut self.elite, new).into_iter().next();
        self.veterans
            .splice(..0, old.filter(|old| *old != self.elite[0]));
        self.veterans.truncate(ELITE);
        field
    }

    fn close(
        &mut self,
        arena: &mut Arena,
        mut finalists: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        finalists.extend(trees(&arena.generation.population[..1]));
        finalists.extend(std::mem::take(&mut self.tuning).trees(arena)?);
        for text in &self.veterans {
            finalists.push(arena.read(text)?);
        }
        let field = closing::close(arena, finalists, &mut self.ladder)?;
        self.elite = field.iter().map(|one| one.tree().to_string()).collect();
        Ok(field)
    }
}
