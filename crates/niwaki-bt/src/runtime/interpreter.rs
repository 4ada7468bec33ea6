//! Steps through a program's instructions.
//!
//! One loop, [`Interpreter::proceed`], serves a lone runner and a lockstep group. They differ in their
//! [`LeafCaller`], which may suspend the tick before any leaf.

use crate::runtime::coverage::Coverage;
use crate::runtime::program::{Address, Code, FINISH, Hint, Instruction, Jump, ReactiveChild};
use crate::runtime::state::{NodeState, Operation};
use crate::runtime::trace::{Branch, target};
use crate::runtime::{Call, Leaves, Position, Program, Status};

/// A tick may visit this many instructions, and two more for each that the program has, before it is
/// taken to be spinning.
const SPARE_VISITS: usize = 256;

/// How many instructions a tick may visit.
#[inline(always)]
pub(crate) fn visit_limit(code: &Code) -> usize {
    SPARE_VISITS + 2 * (code.instructions.len() - code.marks)
}

/// The state that lasts for one tick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tick {
    /// Whether the root was started in it.
    started: bool,
    visits_left: usize,
    /// Whether the spare visits are used up, and those that depend on the program's size were added.
    is_extended: bool,
    /// Whether a loop's counter was touched in it.
    pub has_counted: bool,
    retest: Retest,
}

/// The state of a tick's return to an interruptible leaf. The compiler's documentation explains the
/// scheme.
#[derive(Debug, Clone, Copy)]
struct Retest {
    /// The child whose `EnterChild` ends the retest under way, if one is.
    goal: ReactiveChild,
    /// The instruction that began it.
    origin: Address,
    /// Whether the leaf is running, and has not just acted.
    is_running: bool,
}

impl Retest {
    /// Executes an instruction of a reactive node, and returns the branch that it takes.
    #[inline(never)]
    fn step(
        &mut self,
        code: &Code,
        address: Address,
        is_first: bool,
        resumed: &mut bool,
    ) -> Branch {
        let is_second = match code.instructions[address as usize] {
            Instruction::Pause => {
                self.is_running |= std::mem::take(resumed);
                is_first
            }
            Instruction::Retest { goal } => {
                (self.goal, self.origin) = (goal, address);
                false
            }
            Instruction::EnterChild { child } if child == self.goal => {
                self.goal = ReactiveChild::NONE;
                return 2 * self.origin + 1;
            }
            Instruction::EnterChild { child } => {
                // A node starts afresh, so the tick has left any that was retested at its depth.
                if child.index == 0 && child.depth <= self.goal.depth {
                    self.goal = ReactiveChild::NONE;
                }
                false
            }
            Instruction::Resume => {
                *resumed = self.is_running;
                *resumed
            }
            _ => unreachable!("`proceed` executes the other instructions"),
        };
        2 * address + u32::from(is_second)
    }
}

impl Tick {
    pub const NEW: Tick = Tick {
        started: false,
        visits_left: SPARE_VISITS,
        is_extended: false,
        has_counted: false,
        retest: Retest {
            goal: ReactiveChild::NONE,
            origin: FINISH,
            is_running: false,
        },
    };

    /// A tick that has done nothing but start a loop's next round.
    pub const REPEATED: Tick = Tick {
        visits_left: SPARE_VISITS - 1,
        has_counted: true,
        ..Tick::NEW
    };

    /// Counts a round of the loop that steps at `address`, and returns the branch that it takes.
    #[inline(always)]
    fn count(&mut self, left: &mut u32, address: Address) -> Branch {
        (*left, self.has_counted) = (left.wrapping_sub(1), true);
        2 * address + u32::from(*left == 0)
    }
}

/// Gives the interpreter the results of leaves.
pub(crate) trait LeafCaller<'a> {
    /// Whether the leaf with these [hint bits](Jump::hint_bits) fails, if that is known without a
    /// call.
    #[inline(always)]
    fn fails(&mut self, _hint_bits: u32) -> Option<bool> {
        None
    }

    /// Runs a leaf, or returns `None` to suspend the tick before it.
    fn call(&mut self, call: Call<'a>) -> Option<Status>;

    /// Hears that the operation of a node has been executed, and whether it took its second way.
    #[inline(always)]
    fn note(&mut self, _node: u32, _operation: Operation, _is_second: bool, _state: &NodeState) {}
}

