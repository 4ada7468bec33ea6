//! Levels as text.

use niwaki_platformer::{Keys, Kind, Level, LevelSpec, LevelType, Outcome, Rules, World};

const LEVEL: &str = "\
----------?-----------
-----------------*----
M-oo--------TT---*--F-
XXXXXXXXXXXXXXXXXXXXXX
";

#[test]
fn a_written_level_reads_back_the_same() {
    for seed in 1..=20 {
        let level = Level::generate(&LevelSpec::new(seed, 4, LevelType::Overground)).unwrap();
        let read = Level::from_text(&level.to_text()).unwrap();
        assert_eq!(read.to_text(), level.to_text());
        assert_eq!((read.start(), read.exit()), (level.start(), level.exit()));
    }
}

#[test]
fn marks_and_pipes_land_where_they_are_drawn() {
    let level = Level::from_text(LEVEL).unwrap();
    assert_eq!((level.start(), level.exit()), ((8.0, 47.0), (20, 3)));
    let [plant] = level.spawns() else {
        panic!("one plant a pipe")
    };
    assert_eq!((plant.column, plant.row, plant.kind), (12, 2, Kind::Plant));
    assert_eq!([1, 2].map(|row| level.tile(17, row).id()), [14, 30]);
}

#[test]
fn without_marks_a_level_runs_from_end_to_end() {
    let mut world = World::new(
        &Level::from_text("------\n--oo--\nXXXXXX").unwrap(),
        Rules::default(),
    );
    (0..60).for_each(|_| world.step(Keys::RIGHT));
    assert_eq!(
        (world.outcome(), world.summary().coins),
        (Some(Outcome::Won), 2)
    );
}

#[test]
fn the_way_that_a_file_was_saved_does_not_matter() {
    let saved = format!("\u{feff}\r\n{}\r\n\r\n", LEVEL.replace('\n', "  \r\n"));
    assert_eq!(
        Level::from_text(&saved).unwrap(),
        Level::from_text(LEVEL).unwrap()
    );
}

#[test]
fn mistakes_are_named_with_their_place() {
    for (text, message) in [
        ("\n---\n-é-", "line 3, column 2: unknown character 'é'"),
        (
            "---\n--",
            "line 2, column 3: this row has 2 cells, but the first has 3",
        ),
        (" \n", "line 1, column 1: the level has no rows"),
        (
            &"-\n".repeat(17),
            "line 17, column 1: a level has at most 16 rows",
        ),
    ] {
        assert_eq!(Level::from_text(text).unwrap_err().to_string(), message);
    }
}

#[test]
fn levels_play_by_the_frameworks_conventions() {
    let sky = "--------------------\n".repeat(6);
    for (what, rows) in [
        (
            "no floor at the start",
            "-------------------- -XXXXXXXXXXXXXXXXXXX",
        ),
        (
            "a flag on a ledge",
            "----------F--------- ----------#--------- -------------------- -------------------- M------------------- XXXXXXXXXXXXXXXXXXXX",
        ),
        (
            "a last floor up high",
            "-------------------% -------------------- -------------------- -------------------- XXXXXXXXXXXXXXXXXXX-",
        ),
        ("path marks", "xxxxxxxxxxxxxxxxxxxx XXXXXXXXXXXXXXXXXXXX"),
        ("several marks", "M#F--M------------F- XXXXXXXXXXXXXXXXXXXX"),
    ] {
        let level = Level::from_text(&(sky.clone() + &rows.replace(' ', "\n"))).unwrap();
        let mut world = World::new(&level, Rules::default());
        (0..200).for_each(|_| world.step(Keys::RIGHT));
        assert_eq!(world.outcome(), Some(Outcome::Won), "{what}");
        assert!(world.summary().cells >= 9, "{what}");
    }
    assert_eq!(
        Level::from_text("-T-TT-\nXXXXXX").unwrap().spawns().len(),
        1
    );
}
