//! Tools that work on one tree or grammar, with no search.
//!
//! `check` finds faults in a grammar, and `explain` tells what each block of a tree does in play. `prune` makes a tree
//! smaller for as long as its score on fixed seeds holds. `usage` tells which parts play has tested, and `comparison` whether one
//! tree may replace another. `tournament` plays trees against each other, and `recording` reads and writes recorded play.
//! `losses` tells why a tree loses, and `verdict` how it does against another tree or a `bound`.

mod bound;
mod check;
mod comparison;
mod explain;
mod losses;
mod prune;
mod recording;
mod tournament;
pub(crate) mod usage;
mod verdict;

pub use bound::Bound;
pub use check::check_grammar;
pub use comparison::Comparison;
pub(crate) use comparison::FreshSeeds;
pub use explain::{Block, Explanation, Share, explain, json_number};
pub use losses::{Loss, LossCause, LossGroup, Losses, losses};
pub(crate) use prune::Pruning;
pub use prune::{PRUNING_TRIALS, Pruned, prune};
pub use recording::{Recording, RecordingFiles, record};
pub use tournament::{Standing, tournament};
pub use verdict::{Difference, Verdict, compare, require};
