//! `losses`

use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_lab::{Experiment, Loss, LossCause, Losses};
use toml::Value;

use crate::ranges::Seeds;
use crate::{Context, output};

/// About so many episodes are played by default, on at least `MIN_SEEDS` seeds.
const EPISODES: usize = 200;
const MIN_SEEDS: usize = 20;

/// The arguments of `losses`.
#[derive(clap::Args)]
pub struct Args {
    /// A file in the notation or XML, or the name of a built-in tree
    pub tree: PathBuf,
    /// Numbers and ranges, separated by commas [default: the first that training uses, for 200 episodes]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub seeds: Option<Seeds>,
    /// Which episodes count, by a bound on `score` or a metric, as in "won<1" [default: the worst fifth, or the platformer's lost levels]
    #[arg(long = "where", value_name = "BOUND")]
    pub bound: Option<String>,
}

/// A path as an argument that cannot be taken for a flag.
pub fn path_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    format!("{}{text}", if text.starts_with('-') { "./" } else { "" })
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let count = MIN_SEEDS.max(EPISODES / evaluator.description().cases) as u64;
    let usual = (0..count).map(|at| experiment.settings.training_seed(at));
    let seeds = Seeds::or(&args.seeds, usual, evaluator);
    let found = niwaki_lab::losses(evaluator, &tree, &seeds, args.bound.as_deref())?;
    let start = watch_command(&args.tree, &experiment, context)?;
    let watch = |loss: &Loss| {
        let case = if loss.case > 0 {
            format!(" --case {}", loss.case)
        } else {
            String::new()
        };
        format!(
            "{start} --seed {}{case} --from {}",
            loss.seed, loss.watch_from
        )
    };
    if context.wants_json() {
        let mut result = serde_json::to_value(&found)?;
        for (at, loss) in found.losses.iter().enumerate() {
            result["losses"][at]["watch"] = watch(loss).into();
        }
        return output::json(&result);
    }
    let Losses {
        episodes,
        losses,
        groups,
        ..
    } = &found;
    let mut text = match &args.bound {
        Some(bound) => format!("{} of {episodes} episodes have {bound}\n", losses.len()),
        None => format!("the worst {} of {episodes} episodes\n", losses.len()),
    };
    let tree = tree.opened(evaluator.vocabulary());
    for group in groups {
        let LossCause {
            outcome,
            block,
            dithered_with,
            ..
        } = &group.cause;
        let what = match (block, dithered_with) {
            (Some(one), Some(other)) => format!("dithering between blocks {one} and {other}"),
            (Some(block), None) => format!("after block {block} acted"),
            (None, _) => "after no block acted".to_owned(),
        };
        let score = output::number(group.mean_score);
        text += &format!(
            "\n{} × {outcome}, {what}; mean score {score}\n",
            group.count
        );
        for &place in block.iter().chain(dithered_with) {
            let node = tree.blocks()[place - 1]
                .to_string()
                .replace('\n', "\n       ");
            text += &format!("{place:>5}  {node}\n");
        }
        text += &format!("  {}\n", watch(&losses[group.worst]));
    }
    Ok(text)
}

/// The words that make `watch` play this tree in this game.
fn watch_command(tree: &Path, experiment: &Experiment, context: &Context) -> Result<String> {
    let mut words = vec![
        context.cli.get_name().to_owned(),
        "watch".to_owned(),
        path_argument(tree),
    ];
    let watch = context
        .cli
        .find_subcommand("watch")
        .expect("it is a common command");
    let keys = Vec::from_iter(watch.get_arguments().map(|it| it.get_id().as_str()));
    let mut given: toml::Table = context.given()?.get(&keys)?;
    given.remove("seed");
    // These may be relative to a settings file.
    let inputs = &experiment.inputs;
    given.extend(
        inputs
            .game
            .iter()
            .map(|it| ("game".to_owned(), it.as_str().into())),
    );
    given.extend(
        inputs
            .define
            .iter()
            .map(|it| ("define".to_owned(), path_argument(it).into())),
    );
    let word = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
    for (key, value) in &given {
        words.push(format!("--{}", key.replace('_', "-")));
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        words.extend(values.iter().map(word));
    }
    Ok(niwaki_play::join_command(words.iter().map(String::as_str)).unwrap_or_default())
}
