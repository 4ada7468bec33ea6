//! The runs that share their settings, and which of them count for what.

use std::collections::BTreeMap;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{BestFigures, Ending, Inputs, Reference, Row, SavedRun, SavedSystem};

use super::{Host, Published};

/// Settings as names and values, written as people read them.
pub(super) type Described = Vec<(String, String)>;

pub(super) struct System<'a> {
    pub name: String,
    pub planned: usize,
    pub runs: &'a [SavedRun],
    pub published: Option<Published>,
    pub vocabulary: Option<Vocabulary>,
    finished: Vec<&'a SavedRun>,
}

/// The settings of games that shape a player or its training, and not the test.
const FOR_PLAYERS: &[&str] = &[
    "controller",
    "win_bonus",
    "conditions",
    "actions",
    "idle",
    "own_grammar",
];

impl<'a> System<'a> {
    pub fn of_study(system: &'a SavedSystem, host: &dyn Host) -> Self {
        Self::new(
            system.name(),
            system.planned(),
            system.runs(),
            system.finished().collect(),
            host,
        )
    }

    pub fn of_run(name: &str, run: &'a SavedRun, host: &dyn Host) -> Self {
        let finished = run.is_finished().then_some(run).into_iter().collect();
        Self::new(name, 1, std::slice::from_ref(run), finished, host)
    }

    /// It has a published result if all its runs have the same.
    fn new(
        name: &str,
        planned: usize,
        runs: &'a [SavedRun],
        finished: Vec<&'a SavedRun>,
        host: &dyn Host,
    ) -> Self {
        let mut found = runs.iter().map(|run| host.published(run));
        let first = found.next().flatten();
        let published = first.filter(|first| found.all(|it| it.as_ref() == Some(first)));
        let vocabulary = runs
            .first()
            .and_then(|run| run.leaves().cloned().or_else(|| host.vocabulary(run)));
        Self {
            name: name.to_owned(),
            planned,
            runs,
            published,
            vocabulary,
            finished,
        }
    }

    /// One of its trees, if its leaves are known.
    pub fn parse(&self, text: &str) -> Option<Tree> {
        Tree::parse(text, self.vocabulary.as_ref()?).ok()
    }

    /// How many blocks a run's best tree has.
    pub fn blocks(&self, run: &SavedRun) -> Option<usize> {
        match run.best_figures()?.validation_score {
            None => Some(run.history().last()?.best_blocks),
            Some(_) => Some(self.parse(run.best()?)?.blocks().len()),
        }
    }

    pub fn finished(&self) -> impl Iterator<Item = &SavedRun> {
        self.finished.iter().copied()
    }

    /// Whether no run is finished, so that curves and trees come from unfinished ones.
    pub fn is_provisional(&self) -> bool {
        self.finished.is_empty()
    }

    /// The finished runs or, if there are none, those that have a generation. Never a mixture.
    pub fn shown(&self) -> Vec<&SavedRun> {
        if !self.is_provisional() {
            return self.finished.clone();
        }
        let begun = self.runs.iter().filter(|run| !run.history().is_empty());
        begun.collect()
    }

    /// The name, with a warning if what is shown is unfinished.
    pub fn label(&self) -> String {
        if self.is_provisional() {
            format!("{} (unfinished)", self.name)
        } else {
            self.name.clone()
        }
    }

    /// A value of the last generation of each finished run.
    pub fn finals(&self, of: impl Fn(&SavedRun, &Row) -> Option<f64>) -> Vec<f64> {
        let last = |run| of(run, SavedRun::history(run).last()?);
        self.finished().filter_map(last).collect()
    }

    /// A figure of each finished run's best tree.
    pub fn bests(&self, of: impl Fn(BestFigures) -> Option<f64>) -> Vec<f64> {
        self.finals(|run, _| of(run.best_figures()?))
    }

    pub fn final_test_scores(&self) -> Vec<f64> {
        self.finals(|_, row| row.test_score)
    }

