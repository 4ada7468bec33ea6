//! The tables that describe systems and runs.

use std::cmp::Reverse;

use niwaki_lab::statistics::{Fit, least_squares, mean};
use niwaki_lab::{BestFigures, Row, SavedRun};

use super::curve::curve;
use super::system::{self, System, distinct};
use super::table::{Cell, Table};
use super::text;

/// Slopes are given for this many evaluations.
const SLOPE_UNIT: f64 = 1000.0;

/// Whether a system has a published result for a budget other than its own.
pub(super) fn other_budget(system: &System) -> Option<u64> {
    let published = system.published.as_ref()?.evaluations;
    let differs = |run: &SavedRun| run.settings().evaluations != published;
    system.runs.iter().any(differs).then_some(published)
}

pub(super) fn final_scores(systems: &[System]) -> Table {
    let mut caption = "Final scores of each run's best tree, before pruning, and the evaluations that a run spent on average.".to_owned();
    for (system, opponents) in systems
        .iter()
        .filter_map(|it| Some((it, it.runs.first()?.opponents()?)))
    {
        caption += &format!(
            " {} trains against {}, and is tested against {}.",
            system.name, opponents.trained, opponents.tested
        );
    }
    let published = systems.iter().filter_map(|it| it.published.as_ref());
    for source in distinct(published.map(|published| &published.source)) {
        caption += &format!(" Published: {source}.");
    }
    for budget in distinct(systems.iter().filter_map(other_budget)) {
        let budget = text::number(budget as f64, 0);
        caption += &format!(" The budgets differ: the published runs had {budget} evaluations.");
    }
    Table::new("final-scores", caption)
        .with_main_column("test_score")
        .column("system", systems, |it| Cell::text(&it.name))
        .column("finished_runs", systems, |it| {
            Cell::count(it.finished().count())
        })
        .column("budget", systems, |it| match it.budgets()[..] {
            [budget] => Cell::number(budget as f64),
            _ => Cell::Number(None),
        })
        .column("spent", systems, |it| {
            Cell::Number(mean(&it.finals(|_, row| Some(row.evaluations as f64))).map(f64::round))
        })
        .column("training_score", systems, |it| {
            Cell::spread(&it.bests(|best| Some(best.training_score)))
        })
        .column("validation_score", systems, |it| {
            Cell::spread(&it.bests(|best| best.validation_score))
        })
        .column("test_score", systems, |it| {
            Cell::spread(&it.final_test_scores())
        })
        .column("reference_score", systems, |it| {
            Cell::Number(it.reference().map(|reference| reference.test_score))
        })
        .column("published_score", systems, |it| {
            let published = it.published.as_ref();
            Cell::Spread(
                published.map(|it| it.mean),
                published.map(|it| it.deviation),
            )
        })
        .column("published_budget", systems, |it| {
            Cell::Number(it.published.as_ref().map(|it| it.evaluations as f64))
        })
}

/// The line through each system's mean curve of one score.
pub(super) fn fits(systems: &[System], score: &str, of: fn(&Row) -> Option<f64>) -> Table {
    let fit = |system| {
        let points = curve(system, |_, row| of(row)).into_iter();
        let points: Vec<_> = points
            .map(|point| (point.evaluations / SLOPE_UNIT, point.mean))
            .collect();
        Some((system, points.len(), least_squares(&points)?))
    };
    let rows: Vec<(&System, usize, Fit)> = systems.iter().filter_map(fit).collect();
    let caption = format!(
        "Least-squares line through the mean {score} score. The slope and its standard error are \
         per 1,000 evaluations; the residual is the residual standard error."
    );
    Table::new(format!("least-squares-{score}"), caption)
        .column("system", &rows, |it| Cell::text(it.0.label()))
        .column("points", &rows, |it| Cell::count(it.1))
        .column("intercept", &rows, |it| Cell::number(it.2.intercept))
        .column("slope", &rows, |it| Cell::number(it.2.slope))
        .column("standard_error", &rows, |it| {
            Cell::Number(it.2.standard_error)
        })
        .column("residual", &rows, |it| Cell::Number(it.2.residual))
}

