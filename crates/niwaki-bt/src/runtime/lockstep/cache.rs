//! Caches the results of a shared game's conditions, and finds those that have changed since the last tick.

use crate::runtime::answers::CACHED_LEAVES;
use crate::runtime::{Answers, Call, Leaves, Status};

/// How many answers to leaves with arguments are kept, by the call's signature.
const HASHED: usize = 128;

/// [`Leaves`] that a [`LockstepGroup`](crate::LockstepGroup) can share.
pub trait SharedLeaves: Leaves {
    /// Whether this call would only succeed or fail, and leave the game as it is. `false` is always
    /// safe, but splits runners that could have stayed together.
    fn only_looks(&self, call: Call<'_>) -> bool;

    /// Runs a call if it [only looks](Self::only_looks). A game that can work out several
    /// conditions at once adds them to `answers`, and is not asked for them until it changes.
    #[inline(always)]
    fn look(&mut self, call: Call<'_>, _answers: &mut Answers) -> Option<Status> {
        self.only_looks(call).then(|| self.run(call))
    }
}

/// Runs a leaf. It stays out of line, so that the game's code is not inlined into the group's loop.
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

/// A call's result, or `None` if it would change the game.
type Response = Option<Status>;

#[derive(Debug)]
pub(crate) struct ConditionCache<'a> {
    pub answers: Answers,
    /// The leaves without arguments that would change the game.
    acting: [u64; 2],
    /// Any earlier call, from which calls of other leaves without arguments are built.
    template: Option<Call<'a>>,
    /// A hash table of signatures and results, for calls that `answers` cannot hold. It is
    /// allocated on first use.
    hashed: Vec<(u64, Response)>,
    /// A bit for each of those that is up to date.
    fresh: u128,
    /// The calls among those that have been made since the start of the last tick.
    queries: Vec<(Call<'a>, Response)>,
}

/// Where a call's answer is kept.
enum Slot {
    Plain(usize),
    Hashed(usize),
}

impl Slot {
    #[inline(always)]
    fn of(call: Call<'_>) -> Self {
        match call.leaf() {
            leaf @ ..CACHED_LEAVES if call.args == 0 => Self::Plain(leaf),
            _ => Self::Hashed((call.signature() >> 3) as usize % HASHED),
        }
    }
}

impl<'a> ConditionCache<'a> {
    pub fn new() -> Self {
        Self {
            answers: Answers::default(),
            acting: [0; 2],
            template: None,
            hashed: Vec::new(),
            fresh: 0,
            queries: Vec::new(),
        }
    }

    /// Forgets all results, because the game has changed.
    #[inline]
    pub fn invalidate(&mut self) {
        (self.answers, self.acting, self.fresh) = (Answers::default(), [0; 2], 0);
    }

    /// A call's result, from the cache or else from the game. A resumed leaf always changes the
    /// game.
    #[inline(always)]
    pub fn query(&mut self, leaves: &mut impl SharedLeaves, call: Call<'a>) -> Response {
        if call.resumed() {
            return None;
        }
        self.cached(call).unwrap_or_else(|| {
            std::hint::cold_path();
            self.template = Some(call);
            self.fetch(leaves, call)
        })
    }

    #[inline(always)]
    fn cached(&self, call: Call<'_>) -> Option<Response> {
        match Slot::of(call) {
            Slot::Plain(leaf) if self.acting[leaf / 64] >> (leaf % 64) & 1 != 0 => Some(None),
            Slot::Plain(leaf) => {
                let fails = self.answers.fails(leaf as u32)?;
                Some(Some((!fails).into()))
            }
            Slot::Hashed(at) if self.fresh >> at & 1 == 0 => None,
            Slot::Hashed(at) => {
                let (signature, response) = self.hashed[at];
                (signature == call.signature()).then_some(response)
            }
        }
    }

    /// Asks the game and stores the result. It stays out of line, so that a tree whose results are
    /// all cached runs in registers.
    #[inline(never)]
    fn fetch(&mut self, leaves: &mut impl SharedLeaves, call: Call<'a>) -> Response {
        let response = leaves.look(call, &mut self.answers);
        match (Slot::of(call), response) {
            (Slot::Plain(leaf), None) => self.acting[leaf / 64] |= 1 << (leaf % 64),
            (Slot::Plain(leaf), Some(status)) => {
                self.answers.add_one(leaf, status == Status::Success);
            }
            (Slot::Hashed(at), _) => {
                self.hashed.resize(HASHED, (0, None));
                self.hashed[at] = (call.signature(), response);
                self.fresh |= 1 << at;
                self.queries.push((call, response));
            }
        }
        response
    }

    /// Starts a tick: repeats those of the last tick's calls that are `wanted`, and returns the
    /// bits of those whose result has changed.
    #[inline(always)]
    pub fn refresh(&mut self, leaves: &mut impl SharedLeaves, wanted: u64) -> u64 {
        let (before, was_acting) = (self.answers, self.acting);
        self.invalidate();
        let Some(template) = self.template.filter(|_| wanted != 0) else {
            self.queries.clear();
            return 0;
        };
        let mut changed = 0;
        for (half, acted) in was_acting.into_iter().enumerate() {
            let asked = (before.known[half] | acted) & wanted;
            while let left @ 1.. = asked & !(self.answers.known[half] | self.acting[half]) {
                let leaf = 64 * half as u32 + left.trailing_zeros();
                let call = Call {
                    leaf,
                    args: 0,
                    ..template
                };
                self.fetch(leaves, call);
            }
            let differing =
                (before.failing[half] ^ self.answers.failing[half]) | (acted ^ self.acting[half]);
            changed |= asked & differing;
        }
        let asked = self.queries.len();
        if asked > 0 {
            for index in 0..asked {
                let (call, before) = self.queries[index];
                if bit(call) & wanted != 0 && self.query(leaves, call) != before {
                    changed |= bit(call);
                }
            }
            self.queries.drain(..asked);
        }
        changed
    }
}
