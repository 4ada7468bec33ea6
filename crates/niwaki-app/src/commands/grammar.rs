//! `grammar`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Experiment, Layers};
use serde_json::json;

use crate::{Context, output};

const SAMPLES: usize = 4;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A grammar of yours, to check and print some trees of; or one of the game's controllers
    #[arg(value_name = "FILE|CONTROLLER")]
    source: Option<PathBuf>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let mut experiment = context.experiment()?;
    if let Some(source) = &args.source {
        let name = [(
            "controller".to_owned(),
            source.to_string_lossy().as_ref().into(),
        )];
        let given = Layers::of(name.into_iter().collect()).over(context.given()?);
        let has_controllers = experiment.own.contains_key("controller");
        match Experiment::new(given, &|name| context.load(name)) {
            Ok(named) => experiment = named,
            Err(error) if has_controllers && !source.exists() && source.extension().is_none() => {
                return Err(error.into());
            }
            Err(_) => {
                experiment.inputs.grammar = Some(source.clone());
                let trees: Vec<_> = experiment
                    .samples(SAMPLES)?
                    .iter()
                    .map(ToString::to_string)
                    .collect();
                return match context.wants_json() {
                    true => output::json(&json!({ "samples": trees })),
                    false => Ok(format!(
                        "{} is sound. Some of its trees:\n\n{}",
                        source.display(),
                        trees.join("\n\n")
                    )),
                };
            }
        }
    }
    let grammar = experiment.grammar()?;
    if !context.wants_json() {
        return Ok(grammar);
    }
    experiment.own.insert("grammar".to_owned(), grammar.into());
    output::json(&experiment.own)
}
