//! Model-based planning, for a game whose states repeat and whose actions have no numbers.
//!
//! It learns from every step, where a race learns only from their sum. It explores with `lookup`
//! tables, counts what happens in a `model`, plans in that by value iteration, and fits decision
//! lists to the plan. The model assumes that the measures show the whole state; if they do not, the
//! lists lose their races and the search goes on without them.

use std::collections::HashSet;

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, Tree};
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::lookup::epsilon_greedy;
use super::proposer::Proposer;
use super::turn::Turn;
use crate::context::{Context, parse_all};
use crate::fit::{DecisionList, Example, Fitter, Model, Observed, Transitions, VisitedStates};

const MAX_STATES: usize = 4000;
const MAX_ACTIONS: usize = 32;
/// The most blocks of a list, if `max_blocks` sets no limit.
const MAX_PLANNED_BLOCKS: usize = 64;
/// It ends at the first of this share of the budget, and this many steps.
const LAST_SHARE: f64 = 0.5;
const MAX_STEPS: u64 = 1_000_000;
/// It also ends once the plan has stood for this many times the steps that it took to find.
const STABILITY: u64 = 4;
const DISCOUNT: f64 = 0.99;
const NOVELTY_DISCOUNT: f64 = 0.95;
/// How often a random action is taken while it seeks novelty, and while it follows the plan.
const EPSILONS: [f64; 2] = [0.1, 0.25];
/// The rounds of exploration in a generation. Each adds this share to the steps so far.
const ROUNDS: usize = 12;
const GROWTH: f64 = 0.08;
/// How often a list is fitted anew, with the states that the last one visits added (DAgger).
const REFITS: usize = 16;
/// Smaller lists are offered too, which lose up to these shares of what planning gains.
const LOSSES: [f64; 3] = [0.001, 0.01, 0.03];
/// It goes before the critic, which only estimates what a model of all states counts exactly.
const OPTIMISM: f64 = 1000.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Planner {
    /// The names of the measures.
    measures: Vec<String>,
    /// The number of each action's leaf.
    actions: Vec<usize>,
    model: Model,
    /// The best actions in each state.
    plan: Vec<Vec<usize>>,
    /// The model's steps when that last changed.
    changed_at: u64,
    /// Whether it has made its last lists.
    has_ended: bool,
    /// Its latest lists. They go to the final selection whatever races say.
    lists: Vec<String>,
}

impl Emitter for Planner {
    const NAME: &str = "planning";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        // Things and maps have far more states than the measures of the nearest show.
        let is_possible = turn.elite.is_empty() && turn.context.vocabulary.world().is_none();
        let survey = if is_possible { turn.survey()? } else { None };
        Ok(survey.and_then(|it| Self::suiting(&it, &Proposer::new(turn.context).actions)))
    }

    fn optimism(&self, incumbent: Option<&Tree>, _: &Context) -> f64 {
        OPTIMISM * f64::from(incumbent.is_some() && !self.has_ended)
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (proposer, context) = (Proposer::new(turn.context), &mut *turn.context);
        self.explore(context)?;
        self.has_ended = self.is_done(context);
        let lists = match self.model.states.len() > MAX_STATES {
            true => Vec::new(),
            false => self.trees(
                context,
                proposer.max_blocks().min(MAX_PLANNED_BLOCKS) - 1,
                self.has_ended,
            ),
        };
        let mut lists = Vec::from_iter(
            lists
                .iter()
                .map(|it| proposer.completed(&context.with_kept_rules(it))),
        );
        self.lists = lists.iter().map(Tree::to_string).collect();
        match self.has_ended {
            true => (self.model, self.plan) = Default::default(),
            false => lists.truncate(1),
        }
        Ok(lists)
    }

    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        parse_all(&self.lists, context)
    }
}

