//! The interpreter: steps through a program's instructions, and can stop before any leaf.

use crate::program::{Address, Code, Door, FINISH, Instruction};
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
}

/// Why a runner has stopped.
pub(crate) enum Stop<'a> {
    Acted,
    /// The tick is over, and no leaf has acted.
    Idle,
    /// The tick goes on once this call is answered.
    Waits(Call<'a>),
}

/// The branches that have been taken since the start of the episode.
#[derive(Debug, Clone)]
pub(crate) struct Coverage {
    pub taken: Box<[bool]>,
    /// In the order in which they were first taken.
    pub order: Vec<Branch>,
    /// A tick came near the limit of visits, which depends on the size of the whole program.
    pub near_limit: bool,
}

impl Coverage {
    #[inline(always)]
    fn record(&mut self, address: Address, second: bool) {
        let branch = 2 * address + u32::from(second);
        if !self.taken[branch as usize] {
            self.record_new(branch);
        }
    }

    #[cold]
    fn record_new(&mut self, branch: Branch) {
        self.taken[branch as usize] = true;
        self.order.push(branch);
    }
}

/// The parts of a [`Runner`](crate::Runner), borrowed one by one so that calls can outlive a step.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    pub program: &'a Program,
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
        let (code, address) = (&*self.program.code, self.position.next);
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
        let address = self.position.next;
        self.coverage.record(address, false);
        self.position.next = target(&self.program.code, 2 * address);
        self.position.resumed = false;
    }

    /// Goes on with a tick until it is over, or `run` has no answer.
    #[inline(always)]
    pub fn proceed(
        &mut self,
        tick: &mut Tick,
        mut run: impl FnMut(Call<'a>) -> Option<Status>,
    ) -> Stop<'a> {
        let (code, coverage) = (&*self.program.code, &mut *self.coverage);
        let Position {
            next,
            resumed,
            counters,
        } = &mut *self.position;
        let (mut address, mut is_first) = (*next, false);
        loop {
            if tick.visits_left == 0 {
                if std::mem::replace(&mut tick.is_extended, true) {
                    break;
                }
                (tick.visits_left, coverage.near_limit) = (visit_limit(code) - SPARE_VISITS, true);
            }
            tick.visits_left -= 1;
            address = match code.instructions[address as usize] {
                Instruction::Leaf {
                    leaf,
                    args,
                    on_success,
                    on_failure,
                    is_watched,
                } => {
                    let call = Call {
                        code,
                        address,
                        leaf,
                        args,
                        resumed: std::mem::take(resumed),
                        is_first: std::mem::take(&mut is_first),
                    };
                    let Some(status) = run(call) else {
                        tick.visits_left += 1;
                        (*next, *resumed) = (address, call.resumed);
                        return Stop::Waits(call);
                    };
                    match status {
                        Status::Success => {
                            coverage.record(address, false);
                            on_success
                        }
                        Status::Failure => {
                            coverage.record(address, true);
                            on_failure
                        }
                        Status::Acted => {
                            coverage.record(address, false);
                            *next = on_success;
                            return Stop::Acted;
                        }
                        Status::Running if is_watched => {
                            coverage.record(address, false);
                            (*next, *resumed) = (on_success, true);
                            return Stop::Acted;
                        }
                        Status::Running => {
                            (*next, *resumed) = (address, true);
                            return Stop::Acted;
                        }
                    }
                }
                Instruction::LoopStart { slot, times, body } => {
                    coverage.record(address, false);
                    (counters[slot as usize], tick.has_counted) = (times, true);
                    body
                }
                Instruction::LoopStep { slot, body, done } => {
                    let left = &mut counters[slot as usize];
                    (*left, tick.has_counted) = (left.wrapping_sub(1), true);
                    coverage.record(address, *left == 0);
                    if *left == 0 { done } else { body }
                }
                Instruction::Pause { .. }
                | Instruction::Retest { .. }
                | Instruction::Gate { .. }
                | Instruction::Resume { .. } => {
                    let opens_tick = tick.visits_left == SPARE_VISITS - 1 && !tick.is_extended;
                    let mut retest = tick.retest;
                    let branch = retest.step(code, address, opens_tick, resumed);
                    tick.retest = retest;
                    coverage.record(branch / 2, branch % 2 == 1);
                    target(code, branch)
                }
                Instruction::Finish if tick.started => break,
                Instruction::Finish => {
                    coverage.record(FINISH, false);
                    (tick.started, is_first) = (true, true);
                    code.entry
                }
            };
        }
        (*next, *resumed) = (FINISH, false);
        Stop::Idle
    }
}
