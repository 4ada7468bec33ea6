//! Writes the XML of BehaviorTree.CPP version 4, with its built-in control nodes only.

use std::collections::{BTreeMap, BTreeSet};

use super::{KEEP, MAIN, UNTIL_FAILS, counting, is_reserved, ports, script};
use crate::formats::Exported;
use crate::formats::xml::escape;
use crate::syntax::{Expr, Node, Subtree};
use crate::transform::{FAILS, Outcomes, SUCCEEDS};
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

/// From version 4.9 the library refuses elements that are nested deeper.
const MAX_NESTING: usize = 256;

const SPINS: &str = "an `until_fails` can go round without acting. Niwaki then starts again at the root, \
    but this file goes on with the loop, and spends a cycle between its rounds";
const HANGS: &str = "if an action in an `until_fails` succeeds at once, round after round, `tickOnce` \
    does not return. Let the host's actions return RUNNING before they succeed";
const YIELDS: &str = "the library can return from a loop between its rounds, and a reactive node above \
    it then runs its earlier children once more than in Niwaki. That is harmless only if they are conditions";
const STALE: &str = "an action that may last is given a sum. The file works that out when the action \
    starts, and Niwaki in each of its steps";
const LOWERED: &str = "a repeat count was lowered to 2,147,483,647, the library's largest";

/// How the file's user ticks it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Host {
    /// Again and again until an action runs, and anew when it ends.
    Looping,
    /// With one `tickOnce` a cycle, until it ends.
    TickOnce,
}

