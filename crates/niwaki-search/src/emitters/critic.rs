//! Learns from every step what actions are worth, and proposes the trees that those values favour.
//!
//! A network first [plays by itself](Training), for as long as it is on its way past the incumbent. From then on the incumbent
//! plays too, and [`Drafting`] judges a hundred thousand trees on the states that were visited, which costs no steps. The values
//! are rough, so a race has the last word, and the network is no part of the result.

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::drafting::Drafting;
use super::emitter::Emitter;
use super::proposer::Proposer;
use super::training::{TURN_SHARE, Training, is_full, planned_steps};
use super::turn::Turn;
use crate::context::Context;
use crate::fit::{Actions, Replay};

/// It only learns until one of these shares of its planned steps: usually, while the network may yet overtake the incumbent, and
/// while neither meets more than rare rewards.
const WARM_UP: [f64; 3] = [0.08, 0.22, 0.5];
/// A network that shows promise learns from at least so many steps, within the last of those shares. In a small run, races can
/// tell little apart, and values get more out of each step.
const WARM_UP_STEPS: f64 = 100_000.0;
/// After that, its optimism and the network's share of the play: while that is behind the incumbent, and while it is ahead.
const OPTIMISM: [f64; 2] = [4.0, 12.0];
const NETWORK_SHARES: [f64; 2] = [0.1, 0.3];
/// Values say little about play that is far better than their own. So its optimism falls if the network has come less than this
/// share of the way from random actions to the incumbent.
const FAIR_STANDING: f64 = 0.5;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Critic {
    training: Option<Training>,
    /// Whether the game has turned out to show nothing to learn from.
    is_blind: bool,
    /// Whether the run began without a tree, and none of its own has won yet.
    is_from_scratch: bool,
    /// Whether it has learned enough to propose trees.
    is_warm: bool,
    /// The incumbent of its last turn, the trees that it proposed, and whether those were single edits.
    last_incumbent: Option<String>,
    proposed: Vec<String>,
    proposes_edits: bool,
    /// How many of its turns in a row have not given the next one's incumbent.
    failures: usize,
}

impl Emitter for Critic {
    const NAME: &str = "critic";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let (actions, proposer) = (
            Actions::direct(turn.context.vocabulary),
            Proposer::new(turn.context),
        );
        let is_possible =
            actions.direct > 1 && actions.unlisted.is_empty() && !turn.context.makes_characters();
        let critic = Self {
            is_from_scratch: turn.elite.is_empty(),
            ..Self::default()
        };
        // The network is too coarse for fine control by real numbers.
        let is_control = proposer.suits_sums() && turn.context.vocabulary.world().is_none();
        Ok((is_possible && proposer.has_plain_rules() && !is_control).then_some(critic))
    }

    fn optimism(&self, incumbent: Option<&Tree>, _: &Context) -> f64 {
        let is_fruitless = |it: &Training| it.rewards == 0 && it.progress >= WARM_UP[0];
        match incumbent.filter(|_| !self.is_blind) {
            None => 0.0,
            Some(_) if self.training.as_ref().is_some_and(is_fruitless) => OPTIMISM[0],
            // Other emitters would only polish a tree that is about to be replaced.
            Some(_) if !self.is_warm => 200.0,
            Some(_) if self.training.as_ref().is_some_and(Training::is_ahead) => OPTIMISM[1],
            Some(_) => {
                let standing = self.training.as_ref().map_or(1.0, Training::standing);
                OPTIMISM[0] * (standing / FAIR_STANDING).clamp(0.1, 1.0)
                    / (1.0 + self.failures as f64)
            }
        }
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (context, random, incumbent) = (&mut *turn.context, &mut turn.random, &turn.elite[0]);
        let actions = &Actions::with_paths(context.vocabulary, incumbent, random);
        if self.training.is_none() {
            self.training = Training::new(incumbent, actions, context, random)?;
        }
        let Some(training) = &mut self.training else {
            self.is_blind = true;
            return Ok(Vec::new());
        };
        // The replay is too large to save. So a small run, which has to learn from each step many times, warms up in one turn.
        let mut replay = Replay::default();
        let text = incumbent.to_string();
        let is_known = self.last_incumbent.as_ref().is_none_or(|it| *it == text);
        let experience = loop {
            let (before, last_lag, was_warm) = (training.progress, training.lag(), self.is_warm);
            // An incumbent that meets no reward has nothing to teach.
            let network_share = if was_warm && !(is_known && training.is_incumbent_unrewarded()) {
                NETWORK_SHARES[usize::from(training.is_ahead())]
            } else {
                1.0
            };
            let experience = training.turn(
                network_share,
                was_warm,
                &mut replay,
                (incumbent, actions),
                context,
                random,
            )?;
            self.is_blind = training.progress == before && !context.budget().is_spent();
            let patience = usize::from(training.may_overtake(last_lag, context))
                * (1 + usize::from(training.lacks_rewards(context)));
            let is_promising = patience > 0 || training.standing() >= FAIR_STANDING;
            let least = f64::from(is_promising) * WARM_UP_STEPS / planned_steps(context);
            self.is_warm |=
                training.progress + TURN_SHARE / 2.0 >= least.clamp(WARM_UP[patience], WARM_UP[2]);
            if was_warm
                || training.rewards == 0
                || training.progress == before
                || is_full(&replay, context)
            {
                break experience;
            }
        };
        drop(replay);
        if experience.0.is_empty() {
            return Ok(Vec::new());
        }

        let is_first = self.last_incumbent.is_none();
        let has_won = self.proposed.contains(&text);
        self.failures = (self.failures + 1) * usize::from(!has_won && !is_first);
        self.is_from_scratch &= !has_won;
        // An incumbent that owes nothing to the values, and plays worse than the network, is not worth starting from.
        let anew = self.is_from_scratch
            && training.is_ahead()
            && context.settings.restarts
            && self.failures < 2;
        // It goes on with the kind of proposal that has won, and else tries the other.
        let is_unchanged = is_known && !is_first;
        self.last_incumbent = Some(text);
        self.proposes_edits = !anew && self.proposes_edits != is_unchanged;
        turn.are_edits = self.proposes_edits;

        let proposer = Proposer::new(context);
        let mut drafting = Drafting {
            incumbent,
            actions,
            experience,
            context,
            random,
        };
        let trees = if self.proposes_edits {
            drafting.edits()?
        } else {
            drafting.trees(anew, training)?
        };
        let trees = Vec::from_iter(trees.iter().filter_map(|it| proposer.tidied(it, incumbent)));
        self.proposed = trees.iter().map(Tree::to_string).collect();
        // The first trees have cost the whole warm-up, so none is dropped on a seed or two.
        if is_first {
            let seeds = turn.context.budget().reliable_seeds() / 6;
            turn.allow_first_round(seeds * trees.len());
        }
        Ok(trees)
    }
}
