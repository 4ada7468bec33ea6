//! `niwaki play`

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;
use niwaki_app::{Context, output};
use niwaki_bt::Program;
use niwaki_platformer::{Keys, Level, Rules, Summary, World};
use serde::Serialize;

use super::level::LevelArgs;
use super::rules::RulesArgs;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("player").args(["tree", "keys"]).required(true))]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in name such as RunRightSafe
    tree: Option<PathBuf>,
    /// A base-32 digit a tick: the sum of left 1, right 2, down 4, jump 8 and speed 16
    #[arg(long, value_name = "STRING")]
    keys: Option<String>,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    rules: RulesArgs,
    /// Print the result and the keys as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Episode {
    #[serde(flatten)]
    summary: Summary,
    keys: String,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let level = args.level.generate()?;
    let rules = args.rules.rules();
    let (summary, keys) = match &args.tree {
        Some(source) => {
            let vocabulary = niwaki_agent::vocabulary();
            let tree = context.player(source)?.1;
            crate::play(&Program::compile(&tree, vocabulary)?, &level, rules)
        }
        None => {
            let keys = Keys::parse_all(args.keys.as_deref().unwrap_or_default())?;
            replay(&keys, &level, rules)
        }
    };
    if args.json {
        let keys = keys.into_iter().map(Keys::digit).collect();
        return output::json(&Episode { summary, keys });
    }
    Ok(describe(&summary, &level))
}

/// Presses `keys`, and then none until the episode ends. Returns those that were pressed.
fn replay(keys: &[Keys], level: &Level, rules: Rules) -> (Summary, Vec<Keys>) {
    let mut world = World::new(level, rules);
    let mut pressed = Vec::new();
    while world.outcome().is_none() {
        let next = keys.get(pressed.len()).copied().unwrap_or(Keys::NONE);
        pressed.push(next);
        world.step(next);
    }
    (world.summary(), pressed)
}

fn describe(end: &Summary, level: &Level) -> String {
    let outcome = end.outcome.expect("the episode was played to its end");
    let (stomp, fire, shell) = (end.stomp_kills, end.fire_kills, end.shell_kills);
    output::table([
        ("outcome", format!("{outcome} after {} ticks", end.ticks)),
        ("score", format!("{:.1}", end.score)),
        ("cells", format!("{} of {}", end.cells, level.exit().0)),
        ("time left", format!("{} s", end.time_left)),
        ("mode", end.final_mode.to_string()),
        ("coins", end.coins.to_string()),
        ("mushrooms", end.mushrooms.to_string()),
        ("flowers", end.flowers.to_string()),
        (
            "kills",
            format!("{} (stomp {stomp}, fire {fire}, shell {shell})", end.kills),
        ),
    ])
}
