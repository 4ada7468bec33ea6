//! Which systems share a panel of a figure, and which share a colour.

use super::chart::STYLES;
use super::system::{Described, System, distinct, distinctive};

pub(super) struct Group<'a> {
    pub title: String,
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub system: &'a System<'a>,
    pub label: String,
    pub style: usize,
}

/// Arranges the systems that have something to show.
pub(super) fn arrange<'a>(systems: &'a [System]) -> Vec<Group<'a>> {
    let systems: Vec<_> = systems.iter().filter(|it| !it.shown().is_empty()).collect();
    crossed(&systems).unwrap_or_else(|| listed(&systems))
}

/// A panel for each task and a colour for each method, if both vary and make up the names.
fn crossed<'a>(systems: &[&'a System]) -> Option<Vec<Group<'a>>> {
    let labels = |describe: fn(&System) -> Described| -> Vec<String> {
        let all: Vec<_> = systems.iter().map(|system| describe(system)).collect();
        let labels = all.iter().map(|own| label(&distinctive(own, &all)));
        labels.collect()
    };
    let (tasks, methods) = (labels(|it| it.task()), labels(|it| it.method()));
    let (titles, styles) = (distinct(&tasks), distinct(&methods));
    let are_told_apart = distinct(tasks.iter().zip(&methods)).len() == systems.len();
    // A name that says more than the settings do is the user's own, and must be shown.
    let is_spelt_out = |(system, (task, method)): (&&System, (&String, &String))| {
        let known: Vec<_> = words(task).chain(words(method)).collect();
        words(&system.name).all(|word| word == "no" || known.contains(&word))
    };
    if !systems
        .iter()
        .zip(tasks.iter().zip(&methods))
        .all(is_spelt_out)
        || titles.len() < 2
        || !(2..=STYLES).contains(&styles.len())
        || !are_told_apart
    {
        return None;
    }
    let member = |index: usize| Member {
        system: systems[index],
        label: methods[index].clone(),
        style: styles
            .iter()
            .take_while(|it| ***it != methods[index])
            .count(),
    };
    let group = |title: &String| Group {
        title: title.clone(),
        members: (0..systems.len())
            .filter(|&index| tasks[index] == *title)
            .map(member)
            .collect(),
    };
    Some(titles.into_iter().map(group).collect())
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The systems by name, spread evenly over as few panels as the colours allow.
fn listed<'a>(systems: &[&'a System]) -> Vec<Group<'a>> {
    let panels = systems.len().div_ceil(STYLES).max(1);
    let member = |(style, &system): (usize, &&'a System)| Member {
        system,
        label: system.name.clone(),
        style,
    };
    let group = |chunk: &[&'a System]| Group {
        title: String::new(),
        members: chunk.iter().enumerate().map(member).collect(),
    };
    let chunks = systems.chunks(systems.len().div_ceil(panels).max(1));
    chunks.map(group).collect()
}

/// Words speak for themselves, as "slide" does. Other values need their key: "population 100".
fn label(settings: &Described) -> String {
    let part = |(key, value): &(String, String)| {
        if value.starts_with(char::is_alphabetic) && value.parse::<bool>().is_err() {
            value.clone()
        } else {
            format!("{key} {value}")
        }
    };
    match &settings[..] {
        [] => "default".to_owned(),
        _ => settings.iter().map(part).collect::<Vec<_>>().join(", "),
    }
}
