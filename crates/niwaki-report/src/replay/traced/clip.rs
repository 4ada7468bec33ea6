//! A trace's pictures as a GIF.

use std::io::Cursor;
use std::ops::Range;

use niwaki_play::{Frame, Trace};
use png::{Decoder, DecodingError, Reader, Transformations};

use super::chosen;
use crate::replay::gif_writer::{GifWriter, time_of};

/// Hundredths of a second. Browsers stretch a shorter delay to a tenth of a second.
const MIN_DELAY: usize = 2;
/// The quantiser of a frame with more than 256 colours samples one pixel in this many.
const SAMPLING: i32 = 20;
const WHITE: [u8; 3] = [255; 3];

/// A looping GIF of the PNG frames of `trace.ticks[ticks]`, at `trace.rate`.
///
/// A GIF shows at most 50 pictures a second, so frames are dropped above that rate. A tick without a
/// picture keeps the one before it.
///
/// # Errors
///
/// If none of those ticks has a PNG frame, or a frame cannot be read.
pub fn gif(trace: &Trace, ticks: Range<usize>) -> Result<Vec<u8>, String> {
    let (first, ticks) = (ticks.start, chosen(trace, ticks));
    let files = ticks.iter().enumerate();
    let files = files.filter_map(|(at, tick)| match &tick.frame {
        Some(Frame::Png(file)) => Some((at, &file[..])),
        _ => None,
    });
    let files = thin(files, trace.rate);
    if files.is_empty() {
        let is_text = ticks
            .iter()
            .any(|tick| matches!(tick.frame, Some(Frame::Text(_))));
        let drawn = if is_text { "text" } else { "nothing" };
        return Err(format!(
            "a GIF needs pictures, and the game draws {drawn}; use .html"
        ));
    }
    let unreadable = |at, error| format!("the frame of tick {} is no PNG: {error}", first + at);
    let (mut width, mut height) = (0, 0);
    for &(at, file) in &files {
        let size = (open(file).map_err(|error| unreadable(at, error))?.info()).size();
        (width, height) = (width.max(size.0), height.max(size.1));
    }
    let (Ok(width), Ok(height)) = (u16::try_from(width), u16::try_from(height)) else {
        return Err(format!("{width} × {height} is too large for a GIF"));
    };
    let mut writer = GifWriter::new(width, height, &[], trace.rate);
    let mut before = Vec::new();
    for (at, file) in files {
        let rows = decode(file, width, height).map_err(|error| unreadable(at, error))?;
        if let Some(frame) = change(&before, &rows) {
            writer.push(at, frame);
        }
        before = rows;
    }
    Ok(writer.finish(ticks.len() - 1))
}

/// The frames that each stay for [`MIN_DELAY`] or more, with their ticks. The last is among them.
fn thin<T>(frames: impl DoubleEndedIterator<Item = (usize, T)>, rate: u32) -> Vec<(usize, T)> {
    let mut kept: Vec<(usize, T)> = Vec::new();
    for (at, frame) in frames.rev() {
        let has_time = |next: usize| time_of(next, rate) - time_of(at, rate) >= MIN_DELAY;
        if kept.last().is_none_or(|&(next, _)| has_time(next)) {
            kept.push((at, frame));
        }
    }
    kept.reverse();
    kept
}

fn open(file: &[u8]) -> Result<Reader<Cursor<&[u8]>>, DecodingError> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.read_info()
}

type Row = Vec<[u8; 3]>;

/// A PNG laid on the top left of a white sheet.
fn decode(file: &[u8], width: u16, height: u16) -> Result<Vec<Row>, DecodingError> {
    let mut reader = open(file)?;
    let size = reader.output_buffer_size();
    let mut bytes = vec![0; size.ok_or(DecodingError::LimitsExceeded)?];
    let info = reader.next_frame(&mut bytes)?;
    let mut sheet = vec![vec![WHITE; width.into()]; height.into()];
    for (row, line) in sheet.iter_mut().zip(bytes.chunks(info.line_size)) {
        for (pixel, samples) in row.iter_mut().zip(line.chunks(info.color_type.samples())) {
            *pixel = match *samples {
                [grey] => [grey; 3],
                [grey, alpha] => [on_white(grey, alpha); 3],
                [red, green, blue, alpha] => [red, green, blue].map(|part| on_white(part, alpha)),
                _ => [samples[0], samples[1], samples[2]],
            };
        }
    }
    Ok(sheet)
}

fn on_white(part: u8, alpha: u8) -> u8 {
    255 - (u16::from(255 - part) * u16::from(alpha) / 255) as u8
}

/// The least rectangle of `rows` that holds all that differs from `before`, if anything does.
fn change(before: &[Row], rows: &[Row]) -> Option<gif::Frame<'static>> {
    let down = span(rows.len(), |y| before.get(y) != Some(&rows[y]))?;
    let differs = |x: usize, y: usize| before.get(y).is_none_or(|row| row[x] != rows[y][x]);
    let across = span(rows[0].len(), |x| down.clone().any(|y| differs(x, y)))?;
    let parts = rows[down.clone()].iter().map(|row| &row[across.clone()]);
    let rgb = parts.collect::<Vec<_>>().concat().into_flattened();
    Some(gif::Frame {
        left: across.start as u16,
        top: down.start as u16,
        ..gif::Frame::from_rgb_speed(across.len() as u16, down.len() as u16, &rgb, SAMPLING)
    })
}

/// From the first to the last index below `count` that `holds`.
fn span(count: usize, holds: impl Fn(usize) -> bool) -> Option<Range<usize>> {
    Some((0..count).position(&holds)?..(0..count).rposition(&holds)? + 1)
}
