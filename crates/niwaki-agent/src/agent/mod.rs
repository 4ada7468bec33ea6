//! The [`Agent`], which ticks a tree against an observation and returns the keys to press.
//!
//! This file plays one tree. `lockstep` plays many trees with one agent for as long as they act
//! alike.

mod lockstep;

use niwaki_bt::{Call, LeafKind, Leaves, Program, Runner, Status};
use niwaki_platformer::{Keys, Observation};

use crate::leaves::{InspectedArea, Inspection, LEAVES, Tick, perception};
use crate::navigation::view::NavigationView;
use crate::state::{Caches, State};

pub use lockstep::Fork;

/// What a player remembers during an episode. [`Agent::reset`] it between episodes.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    state: State,
    caches: Caches,
}

/// A copy of all the state that decides how an [`Agent`] acts, for [`Agent::repeats`].
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSnapshot(State);

impl Agent {
    /// Forgets everything, for a new episode.
    pub fn reset(&mut self) {
        if let Some(mut used) = self.state.predictor.take() {
            *used = used.recycled();
            self.caches.spare_predictor = Some(used);
        }
        self.state = State {
            board: Default::default(),
            perception: None,
            original: None,
            predictor: None,
            navigator: self.state.navigator.recycled(),
        };
        self.caches.finder.forget_map();
    }

    /// Copies the state of `other`, to continue its episode. This is cheaper than a clone, which
    /// also copies the caches.
    pub fn copy_from(&mut self, other: &Agent) {
        self.state = other.state.clone();
        self.caches.finder.forget_map();
    }

    /// Turns on caching of path searches, also across [`Agent::reset`]. It changes no decision, and
    /// saves time when the same levels are played many times.
    pub fn keep_searches(&mut self) {
        self.caches.finder.uses_cache = true;
    }

    /// How many path searches it has made, for tests of [`Agent::keep_searches`].
    #[doc(hidden)]
    pub fn searches_run(&self) -> u64 {
        self.caches.finder.searches
    }

    /// Copies the present state.
    pub fn snapshot(&self) -> AgentSnapshot {
        AgentSnapshot(self.state.clone())
    }

    /// Whether it is in the same state as at an earlier tick of this episode.
    pub fn repeats(&self, earlier: &AgentSnapshot) -> bool {
        self.state == earlier.0
    }

    /// What the player knows of the level. It is blank unless the tree has a planning leaf.
    pub fn navigation(&self) -> NavigationView<'_> {
        NavigationView(&self.state.navigator)
    }

    /// The predicted positions of each enemy and power-up, a tick apart. There are none unless the
    /// tree has a predictive leaf.
    pub fn forecasts(&self) -> impl Iterator<Item = &[(f32, f32)]> {
        self.state
            .predictor
            .iter()
            .flat_map(|predictor| predictor.forecasts())
    }

    /// Ticks the tree once and returns the keys that it chose. The runner's program must have been
    /// compiled with [`vocabulary`](crate::vocabulary).
    #[inline]
    pub fn act(&mut self, runner: &mut Runner, seen: &Observation<'_>) -> Keys {
        let mut tick = self.tick(seen);
        tick.begin(|| perception([runner.program()].into_iter()));
        runner.tick(&mut tick);
        tick.end()
    }

    /// Begins a tick whose leaves are [run one by one](Agent::run_leaf), by looking at the game.
    pub fn begin_tick(&mut self, program: &Program, seen: &Observation<'_>) {
        self.tick(seen).begin(|| perception([program].into_iter()));
    }

    /// Runs a leaf. An action sets the `keys`.
    pub fn run_leaf(&mut self, call: Call<'_>, seen: &Observation<'_>, keys: &mut Keys) -> Status {
        let mut tick = Tick {
            keys: *keys,
            ..self.tick(seen)
        };
        let status = tick.run(call);
        *keys = tick.keys;
        status
    }

    /// All that a condition has just looked at.
    pub fn inspect(&self, call: Call<'_>, seen: &Observation<'_>) -> Inspection {
        let leaf = &LEAVES[call.leaf()];
        let area = leaf
            .behaviour
            .window()
            .map_or(leaf.inspected, InspectedArea::Cells);
        let is_condition = leaf.behaviour.kind() == LeafKind::Condition;
        let inspection = is_condition.then(|| area.inspect(&self.state, seen, call.args()));
        inspection.unwrap_or_default()
    }

    /// Ends that tick, in which `keys` are pressed.
    pub fn end_tick(&mut self, keys: Keys, seen: &Observation<'_>) {
        Tick {
            keys,
            ..self.tick(seen)
        }
        .end();
    }

    #[inline(always)]
    fn tick<'a>(&'a mut self, seen: &'a Observation<'a>) -> Tick<'a> {
        Tick {
            state: &mut self.state,
            caches: &mut self.caches,
            seen,
            keys: Keys::NONE,
        }
    }
}