/// Runs every leaf.
struct DirectCaller<'l, L: ?Sized>(&'l mut L);

impl<'a, L: Leaves + ?Sized> LeafCaller<'a> for DirectCaller<'_, L> {
    #[inline(always)]
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        Some(self.0.run(call))
    }
}

/// Why a runner has stopped.
pub(crate) enum Stop<'a> {
    Acted,
    /// The tick is over, and no leaf has acted.
    Idle,
    /// The tick goes on once this call is answered.
    Waits(Call<'a>),
}

/// The parts of a [`Runner`](crate::Runner), borrowed one by one so that calls can outlive a step.
#[derive(Debug)]
pub(crate) struct Interpreter<'a> {
    pub program: &'a Program,
    /// The program's code, kept here to save a pointer chase.
    pub code: &'a Code,
    pub position: &'a mut Position,
    pub coverage: &'a mut Coverage,
}

impl<'a> Interpreter<'a> {
    /// A whole tick. Returns whether a leaf acted.
    #[inline(always)]
    pub fn tick(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        let tick = &mut self.begin_tick();
        let stop = self.proceed(tick, &mut DirectCaller(leaves));
        matches!(stop, Stop::Acted)
    }

    /// Advances the clock of the timers, and returns the state of a new tick.
    #[inline(always)]
    pub fn begin_tick(&mut self) -> Tick {
        if let Some(state) = &mut self.position.state {
            state.now += 1;
        }
        Tick::NEW
    }

