//! Runs a program, a tick at a time.

use crate::Program;
use crate::program::{Address, Code, FINISH, Instruction};

/// What a leaf reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// It succeeded and took no time.
    Success,
    /// It failed and took no time.
    Failure,
    /// It acted, which ends the tick. The next tick goes on as after a success.
    Acted,
    /// It acted and has more to do. The next tick calls it again, with [`Call::resumed`].
    Running,
}

impl From<bool> for Status {
    #[inline]
    fn from(success: bool) -> Self {
        if success {
            Self::Success
        } else {
            Self::Failure
        }
    }
}

/// A game's side of a tree.
pub trait Leaves {
    /// Runs one leaf.
    fn run(&mut self, call: Call<'_>) -> Status;
}

/// A request to run one leaf.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    code: &'a Code,
    address: Address,
    leaf: u32,
    args: u32,
    resumed: bool,
}

impl<'a> Call<'a> {
    /// The leaf's number: its place in the order of declaration.
    #[inline]
    pub fn leaf(&self) -> usize {
        self.leaf as usize
    }

    /// A number for each of the leaf's parameters.
    #[inline]
    pub fn args(&self) -> &'a [f64] {
        &self.code.arguments[self.args as usize]
    }

    /// Whether this call continues one that returned [`Status::Running`] in the tick before.
    #[inline]
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// The pre-order index of the tree's node that made the call: the leaf, or the sub-tree it is in.
    #[inline]
    pub fn node(&self) -> usize {
        self.code.origins[self.address as usize] as usize
    }
}

/// A position in a [`Program`].
#[derive(Debug, Clone)]
pub struct Runner {
    program: Program,
    next: Address,
    resumed: bool,
    counters: Box<[u32]>,
}

impl Runner {
    /// A runner at the root.
    pub fn new(program: &Program) -> Self {
        Self {
            program: program.clone(),
            next: FINISH,
            resumed: false,
            counters: vec![0; program.0.slots].into(),
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Goes back to the root, as for a new episode.
    #[inline]
    pub fn reset(&mut self) {
        self.next = FINISH;
        self.resumed = false;
    }

    /// Runs the tree until a leaf acts, and returns whether one did.
    ///
    /// A root that ends starts again at once, unless it was started in this tick. A tree that spins
    /// without acting is stopped, and starts the next tick at its root.
    #[inline]
    pub fn tick(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        let code = &*self.program.0;
        let mut address = self.next;
        let mut resumed = std::mem::take(&mut self.resumed);
        let mut started = false;
        for _ in 0..code.visit_limit() {
            address = match code.instructions[address as usize] {
                Instruction::Leaf {
                    leaf,
                    args,
                    on_success,
                    on_failure,
                } => match leaves.run(Call {
                    code,
                    address,
                    leaf,
                    args,
                    resumed: std::mem::take(&mut resumed),
                }) {
                    Status::Success => on_success,
                    Status::Failure => on_failure,
                    Status::Acted => {
                        self.next = on_success;
                        return true;
                    }
                    Status::Running => {
                        self.next = address;
                        self.resumed = true;
                        return true;
                    }
                },
                Instruction::LoopStart { slot, times, body } => {
                    self.counters[slot as usize] = times;
                    body
                }
                Instruction::LoopStep { slot, body, done } => {
                    let left = &mut self.counters[slot as usize];
                    *left = left.wrapping_sub(1);
                    if *left == 0 { done } else { body }
                }
                Instruction::Finish if started => break,
                Instruction::Finish => {
                    started = true;
                    code.entry
                }
            };
        }
        self.next = FINISH;
        false
    }
}
