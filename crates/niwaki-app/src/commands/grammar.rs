//! `grammar`

use anyhow::Result;

use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the grammar inside a JSON object, beside the game's settings
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let mut experiment = context.experiment()?;
    let grammar = experiment.grammar()?;
    if !args.json {
        return Ok(grammar);
    }
    experiment.own.insert("grammar".to_owned(), grammar.into());
    output::json(&experiment.own)
}
