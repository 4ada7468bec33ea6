//! Reads the nodes that have an equivalent in Niwaki, and refuses the others by name.

mod scripts;
mod subtree;

use std::collections::HashMap;

use roxmltree::Node as Element;

use super::leaves::{self, Defaults, given_ports};
use super::script::{self, Scope};
use super::{KEEP, UNTIL_FAILS, counting, is_reserved};
use crate::formats::xml::{Source, attribute, is};
use crate::syntax::{MAX_DEPTH, MAX_NODES, Node, ParseError, Tree, excerpt, key};
use crate::transform::{FAILS, Outcomes, SUCCEEDS};
use crate::vocabulary::{CompileError, Vocabulary};

const KNOWN: &str = "Sequence, Fallback, ReactiveSequence, ReactiveFallback, Inverter, ForceSuccess, \
    ForceFailure, Repeat, RetryUntilSuccessful, KeepRunningUntilFailure, AlwaysSuccess, AlwaysFailure, \
    ScriptCondition and SubTree";

pub(crate) fn read<'d>(
    source: Source,
    root: Element<'d, 'd>,
    vocabulary: &Vocabulary,
) -> Result<Tree, ParseError> {
    if let Some(version) = attribute(root, "BTCPP_format").filter(|&it| it != "4") {
        let cause = format!(
            "`BTCPP_format` is {}, and Niwaki reads version 4",
            excerpt(version)
        );
        return Err(source.error(root, cause));
    }
    let mut trees = HashMap::new();
    for element in source.elements(root, "<BehaviorTree>")? {
        if is(element, "include") {
            return Err(source.error(
                element,
                "<include> is not followed: copy that file's trees into this one",
            ));
        } else if is(element, "BehaviorTree") {
            let id = attribute(element, "ID").unwrap_or_default();
            if trees.insert(id, element).is_some() {
                return Err(
                    source.error(element, format!("two trees have the ID `{}`", excerpt(id)))
                );
            }
        } else if !is(element, "TreeNodesModel") {
            return Err(source.unexpected(element, "<BehaviorTree> or <TreeNodesModel>"));
        }
    }
    let main = main_id(root, &trees).map_err(|cause| source.error(root, cause))?;
    let mut reader = Reader {
        source,
        vocabulary: vocabulary.clone(),
        defaults: Defaults::of(root),
        prefix: format!("{main}_"),
        names: HashMap::new(),
        path: vec![main],
        nodes: 0,
        trees,
    };
    let top = reader.without_restart_loop(reader.only_child(reader.trees[main])?)?;
    let node = reader.node(top, &Scope::new(true), 1)?;
    reader
        .vocabulary
        .check_limits(&node)
        .map_err(|cause| source.error(top, cause))?;
    Ok(Tree::with_user_definitions(node, &reader.vocabulary))
}

/// The tree that the file names, or else the only one that no other uses.
fn main_id<'d>(
    root: Element<'d, 'd>,
    trees: &HashMap<&'d str, Element>,
) -> Result<&'d str, String> {
    if let Some(id) = attribute(root, "main_tree_to_execute") {
        let missing = || {
            format!(
                "`main_tree_to_execute` is `{}`, but no <BehaviorTree> has that ID",
                excerpt(id)
            )
        };
        return trees.contains_key(id).then_some(id).ok_or_else(missing);
    }
    let mut unused = trees.clone();
    for call in root
        .descendants()
        .filter(|&it| is(it, "SubTree") && trees.len() > 1)
    {
        unused.remove(attribute(call, "ID").unwrap_or_default());
    }
    match unused.into_keys().collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ if trees.is_empty() => {
            Err("there is no tree: this element holds no <BehaviorTree>".to_owned())
        }
        _ => Err("there are several trees: name one in `main_tree_to_execute`".to_owned()),
    }
}

/// The kind of node that an element is, in either spelling.
fn kind<'d>(element: Element<'d, 'd>) -> &'d str {
    let is_general = ["Action", "Condition", "Control", "Decorator"]
        .iter()
        .any(|tag| is(element, tag));
    attribute(element, "ID")
        .filter(|_| is_general)
        .unwrap_or(element.tag_name().name())
}

