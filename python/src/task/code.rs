//! A user's functions, and the numbers of an observation, as the measures and actions of a game.

use niwaki_bt::{Span, Status};
use niwaki_play::{Action, Interface, Measure, Move};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::world::WorldCode;
use crate::error::{annotate, raise};
use crate::settings::plain;

/// A function of the observation, and whether it takes `info` too.
#[derive(FromPyObject)]
struct Function(Py<PyAny>, bool);

impl Function {
    fn call<'py>(&self, view: &mut View<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (observation, info) = view.shown()?;
        let function = self.0.bind(observation.py());
        match self.1 {
            true => function.call1((observation, info)),
            false => function.call1((observation,)),
        }
    }

    fn holds(&self, view: &mut View) -> PyResult<bool> {
        self.call(view)?.is_truthy()
    }
}

type Shown<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// What a game shows after a step, with what has been worked out from it.
#[derive(Default)]
pub(super) struct View<'py> {
    /// The observation and `info`.
    shown: Option<Shown<'py>>,
    /// In a vector environment: the function that picks those out for a row, and the row.
    row: Option<(Bound<'py, PyAny>, usize)>,
    /// The observation's numbers.
    elements: Vec<f64>,
    measures: Vec<Option<f64>>,
}

impl<'py> View<'py> {
    pub fn new(observation: Bound<'py, PyAny>, info: Bound<'py, PyAny>) -> Self {
        let shown = Some((observation, info));
        Self {
            shown,
            ..Self::default()
        }
    }

    /// Turns to a row of a vector environment.
    pub fn turn_to(&mut self, pick: &Bound<'py, PyAny>, row: usize, elements: &[f64]) {
        (self.shown, self.row) = (None, Some((pick.clone(), row)));
        elements.clone_into(&mut self.elements);
        self.measures.clear();
    }

    /// The text that `info` has under "outcome".
    pub fn ending(&self) -> Option<String> {
        let (_, info) = self.shown.as_ref()?;
        info.get_item("outcome").ok()?.extract().ok()
    }

    pub fn shown(&mut self) -> PyResult<&Shown<'py>> {
        if let Some((pick, row)) = self.row.take() {
            self.shown = Some(pick.call1((row,))?.extract()?);
        }
        self.shown
            .as_ref()
            .ok_or_else(|| raise("there is no observation"))
    }
}

/// Where a measure comes from.
#[derive(FromPyObject)]
enum Source {
    Element(usize),
    Function(Function),
}

/// See `niwaki.task_code.MeasureCode`.
#[derive(FromPyObject)]
pub(super) struct MeasureCode {
    name: String,
    meaning: String,
    thresholds: Vec<f64>,
    read: Source,
    is_whole: bool,
    categories: Vec<String>,
    alias: Option<String>,
    is_also_flag: bool,
}

impl MeasureCode {
    fn declared(&self) -> Measure {
        let (name, meaning) = (&self.name, &self.meaning);
        let measure = match self.thresholds[..] {
            _ if !self.categories.is_empty() => {
                Measure::category(name, meaning, self.categories.clone())
            }
            [low, high] if self.is_whole => Measure::whole(name, meaning, low as i32..=high as i32),
            _ => Measure::among(name, meaning, self.thresholds.clone()),
        };
        let measure = if self.is_also_flag {
            measure.also_flag()
        } else {
            measure
        };
        self.alias.iter().fold(measure, Measure::also_named)
    }

    /// The number for what the user's function returned.
    fn number(&self, value: Bound<'_, PyAny>) -> PyResult<f64> {
        if self.categories.is_empty() {
            return match self.thresholds.is_empty() {
                true => value.is_truthy().map(f64::from),
                false => plain(value)?.extract(),
            };
        }
        let name = value.extract::<String>().ok();
        match self
            .categories
            .iter()
            .position(|it| Some(it) == name.as_ref())
        {
            Some(index) => Ok(index as f64),
            None => Err(PyValueError::new_err(format!(
                "{value:?} is none of {}",
                self.categories.join(", ")
            ))),
        }
    }
}

/// See `niwaki.task_code.ActionCode`.
#[derive(FromPyObject)]
pub(super) struct ActionCode {
    name: String,
    meaning: String,
    value: Function,
    steps: Option<u64>,
    until: Option<Function>,
    requires: Option<Function>,
    halt: Option<Function>,
    alias: Option<String>,
    is_in_grammar: bool,
    parameters: Vec<(String, f64, f64, bool)>,
    is_maskable: bool,
    constant: Option<Py<PyAny>>,
}

impl ActionCode {
    fn declared(&self) -> Action {
        let with = |action: Action, &(ref name, low, high, is_whole): &(String, _, _, _)| {
            action.with(
                name,
                Span {
                    low,
                    high,
                    is_whole,
                },
            )
        };
        let action = self
            .parameters
            .iter()
            .fold(Action::new(&self.name, &self.meaning), with);
        let action = self.alias.iter().fold(action, Action::also_named);
        let action = if self.steps == Some(1) {
            action.one_step()
        } else {
            action
        };
        match (
            self.until.is_some() || self.requires.is_some() || self.is_maskable,
            self.is_in_grammar,
        ) {
            (true, _) => action.fallible(),
            (false, true) => action,
            (false, false) => action.outside_grammar(),
        }
    }

    /// Its status after `done` steps. Only a tree's action ends at `until`.
    fn status(&self, done: u64, is_trees: bool, view: &mut View) -> PyResult<Status> {
        let mut ask = |test: &Option<Function>| test.as_ref().map(|it| it.holds(view)).transpose();
        Ok(match self.steps {
            _ if is_trees && ask(&self.until)? == Some(true) => Status::Success,
            _ if ask(&self.requires)? == Some(false) => Status::Failure,
            Some(steps) if done + 1 >= steps => Status::Acted,
            _ => Status::Running,
        })
    }

