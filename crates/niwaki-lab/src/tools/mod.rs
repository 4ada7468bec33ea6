//! Tools that work on one tree or grammar, with no search.
//!
//! `check` finds faults in a grammar, and `explain` tells what each block of a tree does in play.
//! `edit` has the changes to trees that searches use too. `simplify` applies those that make a tree
//! smaller while a caller's test passes, and `prune` is that with a test on fixed seeds.
//! `usage` tells which parts play has tested, and `comparison` whether one tree may replace another.
//! `tournament` plays trees against each other. `recording` reads and writes recorded play, and
//! `examples` compares a tree with a teacher's choices. `losses` tells why a tree loses, and `verdict` how it
//! does against another tree or a `bound`.

mod bound;
mod check;
mod comparison;
pub(crate) mod edit;
pub(crate) mod examples;
mod explain;
mod losses;
mod prune;
mod recording;
pub(crate) mod simplify;
mod tournament;
pub(crate) mod usage;
mod verdict;

pub use bound::Bound;
pub use check::check_grammar;
pub use comparison::Comparison;
pub(crate) use comparison::FreshSeeds;
pub use edit::is_game_of_measures;
pub use explain::{Block, Explanation, Share, explain, json_number};
pub use losses::{Loss, LossCause, LossGroup, Losses, losses};
pub(crate) use prune::Pruning;
pub use prune::{PRUNING_TRIALS, Pruned, prune};
pub use recording::{Recording, RecordingFiles, record};
pub use tournament::{Estimate, Standing, tournament};
pub use verdict::{Difference, Verdict, compare, require};
