//! The names that trees may use, and the parser that reads trees against them.
//!
//! A game declares its leaves, measures and sub-trees with a [`VocabularyBuilder`]. The resulting
//! [`Vocabulary`] resolves names and checks a tree against the limits on depth and size. `user` adds
//! the sub-trees that a user or a tree defines, `record` stores a vocabulary with a run,
//! `stored` reads that run's trees in a game that has changed since, and `binding` describes the game for code export.
//!
//! The parser of the text notation, `notation`, is here because the two need each other: sub-trees
//! are declared in the notation, and only the vocabulary can tell a measure from a leaf.

mod binding;
mod builder;
mod changes;
mod command;
mod error;
mod leaf;
mod measures;
pub(crate) mod notation;
mod record;
mod span;
mod stored;
mod user;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use niwaki_sight::World;

pub use binding::{Binding, Gym, Literal, Reading};
pub use builder::VocabularyBuilder;
pub use command::{Command, Word};
pub use error::{CompileError, VocabularyError};
pub use leaf::{Leaf, LeafKind};
pub use span::Span;

use crate::syntax::{Expr, MAX_DEPTH, MAX_NODES, Node, Subtree, excerpt, is_name, key};

/// The name of the leaf that runs every comparison.
pub(crate) const COMPARISON_LEAF: &str = ">";

/// How large a node is with its sub-trees written out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extent {
    depth: usize,
    nodes: usize,
}

impl Extent {
    const ONE_NODE: Self = Self { depth: 1, nodes: 1 };
}

/// What a name stands for: an index into the leaves or the sub-trees.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Entry {
    Leaf(usize),
    Subtree(usize),
}

#[derive(Debug, Clone, Default)]
struct Table {
    leaves: Vec<Leaf>,
    /// The game's, then the user's. Each uses only earlier ones.
    subtrees: Vec<Subtree>,
    /// The extent of each sub-tree.
    extents: Vec<Extent>,
    /// How many of the sub-trees are the game's.
    game_subtrees: usize,
    /// The declared name for each other spelling.
    aliases: BTreeMap<String, String>,
    /// The number of the idle action.
    idle: Option<usize>,
    by_key: HashMap<String, Entry>,
    measures: Vec<(String, Span)>,
    measures_by_key: HashMap<String, usize>,
    /// The index of the measure for each other spelling.
    measure_aliases: BTreeMap<String, usize>,
    /// The names of the values of each measure that is a category, by its index.
    categories: BTreeMap<usize, Vec<String>>,
    binding: Binding,
    world: Option<Arc<World>>,
    /// The leaves that are variants, by the key of their action.
    variants: HashMap<String, Vec<usize>>,
}

/// The leaves and sub-trees of a game. Look-ups ignore letter case and `_`. Clones are cheap.
///
/// It serialises as a record of its declarations, which are checked again when it is read.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary(Arc<Table>);

/// The candidate that `name` is most likely a misspelling of.
fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = key(name);
    let length = wanted.chars().count();
    candidates
        .filter(|candidate| length <= 2 * candidate.len() + 2)
        .map(|candidate| (strsim::osa_distance(&wanted, &key(candidate)), candidate))
        .filter(|(distance, candidate)| *distance <= length.max(candidate.chars().count()) / 2)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

impl Vocabulary {
    /// Starts an empty list of declarations.
    pub fn builder() -> VocabularyBuilder {
        VocabularyBuilder::default()
    }

    /// The leaves in order of declaration: a leaf's index here is its number.
    pub fn leaves(&self) -> &[Leaf] {
        &self.0.leaves
    }

    /// The sub-trees: the game's in order of definition, then a user's, each after those it uses.
    pub fn subtrees(&self) -> &[Subtree] {
        &self.0.subtrees
    }

    /// The action that the game takes in a tick in which the tree does not act, if there is one.
    pub fn idle(&self) -> Option<&Leaf> {
        self.0.idle.map(|index| &self.leaves()[index])
    }

