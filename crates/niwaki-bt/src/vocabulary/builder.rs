//! Declares a game's vocabulary, and checks the declarations.

use std::collections::{BTreeMap, HashSet};

use std::sync::Arc;

use niwaki_sight::World;

use super::{COMPARISON_LEAF, Command, Entry};
use crate::syntax::{excerpt, is_name, is_word_char, key};
use crate::vocabulary::{Leaf, LeafKind, Reading, Span, Vocabulary, VocabularyError, notation};

/// Declarations that become a [`Vocabulary`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct VocabularyBuilder {
    pub(super) leaves: Vec<Leaf>,
    pub(super) aliases: Vec<(String, String)>,
    pub(super) subtrees: Vec<String>,
    fallible: Vec<String>,
    pub(super) idle: Option<String>,
    spans: Vec<(String, Vec<Span>)>,
    measures: Vec<(String, Span)>,
    pub(super) measure_aliases: Vec<(String, String)>,
    categories: BTreeMap<usize, Vec<String>>,
    pub(super) world: Option<Arc<World>>,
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
            ..Leaf::default()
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

    /// Declares that the last leaf is an action that always returns
    /// [`Status::Acted`](crate::Status::Acted). Trees of such actions are exported as simpler code.
    pub fn one_step(mut self) -> Self {
        if let Some(leaf) = self.leaves.last_mut() {
            leaf.is_one_step = true;
        }
        self
    }

    /// Declares that the last leaf is a condition that follows from a measure, so that exported code
    /// can answer it.
    pub fn reading(mut self, reading: Reading) -> Self {
        if let Some(leaf) = self.leaves.last_mut() {
            leaf.reading = Some(reading);
        }
        self
    }

    /// Declares that the last leaf is a variant of an action.
    pub fn command(mut self, command: Command) -> Self {
        if let Some(leaf) = self.leaves.last_mut() {
            leaf.command = Some(command);
        }
        self
    }

    /// Declares the game's things, map and moves. Measures and flags can then have the names of its properties.
    pub fn world(mut self, world: Arc<World>) -> Self {
        self.world = Some(world);
        self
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

    /// Declares that the action `name` can fail, at once or after acting. Every other action is
    /// taken to succeed, and none to succeed before it has acted.
    pub fn fallible(mut self, name: impl Into<String>) -> Self {
        self.fallible.push(name.into());
        self
    }

    /// Names the action that the game takes in a tick in which the tree does not act. It must have
    /// no parameters, and always act for exactly one tick.
    pub fn idle(mut self, name: impl Into<String>) -> Self {
        self.idle = Some(name.into());
        self
    }

    /// Gives each parameter of the leaf `name` the range in which a search tunes it.
    pub fn spans(mut self, name: impl Into<String>, spans: &[Span]) -> Self {
        self.spans.push((name.into(), spans.to_vec()));
        self
    }

    /// Declares a number that the game shows, with its usual range. The game must then take
    /// arguments from [`Call::argument`](crate::Call::argument), and gets one more leaf, the last,
    /// which asks whether its argument is above 0.
    pub fn measure(mut self, name: impl Into<String>, span: Span) -> Self {
        self.measures.push((name.into(), span));
        self
    }

    /// Declares a [measure](Self::measure) whose value is one of `names`. The game gives its index.
    pub fn category(mut self, name: impl Into<String>, names: Vec<String>) -> Self {
        let span = Span::whole(0, names.len() as i32 - 1);
        self.categories.insert(self.measures.len(), names);
        self.measure(name, span)
    }

    /// Lets trees write `other_spelling` for the measure `name`.
    pub fn measure_alias(
        mut self,
        other_spelling: impl Into<String>,
        name: impl Into<String>,
    ) -> Self {
        self.measure_aliases
            .push((other_spelling.into(), name.into()));
        self
    }

    /// Checks the declarations and reads the sub-trees.
    pub fn build(self) -> Result<Vocabulary, VocabularyError> {
        let mut vocabulary = Vocabulary::default();
        let properties = self.world.iter().flat_map(|it| it.properties());
        let properties: HashSet<_> = properties.map(|it| it.0).collect();
        if let Some(world) = &self.world {
            check_categories(&Vec::from_iter(
                world.kinds.iter().map(|it| it.name.clone()),
            ))?;
            world
                .kinds
                .iter()
                .try_for_each(|it| check_categories(&it.fields))?;
        }
        vocabulary.table_mut().world = self.world;
        for (index, leaf) in self.leaves.into_iter().enumerate() {
            if let Some(command) = &leaf.command {
                let variants = vocabulary.table_mut().variants.entry(key(&command.action));
                variants.or_default().push(index);
            }
            if leaf.command.is_none() && !properties.contains(&leaf.name) {
                vocabulary.declare(&leaf.name, Entry::Leaf(index))?;
            } else if vocabulary
                .table_mut()
                .by_key
                .insert(key(&leaf.name), Entry::Leaf(index))
                .is_some()
            {
                return Err(VocabularyError::Duplicate(leaf.name));
            }
            vocabulary.table_mut().leaves.push(leaf);
        }
        let is_valid = |span: &Span| (span.high - span.low).is_finite() && span.low <= span.high;
        for (name, spans) in self.spans {
            let leaf = vocabulary
                .leaf_index(&name)
                .ok_or_else(|| VocabularyError::InvalidSpan(excerpt(&name)))?;
            vocabulary.table_mut().leaves[leaf].spans = spans;
        }
        let fits = |it: &&Leaf| {
            [0, it.parameters.len()].contains(&it.spans.len()) && it.spans.iter().all(is_valid)
        };
        if let Some(leaf) = vocabulary.leaves().iter().find(|it| !fits(it)) {
            return Err(VocabularyError::InvalidSpan(excerpt(&leaf.name)));
        }
        if let Some((name, _)) = self.measures.iter().find(|(_, span)| !is_valid(span)) {
            return Err(VocabularyError::InvalidSpan(excerpt(name)));
        }
        declare_measures(&mut vocabulary, self.measures, &properties);
        self.categories
            .values()
            .try_for_each(|names| check_categories(names))?;
        vocabulary.table_mut().categories = self.categories;
        for (alias, name) in self.measure_aliases {
            let index = vocabulary
                .measure_index(&name)
                .ok_or(VocabularyError::UnknownAliasTarget(name))?;
            let table = vocabulary.table_mut();
            if *table.measures_by_key.entry(key(&alias)).or_insert(index) != index {
                return Err(VocabularyError::Duplicate(alias));
            }
            table.measure_aliases.insert(alias, index);
        }
        let mut unresolved = declare_aliases(&mut vocabulary, self.aliases)?;
        for text in &self.subtrees {
            notation::read_definitions(text, &mut vocabulary).map_err(VocabularyError::Subtrees)?;
            unresolved = declare_aliases(&mut vocabulary, unresolved)?;
        }
        if let Some((_, name)) = unresolved.pop() {
            return Err(VocabularyError::UnknownAliasTarget(name));
        }
        for name in &self.fallible {
            let index = action_index(&vocabulary, name)
                .ok_or_else(|| VocabularyError::InvalidFallible(excerpt(name)))?;
            vocabulary.table_mut().leaves[index].can_fail = true;
        }
        if let Some(name) = &self.idle {
            let is_plain = |leaf: &Leaf| leaf.parameters.is_empty() && !leaf.can_fail;
            let index = action_index(&vocabulary, name)
                .filter(|&index| is_plain(&vocabulary.leaves()[index]))
                .ok_or_else(|| VocabularyError::InvalidIdle(excerpt(name)))?;
            vocabulary.table_mut().idle = Some(index);
        }
        Ok(vocabulary)
    }
}

