//! A looping GIF that keeps a game's pace.

use gif::{Encoder, Frame, Repeat};

/// Hundredths of a second for which the last tick stays.
const LAST_DELAY: usize = 100;

/// When a tick starts, in hundredths of a second.
pub(super) fn time_of(tick: usize, rate: u32) -> usize {
    tick * 100 / rate.max(1) as usize
}

pub(super) struct Film {
    encoder: Encoder<Vec<u8>>,
    rate: u32,
    /// The latest frame and its start. Its delay is known when the next one comes.
    showing: Option<(Frame<'static>, usize)>,
}

impl Film {
    /// A film of `rate` ticks a second. `palette` serves the frames that have none.
    pub fn new(width: u16, height: u16, palette: &[u8], rate: u32) -> Film {
        let mut encoder =
            Encoder::new(Vec::new(), width, height, palette).expect("the palette fits a GIF");
        (encoder.set_repeat(Repeat::Infinite)).expect("memory takes any write");
        Film {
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
