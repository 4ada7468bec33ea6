//! Hill-climbing on stored states, in each of which every action has a known regret.
//!
//! A regret is that of one step, after which the incumbent plays on. Waiting once may cost nothing where waiting for ever loses
//! the game. So each choice that differs from the incumbent's has a price, as in conservative policy iteration (Kakade and Langford,
//! 2002), and there is one climb for each of several prices.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_play::Probe;
use niwaki_support::Deadline;

use super::mutation::Mutator;
use super::proposer::Proposer;
use crate::chance::{choose, pick};
use crate::edit::{complexity, mirror_image, rule, spliced, with_rounded_numbers};
use crate::fit::{Grower, OPTIMISM, Preview, UNSURE, VisitedStates};

/// The prices of a changed choice, as shares of the mean regret of an action.
const PRICES: [f64; 3] = [0.15, 0.5, 1.2];
/// How many edits in a row a climb makes.
const ROUNDS: usize = 3;
/// For each of those, it grows so many rules, and draws so many random edits.
const GROWN_RULES: usize = 12;
const DRAWN_EDITS: usize = 200;

/// Each unit of a tree's size has to save this share of the regret of random play.
const SIZE_PENALTY: f64 = 0.0007;

/// How much less than the best each of the game's own actions is worth in one state.
pub(crate) struct Regrets {
    pub by_action: Vec<f64>,
    /// How many steps the state stands for.
    pub weight: f64,
}

pub(crate) struct Climber<'v> {
    visited: &'v VisitedStates<'v>,
    regrets: &'v [Regrets],
    /// What each action costs in each state in the present climb, and then what one that is not known does.
    costs: Vec<f64>,
    proposer: &'v Proposer<'v>,
    mutator: Mutator<'v>,
    preview: Preview<'v>,
    grower: Grower<'v>,
}

impl<'v> Climber<'v> {
    /// The trees of `elite` lend blocks.
    pub fn new(
        visited: &'v VisitedStates<'v>,
        regrets: &'v [Regrets],
        proposer: &'v Proposer<'v>,
        elite: &'v [Tree],
    ) -> Self {
        let mutator = Mutator {
            has_handicaps: false,
            vocabulary: proposer.vocabulary,
            settings: proposer.settings,
            donors: &[],
            elite,
            visited: Some(visited),
        };
        let grower = Grower::new(
            visited.states.iter().collect(),
            visited.features.concat(),
            &visited.observed,
        );
        Self {
            visited,
            regrets,
            costs: Vec::new(),
            proposer,
            mutator,
            preview: Preview::new(visited),
            grower,
        }
    }

    pub fn work(&self) -> usize {
        self.preview.work + self.grower.work.get()
    }

    fn cost(&self, state: usize, action: u8) -> f64 {
        let known = self.visited.actions.direct;
        self.costs[state * (known + 1) + usize::from(action).min(known)]
    }

    /// The total cost of a tree, and its choices.
    fn judge(&mut self, tree: &Tree) -> (f64, Vec<u8>) {
        let blocks = self.preview.blocks(tree);
        let choices = self.preview.choices(&blocks);
        (
            choices
                .iter()
                .enumerate()
                .map(|(state, &it)| self.cost(state, it))
                .sum(),
            choices,
        )
    }

    /// Up to about `count` trees of less regret for their size than `start`.
    pub fn climb(
        &mut self,
        start: &Tree,
        count: usize,
        deadline: Deadline,
        random: &mut Random,
    ) -> Vec<Tree> {
        let (blocks, mut found) = (self.preview.blocks(start), Vec::new());
        let first_choices = self.preview.choices(&blocks);
        let mean_regret = |it: &Regrets| {
            it.weight * it.by_action.iter().sum::<f64>() / (it.by_action.len() - 1) as f64
        };
        let total: f64 = self.regrets.iter().map(mean_regret).sum();
        let usual = total / self.regrets.iter().map(|it| it.weight).sum::<f64>();

        for price in PRICES {
            let price = price * usual;
            self.costs.clear();
            for (Regrets { by_action, weight }, &first) in self.regrets.iter().zip(&first_choices) {
                let worst = by_action.iter().copied().fold(0.0, f64::max);
                let costs = by_action.iter().chain([&worst]).enumerate();
                self.costs.extend(costs.map(|(action, it)| {
                    weight * (it + price * f64::from(action != usize::from(first)))
                }));
            }
            let mut tree = start.clone();
            for round in (0..ROUNDS).take_while(|_| !deadline.has_passed()) {
                let wanted =
                    count.div_ceil(PRICES.len() * if round == 0 { 2 } else { 2 * (ROUNDS - 1) });
                let best = self.best_edits(&tree, wanted, SIZE_PENALTY * total, random);
                let Some(next) = best.first() else { break };
                tree = next.clone();
                found.extend(best);
            }
        }
        found
    }