    /// The budgets of the runs that spent theirs, ascending. There are several if some were extended.
    pub fn budgets(&self) -> Vec<u64> {
        let spent = self.finished().filter(|run| has_spent_budget(run));
        let mut budgets: Vec<_> = spent.map(|run| run.settings().evaluations).collect();
        budgets.sort_unstable();
        budgets.dedup();
        budgets
    }

    /// Whether a run has ended before it had spent its evaluations, its steps or its time.
    pub fn stops_early(&self) -> bool {
        !self
            .finished()
            .all(|run| has_spent_budget(run) || has_spent_steps_or_time(run))
    }

    pub fn reference(&self) -> Option<&Reference> {
        self.runs.iter().find_map(SavedRun::reference)
    }

    /// The run whose tree has the best validation score or, without validation, training score.
    /// Test scores play no part in the choice.
    pub fn champion(&self) -> Option<(&SavedRun, BestFigures)> {
        let merit = |it: &BestFigures| it.validation_score.unwrap_or(it.training_score);
        let ends = self.shown().into_iter().rev();
        ends.filter_map(|run| Some((run, run.best_figures()?)))
            .max_by(|(_, a), (_, b)| merit(a).total_cmp(&merit(b)))
    }

    /// The settings that decide its test episodes, in which `test_X` takes the place of `X`.
    pub fn test_terms(&self) -> Described {
        let mut terms = BTreeMap::new();
        for (key, value) in self.task() {
            match key.strip_prefix("test_") {
                Some(key) => drop(terms.insert(key.to_owned(), value)),
                None if Inputs::KEYS.contains(&&*key) || FOR_PLAYERS.contains(&&*key) => {}
                None => drop(terms.entry(key).or_insert(value)),
            }
        }
        terms.extend(
            self.method()
                .into_iter()
                .filter(|(key, _)| key == "test_seeds"),
        );
        terms.into_iter().collect()
    }

    /// The settings of the task. Empty until a run has begun.
    pub fn task(&self) -> Described {
        let first = self.runs.first();
        first.map_or_else(Vec::new, |run| describe(run.task_settings()))
    }

    /// The settings of evolution, but for the seed. Empty until a run has begun.
    pub fn method(&self) -> Described {
        self.runs.first().map_or_else(Vec::new, |run| {
            let mut table = toml::Table::try_from(run.settings()).expect("settings are a table");
            table.remove("seed");
            describe(&table)
        })
    }
}

fn has_spent_budget(run: &SavedRun) -> bool {
    let spent = run.history().last().map_or(0, |row| row.evaluations);
    run.ending()
        .map_or(spent >= run.settings().evaluations, |ending| {
            ending == Ending::Evaluations
        })
}

fn has_spent_steps_or_time(run: &SavedRun) -> bool {
    matches!(run.ending(), Some(Ending::TotalSteps | Ending::MaxSeconds))
}

fn describe(table: &toml::Table) -> Described {
    let text = |value: &toml::Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let entries = table.iter();
    entries
        .map(|(key, value)| (key.clone(), text(value)))
        .collect()
}

/// The settings of `own` that not all of `all` have.
pub(super) fn distinctive(own: &Described, all: &[Described]) -> Described {
    let differs = |setting: &&(String, String)| all.iter().any(|other| !other.contains(setting));
    own.iter().filter(differs).cloned().collect()
}

/// Each item once, in order of first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// The names of the metrics that any run records.
pub(super) fn metrics<'a>(systems: &[System<'a>]) -> Vec<&'a str> {
    let runs = systems.iter().flat_map(|system| system.runs);
    distinct(runs.flat_map(SavedRun::metrics).map(String::as_str))
}

/// A metric's value on the test set, if this generation was tested.
pub(super) fn metric(name: &str, run: &SavedRun, row: &Row) -> Option<f64> {
    let index = run.metrics().iter().position(|metric| metric == name)?;
    row.test_metrics
        .get(index)
        .copied()
        .filter(|it| !it.is_nan())
}
