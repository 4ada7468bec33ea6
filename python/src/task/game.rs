//! A `GymTask` as a [`Game`]. Its `niwaki.task_host.Host` finds the processes that play.

use std::sync::Arc;

use niwaki::Platformer;
use niwaki_bt::Vocabulary;
use niwaki_lab::{
    Description, Detail, Determinism, Episode, EpisodeCache, Error, Evaluator, Game, Inputs,
    Outcome, Played, Player, Rollout, SettingsError, Trace, load_program, play_each,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::code::Code;
use super::leaves::TaskLeaves;
use super::tally::METRICS;
use crate::error::in_python;

/// How long a PettingZoo environment may take to start, which includes some random play.
const PETTINGZOO_SECONDS: f64 = 300.0;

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
        // A `PettingZooTask` plays as a program.
        let command = |py: Python<'_>| {
            task.bind(py)
                .getattr_opt("_command")?
                .map(|it| it.extract::<String>())
                .transpose()
        };
        match in_python(command)? {
            Some(command) => load_program(&command, PETTINGZOO_SECONDS),
            None => in_python(|py| PythonGame::of(task.bind(py))),
        }
    }
}

struct PythonGame {
    host: Arc<Py<PyAny>>,
    code: Arc<Code>,
    cases: usize,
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
        Ok(Arc::new(Self {
            code: leaves.cast::<TaskLeaves>()?.get().0.clone(),
            cases: game.getattr("episodes")?.extract()?,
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

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Box<dyn Evaluator>, Error> {
        let known = in_python(|py| self.host.bind(py).getattr("is_deterministic")?.extract())?;
        let cache = EpisodeCache::new(Workers {
            host: self.host.clone(),
            vocabulary: self.vocabulary().clone(),
            cases: self.cases,
            inputs: inputs.clone(),
            determinism: match known {
                Some(true) => Determinism::Certain,
                Some(false) => Determinism::Noisy,
                None => Determinism::Assumed,
            },
        });
        Ok(Box::new(match inputs.shortcuts {
            true => cache,
            false => cache.turned_off(),
        }))
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.grammar.clone())
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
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
    vocabulary: Vocabulary,
    cases: usize,
    inputs: Inputs,
    determinism: Determinism,
}

impl Workers {
    fn ask<T: DeserializeOwned>(
        &self,
        rollouts: &[Rollout],
        detail: Option<&Detail>,
    ) -> Result<Vec<T>, Error> {
        let garbled =
            |cause: postcard::Error| Error::Evaluator(format!("a worker failed: {cause}"));
        let jobs = rollouts
            .iter()
            .map(|(it, at)| (&**it.text(), at.seed, at.case));
        let draws = detail.is_some_and(|detail| !detail.frames.is_empty());
        let detail = detail
            .map(postcard::to_stdvec)
            .transpose()
            .map_err(garbled)?;
        let shares = self.inputs.shortcuts && self.determinism != Determinism::Noisy;
        let request = (
            jobs.collect::<Vec<_>>(),
            detail,
            draws,
            shares,
            self.inputs.threads,
            self.inputs.max_episode_steps,
        );
        let packed: Vec<PyBackedBytes> =
            in_python(|py| self.host.bind(py).call_method1("play", request)?.extract())?;
        let unpack = |bytes: &PyBackedBytes| postcard::from_bytes(bytes).map_err(garbled);
        packed.iter().map(unpack).collect()
    }
}

impl Evaluator for Workers {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn description(&self) -> Description {
        Description::new(self.cases, &METRICS)
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        play_each(self, players, episodes)
    }

    fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Played>, Error> {
        self.ask(rollouts, None)
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }

    fn trace(
        &mut self,
        player: &Player,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let rollouts: Vec<_> = episodes.iter().map(|&episode| (player, episode)).collect();
        self.trace_each(&rollouts, detail)
    }

    fn trace_each(&mut self, rollouts: &[Rollout], detail: &Detail) -> Result<Vec<Trace>, Error> {
        self.ask(rollouts, Some(detail))
    }

    fn determinism(&self) -> Determinism {
        self.determinism
    }

    fn assume(&mut self, determinism: Determinism) {
        self.determinism = determinism;
        // The task keeps what was found out, but not what one call was told.
        if self.inputs.deterministic {
            let verdict = determinism == Determinism::Certain;
            let _ = Python::attach(|py| self.host.setattr(py, "is_deterministic", verdict));
        }
    }

    fn warn(&mut self, message: &str) -> Result<(), Error> {
        in_python(|py| self.host.call_method1(py, "warn", (message,))).map(drop)
    }
}
