//! An environment, or a vector of them, as a [`Batch`].

use std::any::Any;
use std::time::{Duration, Instant};

use niwaki_bt::{Call, Status};
use niwaki_play::{Batch, Error, Frame, Move, Outcome, Request, Slot, Trace, check_stop};
use niwaki_report::replay;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::IntoPyDict;

use super::code::{Code, View};
use super::world::LastRead;
use crate::error::{in_play, raise};

/// The most steps of an episode that `max_steps` does not cut short.
const STEP_LIMIT: u64 = 1_000_000;

/// While that many steps take less than this time, it asks whether to stop only after that many.
const QUICK_STEPS: (u32, Duration) = (16, Duration::from_millis(1));

/// Those of a game of one agent.
pub(super) const METRICS: [&str; 2] = ["steps", "terminated"];

/// See `niwaki.task_episodes.Environment`.
#[derive(FromPyObject)]
pub struct Environment<'py> {
    env: Bound<'py, PyAny>,
    /// How many episodes it plays at once, if it is a `niwaki.vectors.Vector`.
    pub width: Option<usize>,
    /// Whether a vector needs each action's value, and cannot work it out from the numbers.
    needs_values: bool,
    /// Whether it is a `niwaki.zoo_turns.Turns`, whose `turn` names the next agent and its side.
    has_agents: bool,
    camera: Bound<'py, PyAny>,
}

#[derive(FromPyObject)]
enum Picture {
    Text(String),
    Pixels(usize, usize, Vec<u8>),
}

/// One slot's episode.
#[derive(Default)]
pub(super) struct Seen<'py> {
    pub view: View<'py>,
    /// The number of the job.
    job: usize,
    score: f64,
    steps: u64,
    is_terminated: bool,
    /// Each agent that has had a turn, with its side.
    agents: Vec<(String, usize)>,
}

impl Seen<'_> {
    /// Counts a step, and answers for it.
    fn add(&mut self, step: (f64, bool, bool), is_cut: bool, slot: &mut Slot) -> PyResult<()> {
        let (reward, terminated, truncated) = step;
        (self.score, self.steps) = (self.score + reward, self.steps + 1);
        self.is_terminated = terminated;
        slot.answer.is_over = terminated || truncated;
        slot.answer.is_truncated = truncated && !terminated;
        Err(PyValueError::new_err(if !self.score.is_finite() {
            let step = self.steps;
            format!(
                "the reward of step {step} is {reward}, but rewards must add up to a finite number"
            )
        } else if !slot.answer.is_over && !is_cut && self.steps == STEP_LIMIT {
            "an episode goes on after 1,000,000 steps; set the task's `max_steps`, or `--max-steps`"
                .to_owned()
        } else {
            return Ok(());
        }))
    }
}

pub(super) struct PythonBatch<'a, 'py> {
    code: &'a Code,
    /// `None` in a loop of the user's, which takes the steps itself.
    environment: Option<&'a Environment<'py>>,
    pub seen: Vec<Seen<'py>>,
    /// Whether the driver cuts episodes short.
    is_cut: bool,
    /// The slot that it has last worked for, which an exception belongs to.
    current: Option<usize>,
    last_read: LastRead,
    /// The steps until it next asks whether to stop, and when it last did.
    next_check: (u32, Option<Instant>),
}

impl<'a, 'py> PythonBatch<'a, 'py> {
    pub fn new(
        code: &'a Code,
        environment: Option<&'a Environment<'py>>,
        slots: usize,
        is_cut: bool,
    ) -> Self {
        Self {
            code,
            environment,
            seen: (0..slots).map(|_| Seen::default()).collect(),
            is_cut,
            current: None,
            last_read: LastRead::default(),
            next_check: (0, None),
        }
    }

    /// The job in which an exception was raised, unless it was a whole vector's.
    pub fn current_job(&self) -> Option<usize> {
        self.current.map(|slot| self.seen[slot].job)
    }

    /// Asking reads the clock, which would be a noticeable part of a quick step.
    fn check_stop(&mut self) -> Result<(), Error> {
        let (left, last) = &mut self.next_check;
        if *left > 0 {
            *left -= 1;
            return Ok(());
        }
        let now = Instant::now();
        let is_quick = last.replace(now).is_some_and(|it| now - it < QUICK_STEPS.1);
        *left = QUICK_STEPS.0 * u32::from(is_quick);
        check_stop()
    }

