//! A `GymTask` as a [`Game`]. Its `niwaki.task_host.Host` finds the processes that play.

use std::sync::Arc;

use niwaki::Platformer;
use niwaki_bt::Vocabulary;
use niwaki_lab::{Error, Game, Inputs, SettingsError};
use niwaki_play::{Description, Determinism, Evaluator, Job, Plan, Played};
use pyo3::prelude::*;
use toml::{Table, Value};

use super::batch::METRICS;
use super::code::Code;
use super::leaves::TaskLeaves;
use super::play::{NativeResults, NativeTeaching};
use crate::error::{in_play, in_python, raise};

/// The task that a `game` setting names.
pub fn find_task<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("niwaki.games")?.call_method1("load", (name,))
}

/// Loads `task` whatever game is named. Without one it loads that game, or else the platformer.
pub fn loader(task: Option<Py<PyAny>>) -> impl Fn(Option<&str>) -> Result<Arc<dyn Game>, Error> {
    move |name| {
        let task = match (&task, name) {
            (Some(task), _) => in_python(|py| Ok(task.clone_ref(py)))?,
            (None, Some(name)) => in_python(|py| Ok(find_task(py, name)?.unbind()))?,
            (None, None) => return Platformer::load(None),
        };
        in_python(|py| PythonGame::of(task.bind(py)))
    }
}

struct PythonGame {
    host: Arc<Py<PyAny>>,
    code: Arc<Code>,
    description: Description,
    max_steps: Option<u64>,
    grammar: String,
    defaults: String,
    identity: Table,
}

impl PythonGame {
    fn of(task: &Bound<'_, PyAny>) -> PyResult<Arc<dyn Game>> {
        let (host, grammar) = (task.getattr("_host")?, task.getattr("grammar")?.extract()?);
        let (game, identity) = (host.getattr("game")?, host.call_method0("identity")?);
        let identity: Vec<(String, String)> = identity.extract()?;
        let leaves = game.getattr("leaves")?.getattr("native")?;
        let has_agents = !host.getattr("teams")?.is_none();
        let metrics = if has_agents { &[][..] } else { &METRICS };
        Ok(Arc::new(Self {
            code: leaves.cast::<TaskLeaves>()?.get().0.clone(),
            description: Description::new(game.getattr("episodes")?.extract()?, metrics),
            max_steps: game.getattr("max_steps")?.extract()?,
            defaults: host.getattr("defaults")?.extract()?,
            identity: (identity.into_iter().map(|(key, text)| (key, text.into()))).collect(),
            host: Arc::new(host.unbind()),
            grammar,
        }))
    }
}

impl Game for PythonGame {
    fn name(&self) -> String {
        let name = self.identity.get("environment").and_then(Value::as_str);
        name.unwrap_or_default().to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.code.interface.vocabulary()
    }

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        let (known, teams) = in_python(|py| {
            let host = self.host.bind(py);
            let teams = host.call_method1("line_up", (&inputs.sides,))?.unbind();
            Ok((host.getattr("is_deterministic")?.extract()?, teams))
        })?;
        let workers = Workers {
            host: self.host.clone(),
            teams,
            processes: inputs.threads,
            max_steps: self.max_steps,
        };
        let work = move |jobs: &[Job], plan: &Plan| {
            Python::attach(|py| workers.play(py, jobs, plan)).map_err(in_play)
        };
        let mut evaluator =
            Evaluator::new(self.vocabulary().clone(), self.description.clone(), work);
        evaluator.batch_size = usize::MAX;
        evaluator.assume(match known {
            Some(true) => Determinism::Certain,
            Some(false) => Determinism::Noisy,
            None => Determinism::Assumed,
        });
        let host = self.host.clone();
        evaluator.warn = Box::new(move |message| {
            Python::attach(|py| host.call_method1(py, "warn", (message,)).map(drop))
                .map_err(in_play)
        });
        // The task keeps what was found out, for its next call.
        let host = self.host.clone();
        evaluator.on_verdict = Box::new(move |verdict| {
            let _ = Python::attach(|py| {
                host.setattr(py, "is_deterministic", verdict == Determinism::Certain)
            });
        });
        Ok(evaluator)
    }

    fn sides(&self, stated: Option<&str>) -> Result<usize, Error> {
        match in_python(|py| self.host.call_method1(py, "sides", (stated,))?.extract(py))? {
            Some(count) => Ok(count),
            None => niwaki_lab::declared_sides(1, stated, &self.name()),
        }
    }

    fn notes(&self, inputs: &Inputs) -> Vec<String> {
        let notes = |py: Python<'_>| {
            self.host
                .call_method1(py, "notes", (&inputs.sides,))?
                .extract(py)
        };
        in_python(notes).unwrap_or_default()
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.grammar.clone())
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        // Earlier releases played PettingZoo as a program, and recorded only its `leaves`.
        if let Some(leaves) = own.get("leaves") {
            let has = |py: Python<'_>| {
                self.host
                    .call_method1(py, "has_leaves", (leaves.as_str(),))?
                    .extract(py)
            };
            return match in_python(has) {
                Ok(true) => Ok(own),
                _ => Err(SettingsError::of(
                    "game",
                    format!("`leaves` is {leaves}, unlike this task's"),
                )),
            };
        }
        let mut both =
            (self.identity.iter()).filter_map(|(key, it)| Some((key, own.get(key)?, it)));
        let shown = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        match both.find(|(_, theirs, ours)| theirs != ours) {
            None => Ok(self.identity.clone()),
            Some((key, theirs, ours)) => Err(SettingsError::of(
                "game",
                format!(
                    "`{key}` is {}, and this task has {}",
                    shown(theirs),
                    shown(ours)
                ),
            )),
        }
    }

    fn try_leaves(&self, inputs: &Inputs) -> Result<(), Error> {
        in_python(|py| self.host.call_method1(py, "try_leaves", (inputs.threads,))).map(drop)
    }

    fn defaults(&self) -> String {
        self.defaults.clone()
    }
}

struct Workers {
    host: Arc<Py<PyAny>>,
    /// The agents of each side, if the game has agents.
    teams: Py<PyAny>,
    processes: usize,
    /// The task's own limit.
    max_steps: Option<u64>,
}

impl Workers {
    fn play(&self, py: Python<'_>, jobs: &[Job], plan: &Plan) -> PyResult<Vec<Played>> {
        let mut plan = plan.clone();
        plan.max_steps = plan.max_steps.or(self.max_steps);
        let jobs = jobs.iter().map(|it| {
            let opponent = it.opponent.map(|it| &**it.text());
            (
                &**it.player.text(),
                opponent,
                it.episode.seed,
                it.episode.case,
            )
        });
        let request = (
            Vec::from_iter(jobs),
            postcard::to_stdvec(&plan).map_err(raise)?,
            &self.teams,
            plan.detail.is_some_and(|it| !it.frames.is_empty()),
            plan.teaching.map(NativeTeaching),
            self.processes,
        );
        let chunks: Vec<PyRefMut<NativeResults>> = self
            .host
            .bind(py)
            .call_method1("play", request)?
            .extract()?;
        Ok(Vec::from_iter(
            chunks
                .into_iter()
                .flat_map(|mut it| std::mem::take(&mut it.0)),
        ))
    }
}
