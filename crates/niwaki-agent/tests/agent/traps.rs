//! Each trap and gap sub-tree wins a small level, to both sides, that a plain run cannot.

use niwaki_platformer::{Mode, Outcome, Rules};

use crate::{level, mirrored, play};

fn wins(tree: &str, picture: &str) -> bool {
    play(tree, &level(picture), Rules::new(40, Mode::Fire))
        .0
        .outcome
        == Some(Outcome::Won)
}

fn assert_needed(subtree: &str, picture: &str) {
    for (side, picture) in [("Right", picture.to_owned()), ("Left", mirrored(picture))] {
        let subtree = subtree.replace("Right", side);
        assert!(
            !wins(&format!("Run{side}"), &picture),
            "a plain run wins to the {side}"
        );
        assert!(
            wins(&format!("selector {{ {subtree} Run{side} }}"), &picture),
            "{subtree} loses"
        );
    }
}

/// Whether a condition holds for a player who stands still at the start.
fn holds(condition: &str, picture: &str) -> bool {
    let tree = format!("sequence {{ loop 3 {{ NOP }} {condition} Down }}");
    play(&tree, &level(picture), Rules::new(1, Mode::Fire))
        .1
        .contains('4')
}

const TRAP: &str = "
    ----------XXXXXXXXXXXXXXXXXXXXX---------
    -----------------------------XX---------
    -----------------------------XX---------
    ------------M----------------XX------F--
    XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX";

#[test]
fn avoid_trap_runs_back_and_climbs_the_roof() {
    assert_needed("AvoidRightTrap", TRAP);
}

#[test]
fn avoid_trap_climbs_a_high_roof_in_two_jumps() {
    assert_needed(
        "AvoidRightTrap",
        "--------------XXXXXXXXXXXXXXXXX---------
         --------------XXXXXXXXXXXXXXXXX---------
         -----------------------------XX---------
         ----------DDDDD--------------XX---------
         -----------------------------XX---------
         -----------------------------XX---------
         -----------------M-----------XX------F--
         XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
    );
}

#[test]
fn use_gap_jumps_through_an_opening() {
    assert_needed(
        "UseRightGap",
        "XXXXXXXXXXXXXX--XXXXXXXXXXXXXXX---------
         -----------------------------XX---------
         -----------------------------XX---------
         --M--------------------------XX------F--
         XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
    );
}

#[test]
fn go_under_slides_through_a_low_passage() {
    assert_needed(
        "GoUnderRight",
        "--------------XXX---------
         --------------XXX---------
         --M--------------------F--
         XXXXXXXXXXXXXXXXXXXXXXXXXX",
    );
}

#[test]
fn a_trap_needs_an_unbroken_roof_and_a_wall_in_sight() {
    let closed = "XXXXXXXX-- -------X-- -------X-- -M-----X-F XXXXXXXXXX";
    assert!(holds("IsARightTrap", closed));
    assert!(holds("IsALeftTrap", &mirrored(closed)));
    assert!(!holds(
        "IsARightTrap",
        "XXXX-XXX-- -------X-- -------X-- -M-----X-F XXXXXXXXXX"
    ));
    assert!(!holds(
        "IsARightTrap",
        "XXXXXXXX-- ---------- ---------- -M-----X-F XXXXXXXXXX"
    ));
    assert!(!holds("IsARightTrap", TRAP), "the wall is out of sight");
    assert!(!holds("IsARightTrap IsTrapRightEnded", closed));
}

#[test]
fn an_opening_into_a_trap_is_no_gap() {
    let ledge = "----XXXXX-- ----------- ----------- -M--------F XXXXXXXXXXX";
    assert!(holds("IsGapOnRight", ledge));
    assert!(!holds("IsGapOnLeft", ledge));
    assert!(!holds(
        "IsGapOnRight",
        &format!("---XXXXXX-- --------X-- --------X-- {ledge}")
    ));
}
