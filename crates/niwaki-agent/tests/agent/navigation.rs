//! The planning leaves on small made-up levels.

use niwaki_agent::{Agent, LinkKind, Node};
use niwaki_bt::Runner;
use niwaki_platformer::{Mode, Outcome, Rules, Summary, World};

use crate::{compile, level};

struct Journey {
    end: Summary,
    /// The kinds of the links whose ends the player reached, going right.
    taken: Vec<LinkKind>,
    /// The last node of each path, as column and row.
    goals: Vec<(i32, i32)>,
}

fn travel(tree: &str, picture: &str, mode: Mode) -> Journey {
    let (mut runner, mut agent) = (Runner::new(&compile(tree)), Agent::default());
    let mut world = World::new(&level(picture), Rules::new(30, mode));
    let (mut taken, mut goals, mut planned) = (Vec::new(), Vec::new(), Vec::new());
    while world.outcome().is_none() {
        world.step(agent.act(&mut runner, &world.observe()));
        let (seen, path) = (world.observe(), agent.navigation().path());
        goals.extend(path.last().map(|link| (link.to.column, link.to.row)));
        planned.extend(path.iter().skip(1).take(4));
        let is_under_player =
            |node: Node| node.row == seen.cell().1 && node.column <= seen.cell().0 + 1;
        if seen.on_ground() {
            let arrived =
                planned.extract_if(.., |link: &mut niwaki_agent::Link| is_under_player(link.to));
            taken.extend(arrived.map(|link| link.kind));
        }
    }
    goals.dedup();
    Journey {
        end: world.summary(),
        taken,
        goals,
    }
}

fn assert_won_by(kind: LinkKind, picture: &str, mode: Mode) {
    let journey = travel("DefaultGoRight", picture, mode);
    assert_eq!(journey.end.outcome, Some(Outcome::Won), "{kind:?}");
    assert!(
        journey.taken.contains(&kind),
        "{kind:?} is not among {:?}",
        journey.taken
    );
}

#[test]
fn walks_at_full_speed() {
    let picture = format!("M{}F {}", "-".repeat(98), "X".repeat(100));
    assert_won_by(LinkKind::Walk, &picture, Mode::Fire);
    let best = travel("RunRight", &picture, Mode::Fire).end.ticks;
    assert!(travel("DefaultGoRight", &picture, Mode::Fire).end.ticks <= best + 3);
}

#[test]
fn jumps_four_rows_and_falls() {
    let picture = "
        ---XXXX-----------
        ---XXXX-----------
        ---XXXX-----------
        --MXXXX---------F-
        XXXXXXXXXXXXXXXXXX";
    assert_won_by(LinkKind::Jump, picture, Mode::Fire);
    assert_won_by(LinkKind::Fall, picture, Mode::Fire);
}

#[test]
fn jumps_up_through_hill_tops() {
    let picture = "
        ---------------F-
        X-XXXXXXXXXXXXXXX
        X-X--------------
        X-X--------------
        X%X--------------
        X|X--------------
        X|X--------------
        XMX--------------
        XXXXXXXXXXXXXXXXX";
    assert_won_by(LinkKind::VerticalJump, picture, Mode::Fire);
}

#[test]
fn backs_off_for_a_run_up_to_a_wide_gap() {
    let picture = "
        ------M----------------F-
        XXXXXXX--------XXXXXXXXXX";
    assert_won_by(LinkKind::FaithJump, picture, Mode::Fire);
}

#[test]
fn jumps_low_under_a_ceiling_and_lands_on_pillars() {
    let picture = "
        XXXXXXXXXXXXXXXXXXXXXXXXXXXXX
        -----------------------------
        -----------------------------
        -M-------------------------F-
        XXXXXX----XXXX--X--X--XXXXXXX";
    assert_won_by(LinkKind::FaithJump, picture, Mode::Fire);
}

const UNDER_BRICKS: &str = "
    ----------------F-
    XSSSSXXXXXXXXXXXXX
    X----X------------
    X----X------------
    X-M--X------------
    XXXXXXXXXXXXXXXXXX";

#[test]
fn breaks_through_bricks_unless_small() {
    assert_won_by(LinkKind::BreakJump, UNDER_BRICKS, Mode::Large);
    assert_eq!(
        travel("DefaultGoRight", UNDER_BRICKS, Mode::Small)
            .end
            .outcome,
        Some(Outcome::Timeout)
    );
}

#[test]
fn tries_another_brick_when_one_does_not_break() {
    assert_won_by(
        LinkKind::BreakJump,
        &UNDER_BRICKS.replace("SSSS", "SSCC"),
        Mode::Large,
    );
}

