use std::ops::ControlFlow;

use niwaki_bt::{Runner, Tree, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use niwaki_play::{Episode, Evaluator, Outcome, Player, Task, TaskError};

use crate::toy::*;

fn score_perfect(toy: Toy, seeds: impl IntoIterator<Item = i64>) -> Result<Score, Error> {
    let tree = Tree::parse(PERFECT, &vocabulary()).unwrap();
    score(&mut toy.open(), &tree, seeds)
}

#[test]
fn a_score_is_the_mean_over_seeds_of_the_sum_over_cases() {
    let score = score_perfect(toy(2), -1..=1).unwrap();
    assert_eq!(score.mean(), PERFECT_SCORE);
    assert_eq!(
        (score.total("ticks"), score.total("coins")),
        (Some(48.0), None)
    );
    let order: Vec<_> = score
        .outcomes()
        .iter()
        .map(|(episode, _)| (episode.seed, episode.case))
        .collect();
    assert_eq!(order, [(-1, 0), (-1, 1), (0, 0), (0, 1), (1, 0), (1, 1)]);
}

#[test]
fn unusable_outcomes_name_the_first_episode() {
    let error = |judge| {
        score_perfect(judged(3, judge), 1..=50)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error(|episode, outcome| Ok(if episode.seed < 7 {
            outcome
        } else {
            Outcome::new(f64::NAN)
        })),
        "seed 7, case 0: the score is NaN, but must be a finite number"
    );
    assert_eq!(
        error(|episode, outcome| if episode.seed < 9 {
            Ok(outcome)
        } else {
            Err(TaskError::new("fell over"))
        }),
        "seed 9, case 0: fell over"
    );
    assert!(error(|_, _| Ok(Outcome::new(1.0))).contains("0 metrics, but the task names 2"));
}

#[test]
fn no_seeds_and_too_many_threads_are_errors() {
    assert!(score_perfect(toy(1), []).is_err());
    assert!(Evaluator::of_task(toy(1), 100_000).is_err());
}

#[test]
fn one_thread_is_the_callers() {
    let judge = |_, outcome| match std::thread::current().name() {
        Some(name) if name.ends_with("one_thread_is_the_callers") || name == "main" => Ok(outcome),
        _ => Err(TaskError::new("on another thread")),
    };
    assert!(score_perfect(judged(1, judge), 1..=3).is_ok());
    assert!(score_perfect(judged(2, judge), 1..=3).is_err());
}

#[test]
fn evolution_improves_with_or_without_markers() {
    for source in [GRAMMAR.to_owned(), GRAMMAR.replace("<GEXOMarker>", "")] {
        let mut settings = small(Schedule::Single, 200, 40);
        // Founders have one block and the answer needs two, so the tail must have room for another.
        (settings.max_depth, settings.tail) = (Some(4), 2.0);
        let mut run =
            Run::new(&settings, &Grammar::parse(&source).unwrap(), &toy(1).open()).unwrap();
        let records = finish(&mut run, &mut toy(1).open());
        assert!(records[0].best_fitness < PERFECT_SCORE);
        assert!(records.is_sorted_by(|a, b| a.best_fitness <= b.best_fitness));
        assert_eq!(records[39].best_fitness, PERFECT_SCORE);
    }
}

#[test]
fn a_stopped_step_can_be_taken_again() {
    let mut run = Run::new(&small(Schedule::Slide, 10, 4), &grammar(), &toy(1).open()).unwrap();
    run.step(&mut toy(1).open(), go_on).unwrap();
    let unbroken = finish(&mut run.clone(), &mut toy(1).open());
    let midway = |progress: Progress| match progress.evaluations {
        60 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    assert!(matches!(
        run.step(&mut toy(1).open(), midway),
        Err(Error::Stopped)
    ));
    assert_eq!(finish(&mut run, &mut toy(1).open()), unbroken);
}

/// Scores each runner with the size of its group, and gives this many outcomes too few.
struct Lockstep(Vocabulary, usize);

impl Task for Lockstep {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        &self.0
    }

    fn play(&self, (): &mut (), _: Episode, _: &mut Runner) -> Result<Outcome, TaskError> {
        Err(TaskError::new("played alone"))
    }

    fn lockstep_size(&self) -> usize {
        10
    }

    fn play_together(
        &self,
        (): &mut (),
        _: Episode,
        runners: &mut [Runner],
    ) -> Result<Vec<Outcome>, TaskError> {
        Ok(vec![
            Outcome::new(runners.len() as f64);
            runners.len() - self.1
        ])
    }
}

#[test]
fn lockstep_groups_are_as_large_as_the_task_and_the_threads_allow() {
    let vocabulary = vocabulary();
    let player = Player::new(Tree::parse(PERFECT, &vocabulary).unwrap(), &vocabulary).unwrap();
    let play = |players: usize, episodes: i64, missing| {
        let episodes: Vec<_> = (0..episodes)
            .map(|seed| Episode { seed, case: 0 })
            .collect();
        let mut evaluator = Evaluator::of_task(Lockstep(vocabulary.clone(), missing), 2).unwrap();
        let rows = evaluator.play(&vec![&player; players], &episodes);
        rows.map(|rows| rows[0][0].score())
    };
    assert_eq!(play(10, 8, 0).unwrap(), 10.0);
    assert_eq!(play(12, 8, 0).unwrap(), 6.0);
    assert_eq!(play(10, 4, 0).unwrap(), 5.0);
    let error = play(10, 8, 1).unwrap_err().to_string();
    assert!(error.contains("one outcome for each runner"), "{error}");
}
