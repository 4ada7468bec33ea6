//! A search from outside the crate, which races trees whose true scores are known.

use std::sync::Arc;

use niwaki_bt::{Span, Status};
use niwaki_ge::Random;
use niwaki_lab::search::{Context, Individual, Progress, Search, register_search};
use niwaki_lab::*;
use niwaki_play::{Action, Registry, Simulated, Simulation};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::directory::files;
use crate::toy::go_on;

/// `Pull(n)` scores `n` on average. Luck adds up to 6 for an arm, and up to 1000 for the seed.
struct Bandit {
    seed: u64,
    score: Option<f64>,
}

impl Simulation for Bandit {
    const NAME: &str = "Bandit";
    const DEFAULTS: &str = "population = 2\nthreads = 1";

    fn register(leaves: &mut Registry<Self>) {
        leaves.condition("Always", "holds", |_| true);
        leaves.condition("Even", "holds for even seeds", |it| it.seed % 2 == 0);
        for (parity, name) in [(0, "CallEven"), (1, "CallOdd")] {
            leaves.action(name, "scores 30 if it is right", move |it| {
                it.score = Some(30.0 * f64::from(it.seed % 2 == parity));
            });
        }
        leaves.condition("Storm", "holds for one seed in 60", |it| it.seed % 60 == 0);
        leaves.action("Sail", "scores 30, but sinks in a storm", |it| {
            it.score = Some(if it.seed % 60 == 0 { -1000.0 } else { 30.0 });
        });
        let pull = Action::new("Pull", "pulls").with("arm", Span::whole(0, 99));
        leaves.action_with(pull, |it, numbers, _| {
            let luck = |stream| Random::new(it.seed, stream).uniform();
            it.score = Some(numbers[0] + 6.0 * luck(1 + numbers[0] as u64) + 1000.0 * luck(0));
            Status::Acted
        });
    }

    fn start(seed: i64) -> Self {
        let seed = seed as u64;
        Self { seed, score: None }
    }

    fn step(&mut self) {
        self.score.get_or_insert(0.0);
    }

    fn is_over(&self) -> bool {
        self.score.is_some()
    }

    fn score(&self) -> f64 {
        self.score.unwrap_or(0.0)
    }
}

niwaki_lab::settings! {
    #[derive(Serialize, Deserialize)]
    #[serde(default)]
    struct Arms {
        /// How many arms are tried.
        arms: usize = 4, Number("N"), 1..=100;
    }
}

#[derive(Default, Serialize, Deserialize)]
struct ArmRace;

impl Search for ArmRace {
    const NAME: &str = "arm-race";
    const FINAL_SHARE: f64 = 0.2;

    fn settings() -> Vec<Setting> {
        Arms::declared()
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let Arms { arms } = context.own_settings()?;
        let trees = (0..arms).map(|arm| context.parse(&format!("Pull({arm})")).unwrap());
        let best = context.successive_halving(context.individuals(trees)?, 2, 4)?;
        let ranked = context.race(best.iter().map(Individual::unscored).collect(), 128)?;
        context.hall_of_fame.offer_all(&ranked);
        Ok(ranked)
    }
}

/// Ends with a tree that is larger and worse than one of its hall of fame.
#[derive(Default, Serialize, Deserialize)]
struct LuckyWinner;

impl Search for LuckyWinner {
    const NAME: &str = "lucky-winner";
    const FINAL_SHARE: f64 = 0.9;

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let mut played = context.individuals([context.parse("Pull(50)")?])?;
        context.play_fresh(&mut played, 100)?;
        context.hall_of_fame.offer_all(&played);
        Ok(played)
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let winner = "selector { sequence { Even CallEven } CallOdd }";
        context.final_selection(vec![context.parse(winner)?])
    }
}