/// The actions whose value is the highest, within rounding.
fn best_actions(values: &[Option<f64>]) -> Vec<usize> {
    let best = values
        .iter()
        .flatten()
        .copied()
        .fold(f64::NEG_INFINITY, f64::max);
    let is_best = |&action: &usize| values[action].is_some_and(|it| it >= best - 1e-5 * best.abs());
    (0..values.len()).filter(is_best).collect()
}

impl Planner {
    /// `None` unless the game suits it. `visited` is from random play.
    fn suiting(visited: &VisitedStates, actions: &[&Leaf]) -> Option<Self> {
        let vocabulary = visited.observed.vocabulary;
        let states = visited.measures();
        let mut values: Vec<_> = states.iter().flatten().map(|it| it.to_bits()).collect();
        let (count, are_whole) = (
            values.len(),
            states.iter().flatten().all(|it| it.fract() == 0.0),
        );
        values.sort_unstable();
        values.dedup();
        let is_discrete = are_whole || values.len() <= (count / 20).min(64);
        let suits = (2..=MAX_ACTIONS).contains(&actions.len())
            && actions.iter().all(|it| it.parameters().is_empty());
        let distinct = HashSet::<Vec<u64>>::from_iter(
            states
                .iter()
                .map(|it| it.iter().map(|it| it.to_bits()).collect()),
        );
        let repeats = 3 * distinct.len() <= 2 * states.len();
        (suits && is_discrete && repeats).then(|| Self {
            measures: visited.observed.names.clone(),
            actions: actions
                .iter()
                .filter_map(|it| vocabulary.leaf_index(it.name()))
                .collect(),
            model: Model::default(),
            plan: Vec::new(),
            changed_at: 0,
            has_ended: false,
            lists: Vec::new(),
        })
    }

    /// Whether more exploring would be of little use.
    fn is_done(&self, context: &Context) -> bool {
        self.model.states.len() > MAX_STATES
            || self.model.steps >= MAX_STEPS.min(STABILITY * self.changed_at + 10_000)
            || context.budget().share_spent() >= LAST_SHARE
    }

    fn action_nodes(&self, context: &Context) -> Vec<Node> {
        self.actions
            .iter()
            .map(|&leaf| Node::named(context.vocabulary.leaves()[leaf].name()))
            .collect()
    }

    /// An action that was never taken counts as the worst reward, for ever.
    fn values(&self) -> Vec<Vec<Option<f64>>> {
        let rewards = self
            .model
            .transitions
            .iter()
            .flatten()
            .map(Transitions::reward);
        let worst = rewards.fold(0.0, f64::min) / (1.0 - DISCOUNT);
        self.model
            .action_values(Transitions::reward, worst, DISCOUNT)
    }

    /// Plays some rounds, which by turns seek actions that were seldom taken and follow the plan.
    fn explore(&mut self, context: &mut Context) -> Result<(), Error> {
        let (observed, actions) = (
            Observed::new(&self.measures, context.vocabulary),
            self.action_nodes(context),
        );
        for round in 0..ROUNDS {
            if self.is_done(context) {
                break;
            }
            let novelty = |it: &Transitions| 1.0 / f64::from(it.count).sqrt();
            let policy = match round % 2 {
                0 => {
                    let values = self.model.action_values(
                        novelty,
                        2.0 / (1.0 - NOVELTY_DISCOUNT),
                        NOVELTY_DISCOUNT,
                    );
                    values.iter().map(|it| best_actions(it)).collect()
                }
                _ => self.plan.clone(),
            };
            let table = self
                .model
                .states
                .iter()
                .map(Vec::as_slice)
                .zip(policy)
                .collect();
            let explorer = epsilon_greedy(table, EPSILONS[round % 2], &actions, &observed);
            let steps = (GROWTH * self.model.steps as f64).max(200.0);
            let traces = context.trace_steps(&explorer, steps as usize)?;
            self.model.observe(&traces, &self.actions);
            let plan: Vec<_> = self.values().iter().map(|it| best_actions(it)).collect();
            if plan != self.plan {
                (self.plan, self.changed_at) = (plan, self.model.steps);
            }
        }
        Ok(())
    }

