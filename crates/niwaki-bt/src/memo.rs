//! What the conditions of a shared game answer, and which answers have changed since the last tick.

use crate::{Call, Leaves, Status};

/// How many answers are kept between two changes of the game.
const ENTRIES: usize = 128;

/// [`Leaves`] that a [`Party`](crate::Party) can share.
pub trait SharedLeaves: Leaves {
    /// Whether this call would only succeed or fail, and leave the game as it is.
    /// `false` is always safe, but parts runners that could have stayed together.
    fn only_looks(&self, call: Call<'_>) -> bool;
}

/// One copy of the game's leaves serves a whole party.
#[inline(never)]
pub(crate) fn run(leaves: &mut impl Leaves, call: Call<'_>) -> Status {
    leaves.run(call)
}

/// A call's bit in a set of calls. Calls may share a bit, which only costs time.
#[inline]
pub(crate) fn bit(call: Call<'_>) -> u64 {
    // Leaves without arguments are numbered, and the first 64 of them hold most conditions.
    1 << ((call.signature() >> 3) % 64)
}

/// What a call gives; `None` if it does more than look.
type Response = Option<Status>;

#[derive(Debug)]
pub(crate) struct Memo<'a> {
    /// Counts the game's changes.
    generation: u64,
    /// A signature, and what it gave in a generation.
    entries: Box<[(u64, u64, Response); ENTRIES]>,
    /// What the start of the last tick asked.
    queries: Vec<(Call<'a>, Response)>,
}

#[inline]
fn entry_of(call: Call<'_>) -> usize {
    (call.signature() >> 3) as usize % ENTRIES
}

impl<'a> Memo<'a> {
    pub fn new() -> Self {
        Self {
            generation: 1,
            entries: Box::new([(0, 0, None); ENTRIES]),
            queries: Vec::new(),
        }
    }

    /// The game has changed.
    #[inline]
    pub fn invalidate(&mut self) {
        self.generation += 1;
    }

    /// Asks the game, unless it has been asked. With `keeps`, the call is kept for [`Memo::refresh`].
    #[inline(always)]
    pub fn query(
        &mut self,
        leaves: &mut impl SharedLeaves,
        call: Call<'a>,
        keeps: bool,
    ) -> Response {
        self.cached(call).unwrap_or_else(|| {
            let response = self.ask(leaves, call);
            if keeps {
                self.queries.push((call, response));
            }
            response
        })
    }

    #[inline(always)]
    fn cached(&self, call: Call<'_>) -> Option<Response> {
        let (signature, generation, response) = self.entries[entry_of(call)];
        (signature == call.signature() && generation == self.generation).then_some(response)
    }

    #[inline(always)]
    fn ask(&mut self, leaves: &mut impl SharedLeaves, call: Call<'_>) -> Response {
        let response = leaves.only_looks(call).then(|| run(leaves, call));
        self.entries[entry_of(call)] = (call.signature(), self.generation, response);
        response
    }

    /// Starts a tick: asks again for those of the last one's queries that are `wanted`, and returns
    /// the bits of those that now give something else.
    #[inline(always)]
    pub fn refresh(&mut self, leaves: &mut impl SharedLeaves, wanted: u64) -> u64 {
        self.invalidate();
        let (mut kept, mut changed) = (0, 0);
        for place in 0..self.queries.len() {
            let (call, before) = self.queries[place];
            // Calls that share an entry can have been kept twice.
            if bit(call) & wanted != 0 && self.cached(call).is_none() {
                let response = self.ask(leaves, call);
                changed |= if response == before { 0 } else { bit(call) };
                self.queries[kept] = (call, response);
                kept += 1;
            }
        }
        self.queries.truncate(kept);
        changed
    }
}
