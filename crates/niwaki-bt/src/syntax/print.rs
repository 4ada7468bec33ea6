//! Writes the text notation, in lines of at most [`WIDTH`] columns.

use std::fmt::{self, Display, Formatter, Write};

use super::comments::{Anchor, Comments, Side};
use super::expr::{Expr, Region, Term};
use super::names::parameter_text;
use super::node::Node;
use super::subtree::Subtree;
use super::tree::Tree;

const WIDTH: usize = 100;
const INDENT: usize = 2;
/// Deeper levels are indented no further, so that they too have room.
const MAX_INDENT: usize = 60;

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(note) = &self.note {
            writeln!(f, "# {note}")?;
        }
        let comments = &self.comments;
        for line in &comments.head {
            writeln!(f, "#{line}")?;
        }
        for subtree in self.definitions() {
            comments.write_definition(f, subtree)?;
            writeln!(f)?;
        }
        comments.write_node(f, self.root(), ("", 0), 0)?;
        comments
            .tail
            .iter()
            .try_for_each(|line| write!(f, "\n#{line}"))
    }
}

impl Comments {
    fn write_definition(&self, out: &mut Formatter<'_>, subtree: &Subtree) -> fmt::Result {
        let (anchor, body) = ((subtree.name(), 0), subtree.body());
        self.write_above(out, anchor, Side::Above, 0)?;
        match self.any_inside(anchor, 1 + body.size()) {
            true => {
                out.write_str(&definition_head(subtree))?;
                self.write_children(out, std::slice::from_ref(body), anchor, 1, 0)?;
            }
            false => out.write_str(&definition_text(subtree))?,
        }
        self.write_beside(out, anchor, Side::After)
    }

    /// A node with comments inside has each child on a line of its own.
    fn write_node(
        &self,
        out: &mut Formatter<'_>,
        node: &Node,
        anchor: Anchor,
        indent: usize,
    ) -> fmt::Result {
        self.write_above(out, anchor, Side::Above, indent)?;
        if node.is_leaf() {
            self.write_above(out, anchor, Side::Opening, indent)?;
            self.write_above(out, anchor, Side::Closing, indent)?;
        }
        if !node.is_leaf() && self.any_inside(anchor, node.size()) {
            let (below, shown) = ((anchor.0, anchor.1 + 1), shown_children(node));
            let is_bare = [Side::Above, Side::After]
                .iter()
                .all(|&it| self.at(below, it).next().is_none());
            let hides_sequence =
                shown.len() != node.children().len() && is_bare && !self.any_inside(below, 1);
            let children = if hides_sequence {
                shown
            } else {
                node.children()
            };
            write_label(out, node)?;
            self.write_children(
                out,
                children,
                anchor,
                below.1 + usize::from(hides_sequence),
                indent,
            )?;
        } else if anchor == ("", 0) {
            write_root(out, node)?;
        } else {
            write_node(out, node, indent)?;
        }
        self.write_beside(out, anchor, Side::After)
    }

    /// Writes the braces of the node at `anchor`, around `children` that are numbered from `index`.
    fn write_children(
        &self,
        out: &mut Formatter<'_>,
        children: &[Node],
        anchor: Anchor,
        mut index: usize,
        indent: usize,
    ) -> fmt::Result {
        let inner = deeper(indent);
        out.write_str(" {")?;
        self.write_beside(out, anchor, Side::Opening)?;
        for child in children {
            write!(out, "\n{:inner$}", "")?;
            self.write_node(out, child, (anchor.0, index), inner)?;
            index += child.size();
        }
        for line in self.at(anchor, Side::Closing) {
            write!(out, "\n{:inner$}#{line}", "")?;
        }
        write!(out, "\n{:indent$}}}", "")
    }

    fn write_above(
        &self,
        out: &mut Formatter<'_>,
        anchor: Anchor,
        side: Side,
        indent: usize,
    ) -> fmt::Result {
        self.at(anchor, side)
            .try_for_each(|line| write!(out, "#{line}\n{:indent$}", ""))
    }

