//! One tree of a party.

use crate::cursor::{Cursor, Oracle, Stop, Tick};
use crate::memo::{Memo, SharedLeaves, bit};
use crate::{Call, Status};

/// The signature of the leaf that a runner waits to call, with bit 2, which no leaf's has, set if it
/// resumes it.
pub(super) type CallKey = u64;

/// What a runner waits for when its tick is over. No leaf has this signature.
pub(super) const NO_CALL: CallKey = 0;

#[derive(Debug)]
pub(super) struct Member<'a> {
    pub cursor: Cursor<'a>,
    pub place: usize,
    pub tick: Tick,
    pub pending: CallKey,
    /// Its pending call has acted and so ended the tick, but the cursor has not been told yet.
    pub has_acted: bool,
    /// If it sleeps, the calls that led from its pending call back to it; else 0.
    pub watches: u64,
    /// The further ticks in which a loop will repeat its pending call. The cursor has counted them.
    pub rounds: u32,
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
    pub fn proceed(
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
    pub fn wake(&mut self, memo: &mut Memo<'a>, leaves: &mut impl SharedLeaves) {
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
    pub fn stop_repeating(&mut self) {
        if self.rounds > 0 {
            self.cursor.uncount(std::mem::take(&mut self.rounds));
        }
    }

    /// Where it stands, apart from its cursor.
    pub fn standing(&self) -> (usize, bool, u32) {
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
