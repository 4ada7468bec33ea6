//! An episode of a Gymnasium environment. Its result is packed, to be sent home from a worker.

use niwaki_bt::{Call, Program, Runner, Status, Tree};
use niwaki_lab::{Detail, Frame, Outcome, Playthrough, TaskError, Trace, play_through};
use niwaki_report::replay;
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::leaves::{Code, TaskLeaves, View};
use crate::error::raise;

/// The most steps of an episode that `max_steps` does not cut short.
const STEP_LIMIT: u64 = 1_000_000;

pub(super) const METRICS: [&str; 2] = ["steps", "terminated"];

/// See `niwaki.task_episodes.Stage`.
#[derive(FromPyObject)]
struct Stage<'py> {
    env: Bound<'py, PyAny>,
    seed: Bound<'py, PyAny>,
    max_steps: Option<u64>,
    name: Bound<'py, PyAny>,
    render: Bound<'py, PyAny>,
    rate: u32,
}

impl<'py> Stage<'py> {
    fn reset(&self) -> PyResult<View<'py>> {
        let seed = [("seed", &self.seed)].into_py_dict(self.env.py())?;
        let [observation, info] = self.env.call_method("reset", (), Some(&seed))?.extract()?;
        Ok(View { observation, info })
    }
}

#[derive(FromPyObject)]
enum Picture {
    Text(String),
    Pixels(usize, usize, Vec<u8>),
}

struct Episode<'a, 'py> {
    code: &'a Code,
    stage: &'a Stage<'py>,
    step: Bound<'py, PyAny>,
    view: View<'py>,
    action: Option<Bound<'py, PyAny>>,
    progress: u64,
    score: f64,
    steps: u64,
    is_terminated: bool,
    is_over: bool,
    /// Where the exception goes that a [`TaskError`] stands for.
    raised: &'a mut Option<PyErr>,
}

impl Episode<'_, '_> {
    fn hold<T>(&mut self, result: PyResult<T>) -> Result<T, TaskError> {
        result.map_err(|error| {
            *self.raised = Some(error);
            TaskError::new("")
        })
    }

    fn take_step(&mut self) -> PyResult<()> {
        check_stop()?;
        let answer = self.step.call1((self.action.take(),))?;
        let [observation, reward, terminated, truncated, info]: [Bound<PyAny>; 5] =
            answer.extract()?;
        self.view = View { observation, info };
        self.score += reward.extract::<f64>()?;
        self.steps += 1;
        if !self.score.is_finite() {
            let shown = match self.score.is_nan() {
                true => "NaN".to_owned(),
                false => reward.to_string(),
            };
            return Err(PyValueError::new_err(format!(
                "the reward of step {} is {shown}, but rewards must add up to a finite number; \
                 this was {}",
                self.steps,
                self.stage.name.call0()?
            )));
        }
        let limit = self.stage.max_steps;
        self.is_terminated = terminated.is_truthy()?;
        self.is_over = self.is_terminated || truncated.is_truthy()? || limit == Some(self.steps);
        if !self.is_over && limit.is_none() && self.steps == STEP_LIMIT {
            let fault = "an episode goes on after 1,000,000 steps; set `max_steps`";
            return Err(PyValueError::new_err(fault));
        }
        Ok(())
    }

    fn picture(&self) -> PyResult<Option<Frame>> {
        Ok(match self.stage.render.call0()?.extract()? {
            Some(Picture::Text(text)) => Some(Frame::Text(text)),
            Some(Picture::Pixels(width, height, rgb)) => {
                Some(replay::png(width, height, &rgb).map_err(raise)?)
            }
            None => None,
        })
    }
}

impl Playthrough for Episode<'_, '_> {
    fn is_over(&self) -> bool {
        self.is_over
    }

    fn decide(
        &mut self,
        runner: &mut Runner,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError> {
        let action = (self.code).choose(runner, &mut self.progress, &self.view, visit);
        self.action = Some(self.hold(action)?);
        Ok(())
    }

    fn advance(&mut self) -> Result<(), TaskError> {
        let result = self.take_step();
        self.hold(result)
    }

    fn outcome(&self) -> Outcome {
        Outcome::new(self.score).with_metrics(&[self.steps as f64, self.is_terminated.into()])
    }

    fn measures(&mut self) -> Result<Vec<f64>, TaskError> {
        Ok(self.code.measures(&self.view))
    }

    fn frame(&mut self) -> Result<Option<Frame>, TaskError> {
        self.hold(self.picture())
    }
}

/// Plays the tree of that text, and returns its packed `Played` or, with a packed `Detail`, `Trace`.
#[pyfunction]
fn play_episode(
    leaves: &TaskLeaves,
    text: &str,
    stage: Stage<'_>,
    detail: Option<&[u8]>,
) -> PyResult<Vec<u8>> {
    let (code, mut raised) = (&*leaves.0, None);
    let vocabulary = code.interface.vocabulary();
    let tree = Tree::parse(text, vocabulary).map_err(raise)?;
    let mut runner = Runner::new(&Program::compile(&tree, vocabulary).map_err(raise)?);
    let detail: Option<Detail> = detail
        .map(postcard::from_bytes)
        .transpose()
        .map_err(raise)?;
    let mut episode = Episode {
        code,
        stage: &stage,
        step: stage.env.getattr("step")?,
        view: stage.reset()?,
        action: None,
        progress: 0,
        score: 0.0,
        steps: 0,
        is_terminated: false,
        is_over: false,
        raised: &mut raised,
    };
    let packed = match detail {
        Some(detail) => episode.trace(&mut runner, &detail).map(|mut trace: Trace| {
            (trace.measures, trace.rate) = (code.interface.measure_names(), stage.rate);
            postcard::to_stdvec(&trace)
        }),
        None => play_through(&mut episode, &mut runner, &mut ()).map(|()| {
            let outcome = episode.outcome().with_active_blocks(runner.active_blocks());
            postcard::to_stdvec(&(outcome, runner.into_trail()))
        }),
    };
    raised.map_or_else(|| packed.map_err(raise)?.map_err(raise), Err)
}

/// Calls each of the user's functions on the first observation.
#[pyfunction]
fn try_leaves(leaves: &TaskLeaves, stage: Stage<'_>) -> PyResult<()> {
    leaves.0.try_all(&stage.reset()?)
}

/// Raises `KeyboardInterrupt` if the command that this thread works for should stop.
#[pyfunction]
fn check_stop() -> PyResult<()> {
    niwaki_lab::check_stop().map_err(|_| PyKeyboardInterrupt::new_err(()))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(play_episode, module)?)?;
    module.add_function(wrap_pyfunction!(try_leaves, module)?)?;
    module.add_function(wrap_pyfunction!(check_stop, module)?)
}
