//! Reads XML, and folds written-out sub-trees back to their names.

use roxmltree::Node as Element;

use super::{Source, attribute, is};
use crate::syntax::comments::Layout;
use crate::syntax::{MAX_DEPTH, Node, ParseError, excerpt, key};
use crate::vocabulary::notation::{
    parse_probability, parse_times, read_arguments, read_comparison,
};
use crate::vocabulary::{CompileError, Vocabulary};

pub(crate) fn read<'d>(
    source: Source,
    mut top: Element<'d, 'd>,
    vocabulary: &Vocabulary,
    layout: &mut Layout,
) -> Result<Node, ParseError> {
    let reader = Reader { source, vocabulary };
    if is(top, "Behavior") || is(top, "LookUp") {
        top = reader.only_child(top)?;
    } else if !is(top, "Node") {
        return Err(source.unexpected(
            top,
            "<Behavior>, <LookUp>, <Node> or BehaviorTree.CPP's <root>",
        ));
    }
    if attribute(top, "Type").is_some_and(|kind| key(kind) == "root") {
        top = reader.only_child(top)?;
    }
    let root = reader.node(top, 1, layout)?;
    vocabulary
        .check_limits(&root)
        .map_err(|cause| source.error(top, cause))?;
    Ok(root)
}

struct Reader<'a> {
    source: Source<'a>,
    vocabulary: &'a Vocabulary,
}

impl Reader<'_> {
    fn node<'d>(
        &self,
        element: Element<'d, 'd>,
        depth: usize,
        layout: &mut Layout,
    ) -> Result<Node, ParseError> {
        if depth > MAX_DEPTH {
            return Err(self.source.error(element, CompileError::TooDeep));
        }
        let (elements, first) = (self.children(element)?, layout.nodes.len());
        let Some(parent) = self.inner_node(element)? else {
            if !elements.is_empty() {
                let cause = "only a Selector, Sequence or Filter can have children: check `Type`";
                return Err(self.source.error(element, cause));
            }
            layout.enclose(first, element.range(), false);
            return self.leaf(element);
        };
        let mut children = Vec::with_capacity(elements.len());
        for child in elements {
            children.push(self.node(child, depth + 1, layout)?);
        }
        let has_implicit_sequence = parent.is_decorator() && children.len() != 1;
        layout.enclose(first, element.range(), has_implicit_sequence);
        let node = parent.with_children(children);
        let subtree = attribute(element, "Name").and_then(|name| self.vocabulary.subtree(name));
        Ok(match subtree {
            Some(subtree) if self.vocabulary.are_equivalent(&node, subtree.body()) => {
                layout.nodes.truncate(first + 1);
                Node::named(subtree.name())
            }
            _ => node,
        })
    }

    /// What kind of inner node an element is, or `None` for a leaf.
    fn inner_node(&self, element: Element<'_, '_>) -> Result<Option<Node>, ParseError> {
        let Some(kind) = attribute(element, "Type") else {
            return Ok(None);
        };
        match key(kind).as_str() {
            "selector" => Ok(Some(Node::Selector(Vec::new()))),
            "sequence" => Ok(Some(Node::Sequence(Vec::new()))),
            "reactiveselector" => Ok(Some(Node::ReactiveSelector(Vec::new()))),
            "reactivesequence" => Ok(Some(Node::ReactiveSequence(Vec::new()))),
            "randomselector" => Ok(Some(Node::RandomSelector(Vec::new()))),
            "filter" => self.filter(element).map(Some),
            "condition" | "action" => Ok(None),
            "root" => Err(self
                .source
                .error(element, "a Root can only be the top node")),
            _ => {
                let known = "Root, Selector, Sequence, ReactiveSelector, ReactiveSequence, RandomSelector, Filter, Condition or Action";
                let cause = format!("`Type` must be {known}, not `{}`", excerpt(kind));
                Err(self.source.error(element, cause))
            }
        }
    }

    fn filter(&self, element: Element<'_, '_>) -> Result<Node, ParseError> {
        let required = |name| {
            attribute(element, name).ok_or_else(|| {
                self.source
                    .error(element, format!("this filter needs `{name}`"))
            })
        };
        let count =
            |name| parse_times(required(name)?).map_err(|cause| self.source.error(element, cause));
        let kind = required("Filter_Type")?;
        match key(kind).as_str() {
            "loop" => Ok(Node::Loop(count("Times")?, Node::no_child())),
            "non" => Ok(Node::Non(Node::no_child())),
            "untilfails" => Ok(Node::UntilFails(Node::no_child())),
            "untilfailslimited" => Ok(Node::UntilFailsLimited(count("Times")?, Node::no_child())),
            "keep" => Ok(Node::Keep(Node::no_child())),
            "timeout" => Ok(Node::Timeout(count("Ticks")?, Node::no_child())),
            "cooldown" => Ok(Node::Cooldown(count("Ticks")?, Node::no_child())),
            "chance" => match parse_probability(required("Probability")?) {
                Ok(probability) => Ok(Node::Chance(probability, Node::no_child())),
                Err(cause) => Err(self.source.error(element, cause)),
            },
            _ => {
                let known = "Loop, Non, Until_Fails, Until_Fails_Limited, Keep, Timeout, Cooldown or Chance";
                let cause = format!("`Filter_Type` must be {known}, not `{}`", excerpt(kind));
                Err(self.source.error(element, cause))
            }
        }
    }

    fn leaf(&self, element: Element<'_, '_>) -> Result<Node, ParseError> {
        if let Some(text) = attribute(element, "Expression") {
            let node = read_comparison(text, self.vocabulary);
            return node.map_err(|cause| self.source.error(element, cause.message()));
        }
        let name = attribute(element, "Name")
            .or_else(|| attribute(element, "Operation"))
            .ok_or_else(|| {
                self.source
                    .error(element, "this leaf needs a `Name` or an `Operation`")
            })?;
        let args = attribute(element, "Arguments")
            .map_or(Ok(Vec::new()), |list| {
                read_arguments(name, list, self.vocabulary)
            })
            .map_err(|cause| self.source.error(element, cause.message()))?;

        self.vocabulary
            .node(name, args)
            .map_err(|cause| self.source.error(element, cause))
    }

    /// The `<Node>` elements inside `parent`, directly or in a connector.
    fn children<'d>(&self, parent: Element<'d, 'd>) -> Result<Vec<Element<'d, 'd>>, ParseError> {
        let mut nodes = Vec::new();
        for child in self.source.elements(parent, "<Node>")? {
            match is(child, "Connector") {
                true => nodes.extend(self.source.elements(child, "<Node>")?),
                false => nodes.push(child),
            }
        }
        match nodes.iter().find(|&&node| !is(node, "Node")) {
            Some(&other) => Err(self.source.unexpected(other, "<Node>")),
            None => Ok(nodes),
        }
    }

    fn only_child<'d>(&self, parent: Element<'d, 'd>) -> Result<Element<'d, 'd>, ParseError> {
        match self.children(parent)?[..] {
            [only] => Ok(only),
            [] => Err(self
                .source
                .error(parent, "there is no tree: this element holds no <Node>")),
            [_, second, ..] => Err(self.source.error(
                second,
                "a tree has one top node; put several inside a Selector or Sequence",
            )),
        }
    }
}
