//! A vocabulary as a readable record of its declarations.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::syntax::{Subtree, definition_text};
use crate::vocabulary::{Binding, Leaf, Span, Vocabulary};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "Vocabulary")]
struct Record {
    leaves: Option<Vec<Leaf>>,
    aliases: BTreeMap<String, String>,
    /// The game's `define`s.
    subtrees: Vec<String>,
    /// The user's `define`s.
    definitions: Vec<String>,
    idle: Option<String>,
    measures: Vec<(String, Span)>,
    /// The values of each measure that is a category, by its name.
    categories: BTreeMap<String, Vec<String>>,
    measure_aliases: BTreeMap<String, String>,
    binding: Binding,
    #[serde(skip_serializing_if = "Option::is_none")]
    world: Option<niwaki_sight::World>,
}

impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let leaves = self.leaves().iter().filter(|it| !it.is_comparison());
        let texts = |subtrees: &[Subtree]| subtrees.iter().map(definition_text).collect();
        let measure = |&index: &usize| self.measures()[index].0.clone();
        let record = Record {
            categories: (self.0.categories.iter())
                .map(|(at, names)| (measure(at), names.clone()))
                .collect(),
            measure_aliases: (self.0.measure_aliases.iter())
                .map(|(alias, at)| (alias.clone(), measure(at)))
                .collect(),
            leaves: Some(leaves.cloned().collect()),
            measures: self.measures().to_vec(),
            binding: self.binding().clone(),
            world: self.world().map(|it| (**it).clone()),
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
        builder.leaves = record.leaves.ok_or(D::Error::missing_field("leaves"))?;
        builder.aliases = record.aliases.into_iter().collect();
        builder.measure_aliases = record.measure_aliases.into_iter().collect();
        builder.world = record.world.map(Into::into);
        (builder.subtrees, builder.idle) = (record.subtrees, record.idle);
        for (name, span) in record.measures {
            builder = match record.categories.get(&name) {
                Some(names) => builder.category(name, names.clone()),
                None => builder.measure(name, span),
            };
        }
        let game = builder.build().map_err(D::Error::custom)?;
        game.bound(record.binding)
            .with_definitions(&record.definitions.join("\n"))
            .map_err(|cause| D::Error::custom(format_args!("definitions, {cause}")))
    }
}
