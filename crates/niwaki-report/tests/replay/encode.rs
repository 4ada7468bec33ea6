//! Pixels as PNG frames.

use std::io::Cursor;

use niwaki_play::Frame;
use niwaki_report::replay::png;

fn round_trip(width: usize, height: usize, rgb: &[u8]) -> (u32, u32, Vec<u8>) {
    let Ok(Frame::Png(file)) = png(width, height, rgb) else {
        panic!("no PNG");
    };
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut rgb).unwrap();
    (info.width, info.height, rgb)
}

#[test]
fn every_colour_is_kept() {
    for colours in [1, 256, 257, 1600] {
        let colour = |at: usize| [(at % colours) as u8, ((at % colours) >> 8) as u8, 7];
        let rgb: Vec<_> = (0..1600).flat_map(colour).collect();
        assert_eq!(round_trip(800, 2, &rgb), (800, 2, rgb), "{colours}");
    }
}

#[test]
fn a_large_picture_is_averaged_down() {
    let stripes = (0..801).flat_map(|at| [[200, 0, 40], [100, 0, 40]][at % 2]);
    let stripes: Vec<_> = stripes.collect();
    let means = [[150, 0, 40].repeat(400), vec![200, 0, 40]].concat();
    assert_eq!(round_trip(1, 801, &stripes), (1, 401, means.clone()));
    assert_eq!(
        round_trip(801, 3, &stripes.repeat(3)),
        (401, 2, means.repeat(2))
    );
}

#[test]
fn a_plain_landscape_takes_a_few_kilobytes() {
    let is_ground = |at: usize| at / 600 > 280 + (at % 600).abs_diff(300) / 5;
    let rgb = (0..600 * 400).flat_map(|at| [255 * u8::from(is_ground(at)); 3]);
    let frame = png(600, 400, &rgb.collect::<Vec<_>>());
    assert!(matches!(frame, Ok(Frame::Png(file)) if file.len() < 2000));
}

#[test]
fn a_wrong_size_is_refused() {
    assert!(png(0, 4, &[]).unwrap_err().contains("no pixels"));
    for (width, bytes) in [(2, 11), (2, 13), (2, 16), (usize::MAX, 12)] {
        let error = png(width, 2, &vec![0; bytes]).unwrap_err();
        assert!(error.contains(&format!("has {bytes}")), "{error}");
    }
}
