//! Finds out which of several edits help, by playing random combinations of them.
//!
//! In a chaotic game any change adds about as much luck to a score as many do. So a factorial
//! experiment, which regresses the score on the presence of each edit, learns about every edit from
//! every episode, where a race learns about one.

use std::ops::Range;

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_ge::Random;
use niwaki_support::Error;

use crate::context::Context;
use crate::edit::differing;
use crate::individual::Individual;

/// How many combinations play each seed.
pub(crate) const COMBINATIONS: usize = 16;

/// Returns the incumbent with the edits that seem to help, and with those that surely do.
pub(crate) fn combine(
    context: &mut Context,
    incumbent: &Tree,
    edited: &[Tree],
    seeds: usize,
    fits: &dyn Fn(&Tree) -> bool,
    random: &mut Random,
) -> Result<Vec<Tree>, Error> {
    let mut experiment = FactorialExperiment::new(incumbent, edited, fits);
    for _ in 0..seeds {
        if context.budget().is_spent() {
            break;
        }
        let (trees, designs): (Vec<_>, Vec<_>) = experiment.ask(random).into_iter().unzip();
        let candidates = trees.into_iter().map(|tree| context.individual(tree));
        let mut candidates = candidates.collect::<Result<Vec<_>, _>>()?;
        context.play_fresh(&mut candidates, 1)?;
        let scores: Vec<_> = candidates.iter().map(Individual::guide).collect();
        experiment.tell(&designs, &scores);
    }
    let mut found = Vec::from([1.0, 2.0].map(|least| experiment.with_evidence(least)));
    // A root that has become reactive, or plain, changes no block, and so competes on its own.
    let has_other_root = |tree: &&Tree| tree.blocks() == incumbent.blocks() && *tree != incumbent;
    found.extend(edited.iter().find(has_other_root).cloned());
    Ok(found)
}

/// The blocks that an edit puts in place of some of the incumbent's, and what is known of it.
struct Patch<'a> {
    replaces: Range<usize>,
    blocks: &'a [Node],
    /// The sums of products and of squares, for the regression of the score on its presence.
    products: f64,
    squares: f64,
}

impl<'a> Patch<'a> {
    fn between(old: &[Node], new: &'a [Node]) -> Self {
        let [replaces, inserted] = differing(old, new);
        Self {
            replaces,
            blocks: &new[inserted],
            products: 0.0,
            squares: 0.0,
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        other.replaces.start < self.replaces.end && self.replaces.start < other.replaces.end
    }
}

/// The indices of the patches that one combination has.
type Design = Vec<usize>;

struct FactorialExperiment<'a> {
    incumbent: &'a Tree,
    patches: Vec<Patch<'a>>,
    /// Whether a tree is within the limits on size.
    fits: &'a dyn Fn(&Tree) -> bool,
    /// The indices of the patches, as they were last shuffled.
    order: Vec<usize>,
    /// The mean variance of the scores on one seed.
    variance: f64,
    seeds: usize,
}

impl<'a> FactorialExperiment<'a> {
    fn new(incumbent: &'a Tree, edited: &'a [Tree], fits: &'a dyn Fn(&Tree) -> bool) -> Self {
        let old = incumbent.blocks();
        let changed = edited.iter().map(Tree::blocks).filter(|&new| new != old);
        let patches: Vec<_> = changed.map(|new| Patch::between(old, new)).collect();
        Self {
            order: (0..patches.len()).collect(),
            incumbent,
            patches,
            fits,
            variance: 0.0,
            seeds: 0,
        }
    }

    /// The estimated effect of a patch, in standard errors.
    fn z_score(&self, patch: usize) -> f64 {
        let Patch {
            products, squares, ..
        } = self.patches[patch];
        let z = products / (self.variance * squares).sqrt();
        if z.is_finite() { z } else { 0.0 }
    }

    /// The combinations to play on the next seed. The more an edit seems to help, the more have it.
    fn ask(&mut self, random: &mut Random) -> Vec<(Tree, Design)> {
        let mut combinations = Vec::new();
        for _ in 0..COMBINATIONS {
            random.shuffle(&mut self.order);
            let chance = |patch| (0.4 + 0.17 * self.z_score(patch)).min(0.85);
            let wanted = self.order.iter().copied();
            combinations.push(self.combined(wanted.filter(|&patch| random.chance(chance(patch)))));
        }
        combinations
    }

