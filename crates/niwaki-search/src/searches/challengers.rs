//! Chooses the few of a turn's trees that race the incumbent.

use niwaki_bt::Tree;
use niwaki_support::Error;
use niwaki_support::statistics::mean;

use super::elite::ELITE_SIZE;
use crate::emitters::{AnyEmitter, Proposer, Turn};
use crate::individual::{Individual, trees};
use crate::selection::{COMBINATIONS, by_promise, combine};

/// The share of a turn's evaluations that combinations have.
const COMBINING_SHARE: f64 = 0.5;
/// The most edits that are combined, and the most that those are chosen from.
const COMBINED_EDITS: usize = 16;
const MAX_COMPARED_EDITS: usize = 128;

/// The best few of the proposed trees and, if they are edits, combinations of the best.
pub(super) fn best_of(
    proposed: Vec<Tree>,
    emitter: &mut dyn AnyEmitter,
    turn: &mut Turn,
) -> Result<Vec<Tree>, Error> {
    let mut candidates = turn.context.individuals(proposed)?;
    if turn.screening_rounds() > 0 {
        candidates = turn
            .context
            .screened(candidates, COMBINED_EDITS, &mut turn.random)?;
    }
    if candidates.len() <= ELITE_SIZE {
        return Ok(trees(&candidates));
    }
    let seeds = turn.first_seeds(candidates.len());
    let rounds = (COMBINING_SHARE * turn.evaluations as f64) as usize / COMBINATIONS;
    let combines = turn.are_edits && rounds >= 2;
    let survivors = match combines {
        true => MAX_COMPARED_EDITS.min(2 + rounds),
        false => ELITE_SIZE,
    };
    let mut ranked = turn
        .context
        .successive_halving(candidates, seeds, survivors)?;
    if ranked.len() > COMBINED_EDITS {
        ranked = most_promising(&ranked, rounds, turn)?;
    }
    emitter.tell(&ranked);
    // The best may last far longer than the turn was sized for.
    let budget = &mut turn.context.budget;
    budget.steps_per_evaluation = budget
        .steps_per_evaluation
        .max(mean(&ranked[0].lengths).unwrap_or(0.0));
    let mut best = trees(&ranked);
    if combines {
        let (proposer, incumbent) = (Proposer::new(turn.context), &turn.elite[0]);
        let fits = |tree: &Tree| proposer.fits(tree, incumbent);
        let combined = combine(
            turn.context,
            incumbent,
            &best,
            rounds,
            &fits,
            &mut turn.random,
        )?;
        best.splice(
            1..,
            combined
                .iter()
                .filter_map(|it| proposer.tidied(it, incumbent)),
        );
    }
    Ok(best)
}

/// The edits that are worth combining, by an experiment on up to so many `seeds`. Further halving would drop most small gains by
/// luck. The first few of `ranked` stay first, since a ranking is sure where there is little luck.
fn most_promising(
    ranked: &[Individual],
    seeds: usize,
    turn: &mut Turn,
) -> Result<Vec<Individual>, Error> {
    let seeds = seeds.min(2 * (ranked.len() - COMBINED_EDITS));
    let (incumbent, edited) = (&turn.elite[0], trees(ranked));
    let order = by_promise(turn.context, incumbent, &edited, seeds, &mut turn.random)?;
    let chosen = (0..ELITE_SIZE).chain(order.into_iter().filter(|&it| it >= ELITE_SIZE));
    Ok(chosen
        .take(COMBINED_EDITS)
        .map(|it| ranked[it].clone())
        .collect())
}