    /// The best `count` of many edits, if they save more than the `penalty` for each unit of size that they add.
    fn best_edits(
        &mut self,
        tree: &Tree,
        count: usize,
        penalty: f64,
        random: &mut Random,
    ) -> Vec<Tree> {
        let (cost, choices) = self.judge(tree);
        let mut edits = Vec::new();
        for _ in 0..GROWN_RULES {
            edits.extend(self.with_a_grown_rule(tree, random).into_iter().flatten());
        }
        edits.extend((0..DRAWN_EDITS).filter_map(|_| self.mutator.mutate(tree, random)));
        let gain = |edit: Tree| {
            let is_plain = edit
                .blocks()
                .iter()
                .all(|it| tree.blocks().contains(it) || self.preview.is_exact(it));
            let (own, choices) = is_plain.then(|| self.judge(&edit))?;
            let gain = cost - own - penalty * (complexity(&edit) as f64 - complexity(tree) as f64);
            (gain > 0.0).then_some((gain, choices, edit))
        };
        let mut better = Vec::from_iter(edits.into_iter().filter_map(gain));
        better.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tidied = better
            .into_iter()
            .filter_map(|(_, choices, it)| Some((choices, self.proposer.tidied(&it, tree)?)));
        varied(tidied, &choices, count)
    }

    /// `tree` with the best rule for a random action and place, perhaps in another's stead, and also with that rule's mirror images.
    fn with_a_grown_rule(&mut self, tree: &Tree, random: &mut Random) -> Option<Vec<Tree>> {
        let (visited, mut blocks) = (self.visited, self.preview.blocks(tree));
        let place = choose(tree.kept_blocks().len()..blocks.len(), random)?;
        let is_full = blocks.len() >= self.proposer.max_blocks();
        let replaces = place + 1 < blocks.len() && (is_full || random.chance(0.3));
        let own = tree.blocks()[place]
            .walk()
            .last()
            .filter(|_| replaces && random.chance(0.7));
        let node = own.cloned().unwrap_or_else(|| visited.action(random).0);
        let effects = &visited.effects[visited.actions.nodes.iter().position(|it| *it == node)?];
        blocks.drain(place..place + usize::from(replaces));
        let (earlier, choices) = (
            self.preview.choices(&blocks[..place]),
            self.preview.choices(&blocks),
        );
        let saving = |state: usize| {
            let is_asked =
                earlier[state] == Probe::FAILS & !UNSURE && effects[state] != Probe::FAILS;
            let saving = is_asked.then(|| {
                self.cost(state, choices[state]) - self.cost(state, effects[state] & !UNSURE)
            })?;
            (saving != 0.0).then_some((state, saving))
        };
        let savings = Vec::from_iter((0..choices.len()).filter_map(saving));
        let (_, clauses) = self
            .grower
            .grow(savings, *pick(&OPTIMISM, random), 0.0, random)?;
        let (vocabulary, mut trees) = (self.proposer.vocabulary, Vec::new());
        // The last conditions may only fit the errors of the values.
        for count in clauses.len().min(1)..=clauses.len() {
            let new = rule(
                clauses[..count]
                    .iter()
                    .map(|it| it.node(&visited.observed))
                    .collect(),
                node.clone(),
            );
            let new = with_rounded_numbers(&new.into(), 3, vocabulary)
                .root()
                .clone();
            let images = (0..2)
                .filter_map(|axis| mirror_image(&new, axis, vocabulary))
                .map(Some);
            let with_rules = |image| {
                spliced(
                    tree,
                    place..place + usize::from(replaces),
                    [Some(new.clone()), image].into_iter().flatten(),
                )
            };
            trees.extend([None].into_iter().chain(images).map(with_rules));
        }
        Some(trees)
    }
}

/// The first `count` of the edits, each after its choices, that do not mostly change the same of the `old` choices as an earlier one.
fn varied(edits: impl Iterator<Item = (Vec<u8>, Tree)>, old: &[u8], count: usize) -> Vec<Tree> {
    let differences = |a: &[u8], b: &[u8]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let mut taken: Vec<Vec<u8>> = Vec::new();
    let new = edits.filter_map(|(choices, tree)| {
        let is_new = taken
            .iter()
            .all(|it| 3 * differences(it, &choices) > differences(it, old));
        is_new.then(|| taken.push(choices)).map(|()| tree)
    });
    new.take(count).collect()
}
