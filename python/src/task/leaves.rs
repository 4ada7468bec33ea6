//! A user's functions as the measures and actions of a game.

use std::path::PathBuf;
use std::sync::Arc;

use niwaki_bt::{Call, Program, Runner, Status};
use niwaki_lab::{Action, Environment, Grammar, Interface, Measure, TaskError};
use pyo3::prelude::*;

use crate::error::{annotate, raise};
use crate::tree::Tree;

/// A function of the observation, and whether it takes `info` too.
#[derive(FromPyObject)]
struct Function(Py<PyAny>, bool);

/// What a game shows after a step.
pub(super) struct View<'py> {
    pub observation: Bound<'py, PyAny>,
    pub info: Bound<'py, PyAny>,
}

impl Function {
    fn call<'py>(&self, view: &View<'py>) -> PyResult<Bound<'py, PyAny>> {
        let function = self.0.bind(view.observation.py());
        match self.1 {
            true => function.call1((&view.observation, &view.info)),
            false => function.call1((&view.observation,)),
        }
    }

    fn holds(&self, view: &View) -> PyResult<bool> {
        self.call(view)?.is_truthy()
    }
}

/// See `niwaki.task_leaves.MeasureCode`.
#[derive(FromPyObject)]
struct MeasureCode {
    name: String,
    meaning: String,
    thresholds: Vec<f64>,
    read: Function,
}

/// See `niwaki.task_leaves.ActionCode`.
#[derive(FromPyObject)]
struct ActionCode {
    name: String,
    meaning: String,
    value: Function,
    steps: Option<u64>,
    until: Option<Function>,
    requires: Option<Function>,
    is_in_grammar: bool,
}

/// A task's leaves, each with its code.
pub(super) struct Code {
    pub interface: Interface,
    measures: Vec<MeasureCode>,
    actions: Vec<ActionCode>,
    idle: usize,
}

fn in_leaf<T>(name: &str, result: PyResult<T>) -> PyResult<T> {
    result.map_err(|error| annotate(error, &format!("in the leaf `{name}`")))
}

impl Code {
    fn measure(&self, measure: usize, view: &View) -> PyResult<f64> {
        let code = &self.measures[measure];
        let value = match code.thresholds.is_empty() {
            true => code.read.holds(view).map(f64::from),
            false => code.read.call(view).and_then(|value| value.extract()),
        };
        in_leaf(&code.name, value)
    }

    /// Every measure. No tree may have asked for one, so one that raises has no value.
    pub fn measures(&self, view: &View) -> Vec<f64> {
        let read = |measure| self.measure(measure, view).unwrap_or(f64::NAN);
        (0..self.measures.len()).map(read).collect()
    }

    /// Calls each function that a tree could call first.
    pub fn try_all(&self, view: &View) -> PyResult<()> {
        (0..self.measures.len()).try_for_each(|measure| self.measure(measure, view).map(drop))?;
        let mut actions = self.actions.iter();
        actions.try_for_each(|action| in_leaf(&action.name, action.step(0, view)).map(drop))
    }

    /// Ticks a tree, and returns what `env.step` is given. `progress` counts the steps of the
    /// action that is under way.
    pub fn choose<'py>(
        &self,
        runner: &mut Runner,
        progress: &mut u64,
        view: &View<'py>,
        visit: impl FnMut(Call<'_>, Status),
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut turn = Turn {
            code: self,
            view,
            progress,
            chosen: Ok(None),
        };
        // Any fault is an exception, which the turn holds.
        let _ = self.interface.tick(runner, &mut turn, visit);
        let idle = &self.actions[self.idle];
        (turn.chosen?).map_or_else(|| in_leaf(&idle.name, idle.value.call(view)), Ok)
    }
}

impl ActionCode {
    /// Its status after `done` steps, and its value if it takes another.
    fn step<'py>(
        &self,
        done: u64,
        view: &View<'py>,
    ) -> PyResult<(Status, Option<Bound<'py, PyAny>>)> {
        let ask = |test: &Option<Function>| test.as_ref().map(|it| it.holds(view)).transpose();
        if ask(&self.until)? == Some(true) {
            return Ok((Status::Success, None));
        }
        if ask(&self.requires)? == Some(false) {
            return Ok((Status::Failure, None));
        }
        let status = match self.steps {
            Some(steps) if done + 1 >= steps => Status::Acted,
            _ => Status::Running,
        };
        Ok((status, Some(self.value.call(view)?)))
    }
}

