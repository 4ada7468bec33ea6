//! Runs the leaves that a tree calls in one tick.

use niwaki_bt::{Answers, Call, Leaves, Program, SharedLeaves, Status};
use niwaki_platformer::{Feature, Keys, Observation};

use super::batch::{evaluate_batch, is_batched_body_condition};
use super::leaf::Behaviour::*;
use super::table::{LEAVES, act};
use crate::navigation::prediction::LocalPlanner;
use crate::senses::find_gap;
use crate::state::{Caches, Perception, State};

/// The highest level of perception that any leaf of the programs needs, and whether one asks the original traps.
pub(crate) fn perception<'a>(programs: impl Iterator<Item = &'a Program>) -> (Perception, bool) {
    let used = |program: &'a Program| {
        let numbers = (0..LEAVES.len()).filter(|&number| program.uses(number));
        numbers.map(|number| LEAVES[number].behaviour)
    };
    programs
        .flat_map(used)
        .fold((Perception::Blackboard, false), |(most, asks), it| {
            (most.max(it.perception()), asks || matches!(it, Original(_)))
        })
}

pub(crate) struct Tick<'a> {
    pub state: &'a mut State,
    pub caches: &'a mut Caches,
    pub seen: &'a Observation<'a>,
    pub keys: Keys,
}

impl Tick<'_> {
    /// Updates the state from the observation. It is called once a tick, before any leaf runs.
    #[inline(always)]
    pub fn begin(&mut self, needs: impl FnOnce() -> (Perception, bool)) {
        self.state.board.observe(self.seen);
        let perception = *self.state.perception.get_or_insert_with(|| {
            let (perception, asks_original) = needs();
            self.state.original = asks_original.then(Default::default);
            perception
        });
        if let Some(traps) = &mut self.state.original {
            traps.observe(&self.state.board.stuck, self.seen);
        }
        if perception >= Perception::Map {
            let changes = self
                .state
                .navigator
                .observe(&mut self.caches.finder, self.seen);
            if perception == Perception::Tracks {
                let blank = || self.caches.spare_predictor.take().unwrap_or_default();
                let predictor = self.state.predictor.get_or_insert_with(blank);
                predictor.observe(&self.state.navigator, changes, self.seen);
            }
        }
    }

    fn planner(&mut self) -> LocalPlanner<'_> {
        LocalPlanner {
            predictor: self.state.predictor.get_or_insert_default(),
            navigator: &mut self.state.navigator,
            finder: &mut self.caches.finder,
            seen: self.seen,
        }
    }

    /// The keys that were chosen.
    #[inline(always)]
    pub fn end(self) -> Keys {
        if self.state.perception >= Some(Perception::Map) {
            self.state.navigator.predict_motion(self.keys);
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
        // `&{ call }` borrows a copy, so that `call` can stay in registers in the other arms.
        let (status, keys) = match LEAVES[call.leaf()].behaviour {
            Body(kinds, window) => return seen.any_body(kinds, window).into(),
            Terrain(feature, window) => return seen.any_terrain(feature, window).into(),
            Clear(window) => return is_clear(window).into(),
            Hole(window) => return (seen.on_ground() && is_clear(window)).into(),
            Trap(side) => return board.traps.is_trap(seen, side).into(),
            Condition(holds) => return holds(board, seen, &{ call }).into(),
            PathCondition(holds) => return holds(navigator, seen, &{ call }).into(),
            PathTo(target) => {
                return navigator
                    .request(&mut self.caches.finder, target, seen)
                    .into();
            }
            Press(keys) => (Status::Acted, keys),
            GoGap(side) => board.traps.go_to_gap(seen, side, call.resumed()),
            Action(act) => act(board, seen, &{ call }),
            Original(leaf) => leaf.run(
                self.state.original.get_or_insert_default(),
                call.resumed(),
                board.stuck.is_stuck(),
                seen,
            ),
            PathAction(act) => act(navigator, &mut self.caches.finder, seen, &{ call }),
            PredictiveCondition(holds) => {
                let planner = self.planner();
                return holds(planner.predictor, planner.navigator, seen, call.args()).into();
            }
            PredictiveQuery(_, holds) => return holds(&mut self.planner(), call.args()).into(),
            PredictiveAction(choose) => act(choose(&mut self.planner(), call.args())),
        };
        self.keys = keys;
        status
    }
}

impl SharedLeaves for Tick<'_> {
    #[inline(always)]
    fn only_looks(&self, call: Call<'_>) -> bool {
        match LEAVES[call.leaf()].behaviour {
            Body(..)
            | Terrain(..)
            | Clear(_)
            | Hole(_)
            | Condition(_)
            | PathCondition(_)
            | PredictiveCondition(_) => true,
            Trap(side) => self.state.board.traps.peek(self.seen, side).is_some(),
            Original(leaf) => self
                .state
                .original
                .as_ref()
                .and_then(|it| leaf.peek(it, self.seen))
                .is_some(),
            GoGap(side) => !call.resumed() && find_gap(self.seen, side).is_none(),
            Press(_) | Action(_) | PathTo(_) | PathAction(_) | PredictiveQuery(..)
            | PredictiveAction(_) => false,
        }
    }

    #[inline(always)]
    fn look(&mut self, call: Call<'_>, answers: &mut Answers) -> Option<Status> {
        let leaf = &LEAVES[call.leaf()];
        if leaf.is_cheap || is_batched_body_condition(call.leaf()) {
            return Some(evaluate_batch(self.state, self.seen, call, answers).into());
        }
        // For these leaves, the test for side effects also gives the result.
        if let Trap(side) = leaf.behaviour {
            return (self.state.board.traps.peek(self.seen, side)).map(Status::from);
        }
        if let Original(leaf) = leaf.behaviour {
            return leaf.peek(self.state.original.as_ref()?, self.seen);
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