/// A table with a row for each system that has a finished run.
fn of_finished<'a>(
    systems: &'a [System],
    name: &str,
    caption: &str,
) -> (Table, Vec<&'a System<'a>>) {
    let rows: Vec<_> = systems.iter().filter(|it| !it.is_provisional()).collect();
    let table = Table::new(name, caption).column("system", &rows, |it| Cell::text(&it.name));
    (table, rows)
}

pub(super) fn final_metrics(systems: &[System]) -> Table {
    let caption = "The final best tree's totals for a seed, averaged over the test seeds.";
    let names = system::metrics(systems);
    let systems = if names.is_empty() { &[] } else { systems };
    let (table, rows) = of_finished(systems, "final-metrics", caption);
    names.into_iter().fold(table, |table, name| {
        table.column(name, &rows, |it| {
            Cell::spread(&it.finals(|run, row| system::metric(name, run, row)))
        })
    })
}

pub(super) fn final_sizes(systems: &[System]) -> Table {
    let caption = "Genome length, in effective codons, and blocks, for the best tree and for the \
        last generation.";
    let (table, rows) = of_finished(systems, "final-sizes", caption);
    let size = |of: fn(&Row) -> f64| {
        move |system: &&System| Cell::spread(&system.finals(|_, row| Some(of(row))))
    };
    table
        .column("best_length", &rows, |it| {
            Cell::spread(&it.bests(|best| Some(best.length as f64)))
        })
        .column("population_length", &rows, size(|row| row.mean_length))
        .column("best_blocks", &rows, |it| {
            Cell::spread(&it.finals(|run, _| Some(it.blocks(run)? as f64)))
        })
        .column("population_blocks", &rows, size(|row| row.mean_blocks))
}

pub(super) fn runs(systems: &[System]) -> Table {
    let rows: Vec<(&System, &SavedRun)> = systems
        .iter()
        .flat_map(|system| system.runs.iter().map(move |run| (system, run)))
        .collect();
    let last = |of: fn(&Row) -> Option<f64>| {
        move |it: &(&System, &SavedRun)| Cell::Number(it.1.history().last().and_then(of))
    };
    let best = |of: fn(BestFigures) -> Option<f64>| {
        move |it: &(&System, &SavedRun)| Cell::Number(it.1.best_figures().and_then(of))
    };
    Table::new(
        "runs",
        "Each run that has begun, with the scores of its best tree so far.",
    )
    .with_main_column("test_score")
    .column("system", &rows, |it| Cell::text(&it.0.name))
    .column("seed", &rows, |it| {
        Cell::text(it.1.settings().seed.to_string())
    })
    .column("finished", &rows, |it| {
        let is_finished = it.0.finished().any(|run| std::ptr::eq(run, it.1));
        Cell::text(if is_finished { "yes" } else { "no" })
    })
    .column("generations", &rows, |it| Cell::count(it.1.history().len()))
    .column("evaluations", &rows, last(|it| Some(it.evaluations as f64)))
    .column("training_score", &rows, best(|it| Some(it.training_score)))
    .column("validation_score", &rows, best(|it| it.validation_score))
    .column("test_score", &rows, last(|it| it.test_score))
}

