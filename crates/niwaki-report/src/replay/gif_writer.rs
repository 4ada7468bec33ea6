//! A looping GIF that keeps a game's pace.

use gif::{Encoder, Extension, Frame, Repeat};

/// Hundredths of a second for which the last tick stays.
const LAST_DELAY: usize = 100;

/// When a tick starts, in hundredths of a second.
pub(super) fn time_of(tick: usize, rate: u32) -> usize {
    tick * 100 / rate.max(1) as usize
}

pub(super) struct GifWriter {
    encoder: Encoder<Vec<u8>>,
    rate: u32,
    /// The latest frame and its start. Its delay is known when the next one comes.
    showing: Option<(Frame<'static>, usize)>,
}

impl GifWriter {
    /// A film of `rate` ticks a second. `palette` serves the frames that have none.
    pub fn new(width: u16, height: u16, palette: &[u8], rate: u32) -> GifWriter {
        let mut encoder =
            Encoder::new(Vec::new(), width, height, palette).expect("the palette fits a GIF");
        (encoder.set_repeat(Repeat::Infinite)).expect("memory takes any write");
        // By this comment a later replay knows that it may replace the file.
        let comment = [b"Niwaki replay, format 1".as_slice()];
        (encoder.write_raw_extension(Extension::Comment.into(), &comment))
            .expect("memory takes any write");
        GifWriter {
            encoder,
            rate,
            showing: None,
        }
    }

    /// Shows `frame` from `tick` on.
    pub fn push(&mut self, tick: usize, frame: Frame<'static>) {
        let start = time_of(tick, self.rate);
        self.show_until(start);
        self.showing = Some((frame, start));
    }

    /// The file, which rests at `last_tick` before it starts again.
    pub fn finish(mut self, last_tick: usize) -> Vec<u8> {
        self.show_until(time_of(last_tick, self.rate) + LAST_DELAY);
        self.encoder.into_inner().expect("memory takes any write")
    }

    fn show_until(&mut self, end: usize) {
        if let Some((mut frame, start)) = self.showing.take() {
            frame.delay = u16::try_from(end - start).unwrap_or(u16::MAX);
            (self.encoder.write_frame(&frame)).expect("the frame is whole");
        }
    }
}

/// A looping GIF with one picture for each tick, at `rate` ticks a second. It is empty if there are
/// no pictures.
///
/// A picture is its width, its height, and the index in `palette` of each pixel, row by row.
///
/// # Panics
///
/// If the palette has more than 256 colours, or a picture has the wrong number of pixels.
pub fn indexed_gif(
    palette: &[[u8; 3]],
    pictures: impl IntoIterator<Item = (u16, u16, Vec<u8>)>,
    rate: u32,
) -> Vec<u8> {
    let (mut writer, mut last_tick) = (None, 0);
    for (tick, (width, height, pixels)) in pictures.into_iter().enumerate() {
        writer
            .get_or_insert_with(|| GifWriter::new(width, height, palette.as_flattened(), rate))
            .push(
                tick,
                Frame::from_indexed_pixels(width, height, pixels, None),
            );
        last_tick = tick;
    }
    writer.map_or_else(Vec::new, |writer| writer.finish(last_tick))
}