fn is_kind(element: Element, name: &str) -> bool {
    kind(element).eq_ignore_ascii_case(name)
}

fn is_script(element: Element, code: &str) -> bool {
    is_kind(element, "Script") && attribute(element, "code") == Some(code)
}

struct Reader<'a, 'd> {
    source: Source<'a>,
    /// With the sub-trees that have been read.
    vocabulary: Vocabulary,
    defaults: Defaults<'d>,
    trees: HashMap<&'d str, Element<'d, 'd>>,
    /// What an export puts before the IDs of sub-trees.
    prefix: String,
    /// The name of each sub-tree that has been read, by its ID and whether it saw the measures.
    names: HashMap<(&'d str, bool), String>,
    /// The trees that are being read.
    path: Vec<&'d str>,
    nodes: usize,
}

impl<'d> Reader<'_, 'd> {
    /// Strips the endless loop that a `tickOnce` export puts around the root, since Niwaki restarts
    /// every root anyway.
    fn without_restart_loop(&self, top: Element<'d, 'd>) -> Result<Element<'d, 'd>, ParseError> {
        let is_endless = is_kind(top, "KeepRunningUntilFailure")
            || is_kind(top, "Repeat") && attribute(top, "num_cycles") == Some("-1");
        let counter = top.descendants().find(|&it| is_script(it, counting::COUNT));
        let inner = counter.and_then(|it| it.next_sibling_element());
        match inner.or(top.first_element_child()) {
            Some(inner) if is_endless && is_kind(inner, "ForceSuccess") => {
                self.ports(top, &["num_cycles"])?;
                self.ports(inner, &[])?;
                self.only_child(top)?;
                self.only_child(inner)
            }
            _ => Ok(top),
        }
    }

    fn node(
        &mut self,
        element: Element<'d, 'd>,
        scope: &Scope,
        depth: usize,
    ) -> Result<Node, ParseError> {
        self.count(element, 1)?;
        // A loop that is marked for counting takes two levels more.
        if depth > MAX_DEPTH + 2 {
            return Err(self.source.error(element, CompileError::TooDeep));
        }
        let parent = match kind(element).to_lowercase().as_str() {
            "sequence" if attribute(element, "name") == Some(KEEP) => Node::Keep(Node::no_child()),
            "sequence" | "asyncsequence" => Node::Sequence(Vec::new()),
            "fallback" | "asyncfallback" => Node::Selector(Vec::new()),
            "reactivesequence" => Node::ReactiveSequence(Vec::new()),
            "reactivefallback" => Node::ReactiveSelector(Vec::new()),
            _ if element.first_element_child().is_none() => {
                return self.childless(element, scope, depth);
            }
            _ => return self.decorator(element, scope, depth),
        };
        self.ports(element, &[])?;
        let children = self.source.elements(element, "a node")?;
        match children[..] {
            [] if self.vocabulary.contains(kind(element)) => {
                return self.childless(element, scope, depth);
            }
            [before, round, _] if is_script(before, counting::COUNT_NEXT) => {
                return self.node(round, scope, depth + 1);
            }
            [script, leaf]
                if matches!(parent, Node::Sequence(_))
                    && let Some(scope) = self.assigned(script, leaf, scope)? =>
            {
                return self.node(leaf, &scope, depth + 1);
            }
            _ => {}
        }
        let mut nodes = Vec::with_capacity(children.len());
        for child in children {
            nodes.push(self.node(child, scope, depth + 1)?);
        }
        Ok(parent.with_children(nodes))
    }

