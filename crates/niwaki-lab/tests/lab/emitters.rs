//! Each emitter of the memetic search alone, on a problem whose answer is known.

use std::ops::ControlFlow;
use std::sync::Arc;

use niwaki_bt::{Status, Tree};
use niwaki_ge::Random;
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use niwaki_play::{Action, Kind, Registry, Simulated, Simulation, Thing, WorldBuilder};
use tempfile::tempdir;

use crate::directory::files;
use crate::planning::{Signals, evolved};
use crate::toy::go_on;

/// The setting that leaves only these of the built-in emitters.
pub fn only(names: &[&str]) -> String {
    let all = [
        "random-trees",
        "priorities",
        "planning",
        "single-edits",
        "random-edits",
        "tuning",
        "dense",
        "critic",
    ];
    let others = Vec::from_iter(all.into_iter().filter(|it| !names.contains(it)));
    format!("without = {others:?}")
}

pub fn game<S: Simulation>() -> Arc<dyn Game> {
    Arc::new(Simulated::<S>::new().unwrap())
}

/// Rocks lie at random around the player. In each step, `Duck` pays if one is just ahead, and `Walk` if none is.
struct Rocks {
    random: Random,
    rocks: [[f64; 2]; 4],
    steps: u32,
    score: f64,
}

impl Rocks {
    fn scatter(&mut self) {
        self.rocks = [(); 4]
            .map(|()| [7, 3].map(|side| (self.random.below(side) as i32 - side as i32 / 2).into()));
    }

    fn is_blocked(&self) -> bool {
        self.rocks
            .iter()
            .any(|&[x, y]| (1.0..=2.0).contains(&x) && y == 0.0)
    }
}

impl Simulation for Rocks {
    const NAME: &str = "Rocks";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 80_000\nthreads = 1";

    fn register(leaves: &mut Registry<Self>) {
        leaves.action("Walk", "it", |it| it.score += f64::from(!it.is_blocked()));
        leaves.action("Duck", "it", |it| it.score += f64::from(it.is_blocked()));
        leaves.world(
            WorldBuilder::default().kind(Kind::new("Rock")),
            |it, seen| {
                seen.things
                    .extend(it.rocks.map(|[x, y]| (0, Thing::at(x, y))));
            },
        );
    }

    fn start(seed: i64) -> Self {
        let mut game = Self {
            random: Random::new(seed as u64, 0),
            rocks: Default::default(),
            steps: 0,
            score: 0.0,
        };
        game.scatter();
        game
    }

    fn step(&mut self) {
        self.steps += 1;
        self.scatter();
    }

