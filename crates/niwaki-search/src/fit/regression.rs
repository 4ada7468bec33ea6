//! Sparse linear models, by Newton's method and backward elimination.

use nalgebra::{DMatrix, DVector};
use niwaki_bt::syntax::{Expr, Term};
use niwaki_support::Deadline;

use super::condition::{Feature, MeasureKind, Observed};
use super::examples::{Demonstration, Examples};

/// The most measures that a model begins with.
const MAX_INPUTS: usize = 24;
/// Keeps the weights finite where the classes can be told apart without error.
const RIDGE: f64 = 1e-5;
/// A smaller error counts by its square, and a larger one by its size.
const HUBER_WIDTH: f64 = 0.1;
const MAX_ITERATIONS: usize = 30;
/// Newton's method ends when a step lowers the loss by less than this share.
const CONVERGED: f64 = 1e-3;
/// A lower loss counts as none.
const NEGLIGIBLE_LOSS: f64 = 1e-3;

/// By how much each term has to lower the logarithm of the loss, for models from large to small.
pub(crate) const TERM_PENALTIES: [f64; 9] = [0.002, 0.005, 0.01, 0.02, 0.035, 0.06, 0.1, 0.2, 0.5];

/// Examples whose numeric measures are scaled to mean 0 and deviation 1.
pub(crate) struct Standardised<'a> {
    pub observed: &'a Observed<'a>,
    pub rows: &'a [Demonstration],
    /// After it, every model is a constant.
    pub deadline: Deadline,
    /// The measure, the mean and the deviation of each input.
    scales: Vec<(usize, f64, f64)>,
    /// The inputs of each row.
    inputs: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Loss {
    /// For targets that are -1 or 1.
    Logistic,
    /// For targets from -1 to 1: the pseudo-Huber loss, so that rows which follow another law count
    /// little. A value may lie any way past a target that is at its limit.
    Clipped,
}

impl Loss {
    /// The loss, and its first and second derivatives by the value.
    fn at(self, value: f64, target: f64) -> [f64; 3] {
        match self {
            Self::Logistic => {
                let (margin, small) = (target * value, libm::exp(-value.abs()));
                let wrong = if margin > 0.0 { small } else { 1.0 } / (1.0 + small);
                [
                    libm::log1p(small) + (-margin).max(0.0),
                    -target * wrong,
                    wrong * (1.0 - wrong),
                ]
            }
            Self::Clipped if target.abs() >= 1.0 && target * value >= 1.0 => [0.0; 3],
            Self::Clipped => {
                let error = value - target;
                let length = (error * error + HUBER_WIDTH * HUBER_WIDTH).sqrt();
                // This bound on the curvature makes Newton's method reweighted least squares.
                [length - HUBER_WIDTH, error / length, 1.0 / length]
            }
        }
    }
}

/// The index of a row, and its target.
pub(crate) type Sample = (usize, f64);

/// A linear function of some inputs.
#[derive(Clone)]
pub(crate) struct LinearModel {
    inputs: Vec<usize>,
    /// One for each input, and then the constant.
    weights: Vec<f64>,
    /// The mean loss of its samples.
    pub loss: f64,
    /// For each input, about how much the loss would rise without it.
    saliences: Vec<f64>,
}

/// The model of `path` that is best once each term costs `penalty`.
pub(crate) fn best_for_size(path: &[LinearModel], penalty: f64) -> &LinearModel {
    let cost =
        |it: &LinearModel| libm::log(it.loss + NEGLIGIBLE_LOSS) + penalty * it.inputs.len() as f64;
    path.iter()
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .expect("a path has at least a constant")
}

impl<'a> Standardised<'a> {
    pub fn new(examples: &'a Examples, observed: &'a Observed<'a>, deadline: Deadline) -> Self {
        let (rows, count) = (&examples.rows[..], examples.rows.len() as f64);
        let scale = |measure: usize| {
            observed
                .kind(Feature::Measure(measure))
                .filter(|&it| it != MeasureKind::Category)?;
            observed
                .vocabulary
                .measure_index(&observed.names[measure])?;
            let mean = rows.iter().map(|it| it.state[measure] / count).sum::<f64>();
            let deviation = rows
                .iter()
                .map(|it| (it.state[measure] - mean).powi(2) / count)
                .sum::<f64>()
                .sqrt();
            (deviation.is_finite() && deviation > 1e-9 * mean.abs())
                .then_some((measure, mean, deviation))
        };
        let scales: Vec<_> = (0..observed.names.len()).filter_map(scale).collect();
        let inputs_of = |row: &Demonstration| {
            scales
                .iter()
                .map(|&(at, mean, deviation)| (row.state[at] - mean) / deviation)
                .collect()
        };
        let inputs = rows.iter().map(inputs_of).collect();
        Self {
            observed,
            rows,
            deadline,
            scales,
            inputs,
        }
    }

    /// How many measures a sum can have.
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    pub fn value(&self, model: &LinearModel, row: usize) -> f64 {
        let terms = model.inputs.iter().zip(&model.weights);
        terms
            .map(|(&input, weight)| weight * self.inputs[row][input])
            .sum::<f64>()
            + model.weights[model.inputs.len()]
    }

