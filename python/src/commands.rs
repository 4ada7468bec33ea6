//! What Python can do with any game. Each function takes a `GymTask`, or `None` for the game that
//! its settings name.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use niwaki_app::{Clip, TeacherMaker};
use niwaki_lab::{Error, Experiment, PRUNING_TRIALS, Recording, RecordingFiles, Source, Teacher};
use niwaki_play::{Episode, Evaluator};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::detached::{Watch, detached};
use crate::error::{in_python, raise};
use crate::results;
use crate::settings::{layers, table};
use crate::task::{loader, teacher_of};
use crate::tree::Tree;

type Task = Option<Py<PyAny>>;
type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// Does `work` on the experiment that `settings` describe, and returns that too.
fn with_experiment<T: Send>(
    task: Task,
    settings: &Bound<'_, PyDict>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Experiment, &Watch) -> Result<T, Error> + Send,
) -> PyResult<(T, Experiment)> {
    let given = layers(settings)?;
    detached(settings.py(), progress, |watch| {
        let experiment = Experiment::new(given, &loader(task))?;
        Ok((work(&experiment, watch)?, experiment))
    })
}

fn with_evaluator<T: Send>(
    task: Task,
    tree: &Tree,
    settings: &Bound<'_, PyDict>,
    work: impl FnOnce(&Experiment, &mut Evaluator) -> Result<T, Error> + Send,
) -> PyResult<(T, Experiment)> {
    with_experiment(task, settings, None, |it, _| {
        work(it, &mut it.clone().with_self_as(&tree.tree).evaluator()?)
    })
}

#[pyfunction]
pub fn score<'py>(
    task: Task,
    tree: &Tree,
    seeds: Vec<i64>,
    settings: &Bound<'py, PyDict>,
) -> Object<'py> {
    let (score, experiment) = with_evaluator(task, tree, settings, |_, evaluator| {
        niwaki_lab::score(evaluator, &tree.tree, seeds)
    })?;
    results::score(settings.py(), &score, &experiment)
}

#[pyfunction]
pub fn prune<'py>(
    task: Task,
    tree: &Tree,
    seeds: Vec<i64>,
    trials: Option<usize>,
    settings: &Bound<'py, PyDict>,
) -> Object<'py> {
    let (pruned, experiment) = with_evaluator(task, tree, settings, |experiment, evaluator| {
        let (apart, trials) = (
            &experiment.settings.test_seeds,
            trials.unwrap_or(PRUNING_TRIALS),
        );
        let go_on = |_, _: &_| ControlFlow::Continue(());
        niwaki_lab::prune(apart, evaluator, &tree.tree, &seeds, trials, go_on)
    })?;
    results::pruned(settings.py(), &pruned, &tree.vocabulary, &experiment)
}

#[pyfunction]
pub fn explain(
    task: Task,
    tree: &Tree,
    seeds: Vec<i64>,
    settings: &Bound<'_, PyDict>,
) -> PyResult<String> {
    with_evaluator(task, tree, settings, |_, evaluator| {
        let found = niwaki_lab::explain(evaluator, &tree.tree.opened(&tree.vocabulary), &seeds)?;
        Ok(found.to_json("level").to_string())
    })
    .map(|(json, _)| json)
}

/// The differences as JSON.
#[pyfunction]
pub fn compare(
    task: Task,
    new: &Tree,
    old: &Tree,
    seeds: Vec<i64>,
    settings: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let (found, _) = with_evaluator(task, new, settings, |_, evaluator| {
        niwaki_lab::compare(evaluator, &new.tree, &old.tree, &seeds)
    })?;
    serde_json::to_string(&found).map_err(raise)
}

/// The verdicts as JSON.
#[pyfunction]
pub fn require(
    task: Task,
    tree: &Tree,
    requirements: Vec<String>,
    seeds: Option<Vec<i64>>,
    settings: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let (found, _) = with_evaluator(task, tree, settings, |experiment, evaluator| {
        let test_set = &experiment.settings.test_seeds;
        niwaki_lab::require(
            evaluator,
            &tree.tree,
            &requirements,
            seeds.as_deref(),
            test_set,
        )
    })?;
    serde_json::to_string(&found).map_err(raise)
}

