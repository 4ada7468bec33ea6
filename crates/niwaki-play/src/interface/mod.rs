//! A game of measures: it shows named numbers, and takes named actions.
//!
//! This file makes the leaves for each `measure` and `action`, and `grammar` writes a grammar of them.

mod action;
mod grammar;
mod measure;

use niwaki_bt::{Call, LeafKind, Reading, Vocabulary, VocabularyBuilder, VocabularyError};

use crate::episode::TakenAction;
pub use action::Action;
pub use measure::Measure;
use measure::{Values, comparisons};

/// The most parameters of an action.
const MAX_PARAMETERS: usize = 64;

/// What a leaf does, with the number of its measure or action.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    Holds(usize),
    Above(usize),
    Below(usize),
    Acts(usize),
    Compares,
}

/// What a call comes to.
pub(crate) enum Resolved {
    /// A condition, with its answer.
    Condition(bool),
    /// The action with this number.
    Action(usize),
}

/// A game's measures and actions, and the leaves and the grammar that follow from them.
#[derive(Clone, Debug)]
pub struct Interface {
    pub(super) measures: Vec<Measure>,
    pub(super) actions: Vec<Action>,
    /// One for each leaf.
    pub(super) bindings: Vec<Binding>,
    vocabulary: Vocabulary,
    measure_names: Vec<String>,
    /// The leaf of the first action, which the others follow.
    first_action: usize,
    idle: Option<usize>,
}

impl Interface {
    /// `idle` names the action that the game takes when a tree takes none.
    pub fn new(
        measures: Vec<Measure>,
        actions: Vec<Action>,
        idle: Option<&str>,
    ) -> Result<Self, VocabularyError> {
        let (mut leaves, mut bindings) = (Vocabulary::builder(), Vec::new());
        for (index, measure) in measures.iter().enumerate() {
            if let Values::Category(_) = measure.values {
                continue;
            }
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
            if !measure
                .name
                .chars()
                .all(|it| it.is_alphanumeric() || it == '_' || it == '-')
            {
                // The fault would otherwise be found in the name of one of its conditions.
                Vocabulary::builder().condition(&measure.name, "").build()?;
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
        let first_action = bindings.len();
        for (index, action) in actions.iter().enumerate() {
            let parameters = action.parameters.iter().take(MAX_PARAMETERS);
            let names: Vec<_> = parameters.map(|(name, _)| name.as_str()).collect();
            let spans: Vec<_> = action.parameters.iter().map(|&(_, span)| span).collect();
            leaves = leaves.leaf_with(&action.name, LeafKind::Action, &names, &action.meaning);
            leaves = leaves.spans(&action.name, &spans);
            if action.can_fail {
                leaves = leaves.fallible(&action.name);
            } else if action.is_one_step {
                leaves = leaves.one_step();
            }
            leaves = action
                .alias
                .iter()
                .fold(leaves, |it, alias| it.alias(alias, &action.name));
            bindings.push(Binding::Acts(index));
        }
        let has_numbers = measures
            .iter()
            .any(|measure| !matches!(measure.values, Values::Flag))
            || actions.iter().any(|action| !action.parameters.is_empty());
        if has_numbers {
            leaves = measures.iter().fold(leaves, declare);
            bindings.push(Binding::Compares);
        }
        if let Some(idle) = idle {
            leaves = leaves.idle(idle);
        }
        let flags = measures
            .iter()
            .filter(|it| it.is_also_flag)
            .map(|it| &it.name);
        let flags =
            flags.map(|name| format!("define {name} \"it is not 0\" {{ (abs({name}) > 0) }}\n"));
        let vocabulary = leaves.subtrees(flags.collect::<String>()).build()?;
        let idle = idle.and_then(|it| vocabulary.leaf_index(it)?.checked_sub(first_action));
        Ok(Self {
            vocabulary,
            measure_names: measures.iter().map(|it| it.name.clone()).collect(),
            first_action,
            idle,
            measures,
            actions,
            bindings,
        })
    }

    /// Says how the game shows its measures and takes its actions, for exported code.
    #[must_use]
    pub fn bound(self, binding: niwaki_bt::Binding) -> Self {
        let vocabulary = self.vocabulary.bound(binding);
        Self { vocabulary, ..self }
    }

    /// Its leaves.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The names of its measures.
    pub(crate) fn measure_names(&self) -> &[String] {
        &self.measure_names
    }

    /// The number of the idle action, if it has one.
    pub(crate) fn idle(&self) -> Option<usize> {
        self.idle
    }

    pub(crate) fn can_fail(&self, action: usize) -> bool {
        self.actions[action].can_fail
    }

    /// Whether an action that is resumed keeps the numbers that it began with, as a program's does.
    pub(crate) fn repeats_numbers(&self) -> bool {
        self.vocabulary.binding().is_program()
    }

    /// The action with this number, as a trace notes it.
    pub(crate) fn taken(&self, action: usize, numbers: &[f64]) -> TakenAction {
        TakenAction::new(self.first_action + action, numbers.to_vec())
    }

    /// The reverse of [`Interface::taken`], with the numbers within their ranges.
    pub(crate) fn action_of(&self, taken: &TakenAction) -> Option<(usize, Vec<f64>)> {
        let action = taken.leaf.checked_sub(self.first_action)?;
        let numbers = self
            .actions
            .get(action)?
            .parameters
            .iter()
            .zip(&taken.numbers);
        Some((
            action,
            numbers.map(|(it, &number)| it.1.nearest(number)).collect(),
        ))
    }

    /// Answers a condition, or works out an action's `numbers`. `read` gives a measure's value.
    #[inline]
    pub(crate) fn resolve<E>(
        &self,
        call: Call<'_>,
        mut read: impl FnMut(usize) -> Result<f64, E>,
        numbers: &mut Vec<f64>,
    ) -> Result<Resolved, E> {
        Ok(Resolved::Condition(match self.bindings[call.leaf()] {
            Binding::Holds(at) => read(at)? != 0.0,
            Binding::Above(at) => read(at)? > call.argument(0, read)?,
            Binding::Below(at) => read(at)? < call.argument(0, read)?,
            Binding::Compares => call.argument(0, read)? > 0.0,
            Binding::Acts(action) => {
                numbers.clear();
                for (index, (_, span)) in self.actions[action].parameters.iter().enumerate() {
                    numbers.push(span.nearest(call.argument(index, &mut read)?));
                }
                return Ok(Resolved::Action(action));
            }
        }))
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
