//! Where actions can fail, a bare list of them is already a player: it takes the first that works.
//!
//! A good list needs several actions at once, in the right order, so edits are slow to find one. The cross-entropy method
//! (Rubinstein, 1999) learns how likely each action is to be listed, and where.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_play::Probe;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::proposer::Proposer;
use super::turn::Turn;
use crate::chance::normal;
use crate::context::Context;
use crate::edit::without_dead_code;
use crate::fit::{UNSURE, VisitedStates};

/// It applies if so many of the game's own actions can fail.
const MIN_FALLIBLE: usize = 3;
/// It has one turn, before the other emitters, with this share of the budget and at most these rounds.
const TURN_SHARE: f64 = 0.04;
const MAX_ROUNDS: usize = 500;
const OPTIMISM: f64 = 10_000.0;
/// In each round so many lists play one seed, and the entries move that share of the way toward the best quarter.
const LISTS: usize = 16;
const LEARNING_RATE: f64 = 0.12;
/// The share of its chance that an entry loses in each round, so that one which does nothing drops out.
const DECAY: f64 = 0.01;
/// The first chance of an action that can never be taken, and of one that always can.
const FIRST_CHANCES: [f64; 2] = [0.55, 0.2];
/// Chances stay within these, so that it can change its mind.
const CHANCES: [f64; 2] = [0.08, 0.95];

/// An action that lists can have.
#[derive(Serialize, Deserialize)]
struct Entry {
    action: String,
    /// How likely a list is to have it.
    chance: f64,
    /// Its usual place. A list adds standard normal noise to the places, and sorts by them.
    place: f64,
}

/// The index of each entry that a list has, with its place there.
type List = Vec<(usize, f64)>;

/// It has no entries once it has had its turn.
#[derive(Serialize, Deserialize)]
pub(crate) struct Priorities(Vec<Entry>);

impl Emitter for Priorities {
    const NAME: &str = "priorities";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        if !turn.elite.is_empty() {
            return Ok(None);
        }
        Ok(turn.survey()?.and_then(|it| Self::for_states(&it)))
    }

    fn optimism(&self, incumbent: Option<&Tree>, _: &Context) -> f64 {
        OPTIMISM * f64::from(incumbent.is_some() && !self.0.is_empty())
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (context, random) = (&mut *turn.context, &mut turn.random);
        let (proposer, mut nodes) = (Proposer::new(context), Vec::new());
        for entry in &self.0 {
            nodes.push(context.parse(&entry.action)?.root().clone());
        }
        let tree = |list: &List, context: &Context| {
            let bare = Node::Selector(list.iter().map(|it| nodes[it.0].clone()).collect()).into();
            proposer
                .completed(&context.with_kept_rules(&without_dead_code(&bare, proposer.vocabulary)))
        };
        let end = context.budget().share_spent() + TURN_SHARE;
        for _ in 0..MAX_ROUNDS {
            if context.budget().share_spent() >= end || context.budget().is_spent() {
                break;
            }
            let lists = Vec::from_iter((0..LISTS).map(|_| self.draw(random)));
            let played = lists.iter().map(|it| context.individual(tree(it, context)));
            let mut played = played.collect::<Result<Vec<_>, _>>()?;
            context.play_fresh(&mut played, 1)?;
            self.learn(played.iter().map(|it| it.guide()).zip(lists).collect());
        }
        let mut trees = Vec::new();
        for length in 2..=self.0.len().min(proposer.max_blocks() - 1) {
            for noise in [0.0, 0.5, 0.5] {
                trees.push(tree(&self.likeliest(length, noise, random), context));
            }
        }
        self.0.clear();
        trees.retain(|it| it.blocks().len() <= proposer.max_blocks());
        Ok(trees)
    }
}

fn sorted(mut list: List) -> List {
    list.sort_by(|a, b| a.1.total_cmp(&b.1));
    list
}

impl Priorities {
    /// At first, the actions that can seldom be taken come early, since the others would hide them.
    fn for_states(visited: &VisitedStates) -> Option<Self> {
        let (actions, leaves) = (&visited.actions, visited.observed.vocabulary.leaves());
        let can_fail = |&at: &usize| visited.effects[at].iter().any(|&it| it >= UNSURE);
        let entry = |at: usize| {
            let effects = &visited.effects[at];
            let possible = effects.iter().filter(|&&it| it != Probe::FAILS).count();
            let possible = possible as f64 / effects.len() as f64;
            Entry {
                action: actions.nodes[at].to_string(),
                chance: FIRST_CHANCES[0] + (FIRST_CHANCES[1] - FIRST_CHANCES[0]) * possible,
                place: 3.0 * possible,
            }
        };
        let plain =
            (0..actions.listed.len()).filter(|&at| !leaves[actions.listed[at].leaf].is_avoiding());
        ((0..actions.direct).filter(can_fail).count() >= MIN_FALLIBLE)
            .then(|| Self(plain.map(entry).collect()))
    }

    fn draw(&self, random: &mut Random) -> List {
        let drawn = |(index, entry): (usize, &Entry)| {
            (random.chance(entry.chance)).then(|| (index, entry.place + normal(random)))
        };
        sorted(self.0.iter().enumerate().filter_map(drawn).collect())
    }

    /// The list of so many of the likeliest entries, with that much `noise` in their places.
    fn likeliest(&self, length: usize, noise: f64, random: &mut Random) -> List {
        let mut entries = Vec::from_iter(self.0.iter().enumerate());
        entries.sort_by(|a, b| b.1.chance.total_cmp(&a.1.chance));
        let placed = |&(index, it): &(usize, &Entry)| (index, it.place + noise * normal(random));
        sorted(entries[..length].iter().map(placed).collect())
    }

    /// Takes lists with their scores on one seed.
    fn learn(&mut self, mut scored: Vec<(f64, List)>) {
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = &scored[..scored.len() / 4];
        for (index, entry) in self.0.iter_mut().enumerate() {
            let own = best.iter().flat_map(|it| &it.1).filter(|it| it.0 == index);
            let share = own.clone().count() as f64 / best.len() as f64;
            let shift = own.map(|it| it.1 - entry.place).sum::<f64>() / best.len() as f64;
            entry.place += 4.0 * LEARNING_RATE * shift;
            entry.chance += LEARNING_RATE * (share - entry.chance) - DECAY * entry.chance;
            entry.chance = entry.chance.clamp(CHANCES[0], CHANCES[1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_which_entries_pay_and_in_which_order() {
        let entry = |_| Entry {
            action: String::new(),
            chance: 0.5,
            place: 0.0,
        };
        let (mut all, random) = (
            Priorities((0..12).map(entry).collect()),
            &mut Random::new(1, 0),
        );
        // Each of these pays if it comes after those before it.
        let wanted = [7, 2, 9];
        let score = |list: &List| {
            let mut indices = list.iter().map(|it| it.0);
            wanted
                .iter()
                .take_while(|&&it| indices.any(|index| index == it))
                .count() as f64
        };
        for _ in 0..40 {
            let lists = (0..LISTS).map(|_| all.draw(random));
            let scored = lists
                .map(|it| (score(&it) - 0.1 * it.len() as f64, it))
                .collect();
            all.learn(scored);
        }
        let found = all.likeliest(3, 0.0, random);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.0)), wanted);
    }
}
