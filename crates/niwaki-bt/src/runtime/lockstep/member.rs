//! One tree of a lockstep group.

use super::cache::{ConditionCache, SharedLeaves, bit};
use crate::runtime::interpreter::{Interpreter, LeafCaller, Stop, Tick};
use crate::runtime::{Call, Status};

/// Identifies the call that a member waits to make: the leaf's signature, with bit 2 set if the
/// call resumes it. No leaf's signature has that bit.
pub(super) type CallKey = u64;

/// What a runner waits for when its tick is over. No leaf has this signature.
pub(super) const NO_CALL: CallKey = 0;

#[derive(Debug)]
pub(super) struct Member<'a> {
    pub interpreter: Interpreter<'a>,
    pub index: usize,
    pub tick: Tick,
    pub pending: CallKey,
    /// Its pending call has acted and so ended the tick, but the interpreter has not been told yet.
    pub has_acted: bool,
    /// If it sleeps, the calls that led from its pending call back to it; else 0.
    pub dependencies: u64,
    /// The further ticks in which a loop will repeat its pending call. The interpreter has counted them.
    pub rounds: u32,
}

/// Gives a member the cached results of conditions, and suspends it at the first call that would
/// change the game.
struct CachedCaller<'m, 'a, L> {
    leaves: &'m mut L,
    cache: &'m mut ConditionCache<'a>,
    /// The answer to the call that it has waited for.
    awaited: Option<Status>,
    /// The calls that it has made.
    calls: u64,
}

impl<'a, L: SharedLeaves> LeafCaller<'a> for CachedCaller<'_, 'a, L> {
    #[inline(always)]
    fn fails(&mut self, leaf: u32) -> Option<bool> {
        let fails = self.cache.answers.fails(leaf);
        let fails = fails.filter(|_| self.awaited.is_none())?;
        self.calls |= 1 << (leaf % 64);
        Some(fails)
    }

    #[inline(always)]
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        self.calls |= bit(call);
        (self.awaited.take()).or_else(|| self.cache.query(self.leaves, call))
    }
}

impl<'a> Member<'a> {
    /// Runs up to the next call that would change the game, and returns the set of calls on the
    /// way.
    #[inline(always)]
    pub fn proceed(
        &mut self,
        mut tick: Tick,
        awaited: Option<Status>,
        cache: &mut ConditionCache<'a>,
        leaves: &mut impl SharedLeaves,
    ) -> u64 {
        let mut caller = CachedCaller {
            leaves,
            cache,
            awaited,
            calls: 0,
        };
        self.pending = match self.interpreter.proceed(&mut tick, &mut caller) {
            Stop::Waits(call) => call.signature() | u64::from(call.resumed()) << 2,
            Stop::Acted | Stop::Idle => NO_CALL,
        };
        self.tick = tick;
        caller.calls
    }

    /// Runs the start of a tick.
    #[inline(always)]
    pub fn wake(&mut self, cache: &mut ConditionCache<'a>, leaves: &mut impl SharedLeaves) {
        // Timers and chance change with every tick, so a tree that has them is run in each.
        let can_sleep = self.interpreter.position.state.is_none();
        if self.has_acted
            && can_sleep
            && let Some(rounds) = self.interpreter.repeat_action()
        {
            (self.tick, self.dependencies, self.rounds) = (Tick::REPEATED, 0, rounds);
            return;
        }
        let acted_at = self.has_acted.then_some(self.interpreter.position.next);
        if self.has_acted {
            self.interpreter.accept_action();
        }
        let tick = self.interpreter.begin_tick();
        let calls = self.proceed(tick, None, cache, leaves);
        let is_back = acted_at == Some(self.interpreter.position.next) && !self.tick.has_counted;
        self.dependencies = if is_back && can_sleep { calls } else { 0 };
    }

    /// Takes back the rounds that were counted ahead, because the action did not simply repeat.
    #[inline]
    pub fn stop_repeating(&mut self) {
        if self.rounds > 0 {
            self.interpreter.uncount(std::mem::take(&mut self.rounds));
        }
    }

    /// The part of its position that the interpreter does not hold.
    pub fn progress(&self) -> (usize, bool, u32) {
        (self.index, self.has_acted, self.rounds)
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        self.stop_repeating();
        if self.has_acted {
            self.interpreter.accept_action();
        }
    }
}