#[test]
fn slides_through_a_low_passage_that_a_small_player_walks() {
    let picture = format!(
        "{} -M----------------F- XXXXXXXXXXXXXXXXXXXX",
        "---------XXX-------- ".repeat(8)
    );
    assert_won_by(LinkKind::Slide, &picture, Mode::Fire);
    let small = travel("DefaultGoRight", &picture, Mode::Small);
    assert_eq!(small.end.outcome, Some(Outcome::Won));
    assert!(small.taken.iter().all(|&kind| kind == LinkKind::Walk));
}

#[test]
fn kicks_off_a_wall_to_leave_a_deep_shaft() {
    let picture = "
        -----------------F-
        XXXX---XXXXXXXXXXXX
        XXXX---XXXXXXXXXXXX
        XXXX---XXXXXXXXXXXX
        XXXX---XXXXXXXXXXXX
        XXXX---XXXXXXXXXXXX
        XXXX-M-XXXXXXXXXXXX
        XXXXXXXXXXXXXXXXXXX";
    assert_won_by(LinkKind::WallJump, picture, Mode::Fire);
}

const DEAD_END: &str = "
    -------------------------------------XX---------
    -------------------------------------XX---------
    -------------------------------------XX---------
    -------------------------------------XX---------
    -------------------------------------XX---------
    ------------M------------------------XX---------
    --------XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX---------
    ------------------------------------------------
    ------------------------------------------------
    ----------------------------------------------F-
    XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX";

#[test]
fn goes_back_for_the_other_lane() {
    assert_won_by(LinkKind::Fall, DEAD_END, Mode::Fire);
}

#[test]
fn gets_back_on_track_after_other_moves() {
    for moves in [
        "JumpLeftShort",
        "VerticalJumpShort",
        "loop 3 { RunLeft }",
        "Down NOP Fire",
    ] {
        let tree = format!("sequence {{ loop 25 {{ DefaultGoRight }} {moves} }}");
        assert_eq!(
            travel(&tree, DEAD_END, Mode::Fire).end.outcome,
            Some(Outcome::Won),
            "{moves}"
        );
    }
}

#[test]
fn steers_to_safety_from_a_jump_into_a_pit() {
    let picture = "--M-----------------F- XXXXXXX-------XXXXXXXX";
    let reckless = "loop 8 { RunRight } loop 2 { JumpRightRun }";
    let tree = |then| format!("sequence {{ {reckless} loop 400 {{ {then} }} }}");
    assert_eq!(
        travel(&tree("RunRight"), picture, Mode::Fire).end.outcome,
        Some(Outcome::Dead)
    );
    assert_eq!(
        travel(&tree("DefaultGoRight"), picture, Mode::Fire)
            .end
            .outcome,
        Some(Outcome::Won)
    );
}

const SIGHTS: &str = "
    ---------------------------------
    ---S------------Q----------------
    ---------------------------------
    ------o------------tt------------
    ----------M--------tt-----------F
    -XXXXXXXXXXXX-XXXXXXXXXXXXXXXXXXX
    -XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX";

#[test]
fn each_request_leads_to_its_target() {
    for (request, goal, then) in [
        ("GetPathToRightMost", (21, 12), "Success"),
        ("GetPathToLeftMost", (1, 12), "Success"),
        ("GetPathToGround", (13, 13), "Success"),
        ("GetPathToTop", (3, 8), "Success"),
        ("GetPathToClosestItem", (6, 12), "Success"),
        ("GetPathToClosestBrick", (3, 12), "UnderBrick"),
        ("GetPathToClosestQuestion", (16, 12), "UnderQuestion"),
        ("GetPathToClosestPotCannon", (19, 10), "OverCannonPot"),
    ] {
        // Only if the fact holds at the end of the path does the player go on to win.
        let tree = format!(
            "sequence {{ loop 3 {{ NOP }} {request} non {{ until_fails {{ PathFollower }} }}
               selector {{ sequence {{ {then} loop 300 {{ DefaultGoRight }} }} loop 500 {{ NOP }} }} }}"
        );
        let journey = travel(&tree, SIGHTS, Mode::Large);
        assert_eq!(journey.goals[0], goal, "{request}");
        assert_eq!(journey.end.outcome, Some(Outcome::Won), "{request}");
    }
}

#[test]
fn a_path_that_a_block_asked_for_is_kept_and_not_asked_for_twice() {
    let journey = travel(
        "selector { GetPathToClosestItem DefaultGoRight }",
        SIGHTS,
        Mode::Large,
    );
    assert_eq!(
        (journey.end.outcome, journey.end.coins),
        (Some(Outcome::Won), 1)
    );
}
