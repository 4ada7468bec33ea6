//! Many runners in one game, for as long as they all do the same.
//!
//! The trees of a population are relatives, and mostly act alike until something rare happens. A
//! party runs each tree, but lets the game carry out each action only once. A tree whose tick has
//! led back to the same action sleeps, and is not run again until one of its conditions changes.

use crate::cursor::{Cursor, Oracle, Stop, Tick};
use crate::memo::{Memo, SharedLeaves, bit, run};
use crate::{Answers, Call, Position, Program, Runner, Status};

/// The signature of the leaf that a runner waits to call, with bit 2, which no leaf's has, set if it
/// resumes it.
type CallKey = u64;

/// What a runner waits for when its tick is over. No leaf has this signature.
const NO_CALL: CallKey = 0;

/// Runners that have so far done the same to a game. By the time that the party is dropped, each
/// stands as it would after a game of its own.
#[derive(Debug)]
pub struct Party<'a> {
    members: Vec<Member<'a>>,
    /// Whether a split has stopped it in the middle of a tick, with each member before its pending call.
    is_waiting: bool,
    memo: Memo<'a>,
    /// The calls that sleeping members depend on.
    watched: u64,
}

/// Where a [`Party`] stands between two ticks.
#[derive(Clone, Debug)]
pub struct Positions(Vec<((usize, bool, u32), Position)>);

#[derive(Debug)]
struct Member<'a> {
    cursor: Cursor<'a>,
    place: usize,
    tick: Tick,
    pending: CallKey,
    /// Its pending call has acted and so ended the tick, but the cursor has not been told yet.
    has_acted: bool,
    /// If it sleeps, the calls that led from its pending call back to it; else 0.
    watches: u64,
    /// The further ticks in which a loop will repeat its pending call. The cursor has counted them.
    rounds: u32,
}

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

/// Answers a member, up to its first call that does more than look.
struct Shared<'m, 'a, L> {
    leaves: &'m mut L,
    memo: &'m mut Memo<'a>,
    /// The answer to the call that it has waited for.
    awaited: Option<Status>,
    /// The calls that it has made.
    calls: u64,
}

impl<'a, L: SharedLeaves> Oracle<'a> for Shared<'_, 'a, L> {
    #[inline(always)]
    fn fails(&mut self, place: u32) -> Option<bool> {
        let fails = self.memo.answers.fails(place);
        let fails = fails.filter(|_| self.awaited.is_none())?;
        self.calls |= 1 << (place % 64);
        Some(fails)
    }

    #[inline(always)]
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        self.calls |= bit(call);
        (self.awaited.take()).or_else(|| self.memo.query(self.leaves, call))
    }
}

impl<'a> Member<'a> {
    /// Runs up to the next call that does more than look, and returns the calls on the way.
    #[inline(always)]
    fn proceed(
        &mut self,
        mut tick: Tick,
        awaited: Option<Status>,
        memo: &mut Memo<'a>,
        leaves: &mut impl SharedLeaves,
    ) -> u64 {
        let mut oracle = Shared {
            leaves,
            memo,
            awaited,
            calls: 0,
        };
        self.pending = match self.cursor.proceed(&mut tick, &mut oracle) {
            Stop::Waits(call) => call.signature() | u64::from(call.resumed()) << 2,
            Stop::Acted | Stop::Idle => NO_CALL,
        };
        self.tick = tick;
        oracle.calls
    }

    /// Runs the start of a tick.
    #[inline(always)]
    fn wake(&mut self, memo: &mut Memo<'a>, leaves: &mut impl SharedLeaves) {
        if self.has_acted
            && let Some(rounds) = self.cursor.repeat_action()
        {
            (self.tick, self.watches, self.rounds) = (Tick::REPEATED, 0, rounds);
            return;
        }
        let acted_at = self.has_acted.then_some(self.cursor.position.next);
        if self.has_acted {
            self.cursor.accept_action();
        }
        let calls = self.proceed(Tick::NEW, None, memo, leaves);
        let is_back = acted_at == Some(self.cursor.position.next) && !self.tick.has_counted;
        self.watches = if is_back { calls } else { 0 };
    }

    /// The loop will not go on as was counted.
    #[inline]
    fn stop_repeating(&mut self) {
        if self.rounds > 0 {
            self.cursor.uncount(std::mem::take(&mut self.rounds));
        }
    }

    /// Where it stands, apart from its cursor.
    fn standing(&self) -> (usize, bool, u32) {
        (self.place, self.has_acted, self.rounds)
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        self.stop_repeating();
        if self.has_acted {
            self.cursor.accept_action();
        }
    }
}

impl<'a> Party<'a> {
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

    /// The places of its runners among those given to [`Party::new`].
    pub fn places(&self) -> impl ExactSizeIterator<Item = usize> {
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
