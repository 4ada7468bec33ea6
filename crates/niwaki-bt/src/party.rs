//! Many runners in one game, for as long as they all do the same.
//!
//! The trees of a population are relatives, and mostly act alike until something rare happens. A
//! party runs each tree, but lets the game carry out each action only once.

use crate::runner::{Stop, Tick};
use crate::{Call, Leaves, Position, Runner, Status};

/// How many answers are kept between two changes of the game.
const MEMO: usize = 128;

/// What a runner waits for when its tick is over. No leaf has this signature.
const NOTHING: Wish = (0, false);

/// The signature of the leaf that a runner waits to call, and whether it resumes it.
type Wish = (u64, bool);

/// [`Leaves`] that a [`Party`] can share.
pub trait SharedLeaves: Leaves {
    /// Whether this call would only succeed or fail, and leave the game as it is.
    /// `false` is always safe, but parts runners that could have stayed together.
    fn only_looks(&self, call: Call<'_>) -> bool;
}

/// Runners that have so far done the same to a game. Each ends as it would have in a game of its own.
#[derive(Debug)]
pub struct Party<'a> {
    members: Vec<Member<'a>>,
    /// Whether every member stands in the middle of a tick, before its wish.
    is_waiting: bool,
    memo: Memo,
}

#[derive(Debug)]
struct Member<'a> {
    runner: &'a mut Runner,
    place: usize,
    tick: Tick,
    wish: Wish,
}

/// The answers that the game has given since it last changed.
#[derive(Debug)]
struct Memo {
    /// Counts the game's changes.
    age: u64,
    /// A signature, an age, and the answer; `None` for a leaf that does more than look.
    entries: Box<[(u64, u64, Option<Status>); MEMO]>,
}

impl Memo {
    #[inline(always)]
    fn look(&mut self, leaves: &mut impl SharedLeaves, call: Call<'_>) -> Option<Status> {
        let signature = call.signature();
        let entry = &mut self.entries[(signature >> 3) as usize % MEMO];
        if (entry.0, entry.1) != (signature, self.age) {
            let answer = leaves.only_looks(call).then(|| run(leaves, call));
            *entry = (signature, self.age, answer);
        }
        entry.2
    }
}

/// One copy of the game's leaves serves a whole party.
#[inline(never)]
fn run(leaves: &mut impl Leaves, call: Call<'_>) -> Status {
    leaves.run(call)
}

impl<'a> Party<'a> {
    /// A party of runners whose programs were compiled with the same vocabulary.
    pub fn new(runners: &'a mut [Runner]) -> Self {
        let members = runners
            .iter_mut()
            .enumerate()
            .map(|(place, runner)| Member {
                runner,
                place,
                tick: Tick::NEW,
                wish: NOTHING,
            });
        Self::of(members.collect(), false)
    }

    fn of(members: Vec<Member<'a>>, is_waiting: bool) -> Self {
        let entries = Box::new([(NOTHING.0, 0, None); MEMO]);
        Self {
            members,
            is_waiting,
            memo: Memo { age: 0, entries },
        }
    }

    /// The places of its runners among those given to [`Party::new`].
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.place)
    }

    /// Its runners.
    pub fn runners(&self) -> impl Iterator<Item = &Runner> {
        self.members.iter().map(|member| &*member.runner)
    }

    /// Its only runner, between two ticks. That is quicker to tick by itself.
    #[inline]
    pub fn alone(&mut self) -> Option<&mut Runner> {
        match &mut self.members[..] {
            [only] if !self.is_waiting => Some(only.runner),
            _ => None,
        }
    }

    /// Whether a split has stopped it in the middle of a tick.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// Where its runners stand.
    pub fn positions(&self) -> Vec<Position> {
        self.runners().map(Runner::position).collect()
    }

    /// Whether they all stand where they stood.
    pub fn is_at(&self, positions: &[Position]) -> bool {
        self.members.len() == positions.len()
            && self
                .runners()
                .zip(positions)
                .all(|(now, then)| now.is_at(then))
    }

    /// Runs every tree to the end of the tick, and returns `None`.
    ///
    /// If some trees are about to do something else than the others, it splits instead, and returns
    /// the larger part, which needs a copy of the game as it is now. The next call on either part
    /// goes on with the same tick. Playing the smaller part first keeps few copies waiting.
    #[inline(never)]
    pub fn tick(&mut self, leaves: &mut impl SharedLeaves) -> Option<Self> {
        if !std::mem::take(&mut self.is_waiting) {
            self.proceed(leaves, None);
        }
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
            self.proceed(leaves, Some(status));
            if matches!(status, Status::Acted | Status::Running) {
                return None;
            }
        }
    }

    /// Runs each tree up to its next wish: in a new tick, or from the `answer` to its last wish.
    #[inline(always)]
    fn proceed(&mut self, leaves: &mut impl SharedLeaves, answer: Option<Status>) {
        let memo = &mut self.memo;
        memo.age += 1;
        for member in &mut self.members {
            let mut tick = answer.map_or(Tick::NEW, |_| member.tick);
            let mut answer = answer;
            let look = |call: Call<'_>| answer.take().or_else(|| memo.look(leaves, call));
            member.wish = match member.runner.proceed(&mut tick, look) {
                Stop::Waits(call) => (call.signature(), call.resumed()),
                Stop::Acted | Stop::Idle => NOTHING,
            };
            member.tick = tick;
        }
    }

    #[cold]
    fn split(&mut self, wish: Wish) -> Self {
        let others = self.members.extract_if(.., |member| member.wish != wish);
        let mut others: Vec<_> = others.collect();
        if others.len() < self.members.len() {
            std::mem::swap(&mut others, &mut self.members);
        }
        self.is_waiting = true;
        Self::of(others, true)
    }
}
