//! Tells a game of a running action that the tree does not come back to.

use super::interpreter::LeafCaller;
use super::program::{Address, Code};
use super::{Call, Leaves, Status};

/// Runs leaves for one tick, and calls [`Leaves::halt`] as early as that is certain.
pub(super) struct HaltingCaller<'l, 'a, L: ?Sized> {
    pub leaves: &'l mut L,
    /// The call that returned [`Status::Running`] in the last tick, until it is resumed or halted.
    pub unfinished: Option<Call<'a>>,
    /// The instruction that has returned that in this tick.
    pub running: Option<Address>,
}

impl<'l, 'a, L: Leaves + ?Sized> HaltingCaller<'l, 'a, L> {
    pub fn new(leaves: &'l mut L, code: &'a Code, running: Option<Address>) -> Self {
        Self {
            leaves,
            unfinished: running.map(|address| Call::at(code, address)),
            running: None,
        }
    }

    pub fn halt(&mut self) {
        if let Some(call) = self.unfinished.take() {
            self.leaves.halt(call);
        }
    }
}

impl<'a, L: Leaves + ?Sized> LeafCaller<'a> for HaltingCaller<'_, 'a, L> {
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        let replaces = |old: Call| old.leaf == call.leaf || call.code.always_acts[call.leaf()];
        if call.resumed {
            self.unfinished = None;
        } else if self.unfinished.is_some_and(replaces) {
            self.halt();
        }
        let status = self.leaves.run(call);
        self.running = (status == Status::Running).then_some(call.address);
        Some(status)
    }
}
