//! The outline, and what a page holds.

use niwaki_bt::Tree;
use niwaki_report::replay::unfold;

use crate::game::{MARKUP, page, picture, text, trace, tree, vocabulary};

#[test]
fn an_outline_has_a_line_for_each_node_as_written() {
    let (_, lines) = unfold(&tree(), &vocabulary());
    let places: Vec<_> = (lines.iter())
        .map(|line| (&line.label[..], line.parent, line.block))
        .collect();
    let expected = [
        ("selector", None, None),
        ("sequence", Some(0), Some(0)),
        ("Above(0.5)", Some(1), Some(0)),
        ("Fall", Some(1), Some(0)),
        ("Brake", Some(0), Some(1)),
    ];
    assert_eq!(places[..5], expected);
    assert_eq!(lines[2].meaning, MARKUP);
}

#[test]
fn an_unfolded_tree_has_a_node_for_each_line() {
    let (tree, lines) = unfold(&tree(), &vocabulary());
    let labels: Vec<_> = lines.iter().map(|line| &line.label[..]).collect();
    assert_eq!(labels[4..], ["Brake", "sequence", "Burn", "Burn"]);
    assert_eq!((tree.size(), lines[7].block), (lines.len(), Some(1)));
}

#[test]
fn a_tree_without_a_selector_is_one_block() {
    let tree = Tree::parse("loop 2 { Fall }", &vocabulary()).unwrap();
    let (_, lines) = unfold(&tree, &vocabulary());
    assert_eq!(lines[0].label, "loop 2");
    assert!(lines.iter().all(|line| line.block == Some(0)));
}

#[test]
fn identical_frames_are_stored_once() {
    let frames = (0..60).map(|at| [text("the pond"), picture(0), picture(1)][at % 3].clone());
    let page = page(&trace(frames), 0..60);
    assert_eq!(page.matches("the pond").count(), 1);
    // How every PNG starts, in base 64.
    assert_eq!(page.matches("iVBORw0KGgo").count(), 2);
}

#[test]
fn only_the_chosen_ticks_are_stored() {
    let trace = trace(["frame A", "frame B", "frame C"].map(text));
    let stored = |ticks| {
        let page = page(&trace, ticks);
        ["frame A", "frame B", "frame C"].map(|frame| page.contains(frame))
    };
    assert_eq!(stored(1..2), [false, true, false]);
    assert_eq!(stored(1..usize::MAX), [false, true, true]);
    assert_eq!(stored(7..9), [false; 3]);
}

#[test]
fn a_page_has_no_markup_of_the_user_and_nothing_of_the_platformer() {
    let page = page(&trace([text(MARKUP)]), 0..1);
    for unwanted in ["<!--", "<b>", "sprites", "overlay", "<kbd>", "hurt"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    assert_eq!(page.matches("</script>").count(), 2);
}