    /// Takes the scores of the combinations on one seed.
    fn tell(&mut self, designs: &[Design], scores: &[f64]) {
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let residuals: Vec<_> = scores.iter().map(|score| score - mean).collect();
        let variance = residuals.iter().map(|it| it * it).sum::<f64>() / (count - 1.0);
        self.seeds += 1;
        self.variance += (variance - self.variance) / self.seeds as f64;
        for (index, patch) in self.patches.iter_mut().enumerate() {
            let with_patch = designs
                .iter()
                .zip(&residuals)
                .filter(|(it, _)| it.contains(&index));
            let uses = with_patch.clone().count() as f64;
            patch.products += with_patch.map(|(_, residual)| residual).sum::<f64>();
            patch.squares += uses * (1.0 - uses / count);
        }
    }

    /// The incumbent with the patches whose z-score is above `least`, the best first where they
    /// conflict. One that makes the tree smaller needs a standard error less.
    fn with_evidence(&self, least: f64) -> Tree {
        let mut order = self.order.clone();
        order.sort_by(|&a, &b| self.z_score(b).total_cmp(&self.z_score(a)));
        order.retain(|&index| {
            let Patch {
                replaces, blocks, ..
            } = &self.patches[index];
            let size = |blocks: &[Node]| blocks.iter().map(Node::size).sum::<usize>();
            let is_smaller = size(blocks) < size(&self.incumbent.blocks()[replaces.clone()]);
            self.z_score(index) > least - f64::from(is_smaller)
        });
        self.combined(order).0
    }

    /// The incumbent with as many of the `wanted` patches as go together, earlier ones first.
    fn combined(&self, wanted: impl IntoIterator<Item = usize>) -> (Tree, Design) {
        let (patches, mut tree, mut taken) = (&self.patches, self.incumbent.clone(), Design::new());
        for new in wanted {
            if taken
                .iter()
                .any(|&other| patches[other].overlaps(&patches[new]))
            {
                continue;
            }
            let mut design = [&taken[..], &[new]].concat();
            design.sort_by_key(|&at| (patches[at].replaces.start, patches[at].replaces.end, at));
            let mut blocks = self.incumbent.blocks().to_vec();
            for patch in design.iter().rev().map(|&at| &patches[at]) {
                blocks.splice(patch.replaces.clone(), patch.blocks.iter().cloned());
            }
            let patched = self.incumbent.with_blocks(blocks);
            if (self.fits)(&patched) {
                (tree, taken) = (patched, design);
            }
        }
        (tree, taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chance::normal;

    fn tree(blocks: &str) -> Tree {
        Node::Selector(blocks.split(' ').map(Node::named).collect()).into()
    }

    #[test]
    fn it_keeps_the_edits_that_help_though_luck_is_larger_than_their_effects() {
        let incumbent = tree("A B C D");
        let edited = ["Good B C D", "A Bad C D", "A B Good D", "A B C Bad"].map(tree);
        let mut experiment = FactorialExperiment::new(&incumbent, &edited, &|_| true);
        let random = &mut Random::new(1, 0);
        for _ in 0..32 {
            let (trees, designs): (Vec<_>, Vec<_>) = experiment.ask(random).into_iter().unzip();
            let difficulty = 100.0 * normal(random);
            let mut score = |tree: &Tree| {
                let count = |name| tree.to_string().matches(name).count() as f64;
                count("Good") - count("Bad") + difficulty + 3.0 * normal(random)
            };
            let scores: Vec<_> = trees.iter().map(&mut score).collect();
            experiment.tell(&designs, &scores);
        }
        assert_eq!(experiment.with_evidence(2.0), tree("Good B Good D"));
    }

    #[test]
    fn edits_of_one_block_are_not_combined() {
        let (incumbent, edited) = (tree("A B"), ["X B", "Y B", "A Z"].map(tree));
        let experiment = FactorialExperiment::new(&incumbent, &edited, &|_| true);
        assert_eq!(experiment.combined([1, 0, 2]), (tree("Y Z"), vec![1, 2]));
    }
}
