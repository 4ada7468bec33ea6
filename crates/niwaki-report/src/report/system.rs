//! The runs that share their settings, and which of them count for what.

use niwaki_lab::{Ending, Reference, Row, SavedRun, SavedSystem};

use super::Published;

/// Settings as names and values, written as people read them.
pub(super) type Described = Vec<(String, String)>;

pub(super) struct System<'a> {
    pub name: String,
    pub planned: usize,
    pub runs: &'a [SavedRun],
    pub published: Option<Published>,
    finished: Vec<&'a SavedRun>,
}

impl<'a> System<'a> {
    pub fn of_study(system: &'a SavedSystem) -> Self {
        Self {
            name: system.name().to_owned(),
            planned: system.planned(),
            runs: system.runs(),
            published: None,
            finished: system.finished().collect(),
        }
    }

    pub fn of_run(name: &str, run: &'a SavedRun) -> Self {
        Self {
            name: name.to_owned(),
            planned: 1,
            runs: std::slice::from_ref(run),
            published: None,
            finished: run.is_finished().then_some(run).into_iter().collect(),
        }
    }

    /// Takes the published result that `find` gives for every run.
    pub fn beside(self, find: impl Fn(&SavedRun) -> Option<Published>) -> Self {
        let mut found = self.runs.iter().map(find);
        let first = found.next().flatten();
        let published = first.filter(|first| found.all(|it| it.as_ref() == Some(first)));
        Self { published, ..self }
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

    pub fn final_test_scores(&self) -> Vec<f64> {
        self.finals(|_, row| row.test_score)
    }

    /// The budgets of the runs that spent theirs, ascending. There are several if some were extended.
    pub fn budgets(&self) -> Vec<u64> {
        let budget = |run: &SavedRun| run.settings().evaluations;
        let spent_it = |run: &&SavedRun| matches!(run.ending(), None | Some(Ending::Evaluations));
        let mut budgets: Vec<_> = self.finished().filter(spent_it).map(budget).collect();
        budgets.sort_unstable();
        budgets.dedup();
        budgets
    }

    pub fn reference(&self) -> Option<&Reference> {
        self.runs.iter().find_map(SavedRun::reference)
    }

    /// The run that ends with the best training score. Test scores play no part in the choice.
    pub fn champion(&self) -> Option<(&SavedRun, &Row)> {
        let ends = self.shown().into_iter().rev();
        ends.filter_map(|run| Some((run, run.history().last()?)))
            .max_by(|(_, a), (_, b)| a.best_fitness.total_cmp(&b.best_fitness))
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
    row.test_metrics.get(index).copied()
}
