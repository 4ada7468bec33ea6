//! Random edits of the best trees.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::mutation::Mutator;
use super::proposer::{Proposer, Sieve};
use super::turn::Turn;
use crate::context::Context;
use crate::fit::{DRAWS, VisitedStates};
use crate::settings::Change;

/// How often a mutant has a second mutation.
const DOUBLE_SHARE: f64 = 0.2;

#[derive(Serialize, Deserialize)]
pub(crate) struct RandomEdits {}

impl Emitter for RandomEdits {
    const NAME: &str = "random-edits";
    const EDITS: bool = true;

    fn new(_: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Some(Self {}))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let tunes_better =
            Proposer::new(context).suits_sums() || context.settings.change == Change::Numbers;
        incumbent.map_or(0.0, |_| if tunes_better { 1.0 } else { 2.0 })
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let visited = turn.visited()?;
        mutants(
            &turn.elite,
            turn.candidates(),
            visited.as_ref(),
            turn.context,
            &mut turn.random,
        )
    }
}

/// Up to `count` mutants of the first of `elite`, whose others lend it blocks. New parts come from the `visited`
/// states if there are any, and else from random trees.
pub(crate) fn mutants(
    elite: &[Tree],
    count: usize,
    visited: Option<&VisitedStates>,
    context: &mut Context,
    random: &mut Random,
) -> Result<Vec<Tree>, Error> {
    let (proposer, parent) = (Proposer::new(context), &elite[0]);
    let donors = match visited {
        Some(_) => Vec::new(),
        None => proposer.random_trees(
            context,
            4 * count,
            proposer.linear.as_ref().map(|it| (it, false)),
            random,
        )?,
    };
    let mutator = Mutator {
        vocabulary: proposer.vocabulary,
        settings: proposer.settings,
        donors: &donors,
        elite,
        visited,
    };
    let mut sieve = Sieve::new(visited, &elite[..1]);
    let draw = |_| {
        let once = mutator.mutate(parent, random)?;
        let tree = if visited.is_some() && random.chance(DOUBLE_SHARE) {
            mutator.mutate(&once, random)?
        } else {
            once
        };
        proposer.tidied(&tree, parent)
    };
    let mutants = (0..DRAWS * count)
        .filter_map(draw)
        .filter(|it| sieve.passes(it))
        .take(count)
        .collect();
    context.work += sieve.work();
    Ok(mutants)
}
