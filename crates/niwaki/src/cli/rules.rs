//! The options that set the terms of one episode.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use niwaki_platformer::{Mode, Rules};

#[derive(clap::Args)]
pub(super) struct RulesArgs {
    /// Seconds on the clock
    #[arg(long, value_name = "N", default_value_t = Rules::default().time_limit)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Rules::MAX_TIME_LIMIT)))]
    time_limit: u32,
    /// The player's mode at the start
    #[arg(long, default_value = "fire", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["small", "large", "fire"])
        .try_map(|name| serde_json::from_value::<Mode>(name.to_lowercase().into())))]
    mode: Mode,
}

impl RulesArgs {
    pub(super) fn rules(&self) -> Rules {
        Rules::new(self.time_limit, self.mode)
    }
}