    /// `centre + radius * model`, in the game's own units.
    pub fn expr(&self, model: &LinearModel, centre: f64, radius: f64) -> Expr {
        let mut expr = Expr::from(centre + radius * model.weights[model.inputs.len()]);
        for (&input, weight) in model.inputs.iter().zip(&model.weights) {
            let (measure, mean, deviation) = self.scales[input];
            expr.terms.push(Term::new(
                radius * weight / deviation,
                &self.observed.names[measure],
            ));
            expr.constant -= radius * weight / deviation * mean;
        }
        expr
    }

    /// The model of all inputs or, of too many, of those that vary most with the targets.
    pub fn fit(&self, samples: &[Sample], loss: Loss) -> LinearModel {
        let mut inputs: Vec<_> = (0..self.width()).collect();
        if self.deadline.has_passed() {
            inputs.clear();
        }
        if inputs.len() > MAX_INPUTS {
            let mean = samples.iter().map(|it| it.1).sum::<f64>() / samples.len() as f64;
            let covariance = |input: usize| {
                samples
                    .iter()
                    .map(|&(row, target)| self.inputs[row][input] * (target - mean))
                    .sum::<f64>()
            };
            inputs
                .sort_by_cached_key(|&input| std::cmp::Reverse(covariance(input).abs().to_bits()));
            inputs.truncate(MAX_INPUTS);
        }
        let weights = vec![0.0; inputs.len() + 1];
        self.refit(
            LinearModel {
                inputs,
                weights,
                loss: 0.0,
                saliences: Vec::new(),
            },
            samples,
            loss,
        )
    }

    /// [`Self::fit`], and each model that is left as the least salient input goes.
    pub fn path(&self, samples: &[Sample], loss: Loss) -> Vec<LinearModel> {
        let smaller = |model: &LinearModel| {
            let mut model = model.clone();
            let least = (0..model.inputs.len())
                .min_by(|&a, &b| model.saliences[a].total_cmp(&model.saliences[b]))?;
            if self.deadline.has_passed() {
                return Some(self.fit(samples, loss));
            }
            model.inputs.remove(least);
            model.weights.remove(least);
            Some(self.refit(model, samples, loss))
        };
        std::iter::successors(Some(self.fit(samples, loss)), smaller).collect()
    }

    fn mean_loss(&self, model: &LinearModel, samples: &[Sample], loss: Loss) -> f64 {
        let total: f64 = samples
            .iter()
            .map(|&(row, target)| loss.at(self.value(model, row), target)[0])
            .sum();
        total / samples.len().max(1) as f64
            + RIDGE / 2.0 * model.weights.iter().map(|it| it * it).sum::<f64>()
    }

    /// Newton's method, with steps that are halved until they lower the loss.
    fn refit(&self, mut model: LinearModel, samples: &[Sample], loss: Loss) -> LinearModel {
        model.loss = self.mean_loss(&model, samples, loss);
        for _ in 0..MAX_ITERATIONS {
            let (gradient, hessian) = self.derivatives(&model, samples, loss);
            // Without a factor, the numbers are no longer finite.
            let Some(factor) = hessian.cholesky() else {
                model.saliences = vec![0.0; model.inputs.len()];
                break;
            };
            let (step, covariance, before) =
                (factor.solve(&gradient), factor.inverse(), model.loss);
            let stepped = |halvings: i32| {
                let weights = model
                    .weights
                    .iter()
                    .zip(&step)
                    .map(|(weight, step)| weight - step / f64::from(1 << halvings));
                let mut next = LinearModel {
                    weights: weights.collect(),
                    ..model.clone()
                };
                next.loss = self.mean_loss(&next, samples, loss);
                (next.loss < before).then_some(next)
            };
            model = (0..12).find_map(stepped).unwrap_or(model);
            model.saliences = (0..model.inputs.len())
                .map(|at| model.weights[at].powi(2) / covariance[(at, at)])
                .collect();
            if model.loss >= (1.0 - CONVERGED) * before
                || !model.inputs.is_empty() && self.deadline.has_passed()
            {
                break;
            }
        }
        model
    }

    /// The gradient and the lower triangle of the Hessian of the mean loss.
    fn derivatives(
        &self,
        model: &LinearModel,
        samples: &[Sample],
        loss: Loss,
    ) -> (DVector<f64>, DMatrix<f64>) {
        let (size, count) = (model.weights.len(), samples.len() as f64);
        let mut gradient = DVector::from_column_slice(&model.weights) * RIDGE;
        let mut hessian = DMatrix::from_diagonal_element(size, size, RIDGE);
        let mut inputs = DVector::repeat(size, 1.0);
        for &(row, target) in samples {
            let [_, slope, curvature] =
                loss.at(self.value(model, row), target).map(|it| it / count);
            for (value, &input) in inputs.as_mut_slice().iter_mut().zip(&model.inputs) {
                *value = self.inputs[row][input];
            }
            gradient.axpy(slope, &inputs, 1.0);
            hessian.syger(curvature, &inputs, &inputs, 1.0);
        }
        (gradient, hessian)
    }
}