/// Sums cannot name a measure whose name is a keyword, or an earlier measure's.
fn declare_measures(
    vocabulary: &mut Vocabulary,
    measures: Vec<(String, Span)>,
    properties: &HashSet<String>,
) {
    if measures.is_empty() {
        return;
    }
    let table = vocabulary.table_mut();
    for (index, (name, _)) in measures
        .iter()
        .enumerate()
        .filter(|(_, it)| is_name(&it.0) || properties.contains(&it.0))
    {
        table.measures_by_key.entry(key(name)).or_insert(index);
    }
    table.measures = measures;
    table
        .by_key
        .insert(COMPARISON_LEAF.to_owned(), Entry::Leaf(table.leaves.len()));
    table.leaves.push(Leaf {
        name: COMPARISON_LEAF.to_owned(),
        kind: LeafKind::Condition,
        parameters: vec!["sum".to_owned()],
        meaning: "compares a sum of measures with a number".to_owned(),
        ..Leaf::default()
    });
}

fn check_categories(names: &[String]) -> Result<(), VocabularyError> {
    let mut keys = HashSet::new();
    for name in names {
        if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_word_char) {
            return Err(VocabularyError::InvalidName(excerpt(name)));
        }
        if !keys.insert(key(name)) {
            return Err(VocabularyError::Duplicate(name.clone()));
        }
    }
    Ok(())
}

fn action_index(vocabulary: &Vocabulary, name: &str) -> Option<usize> {
    let is_action = |&index: &usize| vocabulary.leaves()[index].kind == LeafKind::Action;
    vocabulary.leaf_index(name).filter(is_action)
}

/// Declares the aliases whose names are known by now, and returns the others.
fn declare_aliases(
    vocabulary: &mut Vocabulary,
    aliases: Vec<(String, String)>,
) -> Result<Vec<(String, String)>, VocabularyError> {
    let mut unresolved = Vec::new();
    for (alias, name) in aliases {
        match vocabulary.entry(&name) {
            Some(_) if key(&alias) == key(&name) => {}
            Some(entry) => {
                vocabulary.declare(&alias, entry)?;
                let name = vocabulary.signature(entry).0.to_owned();
                vocabulary.table_mut().aliases.insert(alias, name);
            }
            None => unresolved.push((alias, name)),
        }
    }
    Ok(unresolved)
}
