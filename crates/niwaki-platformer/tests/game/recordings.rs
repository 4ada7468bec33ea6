//! Levels and episodes recorded from the Mario AI Benchmark 0.1.5 must come out the same.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crc32fast::Hasher;
use niwaki_platformer::{Keys, Level, LevelSpec, Rules, World, Zoom};
use serde::de::{DeserializeOwned, IntoDeserializer, value::Error};

type Row = HashMap<String, String>;

fn rows(path: &Path) -> Vec<Row> {
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path);
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

fn named<T: DeserializeOwned>(name: &str) -> T {
    T::deserialize(IntoDeserializer::<Error>::into_deserializer(name)).unwrap()
}

fn level_of(row: &Row) -> Level {
    let (seed, difficulty) = (
        row["seed"].parse().unwrap(),
        row["difficulty"].parse().unwrap(),
    );
    let mut spec = LevelSpec::new(seed, difficulty, named(&row["type"]));
    spec.length = row["length"].parse().unwrap();
    spec.dead_ends = row["dead_ends"] == "1";
    spec.enemies = row["enemies"] == "1";
    Level::generate(&spec).unwrap()
}

fn crc(row: &Row, column: &str) -> u32 {
    u32::from_str_radix(&row[column], 16).unwrap()
}

fn check_level(row: &Row) {
    let level = &level_of(row);
    let tiles: Vec<u8> = (0..level.height())
        .flat_map(|row| (0..level.width()).map(move |column| level.tile(column, row).id()))
        .collect();
    let spawns: Vec<String> = (level.spawns().iter())
        .map(|spawn| format!("{},{},{}", spawn.column, spawn.row, spawn.kind.id()))
        .collect();
    let exit = (
        row["exit_x"].parse().unwrap(),
        row["exit_y"].parse().unwrap(),
    );
    assert_eq!(level.exit(), exit, "{row:?}");
    assert_eq!(crc32fast::hash(&tiles), crc(row, "tiles_crc"), "{row:?}");
    assert_eq!(
        crc32fast::hash(spawns.join(" ").as_bytes()),
        crc(row, "spawns_crc"),
        "{row:?}"
    );
}

fn hash_tick(world: &World, motion: &mut Hasher, view: &mut Hasher) {
    let seen = world.observe();
    let flags = [
        seen.on_ground(),
        seen.may_jump(),
        seen.can_shoot(),
        seen.carrying(),
    ];
    motion.update(&seen.position().0.to_le_bytes());
    motion.update(&seen.position().1.to_le_bytes());
    motion.update(&[
        seen.mode() as u8,
        flags.iter().rfold(0, |bits, &f| bits << 1 | u8::from(f)),
    ]);
    for (kind, x, y) in world.bodies() {
        motion.update(&[kind.id()]);
        motion.update(&x.to_le_bytes());
        motion.update(&y.to_le_bytes());
    }
    for zoom in [Zoom::Detailed, Zoom::Classes, Zoom::Binary] {
        for line in [seen.terrain_grid(zoom), seen.body_grid(zoom)].as_flattened() {
            view.update(&line.map(i8::cast_unsigned));
        }
    }
}

/// Plays every episode in one recycled world, which must leave no trace of the one before.
fn check_episodes(rows: &[Row]) {
    let mut world = World::new(&level_of(&rows[0]), Rules::default());
    for row in rows {
        let id = &row["id"];
        let rules = Rules::new(row["time_limit"].parse().unwrap(), named(&row["mode"]));
        world = world.recycle(&level_of(row), rules);
        let (mut motion, mut view) = (Hasher::new(), Hasher::new());
        hash_tick(&world, &mut motion, &mut view);
        for keys in Keys::parse_all(&row["keys"]).unwrap() {
            world.step(keys);
            hash_tick(&world, &mut motion, &mut view);
        }
        assert_eq!(
            motion.finalize(),
            crc(row, "motion_crc"),
            "motion of episode {id}"
        );
        assert_eq!(
            view.finalize(),
            crc(row, "view_crc"),
            "view of episode {id}"
        );

        let end = world.summary();
        assert_eq!(end.outcome, Some(named(&row["outcome"])), "episode {id}");
        assert_eq!(end.final_mode, named(&row["final_mode"]), "episode {id}");
        assert_eq!(end.x, row["x"].parse::<f32>().unwrap(), "episode {id}");
        assert!(
            (end.score - row["score"].parse::<f64>().unwrap()).abs() < 0.01,
            "episode {id}"
        );
        for (column, count) in [
            ("ticks", end.ticks),
            ("cells", end.cells as u32),
            ("coins", end.coins),
            ("mushrooms", end.mushrooms),
            ("flowers", end.flowers),
            ("kills", end.kills),
            ("stomp_kills", end.stomp_kills),
            ("fire_kills", end.fire_kills),
            ("shell_kills", end.shell_kills),
            ("time_left", end.time_left),
        ] {
            assert_eq!(count.to_string(), row[column], "{column} of episode {id}");
        }
    }
}

fn check_folder(folder: &Path) -> (usize, usize) {
    let (levels, episodes) = (
        rows(&folder.join("levels.tsv")),
        rows(&folder.join("episodes.tsv")),
    );
    levels.iter().for_each(check_level);
    check_episodes(&episodes);
    (levels.len(), episodes.len())
}

#[test]
fn a_selection_of_the_recordings_matches() {
    let (levels, episodes) = check_folder(Path::new("tests/data"));
    assert!(levels >= 20 && episodes >= 10);
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn all_recordings_match() {
    let folder = PathBuf::from(std::env::var_os("NIWAKI_REFERENCE").unwrap());
    assert_eq!(check_folder(&folder), (600, 332));
}
