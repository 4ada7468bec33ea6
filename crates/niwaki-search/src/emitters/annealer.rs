//! Simulated annealing of a list of rules on stored states, in each of which every action has a known regret.
//!
//! A regret is that of one step, after which good play goes on. Waiting once may cost nothing where waiting for ever loses
//! the game. So each choice that differs from the first tree's has a price, as in conservative policy iteration (Kakade and
//! Langford, 2002).

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;

use super::rule_parts::{PartId, Parts};
use crate::chance::{choose, choose_weighted, pick};
use crate::edit::{differing, rule};
use crate::fit::{StateSet, VisitedStates};

/// The first temperature, as a share of the regret of random play.
const TEMPERATURE: f32 = 0.001;

const MAX_CONDITIONS: usize = 3;
/// The columns that a rule's parts have in one line.
const LINE_WIDTH: usize = 85;

/// How much less than the best each of the game's own actions is worth in one state.
pub(crate) struct Regrets {
    pub by_action: Vec<f32>,
    /// How many steps the state stands for.
    pub weight: f32,
}

/// What one run of annealing minimises.
#[derive(Clone, Copy)]
pub(crate) struct Objective {
    /// The price of a changed choice, as a share of the mean regret of an action. New rules cost more with it too.
    pub price: f32,
    /// Regrets are raised to this power. With less than 1, small ones count for more.
    pub power: f32,
    /// What each unit of size costs, as a share of the regret of random play.
    pub penalty: f32,
    /// Whether new rules may follow paths.
    pub has_paths: bool,
}

#[derive(Clone, PartialEq)]
struct Rule {
    conditions: Vec<PartId>,
    action: PartId,
    /// The axis along which its mirror image follows it.
    mirror: Option<usize>,
}

#[derive(Clone, Copy)]
enum Edit {
    InsertRule,
    RemoveRule,
    MoveRule,
    ReplaceAction,
    ToggleMirror,
    AddCondition,
    RemoveCondition,
    ReplaceCondition,
    VaryCondition,
}

/// How likely each edit is, relative to the others.
const EDIT_WEIGHTS: [(Edit, usize); 9] = [
    (Edit::InsertRule, 6),
    (Edit::RemoveRule, 1),
    (Edit::MoveRule, 1),
    (Edit::ReplaceAction, 1),
    (Edit::ToggleMirror, 1),
    (Edit::AddCondition, 3),
    (Edit::RemoveCondition, 1),
    (Edit::ReplaceCondition, 2),
    (Edit::VaryCondition, 4),
];

pub(crate) struct Annealer<'v> {
    visited: &'v VisitedStates<'v>,
    regrets: &'v [Regrets],
    parts: Parts<'v>,
    /// The tree whose root and kept rules every result has.
    tree: &'v Tree,
    /// The states that its kept rules leave.
    free_states: StateSet,
    /// The rules of the tree that is being improved. They cost nothing, so none is dropped for its size.
    given_rules: Vec<Rule>,
    /// The index of the idle action, or that past the last if it is none of the game's own.
    idle: usize,
    /// The axes along which the player moves.
    axes: Vec<usize>,
    max_blocks: usize,
    /// How many lists it has judged.
    judged: usize,
}

impl<'v> Annealer<'v> {
    pub fn new(
        visited: &'v VisitedStates<'v>,
        regrets: &'v [Regrets],
        tree: &'v Tree,
        original: Option<&Tree>,
        max_blocks: usize,
    ) -> Self {
        let (vocabulary, actions) = (visited.observed.vocabulary, &visited.actions);
        let (mut parts, mut free_states) = (Parts::new(visited), StateSet::of(regrets, |_| true));
        for block in tree.kept_blocks() {
            let kept = parts.action(block);
            parts.all[kept]
                .effects
                .iter()
                .for_each(|it| free_states.update(&it.1, |own, other| own & !other));
        }
        let is_idle = |it: &Node| {
            vocabulary
                .idle()
                .is_some_and(|idle| *it == Node::named(idle.name()))
        };
        let moves = vocabulary.world().map_or(&[][..], |it| &it.moves);
        let mut annealer = Self {
            visited,
            regrets,
            parts,
            tree,
            free_states,
            given_rules: Vec::new(),
            idle: actions.nodes[..actions.direct]
                .iter()
                .position(is_idle)
                .unwrap_or(actions.direct),
            axes: (0..2)
                .filter(|&axis| moves.iter().any(|it| it.by[axis] != 0.0))
                .collect(),
            max_blocks: max_blocks.saturating_sub(tree.kept_blocks().len()),
            judged: 0,
        };
        annealer.given_rules = original.map_or(Vec::new(), |it| annealer.rules_of(it));
        annealer
    }

