//! Answers a tree's leaves from an observation.

use std::cmp::Reverse;

use niwaki_bt::{Call, LeafKind, Leaves, Party, Program, Runner, SharedLeaves, Status};
use niwaki_platformer::{Feature, Keys, Mode, Observation, Window};

use crate::gait::{Gait, threats};
use crate::leaves::{BULLETS, Errand, LEAVES, Leaf};
use crate::navigation::{Chart, Intentions, Navigator};
use crate::traps::Traps;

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

    /// Becomes as `other` is, to go on with its episode. That is much less work than a clone.
    pub fn copy_from(&mut self, other: &Agent) {
        (self.progress, self.gait) = (other.progress, other.gait);
        (self.traps, self.navigates) = (other.traps, other.navigates);
        self.navigator.copy_from(&other.navigator);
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

impl SharedLeaves for Turn<'_> {
    #[inline]
    fn only_looks(&self, call: Call<'_>) -> bool {
        match LEAVES[call.leaf()].1 {
            Leaf::Trap(side) => self.agent.traps.knows_roof(self.seen, side),
            leaf => leaf.kind() == LeafKind::Condition,
        }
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
