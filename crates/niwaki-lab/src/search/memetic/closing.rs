//! A run's last generation: chooses the result on fresh seeds, simplifies it, and scores the ladder.

use std::collections::HashSet;

use niwaki_bt::{Tree, Vocabulary};

use super::arena::{Arena, holds, is_beaten, lead, prefer_small, rank};
use super::ladder::Ladder;
use crate::search::Individual;
use crate::support::Error;
use crate::tools::edit::{Cut, cuts_of, live, rounded};

/// The most seeds that a tree plays in one part of this.
const MAX_SEEDS: usize = 1000;
/// The most rungs that are played again, and the most cuts that are tried for one.
const MAX_RUNGS: usize = 8;
/// How many terms are dropped at once, until that fails.
const STRIDE: usize = 4;

/// Returns the result and the runners-up, and replaces the ladder.
pub(super) fn close(
    arena: &mut Arena,
    finalists: Vec<Tree>,
    ladder: &mut Ladder,
) -> Result<Vec<Individual>, Error> {
    let field = arena.enter(finalists)?;
    let seeds = (arena.trainer.room() / 16).min(MAX_SEEDS);
    let winner = arena.contest(field, seeds)?.swap_remove(0);
    let steps = simplify(arena, winner.tree())?;

    // A chain of cuts can be lucky, so its end, middle and start meet again on other seeds.
    let mut field =
        arena.enter([steps.len() - 1, steps.len() / 2, 0].map(|at| steps[at].clone()))?;
    let seeds = arena.fresh((arena.trainer.room() / 5).clamp(1, MAX_SEEDS));
    arena.trainer.play(&mut field, &seeds)?;
    prefer_small(&mut field);

    let stride = ladder.0.len().div_ceil(MAX_RUNGS).max(1);
    let rungs = ladder
        .0
        .iter()
        .step_by(stride)
        .map(|rung| arena.read(&rung.tree));
    let mut rungs = rungs.collect::<Result<Vec<_>, _>>()?;
    rungs.extend(descend(arena, field[0].tree())?);
    let mut rungs = arena.enter(rungs)?;
    rungs.retain(|rung| field.iter().all(|one| one.tree() != rung.tree()));
    let shared = (arena.trainer.room() / 2 / rungs.len().max(1)).clamp(1, seeds.len());
    arena.trainer.play(&mut rungs, &seeds[..shared])?;
    // Those have played fewer seeds than the result, so luck must not put one of them above it.
    rungs.retain(|rung| lead(rung, &field[0]).0 < 0.0);
    *ladder = Ladder::default();
    for one in field.iter().chain(&rungs) {
        ladder.offer(one, field[0].fitness() + lead(one, &field[0]).0);
    }
    Ok(field)
}

fn apply(cut: &Cut, tree: &Tree, vocabulary: &Vocabulary) -> Option<Tree> {
    Some(rounded(
        &live(&cut.apply(tree, vocabulary)?, vocabulary),
        3,
        vocabulary,
    ))
}

/// Ever smaller trees, each the best of some cuts of the one before.
fn descend(arena: &mut Arena, tree: &Tree) -> Result<Vec<Tree>, Error> {
    let (vocabulary, kept) = (arena.generation.vocabulary, arena.trainer.room() / 2);
    let mut rungs: Vec<Tree> = Vec::new();
    while arena.trainer.room() > kept && rungs.len() < MAX_RUNGS {
        let tree = rungs.last().unwrap_or(tree);
        let cuts = cuts_of(tree, vocabulary).into_iter();
        let mut field = arena.enter(
            cuts.filter_map(|cut| apply(&cut, tree, vocabulary))
                .take(MAX_RUNGS),
        )?;
        arena.play(&mut field, (kept / MAX_RUNGS / MAX_RUNGS).clamp(2, 16))?;
        rank(&mut field);
        let Some(best) = field.first() else { break };
        rungs.push(best.tree().clone());
    }
    Ok(rungs)
}

/// `tree`, and each tree that it becomes by cuts or a rounding under which its score holds.
fn simplify(arena: &mut Arena, tree: &Tree) -> Result<Vec<Tree>, Error> {
    let vocabulary = arena.generation.vocabulary;
    let (room, cuts) = (arena.trainer.room(), cuts_of(tree, vocabulary).len());
    let kept = room * 2 / 5;
    let seeds = arena.fresh(((room - kept) / (3 + cuts / 3)).clamp(1, MAX_SEEDS));
    let mut standard = arena.enter([tree.clone()])?;
    arena.trainer.play(&mut standard, &seeds)?;
    let (standard, target) = (&standard[0], arena.generation.settings.target_score);
    let floor = if target.is_finite() {
        target.min(standard.fitness())
    } else {
        f64::MIN
    };

    let mut tried = HashSet::new();
    let mut keeps = |arena: &mut Arena, tree: &Tree| {
        if !tried.insert(tree.to_string()) {
            return Ok(false);
        }
        let (mut one, mut played) = (arena.enter([tree.clone()])?, 0);
        while played == 0 || played < seeds.len() && !is_beaten(&one[0], standard) {
            arena
                .trainer
                .play(&mut one, &seeds[played..(2 * played + 8).min(seeds.len())])?;
            played = one[0].scores.len();
        }
        Ok::<_, Error>(holds(&one[0], standard) && one[0].fitness() >= floor)
    };
    let (mut steps, mut best, mut next, mut stride) = (vec![tree.clone()], tree.clone(), 0, STRIDE);
    while arena.trainer.room() > kept + seeds.len() {
        let Some(is_term) = cuts_of(&best, vocabulary)
            .get(next)
            .map(|cut| matches!(cut, Cut::Simpler(..)))
        else {
            break;
        };
        let once = |tree: Tree, _| apply(cuts_of(&tree, vocabulary).get(next)?, &tree, vocabulary);
        match (0..if is_term { stride } else { 1 }).try_fold(best.clone(), once) {
            Some(cut) if keeps(arena, &cut)? => steps.push(cut),
            _ if is_term && stride > 1 => stride /= 2,
            _ => next += 1,
        }
        best = steps[steps.len() - 1].clone();
    }
    let rough = rounded(&best, 2, vocabulary);
    if rough != best && keeps(arena, &rough)? {
        steps.push(rough);
    }
    Ok(steps)
}