    /// How often a state has been looked at, where a word of them counts as one.
    pub fn work(&self) -> usize {
        self.parts.work() + self.judged * self.regrets.len()
    }

    /// The best tree that it comes upon in that many edits. It begins with the rules of a `draft`, or else with
    /// those that prices refer to: its tree's or, if there is no price, none.
    pub fn anneal(
        &mut self,
        draft: Option<&Tree>,
        objective: Objective,
        edits: usize,
        random: &mut Random,
    ) -> Tree {
        self.parts.has_paths = objective.has_paths;
        let mut rules = if objective.price == 0.0 {
            Vec::new()
        } else {
            self.rules_of(self.tree)
        };
        let mut choices = self.no_choices();
        self.choose(&rules, &mut choices);
        let (costs, mut new_choices) = (self.costs(objective, &choices), choices.clone());
        let most_blocks = self.max_blocks.max(self.count_blocks(&rules));
        let (first, surcharge) = (rules.clone(), objective.price);
        if let Some(draft) = draft {
            rules = self.rules_of(draft);
            self.choose(&rules, &mut choices);
        }
        let (mut cost, mut best, mut size) = (
            0.0,
            (0.0, rules.clone()),
            self.size(&rules, &first, surcharge),
        );

        for edit in 0..edits {
            let Some(new) = self
                .edited(&rules, random)
                .filter(|it| self.count_blocks(it) <= most_blocks)
            else {
                continue;
            };
            self.choose(&new, &mut new_choices);
            let new_size = self.size(&new, &first, surcharge);
            let rise =
                excess(&new_choices, &choices, &costs) + objective.penalty * (new_size - size);
            let temperature = TEMPERATURE * (1.0 - edit as f32 / edits as f32);
            if rise < -temperature * libm::logf(random.uniform() as f32) {
                (size, rules, cost) = (new_size, new, cost + rise);
                std::mem::swap(&mut choices, &mut new_choices);
                if cost < best.0 {
                    best = (cost, rules.clone());
                }
            }
        }
        self.judged += edits;
        self.tree_of(&best.1)
    }

    /// Up to `count` trees that differ from its own by one edit, and gain most. No two change mostly the same choices.
    pub fn best_edits(
        &mut self,
        objective: Objective,
        edits: usize,
        count: usize,
        random: &mut Random,
    ) -> Vec<Tree> {
        let (first, mut choices) = (self.rules_of(self.tree), self.no_choices());
        self.choose(&first, &mut choices);
        let (costs, mut new_choices) = (self.costs(objective, &choices), self.no_choices());
        let (most_blocks, first_size) = (
            self.max_blocks.max(self.count_blocks(&first)),
            self.size(&first, &first, 0.0),
        );
        // Each has its rise in cost, and the states whose choice it changes.
        let mut best: Vec<(f32, Vec<Rule>, StateSet)> = Vec::new();
        for _ in 0..edits {
            // A good edit is refined, for as long as it stays one rule.
            let parent = choose(&best[..], random)
                .filter(|_| random.chance(0.5))
                .map_or(&first, |it| &it.1);

            let Some(new) = self.edited(parent, random).filter(|it| {
                self.count_blocks(it) <= most_blocks
                    && differing(&first, it).iter().all(|it| it.len() <= 1)
            }) else {
                continue;
            };
            self.choose(&new, &mut new_choices);
            let rise = excess(&new_choices, &choices, &costs)
                + objective.penalty * (self.size(&new, &first, 0.0) - first_size);
            if rise >= best.get(count - 1).map_or(0.0, |it| it.0) {
                continue;
            }
            let mut changed = StateSet::none(self.regrets.len());
            for (new, old) in new_choices.iter().zip(&choices) {
                changed
                    .0
                    .iter_mut()
                    .zip(new.0.iter().zip(&old.0))
                    .for_each(|(own, (new, old))| *own |= new ^ old);
            }
            if best.iter().all(|it| it.0 > rise || !it.2.is_like(&changed)) {
                best.retain(|it| !it.2.is_like(&changed));
                best.insert(
                    best.partition_point(|it| it.0 <= rise),
                    (rise, new, changed),
                );
                best.truncate(count);
            }
        }
        self.judged += edits;
        best.iter().map(|it| self.tree_of(&it.1)).collect()
    }