    fn decorator(
        &mut self,
        element: Element<'d, 'd>,
        scope: &Scope,
        depth: usize,
    ) -> Result<Node, ParseError> {
        let name = kind(element).to_lowercase();
        let (mut parent, times) = match name.as_str() {
            "inverter" => (Node::Non(Node::no_child()), None),
            "forcesuccess" => (Node::Loop(1, Node::no_child()), None),
            "forcefailure" => (Node::UntilFailsLimited(1, Node::no_child()), None),
            "keeprunninguntilfailure" => (Node::UntilFails(Node::no_child()), None),
            "repeat" => (
                Node::UntilFails(Node::no_child()),
                self.times(element, "num_cycles", scope)?,
            ),
            "retryuntilsuccessful" => (
                Node::UntilFails(Node::no_child()),
                self.times(element, "num_attempts", scope)?,
            ),
            _ => return Err(self.refusal(element)),
        };
        self.ports(element, &["num_cycles", "num_attempts"])?;
        let mut child = self.only_child(element)?;
        if name == "forcefailure"
            && is_kind(child, "Repeat")
            && let Some(times) = self.times(child, "num_cycles", scope)?
        {
            self.ports(child, &["num_cycles"])?;
            (parent, child) = (
                Node::UntilFailsLimited(times, Node::no_child()),
                self.only_child(child)?,
            );
        }
        let is_retry = name == "retryuntilsuccessful";
        let mut round = child;
        if let Some(before) = child
            .first_element_child()
            .filter(|&it| is_script(it, counting::COUNT_NEXT))
        {
            round = before.next_sibling_element().unwrap_or(child);
        }
        if let Some(times) = times.filter(|_| !is_retry && is_kind(round, "ForceSuccess")) {
            self.ports(round, &[])?;
            let node = self.node(self.only_child(round)?, scope, depth + 1)?;
            return Ok(Node::Loop(times, node.into()));
        }
        let node = self.node(round, scope, depth + 1)?;
        match times {
            Some(times) => self.repeated(element, node, times, is_retry),
            None if is_retry => Ok(Node::Non(
                Node::UntilFails(Node::Non(node.into()).into()).into(),
            )),
            None if name == "keeprunninguntilfailure" => self.keep_running(element, node),
            None => Ok(parent.with_children(vec![node])),
        }
    }

    /// `KeepRunningUntilFailure` spends a cycle on a round that does not act, where `until_fails`
    /// goes round at once. The game's idle action stands for that cycle.
    fn keep_running(&self, element: Element, round: Node) -> Result<Node, ParseError> {
        let checked = self.vocabulary.check_limits(&round);
        checked.map_err(|cause| self.source.error(element, cause))?;
        let outcomes = Outcomes::of(&round, &self.vocabulary);
        if !outcomes.instant[SUCCEEDS] || attribute(element, "name") == Some(UNTIL_FAILS) {
            return Ok(Node::UntilFails(round.into()));
        }
        match self.vocabulary.idle().filter(|_| !outcomes.acted[SUCCEEDS]) {
            Some(idle) => Ok(Node::UntilFails(Node::Sequence(vec![round, Node::named(idle.name())]).into())),
            None => Err(self.source.error(
                element,
                "the child of this <KeepRunningUntilFailure> can succeed without acting, and the library then waits for a cycle. Add the action that it should wait with",
            )),
        }
    }

    /// Translates a counted `Repeat` or retry. No loop of Niwaki's stops early with the same
    /// result, so the rounds are unrolled unless the child cannot fail.
    fn repeated(
        &mut self,
        element: Element,
        node: Node,
        times: u32,
        is_retry: bool,
    ) -> Result<Node, ParseError> {
        self.vocabulary
            .check_limits(&node)
            .map_err(|cause| self.source.error(element, cause))?;
        let outcomes = Outcomes::at_worst(&node, &self.vocabulary);
        if !is_retry && !outcomes.instant[FAILS] && !outcomes.acted[FAILS] {
            return Ok(Node::Loop(times, node.into()));
        }
        self.count(element, node.size().saturating_mul(times as usize))?;
        Ok(Node::composite(!is_retry, vec![node; times as usize]))
    }

