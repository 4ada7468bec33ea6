//! The interpreter: steps through a program's instructions, and can stop before any leaf.

use crate::coverage::Coverage;
use crate::program::{Address, Code, Door, FINISH, Hint, Instruction, Jump};
use crate::trail::{Branch, target};
use crate::{Call, Leaves, Position, Program, Status};

/// A tick may visit this many instructions, and two more for each that the program has, before it is
/// taken to be spinning.
const SPARE_VISITS: usize = 256;

/// How many instructions a tick may visit.
#[inline(always)]
pub(crate) fn visit_limit(code: &Code) -> usize {
    SPARE_VISITS + 2 * code.instructions.len()
}

/// How far a tick has come.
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

/// The way back to a watched leaf.
#[derive(Debug, Clone, Copy)]
struct Retest {
    /// The gate that ends the retest under way, if one is.
    goal: Door,
    /// The instruction that began it.
    origin: Address,
    /// Whether the leaf is running, and has not just acted.
    is_running: bool,
}

impl Retest {
    /// Does an instruction of a reactive node, and returns the branch that it takes.
    #[inline(never)]
    fn step(
        &mut self,
        code: &Code,
        address: Address,
        is_first: bool,
        resumed: &mut bool,
    ) -> Branch {
        let is_second = match code.instructions[address as usize] {
            Instruction::Pause { .. } => {
                self.is_running |= std::mem::take(resumed);
                is_first
            }
            Instruction::Retest { goal, .. } => {
                (self.goal, self.origin) = (goal, address);
                false
            }
            Instruction::Gate { door, .. } if door == self.goal => {
                self.goal = Door::NONE;
                return 2 * self.origin + 1;
            }
            Instruction::Gate { door, .. } => {
                // A node starts afresh, so the tick has left any that was retested at its depth.
                if door.child == 0 && door.depth <= self.goal.depth {
                    self.goal = Door::NONE;
                }
                false
            }
            Instruction::Resume { .. } => {
                *resumed = self.is_running;
                *resumed
            }
            _ => unreachable!("the cursor does the others"),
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
            goal: Door::NONE,
            origin: FINISH,
            is_running: false,
        },
    };

    /// One that has only gone round a loop.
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

/// What answers a cursor's leaves.
pub(crate) trait Oracle<'a> {
    /// Whether the leaf at a jump's [place](Jump::place) fails, if that is known without a call.
    #[inline(always)]
    fn fails(&mut self, _place: u32) -> Option<bool> {
        None
    }

    /// `None` makes the cursor wait.
    fn call(&mut self, call: Call<'a>) -> Option<Status>;
}

/// Runs every leaf.
struct Direct<'l, L: ?Sized>(&'l mut L);

impl<'a, L: Leaves + ?Sized> Oracle<'a> for Direct<'_, L> {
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
pub(crate) struct Cursor<'a> {
    pub program: &'a Program,
    /// The program's, one step nearer.
    pub code: &'a Code,
    pub position: &'a mut Position,
    pub coverage: &'a mut Coverage,
}

impl<'a> Cursor<'a> {
    /// A whole tick. Returns whether a leaf acted.
    #[inline(always)]
    pub fn tick(&mut self, leaves: &mut (impl Leaves + ?Sized)) -> bool {
        let stop = self.proceed(&mut { Tick::NEW }, &mut Direct(leaves));
        matches!(stop, Stop::Acted)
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
            _ => unreachable!("a cursor waits only at a leaf"),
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

    /// If the action that it waits for is all the body of a loop that has another round, accepts the
    /// action and counts all the rounds left, which leaves it waiting as it was. Returns how many
    /// of them come after this tick's.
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

    /// Takes back `rounds` that [`Cursor::repeat_action`] has counted ahead.
    pub fn uncount(&mut self, rounds: u32) {
        let step = target(self.code, 2 * self.position.next.address());
        if let Instruction::LoopStep { slot, .. } = self.code.instructions[step as usize] {
            self.position.counters[slot as usize] += rounds;
        }
    }

    /// Goes on with a tick until it is over, or the oracle has no answer.
    #[inline(always)]
    pub fn proceed(&mut self, tick: &mut Tick, oracle: &mut impl Oracle<'a>) -> Stop<'a> {
        let (code, coverage) = (self.code, &mut *self.coverage);
        let Position {
            next,
            resumed,
            counters,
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
            if let Some(fails) = oracle.fails(jump.place()) {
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
                    Instruction::LoopStart { slot, times, .. } => {
                        jump = coverage.take(start_loop(slot, times));
                        continue;
                    }
                    Instruction::LoopStep { slot, .. } => {
                        jump = coverage.take(tick.count(&mut counters[slot as usize], address));
                        continue;
                    }
                    Instruction::Finish => unreachable!("it has a hint"),
                    Instruction::Pause { .. }
                    | Instruction::Retest { .. }
                    | Instruction::Gate { .. }
                    | Instruction::Resume { .. } => {
                        let opens_tick = tick.visits_left == SPARE_VISITS - 1 && !tick.is_extended;
                        // Copies are lent, so that the others' turns keep both in registers.
                        let mut lent = (tick.retest, is_resumed);
                        let branch = lent.0.step(code, address, opens_tick, &mut lent.1);
                        (tick.retest, is_resumed) = lent;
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
            let status = oracle.call(call);
            if let Some(Status::Success | Status::Failure) = status {
                jump = coverage.take(2 * address + u32::from(status == Some(Status::Failure)));
                continue;
            }
            std::hint::cold_path();
            match status {
                Some(Status::Running) if !code.instructions[address as usize].is_watched() => {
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
