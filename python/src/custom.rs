//! Tasks written in Python: their leaves, and evolution over a function that plays episodes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use niwaki_bt::{Call, LeafKind, Leaves, Program, Runner, Status, Vocabulary};
use niwaki_lab::{Episode, Error, Evaluator, Grammar, Outcome, Player, SavedRun, Start};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::IgnoredAny;

use crate::error::raise;
use crate::runs::{self, Watch};
use crate::tree::Tree;

/// How many outcomes are remembered before the ones that were not asked for again are dropped.
const REMEMBERED: usize = 100_000;

/// What a leaf does with an observation.
enum Behaviour {
    Condition(Py<PyAny>),
    Above(Py<PyAny>),
    Below(Py<PyAny>),
    Action,
}

/// A user's conditions and actions.
#[pyclass(module = "niwaki._native", frozen)]
struct CustomLeaves {
    vocabulary: Vocabulary,
    behaviours: Arc<[Behaviour]>,
}

#[pymethods]
impl CustomLeaves {
    /// Takes each leaf's name, kind and function.
    #[new]
    fn new(leaves: Vec<(String, String, Py<PyAny>)>) -> PyResult<Self> {
        let (mut builder, mut behaviours) = (Vocabulary::builder(), Vec::new());
        for (name, kind, function) in leaves {
            let (behaviour, meaning) = match kind.as_str() {
                "condition" => (Behaviour::Condition(function), "a condition"),
                "above" => (Behaviour::Above(function), "it is above the threshold"),
                "below" => (Behaviour::Below(function), "it is below the threshold"),
                "action" => (Behaviour::Action, "an action of one step"),
                _ => return Err(raise(format!("unknown kind of leaf `{kind}`"))),
            };
            builder = match behaviour {
                Behaviour::Action => builder.action(name, meaning),
                Behaviour::Condition(_) => builder.condition(name, meaning),
                _ => builder.leaf_with(name, LeafKind::Condition, &["threshold"], meaning),
            };
            behaviours.push(behaviour);
        }
        Ok(Self {
            vocabulary: builder.build().map_err(raise)?,
            behaviours: behaviours.into(),
        })
    }

    fn parse(&self, text: &str) -> PyResult<Tree> {
        Tree::parse_with(text, &self.vocabulary)
    }

    fn load(&self, path: PathBuf) -> PyResult<Tree> {
        Tree::load_with(&path, &self.vocabulary)
    }

    fn check_grammar(&self, text: &str) -> PyResult<()> {
        let grammar = Grammar::parse(text).map_err(raise)?;
        niwaki_lab::check_grammar(&grammar, &self.vocabulary).map_err(raise)
    }

    fn runner(&self, tree: &Tree) -> PyResult<CustomRunner> {
        let program = Program::compile(&tree.tree, &self.vocabulary).map_err(raise)?;
        Ok(CustomRunner {
            runner: Runner::new(&program),
            behaviours: self.behaviours.clone(),
        })
    }
}

/// Runs one tree on a user's leaves.
#[pyclass(module = "niwaki._native")]
struct CustomRunner {
    runner: Runner,
    behaviours: Arc<[Behaviour]>,
}

#[pymethods]
impl CustomRunner {
    /// The number of the leaf that acts, if one does.
    fn tick(&mut self, observation: &Bound<'_, PyAny>) -> PyResult<Option<usize>> {
        let mut tick = Tick {
            behaviours: &self.behaviours,
            observation,
            chosen: Ok(None),
        };
        self.runner.tick(&mut tick);
        tick.chosen
    }

    fn reset(&mut self) {
        self.runner.reset();
    }

    fn active_blocks(&self) -> u64 {
        self.runner.active_blocks()
    }

    fn copy(&self) -> Self {
        Self {
            runner: self.runner.clone(),
            behaviours: self.behaviours.clone(),
        }
    }
}

struct Tick<'a, 'py> {
    behaviours: &'a [Behaviour],
    observation: &'a Bound<'py, PyAny>,
    chosen: PyResult<Option<usize>>,
}

impl Leaves for Tick<'_, '_> {
    fn run(&mut self, call: Call<'_>) -> Status {
        let seen = self.observation;
        let ask = |function: &Py<PyAny>| function.bind(seen.py()).call1((seen,));
        let measure = |function| ask(function)?.extract::<f64>();
        let answer = match &self.behaviours[call.leaf()] {
            Behaviour::Condition(function) => ask(function).and_then(|answer| answer.is_truthy()),
            Behaviour::Above(function) => measure(function).map(|value| value > call.args()[0]),
            Behaviour::Below(function) => measure(function).map(|value| value < call.args()[0]),
            Behaviour::Action => {
                self.chosen = Ok(Some(call.leaf()));
                return Status::Acted;
            }
        };
        answer.map_or_else(
            |error| {
                self.chosen = Err(error);
                Status::Running
            },
            Status::from,
        )
    }
}

/// A tree's text and an episode.
type Job = (Arc<str>, Episode);

/// Evolves, scores and prunes through `play`, which takes a list of `(text, seed, case)` and
/// returns a `(score, steps, terminated, active blocks)` for each. No job is given to it twice in a short while.
#[pyclass(module = "niwaki._native")]
struct CustomEvaluator {
    vocabulary: Vocabulary,
    cases: usize,
    play: Py<PyAny>,
    recent: HashMap<Job, Outcome>,
    older: HashMap<Job, Outcome>,
    raised: Option<PyErr>,
}