    fn childless(
        &mut self,
        element: Element<'d, 'd>,
        scope: &Scope,
        depth: usize,
    ) -> Result<Node, ParseError> {
        let (source, name) = (self.source, kind(element));
        source.elements(element, "a node")?;
        let is_built_in = is_reserved(name) || !self.vocabulary.contains(name);
        let found = match name.to_lowercase().as_str() {
            "subtree" if is_built_in => return self.subtree(element, scope, depth),
            "alwayssuccess" | "alwaysfailure" if is_built_in => {
                self.ports(element, &[])?;
                Ok(Node::constant(is_kind(element, "AlwaysSuccess")))
            }
            "scriptcondition" if is_built_in => {
                self.ports(element, &["code"])?;
                script::read_condition(
                    attribute(element, "code").unwrap_or_default(),
                    scope,
                    &self.vocabulary,
                )
            }
            "action" | "condition" if is_built_in => Err(format!("<{name}> needs an `ID`")),
            _ if is_reserved(name) && !self.vocabulary.contains(name) => {
                return Err(match KNOWN.split([' ', ',']).any(|known| known == name) {
                    true => source.error(element, format!("<{name}> needs a child")),
                    false => self.refusal(element),
                });
            }
            _ => {
                self.refuse_scripts(element)?;
                leaves::read(element, name, scope, &self.defaults, &self.vocabulary)
            }
        };
        found.map_err(|cause| source.error(element, cause))
    }

    /// A count, or `None` for the library's -1.
    fn times(
        &self,
        element: Element<'d, 'd>,
        port: &str,
        scope: &Scope,
    ) -> Result<Option<u32>, ParseError> {
        let sum = attribute(element, port)
            .and_then(|text| leaves::value(port, text, scope, &self.vocabulary).ok());
        match sum
            .map(script::Entry::into_sum)
            .filter(|sum| sum.terms.is_empty())
            .map(|sum| sum.constant)
        {
            Some(-1.0) => Ok(None),
            Some(times) if f64::from(times as u32) == times => Ok(Some(times as u32)),
            _ => Err(self.source.error(
                element,
                format!("<{}> needs `{port}`: a whole number, or -1", kind(element)),
            )),
        }
    }

    fn count(&mut self, element: Element, nodes: usize) -> Result<(), ParseError> {
        self.nodes = self.nodes.saturating_add(nodes);
        // An export has up to three elements that are read for a node.
        match self.nodes > 3 * MAX_NODES {
            true => Err(self.source.error(element, CompileError::TooLarge)),
            false => Ok(()),
        }
    }

    /// Refuses any port of a built-in node but `known`.
    fn ports(&self, element: Element<'d, 'd>, known: &[&str]) -> Result<(), ParseError> {
        self.refuse_scripts(element)?;
        let is_known = |port: &str| known.iter().any(|it| key(it) == key(port));
        match given_ports(element).find(|(port, _)| !is_known(port)) {
            Some((port, _)) => Err(self.source.error(
                element,
                format!("<{}> has no port `{}`", kind(element), excerpt(port)),
            )),
            None => Ok(()),
        }
    }

    fn only_child(&self, parent: Element<'d, 'd>) -> Result<Element<'d, 'd>, ParseError> {
        let name = excerpt(kind(parent));
        match self.source.elements(parent, "a node")?[..] {
            [only] => Ok(only),
            [] => Err(self.source.error(parent, format!("<{name}> needs a child"))),
            [_, second, ..] => Err(self.source.error(
                second,
                format!("<{name}> takes one child; put several inside a Sequence or Fallback"),
            )),
        }
    }

    fn refusal(&self, element: Element) -> ParseError {
        let name = excerpt(kind(element));
        let cause = match self.vocabulary.contains(&name) {
            true => format!("`{name}` cannot have children"),
            false if name == "Script" => "<Script> has no equal in Niwaki, unless it shares a <Sequence> with one leaf, and sets that leaf's ports with `:=`".to_owned(),
            false => format!("<{name}> has no equal in Niwaki, which reads {KNOWN}"),
        };
        self.source.error(element, cause)
    }
}
