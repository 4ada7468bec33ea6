//! Estimates what each of many factors adds to a score, by ridge regression.

use nalgebra::{DMatrix, DVector};

/// Before any evidence, a factor counts as having had no effect in so many trials.
const RIDGE: f64 = 4.0;

pub(crate) struct Effects {
    /// The normal equations, with each block's mean taken out.
    gram: DMatrix<f64>,
    products: DVector<f64>,
    /// The sum of the squared scores, likewise, and its degrees of freedom.
    squares: f64,
    freedom: usize,
    z_scores: Vec<f64>,
}

impl Effects {
    pub fn new(factors: usize) -> Self {
        Self {
            gram: DMatrix::identity(factors, factors) * RIDGE,
            products: DVector::zeros(factors),
            squares: 0.0,
            freedom: 0,
            z_scores: vec![0.0; factors],
        }
    }

    /// The estimated effect of a factor, in standard errors, as of the last [fit](Self::fit).
    pub fn z_score(&self, factor: usize) -> f64 {
        self.z_scores[factor]
    }

    /// Takes trials that have shared their luck, such as those of one seed: the factors of each, and its score.
    pub fn add_block(&mut self, designs: &[Vec<usize>], scores: &[f64]) {
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let mut uses = DVector::<f64>::zeros(self.z_scores.len());
        for (design, score) in designs.iter().zip(scores) {
            self.squares += (score - mean).powi(2);
            for &factor in design {
                uses[factor] += 1.0;
                self.products[factor] += score - mean;
                design.iter().for_each(|&it| self.gram[(factor, it)] += 1.0);
            }
        }
        self.gram.ger(-1.0 / count, &uses, &uses, 1.0);
        self.freedom += scores.len() - 1;
    }

    /// Brings the z-scores up to date.
    pub fn fit(&mut self) {
        let Some(factorised) = self.gram.clone().cholesky() else {
            return;
        };
        let (effects, inverse) = (factorised.solve(&self.products), factorised.inverse());
        let variance = (self.squares - effects.dot(&self.products)) / self.freedom as f64;
        for (factor, z_score) in self.z_scores.iter_mut().enumerate() {
            let z = effects[factor] / (variance * inverse[(factor, factor)]).sqrt();
            *z_score = if z.is_finite() { z } else { 0.0 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_gains_nothing_by_keeping_a_harmful_one_out() {
        let (mut effects, designs) = (Effects::new(2), [vec![0], vec![1], vec![1], vec![]]);
        for luck in 0..50 {
            effects.add_block(
                &designs,
                &[0.0, -9.0, -11.0, 0.0].map(|it| it + f64::from(luck)),
            );
        }
        effects.fit();
        let [idle, harmful] = [0, 1].map(|it| effects.z_score(it));
        assert!(idle < 4.0 && harmful < -20.0, "{idle} {harmful}");
    }
}
