//! DAgger (Ross, Gordon and Bagnell, 2011): the teacher plays first, and then labels the states that
//! the fitted tree reaches. So the tree learns to recover from its own mistakes.

use std::time::Instant;

use niwaki_bt::Tree;
use niwaki_play::{Detail, Evaluator, Probe, Trace, check_stop};
use niwaki_support::{Error, Estimate};

use super::fitting::{Fitted, Fitting};
use super::teacher::Teacher;
use crate::edit::measures_to_ask;
use crate::fit::{Examples, cell_size};
use crate::scoring::episodes;
use crate::settings::Settings;

/// It takes no more than these steps and episodes.
const MAX_STEPS: f64 = 130_000.0;
const MAX_EVALUATIONS: f64 = 10_000.0;
/// The part of that in which the teacher plays, and the rounds that share the rest.
const TEACHERS_PART: f64 = 0.3;
const ROUNDS: u32 = 8;
/// In a game without a map, the part that shows how far apart things are.
const SURVEYED_PART: f64 = 0.01;
/// An episode is given up after this many ticks.
const MAX_TICKS: usize = 20_000;

/// Gathers examples, and counts what that costs.
struct Collector<'a> {
    teacher: &'a Teacher,
    evaluator: &'a mut Evaluator,
    settings: &'a Settings,
    start: Instant,
    evaluations: u64,
    steps: u64,
    /// See [`Examples::cell`].
    cell: Option<[f64; 2]>,
}

impl Collector<'_> {
    /// The share that is spent of what DAgger may take.
    fn progress(&self) -> f64 {
        let share = |spent: f64, limit: f64, most: f64| {
            spent
                / if limit > 0.0 {
                    most.min(Fitting::SHARE * limit)
                } else {
                    most
                }
        };
        share(
            self.steps as f64,
            self.settings.total_steps as f64,
            MAX_STEPS,
        )
        .max(share(
            self.evaluations as f64,
            self.settings.evaluations as f64,
            MAX_EVALUATIONS,
        ))
        .max(share(
            self.start.elapsed().as_secs_f64(),
            self.settings.max_seconds,
            f64::INFINITY,
        ))
    }

    /// Plays at least one seed, and then more until the progress is `goal`.
    fn play_until(&mut self, goal: f64, student: Option<&Tree>) -> Result<Vec<Trace>, Error> {
        let vocabulary = self.evaluator.vocabulary();
        let probe = vocabulary.world().map(|_| Probe {
            measures: measures_to_ask(vocabulary),
            cell: self.cell.unwrap_or([1.0; 2]),
            actions: Vec::new(),
            adviser: None,
        });
        let detail = Detail {
            measures: true,
            probe,
            limit: Some(MAX_TICKS),
            ..Detail::default()
        };
        let (mut traces, first_progress, first_seed) =
            (Vec::new(), self.progress(), self.evaluations);
        while self.evaluations == first_seed || self.progress() < goal {
            check_stop()?;
            let played = self.evaluations - first_seed;
            let wanted =
                played as f64 * (goal - self.progress()) / (self.progress() - first_progress);
            let indices = self.evaluations..self.evaluations + (wanted as u64).min(played).max(1);
            let seeds: Vec<_> = indices.map(|at| self.settings.training_seed(at)).collect();
            let episodes = episodes(&seeds, 0..self.evaluator.description().cases)?;
            let new = self
                .teacher
                .demonstrate(self.evaluator, student, &episodes, &detail)?;
            self.evaluations += seeds.len() as u64;
            self.steps += new.iter().map(|it| it.outcome.steps()).sum::<u64>();
            traces.extend(new);
        }
        Ok(traces)
    }
}

/// Fits trees to a teacher that can be asked, on the states that they reach themselves.
pub fn learn(
    teacher: &Teacher,
    evaluator: &mut Evaluator,
    settings: &Settings,
    fitting: Fitting,
) -> Result<Fitted, Error> {
    let (vocabulary, cases) = (
        &evaluator.vocabulary().clone(),
        evaluator.description().cases,
    );
    let mut collector = Collector {
        teacher,
        evaluator,
        settings,
        start: Instant::now(),
        evaluations: 0,
        steps: 0,
        cell: None,
    };
    if vocabulary.world().is_some_and(|it| !it.has_map) {
        collector.cell = Some(cell_size(&collector.play_until(SURVEYED_PART, None)?));
    }
    let cell = collector.cell;
    let examples_of = |traces: &[Trace]| Examples {
        cell,
        ..Examples::of(traces, vocabulary)
    };
    let traces = collector.play_until(TEACHERS_PART, None)?;
    let score = |traces: &[Trace]| {
        let of_seed = |seed: &[Trace]| seed.iter().map(|it| it.outcome.score()).sum::<f64>();
        Estimate::of(&Vec::from_iter(traces.chunks(cases).map(of_seed)))
    };
    let teacher_score = score(&traces);
    let mut examples = examples_of(&traces);
    if examples.rows.is_empty() {
        return Err(Error::Input(
            "the teacher took no action in a state whose measures are all finite numbers"
                .to_owned(),
        ));
    }
    let held_out = examples.hold_out();
    let mut trees = fitting.trees(&examples)?;
    let (mut students, mut count) = (Vec::new(), examples.rows.len());
    for round in 1..=ROUNDS {
        if collector.progress() >= 1.0 {
            break;
        }
        let goal = TEACHERS_PART + (1.0 - TEACHERS_PART) * f64::from(round) / f64::from(ROUNDS);
        let traces = collector.play_until(goal, Some(&trees[0]))?;
        students.push((score(&traces).mean, trees[0].clone()));
        let new = examples_of(&traces);
        if new.likeness(&trees[0], vocabulary)?.error == 0.0 {
            break;
        }
        examples.rows.extend(new.rows);
        let refitted = fitting.trees(&examples)?;
        // A fit that was cut short is worse than the last whole one.
        if fitting.deadline.has_passed() {
            check_stop()?;
            break;
        }
        (trees, count) = (refitted, examples.rows.len());
    }
    // A fit to more examples does not always play better.
    let best_student = students
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|it| it.1);
    trees.extend(best_student.filter(|it| !trees.contains(it)));
    Ok(Fitted {
        trees,
        examples: count,
        held_out,
        teacher_score: Some(teacher_score),
        evaluations: collector.evaluations,
        steps: collector.steps,
    })
}
