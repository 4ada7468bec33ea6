//! An episode of a Gymnasium environment. Its result is packed, to be sent home from a worker.

use niwaki_bt::{Call, Runner, Status};
use niwaki_lab::{Detail, Frame, Outcome, Playthrough, TakenAction, TaskError, play_through};
use niwaki_report::replay;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::code::{Choice, Code, CurrentAction, PolicyState, View};
use super::leaves::TaskLeaves;
use super::tally::{Tally, is_truncated};
use crate::error::raise;

/// See `niwaki.task_episodes.Stage`.
#[derive(FromPyObject)]
struct Stage<'py> {
    env: Bound<'py, PyAny>,
    seed: i64,
    max_steps: Option<u64>,
    name: Bound<'py, PyAny>,
    render: Bound<'py, PyAny>,
    rate: u32,
}

impl<'py> Stage<'py> {
    fn reset(&self) -> PyResult<View<'py>> {
        let seed = [("seed", self.seed)].into_py_dict(self.env.py())?;
        let [observation, info] = self.env.call_method("reset", (), Some(&seed))?.extract()?;
        Ok(View::new(observation, info))
    }
}

#[derive(FromPyObject)]
enum Picture {
    Text(String),
    Pixels(usize, usize, Vec<u8>),
}

/// A tree that goes along with an episode for as long as it chooses as the one that plays it.
struct Follower {
    index: usize,
    policy: PolicyState,
}

struct Episode<'a, 'py> {
    code: &'a Code,
    stage: &'a Stage<'py>,
    step: Bound<'py, PyAny>,
    view: View<'py>,
    current: CurrentAction,
    tally: Tally,
    followers: Vec<Follower>,
    /// The indices of those that have left, in sets that have chosen alike.
    parted: Vec<Vec<usize>>,
    /// Where the exception goes that a [`TaskError`] stands for.
    raised: &'a mut Option<PyErr>,
}

impl<'a, 'py> Episode<'a, 'py> {
    fn start(
        code: &'a Code,
        stage: &'a Stage<'py>,
        raised: &'a mut Option<PyErr>,
    ) -> PyResult<Self> {
        Ok(Self {
            step: stage.env.getattr("step")?,
            view: stage.reset()?,
            current: CurrentAction::default(),
            tally: Tally::default(),
            followers: Vec::new(),
            parted: Vec::new(),
            code,
            stage,
            raised,
        })
    }

    fn hold<T>(&mut self, result: PyResult<T>) -> Result<T, TaskError> {
        result.map_err(|error| {
            *self.raised = Some(error);
            TaskError::new("")
        })
    }

    /// A follower whose function raises leaves too, to raise again under its own name.
    fn tick_followers(&mut self) {
        let mut sets: Vec<(Option<Choice>, Vec<usize>)> = Vec::new();
        self.followers.retain_mut(
            |Follower {
                 index,
                 policy: PolicyState { runner, current },
             }| {
                let ticked = self.code.choose(runner, current, &mut self.view, |_, _| ());
                let choice = ticked.ok().map(|()| &current.choice);
                if choice == Some(&self.current.choice) {
                    return true;
                }
                match sets.iter_mut().find(|(other, _)| other.as_ref() == choice) {
                    Some((_, indices)) => indices.push(*index),
                    None => sets.push((choice.cloned(), vec![*index])),
                }
                false
            },
        );
        self.parted
            .extend(sets.into_iter().map(|(_, indices)| indices));
    }

    fn take_step(&mut self) -> PyResult<()> {
        check_stop()?;
        self.tick_followers();
        let answer = self
            .step
            .call1((self.code.value(&self.current.choice, &mut self.view)?,))?;
        let [observation, reward, terminated, truncated, info]: [Bound<PyAny>; 5] =
            answer.extract()?;
        self.view = View::new(observation, info);
        let step = (
            crate::settings::plain(reward)?.extract()?,
            terminated.is_truthy()?,
            truncated.is_truthy()?,
        );
        self.tally.add(step, self.stage.max_steps, || {
            self.stage.name.call0()?.extract()
        })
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
        self.tally.is_over
    }

