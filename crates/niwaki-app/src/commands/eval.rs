//! `eval`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Determinism, statistics};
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
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let test_set = experiment.settings.test_seeds.seeds();
    let seeds = Seeds::or(&args.seeds, test_set, evaluator);

    let bar = (seeds.len() > BATCH).then(|| output::progress_bar(seeds.len() as u64));
    let metrics = evaluator.description().metrics.clone();
    let (mut scores, mut totals, mut sum) = (Vec::new(), vec![0.0; metrics.len()], 0.0);
    for batch in seeds.chunks(BATCH) {
        let score = niwaki_lab::score(evaluator, &tree, batch.iter().copied())?;
        scores.extend(score.by_seed());
        sum += (score.outcomes().iter().map(|(_, it)| it.score())).sum::<f64>();
        for (total, (_, more)) in totals.iter_mut().zip(score.totals()) {
            *total += more;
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
    let totals = metrics.iter().zip(totals.into_iter().map(output::count));
    if args.json {
        let mut result = json!({
            "mean_score": mean,
            "standard_error": error,
            "deterministic": evaluator.determinism() != Determinism::Noisy,
            &episodes: count,
        });
        for (name, total) in totals {
            if result.get(name).is_none() {
                result[name] = total;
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
    let totals = totals.map(|(name, total)| (name.as_str(), total.to_string()));
    Ok(output::table(rows.chain(totals)))
}
