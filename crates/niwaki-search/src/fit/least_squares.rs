//! Finds the terms that a linear function can do without, and refits the rest to the values that it had.

use nalgebra::{DMatrix, DVector};

/// Keeps the covariance invertible when measures move together.
const RIDGE: f64 = 1e-3;

/// An input is redundant if earlier ones explain all but this share of its variance.
const LEAST_NEW_VARIANCE: f64 = 0.05;

/// Those of `inputs` that are not redundant in `states`, by Gram-Schmidt orthogonalisation.
pub(crate) fn independent_inputs(inputs: &[usize], states: &[Vec<f64>]) -> Vec<usize> {
    let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
    let (mut kept, mut basis) = (Vec::new(), Vec::<DVector<f64>>::new());
    for &input in inputs {
        let values = DVector::from_fn(states.len(), |row, _| finite(states[row][input]));
        let centred = values.add_scalar(-values.mean());
        let mut residual = centred.clone();
        for unit in &basis {
            residual.axpy(-residual.dot(unit), unit, 1.0);
        }
        if residual.norm_squared() > LEAST_NEW_VARIANCE * centred.norm_squared() {
            kept.push(input);
            basis.push(residual.normalize());
        }
    }
    kept
}

/// A linear function that loses terms by Optimal Brain Surgeon (Hassibi and Stork, 1993), which for
/// such a function is exact backward elimination by least squares.
pub(crate) struct Shrinking {
    /// The index and the weight of each input that is left.
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
    /// The mean of every input.
    means: Vec<f64>,
    /// The inverse of the covariance of the inputs that are left.
    precision: DMatrix<f64>,
}

impl Shrinking {
    /// `inputs` has a row for each sample, and should be standardised.
    pub fn new(terms: Vec<(usize, f64)>, constant: f64, inputs: &[Vec<f64>]) -> Self {
        let mean = |of: &dyn Fn(&Vec<f64>) -> f64| {
            inputs.iter().map(of).sum::<f64>() / inputs.len() as f64
        };
        let means: Vec<_> = (0..inputs[0].len())
            .map(|index| mean(&|row| row[index]))
            .collect();
        let covariance = |a: usize, b: usize| {
            mean(&|row| (row[a] - means[a]) * (row[b] - means[b])) + RIDGE * f64::from(a == b)
        };
        let size = terms.len();
        let covariance = DMatrix::from_fn(size, size, |a, b| covariance(terms[a].0, terms[b].0));
        // Inputs that are not finite have no covariance, and count as independent.
        let precision = (covariance.cholesky())
            .map_or_else(|| DMatrix::identity(size, size), |it| it.inverse());
        Self {
            terms,
            constant,
            means,
            precision,
        }
    }

    /// The position of the term whose loss adds the least squared error, and that error.
    pub fn cheapest(&self) -> Option<(usize, f64)> {
        let errors = self
            .terms
            .iter()
            .enumerate()
            .map(|(at, &(_, weight))| (at, weight * weight / self.precision[(at, at)]));
        errors.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn drop_term(&mut self, position: usize) {
        let pivot = self.precision.column(position).into_owned();
        let factor = self.terms[position].1 / pivot[position];
        for ((input, weight), link) in self.terms.iter_mut().zip(&pivot) {
            *weight -= factor * link;
            self.constant += factor * link * self.means[*input];
        }
        (self.precision).ger(-1.0 / pivot[position], &pivot, &pivot, 1.0);
        let others = self.precision.clone().remove_row(position);
        self.precision = others.remove_column(position);
        self.terms.remove(position);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_that_are_constant_or_follow_from_earlier_ones_are_redundant() {
        let state = |t: f64| {
            vec![
                t.sin(),
                4.0,
                (3.0 * t).cos(),
                t.sin() - (3.0 * t).cos() + 1.0,
                t,
            ]
        };
        let states: Vec<_> = (0..50).map(f64::from).map(state).collect();
        assert_eq!(independent_inputs(&[0, 1, 2, 3, 4], &states), [0, 2, 4]);
    }

    #[test]
    fn a_term_that_others_explain_goes_first_and_the_values_stay() {
        // The third input is twice the first, plus 1.
        let inputs: Vec<_> = (0..50)
            .map(f64::from)
            .map(|t| vec![t.sin(), (3.0 * t).cos(), 2.0 * t.sin() + 1.0])
            .collect();
        let mut function = Shrinking::new(vec![(0, 1.0), (1, 0.2), (2, 1.0)], 0.0, &inputs);
        function.drop_term(function.cheapest().unwrap().0);
        assert_eq!(function.terms.len(), 2);
        for row in inputs {
            let value: f64 = function
                .terms
                .iter()
                .map(|&(input, weight)| weight * row[input])
                .sum();
            assert!((value + function.constant - (row[0] + 0.2 * row[1] + row[2])).abs() < 0.01);
        }
    }
}
