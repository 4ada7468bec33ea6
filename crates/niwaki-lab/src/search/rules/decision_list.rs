//! Fits a decision list (Rivest, 1987) to states in which each action has a known cost.
//!
//! It inserts the rule that saves the most, wherever that belongs, and then *backfits*: it takes each
//! rule out in turn, and puts the best one for the rest in its stead.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;

use super::condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};

const MAX_CONDITIONS: usize = 4;
/// The most values of a quantity that thresholds are tried between.
const MAX_BINS: usize = 128;
/// The most values in a condition such as `(Cell in {1, 2})`.
const MAX_SET: usize = 16;
/// A rule's saving counts for this much less with each unit of its size.
const SIZE_DISCOUNT: f64 = 0.96;
/// While a rule grows, what it would make worse counts for only these shares, since a further
/// condition may exclude that.
const OPTIMISM: [f64; 3] = [1.0, 0.3, 0.05];
const MAX_BACKFITS: usize = 3;
/// A saving below this share of the cost is rounding.
const NEGLIGIBLE: f64 = 1e-6;

/// A state, and what each action costs there.
pub(in crate::search) struct Example {
    pub state: Vec<f64>,
    /// `None` for an action that fails, so that the next rule is tried.
    pub costs: Vec<Option<f64>>,
    /// The cost if every action that is tried fails.
    pub idle_cost: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::search) struct Rule {
    conditions: Vec<Condition>,
    action: usize,
}

impl Rule {
    fn cost(&self, example: &Example) -> Option<f64> {
        example.costs[self.action]
            .filter(|_| self.conditions.iter().all(|it| it.holds(&example.state)))
    }

    fn size(&self) -> usize {
        self.conditions.iter().map(Condition::size).sum()
    }
}

/// Rules of which the first that applies is taken, and an action for when none does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::search) struct DecisionList {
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
            let conditions = rule.conditions.iter().map(|it| observed.node(it));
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

/// A feature's values, in bins.
struct Histogram {
    feature: Feature,
    kind: MeasureKind,
    /// The least and the greatest value in each bin, in order.
    bins: Vec<[f64; 2]>,
    /// The bin of each example.
    bin_of: Vec<usize>,
}

impl Histogram {
    fn new(feature: Feature, kind: MeasureKind, examples: &[Example]) -> Self {
        let own: Vec<_> = examples.iter().map(|it| feature.value(&it.state)).collect();
        let mut values = own.clone();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let width = if kind == MeasureKind::Real {
            values.len().div_ceil(MAX_BINS).max(1)
        } else {
            1
        };
        let bins: Vec<_> = values
            .chunks(width)
            .map(|it| [it[0], it[it.len() - 1]])
            .collect();
        let bin_of = own
            .iter()
            .map(|&value| bins.partition_point(|it| it[1] < value))
            .collect();
        Self {
            feature,
            kind,
            bins,
            bin_of,
        }
    }

    /// The test that keeps the most of the `savings`, which are by bin, and how much that is after
    /// the discount for its size.
    fn best_test(&self, savings: &[f64]) -> Option<(f64, Test)> {
        let (total, mut best) = (savings.iter().sum::<f64>(), None::<(f64, Test)>);
        let mut offer = |saving: f64, test: &dyn Fn() -> Test| {
            if best
                .as_ref()
                .is_none_or(|(most, _)| saving > most + NEGLIGIBLE * most.abs())
            {
                best = Some((saving, test()));
            }
        };
        let mut below = 0.0;
        for (bin, pair) in self
            .bins
            .windows(2)
            .enumerate()
            .filter(|_| self.kind != MeasureKind::Category)
        {
            below += savings[bin];
            let threshold = || short_number_between(pair[0][1], pair[1][0]);
            offer(below, &|| Test::Below(threshold()));
            offer(total - below, &|| Test::Above(threshold()));
        }
        if matches!(self.kind, MeasureKind::Whole | MeasureKind::Category) {
            for (&[value, _], saving) in self.bins.iter().zip(savings) {
                offer(*saving, &|| Test::In(vec![value]));
                offer(total - saving, &|| Test::Not(value));
            }
            let gaining: Vec<_> = (0..savings.len())
                .filter(|&bin| savings[bin] > 0.0)
                .collect();
            if (2..=MAX_SET).contains(&gaining.len()) && matches!(self.feature, Feature::Measure(_))
            {
                let saving: f64 = gaining.iter().map(|&bin| savings[bin]).sum();
                let set = || Test::In(gaining.iter().map(|&bin| self.bins[bin][0]).collect());
                offer(discounted(saving, gaining.len() / 2), &set);
            }
        }
        let extra_size = if matches!(self.feature, Feature::Difference(..)) {
            2
        } else {
            0
        };
        best.map(|(saving, test)| (discounted(saving, extra_size), test))
    }
}

