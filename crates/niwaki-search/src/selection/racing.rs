//! Racing: finds the best of several trees with few episodes, by dropping the clearly worse early.
//!
//! All candidates play the same seeds (common random numbers), so they are compared by paired
//! differences. The seeds are always fresh, so no earlier selection has favoured anyone on them.

use niwaki_support::Error;
use niwaki_support::statistics::{deviation, mean, standard_error};

use crate::context::Context;
use crate::edit::{complexity, count_extra_terms};
use crate::individual::Individual;

/// A tree is clearly worse than another when it is this many standard errors behind.
const CLEAR_LOSS: f64 = 2.0;
/// A tree is non-inferior to another unless it is this many standard errors behind.
const NON_INFERIORITY_MARGIN: f64 = 0.3;
/// A tree whose conditions have more terms has to win by this many standard errors.
const TERM_MARGIN: f64 = 1.5;
/// At the end of a search, the margins beyond non-inferiority are no wider than this share of the score. Few seeds would else
/// excuse a large loss.
const MAX_PRICE: f64 = 0.015;
/// A larger tree has to beat the incumbent by this many standard errors.
const GROWTH_MARGIN: f64 = 1.0;
/// A difference is negligible if it is within both of these shares: of the score, and of its standard deviation over seeds.
const NEGLIGIBLE: [f64; 2] = [0.005, 0.01];
/// The seeds of a race's first round.
const FIRST_ROUND: usize = 8;
/// Of more candidates than this, most are hopeless, and only a quarter survive a round.
const LARGE_FIELD: usize = 128;

/// The paired difference between two trees' scores, on the seeds that both have played.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Difference {
    /// By how much the first is ahead.
    pub mean: f64,
    /// The standard error of that.
    pub standard_error: f64,
}

impl Difference {
    /// The scores of `one` minus those of `other`.
    pub(crate) fn between(one: &Individual, other: &Individual) -> Self {
        let pairs = one.guiding_scores().zip(other.guiding_scores());
        let differences: Vec<_> = pairs.map(|(a, b)| a - b).collect();
        Self {
            mean: mean(&differences).unwrap_or(0.0),
            standard_error: standard_error(&differences).unwrap_or(0.0),
        }
    }

    /// Whether the first is as good as the second, as far as that can be told.
    pub(crate) fn is_non_inferior(self) -> bool {
        self.mean >= -NON_INFERIORITY_MARGIN * self.standard_error
    }

    /// Whether the first is behind by at most `margin` standard errors, and by little of the second's `score`.
    pub(crate) fn is_small_loss(self, margin: f64, score: f64) -> bool {
        self.mean >= -f64::min(margin * self.standard_error, MAX_PRICE * score.abs())
    }

    /// Whether the first is clearly worse than the second.
    pub(crate) fn is_clear_loss(self) -> bool {
        self.mean < -CLEAR_LOSS * self.standard_error
    }
}

/// The most that another tree can differ from this one without that mattering. On common seeds even a tiny difference can be
/// significant, and that alone should not put a rule into a tree, or keep one there.
pub(crate) fn negligible(played: &Individual) -> f64 {
    let spread = deviation(&played.scores).unwrap_or(0.0);
    f64::min(
        NEGLIGIBLE[0] * played.fitness().abs(),
        NEGLIGIBLE[1] * spread,
    )
}

/// Whether two trees have played alike, on so many steps and seeds that they would go on to.
pub(crate) fn play_alike(one: &Individual, other: &Individual) -> bool {
    let is_fine_grained = one
        .scores
        .iter()
        .any(|it| it.fract() != 0.0 || it.abs() >= 50.0);
    let enough = if is_fine_grained {
        2 * FIRST_ROUND
    } else {
        4 * FIRST_ROUND
    };
    one.scores.len() >= enough
        && (one.guiding_scores().zip(other.guiding_scores())).all(|(a, b)| a == b)
}

/// Sorts best first, and the smaller of equals first.
pub(crate) fn rank(candidates: &mut [Individual]) {
    candidates.sort_by_cached_key(|one| complexity(one.tree()));
    candidates.sort_by(|a, b| b.guide().total_cmp(&a.guide()));
}

/// [`rank`], and then the plainest tree that is as good as the best goes first. Fewer terms are easier to tune, so a loss
/// by them is limited only if the choice `is_final`.
pub(crate) fn rank_with_parsimony(candidates: &mut [Individual], is_final: bool) {
    rank(candidates);
    let extra_terms = |index: usize| count_extra_terms(candidates[index].tree());
    let score = match is_final {
        true => candidates.first().map_or(0.0, Individual::fitness),
        false => f64::INFINITY,
    };
    let is_as_good = |&index: &usize| {
        let difference = Difference::between(&candidates[index], &candidates[0]);
        difference.is_non_inferior()
            || extra_terms(index) < extra_terms(0) && difference.is_small_loss(TERM_MARGIN, score)
    };
    let equals = (0..candidates.len()).filter(is_as_good);
    if let Some(smallest) =
        equals.min_by_key(|&index| (extra_terms(index), complexity(candidates[index].tree())))
    {
        candidates[..=smallest].rotate_right(1);
    }
}

