//! Writes XML that the papers' own tools can load.

use super::escape;
use crate::syntax::{Expr, Node, arguments_text};
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

/// The papers' system splits a tag at spaces, so each tag has one before its end.
pub(crate) fn write(root: &Node, note: Option<&str>, vocabulary: &Vocabulary) -> String {
    let mut writer = Writer {
        out: String::new(),
        indent: 0,
        vocabulary,
    };
    writer.line(r#"<?xml version="1.0" encoding="utf-8"?>"#);
    if let Some(note) = note {
        writer.line(&format!("<!-- {note} -->"));
    }
    writer.open("<Behavior >");
    writer.parent("Root", r#"Type="Root""#, std::slice::from_ref(root));
    writer.close("</Behavior >");
    writer.out
}

struct Writer<'a> {
    out: String,
    indent: usize,
    vocabulary: &'a Vocabulary,
}

impl Writer<'_> {
    fn node(&mut self, node: &Node) {
        let subtree = self.vocabulary.subtree_of(node);
        let node = subtree.map_or(node, |subtree| subtree.body());
        let filter = |kind: &str| format!(r#"Type="Filter" Filter_Type="{kind}""#);
        let counted = |kind: &str, times: u32| format!(r#"{} Times="{times}""#, filter(kind));
        // Plain nodes are named after keywords, which no sub-tree can be, so they never fold.
        let (keyword, attributes) = match node {
            Node::ReactiveSequence(_) => ("Sequence", r#"Type="ReactiveSequence""#.to_owned()),
            Node::ReactiveSelector(_) => ("Selector", r#"Type="ReactiveSelector""#.to_owned()),
            Node::Sequence(_) => ("Sequence", r#"Type="Sequence""#.to_owned()),
            Node::Selector(_) => ("Selector", r#"Type="Selector""#.to_owned()),
            Node::Loop(times, _) => ("Loop", counted("Loop", *times)),
            Node::Non(_) => ("Non", filter("Non")),
            Node::UntilFails(_) => ("UntilFails", filter("Until_Fails")),
            Node::UntilFailsLimited(times, _) => {
                ("UntilFailsLimited", counted("Until_Fails_Limited", *times))
            }
            Node::RandomSelector(_) => ("Selector", r#"Type="RandomSelector""#.to_owned()),
            Node::Keep(_) => ("Sequence", filter("Keep")),
            Node::Timeout(ticks, _) => (
                "Sequence",
                format!(r#"{} Ticks="{ticks}""#, filter("Timeout")),
            ),
            Node::Cooldown(ticks, _) => (
                "Sequence",
                format!(r#"{} Ticks="{ticks}""#, filter("Cooldown")),
            ),
            Node::Chance(probability, _) => (
                "Sequence",
                format!(r#"{} Probability="{probability}""#, filter("Chance")),
            ),
            Node::Named { name, args } => return self.leaf(name, args),
            Node::Comparison { .. } | Node::OneOf { .. } => {
                let text = escape(&node.to_string());
                return self.line(&format!(
                    r#"<Node Name="Compare" Type="Condition" Expression="{text}" />"#
                ));
            }
        };
        let name = subtree.map_or(keyword, |subtree| subtree.name());
        self.parent(name, &attributes, node.children());
    }

    fn parent(&mut self, name: &str, attributes: &str, children: &[Node]) {
        self.open(&format!(r#"<Node Name="{name}" {attributes} >"#));
        self.open(r#"<Connector Identifier="GenericChildren" >"#);
        for child in children {
            self.node(child);
        }
        self.close("</Connector >");
        self.close("</Node >");
    }

    fn leaf(&mut self, name: &str, args: &[Expr]) {
        let kind = match self.vocabulary.leaf(name).map(Leaf::kind) {
            Some(LeafKind::Condition) => "Condition",
            _ => "Action",
        };
        let name = escape(name);
        let arguments = match args {
            [] => String::new(),
            _ => format!(
                r#" Arguments="{}""#,
                escape(&arguments_text(args).to_string())
            ),
        };
        self.line(&format!(
            r#"<Node Name="{name}" Operation="{name}" Type="{kind}"{arguments} />"#
        ));
    }

    fn open(&mut self, tag: &str) {
        self.line(tag);
        self.indent += 1;
    }

    fn close(&mut self, tag: &str) {
        self.indent -= 1;
        self.line(tag);
    }

    fn line(&mut self, text: &str) {
        self.out.extend(std::iter::repeat_n('\t', self.indent));
        self.out.push_str(text);
        self.out.push('\n');
    }
}
