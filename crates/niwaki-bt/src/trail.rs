//! The part of a program that an episode used, in a form that other programs can be checked against.
//!
//! An episode explores its program by taking branches. Instructions are numbered in the order in
//! which they are found. If a second program has the same instruction at the end of each branch
//! taken so far, then a deterministic game has played the same with both, and the next new branch
//! is the same too. So an episode is a series of questions and answers, in which the answers so
//! far decide the next question, and any program that gives all the same answers has the same result.

use serde::{Deserialize, Serialize};

use crate::Program;
use crate::program::{Address, Code, FINISH, Hint, plain_signature};

/// One of the two ways out of an instruction: twice its address, plus one for the second.
pub(crate) type Branch = u32;

const NOT_FOUND: u32 = u32::MAX;

/// Asks where a branch of an instruction that has been found leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchId(u32);

impl BranchId {
    /// What every episode asks first: where the program starts.
    pub const FIRST: BranchId = BranchId(0);
}

/// An instruction that had been found before, or what a new one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchTarget(u64);

/// The branches that an episode took, as data that can be sent to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BranchTrace {
    /// The length of the program that was run.
    instructions: usize,
    branches: Vec<Branch>,
}

impl BranchTrace {
    pub(crate) fn new(program: &Program, branches: Vec<Branch>) -> Self {
        Self {
            instructions: program.code.instructions.len(),
            branches,
        }
    }
}

/// Answers one episode's questions about a program. Its buffers can be used again.
#[derive(Debug, Default)]
pub struct TraceMatcher {
    /// For each address, the number of its instruction.
    numbers: Vec<u32>,
    addresses: Vec<Address>,
}

impl TraceMatcher {
    /// Starts on `program`, of which nothing is found yet.
    pub fn begin(&mut self, program: &Program) {
        self.numbers.clear();
        self.numbers
            .resize(program.code.instructions.len(), NOT_FOUND);
        self.numbers[FINISH as usize] = 0;
        self.addresses.clear();
        self.addresses.push(FINISH);
    }

    /// Answers the next question of an episode whose earlier ones have all been answered alike.
    #[inline]
    pub fn target(&mut self, program: &Program, question: BranchId) -> BranchTarget {
        let (code, from) = (&*program.code, self.addresses[question.0 as usize / 2]);
        let jump = code.jumps[(2 * from + question.0 % 2) as usize];
        let to = jump.address();
        let number = &mut self.numbers[to as usize];
        if *number != NOT_FOUND {
            return BranchTarget(u64::from(*number) << 3);
        }
        *number = self.addresses.len() as u32;
        self.addresses.push(to);
        if let Hint::Leaf(leaf) = jump.hint() {
            return BranchTarget(plain_signature(leaf));
        }
        let is_watched = code.instructions[to as usize].is_watched();
        BranchTarget(code.signatures[to as usize] ^ u64::from(is_watched) << 63)
    }

    /// [`Runner::active_blocks`](crate::Runner::active_blocks) of the episode that has been answered.
    pub fn active_blocks(&self, program: &Program) -> u64 {
        self.addresses.iter().fold(0, |blocks, &address| {
            blocks | program.code.block_bit(address)
        })
    }

    /// What [`Runner::branches`](crate::Runner::branches) gave for the runner that left `trail`.
    ///
    /// `program` must be compiled from the same tree and vocabulary as that runner's. A trail that
    /// cannot be a path through it gives nothing at all; any other gives at least one item.
    pub fn follow<'a>(
        &'a mut self,
        program: &'a Program,
        trail: &'a BranchTrace,
    ) -> impl Iterator<Item = (BranchId, BranchTarget)> + 'a {
        let branches = if self.fits(program, trail) {
            &trail.branches[..]
        } else {
            &[]
        };
        self.retrace(program, branches)
    }

    /// Whether each branch leaves an instruction that an earlier one has led to.
    fn fits(&mut self, program: &Program, trail: &BranchTrace) -> bool {
        self.begin(program);
        trail.instructions == self.numbers.len()
            && trail.branches.iter().all(|&branch| {
                let from = self.numbers.get(branch as usize / 2);
                let is_found = from.is_some_and(|&number| number != NOT_FOUND);
                if is_found {
                    self.numbers[target(&program.code, branch) as usize] = 0;
                }
                is_found
            })
    }

    /// The questions of an episode that took these branches, each with its answer.
    pub(crate) fn retrace<'a>(
        &'a mut self,
        program: &'a Program,
        branches: &'a [Branch],
    ) -> impl Iterator<Item = (BranchId, BranchTarget)> + 'a {
        self.begin(program);
        branches.iter().map(move |branch| {
            let question = BranchId(2 * self.numbers[*branch as usize / 2] + branch % 2);
            (question, self.target(program, question))
        })
    }
}

/// Where a branch leads.
#[inline]
pub(crate) fn target(code: &Code, branch: Branch) -> Address {
    code.jumps[branch as usize].address()
}
