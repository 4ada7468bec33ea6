//! Studies: done here, or as jobs that travel, as JSON to a worker and as files back.

use std::path::{Path, PathBuf};

use niwaki_lab::{Error, Job, RunFiles, Study, StudyDirectory};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use toml::Table;

use crate::detached::detached;
use crate::error::raise;
use crate::settings::table;
use crate::task::{find_task, loader};

/// What stands for a given task in the `game` setting, where it wins over the file's.
const GIVEN_TASK: &str = "task:given";

fn open(file: &Path, mut flags: Table, task: Option<Py<PyAny>>) -> Result<Study, Error> {
    if task.is_some() {
        flags.insert("game".to_owned(), GIVEN_TASK.into());
    }
    Study::open(file, &flags, &loader(task))
}

#[pyfunction]
pub fn study(
    task: Option<Bound<'_, PyAny>>,
    file: PathBuf,
    out: PathBuf,
    flags: &Bound<'_, PyDict>,
    progress: Option<Py<PyAny>>,
) -> PyResult<()> {
    let (py, flags) = (flags.py(), table(flags)?);
    let [task, again] = [task.clone(), task].map(|task| task.map(Bound::unbind));
    detached(py, progress, |watch| {
        let study = open(&file, flags, task)?;
        niwaki_lab::run_study(&study, &loader(again), &out, study.threads(), |now| {
            let (spent, run) = (now.evaluations, now.run.to_owned());
            watch.tell(
                "StudyProgress",
                (spent, now.total, now.finished, now.runs, run),
                || now.finish_run_early(),
            )
        })
        .map(drop)
    })
}

/// The name, the evaluations, the JSON and the task of a run that is not finished.
type Pending = (String, u64, String, Option<Py<PyAny>>);

/// A study's directory, which is locked until `close`.
#[pyclass(module = "niwaki._native")]
pub struct Jobs {
    directory: Option<StudyDirectory>,
    task: Option<Py<PyAny>>,
    /// How many runs the whole study has.
    #[pyo3(get)]
    runs: usize,
    /// What the whole study spends.
    #[pyo3(get)]
    evaluations: u64,
    /// The study file's `threads`.
    #[pyo3(get)]
    threads: usize,
}

#[pymethods]
impl Jobs {
    #[new]
    fn new(
        task: Option<Bound<'_, PyAny>>,
        file: PathBuf,
        out: PathBuf,
        flags: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let (py, flags) = (flags.py(), table(flags)?);
        let [task, again] = [task.clone(), task].map(|task| task.map(Bound::unbind));
        detached(py, None, |_| {
            let study = open(&file, flags, again)?;
            Ok(Self {
                directory: Some(StudyDirectory::open(out, &study)?),
                task,
                runs: study.runs(),
                evaluations: study.evaluations(),
                threads: study.threads(),
            })
        })
    }

    fn pending(&mut self, py: Python<'_>) -> PyResult<Vec<Pending>> {
        let directory = self.directory()?;
        let pending = py.detach(|| directory.pending()).map_err(raise)?;
        let pack = |(job, _): (Job, u64)| {
            let task = match (&self.task, job.game()) {
                (Some(task), _) => Some(task.clone_ref(py)),
                (None, Some(name)) if niwaki_lab::command_of(name).is_none() => {
                    Some(find_task(py, name)?.unbind())
                }
                (None, _) => None,
            };
            let json = serde_json::to_string(&job).map_err(raise)?;
            Ok((job.name().to_owned(), job.evaluations(), json, task))
        };
        pending.into_iter().map(pack).collect()
    }

    /// Checks what `do_job` returned, and moves it into place.
    fn install(&mut self, py: Python<'_>, job: &str, files: RunFiles) -> PyResult<()> {
        let job: Job = serde_json::from_str(job).map_err(raise)?;
        let directory = self.directory()?;
        py.detach(|| directory.install(&job, &files)).map_err(raise)
    }

    fn close(&mut self) {
        self.directory = None;
    }
}

impl Jobs {
    fn directory(&mut self) -> PyResult<&mut StudyDirectory> {
        let closed = || raise("the study's directory is closed");
        self.directory.as_mut().ok_or_else(closed)
    }
}

/// Does a run in a temporary directory, and returns its files.
#[pyfunction]
pub fn do_job(
    py: Python<'_>,
    task: Option<Py<PyAny>>,
    job: &str,
    threads: usize,
) -> PyResult<RunFiles> {
    let job: Job = serde_json::from_str(job).map_err(raise)?;
    detached(py, None, |watch| {
        niwaki_lab::do_job(&job, &loader(task), threads, |now| watch.report(now))
    })
}
