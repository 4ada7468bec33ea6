//! The interface of a search, and the built-in ones.
//!
//! `genetic` has the papers' genetic algorithm and random search, `memetic` the default search, `control` random search over its
//! trees, and `map_elites` a search for a cast.

mod breeding;
mod control;
mod elite;
mod emitter_pool;
mod exploiter;
mod genetic;
mod given;
mod grid_settings;
mod map_elites;
mod memetic;
mod noise;
mod registry;
mod requirements;
mod scheduler;

use niwaki_support::{Error, Setting, SettingsError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::individual::Individual;
use crate::settings::Settings;

pub use control::RandomRacing;
pub use exploiter::find_exploiter;
pub use given::{BestGiven, FirstGiven, Given};
pub use map_elites::MapElites;
pub use memetic::Memetic;
pub use registry::{SearchType, added_settings, register_search};
pub use requirements::{check_new_run, ignored_settings};

/// A way to look for good trees. [`register_search`] makes one a value of the `search` setting.
///
/// It starts as its default, and is saved and read back after every generation.
pub trait Search: Default + Serialize + DeserializeOwned {
    /// Its name in settings, in lower case.
    const NAME: &str;

    /// The share of each limit that is kept back for [`Search::finish`]. With 0 that is not called,
    /// and the run prunes the best tree of the last generation.
    const FINAL_SHARE: f64 = 0.0;

    /// Whether each generation is a whole population on the [scheduled seeds](Context::scheduled_seeds).
    /// It is then charged as in the papers, whatever it plays.
    const FOLLOWS_SCHEDULE: bool = false;

    /// Whether trees that a run starts from are turned into genomes, where the grammar can write
    /// them. Otherwise they arrive [fixed](Individual::is_fixed), among the random first population.
    const USES_GENOMES: bool = true;

    /// Whether offspring come from genomes alone, so that the user is warned of a tree without one.
    const BREEDS_GENOMES: bool = false;

    /// The settings that it follows: [some of the common ones](Settings::declared_among), and any of
    /// its own from [`settings!`](crate::settings), which [`Context::own_settings`] reads. A run
    /// refuses settings that only other searches follow.
    fn settings() -> Vec<Setting> {
        Vec::new()
    }

    /// Refuses settings for a new run that it cannot follow together.
    fn check(_settings: &Settings) -> Result<(), SettingsError> {
        Ok(())
    }

    /// Refuses its own settings if they do not fit the game, before a new run has played or saved anything.
    fn check_own(_context: &Context) -> Result<(), Error> {
        Ok(())
    }

    /// Does one generation, and returns its population: played trees, best first.
    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error>;

    /// Renews any scores that it stores, on these fresh seeds, since the game has changed.
    fn rescore(&mut self, _context: &mut Context, _seeds: &[i64]) -> Result<(), Error> {
        Ok(())
    }

    /// Does the last generation, whose first tree is the run's result. By default that is the
    /// [final selection](Context::final_selection) among the best of the last population.
    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let best = context.population.iter().take(8);
        context.final_selection(best.map(|one| one.tree().clone()).collect())
    }
}
