//! One agent for a whole party of trees, and copies of it for those that leave.

use std::cmp::Reverse;
use std::mem::{replace, swap};

use niwaki_bt::Party;
use niwaki_platformer::{Keys, Observation};

use crate::agent::Agent;
use crate::navigation::Pathfinder;
use crate::state::State;
use crate::tick::upkeep;

/// Trees that have left their party, at the end of the tick in which they did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fork<'a> {
    /// The trees.
    pub party: Party<'a>,
    /// What they remember.
    pub agent: Agent,
    /// The keys that they chose, for their own copy of the world.
    pub keys: Keys,
}

impl Agent {
    /// Like [`Agent::act`], for all the trees of a party at once. Trees that choose other keys, or
    /// leave the agent in another state, leave the party and are added to `forks`. The smallest
    /// part stays, so that few forks wait at any time if the latest is always taken first.
    #[inline(always)]
    pub fn act_together<'a>(
        &mut self,
        party: &mut Party<'a>,
        seen: &Observation<'_>,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        let mut tick = self.tick(seen);
        tick.begin(|| upkeep(party.programs()));
        match party.tick(&mut tick) {
            None => tick.end(),
            Some(others) => self.act_apart(party, others, seen, forks),
        }
    }

    /// Finishes a tick for each part of a party that has split, and joins those that end alike.
    #[inline(never)]
    fn act_apart<'a>(
        &mut self,
        party: &mut Party<'a>,
        others: Party<'a>,
        seen: &Observation<'_>,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        // No leaf leaves the map changed, so the pathfinder serves the states of all parts.
        let mut ends: Vec<(Party, Keys, State)> = Vec::new();
        let mut waiting = vec![(others, self.state.clone())];
        let mut keys = loop {
            let mut tick = self.tick(seen);
            if let Some(others) = party.tick(&mut tick) {
                waiting.push((others, self.state.clone()));
                continue;
            }
            let keys = tick.end();
            if let Some(twin) = ends
                .iter()
                .position(|end| end.1 == keys && end.2 == self.state)
            {
                party.join(ends.swap_remove(twin).0);
            }
            let Some((next, state)) = waiting.pop() else {
                break keys;
            };
            ends.push((replace(party, next), keys, replace(&mut self.state, state)));
        };

        ends.sort_by_key(|end| Reverse(end.0.places().len()));
        for (mut other, mut its_keys, mut state) in ends {
            if other.places().len() < party.places().len() {
                swap(party, &mut other);
                swap(&mut keys, &mut its_keys);
                swap(&mut self.state, &mut state);
            }
            let finder = Pathfinder::default();
            forks.push(Fork {
                party: other,
                agent: Agent { state, finder },
                keys: its_keys,
            });
        }
        keys
    }
}