    /// How the game shows its measures and takes its actions.
    pub fn binding(&self) -> &Binding {
        &self.0.binding
    }

    /// The game's things, map and moves, if it has any.
    pub fn world(&self) -> Option<&Arc<World>> {
        self.0.world.as_ref()
    }

    /// The same names, with another [binding](Self::binding).
    #[must_use]
    pub fn bound(mut self, binding: Binding) -> Self {
        self.table_mut().binding = binding;
        self
    }

    /// The same leaves and sub-trees, but `name` stands for the one that is called `other`, if there is one.
    #[must_use]
    pub fn reading_name_as(mut self, name: &str, other: &str) -> Self {
        if let Some(entry) = self.entry(other) {
            self.table_mut().by_key.insert(key(name), entry);
        }
        self
    }

    /// Whether a leaf, sub-tree or alias has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// The number of the leaf with this name.
    pub fn leaf_index(&self, name: &str) -> Option<usize> {
        match self.entry(name)? {
            Entry::Leaf(index) => Some(index),
            Entry::Subtree(_) => None,
        }
    }

    /// The leaf with this name.
    pub fn leaf(&self, name: &str) -> Option<&Leaf> {
        Some(&self.leaves()[self.leaf_index(name)?])
    }

    /// The leaf that runs a node: the one that it names, or `>` for a comparison.
    pub fn leaf_of(&self, node: &Node) -> Option<&Leaf> {
        match node.is_leaf() && node.name().is_none() {
            true => self.leaf(COMPARISON_LEAF),
            false => self.leaf(node.name()?),
        }
    }

    /// The sub-tree with this name.
    pub fn subtree(&self, name: &str) -> Option<&Subtree> {
        match self.entry(name)? {
            Entry::Subtree(index) => Some(&self.0.subtrees[index]),
            Entry::Leaf(_) => None,
        }
    }

    /// The known name nearest to `name`, unless none is near.
    pub fn suggest(&self, name: &str) -> Option<&str> {
        let leaves = self.leaves().iter().map(Leaf::name);
        nearest(
            name,
            leaves.chain(self.subtrees().iter().map(Subtree::name)),
        )
    }

    fn entry(&self, name: &str) -> Option<Entry> {
        self.0.by_key.get(&key(name)).copied()
    }

    fn signature(&self, entry: Entry) -> (&str, &[String]) {
        match entry {
            Entry::Leaf(index) => (&self.leaves()[index].name, &self.leaves()[index].parameters),
            Entry::Subtree(index) => (self.subtrees()[index].name(), &[]),
        }
    }

    /// Looks up a name that is used with `given` arguments.
    pub(crate) fn resolve(&self, name: &str, given: usize) -> Result<Entry, CompileError> {
        let entry = self.entry(name).ok_or_else(|| CompileError::UnknownName {
            name: excerpt(name),
            suggestion: self.suggest(name).map(str::to_owned),
        })?;
        let (name, parameters) = self.signature(entry);
        if parameters.len() != given {
            return Err(CompileError::Arguments {
                name: name.to_owned(),
                parameters: parameters.to_vec(),
                given,
            });
        }
        Ok(entry)
    }

    /// The node for a name as written, in its declared spelling.
    pub(crate) fn node(&self, name: &str, args: Vec<Expr>) -> Result<Node, CompileError> {
        // Every game has these two, unless it gives their names a meaning of its own.
        match &*key(name) {
            "success" if args.is_empty() && !self.contains(name) => {
                return Ok(Node::Sequence(Vec::new()));
            }
            "failure" if args.is_empty() && !self.contains(name) => {
                return Ok(Node::Selector(Vec::new()));
            }
            _ => {}
        }
        match self.resolve(name, args.len())? {
            // A comparison is a node of its own kind, so no file names the leaf that runs it.
            Entry::Leaf(_) if name == COMPARISON_LEAF => Err(CompileError::UnknownName {
                name: name.to_owned(),
                suggestion: None,
            }),
            Entry::Leaf(index) => Ok(self.leaves()[index].node(args)),
            Entry::Subtree(index) => Ok(Node::named(self.subtrees()[index].name())),
        }
    }

