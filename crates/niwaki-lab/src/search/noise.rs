//! Steadies a fitness that comes from a few seeds.
//!
//! Seeds differ in how hard they are, so what is carried over is the lead over the others.

use crate::search::{Individual, Standing};
use crate::settings::Noise;

/// The weight of the past in a moving average.
const INERTIA: f64 = 0.5;

/// Drops the oldest `seeds` scores of each parent, which a memory keeps the gist of.
pub(super) fn age(noise: Noise, parents: &mut [Individual], seeds: usize) {
    let means = means(parents);
    for parent in parents {
        let measures = &mut parent.standing.measures;
        measures.drain(..seeds.min(measures.len()));
        for (score, mean) in parent.scores.drain(..seeds).zip(&means) {
            if noise == Noise::Memory {
                let (lead, seeds) = parent.standing.memory;
                parent.standing.memory = (lead + score - mean, seeds + 1);
            }
        }
    }
}

/// Gives merits to individuals that played the same seeds, of whom the first are the `offspring`.
pub(super) fn judge(noise: Noise, everyone: &mut [Individual], offspring: usize) {
    let means = means(&everyone[..offspring]);
    let seeds = means.len() as f64;
    let level = means.iter().sum::<f64>() / seeds;
    for one in everyone {
        let lead = one.fitness() - level;
        let Standing { merit, memory, .. } = &mut one.standing;
        *merit = match noise {
            Noise::Ignore => None,
            Noise::MovingAverage => {
                Some(merit.map_or(lead, |past| INERTIA * past + (1.0 - INERTIA) * lead))
            }
            Noise::Memory => Some((memory.0 + lead * seeds) / (f64::from(memory.1) + seeds)),
        };
    }
}

/// The mean score on each seed.
fn means(individuals: &[Individual]) -> Vec<f64> {
    let total = |seed: usize| individuals.iter().map(|one| one.scores[seed]).sum::<f64>();
    (0..individuals[0].scores.len())
        .map(|seed| total(seed) / individuals.len() as f64)
        .collect()
}