pub(crate) fn write(
    root: &Node,
    vocabulary: &Vocabulary,
    host: Host,
    id: Option<&str>,
) -> Exported {
    let mut writer = Writer {
        out: String::new(),
        depth: 0,
        vocabulary,
        host,
        id,
        subtrees: Vec::new(),
        models: BTreeMap::new(),
        warnings: BTreeSet::new(),
    };
    let main = id.unwrap_or(MAIN);
    writer.line(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    let attributes = format!(r#" BTCPP_format="4" main_tree_to_execute="{main}""#);
    writer.element("root", &attributes, |writer| {
        writer.element("BehaviorTree", &format!(r#" ID="{main}""#), |w| {
            w.root(root)
        });
        // Writing one sub-tree can add others to the list.
        let mut written = 0;
        while let Some(&subtree) = writer.subtrees.get(written) {
            let mut attributes = format!(r#" ID="{}""#, writer.subtree_id(subtree));
            if vocabulary.user_subtree(subtree.name()).is_some() && !subtree.meaning().is_empty() {
                attributes += &format!(r#" _description="{}""#, escape(subtree.meaning()));
            }
            writer.element("BehaviorTree", &attributes, |w| w.node(subtree.body()));
            written += 1;
        }
        writer.element("TreeNodesModel", "", Writer::models);
    });
    if writer.yields_to_reactive(root, false) {
        writer.warnings.insert(YIELDS.to_owned());
    }
    Exported {
        text: writer.out,
        companion: None,
        warnings: writer.warnings.into_iter().collect(),
    }
}

/// The ID for a name. Vocabularies ignore `_`, so adding one cannot give another entry's name.
fn id(name: &str) -> String {
    escape(name)
        + if name == MAIN || is_reserved(name) {
            "_"
        } else {
            ""
        }
}

struct Writer<'a> {
    out: String,
    depth: usize,
    vocabulary: &'a Vocabulary,
    host: Host,
    /// The ID that was chosen for the tree.
    id: Option<&'a str>,
    /// The sub-trees that have been used so far.
    subtrees: Vec<&'a Subtree>,
    /// The tag and the ports of each leaf that has been used so far, by ID.
    models: BTreeMap<String, (&'static str, Vec<String>)>,
    warnings: BTreeSet<String>,
}

impl Writer<'_> {
    /// For `tickOnce` the root must never end. A pass that has acted is followed by the next at once,
    /// and one that has not ends the cycle. So does a pass whose actions were all synchronous.
    fn root(&mut self, root: &Node) {
        let pass = |writer: &mut Self| writer.element("ForceSuccess", "", |w| w.node(root));
        let counted = |writer: &mut Self| {
            writer.script("Script", counting::START);
            writer.element("ReactiveSequence", "", |writer| {
                writer.script("Script", counting::COUNT);
                pass(writer);
            });
            writer.script("ScriptCondition", counting::HAS_ACTED);
        };
        match self.host {
            Host::Looping => self.node(root),
            Host::TickOnce => self.element("KeepRunningUntilFailure", "", |writer| {
                writer.element("ForceSuccess", "", |writer| {
                    writer.element("Repeat", r#" num_cycles="-1""#, |w| {
                        w.element("Sequence", "", counted)
                    });
                });
            }),
        }
    }

    fn subtree_id(&self, subtree: &Subtree) -> String {
        match self.id {
            Some(main) => format!("{main}_{}", escape(subtree.name())),
            None => id(subtree.name()),
        }
    }

    fn node(&mut self, node: &Node) {
        match node {
            // The library refuses a control node without children.
            _ if node.is_sequence() && node.children().is_empty() => self.line("<AlwaysSuccess/>"),
            _ if node.is_selector() && node.children().is_empty() => self.line("<AlwaysFailure/>"),
            Node::ReactiveSequence(_) => self.parent("ReactiveSequence", node),
            Node::ReactiveSelector(_) => self.parent("ReactiveFallback", node),
            Node::Sequence(_) => self.parent("Sequence", node),
            Node::Selector(_) => self.parent("Fallback", node),
            Node::Non(_) => self.parent("Inverter", node),
            Node::UntilFails(child) => self.until_fails(child),
            // Repeat stops at a failure, which a loop ignores.
            Node::Loop(times, _) => self.repeat(Some(*times), |w| w.parent("ForceSuccess", node)),
            Node::UntilFailsLimited(times, child) => {
                self.element("ForceFailure", "", |w| {
                    w.repeat(Some(*times), |w| w.node(child))
                });
            }
            Node::Keep(child) => {
                self.element("Sequence", &format!(r#" name="{KEEP}""#), |w| w.node(child))
            }
            // The library refuses this tag, so a file that is written all the same cannot run wrongly.
            Node::Timeout(..) | Node::Cooldown(..) | Node::Chance(..) | Node::RandomSelector(_) => {
                self.warnings.insert(format!(
                    "`{}` has no equal in BehaviorTree.CPP",
                    node.label()
                ));
                self.parent("NoEqual", node);
            }
            Node::OneOf {
                measure,
                values,
                is_negated,
            } => self.script(
                "ScriptCondition",
                &script::write_one_of(measure, values, *is_negated),
            ),
            Node::Named { name, args } => self.named(name, args, false),
            Node::Comparison { expr, relation } => {
                let (left, right) = (script::write(&expr.terms, None), 0.0 - expr.constant);
                let code = format!("{left} {} {right:?}", relation.symbol());
                self.script("ScriptCondition", &code);
            }
        }
    }

    /// `KeepRunningUntilFailure` returns after each round, and an endless `Repeat` may never return.
    fn until_fails(&mut self, child: &Node) {
        let spins = Outcomes::of(child, self.vocabulary).instant[SUCCEEDS];
        if self.host == Host::TickOnce {
            self.warnings
                .insert(if spins { SPINS } else { HANGS }.to_owned());
        }
        let round = |writer: &mut Self| writer.node(child);
        match (self.host, spins) {
            (_, true) => self.element(
                "KeepRunningUntilFailure",
                &format!(r#" name="{UNTIL_FAILS}""#),
                round,
            ),
            (Host::Looping, false) => self.element("KeepRunningUntilFailure", "", round),
            (Host::TickOnce, false) => self.repeat(None, round),
        }
    }

    /// Whether a node is a loop that can start a further round without having acted in the last.
    fn has_instant_rounds(&self, node: &Node) -> bool {
        let instant = |child| Outcomes::at_worst(child, self.vocabulary).instant;
        match node {
            Node::Loop(2.., child) => instant(child)[SUCCEEDS] || instant(child)[FAILS],
            Node::UntilFailsLimited(2.., child) | Node::UntilFails(child) => {
                instant(child)[SUCCEEDS]
            }
            _ => false,
        }
    }

    /// Whether a loop below a reactive node can yield between its rounds, which runs that node's
    /// earlier children again.
    fn yields_to_reactive(&self, node: &Node, is_below: bool) -> bool {
        let node = self.vocabulary.expand(node);
        let always_returns = self.host == Host::Looping && matches!(node, Node::UntilFails(_));
        is_below && (always_returns || self.has_instant_rounds(node))
            || node
                .children()
                .iter()
                .any(|child| self.yields_to_reactive(child, is_below || node.is_reactive()))
    }

    fn parent(&mut self, tag: &str, node: &Node) {
        self.element(tag, "", |writer| {
            for child in node.children() {
                match child {
                    // Some versions of the library take only the short spelling here.
                    Node::Named { name, args } => writer.named(name, args, node.is_reactive()),
                    _ => writer.node(child),
                }
            }
        });
    }

    fn repeat(&mut self, times: Option<u32>, round: impl FnOnce(&mut Self)) {
        let times = times.map_or(Ok(-1), i32::try_from).unwrap_or_else(|_| {
            self.warnings.insert(LOWERED.to_owned());
            i32::MAX
        });
        let count = format!(r#" num_cycles="{times}""#);
        if self.host == Host::Looping || (0..=1).contains(&times) {
            return self.element("Repeat", &count, round);
        }
        let attributes = format!(r#"{count} _post="{}""#, counting::COUNT_NEXT);
        self.element("Repeat", &attributes, |writer| {
            writer.element("Sequence", "", |writer| {
                writer.script("Script", counting::COUNT_NEXT);
                round(writer);
                writer.script("Script", counting::SKIP_NEXT);
            });
        });
    }

    fn script(&mut self, tag: &str, code: &str) {
        self.line(&format!(r#"<{tag} code="{}"/>"#, escape(code)));
    }

    /// Arithmetic is written in the library's scripts, which read the measures from its blackboard.
    fn named(&mut self, name: &str, args: &[Expr], is_short: bool) {
        let vocabulary = self.vocabulary;
        if let Some(subtree) = vocabulary.subtree(name) {
            if !self
                .subtrees
                .iter()
                .any(|used| used.name() == subtree.name())
            {
                self.subtrees.push(subtree);
            }
            let shares = !vocabulary.measures().is_empty() || self.host == Host::TickOnce;
            let shared = if shares { r#" _autoremap="true""# } else { "" };
            return self.line(&format!(
                r#"<SubTree ID="{}"{shared}/>"#,
                self.subtree_id(subtree)
            ));
        }
        // A tree built in code can hold a name that the vocabulary lacks.
        let leaf = vocabulary.leaf(name);
        let tag = match leaf.map(Leaf::kind) {
            Some(LeafKind::Condition) => "Condition",
            _ => "Action",
        };
        let id = id(leaf.map_or(name, Leaf::name));
        let ports = ports(leaf.map_or(&[], Leaf::parameters), args.len());
        let (mut values, mut scripts) = (String::new(), Vec::new());
        for (port, sum) in ports.iter().zip(args) {
            if sum.terms.is_empty() {
                values += &format!(r#" {port}="{:?}""#, sum.constant);
            } else {
                values += &format!(r#" {port}="{{{port}__}}""#);
                scripts.push(format!(
                    "{port}__ := {}",
                    script::write(&sum.terms, Some(sum.constant))
                ));
            }
        }
        let call = match is_short
            && roxmltree::Document::parse(&format!("<{id}/>")).is_ok()
            && leaf.is_some()
        {
            true => format!("<{id}{values}/>"),
            false => format!(r#"<{tag} ID="{id}"{values}/>"#),
        };
        if scripts.is_empty() {
            self.line(&call);
        } else {
            // A program's running action keeps its first arguments in Niwaki too.
            let is_fresh = leaf.is_some_and(|it| it.is_one_step() || it.kind() != LeafKind::Action);
            if !is_fresh && !vocabulary.binding().is_program() {
                self.warnings.insert(STALE.to_owned());
            }
            self.element("Sequence", "", |writer| {
                writer.script("Script", &scripts.join("; "));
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
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line(&format!("</{tag}>"));
    }

    fn line(&mut self, text: &str) {
        if self.depth == MAX_NESTING {
            self.warnings.insert(format!("the XML is nested more than {MAX_NESTING} deep, which BehaviorTree.CPP refuses from version 4.9 on; move a part of the tree into a `define`"));
        }
        self.out.extend(std::iter::repeat_n(' ', 2 * self.depth));
        self.out.push_str(text);
        self.out.push('\n');
    }
}
