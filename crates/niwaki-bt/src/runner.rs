//! Runs a program, a tick at a time.

use crate::program::{Address, Code, FINISH, Instruction};
use crate::trail::{Branch, target};
use crate::{Answer, Explorer, Program, Question};

/// A tick may visit this many instructions, and two more for each that the program has, before it is
/// taken to be spinning.
const SPARE_VISITS: usize = 256;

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

    #[inline]
    pub(crate) fn address(&self) -> Address {
        self.address
    }

    /// The same for all calls of this leaf with these arguments, in any program.
    #[inline]
    pub(crate) fn signature(&self) -> u64 {
        self.code.signatures[self.address as usize]
    }
}

/// How far a tick has come.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tick {
    /// Whether the root was started in it.
    started: bool,
    visits_left: usize,
    /// Every program may make the spare visits. The rest of its limit is a second helping.
    is_second_helping: bool,
    /// Whether a loop's counter was touched in it.
    pub has_counted: bool,
}

impl Tick {
    pub const NEW: Tick = Tick {
        started: false,
        visits_left: SPARE_VISITS,
        is_second_helping: false,
        has_counted: false,
    };
}

/// Why a runner has stopped.
pub(crate) enum Stop<'a> {
    Acted,
    /// The tick is over, and no leaf has acted.
    Idle,
    /// The tick goes on once this call is answered.
    Waits(Call<'a>),
}

/// Runs a [`Program`] through one episode.
#[derive(Debug, Clone)]
pub struct Runner {
    program: Program,
    position: Position,
    footprints: Footprints,
}

/// Where a [`Runner`] stands between two ticks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Position {
    next: Address,
    resumed: bool,
    counters: Box<[u32]>,
}

/// The branches that have been taken since the start of the episode.
#[derive(Debug, Clone)]
struct Footprints {
    taken: Box<[bool]>,
    /// In the order in which they were first taken.
    order: Vec<Branch>,
    /// A tick came near the limit of visits, which depends on the size of the whole program.
    strained: bool,
}

impl Footprints {
    #[inline(always)]
    fn note(&mut self, address: Address, second: bool) {
        let branch = 2 * address + u32::from(second);
        if !self.taken[branch as usize] {
            self.note_new(branch);
        }
    }

    #[cold]
    fn note_new(&mut self, branch: Branch) {
        self.taken[branch as usize] = true;
        self.order.push(branch);
    }
}

impl Runner {
    /// A runner at the root.
    pub fn new(program: &Program) -> Self {
        let branches = 2 * program.0.instructions.len();
        Self {
            program: program.clone(),
            position: Position {
                next: FINISH,
                resumed: false,
                counters: vec![0; program.0.slots].into(),
            },
            footprints: Footprints {
                taken: vec![false; branches].into(),
                order: Vec::with_capacity(branches),
                strained: false,
            },
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Goes back to the root.
    #[inline]
    pub fn reset(&mut self) {
        self.position.next = FINISH;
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

    /// All that the ticks since [`Runner::new`] have asked about the program. `None` if that does
    /// not tell the whole story: before the first tick, or after one that came close to spinning.
    pub fn trail<'a>(
        &'a self,
        explorer: &'a mut Explorer,
    ) -> Option<impl Iterator<Item = (Question, Answer)> + 'a> {
        let Footprints {
            order, strained, ..
        } = &self.footprints;
        (!strained && !order.is_empty()).then(|| explorer.retrace(&self.program, order))
    }

    /// A bit for each of the tree's [blocks](crate::Tree::blocks) in which an action or a request
    /// has been reached since [`Runner::new`]. Blocks past the 64th share the last bit.
    pub fn active_blocks(&self) -> u64 {
        let code = &*self.program.0;
        let reached = self
            .footprints
            .order
            .iter()
            .map(|&branch| target(code, branch));
        reached.fold(0, |blocks, address| blocks | code.deeds[address as usize])
    }

    /// Runs the tree until a leaf acts, and returns whether one did.
    ///
    /// A root that ends starts again at once, unless it was started in this tick. A tree that spins
    /// without acting is stopped, and starts the next tick at its root.
    #[inline(always)]
    pub fn tick(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        let stop = self.proceed(
            &mut { Tick::NEW },
            #[inline(always)]
            |call| Some(leaves.run(call)),
        );
        matches!(stop, Stop::Acted)
    }

    /// The address at which it goes on.
    #[inline]
    pub(crate) fn next(&self) -> Address {
        self.position.next
    }

    /// The call that it [waits](Stop::Waits) for.
    #[inline]
    pub(crate) fn next_call(&self) -> Call<'_> {
        Call {
            resumed: self.position.resumed,
            ..self.call_at(self.position.next)
        }
    }

