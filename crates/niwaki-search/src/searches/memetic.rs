//! The memetic search: [emitters](crate::Emitter) propose trees, and races keep the best.
//!
//! It keeps an [`Elite`] of three trees, whose first is the *incumbent*. Each generation is one turn. The [`EmitterPool`] picks an
//! emitter, whose trees are thinned out by successive halving. If they are edits, the best are combined. The few that are left
//! race the incumbent, and the scheduler is told what that gained and what it cost.

use std::mem;

use niwaki_bt::Tree;
use niwaki_support::statistics::{deviation, mean};
use niwaki_support::{Error, Setting, SettingsError};
use serde::{Deserialize, Serialize};

use super::Search;
use super::elite::{ELITE_SIZE, Elite};
use super::emitter_pool::EmitterPool;
use crate::context::Context;
use crate::edit::constant_trees;
use crate::emitters::{AnyEmitter, EmitterType, Proposer, Turn};
use crate::individual::{Individual, trees};
use crate::objective::TieBreak;
use crate::selection::{COMBINATIONS, combine};
use crate::settings::Settings;

/// The share of the budget that a turn has.
const TURN_SHARE: f64 = 0.012;
/// Edits that no stored state can judge are drawn blindly, so a turn of those needs this share to hold some good ones.
const BLIND_TURN_SHARE: f64 = 0.045;
/// The fewest evaluations of a turn.
const MIN_TURN: usize = 70;
/// While turns fail, gains are too small to be seen on few seeds, and turns grow to this many times their size.
const MAX_GROWTH: f64 = 3.0;
/// A turn has no more than these evaluations, unless they have fewer than these steps.
const MAX_TURN: (usize, f64) = (1500, 200_000.0);
/// The shares of a turn's evaluations that combinations have, and each tree of its race.
const COMBINING_SHARE: f64 = 0.5;
const RACE_SHARE: f64 = 0.2;
/// The most edits that are combined.
const COMBINED_EDITS: usize = 16;

/// The default search for a game of measures.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memetic {
    #[serde(flatten)]
    elite: Elite,
    #[serde(flatten)]
    pool: EmitterPool,
    /// What races have gained in all, or the spread of the first incumbent's scores if that is more.
    gained: f64,
    /// It rises with each turn that does not pay in full, and halves with each that does.
    setbacks: usize,
    tie_break: Option<TieBreak>,
    cell: Option<[f64; 2]>,
    /// The steps of one of the incumbent's evaluations; 0 until that is known.
    usual_steps: f64,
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
            "memory",
            "without",
            "aim",
        ])
    }

    fn check(settings: &Settings) -> Result<(), SettingsError> {
        EmitterType::chosen(settings).map(drop)
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if let Some(given) = self.elite.admit_given(context)? {
            // The easy gains of a given tree have been taken.
            self.setbacks = 6;
            return Ok(given);
        }
        if context.generation == 0 && Proposer::new(context).has_plain_rules() {
            let mut played = [context.individual(context.random_play())?];
            context.play_fresh(
                &mut played,
                (context.budget().total_evaluations() / 100).min(16),
            )?;
            self.tie_break = TieBreak::for_incumbent(&played[0]);
            context.first_played = None;
        }
        (context.tie_break, context.cell) = (self.tie_break, self.cell);
        self.expect_usual_steps(context);
        let population = self.take_turn(context);
        (context.tie_break, self.cell) = (None, context.cell);
        population
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        context.cell = self.cell;
        self.expect_usual_steps(context);
        let mut others = self.pool.finish(context)?;
        if self.elite.trees(context)?.is_empty() {
            others.extend(trees(&context.population[..1]));
        }

        self.elite.finish(context, others)
    }
}

impl Memetic {
    fn take_turn(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let elite = self.elite.trees(context)?;
        let turn = &mut Turn::new(context, elite, 0);
        // An earlier release kept the trees that it was tuning out of the elite.
        let is_stored = self.pool.is_empty()
            && turn
                .elite
                .first()
                .is_some_and(|it| it != turn.context.population[0].tree());
        self.pool.start(turn)?;
        turn.evaluations = self.turn_size(turn.context);
        let mut contenders = mem::take(&mut turn.context.contenders);
        contenders.extend(is_stored.then(|| turn.context.population[0].tree().clone()));
        if contenders.iter().any(|it| Some(it) != turn.elite.first()) {
            return Ok(self.race(contenders, turn)?.0);
        }
        let Some(mut next) = self
            .pool
            .next(turn.elite.first(), turn.evaluations, turn.context)?
        else {
            return self.without_an_emitter(turn);
        };

        let proposed = next.emitter.ask(turn)?;
        self.expect_usual_steps(turn.context);

        let challengers = best_of(proposed, &mut *next.emitter, turn)?;
        turn.evaluations = turn.evaluations.min(self.turn_size(turn.context));
        let (population, gain) = self.race(challengers, turn)?;
        let cost = next.cost(turn.context);
        self.gained += gain;
        self.setbacks = if gain > cost * self.gained {
            self.setbacks / 2
        } else {
            self.setbacks + 1
        };
        // What an emitter gains for a tree of its own counts for less, the further that is behind.
        let own = turn.gain * self.gained / (self.gained + 4.0 * turn.lag.max(0.0));
        self.pool
            .charge(&next, gain.max(own) / self.gained, turn.context)?;
        Ok(population)
    }

