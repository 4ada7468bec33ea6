//! How a run ended, as the commands print it.

use std::path::Path;

use anyhow::Result;
use niwaki_lab::search::{AimResult, Cast, Character, HallOfFameEntry};
use niwaki_lab::{Conclusion, Ending, Imitation, Summary};

use crate::output::{self, number};

/// How much of a tree the hall of fame shows.
const ENTRY_WIDTH: usize = 84;

pub(crate) fn describe(summary: &Summary, directory: &Path, json: bool) -> Result<String> {
    let (reference, replayed) = (summary.reference.as_ref(), summary.replayed.as_ref());
    let (fresh, imitation) = (summary.fresh.as_ref(), summary.imitation.as_ref());
    if json {
        return output::json(&summary.to_json(directory));
    }
    let beside = reference.map_or(String::new(), |reference| {
        format!(" ({}: {})", reference.name, number(reference.test_score))
    });
    let (nodes, left) = (summary.best.size(), summary.pruned.size());
    let mean = |score| {
        output::mean(
            score,
            replayed.is_some() || fresh.is_some() || summary.steps > 0,
        )
    };
    let training = replayed.map_or(number(summary.fitness), mean);
    let (test_score, pruned_score) = (mean(&summary.test), mean(&summary.pruned_test));
    let reason = match summary.ending {
        Ending::TargetScore => ", when the target score was confirmed",
        Ending::MaxSeconds => ", when the time was up",
        _ => "",
    };
    let mut facts = vec![
        ("generations", summary.generations.to_string()),
        ("evaluations", format!("{}{reason}", summary.evaluations)),
        ("steps", summary.steps.to_string()),
        ("saved in", directory.display().to_string()),
        ("training score", training),
        ("test score", format!("{test_score}{beside}")),
        (
            "pruned, as above",
            format!("{left} of {nodes} nodes, test score {pruned_score}"),
        ),
    ];
    facts.retain(|&(name, _)| match name {
        "steps" => summary.steps > 0,
        "training score" => fresh.is_none() && imitation.is_none(),
        "pruned, as above" => summary.hall_of_fame.is_empty() && summary.cast.is_empty(),
        _ => true,
    });
    let has_scores = imitation.is_none_or(|it| !it.is_without_game);
    facts.retain(|&(name, _)| has_scores || name == "saved in");
    facts.extend(fresh.map(|it| {
        (
            "score",
            format!("{}, on {} fresh seeds", mean(it), it.seeds()),
        )
    }));
    facts.extend(imitation.into_iter().flat_map(imitation_facts));
    facts.extend(summary.conclusion.iter().flat_map(conclusion_facts));
    facts.extend(aim_facts(&summary.aims));
    let score_heading = match (summary.aims.is_empty(), summary.counts_wins) {
        (true, false) => "score",
        (true, true) => "wins less losses",
        (false, false) => "score less penalties",
        (false, true) => "wins less losses and penalties",
    };
    Ok(format!(
        "{}{}{}\n\n{}\n{}",
        cast(&summary.cast),
        hall_of_fame(&summary.hall_of_fame, has_scores.then_some(score_heading)),
        summary.pruned,
        output::table(facts),
        summary.advice.as_deref().unwrap_or_default()
    ))
}

/// Each entry on one line.
fn hall_of_fame(entries: &[HallOfFameEntry], score_heading: Option<&str>) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let row = |entry: &HallOfFameEntry| {
        let lines = entry.tree.lines().filter(|line| !line.starts_with('#'));
        let mut text = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = text.char_indices().nth(ENTRY_WIDTH) {
            text.replace_range(end.., "…");
        }
        let agreement = entry.agreement.map(percent);
        let score = score_heading.map(|_| output::with_error(entry.score, entry.standard_error));
        [Some(entry.size.to_string()), score, agreement, Some(text)]
            .into_iter()
            .flatten()
            .collect()
    };
    let header = [
        Some("size"),
        score_heading,
        entries[0].agreement.map(|_| "agreement"),
        Some("the best tree of that size, saved as ladder-SIZE.bt"),
    ];
    let header: Vec<_> = header.into_iter().flatten().map(str::to_owned).collect();
    let last = header.len() - 1;
    let rows: Vec<_> = [header]
        .into_iter()
        .chain(entries.iter().map(row))
        .collect();
    output::columns(&rows, |column| column < last) + "\n"
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn imitation_facts(imitation: &Imitation) -> Vec<(&'static str, String)> {
    let teacher = match imitation.teacher_score {
        Some(score) => output::with_error(score.mean, score.standard_error),
        None => "unknown: the recording has no `episode` and `reward` to tell it, or the game has changed".to_owned(),
    };
    let mut facts = vec![
        ("teacher's score", teacher),
        ("examples", imitation.examples.to_string()),
    ];
    let held_out = imitation.held_out_examples();
    facts.extend(imitation.agreement.map(|it| {
        (
            "agreement",
            format!("{}, on {held_out} held-out examples", percent(it)),
        )
    }));
    facts.extend(imitation.lacked_budget.then(|| {
        (
            "not edited",
            "this is the fitted tree that scored best; to improve it, give a larger budget"
                .to_owned(),
        )
    }));
    facts
}

fn conclusion_facts(conclusion: &Conclusion) -> Vec<(&'static str, String)> {
    let verdict = match conclusion.is_given_tree {
        true => "; that is no significant gain, so the starting tree stays",
        false => "",
    };
    let comparison = conclusion.comparison.map(|it| {
        let gain = output::with_error(it.gain, Some(it.gain_error));
        let text = format!("{gain}, on {} fresh seeds{verdict}", it.seeds);
        ("gain over the start", text)
    });
    let rules = rule_facts("never ran, so kept", &conclusion.never_ran);
    comparison.into_iter().chain(rules).collect()
}

/// A row for each of some rules.
pub(crate) fn rule_facts(
    label: &'static str,
    rules: &[String],
) -> impl Iterator<Item = (&'static str, String)> {
    rules.iter().map(move |rule| (label, rule.clone()))
}

pub(crate) fn aim_facts(aims: &[AimResult]) -> impl Iterator<Item = (&'static str, String)> {
    aims.iter().map(|it| {
        let verdict = it.verdict();
        let value = match it.seeds {
            0 => "known".to_owned(),
            _ => output::with_error(it.value, it.standard_error),
        };
        (
            "aim",
            format!("{} {verdict}: {value} on {} fresh seeds", it.aim, it.seeds),
        )
    })
}

/// A row for each character.
fn cast(cast: &Cast) -> String {
    if cast.is_empty() {
        return String::new();
    }
    let row = |it: &Character| {
        let means = it
            .traits
            .iter()
            .chain([&it.score])
            .map(|it| output::with_error(it.mean, it.standard_error));
        means.chain([it.file.clone()]).collect()
    };
    let header = cast
        .axes
        .iter()
        .map(|it| it.name.clone())
        .chain(["score", "file"].map(str::to_owned));
    let rows: Vec<_> = [header.collect()]
        .into_iter()
        .chain(cast.characters.iter().map(row))
        .collect();
    format!(
        "{}\n{} of {} cells are filled; `report` draws the map. This tree scored best:\n\n",
        output::columns(&rows, |column| column <= cast.axes.len()),
        cast.characters.len(),
        cast.axes.iter().map(|it| it.cells).product::<usize>()
    )
}
