//! Dense first, then sparse: [tunes](Tuning) sums of every measure from weights of 0, and drops their least useful terms on the way.
//!
//! The sums are the numbers of a game's only action or, if its actions have none, one condition for each action but the last.
//! Where that leaves budget and numbers to spare, it goes on with two sets of sums, between which a further one chooses.

use niwaki_bt::syntax::{Expr, Node, Relation, Term};
use niwaki_bt::{Leaf, Tree};
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::horizon::HORIZONS;
use super::pilot::Pilot;
use super::proposer::Proposer;
use super::survival::Survival;
use super::tuned_tree::{EVALUATIONS_PER_ITERATION, TunedTree, note_states};
use super::tuning::Tuning;
use super::turn::Turn;
use crate::context::Context;
use crate::edit::rule;
use crate::fit::{Actions, Feature, MeasureKind, Moments, VisitedStates, independent_inputs};

/// More numbers than these would take too long to tune.
const MAX_NUMBERS: usize = 300;
/// With more numbers than this, measures that others explain are left out.
const MANY_NUMBERS: usize = 80;
const MAX_ACTIONS: usize = 6;
const FIRST_SIGMA: f64 = 0.3;
/// A branch sees only some of the states, in which measures vary less, so its steps may grow further.
const MAX_BRANCH_SIGMA: f64 = 0.8;
/// Many numbers have many local optima, such as a gait upside down. So up to so many trees start, one for so many
/// numbers, if each has these iterations.
const MAX_STARTS: usize = 4;
const NUMBERS_PER_START: usize = 16;
const ITERATIONS_PER_START: usize = 400;
/// In a game of long episodes that do not end by themselves, one of them begins with this horizon.
const FAR_HORIZON: f64 = 300.0;
/// About what tuning needs for each number, before it shows what it is worth.
const EVALUATIONS_PER_NUMBER: f64 = 400.0;
const MAX_OPTIMISM: f64 = 200.0;
/// From this progress on, it gives way to other emitters unless it can catch up with the incumbent.
const TRIAL_PROGRESS: f64 = 0.2;
/// The progress at which terms begin to go, and that at which the last of them go.
const SPARSE_PROGRESS: [f64; 2] = [0.3, 0.7];
/// The share of the budget after which new trees could no longer catch up.
pub(crate) const LAST_RESTART: f64 = 0.6;

#[derive(Serialize, Deserialize)]
pub(crate) struct Dense {
    /// The columns that the sums have, each with its name.
    inputs: Vec<(usize, String)>,
    /// Those of every column in random play.
    moments: Vec<Moments>,
    tuning: Tuning,
    /// How often it has begun.
    starts: usize,
}

/// The actions in the order of the tree, and how many sums that has.
fn form<'a>(context: &Context<'a>) -> (Vec<&'a Leaf>, usize) {
    let mut actions = Proposer::new(context).actions;
    actions.sort_by_key(|&action| Some(action) == context.vocabulary.idle());
    let sums = match actions[..] {
        [only] => only.spans().len(),
        _ if actions.len() <= MAX_ACTIONS.min(Proposer::new(context).max_blocks())
            && actions.iter().all(|it| it.spans().is_empty()) =>
        {
            actions.len() - 1
        }
        _ => 0,
    };
    (actions, sums)
}

/// The measures for so many sums, unless most are flags and counts. Sums of those read badly, and seldom beat rules.
fn inputs(visited: &VisitedStates, sums: usize) -> Option<Vec<usize>> {
    let kind = |index| visited.observed.kind(Feature::Measure(index));
    let is_number = |&index: &usize| kind(index).is_some_and(|it| it != MeasureKind::Category);
    let mut inputs = Vec::from_iter((0..visited.observed.names.len()).filter(is_number));
    if sums * (inputs.len() + 1) > MANY_NUMBERS {
        inputs = independent_inputs(&inputs, &visited.measures());
    }
    inputs.truncate(MAX_NUMBERS.checked_div(sums)?.saturating_sub(1));
    let real = inputs
        .iter()
        .filter(|&&it| kind(it) == Some(MeasureKind::Real));
    (2 * real.count() > inputs.len()).then_some(inputs)
}

impl Emitter for Dense {
    const NAME: &str = "dense";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let survey = if turn.elite.is_empty() {
            turn.survey()?
        } else {
            None
        };
        Ok(survey.and_then(|visited| {
            let mut moments = vec![Moments::default(); visited.observed.operands.len()];
            note_states(
                &mut moments,
                &Vec::from_iter(visited.states.iter().map(|it| &it.values[..])),
            );
            let inputs = inputs(&visited, form(turn.context).1)?.into_iter();
            Some(Self {
                inputs: inputs
                    .map(|it| (it, visited.observed.names[it].clone()))
                    .collect(),
                moments,
                tuning: Tuning::default(),
                starts: 0,
            })
        }))
    }

    /// No other emitter can find many real numbers of one action. Where there is a choice of actions, it asks for about
    /// the share that it needs, and leaves the rest to rules.
    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let is_over = self.tuning.progress(context) == 1.0
            && self.starts > 0
            && context.budget().share_spent() >= LAST_RESTART;
        let need = EVALUATIONS_PER_NUMBER * self.count_numbers(form(context).1) as f64
            / context.budget().total_evaluations().max(1) as f64;
        let usual = match Actions::direct(context.vocabulary).listed.is_empty() {
            _ if incumbent.is_none() || is_over => 0.0,
            _ if !self.tuning.can_catch_up(context)
                && !self.should_branch(context)
                && (TRIAL_PROGRESS..1.0).contains(&self.tuning.progress(context)) =>
            {
                0.25
            }
            true => MAX_OPTIMISM / 2.0,
            // Sums cannot ask about things.
            false if context.vocabulary.world().is_some() => 0.5,
            false => (10.0 * need / (1.0 - need).max(0.0)).clamp(0.5, MAX_OPTIMISM),
        };
        usual / self.starts.saturating_sub(1).max(1) as f64
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        if self.tuning.progress(turn.context) == 1.0 || self.should_branch(turn.context) {
            self.tuning = self.start(turn.context, &mut turn.random)?;
            self.starts += 1;
        }
        let [first, last] = SPARSE_PROGRESS;
        self.shrink(
            (self.tuning.progress(turn.context) - first) / (last - first),
            turn.context,
        )?;
        Ok(Vec::from_iter(self.tuning.take_turn(turn)?))
    }

    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        self.tuning.trees.truncate(2);
        self.shrink(1.0, context)?;
        self.tuning
            .trees
            .iter()
            .map(|it| it.tree(context))
            .collect()
    }
}