    fn write_beside(&self, out: &mut Formatter<'_>, anchor: Anchor, side: Side) -> fmt::Result {
        self.at(anchor, side)
            .try_for_each(|line| write!(out, "  #{line}"))
    }
}

impl Tree {
    /// What the tree displays as, without its comments and the `define`s in front.
    pub fn text_without_definitions(&self) -> String {
        fmt::from_fn(|f| write_root(f, self.root())).to_string()
    }

    /// The texts that a grammar may write for it: with the names of arguments, or without.
    pub fn texts_for_grammars(&self) -> Vec<String> {
        let mut texts = vec![
            self.text_without_definitions(),
            self.text_with_plain_arguments(),
        ];
        texts.dedup();
        texts
    }

    /// The root without the names of arguments.
    pub(crate) fn text_with_plain_arguments(&self) -> String {
        fn strip(node: &mut Node) {
            node.exprs_mut()
                .iter_mut()
                .for_each(|it| it.parameter = None);
            node.children_mut().iter_mut().for_each(strip);
        }
        let mut root = self.root().clone();
        strip(&mut root);
        fmt::from_fn(|f| write_root(f, &root)).to_string()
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
    /// A leaf with its numbers, or an inner node's keyword with its number.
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

impl Display for Region {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        for (axis, ends) in ["x", "y"].into_iter().zip(self.sides) {
            match ends.map(|end| end.map_or(String::new(), |it| it.to_string())) {
                _ if ends == [None; 2] => {}
                [low, high] if low == high => write!(f, ", {axis}: {low}")?,
                [low, high] => write!(f, ", {axis}: {low}..{high}")?,
            }
        }
        Ok(())
    }
}

/// A leaf's name up to its numbers. That of a [variant](crate::Command) has arguments already.
pub fn opened_name(name: &str) -> String {
    name.strip_suffix(')')
        .map_or_else(|| format!("{name}("), |it| format!("{it}, "))
}

fn with_commas(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}

/// A leaf's arguments, without the parentheses.
pub(crate) fn arguments_text(args: &[Expr]) -> impl Display {
    with_commas(args.iter().map(named_argument))
}

fn named_argument(arg: &Expr) -> impl Display {
    fmt::from_fn(move |f| match &arg.parameter {
        Some(name) => write!(f, "{}: {arg}", parameter_text(name)),
        None => write!(f, "{arg}"),
    })
}

fn definition_head(subtree: &Subtree) -> String {
    match (subtree.name(), subtree.meaning()) {
        (name, "") => format!("define {name}"),
        (name, meaning) => format!("define {name} \"{meaning}\""),
    }
}

/// A sub-tree's `define`.
pub(crate) fn definition_text(subtree: &Subtree) -> String {
    let (head, body) = (definition_head(subtree), subtree.body());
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
        Node::RandomSelector(_) => out.write_str("random_selector"),
        Node::Loop(times, _) => write!(out, "loop {times}"),
        Node::Non(_) => out.write_str("non"),
        Node::UntilFails(_) => out.write_str("until_fails"),
        Node::UntilFailsLimited(times, _) => write!(out, "until_fails_limited {times}"),
        Node::Keep(_) => out.write_str("keep"),
        Node::Timeout(ticks, _) => write!(out, "timeout {ticks}"),
        Node::Cooldown(ticks, _) => write!(out, "cooldown {ticks}"),
        Node::Chance(probability, _) => write!(out, "chance {probability}"),
        Node::Named { name, args } if args.is_empty() => out.write_str(name),
        Node::Named { name, args } => write!(out, "{}{})", opened_name(name), arguments_text(args)),
        _ if let Some(test) = node.as_test() => write!(out, "{test}"),
        Node::Comparison { expr, relation } if expr.is_constant() => {
            write!(out, "{expr} {} 0", relation.symbol())
        }
        Node::Comparison { expr, relation } => {
            write_terms(out, &expr.terms)?;
            // Subtracting from 0, unlike negating, never gives `-0`.
            write!(out, " {} {}", relation.symbol(), 0.0 - expr.constant)
        }
        Node::OneOf {
            measure,
            values,
            is_negated,
        } => match (&values[..], is_negated) {
            ([only], false) => write!(out, "{measure} == {only}"),
            ([only], true) => write!(out, "{measure} != {only}"),
            (_, false) => write!(out, "{measure} in {{{}}}", with_commas(values)),
            (_, true) => write!(out, "{measure} not in {{{}}}", with_commas(values)),
        },
    }
}

