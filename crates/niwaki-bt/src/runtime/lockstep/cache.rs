//! Caches the results of a shared game's conditions, and finds those that have changed since the last tick.

use crate::runtime::answers::CACHED_LEAVES;
use crate::runtime::{Answers, Call, Leaves, Status};

/// The first size of the table of answers to leaves with arguments.
const FIRST_TABLE_SIZE: usize = 64;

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
    /// The results of the calls that `answers` cannot hold.
    hashed: Table,
    /// The calls among those that have been made since the start of the last tick.
    queries: Vec<(Call<'a>, Response)>,
}

/// A hash table from signatures to results, with linear probing. It is allocated on first use.
#[derive(Debug, Default)]
struct Table {
    /// A signature, one more than the `epoch` in which it was entered, and its result.
    slots: Vec<(u64, u64, Response)>,
    /// How often it has been cleared.
    epoch: u64,
    len: usize,
}

impl Table {
    #[inline]
    fn clear(&mut self) {
        (self.epoch, self.len) = (self.epoch + 1, 0);
    }

    /// The slot that has the signature, or else the free one where it belongs.
    #[inline(always)]
    fn find(&self, signature: u64) -> Result<usize, usize> {
        let mut at = (signature >> 3) as usize;
        loop {
            at &= self.slots.len().wrapping_sub(1);
            match self.slots.get(at).filter(|it| it.1 > self.epoch) {
                None => return Err(at),
                Some(slot) if slot.0 == signature => return Ok(at),
                Some(_) => at += 1,
            }
        }
    }

    fn insert(&mut self, signature: u64, response: Response) {
        if 2 * self.len >= self.slots.len() {
            let larger = vec![(0, 0, None); FIRST_TABLE_SIZE.max(4 * self.len)];
            self.len = 0;
            for (signature, entered, response) in std::mem::replace(&mut self.slots, larger) {
                if entered > self.epoch {
                    self.insert(signature, response);
                }
            }
        }
        let (Ok(at) | Err(at)) = self.find(signature);
        self.slots[at] = (signature, self.epoch + 1, response);
        self.len += 1;
    }
}

/// Where a call's answer is kept.
enum Slot {
    Plain(usize),
    Hashed,
}

impl Slot {
    #[inline(always)]
    fn of(call: Call<'_>) -> Self {
        match call.leaf() {
            leaf @ ..CACHED_LEAVES if call.args == 0 => Self::Plain(leaf),
            _ => Self::Hashed,
        }
    }
}

impl<'a> ConditionCache<'a> {
    pub fn new() -> Self {
        Self {
            answers: Answers::default(),
            acting: [0; 2],
            template: None,
            hashed: Table::default(),
            queries: Vec::new(),
        }
    }

    /// Forgets all results, because the game has changed.
    #[inline]
    pub fn invalidate(&mut self) {
        (self.answers, self.acting) = (Answers::default(), [0; 2]);
        self.hashed.clear();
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
            Slot::Hashed => Some(self.hashed.slots[self.hashed.find(call.signature()).ok()?].2),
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
            (Slot::Hashed, _) => {
                self.hashed.insert(call.signature(), response);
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