/// A row for each value of each setting that a search follows. Those that differ come first.
pub(super) fn settings(systems: &[System]) -> Table {
    let begun: Vec<_> = systems
        .iter()
        .filter(|it| !it.runs.is_empty())
        .map(|it| (it.name.clone(), followed(it)))
        .collect();
    let with_owners = |setting| {
        let owners = begun.iter().filter(|(_, all)| all.contains(setting));
        (
            setting,
            Vec::from_iter(owners.map(|(name, _)| name.as_str())),
        )
    };
    let mut rows = Vec::from_iter(
        distinct(begun.iter().flat_map(|(_, all)| all))
            .into_iter()
            .map(with_owners),
    );
    rows.sort_by_key(|(setting, owners)| (owners.len() == begun.len(), &setting.0));
    Table::new("settings", "The settings that the search follows.")
        .column("setting", &rows, |it| Cell::text(&it.0.0))
        .column("values", &rows, |it| Cell::text(&it.0.1))
        .column("systems", &rows, |(_, owners)| match begun.len() {
            1 => Cell::text(""),
            all if all == owners.len() => Cell::text("all"),
            _ => Cell::text(owners.join("; ")),
        })
}

/// A row for each system, with those of its settings that not all systems have.
pub(super) fn differences(systems: &[System]) -> Table {
    let all = Vec::from_iter(
        systems
            .iter()
            .filter(|it| !it.runs.is_empty())
            .map(|it| (it, followed(it))),
    );
    let is_shared = |setting: &(String, String)| {
        all.iter()
            .flat_map(|it| &it.1)
            .all(|it| it.0 != setting.0 || it == setting)
            && all.iter().all(|it| {
                it.1.contains(setting) || it.0.runs[0].ignored_settings().contains(&&*setting.0)
            })
    };
    let own = |settings: &system::Described| {
        let parts = settings
            .iter()
            .filter(|it| !is_shared(it))
            .map(|(key, value)| format!("{key} = {}", text::one_line(value)));
        Vec::from_iter(parts).join(", ")
    };
    let rows = if all.len() > 1 { &all[..] } else { &[] };
    Table::new("differences", "The settings in which the systems differ.")
        .column("system", rows, |it| Cell::text(&it.0.name))
        .column("settings", rows, |it| Cell::text(own(&it.1)))
}

/// The settings that a system's search follows.
fn followed(system: &System) -> system::Described {
    let ignored = system
        .runs
        .first()
        .map(SavedRun::ignored_settings)
        .unwrap_or_default();
    let mut all = [system.task(), system.method()].concat();
    all.retain(|(key, _)| !ignored.contains(&key.as_str()));
    all
}

/// The leaves, sub-trees and measures that a run's result names.
fn names_in<'a>(system: &System, run: &'a SavedRun) -> Vec<&'a str> {
    let lines = run.pruned().or(run.best()).unwrap_or_default().lines();
    let words = lines
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let is_known = |word: &&str| {
        system
            .vocabulary
            .as_ref()
            .is_some_and(|it| it.contains(word) || it.measure_index(word).is_some())
    };
    distinct(words.filter(is_known))
}

/// How often each leaf appears in the final trees, the most common first.
pub(super) fn leaf_use(systems: &[System]) -> Table {
    let finished: Vec<_> = systems.iter().filter(|it| !it.is_provisional()).collect();
    let trees: Vec<Vec<_>> = finished
        .iter()
        .map(|it| it.finished().map(|run| names_in(it, run)).collect())
        .collect();
    let count =
        |trees: &[Vec<&str>], name: &str| trees.iter().filter(|it| it.contains(&name)).count();
    let mut names = distinct(trees.iter().flatten().flatten().copied());
    names.sort_by_cached_key(|&name| {
        (
            Reverse(trees.iter().map(|it| count(it, name)).sum::<usize>()),
            name,
        )
    });
    let caption =
        "How many of each system's final trees use each leaf, sub-tree or measure, after pruning.";
    let table = Table::new("leaf-use", caption).column("leaf", &names, |name| Cell::text(*name));
    finished
        .iter()
        .zip(&trees)
        .fold(table, |table, (system, trees)| {
            let heading = format!("{}, of {}", system.name, trees.len());
            table.headed_column(&heading, Some(&heading), &names, |name| {
                Cell::count(count(trees, name))
            })
        })
}
