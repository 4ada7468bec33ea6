//! Trains the critic's network. In each batch either the network or the incumbent plays, mostly with some random actions.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_play::{Adviser, Trace};
use niwaki_support::Error;
use niwaki_support::statistics::mean;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::edit::spliced;
use crate::fit::{Actions, QLearner, Regret, Replay, Rewards, are_rare, steps_of};

/// Its pace is set for the run's steps, but for no more than these.
const MAX_PLANNED_STEPS: f64 = 5_000_000.0;
/// A turn plays this share of those, in so many batches, and learns after each.
pub(crate) const TURN_SHARE: f64 = 0.04;
const BATCHES: f64 = 20.0;
/// The last share of a turn, on whose states trees are judged, and the fewest steps that that has if the turn does.
const JUDGED_SHARE: f64 = 0.3;
const MIN_JUDGED_STEPS: f64 = 12_000.0;
/// Drafts of trees play so many steps, within these shares of the planned ones. Fewer would not show their faults.
const TRIAL_STEPS: f64 = 4000.0;
const TRIAL_SHARES: [f64; 2] = [0.008, 0.04];
/// How often an action is a random one, when the network plays and when the incumbent does.
const EPSILON: [f64; 2] = [0.03, 0.15];
/// The share of the steps that are in whole episodes without any, which show how good each player is.
const PURE_SHARE: f64 = 0.25;
/// The other episodes are cut off after so many times the learner's horizon.
const EPISODE_HORIZONS: f32 = 25.0;
/// Any is cut off once it is so many times as long as was expected. A network can learn to last in a single batch.
const MAX_OVERRUN: f64 = 12.0;
/// A network that plays alone begins at random, and explores ever less over this share of the planned steps.
const EXPLORING_SHARE: f64 = 0.05;
/// Until it has met so many rewards, and taken so many steps, most of its actions are random all the same.
const FIRST_REWARDS: f64 = 20.0;
const FIRST_STEPS: f64 = 6000.0;
/// Where rewards are sparse, this share of the random choices is to follow a path, for up to so many steps.
const PATH_SHARE: f64 = 0.5;
const PATH_STEPS: u32 = 8;
/// With more random actions than these, it is too early to ask how good it is.
const EXPLORING: f64 = 0.5;
/// The learning rate falls from the first to the second, over this share of the planned steps.
const LEARNING_RATES: [f64; 2] = [0.13, 0.04];
const SETTLING_SHARE: f64 = 0.6;
/// How often a step is learned from again, at most.
const MAX_REPEATS: f64 = 12.0;

/// The steps that its pace is set for.
pub(crate) fn planned_steps(context: &Context) -> f64 {
    context.budget().total_steps().min(MAX_PLANNED_STEPS)
}

/// The square root of the share that a run has of the most steps. A small run judges trees on fewer states.
pub(crate) fn scale_of_run(context: &Context) -> f64 {
    (planned_steps(context) / MAX_PLANNED_STEPS).sqrt().max(0.6)
}

/// Whether a replay has no room for another turn. It holds as many steps as the longest turn has.
pub(crate) fn is_full(replay: &Replay, context: &Context) -> bool {
    replay.len() as f64 > TURN_SHARE * (MAX_PLANNED_STEPS - planned_steps(context))
}

/// A player's episodes of late.
#[derive(Default, Serialize, Deserialize)]
struct Form {
    /// Their score, without random actions.
    score: f64,
    ticks: f64,
    /// Whether the latest without random actions met a reward.
    #[serde(default)]
    is_rewarded: bool,
}

