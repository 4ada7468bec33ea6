//! Reports, with the journal paper's results beside the systems that repeat its settings.

use std::path::Path;
use std::sync::Arc;

use niwaki_agent::{Controller, vocabulary};
use niwaki_app::Clip;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{Experiment, SavedRun, Schedule, Settings};
use niwaki_report::{Host, Published};

use crate::watch::watch_test;
use crate::{Platformer, Setup};

const SOURCE: &str = "Nicolau, Perez-Liebana, O'Neill and Brabazon, “Evolutionary Behavior Tree \
    Approaches for Navigating Platform Games”, over 30 runs";

const BUDGET: u64 = 250_000;

/// The elitism, the mutations and the limit on blocks in the authors' scripts, which differ from the paper's text.
const SCRIPTS: (f64, f64, usize) = (0.02, 2.0, 0);

/// The paper's final test scores, as mean and standard deviation: reactive, then planning.
const RESULTS: [(Schedule, [(f64, f64); 2]); 5] = [
    (Schedule::Single, [(21_668.0, 1_532.0), (34_224.0, 1_017.0)]),
    (Schedule::Five, [(23_033.0, 2_211.0), (36_350.0, 469.0)]),
    (Schedule::Change1, [(24_910.0, 1_860.0), (37_435.0, 596.0)]),
    (Schedule::Change5, [(25_375.0, 1_610.0), (39_283.0, 580.0)]),
    (Schedule::Slide, [(26_629.0, 1_632.0), (42_617.0, 732.0)]),
];

impl Host for Platformer {
    fn published(&self, run: &SavedRun) -> Option<Published> {
        published(run)
    }

    fn vocabulary(&self, run: &SavedRun) -> Option<Vocabulary> {
        Setup::of(run).ok().map(|_| vocabulary().clone())
    }

    fn replay(&self, run: &SavedRun, tree: &Tree, title: &str, out: &Path) -> bool {
        let experiment = Experiment::of_run(Arc::new(Self), run);
        experiment.is_ok_and(|it| watch_test(&it, tree, title, &Clip::page(out)).is_ok())
    }
}

/// The paper's result for a run that differs from the paper's only in its budget, seeds or tests' timing.
pub(crate) fn published(run: &SavedRun) -> Option<Published> {
    let (settings, setup) = (run.settings(), Setup::of(run).ok()?);
    let mut method = Settings::default();
    method.schedule = settings.schedule;
    method.evaluations = settings.evaluations;
    method.seed = settings.seed;
    method.first_seed = settings.first_seed;
    method.test_every = settings.test_every;
    method.seeds_by_run = settings.seeds_by_run;
    if setup.controller == Controller::Original
        && (settings.elitism, settings.mutations, settings.max_blocks) == SCRIPTS
    {
        (method.elitism, method.mutations, method.max_blocks) = SCRIPTS;
    }

    let mut task = Setup::default();
    let tested = setup.test_difficulties.clone();
    task.test_difficulties = tested.filter(|tested| *tested == task.difficulties);
    task.controller = setup.controller;
    let has_input = |key| run.task_settings().contains_key(key);
    if !run.is_deterministic()
        || ["grammar", "define", "start_from"]
            .into_iter()
            .any(has_input)
    {
        return None;
    }
    if *settings != method || setup != task {
        return None;
    }

    let (_, [reactive, planning]) = RESULTS.iter().find(|row| row.0 == settings.schedule)?;
    let (mean, deviation) = match setup.controller {
        Controller::Reactive | Controller::Original => *reactive,
        Controller::Planning => *planning,
        _ => return None,
    };
    Some(Published::new(SOURCE, mean, deviation, BUDGET))
}