    fn view(&mut self, slot: usize) -> &mut View<'py> {
        self.current = Some(slot);
        &mut self.seen[slot].view
    }

    fn step_one(&mut self, environment: &Environment<'py>, slot: &mut Slot) -> PyResult<()> {
        let (env, seen, py) = (&environment.env, &mut self.seen[0], environment.env.py());
        self.current = Some(0);
        if slot.request == Request::Reset {
            *seen = Seen {
                job: slot.tree,
                ..Seen::default()
            };
            let seed = [("seed", slot.episode.seed)].into_py_dict(py)?;
            let [observation, info] = env.call_method("reset", (), Some(&seed))?.extract()?;
            seen.view = View::new(observation, info);
        } else {
            let value = self.code.value(&slot.action, &mut seen.view)?;
            let step = env.call_method1(intern!(py, "step"), (value,))?;
            // A tuple is read faster than any sequence.
            let [observation, reward, terminated, truncated, info]: [Bound<PyAny>; 5] =
                match step.extract::<(_, _, _, _, _)>() {
                    Ok(tuple) => tuple.into(),
                    Err(_) => step.extract()?,
                };
            seen.view = View::new(observation, info);
            let reward = crate::settings::plain(reward)?.extract()?;
            seen.add(
                (reward, terminated.is_truthy()?, truncated.is_truthy()?),
                self.is_cut,
                slot,
            )?;
        }
        if environment.has_agents && !slot.answer.is_over {
            let turn: (String, usize) = env.getattr(intern!(py, "turn"))?.extract()?;
            let known = seen.agents.iter().position(|it| it.0 == turn.0);
            (slot.answer.agent, slot.answer.side) = (known.unwrap_or(seen.agents.len()), turn.1);
            seen.agents.extend(known.is_none().then_some(turn));
        }
        Ok(())
    }

    /// Tables come and go as the bytes of their 64-bit floats, with a row for each of `slots`.
    fn step_vector(&mut self, environment: &Environment<'py>, slots: &mut [Slot]) -> PyResult<()> {
        let (vector, py) = (&environment.env, environment.env.py());
        let table = if slots[0].request == Request::Reset {
            self.current = None;
            vector.call_method1(
                "start",
                (Vec::from_iter(slots.iter().map(|it| it.episode.seed)),),
            )?
        } else {
            let (mut chosen, mut values) = (Vec::new(), Vec::new());
            let width = 2 + self.code.most_numbers();
            for slot in &*slots {
                let head = [slot.index as f64, slot.action.action as f64];
                let row = head
                    .iter()
                    .chain(&slot.action.numbers)
                    .chain(std::iter::repeat(&0.0));
                row.take(width)
                    .for_each(|it| chosen.extend_from_slice(&it.to_ne_bytes()));
                if environment.needs_values {
                    values.push(self.code.value(&slot.action, self.view(slot.index))?);
                }
            }
            self.current = None;
            vector.call_method1(intern!(py, "go_on"), (&chosen[..], width, values))?
        };
        let (table, pick): (PyBackedBytes, _) =
            (table.extract()?, vector.getattr(intern!(py, "pick"))?);
        let table = Vec::from_iter(table.as_chunks().0.iter().map(|&it| f64::from_ne_bytes(it)));
        let rows = table.chunks(table.len() / slots.len());
        for (row, (slot, cells)) in slots.iter_mut().zip(rows).enumerate() {
            let (&[reward, terminated, truncated], elements) = cells
                .split_first_chunk()
                .ok_or_else(|| raise("a vector's row is too short"))?;
            let seen = &mut self.seen[slot.index];
            self.current = Some(slot.index);
            match slot.request {
                Request::Reset => (seen.job, seen.score, seen.steps) = (slot.tree, 0.0, 0),
                _ => seen.add(
                    (reward, terminated != 0.0, truncated != 0.0),
                    self.is_cut,
                    slot,
                )?,
            }
            seen.view.turn_to(&pick, row, elements);
        }
        Ok(())
    }

    fn picture(&self) -> PyResult<Option<Frame>> {
        let picture = self.environment.map(|it| it.camera.call0()?.extract());
        Ok(match picture.transpose()?.flatten() {
            Some(Picture::Text(text)) => Some(Frame::Text(text)),
            Some(Picture::Pixels(width, height, rgb)) => {
                Some(replay::png(width, height, &rgb).map_err(raise)?)
            }
            None => None,
        })
    }
}

impl Batch for PythonBatch<'_, '_> {
    fn slots(&self) -> usize {
        self.seen.len()
    }

    fn starts_together(&self) -> bool {
        true
    }

    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error> {
        self.check_stop()?;
        match self.environment.expect("the driver has an environment") {
            single if single.width.is_none() => self.step_one(single, &mut slots[0]),
            vector => self.step_vector(vector, slots),
        }
        .map_err(in_play)
    }

    fn measure(&mut self, slot: usize, measure: usize) -> Result<f64, Error> {
        self.code.measure(measure, self.view(slot)).map_err(in_play)
    }

    fn show(&mut self, slot: usize, view: &mut niwaki_play::View) -> Result<(), Error> {
        let Some(world) = &self.code.world else {
            return Ok(());
        };
        let observation = self.view(slot).shown().map_err(in_play)?.0.clone();
        world
            .read(&observation, &mut self.last_read)
            .map_err(in_play)?;
        view.look(&self.last_read.sighting)
            .map_err(|fault| Error::Setup(format!("the environment {fault}")))
    }

    fn act(
        &mut self,
        slot: usize,
        chosen: &mut Move,
        call: Option<Call>,
    ) -> Result<Option<Status>, Error> {
        let status = self.code.status(chosen, call.is_some(), self.view(slot));
        status.map(Some).map_err(in_play)
    }

    fn halt(&mut self, slot: usize, action: usize) -> Result<(), Error> {
        self.code.halt(action, self.view(slot)).map_err(in_play)
    }

    fn outcome(&self, slot: usize) -> Outcome {
        let seen = &self.seen[slot];
        match self.environment.is_some_and(|it| it.has_agents) {
            true => Outcome::new(seen.score),
            false => Outcome::new(seen.score)
                .with_metrics(&[seen.steps as f64, seen.is_terminated.into()]),
        }
    }

    fn frame(&mut self, _: usize) -> Result<Option<Frame>, Error> {
        self.picture().map_err(in_play)
    }

    fn observation(&mut self, slot: usize) -> Result<Option<Box<dyn Any>>, Error> {
        let (observation, info) = self.view(slot).shown().map_err(in_play)?.clone();
        Ok(Some(Box::new([observation.unbind(), info.unbind()])))
    }

    fn label(&self, slot: usize, trace: &mut Trace) {
        trace.name_agents(self.seen[slot].agents.iter().cloned());
        trace.ending = self.seen[slot].view.ending();
        let rate = self
            .environment
            .and_then(|it| it.camera.getattr("rate").ok()?.extract().ok());
        trace.rate = rate.unwrap_or(trace.rate);
    }
}
