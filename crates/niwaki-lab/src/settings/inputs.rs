//! The settings that say what a run works with.

use std::path::PathBuf;

use niwaki_support::one_or_more;
use serde::{Deserialize, Serialize};

niwaki_support::settings! {
    /// What a run of any game is given besides its [`Settings`](crate::Settings).
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    #[non_exhaustive]
    pub struct Inputs {
        /// Another game: "run:COMMAND", gym:ID, envpool:ID, pettingzoo:ID, a Python file that defines `task`, or FILE.py:NAME.
        #[serde(skip_serializing)]
        game: Option<String> = None, Game;
        /// How long a game that is a program may take to start or to answer a message (20 by default).
        #[serde(skip_serializing)]
        answer_seconds: f64 = 20.0, Number("SECONDS"), 0.01..=1e6;
        /// A named set of settings, which a file and flags can still change.
        #[serde(skip_serializing)]
        preset: Option<String> = None, Text("NAME");
        /// A BNF grammar to use instead of the game's.
        grammar: Option<PathBuf> = None, File;
        /// A file of `define`s, whose sub-trees grammars and trees can then use.
        define: Option<PathBuf> = None, File;
        /// Trees for the first generation: files, built-in names, or runs for their populations.
        #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_more")]
        start_from: Vec<PathBuf> = Vec::new(), Trees;
        /// The other side in a game of two: trees that share the seeds, or `self`, the default.
        #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_more")]
        opponent: Vec<PathBuf> = Vec::new(), Trees;
        /// How the agents of a PettingZoo game relate: 1 for a team, 2, or each side's names, as in "a,b/c,d".
        #[serde(deserialize_with = "sides")]
        sides: Option<String> = None, Text("SIDES");
        /// Cuts each episode short after this many steps.
        max_episode_steps: Option<u64> = None, Number("N"), 1..=1_000_000_000;
        /// Whether a seed always gives the same episode; this is checked unless it is turned off.
        #[serde(skip_serializing_if = "is_true")]
        deterministic: bool = true, Switch;
        /// Go on though the game has changed: the run is copied to DIR/before-N, and its trees are played again.
        #[serde(skip_serializing)]
        rescore: bool = false, Switch;
        /// The game has a new name for an action, a measure or a kind, as in Strike=Attack.
        #[serde(skip_serializing, deserialize_with = "niwaki_support::list")]
        rename: String = String::new(), List("OLD=NEW");
        /// How many threads or processes play; 0 is one a core. It never changes the result.
        #[serde(skip_serializing)]
        threads: usize = 0, Number("N"), 0..=niwaki_play::MAX_THREADS;
        /// Whether to skip play whose outcome is known. It never changes the result.
        #[serde(skip_serializing)]
        shortcuts: bool = true, Switch;
    }
}

fn is_true(value: &bool) -> bool {
    *value
}

/// Reads a number of sides, their names as text, or a list of names for each.
fn sides<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected 1, 2 or the agents of each side")]
    enum Sides {
        Count(u8),
        Text(String),
        Names(Vec<Vec<String>>),
    }
    Ok(Some(match Sides::deserialize(input)? {
        Sides::Count(count) => count.to_string(),
        Sides::Text(text) => text,
        Sides::Names(sides) => Vec::from_iter(sides.iter().map(|it| it.join(","))).join("/"),
    }))
}
