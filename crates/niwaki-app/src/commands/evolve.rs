//! `evolve`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use niwaki_lab::search::HallOfFameEntry;
use niwaki_lab::{Ending, Error, Experiment, Progress, SavedRun, Score, Summary};
use serde_json::json;

use crate::output::{self, number};
use crate::{Context, interrupt};

/// How much of a tree the hall of fame shows.
const RUNG_WIDTH: usize = 84;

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

fn describe(summary: &Summary, directory: &Path, json: bool) -> Result<String> {
    let (reference, replayed) = (summary.reference.as_ref(), summary.replayed.as_ref());
    let fresh = summary.fresh.as_ref();
    if json {
        return output::json(&json!({
            "tree": summary.best.to_string(),
            "training_score": summary.fitness,
            "training_error": replayed.and_then(Score::standard_error),
            "test_score": summary.test.mean(),
            "test_error": summary.test.standard_error(),
            "pruned_tree": summary.pruned.to_string(),
            "pruned_test_score": summary.pruned_test.mean(),
            "pruned_test_error": summary.pruned_test.standard_error(),
            "fresh_score": fresh.map(Score::mean),
            "fresh_error": fresh.and_then(Score::standard_error),
            "fresh_seeds": fresh.map(Score::seeds),
            "advice": summary.advice,
            "deterministic": replayed.is_none(),
            "reference": reference.map(|reference| &reference.name),
            "reference_score": reference.map(|reference| reference.test_score),
            "generations": summary.generations,
            "evaluations": summary.evaluations,
            "steps": summary.steps,
            "ending": summary.ending,
            "ladder": summary.hall_of_fame,
            "directory": directory.to_string_lossy(),
        }));
    }
    let beside = reference.map_or(String::new(), |reference| {
        format!(" ({}: {})", reference.name, number(reference.test_score))
    });
    let (nodes, left) = (summary.best.size(), summary.pruned.size());
    let mean = |score| {
        output::mean(
            score,
            replayed.is_some() || fresh.is_some() || summary.steps > 0,
        )
    };
    let training = replayed.map_or(number(summary.fitness), mean);
    let (test_score, pruned_score) = (mean(&summary.test), mean(&summary.pruned_test));
    let reason = match summary.ending {
        Ending::TargetScore => ", when the target score was confirmed",
        Ending::MaxSeconds => ", when the time was up",
        _ => "",
    };
    let mut facts = vec![
        ("generations", summary.generations.to_string()),
        ("evaluations", format!("{}{reason}", summary.evaluations)),
        ("steps", summary.steps.to_string()),
        ("saved in", directory.display().to_string()),
        ("training score", training),
        ("test score", format!("{test_score}{beside}")),
        (
            "pruned, as above",
            format!("{left} of {nodes} nodes, test score {pruned_score}"),
        ),
    ];
    facts.retain(|&(name, _)| match name {
        "steps" => summary.steps > 0,
        "training score" => fresh.is_none(),
        "pruned, as above" => summary.hall_of_fame.is_empty(),
        _ => true,
    });
    facts.extend(fresh.map(|it| {
        (
            "score",
            format!("{}, on {} fresh seeds", mean(it), it.seeds()),
        )
    }));
    Ok(format!(
        "{}{}\n\n{}\n{}",
        hall_of_fame(&summary.hall_of_fame),
        summary.pruned,
        output::table(facts),
        summary.advice.as_deref().unwrap_or_default()
    ))
}

/// Each entry on one line.
fn hall_of_fame(entries: &[HallOfFameEntry]) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let row = |entry: &HallOfFameEntry| {
        let lines = entry.tree.lines().filter(|line| !line.starts_with('#'));
        let mut text = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = text.char_indices().nth(RUNG_WIDTH) {
            text.replace_range(end.., "…");
        }
        let error = entry
            .standard_error
            .map_or(String::new(), |it| format!(" ± {}", number(it)));
        vec![entry.size.to_string(), number(entry.score) + &error, text]
    };
    let header = [
        "size",
        "score",
        "the best tree of that size, saved as ladder-SIZE.bt",
    ];
    let rows = [header.map(str::to_owned).into()]
        .into_iter()
        .chain(entries.iter().map(row));
    output::columns(&rows.collect::<Vec<_>>(), |column| column < 2) + "\n"
}