    fn no_choices(&self) -> Vec<StateSet> {
        vec![StateSet::none(self.regrets.len()); self.visited.actions.direct + 1]
    }

    /// What each action costs in each state, and then what any other does. Random play costs 1 in all.
    fn costs(
        &self,
        Objective { price, power, .. }: Objective,
        first_choices: &[StateSet],
    ) -> Vec<Vec<f32>> {
        let regret = |state: &Regrets, action: usize| {
            let worst = || state.by_action.iter().copied().fold(0.0, f32::max);
            state.weight
                * libm::powf(
                    state.by_action.get(action).copied().unwrap_or_else(worst),
                    power,
                )
        };
        let of_action = |action| Vec::from_iter(self.regrets.iter().map(|it| regret(it, action)));
        let mut costs = Vec::from_iter((0..first_choices.len()).map(of_action));
        let direct = &costs[..costs.len() - 1];
        let random_play =
            (direct.iter().flatten().sum::<f32>() / direct.len() as f32).max(f32::MIN_POSITIVE);
        let price = price / self.regrets.iter().map(|it| it.weight).sum::<f32>();
        for (costs, first) in costs.iter_mut().zip(first_choices) {
            for (state, cost) in costs.iter_mut().enumerate() {
                *cost = *cost / random_play
                    + price * self.regrets[state].weight * f32::from(!first.contains(state));
            }
        }
        costs
    }

    /// Fills `choices` with the states in which the rules take each action.
    fn choose(&mut self, rules: &[Rule], choices: &mut [StateSet]) {
        choices.iter_mut().for_each(|it| it.0.fill(0));
        let (mut left, mut applies) = (self.free_states.clone(), self.free_states.clone());
        for rule in rules {
            let image = self.image(rule);
            for rule in [rule].into_iter().chain(&image) {
                applies.0.copy_from_slice(&left.0);
                for &condition in &rule.conditions {
                    applies.update(&self.parts.all[condition].holds, |own, other| own & other);
                }
                for (action, states) in &self.parts.all[rule.action].effects {
                    let words = choices[*action].0.iter_mut().zip(&mut left.0);
                    for ((chosen, left), (applies, acts)) in
                        words.zip(applies.0.iter().zip(&states.0))
                    {
                        (*chosen, *left) = (*chosen | applies & acts, *left & !(applies & acts));
                    }
                }
            }
        }
        choices[self.idle].update(&left, |own, other| own | other);
    }

    fn image(&mut self, rule: &Rule) -> Option<Rule> {
        let axis = rule.mirror?;
        let conditions = rule
            .conditions
            .iter()
            .map(|&it| self.parts.image(it, axis))
            .collect();
        Some(Rule {
            conditions,
            action: self.parts.image(rule.action, axis),
            mirror: None,
        })
    }

    /// A mirror image adds little to read. A rule that is none of the `first` has a surcharge.
    fn size(&self, rules: &[Rule], first: &[Rule], surcharge: f32) -> f32 {
        let of_rule = |rule: &Rule| {
            let parts = rule.conditions.iter().chain([&rule.action]);
            let size = parts.map(|&it| self.parts.all[it].size).sum::<f32>()
                + f32::from(rule.mirror.is_some());
            size * (1.0 + surcharge * f32::from(!first.contains(rule)))
        };
        rules
            .iter()
            .filter(|it| !self.given_rules.contains(it))
            .map(of_rule)
            .sum()
    }

    fn count_blocks(&self, rules: &[Rule]) -> usize {
        1 + rules.len() + rules.iter().filter(|it| it.mirror.is_some()).count()
    }

