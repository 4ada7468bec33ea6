//! What the manual describes can be written with the crate `niwaki` alone.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use niwaki::bt::{Call, Leaves, Program, Runner, Status, Vocabulary};
use niwaki::lab::search::{Context, Search};
use niwaki::lab::{
    Episode, Error, Evaluator, Experiment, Game, Individual, Inputs, Layers, Outcome, Setting,
    SettingsError, Task, TaskError, register_search,
};
use serde::{Deserialize, Serialize};
use toml::Table;

niwaki::lab::settings! {
    #[derive(Serialize, Deserialize)]
    #[serde(default)]
    struct Meal {
        /// How many bites are enough.
        bites: u32 = 2, Number("N"), 1..=9;
    }
}

/// How many more bites it wants.
struct Cat(i64);

impl Leaves for Cat {
    fn run(&mut self, call: Call<'_>) -> Status {
        match call.leaf() {
            0 => (self.0 > 0).into(),
            action => {
                self.0 -= i64::from(action == 1);
                Status::Acted
            }
        }
    }
}

struct Feeding(Vocabulary, u32);

impl Task for Feeding {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        &self.0
    }

    fn play(&self, _: &mut (), _: Episode, runner: &mut Runner) -> Result<Outcome, TaskError> {
        let mut cat = Cat(self.1.into());
        for _ in 0..20 {
            runner.tick(&mut cat);
        }
        Ok(Outcome::new((i64::from(self.1) - cat.0.abs()) as f64))
    }
}

struct Kitchen(Vocabulary);

impl Game for Kitchen {
    fn name(&self) -> String {
        "the kitchen".to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.0
    }

    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        let Meal { bites } = Layers::of(own.clone()).get(Meal::KEYS)?;
        let task = Feeding(self.0.clone(), bites);
        Ok(Evaluator::of_task(task, inputs.threads)?)
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        let bnf = r#"<tree> ::= "selector { sequence { Hungry " <action> " } " <action> " }"
<action> ::= Eat | Sleep"#;
        Ok(bnf.to_owned())
    }

    fn settings(&self) -> Vec<Setting> {
        Meal::declared()
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        let meal: Meal = Layers::of(own).get(Meal::KEYS)?;
        meal.check_limits()?;
        Ok(Table::try_from(meal).unwrap())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Racing;

impl Search for Racing {
    const NAME: &str = "racing";
    const FINAL_SHARE: f64 = 0.1;

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let mut candidates = context.random_population()?;
        candidates[0] = context.population[0].unscored();
        let ranked = context.race(candidates, 64)?;
        context.hall_of_fame.offer_all(&ranked);
        Ok(ranked)
    }
}

#[test]
fn a_search_of_your_own_evolves_a_tree_for_your_own_game_that_then_runs_alone() {
    let vocabulary = Vocabulary::builder()
        .condition("Hungry", "wants another bite")
        .action("Eat", "takes a bite")
        .action("Sleep", "does nothing")
        .build()
        .unwrap();
    register_search::<Racing>();
    let game = Arc::new(Kitchen(vocabulary.clone()));
    let settings = "search = 'racing'\nbites = 7\npopulation = 20\nevaluations = 2000";
    let experiment = Experiment::new(Layers::parse(settings).unwrap(), &|_| Ok(game.clone()));
    let directory = tempfile::tempdir().unwrap();
    let summary = (experiment
        .unwrap()
        .evolve(directory.path(), |_| Continue(())))
    .unwrap();
    assert_eq!(summary.pruned_test.mean(), 7.0);

    let mut runner = Runner::new(&Program::compile(&summary.pruned, &vocabulary).unwrap());
    let mut cat = Cat(3);
    for _ in 0..5 {
        runner.tick(&mut cat);
    }
    assert_eq!(cat.0, 0);
}
