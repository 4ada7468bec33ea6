//! Plays a lockstep group of trees with one agent, and copies the agent for trees that diverge.

use std::cmp::Reverse;
use std::mem::{replace, swap};

use niwaki_bt::LockstepGroup;
use niwaki_platformer::{Keys, Observation};

use super::Agent;
use crate::leaves::perception;
use crate::state::{Caches, State};

/// Trees that have diverged from their lockstep group, at the end of the tick in which they did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fork<'a> {
    /// The trees.
    pub party: LockstepGroup<'a>,
    /// What they remember.
    pub agent: Agent,
    /// The keys that they chose, for their own copy of the world.
    pub keys: Keys,
}

impl Agent {
    /// Like [`Agent::act`], for all the trees of a lockstep group at once. Trees that choose other
    /// keys, or leave the agent in another state, leave the group and are added to `forks`. The
    /// smallest part stays, so that few forks wait at any time if the latest is always taken first.
    #[inline(always)]
    pub fn act_together<'a>(
        &mut self,
        group: &mut LockstepGroup<'a>,
        seen: &Observation<'_>,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        let mut tick = self.tick(seen);
        tick.begin(|| perception(group.programs()));
        match group.tick(&mut tick) {
            None => tick.end(),
            Some(others) => self.finish_split_tick(group, others, seen, forks),
        }
    }

    /// Finishes the tick for each part of a group that has split, and merges the parts that end
    /// with the same keys and state.
    #[inline(never)]
    fn finish_split_tick<'a>(
        &mut self,
        group: &mut LockstepGroup<'a>,
        others: LockstepGroup<'a>,
        seen: &Observation<'_>,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        // No leaf leaves the map changed, so the pathfinder serves the states of all parts.
        let mut ends: Vec<(LockstepGroup, Keys, State)> = Vec::new();
        let mut waiting = vec![(others, self.state.clone())];
        let mut keys = loop {
            let mut tick = self.tick(seen);
            if let Some(others) = group.tick(&mut tick) {
                waiting.push((others, self.state.clone()));
                continue;
            }
            let keys = tick.end();
            if let Some(same) = ends
                .iter()
                .position(|end| end.1 == keys && end.2 == self.state)
            {
                group.join(ends.swap_remove(same).0);
            }
            let Some((next, state)) = waiting.pop() else {
                break keys;
            };
            ends.push((replace(group, next), keys, replace(&mut self.state, state)));
        };

        ends.sort_by_key(|end| Reverse(end.0.indices().len()));
        for (mut other, mut its_keys, mut state) in ends {
            if other.indices().len() < group.indices().len() {
                swap(group, &mut other);
                swap(&mut keys, &mut its_keys);
                swap(&mut self.state, &mut state);
            }
            let caches = Caches::default();
            forks.push(Fork {
                party: other,
                agent: Agent { state, caches },
                keys: its_keys,
            });
        }
        keys
    }
}
