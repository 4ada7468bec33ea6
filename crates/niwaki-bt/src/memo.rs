//! What the conditions of a shared game answer, and which answers have changed since the last tick.

use crate::program::Address;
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
type Sight = Option<Status>;

/// A call that was made at the start of a tick, by a member's place in its party.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub member: usize,
    pub address: Address,
    bit: u64,
    sight: Sight,
}

#[derive(Debug)]
pub(crate) struct Memo {
    /// Counts the game's changes.
    age: u64,
    /// A signature, and what it gave at an age.
    entries: Box<[(u64, u64, Sight); ENTRIES]>,
    /// What the last tick's start looked at.
    looks: Vec<Look>,
}

impl Memo {
    pub fn new() -> Self {
        Self {
            age: 1,
            entries: Box::new([(0, 0, None); ENTRIES]),
            looks: Vec::new(),
        }
    }

    /// The game has changed.
    #[inline]
    pub fn outdate(&mut self) {
        self.age += 1;
    }

    /// Asks the game, unless it has been asked. A new call by a `member` is kept for [`Memo::review`].
    #[inline(always)]
    pub fn look(
        &mut self,
        leaves: &mut impl SharedLeaves,
        call: Call<'_>,
        member: Option<usize>,
    ) -> Sight {
        let entry = self.entries[(call.signature() >> 3) as usize % ENTRIES];
        if (entry.0, entry.1) == (call.signature(), self.age) {
            return entry.2;
        }
        let sight = self.ask(leaves, call);
        self.looks.extend(member.map(|member| Look {
            member,
            address: call.address(),
            bit: bit(call),
            sight,
        }));
        sight
    }

    #[inline(always)]
    fn ask(&mut self, leaves: &mut impl SharedLeaves, call: Call<'_>) -> Sight {
        let sight = leaves.only_looks(call).then(|| run(leaves, call));
        self.entries[(call.signature() >> 3) as usize % ENTRIES] =
            (call.signature(), self.age, sight);
        sight
    }

    /// Starts a tick: asks again for those of the last one's looks that are `wanted`, and returns
    /// the bits of those that now give something else.
    #[inline]
    pub fn review<'a>(
        &mut self,
        leaves: &mut impl SharedLeaves,
        wanted: u64,
        call_of: impl Fn(Look) -> Call<'a>,
    ) -> u64 {
        self.outdate();
        let (mut looks, mut changed) = (std::mem::take(&mut self.looks), 0);
        looks.retain_mut(|look| {
            let call = call_of(*look);
            let entry = self.entries[(call.signature() >> 3) as usize % ENTRIES];
            // Calls that share an entry can have been kept twice.
            if look.bit & wanted == 0 || (entry.0, entry.1) == (call.signature(), self.age) {
                return false;
            }
            let sight = self.ask(leaves, call);
            if std::mem::replace(&mut look.sight, sight) != sight {
                changed |= look.bit;
            }
            true
        });
        self.looks = looks;
        changed
    }
}
