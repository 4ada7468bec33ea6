//! Answers a tree's leaves from an observation.

mod together;

use niwaki_bt::{Call, Leaves, Program, Runner, Status};
use niwaki_platformer::{Feature, Keys, Mode, Observation, Window};

use crate::gait::{Gait, threats};
use crate::leaves::{BULLETS, Errand, LEAVES, Leaf};
use crate::navigation::{Chart, Intentions, Navigator};
use crate::traps::Traps;
pub use together::Fork;

/// Ticks in one column after which the player counts as stuck.
const STUCK_AFTER: u8 = 40;

/// What a player remembers during an episode. [`Agent::reset`] it between episodes.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    progress: Progress,
    gait: Gait,
    traps: Traps,
    /// Whether the tree has a leaf that needs the map; settled in an episode's first tick.
    navigates: Option<bool>,
    navigator: Navigator,
}

/// All that can make an [`Agent`] act differently at two ticks of one episode. No leaf reads the clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Recollection(Progress, Gait, Traps, Intentions);

/// Follows the benchmark's "cells passed", which is the player's column of one tick ago.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Progress {
    /// The columns of the last two observations, the latest first.
    columns: Option<[i32; 2]>,
    ticks_unchanged: u8,
}

impl Progress {
    #[inline]
    fn update(&mut self, column: i32) {
        self.ticks_unchanged = match self.columns {
            Some([last, before]) if last == before => (self.ticks_unchanged + 1).min(STUCK_AFTER),
            _ => 0,
        };
        self.columns = Some([column, self.columns.map_or(column, |[last, _]| last)]);
    }
}

impl Agent {
    /// Forgets everything, for a new episode.
    pub fn reset(&mut self) {
        self.progress = Progress::default();
        self.gait = Gait::default();
        self.traps = Traps::default();
        self.navigates = None;
        self.navigator.reset();
    }

    /// From now on, keeps the answers to path searches, also across [`Agent::reset`]. That changes
    /// no decision, and pays when levels are played many times.
    pub fn keep_searches(&mut self) {
        self.navigator.keep_searches();
    }

    /// Notes the present state.
    pub fn recollection(&self) -> Recollection {
        Recollection(
            self.progress,
            self.gait,
            self.traps,
            self.navigator.intentions(),
        )
    }

    /// Whether it is in the same state as at an earlier tick of this episode.
    pub fn is_as_in(&self, earlier: &Recollection) -> bool {
        self.progress == earlier.0 && self.recollection() == *earlier
    }

    /// What the player knows of the level. It is blank unless the tree has a planning leaf.
    pub fn chart(&self) -> Chart<'_> {
        Chart::new(&self.navigator)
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
        trace: impl FnMut(Call<'_>, Status, Option<Window>),
    ) -> Keys {
        self.begin_tick(seen, || needs_map(runner.program()));
        let mut turn = Turn::new(self, seen);
        runner.tick(&mut Traced(&mut turn, trace));
        turn.end()
    }

    #[inline(always)]
    fn begin_tick(&mut self, seen: &Observation<'_>, needs_map: impl FnOnce() -> bool) {
        self.progress.update(seen.cell().0);
        self.gait.update(seen.position());
        if *self.navigates.get_or_insert_with(needs_map) {
            self.navigator.observe(seen);
        }
    }
}

fn needs_map(program: &Program) -> bool {
    let mut leaves = LEAVES.iter().enumerate();
    leaves.any(|(number, (_, leaf, _))| matches!(leaf, Leaf::Navigate(_)) && program.uses(number))
}

/// One tick's worth of leaf calls.
struct Turn<'a> {
    agent: &'a mut Agent,
    seen: &'a Observation<'a>,
    keys: Keys,
}

impl<'a> Turn<'a> {
    #[inline(always)]
    fn new(agent: &'a mut Agent, seen: &'a Observation<'a>) -> Self {
        let keys = Keys::NONE;
        Turn { agent, seen, keys }
    }

    #[inline(always)]
    fn end(self) -> Keys {
        if self.agent.navigates == Some(true) {
            self.agent.navigator.expect(self.keys);
        }
        self.keys
    }
}

/// A turn, and who is told of its calls.
struct Traced<'t, 'a, F>(&'t mut Turn<'a>, F);

impl<F: FnMut(Call<'_>, Status, Option<Window>)> Leaves for Traced<'_, '_, F> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        let window = LEAVES[call.leaf()].1.window();
        let status = self.0.run(call);
        (self.1)(call, status, window);
        status
    }
}

