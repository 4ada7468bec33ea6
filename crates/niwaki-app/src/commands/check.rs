//! `check`

use anyhow::Result;
use niwaki_lab::{ActionUse, Examination, MeasureRange};

use crate::Context;
use crate::output::{self, number};

pub(super) fn run(context: &Context) -> Result<String> {
    let found = niwaki_lab::examine(&context.experiment()?)?;
    if context.wants_json() {
        return output::json(&found);
    }
    let range = |ends: [f64; 2]| {
        if ends[0] > ends[1] {
            return "never known".to_owned();
        }
        let [low, high] = ends.map(|end| {
            if end.fract() == 0.0 {
                end.to_string()
            } else {
                number(end)
            }
        });
        format!("{low} to {high}")
    };
    let measure = |it: &MeasureRange| [it.name.clone(), range(it.declared), range(it.seen)];
    let action = |it: &ActionUse| [it.name.clone(), it.acted.to_string(), it.failed.to_string()];
    let section = |head: [&str; 3], rows: Vec<[String; 3]>| {
        let all = [head.map(str::to_owned)]
            .into_iter()
            .chain(rows)
            .map(Vec::from);
        let all: Vec<_> = all.collect();
        if all.len() > 1 {
            output::columns(&all, |at| at > 0) + "\n"
        } else {
            String::new()
        }
    };
    let list = |names: &[String]| {
        if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        }
    };
    let facts = [
        ("game", found.name.clone()),
        ("conditions", list(&found.conditions)),
        ("metrics", list(&found.metrics)),
        (
            "episodes",
            format!(
                "{}, of {} to {} steps",
                found.episodes, found.steps[0], found.steps[1]
            ),
        ),
        ("scores", range(found.scores)),
        (
            "speed",
            format!("{} steps a second, on one worker", found.steps_a_second),
        ),
        ("deterministic", determinism(&found)),
        (
            "frames",
            if found.frames { "yes" } else { "none" }.to_owned(),
        ),
        ("faults", "none that would stop a run".to_owned()),
    ];
    let world = [
        ("things", list(&found.kinds)),
        ("moves", list(&found.moves)),
    ];
    let world = world.into_iter().filter(|_| !found.kinds.is_empty());
    let notes = found.notes.iter().map(|it| ("note", it.clone()));
    let warnings = found.warnings.iter().map(|it| ("warning", it.clone()));
    Ok(format!(
        "{}{}{}",
        section(
            ["measure", "declared", "seen"],
            found.measures.iter().map(measure).collect()
        ),
        section(
            ["action", "acted", "failed"],
            found.actions.iter().map(action).collect()
        ),
        output::table(facts.into_iter().chain(world).chain(notes).chain(warnings))
    ))
}

fn determinism(found: &Examination) -> String {
    match (found.declared_deterministic, found.deterministic) {
        (true, true) => format!(
            "yes, as far as {} replayed episodes show; a run keeps checking",
            found.replays
        ),
        (true, false) => "no: an episode went otherwise when it was played again".to_owned(),
        (false, _) => "no, as declared; scores are means of fresh episodes".to_owned(),
    }
}
