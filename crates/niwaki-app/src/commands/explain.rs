//! `explain`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_bt::Tree;
use niwaki_lab::{Explanation, Share};

use crate::Context;
use crate::output::{self, number};
use crate::ranges::Seeds;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or the name of a built-in tree
    tree: PathBuf,
    /// Numbers and ranges, separated by commas [default: the first 20 that training uses]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    seeds: Option<Seeds>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let seeds = Seeds::or(&args.seeds, experiment.settings.first_seeds(), evaluator);
    let tree = tree.opened(evaluator.vocabulary());
    let result = niwaki_lab::explain(evaluator, &tree, &seeds)?;
    let [seed, episode] = experiment.game.units();
    if context.wants_json() {
        return output::json(&result.to_json(episode));
    }
    let (score, count) = (number(result.score.mean()), result.score.outcomes().len());
    Ok(format!(
        "{}\nmean score {score} a {seed}; counts are totals over {count} {episode}s\n\
         reward: the score that was gained in the block's ticks\n\
         without: the mean score with that block deleted",
        describe(&result.tree, &result)
    ))
}

fn describe(tree: &Tree, result: &Explanation) -> String {
    let counts = |share: &Share| {
        let tallies = share
            .tallies
            .iter()
            .map(|&it| output::count(it).to_string());
        let counts = [share.ticks.to_string()].into_iter().chain(tallies);
        counts.chain([number(share.reward)]).collect::<Vec<_>>()
    };
    let words = |words: &[&str]| words.iter().map(|&it| it.to_owned()).collect::<Vec<_>>();
    let first = words(&["block", "size", "tried", "fired", "ticks"]);
    let last = words(&["reward", "without", "change"]);
    let mut rows = vec![[first, result.tallies.clone(), last].concat()];
    let mut listing = String::new();
    for ((node, block), place) in tree.blocks().iter().zip(&result.blocks).zip(1..) {
        let text = node.to_string().replace('\n', "\n       ");
        listing += &format!("{place:>5}  {text}\n");
        let start = [place, node.size() as u64, block.tried, block.fired];
        let mut row = start.map(|count| count.to_string()).to_vec();
        row.extend(counts(&block.share));
        let change = block.without.mean() - result.score.mean();
        let sign = if change < 0.0 { "" } else { "+" };
        row.extend([
            number(block.without.mean()),
            format!("{sign}{}", number(change)),
        ]);
        rows.push(row);
    }
    if result.idle.ticks > 0 {
        rows.push([words(&["idle", "", "", ""]), counts(&result.idle)].concat());
    }
    format!("{listing}\n{}", output::columns(&rows, |_| true))
}
