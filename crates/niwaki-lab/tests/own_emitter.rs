//! An emitter from outside the crate. It has a process of its own, since every later run there would have it too.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use niwaki_bt::Tree;
use niwaki_lab::search::{Character, Context, Emitter, Turn, register_emitter};
use niwaki_lab::{Error, Experiment, Layers, Summary};
use niwaki_play::{Registry, Simulated, Simulation};
use serde::{Deserialize, Serialize};

/// Pays only for knocking five times and then entering, which shows in no measure.
#[derive(Default)]
struct Door {
    knocks: u32,
    has_entered: bool,
}

impl Simulation for Door {
    const NAME: &str = "Door";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 300\nwithout = 'random-trees,random-edits,single-edits,planning,critic'";

    fn register(leaves: &mut Registry<Self>) {
        leaves.condition("Dark", "it", |_| true);
        leaves.action("Knock", "it", |it| it.knocks += 1);
        leaves.action("Enter", "it", |it| it.has_entered = true);
    }

    fn start(_: i64) -> Self {
        Self::default()
    }

    fn step(&mut self) {
        self.has_entered |= self.knocks == 0 || self.knocks > 9;
    }

    fn is_over(&self) -> bool {
        self.has_entered
    }

    fn score(&self) -> f64 {
        (self.knocks == 5).into()
    }
}

/// Tries one more knock in each turn.
#[derive(Serialize, Deserialize)]
struct Knocker(u32);

impl Emitter for Knocker {
    const NAME: &str = "knocker";

    fn new(_: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Some(Self(0)))
    }

    fn optimism(&self, _: Option<&Tree>, _: &Context) -> f64 {
        f64::from(self.0 < 8)
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        self.0 += 1;
        Ok(vec![turn.context.parse(&format!(
            "sequence {{ loop {} {{ Knock }} Enter }}",
            self.0
        ))?])
    }
}

fn evolved(settings: &str) -> Summary {
    register_emitter::<Knocker>();
    let game = Arc::new(Simulated::<Door>::new().unwrap());
    let experiment =
        Experiment::new(Layers::parse(settings).unwrap(), &|_| Ok(game.clone())).unwrap();
    experiment
        .evolve(tempfile::tempdir().unwrap().path(), |_| Continue(()))
        .unwrap()
}

#[test]
fn it_gets_turns_and_keeps_its_state_between_them() {
    let found = evolved("").pruned;
    assert!(found.to_string().contains("loop 5"), "{found}");
}

#[test]
fn it_proposes_trees_for_a_cast_too() {
    let others = "random-trees,random-edits,single-edits,tuning";
    let [with, without] = ["", ",knocker"].map(|it| {
        evolved(&format!(
            "traits = 'Knock'\nevaluations = 1000\nwithout = '{others}{it}'"
        ))
        .cast
    });
    let has_won = |it: &Character| it.score.mean == 1.0;
    assert!(
        with.characters.iter().any(has_won) && !without.characters.iter().any(has_won),
        "{with:?}"
    );
}
