//! Writes the text notation.

use std::fmt::{self, Display, Formatter, Write};

use crate::formula::is_comparison;
use crate::{Formula, Node, Subtree, Tree};

/// A node that ends before this column goes on one line.
const WIDTH: usize = 100;
/// Likewise for one with arithmetic, so that a comparison stays beside its action.
const WIDTH_OF_SUMS: usize = 140;
const INDENT: usize = 2;

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(note) = &self.note {
            writeln!(f, "# {note}")?;
        }
        for subtree in self.definitions() {
            writeln!(f, "{}", definition(subtree))?;
        }
        write_root(f, self.root())
    }
}

impl Tree {
    /// What the tree displays as, without the `define`s in front.
    pub fn text_without_definitions(&self) -> String {
        fmt::from_fn(|f| write_root(f, self.root())).to_string()
    }
}

/// A sub-tree's `define`.
pub(crate) fn definition(subtree: &Subtree) -> String {
    let (name, body) = (subtree.name(), subtree.definition());
    let head = match subtree.meaning() {
        "" => format!("define {name}"),
        meaning => format!("define {name} \"{meaning}\""),
    };
    let mut room = Room(WIDTH.saturating_sub(head.chars().count() + " {  }".len()));
    if write_line(&mut room, body).is_ok() {
        return format!("{head} {{ {body} }}");
    }
    let body = fmt::from_fn(|f| write_node(f, body, INDENT));
    format!("{head} {{\n{:INDENT$}{body}\n}}", "")
}

fn write_root(out: &mut Formatter<'_>, root: &Node) -> fmt::Result {
    match root {
        Node::Selector(_) if !root.children().is_empty() => write_open(out, root, 0),
        _ => write_node(out, root, 0),
    }
}

impl Node {
    /// A leaf with its numbers, or an inner node's keyword with its count.
    pub fn label(&self) -> String {
        self.branch()
            .map_or_else(|| self.to_string(), |branch| branch.to_string())
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match Formula::of(self) {
            Some(leaf) => leaf.fmt(f),
            None => write_node(f, self, 0),
        }
    }
}

fn width(node: &Node) -> usize {
    let has_sum = |child: &Node| matches!(child, Node::Named { name, .. } if name.ends_with(')'));
    if node.children().iter().any(has_sum) {
        WIDTH_OF_SUMS
    } else {
        WIDTH
    }
}

fn write_node(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    let fits = write_line(&mut Room(width(node).saturating_sub(indent)), node).is_ok();
    if fits || shown_children(node).is_empty() {
        write_line(out, node)
    } else {
        write_open(out, node, indent)
    }
}

/// Writes a node over several lines. Each child starts a line, except that names which run one
/// after another share lines.
fn write_open(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    write_head(out, node)?;
    out.write_str(" {")?;
    let mut room = Room(0);
    for child in shown_children(node) {
        let is_step = child.branch().is_none() && !matches!(node, Node::Selector(_));
        if is_step && room.write_char(' ').is_ok() && write_line(&mut room, child).is_ok() {
            out.write_char(' ')?;
        } else {
            write!(out, "\n{:1$}", "", indent + INDENT)?;
            room = Room(width(node).saturating_sub(indent + INDENT));
            if !is_step || write_line(&mut room, child).is_err() {
                room = Room(0);
            }
        }
        write_node(out, child, indent + INDENT)?;
    }
    write!(out, "\n{:indent$}}}", "")
}

fn write_line(out: &mut impl Write, node: &Node) -> fmt::Result {
    write_head(out, node)?;
    if node.branch().is_none() {
        return Ok(());
    }
    out.write_str(" {")?;
    for child in shown_children(node) {
        out.write_char(' ')?;
        write_line(out, child)?;
    }
    out.write_str(" }")
}

fn write_head(out: &mut impl Write, node: &Node) -> fmt::Result {
    match (node.branch(), node) {
        (Some(branch), _) => write!(out, "{branch}"),
        (_, Node::Named { name, args }) if args.is_empty() => out.write_str(name),
        // Without parentheses, the last number would seem to weigh the next leaf.
        (_, Node::Named { name, .. }) if is_comparison(name) => write!(out, "({node})"),
        _ => write!(out, "{node}"),
    }
}

/// A filter's sequence is left implicit, unless it has one child and would not be read back.
fn shown_children(node: &Node) -> &[Node] {
    let is_filter = node.branch().is_some_and(|branch| branch.is_filter());
    match node.children() {
        [only @ Node::Sequence(steps)] if is_filter && steps.len() != 1 && !only.is_reactive() => {
            steps
        }
        children => children,
    }
}

/// A writer that keeps nothing and fails once this many columns are used up.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.chars().count()).ok_or(fmt::Error)?;
        Ok(())
    }
}
