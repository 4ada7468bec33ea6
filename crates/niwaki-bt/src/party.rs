//! Many runners in one game, for as long as they all do the same.
//!
//! The trees of a population are relatives, and mostly act alike until something rare happens. A
//! party runs each tree, but lets the game carry out each action only once. A tree whose tick has
//! led back to the same action sleeps, and is not run again until one of its conditions changes.

use crate::memo::{Memo, SharedLeaves, bit, run};
use crate::runner::{Stop, Tick};
use crate::{Call, Position, Program, Runner, Status};

/// The signature of the leaf that a runner waits to call, and whether it resumes it.
type Wish = (u64, bool);

/// What a runner waits for when its tick is over. No leaf has this signature.
const NOTHING: Wish = (0, false);

/// Runners that have so far done the same to a game. Each ends as it would have in a game of its
/// own, by the time that the party is dropped.
#[derive(Debug)]
pub struct Party<'a> {
    members: Vec<Member<'a>>,
    stage: Stage,
    memo: Memo,
    /// The conditions that sleeping members depend on.
    watched: u64,
}

/// Where a party's runners stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    BetweenTicks,
    /// In the middle of a tick, each before its wish.
    Waiting,
    /// Still before their wish, which has acted and so ended the tick.
    Served,
}

/// Where a [`Party`] stands between two ticks.
#[derive(Clone, Debug)]
pub struct Positions(Stage, Vec<Position>);

#[derive(Debug)]
struct Member<'a> {
    runner: &'a mut Runner,
    place: usize,
    tick: Tick,
    wish: Wish,
    /// If it sleeps, the calls that led from its wish back to its wish; else 0.
    watches: u64,
}

impl Member<'_> {
    #[inline(always)]
    fn proceed(&mut self, mut tick: Tick, look: impl FnMut(Call<'_>) -> Option<Status>) {
        self.wish = match self.runner.proceed(&mut tick, look) {
            Stop::Waits(call) => (call.signature(), call.resumed()),
            Stop::Acted | Stop::Idle => NOTHING,
        };
        self.tick = tick;
    }
}

impl<'a> Party<'a> {
    /// A party of runners whose programs were compiled with the same vocabulary.
    pub fn new(runners: &'a mut [Runner]) -> Self {
        let members = runners.iter_mut().enumerate();
        let members = members.map(|(place, runner)| Member {
            runner,
            place,
            tick: Tick::NEW,
            wish: NOTHING,
            watches: 0,
        });
        Self::of(members.collect(), Stage::BetweenTicks)
    }

    fn of(members: Vec<Member<'a>>, stage: Stage) -> Self {
        Self {
            members,
            stage,
            memo: Memo::new(),
            watched: 0,
        }
    }

    /// The places of its runners among those given to [`Party::new`].
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.place)
    }

    /// The programs that it runs.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.members.iter().map(|member| member.runner.program())
    }

    /// Its only runner, between two ticks. That is quicker to tick by itself.
    #[inline]
    pub fn alone(&mut self) -> Option<&mut Runner> {
        match (&mut self.members[..], self.stage) {
            ([only], Stage::BetweenTicks) => Some(only.runner),
            _ => None,
        }
    }

    /// Whether a split has stopped it in the middle of a tick.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.stage == Stage::Waiting
    }

    /// Where it stands.
    pub fn positions(&self) -> Positions {
        let positions = self.members.iter().map(|member| member.runner.position());
        Positions(self.stage, positions.collect())
    }

    /// Whether it stands where it stood at `earlier`.
    pub fn is_at(&self, earlier: &Positions) -> bool {
        let mut pairs = self.members.iter().zip(&earlier.1);
        (self.stage, self.members.len()) == (earlier.0, earlier.1.len())
            && pairs.all(|(member, position)| member.runner.is_at(position))
    }

    /// Runs every tree to the end of the tick, and returns `None`.
    ///
    /// If some trees are about to do something else than the others, it splits instead, and returns
    /// the larger part, which needs a copy of the game as it is now. The next call on either part
    /// goes on with the same tick. Playing the smaller part first keeps few copies waiting.
    #[inline(never)]
    pub fn tick(&mut self, leaves: &mut impl SharedLeaves) -> Option<Self> {
        if self.stage != Stage::Waiting {
            self.begin_tick(leaves);
        }
        self.stage = Stage::BetweenTicks;
        loop {
            let first = self.members.first()?;
            let wish = first.wish;
            if self.members.iter().any(|member| member.wish != wish) {
                return Some(self.split(wish));
            }
            if wish == NOTHING {
                return None;
            }
            let status = run(leaves, first.runner.next_call());
            if status == Status::Acted && self.members.len() > 1 {
                self.stage = Stage::Served;
                return None;
            }
            self.answer(leaves, status);
            if matches!(status, Status::Acted | Status::Running) {
                return None;
            }
        }
    }

    /// Runs each tree that is awake up to its first wish.
    #[inline(always)]
    fn begin_tick(&mut self, leaves: &mut impl SharedLeaves) {
        let (members, memo) = (&mut self.members, &mut self.memo);
        let changed = memo.review(leaves, self.watched, |look| {
            members[look.member].runner.call_at(look.address)
        });
        let is_served = self.stage == Stage::Served;
        self.watched = 0;
        for (index, member) in members.iter_mut().enumerate() {
            if member.watches == 0 || member.watches & changed != 0 {
                let served = is_served.then(|| member.runner.accept_action());
                let mut calls = 0;
                member.proceed(
                    Tick::NEW,
                    #[inline(always)]
                    |call| {
                        calls |= bit(call);
                        memo.look(leaves, call, Some(index))
                    },
                );
                let is_back = served == Some(member.runner.next()) && !member.tick.has_counted;
                member.watches = if is_back { calls } else { 0 };
            }
            self.watched |= member.watches;
        }
    }

    /// Gives every tree the answer to its wish, and runs it up to its next.
    #[inline(never)]
    fn answer(&mut self, leaves: &mut impl SharedLeaves, status: Status) {
        let memo = &mut self.memo;
        memo.outdate();
        self.watched = 0;
        for member in &mut self.members {
            let mut answer = Some(status);
            member.proceed(member.tick, |call| {
                answer.take().or_else(|| memo.look(leaves, call, None))
            });
            member.watches = 0;
        }
    }

    #[cold]
    fn split(&mut self, wish: Wish) -> Self {
        self.members.iter_mut().for_each(|one| one.watches = 0);
        let others = self.members.extract_if(.., |member| member.wish != wish);
        let mut others: Vec<_> = others.collect();
        if others.len() < self.members.len() {
            std::mem::swap(&mut others, &mut self.members);
        }
        *self = Self::of(std::mem::take(&mut self.members), Stage::Waiting);
        Self::of(others, Stage::Waiting)
    }
}

impl Drop for Party<'_> {
    fn drop(&mut self) {
        if self.stage == Stage::Served {
            for member in &mut self.members {
                member.runner.accept_action();
            }
        }
    }
}
