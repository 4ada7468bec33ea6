//! Epsilon-lexicase selection, after La Cava, Spector and Danai (2016).

use crate::Random;

/// Picks parents that are nearly the best on cases taken in random order, so that specialists breed too.
pub(crate) struct Lexicase<'a> {
    /// For each individual, its score on each case.
    scores: &'a [Vec<f64>],
    /// For each case, how far behind the best still counts as good: the median absolute deviation.
    margins: Vec<f64>,
    order: Vec<usize>,
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl<'a> Lexicase<'a> {
    pub fn new(scores: &'a [Vec<f64>]) -> Self {
        let order: Vec<_> = (0..scores.iter().map(Vec::len).min().unwrap_or(0)).collect();
        let margin = |&case: &usize| {
            let middle = median(scores.iter().map(|row| row[case]).collect());
            median(
                scores
                    .iter()
                    .map(|row| (row[case] - middle).abs())
                    .collect(),
            )
        };
        Self {
            scores,
            margins: order.iter().map(margin).collect(),
            order,
        }
    }

    /// The index of the next parent.
    pub fn winner(&mut self, random: &mut Random) -> usize {
        random.shuffle(&mut self.order);
        let mut pool: Vec<_> = (0..self.scores.len()).collect();
        for &case in &self.order {
            let score = |&one: &usize| self.scores[one][case];
            let best = pool.iter().map(score).fold(f64::MIN, f64::max);
            pool.retain(|one| score(one) >= best - self.margins[case]);
        }
        pool[random.below(pool.len())]
    }
}
