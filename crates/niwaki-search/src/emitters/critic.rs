//! Learns from every step what actions are worth, and proposes the trees that those values favour.
//!
//! A network first [plays by itself](Training), for as long as it is on its way past the incumbent. From then on the incumbent
//! plays too, and an [`Annealer`] judges a hundred thousand trees on the states that were visited, which costs no steps. The values
//! are rough, so a race has the last word, and the network is no part of the result.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_play::Probe;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::annealer::{Annealer, Objective, Regrets};
use super::emitter::Emitter;
use super::proposer::Proposer;
use super::training::{Experience, TURN_SHARE, Training, scale_of_run};
use super::turn::Turn;
use crate::context::Context;
use crate::fit::{Actions, Regret, Step, UNSURE, VisitedStates, steps_of};

/// It only learns until the first of these shares of its planned steps or, while the network is ahead of the incumbent or closing in, the second.
const WARM_UP: [f64; 2] = [0.08, 0.22];
/// After that, its optimism and the network's share of the play: while that is behind the incumbent, and while it is ahead.
const OPTIMISM: [f64; 2] = [4.0, 9.0];
const NETWORK_SHARES: [f64; 2] = [0.1, 0.4];
/// The most states that trees are judged on, and the most edits of one run of annealing.
const JUDGED_STATES: f64 = 8000.0;
const ANNEALED_EDITS: f64 = 12_000.0;
/// The incumbent is annealed once for each of these prices, powers and penalties. With a price of 0, a tree is made from no rules.
const OBJECTIVES: [[f32; 3]; 8] = [
    [0.05, 1.0, 0.0007],
    [0.1, 1.0, 0.0003],
    [0.15, 0.6, 0.0007],
    [0.2, 1.0, 0.0007],
    [0.3, 1.0, 0.0003],
    [0.35, 0.6, 0.0003],
    [0.6, 1.0, 0.0007],
    [0.0, 0.7, 0.0003],
];
/// Annealing is divided into so many rounds. Between them its trees play, as in DAgger, since a tree's faults show in its own states.
const ROUNDS: usize = 3;
/// How many single edits it proposes, and what they are chosen by.
const PROPOSED_EDITS: usize = 16;
const EDIT_OBJECTIVE: Objective = Objective {
    price: 0.2,
    power: 1.0,
    penalty: 0.0014,
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Critic {
    training: Option<Training>,
    /// Whether the game has turned out to show nothing to learn from.
    is_blind: bool,
    /// Whether the run began without a tree.
    is_from_scratch: bool,
    /// Whether it has learned enough to propose trees.
    is_warm: bool,
    /// Whether it last proposed single edits and not whole trees, and for which incumbent.
    proposes_edits: bool,
    last_incumbent: Option<String>,
}

impl Emitter for Critic {
    const NAME: &str = "critic";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let (actions, proposer) = (
            Actions::direct(turn.context.vocabulary),
            Proposer::new(turn.context),
        );
        let is_possible =
            actions.direct > 1 && actions.unlisted.is_empty() && turn.context.aims.is_empty();

        let critic = Self {
            is_from_scratch: turn.elite.is_empty(),
            ..Self::default()
        };
        // The network is too coarse for fine control by real numbers.
        let is_control = proposer.suits_sums() && turn.context.vocabulary.world().is_none();
        Ok((is_possible && proposer.has_plain_rules() && !is_control).then_some(critic))
    }

    fn optimism(&self, incumbent: Option<&Tree>, _: &Context) -> f64 {
        match incumbent.filter(|_| !self.is_blind) {
            None => 0.0,
            Some(_) if self.is_warm => OPTIMISM[usize::from(self.is_ahead())],
            // Other emitters would only polish a tree that is about to be replaced.
            Some(_) => 200.0,
        }
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (context, random, incumbent) = (&mut *turn.context, &mut turn.random, &turn.elite[0]);
        let actions = Actions::with_paths(context.vocabulary, incumbent, random);
        if self.training.is_none() {
            self.training = Training::new(incumbent, &actions, context, random)?;
        }
        // The first incumbent owes nothing to the values. If the network plays better, it is not worth starting from.
        let is_first = self.is_from_scratch
            && self.last_incumbent.is_none()
            && self.is_ahead()
            && context.settings.restarts;
        let network_share = match self.is_warm {
            true => NETWORK_SHARES[usize::from(self.is_ahead())],
            false => 1.0,
        };
        let Some(training) = &mut self.training else {
            self.is_blind = true;
            return Ok(Vec::new());
        };
        let (before, before_lag) = (training.progress, training.lag());
        let mut experience = training.turn(
            network_share,
            self.is_warm,
            (incumbent, &actions),
            context,
            random,
        )?;
        self.is_blind = training.progress == before && !context.budget().is_spent();
        self.is_warm |= training.progress + TURN_SHARE / 2.0
            >= WARM_UP[usize::from(training.is_ahead() || training.is_closing_in(before_lag))];

        if experience.0.is_empty() {
            return Ok(Vec::new());
        }
        // It goes on with the kind of proposal that has won, and else tries the other.
        let text = Some(incumbent.to_string());
        self.proposes_edits ^= self.last_incumbent == text;
        (self.last_incumbent, turn.are_edits) = (text, self.proposes_edits);

        let (proposer, edits) = (
            Proposer::new(context),
            (scale_of_run(context) * ANNEALED_EDITS) as usize,
        );
        let may_restart = context.settings.restarts && context.original.is_none();
        let objectives = OBJECTIVES.map(|[price, power, penalty]| Objective {
            price: if is_first { 0.0 } else { price },
            power,
            penalty,
        });
        let objectives = Vec::from_iter(
            objectives
                .into_iter()
                .filter(|it| it.price > 0.0 || may_restart),
        );
        let mut trees = Vec::new();
        let rounds = if self.proposes_edits { 1 } else { ROUNDS };
        for round in 0..rounds {
            if round > 0 {
                let (traces, regrets) = training.try_out(&trees, &actions, context)?;
                experience.0.extend(traces);
                experience.1.extend(regrets);
            }
            let Some((visited, regrets)) = judged_states(&experience, &actions, context, random)?
            else {
                break;
            };
            let mut annealer = Annealer::new(
                &visited,
                &regrets,
                incumbent,
                context.original,
                proposer.max_blocks(),
            );
            trees = match self.proposes_edits {
                true => annealer.best_edits(EDIT_OBJECTIVE, 4 * edits, PROPOSED_EDITS, random),
                false => {
                    let in_time = objectives
                        .iter()
                        .enumerate()
                        .take_while(|_| !context.budget().deadline().has_passed());
                    in_time
                        .map(|(index, &it)| {
                            annealer.anneal(trees.get(index), it, edits / rounds, random)
                        })
                        .collect()
                }
            };
            context.work += annealer.work();
        }
        Ok(trees
            .iter()
            .filter_map(|it| proposer.tidied(it, incumbent))
            .collect())
    }
}

