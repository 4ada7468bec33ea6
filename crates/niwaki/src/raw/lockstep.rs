//! Plays trees of `raw` in lockstep groups, with no driver.

use std::cmp::Reverse;
use std::convert::Infallible;
use std::mem::swap;
use std::sync::Arc;

use niwaki_bt::{
    Call, GroupMemory, Leaves, LockstepGroup, Runner, Sense, SharedLeaves, Status, Vocabulary,
};
use niwaki_platformer::{Keys, Observation};
use niwaki_play::{Description, Determinism, Episode, Interface, Outcome, Task, TaskError};

use super::senses::Nearest;
use super::{INTERFACE, count, keys_of, measure};
use crate::Benchmark;
use crate::benchmark::LOCKSTEP_SIZE;
use crate::episode_worker::{GroupAgent, Stage};
use crate::level_play::outcome;

/// The benchmark's levels, for trees of `raw`.
pub(super) struct RawBenchmark {
    pub benchmark: Arc<Benchmark>,
    /// Whether a game jumps to its end once everything repeats.
    pub skips: bool,
}

impl Task for RawBenchmark {
    type Worker = Stage;

    fn vocabulary(&self) -> &Vocabulary {
        INTERFACE.vocabulary()
    }

    fn description(&self) -> Description {
        let mut description = self.benchmark.description();
        description.pure_leaves.clear();
        description
    }

    fn representative(&self, episode: Episode) -> Episode {
        self.benchmark.representative(episode)
    }

    fn determinism(&self) -> Determinism {
        Determinism::Certain
    }

    fn lockstep_size(&self) -> usize {
        LOCKSTEP_SIZE
    }

    fn play(
        &self,
        stage: &mut Stage,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        Ok(self.play_together(stage, episode, std::slice::from_mut(runner))?[0])
    }

    fn play_together(
        &self,
        stage: &mut Stage,
        episode: Episode,
        runners: &mut [Runner],
    ) -> Result<Vec<Outcome>, TaskError> {
        let (level, rules) = (
            self.benchmark.level(episode)?,
            self.benchmark.rules_of(episode),
        );
        let memory = &mut GroupMemory::new(runners.iter().map(Runner::program));
        let ends = stage.play(runners, memory, &level, rules, self.skips);
        let bonus = self.benchmark.win_bonus(episode);
        Ok(ends.iter().map(|end| outcome(end, bonus)).collect())
    }
}

/// Runs the leaves that a group calls in one tick.
struct Tick<'a> {
    interface: &'a Interface,
    seen: &'a Observation<'a>,
    nearest: &'a Nearest,
    memory: &'a GroupMemory,
    keys: Keys,
}

/// What the game shows. `Sense::Memory` is not the game's to answer.
#[inline(always)]
fn read(interface: &Interface, seen: &Observation, nearest: &Nearest, sense: Sense) -> f64 {
    match sense {
        Sense::Measure(index) => match interface.property(index) {
            None => measure(seen, index),
            Some(it) => nearest.property(seen, it),
        },
        Sense::Count(kind, area) => count(seen, kind, area),
        Sense::Memory(_) => f64::NAN,
    }
}

impl Leaves for Tick<'_> {
    #[inline(always)]
    fn run(&mut self, call: Call<'_>) -> Status {
        if let Some(action) = self.interface.action_of(call.leaf()) {
            self.keys = keys_of(action);
            return Status::Acted;
        }
        let read = |sense: Sense| {
            Ok::<_, Infallible>(match sense {
                Sense::Memory(index) => self.memory.get(call, index),
                other => read(self.interface, self.seen, self.nearest, other),
            })
        };
        let Ok(holds) = self.interface.resolve(call, read, &mut Vec::new());
        (holds == Some(true)).into()
    }
}

impl SharedLeaves for Tick<'_> {
    #[inline(always)]
    fn only_looks(&self, call: Call<'_>) -> bool {
        self.interface.action_of(call.leaf()).is_none()
    }
}

/// Trees of `raw` have no state outside themselves but their memory.
impl GroupAgent for GroupMemory {
    type Snapshot = Self;
    type Fork<'a> = (LockstepGroup<'a>, Self, Keys);

    #[inline(always)]
    fn act_together<'a>(
        &mut self,
        group: &mut LockstepGroup<'a>,
        seen: &Observation,
        forks: &mut Vec<Self::Fork<'a>>,
    ) -> Keys {
        let (interface, nearest) = (&**INTERFACE, &Nearest::default());
        self.update(|sense| read(interface, seen, nearest, sense));
        let mut tick = Tick {
            interface,
            seen,
            nearest,
            memory: self,
            keys: Keys::NONE,
        };
        let Some(others) = group.tick(&mut tick) else {
            return tick.keys;
        };
        let keys = finish_split_tick(group, others, &mut tick, forks);
        *self = self.part(group.programs());
        keys
    }

    fn resume<'a>(&mut self, (group, memory, keys): Self::Fork<'a>) -> (LockstepGroup<'a>, Keys) {
        *self = memory;
        (group, keys)
    }

    fn snapshot(&self) -> Self {
        self.clone()
    }

    fn repeats(&self, earlier: &Self) -> bool {
        self.has_values_of(earlier)
    }
}

/// Finishes the tick for each part of a group that has split, and merges those that hold the same keys.
/// The smallest stays in `group`, so that few forks wait at any time.
#[inline(never)]
fn finish_split_tick<'a>(
    group: &mut LockstepGroup<'a>,
    others: LockstepGroup<'a>,
    tick: &mut Tick,
    forks: &mut Vec<(LockstepGroup<'a>, GroupMemory, Keys)>,
) -> Keys {
    let (mut waiting, mut ends) = (vec![others], Vec::<(LockstepGroup, Keys)>::new());
    let mut keys = loop {
        tick.keys = Keys::NONE;
        while let Some(others) = group.tick(tick) {
            waiting.push(others);
        }
        if let Some(same) = ends.iter().position(|it| it.1 == tick.keys) {
            group.join(ends.swap_remove(same).0);
        }
        let Some(next) = waiting.pop() else {
            break tick.keys;
        };
        ends.push((std::mem::replace(group, next), tick.keys));
    };
    ends.sort_by_key(|it| Reverse(it.0.indices().len()));
    for (mut other, mut its_keys) in ends {
        if other.indices().len() < group.indices().len() {
            swap(group, &mut other);
            swap(&mut keys, &mut its_keys);
        }
        let memory = tick.memory.part(other.programs());
        forks.push((other, memory, its_keys));
    }
    keys
}
