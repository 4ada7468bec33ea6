//! Keeps the slots of one copy of the program full of episodes.

use super::answer::{Answer, Batch, Scalar, parse};
use super::greeting::Greeting;
use super::process::Process;
use super::session::Session;

/// An episode under way, with the index of its job.
type Occupant<'a> = (usize, Session<'a>);

/// Plays the episodes that `next` gives, up to `width` at once, and hands each to `finish` when it
/// ends. Its slot is then refilled for the next batch.
pub(super) fn play_all<'a>(
    greeting: &Greeting,
    process: &mut Process,
    width: usize,
    mut next: impl FnMut() -> Option<Occupant<'a>>,
    mut finish: impl FnMut(Occupant<'a>),
) -> Result<(), String> {
    let mut slots: Vec<(usize, Occupant)> =
        (0..width).map_while(|slot| Some((slot, next()?))).collect();
    let is_batched = greeting.slots > 1;
    while let Some((_, (_, first))) = slots.first() {
        let seed = first.seed();
        let of_line = |fault: String| match is_batched {
            true => fault,
            false => format!("(seed {seed}) {fault}"),
        };
        process
            .ask(|out| write_line(&slots, is_batched, out))
            .map_err(of_line)?;
        let answers = read_line(process.message(), slots.len(), is_batched);
        let answers = answers.map_err(|fault| of_line(process.blame(&fault)))?;
        for ((slot, (_, session)), answer) in slots.iter_mut().zip(answers) {
            let named = answer
                .slot
                .as_ref()
                .filter(|&it| is_batched && *it != Scalar::Number(*slot as f64));
            let received = match named {
                Some(other) => Err(format!(
                    "answered for the slot {other}; a batch is answered in its order"
                )),
                None => session.receive(answer),
            };
            received.map_err(|fault| {
                let slot = if is_batched {
                    format!(", slot {slot}")
                } else {
                    String::new()
                };
                format!("(seed {}{slot}) {}", session.seed(), process.blame(&fault))
            })?;
        }
        let ended: Vec<_> = slots
            .extract_if(.., |(_, (_, session))| session.is_over())
            .collect();
        for (slot, occupant) in ended {
            finish(occupant);
            slots.extend(next().map(|occupant| (slot, occupant)));
        }
    }
    Ok(())
}

fn write_line(slots: &[(usize, Occupant)], is_batched: bool, out: &mut Vec<u8>) {
    out.extend_from_slice(if is_batched { b"{\"batch\":[" } else { b"" });
    for (index, (slot, (_, session))) in slots.iter().enumerate() {
        out.extend_from_slice(if index > 0 { b",{" } else { b"{" });
        if is_batched {
            out.extend_from_slice(b"\"slot\":");
            let _ = serde_json::to_writer(&mut *out, slot);
            out.push(b',');
        }
        out.extend_from_slice(session.message());
        out.push(b'}');
    }
    out.extend_from_slice(if is_batched { b"]}" } else { b"" });
}

fn read_line(line: &[u8], count: usize, is_batched: bool) -> Result<Vec<Answer<'_>>, String> {
    if !is_batched {
        return Ok(vec![parse(line)?]);
    }
    match parse::<Batch>(line)?.batch {
        Some(answers) if answers.len() == count => Ok(answers),
        Some(answers) => Err(format!(
            "answered a batch of {count} messages with one of {}",
            answers.len()
        )),
        None => Err("answered without \"batch\", though it declares several slots".to_owned()),
    }
}
