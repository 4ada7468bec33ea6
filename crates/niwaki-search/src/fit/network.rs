//! A network with one hidden layer and several heads, whose inputs are mostly 0 and otherwise 1.
//!
//! The inputs also reach the heads directly, which learns a fact such as "an enemy on the right makes `Right` bad" from few
//! examples. Its arithmetic is the same on every platform.

use base64::prelude::{BASE64_STANDARD, Engine};
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use crate::chance::normal;

const HIDDEN: usize = 48;

/// How fast the inner, the outer and the direct weights learn, relative to each other.
const LAYER_RATES: [f32; 3] = [1.0, 0.2, 0.5];

type Layer = [f32; HIDDEN];

#[derive(Clone, Copy)]
pub(crate) struct LearningRates<'a> {
    /// About the share of an error that one step takes away.
    pub overall: f32,
    /// How that is divided among the inputs.
    pub by_input: &'a [f32],
}

/// Numbers that are stored as Base64.
#[derive(Clone, Default)]
struct Weights(Vec<f32>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Network {
    /// A layer for each input.
    inner: Weights,
    /// A layer for each head.
    outer: Weights,
    /// For each input, a weight for each head.
    direct: Weights,
}

/// What the network makes of one state.
pub(crate) struct Activation {
    hidden: Layer,
    pub heads: Vec<f32>,
}

impl Weights {
    fn layers(&self) -> &[Layer] {
        self.0.as_chunks().0
    }
    fn layers_mut(&mut self) -> &mut [Layer] {
        self.0.as_chunks_mut().0
    }
}

fn dot(a: &Layer, b: &Layer) -> f32 {
    // Eight sums side by side can be vectorised without changing the result.
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|at| sums[at] += a[at] * b[at]);
    }
    sums.iter().sum()
}

#[inline]
fn add(to: &mut [f32], factor: f32, other: &[f32]) {
    to.iter_mut()
        .zip(other)
        .for_each(|(own, other)| *own += factor * other);
}

impl Network {
    /// `active` is about how many inputs are 1 at a time. Input 0 should always be.
    pub fn new(inputs: usize, active: f64, heads: usize, random: &mut Random) -> Self {
        let mut layers = |count: usize, spread: f64| {
            Weights(
                (0..count * HIDDEN)
                    .map(|_| (spread * normal(random)) as f32)
                    .collect(),
            )
        };
        Self {
            inner: layers(inputs, 0.3 / active.sqrt()),
            outer: layers(heads, 0.03),
            direct: Weights(vec![0.0; inputs * heads]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.inner.0.is_empty()
    }

    /// Multiplies every value by `factor`.
    pub fn rescale(&mut self, factor: f32) {
        self.outer
            .0
            .iter_mut()
            .chain(&mut self.direct.0)
            .for_each(|it| *it *= factor);
    }

    /// Works out `into` for the state in which these `inputs` are 1.
    pub fn activate(&self, inputs: &[u16], into: &mut Activation) {
        let (mut sums, heads, inner) = ([0.0; HIDDEN], into.heads.len(), self.inner.layers());
        inputs
            .iter()
            .for_each(|&it| add(&mut sums, 1.0, &inner[usize::from(it)]));
        into.hidden = sums.map(|it| it.max(0.0));
        for (head, (own, layer)) in into.heads.iter_mut().zip(self.outer.layers()).enumerate() {
            let direct: f32 = inputs
                .iter()
                .map(|&it| self.direct.0[usize::from(it) * heads + head])
                .sum();
            *own = direct + dot(layer, &into.hidden);
        }
    }

    /// One step of gradient descent, which raises each head that is named in proportion to its error.
    pub fn learn(
        &mut self,
        inputs: &[u16],
        activation: &Activation,
        errors: impl Iterator<Item = (usize, f32)>,
        rates: LearningRates,
    ) {
        let (hidden, heads, mut gradient) =
            (&activation.hidden, activation.heads.len(), [0.0; HIDDEN]);
        let inputs = inputs
            .iter()
            .map(|&it| (usize::from(it), rates.by_input[usize::from(it)]));
        // Both layers' steps are normalised, so that their sizes do not depend on the network's.
        for (head, error) in errors {
            let [inner, outer, direct] = LAYER_RATES.map(|it| it * rates.overall * error);
            let weights = &mut self.outer.layers_mut()[head];
            let active: Layer = std::array::from_fn(|at| f32::from(hidden[at] > 0.0) * weights[at]);
            add(
                &mut gradient,
                inner / (dot(&active, &active) + 0.1),
                &active,
            );
            add(weights, outer / (dot(hidden, hidden) + 1.0), hidden);
            inputs
                .clone()
                .for_each(|(input, rate)| self.direct.0[input * heads + head] += direct * rate);
        }
        let inner = self.inner.layers_mut();
        inputs.for_each(|(input, rate)| add(&mut inner[input], rate, &gradient));
    }
}

impl Activation {
    pub fn new(heads: usize) -> Self {
        Self {
            hidden: [0.0; HIDDEN],
            heads: vec![0.0; heads],
        }
    }
}

impl Serialize for Weights {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let bytes = Vec::from_iter(self.0.iter().flat_map(|it| it.to_le_bytes()));
        output.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD
            .decode(String::deserialize(input)?)
            .map_err(serde::de::Error::custom)?;
        Ok(Self(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&it| f32::from_le_bytes(it))
                .collect(),
        ))
    }
}
