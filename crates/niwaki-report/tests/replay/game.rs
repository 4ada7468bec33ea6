//! A made-up game: its words, a tree and its traces.

use std::ops::Range;

use niwaki_bt::{LeafKind, Tree, Vocabulary};
use niwaki_play::{Frame, Outcome, Tick, Trace, Visit};
use niwaki_report::replay;

/// Text that would do harm if it were read as markup.
pub const MARKUP: &str = "</script><!--<b>&amp;";

pub fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .leaf_with("Above", LeafKind::Condition, &["height"], MARKUP)
        .action("Fall", "does nothing")
        .action("Burn", "fires the engine")
        .subtrees(r#"define Brake "burns twice" { sequence { Burn Burn } }"#)
        .build()
        .unwrap()
}

pub fn tree() -> Tree {
    let text = "selector { sequence { Above(0.5) Fall } Brake }";
    Tree::parse(text, &vocabulary()).unwrap()
}

/// The tree falls in even ticks and brakes in odd ones. The score is half the tick.
pub fn trace(frames: impl IntoIterator<Item = Option<Frame>>) -> Trace {
    let visit = |node, leaf, acted, failed| Visit {
        node,
        leaf,
        acted,
        failed,
        is_running: false,
        is_first: false,
    };
    let mut trace = Trace::new(Outcome::new(0.0));
    trace.tallies = vec!["burns".to_owned()];
    for (at, frame) in frames.into_iter().enumerate() {
        let visits = match at % 2 {
            0 => vec![visit(2, 0, false, false), visit(3, 1, true, false)],
            _ => vec![visit(2, 0, false, true), visit(6, 2, true, false)],
        };
        let (score, tallies) = (at as f64 / 2.0, vec![(at / 2) as f64]);
        trace.ticks.push(Tick {
            visits,
            score,
            tallies,
            frame,
            ..Tick::default()
        });
    }
    trace
}

pub fn page(trace: &Trace, ticks: Range<usize>) -> String {
    let mut occasion = replay::Occasion::default();
    occasion.title = MARKUP;
    replay::page(occasion, &tree(), &vocabulary(), trace, ticks)
}

pub fn text(text: &str) -> Option<Frame> {
    Some(Frame::Text(text.to_owned()))
}

/// Black pixels, 16 by 4, with one red dot whose place depends on `at`.
pub fn pixels(at: usize) -> Vec<u8> {
    let mut rgb = vec![0; 3 * 64];
    rgb[3 * (at % 64)] = 255;
    rgb
}

pub fn picture(at: usize) -> Option<Frame> {
    Some(replay::png(16, 4, &pixels(at)).unwrap())
}
