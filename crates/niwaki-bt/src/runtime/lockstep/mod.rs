//! Runs many trees in one game, for as long as they all act alike.
//!
//! The trees of a population are similar, and mostly act alike until something rare happens. A
//! [`LockstepGroup`] runs each [`member`] up to its next call that would change the game. If all agree,
//! the game carries that call out once; otherwise the group splits. Conditions are evaluated once for
//! all members, through the [`cache`]. A member whose tick has led back to the same action *sleeps*: it
//! is not run again until one of the conditions on that path changes.

mod cache;
mod member;
mod memory;

pub use self::cache::SharedLeaves;
use self::cache::{ConditionCache, run};
use self::member::{Member, NO_CALL};
pub use self::memory::GroupMemory;
use crate::runtime::interpreter::{LeafCaller, Tick};
use crate::runtime::{Answers, Call, Position, Program, Runner, Status};

/// Runners that have so far taken the same actions in a game, and so share it. Once the group is
/// dropped, each is in the state that a game of its own would have left it in. A group does not
/// call [`Leaves::halt`](crate::Leaves::halt), so a game that needs that ticks each runner itself.
#[derive(Debug)]
pub struct LockstepGroup<'a> {
    members: Vec<Member<'a>>,
    /// Whether a split has stopped it in the middle of a tick, with each member before its pending call.
    is_waiting: bool,
    cache: ConditionCache<'a>,
    /// The calls that sleeping members depend on, as a set of [`cache::bit`]s.
    dependencies: u64,
}

/// Where a [`LockstepGroup`] stands between two ticks.
#[derive(Clone, Debug)]
pub struct Positions(Vec<((usize, bool, u32), Position)>);

/// Calls the leaves for a group of one, which needs no more than the game's [`Answers`].
struct SoloCaller<'l, L> {
    leaves: &'l mut L,
    answers: Answers,
}

impl<'a, L: SharedLeaves> LeafCaller<'a> for SoloCaller<'_, L> {
    #[inline(always)]
    fn fails(&mut self, leaf: u32) -> Option<bool> {
        self.answers.fails(leaf)
    }

    #[inline(always)]
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        if let Some(status) = self.leaves.look(call, &mut self.answers) {
            return Some(status);
        }
        self.answers = Answers::default();
        Some(self.leaves.run(call))
    }
}

impl<'a> LockstepGroup<'a> {
    /// A group of runners whose programs were compiled with the same vocabulary.
    pub fn new(runners: &'a mut [Runner]) -> Self {
        let members = runners.iter_mut().enumerate();
        let members = members.map(|(index, runner)| Member {
            interpreter: runner.interpreter(),
            index,
            tick: Tick::NEW,
            pending: NO_CALL,
            has_acted: false,
            dependencies: 0,
            rounds: 0,
        });
        Self::of(members.collect(), false)
    }

    fn of(members: Vec<Member<'a>>, is_waiting: bool) -> Self {
        Self {
            members,
            is_waiting,
            cache: ConditionCache::new(),
            dependencies: 0,
        }
    }

    /// The indices of its runners among those given to [`LockstepGroup::new`].
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.members.iter().map(|member| member.index)
    }

    /// The programs that it runs.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.members.iter().map(|member| member.interpreter.program)
    }

    /// Where it stands.
    pub fn positions(&self) -> Positions {
        let position = |one: &Member| (one.progress(), one.interpreter.position.clone());
        Positions(self.members.iter().map(position).collect())
    }

    /// Whether it stands where it stood at `earlier`.
    pub fn is_at(&self, earlier: &Positions) -> bool {
        self.members.len() == earlier.0.len()
            && self
                .members
                .iter()
                .zip(&earlier.0)
                .all(|(one, then)| one.progress() == then.0 && *one.interpreter.position == then.1)
    }

    /// Runs every tree to the end of the tick, and returns `None`.
    ///
    /// If some trees are about to do something else than the others, it splits instead, and returns
    /// one part, which needs a copy of the game as it is now. The next call on either part goes on
    /// with the same tick.
    #[inline(always)]
    pub fn tick(&mut self, leaves: &mut impl SharedLeaves) -> Option<Self> {
        match &mut self.members[..] {
            [only] if !self.is_waiting => {
                let (answers, tick) = (Answers::default(), &mut only.interpreter.begin_tick());
                (only.interpreter).proceed(tick, &mut SoloCaller { leaves, answers });
                None
            }
            _ => self.tick_together(leaves),
        }
    }

    /// Merges in a group that has finished the same tick, and whose copy of the game is in the same
    /// state.
    pub fn join(&mut self, mut other: Self) {
        if other.members.len() > self.members.len() {
            std::mem::swap(self, &mut other);
        }
        other
            .members
            .iter_mut()
            .for_each(|one| one.dependencies = 0);
        self.members.append(&mut other.members);
    }

    #[inline(never)]
    fn tick_together(&mut self, leaves: &mut impl SharedLeaves) -> Option<Self> {
        let mut is_agreed = !std::mem::take(&mut self.is_waiting) && self.begin_tick(leaves);
        loop {
            let first = self.members.first()?;
            let pending = first.pending;
            if !std::mem::take(&mut is_agreed)
                && self.members.iter().any(|member| member.pending != pending)
            {
                return Some(self.split());
            }
            if pending == NO_CALL {
                return None;
            }
            let status = run(leaves, first.interpreter.next_call());
            if status == Status::Acted && self.members.len() > 1 {
                self.members.iter_mut().for_each(|one| one.has_acted = true);
                return None;
            }
            self.answer(leaves, status);
            if matches!(status, Status::Acted | Status::Running) {
                return None;
            }
        }
    }

    /// Returns whether all members wait for the same call.
    #[inline(always)]
    fn begin_tick(&mut self, leaves: &mut impl SharedLeaves) -> bool {
        let changed = self.cache.refresh(leaves, self.dependencies);
        let (mut dependencies, mut any, mut all) = (0, 0, u64::MAX);
        for member in &mut self.members {
            if member.rounds > 0 {
                member.rounds -= 1;
            } else if member.dependencies == 0 || member.dependencies & changed != 0 {
                member.wake(&mut self.cache, leaves);
            }
            member.has_acted = false;
            dependencies |= member.dependencies;
            (any, all) = (any | member.pending, all & member.pending);
        }
        self.dependencies = dependencies;
        any == all
    }

    /// Gives every tree the answer to its pending call, and runs it up to its next.
    #[inline(never)]
    fn answer(&mut self, leaves: &mut impl SharedLeaves, status: Status) {
        let cache = &mut self.cache;
        cache.invalidate();
        self.dependencies = 0;
        for member in &mut self.members {
            member.stop_repeating();
            member.proceed(member.tick, Some(status), cache, leaves);
            member.dependencies = 0;
        }
    }

    /// Splits off the members that disagree with the majority, so that most stay asleep. The
    /// majority, if there is one, is found by the Boyer-Moore vote.
    #[inline(never)]
    fn split(&mut self) -> Self {
        let vote = |(pending, votes), member: &Member| match votes {
            0 => (member.pending, 1),
            _ if member.pending == pending => (pending, votes + 1),
            _ => (pending, votes - 1),
        };
        let (pending, _) = self.members.iter().fold((NO_CALL, 0_usize), vote);
        let others = self
            .members
            .extract_if(.., |member| member.pending != pending);
        let mut others: Vec<_> = others.collect();
        others.iter_mut().for_each(|one| one.dependencies = 0);
        self.is_waiting = true;
        Self::of(others, true)
    }
}
