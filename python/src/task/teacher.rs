//! A Python function as a [`Teacher`]. `niwaki.teachers` does the calling.

use std::sync::{Arc, Mutex, PoisonError};

use niwaki_bt::{LeafKind, Tree, Vocabulary};
use niwaki_lab::{
    Detail, Episode, Error, Evaluator, Experiment, Outcome, TakenAction, Teacher, Tick, Trace,
};
use pyo3::prelude::*;

use super::game::find_task;
use crate::error::{in_python, raise};

/// An action's name, and its numbers.
type Choice = (String, Vec<f64>);
/// An episode's score, the measures' names, and each state with the teacher's choice.
type Demonstrated = (f64, Vec<String>, Vec<(Vec<f64>, Choice)>);

/// The teacher that `function` is in an experiment. `task` is its task, unless its settings name that.
pub fn teacher_of(
    function: &Py<PyAny>,
    task: Option<&Py<PyAny>>,
    experiment: &Experiment,
) -> Result<Box<dyn Teacher>, Error> {
    let vocabulary = experiment.game.vocabulary().clone();
    in_python(|py| -> PyResult<Box<dyn Teacher>> {
        let teachers = py.import("niwaki.teachers")?;
        if vocabulary.binding().is_program() {
            if experiment.is_self_play() {
                return Err(raise(
                    "in a game of two sides, a teacher that is a function needs an `opponent`",
                ));
            }
            let actions = vocabulary
                .leaves()
                .iter()
                .filter(|it| it.kind() == LeafKind::Action);
            let actions: Vec<_> = actions.map(|it| (it.name(), it.parameters())).collect();
            let choose = teachers.call_method1("MeasureTeacher", (function, actions))?;
            return Ok(Box::new(MeasureTeacher {
                choose: Arc::new(choose.unbind()),
                vocabulary,
            }));
        }
        let task = match task {
            Some(task) => task.bind(py).clone(),
            None => find_task(py, experiment.inputs.game.as_deref().unwrap_or_default())?,
        };
        let inner = teachers.call_method1(
            "GymTeacher",
            (function, task, experiment.inputs.max_episode_steps),
        )?;
        Ok(Box::new(GymTeacher(inner.unbind())))
    })
}

fn taken((name, numbers): Choice, vocabulary: &Vocabulary) -> PyResult<TakenAction> {
    let leaf = vocabulary
        .leaf_index(&name)
        .ok_or_else(|| raise(format!("the game has no action `{name}`")))?;
    Ok(TakenAction::new(leaf, numbers))
}

/// It is shown the environment's own observations, and so plays in this process.
struct GymTeacher(Py<PyAny>);

impl Teacher for GymTeacher {
    fn demonstrate(
        &self,
        evaluator: &mut dyn Evaluator,
        student: Option<&Tree>,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let (student, vocabulary) = (student.map(Tree::to_string), evaluator.vocabulary());
        let trace = |py: Python<'_>, episode: &Episode| {
            let played = self.0.call_method1(
                py,
                "play",
                (&student, episode.seed, episode.case, detail.limit),
            )?;
            let (score, names, turns): Demonstrated = played.extract(py)?;
            let mut trace = Trace::new(Outcome::new(score).with_steps(turns.len() as u64));
            trace.measures = names;
            for (measures, choice) in turns {
                let mut tick = Tick::default();
                (tick.measures, tick.action) = (measures, Some(taken(choice, vocabulary)?));
                trace.ticks.push(tick);
            }
            Ok(trace)
        };
        episodes
            .iter()
            .map(|it| in_python(|py| trace(py, it)))
            .collect()
    }
}

/// It is shown a program's measures, as a dict.
#[derive(Clone)]
struct MeasureTeacher {
    choose: Arc<Py<PyAny>>,
    vocabulary: Vocabulary,
}

impl MeasureTeacher {
    fn choose(&self, names: &[String], values: &[f64]) -> Result<TakenAction, Error> {
        in_python(|py| {
            let measures = pyo3::types::PyDict::new(py);
            for (index, (name, &value)) in names.iter().zip(values).enumerate() {
                let is_whole = self
                    .vocabulary
                    .measures()
                    .get(index)
                    .is_some_and(|it| it.1.is_whole);
                match self.vocabulary.categories(index).get(value as usize) {
                    Some(category) => measures.set_item(name, category),
                    None if self
                        .vocabulary
                        .leaf(name)
                        .is_some_and(|it| it.parameters().is_empty()) =>
                    {
                        measures.set_item(name, value != 0.0)
                    }
                    None if is_whole => measures.set_item(name, value as i64),
                    None => measures.set_item(name, value),
                }?;
            }
            taken(
                self.choose.call1(py, (measures,))?.extract(py)?,
                &self.vocabulary,
            )
        })
    }
}

impl Teacher for MeasureTeacher {
    fn demonstrate(
        &self,
        evaluator: &mut dyn Evaluator,
        student: Option<&Tree>,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let Some(student) = student else {
            // The policy runs on the evaluator's threads, and its exception is raised here.
            let raised = Arc::new(Mutex::new(None));
            let (teacher, slot) = (self.clone(), raised.clone());
            let policy = move |names: &[String], values: &[f64]| {
                let hold =
                    |error| *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                teacher.choose(names, values).map_err(hold).ok()
            };
            let traces = evaluator.trace_policy(Arc::new(policy), episodes, detail);
            return raised
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
                .map_or(traces, Err);
        };
        let mut traces = student.demonstrate(evaluator, None, episodes, detail)?;
        for Trace {
            ticks, measures, ..
        } in &mut traces
        {
            for tick in ticks.iter_mut().filter(|it| it.action.is_some()) {
                tick.action = Some(self.choose(measures, &tick.measures)?);
            }
        }
        Ok(traces)
    }
}
