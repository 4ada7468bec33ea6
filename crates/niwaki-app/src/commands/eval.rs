//! `eval`

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Difference, OutputFile, Score, Verdict, statistics};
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
    /// Play this tree on the same seeds, and give the differences in the score and each metric
    #[arg(long, value_name = "TREE")]
    against: Option<PathBuf>,
    /// Exit with 3 unless the mean of `score` or a metric is within a bound, as in "won>0.95"; without --seeds, it plays enough fresh ones to tell
    #[arg(long, value_name = "BOUND")]
    require: Vec<String>,
    /// Write a CSV file with a row for each episode
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not an earlier table of episodes
    #[arg(long, requires = "out")]
    force: bool,
}

/// The output of an `eval` whose tree has failed a requirement.
#[derive(Debug)]
pub(crate) struct Unmet(String);

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unmet {}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let test_set = experiment.settings.test_seeds.seeds();
    let seeds = Seeds::or(&args.seeds, test_set, evaluator);
    let file = args.out.as_ref().map(|path| OutputFile {
        path,
        mark: Some("seed,case,score"),
        force: args.force,
    });
    file.iter().try_for_each(OutputFile::check)?;
    let old = args
        .against
        .as_ref()
        .map(|it| context.player(it))
        .transpose()?;
    let verdicts = match &args.require[..] {
        [] => Vec::new(),
        all => {
            let given = args.seeds.as_ref().map(|_| &seeds[..]);
            niwaki_lab::require(
                evaluator,
                &tree,
                all,
                given,
                &experiment.settings.test_seeds,
            )?
        }
    };
    let differences = old.map(|(_, old)| niwaki_lab::compare(evaluator, &tree, &old, &seeds));
    let differences = differences.transpose()?;
    let conclude = |text| match verdicts.iter().all(|it| it.met) {
        true => Ok(text),
        false => Err(Unmet(text).into()),
    };

    let bar = (seeds.len() > BATCH).then(|| output::progress_bar(seeds.len() as u64));
    let metrics = evaluator.description().metrics.clone();
    let (mut scores, mut totals, mut sum) = (Vec::new(), vec![(0.0, 0); metrics.len()], 0.0);
    let mut table = csv_header(&metrics);
    for batch in seeds.chunks(BATCH) {
        let score = niwaki_lab::score(evaluator, &tree, batch.iter().copied())?;
        scores.extend(score.by_seed());
        sum += (score.outcomes().iter().map(|(_, it)| it.score())).sum::<f64>();
        for ((total, known), (_, values)) in totals.iter_mut().zip(score.known_metrics()) {
            *total += values.iter().sum::<f64>();
            *known += values.len();
        }
        table.extend(file.map(|_| csv_rows(&score)));
        bar.iter().for_each(|bar| bar.inc(batch.len() as u64));
    }
    file.iter().try_for_each(|it| it.write(&table))?;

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
        "against",
        "requirements",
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
        if let Some(differences) = &differences {
            result["against"] = json!(differences);
        }
        if !verdicts.is_empty() {
            result["requirements"] = json!(verdicts);
        }
        return conclude(output::json(&result)?);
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
    let mut text = output::table(rows.chain(totals));
    if !metrics.is_empty() {
        text += &format!("the metrics are totals over all {episodes}\n");
    }
    text.extend(differences.map(|it| difference_table(&it, [seed, episode])));
    text += if verdicts.is_empty() { "" } else { "\n" };
    text.extend(verdicts.iter().map(|it| verdict_line(it, seed)));
    conclude(text)
}

fn csv_header(metrics: &[String]) -> String {
    let own = ["seed", "case", "score", "steps"];
    let quoted = |name: &String| match name.contains([',', '"', '\n', '\r']) {
        true => format!(",\"{}\"", name.replace('"', "\"\"")),
        false => format!(",{name}"),
    };
    let names = niwaki_lab::free_names(metrics, &own);
    own.join(",") + &String::from_iter(names.iter().map(quoted)) + "\n"
}

/// A metric that is unknown has an empty cell.
fn csv_rows(score: &Score) -> String {
    let mut rows = String::new();
    for (episode, outcome) in score.outcomes() {
        rows += &format!(
            "{},{},{},{}",
            episode.seed,
            episode.case,
            outcome.score(),
            outcome.steps()
        );
        for value in outcome.metrics() {
            rows += &if value.is_nan() {
                ",".to_owned()
            } else {
                format!(",{value}")
            };
        }
        rows.push('\n');
    }
    rows
}

fn difference_table(differences: &[Difference], [seed, episode]: [&str; 2]) -> String {
    let row = |it: &Difference| match it.seeds {
        0 => vec![it.name.clone(), "unknown".to_owned()],
        _ => {
            let sign = if it.difference > 0.0 { "+" } else { "" };
            let difference =
                sign.to_owned() + &output::with_error(it.difference, it.standard_error);
            vec![it.name.clone(), number(it.new), number(it.old), difference]
        }
    };
    let head = ["", "this tree", "the other", "difference"].map(String::from);
    let rows = Vec::from_iter(
        [head.to_vec()]
            .into_iter()
            .chain(differences.iter().map(row)),
    );
    format!(
        "\n{}the score is a mean per {seed}, and a metric per {episode}; ± is the standard error of the paired difference\n",
        output::columns(&rows, |at| at > 0)
    )
}

fn verdict_line(verdict: &Verdict, seed: &str) -> String {
    let Verdict {
        requirement, seeds, ..
    } = verdict;
    let word = if verdict.met { "is met" } else { "is NOT met" };
    let doubt = if verdict.certain {
        ""
    } else {
        ", which luck may have decided"
    };
    match seeds {
        0 => format!("{requirement} {word}: it is unknown in every episode\n"),
        _ => {
            let value = output::with_error(verdict.value, verdict.standard_error);
            format!("{requirement} {word}: {value} on {seeds} {seed}s{doubt}\n")
        }
    }
}
