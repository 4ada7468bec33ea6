//! Traces as GIFs.

use niwaki_play::Frame;
use niwaki_report::replay::{gif, png};

use crate::game::{picture, pixels, text, trace};

/// What a viewer shows after each frame of a looping GIF, and for how long.
fn view(file: &[u8]) -> Vec<(Vec<u8>, u16)> {
    let mut decoder = gif::Decoder::new(file).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let [width, height] = [decoder.width(), decoder.height()].map(usize::from);
    let (mut screen, mut views) = (vec![0; 3 * width * height], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let [left, top, wide] = [frame.left, frame.top, frame.width].map(usize::from);
        let palette = frame.palette.as_ref().unwrap();
        for (at, &index) in frame.buffer.iter().enumerate() {
            let place = (top + at / wide) * width + left + at % wide;
            screen[3 * place..][..3].copy_from_slice(&palette[3 * usize::from(index)..][..3]);
        }
        views.push((screen.clone(), frame.delay));
    }
    views
}

#[test]
fn a_gif_shows_the_chosen_ticks_and_rests_at_the_last() {
    let file = gif(&trace((0..30).map(picture)), 14..18).unwrap();
    let expected = [(14, 10), (15, 10), (16, 10), (17, 100)];
    assert_eq!(view(&file), expected.map(|(at, delay)| (pixels(at), delay)));
}

#[test]
fn a_picture_stays_until_another_comes() {
    let trace = trace([picture(0), picture(0), None, picture(40), picture(40)]);
    let views = view(&gif(&trace, 0..99).unwrap());
    assert_eq!(views, [(pixels(0), 30), (pixels(40), 110)]);
}

#[test]
fn a_fast_game_loses_frames_and_keeps_its_pace() {
    for (rate, shown) in [(30, 31), (50, 51), (100, 51), (240, 51)] {
        let mut trace = trace((0..=rate).map(picture));
        trace.rate = rate as u32;
        let mut views = view(&gif(&trace, 0..rate + 1).unwrap());
        assert_eq!(views.len(), shown, "{rate}");
        assert_eq!(views.pop(), Some((pixels(rate), 100)));
        assert!(views.iter().all(|view| view.1 >= 2), "{rate}");
        assert_eq!(views.iter().map(|view| view.1).sum::<u16>(), 100, "{rate}");
    }
}

#[test]
fn small_and_clear_pictures_lie_on_white() {
    let mut clear = Vec::new();
    let mut encoder = png::Encoder::new(&mut clear, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    let rgba = [9, 9, 9, 0, 1, 2, 3, 255];
    (encoder.write_header().unwrap().write_image_data(&rgba)).unwrap();
    let trace = trace([png(1, 1, &[7; 3]).ok(), Some(Frame::Png(clear))]);
    let views = view(&gif(&trace, 0..2).unwrap());
    assert_eq!(views[0].0, [7, 7, 7, 255, 255, 255]);
    assert_eq!(views[1].0, [255, 255, 255, 1, 2, 3]);
}

#[test]
fn a_gif_needs_readable_pictures() {
    let error = |frame| gif(&trace([None, frame]), 1..2).unwrap_err();
    assert!(error(text("o")).ends_with("draws text; use .html"));
    assert!(error(None).ends_with("draws nothing; use .html"));
    assert!(error(Some(Frame::Png(vec![1, 2]))).contains("tick 1 is no PNG"));
}
