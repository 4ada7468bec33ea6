//! A task's leaves, and a tree that runs on them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use niwaki_bt::{Binding, Program, Runner};
use niwaki_lab::{Grammar, Measure};
use pyo3::prelude::*;

use super::code::{ActionCode, Code, CurrentAction, MeasureCode, PolicyState, View};
use crate::error::raise;
use crate::tree::Tree;

/// How many compiled trees are kept for further episodes.
const MAX_PROGRAMS: usize = 256;

/// A user's conditions and actions, and the trees that were last compiled for them.
#[pyclass(module = "niwaki._native", frozen)]
pub(super) struct TaskLeaves(pub Arc<Code>, Mutex<HashMap<String, Program>>);

impl TaskLeaves {
    /// The tree of that text, at its root.
    pub fn policy(&self, text: &str, seed: i64) -> PyResult<PolicyState> {
        let vocabulary = self.0.interface.vocabulary();
        let mut programs = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        if !programs.contains_key(text) {
            if programs.len() == MAX_PROGRAMS {
                programs.clear();
            }
            let tree = niwaki_bt::Tree::parse(text, vocabulary).map_err(raise)?;
            programs.insert(
                text.to_owned(),
                Program::compile(&tree, vocabulary).map_err(raise)?,
            );
        }
        Ok(PolicyState {
            runner: Runner::with_seed(&programs[text], seed),
            current: CurrentAction::default(),
        })
    }
}

#[pymethods]
impl TaskLeaves {
    /// `idle` is the index of one of `actions`, and `gym` is a [`niwaki_bt::Gym`] as JSON.
    #[new]
    fn new(
        measures: Vec<MeasureCode>,
        actions: Vec<ActionCode>,
        idle: usize,
        flatten: Py<PyAny>,
        gym: &str,
    ) -> PyResult<Self> {
        let mut code = Code::new(measures, actions, idle, flatten)?;
        code.interface = code
            .interface
            .bound(Binding::Gym(serde_json::from_str(gym).map_err(raise)?));
        Ok(Self(Arc::new(code), Mutex::default()))
    }

    fn parse(&self, text: &str) -> PyResult<Tree> {
        Tree::parse_with(text, self.0.interface.vocabulary())
    }

    fn load(&self, path: PathBuf) -> PyResult<Tree> {
        Tree::load_with(&path, self.0.interface.vocabulary())
    }

    /// Each measure of an observation.
    fn measures<'py>(&self, observation: Bound<'py, PyAny>, info: Bound<'py, PyAny>) -> Vec<f64> {
        self.0.measures(&mut View::new(observation, info))
    }

    fn grammar(&self) -> String {
        self.0.interface.grammar()
    }

    fn check_grammar(&self, text: &str) -> PyResult<()> {
        let grammar = Grammar::parse(text).map_err(raise)?;
        niwaki_lab::check_grammar(&grammar, self.0.interface.vocabulary()).map_err(raise)
    }

    /// The tree with its idle action written out, and a runner of it.
    fn runner(&self, text: &str) -> PyResult<(Tree, TaskRunner)> {
        let Tree { tree, vocabulary } = self.parse(text)?;
        let (policy, code) = (self.policy(text, 0)?, self.0.clone());
        Ok((
            Tree::new(&tree.completed(&vocabulary), &vocabulary),
            TaskRunner { policy, code },
        ))
    }
}

/// Runs one tree on a user's leaves.
#[pyclass(module = "niwaki._native")]
#[derive(Clone)]
struct TaskRunner {
    policy: PolicyState,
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
        let (view, PolicyState { runner, current }) =
            (&mut View::new(observation, info), &mut self.policy);
        self.code.choose(runner, current, view, |_, _| ())?;
        self.code.value(&current.choice, view)
    }

    fn reset(&mut self, seed: i64) {
        self.policy.runner.reset_with_seed(seed);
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
