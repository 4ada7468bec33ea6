//! Writes the XML of BehaviorTree.CPP version 4, with its built-in control nodes only.

use std::collections::BTreeMap;

use super::escape;
use crate::{Formula, Leaf, LeafKind, Node, Subtree, Vocabulary};

const MAIN: &str = "MainTree";

/// The library's own nodes and tags.
const RESERVED: &str = "Action AlwaysFailure AlwaysSuccess AsyncFallback AsyncSequence \
    BehaviorTree Condition Control Decorator Delay Fallback ForceFailure ForceSuccess IfThenElse \
    Inverter KeepRunningUntilFailure LoopBool LoopDouble LoopInt LoopString Parallel ParallelAll \
    Precondition ReactiveFallback ReactiveSequence Repeat RetryUntilSuccessful Root root RunOnce \
    Script ScriptCondition Sequence SequenceStar SequenceWithMemory SetBlackboard \
    SkipUnlessUpdated Sleep SubTree Switch2 Switch3 Switch4 Switch5 Switch6 Timeout \
    TreeNodesModel TryCatch UnsetBlackboard WaitValueUpdate WasEntryUpdated WhileDoElse";

pub(super) fn write(root: &Node, vocabulary: &Vocabulary) -> String {
    let mut writer = Writer {
        out: String::new(),
        indent: 0,
        vocabulary,
        subtrees: Vec::new(),
        models: BTreeMap::new(),
    };
    writer.line(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    let attributes = format!(r#" BTCPP_format="4" main_tree_to_execute="{MAIN}""#);
    writer.element("root", &attributes, |writer| {
        writer.tree(MAIN, root);
        // Writing one sub-tree can add others to the list.
        let mut written = 0;
        while let Some(&subtree) = writer.subtrees.get(written) {
            writer.tree(&id(subtree.name()), subtree.definition());
            written += 1;
        }
        writer.element("TreeNodesModel", "", Writer::models);
    });
    writer.out
}

/// The ID for a name. Vocabularies ignore `_`, so adding one cannot give another entry's name.
fn id(name: &str) -> String {
    let is_taken = name == MAIN || RESERVED.split(' ').any(|reserved| reserved == name);
    escape(name) + if is_taken { "_" } else { "" }
}

/// A sum as a script. The library groups `a - b + c` from the right, so each step has parentheses.
fn script(terms: &[(f64, String)], constant: Option<f64>) -> String {
    let terms = terms
        .iter()
        .map(|(weight, measure)| format!("{weight:?} * {measure}"));
    let mut parts = terms.chain(constant.map(|constant| format!("{constant:?}")));
    let first = parts.next().unwrap_or_else(|| "0.0".to_owned());
    parts.fold(first, |sum, part| match part.strip_prefix('-') {
        Some(size) => format!("({sum} - {size})"),
        None => format!("({sum} + {part})"),
    })
}

/// Distinct port names that both XML and the library allow. Parameters can be named anything.
fn ports(parameters: &[String], count: usize) -> Vec<String> {
    let mut ports: Vec<String> = Vec::new();
    for index in 0..count {
        let parameter = parameters.get(index).map_or("", String::as_str);
        let mut port = parameter.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if !port.starts_with(|c: char| c.is_ascii_alphabetic()) {
            port.insert_str(0, "arg");
        }
        while matches!(port.as_str(), "name" | "ID" | "xmlns") || ports.contains(&port) {
            port.push('_');
        }
        ports.push(port);
    }
    ports
}

struct Writer<'a> {
    out: String,
    indent: usize,
    vocabulary: &'a Vocabulary,
    /// The sub-trees that have been used so far.
    subtrees: Vec<&'a Subtree>,
    /// The tag and the ports of each leaf that has been used so far, by ID.
    models: BTreeMap<String, (&'static str, Vec<String>)>,
}

impl Writer<'_> {
    fn tree(&mut self, id: &str, root: &Node) {
        self.element("BehaviorTree", &format!(r#" ID="{id}""#), |w| w.node(root));
    }

    fn node(&mut self, node: &Node) {
        match node {
            // The library refuses a control node without children.
            Node::Sequence(children) if children.is_empty() => self.line("<AlwaysSuccess/>"),
            Node::Selector(children) if children.is_empty() => self.line("<AlwaysFailure/>"),
            Node::Sequence(_) => self.parent("Sequence", node),
            Node::Selector(_) => self.parent("Fallback", node),
            Node::Non(_) => self.parent("Inverter", node),
            Node::UntilFails(_) => self.parent("KeepRunningUntilFailure", node),
            // Repeat stops at a failure, which a loop ignores.
            Node::Loop(times, _) => self.repeat(*times, |w| w.parent("ForceSuccess", node)),
            Node::UntilFailsLimited(times, child) => {
                self.element("ForceFailure", "", |w| w.repeat(*times, |w| w.node(child)));
            }
            Node::Named { .. } => Formula::of(node).iter().for_each(|leaf| self.named(leaf)),
        }
    }

    fn parent(&mut self, tag: &str, node: &Node) {
        self.element(tag, "", |writer| {
            for child in node.children() {
                writer.node(child);
            }
        });
    }

    fn repeat(&mut self, times: u32, body: impl FnOnce(&mut Self)) {
        // The library counts in an `int`.
        let times = i32::try_from(times).unwrap_or(i32::MAX);
        self.element("Repeat", &format!(r#" num_cycles="{times}""#), body);
    }

    /// Arithmetic is written in the library's scripts, which read the measures from its blackboard.
    fn named(&mut self, formula: &Formula) {
        if let (true, [sum]) = (formula.is_comparison(), &formula.sums[..]) {
            let (left, right) = (script(&sum.terms, None), 0.0 - sum.constant);
            let code = escape(&format!("{left} {} {right:?}", formula.name));
            return self.line(&format!(r#"<ScriptCondition code="{code}"/>"#));
        }
        let (vocabulary, name, sums) = (self.vocabulary, formula.name.as_str(), &formula.sums);
        if let Some(subtree) = vocabulary.subtree(name) {
            if !self
                .subtrees
                .iter()
                .any(|used| used.name() == subtree.name())
            {
                self.subtrees.push(subtree);
            }
            let has_measures = !vocabulary.measures().is_empty();
            let shared = if has_measures {
                r#" _autoremap="true""#
            } else {
                ""
            };
            return self.line(&format!(
                r#"<SubTree ID="{}"{shared}/>"#,
                id(subtree.name())
            ));
        }
        // A tree built in code can hold a name that the vocabulary lacks.
        let leaf = vocabulary
            .leaf_index(name)
            .map(|index| &vocabulary.leaves()[index]);
        let tag = match leaf.map(Leaf::kind) {
            Some(LeafKind::Condition) => "Condition",
            _ => "Action",
        };
        let id = id(leaf.map_or(name, Leaf::name));
        let ports = ports(leaf.map_or(&[], Leaf::parameters), sums.len());
        let (mut values, mut scripts) = (String::new(), Vec::new());
        for (port, sum) in ports.iter().zip(sums) {
            if sum.terms.is_empty() {
                values += &format!(r#" {port}="{:?}""#, sum.constant);
            } else {
                values += &format!(r#" {port}="{{{port}__}}""#);
                scripts.push(format!(
                    "{port}__ := {}",
                    script(&sum.terms, Some(sum.constant))
                ));
            }
        }
        let call = format!(r#"<{tag} ID="{id}"{values}/>"#);
        if scripts.is_empty() {
            self.line(&call);
        } else {
            self.element("Sequence", "", |writer| {
                writer.line(&format!(
                    r#"<Script code="{}"/>"#,
                    escape(&scripts.join("; "))
                ));
                writer.line(&call);
            });
        }
        self.models.insert(id, (tag, ports));
    }

    fn models(&mut self) {
        for (id, (tag, ports)) in std::mem::take(&mut self.models) {
            if ports.is_empty() {
                self.line(&format!(r#"<{tag} ID="{id}"/>"#));
                continue;
            }
            self.element(tag, &format!(r#" ID="{id}""#), |writer| {
                for port in ports {
                    writer.line(&format!(r#"<input_port name="{port}" type="double"/>"#));
                }
            });
        }
    }

    fn element(&mut self, tag: &str, attributes: &str, body: impl FnOnce(&mut Self)) {
        self.line(&format!("<{tag}{attributes}>"));
        self.indent += 2;
        body(self);
        self.indent -= 2;
        self.line(&format!("</{tag}>"));
    }

    fn line(&mut self, text: &str) {
        self.out.extend(std::iter::repeat_n(' ', self.indent));
        self.out.push_str(text);
        self.out.push('\n');
    }
}
