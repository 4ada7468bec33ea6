//! Sub-trees that a user defines, on top of those of the game.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Entry, Extent};
use crate::syntax::{Node, ParseError, Subtree, Tree, dependencies_first, key};
use crate::vocabulary::{CompileError, Vocabulary, notation};

impl Vocabulary {
    /// This vocabulary with a user's file of `define Name "meaning" { node }`, in any order.
    ///
    /// Leaves keep their numbers. A tree that is read against the result takes copies of the
    /// definitions that it uses. A later definition, here or in a tree, replaces a user's earlier
    /// one wherever that is used; none can replace a name of the game's.
    pub fn with_definitions(&self, text: &str) -> Result<Self, ParseError> {
        let text = crate::syntax::without_byte_order_mark(text);
        notation::read_user_definitions(text, self)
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

    /// This vocabulary with an empty sub-tree for each name that is free, so that a definition can
    /// be used before it is read.
    pub(crate) fn with_placeholders(&self, names: &[&str]) -> Self {
        let mut vocabulary = self.clone();
        for name in names {
            let entry = Entry::Subtree(vocabulary.subtrees().len());
            if vocabulary.declare(name, entry).is_ok() {
                let placeholder = Subtree::new(name, "", Vec::new());
                let table = vocabulary.table_mut();
                table.subtrees.push(placeholder);
                table.extents.push(Extent::ONE_NODE);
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
        let latest: HashMap<_, _> = all().map(|one| (key(one.name()), one)).collect();
        let find = |name: &str| latest.get(&key(name)).copied();
        let wanted = all().filter_map(|one| find(one.name())).collect();
        let ordered = dependencies_first(wanted, find).map_err(|culprit| {
            let name = culprit.name().to_owned();
            (name.clone(), CompileError::Recursive { name })
        })?;

        let mut vocabulary = self.clone();
        let table = vocabulary.table_mut();
        table.extents.truncate(table.game_subtrees);
        for subtree in table.subtrees.drain(table.game_subtrees..) {
            table.by_key.remove(&key(subtree.name()));
        }
        for subtree in ordered {
            let name = subtree.name().to_owned();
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

impl Tree {
    /// A tree with copies of the user's definitions in `vocabulary` that `root` uses.
    pub(crate) fn with_user_definitions(root: Node, vocabulary: &Vocabulary) -> Self {
        if vocabulary.user_subtrees().is_empty() {
            return root.into();
        }
        Self::with_definitions(root, |name| vocabulary.user_subtree(name))
    }

    /// `base` with the tree's own definitions, which replace a user's of the same name.
    ///
    /// If they do not fit `base`, it is returned as it is, and compiling the tree says why.
    pub fn vocabulary(&self, base: &Vocabulary) -> Vocabulary {
        self.try_vocabulary(base)
            .map_or_else(|_| base.clone(), Cow::into_owned)
    }

    pub(crate) fn try_vocabulary<'a>(
        &self,
        base: &'a Vocabulary,
    ) -> Result<Cow<'a, Vocabulary>, CompileError> {
        let is_known = |own: &Subtree| base.user_subtree(own.name()) == Some(own);
        if self.definitions().iter().all(is_known) {
            return Ok(Cow::Borrowed(base));
        }
        let extended = base.with_user_subtrees(self.definitions());
        extended.map(Cow::Owned).map_err(|(_, cause)| cause)
    }

    /// The definition of the sub-tree that the root names, or else the tree as it is.
    #[must_use]
    pub fn opened(&self, vocabulary: &Vocabulary) -> Self {
        let vocabulary = self.vocabulary(vocabulary);
        match vocabulary.subtree_of(self.root()) {
            Some(subtree) => Self::with_user_definitions(subtree.body().clone(), &vocabulary),
            None => self.clone(),
        }
    }
}
