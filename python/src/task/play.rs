//! Drives an environment of this process.

use niwaki_play::{Detail, Driver, Episode, Match, Plan, Played, Teaching};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use super::batch::{Environment, PythonBatch};
use super::code::View;
use super::leaves::TaskLeaves;
use crate::error::{annotate, raise, restore};

/// A tree's text, that of its opponent, and what `reset` is given.
type Job = (String, Option<String>, i64);

/// A teacher on its way through Python.
#[pyclass(module = "niwaki._native", frozen)]
pub struct NativeTeaching(pub Teaching);

/// The results of some jobs on their way through Python. They are packed only if they leave a worker process.
#[pyclass(module = "niwaki._native")]
pub struct NativeResults(pub Vec<Played>);

#[pymethods]
impl NativeResults {
    #[new]
    fn unpacked(packed: &[u8]) -> PyResult<Self> {
        postcard::from_bytes(packed).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((postcard::to_stdvec(&self.0).map_err(raise)?,))
    }
}

/// `name` names a job by its number, for an exception in it.
fn drive(
    leaves: &TaskLeaves,
    environment: &Environment,
    jobs: &[Job],
    plan: &Plan,
    name: &Bound<'_, PyAny>,
) -> PyResult<Vec<Played>> {
    let mut matches: Vec<Match> = Vec::new();
    for (id, (text, opponent, seed)) in jobs.iter().enumerate() {
        let tree = (id, leaves.program(text)?);
        let is_alike = id > 0 && (&jobs[id - 1].1, jobs[id - 1].2) == (opponent, *seed);
        match matches.last_mut() {
            Some(last) if is_alike && plan.shares && environment.width.is_none() => {
                last.trees.push(tree)
            }
            _ => matches.push(Match {
                episode: Episode {
                    seed: *seed,
                    case: 0,
                },
                trees: vec![tree],
                opponent: opponent.as_ref().map(|it| leaves.program(it)).transpose()?,
            }),
        }
    }
    let slots = environment.width.unwrap_or(1).min(jobs.len());
    let batch = &mut PythonBatch::new(
        &leaves.0,
        Some(environment),
        slots,
        plan.max_steps.is_some(),
    );
    let (interface, mut matches) = (Some(&leaves.0.interface), matches.into_iter());
    let mut results = vec![None; jobs.len()];
    let finish = |id: usize, played| results[id] = Some(played);
    if let Err(error) = (Driver { interface, plan }).run(batch, || matches.next(), finish) {
        let place = batch
            .current_job()
            .map(|job| name.call1((job,))?.extract::<String>());
        return Err(place
            .transpose()?
            .iter()
            .fold(restore(error.into()), |error, it| annotate(error, it)));
    }
    Ok(results.into_iter().flatten().collect())
}

/// Takes a packed `Plan`, and plays each job.
#[pyfunction]
pub fn play_jobs(
    leaves: &TaskLeaves,
    environment: Environment<'_>,
    jobs: Vec<Job>,
    plan: &[u8],
    teaching: Option<&NativeTeaching>,
    name: &Bound<'_, PyAny>,
) -> PyResult<NativeResults> {
    let mut plan: Plan = postcard::from_bytes(plan).map_err(raise)?;
    plan.teaching = teaching.map(|it| it.0.clone());
    drive(leaves, &environment, &jobs, &plan, name).map(NativeResults)
}

/// The measures at the start of an episode, and after each of at most that many `steps`.
#[pyfunction]
pub fn observe(
    leaves: &TaskLeaves,
    environment: Environment<'_>,
    job: Job,
    steps: usize,
    name: &Bound<'_, PyAny>,
) -> PyResult<Vec<Vec<f64>>> {
    let mut plan = Plan::default();
    plan.detail = Some(Detail {
        measures: true,
        limit: Some(steps),
        ..Detail::default()
    });
    let traces = drive(leaves, &environment, &[job], &plan, name)?
        .into_iter()
        .filter_map(|it| it.trace);
    Ok(traces
        .flat_map(|it| it.ticks)
        .map(|it| it.measures)
        .collect())
}

/// Calls each of the user's functions on an observation.
#[pyfunction]
pub fn try_leaves<'py>(
    leaves: &TaskLeaves,
    observation: Bound<'py, PyAny>,
    info: Bound<'py, PyAny>,
) -> PyResult<()> {
    leaves.0.try_all(&mut View::new(observation, info))
}

/// Raises `KeyboardInterrupt` if the command that this thread works for should stop.
#[pyfunction]
pub fn check_stop() -> PyResult<()> {
    niwaki_play::check_stop().map_err(|_| PyKeyboardInterrupt::new_err(()))
}
