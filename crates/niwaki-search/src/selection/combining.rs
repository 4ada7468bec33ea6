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
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::effects::Effects;
use crate::chance::normal;
use crate::context::Context;
use crate::individual::Individual;

/// How many combinations play each seed.
pub(crate) const COMBINATIONS: usize = 16;
/// The most edits that a combination has on average. With more, the harm of some would hide what the others do.
const EDITS_AT_ONCE: usize = 6;
/// A fit costs the cube of the number of edits, so one more seed is played between fits for each so many.
const EDITS_PER_SEED: usize = 24;
/// What an edit's rank counts for when edits are drawn: so many standard errors for each time that the rank is halved.
const RANK_WEIGHT: f64 = 0.2;

/// The indices of the `edited` trees, in the order of the evidence that their edits help. They come ranked by other means.
///
/// An edit can seem to help by making up for the harm of others, so this only tells which are worth [combining](combine).
pub(crate) fn by_promise(
    context: &mut Context,
    incumbent: &Tree,
    edited: &[Tree],
    seeds: usize,
    random: &mut Random,
) -> Result<Vec<usize>, Error> {
    let mut experiment = FactorialExperiment::new(incumbent, edited);
    experiment.run(context, seeds, random)?;
    Ok(experiment.ranking())
}

/// Returns the incumbent with the edits that seem to help, and with those that surely do.
pub(crate) fn combine(
    context: &mut Context,
    incumbent: &Tree,
    edited: &[Tree],
    seeds: usize,
    fits: &dyn Fn(&Tree) -> bool,
    random: &mut Random,
) -> Result<Vec<Tree>, Error> {
    let mut experiment = FactorialExperiment::new(incumbent, edited);
    experiment.run(context, seeds, random)?;
    let mut found = Vec::from([1.0, 2.0].map(|least| experiment.with_evidence(least, fits)));
    // A root that has become reactive, or plain, changes no block, and so competes on its own.
    let has_other_root = |tree: &&Tree| tree.blocks() == incumbent.blocks() && *tree != incumbent;
    found.extend(edited.iter().find(has_other_root).cloned());
    Ok(found)
}

/// The blocks that an edit puts in place of some of the incumbent's.
struct Patch<'a> {
    /// Each stretch of the incumbent's blocks that changes, with what it becomes. Moving a block changes two.
    hunks: Vec<(Range<usize>, &'a [Node])>,
}

impl<'a> Patch<'a> {
    fn between(old: &[Node], new: &'a [Node]) -> Self {
        let texts = |blocks: &[Node]| Vec::from_iter(blocks.iter().map(Node::to_string));
        let hunks = capture_diff_slices(Algorithm::Myers, &texts(old), &texts(new))
            .into_iter()
            .map(|it| it.as_tag_tuple())
            .filter(|it| it.0 != DiffTag::Equal)
            .map(|(_, replaced, inserted)| (replaced, &new[inserted]));
        Self {
            hunks: hunks.collect(),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let meets = |own: &Range<usize>| {
            let mut others = other.hunks.iter();
            others.any(|(it, _)| it.start < own.end && own.start < it.end)
        };
        self.hunks.iter().any(|it| meets(&it.0))
    }
}

/// The indices of the patches that one combination has.
type Design = Vec<usize>;

struct FactorialExperiment<'a> {
    incumbent: &'a Tree,
    patches: Vec<Patch<'a>>,
    effects: Effects,
}

impl<'a> FactorialExperiment<'a> {
    fn new(incumbent: &'a Tree, edited: &'a [Tree]) -> Self {
        let patch = |it: &'a Tree| Patch::between(incumbent.blocks(), it.blocks());
        let patches = Vec::from_iter(edited.iter().map(patch));
        Self {
            incumbent,
            effects: Effects::new(patches.len()),
            patches,
        }
    }

    /// Plays combinations on so many fresh seeds.
    fn run(
        &mut self,
        context: &mut Context,
        seeds: usize,
        random: &mut Random,
    ) -> Result<(), Error> {
        let at_once = (context.budget().widened(1, 4 * COMBINATIONS))
            .max(self.patches.len() / EDITS_PER_SEED);
        for played in (0..seeds).step_by(at_once) {
            if context.budget().is_spent() {
                break;
            }
            let round = 0..at_once.min(seeds - played);
            let designs = Vec::from_iter(round.flat_map(|_| self.ask(random)));
            let candidates = designs.iter().map(|it| context.individual(self.tree(it)));
            let mut candidates = candidates.collect::<Result<Vec<_>, _>>()?;
            context.play_groups(&mut candidates, COMBINATIONS)?;
            let scores = Vec::from_iter(candidates.iter().map(Individual::guide));
            for (designs, scores) in designs
                .chunks(COMBINATIONS)
                .zip(scores.chunks(COMBINATIONS))
            {
                self.effects.add_block(designs, scores);
            }
            self.effects.fit();
        }
        Ok(())
    }

