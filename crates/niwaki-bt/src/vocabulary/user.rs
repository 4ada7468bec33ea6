//! Sub-trees that a user defines, on top of those of the game.

use std::collections::HashMap;

use super::{Entry, key};
use crate::{CompileError, ParseError, Subtree, Vocabulary, notation};

impl Vocabulary {
    /// This vocabulary with a user's file of `define Name "meaning" { node }`, in any order.
    ///
    /// Leaves keep their numbers. A tree that is read against the result takes copies of the
    /// definitions that it uses. A later definition, here or in a tree, replaces a user's earlier
    /// one wherever that is used; none can replace a name of the game's.
    pub fn with_definitions(&self, text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        Ok(notation::read_user_file(text, self, false)?.1)
    }

    pub(crate) fn user_subtrees(&self) -> &[Subtree] {
        &self.subtrees()[self.0.game_subtrees..]
    }

    pub(crate) fn user_subtree(&self, name: &str) -> Option<&Subtree> {
        match self.entry(name)? {
            Entry::Subtree(index) if index >= self.0.game_subtrees => Some(&self.subtrees()[index]),
            _ => None,
        }
    }

    /// With an empty sub-tree for each name that is free, so that it can be used before it is read.
    pub(crate) fn with_placeholders(&self, names: &[&str]) -> Self {
        let mut vocabulary = self.clone();
        for name in names {
            let entry = Entry::Subtree(vocabulary.subtrees().len());
            if vocabulary.declare(name, entry).is_ok() {
                let placeholder = Subtree::new(name, "", Vec::new());
                vocabulary.table_mut().subtrees.push(placeholder);
            }
        }
        vocabulary
    }

    /// Adds or replaces sub-trees of the user's. An error comes with the name of the one at fault.
    pub(crate) fn with_user_subtrees(
        &self,
        added: &[Subtree],
    ) -> Result<Self, (String, CompileError)> {
        let all = || self.user_subtrees().iter().chain(added);
        let latest: HashMap<_, _> = all().map(|one| (key(&one.name), one)).collect();
        let find = |name: &str| latest.get(&key(name)).copied();
        let wanted = all().filter_map(|one| find(&one.name)).collect();
        let ordered = dependencies_first(wanted, find).map_err(|culprit| {
            let name = culprit.name.clone();
            (name.clone(), CompileError::Recursive { name })
        })?;

        let mut vocabulary = self.clone();
        let table = vocabulary.table_mut();
        for subtree in table.subtrees.drain(table.game_subtrees..) {
            table.by_key.remove(&key(&subtree.name));
        }
        for subtree in ordered {
            let name = subtree.name.clone();
            if vocabulary.contains(&name) {
                return Err((name.clone(), CompileError::Redefined { name }));
            }
            vocabulary
                .push(subtree.clone())
                .map_err(|cause| (name, cause))?;
        }
        Ok(vocabulary)
    }
}

/// The `wanted` sub-trees and all that they lead to, each after those that it uses; or one that
/// leads to itself.
pub(crate) fn dependencies_first<'a>(
    wanted: Vec<&'a Subtree>,
    find: impl Fn(&str) -> Option<&'a Subtree>,
) -> Result<Vec<&'a Subtree>, &'a Subtree> {
    let (mut ordered, mut is_done) = (Vec::new(), HashMap::new());
    // A depth-first search: each sub-tree on the path, with those that it has yet to visit.
    let mut path = vec![(None, wanted.into_iter())];
    while let Some((current, unvisited)) = path.last_mut() {
        if let Some(next) = unvisited.next() {
            match is_done.get(next.name()) {
                Some(true) => {}
                Some(false) => return Err(next),
                None => {
                    is_done.insert(next.name(), false);
                    let used: Vec<_> = next.definition.names().filter_map(&find).collect();
                    path.push((Some(next), used.into_iter()));
                }
            }
        } else {
            if let Some(subtree) = *current {
                is_done.insert(subtree.name(), true);
                ordered.push(subtree);
            }
            path.pop();
        }
    }
    Ok(ordered)
}