    /// The call that it [waits](Stop::Waits) for.
    #[inline]
    pub fn next_call(&self) -> Call<'a> {
        let (code, address) = (self.code, self.position.next.address());
        let (leaf, args) = match (
            self.position.next.hint(),
            &code.instructions[address as usize],
        ) {
            (Hint::Leaf(leaf), _) => (leaf, 0),
            (_, &Instruction::Leaf { leaf, args, .. }) => (leaf, args),
            _ => unreachable!("a tick is suspended only at a leaf"),
        };
        Call {
            code,
            address,
            leaf,
            args,
            resumed: self.position.resumed,
            is_first: false,
        }
    }

    /// Answers the call that it waits for with [`Status::Acted`].
    #[inline]
    pub fn accept_action(&mut self) {
        self.position.next = self.coverage.take(2 * self.position.next.address());
        self.position.resumed = false;
    }

    /// A shortcut for `loop N { Action }`. If the pending action is the whole body of a loop that
    /// has another round, accepts the action and counts all remaining rounds at once, so that the
    /// same call stays pending. Returns how many rounds come after this tick's.
    #[inline(always)]
    pub fn repeat_action(&mut self) -> Option<u32> {
        let action = self.position.next;
        let step = self.coverage.take(2 * action.address());
        let Hint::LoopStep { slot } = step.hint() else {
            return None;
        };
        let left = &mut self.position.counters[slot as usize];
        // With a round left, the loop goes to its body either way.
        if *left <= 1 || self.position.resumed || self.coverage.take(2 * step.address()) != action {
            return None;
        }
        Some(std::mem::replace(left, 1) - 2)
    }

    /// Takes back `rounds` that [`Interpreter::repeat_action`] has counted ahead.
    pub fn uncount(&mut self, rounds: u32) {
        let step = target(self.code, 2 * self.position.next.address());
        if let Instruction::LoopStep { slot } = self.code.instructions[step as usize] {
            self.position.counters[slot as usize] += rounds;
        }
    }

    /// Goes on with a tick until it is over, or `caller` suspends it.
    #[inline(always)]
    pub fn proceed(&mut self, tick: &mut Tick, caller: &mut impl LeafCaller<'a>) -> Stop<'a> {
        let (code, coverage) = (self.code, &mut *self.coverage);
        let Position {
            next,
            resumed,
            counters,
            state,
        } = &mut *self.position;
        let (mut jump, mut is_first, mut is_resumed) = (*next, false, std::mem::take(resumed));
        loop {
            if tick.visits_left == 0 {
                std::hint::cold_path();
                if std::mem::replace(&mut tick.is_extended, true) {
                    break;
                }
                (tick.visits_left, coverage.near_limit) = (visit_limit(code) - SPARE_VISITS, true);
            }
            tick.visits_left -= 1;
            let address = jump.address();
            if let Some(fails) = caller.fails(jump.hint_bits()) {
                // As a branch, this lets the processor run ahead to the next leaf.
                jump = if fails {
                    coverage.take(2 * address + 1)
                } else {
                    std::hint::cold_path();
                    coverage.take(2 * address)
                };
                is_first = false;
                continue;
            }
            let mut start_loop = |slot: u32, times| {
                (counters[slot as usize], tick.has_counted) = (times, true);
                2 * address
            };
            let (leaf, args) = match jump.hint() {
                Hint::Leaf(leaf) => (leaf, 0),
                Hint::LoopStart { slot } => {
                    jump = coverage.take(start_loop(slot, coverage.times(address)));
                    continue;
                }
                Hint::LoopStep { slot } => {
                    jump = coverage.take(tick.count(&mut counters[slot as usize], address));
                    continue;
                }
                Hint::Finish if tick.started => break,
                Hint::Finish => {
                    (tick.started, is_first) = (true, true);
                    jump = coverage.take(2 * FINISH);
                    continue;
                }
                Hint::None => match code.instructions[address as usize] {
                    Instruction::Leaf { leaf, args, .. } => (leaf, args),
                    Instruction::LoopStart { slot, times } => {
                        jump = coverage.take(start_loop(slot, times));
                        continue;
                    }
                    Instruction::LoopStep { slot } => {
                        jump = coverage.take(tick.count(&mut counters[slot as usize], address));
                        continue;
                    }
                    Instruction::Stateful { operation } => {
                        let operation = code.operations[operation as usize];
                        // Neither a mark nor finding a random selector's child is a sign of spinning.
                        tick.visits_left += usize::from(matches!(
                            operation,
                            Operation::IsChild { .. } | Operation::Mark(_)
                        ));
                        let is_second = state.as_mut().is_some_and(|it| {
                            let is_second = it.execute(operation, counters);
                            caller.note(code.origins[address as usize], operation, is_second, it);
                            is_second
                        });
                        jump = coverage.take(2 * address + u32::from(is_second));
                        continue;
                    }
                    Instruction::Finish => unreachable!("it has a hint"),
                    Instruction::Pause
                    | Instruction::Retest { .. }
                    | Instruction::EnterChild { .. }
                    | Instruction::Resume => {
                        let opens_tick = tick.visits_left == SPARE_VISITS - 1 && !tick.is_extended;
                        // `step` gets copies, so that the other instructions keep both in
                        // registers.
                        let mut copies = (tick.retest, is_resumed);
                        let branch = copies.0.step(code, address, opens_tick, &mut copies.1);
                        (tick.retest, is_resumed) = copies;
                        jump = coverage.take(branch);
                        continue;
                    }
                },
            };
            let call = Call {
                code,
                address,
                leaf,
                args,
                resumed: std::mem::take(&mut is_resumed),
                is_first: std::mem::take(&mut is_first),
            };
            let status = caller.call(call);
            if let Some(Status::Success | Status::Failure) = status {
                jump = coverage.take(2 * address + u32::from(status == Some(Status::Failure)));
                continue;
            }
            std::hint::cold_path();
            match status {
                Some(Status::Running)
                    if !code.instructions[address as usize].is_interruptible() =>
                {
                    (*next, *resumed) = (jump.without_hint(), true);
                    return Stop::Acted;
                }
                Some(status) => {
                    *next = coverage.take(2 * address);
                    *resumed = status == Status::Running;
                    return Stop::Acted;
                }
                None => {
                    tick.visits_left += 1;
                    (*next, *resumed) = (jump, call.resumed);
                    return Stop::Waits(call);
                }
            }
        }
        *next = Jump::FINISH;
        Stop::Idle
    }
}
