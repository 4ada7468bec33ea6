//! Learns from every step what actions are worth, and proposes the edits that those values favour.
//!
//! The incumbent plays with some random actions, and [`ActionValues`] learns from that. [`Climber`] then judges thousands of
//! edits on the states that were visited, which costs no steps. The values are rough, so a race has the last word, and the
//! network is no part of the result.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::climber::{Climber, Regrets};
use super::emitter::Emitter;
use super::proposer::Proposer;
use super::turn::Turn;
use crate::context::Context;
use crate::edit::spliced;
use crate::fit::{ActionValues, Actions, Observed, Replay, Step, VisitedStates, steps_of};

/// How often an action is a random one.
const EPSILON: f64 = 0.25;

/// Besides the race it plays a turn's steps, but at most so many, in parts of that size.
const MAX_PLAYED_STEPS: f64 = 200_000.0;
const PART: f64 = 20_000.0;
/// About how many states edits are judged on.
const JUDGED_STATES: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Critic {
    values: Option<ActionValues>,
}

impl Emitter for Critic {
    const NAME: &str = "critic";
    const EDITS: bool = true;

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let actions = Actions::direct(turn.context.vocabulary);
        let is_possible =
            actions.direct > 1 && actions.unlisted.is_empty() && turn.context.aims.is_empty();
        Ok((is_possible && Proposer::new(turn.context).has_plain_rules()).then(Self::default))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        incumbent.map_or(0.0, |_| {
            if context.vocabulary.world().is_some() {
                4.0
            } else {
                2.5
            }
        })
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (wanted, count) = (turn.steps().min(MAX_PLAYED_STEPS), turn.candidates());
        let (context, random, incumbent) = (&mut *turn.context, &mut turn.random, &turn.elite[0]);
        let actions = Actions::with_paths(context.vocabulary, incumbent, random);
        let chance = EPSILON / actions.direct as f64;
        let explorer = spliced(
            incumbent,
            0..0,
            actions.nodes[..actions.direct]
                .iter()
                .map(|it| Node::Chance(chance, Box::new(it.clone()))),
        );
        let (mut replay, parts) = (Replay::default(), (wanted / PART).ceil().max(1.0));
        let size = (wanted / parts) as usize;
        // Only the last part is judged on, and so needs the effects of paths.
        for _ in 1..parts as usize {
            let (traces, observed) = context.observe(&explorer, size, &[])?;
            self.remember(
                &steps_of(&traces, &observed),
                &observed,
                &actions,
                &mut replay,
            );
        }
        let (traces, observed) = context.observe(&explorer, size, &actions.listed)?;
        let steps = steps_of(&traces, &observed);
        self.remember(&steps, &observed, &actions, &mut replay);
        let Some(values) = &mut self.values else {
            return Ok(Vec::new());
        };
        context.work += 4 * values.learn(&replay, actions.direct, random);

        let regrets = Vec::from_iter(steps.iter().map(|it| values.regrets(it, actions.direct)));
        let (chosen, regrets) = by_importance(&steps, regrets, random);
        let Some(visited) = VisitedStates::of(&steps, &chosen, observed, actions) else {
            return Ok(Vec::new());
        };
        let proposer = Proposer::new(context);
        let mut climber = Climber::new(&visited, &regrets, &proposer, &turn.elite);
        let edits = climber.climb(incumbent, count, context.budget().deadline(), random);
        context.work += climber.work();
        Ok(edits)
    }
}

impl Critic {
    fn remember(
        &mut self,
        steps: &[Step],
        observed: &Observed,
        actions: &Actions,
        replay: &mut Replay,
    ) {
        if !steps.is_empty() {
            self.values
                .get_or_insert_with(|| ActionValues::new(steps, observed))
                .remember(steps, actions, 1 + 2 * actions.direct, replay);
        }
    }
}

/// A sample of the steps, in which those where the choice matters are likelier, with their regrets.
fn by_importance(
    steps: &[Step],
    regrets: Vec<Vec<f64>>,
    random: &mut Random,
) -> (Vec<usize>, Vec<Regrets>) {
    let stake = |regrets: &[f64]| regrets.iter().map(|it| it * it).fold(0.0, f64::max);
    let usual = regrets.iter().map(|it| stake(it)).sum::<f64>() / steps.len() as f64;
    let drawn = regrets
        .into_iter()
        .enumerate()
        .filter_map(|(index, by_action)| {
            let chance = (JUDGED_STATES as f64 / steps.len() as f64
                * (0.3 + 0.7 * stake(&by_action) / usual))
                .min(1.0);
            (steps[index].is_choice() && random.chance(chance)).then(|| {
                (
                    index,
                    Regrets {
                        by_action,
                        weight: 1.0 / chance,
                    },
                )
            })
        });
    drawn.unzip()
}
