//! Where each branch of a program leads.

use super::{Address, FINISH, Instruction};
use crate::runtime::answers::CACHED_LEAVES;

/// A branch's target, packed into 32 bits: the address in the upper 24, then a bit that is set
/// until the branch is first taken, then 7 bits of [`Hint`]. With the hint most ticks read no
/// instruction, which would miss the cache in a large lockstep group.
#[derive(Debug, Clone, Copy, Eq)]
pub(crate) struct Jump(u32);

/// What a [`Jump`] knows of the instruction that it leads to.
pub(crate) enum Hint {
    /// A leaf that has no arguments and is not interruptible.
    Leaf(u32),
    /// The loop's [count](Jump::times) is stored in its second jump, which is never taken.
    LoopStart {
        slot: u32,
    },
    LoopStep {
        slot: u32,
    },
    Finish,
    None,
}

/// The bit of a branch that has not been taken.
const NEW: u32 = 128;
/// Loops that are nested deeper have no hint.
const SLOTS: u32 = 3;
/// Hints below this are the numbers of leaves.
const LOOP_START: u32 = CACHED_LEAVES as u32;
const LOOP_STEP: u32 = LOOP_START + SLOTS;
const END: u32 = LOOP_STEP + SLOTS;
const OTHER: u32 = END + 1;
const _: () = assert!(OTHER < NEW);

impl PartialEq for Jump {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Jump {
    pub const FINISH: Self = Self(FINISH << 8 | END);

    /// Both branches of each instruction, all new.
    pub fn all(instructions: &[Instruction], exits: &[[Address; 2]]) -> Vec<Self> {
        let new = |address: Address| {
            let hint = match instructions[address as usize] {
                Instruction::Leaf {
                    leaf: leaf @ ..LOOP_START,
                    args: 0,
                    is_interruptible: false,
                    ..
                } => leaf,
                Instruction::LoopStart {
                    slot: slot @ ..SLOTS,
                    times: ..NEW,
                } => LOOP_START + slot,
                Instruction::LoopStep {
                    slot: slot @ ..SLOTS,
                } => LOOP_STEP + slot,
                Instruction::Finish => END,
                _ => OTHER,
            };
            Self(address << 8 | NEW | hint)
        };
        let ends = instructions.iter().zip(exits).map(|pair| match pair {
            (&Instruction::LoopStart { times, .. }, &[body, _]) => {
                [new(body), Self(body << 8 | (times % NEW))]
            }
            (_, exits) => exits.map(new),
        });
        ends.collect::<Vec<_>>().into_flattened()
    }

    /// The same jump to a leaf, which will be called even if its answer is known.
    #[inline(always)]
    pub fn without_hint(self) -> Self {
        Self(self.address() << 8 | OTHER)
    }

    #[inline(always)]
    pub fn is_new(self) -> bool {
        self.0 & NEW != 0
    }

    #[inline(always)]
    pub fn taken(self) -> Self {
        Self(self.0 & !NEW)
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        self.0 >> 8
    }

    /// The raw hint: a leaf's number, or else a value for which `Answers` never has an entry.
    #[inline(always)]
    pub fn hint_bits(self) -> u32 {
        self.0 % NEW
    }

    /// See [`Hint::LoopStart`].
    #[inline(always)]
    pub fn times(self) -> u32 {
        self.hint_bits()
    }

    #[inline(always)]
    pub fn hint(self) -> Hint {
        match self.hint_bits() {
            leaf @ ..LOOP_START => Hint::Leaf(leaf),
            byte @ LOOP_START..LOOP_STEP => Hint::LoopStart {
                slot: byte - LOOP_START,
            },
            byte @ LOOP_STEP..END => Hint::LoopStep {
                slot: byte - LOOP_STEP,
            },
            END => Hint::Finish,
            _ => Hint::None,
        }
    }
}