impl Context<'_> {
    /// A round fills only half of a [wide](crate::Budget::widened) batch. Many cheap races find more
    /// than a few dear ones.
    fn widened_round(&self, seeds: usize, trees: usize) -> usize {
        self.budget.widened(seeds, 2 * trees)
    }

    /// Successive halving (Karnin, Koren and Somekh, 2013), down to the best `survivors`.
    ///
    /// The first round has `seeds` seeds, and each later one half the trees and as many seeds as all
    /// before it. Of trees that score alike on every seed, the smallest stays. The candidates should
    /// have no scores yet.
    pub fn successive_halving(
        &mut self,
        mut candidates: Vec<Individual>,
        mut seeds: usize,
        survivors: usize,
    ) -> Result<Vec<Individual>, Error> {
        while let Some(played) = candidates.first().map(|one| one.scores.len()) {
            seeds = self.widened_round(seeds, candidates.len());
            self.play_fresh(&mut candidates, seeds)?;
            rank(&mut candidates);
            let most = survivors
                .max(candidates.len() / if candidates.len() > LARGE_FIELD { 4 } else { 2 });
            candidates.dedup_by(|a, b| play_alike(a, b));
            candidates.truncate(most);
            if candidates.len() <= survivors {
                break;
            }
            seeds += played;
        }
        Ok(candidates)
    }

    /// A race (Maron and Moore, 1994) in rounds of doubling length, until one tree has clearly beaten
    /// the others or `max_seeds` are played. Returns them all, the winner first; a smaller tree wins
    /// if it is non-inferior. The candidates should have no scores yet.
    ///
    /// The first candidate is the incumbent. It plays for as long as any other does, because a few seeds do not
    /// show a challenger's rare failures.
    pub fn race(
        &mut self,
        mut candidates: Vec<Individual>,
        max_seeds: usize,
    ) -> Result<Vec<Individual>, Error> {
        let Some(incumbent) = candidates.first().map(|one| one.tree().clone()) else {
            return Ok(candidates);
        };
        let (mut eliminated, mut played) = (Vec::new(), 0);
        loop {
            let round = self.widened_round(played.max(FIRST_ROUND), candidates.len());
            let round = round.min(max_seeds.max(1) - played);
            self.play_fresh(&mut candidates, round)?;
            rank(&mut candidates);
            let leader = candidates[0].clone();
            played = leader.scores.len();
            let is_challenger = |one: &Individual| *one.tree() != incumbent;
            let old = candidates
                .iter()
                .find(|it| !is_challenger(it))
                .unwrap_or(&leader)
                .clone();
            let is_late = 3 * played >= max_seeds;
            let has_lost = |one: &mut Individual| {
                // Late in a race, a tree that is no smaller than the incumbent and behind it will not win.
                let is_behind = Difference::between(one, &leader).is_clear_loss()
                    || is_late
                        && one.guide() <= old.guide()
                        && complexity(one.tree()) >= complexity(old.tree());
                is_challenger(one) && (is_behind || play_alike(one, &leader))
            };
            eliminated.splice(..0, candidates.extract_if(1.., has_lost));
            // The long rounds are for the best few.
            let best_few = (2 * max_seeds / played).max(2).min(candidates.len());
            eliminated.splice(
                ..0,
                candidates.extract_if(best_few.., |it| is_challenger(it)),
            );
            let can_go_on = self.budget.remaining_evaluations() >= candidates.len();
            let lead = Difference::between(&leader, &old);
            let is_decided = is_late && lead.mean > 1.5 * CLEAR_LOSS * lead.standard_error;
            let could_matter = |one: &Individual| {
                let lead = Difference::between(one, &old);
                lead.mean.abs() + lead.standard_error >= negligible(&old)
            };
            let is_moot = is_late && !candidates.iter().any(could_matter);
            if candidates.len() == 1 || is_decided || is_moot || played >= max_seeds || !can_go_on {
                break;
            }
        }
        rank_with_parsimony(&mut candidates, self.budget.is_spent());
        if let Some(place) = candidates.iter().position(|it| *it.tree() == incumbent) {
            let lead = Difference::between(&candidates[0], &candidates[place]);
            let (winner, margin) = (candidates[0].tree(), GROWTH_MARGIN * lead.standard_error);
            // A tree that is being improved changes only where that pays.
            let has_won =
                match complexity(winner) > complexity(&incumbent) || self.original.is_some() {
                    true => lead.mean > margin.max(negligible(&candidates[place])),
                    false => {
                        lead.mean >= NON_INFERIORITY_MARGIN * lead.standard_error
                            || count_extra_terms(winner) < count_extra_terms(&incumbent)
                    }
                };
            if !has_won {
                candidates[..=place].rotate_right(1);
            }
        }
        candidates.append(&mut eliminated);
        Ok(candidates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn much_luck_does_not_excuse_a_large_loss() {
        let is_small = |mean, standard_error| {
            Difference {
                mean,
                standard_error,
            }
            .is_small_loss(1.5, -260.0)
        };
        assert!(is_small(-3.0, 15.0) && !is_small(-20.0, 15.0) && !is_small(-3.0, 1.0));
    }
}
