//! `imitate`

use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_lab::{Experiment, Recording, RecordingFiles, Source, Teacher};

use super::evolve::{Shown, follow};
use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A Python file that defines `teacher`, FILE.py:NAME, a tree, or recorded play in .csv files or folders of them
    #[arg(long, value_name = "SOURCE", required = true, num_args = 1..)]
    teacher: Vec<PathBuf>,
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Keep the tree that acts most like the teacher, and do not improve it on the game's reward
    #[arg(long)]
    no_improve: bool,
    /// The recording's column that has the action [default: action]
    #[arg(long, value_name = "NAME")]
    action_column: Option<String>,
    /// Without a game, the recording's columns that are measures, separated by commas [default: those before the action's]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    measure_columns: Vec<String>,
    /// Without a game, the recording's columns that are numbers of actions, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    number_columns: Vec<String>,
    /// The recording's decimal mark, `.` or `,` [default: the one that its numbers show]
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<char>,
    /// The recording's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    shown: Shown,
}

/// Whether a source is `FILE.py`, `FILE.py:NAME` or a model's `.zip`.
fn is_python(source: &Path) -> bool {
    let name = source.to_string_lossy().to_lowercase();
    name.ends_with(".py")
        || name.ends_with(".zip")
        || name
            .rsplit_once(':')
            .is_some_and(|(file, _)| file.ends_with(".py"))
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (given, source) = (context.given()?, &args.teacher[0]);
    let files = RecordingFiles {
        paths: args.teacher.clone(),
        action_column: args.action_column.clone(),
        measure_columns: args.measure_columns.clone(),
        number_columns: args.number_columns.clone(),
        decimal_mark: args.decimal_mark,
        encoding: args.encoding.clone(),
    };
    let imitate = |experiment: &Experiment, source: Source| {
        output::notes(experiment, context);
        follow(&args.out, experiment, &args.shown, context, |report| {
            experiment.imitate(source, &args.out, report)
        })
    };
    let is_recording = files.is_recording();
    if is_recording
        && !given.has("game")
        && !niwaki_lab::is_game_of_measures(context.own.vocabulary())
    {
        let (experiment, recording) = Experiment::for_recording(given, files)?;
        return imitate(&experiment, Source::Recording(&recording));
    }
    let python = (is_python(source) && !is_recording)
        .then(|| context.frontend.teacher(source))
        .transpose()?;
    let experiment =
        Experiment::for_imitating(given, !args.no_improve, &|name| context.load(name))?;
    if let Some(make_teacher) = python {
        imitate(&experiment, Source::Teacher(&make_teacher(&experiment)?))
    } else if is_recording {
        imitate(
            &experiment,
            Source::Recording(&Recording::read(files, experiment.game.vocabulary())?),
        )
    } else {
        let (experiment, tree) = context.player_in(experiment, source)?;
        imitate(&experiment, Source::Teacher(&Teacher::Tree(tree)))
    }
}
