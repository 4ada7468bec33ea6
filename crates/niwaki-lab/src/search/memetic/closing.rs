//! A run's last generation: chooses the result on fresh seeds, simplifies it, and scores the ladder.

use std::collections::HashSet;

use niwaki_bt::Tree;

use super::arena::{Arena, holds, is_beaten, prefer_small};
use super::ladder::Ladder;
use crate::edit::{cuts_of, rounded};
use crate::{Error, Individual};

/// The most seeds that a tree plays in one part of this.
const MAX_SEEDS: usize = 500;
/// The most rungs that are played again.
const MAX_RUNGS: usize = 8;

/// Returns the result and the runners-up, and replaces the ladder.
pub(super) fn close(
    arena: &mut Arena,
    finalists: Vec<Tree>,
    ladder: &mut Ladder,
) -> Result<Vec<Individual>, Error> {
    let field = arena.enter(finalists)?;
    let seeds = (arena.trainer.room() / 4 / field.len()).min(MAX_SEEDS);
    let winner = arena.contest(field, seeds)?.swap_remove(0);
    let steps = simplify(arena, winner.tree(), ladder)?;

    // A chain of cuts can be lucky, so its end, middle and start meet again on other seeds.
    let mut field = arena.enter([steps.len() - 1, steps.len() / 2, 0].map(|at| steps[at].clone()))?;
    let seeds = arena.fresh((arena.trainer.room() / 6).clamp(1, MAX_SEEDS));
    arena.trainer.play(&mut field, &seeds)?;
    prefer_small(&mut field);

    let stride = ladder.0.len().div_ceil(MAX_RUNGS).max(1);
    let rungs = ladder.0.iter().step_by(stride).map(|rung| arena.read(&rung.tree));
    let mut rungs = arena.enter(rungs.collect::<Result<Vec<_>, _>>()?)?;
    rungs.retain(|rung| field.iter().all(|one| one.tree() != rung.tree()));
    let shared = (arena.trainer.room() / rungs.len().max(1)).clamp(1, seeds.len());
    arena.trainer.play(&mut rungs, &seeds[..shared])?;
    *ladder = Ladder::default();
    let result = field[0].clone();
    for one in field.iter().chain(&rungs) {
        ladder.offer(one, result.fitness() + super::arena::lead(one, &result).0);
    }
    Ok(field)
}

/// `tree`, and each tree that it becomes by a cut or a rounding under which its score holds.
fn simplify(arena: &mut Arena, tree: &Tree, ladder: &mut Ladder) -> Result<Vec<Tree>, Error> {
    let vocabulary = arena.generation.vocabulary;
    let (room, cuts) = (arena.trainer.room(), cuts_of(tree, vocabulary).len());
    let kept = room / 3;
    let seeds = arena.fresh(((room - kept) / (2 + cuts / 2)).clamp(1, MAX_SEEDS));
    let mut standard = arena.enter([tree.clone()])?;
    arena.trainer.play(&mut standard, &seeds)?;
    let (standard, target) = (&standard[0], arena.generation.settings.target_score);
    let floor = target.unwrap_or(f64::MIN).min(standard.fitness());

    let mut tried = HashSet::new();
    let mut keeps = |arena: &mut Arena, tree: &Tree| {
        if !tried.insert(tree.to_string()) {
            return Ok(false);
        }
        let mut one = arena.enter([tree.clone()])?;
        while one[0].scores.len() < seeds.len() && (one[0].scores.len() < 4 || !is_beaten(&one[0], standard)) {
            let played = one[0].scores.len();
            arena.trainer.play(&mut one, &seeds[played..(2 * played + 8).min(seeds.len())])?;
        }
        ladder.offer(&one[0], standard.fitness() + super::arena::lead(&one[0], standard).0);
        Ok::<_, Error>(holds(&one[0], standard) && one[0].fitness() >= floor)
    };
    let (mut steps, mut best, mut next) = (vec![tree.clone()], tree.clone(), 0);
    while arena.trainer.room() > kept + 2 * seeds.len() {
        let Some(cut) = cuts_of(&best, vocabulary).into_iter().nth(next) else {
            break;
        };
        match cut.apply(&best, vocabulary).map(|cut| rounded(&cut, 3, vocabulary)) {
            Some(cut) if keeps(arena, &cut)? => steps.push(cut),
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
