//! The tables and figures that only the page of a single run has.

use niwaki_lab::{Block, Estimate, Explanation, SavedRun};

use super::chart::{self, Drawing, Line, Panel};
use super::curve::Point;
use super::figures::Figure;
use super::system::System;
use super::table::{Cell, Table};
use super::{sources, tables, text};

/// The result beside whatever else the run has scored.
pub(super) fn rivals(system: &System, run: &SavedRun) -> Table {
    let mut rows: Vec<(String, f64, Option<f64>, String)> = Vec::new();
    let mut add = |name: &str, score: Estimate, place: String| {
        rows.push((name.to_owned(), score.mean, score.standard_error, place))
    };
    let plain = |mean| Estimate::of(&[mean]);
    for fresh in run.fresh_scores() {
        let rival = fresh.rival.as_ref().map(|it| format!("always {it}"));
        add(
            rival.as_deref().unwrap_or("this tree"),
            fresh.score,
            format!("{} fresh seeds", text::number(fresh.seeds as f64, 0)),
        );
    }
    if let Some(teacher) = run.imitation().and_then(|it| it.teacher_score) {
        add("the teacher", teacher, "its own episodes".to_owned());
    }
    let has_game = run.imitation().is_none_or(|it| !it.is_without_game);
    let tested = [
        run.pruned_test_score()
            .filter(|_| has_game)
            .map(|it| ("this tree", it)),
        run.reference().map(|it| (it.name.as_str(), it.test_score)),
    ];
    for (name, score) in tested.into_iter().flatten() {
        add(
            name,
            plain(score),
            format!(
                "the {} test seeds",
                run.settings().test_seeds.seeds().count()
            ),
        );
    }
    if let Some(published) = &system.published {
        add(
            &published.source,
            plain(published.mean),
            "the test seeds".to_owned(),
        );
    }
    let note = tables::other_budget(system).map(|it| {
        format!(
            " The budgets differ: the published runs had {} evaluations.",
            text::number(it as f64, 0)
        )
    });
    Table::new(
        "rivals",
        format!(
            "The mean score of a seed{}.{}",
            sources::tested_against(run),
            note.unwrap_or_default()
        ),
    )
    .column("player", &rows, |it| Cell::text(&it.0))
    .column("score", &rows, |it| Cell::number(it.1))
    .column("standard_error", &rows, |it| Cell::Number(it.2))
    .column("measured_on", &rows, |it| Cell::text(&it.3))
}

pub(super) fn score_against_size(run: &SavedRun) -> Option<Figure> {
    let points: Vec<_> = run
        .hall_of_fame()
        .iter()
        .map(|it| (it.size as f64, it.score))
        .collect();
    (points.len() > 1).then(|| Figure {
        name: "score-against-size".to_owned(),
        caption: format!(
            "The score of the best tree at each size{}.",
            sources::trained_against(run)
        ),
        drawing: Some(Drawing::new(|width| {
            chart::scatter(["Size, in nodes and terms", "Score"], &points, width)
        })),
        data: None,
    })
}

pub(super) fn fresh_curve(run: &SavedRun) -> Option<Figure> {
    let points = run.history().iter().filter_map(|row| {
        let Estimate {
            mean,
            standard_error: deviation,
            ..
        } = row.fresh_score?;
        Some(Point {
            evaluations: row.evaluations as f64,
            mean,
            deviation,
        })
    });
    let points: Vec<_> = points.collect();
    let data = Table::new("fresh-score", "")
        .column("evaluations", &points, |it| Cell::number(it.evaluations))
        .column("mean", &points, |it| Cell::number(it.mean))
        .column("standard_error", &points, |it| Cell::Number(it.deviation));
    let mut panels = [Panel::titled("")];
    panels[0].lines.push(Line {
        label: "the best tree so far".to_owned(),
        style: 0,
        dashed: false,
        points,
    });
    (data.rows() > 1).then(|| Figure {
        name: data.name.clone(),
        caption: format!(
            "Score{} on seeds that nothing was chosen on. The band is ± one standard error.",
            sources::tested_against(run)
        ),
        drawing: Some(Drawing::new(|width| chart::curves("Score", &panels, width))),
        data: Some(data),
    })
}

pub(super) fn blocks(run: &SavedRun, explanation: &Explanation) -> Table {
    let (whole, all) = (&explanation.score, &explanation.blocks);
    let rows: Vec<_> = explanation.tree.blocks().iter().zip(all).collect();
    let ticks = all.iter().map(|it| it.share.ticks).sum::<u64>() + explanation.idle.ticks;
    let loss = |block: &Block| {
        let pairs = whole.by_seed().into_iter().zip(block.without.by_seed());
        Estimate::of(&Vec::from_iter(pairs.map(|(with, without)| with - without)))
    };
    let caption = format!(
        "A block's worth is the score that is lost when it is deleted, on {} training seeds{}.",
        whole.seeds(),
        sources::played_against(run)
    );
    Table::new("block-worth", caption)
        .column("block", &rows, |it| {
            Cell::text(text::one_line(&it.0.to_string()))
        })
        .column("worth", &rows, |it| Cell::number(loss(it.1).mean))
        .column("standard_error", &rows, |it| {
            Cell::Number(loss(it.1).standard_error)
        })
        .column("percent_of_ticks", &rows, |it| {
            Cell::number(100.0 * it.1.share.ticks as f64 / ticks.max(1) as f64)
        })
}
