//! A game of measures: it shows named numbers, and takes named actions.

use std::ops::RangeInclusive;

use niwaki_bt::{
    Call, LeafKind, Leaves, Reading, Runner, Span, Status, Vocabulary, VocabularyBuilder,
    VocabularyError,
};

use crate::support::TaskError;

/// How many thresholds a grammar chooses among, unless they are given.
const THRESHOLDS: u32 = 21;

/// The most parameters of an action.
const MAX_PARAMETERS: usize = 64;

/// Something that a game shows.
#[derive(Clone, Debug)]
pub struct Measure {
    pub(super) name: String,
    meaning: String,
    /// The numbers that it can be compared with. A measure without any is true or false.
    pub(super) thresholds: Vec<f64>,
}

impl Measure {
    /// A measure that is true or false. It is a condition of that name.
    pub fn flag(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self::among(name, meaning, Vec::new())
    }

    /// A number with its usual range. `Angle` gives the conditions `AngleAbove(x)` and
    /// `AngleBelow(x)`; a name that ends in `Above` or `Below` gives that one alone.
    pub fn number(
        name: impl Into<String>,
        meaning: impl Into<String>,
        range: RangeInclusive<f64>,
    ) -> Self {
        let (low, step) = (range.start(), range.end() - range.start());
        let step = step / f64::from(THRESHOLDS - 1);
        let digits = (2.0 - step.log10().floor()).clamp(0.0, 300.0) as usize;
        let rounded = |value: f64| format!("{value:.digits$}").parse().unwrap_or(value) + 0.0;
        let values = (0..THRESHOLDS).map(|place| rounded(low + f64::from(place) * step));
        Self::among(name, meaning, values.collect())
    }

    /// A [number](Self::number) that the grammar compares with just these thresholds.
    pub fn among(
        name: impl Into<String>,
        meaning: impl Into<String>,
        thresholds: Vec<f64>,
    ) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            thresholds,
        }
    }

    fn span(&self) -> Span {
        let ends = |pick: fn(f64, f64) -> f64| self.thresholds.iter().copied().reduce(pick);
        let span = ends(f64::min).zip(ends(f64::max));
        span.map_or(Span::whole(0, 1), |(low, high)| Span::real(low, high))
    }

    /// The name of each of its conditions, with the side that it asks for.
    pub fn comparisons(&self) -> Vec<(String, &'static str)> {
        let (name, lower) = (&self.name, self.name.to_lowercase());
        let sides = [("above", "Above"), ("below", "Below")];
        let full = |(side, title)| match *name == lower {
            true => (format!("{name}_{side}"), side),
            false => (format!("{name}{title}"), side),
        };
        match sides.into_iter().find(|(side, _)| lower.ends_with(side)) {
            Some((side, _)) => vec![(name.clone(), side)],
            None => sides.map(full).into(),
        }
    }
}

/// Something that a tree can do in a game.
#[derive(Clone, Debug)]
pub struct Action {
    name: String,
    meaning: String,
    can_fail: bool,
    pub(super) is_one_step: bool,
    pub(super) is_in_grammar: bool,
    pub(super) parameters: Vec<(String, Span)>,
}

impl Action {
    /// An action that always takes at least one step.
    pub fn new(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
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
            if measure.thresholds.is_empty() {
                leaves = leaves.condition(&measure.name, &measure.meaning);
                leaves = leaves.reading(Reading::Holds(measure.name.clone()));
                bindings.push(Binding::Holds(index));
                continue;
            }
            for (name, side) in measure.comparisons() {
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
            bindings.push(Binding::Acts(index));
        }
        let has_numbers = measures
            .iter()
            .any(|measure| !measure.thresholds.is_empty())
            || actions.iter().any(|action| !action.parameters.is_empty());
        if has_numbers {
            let declare =
                |leaves: VocabularyBuilder, it: &Measure| leaves.measure(&it.name, it.span());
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

struct Bound<'a, E, V> {
    interface: &'a Interface,
    environment: &'a mut E,
    visit: V,
    fault: Option<TaskError>,
}

impl<E: Environment, V> Bound<'_, E, V> {
    fn answer(&mut self, call: Call<'_>) -> Result<Status, TaskError> {
        let game = &mut *self.environment;
        let argument = |game: &mut E, place| call.argument(place, |at| game.measure(at));
        Ok(match self.interface.bindings[call.leaf()] {
            Binding::Holds(at) => (game.measure(at)? != 0.0).into(),
            Binding::Above(at) => (game.measure(at)? > argument(game, 0)?).into(),
            Binding::Below(at) => (game.measure(at)? < argument(game, 0)?).into(),
            Binding::Compares => (argument(game, 0)? > 0.0).into(),
            Binding::Acts(at) if call.args().is_empty() => game.act(at, &[], call)?,
            Binding::Acts(at) => {
                let (parameters, mut numbers) = (
                    &self.interface.actions[at].parameters,
                    [0.0; MAX_PARAMETERS],
                );
                for (place, (_, span)) in parameters.iter().enumerate() {
                    numbers[place] = span.nearest(argument(game, place)?);
                }
                game.act(at, &numbers[..parameters.len()], call)?
            }
        })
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
}
