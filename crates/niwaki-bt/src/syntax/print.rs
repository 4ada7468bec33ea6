//! Writes the text notation.

use std::fmt::{self, Display, Formatter, Write};

use super::expr::{Expr, Term};
use super::node::Node;
use super::subtree::Subtree;
use super::tree::Tree;

/// A node that ends before this column goes on one line.
const WIDTH: usize = 100;
/// The same for a node whose children use measures, so that a comparison stays beside its action.
const WIDTH_WITH_TERMS: usize = 140;
const INDENT: usize = 2;

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(note) = &self.note {
            writeln!(f, "# {note}")?;
        }
        for subtree in self.definitions() {
            writeln!(f, "{}", definition_text(subtree))?;
        }
        write_root(f, self.root_node())
    }
}

impl Tree {
    /// What the tree displays as, without the `define`s in front.
    pub fn text_without_definitions(&self) -> String {
        fmt::from_fn(|f| write_root(f, self.root_node())).to_string()
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.is_leaf() {
            true => write_label(f, self),
            false => write_node(f, self, 0),
        }
    }
}

impl Node {
    /// A leaf with its numbers, or an inner node's keyword with its count.
    pub fn label(&self) -> String {
        fmt::from_fn(|f| write_label(f, self)).to_string()
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_terms(f, &self.terms)?;
        match self.constant {
            constant if self.is_constant() => write!(f, "{constant}"),
            0.0 => Ok(()),
            constant @ ..0.0 => write!(f, " - {}", -constant),
            constant => write!(f, " + {constant}"),
        }
    }
}

/// A leaf's arguments, without the parentheses.
pub(crate) fn arguments_text(args: &[Expr]) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, arg) in args.iter().enumerate() {
            write!(f, "{}{arg}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}

/// A sub-tree's `define`.
pub(crate) fn definition_text(subtree: &Subtree) -> String {
    let (name, body) = (subtree.name(), subtree.body());
    let head = match subtree.meaning() {
        "" => format!("define {name}"),
        meaning => format!("define {name} \"{meaning}\""),
    };
    let mut columns = ColumnsLeft(WIDTH.saturating_sub(head.chars().count() + " {  }".len()));
    if write_line(&mut columns, body).is_ok() {
        return format!("{head} {{ {body} }}");
    }
    let body = fmt::from_fn(|f| write_node(f, body, INDENT));
    format!("{head} {{\n{:INDENT$}{body}\n}}", "")
}

/// Writes a node without its children.
fn write_label(out: &mut impl Write, node: &Node) -> fmt::Result {
    match node {
        Node::Sequence(_) => out.write_str("sequence"),
        Node::Selector(_) => out.write_str("selector"),
        Node::ReactiveSequence(_) => out.write_str("reactive_sequence"),
        Node::ReactiveSelector(_) => out.write_str("reactive_selector"),
        Node::Loop(times, _) => write!(out, "loop {times}"),
        Node::Non(_) => out.write_str("non"),
        Node::UntilFails(_) => out.write_str("until_fails"),
        Node::UntilFailsLimited(times, _) => write!(out, "until_fails_limited {times}"),
        Node::Named { name, args } if args.is_empty() => out.write_str(name),
        Node::Named { name, args } => write!(out, "{name}({})", arguments_text(args)),
        Node::Comparison { expr, relation } if expr.is_constant() => {
            write!(out, "{expr} {} 0", relation.symbol())
        }
        Node::Comparison { expr, relation } => {
            write_terms(out, &expr.terms)?;
            // Subtracting from 0, unlike negating, never gives `-0`.
            write!(out, " {} {}", relation.symbol(), 0.0 - expr.constant)
        }
    }
}

fn write_terms(out: &mut impl Write, terms: &[Term]) -> fmt::Result {
    for (index, Term { weight, measure }) in terms.iter().enumerate() {
        out.write_str(match (index, *weight < 0.0) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        })?;
        match weight.abs() {
            1.0 => out.write_str(measure)?,
            size => write!(out, "{size} {measure}")?,
        }
    }
    Ok(())
}

/// A root selector has each block on a line of its own, however short it is.
fn write_root(out: &mut Formatter<'_>, root: &Node) -> fmt::Result {
    match root.is_selector() && !root.children().is_empty() {
        true => write_multiline(out, root, 0),
        false => write_node(out, root, 0),
    }
}

fn width(node: &Node) -> usize {
    let mut exprs = node.children().iter().flat_map(Node::exprs);
    match exprs.all(Expr::is_constant) {
        true => WIDTH,
        false => WIDTH_WITH_TERMS,
    }
}

fn write_node(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    let mut columns = ColumnsLeft(width(node).saturating_sub(indent));
    if shown_children(node).is_empty() || write_line(&mut columns, node).is_ok() {
        write_line(out, node)
    } else {
        write_multiline(out, node, indent)
    }
}

/// Each child starts a line, except that leaves which run one after another share lines.
fn write_multiline(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    write_label(out, node)?;
    out.write_str(" {")?;
    let mut columns = ColumnsLeft(0);
    for child in shown_children(node) {
        let is_step = child.is_leaf() && !node.is_selector();
        if is_step && columns.write_char(' ').is_ok() && write_line(&mut columns, child).is_ok() {
            out.write_char(' ')?;
        } else {
            write!(out, "\n{:1$}", "", indent + INDENT)?;
            columns = ColumnsLeft(width(node).saturating_sub(indent + INDENT));
            if !is_step || write_line(&mut columns, child).is_err() {
                columns = ColumnsLeft(0);
            }
        }
        write_node(out, child, indent + INDENT)?;
    }
    write!(out, "\n{:indent$}}}", "")
}

fn write_line(out: &mut impl Write, node: &Node) -> fmt::Result {
    if node.is_comparison() {
        // Without parentheses, the last number would read as a weight of the next leaf.
        return write!(out, "({node})");
    }
    write_label(out, node)?;
    if node.is_leaf() {
        return Ok(());
    }
    out.write_str(" {")?;
    for child in shown_children(node) {
        out.write_char(' ')?;
        write_line(out, child)?;
    }
    out.write_str(" }")
}

/// A sequence directly below a decorator is left implicit, unless it has exactly one child and so
/// would not be read back.
fn shown_children(node: &Node) -> &[Node] {
    let is_composite = node.is_sequence() || node.is_selector();
    match node.children() {
        [Node::Sequence(steps)] if !is_composite && steps.len() != 1 => steps,
        children => children,
    }
}

/// A writer that keeps nothing, and fails once this many columns are used up.
struct ColumnsLeft(usize);

impl Write for ColumnsLeft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.chars().count()).ok_or(fmt::Error)?;
        Ok(())
    }
}
