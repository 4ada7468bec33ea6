//! A walker on a line, who scores for each tick that ends near a target.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use niwaki_bt::{Call, Leaves, Runner, Status, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use niwaki_play::{Description, Episode, Evaluator, Outcome, Task, TaskError};
use toml::Table;

pub const GRAMMAR: &str = r#"<tree> ::= "selector {" <blocks> "}"
<blocks> ::= <GEXOMarker> <block> <more>
<more> ::= <blocks> | <GEXOMarker> <action>
<block> ::= " sequence { " <condition> <action> " } "
<condition> ::= TargetLeft
    | TargetRight
<action> ::= Left | Right
    | Wait
"#;

pub const PERFECT: &str =
    "selector { sequence { TargetLeft Left } sequence { TargetRight Right } Wait }";

/// Two cases, each with 5 of its 8 ticks ended on the target.
pub const PERFECT_SCORE: f64 = 10.0;

type Judge = fn(Episode, Outcome) -> Result<Outcome, TaskError>;

#[derive(Clone)]
pub struct Toy {
    vocabulary: Vocabulary,
    /// Has the last word on each outcome.
    judge: Judge,
    revision: u32,
    threads: usize,
    pub grammar: String,
}

impl Task for Toy {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn description(&self) -> Description {
        let mut description = Description::new(2, &["ticks", "a, \"b\""]);
        description.revision = self.revision;
        description
    }

    fn play(
        &self,
        (): &mut (),
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        let mut walker = Walker {
            to_go: [-4, 4][episode.case],
        };
        let mut score = 0.0;
        for _ in 0..8 {
            runner.tick(&mut walker);
            score += f64::from(walker.to_go == 0);
        }
        (self.judge)(episode, Outcome::new(score).with_metrics(&[8.0, 0.5]))
    }
}

struct Walker {
    to_go: i32,
}

impl Leaves for Walker {
    fn run(&mut self, call: Call<'_>) -> Status {
        match call.leaf() {
            0 => (self.to_go < 0).into(),
            1 => (self.to_go > 0).into(),
            action => {
                self.to_go += [1, -1, 0][action - 2];
                Status::Acted
            }
        }
    }
}

pub fn judged(threads: usize, judge: Judge) -> Toy {
    revised(0, threads, judge)
}

pub fn revised(revision: u32, threads: usize, judge: Judge) -> Toy {
    Toy {
        vocabulary: vocabulary(),
        judge,
        revision,
        threads,
        grammar: GRAMMAR.to_owned(),
    }
}

pub fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .condition("TargetLeft", "the target is to the left")
        .condition("TargetRight", "the target is to the right")
        .action("Left", "steps left")
        .action("Right", "steps right")
        .action("Wait", "stays")
        .build()
        .unwrap()
}

impl Toy {
    pub fn open(&self) -> Evaluator {
        Evaluator::of_task(self.clone(), self.threads).unwrap()
    }

    pub fn experiment(&self, settings: &Settings, grammar: &Grammar) -> Result<Experiment, Error> {
        let grammar = grammar.source().to_owned();
        let game = Arc::new(Self {
            grammar,
            ..self.clone()
        });
        Experiment::new(Layers::of(Table::try_from(settings).unwrap()), &|_| {
            Ok(game.clone())
        })
    }
}

impl Game for Toy {
    fn name(&self) -> String {
        "the toy".to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn evaluator(&self, _: &Table, _: &Inputs) -> Result<Evaluator, Error> {
        Ok(self.open())
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.grammar.clone())
    }
}

pub fn evolve(
    settings: &Settings,
    grammar: &Grammar,
    toy: &Toy,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    toy.experiment(settings, grammar)?.evolve(directory, report)
}

/// `evaluations` is a new budget for the whole run.
pub fn resume(
    directory: &Path,
    evaluations: Option<u64>,
    toy: &Toy,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let limits = evaluations.map(|it| ("evaluations".to_owned(), (it as i64).into()));
    Experiment::resume(
        Arc::new(toy.clone()),
        directory,
        &Table::from_iter(limits),
        1,
        report,
    )
}

pub fn toy(threads: usize) -> Toy {
    judged(threads, |_, outcome| Ok(outcome))
}

pub fn grammar() -> Grammar {
    Grammar::parse(GRAMMAR).unwrap()
}

pub fn small(schedule: Schedule, population: usize, generations: u64) -> Settings {
    let mut settings = Settings::default();
    (settings.schedule, settings.population) = (schedule, population);
    settings.evaluations = generations * settings.evaluations_per_generation();
    settings
}

pub fn go_on(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub fn finish(run: &mut Run, evaluator: &mut Evaluator) -> Vec<Row> {
    std::iter::from_fn(|| (!run.is_finished()).then(|| run.step(evaluator, go_on).unwrap()))
        .collect()
}
