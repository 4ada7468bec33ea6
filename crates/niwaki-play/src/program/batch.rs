//! One copy of the program as a [`Batch`]: a line of messages for each step, and a line of answers.

use std::io::Write;

use niwaki_bt::{Call, Status};
use niwaki_sight::View;

use super::answer::{self, Answer, Scalar, parse};
use super::greeting::Greeting;
use super::process::Process;
use super::state::GameState;
use crate::driver::{Batch, Request, Slot};
use crate::episode::{Frame, Outcome, Trace};
use crate::interface::Move;
use crate::support::Error;

/// Its faults are [`Error::Setup`]s that hold the rest of a sentence which begins with "the game".
pub(super) struct Messages<'a> {
    pub greeting: &'a Greeting,
    pub process: &'a mut Process,
    pub states: Vec<GameState<'a>>,
    /// Whether pictures are wanted.
    pub is_watched: bool,
}

impl Batch for Messages<'_> {
    fn slots(&self) -> usize {
        self.states.len()
    }

    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error> {
        self.exchange(slots).map_err(Error::Setup)
    }

    #[inline]
    fn measure(&mut self, slot: usize, measure: usize) -> Result<f64, Error> {
        Ok(self.states[slot].measures[measure])
    }

    fn show(&mut self, slot: usize, view: &mut View) -> Result<(), Error> {
        view.look(&self.states[slot].sighting)
            .map_err(|fault| Error::Setup(self.process.blame(&fault)))
    }

    fn allows(&self, slot: usize, action: &Move) -> bool {
        self.states[slot].allows(action)
    }

    fn act(&mut self, _: usize, _: &mut Move, _: Option<Call>) -> Result<Option<Status>, Error> {
        Ok(None)
    }

    fn halt(&mut self, slot: usize, action: usize) -> Result<(), Error> {
        self.states[slot].halted = Some(action);
        Ok(())
    }

    fn outcome(&self, slot: usize) -> Outcome {
        self.states[slot].outcome()
    }

    fn frame(&mut self, slot: usize) -> Result<Option<Frame>, Error> {
        Ok(self.states[slot].frame.clone())
    }

    fn label(&self, slot: usize, trace: &mut Trace) {
        trace.name_agents(
            self.states[slot]
                .participants
                .iter()
                .map(|it| (it.name(), it.side)),
        );
        trace.ending.clone_from(&self.states[slot].ending);
    }
}

impl Messages<'_> {
    fn exchange(&mut self, slots: &mut [Slot]) -> Result<(), String> {
        let (greeting, states, is_watched) = (self.greeting, &mut self.states, self.is_watched);
        let (is_batched, seed) = (greeting.slots > 1, slots[0].episode.seed);
        let of_line = |fault: String| match is_batched {
            true => fault,
            false => format!("(seed {seed}) {fault}"),
        };
        let write = |out: &mut Vec<u8>| {
            out.extend_from_slice(if is_batched { b"{\"batch\":[" } else { b"" });
            for (place, slot) in slots.iter().enumerate() {
                out.extend_from_slice(if place > 0 { b",{" } else { b"{" });
                if is_batched {
                    out.extend_from_slice(b"\"slot\":");
                    let _ = serde_json::to_writer(&mut *out, &slot.index);
                    out.push(b',');
                }
                match slot.request {
                    Request::Reset => {
                        states[slot.index] = GameState::new(greeting);
                        let watch = if is_watched { ",\"watch\":true" } else { "" };
                        let _ = write!(out, "\"reset\":{}{watch}", slot.episode.seed);
                    }
                    _ => write_action(
                        greeting,
                        &slot.action,
                        states[slot.index].halted.take(),
                        out,
                    ),
                }
                out.push(b'}');
            }
            out.extend_from_slice(if is_batched { b"]}" } else { b"" });
        };
        self.process.ask(write).map_err(of_line)?;
        let process = &*self.process;
        let answers = read_line(process.message(), slots.len(), is_batched);
        let answers = answers.map_err(|fault| of_line(process.blame(&fault)))?;
        for (slot, answer) in slots.iter_mut().zip(answers) {
            let named = answer.slot.as_ref();
            let received =
                match named.filter(|&it| is_batched && *it != Scalar::Number(slot.index as f64)) {
                    Some(other) => Err(format!(
                        "answered for the slot {other}; a batch is answered in its order"
                    )),
                    None => states[slot.index].update(answer, slot.request),
                };
            slot.answer = received.map_err(|fault| {
                let place = is_batched.then(|| format!(", slot {}", slot.index));
                let (seed, place) = (slot.episode.seed, place.unwrap_or_default());
                format!("(seed {seed}{place}) {}", process.blame(&fault))
            })?;
        }
        Ok(())
    }
}

fn write_action(greeting: &Greeting, chosen: &Move, halted: Option<usize>, out: &mut Vec<u8>) {
    let declared = &greeting.actions[chosen.action];
    out.extend_from_slice(b"\"action\":");
    out.extend_from_slice(declared.name.as_bytes());
    if !chosen.numbers.is_empty() {
        out.extend_from_slice(b",\"numbers\":");
        declared.write_numbers(chosen, out);
    }
    if chosen.is_resumed {
        out.extend_from_slice(b",\"resumed\":true");
    } else if let Some(halted) = halted {
        let _ = write!(out, ",\"halted\":{}", greeting.actions[halted].name);
    }
}

fn read_line(line: &[u8], count: usize, is_batched: bool) -> Result<Vec<Answer<'_>>, String> {
    if !is_batched {
        return Ok(vec![parse(line)?]);
    }
    match parse::<answer::Batch>(line)?.batch {
        Some(answers) if answers.len() == count => Ok(answers),
        Some(answers) => Err(format!(
            "answered a batch of {count} messages with one of {}",
            answers.len()
        )),
        None => Err("answered without \"batch\", though it declares several slots".to_owned()),
    }
}
