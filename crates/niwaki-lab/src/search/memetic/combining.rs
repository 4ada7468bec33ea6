//! Finds out which of several edits help, by playing random combinations of them.
//!
//! In a chaotic game any change adds about as much luck to a score as many do. So a factorial
//! experiment learns about every edit from every episode, where a race learns about one.

use std::ops::Range;

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;

use super::arena::Arena;
use crate::search::Individual;
use crate::support::Error;

/// How many combinations play each seed.
const BROOD: usize = 24;

/// The blocks that an edit puts in place of some of the incumbent's, and what is known of it.
struct Patch<'a> {
    place: Range<usize>,
    blocks: &'a [Node],
    /// The sums of products and of squares, for the regression of the score on its presence.
    products: f64,
    squares: f64,
}

impl<'a> Patch<'a> {
    fn between(old: &[Node], new: &'a [Node]) -> Self {
        let front = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let back = old[front..].iter().rev().zip(new[front..].iter().rev());
        let back = back.take_while(|(a, b)| a == b).count();
        let (place, blocks) = (front..old.len() - back, &new[front..new.len() - back]);
        Self {
            place,
            blocks,
            products: 0.0,
            squares: 0.0,
        }
    }

    /// Its effect in standard errors, where a score's luck has that `variance`.
    fn evidence(&self, variance: f64) -> f64 {
        Some(self.products / (variance * self.squares).sqrt())
            .filter(|it| it.is_finite())
            .unwrap_or(0.0)
    }
}

/// The incumbent with as many of `patches` as go together, earlier ones first, and which those are.
fn combined(
    incumbent: &Tree,
    patches: &[Patch],
    wanted: impl IntoIterator<Item = usize>,
    fits: impl Fn(&Tree) -> bool,
) -> (Tree, Vec<usize>) {
    let (mut tree, mut taken) = (incumbent.clone(), Vec::new());
    for new in wanted {
        let own = &patches[new].place;
        let overlaps = |&other: &usize| {
            patches[other].place.start < own.end && own.start < patches[other].place.end
        };
        if taken.iter().any(overlaps) {
            continue;
        }
        let mut all = [&taken[..], &[new]].concat();
        all.sort_by_key(|&at| (patches[at].place.start, patches[at].place.end, at));
        let mut blocks = incumbent.blocks().to_vec();
        for patch in all.iter().rev().map(|&at| &patches[at]) {
            blocks.splice(patch.place.clone(), patch.blocks.iter().cloned());
        }
        let patched = incumbent.with_blocks(blocks);
        if fits(&patched) {
            (tree, taken) = (patched, all);
        }
    }
    (tree, taken)
}

/// Returns the incumbent with the edits that seem to help, and with those that surely do. The more
/// an edit seems to, the more often it is tried.
pub(super) fn combine(
    arena: &mut Arena,
    incumbent: &Tree,
    edited: &[Tree],
    seeds: usize,
    fits: impl Fn(&Tree) -> bool + Copy,
    random: &mut Random,
) -> Result<Vec<Tree>, Error> {
    let patch = |tree| Patch::between(incumbent.blocks(), Tree::blocks(tree));
    // A root that has become reactive, or plain, is no patch, and competes on its own.
    let is_patch = |tree: &Tree| tree.blocks() != incumbent.blocks();
    let twin = edited
        .iter()
        .find(|&tree| !is_patch(tree) && tree != incumbent);
    let mut patches: Vec<_> = edited
        .iter()
        .filter(|&tree| is_patch(tree))
        .map(patch)
        .collect();
    let (mut order, mut variance) = (Vec::from_iter(0..patches.len()), 0.0);
    for seed in 0..seeds {
        if arena.trainer.is_closing_due() {
            break;
        }
        let (mut field, mut designs) = (Vec::new(), Vec::new());
        for _ in 0..BROOD {
            random.shuffle(&mut order);
            let chance = |at: usize| (0.4 + 0.17 * patches[at].evidence(variance)).min(0.85);
            let wanted = order
                .iter()
                .copied()
                .filter(|&at| random.chance(chance(at)));
            let (tree, taken) = combined(incumbent, &patches, wanted, fits);
            field.push(arena.generation.individual(tree)?);
            designs.push(taken);
        }
        arena.play(&mut field, 1)?;
        let level = field.iter().map(Individual::fitness).sum::<f64>() / BROOD as f64;
        let leads: Vec<_> = field.iter().map(|one| one.fitness() - level).collect();
        let spread = leads.iter().map(|lead| lead * lead).sum::<f64>() / (BROOD - 1) as f64;
        variance += (spread - variance) / (seed + 1) as f64;
        for (at, patch) in patches.iter_mut().enumerate() {
            let with = || {
                designs
                    .iter()
                    .zip(&leads)
                    .filter(|(taken, _)| taken.contains(&at))
            };
            let count = with().count() as f64;
            patch.products += with().map(|(_, lead)| lead).sum::<f64>();
            patch.squares += count * (1.0 - count / BROOD as f64);
        }
    }
    order.sort_by(|&a, &b| {
        patches[b]
            .evidence(variance)
            .total_cmp(&patches[a].evidence(variance))
    });
    let with_evidence = |least: f64| {
        // An edit that makes the tree smaller has less to prove.
        let is_shown = |&at: &usize| {
            let Patch { place, blocks, .. } = &patches[at];
            let size = |blocks: &[Node]| blocks.iter().map(Node::size).sum::<usize>();
            let is_smaller = size(blocks) < size(&incumbent.blocks()[place.clone()]);
            patches[at].evidence(variance) > least - f64::from(is_smaller)
        };
        combined(
            incumbent,
            &patches,
            order.iter().copied().filter(is_shown),
            fits,
        )
        .0
    };
    Ok([1.0, 2.0]
        .map(with_evidence)
        .into_iter()
        .chain(twin.cloned())
        .collect())
}