/// One tick of a tree.
struct Turn<'a, 'py> {
    code: &'a Code,
    view: &'a View<'py>,
    progress: &'a mut u64,
    chosen: PyResult<Option<Bound<'py, PyAny>>>,
}

impl Turn<'_, '_> {
    fn hold(&mut self, error: PyErr) -> TaskError {
        self.chosen = Err(error);
        TaskError::new("")
    }
}

impl Environment for Turn<'_, '_> {
    fn measure(&mut self, measure: usize) -> Result<f64, TaskError> {
        let value = self.code.measure(measure, self.view);
        value.map_err(|error| self.hold(error))
    }

    fn act(&mut self, action: usize, call: Call<'_>) -> Result<Status, TaskError> {
        let action = &self.code.actions[action];
        let done = if call.resumed() { *self.progress } else { 0 };
        let step = in_leaf(&action.name, action.step(done, self.view));
        let (status, value) = step.map_err(|error| self.hold(error))?;
        (*self.progress, self.chosen) = (done + 1, Ok(value));
        Ok(status)
    }
}

/// A user's conditions and actions.
#[pyclass(module = "niwaki._native", frozen)]
pub(super) struct TaskLeaves(pub Arc<Code>);

#[pymethods]
impl TaskLeaves {
    /// `idle` is the place of one of `actions`.
    #[new]
    fn new(measures: Vec<MeasureCode>, actions: Vec<ActionCode>, idle: usize) -> PyResult<Self> {
        let measure =
            |it: &MeasureCode| Measure::among(&it.name, &it.meaning, it.thresholds.clone());
        let action = |code: &ActionCode| {
            let action = Action::new(&code.name, &code.meaning);
            match (
                code.until.is_some() || code.requires.is_some(),
                code.is_in_grammar,
            ) {
                (true, _) => action.fallible(),
                (false, true) => action,
                (false, false) => action.outside_grammar(),
            }
        };
        let interface = Interface::new(
            measures.iter().map(measure).collect(),
            actions.iter().map(action).collect(),
            Some(&actions[idle].name),
        );
        Ok(Self(Arc::new(Code {
            interface: interface.map_err(raise)?,
            measures,
            actions,
            idle,
        })))
    }

    fn parse(&self, text: &str) -> PyResult<Tree> {
        Tree::parse_with(text, self.0.interface.vocabulary())
    }

    fn load(&self, path: PathBuf) -> PyResult<Tree> {
        Tree::load_with(&path, self.0.interface.vocabulary())
    }

    fn grammar(&self) -> String {
        self.0.interface.grammar()
    }

    fn check_grammar(&self, text: &str) -> PyResult<()> {
        let grammar = Grammar::parse(text).map_err(raise)?;
        niwaki_lab::check_grammar(&grammar, self.0.interface.vocabulary()).map_err(raise)
    }

    /// The tree with its idle action written out, and a runner of it.
    fn runner(&self, tree: &Tree) -> PyResult<(Tree, TaskRunner)> {
        let vocabulary = self.0.interface.vocabulary();
        let tree = tree.tree.completed(vocabulary);
        let runner = TaskRunner {
            runner: Runner::new(&Program::compile(&tree, vocabulary).map_err(raise)?),
            progress: 0,
            code: self.0.clone(),
        };
        Ok((Tree::new(&tree, vocabulary), runner))
    }
}

/// Runs one tree on a user's leaves.
#[pyclass(module = "niwaki._native")]
#[derive(Clone)]
struct TaskRunner {
    runner: Runner,
    progress: u64,
    code: Arc<Code>,
}

#[pymethods]
impl TaskRunner {
    /// What `env.step` is given.
    fn tick<'py>(
        &mut self,
        observation: Bound<'py, PyAny>,
        info: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let view = &View { observation, info };
        (self.code).choose(&mut self.runner, &mut self.progress, view, |_, _| ())
    }

    fn reset(&mut self) {
        self.runner.reset();
    }

    fn copy(&self) -> Self {
        self.clone()
    }
}

/// The names of the conditions that compare the measure `name` with a number.
#[pyfunction]
fn comparisons(name: &str) -> Vec<String> {
    let all = Measure::flag(name, "").comparisons().into_iter();
    all.map(|(name, _)| name).collect()
}

/// The text of a file that a user saved.
#[pyfunction]
fn read_text(path: PathBuf) -> PyResult<String> {
    niwaki_lab::read_text(&path).map_err(raise)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<TaskLeaves>()?;
    module.add_class::<TaskRunner>()?;
    module.add_function(wrap_pyfunction!(comparisons, module)?)?;
    module.add_function(wrap_pyfunction!(read_text, module)?)
}
