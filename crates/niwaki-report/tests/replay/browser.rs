//! What a browser shows of a page.

use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::game::{MARKUP, page, picture, text, trace};

/// The report of `browser.js`, with a view after each number of `steps`.
fn drive(page: &str, steps: &[usize]) -> Value {
    let directory = tempfile::tempdir().unwrap();
    let (file, driver) = (directory.path().join("a.html"), include_str!("browser.js"));
    let page = format!("{page}<script>const STEPS = {steps:?};\n{driver}</script>");
    std::fs::write(&file, page).unwrap();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom \
        --disable-background-networking --disable-component-update --virtual-time-budget=5000";
    let user = Command::new("id").arg("-u").output();
    let is_root = user.is_ok_and(|user| user.stdout == b"0\n");
    let output = Command::new("chromium")
        .args(flags.split(' ').chain(is_root.then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", directory.path().display()))
        .arg(format!("file://{}", file.display()))
        .output()
        .expect("chromium is on PATH");
    let dom = String::from_utf8(output.stdout).unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let report = STANDARD.decode(dom.split("@@").nth(1).expect(&errors));
    serde_json::from_slice(&report.expect("the driver ran to its end")).unwrap()
}

/// One field of each view.
fn each(report: &Value, field: &str) -> Value {
    let views = report["views"].as_array().unwrap();
    views.iter().map(|view| view[field].clone()).collect()
}

#[test]
#[ignore = "needs chromium"]
fn the_page_shows_frames_beside_the_tree() {
    let long = "#\t".repeat(15);
    let frames = [MARKUP, "S\x1b[41mF\x1b[0mG", &long].map(text);
    let frames = [None].into_iter().chain(frames).chain([picture(0), None]);
    let report = drive(&page(&trace(frames), 1..6), &[0, 1, 2, 3, 9]);
    assert_eq!(report["texts"], json!([MARKUP, MARKUP, "Score", "burns"]));
    let texts = json!([MARKUP, "SFG", long, null, null]);
    assert_eq!(each(&report, "text"), texts);
    assert_eq!(each(&report, "fits"), json!(vec![true; 5]));
    let views = &report["views"];
    assert_eq!(views[0]["clock"], "block 2 · tick 1 of 5");
    assert_eq!(views[0]["notes"], json!(["✗", "", "◀ Burn"]));
    assert_eq!(views[1]["notes"], json!(["✓", "◀", ""]));
    assert_eq!(views[1]["coloured"], json!(["F"]));
    assert_eq!(views[3]["picture"], json!([16, 4]));
    assert_eq!(views[4]["notice"], "No frame at this tick");
    assert_eq!(views[4]["numbers"], json!(["2.5", "2"]));
}

#[test]
#[ignore = "needs chromium"]
fn measures_take_the_stage_of_a_game_without_frames() {
    let mut trace = trace(vec![None; 4]);
    trace.tallies = vec![MARKUP.to_owned()];
    trace.measures = [MARKUP, "constant", "absent"].map(String::from).into();
    let values = [1.0 / 3.0, f64::NAN, 1234567.0, f64::INFINITY];
    for (tick, value) in trace.ticks.iter_mut().zip(values) {
        tick.measures = vec![value, -2.0, f64::NAN];
    }
    let report = drive(&page(&trace, 0..4), &[0, 1, 2, 3]);
    let texts = json!([
        MARKUP, MARKUP, "Score", MARKUP, MARKUP, "constant", "absent"
    ]);
    assert_eq!(report["texts"], texts);
    assert_eq!(report["views"][0]["clock"], "block 1 · tick 0 of 3");
    let numbers = [
        ["0", "0", "0.33333", "-2", "–"],
        ["0.5", "0", "–", "-2", "–"],
        ["1", "1", "1234567", "-2", "–"],
        ["1.5", "1", "∞", "-2", "–"],
    ];
    assert_eq!(each(&report, "numbers"), json!(numbers));
    let inked = [[true, false, true, false], [true; 4], [false; 4]];
    assert_eq!(report["stagePlots"], json!(inked));
}

#[test]
#[ignore = "needs chromium"]
fn an_empty_stage_says_why() {
    let notice = |ticks| each(&drive(&page(&trace([None]), ticks), &[1]), "notice");
    assert_eq!(notice(0..1)[0], "The game shows no frames and no measures.");
    assert_eq!(notice(1..1)[0], "There are no ticks to show.");
}

#[test]
#[ignore = "needs chromium"]
fn a_timeline_spans_more_ticks_than_a_canvas_has_pixels() {
    let mut trace = trace(vec![None; 70_000]);
    let ends = |page: String| drive(&page, &[])["timelineEnds"].take();
    let blocks = ends(page(&trace, 0..2));
    assert_ne!(blocks[0], blocks[1]);
    let braking = trace.ticks[1].clone();
    trace.ticks[69_000..].fill(braking);
    assert_eq!(ends(page(&trace, 0..70_000)), blocks);
}
