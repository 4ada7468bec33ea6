//! `evolve`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use niwaki_lab::{Error, Experiment, Progress, SavedRun, Summary};

use crate::output::{self, number};
use crate::summary::describe;
use crate::{Context, interrupt};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let experiment = context.experiment()?;
    if !args.json {
        output::notes(&*experiment.game);
    }
    follow(&args.out, &experiment, args.json, context, |report| {
        experiment.evolve(&args.out, report)
    })
}

/// Shows the progress of a run, stops it on Ctrl-C, and describes how it ended.
pub(super) fn follow(
    directory: &Path,
    experiment: &Experiment,
    json: bool,
    context: &Context,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Summary, Error>,
) -> Result<String> {
    interrupt::watch();
    let bar = output::progress_bar(1);
    let mut begun = false;
    let result = work(&mut |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.evaluations);
        if !std::mem::replace(&mut begun, true) {
            // What a resumed run did earlier says nothing about its speed.
            bar.reset_eta();
        }
        if progress.evaluations >= progress.total {
            bar.set_message("pruning");
        } else if let Some(best) = progress.best {
            let generation = progress.generations;
            bar.set_message(format!("generation {generation}, best {}", number(best)));
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    match result {
        Ok(summary) => describe(&summary, directory, json),
        Err(
            error @ (Error::Stopped | Error::Io { .. } | Error::AlreadyARun(_) | Error::Game(_)),
        ) if SavedRun::is_run(directory) => {
            let name = directory.to_string_lossy();
            let game = experiment.inputs.game.iter().flat_map(|it| ["--game", it]);
            let words = [context.cli.get_name(), "resume", &name].into_iter();
            let line = shlex::try_join(words.chain(game))?;
            Err(anyhow!("{error}\nto go on with it: {line}"))
        }
        Err(error) => Err(error.into()),
    }
}
