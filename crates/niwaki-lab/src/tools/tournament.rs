//! A round robin in a game of two sides.

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_support::{Error, Estimate};
use serde::{Deserialize, Serialize};

use crate::game::score;

/// How one tree did in a [`tournament`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// What it was entered as.
    pub name: String,
    /// Its score against each entrant in order; `None` against itself.
    pub against: Vec<Option<Estimate>>,
    /// Its mean over the others.
    pub overall: Estimate,
}

/// Plays every pair of named trees on `seeds`, once with each as side 0. The evaluator is left with
/// the last as its opponent.
pub fn tournament(
    evaluator: &mut Evaluator,
    entrants: &[(String, Tree)],
    seeds: &[i64],
) -> Result<Vec<Standing>, Error> {
    let count = entrants.len();
    // For each pair and seed, by how much the first is ahead.
    let mut leads = vec![vec![vec![0.0; seeds.len()]; count]; count];
    for (column, (_, opponent)) in entrants.iter().enumerate() {
        evaluator.face(std::slice::from_ref(opponent))?;
        for (row, (_, tree)) in entrants
            .iter()
            .enumerate()
            .filter(|&(row, _)| row != column)
        {
            let scores = score(evaluator, tree, seeds.iter().copied())?.by_seed();
            for (seed, score) in scores.into_iter().enumerate() {
                leads[row][column][seed] += score / 2.0;
                leads[column][row][seed] -= score / 2.0;
            }
        }
    }
    let standing = |(row, leads): (usize, Vec<Vec<f64>>)| {
        let of_seed =
            |seed: usize| leads.iter().map(|it| it[seed]).sum::<f64>() / (count.max(2) - 1) as f64;
        let against = leads
            .iter()
            .enumerate()
            .map(|(column, it)| (column != row).then(|| Estimate::of(it)));
        Standing {
            name: entrants[row].0.clone(),
            against: against.collect(),
            overall: Estimate::of(&Vec::from_iter((0..seeds.len()).map(of_seed))),
        }
    };
    Ok(leads.into_iter().enumerate().map(standing).collect())
}
