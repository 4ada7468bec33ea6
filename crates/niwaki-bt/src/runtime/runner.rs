//! What a game sees of the runtime: a [`Runner`] to tick, and the [`Call`]s that it makes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::runtime::coverage::Coverage;
use crate::runtime::halting::HaltingCaller;
use crate::runtime::interpreter::{Interpreter, LeafCaller, Stop, Tick};
use crate::runtime::program::{Address, Code, Instruction, Jump, plain_signature};
use crate::runtime::state::NodeState;
use crate::runtime::{BranchTrace, Program, Sense};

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

    /// Hears, once, that a call which returned [`Status::Running`] is interrupted and will not be
    /// resumed. That is before the next action runs or, if that one is
    /// [fallible](crate::Leaf::can_fail), once it has acted.
    fn halt(&mut self, _call: Call<'_>) {}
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
    /// The call that the leaf instruction at `address` makes.
    pub(super) fn at(code: &'a Code, address: Address) -> Self {
        let Instruction::Leaf { leaf, args, .. } = code.instructions[address as usize] else {
            unreachable!("only a leaf is called");
        };
        Self {
            code,
            address,
            leaf,
            args,
            resumed: false,
            is_first: false,
        }
    }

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
    /// each value that it needs. The terms are added from the left, and the constant last.
    #[inline]
    pub fn argument<E>(
        &self,
        index: usize,
        read: impl FnMut(Sense) -> Result<f64, E>,
    ) -> Result<f64, E> {
        self.code.expressions[self.args as usize][index].value(read)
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
    seed: i64,
    /// The instruction of the action that is running, if it can be halted.
    running: Option<Address>,
    /// A tick that [`Runner::poll`] has left waiting, and whether its call is the root's first.
    waiting: Option<(Tick, bool)>,
}

impl Clone for Runner {
    fn clone(&self) -> Self {
        Self {
            program: for_runner(&self.program),
            position: self.position.clone(),
            coverage: self.coverage.clone(),
            ..*self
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
    /// Only for a tree with timers or chance.
    pub(crate) state: Option<Box<NodeState>>,
}

/// How far [`Runner::poll`] has come with a tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TickState {
    /// A leaf has acted, which ends the tick.
    Acted,
    /// The tick has ended, and no leaf has acted.
    Idle,
    /// A leaf has no answer yet.
    Waiting,
}

/// The caller of [`Runner::poll`].
struct PollingCaller<F> {
    run: F,
    /// Whether the call that it waited for is the root's first.
    was_first: bool,
}

impl<'a, F: FnMut(Call<'_>) -> Option<Status>> LeafCaller<'a> for PollingCaller<F> {
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        let is_first = call.is_first || std::mem::take(&mut self.was_first);
        (self.run)(Call { is_first, ..call })
    }
}

fn new_state(code: &Code, seed: i64) -> Option<Box<NodeState>> {
    (!code.operations.is_empty()).then(|| Box::new(NodeState::new(code.timers, seed)))
}

impl Runner {
    /// A runner at the root, with the seed 0.
    pub fn new(program: &Program) -> Self {
        Self::with_seed(program, 0)
    }

    /// A runner at the root, whose `chance` and `random_selector` nodes follow from `seed`.
    pub fn with_seed(program: &Program, seed: i64) -> Self {
        Self {
            program: for_runner(program),
            position: Position {
                next: Jump::FINISH,
                resumed: false,
                counters: vec![0; program.code.slots].into(),
                state: new_state(&program.code, seed),
            },
            coverage: Coverage::new(&program.code),
            seed,
            running: None,
            waiting: None,
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Goes back to the root, clears the timers, and starts its chance anew.
    #[inline]
    pub fn reset(&mut self) {
        self.position.next = Jump::FINISH;
        self.position.resumed = false;
        self.position.state = new_state(&self.program.code, self.seed);
        (self.running, self.waiting) = (None, None);
    }

    /// [`Runner::reset`], with another [seed](Runner::with_seed).
    pub fn reset_with_seed(&mut self, seed: i64) {
        self.seed = seed;
        self.reset();
    }

    /// Where it stands.
    pub fn position(&self) -> Position {
        self.position.clone()
    }

    /// The branches taken since [`Runner::new`], for [`TraceMatcher::follow`](crate::TraceMatcher::follow).
    /// `None` if they do not determine the episode: before the first tick, after one that came close to
    /// the limit on spinning, or once the runner has been forked.
    pub fn branch_trace(&self) -> Option<BranchTrace> {
        let Coverage {
            order, near_limit, ..
        } = &self.coverage;
        (!near_limit && !order.is_empty() && !self.is_forked()).then(|| BranchTrace(order.clone()))
    }

    fn is_forked(&self) -> bool {
        self.program
            .is_forked
            .as_ref()
            .is_some_and(|flag| flag.load(Relaxed))
    }

    /// A bit for each of the tree's [blocks](crate::Tree::blocks) in which an action or a request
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
        match self.program.code.can_halt {
            true => self.tick_and_halt(leaves),
            false => self.interpreter().tick(leaves),
        }
    }

    #[inline(never)]
    fn tick_and_halt(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        let running = self.running;
        let mut interpreter = self.interpreter();
        let mut caller = HaltingCaller::new(leaves, interpreter.code, running);
        let tick = &mut interpreter.begin_tick();
        let has_acted = matches!(interpreter.proceed(tick, &mut caller), Stop::Acted);
        caller.halt();
        self.running = caller.running;
        has_acted
    }

    /// [`Runner::tick`], for a game whose leaves answer later, as over a network. When `run` returns
    /// `None` the tick waits, and the next `poll` goes on with the same call. It reports no halts.
    pub fn poll(&mut self, run: impl FnMut(Call<'_>) -> Option<Status>) -> TickState {
        let waiting = self.waiting.take();
        let mut interpreter = self.interpreter();
        let (mut tick, was_first) = waiting.unwrap_or_else(|| (interpreter.begin_tick(), false));
        let mut caller = PollingCaller { run, was_first };
        match interpreter.proceed(&mut tick, &mut caller) {
            Stop::Acted => TickState::Acted,
            Stop::Idle => TickState::Idle,
            Stop::Waits(call) => {
                self.waiting = Some((tick, call.is_first));
                TickState::Waiting
            }
        }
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
