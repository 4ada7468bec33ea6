//! Searches: ways to look for good trees.
//!
//! A run calls its [`Search`] once for each generation, with a [`Context`]. Through that the search
//! has trees played, sees the [`Budget`] that is left, races candidates on fresh seeds, and offers
//! trees to the [`HallOfFame`]. The run owns the limits, the tests and the checkpoints, and knows a
//! search only by what the trait declares.
//!
//! The built-in searches are clients of the same interface: `genetic` has the papers' genetic
//! algorithm and random search, and `memetic` has the memetic search, which draws on
//! `planning` and `rules` in a game of measures. `imitation` fits first trees to a teacher.
//! `map_elites` makes a [`Cast`]. With [`Aim`]s, the scores that a search sees have penalties taken off.
//!
//! This search races random trees against its best so far:
//!
//! ```
//! use niwaki_lab::Error;
//! use niwaki_lab::search::{Context, Individual, Search, register_search};
//!
//! #[derive(Default, serde::Serialize, serde::Deserialize)]
//! struct Racing;
//!
//! impl Search for Racing {
//!     const NAME: &str = "racing";
//!     const FINAL_SHARE: f64 = 0.1;
//!
//!     fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
//!         let mut candidates = vec![context.population[0].unscored()];
//!         candidates.extend(context.successive_halving(context.random_population()?, 2, 3)?);
//!         let candidates = candidates.iter().map(Individual::unscored).collect();
//!         let ranked = context.race(candidates, 64)?;
//!         context.hall_of_fame.offer_all(&ranked);
//!         Ok(ranked)
//!     }
//! }
//!
//! register_search::<Racing>();
//! ```

mod aims;
mod budget;
mod cast;
mod context;
mod equivalence;
mod final_selection;
mod genetic;
mod hall_of_fame;
mod horizon;
mod imitation;
mod individual;
mod map_elites;
mod memetic;
mod objectives;
mod planning;
mod progress;
mod racing;
mod registry;
mod requirements;
mod rules;

use niwaki_ge::Random;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use aims::Aims;
pub use aims::{Aim, AimResult};
pub use budget::Budget;
pub(crate) use budget::Limits;
pub use cast::{Axis, Cast, Character};
pub use context::Context;
pub use hall_of_fame::{HallOfFame, HallOfFameEntry};
pub(crate) use imitation::{BestGiven, FirstGiven, Fitted, Fitting, SizeLimits, learn};
pub use individual::Individual;
pub(crate) use individual::{Mapper, SavedIndividual, SelectionData, random_population};
pub(crate) use map_elites::MapElites;
pub(crate) use memetic::{Memetic, RandomRacing, best_random_trees};
pub(crate) use objectives::Objectives;
pub use objectives::Tradeoff;
pub(crate) use progress::FinishRequest;
pub use progress::Progress;
pub(crate) use racing::Difference;
pub(crate) use registry::SearchType;
pub use registry::{added_settings, register_search};
pub(crate) use requirements::{check_new_run, ignored_settings};

use crate::settings::{Setting, Settings};
use crate::support::{Error, SettingsError};

/// One of the items, of which there must be some.
fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.below(items.len())]
}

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
