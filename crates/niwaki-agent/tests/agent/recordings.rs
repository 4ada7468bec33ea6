//! Trees must press the keys that they pressed in the papers' own system.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use niwaki_platformer::{Level, LevelSpec, LevelType, Rules};

/// Checks every row of a table, and returns the scores.
fn check(table: &Path, tree_of: impl Fn(&HashMap<String, String>) -> String) -> Vec<f64> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(table)
        .unwrap();
    let rows = reader
        .deserialize::<HashMap<String, String>>()
        .map(Result::unwrap);
    let scores = rows.enumerate().map(|(index, row)| {
        let level_type = match row["type"].as_str() {
            "overground" => LevelType::Overground,
            _ => LevelType::Underground,
        };
        let spec = LevelSpec::new(
            row["seed"].parse().unwrap(),
            row["difficulty"].parse().unwrap(),
            level_type,
        );
        let (end, keys) = crate::play(
            &tree_of(&row),
            &Level::generate(&spec).unwrap(),
            Rules::default(),
        );
        assert_eq!(keys, row["keys"], "row {index}");
        assert_eq!(
            end.outcome.unwrap().to_string(),
            row["outcome"],
            "row {index}"
        );
        assert!(
            (end.score - row["score"].parse::<f64>().unwrap()).abs() < 0.01,
            "row {index}"
        );
        end.score
    });
    scores.collect()
}

#[test]
fn run_right_safe_presses_the_recorded_keys() {
    let scores = check(Path::new("tests/data/run-right-safe.tsv"), |_| {
        "RunRightSafe".into()
    });
    assert_eq!(scores.len(), 10);
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn all_recorded_trees_match() {
    let folder = PathBuf::from(std::env::var_os("NIWAKI_REFERENCE").unwrap());
    let read = |row: &HashMap<String, String>| {
        std::fs::read_to_string(folder.join("trees").join(&row["tree"])).unwrap()
    };
    assert_eq!(check(&folder.join("trees.tsv"), read).len(), 360);
    let scores = check(&folder.join("run-right-safe.tsv"), |_| {
        "RunRightSafe".into()
    });
    assert_eq!(
        format!("{:.1}", scores.iter().sum::<f64>() / 20.0),
        "21790.2"
    );
}