impl Dense {
    fn count_numbers(&self, sums: usize) -> usize {
        sums * (self.inputs.len() + 1)
    }

    /// Whether the limits on size allow two sets of sums, and one that chooses between them.
    fn may_branch(&self, context: &Context) -> bool {
        let ((actions, sums), settings) = (form(context), context.settings);
        actions.len() == 1
            && self.count_numbers(2 * sums + 1) <= settings.max_numbers
            && settings.max_blocks != 1
    }

    /// Whether its one set of sums is hopeless, while there is still time for two.
    fn should_branch(&self, context: &Context) -> bool {
        self.starts == 1
            && self.may_branch(context)
            && !self.tuning.can_catch_up(context)
            && context.budget().share_spent() < LAST_RESTART
    }

    /// Takes its trees that `share` of the way down to the limit on numbers.
    fn shrink(&mut self, share: f64, context: &mut Context) -> Result<(), Error> {
        let all = self.count_numbers(form(context).1) as f64;
        let wanted = (all
            * libm::pow(
                context.settings.max_numbers as f64 / all,
                share.clamp(0.0, 1.0),
            ))
        .round() as usize;
        for tuned in &mut self.tuning.trees {
            if tuned.count_numbers() > wanted.max(context.settings.max_numbers) {
                tuned.shrink(wanted, context)?;
            }
        }
        Ok(())
    }

    fn sum(&self, constant: f64) -> Expr {
        Expr::new(
            self.inputs.iter().map(|it| Term::new(0.0, &it.1)).collect(),
            constant,
        )
    }

    /// The tree of sums whose weights are all 0.
    fn plain_root(&self, actions: &[&Leaf]) -> Node {
        if let [only] = actions {
            return only.node(
                only.spans()
                    .iter()
                    .map(|it| self.sum(it.middle()))
                    .collect(),
            );
        }
        let block = |(index, action): (usize, &&Leaf)| {
            let test = (index + 1 < actions.len()).then(|| is_positive(self.sum(0.0)));
            rule(Vec::from_iter(test), Node::named(action.name()))
        };
        Node::Selector(actions.iter().enumerate().map(block).collect())
    }

    /// For each of some measures, a tree that has `plain` twice, and at first chooses by that measure alone.
    fn branching_roots(&self, plain: &Node, random: &mut Random) -> Vec<Node> {
        let root = |(index, &(column, _)): (usize, &(usize, String))| {
            let mut threshold = self.sum(-self.moments[column].mean);
            threshold.terms[index].weight = 1.0;
            Node::Selector(vec![
                rule(vec![is_positive(threshold)], plain.clone()),
                plain.clone(),
            ])
        };
        let mut roots = Vec::from_iter(self.inputs.iter().enumerate().map(root));
        random.shuffle(&mut roots);
        roots.truncate(MAX_STARTS);
        roots
    }

    fn start(&self, context: &mut Context, random: &mut Random) -> Result<Tuning, Error> {
        let ((actions, sums), pilot) = (form(context), Pilot::of(&context.random_play(), context)?);
        let (plain, budget) = (self.plain_root(&actions), context.budget());
        let looks_ahead = self.starts == 0 && pilot.is_endless && pilot.longest > 2.0 * FAR_HORIZON;
        let branches = self.may_branch(context) && self.starts > 0;
        let roots = if branches {
            self.branching_roots(&plain, random)
        } else {
            let evaluations = (budget.total_steps() / pilot.horizon.unwrap_or(HORIZONS[0]))
                .min(budget.limits.evaluations as f64);
            let affordable =
                evaluations as usize / (ITERATIONS_PER_START * EVALUATIONS_PER_ITERATION);
            let starts = affordable.min(self.count_numbers(sums) / NUMBERS_PER_START);
            vec![plain; starts.clamp(1 + usize::from(looks_ahead), MAX_STARTS)]
        };
        let mut trees = Vec::new();
        for root in roots {
            trees.extend(TunedTree::new(
                &context.with_kept_rules(&root.into()),
                FIRST_SIGMA,
                &self.moments,
                context,
            )?);
        }
        for tuned in &mut trees {
            tuned.survival = Some(Survival::default());
            tuned.strategy.max_sigma = branches.then_some(MAX_BRANCH_SIGMA);
        }
        let mut tuning = Tuning::new(trees, pilot.horizon, context);
        tuning.has_unlike_trees = branches;
        // What pays at once may lead nowhere, as one stroke does in swimming.
        if let Some(last) = tuning.trees.last_mut().filter(|_| looks_ahead) {
            last.horizon = last.horizon.map(|_| FAR_HORIZON);
        }
        Ok(tuning)
    }
}

fn is_positive(expr: Expr) -> Node {
    Node::Comparison {
        expr,
        relation: Relation::Greater,
    }
}
