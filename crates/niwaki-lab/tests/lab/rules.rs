//! What a designer protects: `keep`, definitions, and a tree's shape.

use std::ops::ControlFlow;
use std::sync::Arc;

use niwaki_bt::{Status, Tree};
use niwaki_lab::*;
use niwaki_play::{Action, Registry, Simulated, Simulation};
use tempfile::tempdir;

use crate::memetic::{experiment, game, run};
use crate::toy::go_on;

/// A rule that only loses points.
const RULE: &str = "keep { (Moon > 0.5) Aim(3.14159) }";

fn improved(text: &str, settings: &str) -> Improvement {
    let given = Layers::parse(&format!("evaluations = 3000\n{settings}")).unwrap();
    let tree = Tree::parse(text, game().vocabulary()).unwrap();
    let experiment = Experiment::for_improving(given, &|_| Ok(game())).unwrap();
    experiment.improve(&tree, go_on).unwrap()
}

fn assert_begins_with_the_rule(tree: &Tree) {
    assert!(
        tree.to_string()
            .trim_start_matches("reactive_")
            .starts_with(&format!("selector {{\n  {RULE}\n")),
        "{tree}"
    );
}

#[test]
fn a_given_rule_stays_through_every_search_and_pruning() {
    let text = format!("selector {{ {RULE} Aim(0) }}");
    let found = improved(&text, "");
    assert!(found.is_better);
    assert_begins_with_the_rule(&found.tree);
    for search in ["ga", "random", "memetic"] {
        let settings = format!("search = '{search}'\nstart_from = \"{text}\\n\"");
        let summary = run(&settings, tempdir().unwrap().path());
        [summary.best, summary.pruned]
            .iter()
            .for_each(assert_begins_with_the_rule);
    }
    let evaluator = &mut experiment("").evaluator().unwrap();
    let pruned = prune(
        &Default::default(),
        evaluator,
        &found.tree,
        &[1, 2],
        99,
        |_, _| ControlFlow::Continue(()),
    );
    assert_begins_with_the_rule(&pruned.unwrap().tree);
    let explained = explain(evaluator, &found.tree, &[1, 2, 3]).unwrap();
    assert!(explained.blocks[0].without.mean() > explained.score.mean() + 1.0);
}

#[test]
fn a_grammars_rule_stays() {
    let folder = tempdir().unwrap();
    let grammar = folder.path().join("rule.bnf");
    let rules = format!("<tree> ::= \"selector {{ {RULE} Aim(\" -4.0..4.0 \") }}\"\n");
    std::fs::write(&grammar, rules).unwrap();
    for search in ["ga", "memetic"] {
        let settings = format!("search = '{search}'\ngrammar = {grammar:?}");
        assert_begins_with_the_rule(&run(&settings, tempdir().unwrap().path()).pruned);
    }
}

#[test]
fn a_definition_is_not_edited_inside() {
    let definition = "define Guess { sequence { Aim(1.5 Wind) } }";
    let found = improved(
        &format!("{definition} selector {{ keep {{ sequence {{ (Wind > 0) Guess }} }} Aim(1) }}"),
        "",
    );
    assert!(
        found.is_better && found.tree.to_string().starts_with(definition),
        "{}",
        found.tree
    );
}

#[test]
fn changing_numbers_keeps_every_node_and_term() {
    let shape = |tree: &Tree| {
        tree.to_string()
            .replace(|it: char| "0123456789.+- ".contains(it), "")
    };
    let text =
        "selector { sequence { (Moon > 0.5) Aim(0.5 Wind + 0.5 Moon + 1) } Aim(0.5 Wind + 1) }";
    let found = improved(text, "change = 'numbers'");
    assert!(found.is_better);
    assert_eq!(
        shape(&found.tree),
        shape(&Tree::parse(text, game().vocabulary()).unwrap())
    );
}

#[test]
fn an_edit_that_does_not_pay_is_undone() {
    // It never acts, so tuning moves its numbers at random.
    let sound = "sequence { (Moon > 5) Aim(0.123 Wind) }";
    let found = improved(&format!("selector {{ {sound} Aim(1) }}"), "");
    assert!(
        found.is_better && found.tree.to_string().contains(sound),
        "{}",
        found.diff
    );
}

/// Scores a point for each halt that it is told of.
#[derive(Default)]
struct Runway {
    steps: u32,
    halts: u32,
}

impl Simulation for Runway {
    const NAME: &str = "Runway";

    fn register(leaves: &mut Registry<Self>) {
        leaves.category("Keep", "it", &["Even", "Odd"], |it| it.steps as usize % 2);
        leaves.action("Cooldown", "rests", |_| ());
        leaves.action_with(Action::new("Charge", "never ends"), |_, _, _| {
            Status::Running
        });
        leaves.on_halt("Charge", |it| it.halts += 1);
    }

    fn start(_: i64) -> Self {
        Self::default()
    }

    fn step(&mut self) {
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 12
    }

    fn score(&self) -> f64 {
        self.halts.into()
    }
}

#[test]
fn a_halted_action_is_told_once() {
    let game: Arc<dyn Game> = Arc::new(Simulated::<Runway>::new().unwrap());
    let evaluator = &mut game
        .evaluator(&Default::default(), &Inputs::default())
        .unwrap();
    for (text, halts) in [
        ("Charge", 0.0),
        ("selector { timeout 3 { Charge } Cooldown }", 3.0),
        (
            "reactive_selector { sequence { (Keep == Odd) Cooldown } Charge }",
            6.0,
        ),
    ] {
        let tree = Tree::parse(text, game.vocabulary()).unwrap();
        assert_eq!(
            score(evaluator, &tree, [1]).unwrap().mean(),
            halts,
            "{text}"
        );
    }
}
