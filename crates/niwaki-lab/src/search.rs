//! Searches: ways to look for good trees.
//!
//! To add one, implement [`Search`]. To add a way of proposing trees to the default search, implement [`Emitter`].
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

pub use niwaki_search::{
    Aim, AimResult, Axis, Budget, Cast, Character, Context, Emitter, HallOfFame, HallOfFameEntry,
    Individual, Progress, Search, Tradeoff, Turn, added_settings, register_emitter,
    register_search,
};
