//! Turns the critic's values into trees: it samples the states to judge on, and runs an [`Annealer`] on those.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_play::Probe;
use niwaki_support::Error;

use super::annealer::{Annealer, Objective, Regrets};
use super::proposer::Proposer;
use super::training::{Experience, Training, scale_of_run};
use crate::context::Context;
use crate::fit::{Actions, Regret, Step, UNSURE, VisitedStates, steps_of};

/// The most states that trees are judged on, and the edits of one run of annealing.
const JUDGED_STATES: f64 = 8000.0;
const ANNEALED_EDITS: usize = 12_000;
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
/// There are up to so many while all drafts play far worse than the network. A tree that is stuck has little regret in any one step.
const MAX_ROUNDS: usize = 10;
/// The most steps that the drafts play in each of those further rounds, since all are kept in memory.
const FURTHER_STEPS: f64 = 20_000.0;
/// So many of the drafts that have played best in each lineage are annealed further, and are proposed as they are too.
const BEST_DRAFTS: usize = 3;
/// How many single edits it proposes, and what they are chosen by.
const PROPOSED_EDITS: usize = 16;
const EDIT_OBJECTIVE: Objective = Objective {
    price: 0.2,
    power: 1.0,
    penalty: 0.0014,
    has_paths: true,
};

/// What one turn of the critic makes its trees from.
pub(crate) struct Drafting<'t, 'a> {
    pub incumbent: &'t Tree,
    pub actions: &'t Actions<'a>,
    pub experience: Experience,
    pub context: &'t mut Context<'a>,
    pub random: &'t mut Random,
}

impl Drafting<'_, '_> {
    /// The single edits of the incumbent that the values favour.
    pub fn edits(&mut self) -> Result<Vec<Tree>, Error> {
        self.with_annealer(|annealer, _, random| {
            annealer.best_edits(EDIT_OBJECTIVE, 4 * ANNEALED_EDITS, PROPOSED_EDITS, random)
        })
    }

    /// Whole trees. Unless they are to be made `anew`, all but one stay near the incumbent.
    ///
    /// A path does so well at once that a list with one seldom finds the rules that would do better. So half of the
    /// drafts that start from nothing form a lineage of their own, without paths.
    pub fn trees(&mut self, anew: bool, training: &mut Training) -> Result<Vec<Tree>, Error> {
        let may_restart = self.context.settings.restarts && self.context.original.is_none();
        let is_pathless = self.actions.listed.len() == self.actions.direct;
        let objectives =
            OBJECTIVES
                .into_iter()
                .enumerate()
                .map(|(index, [price, power, penalty])| {
                    let price = if anew { 0.0 } else { price };
                    Objective {
                        price,
                        power,
                        penalty,
                        has_paths: price > 0.0 || index % 2 == 0 || is_pathless,
                    }
                });
        let objectives = Vec::from_iter(objectives.filter(|it| it.price > 0.0 || may_restart));
        let (mut trees, mut lineages) = (Vec::new(), <[Vec<(f64, Tree)>; 2]>::default());
        for round in 0..MAX_ROUNDS {
            let best = lineages
                .iter()
                .flatten()
                .map(|it| it.0)
                .fold(f64::MIN, f64::max);
            if round >= ROUNDS && (!training.is_far_ahead(best) || self.context.budget().is_spent())
            {
                break;
            }
            if !trees.is_empty() {
                let steps = if round < ROUNDS {
                    f64::INFINITY
                } else {
                    FURTHER_STEPS
                };
                let ((traces, regrets), scores) =
                    training.try_out(&trees, steps, self.actions, self.context)?;
                self.experience.0.extend(traces);
                self.experience.1.extend(regrets);
                for (played, objective) in scores.into_iter().zip(trees).zip(&objectives) {
                    let best = &mut lineages[usize::from(objective.has_paths)];
                    best.insert(best.partition_point(|it| it.0 >= played.0), played);
                    best.truncate(BEST_DRAFTS);
                }
            }
            trees = self.with_annealer(|annealer, context, random| {
                let mut drafts = lineages
                    .each_ref()
                    .map(|it| it.iter().map(|it| &it.1).cycle());
                let in_time = objectives
                    .iter()
                    .take_while(|_| !context.budget().deadline().has_passed());
                in_time
                    .map(|&it| {
                        annealer.anneal(
                            drafts[usize::from(it.has_paths)].next(),
                            it,
                            ANNEALED_EDITS / ROUNDS,
                            random,
                        )
                    })
                    .collect()
            })?;
        }
        trees.extend(lineages.into_iter().flatten().map(|it| it.1));
        Ok(trees)
    }

    /// Gives `work` an annealer on a new sample of the experience.
    fn with_annealer(
        &mut self,
        work: impl FnOnce(&mut Annealer, &Context, &mut Random) -> Vec<Tree>,
    ) -> Result<Vec<Tree>, Error> {
        let context = &mut *self.context;
        let Some((visited, regrets)) =
            judged_states(&self.experience, self.actions, context, self.random)?
        else {
            return Ok(Vec::new());
        };
        let max_blocks = Proposer::new(context).max_blocks();
        let mut annealer = Annealer::new(
            &visited,
            &regrets,
            self.incumbent,
            context.original,
            max_blocks,
        );
        let trees = work(&mut annealer, context, self.random);
        context.work += annealer.work();
        Ok(trees)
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
