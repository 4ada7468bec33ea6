//! Reads XML, and folds written-out sub-trees back to their names.

use roxmltree::{Document, Node as Element, ParsingOptions, TextPos};

use crate::error::excerpt;
use crate::notation::{parse_times, read_arguments, read_comparison};
use crate::tree::Branch;
use crate::vocabulary::key;
use crate::{CompileError, Formula, MAX_DEPTH, MAX_NODES, Node, ParseError, Vocabulary};

/// A node of a tree costs an element, a connector, and the white space around their four tags.
const MAX_XML_NODES: u32 = 8 * MAX_NODES as u32;

pub(crate) fn read(text: &str, vocabulary: &Vocabulary) -> Result<Node, ParseError> {
    // XML allows nothing before its declaration, but grammars and editors put blanks there.
    let body = text.trim_start();
    let reader = Reader {
        text,
        skipped: text.len() - body.len(),
        vocabulary,
    };
    let options = ParsingOptions {
        nodes_limit: MAX_XML_NODES,
        ..ParsingOptions::default()
    };
    let document =
        Document::parse_with_options(body, options).map_err(|error| reader.malformed(&error))?;

    let mut top = document.root_element();
    if is(top, "Behavior") || is(top, "LookUp") {
        top = reader.only_child(top)?;
    } else if !is(top, "Node") {
        return Err(reader.unexpected(top, "<Behavior>, <LookUp> or <Node>"));
    }
    if attribute(top, "Type").is_some_and(|kind| key(kind) == "root") {
        top = reader.only_child(top)?;
    }
    let root = reader.node(top, 1)?;
    vocabulary
        .measure(&root)
        .map_err(|cause| reader.error(top, cause))?;
    Ok(root)
}

fn is(element: Element<'_, '_>, tag: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(tag)
}

fn attribute<'a>(element: Element<'a, '_>, name: &str) -> Option<&'a str> {
    let mut attributes = element.attributes();
    let found = attributes.find(|found| found.name().eq_ignore_ascii_case(name))?;
    Some(found.value().trim()).filter(|value| !value.is_empty())
}

struct Reader<'a> {
    text: &'a str,
    /// Bytes of `text` before the document.
    skipped: usize,
    vocabulary: &'a Vocabulary,
}

