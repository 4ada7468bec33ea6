//! A tree's comments, and the nodes that they stand by.

use std::collections::BTreeMap;
use std::ops::Range;

use super::node::Node;
use super::pairing::counterparts;
use super::tree::Tree;

/// How the note about the idle action begins. Niwaki writes it anew, so it is no user's comment.
pub(crate) const IDLE_NOTE: &str =
    "In a tick in which this tree does not act, the game takes the action";

/// Where a comment stands by its node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Side {
    /// On a line before it.
    Above,
    /// On the line of its `{`.
    Opening,
    /// On a line before its `}`.
    Closing,
    /// On the line where it ends.
    After,
}

/// A node: the name of its definition or else "", and its pre-order index there. The `define` itself
/// has the index 0, and its body 1.
pub(crate) type Anchor<'a> = (&'a str, usize);

/// Each comment is one line, without its `#`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Comments {
    /// Those before all nodes.
    pub head: Vec<String>,
    /// Those after all nodes.
    pub tail: Vec<String>,
    by_node: BTreeMap<(String, usize), Vec<(Side, String)>>,
}

impl Comments {
    /// The comments on one side of a node.
    pub fn at(&self, (part, index): Anchor, side: Side) -> impl Iterator<Item = &str> {
        let all = self
            .by_node
            .get(&(part.to_owned(), index))
            .into_iter()
            .flatten();
        all.filter(move |it| it.0 == side).map(|it| it.1.as_str())
    }

    /// Whether any stands between the braces of the node at `anchor`, which has `size` nodes.
    pub fn any_inside(&self, anchor @ (part, index): Anchor, size: usize) -> bool {
        let below = (part.to_owned(), index + 1)..(part.to_owned(), index + size);
        let has_own = |side| self.at(anchor, side).next().is_some();
        has_own(Side::Opening)
            || has_own(Side::Closing)
            || self.by_node.range(below).next().is_some()
    }

    fn add(&mut self, (part, index): Anchor, side: Side, text: &str) {
        let own = self.by_node.entry((part.to_owned(), index)).or_default();
        own.push((side, text.to_owned()));
    }
}

/// Where a reader has found nodes and comments in a text.
#[derive(Default)]
pub(crate) struct Layout {
    /// The bytes of each node, in pre-order. A sequence that is left implicit has none.
    pub nodes: Vec<Option<Range<usize>>>,
    /// The name of each definition, or "" for the root, by the index of its first node.
    pub parts: BTreeMap<usize, String>,
    /// Each comment, by its offset.
    pub comments: BTreeMap<usize, String>,
}

impl Layout {
    /// Notes a node whose children have been noted from `index` on.
    pub fn enclose(&mut self, index: usize, bytes: Range<usize>, has_implicit_sequence: bool) {
        let implicit = has_implicit_sequence.then_some(None);
        self.nodes
            .splice(index..index, [Some(bytes)].into_iter().chain(implicit));
    }

    /// Gives each comment to the node that ends before it on its line, or else to the next node.
    pub fn into_comments(self, text: &str) -> Comments {
        let anchor = |index: usize| match self.parts.range(..=index).next_back() {
            Some((first, name)) => (name.as_str(), index - first),
            None => ("", index),
        };
        let nodes = self.nodes.iter().enumerate();
        let nodes = nodes.filter_map(|(index, bytes)| Some((anchor(index), bytes.clone()?)));
        let (mut nodes, mut comments) = (nodes.peekable(), Comments::default());
        let (mut open, mut has_begun) = (Vec::<(Anchor, Range<usize>)>::new(), false);
        for (&offset, comment) in self
            .comments
            .iter()
            .filter(|it| !it.1.trim().starts_with(IDLE_NOTE))
        {
            let mut ended = None;
            loop {
                let next = nodes.next_if(|next| next.1.start < offset);
                let reached = next.as_ref().map_or(offset, |next| next.1.start);
                while let Some((node, _)) = open.pop_if(|last| last.1.end <= reached) {
                    ended = Some(node);
                }
                let Some(next) = next else { break };
                open.push(next);
                (ended, has_begun) = (None, true);
            }
            let before =
                text[..offset].trim_end_matches(|c: char| c.is_whitespace() && !"\r\n".contains(c));
            let ends_line = !before.ends_with(['\r', '\n']);
            let parent = open.last();
            let next = nodes
                .peek()
                .filter(|next| parent.is_none_or(|it| next.1.start < it.1.end));
            for line in comment.lines().chain(comment.is_empty().then_some("")) {
                match (ended, parent, next) {
                    _ if !has_begun => comments.head.push(line.to_owned()),
                    (Some(node), ..) if ends_line => comments.add(node, Side::After, line),
                    (_, Some(parent), _) if ends_line => {
                        comments.add(parent.0, Side::Opening, line)
                    }
                    (.., Some(next)) => comments.add(next.0, Side::Above, line),
                    (_, Some(parent), _) => comments.add(parent.0, Side::Closing, line),
                    _ => comments.tail.push(line.to_owned()),
                }
            }
        }
        comments
    }
}

impl Tree {
    /// This tree with the comments of `original`, of which it is an edited form.
    ///
    /// A comment goes with its node, also if that has moved or has other numbers, and is dropped with
    /// it. Those at the start and the end of the file stay.
    #[must_use]
    pub fn with_comments_of(mut self, original: &Tree) -> Self {
        let old = &original.comments;
        let mut new = Comments {
            head: old.head.clone(),
            tail: old.tail.clone(),
            ..Comments::default()
        };
        let mut paired = std::collections::HashMap::new();
        for ((part, index), own) in &old.by_node {
            let pairs = paired.entry(part).or_insert_with(|| {
                let [from, to] = [original, &self].map(|tree| tree.part(part));
                from.zip(to).map(|(from, to)| counterparts(from, to))
            });
            // A definition's body begins at 1, and its `define` is always there.
            let first = usize::from(!part.is_empty());
            let found = pairs
                .as_ref()
                .and_then(|pairs| match index.checked_sub(first) {
                    Some(index) => Some((*pairs.get(index)?)? + first),
                    None => Some(0),
                });
            for (index, (side, text)) in own.iter().filter_map(|it| Some((found?, it))) {
                new.add((part, index), *side, text);
            }
        }
        self.comments = new;
        self
    }

    /// The tree without the comments of its text.
    #[must_use]
    pub fn without_comments(mut self) -> Self {
        self.comments = Comments::default();
        self
    }

    /// The body of the definition with this name, or for "" the root.
    fn part(&self, name: &str) -> Option<&Node> {
        let definition = self.definitions().iter().find(|it| it.name() == name);
        let root = name.is_empty().then(|| self.root());
        root.or(definition.map(|it| it.body()))
    }
}