    /// The indices of the patches, that with the best z-score first.
    fn ranking(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.patches.len());
        order.sort_by(|&a, &b| self.effects.z_score(b).total_cmp(&self.effects.z_score(a)));
        order
    }

    /// The combinations to play on the next seed. The more an edit seems to help, the more have it, much as in Thompson sampling.
    /// They may be past the limits on size.
    fn ask(&self, random: &mut Random) -> Vec<Design> {
        let mut draws = Vec::new();
        for patch in 0..self.patches.len() {
            let (z, prior) = (self.effects.z_score(patch), libm::log2(1.0 + patch as f64));
            for combination in 0..COMBINATIONS {
                if random.chance((0.4 + 0.17 * z).min(0.85)) {
                    draws.push((z - RANK_WEIGHT * prior + normal(random), combination, patch));
                }
            }
        }
        // The limit is on all combinations together. If each had its own, an edit would seem to help by keeping a worse one out.
        draws.sort_by(|a, b| b.0.total_cmp(&a.0));
        draws.truncate(EDITS_AT_ONCE * COMBINATIONS);
        random.shuffle(&mut draws);
        let design = |combination| {
            let wanted = draws.iter().filter(|it| it.1 == combination);
            self.compatible(wanted.map(|it| it.2), |_| true)
        };
        (0..COMBINATIONS).map(design).collect()
    }

    /// The incumbent with the patches whose z-score is above `least`, the best first where they
    /// conflict. One that makes the tree smaller needs a standard error less.
    fn with_evidence(&self, least: f64, fits: &dyn Fn(&Tree) -> bool) -> Tree {
        let size = self.incumbent.root().size();
        let mut order = self.ranking();
        order.retain(|&it| {
            self.effects.z_score(it) > least - f64::from(self.tree(&[it]).root().size() < size)
        });
        self.tree(&self.compatible(order, |it| fits(&self.tree(it))))
    }

    /// As many of the `wanted` patches as go together and are allowed, earlier ones first.
    fn compatible(
        &self,
        wanted: impl IntoIterator<Item = usize>,
        allows: impl Fn(&[usize]) -> bool,
    ) -> Design {
        let mut taken = Design::new();
        for new in wanted {
            let conflicts = |&other: &usize| self.patches[other].overlaps(&self.patches[new]);
            if !taken.iter().any(conflicts) {
                taken.push(new);
                taken.truncate(taken.len() - usize::from(!allows(&taken)));
            }
        }
        taken
    }

    /// The incumbent with those patches.
    fn tree(&self, design: &[usize]) -> Tree {
        let mut hunks = Vec::from_iter(design.iter().flat_map(|&it| &self.patches[it].hunks));
        hunks.sort_by_key(|it| (it.0.start, it.0.end));
        let mut blocks = self.incumbent.blocks().to_vec();
        for (replaced, inserted) in hunks.into_iter().rev() {
            blocks.splice(replaced.clone(), inserted.iter().cloned());
        }
        self.incumbent.with_blocks(blocks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(blocks: &str) -> Tree {
        Node::Selector(blocks.split_whitespace().map(Node::named).collect()).into()
    }

    /// The edits with clear evidence after so many seeds, where `Good` adds 1 to the score, `Bad` takes 1, and luck is 3 times that.
    fn found(incumbent: &Tree, edited: &[Tree], seeds: usize) -> Tree {
        let mut experiment = FactorialExperiment::new(incumbent, edited);
        let random = &mut Random::new(1, 0);
        for _ in 0..seeds {
            let (designs, difficulty) = (experiment.ask(random), 100.0 * normal(random));
            let score = |design: &Design| {
                let text = experiment.tree(design).to_string();
                let count = |name| text.matches(name).count() as f64;
                count("Good") - count("Bad") + difficulty + 3.0 * normal(random)
            };
            let scores: Vec<_> = designs.iter().map(score).collect();
            experiment.effects.add_block(&designs, &scores);
            experiment.effects.fit();
        }
        experiment.with_evidence(2.0, &|_| true)
    }

    #[test]
    fn it_keeps_the_edits_that_help_though_luck_is_larger_than_their_effects() {
        let edited = ["Good B C D", "A Bad C D", "A B Good D", "A B C Bad"].map(tree);
        assert_eq!(found(&tree("A B C D"), &edited, 32), tree("Good B Good D"));
    }

    #[test]
    fn it_finds_one_good_edit_that_ranks_last_of_fifty() {
        let mut edited = Vec::from_iter((0..49).map(|it| tree(&format!("Bad{it} A B"))));
        edited.push(tree("A Good B"));
        assert_eq!(found(&tree("A B"), &edited, 80), tree("A Good B"));
    }

    fn assert_combine(incumbent: &str, edited: &[&str], expected: &str) {
        let (incumbent, edited) = (
            tree(incumbent),
            Vec::from_iter(edited.iter().map(|it| tree(it))),
        );
        let experiment = FactorialExperiment::new(&incumbent, &edited);
        let design = experiment.compatible(0..edited.len(), |_| true);
        assert_eq!(experiment.tree(&design), tree(expected));
    }

    #[test]
    fn edits_of_one_block_are_not_combined() {
        assert_combine("A B", &["Y B", "X B", "A Z"], "Y Z");
    }

    #[test]
    fn a_block_can_move_past_one_that_is_edited() {
        assert_combine("A B C D", &["B C D A", "A B X D"], "B X D A");
    }
}
