//! A network with one hidden layer and several heads, whose inputs are mostly 0. Its arithmetic is the same on every platform.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

const HIDDEN: usize = 64;
/// The slope of a hidden unit below 0. Without one, units that have stopped firing would never learn again.
const LEAK: f32 = 0.03;
/// The standard deviation of the first weights.
const FIRST_WEIGHTS: f32 = 0.03;
/// How fast the heads learn, relative to the hidden layer.
const HEAD_RATE: f32 = 0.04;

/// A number for each hidden unit.
pub type Layer = [f32; HIDDEN];

/// The inputs that are not 0.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The values of the first inputs.
    pub reals: &'a [f32],
    /// The indices of the others that are 1.
    pub flags: &'a [u16],
}

/// Layers, which are stored as Base64.
#[derive(Clone, Debug, PartialEq)]
struct Weights(Vec<Layer>);

/// Its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// A layer for each input.
    inner: Weights,
    /// A layer for each head.
    outer: Weights,
}

/// Does `work` with wider vectors if the processor has them. They round as the narrow ones do.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(always)]
fn dot(a: &Layer, b: &Layer) -> f32 {
    // Eight sums side by side can be vectorised without changing the result.
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|at| sums[at] += a[at] * b[at]);
    }
    sums.iter().sum()
}

#[inline(always)]
fn add(to: &mut Layer, factor: f32, other: &Layer) {
    (0..HIDDEN).for_each(|at| to[at] += factor * other[at]);
}

impl Network {
    /// `normal` draws from the standard normal distribution.
    pub fn new(inputs: usize, heads: usize, mut normal: impl FnMut() -> f32) -> Self {
        let mut layers = |count| {
            Weights(
                (0..count)
                    .map(|_| std::array::from_fn(|_| FIRST_WEIGHTS * normal()))
                    .collect(),
            )
        };
        Self {
            inner: layers(inputs),
            outer: layers(heads),
        }
    }

    /// Multiplies the values of the first `heads` by `factor`.
    pub fn rescale(&mut self, heads: usize, factor: f32) {
        self.outer.0[..heads]
            .iter_mut()
            .flatten()
            .for_each(|it| *it *= factor);
    }

    /// Moves each weight that share of the way to the other's.
    pub fn move_toward(&mut self, other: &Self, share: f32) {
        let own = self.inner.0.iter_mut().chain(&mut self.outer.0).flatten();
        let others = other.inner.0.iter().chain(&other.outer.0).flatten();
        own.zip(others)
            .for_each(|(own, other)| *own += share * (other - *own));
    }

    /// What the hidden units make of the inputs.
    pub fn hidden(&self, inputs: Inputs) -> Layer {
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; HIDDEN];
                for (&real, weights) in inputs.reals.iter().zip(&self.inner.0) {
                    add(&mut sums, real, weights);
                }
                for &flag in inputs.flags {
                    add(&mut sums, 1.0, &self.inner.0[usize::from(flag)]);
                }
                sums.map(|it| if it > 0.0 { it } else { LEAK * it })
            },
        )
    }

    /// The value of one head.
    #[inline(always)]
    pub fn head(&self, head: usize, hidden: &Layer) -> f32 {
        dot(&self.outer.0[head], hidden)
    }

    /// One step of gradient descent, which takes away about the share `rate` of each head's error. `input_rates` divides
    /// that among the inputs. Steps are normalised, so that their sizes do not depend on those of the weights.
    pub fn learn(
        &mut self,
        inputs: Inputs,
        hidden: &Layer,
        errors: &[(usize, f32)],
        rate: f32,
        input_rates: &[f32],
    ) {
        vectorised(
            #[inline(always)]
            || {
                let slopes = hidden.map(|it| if it > 0.0 { 1.0 } else { LEAK });
                let head_rate = HEAD_RATE * rate / (dot(hidden, hidden) + 1.0);
                let (mut gradient, mut norm) = ([0.0; HIDDEN], 0.1);
                for &(head, error) in errors {
                    let weights = &mut self.outer.0[head];
                    let effects = std::array::from_fn(|at| slopes[at] * weights[at]);
                    norm += dot(&effects, &effects);
                    add(&mut gradient, error, &effects);
                    add(weights, head_rate * error, hidden);
                }
                let gradient = gradient.map(|it| it * (rate / norm));
                for (input, &real) in inputs.reals.iter().enumerate() {
                    add(
                        &mut self.inner.0[input],
                        real * input_rates[input],
                        &gradient,
                    );
                }
                for input in inputs.flags.iter().map(|&it| usize::from(it)) {
                    add(&mut self.inner.0[input], input_rates[input], &gradient);
                }
            },
        )
    }
}

impl Serialize for Weights {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let bytes = Vec::from_iter(self.0.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        output.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD
            .decode(String::deserialize(input)?)
            .map_err(serde::de::Error::custom)?;
        let numbers = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)));
        Ok(Self(numbers.as_chunks().0.to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_what_no_sum_of_its_inputs_tells() {
        let mut draws = (0..).map(|it| (it * 7919 % 101) as f32 / 25.0 - 2.0);
        let mut network = Network::new(3, 1, || draws.next().unwrap());
        let cases: [(&[u16], f32); 4] = [
            (&[0], 0.0),
            (&[0, 1], 1.0),
            (&[0, 2], 1.0),
            (&[0, 1, 2], 0.0),
        ];
        let mut worst = f32::MAX;
        for _ in 0..20_000 {
            let errors = cases.map(|(flags, wanted)| {
                let inputs = Inputs { reals: &[], flags };
                let hidden = network.hidden(inputs);
                let error = wanted - network.head(0, &hidden);
                network.learn(inputs, &hidden, &[(0, error)], 0.3, &[0.5; 3]);
                error.abs()
            });
            worst = errors.into_iter().fold(0.0, f32::max);
        }
        assert!(worst < 0.05, "{worst}");
        let stored = serde_json::to_string(&network).unwrap();
        assert_eq!(serde_json::from_str::<Network>(&stored).unwrap(), network);
    }
}
