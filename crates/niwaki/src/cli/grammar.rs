//! `niwaki grammar`

use anyhow::Result;
use niwaki_agent::Controller;
use serde_json::json;

use super::output;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The controller whose grammar is printed
    #[arg(default_value_t, value_parser = parse_controller)]
    controller: Controller,
    /// Print the grammar inside a JSON object
    #[arg(long)]
    json: bool,
}

/// The controller with this name, in any letter case.
pub(super) fn parse_controller(name: &str) -> Result<Controller, String> {
    let names: Vec<_> = Controller::ALL.iter().map(Controller::to_string).collect();
    match names
        .iter()
        .position(|known| known.eq_ignore_ascii_case(name))
    {
        Some(index) => Ok(Controller::ALL[index]),
        None => Err(format!(
            "`{name}` is not one of the controllers: {}",
            names.join(", ")
        )),
    }
}

pub(super) fn run(args: &Args) -> Result<String> {
    let grammar = args.controller.grammar();
    if args.json {
        return output::json(&json!({ "controller": args.controller, "grammar": grammar }));
    }
    Ok(grammar.to_owned())
}