/// Acts if there are `chosen` keys, and fails if not.
#[inline]
fn press(held: &mut Keys, chosen: Option<Keys>) -> Status {
    chosen.map_or(Status::Failure, |keys| {
        *held = keys;
        Status::Acted
    })
}

impl Leaves for Turn<'_> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        let (agent, seen) = (&mut *self.agent, self.seen);
        let obstacle = |window| seen.any_terrain(Feature::Obstacle, window);
        let is_tall = || seen.mode() != Mode::Small;
        Status::from(match LEAVES[call.leaf()].1 {
            Leaf::Press(keys) => return press(&mut self.keys, Some(keys)),
            Leaf::Body(kinds, window) => seen.any_body(kinds, window),
            Leaf::Terrain(feature, window) => seen.any_terrain(feature, window),
            Leaf::Clear(window) => !obstacle(window),
            Leaf::Hole(window) => seen.on_ground() && !obstacle(window),
            Leaf::LowPassage(side) => {
                let beside = |row| obstacle(Window::new((side, side), (row, row)));
                is_tall() && beside(-1) && !beside(0)
            }
            Leaf::BulletAtHead => {
                let head = -i32::from(is_tall());
                seen.any_body(BULLETS, Window::new((-2, 2), (head, head)))
            }
            Leaf::CanFire => seen.can_shoot(),
            Leaf::CanJump => seen.may_jump(),
            Leaf::Stuck => agent.progress.ticks_unchanged == STUCK_AFTER,
            Leaf::Constant(value) => value,
            Leaf::Trap(side) => agent.traps.is_trap(seen, side),
            Leaf::TrapEnded => agent.traps.has_ended(seen),
            Leaf::Gap(side) => crate::traps::find_gap(seen, side).is_some(),
            Leaf::Navigate(Errand::Request(target)) => agent.navigator.request(target, seen),
            Leaf::Navigate(Errand::IsFollowing) => agent.navigator.is_following(),
            Leaf::Navigate(Errand::IsCloseToEnd) => agent.navigator.is_close_to_end(),
            Leaf::Navigate(Errand::StandsAt(target)) => agent.navigator.stands_at(target, seen),
            Leaf::Navigate(Errand::Follow) => {
                return press(&mut self.keys, agent.navigator.follow(seen));
            }
            Leaf::Navigate(Errand::Steady) => {
                return press(&mut self.keys, agent.navigator.steady());
            }
            Leaf::BodyIn(kinds) => {
                seen.any_body(threats(kinds, seen), agent.gait.window(call.args()))
            }
            Leaf::TerrainIn(feature) => seen.any_terrain(feature, agent.gait.window(call.args())),
            Leaf::InMode(mode) => seen.mode() == mode,
            Leaf::Carrying => seen.carrying(),
            Leaf::OnGround => seen.on_ground(),
            Leaf::Falling => !seen.on_ground() && agent.gait.step.1 > 0.0,
            Leaf::FasterThan => f64::from(agent.gait.step.0.abs()) > call.args()[0],
            Leaf::Pounce => return press(&mut self.keys, agent.gait.pounce(seen)),
            Leaf::Navigate(Errand::IsEnemyOnPath) => agent
                .navigator
                .is_enemy_on_path(call.args()[0] as usize, seen),
            Leaf::Navigate(Errand::IsEnemyAtLanding) => agent.navigator.is_enemy_at_landing(seen),
            Leaf::Navigate(Errand::FollowAt(pace)) => {
                return press(&mut self.keys, agent.navigator.follow_at(pace, seen));
            }
            Leaf::Navigate(Errand::Wait) => {
                return press(&mut self.keys, agent.navigator.wait(seen));
            }
            Leaf::Navigate(Errand::Hop) => {
                return press(
                    &mut self.keys,
                    agent.navigator.hop((call.args()[0] as u8).max(1), seen),
                );
            }
            Leaf::Navigate(Errand::HopClear) => {
                return press(&mut self.keys, agent.navigator.hop_clear(seen));
            }
            Leaf::Navigate(Errand::Dodge) => {
                return press(&mut self.keys, agent.navigator.dodge(seen));
            }
            Leaf::Navigate(Errand::Bump) => {
                let Some(keys) = agent.navigator.bump(call.resumed(), seen) else {
                    return call.resumed().into();
                };
                self.keys = keys;
                return Status::Running;
            }
            Leaf::GoToGap(side) => {
                return agent
                    .traps
                    .go_to_gap(seen, side, call.resumed(), &mut self.keys);
            }
        })
    }
}
