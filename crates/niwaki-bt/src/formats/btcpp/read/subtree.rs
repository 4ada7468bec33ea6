//! Reads a `<SubTree>` as a definition, or inlines it.

use roxmltree::Node as Element;

use super::Reader;
use crate::formats::btcpp::leaves::{self, given_ports};
use crate::formats::btcpp::script::Scope;
use crate::formats::xml::attribute;
use crate::syntax::{MAX_DEPTH, Node, ParseError, Subtree, excerpt, is_name, key};
use crate::vocabulary::CompileError;

impl<'d> Reader<'_, 'd> {
    /// A sub-tree becomes a `define`. One that is given ports is written out with their values.
    pub(super) fn subtree(
        &mut self,
        element: Element<'d, 'd>,
        scope: &Scope,
        depth: usize,
    ) -> Result<Node, ParseError> {
        self.refuse_scripts(element)?;
        let (source, id) = (self.source, attribute(element, "ID").unwrap_or_default());
        let Some(&tree) = self.trees.get(id) else {
            let missing = format!("no <BehaviorTree> has the ID `{}`", excerpt(id));
            let known = self
                .vocabulary
                .subtree(id)
                .ok_or_else(|| source.error(element, missing))?;
            return Ok(Node::named(known.name()));
        };
        if self.path.contains(&id) {
            let name = excerpt(id);
            return Err(source.error(element, CompileError::Recursive { name }));
        }
        let inner = self.inner_scope(element, id, scope);
        let inner = inner.map_err(|cause| source.error(element, cause))?;
        let (has_ports, used) = (!inner.entries.is_empty(), (id, inner.sees_measures));
        if let Some(name) = self.names.get(&used).filter(|_| !has_ports) {
            return Ok(Node::named(name));
        }
        if self.path.len() > MAX_DEPTH {
            return Err(source.error(element, CompileError::TooDeep));
        }
        self.path.push(id);
        let body = self.node(self.only_child(tree)?, &inner, depth)?;
        self.path.pop();
        if has_ports {
            return Ok(body);
        }
        let name = self.define(
            id,
            attribute(tree, "_description").unwrap_or_default(),
            body,
        );
        let name = name.map_err(|cause| source.error(tree, cause))?;
        self.names.insert(used, name.clone());
        Ok(Node::named(name))
    }

    /// The blackboard of the sub-tree `id`, as `element` calls it.
    fn inner_scope(
        &self,
        element: Element<'d, 'd>,
        id: &str,
        outer: &Scope,
    ) -> Result<Scope, String> {
        let is_true = |text: &str| text.eq_ignore_ascii_case("true") || text == "1";
        let mut ports: Vec<(&str, &str)> = given_ports(element).collect();
        let mut inner = Scope::new(false);
        if attribute(element, "_autoremap").is_some_and(is_true) {
            inner = outer.clone();
        } else {
            let mut defaults = self.defaults.of_node(id);
            defaults.retain(|(port, _)| ports.iter().all(|(given, _)| key(given) != *port));
            ports.extend(defaults);
        }
        for (port, text) in ports {
            let value = leaves::value(port, text, outer, &self.vocabulary)?;
            inner.entries.insert(port.to_owned(), value);
        }
        Ok(inner)
    }

    /// Returns the name of the equal sub-tree that the vocabulary has, or of a new one.
    fn define(&mut self, id: &str, meaning: &str, body: Node) -> Result<String, CompileError> {
        let id = id
            .strip_prefix(&self.prefix)
            .unwrap_or(id)
            .trim_end_matches('_');
        let mut stem = id.replace(|c: char| !c.is_alphanumeric(), "_");
        if !is_name(&stem) {
            stem.insert_str(0, "Tree");
        }
        let meaning = meaning.replace('"', "'").replace(['\n', '\r'], " ");
        let new = Subtree::new(&stem, &meaning, vec![body.clone()]);
        self.vocabulary.check_limits(new.body())?;
        if let Some(known) = self.vocabulary.subtree(&stem)
            && self.vocabulary.are_equivalent(new.body(), known.body())
        {
            return Ok(known.name().to_owned());
        }
        let mut names = (1..).map(|number| {
            if number == 1 {
                stem.clone()
            } else {
                format!("{stem}{number}")
            }
        });
        let name = names
            .find(|name| !self.vocabulary.contains(name))
            .expect("there are endless names");
        self.vocabulary
            .push(Subtree::new(&name, &meaning, vec![body]))?;
        Ok(name)
    }
}
