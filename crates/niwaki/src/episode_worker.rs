//! Plays episodes of the platformer for a search, with shortcuts.
//!
//! This is the one play loop besides the [driver's](niwaki_play::Driver). It runs many trees in one world and
//! skips repeated ticks, which no observer could follow; `docs/performance.md` has what that gains.

use niwaki_agent::{Agent, AgentSnapshot, Fork};
use niwaki_bt::{LockstepGroup, Positions, Runner};
use niwaki_platformer::{Keys, Level, Observation, Rules, SavedWorld, Snapshot, Summary, World};

/// A player who gets no further for this many ticks is watched for going round in circles.
const STALL_TICKS: u32 = 24;
/// The earlier states that the present one is compared with. More cost as much as they gain.
const SNAPSHOTS: usize = 2;

/// The ways in which the platformer spares itself work. None changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// Trees share a game until they act differently.
    pub lockstep: bool,
    /// A game jumps to its end once everything repeats exactly.
    pub repetition: bool,
    /// The answers to path searches are used in later episodes.
    pub kept_searches: bool,
}

impl Shortcuts {
    /// Every one of them on, or every one off.
    pub const fn all(on: bool) -> Self {
        Self {
            lockstep: on,
            repetition: on,
            kept_searches: on,
        }
    }
}

/// The memory in which one thread plays episode after episode.
#[derive(Debug, Default)]
pub struct EpisodeWorker {
    stage: Stage,
    agent: Agent,
}

impl EpisodeWorker {
    /// How many ticks it has jumped over, for tests of that shortcut.
    pub fn ticks_skipped(&self) -> u64 {
        self.stage.ticks_skipped
    }

    /// How many path searches it has made, for tests of keeping them.
    pub fn searches_run(&self) -> u64 {
        self.agent.searches_run()
    }

    /// Plays an episode with each runner.
    pub(crate) fn play(
        &mut self,
        runners: &mut [Runner],
        level: &Level,
        rules: Rules,
        shortcuts: Shortcuts,
    ) -> Vec<Summary> {
        self.agent.reset();
        // A group of one is a tree being scored, whose level is not played again.
        if shortcuts.kept_searches && (runners.len() > 1 || !shortcuts.lockstep) {
            self.agent.keep_searches();
        }
        (self.stage).play(runners, &mut self.agent, level, rules, shortcuts.repetition)
    }
}

/// Runs the leaves of a lockstep group, and holds what its trees remember.
pub(crate) trait GroupAgent {
    type Snapshot;
    /// Trees that have left a group, with what they remember and the keys that they chose.
    type Fork<'a>;

    /// Ticks the group, and returns the keys of the trees that stay in it.
    fn act_together<'a>(
        &mut self,
        group: &mut LockstepGroup<'a>,
        seen: &Observation,
        forks: &mut Vec<Self::Fork<'a>>,
    ) -> Keys;

    /// Takes on the state of a fork.
    fn resume<'a>(&mut self, fork: Self::Fork<'a>) -> (LockstepGroup<'a>, Keys);

    fn snapshot(&self) -> Self::Snapshot;

    fn repeats(&self, earlier: &Self::Snapshot) -> bool;
}

impl GroupAgent for Agent {
    type Snapshot = AgentSnapshot;
    type Fork<'a> = Fork<'a>;

    #[inline(always)]
    fn act_together<'a>(
        &mut self,
        group: &mut LockstepGroup<'a>,
        seen: &Observation,
        forks: &mut Vec<Fork<'a>>,
    ) -> Keys {
        Agent::act_together(self, group, seen, forks)
    }

    fn resume<'a>(&mut self, fork: Self::Fork<'a>) -> (LockstepGroup<'a>, Keys) {
        self.copy_from(&fork.agent);
        (fork.party, fork.keys)
    }

    fn snapshot(&self) -> AgentSnapshot {
        Agent::snapshot(self)
    }

    fn repeats(&self, earlier: &AgentSnapshot) -> bool {
        Agent::repeats(self, earlier)
    }
}

/// A world whose buffers are used for episode after episode.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    world: Option<World>,
    ticks_skipped: u64,
}

impl Stage {
    /// Plays an episode with each runner. They share one game until they act differently, and then
    /// go on in copies of it.
    pub fn play(
        &mut self,
        runners: &mut [Runner],
        agent: &mut impl GroupAgent,
        level: &Level,
        rules: Rules,
        skips: bool,
    ) -> Vec<Summary> {
        let world = match self.world.take() {
            Some(used) => used.recycle(level, rules),
            None => World::new(level, rules),
        };
        let world = self.world.insert(world);
        let mut ends = vec![world.summary(); runners.len()];
        let (mut group, mut waiting) = (LockstepGroup::new(runners), Vec::new());
        loop {
            self.ticks_skipped += u64::from(play_on(&mut group, world, agent, skips, &mut waiting));
            let end = world.summary();
            group.indices().for_each(|index| ends[index] = end);
            let Some((fork, its_world)) = waiting.pop() else {
                return ends;
            };
            let keys;
            (group, keys) = agent.resume(fork);
            world.restore(its_world);
            world.step(keys);
        }
    }
}

/// Plays until the episode ends for the last trees in the group. The others are left `waiting`.
/// Returns the number of ticks that were skipped.
///
/// Repetition is found by Brent's method: compare with earlier states, renewed ever more rarely.
fn play_on<'a, A: GroupAgent>(
    group: &mut LockstepGroup<'a>,
    world: &mut World,
    agent: &mut A,
    skips: bool,
    waiting: &mut Vec<(A::Fork<'a>, SavedWorld)>,
) -> u32 {
    let (mut forks, mut skipped) = (Vec::new(), 0);
    let mut earlier: Vec<(Snapshot, A::Snapshot, Positions)> = Vec::new();
    let (mut furthest, mut span) = (f32::MIN, STALL_TICKS);
    while world.outcome().is_none() {
        for _ in 0..span {
            let keys = agent.act_together(group, &world.observe(), &mut forks);
            if !forks.is_empty() {
                waiting.extend(forks.drain(..).map(|fork| (fork, world.save())));
                earlier.clear();
            }
            world.step(keys);
            if world.outcome().is_some() {
                return skipped;
            }
            let is_repeated = |(snapshot, agent_state, positions): &&(_, _, _)| {
                world.repeats(snapshot) && group.is_at(positions) && agent.repeats(agent_state)
            };
            if let Some((snapshot, ..)) = earlier.iter().find(is_repeated) {
                let before = world.summary().ticks;
                world.skip_rounds(snapshot);
                skipped += world.summary().ticks - before;
                earlier.clear();
            }
        }
        let x = world.observe().position().0;
        if x > furthest + 16.0 || !skips {
            (furthest, span) = (x, STALL_TICKS);
            earlier.clear();
        } else {
            span += span / 2;
            if earlier.len() == SNAPSHOTS {
                earlier.remove(0);
            }
            earlier.push((world.snapshot(), agent.snapshot(), group.positions()));
        }
    }
    skipped
}
