//! The branches that a runner has taken. Its record of them is also its table of jumps, so one
//! read tells that a branch is not new, where it leads, and mostly which leaf stands there.

use crate::program::{Address, Code, Instruction};
use crate::trail::{Branch, target};

/// An address, above a byte that says what stands there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Jump(u32);

/// The byte of a branch that has not been taken.
const NEW: u8 = 0;
/// The byte of an instruction that has to be looked up.
const OTHER: u8 = 1;
/// The byte of leaf 0, when it has no arguments. The others count on from it.
const FIRST_LEAF: u8 = 2;

impl Jump {
    #[inline(always)]
    pub fn to(address: Address) -> Self {
        Self(address << 8 | u32::from(OTHER))
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        self.0 >> 8
    }

    /// The leaf that it leads to, if that is known to have no arguments.
    #[inline(always)]
    pub fn plain_leaf(self) -> Option<u32> {
        (self.0 as u8).checked_sub(FIRST_LEAF).map(u32::from)
    }
}

/// The branches that have been taken since the start of the episode.
#[derive(Debug, Clone)]
pub(crate) struct Coverage {
    jumps: Box<[u32]>,
    /// In the order in which they were first taken.
    pub order: Vec<Branch>,
    /// A tick came near the limit of visits, which depends on the size of the whole program.
    pub near_limit: bool,
}

impl Coverage {
    pub fn new(code: &Code) -> Self {
        let branches = 2 * code.instructions.len();
        Self {
            jumps: vec![NEW.into(); branches].into(),
            order: Vec::with_capacity(branches),
            near_limit: false,
        }
    }

    /// Notes a branch, and gives where it leads.
    #[inline(always)]
    pub fn take(&mut self, code: &Code, branch: Branch) -> Jump {
        match self.jumps[branch as usize] {
            jump if jump as u8 == NEW => self.take_new(code, branch),
            jump => Jump(jump),
        }
    }

    #[cold]
    fn take_new(&mut self, code: &Code, branch: Branch) -> Jump {
        let address = target(code, branch);
        let byte = match code.instructions[address as usize] {
            Instruction::Leaf { leaf, args: 0, .. } => {
                u8::try_from(leaf + u32::from(FIRST_LEAF)).unwrap_or(OTHER)
            }
            _ => OTHER,
        };
        self.order.push(branch);
        self.jumps[branch as usize] = address << 8 | u32::from(byte);
        Jump(self.jumps[branch as usize])
    }
}
