//! Fits a decision list (Rivest, 1987) to states in which each action has a known cost.
//!
//! It inserts the rule that saves the most, wherever that belongs, and then *backfits*: it takes each
//! rule out in turn, and puts the best one for the rest in its stead.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_ge::Random;
use niwaki_support::Deadline;

use super::clause::{Clause, State};
use super::condition::Observed;
use super::conjunction::{Grower, NEGLIGIBLE, OPTIMISM};

const MAX_BACKFITS: usize = 3;
/// A list stops growing when so many more rules have not improved its criterion.
const PATIENCE: usize = 3;

/// A state, and what each action costs there.
pub(crate) struct Example {
    pub state: State,
    /// `None` for an action that fails, so that the next rule is tried.
    pub costs: Vec<Option<f64>>,
    /// The cost if every action that is tried fails.
    pub idle_cost: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    conditions: Vec<Clause>,
    action: usize,
}

impl Rule {
    fn cost(&self, example: &Example) -> Option<f64> {
        example.costs[self.action]
            .filter(|_| self.conditions.iter().all(|it| it.holds(&example.state)))
    }

    fn size(&self) -> usize {
        self.conditions.iter().map(Clause::size).sum()
    }
}

/// Rules of which the first that applies is taken, and an action for when none does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DecisionList {
    pub rules: Vec<Rule>,
    default: usize,
}

impl DecisionList {
    /// The action that it takes, unless all that it tries fail.
    pub fn action(&self, example: &Example) -> Option<usize> {
        let rule = self.rules.iter().find(|rule| rule.cost(example).is_some());
        Some(rule.map_or(self.default, |it| it.action))
            .filter(|&action| example.costs[action].is_some())
    }

    pub fn cost(&self, example: &Example) -> f64 {
        self.action(example)
            .and_then(|action| example.costs[action])
            .unwrap_or(example.idle_cost)
    }

    pub fn size(&self) -> usize {
        self.rules.iter().map(|rule| 2 + rule.size()).sum()
    }

    /// `actions` has the leaf for each action's index.
    pub fn tree(&self, actions: &[Node], observed: &Observed) -> Tree {
        let block = |rule: &Rule| {
            let conditions = rule.conditions.iter().map(|it| it.node(observed));
            Node::Sequence(conditions.chain([actions[rule.action].clone()]).collect())
        };
        let blocks = self
            .rules
            .iter()
            .map(block)
            .chain([actions[self.default].clone()]);
        Tree::from(Node::Selector(blocks.collect())).folded()
    }
}

pub(crate) struct Fitter<'a> {
    examples: &'a [Example],
    grower: Grower<'a>,
    /// How much each example counts.
    pub weights: Vec<f64>,
    /// The share of the cost that a further rule has to save.
    pub least_gain: f64,
    /// What a list should have least of, given its cost and its size. At first that is the cost.
    pub criterion: &'a dyn Fn(f64, usize) -> f64,
    pub deadline: Deadline,
}

impl<'a> Fitter<'a> {
    /// The examples' states must be finite. All begin with the weight 0.
    pub fn new(examples: &'a [Example], observed: &Observed) -> Self {
        Self {
            examples,
            grower: Grower::new(
                examples.iter().map(|it| &it.state).collect(),
                [observed.measures(), observed.differences()].concat(),
                observed,
            ),
            weights: vec![0.0; examples.len()],
            least_gain: NEGLIGIBLE,
            criterion: &|cost, _| cost,
            deadline: Deadline::default(),
        }
    }

    fn cost(&self, list: &DecisionList) -> f64 {
        self.examples
            .iter()
            .zip(&self.weights)
            .map(|(it, weight)| weight * list.cost(it))
            .sum()
    }

    /// Grows `list` to at most `max_rules` and backfits it. Returns each list on the way.
    pub fn fit(&self, mut list: DecisionList, max_rules: usize) -> Vec<DecisionList> {
        self.choose_default(&mut list);
        let mut lists = vec![list.clone()];
        for _ in 0..MAX_BACKFITS {
            let before = self.cost(&list);
            let judge = |list: &DecisionList| (self.criterion)(self.cost(list), list.size());
            let mut longer = list.clone();
            while longer.rules.len() < max_rules.min(list.rules.len() + PATIENCE)
                && self.insert_best_rule(&mut longer)
            {
                lists.push(longer.clone());
                if judge(&longer) < judge(&list) {
                    list = longer.clone();
                }
            }
            for rule in list.rules.clone() {
                let mut other = list.clone();
                other.rules.retain(|it| *it != rule);
                self.choose_default(&mut other);
                let old_cost = self.cost(&list);
                if self.cost(&other) > old_cost {
                    self.insert_best_rule(&mut other);
                }
                if (self.cost(&other), other.size()) < (old_cost, list.size()) {
                    list = other;
                }
            }
            lists.push(list.clone());
            if self.cost(&list) >= before * (1.0 - NEGLIGIBLE) || self.deadline.has_passed() {
                break;
            }
        }
        lists
    }

    fn choose_default(&self, list: &mut DecisionList) {
        let actions = 0..self.examples.first().map_or(1, |it| it.costs.len());
        let cost = |default| {
            self.cost(&DecisionList {
                default,
                ..list.clone()
            })
        };
        list.default = actions
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(0);
    }

    /// Returns whether there was one that saves anything.
    fn insert_best_rule(&self, list: &mut DecisionList) -> bool {
        let costs: Vec<_> = self.examples.iter().map(|it| list.cost(it)).collect();
        let random = &mut Random::new(0, list.size() as u64);
        let (mut most, mut best) = (self.least_gain * self.cost(list), None);
        let mut reaching: Vec<_> = (0..costs.len())
            .filter(|&index| self.weights[index] > 0.0)
            .collect();
        for position in 0..=list.rules.len() {
            for action in 0..self.examples.first().map_or(0, |it| it.costs.len()) {
                let saving = |&index: &usize| {
                    let saving =
                        self.weights[index] * (costs[index] - self.examples[index].costs[action]?);
                    (saving != 0.0).then_some((index, saving))
                };
                let savings: Vec<_> = reaching.iter().filter_map(saving).collect();
                for optimism in OPTIMISM
                    .into_iter()
                    .take_while(|_| !self.deadline.has_passed())
                {
                    if let Some((saving, conditions)) =
                        self.grower.grow(savings.clone(), optimism, most, random)
                    {
                        (most, best) = (saving, Some((position, Rule { conditions, action })));
                    }
                }
            }
            if let Some(rule) = list.rules.get(position) {
                reaching.retain(|&index| rule.cost(&self.examples[index]).is_none());
            }
        }
        best.map(|(position, rule)| list.rules.insert(position, rule))
            .is_some()
    }
}
