//! What a game sees of the runtime: a [`Runner`] to tick, and the [`Call`]s that it makes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::runtime::coverage::Coverage;
use crate::runtime::interpreter::Interpreter;
use crate::runtime::program::{Address, Code, Jump, plain_signature};
use crate::runtime::{BranchId, BranchTarget, BranchTrace, Program, TraceMatcher};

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
    pub(crate) code: &'a Code,
    pub(crate) address: Address,
    pub(crate) leaf: u32,
    pub(crate) args: u32,
    pub(crate) resumed: bool,
    pub(crate) is_first: bool,
}

impl<'a> Call<'a> {
    /// The leaf's number: its index in the order of declaration.
    #[inline]
    pub fn leaf(&self) -> usize {
        self.leaf as usize
    }

    /// A number for each of the leaf's parameters.
    #[inline]
    pub fn args(&self) -> &'a [f64] {
        &self.code.arguments[self.args as usize]
    }

    /// The argument at `index`, in a game with [measures](crate::Vocabulary::measures). `read` gives
    /// the value of a measure by its number. The terms are added from the left, and the constant last.
    #[inline]
    pub fn argument<E>(
        &self,
        index: usize,
        mut read: impl FnMut(usize) -> Result<f64, E>,
    ) -> Result<f64, E> {
        let mut terms = self.code.terms[self.args as usize].iter();
        let sum = terms.try_fold(0.0, |sum, term| match term.argument == index {
            true => Ok(sum + term.weight * read(term.measure)?),
            false => Ok(sum),
        });
        Ok(sum? + self.args()[index])
    }

    /// Whether this call continues one that returned [`Status::Running`] in the tick before.
    #[inline]
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// Whether this is the first call since the root started, or started again. It tells nothing in
    /// a [`LockstepGroup`](crate::LockstepGroup) of several trees, where one call stands for them all.
    #[inline]
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// The pre-order index of the tree's node that made the call: the leaf, or the sub-tree it is in.
    #[inline]
    pub fn node(&self) -> usize {
        self.code.origins[self.address as usize] as usize
    }

    /// A value that is equal for all calls of this leaf with these arguments, in any program.
    #[inline]
    pub(crate) fn signature(&self) -> u64 {
        match self.args {
            0 => plain_signature(self.leaf),
            _ => self.code.signatures[self.address as usize],
        }
    }
}

/// Runs a [`Program`] through one episode.
///
/// Cloning a runner, or making one from its [program](Self::program), *forks* it. Runners that are
/// made one by one from a compiled program are not forks.
#[derive(Debug)]
pub struct Runner {
    program: Program,
    position: Position,
    coverage: Coverage,
}

impl Clone for Runner {
    fn clone(&self) -> Self {
        Self {
            program: for_runner(&self.program),
            position: self.position.clone(),
            coverage: self.coverage.clone(),
        }
    }
}

/// The copy of a program that a new runner holds. If `program` is a runner's, both are marked as
/// forked.
fn for_runner(program: &Program) -> Program {
    let is_forked = program
        .is_forked
        .clone()
        .inspect(|flag| flag.store(true, Relaxed));
    Program {
        code: Arc::clone(&program.code),
        is_forked: Some(is_forked.unwrap_or_default()),
    }
}

/// Where a [`Runner`] stands between two ticks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Position {
    pub(crate) next: Jump,
    pub(crate) resumed: bool,
    pub(crate) counters: Box<[u32]>,
}

impl Runner {
    /// A runner at the root.
    pub fn new(program: &Program) -> Self {
        Self {
            program: for_runner(program),
            position: Position {
                next: Jump::FINISH,
                resumed: false,
                counters: vec![0; program.code.slots].into(),
            },
            coverage: Coverage::new(&program.code),
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Goes back to the root.
    #[inline]
    pub fn reset(&mut self) {
        self.position.next = Jump::FINISH;
        self.position.resumed = false;
    }

    /// Where it stands.
    pub fn position(&self) -> Position {
        self.position.clone()
    }

    /// Whether it stands where it stood at `position`.
    pub fn is_at(&self, position: &Position) -> bool {
        self.position == *position
    }

    /// The branches taken since [`Runner::new`], in the order of their first use, each with its
    /// target. `None` if they do not determine the episode: before the first tick, after one that
    /// came close to the limit on spinning, or once the runner has been forked.
    pub fn branches<'a>(
        &'a self,
        matcher: &'a mut TraceMatcher,
    ) -> Option<impl Iterator<Item = (BranchId, BranchTarget)> + 'a> {
        self.has_complete_trace()
            .then(|| matcher.retrace(&self.program, &self.coverage.order))
    }

    /// The [branches](Self::branches) as plain data, for [`TraceMatcher::follow`].
    pub fn into_branch_trace(self) -> Option<BranchTrace> {
        self.has_complete_trace()
            .then(|| BranchTrace::new(&self.program, self.coverage.order))
    }

    fn has_complete_trace(&self) -> bool {
        !self.coverage.near_limit && !self.coverage.order.is_empty() && !self.is_forked()
    }

    fn is_forked(&self) -> bool {
        self.program
            .is_forked
            .as_ref()
            .is_some_and(|flag| flag.load(Relaxed))
    }

    /// A bit for each of the tree's [blocks](crate::Tree::block_nodes) in which an action or a request
    /// has been reached since [`Runner::new`]. Blocks past the 64th share the last bit.
    /// All bits are set once the runner has been forked, since the fork may have reached any block.
    pub fn active_blocks(&self) -> u64 {
        if self.is_forked() {
            return u64::MAX;
        }
        let code = &*self.program.code;
        let reached = self.coverage.reached();
        reached.fold(0, |blocks, address| blocks | code.block_bit(address))
    }

    /// Runs the tree until a leaf acts, and returns whether one did.
    ///
    /// A root that ends starts again at once, unless it was started in this tick. A tree that spins
    /// without acting is stopped, and starts the next tick at its root.
    #[inline(always)]
    pub fn tick(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        self.interpreter().tick(leaves)
    }

    #[inline(always)]
    pub(crate) fn interpreter(&mut self) -> Interpreter<'_> {
        Interpreter {
            program: &self.program,
            code: &self.program.code,
            position: &mut self.position,
            coverage: &mut self.coverage,
        }
    }
}