fn write_terms(out: &mut impl Write, terms: &[Term]) -> fmt::Result {
    for (index, Term { weight, operand }) in terms.iter().enumerate() {
        out.write_str(match (index, *weight < 0.0) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        })?;
        match weight.abs() {
            1.0 => write!(out, "{operand}")?,
            size => write!(out, "{size} {operand}")?,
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

fn deeper(indent: usize) -> usize {
    (indent + INDENT).min(MAX_INDENT)
}

/// Writes a node that starts at the column `indent`.
fn write_node(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    if write_line(&mut ColumnsLeft(WIDTH - indent), node).is_ok() {
        return write_line(out, node);
    }
    match node {
        Node::Named { name, args } if args.len() > 1 => {
            out.write_str(opened_name(name).trim_end())?;
            for (index, arg) in args.iter().enumerate() {
                let comma = if index + 1 < args.len() { "," } else { "" };
                write!(out, "\n{:1$}", "", deeper(indent))?;
                write_wrapped(
                    out,
                    &format!("{}{comma}", named_argument(arg)),
                    deeper(indent),
                )?;
            }
            write!(out, "\n{:indent$})", "")
        }
        _ if node.is_leaf() => {
            let text = fmt::from_fn(|f| write_line(f, node)).to_string();
            write_wrapped(out, &text, indent)
        }
        _ => write_multiline(out, node, indent),
    }
}

/// Writes a long leaf or argument, with line breaks before signs and after commas.
fn write_wrapped(out: &mut Formatter<'_>, text: &str, indent: usize) -> fmt::Result {
    let mut pieces: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let is_in_quotes = |last: &str| last.matches('"').count() % 2 == 1;
        match pieces.last_mut() {
            Some(last)
                if is_in_quotes(last) || !last.ends_with(',') && !matches!(word, "+" | "-") =>
            {
                last.extend([" ", word]);
            }
            _ => pieces.push(word.to_owned()),
        }
    }
    let mut column = indent;
    for (index, piece) in pieces.iter().enumerate() {
        let length = piece.chars().count();
        if index > 0 && column + 1 + length > WIDTH {
            column = indent + INDENT;
            write!(out, "\n{:column$}", "")?;
        } else if index > 0 {
            column += 1;
            out.write_char(' ')?;
        }
        column += length;
        out.write_str(piece)?;
    }
    Ok(())
}

/// Each child starts a line, except that leaves which run one after another share lines.
fn write_multiline(out: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    write_label(out, node)?;
    out.write_str(" {")?;
    let is_choice = node.is_selector() || matches!(node, Node::RandomSelector(_));
    let (inner, mut columns) = (deeper(indent), ColumnsLeft(0));
    for child in shown_children(node) {
        let is_step = child.is_leaf() && !is_choice;
        if is_step && columns.write_char(' ').is_ok() && write_line(&mut columns, child).is_ok() {
            out.write_char(' ')?;
        } else {
            write!(out, "\n{:inner$}", "")?;
            columns = ColumnsLeft(WIDTH - inner);
            if !is_step {
                columns = ColumnsLeft(0);
            } else if write_line(&mut columns, child).is_err() {
                let wrapped = fmt::from_fn(|f| write_node(f, child, inner)).to_string();
                let last_line = wrapped
                    .rsplit_once('\n')
                    .map_or(WIDTH, |it| it.1.chars().count());
                columns = ColumnsLeft(WIDTH.saturating_sub(last_line));
            }
        }
        write_node(out, child, inner)?;
    }
    write!(out, "\n{:indent$}}}", "")
}

fn write_line(out: &mut impl Write, node: &Node) -> fmt::Result {
    if node.is_leaf() && node.name().is_none() && node.as_test().is_none() {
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
    match node.children() {
        [Node::Sequence(steps)] if node.is_decorator() && steps.len() != 1 => steps,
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