    fn is_over(&self) -> bool {
        self.steps == 20
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn the_critic_and_random_edits_each_invent_the_box_that_matters() {
    for emitter in ["critic", "random-edits"] {
        let found = evolved::<Rocks>(&only(&[emitter]));
        assert_eq!(found.test.mean(), 20.0, "{emitter}: {}", found.pruned);
    }
}

#[test]
fn the_result_has_just_the_rule_that_pays() {
    let found = evolved::<Rocks>("").pruned;
    assert!(
        found.blocks().len() == 2 && found.to_string().contains("any(Rock, x: 1..2, y: 0)"),
        "{found}"
    );
}

#[test]
fn a_run_with_a_critic_is_the_same_after_a_stop() {
    let settings = Layers::parse(&format!("total_steps = 20_000\n{}", only(&["critic"]))).unwrap();
    let experiment = Experiment::new(settings, &|_| Ok(game::<Rocks>())).unwrap();
    let (whole, parts) = (tempdir().unwrap(), tempdir().unwrap());
    experiment.evolve(whole.path(), go_on).unwrap();
    let stop = |now: Progress| {
        if now.generations == 3 {
            ControlFlow::Break(())
        } else {
            go_on(now)
        }
    };
    experiment.evolve(parts.path(), stop).unwrap_err();
    Experiment::resume(game::<Rocks>(), parts.path(), &Default::default(), 1, go_on).unwrap();
    assert_eq!(files(parts.path()), files(whole.path()));
}

#[test]
fn random_trees_find_a_stump_and_both_tuners_find_sums() {
    let found = evolved::<Signals<6>>(&format!(
        "evaluations = 100_000\n{}",
        only(&["random-trees"])
    ));
    assert!(
        found.pruned.to_string().contains("(S1 - S3 >"),
        "{}",
        found.pruned
    );
    // Saying 0 scores about -5.
    let found = evolved::<Signals<8>>(&format!("evaluations = 8000\n{}", only(&["dense"])));
    assert!(found.test.mean() > -1.0, "{}", found.pruned);
    let found = crate::memetic::run(&only(&["tuning"]), tempdir().unwrap().path());
    assert!(found.test.mean() > -0.5, "{}", found.pruned);
}

/// A number wanders, and it pays to say which way it has just gone. In one episode of four, `Dig` can find gold once.
struct Drift {
    random: Random,
    level: f64,
    has_risen: bool,
    has_gold: bool,
    steps: u32,
    score: f64,
}

impl Simulation for Drift {
    const NAME: &str = "Drift";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 3000\nthreads = 1";

    fn register(leaves: &mut Registry<Self>) {
        leaves.measure("Level", "it", -5.0..=5.0, |it| it.level);
        leaves.action("Fell", "it", |it| it.score += f64::from(!it.has_risen));
        leaves.action("Rose", "it", |it| it.score += f64::from(it.has_risen));
        leaves.action_with(Action::new("Dig", "it").fallible(), |it, _, _| {
            let has_found = std::mem::take(&mut it.has_gold);
            it.score += 5.0 * f64::from(has_found);
            if has_found {
                Status::Acted
            } else {
                Status::Failure
            }
        });
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        Self {
            level: 8.0 * random.uniform() - 4.0,
            has_gold: random.chance(0.25),
            random,
            has_risen: false,
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        let change = self.random.uniform() - 0.5;
        (self.level, self.has_risen, self.steps) =
            (self.level + change, change > 0.0, self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.steps == 10
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn a_speed_that_the_game_does_not_show_comes_from_change() {
    let [with, without] = ["", "memory = false"].map(|it| evolved::<Drift>(it).pruned.to_string());
    assert!(
        with.contains("change(Level)") && !without.contains("change"),
        "{with}\n{without}"
    );
}

#[test]
fn single_edits_find_and_report_an_action_that_seldom_works() {
    let tree = "selector { sequence { (change(Level) > 0) Rose } Fell }";
    let tree = Tree::parse(tree, game::<Drift>().vocabulary()).unwrap();
    let settings = Layers::parse(&only(&["single-edits"])).unwrap();
    let experiment = Experiment::for_improving(settings, &|_| Ok(game::<Drift>())).unwrap();
    let found = experiment.improve(&tree, go_on).unwrap();
    assert!(
        found.is_better && found.diff.contains("\n+  Dig"),
        "{}",
        found.diff
    );
    let best = &found.single_edits[0];
    assert!(
        best.edit.starts_with("add Dig as block") && (0.15..0.35).contains(&best.changed),
        "{best:?}"
    );
}

/// Six chores are each due now and then, and can only be done then. Two of them cost.
struct Chores {
    random: Random,
    due: [bool; 6],
    steps: u32,
    score: f64,
}

impl Simulation for Chores {
    const NAME: &str = "Chores";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 20_000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Hour", "it", 0..=40, |it| it.steps as i32);
        leaves.action("Rest", "it", |_| {});
        let chores = [
            ("Sweep", 4.0),
            ("Brag", -3.0),
            ("Cook", 8.0),
            ("Mend", 1.0),
            ("Sulk", -2.0),
            ("Wash", 2.0),
        ];
        for (index, (name, worth)) in chores.into_iter().enumerate() {
            leaves.action_with(Action::new(name, "it").fallible(), move |it, _, _| {
                if !it.due[index] {
                    return Status::Failure;
                }
                it.score += worth;
                Status::Acted
            });
        }
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            due: [false; 6],
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        (self.due, self.steps) = ([(); 6].map(|()| self.random.chance(0.3)), self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.steps == 40
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn priorities_list_the_actions_that_pay_by_their_worth() {
    let found = evolved::<Chores>(&only(&["priorities"])).pruned;
    let names = Vec::from_iter(found.blocks().iter().filter_map(|it| it.name()));
    assert_eq!(names, ["Cook", "Sweep", "Wash", "Mend"], "{found}");
}

/// Every episode scores 0 unless it lasts 60 steps. Each step of the wrong foot may end it.
struct Tightrope {
    random: Random,
    leans: [bool; 3],
    has_fallen: bool,
    steps: u32,
}

impl Simulation for Tightrope {
    const NAME: &str = "Tightrope";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 6000";

    fn register(leaves: &mut Registry<Self>) {
        for (index, name) in ["Leans", "Sways", "Slips"].into_iter().enumerate() {
            leaves.measure(name, "it", 0.0..=1.0, move |it| it.leans[index].into());
        }
        for (foot, name) in ["Stand", "Lean", "Sway", "Slip"].into_iter().enumerate() {
            leaves.action(name, "it", move |it| {
                it.has_fallen = foot != it.leans.iter().position(|&it| it).map_or(0, |it| it + 1)
            });
        }
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            leans: [false; 3],
            has_fallen: false,
            steps: 0,
        }
    }

    fn step(&mut self) {
        (self.leans, self.steps) = ([(); 3].map(|()| self.random.chance(0.15)), self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.has_fallen || self.steps == 60
    }

    fn score(&self) -> f64 {
        (!self.has_fallen).into()
    }
}

#[test]
fn longer_episodes_lead_the_way_while_all_are_lost() {
    let found = evolved::<Tightrope>(&only(&["random-trees", "random-edits"]));
    assert!(found.test.mean() > 0.9, "{}", found.pruned);
}

#[test]
fn a_result_that_lasts_long_has_fewer_closing_seeds() {
    let emitters = only(&["random-trees", "random-edits"]);
    let found = evolved::<Tightrope>(&format!("{emitters}\nevaluations = 20_000"));
    let seeds = found.fresh.unwrap().seeds() as u64;
    assert!(100 < seeds && seeds < found.evaluations / 50, "{seeds}");
    assert_eq!(seeds, 3 * found.steps / 100 / 60);
}

#[test]
fn a_misspelt_emitter_is_refused() {
    let experiment = Experiment::new(Layers::parse("without = 'critik'").unwrap(), &|_| {
        Ok(game::<Rocks>())
    });
    let fault = experiment
        .and_then(|it| it.evolve(tempdir().unwrap().path(), go_on))
        .unwrap_err();
    assert!(
        fault.to_string().contains("did you mean `critic`"),
        "{fault}"
    );
}

/// Three lamps flicker. `Press` pays only if the first is lit and the second is not, and else it costs more than that.
struct Lamps {
    random: Random,
    lit: [bool; 3],
    steps: u32,
    score: f64,
}

impl Simulation for Lamps {
    const NAME: &str = "Lamps";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 12_000";

    fn register(leaves: &mut Registry<Self>) {
        for (index, name) in ["Red", "Green", "Blue"].into_iter().enumerate() {
            leaves.condition(name, "it", move |it| it.lit[index]);
        }
        leaves.action("Rest", "it", |_| {});
        leaves.action("Press", "it", |it| {
            it.score += if it.lit[0] && !it.lit[1] { 1.0 } else { -3.0 };
        });
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            lit: [false; 3],
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        (self.lit, self.steps) = ([(); 3].map(|()| self.random.chance(0.5)), self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.steps == 20
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn the_first_trees_have_a_pair_of_flags_of_which_neither_helps_alone() {
    let settings = format!("restarts = false\n{}", only(&["random-trees"]));
    let found = evolved::<Lamps>(&settings).pruned.to_string();
    assert!(
        found.contains("sequence { Red non { Green } Press }"),
        "{found}"
    );
}
