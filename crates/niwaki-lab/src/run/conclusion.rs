//! Chooses what a run returns: the search's best tree, unless a tree that the run began with is as good.

use std::ops::ControlFlow::Continue;

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{Aims, Change, Individual, complexity};
use niwaki_support::statistics::mean;
use niwaki_support::{Deadline, Error};

use super::Run;
use super::assessment::Sample;
use super::untested_rules::{with_untested_numbers, with_untested_rules};
use crate::game::{Score, score};
use crate::store::{Conclusion, League};
use crate::tools::usage::Usage;
use crate::tools::{Comparison, FreshSeeds};

/// The share of `max_seconds` by which the result is chosen. The rest is for its test.
const DEADLINE: f64 = 0.93;
/// On about this many episodes, a user's tree shows which of its rules are untested.
const OBSERVED_EPISODES: usize = 200;

/// A tree that a run began with.
#[derive(Clone, Debug)]
pub(crate) struct Rival {
    pub tree: Tree,
    /// Whether it is the user's, and not an earlier run's.
    pub is_hand_written: bool,
}

/// A run at the end of its last generation.
pub(super) struct Closing<'a> {
    pub run: &'a Run,
    pub aims: &'a Aims,
    pub league: Option<&'a League>,
    pub evaluations: u64,
}

/// What a run returns, and why.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub result: Individual,
    pub conclusion: Conclusion,
    /// How the rival and the search's tree did in the last comparison.
    pub scores: Option<[Score; 2]>,
}

impl Run {
    /// Whether it has work to do after its search, besides scoring the result.
    pub(super) fn has_closing_work(&self) -> bool {
        !self.given.is_empty()
            || self.earlier_result.is_some()
            || self.league.is_some()
            || !self.aims.is_empty()
    }

    /// Drops what it chose, if it has been extended as if it had never ended. Returns whether it did.
    pub(super) fn forget_choice(&mut self) -> bool {
        let goes_on = !self.is_finished() && !self.settings.has_final_generation();
        self.choice.take_if(|_| goes_on).is_some()
    }

    /// Chooses the result of a run that a lower budget has ended.
    pub(super) fn choose_if_finished(&mut self, evaluator: &mut Evaluator) -> Result<(), Error> {
        let is_due = self.is_finished() && self.choice.is_none();
        if let Some(best) = self.best().filter(|_| is_due) {
            let closing = Closing {
                run: self,
                aims: &self.aims,
                league: self.league.as_ref(),
                evaluations: self.evaluations,
            };
            self.choice = closing.choose(best, evaluator)?;
        }
        Ok(())
    }

    pub(super) fn hand_written(&self) -> Vec<Tree> {
        let own = self.given.iter().filter(|it| it.is_hand_written);
        own.map(|it| it.tree.clone()).collect()
    }

    /// Fresh seeds after that many `evaluations`, until that `share` of its time is over; 0 sets no limit.
    pub(super) fn fresh_seeds(
        &self,
        stream: i64,
        evaluations: u64,
        share: f64,
        evaluator: &Evaluator,
    ) -> FreshSeeds {
        let count = FreshSeeds::count_after(evaluations, evaluator);
        let mut fresh = FreshSeeds::new(stream, count, &self.settings.test_seeds, evaluator);
        fresh.deadline = Deadline::after(self.began.0, share * self.settings.max_seconds);
        fresh
    }
}

