//! Many runners in one game, for as long as they all do the same.
//!
//! The trees of a population are relatives, and mostly act alike until something rare happens. A
//! party runs each tree, but lets the game carry out each action only once. A tree whose tick has
//! led back to the same action sleeps, and is not run again until one of its conditions changes.

mod member;

use self::member::{Member, NO_CALL};
use crate::cursor::{Oracle, Tick};
use crate::memo::{Memo, SharedLeaves, run};
use crate::{Answers, Call, Position, Program, Runner, Status};

/// Runners that have so far done the same to a game. By the time that the party is dropped, each
/// stands as it would after a game of its own.
#[derive(Debug)]
pub struct LockstepGroup<'a> {
    members: Vec<Member<'a>>,
    /// Whether a split has stopped it in the middle of a tick, with each member before its pending call.
    is_waiting: bool,
    memo: Memo<'a>,
    /// The calls that sleeping members depend on.
    watched: u64,
}

/// Where a [`LockstepGroup`] stands between two ticks.
#[derive(Clone, Debug)]
pub struct Positions(Vec<((usize, bool, u32), Position)>);

/// Answers a tree that plays alone.
struct Solo<'l, L> {
    leaves: &'l mut L,
    answers: Answers,
}

impl<'a, L: SharedLeaves> Oracle<'a> for Solo<'_, L> {
    #[inline(always)]
    fn fails(&mut self, place: u32) -> Option<bool> {
        self.answers.fails(place)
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
    /// A party of runners whose programs were compiled with the same vocabulary.
    pub fn new(runners: &'a mut [Runner]) -> Self {
        let members = runners.iter_mut().enumerate();
        let members = members.map(|(place, runner)| Member {
            cursor: runner.cursor(),
            place,
            tick: Tick::NEW,
            pending: NO_CALL,
            has_acted: false,
            watches: 0,
            rounds: 0,
        });
        Self::of(members.collect(), false)
    }

    fn of(members: Vec<Member<'a>>, is_waiting: bool) -> Self {
        Self {
            members,
            is_waiting,
            memo: Memo::new(),
            watched: 0,
        }
    }

    /// The places of its runners among those given to [`LockstepGroup::new`].
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.members.iter().map(|member| member.place)
    }

    /// The programs that it runs.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.members.iter().map(|member| member.cursor.program)
    }

    /// Where it stands.
    pub fn positions(&self) -> Positions {
        let position = |one: &Member| (one.standing(), one.cursor.position.clone());
        Positions(self.members.iter().map(position).collect())
    }

    /// Whether it stands where it stood at `earlier`.
    pub fn is_at(&self, earlier: &Positions) -> bool {
        self.members.len() == earlier.0.len()
            && self
                .members
                .iter()
                .zip(&earlier.0)
                .all(|(one, then)| one.standing() == then.0 && *one.cursor.position == then.1)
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
                let answers = Answers::default();
                (only.cursor).proceed(&mut { Tick::NEW }, &mut Solo { leaves, answers });
                None
            }
            _ => self.tick_together(leaves),
        }
    }

    /// Takes in a party that has finished the same tick, and left its copy of the game just as this one has.
    pub fn join(&mut self, mut other: Self) {
        if other.members.len() > self.members.len() {
            std::mem::swap(self, &mut other);
        }
        other.members.iter_mut().for_each(|one| one.watches = 0);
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
            let status = run(leaves, first.cursor.next_call());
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
        let changed = self.memo.refresh(leaves, self.watched);
        let (mut watched, mut any, mut all) = (0, 0, u64::MAX);
        for member in &mut self.members {
            if member.rounds > 0 {
                member.rounds -= 1;
            } else if member.watches == 0 || member.watches & changed != 0 {
                member.wake(&mut self.memo, leaves);
            }
            member.has_acted = false;
            watched |= member.watches;
            (any, all) = (any | member.pending, all & member.pending);
        }
        self.watched = watched;
        any == all
    }

    /// Gives every tree the answer to its pending call, and runs it up to its next.
    #[inline(never)]
    fn answer(&mut self, leaves: &mut impl SharedLeaves, status: Status) {
        let memo = &mut self.memo;
        memo.invalidate();
        self.watched = 0;
        for member in &mut self.members {
            member.stop_repeating();
            member.proceed(member.tick, Some(status), memo, leaves);
            member.watches = 0;
        }
    }

    /// Keeps the pending call of the majority, if there is one, so that most members stay asleep.
    #[inline(never)]
    fn split(&mut self) -> Self {
        let vote = |(pending, lead), member: &Member| match lead {
            0 => (member.pending, 1),
            _ if member.pending == pending => (pending, lead + 1),
            _ => (pending, lead - 1),
        };
        let (pending, _) = self.members.iter().fold((NO_CALL, 0_usize), vote);
        let others = self
            .members
            .extract_if(.., |member| member.pending != pending);
        let mut others: Vec<_> = others.collect();
        others.iter_mut().for_each(|one| one.watches = 0);
        self.is_waiting = true;
        Self::of(others, true)
    }
}
