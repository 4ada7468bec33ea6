//! `niwaki evolve`

mod options;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, anyhow};
use niwaki_lab::{Error, Progress, SavedRun, Summary};
use serde_json::json;

use super::{interrupt, output};
pub(super) use options::Args;

pub(super) fn run(args: &Args) -> Result<String> {
    let (settings, setup) = args.resolve()?;
    follow(&args.out, args.json, |report| {
        crate::evolve(&settings, &setup, &args.out, report)
    })
}

/// Shows the progress of a run, stops it on Ctrl-C, and describes how it ended.
pub(super) fn follow(
    directory: &Path,
    json: bool,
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
            if progress.fixed > 0 && progress.generations == 0 {
                bar.suspend(|| note_fixed(progress.fixed));
            }
        }
        if progress.evaluations >= progress.total {
            bar.set_message("pruning");
        } else if let Some(best) = progress.best {
            let generation = progress.generations;
            bar.set_message(format!("generation {generation}, best {best:.0}"));
        }
        match interrupt::requested() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    bar.finish_and_clear();
    match result {
        Ok(summary) => describe(&summary, directory, json),
        Err(error @ (Error::Stopped | Error::Io { .. } | Error::AlreadyARun(_)))
            if SavedRun::is_run(directory) =>
        {
            let name = directory.to_string_lossy();
            let word = shlex::try_quote(&name)?;
            Err(anyhow!("{error}\nto go on with it: niwaki resume {word}"))
        }
        Err(error) => Err(error.into()),
    }
}

fn note_fixed(count: usize) {
    let _ = writeln!(
        io::stderr(),
        "note: the grammar cannot write {count} of the given trees; \
         such a tree competes unchanged, and has no offspring"
    );
}

fn describe(summary: &Summary, directory: &Path, json: bool) -> Result<String> {
    let (test_score, reference) = (summary.test.mean(), summary.reference.as_ref());
    let pruned_score = summary.pruned_test.mean();
    if json {
        return output::json(&json!({
            "tree": summary.best.to_string(),
            "training_score": summary.fitness,
            "test_score": test_score,
            "pruned_tree": summary.pruned.to_string(),
            "pruned_test_score": pruned_score,
            "reference": reference.map(|reference| &reference.name),
            "reference_score": reference.map(|reference| reference.test_score),
            "generations": summary.generations,
            "evaluations": summary.evaluations,
            "directory": directory.to_string_lossy(),
        }));
    }
    let beside = reference.map_or(String::new(), |reference| {
        format!(" ({}: {:.1})", reference.name, reference.test_score)
    });
    let (nodes, left) = (summary.best.size(), summary.pruned.size());
    let facts = output::table([
        ("generations", summary.generations.to_string()),
        ("evaluations", summary.evaluations.to_string()),
        ("saved in", directory.display().to_string()),
        ("training score", format!("{:.1}", summary.fitness)),
        ("test score", format!("{test_score:.1}{beside}")),
        (
            "pruned, as above",
            format!("{left} of {nodes} nodes, test score {pruned_score:.1}"),
        ),
    ]);
    Ok(format!("{}\n\n{facts}", summary.pruned))
}
