//! A Python function or model as a [`Teacher`]. `niwaki.teachers` does the calling.

use std::sync::Arc;

use niwaki_bt::{LeafKind, Vocabulary};
use niwaki_lab::{Error, Experiment, Teacher};
use niwaki_play::{Sight, TakenAction};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::game::find_task;
use crate::error::{in_play, in_python, raise};

/// The teacher that `given` is in an experiment. `task` is its task, unless its settings name that.
pub fn teacher_of(
    given: &Py<PyAny>,
    task: Option<&Py<PyAny>>,
    experiment: &Experiment,
) -> Result<Teacher, Error> {
    let vocabulary = experiment.game.vocabulary().clone();
    let is_program = vocabulary.binding().is_program();
    if experiment.is_self_play() {
        let fault = "in a game of two sides, a teacher that is no tree needs an `opponent`";
        return Err(Error::Input(fault.to_owned()));
    }
    let choose = in_python(|py| {
        let teachers = py.import("niwaki.teachers")?;
        let choose = if is_program {
            let actions = vocabulary
                .leaves()
                .iter()
                .filter(|it| it.kind() == LeafKind::Action);
            let actions: Vec<_> = actions.map(|it| (it.name(), it.parameters())).collect();
            teachers.call_method1("MeasureTeacher", (given, actions))
        } else {
            let named = || find_task(py, experiment.inputs.game.as_deref().unwrap_or_default());
            let task = task.map_or_else(named, |it| Ok(it.bind(py).clone()))?;
            teachers.call_method1("EnvTeacher", (given, task))
        };
        choose.map(Bound::unbind)
    })?;
    let ask = move |py: Python<'_>, sight: Sight| {
        let measures = measures(py, &sight, &vocabulary)?;
        let observation = sight
            .observation
            .and_then(|it| it.downcast::<[Py<PyAny>; 2]>().ok());
        let question = (
            measures,
            observation.map(|it| *it),
            sight.player,
            sight.is_first,
        );
        let (name, numbers): (String, Vec<f64>) = choose.call1(py, question)?.extract(py)?;
        let leaf = vocabulary.leaf_index(&name);
        Ok(TakenAction::new(
            leaf.ok_or_else(|| raise(format!("the game has no action `{name}`")))?,
            numbers,
        ))
    };
    Ok(Teacher::Policy(Arc::new(move |sight| {
        Python::attach(|py| ask(py, sight)).map_err(in_play)
    })))
}

/// The measures by name, each as the kind of value that it is.
fn measures<'py>(
    py: Python<'py>,
    sight: &Sight,
    vocabulary: &Vocabulary,
) -> PyResult<Bound<'py, PyDict>> {
    let measures = PyDict::new(py);
    for (index, (name, &value)) in sight.names.iter().zip(sight.measures).enumerate() {
        let span = vocabulary.measures().get(index).map(|it| it.1);
        let is_flag = span.is_none_or(|it| it.high == 1.0)
            && vocabulary
                .leaf(name)
                .is_some_and(|it| it.parameters().is_empty());
        match vocabulary.categories(index).get(value as usize) {
            _ if value.is_nan() => measures.set_item(name, py.None()),
            Some(category) => measures.set_item(name, category),
            None if is_flag => measures.set_item(name, value != 0.0),
            None if span.is_some_and(|it| it.is_whole) => measures.set_item(name, value as i64),
            None => measures.set_item(name, value),
        }?;
    }
    Ok(measures)
}
