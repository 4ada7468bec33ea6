//! `niwaki explain`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_bt::Tree;
use niwaki_lab::Evaluator;
use serde_json::json;

use super::levels::MapsetArgs;
use super::{input, output};
use crate::{Control, Explanation};

const COLUMNS: [&str; 9] = [
    "block", "size", "tried", "fired", "ticks", "kills", "damage", "without", "change",
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in name such as RunRightSafe
    tree: PathBuf,
    #[command(flatten)]
    levels: MapsetArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let mut evaluator = args.levels.evaluator()?;
    let tree = input::read_tree(&args.tree, evaluator.vocabulary())?;
    let tree = tree.opened(evaluator.vocabulary());
    let seeds = args.levels.seeds();
    let result = crate::explain(&mut evaluator, &tree, &seeds)?;
    if !args.json {
        return Ok(describe(&tree, &result));
    }
    let blocks = tree.blocks().iter().zip(&result.blocks);
    let blocks = blocks.map(|(node, block)| {
        json!({
            "tree": node.to_string(),
            "size": node.size(),
            "tried": block.tried,
            "fired": block.fired,
            "ticks": block.control.ticks,
            "kills": block.control.kills,
            "damage": block.control.damage,
            "score_without": block.score_without,
        })
    });
    let idle = result.idle;
    output::json(&json!({
        "mean_score": result.score,
        "levels": result.levels,
        "blocks": blocks.collect::<Vec<_>>(),
        "idle": { "ticks": idle.ticks, "kills": idle.kills, "damage": idle.damage },
    }))
}

fn describe(tree: &Tree, result: &Explanation) -> String {
    let counts = |of: Control| [of.ticks, of.kills, of.damage].map(|count| count.to_string());
    let mut rows = vec![COLUMNS.map(String::from).to_vec()];
    let mut listing = String::new();
    for ((node, block), number) in tree.blocks().iter().zip(&result.blocks).zip(1..) {
        let text = node.to_string().replace('\n', "\n       ");
        listing += &format!("{number:>5}  {text}\n");
        let start = [number, node.size() as u64, block.tried, block.fired];
        let mut row = start.map(|count| count.to_string()).to_vec();
        row.extend(counts(block.control));
        row.push(format!("{:.1}", block.score_without));
        row.push(format!("{:+.1}", block.score_without - result.score));
        rows.push(row);
    }
    if result.idle.ticks > 0 {
        let start = ["idle", "", "", ""].map(String::from);
        rows.push(start.into_iter().chain(counts(result.idle)).collect());
    }
    let (score, levels) = (result.score, result.levels);
    format!(
        "{listing}\n{}\nmean score {score:.1} a mapset; counts are totals over {levels} levels\n\
         without: the mean score with that block deleted",
        right_aligned(&rows)
    )
}

fn right_aligned(rows: &[Vec<String>]) -> String {
    let mut widths = [0; COLUMNS.len()];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.len().max(widths[column]);
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(widths);
        let cells = cells.map(|(cell, width)| format!("{cell:>width$}"));
        cells.collect::<Vec<_>>().join("  ") + "\n"
    };
    rows.iter().map(line).collect()
}
