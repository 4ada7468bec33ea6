//! Scenes as a GIF.

use gif::{Encoder, Frame, Repeat};

use super::Scene;
use super::art::ART;

/// Hundredths of a second for which the last picture stays.
const LAST_DELAY: usize = 100;

/// A looping GIF of one level's scenes, `per_second` of them a second. Empty if there are none.
pub fn animation(scenes: &[Scene], per_second: u32) -> Vec<u8> {
    let mut encoder = None;
    let start = |index: usize| index * 100 / per_second.max(1) as usize;
    for (index, scene) in scenes.iter().enumerate() {
        let picture = scene.picture();
        let (width, height) = (picture.width() as u16, picture.height() as u16);
        let encoder = encoder.get_or_insert_with(|| {
            let mut encoder = Encoder::new(Vec::new(), width, height, ART.palette.as_flattened())
                .expect("the palette fits a GIF");
            (encoder.set_repeat(Repeat::Infinite)).expect("memory takes any write");
            encoder
        });
        let mut frame = Frame::from_indexed_pixels(width, height, picture.pixels, None);
        frame.delay = if index + 1 == scenes.len() {
            LAST_DELAY
        } else {
            start(index + 1) - start(index)
        } as u16;
        encoder.write_frame(&frame).expect("the frame is whole");
    }
    encoder.map_or_else(Vec::new, |encoder| {
        encoder.into_inner().expect("memory takes any write")
    })
}
