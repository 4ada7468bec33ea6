//! Plays with one tree.

use niwaki_bt::{Call, LeafKind, Runner, Status};
use niwaki_platformer::{Keys, Observation, Window};

use crate::focus::{Gaze, Inspection};
use crate::leaves::LEAVES;
use crate::navigation::{NavigationView, Pathfinder};
use crate::state::State;
use crate::tick::{Tick, Traced, upkeep};

/// What a player remembers during an episode. [`Agent::reset`] it between episodes.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub(crate) state: State,
    /// Caches and buffers, which decide nothing.
    pub(crate) finder: Pathfinder,
}

/// All that can make an [`Agent`] act differently at two ticks of one episode.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSnapshot(State);

impl Agent {
    /// Forgets everything, for a new episode.
    pub fn reset(&mut self) {
        if let Some(mut used) = self.state.foresight.take() {
            *used = used.recycled();
            self.finder.spare = Some(used);
        }
        self.state = State {
            board: Default::default(),
            upkeep: None,
            foresight: None,
            navigator: self.state.navigator.recycled(),
        };
        self.finder.forget_map();
    }

    /// Becomes as `other` is, to go on with its episode. That is much less work than a clone.
    pub fn copy_from(&mut self, other: &Agent) {
        self.state = other.state.clone();
        self.finder.forget_map();
    }

    /// From now on, keeps the answers to path searches, also across [`Agent::reset`]. That changes
    /// no decision, and pays when levels are played many times.
    pub fn keep_searches(&mut self) {
        self.finder.keeps_paths = true;
    }

    /// How many path searches it has made, for tests of [`Agent::keep_searches`].
    #[doc(hidden)]
    pub fn searches_run(&self) -> u64 {
        self.finder.searches
    }

    /// Notes the present state.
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

    /// The positions that it foresees for each enemy and power-up, a tick apart. There are none unless
    /// the tree has a predictive leaf.
    pub fn forecasts(&self) -> impl Iterator<Item = &[(f32, f32)]> {
        self.state
            .foresight
            .iter()
            .flat_map(|foresight| foresight.forecasts())
    }

    /// Ticks the tree once and returns the keys that it chose. The runner's program must have been
    /// compiled with [`vocabulary`](crate::vocabulary).
    #[inline]
    pub fn act(&mut self, runner: &mut Runner, seen: &Observation<'_>) -> Keys {
        self.act_traced(runner, seen, |_, _, _| {})
    }

    /// Like [`Agent::act`], and tells `trace` of each leaf that runs: the call, its answer, and the
    /// cells that it reads if they are a fixed rectangle.
    #[inline(always)]
    pub fn act_traced(
        &mut self,
        runner: &mut Runner,
        seen: &Observation<'_>,
        mut trace: impl FnMut(Call<'_>, Status, Option<Window>),
    ) -> Keys {
        self.act_telling(runner, seen, |call, status, _| {
            trace(call, status, LEAVES[call.leaf()].behaviour.window())
        })
    }

    /// Like [`Agent::act_traced`], with all that each condition has looked at.
    pub fn act_inspected(
        &mut self,
        runner: &mut Runner,
        seen: &Observation<'_>,
        mut trace: impl FnMut(Call<'_>, Status, Inspection),
    ) -> Keys {
        self.act_telling(runner, seen, |call, status, state| {
            let leaf = &LEAVES[call.leaf()];
            let gaze = leaf.behaviour.window().map_or(leaf.gaze, Gaze::Cells);
            let focus = (leaf.behaviour.kind() == LeafKind::Condition)
                .then(|| gaze.focus(state, seen, call.args()));
            trace(call, status, focus.unwrap_or_default());
        })
    }

    #[inline(always)]
    fn act_telling(
        &mut self,
        runner: &mut Runner,
        seen: &Observation<'_>,
        trace: impl FnMut(Call<'_>, Status, &State),
    ) -> Keys {
        let mut tick = self.tick(seen);
        tick.begin(|| upkeep([runner.program()].into_iter()));
        runner.tick(&mut Traced(&mut tick, trace));
        tick.end()
    }

    #[inline(always)]
    pub(crate) fn tick<'a>(&'a mut self, seen: &'a Observation<'a>) -> Tick<'a> {
        Tick {
            state: &mut self.state,
            finder: &mut self.finder,
            seen,
            keys: Keys::NONE,
        }
    }
}
