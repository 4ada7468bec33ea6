//! Proposes the trees of [dense tuning](Dense), and begins that anew whenever it has converged.

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::emitter::Emitter;
use super::proposer::Proposer;
use super::tuner::{LAST_RESTART, OPENING};
use super::turn::Turn;
use crate::context::Context;
use crate::fit::Actions;
use crate::selection::rank;

/// The seeds on which its tree is compared with the incumbent after each turn.
const COMPARISON_SEEDS: usize = 4;

/// The share of the budget between two of its races.
const RACE_INTERVAL: f64 = 0.1;

/// About what tuning needs for each number, before it shows what it is worth.
const EVALUATIONS_PER_NUMBER: f64 = 150.0;

/// Its least optimism if the task is only to survive with one action, as in balancing, for which one sum is usually enough.
const LEADING_OPTIMISM: f64 = 50.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct DenseTuner {
    dense: Dense,
    /// That as it was before its first iteration.
    fresh: Dense,
    /// How often it has converged.
    endings: u32,
    /// Whether it has had a turn since then.
    has_begun: bool,
    /// What it has gained since its first turn, and the share of the budget that that has cost.
    #[serde(default)]
    gained: f64,
    #[serde(default)]
    spent: f64,
    /// How far its tree is behind the incumbent, as a mean over its last turns.
    #[serde(default)]
    lag: f64,
    /// The share of the budget at which it next races, if it is ahead.
    #[serde(default)]
    next_race: f64,
}

impl Emitter for DenseTuner {
    const NAME: &str = "dense";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let survey = if turn.elite.is_empty() {
            turn.survey()?
        } else {
            None
        };
        let dense = survey.and_then(|it| Dense::new(&it, &Proposer::new(turn.context).actions));
        Ok(dense.map(|dense| Self {
            fresh: dense.clone(),
            dense,
            endings: 0,
            has_begun: false,
            gained: 0.0,
            spent: 0.0,
            lag: 0.0,
            next_race: 0.0,
        }))
    }

    /// Many real numbers of one action need nearly all of a budget, and no other emitter can find them. Where there is a choice
    /// of actions, rules come first, and then it asks for about the share that it needs.
    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let (numbers, share) = (
            self.fresh.count_numbers() as f64,
            context.budget().share_spent(),
        );
        let spare = (1.0
            - EVALUATIONS_PER_NUMBER * numbers
                / context.budget().total_evaluations().max(1) as f64)
            .max(0.01);
        let is_only_action = Actions::direct(context.vocabulary).listed.is_empty();
        let first = match is_only_action {
            true => (numbers * numbers / 25.0).min(100.0),
            false if share <= OPENING * spare.max(0.5) => 0.0,
            false => (40.0 * (1.0 - spare) / spare).clamp(0.5, 100.0),
        };
        let is_too_late = !self.has_begun && self.endings > 0 && share >= LAST_RESTART;
        let can_catch_up = self.gained * (1.0 - share) >= self.lag * self.spent;
        let prospects = match can_catch_up {
            true if is_only_action && self.dense.survival_horizon().is_some() => {
                first.max(LEADING_OPTIMISM)
            }
            true => first,
            false => first.min(1.0) / 4.0,
        };
        f64::from(incumbent.is_some() && !is_too_late) * prospects / f64::from(1 + self.endings)
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let context = &mut *turn.context;
        let (before, is_first) = (
            context.budget().share_spent(),
            !std::mem::replace(&mut self.has_begun, true),
        );
        turn.gain = self.dense.advance(context, &mut turn.random)?;
        let (tree, is_within_limit) = (
            self.dense.tree(context),
            self.dense.is_within_limit(context),
        );
        turn.played = context.individuals([tree.clone(), turn.elite[0].clone()])?;
        let seeds = context.budget().widened(COMPARISON_SEEDS, 4);
        context.play_fresh(&mut turn.played, seeds)?;
        self.dense.note_lengths(&turn.played[0].lengths);
        turn.lag = turn.played[turn.played.len() - 1].guide() - turn.played[0].guide();
        rank(&mut turn.played);
        self.lag += (turn.lag - self.lag) / 3.0;
        if !is_first {
            self.gained += turn.gain.max(0.0);
            self.spent += context.budget().share_spent() - before;
        }
        let has_ended = self.dense.has_converged() && is_within_limit;
        if has_ended {
            (self.dense, self.endings, self.has_begun) = (
                self.fresh.restarted(self.endings + 1),
                self.endings + 1,
                false,
            );
        }
        // It improves with nearly every turn, so a race now and then is enough, unless it is far ahead.
        let is_due = has_ended
            || turn.lag < 0.0
                && (-turn.lag > turn.played[0].guide().abs() / 2.0
                    || context.budget().share_spent() >= self.next_race);
        if is_due {
            self.next_race = context.budget().share_spent() + RACE_INTERVAL;
        }
        Ok(Vec::from_iter((is_within_limit && is_due).then_some(tree)))
    }

    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        if self.has_begun && !self.dense.is_within_limit(context) {
            self.dense.shrink(1, context)?;
        }
        Ok(Vec::from_iter(
            self.has_begun.then(|| self.dense.tree(context)),
        ))
    }
}