    /// `None` if the edit that is drawn does not apply.
    fn edited(&mut self, rules: &[Rule], random: &mut Random) -> Option<Vec<Rule>> {
        let (mut rules, parts) = (rules.to_vec(), &mut self.parts);
        let edit = choose_weighted(EDIT_WEIGHTS, random).filter(|_| !rules.is_empty());
        let mut at = random.below(rules.len().max(1));
        let condition = rules
            .get(at)
            .and_then(|it| choose(0..it.conditions.len(), random));
        let axis = choose(&self.axes[..], random).copied();
        match edit.unwrap_or(Edit::InsertRule) {
            Edit::InsertRule => {
                let conditions = (0..*pick(&[0, 1, 1, 1, 2], random))
                    .filter_map(|_| parts.random_condition(random));
                let new = Rule {
                    conditions: conditions.collect(),
                    action: parts.random_action(random),
                    mirror: axis.filter(|_| random.chance(0.4)),
                };
                if !rules.is_empty() && random.chance(0.2) {
                    rules.remove(at);
                }
                at = random.below(rules.len() + 1);
                rules.insert(at, new);
            }
            Edit::RemoveRule => {
                rules.remove(at);
                return Some(rules);
            }
            Edit::MoveRule => {
                let moved = rules.remove(at);
                rules.insert(random.below(rules.len() + 1), moved);
                return Some(rules);
            }
            Edit::ReplaceAction => rules[at].action = parts.random_action(random),
            Edit::ToggleMirror => rules[at].mirror = axis.filter(|_| rules[at].mirror.is_none()),
            Edit::AddCondition => rules[at].conditions.push(parts.random_condition(random)?),
            Edit::RemoveCondition => drop(rules[at].conditions.remove(condition?)),
            Edit::ReplaceCondition => {
                rules[at].conditions[condition?] = parts.random_condition(random)?
            }
            Edit::VaryCondition => {
                rules[at].conditions[condition?] =
                    parts.variant(rules[at].conditions[condition?], random)?
            }
        }
        let fits = |rule: &Rule, parts: &Parts| {
            let widths = rule
                .conditions
                .iter()
                .chain([&rule.action])
                .map(|&it| parts.all[it].width + 1);
            rule.conditions.len() <= MAX_CONDITIONS && widths.sum::<usize>() <= LINE_WIDTH + 1
        };
        let image = self.image(&rules[at]);
        (fits(&rules[at], &self.parts) && image.is_none_or(|it| fits(&it, &self.parts)))
            .then_some(rules)
    }

    /// The blocks of a tree that may change. Those that it cannot take apart become actions.
    fn rules_of(&mut self, tree: &Tree) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        for block in &tree.blocks()[tree.kept_blocks().len()..] {
            let steps = match block {
                Node::Sequence(steps) if !steps.is_empty() => &steps[..],
                _ => std::slice::from_ref(block),
            };
            let conditions = Vec::from_iter(
                steps[..steps.len() - 1]
                    .iter()
                    .map_while(|it| self.parts.condition(it)),
            );
            let action = self.parts.action(&match &steps[conditions.len()..] {
                [only] => only.clone(),
                several => Node::Sequence(several.to_vec()),
            });
            let new = Rule {
                conditions,
                action,
                mirror: None,
            };
            let last = rules.last().filter(|it| it.mirror.is_none());
            let pairs = Vec::from_iter(self.axes.iter().filter_map(|&axis| {
                Some(Rule {
                    mirror: Some(axis),
                    ..last?.clone()
                })
            }));
            match pairs
                .into_iter()
                .find(|it| self.image(it).as_ref() == Some(&new))
            {
                Some(pair) => *rules.last_mut().expect("the pair is made of it") = pair,
                None => rules.push(new),
            }
        }
        rules.pop_if(|it| {
            it.conditions.is_empty()
                && it.action == self.idle
                && self.idle < self.visited.actions.direct
        });
        rules
    }

    fn tree_of(&mut self, rules: &[Rule]) -> Tree {
        let mut blocks = self.tree.kept_blocks().to_vec();
        for first in rules {
            for one in [first.clone()].into_iter().chain(self.image(first)) {
                let node = |&it: &PartId| self.parts.all[it].node.clone();
                blocks.push(rule(
                    one.conditions.iter().map(node).collect(),
                    node(&one.action),
                ));
            }
        }
        let actions = &self.visited.actions;
        blocks.extend(actions.nodes[..actions.direct].get(self.idle).cloned());
        self.tree.with_blocks(blocks)
    }
}

/// How much more the `new` choices cost than the `old`.
fn excess(new: &[StateSet], old: &[StateSet], costs: &[Vec<f32>]) -> f32 {
    new.iter()
        .zip(old)
        .zip(costs)
        .map(|((new, old), costs)| new.excess_over(old, costs))
        .sum()
}
