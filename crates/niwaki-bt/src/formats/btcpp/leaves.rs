//! Reads a leaf with its ports.

use std::collections::HashMap;

use roxmltree::Node as Element;

use super::{ports, script};
use crate::formats::xml::{attribute, is};
use crate::syntax::{Expr, Node, excerpt, key};
use crate::vocabulary::notation::parse_argument;
use crate::vocabulary::{Leaf, Vocabulary};

/// The entries of the blackboard that are known when the file is read.
pub(super) type Entries = HashMap<String, Expr>;

/// The attributes that any node can have, and that change nothing.
const LABELS: [&str; 6] = [
    "id",
    "name",
    "_description",
    "_uid",
    "_fullpath",
    "_autoremap",
];

/// An element's attributes, apart from its labels.
pub(super) fn given_ports<'d>(
    element: Element<'d, 'd>,
) -> impl Iterator<Item = (&'d str, &'d str)> {
    let all = element
        .attributes()
        .map(|it| (it.name(), it.value().trim()));
    all.filter(|(name, _)| !LABELS.iter().any(|label| label.eq_ignore_ascii_case(name)))
}

/// What a port is given: a number, or a measure or an entry in braces.
pub(super) fn value(
    port: &str,
    text: &str,
    entries: &Entries,
    vocabulary: &Vocabulary,
) -> Result<Expr, String> {
    let found = match text.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
        Some(entry) => {
            let entry = Some(entry.trim()).filter(|&it| it != "=").unwrap_or(port);
            entries
                .get(entry)
                .cloned()
                .map_or_else(|| script::read_sum(entry, vocabulary), Ok)
        }
        None if text.eq_ignore_ascii_case("true") => Ok(1.0.into()),
        None if text.eq_ignore_ascii_case("false") => Ok(0.0.into()),
        None => parse_argument(text).map(Expr::from),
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
}

/// The node for `element`, which stands for the leaf or the game's sub-tree `name`.
pub(super) fn read<'d>(
    element: Element<'d, 'd>,
    name: &str,
    entries: &Entries,
    defaults: &Defaults,
    vocabulary: &Vocabulary,
) -> Result<Node, String> {
    let parameters = vocabulary.leaf(name).map_or(&[][..], Leaf::parameters);
    let ports = ports(parameters, parameters.len());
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
        value(port, text, entries, vocabulary)
    };
    let args = ports.iter().zip(texts).map(sum).collect::<Result<_, _>>()?;
    if name.contains(['(', '<', '>']) {
        return Err(format!("`{}` cannot be the name of a leaf", excerpt(name)));
    }

    vocabulary
        .node(name, args)
        .map_err(|cause| cause.to_string())
}
