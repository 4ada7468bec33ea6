//! Scenes as a GIF.

use gif::Frame;

use super::Scene;
use super::art::ART;
use crate::replay::film::Film;

/// A looping GIF of one level's scenes, `per_second` of them a second. Empty if there are none.
pub fn animation(scenes: &[Scene], per_second: u32) -> Vec<u8> {
    let mut film = None;
    for (tick, scene) in scenes.iter().enumerate() {
        let picture = scene.picture();
        let (width, height) = (picture.width() as u16, picture.height() as u16);
        let frame = Frame::from_indexed_pixels(width, height, picture.pixels, None);
        film.get_or_insert_with(|| {
            Film::new(width, height, ART.palette.as_flattened(), per_second)
        })
        .push(tick, frame);
    }
    film.map_or_else(Vec::new, |film| film.finish(scenes.len() - 1))
}
