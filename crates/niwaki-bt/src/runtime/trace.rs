//! Checks whether another program would play an episode exactly as a recorded one did.
//!
//! A *trace* lists the branches that an episode took, in the order of their first use. Instructions
//! are numbered in the order in which they were reached, so a trace does not depend on addresses. If a
//! second program has the same instruction at the end of each branch so far, a deterministic game has
//! played the same with both, and the next new branch is the same too. So any program that matches a
//! whole trace has that episode's result, and need not be played.

use serde::{Deserialize, Serialize};

use crate::runtime::Program;
use crate::runtime::program::{Address, Code, FINISH, Hint, plain_signature};

/// One of the two ways out of an instruction: twice its address, plus one for the second.
pub(crate) type Branch = u32;

const NOT_REACHED: u32 = u32::MAX;

/// A way out of an instruction that a trace has reached, named independently of any program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchId(u32);

impl BranchId {
    /// The branch that every episode takes first: to the start of the program.
    pub const FIRST: BranchId = BranchId(0);
}

/// Where a branch leads: to an instruction that was reached before, or to a new one with this
/// signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchTarget(u64);

/// The branches that an episode took, as data that can be sent to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BranchTrace(pub(crate) Vec<Branch>);

/// Follows one trace through a program. It can be used again, to save allocations.
#[derive(Debug, Default)]
pub struct TraceMatcher {
    /// For each address, the number of its instruction in the order reached.
    numbers: Vec<u32>,
    addresses: Vec<Address>,
}

impl TraceMatcher {
    /// Starts at the root of `program`, with no instruction reached yet.
    pub fn begin(&mut self, program: &Program) {
        self.numbers.clear();
        self.numbers
            .resize(program.code.instructions.len(), NOT_REACHED);
        self.numbers[FINISH as usize] = 0;
        self.addresses.clear();
        self.addresses.push(FINISH);
    }

    /// Where the trace's next branch leads in `program`. All earlier branches must have matched.
    #[inline]
    pub fn target(&mut self, program: &Program, id: BranchId) -> BranchTarget {
        let (code, from) = (&*program.code, self.addresses[id.0 as usize / 2]);
        let jump = code.jumps[(2 * from + id.0 % 2) as usize];
        let to = jump.address();
        let number = &mut self.numbers[to as usize];
        if *number != NOT_REACHED {
            return BranchTarget(u64::from(*number) << 3);
        }
        *number = self.addresses.len() as u32;
        self.addresses.push(to);
        if let Hint::Leaf(leaf) = jump.hint() {
            return BranchTarget(plain_signature(leaf));
        }
        let is_interruptible = code.instructions[to as usize].is_interruptible();
        BranchTarget(code.signatures[to as usize] ^ u64::from(is_interruptible) << 63)
    }

    /// [`Runner::active_blocks`](crate::Runner::active_blocks) of the episode that has been
    /// matched.
    pub fn active_blocks(&self, program: &Program) -> u64 {
        self.addresses.iter().fold(0, |blocks, &address| {
            blocks | program.code.block_bit(address)
        })
    }

    /// The branches of `trace` in the order of their first use, each with its target.
    ///
    /// `program` must be compiled from the same tree and vocabulary as that of the runner that left it.
    pub fn follow<'a>(
        &'a mut self,
        program: &'a Program,
        trace: &'a BranchTrace,
    ) -> impl Iterator<Item = (BranchId, BranchTarget)> + 'a {
        self.begin(program);
        trace.0.iter().map(move |branch| {
            let id = BranchId(2 * self.numbers[*branch as usize / 2] + branch % 2);
            (id, self.target(program, id))
        })
    }
}

/// Where a branch leads.
#[inline]
pub(crate) fn target(code: &Code, branch: Branch) -> Address {
    code.jumps[branch as usize].address()
}
