//! Answers the leaves that a tree calls in one tick.

use niwaki_bt::{Call, Leaves, Program, SharedLeaves, Status};
use niwaki_platformer::{Feature, Keys, Observation, Window};

use crate::leaf::Behaviour::*;
use crate::leaves::LEAVES;
use crate::navigation::Pathfinder;
use crate::state::State;

pub(crate) fn needs_map(program: &Program) -> bool {
    let mut leaves = LEAVES.iter().enumerate();
    leaves.any(|(number, leaf)| leaf.behaviour.needs_map() && program.uses(number))
}

pub(crate) struct Tick<'a> {
    pub state: &'a mut State,
    pub finder: &'a mut Pathfinder,
    pub seen: &'a Observation<'a>,
    pub keys: Keys,
}

impl Tick<'_> {
    /// Takes in the observation, which is done once a tick and before any leaf runs.
    #[inline(always)]
    pub fn begin(&mut self, needs_map: impl FnOnce() -> bool) {
        self.state.board.observe(self.seen);
        if *self.state.navigates.get_or_insert_with(needs_map) {
            self.state.navigator.observe(self.finder, self.seen);
        }
    }

    /// The keys that were chosen.
    #[inline(always)]
    pub fn end(self) -> Keys {
        if self.state.navigates == Some(true) {
            self.state.navigator.expect(self.keys);
        }
        self.keys
    }
}

impl Leaves for Tick<'_> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        let (board, navigator) = (&mut self.state.board, &mut self.state.navigator);
        let seen = self.seen;
        let is_clear = |window| !seen.any_terrain(Feature::Obstacle, window);
        // Each arm lends a copy of the call, so that the others need not put it in memory.
        let (status, keys) = match LEAVES[call.leaf()].behaviour {
            Body(kinds, window) => return seen.any_body(kinds, window).into(),
            Terrain(feature, window) => return seen.any_terrain(feature, window).into(),
            Clear(window) => return is_clear(window).into(),
            Hole(window) => return (seen.on_ground() && is_clear(window)).into(),
            Trap(side) => return board.traps.is_trap(seen, side).into(),
            Condition(holds) => return holds(board, seen, &{ call }).into(),
            PathCondition(holds) => return holds(navigator, seen, &{ call }).into(),
            PathTo(target) => return navigator.request(self.finder, target, seen).into(),
            Press(keys) => (Status::Acted, keys),
            Action(act) => act(board, seen, &{ call }),
            PathAction(act) => act(navigator, self.finder, seen, &{ call }),
        };
        self.keys = keys;
        status
    }
}

impl SharedLeaves for Tick<'_> {
    #[inline]
    fn only_looks(&self, call: Call<'_>) -> bool {
        match LEAVES[call.leaf()].behaviour {
            Body(..) | Terrain(..) | Clear(_) | Hole(_) | Condition(_) | PathCondition(_) => true,
            Trap(side) => self.state.board.traps.knows_roof(self.seen, side),
            Press(_) | Action(_) | PathTo(_) | PathAction(_) => false,
        }
    }
}

/// A tick, and who is told of its calls.
pub(crate) struct Traced<'t, 'a, F>(pub &'t mut Tick<'a>, pub F);

impl<F: FnMut(Call<'_>, Status, Option<Window>)> Leaves for Traced<'_, '_, F> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        let window = LEAVES[call.leaf()].behaviour.window();
        let status = self.0.run(call);
        (self.1)(call, status, window);
        status
    }
}
