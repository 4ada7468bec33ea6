//! `improve`

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Experiment, SingleEdit};
use serde_json::json;

use crate::output::{self, number, with_error};
use crate::progress::Meter;
use crate::summary::{aim_facts, rule_facts};
use crate::tree_file::TreeFile;
use crate::{Context, interrupt};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or the name of a built-in tree
    tree: PathBuf,
    #[command(flatten)]
    file: TreeFile,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let experiment = Experiment::for_improving(context.given()?, &|name| context.load(name))?;
    let (experiment, tree) = context.player_in(experiment, &args.tree)?;
    args.file.check()?;
    output::notes(&experiment, context);
    interrupt::watch();
    let mut meter = Meter::new();
    let found = experiment.improve(&tree, |progress| {
        meter.show(&progress);
        ControlFlow::Continue(())
    });
    drop(meter);
    let found = found?;
    let saved = args.file.save(&found.tree, &experiment.vocabulary()?)?;
    let scores = [&found.before, &found.after];
    if context.wants_json() {
        let [before, after] = scores
            .map(|it| json!({ "mean_score": it.mean(), "standard_error": it.standard_error() }));
        return output::json(&json!({
                   "tree": found.tree.to_string(),
                   "improved": found.is_better,
                   "diff": found.diff,
                   "before": before,
                   "after": after,
                   "gain": found.gain,
                   "gain_error": found.gain_error,
                   "p": found.p,
                   "never_ran": found.never_ran,
                   "aims": found.aims,
        "single_edits": found.single_edits,
                   "seeds": found.before.seeds(),
                   "evaluations": found.progress.evaluations,
                   "steps": found.progress.steps,
               }));
    }
    let [before, after] = scores.map(|score| output::mean(score, true));
    let gain = format!(
        "{} ± {}, p = {:.3}",
        number(found.gain),
        number(found.gain_error),
        found.p
    );
    let (head, label) = match found.is_better {
        true => (found.diff.trim_end().to_owned(), "paired gain"),
        false => {
            let head = format!(
                "{}\n\nNo tree was significantly better, so this one stays.",
                found.tree
            );
            (head, "best gain found")
        }
    };
    let label = if found.aims.is_empty() {
        label
    } else {
        "gain with penalties"
    };
    let facts = [
        ("fresh seeds", found.before.seeds().to_string()),
        ("mean score", format!("{before} -> {after}")),
        (label, gain),
        ("evaluations", found.progress.evaluations.to_string()),
    ];
    let facts = (facts.into_iter().chain(aim_facts(&found.aims)))
        .chain(rule_facts("never ran, so kept", &found.never_ran));
    Ok(format!(
        "{head}\n\n{}{}",
        edits_table(&found.single_edits),
        output::table(facts.chain(saved))
    ))
}

/// The table of single edits, with an empty line after it; nothing if there are none.
fn edits_table(edits: &[SingleEdit]) -> String {
    if edits.is_empty() {
        return String::new();
    }
    let row = |it: &SingleEdit| {
        vec![
            with_error(it.gain, Some(it.gain_error)),
            format!("{:.0}%", 100.0 * it.changed),
            it.edit.clone(),
        ]
    };
    let heads = ["gain", "seeds changed", "best single edits of your tree"]
        .map(str::to_owned)
        .into();
    output::columns(
        &Vec::from_iter([heads].into_iter().chain(edits.iter().map(row))),
        |column| column < 2,
    ) + "\n"
}
