//! The actions that rules can have.

use niwaki_bt::{Binding, Leaf, Node, Tree, Vocabulary};
use niwaki_ge::Random;
use niwaki_play::TakenAction;
use niwaki_sight::Goal;

use crate::edit::usable_actions;

/// An action with whole numbers is listed with each combination of them, if there are no more than these.
const MAX_COMBINATIONS: usize = 32;
/// The most actions that are listed. An index then leaves a bit of its byte free.
const MAX_LISTED: usize = 120;
/// How many paths that avoid something are listed at a time, besides those that a tree has.
const AVOIDING_PATHS: usize = 6;

/// The actions that new rules can have.
pub(crate) fn useful_actions(vocabulary: &Vocabulary) -> Vec<&Leaf> {
    let mut actions: Vec<_> = usable_actions(vocabulary).collect();
    // An idle leaf that is added to a game's own actions comes last, and only repeats one of them.
    let others_cover_idle = actions.iter().any(|it| !it.spans().is_empty())
        || actions.iter().rev().skip(1).all(|it| it.can_fail());
    let is_added = match vocabulary.binding() {
        Binding::Program => actions.len() == 2,
        _ => actions.len() > 1 && actions.last().copied() == vocabulary.idle(),
    };
    actions.retain(|&action| !(is_added && others_cover_idle && Some(action) == vocabulary.idle()));
    actions
}

/// Whether an action follows a path, and so comes to one of the game's moves.
pub(crate) fn is_path(leaf: &Leaf) -> bool {
    leaf.command().is_some_and(|it| it.path.is_some())
}

/// Each combination of an action's numbers, unless there are too many.
fn combinations(leaf: &Leaf) -> Option<Vec<Vec<f64>>> {
    leaf.spans()
        .iter()
        .try_fold(vec![Vec::new()], |all: Vec<Vec<f64>>, span| {
            let count = Some(span.high - span.low + 1.0)
                .filter(|it| span.is_whole && it * all.len() as f64 <= MAX_COMBINATIONS as f64)?;
            let longer = |first: &Vec<f64>| {
                Vec::from_iter(
                    (0..count as u32).map(|at| [&first[..], &[span.low + f64::from(at)]].concat()),
                )
            };
            Some(all.iter().flat_map(longer).collect())
        })
}

/// A game's actions, as far as they can be listed with their numbers.
#[derive(Clone)]
pub(crate) struct Actions<'a> {
    /// The game's own, and then the paths.
    pub listed: Vec<TakenAction>,
    /// The node of each.
    pub nodes: Vec<Node>,
    /// How many are the game's own.
    pub direct: usize,
    /// How many are those, or paths that lead to a place and avoid nothing. They come first, and are the same for every tree.
    pub valued: usize,
    /// Those with real numbers, or too many whole ones.
    pub unlisted: Vec<&'a Leaf>,
}

impl<'a> Actions<'a> {
    /// The game's own actions, without paths.
    pub fn direct(vocabulary: &'a Vocabulary) -> Self {
        let mut all = Self {
            listed: Vec::new(),
            nodes: Vec::new(),
            direct: 0,
            valued: 0,
            unlisted: Vec::new(),
        };
        for leaf in useful_actions(vocabulary)
            .into_iter()
            .filter(|it| !is_path(it))
        {
            match combinations(leaf).filter(|it| all.listed.len() + it.len() <= MAX_LISTED) {
                Some(each) => each
                    .into_iter()
                    .for_each(|it| all.push(leaf, it, vocabulary)),
                None => all.unlisted.push(leaf),
            }
        }
        (all.direct, all.valued) = (all.listed.len(), all.listed.len());
        all
    }

    /// Those and the paths. Of the many that avoid something, it has the ones in `tree` and a few others.
    pub fn with_paths(vocabulary: &'a Vocabulary, tree: &Tree, random: &mut Random) -> Self {
        let mut all = Self::direct(vocabulary);
        let is_used = |leaf: &Leaf| tree.root().walk().any(|it| it.name() == Some(leaf.name()));
        let paths = vocabulary.leaves().iter().filter(|it| is_path(it));
        let (mut plain, mut avoiding): (Vec<_>, Vec<_>) =
            paths.partition(|it| !it.is_avoiding() || is_used(it));
        // A goal that the tree has is the likeliest to need a detour.
        let goal = |leaf: &Leaf| Some(leaf.command()?.path?.0);
        let goals = Vec::from_iter(plain.iter().filter(|it| is_used(it)).map(|it| goal(it)));
        let is_valued = |it: &Leaf| !it.is_avoiding() && !matches!(goal(it), Some(Goal::Flee(_)));
        plain.sort_by_key(|it| !is_valued(it));
        all.valued = MAX_LISTED.min(all.direct + plain.iter().filter(|it| is_valued(it)).count());
        random.shuffle(&mut avoiding);
        avoiding.sort_by_cached_key(|it| !goals.contains(&goal(it)) && random.chance(0.9));
        avoiding.truncate(AVOIDING_PATHS);
        for leaf in [plain, avoiding]
            .concat()
            .into_iter()
            .take(MAX_LISTED - all.direct)
        {
            all.push(leaf, Vec::new(), vocabulary);
        }
        all
    }

    fn push(&mut self, leaf: &Leaf, numbers: Vec<f64>, vocabulary: &Vocabulary) {
        self.nodes
            .push(leaf.node(numbers.iter().map(|&it| it.into()).collect()));
        self.listed.push(TakenAction::new(
            vocabulary.leaf_index(leaf.name()).unwrap_or_default(),
            numbers,
        ));
    }

    /// The index of a leaf without numbers.
    pub fn index_of_leaf(&self, leaf: usize) -> Option<usize> {
        self.listed
            .iter()
            .position(|it| it.leaf == leaf && it.numbers.is_empty())
    }
}