    /// Random actions and hopeless trees end their episodes early, so the latest say little of what a race will cost.
    fn expect_usual_steps(&self, context: &mut Context) {
        context.budget.expect_steps(self.usual_steps);
    }

    /// The evaluations of the next turn.
    fn turn_size(&self, context: &Context) -> usize {
        let budget = context.budget();
        let share = if Proposer::new(context).has_plain_rules() {
            TURN_SHARE
        } else {
            BLIND_TURN_SHARE
        };
        let steps = budget.steps_per_evaluation.max(1.0);
        let total = budget.total_like_the_latest();
        let usual = (share * total as f64).min((MAX_TURN.0 as f64).max(MAX_TURN.1 / steps));
        let growth = (1.0 + self.setbacks as f64 / MAX_GROWTH).min(MAX_GROWTH);
        ((growth * usual) as usize)
            .max(MIN_TURN.min(total / 8))
            .max(4)
    }

    /// The first incumbent is then the best constant action. With an incumbent, there is nothing more to try.
    fn without_an_emitter(&mut self, turn: &mut Turn) -> Result<Vec<Individual>, Error> {
        let context = &mut *turn.context;
        let mut first = Vec::new();
        match turn.elite.is_empty() {
            true => first.extend(
                constant_trees(context.vocabulary)
                    .iter()
                    .chain(&trees(&context.population[..1]))
                    .map(|it| context.with_kept_rules(it)),
            ),
            false => context.end_search(),
        }
        Ok(self.race(first, turn)?.0)
    }

    /// Races the challengers against the incumbent. Returns the generation's population, and what the incumbent's place has gained.
    fn race(
        &mut self,
        challengers: Vec<Tree>,
        turn: &mut Turn,
    ) -> Result<(Vec<Individual>, f64), Error> {
        let context = &mut *turn.context;
        if challengers.iter().all(|it| Some(it) == turn.elite.first()) {
            if turn.played.is_empty() {
                turn.played = context.individuals(turn.elite.first().cloned())?;
                context.play_fresh(&mut turn.played, 2)?;
            }
            return Ok((mem::take(&mut turn.played), 0.0));
        }
        let seeds = (RACE_SHARE * turn.evaluations as f64) as usize;
        let seeds = match turn.elite.is_empty() {
            true => seeds,
            false => seeds.max(context.budget().reliable_seeds()),
        };
        let (ranked, lead) = self.elite.challenge(context, 1, challengers, seeds)?;
        self.usual_steps = mean(&ranked[0].lengths).unwrap_or(0.0);
        self.tie_break = TieBreak::for_incumbent(&ranked[0]);
        if self.gained == 0.0 {
            self.gained = deviation(ranked[0].scores())
                .unwrap_or(0.0)
                .max(ranked[0].fitness().abs() / 10.0)
                .max(1e-9);
        }
        // A winner is partly lucky.
        Ok((ranked, (lead.mean - lead.standard_error).max(0.0)))
    }
}

/// The best few of the proposed trees and, if they are edits, combinations of the best.
fn best_of(
    proposed: Vec<Tree>,
    emitter: &mut dyn AnyEmitter,
    turn: &mut Turn,
) -> Result<Vec<Tree>, Error> {
    let mut candidates = turn.context.individuals(proposed)?;
    if turn.screening_rounds() > 0 {
        candidates = turn
            .context
            .screened(candidates, COMBINED_EDITS, &mut turn.random)?;
    }
    if candidates.len() <= ELITE_SIZE {
        return Ok(trees(&candidates));
    }
    let seeds = turn.first_seeds(candidates.len());
    let rounds = (COMBINING_SHARE * turn.evaluations as f64) as usize / COMBINATIONS;
    let combines = turn.are_edits && rounds >= 2;
    let ranked = turn.context.successive_halving(
        candidates,
        seeds,
        if combines {
            COMBINED_EDITS.min(2 + rounds)
        } else {
            ELITE_SIZE
        },
    )?;
    emitter.tell(&ranked);
    // The best may last far longer than the turn was sized for.
    let steps = mean(&ranked[0].lengths).unwrap_or(0.0);
    turn.context.budget.expect_steps(steps);
    let mut best = trees(&ranked);
    if combines {
        let (proposer, incumbent) = (Proposer::new(turn.context), &turn.elite[0]);
        let fits = |tree: &Tree| proposer.fits(tree, incumbent);
        let combined = combine(
            turn.context,
            incumbent,
            &best,
            rounds,
            &fits,
            &mut turn.random,
        )?;
        best.splice(
            1..,
            combined
                .iter()
                .filter_map(|it| proposer.tidied(it, incumbent)),
        );
    }
    Ok(best)
}
