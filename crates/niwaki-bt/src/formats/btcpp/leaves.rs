//! Reads a leaf with its ports.

use std::collections::HashMap;

use roxmltree::Node as Element;

use super::script::{self, Entry, Scope};
use super::{ports, ports_in_order};
use crate::formats::xml::{attribute, is};
use crate::syntax::{Node, excerpt, is_word_char, key};
use crate::vocabulary::notation::parse_argument;
use crate::vocabulary::{Leaf, Vocabulary};

/// An element's ports. `ID` and `name` are labels, and an attribute that starts with `_` is no port.
pub(super) fn given_ports<'d>(
    element: Element<'d, 'd>,
) -> impl Iterator<Item = (&'d str, &'d str)> {
    let all = element
        .attributes()
        .map(|it| (it.name(), it.value().trim()));
    let is_label = |name: &str| {
        ["id", "name"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
    };
    all.filter(move |(name, _)| !name.starts_with('_') && !is_label(name))
}

/// What a port is given: a number, or a measure or an entry in braces.
pub(super) fn value(
    port: &str,
    text: &str,
    scope: &Scope,
    vocabulary: &Vocabulary,
) -> Result<Entry, String> {
    let found = match text.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
        Some(entry) => {
            let entry = Some(entry.trim()).filter(|&it| it != "=").unwrap_or(port);
            match scope.entry(entry) {
                Some(known) => Ok(known.clone()),
                None if !entry.trim_start_matches('@').chars().all(is_word_char) => {
                    Err(format!("`{}` is no name of an entry", excerpt(entry)))
                }
                None => script::read_sum(entry, scope, vocabulary).map(Entry::Number),
            }
        }
        None if text.eq_ignore_ascii_case("true") => Ok(Entry::Text(1.0)),
        None if text.eq_ignore_ascii_case("false") => Ok(Entry::Text(0.0)),
        None => parse_argument(text).map(Entry::Text),
    };
    found.map_err(|cause| format!("the port `{}`: {cause}", excerpt(port)))
}

/// The default of each port in the file's `TreeNodesModel`, by the keys of its node and its own name.
pub(super) struct Defaults<'d>(HashMap<(String, String), &'d str>);

impl<'d> Defaults<'d> {
    pub fn of(root: Element<'d, 'd>) -> Self {
        let models = root.children().filter(|&it| is(it, "TreeNodesModel"));
        let ports = models
            .flat_map(|all| all.children())
            .flat_map(|model| model.children());
        let default = |port: Element<'d, 'd>| {
            let names = (
                key(attribute(port.parent()?, "ID")?),
                key(attribute(port, "name")?),
            );
            Some((names, attribute(port, "default")?))
        };
        Self(ports.filter_map(default).collect())
    }

    /// The ports of the node `name` that have a default.
    pub fn of_node(&self, name: &str) -> Vec<(&str, &'d str)> {
        let node = key(name);
        let own = self.0.iter().filter(|((owner, _), _)| *owner == node);
        own.map(|((_, port), &text)| (port.as_str(), text))
            .collect()
    }
}

/// The node for `element`, which stands for the leaf or the game's sub-tree `name`.
pub(super) fn read<'d>(
    element: Element<'d, 'd>,
    name: &str,
    scope: &Scope,
    defaults: &Defaults,
    vocabulary: &Vocabulary,
) -> Result<Node, String> {
    let parameters = vocabulary.leaf(name).map_or(&[][..], Leaf::parameters);
    let [ports, stored] = [ports, ports_in_order].map(|of| of(parameters, parameters.len()));
    let fits = |ports: &[String]| {
        given_ports(element).all(|(given, _)| ports.iter().any(|it| it == given))
    };
    let ports = if !fits(&ports) && fits(&stored) {
        stored
    } else {
        ports
    };
    // `x` and `x_` are two ports, so an exact name comes first.
    let index_of = |given: &str| {
        let alike = || ports.iter().position(|port| key(port) == key(given));
        ports.iter().position(|port| port == given).or_else(alike)
    };
    let default = |port: &String| defaults.0.get(&(key(name), key(port))).copied();
    let mut texts: Vec<_> = ports.iter().map(default).collect();
    for (given, text) in given_ports(element).filter(|_| vocabulary.contains(name)) {
        let index = index_of(given).ok_or_else(|| {
            let known = if ports.is_empty() {
                "none".to_owned()
            } else {
                ports.join(", ")
            };
            format!("`{name}` has no port `{}`; it has {known}", excerpt(given))
        })?;
        texts[index] = Some(text);
    }
    let sum = |(port, text): (&String, Option<&str>)| {
        let text = text.ok_or_else(|| format!("`{name}` needs a value for its port `{port}`"))?;
        value(port, text, scope, vocabulary).map(Entry::into_sum)
    };
    let args = ports.iter().zip(texts).map(sum).collect::<Result<_, _>>()?;
    if name.contains(['(', '<', '>']) {
        return Err(format!("`{}` cannot be the name of a leaf", excerpt(name)));
    }

    vocabulary
        .node(name, args)
        .map_err(|cause| cause.to_string())
}
