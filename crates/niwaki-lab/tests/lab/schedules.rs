use std::cell::RefCell;
use std::rc::Rc;

use niwaki_lab::*;
use niwaki_play::{Description, Determinism, Evaluator, Outcome};

use crate::toy::*;

type Batches = Rc<RefCell<Vec<(usize, Vec<i64>)>>>;

/// Scores each episode with its seed, and notes each batch's number of players and its seeds.
fn spy(batches: Batches) -> Evaluator {
    let work = move |jobs: &[niwaki_play::Job], _: &_| {
        let mut seeds = Vec::from_iter(jobs.iter().map(|it| it.episode.seed));
        let played = seeds
            .iter()
            .map(|&it| Outcome::new(it as f64).into())
            .collect();
        seeds.dedup();
        batches.borrow_mut().push((jobs.len() / seeds.len(), seeds));
        Ok(played)
    };
    let mut evaluator = Evaluator::new(vocabulary(), Description::new(1, &[""; 0]), work);
    evaluator.assume(Determinism::Certain);
    evaluator.without_shortcuts()
}

/// The seeds that each training batch plays, once for each population in it, and the finished run.
fn training(schedule: Schedule, first_seed: i64, generations: u64) -> (Vec<Vec<i64>>, Run) {
    let mut settings = small(schedule, 4, generations);
    settings.first_seed = first_seed;
    let batches = Batches::default();
    let mut spy = spy(batches.clone());
    let mut run = Run::new(&settings, &grammar(), &spy).unwrap();
    finish(&mut run, &mut spy);
    let mut batches = batches.take();
    assert_eq!(batches.pop(), Some((1, TEST_SEEDS.collect())));
    assert!(batches.iter().all(|&(players, _)| players % 4 == 0));
    let batches = batches.into_iter();
    let batches = batches.flat_map(|(players, seeds)| vec![seeds; players / 4]);
    (batches.collect(), run)
}

#[test]
fn the_papers_budget_gives_the_papers_generations() {
    let generations = Schedule::ALL.iter().map(|&schedule| {
        let mut settings = Settings::default();
        settings.schedule = schedule;
        settings.generations()
    });
    assert_eq!(generations.collect::<Vec<_>>(), [500, 100, 250, 50, 84]);
}

#[test]
fn offspring_play_every_seed_and_parents_the_new_ones() {
    let batches = |schedule| training(schedule, 1, 2).0;
    assert_eq!(batches(Schedule::Single), [[1], [1]]);
    assert_eq!(batches(Schedule::Five), [[1, 2, 3, 4, 5]; 2]);
    assert_eq!(batches(Schedule::Change1), [[1], [2], [2]]);
    assert_eq!(
        batches(Schedule::Change5),
        [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [6, 7, 8, 9, 10]]
    );
    assert_eq!(
        batches(Schedule::Slide),
        [&[1, 2, 3, 4, 5][..], &[2, 3, 4, 5], &[6], &[6]]
    );
}

#[test]
fn kept_parents_are_judged_on_the_same_seeds_as_offspring() {
    for individual in training(Schedule::Slide, 1, 4).1.population() {
        assert_eq!(
            (individual.scores(), individual.fitness()),
            (&[4.0, 5.0, 6.0, 7.0, 8.0][..], 6.0)
        );
    }
}

#[test]
fn training_passes_over_the_test_seeds() {
    assert_eq!(
        training(Schedule::Five, 663, 1).0,
        [[663, 664, 665, 686, 687]]
    );
    for first_seed in [666, 675, 685, 686] {
        assert_eq!(training(Schedule::Single, first_seed, 1).0, [[686]]);
    }
    for &schedule in Schedule::ALL {
        let seeds = training(schedule, 650, 40).0.concat();
        assert!(
            !seeds.iter().any(|seed| TEST_SEEDS.contains(seed)),
            "{schedule:?}"
        );
    }
}

#[test]
fn testing_is_for_the_record_only() {
    let records = |test_every| {
        let mut settings = small(Schedule::Slide, 10, 8);
        settings.test_every = test_every;
        finish(
            &mut Run::new(&settings, &grammar(), &toy(1).open()).unwrap(),
            &mut toy(1).open(),
        )
    };
    let take_tests = |records: &mut [Row]| -> Vec<_> {
        records
            .iter_mut()
            .filter_map(|row| {
                (row.test_score, row.test_metrics) = (None, Vec::new());
                row.test.take().map(|_| row.evaluations)
            })
            .collect()
    };
    let (mut often, mut once) = (records(150), records(0));
    assert_eq!(take_tests(&mut often), [180, 300, 480]);
    assert_eq!(take_tests(&mut once), [480]);
    assert_eq!(often, once);
}

#[test]
fn children_do_not_grow_past_the_limit_of_blocks() {
    let largest = |max_blocks| {
        let mut settings = small(Schedule::Single, 40, 30);
        (settings.max_blocks, settings.tail) = (max_blocks, 4.0);
        (settings.min_depth, settings.max_depth) = (Some(4), Some(6));
        let mut evaluator = toy(1).open();
        let mut run = Run::new(&settings, &grammar(), &evaluator).unwrap();
        finish(&mut run, &mut evaluator);
        let blocks = run.population().iter().map(|one| one.tree().blocks().len());
        blocks.max().unwrap()
    };
    assert_eq!(largest(3), 3);
    assert!(largest(0) > 3);
}
