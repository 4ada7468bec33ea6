//! The end of a search: chooses the result on fresh seeds, simplifies it, and rescores the hall of fame.

use std::collections::{HashMap, HashSet};

use niwaki_bt::Tree;
use niwaki_support::Error;

use super::racing::{Difference, negligible, play_alike, rank, rank_with_parsimony};
use crate::archive::HallOfFame;
use crate::context::Context;
use crate::edit::{
    Verdict, complexity, cuts_of, reverts_of, rounded, simplify, with_rounded_numbers,
    without_dead_code, without_inactive_blocks,
};
use crate::individual::Individual;
use crate::settings::Change;

/// The most seeds that a tree plays in one part of this, unless episodes are short.
const MAX_SEEDS: usize = 1000;
/// The most entries of the hall of fame that are played again, and the most cuts that are tried to
/// make a new one.
const MAX_ENTRIES: usize = 6;
/// An edit of a given tree pays for itself if undoing it loses this many standard errors, or this share of all that was gained.
/// Without the second, noisy scores would have one good edit after another undone.
const EDIT_MARGIN: f64 = 1.0;
const EDIT_SHARE: f64 = 0.1;
/// The seeds on which edits are undone are as many as leave room for so many whole trials.
const MAX_TRIALS: usize = 6;

/// A tree that made the same choices as another is refused if it then loses this many standard errors.
/// It must have lost a rule that is needed too seldom to have been seen.
const EQUIVALENCE_MARGIN: f64 = 3.0;
/// A part stays only if dropping it loses this many standard errors, or much of the score. A harmless cut is seldom a tie, since
/// any change of play changes the luck.
const CUT_MARGIN: f64 = 1.0;

/// Whether `one` loses too little against `baseline` to matter.
fn loses_negligibly(one: &Individual, baseline: &Individual) -> bool {
    Difference::between(one, baseline).mean >= -negligible(baseline)
}

/// Whether a `smaller` tree is about as good as `baseline`.
fn is_worth_cutting(smaller: &Individual, baseline: &Individual) -> bool {
    let difference = Difference::between(smaller, baseline);
    difference.is_non_inferior()
        || difference.is_small_loss(CUT_MARGIN, baseline.fitness())
        || loses_negligibly(smaller, baseline)
}

/// How many lines of `tree` are not in `original`.
fn count_differences(tree: &Tree, original: &Tree) -> usize {
    let old = original.text_without_definitions();
    tree.text_without_definitions()
        .lines()
        .filter(|&line| old.lines().all(|it| it != line))
        .count()
}

