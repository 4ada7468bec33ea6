//! `prune`

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{PRUNING_TRIALS, prune};
use niwaki_play::Determinism;
use serde_json::json;

use crate::ranges::Seeds;
use crate::summary::rule_facts;
use crate::tree_file::TreeFile;
use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML
    tree: PathBuf,
    #[command(flatten)]
    file: TreeFile,
    /// The most edits to try; with 0, the tree is only folded
    #[arg(long, value_name = "N", default_value_t = PRUNING_TRIALS)]
    max_trials: usize,
    /// The seeds on which the score must not fall, none of the test set [default: the first 20]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    seeds: Option<Seeds>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let (evaluator, settings) = (&mut experiment.evaluator()?, &experiment.settings);
    args.file.check()?;

    let seeds = Seeds::or(&args.seeds, settings.first_seeds(), evaluator);
    let bar = output::progress_bar(args.max_trials as u64);
    let pruned = prune(
        &settings.test_seeds,
        evaluator,
        &tree,
        &seeds,
        args.max_trials,
        |trials, tree| {
            bar.set_position(trials as u64);
            bar.set_message(format!("at most; {} nodes", tree.size()));
            ControlFlow::Continue(())
        },
    );
    bar.finish_and_clear();
    let pruned = pruned?;

    let saved = args.file.save(&pruned.tree, evaluator.vocabulary())?;
    let nodes = [tree.size(), pruned.tree.size()];
    let blocks = [tree.blocks().len(), pruned.tree.blocks().len()];
    let scores = [&pruned.before, &pruned.after];
    if context.wants_json() {
        let [before, after] = [0, 1].map(|i| {
            json!({
                "nodes": nodes[i],
                "blocks": blocks[i],
                "mean_score": scores[i].mean(),
                "standard_error": scores[i].standard_error(),
            })
        });
        return output::json(&json!({
            "tree": pruned.tree.to_string(),
            "before": before,
            "after": after,
            "comparison": pruned.comparison,
            "never_ran": pruned.never_ran,
            "seldom_ran": pruned.seldom_ran,
            "trials": pruned.trials,
            "minimal": pruned.is_minimal,
        }));
    }
    let limit = if pruned.is_minimal {
        ""
    } else {
        "; a higher --max-trials may remove more"
    };
    let is_noisy = evaluator.determinism() == Determinism::Noisy;
    let scores = scores.map(|score| output::mean(score, is_noisy));
    let facts = [
        ("nodes", format!("{} -> {}", nodes[0], nodes[1])),
        ("blocks", format!("{} -> {}", blocks[0], blocks[1])),
        ("mean score", format!("{} -> {}", scores[0], scores[1])),
        ("trials", format!("{}{limit}", pruned.trials)),
    ];
    let comparison = pruned.comparison.map(|it| {
        let gain = output::with_error(it.gain, Some(it.gain_error));
        ("change", format!("{gain}, on {} fresh seeds", it.seeds))
    });
    let facts = (facts.into_iter().chain(comparison))
        .chain(rule_facts("never ran, so kept", &pruned.never_ran))
        .chain(rule_facts("seldom ran, so kept", &pruned.seldom_ran));
    let facts = output::table(facts.chain(saved));
    Ok(format!("{}\n\n{facts}", pruned.tree))
}
