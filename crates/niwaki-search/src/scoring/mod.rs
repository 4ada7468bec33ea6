//! Which episodes a seed stands for, and the `traits` that say how a tree plays them.

mod traits;

use std::ops::Range;

use niwaki_play::Episode;
use niwaki_support::Error;

pub use traits::{
    Observations, Trait, free_names, known, known_mean, play_with_traits, renew_traits,
};

/// Every case of every seed, seed by seed.
pub fn episodes(seeds: &[i64], cases: Range<usize>) -> Result<Vec<Episode>, Error> {
    if seeds.is_empty() || cases.is_empty() {
        return Err(Error::Input("there are no episodes to play".to_owned()));
    }
    let of_seed = |&seed| cases.clone().map(move |case| Episode { seed, case });
    Ok(seeds.iter().flat_map(of_seed).collect())
}
