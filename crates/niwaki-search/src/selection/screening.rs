//! Thins out many trees on a few of one seed's cases. Most new trees are hopeless, and a whole seed is more than it takes to see that.

use std::ops::Range;

use niwaki_ge::Random;
use niwaki_play::{Episode, Outcome};
use niwaki_support::Error;

use crate::context::Context;
use crate::individual::Individual;

/// How many cases have been played after each round. There are no more rounds, since one seed should not decide much more.
const CASES_SO_FAR: [usize; 3] = [2, 4, 8];

impl Context<'_> {
    /// How many rounds of screening a seed has the cases for. Traits are noted only on whole seeds.
    pub(crate) fn screening_rounds(&self) -> usize {
        let cases = self.evaluator.description().cases;
        usize::from(!self.makes_characters()) * CASES_SO_FAR.partition_point(|&it| it < cases)
    }

    /// The better of the candidates, still without scores. At least `survivors` stay.
    pub(crate) fn screened(
        &mut self,
        candidates: Vec<Individual>,
        survivors: usize,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let (seed, cases) = (self.fresh_seeds(1)[0], self.evaluator.description().cases);
        let mut episodes = Vec::from_iter((0..cases).map(|case| Episode { seed, case }));
        random.shuffle(&mut episodes);
        halved(
            candidates,
            self.screening_rounds(),
            survivors,
            |left, round| self.total_scores(left, &episodes[round]),
        )
    }

    /// Plays part of a seed, and charges the budget for that part.
    fn total_scores(
        &mut self,
        all: &[&Individual],
        episodes: &[Episode],
    ) -> Result<Vec<f64>, Error> {
        let (cases, mut totals) = (self.evaluator.description().cases, Vec::new());
        for batch in all.chunks(
            self.budget
                .batch_size()
                .saturating_mul(cases / episodes.len()),
        ) {
            self.check_go_on()?;
            let players = Vec::from_iter(batch.iter().map(|it| &*it.player));
            let rows = self.evaluator.play(&players, episodes)?;
            self.budget.charge(
                (batch.len() * episodes.len()).div_ceil(cases),
                rows.iter().flatten().map(Outcome::steps).sum(),
            );
            totals.extend(
                rows.iter()
                    .map(|it| it.iter().map(Outcome::score).sum::<f64>()),
            );
        }
        Ok(totals)
    }
}

/// Keeps the better half after each round, unless those are fewer than `survivors`. `play` gives their totals on a range of cases.
fn halved<T>(
    candidates: Vec<T>,
    rounds: usize,
    survivors: usize,
    mut play: impl FnMut(&[&T], Range<usize>) -> Result<Vec<f64>, Error>,
) -> Result<Vec<T>, Error> {
    let (mut scored, mut played) = (
        Vec::from_iter(candidates.into_iter().map(|it| (0.0, it))),
        0,
    );
    for &end in &CASES_SO_FAR[..rounds] {
        if scored.len() < 2 * survivors {
            break;
        }
        let totals = play(&Vec::from_iter(scored.iter().map(|it| &it.1)), played..end)?;
        scored
            .iter_mut()
            .zip(totals)
            .for_each(|(it, total)| it.0 += total);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.truncate(scored.len() / 2);
        played = end;
    }
    Ok(scored.into_iter().map(|it| it.1).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_stay_for_under_half_the_episodes_and_a_small_field_is_not_played() {
        let screen = |count: u32| {
            let mut episodes = 0;
            let play = |left: &[&u32], cases: Range<usize>| {
                episodes += left.len() * cases.len();
                let total = |&&it: &&u32| {
                    cases
                        .clone()
                        .map(|case| f64::from(it) - 100.0 * case as f64)
                        .sum()
                };
                Ok(left.iter().map(total).collect())
            };
            (halved((0..count).collect(), 3, 3, play).unwrap(), episodes)
        };
        assert_eq!(screen(32), (vec![31, 30, 29, 28], 32 * 4));
        assert_eq!(screen(5), (vec![0, 1, 2, 3, 4], 0));
    }
}
