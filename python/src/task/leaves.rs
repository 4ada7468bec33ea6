//! A task's leaves, and a tree that runs on them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use niwaki_bt::{Binding, Program};
use niwaki_ge::Grammar;
use niwaki_play::{Agent, Measure};
use pyo3::prelude::*;

use super::batch::PythonBatch;
use super::code::{ActionCode, Code, MeasureCode, View};
use super::world::WorldCode;
use crate::error::{raise, restore};
use crate::tree::Tree;

/// How many compiled trees are kept for further episodes.
const MAX_PROGRAMS: usize = 256;

/// A user's conditions and actions, and the trees that were last compiled for them.
#[pyclass(module = "niwaki._native", frozen)]
pub struct TaskLeaves(pub(super) Arc<Code>, Mutex<HashMap<String, Program>>);

impl TaskLeaves {
    /// The tree of that text, compiled.
    pub fn program(&self, text: &str) -> PyResult<Program> {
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
        Ok(programs[text].clone())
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
        masks: Option<Py<PyAny>>,
        gym: &str,
        world: Option<WorldCode>,
    ) -> PyResult<Self> {
        let mut code = Code::new(measures, actions, idle, flatten, masks, world)?;
        code.interface = code
            .interface
            .bound(Binding::Gym(serde_json::from_str(gym).map_err(raise)?));
        Ok(Self(Arc::new(code), Mutex::default()))
    }

    fn parse(&self, text: &str) -> PyResult<Tree> {
        Tree::parse_with(text, self.0.interface.vocabulary())
    }

    fn load(&self, path: PathBuf, rename: Option<crate::tree::NewNames>) -> PyResult<Tree> {
        Tree::load_with(&path, self.0.interface.vocabulary(), rename)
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
        let (program, code) = (self.program(text)?, self.0.clone());
        let agent = Agent::new(&program, 0);
        Ok((
            Tree::new(&tree.completed(&vocabulary), &vocabulary),
            TaskRunner {
                program,
                agent,
                code,
            },
        ))
    }
}

/// Runs one tree on a user's leaves.
#[pyclass(module = "niwaki._native")]
#[derive(Clone)]
pub struct TaskRunner {
    program: Program,
    agent: Agent,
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
        let batch = &mut PythonBatch::new(&self.code, None, 1, false);
        batch.seen[0].view = View::new(observation, info);
        let chosen = self.agent.choose(&self.code.interface, batch);
        self.code.value(
            &chosen.map_err(|it| restore(it.into()))?,
            &mut batch.seen[0].view,
        )
    }

    fn reset(&mut self, seed: i64) {
        self.agent = Agent::new(&self.program, seed);
    }

    fn copy(&self) -> Self {
        self.clone()
    }
}

/// The names of the conditions that compare the measure `name` with a number.
#[pyfunction]
pub fn comparisons(name: &str) -> Vec<String> {
    let all = Measure::flag(name, "").comparisons().into_iter();
    all.map(|(name, _)| name).collect()
}

/// The text of a file that a user saved.
#[pyfunction]
pub fn read_text(path: PathBuf) -> PyResult<String> {
    niwaki_lab::read_text(&path).map_err(raise)
}
