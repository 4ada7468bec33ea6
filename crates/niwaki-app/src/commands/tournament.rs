//! `tournament`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use niwaki_lab::{Estimate, Standing, read_renamed_tree};
use serde_json::json;

use crate::Context;
use crate::output;
use crate::ranges::Seeds;

#[derive(clap::Args)]
pub(super) struct Args {
    /// From 2 to 100 files in the notation or XML
    #[arg(required = true, num_args = 2..=100, value_name = "TREE")]
    trees: Vec<PathBuf>,
    /// Numbers and ranges, separated by commas [default: 1-200]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    seeds: Option<Seeds>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let experiment = context.experiment()?;
    let name = experiment.game.name();
    ensure!(
        experiment.sides()? == 2,
        "a tournament needs a game of two sides, and {name} has one"
    );
    let (vocabulary, evaluator) = (experiment.vocabulary()?, &mut experiment.evaluator()?);
    let entrant = |file: &PathBuf| {
        Ok((
            file.display().to_string(),
            read_renamed_tree(file, &vocabulary, &experiment.inputs.rename)?,
        ))
    };
    let entrants = args.trees.iter().map(entrant).collect::<Result<Vec<_>>>()?;
    let seeds = Seeds::or(&args.seeds, 1..=200, evaluator);
    let standings = niwaki_lab::tournament(evaluator, &entrants, &seeds)?;
    if context.wants_json() {
        return output::json(&json!({ "seeds": seeds.len(), "standings": standings }));
    }
    let cell = |it: &Estimate| output::with_error(it.mean, it.standard_error);
    let row = |(index, it): (usize, &Standing)| {
        let against = it
            .against
            .iter()
            .map(|it| it.as_ref().map_or("-".to_owned(), cell));
        [format!("{} {}", index + 1, it.name), cell(&it.overall)]
            .into_iter()
            .chain(against)
            .collect()
    };
    let numbers = (1..=standings.len()).map(|number| format!("against {number}"));
    let header = ["tree", "overall"]
        .map(str::to_owned)
        .into_iter()
        .chain(numbers)
        .collect();
    let rows: Vec<_> = [header]
        .into_iter()
        .chain(standings.iter().enumerate().map(row))
        .collect();
    Ok(format!(
        "{}\nMean scores with standard errors. Each pair played {} seeds, once from each side.",
        output::columns(&rows, |column| column > 0),
        seeds.len()
    ))
}
