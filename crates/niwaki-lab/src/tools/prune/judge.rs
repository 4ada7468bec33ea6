//! Decides whether an edit keeps the score.

use std::ops::ControlFlow;

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::Evaluator;
use niwaki_search::{without_dead_code, without_hidden_rules};
use niwaki_support::Error;
use niwaki_support::statistics::{mean, p_below_zero};

use crate::game::{Score, score};
use crate::tools::comparison::{Comparison, FreshSeeds};

/// In a noisy game, how often the given tree plays each seed, and a doubtful edit at most.
const ROUNDS: usize = 4;
/// An edit is dropped if chance would so seldom make it look as bad. It is low, because an edit is
/// looked at after each round.
const SIGNIFICANCE: f64 = 0.01;
/// After a result has lost the last comparison, edits must also keep the score on this many of its worst seeds.
const COUNTEREXAMPLES: usize = 4;

pub(super) struct Judge<'a> {
    pub evaluator: &'a mut Evaluator,
    seeds: &'a [i64],
    baseline: Baseline,
    /// Fresh seeds on which a result has lost, with the given tree's scores.
    counterexamples: Vec<(i64, f64)>,
}

enum Baseline {
    /// The best mean so far.
    Exact(f64),
    /// The given tree's score on each seed, in each round. Every edit is held against these, so
    /// that small losses cannot add up.
    Noisy(Vec<f64>),
}

impl<'a> Judge<'a> {
    pub fn new(
        evaluator: &'a mut Evaluator,
        tree: &Tree,
        seeds: &'a [i64],
        first: &Score,
    ) -> Result<Self, Error> {
        let mut baseline = Baseline::Exact(first.mean());
        if evaluator.is_noisy() {
            let again = score(evaluator, tree, seeds.repeat(ROUNDS - 1))?;
            baseline = Baseline::Noisy([first.by_seed(), again.by_seed()].concat());
        }
        Ok(Self {
            evaluator,
            seeds,
            baseline,
            counterexamples: Vec::new(),
        })
    }

    /// `tree` without what cannot be reached, and with its idle action written in.
    pub fn folded(&mut self, tree: &Tree) -> Result<Tree, Error> {
        let vocabulary = &self.evaluator.vocabulary().clone();
        let mut best = tree.completed(vocabulary);
        // Folding can change where a spinning tick is cut off, so it has to prove itself too.
        let folded =
            without_hidden_rules(&without_dead_code(&best.folded(), vocabulary), vocabulary);
        if self.keeps(&folded)? {
            best = folded;
        }
        // Where the idle action cannot be written in exactly, it may still do as a last block.
        if let Some(idle) = vocabulary.idle().filter(|_| best.may_idle(vocabulary)) {
            let blocks = [best.blocks(), &[Node::named(idle.name())]].concat();
            let ending = best.with_blocks(blocks);
            if !ending.may_idle(vocabulary) && self.keeps(&ending)? {
                best = ending;
            }
        }
        Ok(best)
    }

    pub fn play(&mut self, tree: &Tree) -> Result<Score, Error> {
        score(self.evaluator, tree, self.seeds.iter().copied())
    }

    pub fn keeps(&mut self, tree: &Tree) -> Result<bool, Error> {
        if !self.passes_counterexamples(tree)? {
            return Ok(false);
        }
        let mut differences = Vec::new();
        for _ in 0..ROUNDS {
            let score = self.play(tree)?;
            match &mut self.baseline {
                Baseline::Exact(best) => {
                    *best = best.max(score.mean());
                    return Ok(score.mean() == *best);
                }
                Baseline::Noisy(given) => {
                    let pairs = score.by_seed().into_iter().zip(&given[differences.len()..]);
                    differences.extend(pairs.map(|(own, given)| own - given));
                }
            }
            if p_below_zero(&differences) < SIGNIFICANCE {
                return Ok(false);
            }
            if mean(&differences) >= Some(0.0) {
                break;
            }
        }
        Ok(true)
    }

    fn passes_counterexamples(&mut self, tree: &Tree) -> Result<bool, Error> {
        let (seeds, given): (Vec<_>, Vec<f64>) = self.counterexamples.iter().copied().unzip();
        Ok(
            seeds.is_empty()
                || mean(&score(self.evaluator, tree, seeds)?.by_seed()) >= mean(&given),
        )
    }

    /// The last comparison. The seeds on which `result` lost most become counterexamples.
    pub fn compare(
        &mut self,
        given: &Tree,
        result: &Tree,
        fresh: &mut FreshSeeds,
    ) -> Result<Comparison, Error> {
        let (mut all, mut old, mut new) = (Vec::new(), Vec::new(), Vec::new());
        fresh.play(fresh.count, 0.5, |seeds| {
            all.extend_from_slice(seeds);
            old.extend(score(self.evaluator, given, seeds.to_vec())?.by_seed());
            new.extend(score(self.evaluator, result, seeds.to_vec())?.by_seed());
            Ok(ControlFlow::Continue(()))
        })?;
        let mut lost = Vec::from_iter((0..all.len()).filter(|&at| new[at] < old[at]));
        lost.sort_by(|&a, &b| (new[a] - old[a]).total_cmp(&(new[b] - old[b])));
        let worst = lost.iter().take(COUNTEREXAMPLES);
        self.counterexamples
            .extend(worst.map(|&at| (all[at], old[at])));
        Ok(Comparison::of(&old, &new))
    }

    /// Takes back the first edit that fails the counterexamples, and all after it.
    pub fn go_back(&mut self, steps: &mut Vec<Tree>) -> Result<(), Error> {
        let mut sound = 1;
        while sound + 1 < steps.len() && self.passes_counterexamples(&steps[sound])? {
            sound += 1;
        }
        steps.truncate(sound);
        if let Baseline::Exact(_) = self.baseline {
            self.baseline = Baseline::Exact(self.play(&steps[sound - 1])?.mean());
        }
        Ok(())
    }
}