fn discounted(saving: f64, size: usize) -> f64 {
    saving - saving.abs() * (1.0 - libm::pow(SIZE_DISCOUNT, size as f64))
}

pub(in crate::search) struct Fitter<'a> {
    examples: &'a [Example],
    histograms: Vec<Histogram>,
    /// How much each example counts.
    pub weights: Vec<f64>,
    /// The share of the cost that a further rule has to save.
    pub least_gain: f64,
}

impl<'a> Fitter<'a> {
    /// The examples' states must be finite. All begin with the weight 0.
    pub fn new(examples: &'a [Example], observed: &Observed) -> Self {
        let features = [observed.measures(), observed.differences()].concat();
        let histogram = |feature| Some(Histogram::new(feature, observed.kind(feature)?, examples));
        Self {
            examples,
            histograms: features.into_iter().filter_map(histogram).collect(),
            weights: vec![0.0; examples.len()],
            least_gain: NEGLIGIBLE,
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
            while list.rules.len() < max_rules && self.insert_best_rule(&mut list) {
                lists.push(list.clone());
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
            if self.cost(&list) >= before * (1.0 - NEGLIGIBLE) {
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
                for optimism in OPTIMISM {
                    if let Some((saving, conditions)) = self.grow(savings.clone(), optimism, most) {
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

    /// Adds conditions greedily, to keep examples with a positive saving and shed the others. Returns
    /// the best conjunction on the way with its discounted saving, if that is above `to_beat`.
    fn grow(
        &self,
        mut savings: Vec<(usize, f64)>,
        optimism: f64,
        mut to_beat: f64,
    ) -> Option<(f64, Vec<Condition>)> {
        let (mut conditions, mut best) = (Vec::new(), None);
        loop {
            let size = conditions.iter().map(Condition::size).sum();
            let saving = discounted(savings.iter().map(|it| it.1).sum(), size);
            if saving > to_beat {
                (to_beat, best) = (saving, Some((saving, conditions.clone())));
            }
            let at_most = discounted(savings.iter().map(|it| it.1.max(0.0)).sum(), size + 1);
            if at_most <= to_beat || conditions.len() == MAX_CONDITIONS {
                return best;
            }
            // The last condition has to shed all that it can.
            let optimism = if conditions.len() + 1 == MAX_CONDITIONS {
                1.0
            } else {
                optimism
            };
            let Some(next) = self
                .best_condition(&savings, optimism)
                .or_else(|| self.best_condition(&savings, 1.0))
            else {
                return best;
            };
            savings.retain(|&(index, _)| next.holds(&self.examples[index].state));
            conditions.push(next);
        }
    }

    /// The best condition, unless that sheds no example.
    fn best_condition(&self, savings: &[(usize, f64)], optimism: f64) -> Option<Condition> {
        let mut best: Option<(f64, Condition)> = None;
        for histogram in &self.histograms {
            let mut by_bin = vec![0.0; histogram.bins.len()];
            for &(index, saving) in savings {
                by_bin[histogram.bin_of[index]] += saving.max(saving * optimism);
            }
            if let Some((saving, test)) = histogram.best_test(&by_bin)
                && best.as_ref().is_none_or(|(most, _)| saving > *most)
            {
                best = Some((
                    saving,
                    Condition {
                        feature: histogram.feature,
                        test,
                    },
                ));
            }
        }
        let sheds = |it: &Condition| {
            savings
                .iter()
                .any(|&(index, _)| !it.holds(&self.examples[index].state))
        };
        best.map(|(_, condition)| condition).filter(sheds)
    }
}
