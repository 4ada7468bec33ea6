//! The part of a program that an episode used, in a form that other programs can be checked against.
//!
//! An episode explores its program by taking branches. Instructions are numbered in the order in
//! which they are found. If a second program has the same instruction at the end of each branch
//! taken so far, then a deterministic game has played the same with both, and the next new branch
//! is the same too. So an episode is a series of questions and answers, in which the answers so
//! far decide the next question, and any program that gives all the same answers has the same result.

use crate::Program;
use crate::program::{Address, Code, FINISH, Instruction};

/// One of the two ways out of an instruction: twice its address, plus one for the second.
pub(crate) type Branch = u32;

const NOT_FOUND: u32 = u32::MAX;

/// Asks where a branch of an instruction that has been found leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question(u32);

impl Question {
    /// What every episode asks first: where the program starts.
    pub const FIRST: Question = Question(0);
}

/// An instruction that had been found before, or what a new one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer(u64);

/// Answers one episode's questions about a program. Its buffers can be used again.
#[derive(Debug, Default)]
pub struct Explorer {
    /// For each address, the number of its instruction.
    numbers: Vec<u32>,
    addresses: Vec<Address>,
}

impl Explorer {
    /// Starts on `program`, of which nothing is found yet.
    pub fn begin(&mut self, program: &Program) {
        self.numbers.clear();
        self.numbers.resize(program.0.instructions.len(), NOT_FOUND);
        self.numbers[FINISH as usize] = 0;
        self.addresses.clear();
        self.addresses.push(FINISH);
    }

    /// Answers the next question of an episode whose earlier ones have all been answered alike.
    #[inline]
    pub fn answer(&mut self, program: &Program, question: Question) -> Answer {
        let (code, from) = (&*program.0, self.addresses[question.0 as usize / 2]);
        let to = target(code, 2 * from + question.0 % 2);
        let number = &mut self.numbers[to as usize];
        if *number != NOT_FOUND {
            return Answer(u64::from(*number) << 3);
        }
        *number = self.addresses.len() as u32;
        self.addresses.push(to);
        Answer(code.signatures[to as usize])
    }

    /// [`Runner::active_blocks`](crate::Runner::active_blocks) of the episode that has been answered.
    pub fn active_blocks(&self, program: &Program) -> u64 {
        self.addresses.iter().fold(0, |blocks, &address| {
            blocks | program.0.block_bits[address as usize]
        })
    }

    /// The questions of an episode that took these branches, each with its answer.
    pub(crate) fn retrace<'a>(
        &'a mut self,
        program: &'a Program,
        branches: &'a [Branch],
    ) -> impl Iterator<Item = (Question, Answer)> + 'a {
        self.begin(program);
        branches.iter().map(move |branch| {
            let question = Question(2 * self.numbers[*branch as usize / 2] + branch % 2);
            (question, self.answer(program, question))
        })
    }
}

/// Where a branch leads.
#[inline]
pub(crate) fn target(code: &Code, branch: Branch) -> Address {
    let ends = match code.instructions[branch as usize / 2] {
        Instruction::Leaf {
            on_success,
            on_failure,
            ..
        } => [on_success, on_failure],
        Instruction::LoopStart { body, .. } => [body; 2],
        Instruction::LoopStep { body, done, .. } => [body, done],
        Instruction::Finish => [code.entry; 2],
    };
    ends[branch as usize % 2]
}
