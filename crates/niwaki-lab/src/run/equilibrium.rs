//! The mixture of players that none of them beats: a Nash equilibrium of a symmetric game in which one's gain is the other's loss.

/// The rounds of regret matching.
const ROUNDS: usize = 2000;

/// Each player's share of it. `leads[a][b]` is by how much a player beats an earlier one; one that is missing counts as 0.
///
/// It uses regret matching+ (Tammelin, 2014), in which later rounds count for more.
pub(super) fn equilibrium(leads: &[&[f64]]) -> Vec<f64> {
    let count = leads.len();
    let known = |a: usize, b: usize| leads[a].get(b).copied().unwrap_or(0.0);
    let lead = |a, b| if a > b { known(a, b) } else { -known(b, a) };
    let (mut regrets, mut totals) = (vec![0.0; count], vec![0.0; count]);
    for round in 1..=ROUNDS {
        let mixture = shares(&regrets);
        for player in 0..count {
            let gain: f64 = (0..count)
                .map(|other| mixture[other] * lead(player, other))
                .sum();
            regrets[player] = f64::max(0.0, regrets[player] + gain);
            totals[player] += round as f64 * mixture[player];
        }
    }
    shares(&totals)
}

/// Equal ones, if all the `weights` are 0.
fn shares(weights: &[f64]) -> Vec<f64> {
    let (sum, equal) = (weights.iter().sum::<f64>(), 1.0 / weights.len() as f64);
    weights
        .iter()
        .map(|it| if sum > 0.0 { it / sum } else { equal })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::equilibrium;

    fn assert_near(found: &[f64], wanted: &[f64]) {
        assert!(
            found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.03),
            "{found:?}"
        );
    }

    #[test]
    fn a_player_that_beats_all_others_has_it_alone() {
        assert_near(
            &equilibrium(&[&[], &[-0.1], &[-0.1, 5.0]]),
            &[1.0, 0.0, 0.0],
        );
    }

    #[test]
    fn a_circle_shares_it_and_a_mere_loser_gets_none() {
        // Paper beats rock by 1, rock beats scissors by 2, and scissors beat paper by 1.
        let found = equilibrium(&[&[], &[1.0], &[-2.0, 1.0], &[-1.0, -1.0, -1.0]]);
        assert_near(&found, &[0.25, 0.5, 0.25, 0.0]);
    }
}
