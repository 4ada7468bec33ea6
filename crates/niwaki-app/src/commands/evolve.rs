//! `evolve`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use niwaki_lab::search::Progress;
use niwaki_lab::{Error, Experiment, SavedRun, Summary};

use super::report::LivePage;
use crate::output;
use crate::progress::Meter;
use crate::summary::describe;
use crate::{Context, interrupt};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    shown: Shown,
}

/// How a run is shown.
#[derive(clap::Args)]
pub(super) struct Shown {
    /// Keep the run's page, DIR/report/index.html, up to date while it runs
    #[arg(long)]
    live: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let experiment = context.experiment()?;
    output::notes(&experiment, context);
    follow(&args.out, &experiment, &args.shown, context, |report| {
        experiment.evolve(&args.out, report)
    })
}

/// Shows the progress of a run, stops it on Ctrl-C, and describes how it ended.
pub(super) fn follow(
    directory: &Path,
    experiment: &Experiment,
    shown: &Shown,
    context: &Context,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Summary, Error>,
) -> Result<String> {
    interrupt::watch();
    let mut page = shown
        .live
        .then(|| LivePage::announce(directory, experiment, context));
    let mut meter = Meter::new();
    let result = work(&mut |progress| {
        meter.show(&progress);
        page.iter_mut()
            .for_each(|it| it.refresh(progress.share, meter.line(&progress)));
        ControlFlow::Continue(())
    });
    drop(meter);
    page.into_iter().for_each(|it| it.finish(result.is_ok()));
    match result {
        Ok(summary) => describe(&summary, directory, context.wants_json()),
        Err(
            error @ (Error::Stopped | Error::Io { .. } | Error::AlreadyARun(_) | Error::Game(_)),
        ) if SavedRun::is_run(directory) => {
            let name = directory.to_string_lossy();
            let game = experiment.inputs.game.iter().flat_map(|it| ["--game", it]);
            let words = [context.cli.get_name(), "resume", &name].into_iter();
            let line = niwaki_play::join_command(words.chain(game));
            Err(anyhow!(
                "{error}\nto go on with it: {}",
                line.as_deref().unwrap_or("resume it")
            ))
        }
        Err(error) => Err(error.into()),
    }
}
