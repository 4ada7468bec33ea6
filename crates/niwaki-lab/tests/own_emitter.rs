//! An emitter from outside the crate. It has a process of its own, since every later run there would have it too.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use niwaki_bt::Tree;
use niwaki_lab::search::{Context, Emitter, Turn, register_emitter};
use niwaki_lab::{Error, Experiment, Layers};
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

#[test]
fn it_gets_turns_and_keeps_its_state_between_them() {
    register_emitter::<Knocker>();
    let game = Arc::new(Simulated::<Door>::new().unwrap());
    let experiment = Experiment::new(Layers::default(), &|_| Ok(game.clone())).unwrap();
    let found = experiment
        .evolve(tempfile::tempdir().unwrap().path(), |_| Continue(()))
        .unwrap();
    assert!(
        found.pruned.to_string().contains("loop 5"),
        "{}",
        found.pruned
    );
}