impl CustomEvaluator {
    fn call(&self, py: Python<'_>, jobs: &[&Job]) -> PyResult<Vec<(f64, f64, bool, u64)>> {
        let jobs = jobs.iter().map(|(text, at)| (&**text, at.seed, at.case));
        let outcomes = self.play.bind(py).call1((jobs.collect::<Vec<_>>(),))?;
        outcomes.extract()
    }

    /// Does `work` without the GIL. An exception of `play` is raised as it is.
    fn detached<T: Send>(
        &mut self,
        py: Python<'_>,
        progress: Option<Py<PyAny>>,
        work: impl FnOnce(&mut Self, &mut Watch) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let outcome = runs::detached(py, progress, |watch| work(self, watch));
        self.raised.take().map_or(outcome, Err)
    }
}

impl Evaluator for CustomEvaluator {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn cases(&self) -> usize {
        self.cases
    }

    fn metrics(&self) -> Vec<String> {
        vec!["steps".to_owned(), "terminated".to_owned()]
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        if self.recent.len() > REMEMBERED {
            self.older = mem::take(&mut self.recent);
        }
        let row = |player: &&Player| {
            let text: Arc<str> = player.tree().to_string().into();
            episodes.iter().map(|&one| (text.clone(), one)).collect()
        };
        let rows: Vec<Vec<Job>> = players.iter().map(row).collect();
        let (mut new, mut asked) = (Vec::new(), HashSet::new());
        for job in rows.iter().flatten() {
            if let Some((job, outcome)) = self.older.remove_entry(job) {
                self.recent.insert(job, outcome);
            } else if !self.recent.contains_key(job) && asked.insert(job) {
                new.push(job);
            }
        }
        let outcomes = Python::attach(|py| self.call(py, &new)).map_err(|error| {
            self.raised = Some(error);
            Error::Stopped
        })?;
        for (job, (score, steps, terminated, blocks)) in new.into_iter().zip(outcomes) {
            let outcome = Outcome::new(score).with_metrics(&[steps, f64::from(terminated)]);
            self.recent
                .insert(job.clone(), outcome.with_active_blocks(blocks));
        }
        let known = |job| self.recent.get(job).copied();
        let outcomes = rows.iter().map(|row| row.iter().filter_map(known));
        Ok(outcomes.map(Iterator::collect).collect())
    }
}

#[pymethods]
impl CustomEvaluator {
    #[new]
    fn new(leaves: &CustomLeaves, cases: usize, play: Py<PyAny>) -> Self {
        Self {
            vocabulary: leaves.vocabulary.clone(),
            cases,
            play,
            recent: HashMap::new(),
            older: HashMap::new(),
            raised: None,
        }
    }

    fn score<'py>(
        &mut self,
        py: Python<'py>,
        tree: &Tree,
        seeds: Vec<i64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let score = self.detached(py, None, |this, _| {
            niwaki_lab::score(this, &tree.tree, seeds)
        })?;
        runs::score(py, &score)
    }

    fn prune<'py>(
        &mut self,
        py: Python<'py>,
        tree: &Tree,
        seeds: Vec<i64>,
        trials: Option<usize>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let trials = trials.unwrap_or(niwaki_lab::PRUNING_TRIALS);
        let pruned = self.detached(py, None, |this, watch| {
            let report = |_, _: &_| -> ControlFlow<()> { watch.check() };
            niwaki_lab::prune(this, &tree.tree, &seeds, trials, report)
        })?;
        runs::pruned(py, &pruned, &self.vocabulary)
    }

    /// `task` describes the task, and is kept with the run's settings.
    fn evolve<'py>(
        &mut self,
        out: PathBuf,
        task: BTreeMap<String, String>,
        grammar: &str,
        settings: &Bound<'py, PyDict>,
        start_from: Vec<PathBuf>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = settings.py();
        let (settings, IgnoredAny) = runs::settings(settings, &[])?;
        let mut start = Start::default();
        start.from = start_from;
        let summary = self.detached(py, progress, |this, watch| {
            let (grammar, report) = (Grammar::parse(grammar)?, |now| watch.report(now));
            niwaki_lab::evolve_from(&start, &settings, &task, &grammar, this, &out, report)
        })?;
        runs::summary(py, &summary, &self.vocabulary, &out)
    }

    fn resume<'py>(
        &mut self,
        py: Python<'py>,
        directory: PathBuf,
        task: BTreeMap<String, String>,
        evaluations: Option<u64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let summary = self.detached(py, progress, |this, watch| {
            ensure_run_of(&task, &directory)?;
            niwaki_lab::resume(&directory, evaluations, this, |now| watch.report(now))
        })?;
        runs::summary(py, &summary, &self.vocabulary, &directory)
    }
}

fn ensure_run_of(task: &BTreeMap<String, String>, directory: &Path) -> Result<(), Error> {
    let run = SavedRun::open(directory)?;
    for (key, ours) in task {
        let cause = match run.task_settings().get(key).and_then(|text| text.as_str()) {
            Some(theirs) if theirs == ours => continue,
            Some(theirs) => format!("it has `{key}` {theirs}, and this task has {ours}"),
            None => "it was not made by a GymTask".to_owned(),
        };
        let name = directory.display();
        return Err(Error::Input(format!(
            "{name} is a run of another task: {cause}"
        )));
    }
    Ok(())
}

/// The text of a file that a user saved.
#[pyfunction]
fn read_grammar_file(path: PathBuf) -> PyResult<String> {
    niwaki_lab::read_text(&path).map_err(raise)
}

/// Adds what `niwaki.GymTask` is built on.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<CustomLeaves>()?;
    module.add_class::<CustomRunner>()?;
    module.add_class::<CustomEvaluator>()?;
    module.add_function(wrap_pyfunction!(read_grammar_file, module)?)
}