    fn value<'py>(&self, numbers: &[f64], view: &mut View<'py>) -> PyResult<Bound<'py, PyAny>> {
        match (numbers, &self.constant) {
            ([], Some(value)) => Ok(value.bind(view.shown()?.0.py()).clone()),
            ([], None) => self.value.call(view),
            _ => self.value.0.bind(view.shown()?.0.py()).call1((numbers,)),
        }
    }
}

/// A task's leaves, each with its code.
pub(super) struct Code {
    pub interface: Interface,
    measures: Vec<MeasureCode>,
    actions: Vec<ActionCode>,
    idle: usize,
    /// Gives the list of an observation's numbers.
    flatten: Py<PyAny>,
    /// A `niwaki.masks.Masks`, if the game has action masks.
    masks: Option<Py<PyAny>>,
    pub world: Option<WorldCode>,
}

fn in_leaf<T>(name: &str, result: PyResult<T>) -> PyResult<T> {
    result.map_err(|error| annotate(error, &format!("in the leaf `{name}`")))
}

impl Code {
    pub fn new(
        measures: Vec<MeasureCode>,
        actions: Vec<ActionCode>,
        idle: usize,
        flatten: Py<PyAny>,
        masks: Option<Py<PyAny>>,
        world: Option<WorldCode>,
    ) -> PyResult<Self> {
        let interface = Interface::new(
            measures.iter().map(MeasureCode::declared).collect(),
            actions.iter().map(ActionCode::declared).collect(),
            Some(&actions[idle].name),
            world.as_ref().map(WorldCode::declared).as_ref(),
        );
        let interface = interface.map_err(raise)?;
        Ok(Self {
            interface,
            measures,
            actions,
            idle,
            flatten,
            masks,
            world,
        })
    }

    pub fn measure(&self, measure: usize, view: &mut View) -> PyResult<f64> {
        let code = &self.measures[measure];
        let function = match &code.read {
            Source::Element(index) => return self.element(*index, view),
            Source::Function(function) => function,
        };
        view.measures.resize(self.measures.len(), None);
        if let Some(value) = view.measures[measure] {
            return Ok(value);
        }
        let value = function.call(view).and_then(|value| code.number(value));
        Ok(*view.measures[measure].insert(in_leaf(&code.name, value)?))
    }

    fn element(&self, index: usize, view: &mut View) -> PyResult<f64> {
        if view.elements.is_empty() {
            let (observation, _) = view.shown()?;
            view.elements = self
                .flatten
                .bind(observation.py())
                .call1((observation,))?
                .extract()?;
        }
        let fault = || PyValueError::new_err("an observation has fewer numbers than its space");
        view.elements.get(index).copied().ok_or_else(fault)
    }

    /// The most numbers that an action takes.
    pub fn most_numbers(&self) -> usize {
        let counts = self.actions.iter().map(|it| it.parameters.len());
        counts.max().unwrap_or(0)
    }

    /// Calls each function that a tree could call first.
    pub fn try_all(&self, view: &mut View) -> PyResult<()> {
        (0..self.measures.len()).try_for_each(|measure| self.measure(measure, view).map(drop))?;
        for (action, code) in self.actions.iter().enumerate() {
            let chosen = &mut Move::new(action, code.parameters.iter().map(|it| it.1).collect());
            if let Status::Acted | Status::Running = self.status(chosen, true, view)? {
                self.value(chosen, view)?;
            }
        }
        Ok(())
    }

    /// Asks the masks about a value, or about an action's numbers.
    fn ask_masks<'py>(
        masks: &Py<PyAny>,
        method: &Bound<'py, PyString>,
        subject: impl IntoPyObject<'py>,
        view: &mut View<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (observation, info) = view.shown()?;
        (masks.bind(method.py())).call_method1(method, (subject, observation, info))
    }

    /// The status of an action that is chosen. One that the mask forbids fails, and one with numbers
    /// gets the nearest that it allows.
    pub fn status(&self, chosen: &mut Move, is_trees: bool, view: &mut View) -> PyResult<Status> {
        let code = &self.actions[chosen.action];
        let mut status = || {
            let status = code.status(chosen.elapsed, is_trees, view)?;
            let (Some(masks), Status::Acted | Status::Running) = (&self.masks, status) else {
                return Ok(status);
            };
            let py = view.shown()?.0.py();
            if !chosen.numbers.is_empty() {
                let nearest = Self::ask_masks(masks, intern!(py, "nearest"), &chosen.numbers, view);
                chosen.numbers = nearest?.extract()?;
            } else if code.is_maskable {
                let value = code.value(&[], view)?;
                if !Self::ask_masks(masks, intern!(py, "allows"), value, view)?.is_truthy()? {
                    return Ok(Status::Failure);
                }
            }
            Ok(status)
        };
        in_leaf(&code.name, status())
    }

    pub fn halt(&self, action: usize, view: &mut View) -> PyResult<()> {
        let code = &self.actions[action];
        let done = code.halt.as_ref().map(|hook| hook.call(view));
        in_leaf(&code.name, done.transpose()).map(drop)
    }

    /// What `env.step` is given. The idle action cannot fail, so under a mask it may give another value.
    pub fn value<'py>(&self, chosen: &Move, view: &mut View<'py>) -> PyResult<Bound<'py, PyAny>> {
        let code = &self.actions[chosen.action];
        let value = in_leaf(&code.name, code.value(&chosen.numbers, view))?;
        match self.masks.as_ref().filter(|_| chosen.action == self.idle) {
            Some(masks) => Self::ask_masks(masks, intern!(value.py(), "allowed"), value, view),
            None => Ok(value),
        }
    }
}
