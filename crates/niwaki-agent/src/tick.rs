//! Answers the leaves that a tree calls in one tick.

use niwaki_bt::{Answers, Call, Leaves, Program, SharedLeaves, Status};
use niwaki_platformer::{Feature, Keys, Observation};

use crate::glance::{glance, is_watcher};
use crate::leaf::Behaviour::*;
use crate::leaf::Upkeep;
use crate::leaves::{LEAVES, act};
use crate::navigation::{Pathfinder, Pilot};
use crate::state::State;
use crate::traps::find_gap;

/// The most that any of the programs' leaves needs.
pub(crate) fn upkeep<'a>(programs: impl Iterator<Item = &'a Program>) -> Upkeep {
    let needs = |program: &'a Program| {
        let used = LEAVES
            .iter()
            .enumerate()
            .filter(|&(number, _)| program.uses(number));
        used.map(|(_, leaf)| leaf.behaviour.upkeep())
    };
    programs.flat_map(needs).max().unwrap_or(Upkeep::Blackboard)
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
    pub fn begin(&mut self, upkeep: impl FnOnce() -> Upkeep) {
        self.state.board.observe(self.seen);
        let upkeep = *self.state.upkeep.get_or_insert_with(upkeep);
        if upkeep >= Upkeep::Map {
            let changes = self.state.navigator.observe(self.finder, self.seen);
            if upkeep == Upkeep::Tracks {
                let blank = || self.finder.spare.take().unwrap_or_default();
                let foresight = self.state.foresight.get_or_insert_with(blank);
                foresight.observe(&self.state.navigator, changes, self.seen);
            }
        }
    }

    fn pilot(&mut self) -> Pilot<'_> {
        Pilot {
            foresight: self.state.foresight.get_or_insert_default(),
            navigator: &mut self.state.navigator,
            finder: self.finder,
            seen: self.seen,
        }
    }

    /// The keys that were chosen.
    #[inline(always)]
    pub fn end(self) -> Keys {
        if self.state.upkeep >= Some(Upkeep::Map) {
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
            GoGap(side) => board.traps.go_to_gap(seen, side, call.resumed()),
            Action(act) => act(board, seen, &{ call }),
            PathAction(act) => act(navigator, self.finder, seen, &{ call }),
            Recalls(holds) => {
                let pilot = self.pilot();
                return holds(pilot.foresight, pilot.navigator, seen, call.args()).into();
            }
            Foresees(_, holds) => return holds(&mut self.pilot(), call.args()).into(),
            Pilots(choose) => act(choose(&mut self.pilot(), call.args())),
        };
        self.keys = keys;
        status
    }
}

impl SharedLeaves for Tick<'_> {
    #[inline(always)]
    fn only_looks(&self, call: Call<'_>) -> bool {
        match LEAVES[call.leaf()].behaviour {
            Body(..) | Terrain(..) | Clear(_) | Hole(_) | Condition(_) | PathCondition(_)
            | Recalls(_) => true,
            Trap(side) => self.state.board.traps.recognise(self.seen, side).is_some(),
            GoGap(side) => !call.resumed() && find_gap(self.seen, side).is_none(),
            Press(_) | Action(_) | PathTo(_) | PathAction(_) | Foresees(..) | Pilots(_) => false,
        }
    }

    #[inline(always)]
    fn look(&mut self, call: Call<'_>, answers: &mut Answers) -> Option<Status> {
        let leaf = &LEAVES[call.leaf()];
        if leaf.is_flag || is_watcher(call.leaf()) {
            return Some(glance(self.state, self.seen, call, answers).into());
        }
        // These two find their answer while they find out whether they only look.
        if let Trap(side) = leaf.behaviour {
            return (self.state.board.traps.recognise(self.seen, side)).map(Status::from);
        }
        if let GoGap(_) = leaf.behaviour {
            return self.only_looks(call).then_some(Status::Failure);
        }
        if self.only_looks(call) {
            return Some(self.run(call));
        }
        None
    }
}

/// A tick, and who is told of its calls.
pub(crate) struct Traced<'t, 'a, F>(pub &'t mut Tick<'a>, pub F);

impl<F: FnMut(Call<'_>, Status, &State)> Leaves for Traced<'_, '_, F> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        let status = self.0.run(call);
        (self.1)(call, status, self.0.state);
        status
    }
}
