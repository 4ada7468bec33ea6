//! A study's runs as jobs that travel: as JSON to a worker, and as files back.

use std::path::{Path, PathBuf};

use niwaki::StudyFile;
use niwaki_lab::{Job, RunFiles, StudyDirectory, read_text};
use pyo3::prelude::*;

use crate::error::raise;
use crate::runs::detached;

/// A study's directory, which is locked until `close`.
#[pyclass(module = "niwaki._native")]
struct Jobs {
    directory: Option<StudyDirectory>,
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
    fn new(py: Python<'_>, file: PathBuf, out: PathBuf) -> PyResult<Self> {
        py.detach(|| {
            let text = read_text(&file).map_err(raise)?;
            let folder = file.parent().unwrap_or(Path::new(""));
            let parsed = StudyFile::parse(&text, folder).map_err(|error| {
                let line = error.line().map_or(String::new(), |n| format!(":{n}"));
                raise(format!("{}{line}: {}", file.display(), error.message()))
            })?;
            let study = parsed.study();
            Ok(Self {
                directory: Some(StudyDirectory::open(out, study).map_err(raise)?),
                runs: study.runs(),
                evaluations: study.evaluations(),
                threads: parsed.threads(),
            })
        })
    }

    /// The name, the evaluations and the JSON of each run that is not finished.
    fn pending(&mut self, py: Python<'_>) -> PyResult<Vec<(String, u64, String)>> {
        let directory = self.directory()?;
        let pack = |(job, _): (Job, u64)| {
            let json = serde_json::to_string(&job).map_err(raise)?;
            Ok((job.name().to_owned(), job.evaluations(), json))
        };
        let pending = py.detach(|| directory.pending()).map_err(raise)?;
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
fn do_job(py: Python<'_>, job: &str, threads: usize) -> PyResult<RunFiles> {
    let job: Job = serde_json::from_str(job).map_err(raise)?;
    detached(py, None, |watch| {
        niwaki::do_job(&job, threads, |_| watch.check())
    })
}

/// Adds `Jobs` and `do_job`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Jobs>()?;
    module.add_function(wrap_pyfunction!(do_job, module)?)
}
