//! Writes XML that the papers' own tools can load.

use super::{escape, is_forbidden};
use crate::syntax::comments::{Anchor, Comments, Side};
use crate::syntax::{Expr, Node, Tree, arguments_text};
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

/// The papers' system splits a tag at spaces, so one follows a node's last attribute. It knows the
/// other tags only as the papers' own files spell them, without a space.
pub(crate) fn write(tree: &Tree, vocabulary: &Vocabulary) -> String {
    let mut writer = Writer {
        out: String::new(),
        indent: 0,
        vocabulary,
        comments: &tree.comments,
    };
    writer.line(r#"<?xml version="1.0" encoding="utf-8"?>"#);
    writer.comments(tree.note.iter().chain(&tree.comments.head));
    writer.open("<Behavior>");
    writer.parent(
        "Root",
        r#"Type="Root""#,
        std::slice::from_ref(tree.root()),
        ("", 0),
    );
    writer.close("</Behavior>");
    writer.comments(&tree.comments.tail);
    writer.out
}

struct Writer<'a> {
    out: String,
    indent: usize,
    vocabulary: &'a Vocabulary,
    comments: &'a Comments,
}

impl Writer<'_> {
    /// XML allows no `--` in a comment.
    fn comments(&mut self, lines: impl IntoIterator<Item: AsRef<str>>) {
        for line in lines {
            let text = line
                .as_ref()
                .trim()
                .replace("--", "- -")
                .replace("--", "- -");
            self.line(&format!("<!-- {} -->", text.replace(is_forbidden, " ")));
        }
    }

    /// All comments of a node stand above it, and so do those of the definition that it names.
    fn node(&mut self, node: &Node, anchor: Anchor) {
        let subtree = self.vocabulary.subtree_of(node);
        let defined = subtree.map(|it| [(it.name(), 0), (it.name(), 1)]);
        let (anchors, comments) = (
            [anchor].into_iter().chain(defined.into_iter().flatten()),
            self.comments,
        );
        for anchor in anchors {
            for side in [Side::Above, Side::Opening, Side::Closing, Side::After] {
                self.comments(comments.at(anchor, side));
            }
        }
        let (part, index) = defined.map_or(anchor, |[_, body]| body);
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
        self.parent(name, &attributes, node.children(), (part, index + 1));
    }

    /// `next` is the anchor of the first child.
    fn parent(&mut self, name: &str, attributes: &str, children: &[Node], mut next: Anchor) {
        self.open(&format!(r#"<Node Name="{name}" {attributes} >"#));
        self.open(r#"<Connector Identifier="GenericChildren">"#);
        for child in children {
            self.node(child, next);
            next.1 += child.size();
        }
        self.close("</Connector>");
        self.close("</Node>");
    }

    fn leaf(&mut self, name: &str, args: &[Expr]) {
        let (leaf, mut args) = (self.vocabulary.leaf(name), args.to_vec());
        leaf.inspect(|leaf| leaf.name_arguments(&mut args));
        let kind = match leaf.map(Leaf::kind) {
            Some(LeafKind::Condition) => "Condition",
            _ => "Action",
        };
        let name = escape(name);
        let arguments = match args[..] {
            [] => String::new(),
            _ => format!(
                r#" Arguments="{}""#,
                escape(&arguments_text(&args).to_string())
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