    /// A fresh call of the leaf at `address`.
    #[inline]
    pub(crate) fn call_at(&self, address: Address) -> Call<'_> {
        let code = &*self.program.0;
        let Instruction::Leaf { leaf, args, .. } = code.instructions[address as usize] else {
            unreachable!("only leaves are called");
        };
        Call {
            code,
            address,
            leaf,
            args,
            resumed: false,
        }
    }

    /// Answers the call that it waits for with [`Status::Acted`], and returns the call's address.
    #[inline]
    pub(crate) fn accept_action(&mut self) -> Address {
        let address = self.position.next;
        self.footprints.note(address, false);
        self.position.next = target(&self.program.0, 2 * address);
        self.position.resumed = false;
        address
    }

    /// Goes on with a tick until it is over, or `run` has no answer.
    #[inline(always)]
    pub(crate) fn proceed(
        &mut self,
        tick: &mut Tick,
        mut run: impl FnMut(Call<'_>) -> Option<Status>,
    ) -> Stop<'_> {
        let (code, footprints) = (&*self.program.0, &mut self.footprints);
        let Position {
            next,
            resumed,
            counters,
        } = &mut self.position;
        let mut address = *next;
        loop {
            if tick.visits_left == 0 {
                if std::mem::replace(&mut tick.is_second_helping, true) {
                    break;
                }
                (tick.visits_left, footprints.strained) = (2 * code.instructions.len(), true);
            }
            tick.visits_left -= 1;
            address = match code.instructions[address as usize] {
                Instruction::Leaf {
                    leaf,
                    args,
                    on_success,
                    on_failure,
                } => {
                    let call = Call {
                        code,
                        address,
                        leaf,
                        args,
                        resumed: std::mem::take(resumed),
                    };
                    let Some(status) = run(call) else {
                        tick.visits_left += 1;
                        (*next, *resumed) = (address, call.resumed);
                        return Stop::Waits(call);
                    };
                    match status {
                        Status::Success => {
                            footprints.note(address, false);
                            on_success
                        }
                        Status::Failure => {
                            footprints.note(address, true);
                            on_failure
                        }
                        Status::Acted => {
                            footprints.note(address, false);
                            *next = on_success;
                            return Stop::Acted;
                        }
                        Status::Running => {
                            (*next, *resumed) = (address, true);
                            return Stop::Acted;
                        }
                    }
                }
                Instruction::LoopStart { slot, times, body } => {
                    footprints.note(address, false);
                    (counters[slot as usize], tick.has_counted) = (times, true);
                    body
                }
                Instruction::LoopStep { slot, body, done } => {
                    let left = &mut counters[slot as usize];
                    (*left, tick.has_counted) = (left.wrapping_sub(1), true);
                    footprints.note(address, *left == 0);
                    if *left == 0 { done } else { body }
                }
                Instruction::Finish if tick.started => break,
                Instruction::Finish => {
                    footprints.note(FINISH, false);
                    tick.started = true;
                    code.entry
                }
            };
        }
        *next = FINISH;
        Stop::Idle
    }
}
