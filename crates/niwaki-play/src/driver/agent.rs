//! One tree in the middle of an episode.

use std::ops::Range;

use niwaki_bt::{Call, Memory, Program, Runner, Sense, Status, TickState};
use niwaki_sight::View;

use super::batch::Batch;
use super::surroundings::Surroundings;
use crate::episode::Visit;
use crate::interface::{Interface, Move};
use crate::support::Error;

/// A tree in the middle of an episode.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(super) runner: Runner,
    pub(super) side: usize,
    pub(super) has_had_a_turn: bool,
    pub(super) lasting: Lasting,
    /// The leaves that an [adviser](crate::Adviser) lets fail in this tick.
    pub(super) barred_nodes: Option<[Range<usize>; 2]>,
    program: Program,
    memory: Memory,
    /// What it knows of the world, if it plays in a loop of the caller's.
    views: Vec<View>,
}

/// The last action that had more to do.
#[derive(Clone, Debug, Default)]
pub(super) struct Lasting {
    action: Move,
    /// Whether the game still takes it to be under way.
    is_running: bool,
    /// Whether it has been halted in this tick.
    pub is_halted: bool,
}

impl Agent {
    /// One at the root, whose chance follows from `seed`.
    pub fn new(program: &Program, seed: i64) -> Self {
        Self {
            runner: Runner::with_seed(program, seed),
            side: 0,
            has_had_a_turn: false,
            lasting: Lasting::default(),
            barred_nodes: None,
            program: program.clone(),
            memory: Memory::default(),
            views: Vec::new(),
        }
    }

    /// Ticks once in a loop of the caller's, on slot 0 of a game whose [`Batch::act`] answers at once.
    /// Returns the action to take, which may be the idle one.
    pub fn choose(&mut self, interface: &Interface, batch: &mut impl Batch) -> Result<Move, Error> {
        let (interface, mut chosen) = (Some(interface), Move::default());
        let mut views = std::mem::take(&mut self.views);
        let game = &mut Surroundings::new(interface, batch, 0, &mut views, 0);
        let state = game
            .look(0, false)
            .and_then(|()| self.tick(game, &mut chosen, None, None));
        self.views = views;
        Ok(match state? {
            TickState::Acted => chosen,
            _ => Move::idle(interface),
        })
    }

    /// Runs the tree up to its next action, and leaves that in `chosen`. `status` is that of the action
    /// which it was waiting for.
    #[inline]
    pub(super) fn tick<B: Batch>(
        &mut self,
        game: &mut Surroundings<B>,
        chosen: &mut Move,
        mut status: Option<Status>,
        mut visits: Option<&mut Vec<Visit>>,
    ) -> Result<TickState, Error> {
        let (lasting, mut fault, mut last) = (&mut self.lasting, None, Status::Failure);
        lasting.is_halted = false;
        if status.is_none() {
            let scene = game.scene.take();
            self.memory
                .update(&self.program, |sense| game.sense(sense, &Memory::default()))?;
            game.scene = scene;
        }
        let state = self.runner.poll(|call| {
            if let Some(barred) = &self.barred_nodes
                && barred.iter().any(|it| it.contains(&call.node()))
                && !call.resumed()
            {
                // The action was not tried, but a trace has to show that the root has started.
                if let Some(visits) = visits.as_mut().filter(|_| call.is_first()) {
                    visits.push(Visit::new(call, Status::Success));
                }
                return Some(Status::Failure);
            }
            last = match status.take() {
                Some(status) => status,
                None => run_leaf(call, game, chosen, lasting, &self.memory)
                    .map_err(|error| fault = Some(error))
                    .ok()??,
            };
            if let Some(visits) = &mut visits {
                visits.push(Visit::new(call, last));
            }
            Some(last)
        });
        fault.map_or(Ok(()), Err)?;
        if state != TickState::Waiting {
            lasting.halt(game)?;
        }
        if state == TickState::Acted {
            lasting.note(chosen, last);
        }
        Ok(state)
    }

    /// Offers the game an action that a teacher has chosen. See [`Batch::act`].
    pub(super) fn follow<B: Batch>(
        &mut self,
        game: &mut Surroundings<B>,
        chosen: &mut Move,
    ) -> Result<Option<Status>, Error> {
        let lasting = &mut self.lasting;
        if lasting.is_running && lasting.action.action == chosen.action {
            lasting.resume(chosen);
        }
        lasting.halt(game)?;
        game.batch.act(game.slot, chosen, None)
    }
}

impl Lasting {
    /// Remembers an action that has been taken, if it has more to do.
    #[inline]
    pub fn note(&mut self, taken: &Move, status: Status) {
        if status == Status::Running {
            self.action.repeat(taken);
            (self.action.elapsed, self.is_running) = (taken.elapsed, true);
        }
    }

    fn resume(&mut self, chosen: &mut Move) {
        chosen.elapsed = self.action.elapsed + 1;
        chosen.is_resumed = std::mem::take(&mut self.is_running);
    }

    #[inline]
    fn halt<B: Batch>(&mut self, game: &mut Surroundings<B>) -> Result<(), Error> {
        if std::mem::take(&mut self.is_running) {
            self.is_halted = true;
            if game.leads {
                game.batch.halt(game.slot, self.action.action)?;
            }
        }
        Ok(())
    }
}

/// The status of a leaf, unless it is an action that the game has to try first.
#[inline]
fn run_leaf<B: Batch>(
    call: Call<'_>,
    game: &mut Surroundings<B>,
    chosen: &mut Move,
    lasting: &mut Lasting,
    memory: &Memory,
) -> Result<Option<Status>, Error> {
    let Some(interface) = game.interface else {
        chosen.action = call.leaf();
        return game.batch.act(game.slot, chosen, Some(call));
    };
    let read = |sense: Sense| game.sense(sense, memory);
    if let Some(holds) = interface.resolve(call, read, &mut chosen.numbers)? {
        return Ok(Some(holds.into()));
    }
    if call.resumed() && interface.repeats_arguments(call.leaf()) {
        chosen.repeat(&lasting.action);
    } else if !game.prepare(interface, call.leaf(), chosen)? {
        return Ok(Some(Status::Failure));
    }
    if call.resumed() {
        lasting.resume(chosen);
    } else if lasting.action.action == chosen.action || !interface.can_fail(chosen.action) {
        // After another action that fails, the tree may still come back to the running one.
        lasting.halt(game)?;
    }
    game.batch.act(game.slot, chosen, Some(call))
}
