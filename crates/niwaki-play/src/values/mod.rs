//! What each action is worth in a state, as a small network has learned it. A search trains the network, and the driver
//! lets it play.

mod encoding;
mod network;

use serde::{Deserialize, Serialize};

pub use encoding::{Column, Encoding, Situation};
use network::vectorised;
pub use network::{Inputs, Layer, Network};

/// The action values of one game. Actions are numbered as in a [`Probe`](crate::Probe).
///
/// An action's value is the sum of some of the network's heads: the state's, its own, and that of each path that begins
/// with it. So the network can learn that a path is good without knowing where it leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActionValues {
    /// Makes the network's inputs.
    pub encoding: Encoding,
    /// It has a head for each action and path, then the state's, and then one for the chance that each action fails.
    pub network: Network,
    /// How many actions and paths have a head.
    pub listed: usize,
    /// For each of the game's own actions, which come first, whether it has ever failed when that was not foreseen.
    pub can_fail: Vec<bool>,
}

impl ActionValues {
    /// The heads whose sum is the value of an action. `effects` are [those of a tick](crate::Tick::effects).
    pub fn heads(&self, action: u8, effects: &[u8]) -> impl Iterator<Item = usize> {
        let listed = (0..self.listed).filter(move |&it| effects[it] == action);
        listed.chain([self.listed])
    }

    /// The head for the chance that an action fails.
    pub fn failure_head(&self, action: usize) -> usize {
        self.listed + 1 + action
    }

    /// Whether an action would probably not fail.
    pub fn is_possible(&self, action: usize, hidden: &Layer, effects: &[u8]) -> bool {
        usize::from(effects[action]) == action
            && !(self.can_fail[action]
                && self.network.head(self.failure_head(action), hidden) > 0.5)
    }

    /// Fills `values` with that of each of the game's own actions. Returns the best that is possible.
    pub fn evaluate(&self, hidden: &Layer, effects: &[u8], values: &mut Vec<f32>) -> Option<usize> {
        values.clear();
        vectorised(
            #[inline(always)]
            || {
                values.resize(self.can_fail.len(), self.network.head(self.listed, hidden));
                for (head, &action) in effects[..self.listed].iter().enumerate() {
                    if let Some(value) = values.get_mut(usize::from(action)) {
                        *value += self.network.head(head, hidden);
                    }
                }
            },
        );
        let possible = (0..values.len()).filter(|&it| self.is_possible(it, hidden, effects));
        possible.max_by(|&a, &b| values[a].total_cmp(&values[b]))
    }

    /// The best action in a situation with these effects.
    pub(crate) fn best(&self, situation: &Situation, effects: &[u8]) -> Option<usize> {
        let (mut flags, mut reals) = (Vec::with_capacity(64), Vec::new());
        self.encoding.encode(situation, &mut flags, &mut reals);
        let hidden = self.network.hidden(Inputs {
            flags: &flags,
            reals: &reals,
        });
        self.evaluate(&hidden, effects, &mut Vec::new())
    }
}
