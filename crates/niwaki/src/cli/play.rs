//! `niwaki play`

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;
use niwaki_app::{Context, output};
use niwaki_bt::Program;
use niwaki_platformer::{Keys, Level, LevelType, Rules, Summary, World};
use serde::Serialize;

use super::level::LevelArgs;
use super::rules::RulesArgs;
use crate::level_play::{LevelPlay, ending};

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
    difficulty: Option<u32>,
    #[serde(rename = "type")]
    level_type: Option<LevelType>,
    keys: String,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let level = args.level.generate()?;
    let rules = args.rules.rules();
    let (summary, keys) = match &args.tree {
        Some(source) => {
            let (experiment, tree) = context.player(source)?;
            let vocabulary = experiment.game.vocabulary();
            let play = LevelPlay::new(&Program::compile(&tree, vocabulary)?, &level, rules);
            play.with_leaves(vocabulary).recorded()
        }
        None => {
            let keys = Keys::parse_all(args.keys.as_deref().unwrap_or_default())?;
            replay(&keys, &level, rules)
        }
    };
    let origin = args.level.origin();
    if args.json {
        let (difficulty, level_type) = origin.unzip();
        let keys = keys.into_iter().map(Keys::digit).collect();
        return output::json(&Episode {
            summary,
            difficulty,
            level_type,
            keys,
        });
    }
    Ok(describe(&summary, &level, origin))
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

fn describe(end: &Summary, level: &Level, origin: Option<(u32, LevelType)>) -> String {
    let outcome = end.outcome.expect("the episode was played to its end");
    let (stomp, fire, shell) = (end.stomp_kills, end.fire_kills, end.shell_kills);
    let origin =
        origin.map(|(difficulty, kind)| ("level", format!("difficulty {difficulty}, {kind}")));
    let rows = [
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
    ];
    let cause = end.cause.map(|_| ("cause", ending(end)));
    let (outcome, rest) = rows.split_at(1);
    output::table(
        outcome
            .iter()
            .cloned()
            .chain(cause)
            .chain(rest.iter().cloned())
            .chain(origin),
    )
}
