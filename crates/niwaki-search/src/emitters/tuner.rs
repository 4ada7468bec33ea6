//! Chooses trees whose real numbers are worth [tuning](Tuning), and begins anew whenever that has settled.

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::proposer::Proposer;
use super::random_edits::mutants;
use super::tuning::Tuning;
use super::turn::Turn;
use crate::context::Context;
use crate::fit::Actions;
use crate::individual::trees;
use crate::settings::Change;

/// About how many numbers are tuned side by side, in three to eight trees.
const PARAMETERS_AT_ONCE: usize = 60;
/// A small budget tunes fewer: one more tree for this many evaluations.
const EVALUATIONS_PER_TUNED_TREE: usize = 3000;
/// The first step size of MA-ES, for the incumbent, its mutants and random trees. Large steps smooth out luck, and the
/// incumbent is likely to be near a good tree.
const SIGMAS: [f64; 3] = [0.15, 0.5, 1.2];
/// Large steps take many iterations to shrink, so a budget below this starts with smaller ones.
const BUDGET_FOR_FULL_SIGMA: f64 = 10_000.0;
/// The share of the budget after which new trees could no longer catch up.
pub(crate) const LAST_RESTART: f64 = 0.6;

/// The share of the budget in which only plain rules are tried, if the game has a choice of actions.
pub(crate) const OPENING: f64 = 0.1;

/// With fewer evaluations, a run from scratch leaves most of them to dense tuning.
pub(crate) const AMPLE_BUDGET: usize = 30_000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tuner {
    tuning: Tuning,
    /// How often it has begun.
    starts: usize,
    /// Whether a tree of the present start has come level with the incumbent.
    has_led: bool,
    /// How many starts in a row have not.
    failures: usize,
    /// Whether the run began without a tree.
    is_from_scratch: bool,
}

impl Emitter for Tuner {
    const NAME: &str = "tuning";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Some(Self {
            is_from_scratch: turn.elite.is_empty(),
            ..Self::default()
        }))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let proposer = Proposer::new(context);
        incumbent.map_or(0.0, |tree| match proposer.count_parameters(tree) {
            _ if context.settings.change == Change::Numbers => 3.0,
            _ if proposer.suits_sums() && Actions::direct(context.vocabulary).listed.is_empty() => {
                // Several trees of many sums cost too much to tune side by side.
                let sums = proposer
                    .actions
                    .iter()
                    .map(|it| it.spans().len())
                    .max()
                    .unwrap_or(1) as f64;
                8.0 / (sums * sums)
            }
            _ if proposer.suits_sums() && self.is_from_scratch => {
                let ample =
                    (context.budget().total_evaluations() as f64 / AMPLE_BUDGET as f64).min(1.0);
                3.0 * ample * ample * f64::from(context.budget().share_spent() > OPENING)
            }
            _ if proposer.suits_sums() => 3.0 * f64::from(context.budget().share_spent() > OPENING),
            0 => 0.0,
            _ if proposer.has_plain_rules() => 0.3,
            _ => 2.0,
        }) / (1.0 + self.failures as f64)
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        if !self.tuning.is_active() || self.tuning.is_falling_behind {
            self.failures = if self.has_led || self.starts == 0 {
                0
            } else {
                self.failures + 1
            };
            (self.tuning, self.has_led) = (self.start(turn)?, false);
            self.starts += 1;
        }
        if !self.tuning.is_active() {
            return Ok(Vec::new());
        }
        let lag = self.tuning.lag;
        turn.played = self
            .tuning
            .stage(turn.context, &mut turn.random, &turn.elite[0])?;
        (turn.gain, turn.lag) = (lag - self.tuning.lag.max(0.0), self.tuning.lag);
        self.has_led |= self.tuning.lag < 0.0;
        // A tree that is still being tuned and is behind can wait.
        let is_over = !self.tuning.is_active();
        let ahead = turn
            .played
            .iter()
            .take_while(|it| is_over || *it.tree() != turn.elite[0]);
        Ok(ahead.take(2).map(|it| it.tree().clone()).collect())
    }

    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        self.tuning.trees(context)
    }
}

impl Tuner {
    /// It takes random sums to begin a run, and after a failure. Otherwise it takes the incumbent's mutants or, now and then, its own numbers.
    fn start(&self, turn: &mut Turn) -> Result<Tuning, Error> {
        let (context, random, incumbent) = (&mut *turn.context, &mut turn.random, &turn.elite[0]);
        let (proposer, budget, settings) = (
            Proposer::new(context),
            context.budget().total_evaluations(),
            context.settings,
        );
        let may_restart = settings.restarts
            && proposer.suits_sums()
            && context.budget().share_spent() < LAST_RESTART;
        let is_restart_due = self.starts == 0 && self.is_from_scratch || self.failures % 2 == 1;
        let restarting = proposer
            .linear
            .as_ref()
            .filter(|_| may_restart && is_restart_due);
        let is_own_turn = match settings.change {
            Change::Numbers => self.starts.is_multiple_of(2),
            _ => self.starts.is_multiple_of(3),
        };
        if restarting.is_none() && is_own_turn && proposer.count_parameters(incumbent) > 0 {
            let longer = proposer
                .linear
                .iter()
                .map(|it| it.with_zero_terms(incumbent, 200, random));
            let starts = longer
                .filter(|it| it != incumbent && it.keeps_rules_of(incumbent))
                .chain([incumbent.clone()]);
            return Ok(Tuning::new(starts.collect(), SIGMAS[0], context, random));
        }
        let candidates = match restarting {
            Some(linear) => {
                let linear = if random.chance(0.6) {
                    &linear.with_actions_of(incumbent)
                } else {
                    linear
                };
                let trees = proposer.random_trees(
                    context,
                    (budget / 100).clamp(4, 128),
                    Some((linear, random.chance(0.7))),
                    random,
                )?;
                trees.iter().map(|it| proposer.completed(it)).collect()
            }
            None => [
                mutants(
                    &turn.elite,
                    (budget / 200).clamp(4, 64),
                    None,
                    context,
                    random,
                )?,
                vec![incumbent.clone()],
            ]
            .concat(),
        };
        let mean_parameters = candidates
            .iter()
            .map(|it| proposer.count_parameters(it))
            .sum::<usize>()
            / candidates.len();
        let count = (PARAMETERS_AT_ONCE / mean_parameters.max(1))
            .clamp(3, 8)
            .min(1 + budget / EVALUATIONS_PER_TUNED_TREE);
        // Half of the tuned trees play as the incumbent does, with more numbers to tune.
        let tries = proposer
            .linear
            .iter()
            .filter(|_| restarting.is_none())
            .cycle()
            .take(8);
        let extended = tries
            .map(|it| it.neutral_extension(incumbent, random))
            .filter(|it| proposer.fits(it, incumbent));
        let mut starts = Vec::from_iter(extended.take((count + 1 - self.starts % 2) / 2));
        if starts.len() < count {
            starts.extend(trees(&context.successive_halving(
                context.individuals(candidates)?,
                2,
                count - starts.len(),
            )?));
        }
        let sigma = SIGMAS[1 + usize::from(restarting.is_some())]
            * (budget as f64 / BUDGET_FOR_FULL_SIGMA).clamp(0.3, 1.0);
        Ok(Tuning::new(starts, sigma, context, random))
    }
}