#[test]
fn a_smaller_tree_of_the_hall_of_fame_takes_the_place_of_a_worse_winner() {
    register_search::<LuckyWinner>();
    let experiment = experiment("search = 'lucky-winner'\nevaluations = 1000").unwrap();
    let summary = experiment.evolve(tempdir().unwrap().path(), go_on).unwrap();
    assert_eq!(summary.pruned.to_string(), "Pull(50)");
}

/// Spends all but 200 evaluations, and then ends with a tree whose first rule is seldom needed.
#[derive(Default, Serialize, Deserialize)]
struct LateSailor;

impl Search for LateSailor {
    const NAME: &str = "late-sailor";
    const FINAL_SHARE: f64 = 0.1;

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let mut played = context.individuals([context.parse("Sail")?])?;
        context.play_fresh(&mut played, context.budget().remaining_evaluations() - 200)?;
        Ok(played)
    }

    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let winner = "selector { sequence { Storm Pull(1) } Sail }";
        context.final_selection(vec![context.parse(winner)?])
    }
}

#[test]
fn a_run_with_few_evaluations_left_keeps_a_rule_against_a_rare_failure() {
    register_search::<LateSailor>();
    for evaluations in (4100..4160).step_by(5) {
        let experiment = experiment(&format!(
            "search = 'late-sailor'\nevaluations = {evaluations}"
        ));
        let summary = experiment.unwrap().evolve(tempdir().unwrap().path(), go_on);
        assert_ne!(summary.unwrap().best.to_string(), "Sail", "{evaluations}");
    }
}

fn game() -> Arc<dyn Game> {
    Arc::new(Simulated::<Bandit>::new().unwrap())
}

fn experiment(settings: &str) -> Result<Experiment, Error> {
    register_search::<ArmRace>();
    Experiment::new(Layers::parse(settings).unwrap(), &|_| Ok(game()))
}

#[test]
fn racing_finds_the_best_arm_with_few_evaluations() {
    let directory = tempdir().unwrap();
    let experiment = experiment("search = 'arm-race'\narms = 32\nevaluations = 3000").unwrap();
    let summary = experiment.evolve(directory.path(), go_on).unwrap();
    assert_eq!(summary.pruned.to_string(), "Pull(31)");
    assert_eq!(summary.hall_of_fame.last().unwrap().tree, "Pull(31)");
    assert!(summary.evaluations <= 3000);
    // Playing every arm on the race's 128 seeds would take 4096.
    let first = SavedRun::open(directory.path()).unwrap().history()[0].evaluations;
    assert!(first < 600, "{first}");
}

#[test]
fn an_outside_search_keeps_its_settings_when_resumed() {
    let (whole, parts) = (tempdir().unwrap(), tempdir().unwrap());
    let experiment = experiment("search = 'arm-race'\narms = 9\nevaluations = 1000").unwrap();
    experiment.evolve(whole.path(), go_on).unwrap();
    let stop = |now: Progress| match now.generations {
        0 => go_on(now),
        _ => std::ops::ControlFlow::Break(()),
    };
    experiment.evolve(parts.path(), stop).unwrap_err();
    Experiment::resume(game(), parts.path(), &Default::default(), 1, go_on).unwrap();
    assert_eq!(files(parts.path()), files(whole.path()));
}

#[test]
fn an_outside_search_ends_with_its_time() {
    let settings = "search = 'arm-race'\nevaluations = 1_000_000_000\nmax_seconds = 1e-9";
    let directory = tempdir().unwrap();
    let summary = experiment(settings)
        .unwrap()
        .evolve(directory.path(), go_on)
        .unwrap();
    assert_eq!(
        (summary.ending, summary.generations),
        (Ending::MaxSeconds, 2)
    );
    assert!(!summary.hall_of_fame.is_empty());
}

#[test]
fn the_settings_of_a_search_are_checked() {
    let fault = |settings| experiment(settings).err().unwrap().to_string();
    assert!(fault("search = 'arm-race'\narms = 0").contains("from 1 to 100"));
    assert!(fault("search = 'ga'\narms = 3").contains("does not apply"));
}
