//! `eval`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::statistics;
use niwaki_play::Determinism;
use serde_json::json;

use crate::Context;
use crate::output::{self, number};
use crate::ranges::Seeds;

/// Seeds played between two steps of the progress bar.
const BATCH: usize = 200;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or the name of a built-in tree
    tree: PathBuf,
    /// Numbers and ranges, separated by commas [default: the test set]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    seeds: Option<Seeds>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let test_set = experiment.settings.test_seeds.seeds();
    let seeds = Seeds::or(&args.seeds, test_set, evaluator);

    let bar = (seeds.len() > BATCH).then(|| output::progress_bar(seeds.len() as u64));
    let metrics = evaluator.description().metrics.clone();
    let (mut scores, mut totals, mut sum) = (Vec::new(), vec![(0.0, 0); metrics.len()], 0.0);
    for batch in seeds.chunks(BATCH) {
        let score = niwaki_lab::score(evaluator, &tree, batch.iter().copied())?;
        scores.extend(score.by_seed());
        sum += (score.outcomes().iter().map(|(_, it)| it.score())).sum::<f64>();
        for ((total, known), (_, values)) in totals.iter_mut().zip(score.known_metrics()) {
            *total += values.iter().sum::<f64>();
            *known += values.len();
        }
        bar.iter().for_each(|bar| bar.inc(batch.len() as u64));
    }

    let (mean, error) = (
        sum / seeds.len() as f64,
        statistics::standard_error(&scores),
    );
    let [seed, episode] = experiment.game.units();
    let (episodes, count) = (
        format!("{episode}s"),
        seeds.len() * evaluator.description().cases,
    );
    let keys = [
        "mean_score",
        "standard_error",
        "deterministic",
        "unknown",
        &episodes,
    ];
    let rows = ["mean score", "standard error", "opponent"];
    let names = niwaki_lab::free_names(&metrics, &[&keys[..], &rows].concat());
    let totals = names.iter().zip(totals);
    if context.wants_json() {
        let mut result = json!({
            "mean_score": mean,
            "standard_error": error,
            "deterministic": evaluator.determinism() != Determinism::Noisy,
            &episodes: count,
        });
        for (name, (total, known)) in totals {
            result[name] = (known > 0).then(|| output::count(total)).into();
            if known < count {
                result["unknown"][name] = (count - known).into();
            }
        }
        return output::json(&result);
    }
    let rows = [("mean score", format!("{} a {seed}", number(mean)))].into_iter();
    let rows = rows.chain(error.map(|error| ("standard error", number(error))));
    let rows = rows.chain([(episodes.as_str(), count.to_string())]);
    let is_mirror = experiment.sides()? == 2 && !context.given()?.has("opponent");
    let rows = rows.chain(is_mirror.then(|| {
        (
            "opponent",
            "the same tree; --opponent names others".to_owned(),
        )
    }));
    let shown = |total, known| match known {
        0 => "unknown".to_owned(),
        _ if known < count => format!("{total} in {known} {episodes}, and unknown in the others"),
        _ => format!("{total}"),
    };
    let totals =
        totals.map(|(name, (total, known))| (name.as_str(), shown(output::count(total), known)));
    Ok(output::table(rows.chain(totals)))
}
