//! What comes back is no worse than what was given, in rare situations too, and obeys its `keep`.

use std::ops::ControlFlow::Continue;

use niwaki_bt::Tree;
use niwaki_lab::*;
use niwaki_play::Simulation;
use tempfile::tempdir;

use crate::cliffs::*;
use crate::toy::go_on;

/// No run of these tests meets a cliff.
type Rare = Cliffs<1_000_000_000>;

fn evolved<S: Simulation>(start: &str, settings: &str) -> Summary {
    let experiment = on::<S>(&format!("start_from = \"{start}\\n\"\n{settings}"));
    experiment.evolve(tempdir().unwrap().path(), go_on).unwrap()
}

fn pruned<S: Simulation>(text: &str) -> Pruned {
    let (evaluator, seeds) = (
        &mut on::<S>("").evaluator().unwrap(),
        Vec::from_iter(1..=20),
    );
    prune(
        &Default::default(),
        evaluator,
        &parse(text),
        &seeds,
        200,
        |_, _| Continue(()),
    )
    .unwrap()
}

fn assert_survives(tree: &Tree) {
    assert!(at_cliffs(tree).mean() > 0.0, "{tree}");
}

#[test]
fn a_search_improves_a_tree_and_leaves_its_rule_for_a_rare_case() {
    let starts = [
        "selector { sequence { Cliff Jump } sequence { (Coin > 0.95) Grab } Walk }",
        "selector { sequence { Bell selector { sequence { Cliff Jump } Walk } } sequence { non { Cliff } Walk } Jump }",
    ];
    for start in starts {
        for search in ["memetic", "ga", "random"] {
            let summary = evolved::<Rare>(start, &format!("search = '{search}'"));
            assert_survives(&summary.best);
            assert_survives(&summary.pruned);
            let gain = at_cliffs(&summary.pruned).mean() - at_cliffs(&parse(start)).mean();
            assert!(
                gain > if search == "memetic" { 0.5 } else { -0.01 },
                "{search}: {gain}"
            );
        }
        let found = on::<Rare>("").improve(&parse(start), go_on).unwrap();
        assert!(found.is_better && !found.never_ran.is_empty());
        assert_survives(&found.tree);
    }
}

#[test]
fn a_tree_that_is_not_beaten_is_the_result_also_after_resuming() {
    for search in ["memetic", "ga"] {
        let directory = tempdir().unwrap();
        let experiment = on::<Rare>(&format!(
            "start_from = \"{CAREFUL}\\n\"\nsearch = '{search}'"
        ));
        let first = experiment.evolve(directory.path(), go_on).unwrap();
        let limits = &toml::Table::new();
        let again =
            Experiment::resume(experiment.game, directory.path(), limits, 1, go_on).unwrap();
        for summary in [first, again] {
            assert_eq!([summary.best, summary.pruned], [CAREFUL; 2].map(parse));
        }
    }
}

#[test]
fn pruning_keeps_and_lists_what_never_ran() {
    let result = pruned::<Rare>(
        "selector { sequence { Cliff Jump } sequence { (Coin > 0.5) Grab } sequence { Bell Walk } Walk }",
    );
    assert_eq!(result.tree, parse(CAREFUL));
    assert_eq!(result.never_ran, ["sequence { Cliff Jump }"]);
    for text in [
        "selector { sequence { non { Cliff } Walk } Jump }",
        "selector { sequence { selector { Cliff (Coin > 0.99) } Jump } Walk }",
        "selector { sequence { (Coin + 2 Cliff > 1.5) Jump } Walk }",
        "reactive_selector { sequence { Cliff Jump } March }",
    ] {
        assert_survives(&pruned::<Rare>(text).tree);
    }
}

#[test]
fn pruning_removes_a_rule_that_cannot_be_reached() {
    let hidden = "sequence { (Coin > 0.5) Bell Jump } Walk sequence { Bell Jump } }";
    assert_eq!(
        pruned::<Rare>(&CAREFUL.replace("Walk }", hidden)).tree,
        parse(CAREFUL)
    );
}

#[test]
fn a_runs_pruning_keeps_an_evolved_rule_that_its_seeds_do_not_need() {
    let folder = tempdir().unwrap();
    let grammar = folder.path().join("one.bnf");
    let rules = "<tree> ::= \"selector { sequence { Cliff Jump } sequence { Bell Walk } Walk }\"\n";
    std::fs::write(&grammar, rules).unwrap();
    let experiment = on::<Cliffs<40>>(&format!("search = 'ga'\ngrammar = {grammar:?}"));
    let seeds = experiment.settings.first_seeds();
    let careless = score(&mut experiment.evaluator().unwrap(), &parse("Walk"), seeds);
    assert_eq!(careless.unwrap().mean(), 5.0);
    let summary = experiment
        .evolve(&folder.path().join("run"), go_on)
        .unwrap();
    assert_eq!(
        summary.pruned,
        parse("selector { sequence { Cliff Jump } Walk }")
    );
}

#[test]
fn a_kept_rule_is_obeyed_in_every_tick_whatever_would_pay() {
    let violations = |tree: &Tree| at_cliffs(tree).total("violations").unwrap();
    for start in [
        "selector { keep { sequence { Bell Wait } } Walk }",
        "selector { sequence { (Coin > 2) Grab } sequence { keep { Bell } Wait } Walk }",
    ] {
        let found = on::<Rare>("").improve(&parse(start), go_on).unwrap();
        assert!(found.is_better);
        assert_eq!(violations(&found.tree), 0.0, "{}", found.tree);
        for search in ["memetic", "ga"] {
            let tree = evolved::<Rare>(start, &format!("search = '{search}'")).pruned;
            assert_eq!(violations(&tree), 0.0, "{tree}");
        }
    }
    let tree = pruned::<Rare>(
        "selector { keep { sequence { Bell Wait } } sequence { (Coin < 0.9) Walk } March }",
    )
    .tree;
    assert!(tree.to_string().contains("Walk"), "{tree}");
}

#[test]
fn kept_rules_do_not_come_to_interrupt_each_other() {
    let experiment = on::<Rare>("");
    let asking = |text| parse(text).asking_kept_rules(experiment.game.vocabulary());
    assert_eq!(
        asking("selector { sequence { Cliff Jump } keep { Bell March } March }"),
        parse(
            "reactive_selector { selector { sequence { Cliff Jump } keep { Bell March } } March }"
        )
    );
    let plain = "selector { keep { Bell March } sequence { Cliff Jump } Walk }";
    assert_eq!(asking(plain), parse(plain));
}