/// The losses as JSON.
#[pyfunction]
pub fn losses(
    task: Task,
    tree: &Tree,
    seeds: Vec<i64>,
    bound: Option<String>,
    settings: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let (found, _) = with_evaluator(task, tree, settings, |_, evaluator| {
        niwaki_lab::losses(
            evaluator,
            &tree.tree.opened(&tree.vocabulary),
            &seeds,
            bound.as_deref(),
        )
    })?;
    serde_json::to_string(&found).map_err(raise)
}

/// The examination as JSON.
#[pyfunction]
pub fn check(task: Task, settings: &Bound<'_, PyDict>) -> PyResult<String> {
    let (found, _) = with_experiment(task, settings, None, |it, _| niwaki_lab::examine(it))?;
    serde_json::to_string(&found).map_err(raise)
}

/// A replay's title and file, its first and last tick, and whether it replaces any file.
pub type Stretch = (String, PathBuf, Option<u32>, Option<u32>, bool);

/// Lets `save` write a replay, and words its faults for Python.
pub fn save_clip(
    py: Python<'_>,
    (name, out, from, to, force): Stretch,
    save: impl FnOnce(&str, &Clip) -> anyhow::Result<String> + Send,
) -> PyResult<()> {
    let clip = &Clip {
        out,
        force,
        from,
        to,
    };
    let words = [
        ("--from", "`first`"),
        ("--to", "`last`"),
        ("--out", "`out`"),
        ("--case", "`case`"),
    ];
    let reword = |error: anyhow::Error| {
        let replace = |text: String, (flag, keyword)| text.replace(flag, keyword);
        Error::Input(words.into_iter().fold(format!("{error:#}"), replace))
    };
    detached(py, None, |_| {
        let saved = save(&name, clip).map(drop);
        saved.map_err(|error| error.downcast().unwrap_or_else(reword))
    })
}

#[pyfunction]
pub fn watch(
    task: Task,
    tree: &Tree,
    episode: (i64, usize),
    stretch: Stretch,
    settings: &Bound<'_, PyDict>,
) -> PyResult<()> {
    let given = layers(settings)?;
    save_clip(settings.py(), stretch, |name, clip| {
        let (seed, case) = episode;
        let mut evaluator = Experiment::new(given, &loader(task))?
            .with_self_as(&tree.tree)
            .evaluator()?;
        niwaki_app::watch(
            &mut evaluator,
            &tree.tree,
            name,
            Episode { seed, case },
            clip,
        )
    })
}

#[pyfunction]
pub fn evolve<'py>(
    task: Task,
    out: PathBuf,
    settings: &Bound<'py, PyDict>,
    progress: Option<Py<PyAny>>,
) -> Object<'py> {
    let (summary, experiment) = with_experiment(task, settings, progress, |experiment, watch| {
        experiment.evolve(&out, |now| watch.report(now))
    })?;
    let vocabulary = experiment.vocabulary().map_err(raise)?;
    results::summary(settings.py(), &summary, &vocabulary, &out)
}

#[pyfunction]
pub fn resume<'py>(
    task: Task,
    directory: PathBuf,
    settings: &Bound<'py, PyDict>,
    progress: Option<Py<PyAny>>,
) -> Object<'py> {
    let limits = table(settings)?;
    let (summary, given) = with_experiment(task, settings, progress, |given, watch| {
        let (game, threads) = (given.game.clone(), given.inputs.threads);
        Experiment::resume(game, &directory, &limits, threads, |now| watch.report(now))
    })?;
    results::summary(settings.py(), &summary, given.game.vocabulary(), &directory)
}

#[pyfunction]
pub fn improve<'py>(
    task: Task,
    tree: &Tree,
    settings: &Bound<'py, PyDict>,
    progress: Option<Py<PyAny>>,
) -> Object<'py> {
    let (py, given) = (settings.py(), layers(settings)?);
    let (found, experiment) = detached(py, progress, |watch| {
        let experiment = Experiment::for_improving(given, &loader(task))?;
        Ok((
            experiment.improve(&tree.tree, |now| watch.report(now))?,
            experiment,
        ))
    })?;
    results::improvement(py, &found, &tree.vocabulary, &experiment)
}

/// A tree's text, the path of a tree or of a recording, the paths of a recording, or a function.
#[derive(FromPyObject)]
pub enum GivenTeacher {
    Path(PathBuf),
    Paths(Vec<PathBuf>),
    Function(Py<PyAny>),
}

