//! `niwaki._native`, the native part of the Python package.

mod commands;
mod detached;
mod env;
mod error;
mod platformer;
mod results;
mod saved;
mod settings;
mod studies;
mod task;
mod tree;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        commands::{
            check, compare, evolve, explain, imitate, improve, losses, main, prune, record,
            require, resume, score, tournament, watch,
        },
        env::{EpisodeSettings, Episodes},
        error::NiwakiError,
        platformer::{play, watch_level},
        saved::{read_run, read_study, report},
        studies::{Jobs, do_job, study},
        task::leaves::{TaskLeaves, TaskRunner, comparisons, read_text},
        task::play::{NativeResults, NativeTeaching, check_stop, observe, play_jobs, try_leaves},
        tree::{Tree, restore_tree},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        // Pickles of earlier releases name the class so.
        module.add("Terms", module.getattr("EpisodeSettings")?)
    }
}
