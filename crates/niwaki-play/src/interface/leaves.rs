//! Makes the leaves of a game's measures and actions.

use std::sync::Arc;

use niwaki_bt::{LeafKind, Reading, Vocabulary, VocabularyBuilder};
use niwaki_sight::World;

use super::measure::{Values, comparisons};
use super::variants::{Variant, declare_actions, declare_paths};
use super::{Action, Binding, Measure};

pub(super) struct Leaves {
    pub vocabulary: Vocabulary,
    /// One for each leaf.
    pub bindings: Vec<Binding>,
    pub variants: Vec<Variant>,
}

/// What a game declares. The measures from `own_measures` on are the properties of its world.
#[derive(Clone, Copy)]
pub(super) struct Declarations<'a> {
    pub measures: &'a [Measure],
    pub own_measures: usize,
    pub actions: &'a [Action],
    pub idle: Option<&'a str>,
}

impl Declarations<'_> {
    /// There are paths if the world has moves, but none with the name of a leaf in `own`.
    pub fn leaves(self, world: Option<&World>, own: Option<&Vocabulary>) -> Result<Leaves, String> {
        let (leaves, mut bindings) = self.conditions()?;
        let (mut leaves, variants) = declare_actions(leaves, self.actions, world)?;
        bindings.extend((0..variants.len()).map(Binding::Acts));
        if let (Some(world), Some(own)) = (world, own) {
            let (with_paths, paths) = declare_paths(leaves, world, |name| own.has_word(name));
            bindings.extend(
                paths
                    .into_iter()
                    .map(|(goal, avoiding)| Binding::Walks(goal, avoiding)),
            );
            leaves = with_paths;
        }
        leaves = self.measures.iter().fold(leaves, declare);
        bindings.extend((!self.measures.is_empty()).then_some(Binding::Compares));
        leaves = self.idle.into_iter().fold(leaves, VocabularyBuilder::idle);
        leaves = world
            .into_iter()
            .fold(leaves, |it, world| it.world(Arc::new(world.clone())));
        let flags = self
            .measures
            .iter()
            .filter(|it| it.is_also_flag)
            .map(|it| &it.name);
        let flags =
            flags.map(|name| format!("define {name} \"it is not 0\" {{ (abs({name}) > 0) }}\n"));
        let vocabulary = leaves
            .subtrees(flags.collect::<String>())
            .build()
            .map_err(|it| it.to_string())?;
        Ok(Leaves {
            vocabulary,
            bindings,
            variants,
        })
    }

    fn conditions(self) -> Result<(VocabularyBuilder, Vec<Binding>), String> {
        let (mut leaves, mut bindings) = (Vocabulary::builder(), Vec::new());
        for (index, measure) in self.measures.iter().enumerate() {
            if let Values::Flag = measure.values {
                leaves = leaves.condition(&measure.name, &measure.meaning);
                leaves = leaves.reading(Reading::Holds(measure.name.clone()));
                leaves = measure
                    .alias
                    .iter()
                    .fold(leaves, |it, alias| it.alias(alias, &measure.name));
                bindings.push(Binding::Holds(index));
                continue;
            }
            if matches!(measure.values, Values::Category(_)) || index >= self.own_measures {
                continue;
            }
            if !measure
                .name
                .chars()
                .all(|it| it.is_alphanumeric() || it == '_' || it == '-')
            {
                // The fault would otherwise be found in the name of one of its conditions.
                Vocabulary::builder()
                    .condition(&measure.name, "")
                    .build()
                    .map_err(|it| it.to_string())?;
            }
            let aliases = measure.alias.as_deref().map_or(Vec::new(), comparisons);
            for (name, side) in measure.comparisons() {
                for (alias, _) in aliases.iter().filter(|alias| alias.1 == side) {
                    leaves = leaves.alias(alias, &name);
                }
                let meaning = format!("{} is {side} the threshold", measure.meaning);
                leaves = leaves.leaf_with(&name, LeafKind::Condition, &["threshold"], meaning);
                leaves = leaves.spans(name, &[measure.span()]);
                let (binding, reading) = match side {
                    "above" => (Binding::Above(index), Reading::Above(measure.name.clone())),
                    _ => (Binding::Below(index), Reading::Below(measure.name.clone())),
                };
                leaves = leaves.reading(reading);
                bindings.push(binding);
            }
        }
        Ok((leaves, bindings))
    }
}

fn declare(leaves: VocabularyBuilder, measure: &Measure) -> VocabularyBuilder {
    let leaves = match &measure.values {
        Values::Category(names) => leaves.category(&measure.name, names.clone()),
        _ => leaves.measure(&measure.name, measure.span()),
    };
    measure
        .alias
        .iter()
        .fold(leaves, |it, alias| it.measure_alias(alias, &measure.name))
}