impl Form {
    /// Moves its score that share of the way to that of `traces`.
    fn note(&mut self, traces: &[Trace], share: f64) {
        let usual = |value: fn(&Trace) -> f64| {
            mean(&Vec::from_iter(traces.iter().map(value))).unwrap_or(0.0)
        };
        self.score += share * (usual(|it| it.outcome.score()) - self.score);
        self.ticks = usual(|it| it.ticks.len() as f64).max(0.8 * self.ticks);
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Training {
    learner: QLearner,
    /// The share of the planned steps that it has learned from.
    pub progress: f64,
    /// How many of those steps were rewarded.
    #[serde(default)]
    pub rewards: usize,
    /// Whether random actions and the first incumbent hardly ever scored.
    #[serde(default)]
    is_sparse: bool,
    /// The score of random actions.
    #[serde(default)]
    random_score: f64,
    /// That of the network, and of the incumbent.
    forms: [Form; 2],
}

/// The play that trees are judged on, with each action's regret in each of its steps.
pub(crate) type Experience = (Vec<Trace>, Vec<Vec<Regret>>);

impl Training {
    /// One whose inputs suit the states of random play and of the incumbent, unless the game shows none.
    pub fn new(
        incumbent: &Tree,
        actions: &Actions,
        context: &mut Context,
        random: &mut Random,
    ) -> Result<Option<Self>, Error> {
        let (mut forms, mut traces) = (<[Form; 2]>::default(), Vec::new());
        let steps = (planned_steps(context) * TURN_SHARE / BATCHES) as usize;
        for (form, tree) in forms.iter_mut().zip([&context.random_play(), incumbent]) {
            let new = context
                .observe(tree, steps, &actions.listed[..actions.valued])?
                .0;
            form.note(&new, 1.0);
            traces.push(new);
        }
        let observed = context.observed()?;
        let random_steps = steps_of(&traces[0], &observed).len();
        let traces = traces.concat();
        let steps = steps_of(&traces, &observed);
        // A game that makes its own traces may note no effects.
        let is_shown = steps
            .first()
            .is_some_and(|it| it.tick.effects.len() == actions.valued);
        let (of_random, of_incumbent) = steps.split_at(random_steps);
        let rewards = Rewards::of(of_random, of_incumbent);
        forms[1].is_rewarded = rewards.count(of_incumbent) > 0;
        Ok(is_shown.then(|| Self {
            learner: QLearner::new(&steps, rewards, &observed, actions, random),
            progress: 0.0,
            rewards: 0,
            is_sparse: are_rare(rewards.count(&steps), steps.len()),
            random_score: forms[0].score,
            forms,
        }))
    }

    /// Where its episodes are cut off. A player that is stuck would else fill the replay with one state.
    fn episode_limit(&self) -> Option<u64> {
        Some((EPISODE_HORIZONS * self.learner.horizon) as u64).filter(|&it| it > 0)
    }

    /// By how much the network is behind the incumbent.
    pub fn lag(&self) -> f64 {
        self.forms[1].score - self.forms[0].score
    }

    /// Whether the network is ahead, is still exploring, or would draw level in two more turns like the last, before which it had that lag.
    pub fn may_overtake(&self, last_lag: f64, context: &Context) -> bool {
        self.is_ahead()
            || self.early_epsilon(context) > EXPLORING
            || self.lag() < 2.0 * (last_lag - self.lag())
    }

    /// How often an action is a random one while the network plays alone. That falls with time, but only once there are rewards to go by.
    fn early_epsilon(&self, context: &Context) -> f64 {
        let steps = self.progress * planned_steps(context);
        let experience = f64::min(self.rewards as f64 / FIRST_REWARDS, steps / FIRST_STEPS);
        let least = EXPLORING * f64::from(self.is_sparse && !self.forms[0].is_rewarded);
        (1.0 - self.progress / EXPLORING_SHARE)
            .max(1.0 / (1.0 + experience))
            .max(least)
    }

    /// Whether rewards were rare from the start, and still are.
    pub fn lacks_rewards(&self, context: &Context) -> bool {
        self.is_sparse
            && are_rare(
                self.rewards,
                (self.progress * planned_steps(context)) as usize,
            )
    }

    /// Whether rewards are sparse, and the incumbent meets none. It may only stand still, or give up at once.
    pub fn is_incumbent_unrewarded(&self) -> bool {
        self.is_sparse && !self.forms[1].is_rewarded
    }

    /// Whether the network plays better than the incumbent, or is the only one that can learn to score.
    pub fn is_ahead(&self) -> bool {
        self.lag() < 0.0 || self.is_incumbent_unrewarded()
    }

    /// The share of the way from random actions to the incumbent that the network has come, up to 1.
    pub fn standing(&self) -> f64 {
        standing([self.random_score, self.forms[0].score, self.forms[1].score])
    }

    /// Whether the incumbent, and any tree with that score, have not come half the way from random actions to the network.
    pub fn is_far_ahead(&self, score: f64) -> bool {
        let [network, incumbent] = self.forms.each_ref().map(|it| it.score);
        self.lag() < 0.0 && incumbent.max(score) < network.midpoint(self.random_score)
    }

    /// The blocks that make that share of the choices at random. Single steps seldom get anywhere in a game of sparse rewards, so
    /// there it also follows paths, as in temporally extended exploration (Dabney, Ostrovski and Barreto, 2021).
    fn random_blocks(&self, epsilon: f64, actions: &Actions) -> Vec<Node> {
        let (direct, paths) = actions.nodes[..actions.valued].split_at(actions.direct);
        let paths = paths.iter().filter(|_| self.is_sparse);
        let followed = paths.map(|it| {
            // A loop cannot fail, so the first step stands before it.
            Node::Sequence(vec![
                it.clone(),
                Node::Loop(PATH_STEPS - 1, it.clone().into()),
            ])
        });
        by_chance(PATH_SHARE * epsilon, followed.collect())
            .chain(by_chance(epsilon, direct.to_vec()))
            .collect()
    }

    /// Plays and learns for a turn, in which the network has that share of the batches. The experience is empty unless it `is_wanted`.
    pub fn turn(
        &mut self,
        network_share: f64,
        is_wanted: bool,
        replay: &mut Replay,
        (incumbent, actions): (&Tree, &Actions),
        context: &mut Context,
        random: &mut Random,
    ) -> Result<Experience, Error> {
        let (planned, observed) = (planned_steps(context), context.observed()?);
        let (mut judged, mut first_judged, first) = (Vec::new(), replay.len(), replay.len());
        let (steps, mut pure_steps) = (TURN_SHARE * planned, 0);
        // A small run has the time to learn more from each step.
        let repeats = libm::pow(MAX_PLANNED_STEPS / planned, 0.9).min(MAX_REPEATS) as usize;
        while ((replay.len() - first) as f64) < steps && !context.budget().is_spent() {
            let is_judged = is_wanted
                && (replay.len() - first) as f64
                    >= steps - (JUDGED_SHARE * steps).max(MIN_JUDGED_STEPS);
            let player = usize::from(!random.chance(network_share));
            let early = f64::from(network_share == 1.0) * self.early_epsilon(context);
            let is_pure = (pure_steps as f64) < PURE_SHARE * (replay.len() - first) as f64
                && early <= EXPLORING;
            let epsilon = f64::from(!is_pure) * early.max(EPSILON[player]);
            // Only the states that trees are judged on need the effects of all paths.
            let mut probe = context.probe(
                &actions.listed[..if is_judged {
                    actions.listed.len()
                } else {
                    actions.valued
                }],
            )?;
            let exploring = self.random_blocks(epsilon, actions);
            let random_nodes = 1 + exploring.iter().map(Node::size).sum::<usize>();
            probe.adviser = (player == 0).then(|| Adviser {
                values: self.learner.values.clone(),
                first_node: random_nodes,
            });
            let (batch, cases) = (
                steps / BATCHES,
                context.evaluator.description().cases as f64,
            );
            let seeds = (batch / cases / self.forms[player].ticks.max(1.0)).ceil() as usize;
            let longest = MAX_OVERRUN * self.forms[player].ticks.max(1.0);
            let horizon = self.episode_limit().filter(|_| !is_pure);
            let horizon = horizon.into_iter().chain([longest as u64]).min();
            // The adviser chooses among a block for each action.
            let advised = &actions.nodes[..usize::from(player == 0) * actions.direct];
            let explorer = spliced(incumbent, 0..0, [&exploring[..], advised].concat());
            let traces = context
                .within_horizon(horizon, |it| it.trace_fresh(&explorer, seeds, Some(probe)))?;
            self.forms[player].note(&traces, if is_pure { 0.5 } else { 0.0 });

            let new = steps_of(&traces, &observed);
            if new.is_empty() {
                break;
            }
            self.learner.remember(&new, actions, random_nodes, replay);
            let ([first, last], settled) =
                (LEARNING_RATES, (self.progress / SETTLING_SHARE).min(1.0));
            context.work += 4 * self.learner.learn(
                replay,
                repeats,
                (first + (last - first) * settled) as f32,
                random,
            );
            self.progress += new.len() as f64 / planned;
            pure_steps += usize::from(is_pure) * new.len();
            let rewards = self.learner.rewards.count(&new);
            self.rewards += rewards;
            if is_pure {
                self.forms[player].is_rewarded = rewards > 0;
            }
            match is_judged {
                true => judged.extend(traces),
                false => first_judged = replay.len(),
            }
        }
        self.learner.settle();
        let regrets = (first_judged..replay.len()).map(|it| self.learner.regrets(replay, it));
        Ok((judged, regrets.collect()))
    }

    /// Lets each of the `trees` play for a while, so that the states which only it gets into are judged too. Also returns its mean score.
    /// Together they play about `max_steps` at most.
    pub fn try_out(
        &mut self,
        trees: &[Tree],
        max_steps: f64,
        actions: &Actions,
        context: &mut Context,
    ) -> Result<(Experience, Vec<f64>), Error> {
        let mut scores = Vec::new();
        let [least, most] = TRIAL_SHARES.map(|it| it * planned_steps(context));
        let (steps, mut traces) = (
            max_steps.min(TRIAL_STEPS.clamp(least, most)) / trees.len() as f64,
            Vec::new(),
        );
        for tree in trees {
            let new = context
                .within_horizon(self.episode_limit(), |it| {
                    it.observe(tree, steps as usize, &actions.listed)
                })?
                .0;
            scores.push(
                mean(&Vec::from_iter(new.iter().map(|it| it.outcome.score()))).unwrap_or(0.0),
            );
            traces.extend(new);
        }
        let mut replay = Replay::default();
        self.learner.remember(
            &steps_of(&traces, &context.observed()?),
            actions,
            0,
            &mut replay,
        );
        Ok((
            (
                traces,
                (0..replay.len())
                    .map(|it| self.learner.regrets(&replay, it))
                    .collect(),
            ),
            scores,
        ))
    }
}

fn standing([random, network, incumbent]: [f64; 3]) -> f64 {
    match incumbent > network.max(random) {
        true => ((network - random) / (incumbent - random)).max(0.0),
        false => 1.0,
    }
}

/// Blocks of which one runs with that probability, each as often as any other.
fn by_chance(probability: f64, nodes: Vec<Node>) -> impl Iterator<Item = Node> {
    let count = nodes.len() as f64;
    nodes.into_iter().enumerate().map(move |(index, node)| {
        Node::Chance(
            probability / (count - index as f64 * probability),
            node.into(),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::standing;

    #[test]
    fn a_network_stands_between_random_actions_and_a_better_incumbent() {
        let standings = [-9.0, -6.0, 8.0, 30.0].map(|it| standing([-8.0, it, 12.0]));
        assert_eq!(standings, [0.0, 0.1, 0.8, 1.0]);
        assert_eq!(standing([5.0, 0.0, 3.0]), 1.0);
    }
}