    /// The depth and size of a tree, or an error if it is past the limits.
    pub(crate) fn check_limits(&self, root: &Node) -> Result<Extent, CompileError> {
        let mut total = Extent { depth: 0, nodes: 0 };
        let mut pending = vec![(root, 0)];
        while let Some((node, above)) = pending.pop() {
            let own = match node.name().and_then(|name| self.entry(name)) {
                Some(Entry::Subtree(index)) => self.0.extents[index],
                _ => Extent::ONE_NODE,
            };
            total.depth = total.depth.max(above + own.depth);
            total.nodes += own.nodes;
            if total.depth > MAX_DEPTH {
                return Err(CompileError::TooDeep);
            }
            if total.nodes > MAX_NODES {
                return Err(CompileError::TooLarge);
            }
            pending.extend(node.children().iter().map(|child| (child, above + 1)));
        }
        Ok(total)
    }

    /// The sub-tree that a node names, if it names one.
    pub fn subtree_of(&self, node: &Node) -> Option<&Subtree> {
        self.subtree(node.name()?)
    }

    /// The definition of the sub-tree that a node names, or else the node.
    pub(crate) fn expand<'a>(&'a self, node: &'a Node) -> &'a Node {
        self.subtree_of(node).map_or(node, Subtree::body)
    }

    /// Whether `node`, or any below it or in the sub-trees that it leads to, passes `test`.
    pub(crate) fn any_below(&self, node: &Node, test: fn(&Node) -> bool) -> bool {
        node.walk().any(|node| match self.subtree_of(node) {
            Some(subtree) => self.any_below(subtree.body(), test),
            None => test(node),
        })
    }

    /// Whether two nodes are equal once their sub-trees are written out.
    pub(crate) fn are_equivalent(&self, a: &Node, b: &Node) -> bool {
        if a.is_leaf() && a == b {
            return true;
        }
        let [a, b] = [a, b].map(|node| self.expand(node));
        !a.is_leaf()
            && a.with_children(Vec::new()) == b.with_children(Vec::new())
            && a.is_reactive() == b.is_reactive()
            && a.children().len() == b.children().len()
            && std::iter::zip(a.children(), b.children()).all(|(a, b)| self.are_equivalent(a, b))
    }

    fn check_free(&self, name: &str) -> Result<(), VocabularyError> {
        if !is_name(name) {
            return Err(VocabularyError::InvalidName(excerpt(name)));
        }
        if self.contains(name) {
            return Err(VocabularyError::Duplicate(name.to_owned()));
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, entry: Entry) -> Result<(), VocabularyError> {
        self.check_free(name)?;
        self.table_mut().by_key.insert(key(name), entry);
        Ok(())
    }

    /// Adds a sub-tree whose name is free, after all those that it uses.
    pub(crate) fn push(&mut self, subtree: Subtree) -> Result<(), CompileError> {
        let extent = self.check_limits(subtree.body())?;
        let table = self.table_mut();
        let entry = Entry::Subtree(table.subtrees.len());
        table.by_key.insert(key(subtree.name()), entry);
        table.subtrees.push(subtree);
        table.extents.push(extent);
        Ok(())
    }

    /// Adds one of the game's sub-trees, or says why not.
    pub(crate) fn define(&mut self, subtree: Subtree) -> Result<(), String> {
        self.check_free(subtree.name()).map_err(|e| e.to_string())?;
        self.push(subtree).map_err(|e| e.to_string())?;
        self.table_mut().game_subtrees += 1;
        Ok(())
    }

    fn table_mut(&mut self) -> &mut Table {
        Arc::make_mut(&mut self.0)
    }
}
