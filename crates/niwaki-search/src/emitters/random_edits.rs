//! Random edits of the best trees.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::mutation::Mutator;
use super::proposer::{Proposer, Sieve};
use super::state_mutation::StateMutation;

use super::turn::Turn;
use crate::chance::{choose, pick};
use crate::context::Context;
use crate::edit::{complexity, count_extra_terms};
use crate::fit::{DRAWS, VisitedStates};
use crate::settings::Change;

/// How often a mutant has a second mutation.
const DOUBLE_SHARE: f64 = 0.2;

/// A threshold on real numbers has to be nearly right to help at all, so four more of these are drawn for each other edit.
const THRESHOLD_EDITS: [StateMutation; 6] = [
    StateMutation::InsertRule,
    StateMutation::MoveNumber,
    StateMutation::SwapMeasure,
    StateMutation::SubtractMeasure,
    StateMutation::SplitBlock,
    StateMutation::SplitBlock,
];

/// A tree with more terms than these, beyond two in each comparison, is one of sums and not of thresholds.
const MAX_EXTRA_TERMS: usize = 2;

/// Whether a tree chooses among actions by plain thresholds on real numbers.
fn favours_thresholds(tree: &Tree, context: &Context) -> bool {
    let proposer = Proposer::new(context);
    proposer.suits_sums()
        && proposer.actions.len() > 1
        && count_extra_terms(tree) <= MAX_EXTRA_TERMS
}

/// In every other turn, a smaller tree of the hall of fame, if one is of thresholds. The incumbent's further rules and terms
/// may only patch a fault, and then hide the gain of the edit that would mend it.
fn smaller_parent(
    incumbent: &Tree,
    context: &Context,
    random: &mut Random,
) -> Result<Option<Tree>, Error> {
    let mut smaller = Vec::new();
    for entry in context.hall_of_fame.entries() {
        if context.settings.restarts && (2..complexity(incumbent)).contains(&entry.size) {
            smaller.push(context.parse(&entry.tree)?);
        }
    }
    let parent = choose(
        smaller
            .into_iter()
            .filter(|it| favours_thresholds(it, context)),
        random,
    );
    Ok(parent.filter(|_| random.chance(0.5)))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RandomEdits {}

impl Emitter for RandomEdits {
    const NAME: &str = "random-edits";

    fn new(_: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Some(Self {}))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let (proposer, Some(incumbent)) = (Proposer::new(context), incumbent) else {
            return 0.0;
        };
        match proposer.suits_sums() {
            true if favours_thresholds(incumbent, context) => 6.0,

            false if context.settings.change == Change::All => 2.0,
            _ => 1.0,
        }
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (visited, count, proposer) = (
            turn.visited()?,
            turn.candidates(),
            Proposer::new(turn.context),
        );
        let (mut parents, random) = (turn.elite.clone(), &mut turn.random);
        let smaller = smaller_parent(&parents[0], turn.context, random)?;
        turn.are_edits = smaller.is_none();
        parents.splice(..0, smaller);
        let parent = &parents[0];
        let mut trees = mutants(&parents, count, visited.as_ref(), turn.context, random)?;
        if let Some(visited) = visited.filter(|_| favours_thresholds(parent, turn.context)) {
            let mut sieve = Sieve::new(Some(&visited), &parents[..1]);
            let edit = |_| {
                proposer.tidied(
                    &pick(&THRESHOLD_EDITS, random).apply(parent, &visited, random)?,
                    parent,
                )
            };
            trees.extend(
                (0..DRAWS * count)
                    .filter_map(edit)
                    .filter(|it| sieve.passes(it))
                    .take(4 * count),
            );
            turn.context.work += sieve.work();
        }
        Ok(trees)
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
        has_handicaps: context.makes_characters(),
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