impl Context<'_> {
    /// Spends the rest of the budget on choosing among `finalists`, of which the first is the
    /// incumbent, and on simplifying the winner. Returns the result and its runners-up, and leaves
    /// the hall of fame with scores from the result's seeds.
    pub fn final_selection(&mut self, finalists: Vec<Tree>) -> Result<Vec<Individual>, Error> {
        self.final_selection_after(finalists, 0)
    }

    /// The same where the incumbent has won a race of that many seeds. In a shorter one, only a clear lead takes its place.
    pub(crate) fn final_selection_after(
        &mut self,
        finalists: Vec<Tree>,
        earlier_seeds: usize,
    ) -> Result<Vec<Individual>, Error> {
        let finalists = self.individuals(finalists)?;
        let seeds =
            (self.budget.remaining_evaluations() / 16).min(self.budget.enough_seeds(MAX_SEEDS));
        let incumbent = finalists.first().map(|it| it.tree().clone());
        let ranked = self.race(finalists, seeds)?;
        let stays = |one: &&Individual| {
            Some(one.tree()) == incumbent.as_ref()
                && seeds < earlier_seeds
                && !Difference::between(one, &ranked[0]).is_clear_loss()
        };
        let Some(winner) = ranked.iter().find(stays).or(ranked.first()) else {
            return Ok(Vec::new());
        };
        match self.polished(winner) {
            Err(Error::BudgetSpent) => Ok(vec![winner.clone()]),
            ranked => ranked,
        }
    }

    /// The winner in the simplest form that keeps its score, and then its other forms.
    fn polished(&mut self, winner: &Individual) -> Result<Vec<Individual>, Error> {
        let (remaining, reliable) = (
            self.budget.remaining_evaluations(),
            self.budget.reliable_seeds(),
        );
        // Cuts are tried on few seeds, so the three trees that meet after them need enough.
        let for_cuts = (remaining * 3 / 5).min(remaining.saturating_sub(3 * reliable));
        let steps = match self.original {
            Some(original) => return self.with_needless_edits_undone(winner.tree(), original),
            None if self.settings.change == Change::Numbers => return Ok(vec![winner.clone()]),
            None => self.simplification_steps(winner.tree(), for_cuts)?,
        };

        // A chain of cuts can be lucky, so its end, middle and start meet again on other seeds.
        let mut versions = [steps.len() - 1, steps.len() / 2, 0]
            .map(|index| steps[index].clone())
            .to_vec();
        versions.dedup();
        // A cut can make other rules redundant.
        for version in versions.iter_mut().filter(|it| **it != steps[0]) {
            *version = self.smallest_equivalent(version)?;
        }
        // The winner can have been lucky too, so a smaller tree that it has beaten gets a second chance.
        let size = complexity(&versions[0]);
        let smaller = self
            .hall_of_fame
            .entries()
            .iter()
            .rfind(|it| it.size < size);
        let rival = smaller
            .filter(|_| versions.len() < 3)
            .map(|it| self.parse(&it.tree))
            .transpose()?;
        let mut ranked = self.individuals(versions.into_iter().chain(rival.clone()))?;
        let seeds =
            (self.budget.remaining_evaluations() / 6).min(self.budget.enough_seeds(MAX_SEEDS));
        self.play_fresh(&mut ranked, seeds.max(reliable))?;
        let rival = rival.and_then(|_| ranked.pop());
        let simplest = ranked[0].clone();
        rank_with_parsimony(&mut ranked, true);
        if is_worth_cutting(&simplest, &ranked[0]) {
            ranked.sort_by_key(|one| one.tree() != simplest.tree());
        }
        let wins = |one: &Individual| {
            let lead = Difference::between(one, &ranked[0]);
            lead.mean > lead.standard_error
        };
        ranked.splice(..0, rival.filter(wins));
        match self.rescore_hall_of_fame(&ranked[0]) {
            Ok(()) | Err(Error::BudgetSpent) => Ok(ranked),
            Err(error) => Err(error),
        }
    }

    /// `tree` after the cuts and the rounding that keep its score, as far as that many evaluations can try them.
    pub fn simplified(&mut self, tree: &Tree, evaluations: usize) -> Result<Tree, Error> {
        Ok(self
            .simplification_steps(tree, evaluations)?
            .pop()
            .unwrap_or_else(|| tree.clone()))
    }

    /// `tree`, and each tree that it becomes by cuts or a rounding that leave it non-inferior.
    fn simplification_steps(
        &mut self,
        tree: &Tree,
        evaluations: usize,
    ) -> Result<Vec<Tree>, Error> {
        let vocabulary = self.vocabulary;
        let reserve = self
            .budget
            .remaining_evaluations()
            .saturating_sub(evaluations);
        let tree = without_dead_code(tree, vocabulary);
        let equivalent = self.smallest_equivalent(&tree)?;
        let remaining = self.budget.remaining_evaluations().max(reserve);
        let trials =
            3 + usize::from(equivalent != tree) + cuts_of(&equivalent, vocabulary).len() / 3;
        let room = remaining - reserve;
        let seeds = (room / trials).max((self.budget.reliable_seeds() / 4).min(room / 3));
        let seeds = self.fresh_seeds(seeds.clamp(1, self.budget.enough_seeds(MAX_SEEDS)));
        let baseline = self.baseline(tree, equivalent, &seeds)?;

        let mut active_blocks = HashMap::new();
        let judge = |candidate: &Tree, _: &Tree| {
            if self.budget.remaining_evaluations() <= reserve + seeds.len() {
                return Ok(Verdict::OutOfBudget);
            }
            let played = self.play_against(candidate.clone(), &baseline, &seeds)?;
            active_blocks.insert(candidate.to_string(), played.active_blocks);
            Ok(match self.keeps_score(&played, &baseline) {
                true => Verdict::Keep,
                false => Verdict::Reject,
            })
        };
        let tidy = |tree: &Tree| rounded(tree, 3, vocabulary);
        let simplified = simplify(
            baseline.tree(),
            baseline.active_blocks,
            vocabulary,
            tidy,
            judge,
        )?;
        let rough = without_dead_code(&rounded(simplified.tree(), 2, vocabulary), vocabulary);
        let mut steps = simplified.steps;
        if steps.last() != Some(&rough) {
            let played = self.play_against(rough.clone(), &baseline, &seeds)?;
            steps.extend(self.keeps_score(&played, &baseline).then_some(rough));
        }
        // A cut can leave a block that never acts, and any step may become the result.
        let only_active_blocks = |step: Tree| {
            let active = active_blocks.get(&step.to_string());
            let smaller = active.and_then(|&it| without_inactive_blocks(&step, it, vocabulary));
            smaller.unwrap_or(step)
        };
        Ok(steps.into_iter().map(only_active_blocks).collect())
    }

    /// The `equivalent` of `tree` with its scores on `seeds`, or `tree` if that turns out far better.
    fn baseline(
        &mut self,
        tree: Tree,
        equivalent: Tree,
        seeds: &[i64],
    ) -> Result<Individual, Error> {
        let mut both = self.individuals([equivalent, tree])?;
        self.play(&mut both, seeds)?;
        let loss = Difference::between(&both[0], &both[both.len() - 1]);
        let has_lost = loss.mean < -EQUIVALENCE_MARGIN * loss.standard_error;
        Ok(both.swap_remove(usize::from(has_lost)))
    }

    /// Undoes each difference from `original` without which `tree` is not significantly worse.
    fn with_needless_edits_undone(
        &mut self,
        tree: &Tree,
        original: &Tree,
    ) -> Result<Vec<Individual>, Error> {
        // Many trials end early, and few on many seeds do less harm than many on few.
        let trials = 3 + reverts_of(tree, original).len().min(MAX_TRIALS);
        let seeds = self.fresh_seeds(
            (self.budget.remaining_evaluations() / trials)
                .clamp(1, self.budget.enough_seeds(MAX_SEEDS)),
        );
        let mut baseline = self.individuals([tree.clone(), original.clone()])?;
        self.play(&mut baseline, &seeds)?;
        let gain = Difference::between(&baseline[0], &baseline[baseline.len() - 1])
            .mean
            .max(0.0);
        let (mut best, mut tried) = (baseline[0].clone(), HashSet::new());
        while self.budget.remaining_evaluations() >= seeds.len() {
            let rough = with_rounded_numbers(best.tree(), 2, self.vocabulary);
            let rough = Some(rough).filter(|it| {
                count_differences(it, original) <= count_differences(best.tree(), original)
            });
            let mut candidates = reverts_of(best.tree(), original).into_iter().chain(rough);
            let Some(next) =
                candidates.find(|it| it != best.tree() && tried.insert(it.to_string()))
            else {
                break;
            };
            let next = self.play_against(next, &baseline[0], &seeds)?;
            let loss = Difference::between(&next, &baseline[0]);
            if loss.mean >= -f64::min(EDIT_MARGIN * loss.standard_error, EDIT_SHARE * gain) {
                best = next;
            }
        }
        Ok(vec![best])
    }

    /// Plays `tree` on the `seeds` of `baseline`, or on fewer once it has clearly lost to that, or has tied on a quarter of them.
    fn play_against(
        &mut self,
        tree: Tree,
        baseline: &Individual,
        seeds: &[i64],
    ) -> Result<Individual, Error> {
        let (mut candidate, mut played) = ([self.individual(tree)?], 0);
        let has_lost = |one: &Individual| {
            Difference::between(one, baseline).is_clear_loss() && !loses_negligibly(one, baseline)
        };
        let has_tied =
            |one: &Individual| 4 * one.scores.len() >= seeds.len() && play_alike(one, baseline);
        while played < seeds.len() && !has_lost(&candidate[0]) && !has_tied(&candidate[0]) {
            let end = self.budget.widened(2 * played + 8, 2).min(seeds.len());
            self.play(&mut candidate, &seeds[played..end])?;
            played = end;
        }
        let [candidate] = candidate;
        Ok(candidate)
    }

    /// Whether `candidate` is about as good as `baseline`, and meets a target that that meets.
    fn keeps_score(&self, candidate: &Individual, baseline: &Individual) -> bool {
        let target = self.settings.target_score;
        // It may have played only some of the seeds.
        let score = baseline.fitness() + Difference::between(candidate, baseline).mean;
        let misses_target = target.is_finite() && score < target.min(baseline.fitness());
        is_worth_cutting(candidate, baseline) && !misses_target
    }

    /// Replaces the hall of fame with the result and some smaller trees, which all play the same fresh
    /// seeds. Those are its old entries, and smaller forms of the result.
    fn rescore_hall_of_fame(&mut self, result: &Individual) -> Result<(), Error> {
        let old = std::mem::take(&mut self.hall_of_fame);
        self.hall_of_fame.offer(result, result.fitness());
        let mut trees = old
            .entries()
            .iter()
            .map(|it| self.parse(&it.tree))
            .collect::<Result<Vec<_>, _>>()?;
        trees.extend(self.smaller_forms(result.tree())?);
        let mut trees: Vec<_> = trees
            .iter()
            .map(|it| without_dead_code(it, self.vocabulary))
            .collect();
        trees.retain(|tree| complexity(tree) < complexity(result.tree()));
        trees.sort_by_key(complexity);
        let stride = trees.len().div_ceil(MAX_ENTRIES).max(1);
        let mut entries = self.individuals(
            trees
                .into_iter()
                .step_by(stride)
                .chain([result.tree().clone()]),
        )?;
        self.play_fresh(&mut entries, self.budget.enough_seeds(MAX_SEEDS))?;
        self.hall_of_fame = HallOfFame::default();
        self.hall_of_fame.offer_all(&entries);
        Ok(())
    }

    /// Ever smaller trees, each the best of some cuts of the one before.
    fn smaller_forms(&mut self, tree: &Tree) -> Result<Vec<Tree>, Error> {
        let (vocabulary, reserve) = (self.vocabulary, self.budget.remaining_evaluations() * 2 / 3);
        let seeds = (reserve / 2 / MAX_ENTRIES / MAX_ENTRIES).clamp(2, 16);
        let mut forms: Vec<Tree> = Vec::new();
        while self.budget.remaining_evaluations() > reserve && forms.len() < MAX_ENTRIES {
            let tree = forms.last().unwrap_or(tree);
            let cuts = cuts_of(tree, vocabulary);
            let smaller = cuts.iter().filter_map(|cut| cut.apply(tree, vocabulary));
            let smaller =
                smaller.map(|it| without_dead_code(&rounded(&it, 3, vocabulary), vocabulary));
            let mut candidates = self.individuals(smaller.take(MAX_ENTRIES))?;
            self.play_fresh(&mut candidates, seeds)?;
            rank(&mut candidates);
            let Some(best) = candidates.first() else {
                break;
            };
            forms.push(best.tree().clone());
        }
        Ok(forms)
    }
}
