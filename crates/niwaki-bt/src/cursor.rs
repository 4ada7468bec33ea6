//! The interpreter: steps through a program's instructions, and can stop before any leaf.

use crate::program::{Address, FINISH, Instruction};
use crate::trail::{Branch, target};
use crate::{Call, Leaves, Position, Program, Status};

/// A tick may visit this many instructions, and two more for each that the program has, before it is
/// taken to be spinning.
const SPARE_VISITS: usize = 256;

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

/// The branches that have been taken since the start of the episode.
#[derive(Debug, Clone)]
pub(crate) struct Footprints {
    pub taken: Box<[bool]>,
    /// In the order in which they were first taken.
    pub order: Vec<Branch>,
    /// A tick came near the limit of visits, which depends on the size of the whole program.
    pub strained: bool,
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

/// The parts of a [`Runner`](crate::Runner), borrowed one by one so that calls can outlive a step.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    pub program: &'a Program,
    pub position: &'a mut Position,
    pub footprints: &'a mut Footprints,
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
        let (code, address) = (&*self.program.0, self.position.next);
        let Instruction::Leaf { leaf, args, .. } = code.instructions[address as usize] else {
            unreachable!("a cursor waits only at a leaf");
        };
        Call {
            code,
            address,
            leaf,
            args,
            resumed: self.position.resumed,
        }
    }

    /// Answers the call that it waits for with [`Status::Acted`].
    #[inline]
    pub fn accept_action(&mut self) {
        let address = self.position.next;
        self.footprints.note(address, false);
        self.position.next = target(&self.program.0, 2 * address);
        self.position.resumed = false;
    }

    /// Goes on with a tick until it is over, or `run` has no answer.
    #[inline(always)]
    pub fn proceed(
        &mut self,
        tick: &mut Tick,
        mut run: impl FnMut(Call<'a>) -> Option<Status>,
    ) -> Stop<'a> {
        let (code, footprints) = (&*self.program.0, &mut *self.footprints);
        let Position {
            next,
            resumed,
            counters,
        } = &mut *self.position;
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
