//! One agent for a whole party of trees, and copies of it for those that leave.

use std::cmp::Reverse;

use niwaki_bt::{Call, LeafKind, Party, SharedLeaves};
use niwaki_platformer::{Keys, Observation};

use super::{Agent, Recollection, Turn, needs_map};
use crate::leaves::{LEAVES, Leaf};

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
    /// Becomes as `other` is, to go on with its episode. That is much less work than a clone.
    pub fn copy_from(&mut self, other: &Agent) {
        (self.progress, self.gait) = (other.progress, other.gait);
        (self.traps, self.navigates) = (other.traps, other.navigates);
        self.navigator.copy_from(&other.navigator);
    }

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
        self.begin_tick(seen, || party.programs().any(needs_map));
        let mut turn = Turn::new(self, seen);
        match party.tick(&mut turn) {
            None => turn.end(),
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
        let mut ends: Vec<(Party, Keys, Recollection)> = Vec::new();
        let mut waiting = vec![(others, self.recollection())];
        loop {
            let mut turn = Turn::new(self, seen);
            if let Some(others) = party.tick(&mut turn) {
                waiting.push((others, self.recollection()));
                continue;
            }
            let (keys, state) = (turn.end(), self.recollection());
            if let Some(twin) = ends.iter().position(|end| end.1 == keys && end.2 == state) {
                party.join(ends.swap_remove(twin).0);
            }
            let Some((next, earlier)) = waiting.pop() else {
                return self.part(party, (keys, state), ends, forks);
            };
            ends.push((std::mem::replace(party, next), keys, state));
            self.go_back_to(&earlier);
        }
    }

    /// Makes forks of all but the smallest of `party`, which has ended as `own`, and the other `ends`.
    fn part<'a>(
        &mut self,
        party: &mut Party<'a>,
        mut own: (Keys, Recollection),
        mut ends: Vec<(Party<'a>, Keys, Recollection)>,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        ends.sort_by_key(|end| Reverse(end.0.places().len()));
        for (mut other, keys, state) in ends {
            let mut end = (keys, state);
            if other.places().len() < party.places().len() {
                std::mem::swap(party, &mut other);
                std::mem::swap(&mut own, &mut end);
                self.go_back_to(&own.1);
            }
            let mut agent = Agent::default();
            agent.copy_from(self);
            agent.go_back_to(&end.1);
            forks.push(Fork {
                party: other,
                agent,
                keys: end.0,
            });
        }
        own.0
    }

    /// Takes up a state that was noted since the last observation.
    fn go_back_to(&mut self, state: &Recollection) {
        (self.progress, self.gait, self.traps) = (state.0, state.1, state.2);
        self.navigator.take_up(&state.3);
    }
}

impl SharedLeaves for Turn<'_> {
    #[inline]
    fn only_looks(&self, call: Call<'_>) -> bool {
        match LEAVES[call.leaf()].1 {
            Leaf::Trap(side) => self.agent.traps.knows_roof(self.seen, side),
            leaf => leaf.kind() == LeafKind::Condition,
        }
    }
}
