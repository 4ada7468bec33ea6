//! What an episode starts with, and what it amounts to.

use serde::{Deserialize, Serialize};

use crate::Kind;

/// Ticks in one second of the game's clock.
pub const TICKS_PER_SECOND: u32 = 15;

/// The player's size and power. Each hurt takes one step down.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// One cell tall; the next hurt is fatal.
    Small,
    /// Two cells tall; breaks bricks.
    Large,
    /// Large, and throws fireballs.
    Fire,
}

/// How an episode ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// The player reached the exit.
    Won,
    /// The player was hurt while small, or fell out of the level.
    Dead,
    /// The clock ran out.
    Timeout,
}

/// Why a level was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cause {
    /// An enemy hurt the small player.
    Killed,
    /// The player fell out of the level.
    Fell,
    /// The clock ran out, and the player had come no further in its last ten seconds.
    Stuck,
    /// The clock ran out on the way.
    Clock,
}

impl Cause {
    /// Every cause, in order.
    pub const ALL: [Cause; 4] = [Cause::Killed, Cause::Fell, Cause::Stuck, Cause::Clock];
}

/// The terms of an episode. The default is the papers': 100 seconds, fire mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rules {
    /// Seconds on the clock, taken as at least 1 and at most [`Rules::MAX_TIME_LIMIT`].
    pub time_limit: u32,
    /// The player's mode at the start.
    pub mode: Mode,
}

impl Rules {
    /// The longest clock, in seconds.
    pub const MAX_TIME_LIMIT: u32 = 100_000;

    /// An episode of `time_limit` seconds that starts in `mode`.
    pub fn new(time_limit: u32, mode: Mode) -> Rules {
        Rules { time_limit, mode }
    }

    pub(crate) fn ticks(self) -> u32 {
        self.time_limit.clamp(1, Rules::MAX_TIME_LIMIT) * TICKS_PER_SECOND
    }
}

impl Default for Rules {
    fn default() -> Rules {
        Rules::new(100, Mode::Fire)
    }
}

/// Enemies killed so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kills {
    /// All kills. A hit with a carried shell counts twice here.
    pub total: u32,
    /// Kills by landing on an enemy.
    pub stomp: u32,
    /// Kills by fireball.
    pub fire: u32,
    /// Kills by shell.
    pub shell: u32,
}

/// What an episode has come to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How it ended; `None` while it goes on.
    pub outcome: Option<Outcome>,
    /// Why it was lost, if it was.
    pub cause: Option<Cause>,
    /// What killed the player, if an enemy did.
    pub killer: Option<Kind>,
    /// Ticks played, counting the first, keyless one.
    pub ticks: u32,
    /// The player's position in pixels.
    pub x: f32,
    /// The player's column at the start of the last tick: the papers' "cells passed".
    pub cells: i32,
    /// The player's mode.
    pub final_mode: Mode,
    /// Coins collected.
    pub coins: u32,
    /// Mushrooms eaten.
    pub mushrooms: u32,
    /// Flowers eaten.
    pub flowers: u32,
    /// Kills of every kind.
    pub kills: u32,
    /// Kills by landing on an enemy.
    pub stomp_kills: u32,
    /// Kills by fireball.
    pub fire_kills: u32,
    /// Kills by shell.
    pub shell_kills: u32,
    /// Whole seconds left on the clock.
    pub time_left: u32,
    /// The benchmark's score.
    pub score: f64,
}

impl Summary {
    /// The benchmark's weighted sum of the other fields.
    pub(crate) fn weigh(&self) -> f64 {
        let terms = [
            (1024.0, u32::from(self.outcome == Some(Outcome::Won))),
            (32.0, self.final_mode as u32),
            (16.0, self.coins),
            (58.0, self.mushrooms),
            (64.0, self.flowers),
            (42.0, self.kills),
            (12.0, self.stomp_kills),
            (4.0, self.fire_kills),
            (17.0, self.shell_kills),
            (8.0, self.time_left),
        ];
        let points: f64 = terms.iter().map(|&(each, n)| each * f64::from(n)).sum();
        f64::from(self.x) + points
    }
}
