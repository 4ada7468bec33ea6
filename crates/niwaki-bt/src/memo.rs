//! What the conditions of a shared game answer, and which answers have changed since the last tick.

use crate::{Call, Leaves, Status};

/// How many answers to leaves without arguments are kept, by the leaf's number.
const PLAIN: usize = 128;
/// How many other answers are kept, by the call's signature.
const HASHED: usize = 128;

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
    plain: [Option<Response>; PLAIN],
    /// A signature and what it gave. It is empty until such a call is made.
    hashed: Vec<(u64, Response)>,
    /// A bit for each of those that is up to date.
    fresh: u128,
    /// What the start of the last tick asked.
    queries: Vec<(Call<'a>, Response)>,
}

/// Where a call's answer is kept.
enum Place {
    Plain(usize),
    Hashed(usize),
}

impl Place {
    #[inline(always)]
    fn of(call: Call<'_>) -> Self {
        match call.leaf() {
            leaf @ ..PLAIN if call.args == 0 => Self::Plain(leaf),
            _ => Self::Hashed((call.signature() >> 3) as usize % HASHED),
        }
    }
}

impl<'a> Memo<'a> {
    pub fn new() -> Self {
        Self {
            plain: [None; PLAIN],
            hashed: Vec::new(),
            fresh: 0,
            queries: Vec::new(),
        }
    }

    /// The game has changed.
    #[inline]
    pub fn invalidate(&mut self) {
        (self.plain, self.fresh) = ([None; PLAIN], 0);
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
            std::hint::cold_path();
            self.learn(leaves, call, keeps)
        })
    }

    /// It stays out of line, so that a tree whose answers are known runs in registers.
    #[inline(never)]
    fn learn(&mut self, leaves: &mut impl SharedLeaves, call: Call<'a>, keeps: bool) -> Response {
        let response = self.ask(leaves, call);
        if keeps {
            self.queries.push((call, response));
        }
        response
    }

    #[inline(always)]
    fn cached(&self, call: Call<'_>) -> Option<Response> {
        match Place::of(call) {
            Place::Plain(leaf) => self.plain[leaf],
            Place::Hashed(at) if self.fresh >> at & 1 == 0 => None,
            Place::Hashed(at) => {
                let (signature, response) = self.hashed[at];
                (signature == call.signature()).then_some(response)
            }
        }
    }

    #[inline(always)]
    fn ask(&mut self, leaves: &mut impl SharedLeaves, call: Call<'_>) -> Response {
        let response = leaves.only_looks(call).then(|| run(leaves, call));
        match Place::of(call) {
            Place::Plain(leaf) => self.plain[leaf] = Some(response),
            Place::Hashed(at) => {
                self.hashed.resize(HASHED, (0, None));
                self.hashed[at] = (call.signature(), response);
                self.fresh |= 1 << at;
            }
        }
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
