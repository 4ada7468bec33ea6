//! A game of measures: it shows named numbers, and takes named actions.

use std::convert::Infallible;

use niwaki_bt::{
    Call, LeafKind, Leaves, Reading, Runner, Span, Status, Vocabulary, VocabularyBuilder,
    VocabularyError,
};

use super::measure::{Measure, Values, comparisons};
use super::trace::TakenAction;
use crate::support::TaskError;

/// The most parameters of an action.
const MAX_PARAMETERS: usize = 64;

/// Something that a tree can do in a game.
#[derive(Clone, Debug)]
pub struct Action {
    pub(crate) name: String,
    meaning: String,
    alias: Option<String>,
    can_fail: bool,
    pub(super) is_one_step: bool,
    pub(super) is_in_grammar: bool,
    pub(crate) parameters: Vec<(String, Span)>,
}

impl Action {
    /// An action that always takes at least one step.
    pub fn new(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            alias: None,
            can_fail: false,
            is_one_step: false,
            is_in_grammar: true,
            parameters: Vec::new(),
        }
    }

    /// It takes one more number, up to 64, which a tree can work out from the measures. The game
    /// gets the one of `span` that is nearest.
    #[must_use]
    pub fn with(mut self, parameter: impl Into<String>, span: Span) -> Self {
        self.parameters.push((parameter.into(), span));
        self
    }

    /// It may also end without taking a step.
    #[must_use]
    pub fn fallible(self) -> Self {
        let can_fail = true;
        Self { can_fail, ..self }
    }

    /// It always takes exactly one step. A tree of such actions is exported as `if` statements.
    #[must_use]
    pub fn one_step(self) -> Self {
        let is_one_step = true;
        Self {
            is_one_step,
            ..self
        }
    }

    /// Trees may also call it `alias`, such as a name that it had before.
    #[must_use]
    pub fn also_named(self, alias: impl Into<String>) -> Self {
        let alias = Some(alias.into());
        Self { alias, ..self }
    }

    /// Trees can name it, but the default grammar leaves it out.
    #[must_use]
    pub fn outside_grammar(self) -> Self {
        Self {
            is_in_grammar: false,
            ..self
        }
    }
}

/// The game's side of an [`Interface`]. Measures and actions are numbered as they were given.
pub trait Environment {
    /// A measure's value now; 1 or 0 for one that is true or false.
    fn measure(&mut self, measure: usize) -> Result<f64, TaskError>;

    /// Starts an action or, if the call is [resumed](Call::resumed), goes on with it.
    /// `numbers` has one for each of its parameters.
    fn act(&mut self, action: usize, numbers: &[f64], call: Call<'_>) -> Result<Status, TaskError>;

    /// Hears that a running action is [halted](Leaves::halt).
    fn halt(&mut self, _action: usize) -> Result<(), TaskError> {
        Ok(())
    }
}

/// What a leaf does, with the number of its measure or action.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    Holds(usize),
    Above(usize),
    Below(usize),
    Acts(usize),
    Compares,
}

/// What a call needs.
pub(crate) enum Demand {
    /// Nothing: it is a condition, with this answer.
    Answered(Status),
    /// The game has to take the action with this number.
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
        Ok(Self {
            vocabulary: leaves.build()?,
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
    pub fn measure_names(&self) -> Vec<String> {
        self.measures.iter().map(|one| one.name.clone()).collect()
    }

    /// The action with this number, as a trace notes it.
    pub fn taken(&self, action: usize, numbers: &[f64]) -> TakenAction {
        let is_own = |it: &Binding| matches!(*it, Binding::Acts(own) if own == action);
        TakenAction::new(
            self.bindings.iter().position(is_own).unwrap_or_default(),
            numbers.to_vec(),
        )
    }

    /// The number of the action that a leaf takes.
    pub(crate) fn action_of(&self, leaf: usize) -> Option<usize> {
        match self.bindings.get(leaf)? {
            Binding::Acts(action) => Some(*action),
            _ => None,
        }
    }

    /// What a call needs, given all the measures. For an action, it fills in the `numbers`.
    pub(crate) fn demand(
        &self,
        call: Call<'_>,
        measures: &[f64],
        numbers: &mut Vec<f64>,
    ) -> Demand {
        let read = |index: usize| Ok::<_, Infallible>(measures[index]);
        let Ok(demand) = self.resolve(call, read);
        if let Demand::Action(action) = demand {
            numbers.resize(self.actions[action].parameters.len(), 0.0);
            let Ok(()) = self.fill_numbers(action, call, read, numbers);
        }
        demand
    }

    #[inline]
    fn resolve<E>(
        &self,
        call: Call<'_>,
        mut read: impl FnMut(usize) -> Result<f64, E>,
    ) -> Result<Demand, E> {
        let holds = match self.bindings[call.leaf()] {
            Binding::Holds(at) => read(at)? != 0.0,
            Binding::Above(at) => read(at)? > call.argument(0, read)?,
            Binding::Below(at) => read(at)? < call.argument(0, read)?,
            Binding::Compares => call.argument(0, read)? > 0.0,
            Binding::Acts(action) => return Ok(Demand::Action(action)),
        };
        Ok(Demand::Answered(holds.into()))
    }

    fn fill_numbers<E>(
        &self,
        action: usize,
        call: Call<'_>,
        mut read: impl FnMut(usize) -> Result<f64, E>,
        numbers: &mut [f64],
    ) -> Result<(), E> {
        for (index, (_, span)) in self.actions[action].parameters.iter().enumerate() {
            numbers[index] = span.nearest(call.argument(index, &mut read)?);
        }
        Ok(())
    }

    /// Ticks a tree once, and returns whether it acted. `visit` hears of each leaf that runs.
    pub fn tick(
        &self,
        runner: &mut Runner,
        environment: &mut impl Environment,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<bool, TaskError> {
        let mut leaves = Bound {
            interface: self,
            environment,
            visit,
            fault: None,
        };
        let has_acted = runner.tick(&mut leaves);
        leaves.fault.map_or(Ok(has_acted), Err)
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

struct Bound<'a, E, V> {
    interface: &'a Interface,
    environment: &'a mut E,
    visit: V,
    fault: Option<TaskError>,
}

impl<E: Environment, V> Bound<'_, E, V> {
    fn answer(&mut self, call: Call<'_>) -> Result<Status, TaskError> {
        let (interface, game) = (self.interface, &mut *self.environment);
        match interface.resolve(call, |at| game.measure(at))? {
            Demand::Answered(status) => Ok(status),
            Demand::Action(action) if call.args().is_empty() => game.act(action, &[], call),
            Demand::Action(action) => {
                let numbers = &mut [0.0; MAX_PARAMETERS][..call.args().len()];
                interface.fill_numbers(action, call, |at| game.measure(at), numbers)?;
                game.act(action, numbers, call)
            }
        }
    }
}

impl<E: Environment, V: FnMut(Call<'_>, Status)> Leaves for Bound<'_, E, V> {
    fn run(&mut self, call: Call<'_>) -> Status {
        match self.answer(call) {
            Ok(status) => {
                (self.visit)(call, status);
                status
            }
            Err(fault) => {
                self.fault = Some(fault);
                // This ends the tick.
                Status::Running
            }
        }
    }

    fn halt(&mut self, call: Call<'_>) {
        if let (Binding::Acts(action), None) = (self.interface.bindings[call.leaf()], &self.fault) {
            self.fault = self.environment.halt(action).err();
        }
    }
}
