//! How a study file fits what a directory already holds.

use std::path::Path;

use niwaki_support::{Error, refusal};

use super::plan::{Study, System};
use super::saved::SavedSystem;

/// What a directory becomes.
pub(super) struct Merger {
    pub study: Study,
    /// Systems whose name has changed, as it does when a value becomes a list: from, to.
    pub renamed: Vec<(String, String)>,
}

/// Changes nothing on disk. Only systems that have begun a run can conflict, or are kept.
pub(super) fn merge(directory: &Path, old: Study, new: &Study) -> Result<Merger, Error> {
    let mut begun = Vec::new();
    for system in old.systems {
        let saved = SavedSystem::open(directory, system)?;
        if !saved.runs().is_empty() {
            begun.push(saved);
        }
    }
    let same_name = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let is_listed = |name: &str| new.systems.iter().any(|new| same_name(&new.name, name));

    let (mut study, mut renamed) = (new.clone(), Vec::new());
    for system in &mut study.systems {
        let by_name = |old: &SavedSystem| same_name(old.name(), &system.name);
        let by_settings = |old: &SavedSystem| {
            !is_listed(old.name())
                && conflict(old, system).is_none()
                && !directory.join(&system.name).exists()
        };
        let found = begun.iter().position(by_name);
        let Some(at) = found.or_else(|| begun.iter().position(by_settings)) else {
            check_strays(directory, system)?;
            continue;
        };
        let old = begun.remove(at);
        if let Some(change) = conflict(&old, system) {
            return Err(conflicting(directory, system, &change));
        }
        let seeds = old.runs().iter().map(|run| run.settings().seed);
        let reached = seeds
            .max()
            .unwrap_or(0)
            .saturating_sub(system.settings.seed)
            + 1;
        system.dropped = (reached as usize)
            .min(old.system.runs)
            .saturating_sub(system.runs);
        system.runs += system.dropped;
        if old.name() != system.name {
            renamed.push((old.system.name, system.name.clone()));
        }
    }
    let kept = begun.into_iter().map(|saved| System {
        dropped: saved.system.runs,
        ..saved.system
    });
    study.systems.extend(kept);
    Ok(Merger { study, renamed })
}

fn conflict(old: &SavedSystem, new: &System) -> Option<String> {
    let budget = new.settings.evaluations;
    let budgets = old.runs().iter().map(|run| run.settings().evaluations);
    let largest = budgets.max()?.min(old.settings().evaluations);
    new.recipe.change_from(&old.system.recipe).or_else(|| {
        (largest > budget).then(|| format!("`evaluations` {largest}, more than {budget}"))
    })
}

/// A system that the manifest does not know can have runs all the same: they were copied in, or a
/// renaming was cut short. They count if they are the runs that the system would make.
fn check_strays(directory: &Path, system: &System) -> Result<(), Error> {
    for run in SavedSystem::open(directory, system.clone())?.runs() {
        let job = system.job(run.settings().seed);
        if let Some(change) = job.recipe.change_from_run(run) {
            return Err(conflicting(directory, system, &change));
        }
    }
    Ok(())
}

fn conflicting(directory: &Path, system: &System, change: &str) -> Error {
    let cause = format!(
        "the runs of `{}` were made with {change}; use another directory, or another name for \
         the system",
        system.name
    );
    refusal(directory, cause)
}
