//! Starting from given trees and earlier runs.

use std::fs;
use std::path::{Path, PathBuf};

use niwaki_ge::{Grammar, Random};
use niwaki_lab::*;
use serde_json::Value;
use tempfile::tempdir;

use crate::toy::*;

fn started(
    from: &[&PathBuf],
    population: usize,
    grammar: &Grammar,
    directory: &Path,
) -> Result<Summary, Error> {
    let mut experiment = toy(1).experiment(&small(Schedule::Single, population, 1), grammar)?;
    experiment.inputs.start_from = from.iter().copied().cloned().collect();
    experiment.evolve(directory, go_on)
}

fn population(directory: &Path) -> Vec<Value> {
    let text = fs::read_to_string(directory.join("checkpoint.json")).unwrap();
    let checkpoint: Value = serde_json::from_str(&text).unwrap();
    checkpoint["run"]["population"].as_array().unwrap().clone()
}

#[test]
fn any_kind_of_grammar_is_matched() {
    for (source, text, other) in [
        ("<a> ::= <a> x | y", "y x x", "x y"),
        (
            "<a> ::= <b> <b>\n<b> ::= x | xy | y | yz | z",
            "xy z",
            "xyz",
        ),
        (
            "<a> ::= <b> <b>\n<b> ::= x | xy | y | yz | z",
            "x yz",
            "x y z",
        ),
        ("<a> ::= x <a> | y", "x x y", "x x"),
        ("<a> ::= <a> <a> | <a> | x | y", "x y y x", "x z"),
        ("<a> ::= <b><b>z<b>\n<b> ::= \"\" | x", "xz", "xxxz"),
        ("<a> ::= [0:3]<b> z\n<b> ::= x | y", "y x z", "x x x x z"),
    ] {
        let grammar = Grammar::parse(source).unwrap();
        let genome_for = |text| grammar.genome_for(text, 1.0, &mut Random::new(1, 0));
        let genome = genome_for(text).expect(source);
        let mapping = grammar.map(&genome).unwrap();
        assert_eq!(mapping.text(), text);
        assert_eq!(genome.len(), 2 * mapping.effective());
        assert_eq!(genome_for(other), None);
    }
}

#[test]
fn a_run_gives_its_fittest_individuals_whatever_the_grammar() {
    let root = tempdir().unwrap();
    let [tree, first, same, other] = ["t.bt", "a", "b", "c"].map(|name| root.path().join(name));
    fs::write(&tree, PERFECT).unwrap();
    started(&[&tree], 10, &grammar(), &first).unwrap();
    started(&[&first], 4, &grammar(), &same).unwrap();
    assert_eq!(population(&same), population(&first)[..4]);

    let reordered = Grammar::parse(&GRAMMAR.replace("Left | Right", "Right | Left")).unwrap();
    let summary = started(&[&first], 10, &reordered, &other).unwrap();
    assert_eq!(summary.fitness, PERFECT_SCORE);
    for (new, old) in population(&other).iter().zip(population(&first)) {
        assert_eq!(
            (&new["scores"], &new["tree"]),
            (&old["scores"], &Value::Null)
        );
    }
}

#[test]
fn a_tree_that_the_grammar_cannot_write_lives_on_unchanged() {
    let root = tempdir().unwrap();
    let [tree, run, refused] = ["t.bt", "a", "b"].map(|name| root.path().join(name));
    fs::write(&tree, PERFECT).unwrap();
    let poor = Grammar::parse("<tree> ::= Left | Wait").unwrap();
    started(&[&tree], 2, &poor, &run).unwrap();
    let summary = resume(&run, Some(20), &toy(1), go_on).unwrap();
    assert_eq!((summary.generations, summary.fitness), (10, PERFECT_SCORE));
    let population = population(&run);
    assert_eq!(population[0]["tree"], summary.best.to_string());
    assert!(population[1]["tree"].is_null());

    for (count, word) in [(2, "breed"), (3, "too many")] {
        let error = started(&vec![&tree; count], 2, &poor, &refused).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
    assert!(!refused.exists());
}
