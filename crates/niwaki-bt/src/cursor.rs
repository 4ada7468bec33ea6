//! The interpreter: steps through a program's instructions, and can stop before any leaf.

use crate::coverage::{Coverage, Jump};
use crate::program::{Address, Code, Door, FINISH, Instruction};
use crate::trail::Branch;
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
        let stop = self.proceed(
            &mut { Tick::NEW },
            #[inline(always)]
            |call| Some(leaves.run(call)),
        );
        matches!(stop, Stop::Acted)
    }

    /// The call that it [waits](Stop::Waits) for.
    #[inline]
    pub fn next_call(&self) -> Call<'a> {
        let (code, address) = (self.code, self.position.next);
        let Instruction::Leaf { leaf, args, .. } = code.instructions[address as usize] else {
            unreachable!("a cursor waits only at a leaf");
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
        let jump = self.coverage.take(self.code, 2 * self.position.next);
        self.position.next = jump.address();
        self.position.resumed = false;
    }

    /// If the action that it waits for is all the body of a loop that has another round, accepts the
    /// action and counts that round, which leaves it waiting as it was.
    #[inline(always)]
    pub fn repeat_action(&mut self) -> Option<Tick> {
        let address = self.position.next;
        let step = self.coverage.take(self.code, 2 * address).address();
        let Instruction::LoopStep { slot, body, .. } = self.code.instructions[step as usize] else {
            return None;
        };
        let left = &mut self.position.counters[slot as usize];
        if body != address || *left <= 1 || self.position.resumed {
            return None;
        }
        *left -= 1;
        self.coverage.take(self.code, 2 * step);
        Some(Tick {
            visits_left: SPARE_VISITS - 1,
            has_counted: true,
            ..Tick::NEW
        })
    }

    /// Goes on with a tick until it is over, or `run` has no answer.
    #[inline(always)]
    pub fn proceed(
        &mut self,
        tick: &mut Tick,
        mut run: impl FnMut(Call<'a>) -> Option<Status>,
    ) -> Stop<'a> {
        let (code, coverage) = (self.code, &mut *self.coverage);
        let Position {
            next,
            resumed,
            counters,
        } = &mut *self.position;
        let (mut jump, mut is_first, mut is_resumed) =
            (Jump::to(*next), false, std::mem::take(resumed));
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
            let (leaf, args) = match jump.plain_leaf() {
                Some(leaf) => (leaf, 0),
                None => match code.instructions[address as usize] {
                    Instruction::Leaf { leaf, args, .. } => (leaf, args),
                    Instruction::LoopStart { slot, times, .. } => {
                        (counters[slot as usize], tick.has_counted) = (times, true);
                        jump = coverage.take(code, 2 * address);
                        continue;
                    }
                    Instruction::LoopStep { slot, .. } => {
                        let left = &mut counters[slot as usize];
                        (*left, tick.has_counted) = (left.wrapping_sub(1), true);
                        jump = coverage.take(code, 2 * address + u32::from(*left == 0));
                        continue;
                    }
                    Instruction::Finish if tick.started => break,
                    Instruction::Finish => {
                        (tick.started, is_first) = (true, true);
                        jump = coverage.take(code, 2 * FINISH);
                        continue;
                    }
                    Instruction::Pause { .. }
                    | Instruction::Retest { .. }
                    | Instruction::Gate { .. }
                    | Instruction::Resume { .. } => {
                        let opens_tick = tick.visits_left == SPARE_VISITS - 1 && !tick.is_extended;
                        // Copies are lent, so that the others' turns keep both in registers.
                        let mut lent = (tick.retest, is_resumed);
                        let branch = lent.0.step(code, address, opens_tick, &mut lent.1);
                        (tick.retest, is_resumed) = lent;
                        jump = coverage.take(code, branch);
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
            let status = run(call);
            if let Some(Status::Success | Status::Failure) = status {
                jump = coverage.take(
                    code,
                    2 * address + u32::from(status == Some(Status::Failure)),
                );
                continue;
            }
            std::hint::cold_path();
            match status {
                Some(Status::Running) if !code.instructions[address as usize].is_watched() => {
                    (*next, *resumed) = (address, true);
                    return Stop::Acted;
                }
                Some(status) => {
                    *next = coverage.take(code, 2 * address).address();
                    *resumed = status == Status::Running;
                    return Stop::Acted;
                }
                None => {
                    tick.visits_left += 1;
                    (*next, *resumed) = (address, call.resumed);
                    return Stop::Waits(call);
                }
            }
        }
        *next = FINISH;
        Stop::Idle
    }
}
