//! Episodes of a vector environment, whose trees are all ticked in one call a step.

use std::sync::Arc;

use niwaki_bt::Call;
use niwaki_lab::{Detail, Tick, Trace, Visit};
use pyo3::prelude::*;

use super::code::{Code, PolicyState, View};
use super::episode::check_stop;
use super::leaves::TaskLeaves;
use super::tally::{Tally, is_truncated};
use crate::error::raise;

/// Arrays come and go as the bytes of their 64-bit floats.
fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&float| f64::from_ne_bytes(float))
        .collect()
}

/// One episode for each tree. They are numbered as the trees were given.
#[pyclass(module = "niwaki._native")]
struct Lockstep {
    code: Arc<Code>,
    episodes: Vec<(PolicyState, Tally)>,
    /// What is traced, if anything, and each episode's ticks.
    detail: Option<Detail>,
    ticks: Vec<Vec<Tick>>,
    max_steps: Option<u64>,
    /// Names an episode by its number.
    name: Py<PyAny>,
}

#[pymethods]
impl Lockstep {
    #[new]
    fn new(
        leaves: &TaskLeaves,
        episodes: Vec<(String, i64)>,
        max_steps: Option<u64>,
        name: Py<PyAny>,
        detail: Option<&[u8]>,
    ) -> PyResult<Self> {
        let detail: Option<Detail> = detail
            .map(postcard::from_bytes)
            .transpose()
            .map_err(raise)?;
        let limit = detail.as_ref().and_then(|it| it.limit).map(|it| it as u64);
        let max_steps = max_steps.into_iter().chain(limit).min();
        let ticks = vec![Vec::new(); episodes.len()];
        let episodes = episodes
            .iter()
            .map(|(text, seed)| Ok((leaves.policy(text, *seed)?, Tally::default())));
        let (code, episodes) = (leaves.0.clone(), episodes.collect::<PyResult<_>>()?);
        Ok(Self {
            code,
            episodes,
            detail,
            ticks,
            max_steps,
            name,
        })
    }

    /// Each row of `table` has an episode's number or -1, whether it has just taken a step, that
    /// step's reward, termination and truncation, and the observation's numbers.
    ///
    /// Each row of the result has the number of the chosen action, or -1 if the episode is over,
    /// and that action's numbers, in `width` columns. `pick` gives a row's observation and `info`.
    /// With `values`, that list gets each row's value for `env.step`.
    fn tick<'py>(
        &mut self,
        table: &[u8],
        rows: usize,
        width: usize,
        pick: &Bound<'py, PyAny>,
        values: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vec<u8>> {
        check_stop()?;
        let (table, mut view) = (floats(table), View::default());
        let mut chosen = vec![-1.0; rows * width];
        for (at, (row, out)) in table
            .chunks(table.len() / rows)
            .zip(chosen.chunks_mut(width))
            .enumerate()
        {
            let &[
                number,
                has_stepped,
                reward,
                terminated,
                truncated,
                ref elements @ ..,
            ] = row
            else {
                continue;
            };
            if number < 0.0 {
                continue;
            }
            let (PolicyState { runner, current }, tally) = &mut self.episodes[number as usize];
            if has_stepped != 0.0 {
                let name = || {
                    self.name
                        .bind(pick.py())
                        .call1((number as usize,))?
                        .extract()
                };
                tally.add(
                    (reward, terminated != 0.0, truncated != 0.0),
                    self.max_steps,
                    name,
                )?;
            }
            view.turn_to(pick, at, elements);
            let mut tick = self.detail.as_ref().map(|detail| {
                let mut tick = Tick::default();
                tick.score = tally.outcome().score();
                if detail.measures {
                    tick.measures = self.code.measures(&mut view);
                }
                tick
            });
            if !tally.is_over {
                let visit = |call: Call<'_>, status| {
                    tick.iter_mut()
                        .for_each(|it| it.visits.push(Visit::new(call, status)));
                };
                self.code.choose(runner, current, &mut view, visit)?;
                tick.iter_mut()
                    .for_each(|it| it.action = Some(self.code.taken(&current.choice)));
            }
            self.ticks[number as usize].extend(tick);
            if tally.is_over {
                continue;
            }
            out[0] = current.choice.action as f64;
            out[1..]
                .iter_mut()
                .zip(&current.choice.numbers)
                .for_each(|(out, number)| *out = *number);
            if let Some(values) = values {
                values.set_item(at, self.code.value(&current.choice, &mut view)?)?;
            }
        }
        Ok(chosen.into_iter().flat_map(f64::to_ne_bytes).collect())
    }

    /// The packed `Played` of each episode or, with a `detail`, its packed `Trace`.
    fn finish(&mut self) -> PyResult<Vec<Vec<u8>>> {
        let pack = |((policy, tally), ticks): ((PolicyState, Tally), Vec<Tick>)| {
            if !tally.is_over {
                return Err(raise("an episode was not played to its end"));
            }
            if self.detail.is_none() {
                return tally.pack(policy);
            }
            let mut trace = Trace::new(tally.outcome());
            (trace.ticks, trace.measures) = (ticks, self.code.interface.measure_names());
            trace.is_truncated = is_truncated(&trace.outcome);
            postcard::to_stdvec(&trace).map_err(raise)
        };
        self.episodes
            .drain(..)
            .zip(self.ticks.drain(..))
            .map(pack)
            .collect()
    }
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Lockstep>()
}
