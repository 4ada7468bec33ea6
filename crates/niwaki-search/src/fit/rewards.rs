//! Tells the rewards that show what to aim for from those that only hide them.
//!
//! A game that charges for every step asks the player to end it soon. Discounted, that is the same as a game whose steps are
//! free, and whose end pays back what endless steps would cost. In this form the few steps that matter stand out.

use serde::{Deserialize, Serialize};

use super::visited::Step;

/// Rewards that are this many steps apart are rare.
const RARE_INTERVAL: usize = 1000;
/// A sum of scores is rounded, so costs that differ by this share are the same.
const ROUNDING: f64 = 1e-3;
/// An end that costs as much as so many steps is a defeat.
const STEPS_OF_A_DEFEAT: f64 = 10.0;

/// Whether so many rewards in so many steps are rare.
pub(crate) fn are_rare(rewards: usize, steps: usize) -> bool {
    rewards * RARE_INTERVAL <= steps
}

/// How a game pays.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Rewards {
    /// What it charges for a step in which nothing happens; 0 in most games.
    step_cost: f64,
    /// Whether gains are rare, and its penalties would only teach a player to stand still.
    pub only_gains_count: bool,
}

impl Rewards {
    /// Judges by the steps of random actions, and by those of the best tree so far.
    pub fn of(random: &[Step], best: &[Step]) -> Self {
        let all = || random.iter().chain(best);
        let mut rewards = Self {
            step_cost: usual_cost(all().map(|it| it.reward).collect()),
            only_gains_count: true,
        };
        let gains = all().filter(|it| rewards.counts(it)).count();
        let penalties = best.iter().filter(|it| it.reward < 0.0).count();
        rewards.only_gains_count = are_rare(gains, all().count())
            && (rewards.step_cost > 0.0 || are_rare(penalties, best.len()));
        rewards
    }

    /// A step's reward, without the cost that any has.
    pub fn net(self, step: &Step) -> f64 {
        beyond_cost(step.reward, self.step_cost)
    }

    /// What an episode's end saves, for values that look so many steps ahead.
    pub fn saved_by_end(self, horizon: f32) -> f32 {
        self.step_cost as f32 * (horizon - 1.0)
    }

    /// Whether a step shows what to aim for.
    pub fn counts(self, step: &Step) -> bool {
        let (net, saves) = (self.net(step), self.step_cost > 0.0 && step.ends_episode());
        match self.only_gains_count {
            true => net + f64::from(saves) * STEPS_OF_A_DEFEAT * self.step_cost > 0.0,
            false => net != 0.0 || saves,
        }
    }

    /// How many of the `steps` do.
    pub fn count(self, steps: &[Step]) -> usize {
        steps.iter().filter(|it| self.counts(it)).count()
    }
}

fn beyond_cost(reward: f64, cost: f64) -> f64 {
    (reward + cost) * f64::from((reward + cost).abs() > ROUNDING * cost)
}

/// The loss that most of these rewards are, or 0.
fn usual_cost(mut rewards: Vec<f64>) -> f64 {
    rewards.sort_by(f64::total_cmp);
    let cost = rewards.get(rewards.len() / 2).map_or(0.0, |it| -it);
    let usual = rewards.iter().filter(|&&it| beyond_cost(it, cost) == 0.0);
    match cost > 0.0 && 2 * usual.count() > rewards.len() {
        true => cost,
        false => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::usual_cost;

    #[test]
    fn a_step_cost_is_a_loss_that_most_steps_share() {
        assert_eq!(usual_cost(vec![-1.0, -10.0, -1.0, 20.0, -1.0]), 1.0);
        assert_eq!(usual_cost(vec![-0.1, 0.2 - 0.3, 0.7 - 0.8]), 0.1);
        assert_eq!(usual_cost(vec![-1.0, -2.0, -3.0]), 0.0);
        assert_eq!(usual_cost(vec![1.0, 1.0, -5.0]), 0.0);
        assert_eq!(usual_cost(vec![0.0, 0.0, -1.0]), 0.0);
        assert_eq!(usual_cost(Vec::new()), 0.0);
    }
}
