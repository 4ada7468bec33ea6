//! What earlier releases offered and the rest of the crate no longer uses.

#![allow(deprecated)]

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use niwaki_lab::{Error, Experiment, Layers, Progress, Settings, Summary};

pub use crate::episode_worker::EpisodeWorker as Console;
use crate::{Platformer, Setup};

/// Evolves a player, and writes the run to `directory`; see [`Experiment::evolve`].
#[deprecated(note = "use `Experiment::new` with `Platformer::load`, and `Experiment::evolve`")]
pub fn evolve(
    settings: &Settings,
    setup: &Setup,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let own = setup.own_settings();
    let own = own.map_err(|fault| Error::Input(fault.to_string()))?;
    let mut experiment = Experiment::new(Layers::of(own), &Platformer::load)?;
    let inputs = &mut experiment.inputs;
    (inputs.threads, inputs.shortcuts) = (setup.threads, setup.shortcuts);
    (inputs.grammar, inputs.start_from) = (setup.grammar.clone(), setup.start_from.clone());
    experiment.settings = settings.clone();
    experiment.evolve(directory, report)
}

/// Goes on with a run that [`evolve`] began; see [`Experiment::resume`].
#[deprecated(note = "use `Experiment::resume`")]
pub fn resume(
    directory: &Path,
    evaluations: Option<u64>,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let game = Arc::new(Platformer);
    Experiment::resume(
        game,
        directory,
        &niwaki_lab::budget(evaluations),
        threads,
        report,
    )
}
