//! `imitate`

use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_lab::{Experiment, Recording, Source};

use super::evolve::{Shown, follow};
use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A Python file that defines `teacher`, FILE.py:NAME, recorded play in a .csv file, or a tree
    #[arg(long, value_name = "SOURCE")]
    teacher: PathBuf,
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Keep the tree that acts most like the teacher, and do not improve it on the game's reward
    #[arg(long)]
    no_improve: bool,
    #[command(flatten)]
    shown: Shown,
}

/// Whether a source is `FILE.py` or `FILE.py:NAME`.
fn is_python(source: &Path) -> bool {
    let name = source.to_string_lossy().to_lowercase();
    name.ends_with(".py")
        || name
            .rsplit_once(':')
            .is_some_and(|(file, _)| file.ends_with(".py"))
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (given, source) = (context.given()?, &args.teacher);
    let imitate = |experiment: &Experiment, source: Source| {
        if !args.shown.json {
            output::notes(&*experiment.game);
        }
        follow(&args.out, experiment, &args.shown, context, |report| {
            experiment.imitate(source, &args.out, report)
        })
    };
    let is_recording = Recording::is_named_by(source);
    if is_recording
        && !given.has("game")
        && !niwaki_lab::is_game_of_measures(context.own.vocabulary())
    {
        let (experiment, recording) = Experiment::for_recording(given, source)?;
        return imitate(&experiment, Source::Recording(&recording));
    }
    let python = is_python(source)
        .then(|| context.front.teacher(source))
        .transpose()?;
    let experiment =
        Experiment::for_imitating(given, !args.no_improve, &|name| context.load(name))?;
    if let Some(make_teacher) = python {
        imitate(&experiment, Source::Teacher(&*make_teacher(&experiment)?))
    } else if is_recording {
        imitate(
            &experiment,
            Source::Recording(&Recording::read(source, experiment.game.vocabulary())?),
        )
    } else {
        let (experiment, tree) = context.player_in(experiment, source)?;
        imitate(&experiment, Source::Teacher(&tree))
    }
}
