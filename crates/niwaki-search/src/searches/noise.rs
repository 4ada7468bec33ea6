//! Steadies a fitness that comes from a few seeds.
//!
//! Seeds differ in how hard they are, so what is carried over is the difference from the population's mean.

use crate::individual::{Individual, SelectionData};
use crate::settings::Noise;

/// The weight of the past in a moving average.
const INERTIA: f64 = 0.5;

/// Drops the oldest `seeds` scores of each parent. With `memory`, their sum and count are kept.
pub(crate) fn drop_oldest_scores(noise: Noise, parents: &mut [Individual], seeds: usize) {
    let means = means(parents);
    for parent in parents {
        let measures = &mut parent.selection.measures;
        measures.drain(..seeds.min(measures.len()));
        for (score, mean) in parent.scores.drain(..seeds).zip(&means) {
            if noise == Noise::Memory {
                let (difference, seeds) = parent.selection.memory;
                parent.selection.memory = (difference + score - mean, seeds + 1);
            }
        }
    }
}

/// Gives merits to individuals that played the same seeds, of whom the first are the `offspring`.
pub(crate) fn assign_merits(noise: Noise, everyone: &mut [Individual], offspring: usize) {
    let means = means(&everyone[..offspring]);
    let seeds = means.len() as f64;
    let overall_mean = means.iter().sum::<f64>() / seeds;
    for one in everyone {
        let difference = one.fitness() - overall_mean;
        let SelectionData { merit, memory, .. } = &mut one.selection;
        *merit = match noise {
            Noise::Ignore => None,
            Noise::MovingAverage => Some(merit.map_or(difference, |past| {
                INERTIA * past + (1.0 - INERTIA) * difference
            })),
            Noise::Memory => Some((memory.0 + difference * seeds) / (f64::from(memory.1) + seeds)),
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
