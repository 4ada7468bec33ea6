//! Reads what was written for a stored vocabulary in a game that declares its leaves differently now.

use crate::syntax::{Subtree, definition_text};
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

impl Vocabulary {
    /// This vocabulary, but reading trees and grammars as `stored` did. Leaves keep their numbers.
    ///
    /// Numbers without names go to the same parameters as there. Its definitions stay known, and so
    /// does an idle action that only stood for another action.
    #[must_use]
    pub fn reading_as(&self, stored: &Vocabulary) -> Self {
        let mut vocabulary = self.clone();
        for leaf in &mut vocabulary.table_mut().leaves {
            let earlier = stored.leaf(&leaf.name);
            let positions = earlier.and_then(|earlier| positions(leaf, earlier));
            leaf.positions = positions.filter(|it| !it.is_sorted()).unwrap_or_default();
        }
        // Parsing puts the numbers of their actions in today's order.
        let lacking = stored
            .user_subtrees()
            .iter()
            .cloned()
            .chain(stand_in(stored));
        let lacking = lacking.filter(|it| !self.contains(it.name()));
        let text: String = lacking.map(|it| definition_text(&it) + "\n").collect();
        vocabulary.with_definitions(&text).unwrap_or(vocabulary)
    }
}

/// For each position in a call of `earlier`, the parameter of `leaf` with the same name.
fn positions(leaf: &Leaf, earlier: &Leaf) -> Option<Vec<usize>> {
    let index = |position| {
        let name = earlier.parameters.get(earlier.parameter_at(position))?;
        leaf.parameter_index(name)
    };
    (0..leaf.parameters.len()).map(index).collect()
}

/// In protocol 1 the idle action was the program's first, with the numbers nearest to 0. If that had
/// numbers, the vocabulary had a leaf for it that the program did not know.
fn stand_in(stored: &Vocabulary) -> Option<Subtree> {
    let idle = stored.idle().filter(|_| stored.binding().is_program())?;
    let mut leaves = stored.leaves().iter();
    let first = leaves.find(|it| it.kind == LeafKind::Action && it.name != idle.name)?;
    let numbers = first.spans.iter().map(|span| span.nearest(0.0).into());
    let call = first.node(numbers.collect());
    let is_stand_in = idle.meaning == format!("{}, with the numbers nearest to 0", first.name);
    is_stand_in.then(|| Subtree::new(&idle.name, &idle.meaning, vec![call]))
}
