//! A user's functions, and the numbers of an observation, as the measures and actions of a game.

use niwaki_bt::{Call, Runner, Span, Status};
use niwaki_lab::{Action, Environment, Interface, Measure, TakenAction, TaskError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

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

    fn shown(&mut self) -> PyResult<&Shown<'py>> {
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
            self.until.is_some() || self.requires.is_some(),
            self.is_in_grammar,
        ) {
            (true, _) => action.fallible(),
            (false, true) => action,
            (false, false) => action.outside_grammar(),
        }
    }

    /// Its status after `done` steps.
    fn status(&self, done: u64, view: &mut View) -> PyResult<Status> {
        let mut ask = |test: &Option<Function>| test.as_ref().map(|it| it.holds(view)).transpose();
        Ok(match self.steps {
            _ if ask(&self.until)? == Some(true) => Status::Success,
            _ if ask(&self.requires)? == Some(false) => Status::Failure,
            Some(steps) if done + 1 >= steps => Status::Acted,
            _ => Status::Running,
        })
    }
}

/// What a tree does in one step.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Choice {
    pub action: usize,
    pub numbers: Vec<f64>,
    /// The action with a halt hook that it interrupts.
    pub halted: Option<usize>,
}

/// A tree in the middle of an episode.
#[derive(Clone)]
pub(super) struct PolicyState {
    pub runner: Runner,
    pub current: CurrentAction,
}

/// The action that a tree has chosen, and for how many steps it has been under way.
#[derive(Clone, Default)]
pub(super) struct CurrentAction {
    pub choice: Choice,
    progress: u64,
}

/// A task's leaves, each with its code.
pub(super) struct Code {
    pub interface: Interface,
    measures: Vec<MeasureCode>,
    actions: Vec<ActionCode>,
    idle: usize,
    /// Gives the list of an observation's numbers.
    flatten: Py<PyAny>,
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
    ) -> PyResult<Self> {
        let interface = Interface::new(
            measures.iter().map(MeasureCode::declared).collect(),
            actions.iter().map(ActionCode::declared).collect(),
            Some(&actions[idle].name),
        );
        let interface = interface.map_err(raise)?;
        Ok(Self {
            interface,
            measures,
            actions,
            idle,
            flatten,
        })
    }

    fn measure(&self, measure: usize, view: &mut View) -> PyResult<f64> {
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

    /// Every measure. No tree may have asked for one, so one that raises has no value.
    pub fn measures(&self, view: &mut View) -> Vec<f64> {
        let read = |measure| self.measure(measure, view).unwrap_or(f64::NAN);
        (0..self.measures.len()).map(read).collect()
    }

    /// Calls each function that a tree could call first.
    pub fn try_all(&self, view: &mut View) -> PyResult<()> {
        (0..self.measures.len()).try_for_each(|measure| self.measure(measure, view).map(drop))?;
        for (action, code) in self.actions.iter().enumerate() {
            if let Status::Acted | Status::Running = in_leaf(&code.name, code.status(0, view))? {
                let numbers = code
                    .parameters
                    .iter()
                    .map(|parameter| parameter.1)
                    .collect();
                self.value(
                    &Choice {
                        action,
                        numbers,
                        halted: None,
                    },
                    view,
                )?;
            }
        }
        Ok(())
    }

    /// Ticks a tree, and leaves its choice in `current`.
    pub fn choose(
        &self,
        runner: &mut Runner,
        current: &mut CurrentAction,
        view: &mut View,
        visit: impl FnMut(Call<'_>, Status),
    ) -> PyResult<()> {
        current.choice.action = self.idle;
        current.choice.numbers.clear();
        current.choice.halted = None;
        let mut tick = Tick {
            code: self,
            view,
            current,
            raised: None,
        };
        // Any fault is an exception, which the tick holds.
        let _ = self.interface.tick(runner, &mut tick, visit);
        tick.raised.map_or(Ok(()), Err)
    }

    pub fn taken(&self, choice: &Choice) -> TakenAction {
        self.interface.taken(choice.action, &choice.numbers)
    }

    /// What `env.step` is given. An action that is halted hears of that first.
    pub fn value<'py>(&self, choice: &Choice, view: &mut View<'py>) -> PyResult<Bound<'py, PyAny>> {
        if let Some(halted) = choice.halted.map(|action| &self.actions[action]) {
            in_leaf(
                &halted.name,
                halted.halt.as_ref().map(|hook| hook.call(view)).transpose(),
            )?;
        }
        let code = &self.actions[choice.action];
        let value = match choice.numbers.is_empty() {
            true => code.value.call(view),
            false => code
                .value
                .0
                .bind(view.shown()?.0.py())
                .call1((&choice.numbers,)),
        };
        in_leaf(&code.name, value)
    }
}

/// One tick of a tree.
struct Tick<'a, 'py> {
    code: &'a Code,
    view: &'a mut View<'py>,
    current: &'a mut CurrentAction,
    raised: Option<PyErr>,
}

impl Tick<'_, '_> {
    fn hold(&mut self, error: PyErr) -> TaskError {
        self.raised = Some(error);
        TaskError::new("")
    }
}

impl Environment for Tick<'_, '_> {
    fn measure(&mut self, measure: usize) -> Result<f64, TaskError> {
        let value = self.code.measure(measure, self.view);
        value.map_err(|error| self.hold(error))
    }

    fn act(&mut self, action: usize, numbers: &[f64], call: Call<'_>) -> Result<Status, TaskError> {
        let code = &self.code.actions[action];
        let done = if call.resumed() {
            self.current.progress
        } else {
            0
        };
        let status = in_leaf(&code.name, code.status(done, self.view));
        let status = status.map_err(|error| self.hold(error))?;
        if let Status::Acted | Status::Running = status {
            (self.current.progress, self.current.choice.action) = (done + 1, action);
            numbers.clone_into(&mut self.current.choice.numbers);
        }
        Ok(status)
    }

    fn halt(&mut self, action: usize) -> Result<(), TaskError> {
        self.current.choice.halted = self.code.actions[action].halt.as_ref().map(|_| action);
        Ok(())
    }
}