impl Reader<'_> {
    fn node(&self, element: Element<'_, '_>, depth: usize) -> Result<Node, ParseError> {
        if depth > MAX_DEPTH {
            return Err(self.error(element, CompileError::TooDeep));
        }
        let elements = self.children(element)?;
        let Some(branch) = self.branch(element)? else {
            if !elements.is_empty() {
                let cause = "only a Selector, Sequence or Filter can have children: check `Type`";
                return Err(self.error(element, cause));
            }
            return self.leaf(element);
        };
        let mut children = Vec::with_capacity(elements.len());
        for child in elements {
            children.push(self.node(child, depth + 1)?);
        }
        let node = branch.with(children);
        let subtree = attribute(element, "Name").and_then(|name| self.vocabulary.subtree(name));
        Ok(match subtree {
            Some(subtree) if self.same(&node, subtree.definition()) => Node::named(subtree.name()),
            _ => node,
        })
    }

    /// What kind of inner node an element is, or `None` for a leaf.
    fn branch(&self, element: Element<'_, '_>) -> Result<Option<Branch>, ParseError> {
        let Some(kind) = attribute(element, "Type") else {
            return Ok(None);
        };
        match key(kind).as_str() {
            "selector" => Ok(Some(Branch::Selector)),
            "sequence" => Ok(Some(Branch::Sequence)),
            "filter" => self.filter(element).map(Some),
            "condition" | "action" => Ok(None),
            "root" => Err(self.error(element, "a Root can only be the top node")),
            _ => {
                let known = "Root, Selector, Sequence, Filter, Condition or Action";
                let cause = format!("`Type` must be {known}, not `{}`", excerpt(kind));
                Err(self.error(element, cause))
            }
        }
    }

    fn filter(&self, element: Element<'_, '_>) -> Result<Branch, ParseError> {
        let required = |name| {
            attribute(element, name)
                .ok_or_else(|| self.error(element, format!("this filter needs `{name}`")))
        };
        let times = || parse_times(required("Times")?).map_err(|cause| self.error(element, cause));
        let kind = required("Filter_Type")?;
        match key(kind).as_str() {
            "loop" => Ok(Branch::Loop(times()?)),
            "non" => Ok(Branch::Non),
            "untilfails" => Ok(Branch::UntilFails),
            "untilfailslimited" => Ok(Branch::UntilFailsLimited(times()?)),
            _ => {
                let known = "Loop, Non, Until_Fails or Until_Fails_Limited";
                let cause = format!("`Filter_Type` must be {known}, not `{}`", excerpt(kind));
                Err(self.error(element, cause))
            }
        }
    }

    fn leaf(&self, element: Element<'_, '_>) -> Result<Node, ParseError> {
        if let Some(text) = attribute(element, "Expression") {
            let node = read_comparison(text, self.vocabulary);
            return node.map_err(|cause| self.error(element, cause.message()));
        }
        let name = attribute(element, "Name")
            .or_else(|| attribute(element, "Operation"))
            .ok_or_else(|| self.error(element, "this leaf needs a `Name` or an `Operation`"))?;
        let sums = attribute(element, "Arguments")
            .map_or(Ok(Vec::new()), |list| read_arguments(list, self.vocabulary))
            .map_err(|cause| self.error(element, cause.message()))?;
        let name = name.to_owned();
        self.vocabulary
            .node(Formula { name, sums })
            .map_err(|cause| self.error(element, cause))
    }

    /// Whether two nodes are equal once their sub-trees are written out.
    fn same(&self, a: &Node, b: &Node) -> bool {
        if a.branch().is_none() && a == b {
            return true;
        }
        let [a, b] = [a, b].map(|node| {
            let subtree = self.vocabulary.subtree_at(node);
            subtree.map_or(node, |subtree| subtree.definition())
        });
        a.branch().is_some()
            && a.branch() == b.branch()
            && a.children().len() == b.children().len()
            && std::iter::zip(a.children(), b.children()).all(|(a, b)| self.same(a, b))
    }

    /// The `<Node>` elements inside `parent`, directly or in a connector.
    fn children<'a, 'i>(
        &self,
        parent: Element<'a, 'i>,
    ) -> Result<Vec<Element<'a, 'i>>, ParseError> {
        let mut nodes = Vec::new();
        for child in parent.children() {
            if is(child, "Connector") {
                for grandchild in child.children() {
                    nodes.extend(self.as_node(grandchild)?);
                }
            } else {
                nodes.extend(self.as_node(child)?);
            }
        }
        Ok(nodes)
    }

    /// Passes a `<Node>`, drops blanks and comments, and refuses anything else.
    fn as_node<'a, 'i>(
        &self,
        item: Element<'a, 'i>,
    ) -> Result<Option<Element<'a, 'i>>, ParseError> {
        if is(item, "Node") {
            return Ok(Some(item));
        }
        if item.is_element() {
            return Err(self.unexpected(item, "<Node>"));
        }
        match item.text().map(str::trim) {
            Some(text) if item.is_text() && !text.is_empty() => {
                let offset = self.skipped + item.range().start;
                let offset = self.text.len() - self.text[offset..].trim_start().len();
                let cause = format!("expected <Node>, found the text `{}`", excerpt(text));
                Err(ParseError::at(self.text, offset, cause))
            }
            _ => Ok(None),
        }
    }

    fn only_child<'a, 'i>(&self, parent: Element<'a, 'i>) -> Result<Element<'a, 'i>, ParseError> {
        match self.children(parent)?[..] {
            [only] => Ok(only),
            [] => Err(self.error(parent, "there is no tree: this element holds no <Node>")),
            [_, second, ..] => Err(self.error(
                second,
                "a tree has one top node; put several inside a Selector or Sequence",
            )),
        }
    }

    fn unexpected(&self, element: Element<'_, '_>, wanted: &str) -> ParseError {
        let found = excerpt(element.tag_name().name());
        self.error(element, format!("expected {wanted}, found <{found}>"))
    }

    fn error(&self, element: Element<'_, '_>, cause: impl ToString) -> ParseError {
        ParseError::at(self.text, self.skipped + element.range().start, cause)
    }

    fn malformed(&self, error: &roxmltree::Error) -> ParseError {
        use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
        let offset = match error {
            NodesLimitReached => {
                return ParseError::at(self.text, self.skipped, CompileError::TooLarge);
            }
            UnclosedRootNode | UnexpectedEndOfStream => self.text.trim_end().len(),
            _ => self.offset_of(error.pos()),
        };
        let cause = error
            .to_string()
            .replace(&format!(" at {}", error.pos()), "");
        ParseError::at(self.text, offset, format!("malformed XML: {cause}"))
    }

    fn offset_of(&self, position: TextPos) -> usize {
        let lines = self.text[self.skipped..].split_inclusive('\n');
        let above: usize = lines.take(position.row as usize - 1).map(str::len).sum();
        let line_start = self.skipped + above;
        let columns = self.text[line_start..]
            .chars()
            .take(position.col as usize - 1);
        line_start + columns.map(char::len_utf8).sum::<usize>()
    }
}
