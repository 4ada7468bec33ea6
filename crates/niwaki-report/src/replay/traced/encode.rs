//! Pixels as a PNG frame.

use std::borrow::Cow;

use niwaki_play::Frame;
use png::{ColorType, Encoder, EncodingError, Filter};

use crate::replay::interner::Interner;

/// The most pixels along either side of a frame.
const MAX_SIDE: usize = 800;

/// A frame of `height` rows from the top, each of `width` pixels of red, green and blue.
///
/// A picture with a side of more than 800 pixels is shrunk by the least whole factor that makes it fit.
///
/// # Errors
///
/// If there are no pixels, or `rgb` has not three bytes for each.
pub fn png(width: usize, height: usize, rgb: &[u8]) -> Result<Frame, String> {
    let (pixels, rest) = rgb.as_chunks();
    if width == 0 || height == 0 {
        return Err(format!("a picture of {width} × {height} has no pixels"));
    }
    if width.checked_mul(height) != Some(pixels.len()) || !rest.is_empty() {
        return Err(format!(
            "a picture of {width} × {height} needs 3 bytes for each pixel, and has {} in all",
            rgb.len()
        ));
    }
    let factor = width.max(height).div_ceil(MAX_SIDE);
    let pixels = match factor {
        1 => Cow::Borrowed(pixels),
        _ => Cow::Owned(shrink(pixels, width, factor)),
    };
    let file = encode(&pixels, width.div_ceil(factor));
    Ok(Frame::Png(file.map_err(|error| error.to_string())?))
}

/// The mean of each square of `factor` pixels a side, or of as much of it as is in the picture.
fn shrink(pixels: &[[u8; 3]], width: usize, factor: usize) -> Vec<[u8; 3]> {
    let mut means = Vec::new();
    for band in pixels.chunks(width * factor) {
        let mut squares = vec![([0; 3], 0); width.div_ceil(factor)];
        for row in band.chunks(width) {
            for ((sums, count), part) in squares.iter_mut().zip(row.chunks(factor)) {
                for pixel in part {
                    *sums = [0, 1, 2].map(|channel| sums[channel] + usize::from(pixel[channel]));
                }
                *count += part.len();
            }
        }
        let mean = |(sums, count): ([usize; 3], usize)| sums.map(|sum| (sum / count) as u8);
        means.extend(squares.into_iter().map(mean));
    }
    means
}

fn encode(pixels: &[[u8; 3]], width: usize) -> Result<Vec<u8>, EncodingError> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width as u32, (pixels.len() / width) as u32);
    let data = match index(pixels) {
        Some((palette, indices)) => {
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(palette.into_flattened());
            encoder.set_filter(Filter::NoFilter);
            Cow::Owned(indices)
        }
        None => {
            encoder.set_color(ColorType::Rgb);
            Cow::Borrowed(pixels.as_flattened())
        }
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&data)?;
    writer.finish()?;
    Ok(file)
}

/// The colours and each pixel's index among them, unless there are more than 256.
fn index(pixels: &[[u8; 3]]) -> Option<(Vec<[u8; 3]>, Vec<u8>)> {
    let mut palette = Interner::default();
    let mut indices = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|left, right| left == right) {
        let index = u8::try_from(palette.intern(run[0])).ok()?;
        indices.resize(indices.len() + run.len(), index);
    }
    Some((palette.into_values(), indices))
}
