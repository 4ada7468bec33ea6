//! What the conditions of a shared game answer, and which answers have changed since the last tick.

use crate::answers::PLACES;
use crate::{Answers, Call, Leaves, Status};

/// How many answers to leaves with arguments are kept, by the call's signature.
const HASHED: usize = 128;

/// [`Leaves`] that a [`LockstepGroup`](crate::LockstepGroup) can share.
pub trait SharedLeaves: Leaves {
    /// Whether this call would only succeed or fail, and leave the game as it is.
    /// `false` is always safe, but parts runners that could have stayed together.
    fn only_looks(&self, call: Call<'_>) -> bool;

    /// Runs a call if it [only looks](Self::only_looks). A game that can work out several
    /// conditions at once adds them to `answers`, and is not asked for them until it changes.
    #[inline(always)]
    fn look(&mut self, call: Call<'_>, _answers: &mut Answers) -> Option<Status> {
        self.only_looks(call).then(|| self.run(call))
    }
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
    pub answers: Answers,
    /// The leaves without arguments that do more than look.
    acting: [u64; 2],
    /// A call that has been made, and lends its program to those that are made again.
    model: Option<Call<'a>>,
    /// A signature and what it gave. It is empty until such a call is made.
    hashed: Vec<(u64, Response)>,
    /// A bit for each of those that is up to date.
    fresh: u128,
    /// The calls among those that have been made since the start of the last tick.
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
            leaf @ ..PLACES if call.args == 0 => Self::Plain(leaf),
            _ => Self::Hashed((call.signature() >> 3) as usize % HASHED),
        }
    }
}

impl<'a> Memo<'a> {
    pub fn new() -> Self {
        Self {
            answers: Answers::default(),
            acting: [0; 2],
            model: None,
            hashed: Vec::new(),
            fresh: 0,
            queries: Vec::new(),
        }
    }

    /// The game has changed.
    #[inline]
    pub fn invalidate(&mut self) {
        (self.answers, self.acting, self.fresh) = (Answers::default(), [0; 2], 0);
    }

    /// Asks the game, unless it has been asked. A leaf that is resumed has more to do than look.
    #[inline(always)]
    pub fn query(&mut self, leaves: &mut impl SharedLeaves, call: Call<'a>) -> Response {
        if call.resumed() {
            return None;
        }
        self.cached(call).unwrap_or_else(|| {
            std::hint::cold_path();
            self.model = Some(call);
            self.learn(leaves, call)
        })
    }

    #[inline(always)]
    fn cached(&self, call: Call<'_>) -> Option<Response> {
        match Place::of(call) {
            Place::Plain(leaf) if self.acting[leaf / 64] >> (leaf % 64) & 1 != 0 => Some(None),
            Place::Plain(leaf) => {
                let fails = self.answers.fails(leaf as u32)?;
                Some(Some((!fails).into()))
            }
            Place::Hashed(at) if self.fresh >> at & 1 == 0 => None,
            Place::Hashed(at) => {
                let (signature, response) = self.hashed[at];
                (signature == call.signature()).then_some(response)
            }
        }
    }

    /// It stays out of line, so that a tree whose answers are known runs in registers.
    #[inline(never)]
    fn learn(&mut self, leaves: &mut impl SharedLeaves, call: Call<'a>) -> Response {
        let response = leaves.look(call, &mut self.answers);
        match (Place::of(call), response) {
            (Place::Plain(leaf), None) => self.acting[leaf / 64] |= 1 << (leaf % 64),
            (Place::Plain(leaf), Some(status)) => {
                self.answers.add_one(leaf, status == Status::Success);
            }
            (Place::Hashed(at), _) => {
                self.hashed.resize(HASHED, (0, None));
                self.hashed[at] = (call.signature(), response);
                self.fresh |= 1 << at;
                self.queries.push((call, response));
            }
        }
        response
    }

    /// Starts a tick: asks again for those of the last one's calls that are `wanted`, and returns
    /// the bits of those that now give something else.
    #[inline(always)]
    pub fn refresh(&mut self, leaves: &mut impl SharedLeaves, wanted: u64) -> u64 {
        let (before, was_acting) = (self.answers, self.acting);
        self.invalidate();
        let Some(model) = self.model.filter(|_| wanted != 0) else {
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
                    ..model
                };
                self.learn(leaves, call);
            }
            let differing =
                (before.failing[half] ^ self.answers.failing[half]) | (acted ^ self.acting[half]);
            changed |= asked & differing;
        }
        let asked = self.queries.len();
        if asked > 0 {
            for place in 0..asked {
                let (call, before) = self.queries[place];
                if bit(call) & wanted != 0 && self.query(leaves, call) != before {
                    changed |= bit(call);
                }
            }
            self.queries.drain(..asked);
        }
        changed
    }
}