/// Takes the keywords that say how to read a recording out of `settings`.
fn recording_files(
    teacher: &GivenTeacher,
    settings: &Bound<'_, PyDict>,
) -> PyResult<RecordingFiles> {
    let take = |key: &str| settings.call_method1("pop", (key, settings.py().None()));
    let take_names = |key: &str| {
        let names = take(key)?;
        match names.extract::<String>() {
            Ok(list) => Ok(list.split(',').map(str::to_owned).collect()),
            Err(_) => names.extract().map(Option::unwrap_or_default),
        }
    };
    Ok(RecordingFiles {
        paths: match teacher {
            GivenTeacher::Path(path) => vec![path.clone()],
            GivenTeacher::Paths(paths) => paths.clone(),
            GivenTeacher::Function(_) => return Ok(RecordingFiles::default()),
        },
        action_column: take("action_column")?.extract()?,
        measure_columns: take_names("measure_columns")?,
        number_columns: take_names("number_columns")?,
        decimal_mark: take("decimal_mark")?.extract()?,
        encoding: take("encoding")?.extract()?,
    })
}

#[pyfunction]
pub fn imitate<'py>(
    task: Task,
    teacher: GivenTeacher,
    out: PathBuf,
    improves: bool,
    settings: &Bound<'py, PyDict>,
    progress: Option<Py<PyAny>>,
) -> Object<'py> {
    let files = recording_files(&teacher, settings)?;
    let (py, given) = (settings.py(), layers(settings)?);
    let own_task = task.as_ref().map(|it| it.clone_ref(py));
    let (summary, vocabulary) = detached(py, progress, |watch| {
        let load = loader(own_task);
        let imitate = |experiment: &Experiment, source: Source| {
            Ok((
                experiment.imitate(source, &out, |now| watch.report(now))?,
                experiment.vocabulary()?,
            ))
        };
        if !matches!(teacher, GivenTeacher::Function(_))
            && files.is_recording()
            && task.is_none()
            && !given.has("game")
        {
            let (experiment, recording) = Experiment::for_recording(given, files)?;
            return imitate(&experiment, Source::Recording(&recording));
        }
        let experiment = Experiment::for_imitating(given, improves, &load)?;
        match &teacher {
            GivenTeacher::Function(function) => imitate(
                &experiment,
                Source::Teacher(&teacher_of(function, task.as_ref(), &experiment)?),
            ),
            GivenTeacher::Path(path) if !files.is_recording() => {
                let tree = niwaki_lab::read_tree(path, &experiment.vocabulary()?)?;
                imitate(
                    &experiment.with_self_as(&tree),
                    Source::Teacher(&Teacher::Tree(tree)),
                )
            }
            _ => {
                let recording = Recording::read(files, experiment.game.vocabulary())?;
                imitate(&experiment, Source::Recording(&recording))
            }
        }
    })?;
    results::summary(py, &summary, &vocabulary, &out)
}

#[pyfunction]
pub fn record(
    task: Task,
    tree: &Tree,
    seeds: Vec<i64>,
    out: PathBuf,
    force: bool,
    settings: &Bound<'_, PyDict>,
) -> PyResult<usize> {
    let record = |_: &_, evaluator: &mut Evaluator| {
        niwaki_lab::record(evaluator, &tree.tree, &seeds, &out, force)
    };
    Ok(with_evaluator(task, tree, settings, record)?.0)
}

/// The standings as JSON.
#[pyfunction]
pub fn tournament(
    task: Task,
    entrants: Vec<(String, PyRef<Tree>)>,
    seeds: Vec<i64>,
    settings: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let entrants: Vec<_> = entrants
        .into_iter()
        .map(|(name, it)| (name, it.tree.clone()))
        .collect();
    let play =
        |it: &Experiment, _: &_| niwaki_lab::tournament(&mut it.evaluator()?, &entrants, &seeds);
    serde_json::to_string(&with_experiment(task, settings, None, play)?.0).map_err(raise)
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
#[pyfunction]
pub fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
    let teachers = |source: &Path| -> Result<TeacherMaker, Error> {
        let load = |py: Python<'_>| {
            Ok(py
                .import("niwaki.teachers")?
                .call_method1("load", (source.to_string_lossy(),))?
                .unbind())
        };
        let function = in_python(load)?;
        Ok(Box::new(move |experiment| {
            teacher_of(&function, None, experiment)
        }))
    };
    py.detach(|| niwaki::cli::main_in_python(args, &|name| loader(None)(Some(name)), &teachers))
}
