//! The names that trees may use: a game's leaves, and sub-trees made of them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::excerpt;
use crate::{CompileError, MAX_DEPTH, MAX_NODES, Node, VocabularyError, notation};

/// What a leaf does when it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LeafKind {
    /// Answers a question. It takes no time and changes nothing.
    Condition,
    /// Acts in the game, which takes a tick or more.
    Action,
    /// Takes no time, but changes the agent's state.
    Request,
}

/// A leaf that a game provides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leaf {
    name: String,
    kind: LeafKind,
    parameters: Vec<String>,
    meaning: String,
}

impl Leaf {
    /// The name, as declared.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it asks, acts or requests.
    pub fn kind(&self) -> LeafKind {
        self.kind
    }

    /// The names of its numeric parameters.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// What it means, in a line.
    pub fn meaning(&self) -> &str {
        &self.meaning
    }
}

/// A tree that other trees use by name.
#[derive(Debug, Clone, PartialEq)]
pub struct Subtree {
    name: String,
    meaning: String,
    definition: Node,
    extent: Extent,
}

impl Subtree {
    /// The name, as defined.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn meaning(&self) -> &str {
        &self.meaning
    }

    /// What the name stands for. A definition that is a single name is wrapped in a sequence.
    pub fn definition(&self) -> &Node {
        &self.definition
    }
}

/// How large a node is with its sub-trees written out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extent {
    depth: usize,
    nodes: usize,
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
    subtrees: Vec<Subtree>,
    by_key: HashMap<String, Entry>,
}

/// The leaves and sub-trees of a game. Look-ups ignore letter case and `_`. Clones are cheap.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary(Arc<Table>);

/// The form in which names and keywords are compared.
pub(crate) fn key(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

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

    /// The sub-trees in order of definition.
    pub fn subtrees(&self) -> &[Subtree] {
        &self.0.subtrees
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
            Entry::Subtree(index) => (&self.subtrees()[index].name, &[]),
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
    pub(crate) fn node(&self, name: &str, args: Vec<f64>) -> Result<Node, CompileError> {
        let name = self.signature(self.resolve(name, args.len())?).0.to_owned();
        Ok(Node::Named { name, args })
    }

    /// Measures a tree, and refuses one that is past the limits.
    pub(crate) fn measure(&self, root: &Node) -> Result<Extent, CompileError> {
        let mut total = Extent { depth: 0, nodes: 0 };
        let mut pending = vec![(root, 0)];
        while let Some((node, above)) = pending.pop() {
            let own = self
                .subtree_at(node)
                .map_or(Extent { depth: 1, nodes: 1 }, |subtree| subtree.extent);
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
    pub(crate) fn subtree_at(&self, node: &Node) -> Option<&Subtree> {
        match node {
            Node::Named { name, .. } => self.subtree(name),
            _ => None,
        }
    }

    fn declare(&mut self, name: &str, entry: Entry) -> Result<(), VocabularyError> {
        if !notation::is_name(name) {
            return Err(VocabularyError::InvalidName(excerpt(name)));
        }
        match Arc::make_mut(&mut self.0).by_key.insert(key(name), entry) {
            Some(_) => Err(VocabularyError::Duplicate(name.to_owned())),
            None => Ok(()),
        }
    }

    /// Adds a sub-tree, or says why not.
    pub(crate) fn define(&mut self, name: &str, meaning: &str, body: Node) -> Result<(), String> {
        // XML can only hang the sub-tree's name on an inner node.
        let definition = match body {
            Node::Named { .. } => Node::Sequence(vec![body]),
            _ => body,
        };
        let extent = self.measure(&definition).map_err(|e| e.to_string())?;
        self.declare(name, Entry::Subtree(self.subtrees().len()))
            .map_err(|e| e.to_string())?;
        Arc::make_mut(&mut self.0).subtrees.push(Subtree {
            name: name.to_owned(),
            meaning: meaning.to_owned(),
            definition,
            extent,
        });
        Ok(())
    }
}

/// Declarations that become a [`Vocabulary`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct VocabularyBuilder {
    leaves: Vec<Leaf>,
    aliases: Vec<(String, String)>,
    subtrees: Vec<String>,
}

impl VocabularyBuilder {
    /// Declares a leaf. Leaves are numbered from 0 in order of declaration.
    pub fn leaf(self, name: impl Into<String>, kind: LeafKind, meaning: impl Into<String>) -> Self {
        self.leaf_with(name, kind, &[], meaning)
    }

    /// Declares a leaf that takes a number for each of `parameters`.
    pub fn leaf_with(
        mut self,
        name: impl Into<String>,
        kind: LeafKind,
        parameters: &[&str],
        meaning: impl Into<String>,
    ) -> Self {
        self.leaves.push(Leaf {
            name: name.into(),
            kind,
            parameters: parameters.iter().map(|&name| name.to_owned()).collect(),
            meaning: meaning.into(),
        });
        self
    }

    /// Declares a [`LeafKind::Condition`].
    pub fn condition(self, name: impl Into<String>, meaning: impl Into<String>) -> Self {
        self.leaf(name, LeafKind::Condition, meaning)
    }

    /// Declares a [`LeafKind::Action`].
    pub fn action(self, name: impl Into<String>, meaning: impl Into<String>) -> Self {
        self.leaf(name, LeafKind::Action, meaning)
    }

    /// Lets trees write `other_spelling` for the leaf or sub-tree `name`.
    pub fn alias(mut self, other_spelling: impl Into<String>, name: impl Into<String>) -> Self {
        self.aliases.push((other_spelling.into(), name.into()));
        self
    }

    /// Adds a file of `define Name "meaning" { node }`. Each may use any leaf and earlier definitions.
    pub fn subtrees(mut self, text: impl Into<String>) -> Self {
        self.subtrees.push(text.into());
        self
    }

    /// Checks the declarations and reads the sub-trees.
    pub fn build(self) -> Result<Vocabulary, VocabularyError> {
        let mut vocabulary = Vocabulary::default();
        for (index, leaf) in self.leaves.into_iter().enumerate() {
            vocabulary.declare(&leaf.name, Entry::Leaf(index))?;
            Arc::make_mut(&mut vocabulary.0).leaves.push(leaf);
        }
        let mut waiting = declare_aliases(&mut vocabulary, self.aliases)?;
        for text in &self.subtrees {
            notation::read_definitions(text, &mut vocabulary).map_err(VocabularyError::Subtrees)?;
            waiting = declare_aliases(&mut vocabulary, waiting)?;
        }
        match waiting.pop() {
            Some((_, name)) => Err(VocabularyError::UnknownAliasTarget(name)),
            None => Ok(vocabulary),
        }
    }
}

/// Declares the aliases whose names are known by now, and returns the others.
fn declare_aliases(
    vocabulary: &mut Vocabulary,
    aliases: Vec<(String, String)>,
) -> Result<Vec<(String, String)>, VocabularyError> {
    let mut waiting = Vec::new();
    for (alias, name) in aliases {
        match vocabulary.entry(&name) {
            Some(_) if key(&alias) == key(&name) => {}
            Some(entry) => vocabulary.declare(&alias, entry)?,
            None => waiting.push((alias, name)),
        }
    }
    Ok(waiting)
}