    /// The best decision list in the model, and smaller ones that are nearly as good. Unless it
    /// `is_thorough`, it fits only once.
    fn trees(&self, context: &Context, max_rules: usize, is_thorough: bool) -> Vec<Tree> {
        let observed = Observed::new(&self.measures, context.vocabulary);
        let examples = self.examples();
        let planned: Vec<_> = self.plan.iter().map(|best| best.first().copied()).collect();
        let mut fitter = Fitter::new(&examples, &observed);
        fitter.deadline = context.budget().deadline();
        fitter.weights = self.model.occupancy(&planned, DISCOUNT);

        // By the performance difference lemma, a list loses the regrets of the states that it visits.
        let (mut scored, mut list) = (Vec::new(), DecisionList::default());
        for refit in 0..if is_thorough { REFITS } else { 1 } {
            let mut visits = Vec::new();
            let start = if refit % 4 == 0 {
                DecisionList::default()
            } else {
                list.clone()
            };
            for fitted in fitter.fit(start, max_rules) {
                let policy: Vec<_> = examples.iter().map(|it| fitted.action(it)).collect();
                visits = self.model.occupancy(&policy, DISCOUNT);
                let loss: f64 = examples
                    .iter()
                    .zip(&visits)
                    .map(|(it, visits)| visits * fitted.cost(it))
                    .sum();
                scored.push((loss, fitted.clone()));
                list = fitted;
            }
            if scored.last().is_some_and(|it| it.0 == 0.0) || context.budget().is_spent() {
                break;
            }
            // A state in which the list goes round in circles must not drown out all the others.
            fitter
                .weights
                .iter_mut()
                .zip(visits)
                .for_each(|(weight, visits)| *weight += visits.min(1.0) / 2.0);
        }
        let least = scored.iter().map(|it| it.0).fold(f64::INFINITY, f64::min);
        let smallest_within = |share: f64| {
            let close = scored
                .iter()
                .filter(|it| it.0 <= least + share * (scored[0].0 - least));
            close
                .min_by_key(|it| it.1.size())
                .map(|it| it.1.tree(&self.action_nodes(context), &observed))
        };
        [0.0]
            .into_iter()
            .chain(LOSSES)
            .filter_map(smallest_within)
            .collect()
    }

    /// Each state, with each action's regret: how much less it is worth than the best.
    fn examples(&self) -> Vec<Example> {
        let values = self.values();
        let regrets = |(values, transitions): (&Vec<Option<f64>>, &Vec<Transitions>)| {
            let best = best_actions(values);
            let regret = |action: usize| Some(values[*best.first()?]? - values[action]?);
            let of_action = |action| {
                if best.contains(&action) {
                    Some(0.0)
                } else {
                    regret(action)
                }
            };
            (0..values.len())
                .map(|action| {
                    (transitions[action].count > 0)
                        .then(|| of_action(action))
                        .flatten()
                })
                .collect()
        };
        let known: Vec<Vec<Option<f64>>> = values
            .iter()
            .zip(&self.model.transitions)
            .map(regrets)
            .collect();
        let worst = known
            .iter()
            .flatten()
            .flatten()
            .copied()
            .fold(0.0, f64::max);
        let example = |(state, known): (usize, Vec<Option<f64>>)| {
            // Nothing is known of a state in which no action was taken, so any will do.
            let unknown = if known.iter().any(Option::is_some) {
                worst
            } else {
                0.0
            };
            let cost = |(regret, it): (Option<f64>, &Transitions)| {
                (!it.always_fails()).then(|| regret.unwrap_or(unknown))
            };
            Example {
                state: self.model.states[state].clone().into(),
                costs: known
                    .into_iter()
                    .zip(&self.model.transitions[state])
                    .map(cost)
                    .collect(),
                idle_cost: unknown,
            }
        };
        known.into_iter().enumerate().map(example).collect()
    }
}