impl Critic {
    fn is_ahead(&self) -> bool {
        self.training.as_ref().is_some_and(Training::is_ahead)
    }
}

/// A sample of the states of some play, with their regrets.
fn judged_states<'a>(
    (traces, regrets): &Experience,
    actions: &Actions<'a>,
    context: &mut Context<'a>,
    random: &mut Random,
) -> Result<Option<(VisitedStates<'a>, Vec<Regrets>)>, Error> {
    let observed = context.observed()?;
    let steps = steps_of(traces, &observed);
    let (chosen, weighted) = by_importance(
        &steps,
        regrets,
        scale_of_run(context) * JUDGED_STATES,
        random,
    );
    Ok(
        VisitedStates::of(&steps, &chosen, observed, actions.clone()).map(|mut visited| {
            guess_failures(&mut visited, &chosen, regrets);
            (visited, weighted)
        }),
    )
}

/// Where nothing shows whether an action would have failed, the network's guess stands. `chosen` has the step of each state.
fn guess_failures(visited: &mut VisitedStates, chosen: &[usize], regrets: &[Vec<Regret>]) {
    for (action, effects) in visited.effects[..visited.actions.direct]
        .iter_mut()
        .enumerate()
    {
        for (effect, &step) in effects.iter_mut().zip(chosen) {
            if (UNSURE..Probe::FAILS).contains(effect) {
                *effect = if regrets[step][action].is_possible {
                    *effect & !UNSURE
                } else {
                    Probe::FAILS
                };
            }
        }
    }
}

/// About `count` of the steps, of which those where the choice matters are likelier, with their regrets.
fn by_importance(
    steps: &[Step],
    regrets: &[Vec<Regret>],
    count: f64,
    random: &mut Random,
) -> (Vec<usize>, Vec<Regrets>) {
    let worst = |own: &Vec<Regret>| {
        own.iter()
            .filter(|it| it.is_possible)
            .map(|it| it.loss)
            .fold(f32::MIN_POSITIVE, f32::max)
    };
    let stakes = Vec::from_iter(regrets.iter().map(worst));
    let usual = stakes.iter().copied().map(f64::from).sum::<f64>() / steps.len() as f64;
    let drawn = stakes.iter().enumerate().filter_map(|(index, &stake)| {
        let chance = (count / steps.len() as f64 * (0.3 + 0.7 * f64::from(stake) / usual)).min(1.0);
        (steps[index].is_choice() && random.chance(chance)).then(|| {
            // The value of an action that probably fails has not been learned, and is taken to be no worse than the worst.
            let by_action = regrets[index].iter().map(|it| it.loss.min(stake)).collect();
            (
                index,
                Regrets {
                    by_action,
                    weight: 1.0 / chance as f32,
                },
            )
        })
    });
    drawn.unzip()
}