    fn decide(
        &mut self,
        runner: &mut Runner,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError> {
        let chosen = self
            .code
            .choose(runner, &mut self.current, &mut self.view, visit);
        self.hold(chosen)
    }

    fn advance(&mut self) -> Result<(), TaskError> {
        let result = self.take_step();
        self.hold(result)
    }

    fn taken_action(&self) -> Option<TakenAction> {
        Some(self.code.taken(&self.current.choice))
    }

    fn outcome(&self) -> Outcome {
        self.tally.outcome()
    }

    fn measures(&mut self) -> Result<Vec<f64>, TaskError> {
        Ok(self.code.measures(&mut self.view))
    }

    fn frame(&mut self) -> Result<Option<Frame>, TaskError> {
        self.hold(self.picture())
    }
}

/// The index and the packed `Played` of each tree that played an episode to its end, and the indices
/// of the others.
type Shared = (Vec<(usize, Vec<u8>)>, Vec<Vec<usize>>);

/// Plays the first tree. The others share its steps for as long as they act alike.
#[pyfunction]
fn play_episode(
    leaves: &TaskLeaves,
    texts: Vec<(usize, String)>,
    stage: Stage<'_>,
) -> PyResult<Shared> {
    let follower = |(index, text): (_, String)| {
        Ok(Follower {
            index,
            policy: leaves.policy(&text, stage.seed)?,
        })
    };
    let mut followers = texts
        .into_iter()
        .map(follower)
        .collect::<PyResult<Vec<_>>>()?;
    let (mut first, mut raised) = (followers.remove(0), None);
    let mut episode = Episode::start(&leaves.0, &stage, &mut raised)?;
    episode.followers = followers;
    let _ = play_through(&mut episode, &mut first.policy.runner, &mut ());
    let Episode {
        tally,
        followers,
        parted,
        ..
    } = episode;
    raised.map_or(Ok(()), Err)?;
    let pack = |Follower { index, policy }| Ok((index, tally.pack(policy)?));
    let played = [first].into_iter().chain(followers).map(pack);
    Ok((played.collect::<PyResult<_>>()?, parted))
}

/// Takes a packed `Detail`, and returns a packed `Trace`.
#[pyfunction]
fn trace_episode(
    leaves: &TaskLeaves,
    text: &str,
    stage: Stage<'_>,
    detail: &[u8],
) -> PyResult<Vec<u8>> {
    let (detail, mut raised): (Detail, _) = (postcard::from_bytes(detail).map_err(raise)?, None);
    let mut runner = leaves.policy(text, stage.seed)?.runner;
    let trace = Episode::start(&leaves.0, &stage, &mut raised)?.trace(&mut runner, &detail);
    let mut trace = raised.map_or_else(|| trace.map_err(raise), Err)?;
    trace.is_truncated = is_truncated(&trace.outcome);
    (trace.measures, trace.rate) = (leaves.0.interface.measure_names(), stage.rate);
    postcard::to_stdvec(&trace).map_err(raise)
}

/// Calls each of the user's functions on the first observation.
#[pyfunction]
fn try_leaves(leaves: &TaskLeaves, stage: Stage<'_>) -> PyResult<()> {
    leaves.0.try_all(&mut stage.reset()?)
}

/// Raises `KeyboardInterrupt` if the command that this thread works for should stop.
#[pyfunction]
pub(super) fn check_stop() -> PyResult<()> {
    niwaki_lab::check_stop().map_err(|_| PyKeyboardInterrupt::new_err(()))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(play_episode, module)?)?;
    module.add_function(wrap_pyfunction!(trace_episode, module)?)?;
    module.add_function(wrap_pyfunction!(try_leaves, module)?)?;
    module.add_function(wrap_pyfunction!(check_stop, module)?)
}
