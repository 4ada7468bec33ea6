//! How a run ended, as the commands print it.

use std::path::Path;

use anyhow::Result;
use niwaki_lab::search::HallOfFameEntry;
use niwaki_lab::{Ending, Imitation, Score, Summary};
use serde_json::json;

use crate::output::{self, number};

/// How much of a tree the hall of fame shows.
const ENTRY_WIDTH: usize = 84;

pub(crate) fn describe(summary: &Summary, directory: &Path, json: bool) -> Result<String> {
    let (reference, replayed) = (summary.reference.as_ref(), summary.replayed.as_ref());
    let (fresh, imitation) = (summary.fresh.as_ref(), summary.imitation.as_ref());
    let teacher_score = imitation.and_then(|it| it.teacher_score);
    if json {
        return output::json(&json!({
            "tree": summary.best.to_string(),
            "training_score": summary.fitness,
            "training_error": replayed.and_then(Score::standard_error),
            "test_score": summary.test.mean(),
            "test_error": summary.test.standard_error(),
            "pruned_tree": summary.pruned.to_string(),
            "pruned_test_score": summary.pruned_test.mean(),
            "pruned_test_error": summary.pruned_test.standard_error(),
            "fresh_score": fresh.map(Score::mean),
            "fresh_error": fresh.and_then(Score::standard_error),
            "fresh_seeds": fresh.map(Score::seeds),
            "advice": summary.advice,
            "deterministic": replayed.is_none(),
            "reference": reference.map(|reference| &reference.name),
            "reference_score": reference.map(|reference| reference.test_score),
            "generations": summary.generations,
            "evaluations": summary.evaluations,
            "steps": summary.steps,
            "ending": summary.ending,
            "ladder": summary.hall_of_fame,
            "teacher_score": teacher_score.map(|it| it.mean),
            "teacher_error": teacher_score.and_then(|it| it.standard_error),
            "agreement": imitation.and_then(|it| it.agreement),
            "directory": directory.to_string_lossy(),
        }));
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
        "pruned, as above" => summary.hall_of_fame.is_empty(),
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
    Ok(format!(
        "{}{}\n\n{}\n{}",
        hall_of_fame(&summary.hall_of_fame, has_scores),
        summary.pruned,
        output::table(facts),
        summary.advice.as_deref().unwrap_or_default()
    ))
}

/// Each entry on one line.
fn hall_of_fame(entries: &[HallOfFameEntry], has_scores: bool) -> String {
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
        let score = has_scores.then(|| output::with_error(entry.score, entry.standard_error));
        [Some(entry.size.to_string()), score, agreement, Some(text)]
            .into_iter()
            .flatten()
            .collect()
    };
    let header = [
        Some("size"),
        has_scores.then_some("score"),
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
        None => "unknown: the recording has no `episode` and `reward` to tell it".to_owned(),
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
