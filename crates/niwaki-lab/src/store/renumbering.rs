//! Fits a checkpoint to a game that has the run's leaves in another order.
//!
//! Trees and grammars name their leaves, so [`Vocabulary::reading_as`] is all that they need. This
//! file is for the parts that hold a leaf or a measure by its number.

use niwaki_bt::{Leaf, Vocabulary};
use niwaki_search::Trait;
use serde::Deserialize;

use crate::store::Checkpoint;

/// The part of the memetic search's state that lists measures and numbers in the game's order. The
/// search goes on from its best trees without it.
const ORDERED_SEARCH_STATE: &str = "emitters";

impl Checkpoint {
    /// Makes `game` the vocabulary that the checkpoint's numbers refer to.
    pub fn renumber(&mut self, game: &Vocabulary) {
        let stored = self.leaves.replace(game.clone());
        let Some(stored) = stored.filter(|stored| !is_numbered_alike(stored, game)) else {
            return;
        };
        // Only the idle action may have another name.
        let idle = game.idle().and_then(|it| game.leaf_index(it.name()));
        let renumber = |leaf: &mut usize| {
            let name = stored.leaves().get(*leaf).map_or("", Leaf::name);
            *leaf = game.leaf_index(name).or(idle).unwrap_or(*leaf);
        };

        let aims = self.aims.traits_mut();
        aims.filter_map(Trait::leaf_mut).for_each(renumber);
        if let Ok(mut traits) = Vec::<Trait>::deserialize(&self.search["traits"]) {
            let leaves = traits.iter_mut().filter_map(Trait::leaf_mut);
            leaves.for_each(renumber);
            self.search["traits"] = serde_json::json!(traits);
        }
        if let Some(state) = self.search.as_object_mut() {
            state.shift_remove(ORDERED_SEARCH_STATE);
        }

        let examples = self.imitation.iter_mut();
        for row in examples.flat_map(|it| &mut it.held_out.rows) {
            let action = &mut row.action;
            let before = stored.leaves().get(action.leaf);
            renumber(&mut action.leaf);
            row.failed.iter_mut().for_each(renumber);
            let both = before.zip(game.leaves().get(action.leaf));
            if let Some(places) = both.and_then(|(before, now)| places(before, now)) {
                let numbers = places.iter().filter_map(|&at| action.numbers.get(at));
                action.numbers = numbers.copied().collect();
            }
        }
    }
}

/// Whether leaves, their parameters and measures are in the same order.
fn is_numbered_alike(a: &Vocabulary, b: &Vocabulary) -> bool {
    // A leaf or a measure that has been renamed is still found by its earlier name.
    let is_in_place = |(index, leaf): (usize, &Leaf)| {
        b.leaf_index(leaf.name()) == Some(index)
            && places(leaf, &b.leaves()[index]).is_none_or(|it| it.is_sorted())
    };
    let mut measures = a.measures().iter().enumerate();
    a.leaves().iter().enumerate().all(is_in_place)
        && measures.all(|(index, (name, _))| b.measure_index(name) == Some(index))
}

/// For each parameter of `now`, its place in `before`. `None` if they have other names.
fn places(before: &Leaf, now: &Leaf) -> Option<Vec<usize>> {
    let place = |name| before.parameters().iter().position(|it| it == name);
    now.parameters().iter().map(place).collect()
}
