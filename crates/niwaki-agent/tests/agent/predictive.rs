//! The predictive controller's leaves, each on a level where following the path alone does worse.

use niwaki_agent::Agent;
use niwaki_bt::Runner;
use niwaki_platformer::{
    Cause, Keys, Kind, Level, LevelSpec, LevelType, Mode, Outcome, Rules, Summary, World,
};

use crate::{compile, level, play};

const EVADE: &str = "sequence { WillBeHit(14) Evade }";

fn tree(blocks: &str) -> String {
    format!("selector {{ {blocks} sequence {{ KeepRight Go }} }}")
}

/// The result without and with `blocks`.
fn compare(blocks: &str, level: &Level, mode: Mode) -> [Summary; 2] {
    ["", blocks].map(|blocks| play(&tree(blocks), level, Rules::new(40, mode)).0)
}

/// Flat ground with `rows` in its middle, the last of them on the ground.
fn meadow(rows: &[&str]) -> Level {
    let air = "-".repeat(29);
    let (last, upper) = rows.split_last().unwrap();
    let upper: String = upper
        .iter()
        .map(|row| format!("--{air}{row}{air}-- "))
        .collect();
    level(&format!(
        "{upper} -M{air}{last}{air}F- {}",
        "X".repeat(62 + last.len())
    ))
}

#[test]
fn a_small_player_evades_every_kind_of_walker() {
    for enemies in ["g", "y", "k", "r", "y-y-y", "g-y-k-r", "Y--G--K"] {
        let [plain, wary] = compare(EVADE, &meadow(&[enemies]), Mode::Small);
        assert_eq!(wary.outcome, Some(Outcome::Won), "{enemies}");
        if enemies == "y" {
            assert_eq!(
                (plain.cause, plain.killer),
                (Some(Cause::Killed), Some(Kind::Spiky))
            );
        }
    }
}

#[test]
fn forecasts_come_true() {
    let level = meadow(&["#---g--r--K--y-----#"]);
    let (mut world, mut agent) = (World::new(&level, Rules::default()), Agent::default());
    let mut runner = Runner::new(&compile("sequence { non { IsSafe } NOP }"));
    for tick in 0..120 {
        agent.act(&mut runner, &world.observe());
        world.step(if tick < 100 { Keys::RIGHT } else { Keys::NONE });
    }
    agent.act(&mut runner, &world.observe());
    let forecasts: Vec<_> = agent.forecasts().map(<[_]>::to_vec).collect();
    assert!(forecasts.len() >= 2, "{}", forecasts.len());
    for tick in 0..32 {
        world.step(Keys::NONE);
        for (x, y) in forecasts.iter().map(|forecast| forecast[tick]) {
            let is_there =
                |(_, ex, ey): (_, f32, f32)| (ex - x).abs() < 1.0 && (ey - y).abs() < 1.0;
            assert!(
                world.bodies().any(is_there),
                "nothing is at {x}, {y} in tick {tick}"
            );
        }
    }
}

#[test]
fn errands_and_jumps_win_their_prizes() {
    let ledge = ["-ooooo-", "-#####-", "-------", "-------", "-------"];
    let [plain, keen] = compare(
        "sequence { SeekCoins(40, 1) Go }",
        &meadow(&ledge),
        Mode::Fire,
    );
    assert_eq!((plain.coins, keen.coins), (0, 5));

    let [plain, keen] = compare(
        "Catch(1)",
        &meadow(&["ooo", "---", "---", "---"]),
        Mode::Fire,
    );
    assert!(keen.coins > plain.coins);

    for (jump, block) in [("Bump(1)", "Q"), ("Smash(0)", "C")] {
        let [plain, keen] = compare(jump, &meadow(&[block, "-", "-", "-"]), Mode::Fire);
        assert_eq!((plain.coins, keen.coins), (0, 1), "{jump}");
    }
    let fetch = "sequence { SeekPowerUp(60) Go } Bump(1)";
    let [_, keen] = compare(fetch, &meadow(&["?", "-", "-", "-"]), Mode::Large);
    assert_eq!((keen.flowers, keen.outcome), (1, Some(Outcome::Won)));

    let [plain, keen] = compare("Stomp(1)", &meadow(&["g"]), Mode::Fire);
    assert_eq!((plain.stomp_kills, keen.stomp_kills), (0, 1));
    let [plain, keen] = compare("Shoot(8)", &meadow(&["g-------------------g"]), Mode::Fire);
    assert!(plain.fire_kills < 2 && keen.fire_kills == 2, "{plain:?}");
}