impl Closing<'_> {
    /// `None` if the search's `best` has nothing to be compared with.
    pub fn choose(
        &self,
        best: &Individual,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Choice>, Error> {
        let run = self.run;
        let mut rivals = Vec::from_iter(run.earlier_result.clone());
        for Rival { tree, .. } in &run.given {
            let tree = match &run.kept {
                Some(kept) if !tree.has_keep() => kept
                    .kept_rules_before(tree)
                    .asking_kept_rules(&run.vocabulary),
                _ => tree.clone(),
            };
            if !rivals.contains(&tree) {
                rivals.push(tree);
            }
        }
        let is_settled = rivals.iter().all(|it| it == best.tree()) && run.original.is_none();
        if is_settled && self.league.is_none() {
            return Ok(None);
        }
        let fresh = &mut run.fresh_seeds(0, self.evaluations, DEADLINE, evaluator);
        let mut choice = Choice {
            result: best.clone(),
            conclusion: Conclusion::default(),
            scores: None,
        };
        let strongest = self.strongest(rivals.clone(), fresh, evaluator)?;
        let mut found = best.tree().clone();
        if let Some(rival) = &strongest {
            let hand_written = run.hand_written();
            let own = hand_written.iter().find(|&it| it == rival);
            if let Some(own) = own.or(hand_written.first()) {
                found = self.restored(&found, own, &mut choice.conclusion, fresh, evaluator)?;
            }
        }
        let (tree, scores) = match (self.league, strongest) {
            (Some(league), _) => {
                let entrants = [vec![found], rivals].concat();
                let tree = league.least_beaten(entrants, fresh, evaluator)?;
                (tree, best.scores().to_vec())
            }
            (None, None) => return Ok(None),
            (None, Some(rival)) => self.compare([rival, found], &mut choice, fresh, evaluator)?,
        };
        if tree != *best.tree() {
            choice.result = Individual::fixed(tree, &run.vocabulary)?;
            choice.result.scores = scores;
        }
        Ok(Some(choice))
    }

    /// The last comparison. Returns the tree that stays, and its scores.
    fn compare(
        &self,
        trees: [Tree; 2],
        choice: &mut Choice,
        fresh: &mut FreshSeeds,
        evaluator: &mut Evaluator,
    ) -> Result<(Tree, Vec<f64>), Error> {
        let mut samples = [Sample::default(), Sample::default()];
        fresh.play(fresh.count, 1.0, |seeds| {
            for (sample, tree) in samples.iter_mut().zip(&trees) {
                sample.extend(tree, seeds, self.aims, evaluator)?;
            }
            Ok(Continue(()))
        })?;
        let [old, new] = samples.each_ref().map(|it| it.merits(self.aims));
        let ([rival, found], comparison) = (trees, Comparison::of(&old, &new));
        let is_shorter_form =
            old == new && complexity(&found) < complexity(&rival) && self.run.original.is_none();
        let is_new = found != rival && (comparison.is_better() || is_shorter_form);
        choice.conclusion.comparison = Some(comparison);
        choice.conclusion.is_given_tree = !is_new;
        let [before, after] = samples.map(|it| it.score);
        choice.scores = before.zip(after).map(Into::into);
        Ok(if is_new { (found, new) } else { (rival, old) })
    }

    /// The best of `trees`, by successive halving.
    fn strongest(
        &self,
        trees: Vec<Tree>,
        fresh: &mut FreshSeeds,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Tree>, Error> {
        let rounds = trees.len().next_power_of_two().ilog2() as usize;
        let mut field = Vec::from_iter(trees.into_iter().map(|it| (it, Sample::default())));
        for _ in 0..rounds {
            let count = 2 * fresh.count / rounds / field.len();
            fresh.play(count, 0.3 / rounds as f64, |seeds| {
                for (tree, sample) in &mut field {
                    sample.extend(tree, seeds, self.aims, evaluator)?;
                }
                Ok(Continue(()))
            })?;
            let merit = |it: &Sample| mean(&it.merits(self.aims)).unwrap_or(0.0);
            field.sort_by(|a, b| merit(&b.1).total_cmp(&merit(&a.1)));
            field.truncate(field.len().div_ceil(2));
        }
        Ok(field.pop().map(|it| it.0))
    }

    /// `found` with the untested rules of the user's tree.
    fn restored(
        &self,
        found: &Tree,
        own: &Tree,
        conclusion: &mut Conclusion,
        fresh: &mut FreshSeeds,
        evaluator: &mut Evaluator,
    ) -> Result<Tree, Error> {
        let (mut seeds, cases) = (Vec::new(), evaluator.description().cases);
        fresh.play(fresh.count.min(OBSERVED_EPISODES / cases), 0.1, |batch| {
            seeds.extend_from_slice(batch);
            score(evaluator, found, batch.to_vec()).map(|_| Continue(()))
        })?;
        let usage = Usage::of(evaluator, own, &seeds)?;
        let never_ran = usage.untested_rules().into_iter().filter(|it| !it.has_run);
        conclusion.never_ran = never_ran.map(|it| it.text()).collect();
        if self.run.settings.change == Change::Numbers {
            return Ok(with_untested_numbers(found, &usage));
        }
        let mut merits = |tree: &Tree| {
            let mut sample = Sample::default();
            sample.extend(tree, &seeds, self.aims, evaluator)?;
            Ok::<_, Error>(sample.merits(self.aims))
        };
        let unchanged = merits(found)?;
        let harms = |tree: &Tree| {
            Ok(!fresh.is_out_of_time() && Comparison::of(&merits(tree)?, &unchanged).is_better())
        };
        let restored = with_untested_rules(found, &usage, &self.run.vocabulary, harms)?;
        Ok(restored.asking_kept_rules(&self.run.vocabulary))
    }
}
