//! A vocabulary as a readable record of its declarations.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::syntax::{Subtree, definition_text};
use crate::vocabulary::{Binding, Leaf, LeafKind, Reading, Span, Vocabulary};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Vocabulary")]
struct Record {
    leaves: Vec<LeafRecord>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    aliases: BTreeMap<String, String>,
    /// The game's `define`s.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subtrees: Vec<String>,
    /// The user's `define`s.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    definitions: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    idle: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    measures: Vec<(String, Span)>,
    /// The values of each measure that is a category, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    categories: BTreeMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    measure_aliases: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_code")]
    binding: Binding,
}

fn is_code(binding: &Binding) -> bool {
    *binding == Binding::Code
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Leaf")]
struct LeafRecord {
    name: String,
    #[serde(with = "KindRecord")]
    kind: LeafKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    positions: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spans: Vec<Span>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    meaning: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    fallible: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    one_step: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reading: Option<Reading>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "LeafKind", rename_all = "lowercase")]
enum KindRecord {
    Condition,
    Action,
    Request,
}

impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let leaf = |leaf: &Leaf| LeafRecord {
            name: leaf.name.clone(),
            kind: leaf.kind,
            parameters: leaf.parameters.clone(),
            positions: leaf.positions.clone(),
            spans: leaf.spans.clone(),
            meaning: leaf.meaning.clone(),
            fallible: leaf.can_fail,
            one_step: leaf.is_one_step,
            reading: leaf.reading.clone(),
        };
        let texts = |subtrees: &[Subtree]| subtrees.iter().map(definition_text).collect();
        let measure = |&index: &usize| self.measures()[index].0.clone();
        let record = Record {
            categories: (self.0.categories.iter())
                .map(|(at, names)| (measure(at), names.clone()))
                .collect(),
            measure_aliases: (self.0.measure_aliases.iter())
                .map(|(alias, at)| (alias.clone(), measure(at)))
                .collect(),
            leaves: self
                .leaves()
                .iter()
                .filter(|it| !it.is_comparison())
                .map(leaf)
                .collect(),
            measures: self.measures().to_vec(),
            binding: self.binding().clone(),
            aliases: self.0.aliases.clone(),
            subtrees: texts(&self.subtrees()[..self.0.game_subtrees]),
            definitions: texts(self.user_subtrees()),
            idle: self.idle().map(|idle| idle.name.clone()),
        };
        record.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Record::deserialize(deserializer)?;
        let mut builder = Vocabulary::builder();
        let mut positions = Vec::new();
        for leaf in record.leaves {
            positions.push(leaf.positions);
            let parameters: Vec<&str> = leaf.parameters.iter().map(String::as_str).collect();
            builder = builder.leaf_with(&leaf.name, leaf.kind, &parameters, leaf.meaning);
            if !leaf.spans.is_empty() {
                builder = builder.spans(&leaf.name, &leaf.spans);
            }
            if leaf.one_step {
                builder = builder.one_step();
            }
            if let Some(reading) = leaf.reading {
                builder = builder.reading(reading);
            }
            if leaf.fallible {
                builder = builder.fallible(leaf.name);
            }
        }
        for (name, span) in record.measures {
            builder = match record.categories.get(&name) {
                Some(names) => builder.category(name, names.clone()),
                None => builder.measure(name, span),
            };
        }
        for (alias, name) in record.measure_aliases {
            builder = builder.measure_alias(alias, name);
        }
        for (alias, name) in record.aliases {
            builder = builder.alias(alias, name);
        }
        for text in record.subtrees {
            builder = builder.subtrees(text);
        }
        if let Some(name) = record.idle {
            builder = builder.idle(name);
        }
        let mut game = builder.build().map_err(D::Error::custom)?;
        for (leaf, positions) in game.table_mut().leaves.iter_mut().zip(positions) {
            leaf.positions = positions;
        }
        game.bound(record.binding)
            .with_definitions(&record.definitions.join("\n"))
            .map_err(|cause| D::Error::custom(format_args!("definitions, {cause}")))
    }
}