#[test]
fn the_clock_is_weighed_against_the_columns_left() {
    let waits = tree("sequence { TimeToReach(62, 20) NOP }");
    for seconds in [20, 60] {
        let (end, _) = play(&waits, &meadow(&["-"]), Rules::new(seconds, Mode::Fire));
        assert_eq!(
            (end.outcome, end.time_left < 2),
            (Some(Outcome::Won), true),
            "{end:?}"
        );
    }
}

fn generated(seed: i32, difficulty: u32, level_type: LevelType) -> Level {
    Level::generate(&LevelSpec::new(seed, difficulty, level_type)).unwrap()
}

#[test]
fn the_search_of_movement_passes_walls_that_stop_the_graph() {
    // A long leap, wall jumps, and a ducking jump.
    for (level, column) in [
        (generated(2022, 1, LevelType::Underground), 205),
        (generated(2008, 1, LevelType::Underground), 53),
        (generated(2013, 1, LevelType::Overground), 122),
    ] {
        let [plain, bold] = ["", "sequence { SeekWayOn Go }"]
            .map(|block| play(&tree(&format!("{EVADE} {block}")), &level, Rules::default()).0);
        assert!(
            plain.cells < column && bold.cells > column,
            "{plain:?} {bold:?}"
        );
    }
}

#[test]
fn a_player_shrinks_for_a_passage_that_needs_it() {
    let mut rows = vec!["-----------XXXXXXXXXXXX"; 13];
    rows.push("#y--y--y---------------");
    let shrink = "sequence { SeekWayOn Go } sequence { SmallWouldPass selector { GetHurt sequence { SeekEnemy(100) Go } } }";
    let [plain, meek] = [EVADE.to_owned(), format!("{shrink} {EVADE}")]
        .map(|blocks| play(&tree(&blocks), &meadow(&rows), Rules::default()).0);
    assert_eq!(plain.cause, Some(Cause::Stuck));
    assert_eq!(
        (meek.outcome, meek.final_mode),
        (Some(Outcome::Won), Mode::Small)
    );
}

#[test]
fn is_safe_is_never_true_of_a_player_who_can_be_hurt() {
    let (mut safe_ticks, mut ended_early) = (0, 0);
    for seed in 1..=12 {
        let level = Level::generate(&LevelSpec::new(seed, 4, LevelType::Underground)).unwrap();
        let mut world = World::new(&level, Rules::default());
        let [mut player, mut witness] =
            [tree("Stomp(1)"), "sequence { IsSafe WalkRight }".to_owned()]
                .map(|text| (Agent::default(), Runner::new(&compile(&text))));
        while world.outcome().is_none() {
            let before = world.safe_ticks();
            if witness.0.act(&mut witness.1, &world.observe()) == Keys::RIGHT {
                assert!(before > 1, "seed {seed}");
                safe_ticks += 1;
            }
            world.step(player.0.act(&mut player.1, &world.observe()));
            ended_early += usize::from(before > 3 && world.safe_ticks() <= 1);
        }
    }
    assert!(safe_ticks > 100 && ended_early > 0);
}

#[test]
fn a_large_player_breaks_out_from_under_a_roof() {
    for roof in ["SSSSSS", "##S###"] {
        let room = level(&format!(
            "{roof}-------------- ------#------------- ------#------------- M-----#-----------F- {}",
            "X".repeat(20)
        ));
        let end = play("Champion", &room, Rules::default()).0;
        assert_eq!(end.outcome, Some(Outcome::Won), "{roof}");
    }
}
