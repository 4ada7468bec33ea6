//! A system's result: the tree that `evolve` prints, and the best tree at each size.

use minijinja::{Value, context};
use niwaki_bt::{Export, Format, Tree};
use niwaki_lab::SavedRun;
use niwaki_lab::search::HallOfFameEntry;

use super::system::System;
use super::table::{Cell, Table};
use super::{Host, sources, text};

/// Makes the page of a replay, with a title.
pub(super) type Replayer<'a> = &'a dyn Fn(&SavedRun, &Tree, &str) -> Option<String>;

pub(super) struct Showing {
    pub context: Value,
    /// The name and the text of its picture, replay and table.
    pub files: Vec<(String, String)>,
}

/// `number` tells the files of different systems apart.
pub(super) fn show(
    system: &System,
    number: usize,
    host: &dyn Host,
    replayer: Replayer,
) -> Option<Showing> {
    let (run, best) = system.champion()?;
    let text = run.pruned().or(run.best())?.trim_end();
    let (tree, seed) = (system.parse(text), run.settings().seed);
    let picture = tree.as_ref().zip(system.vocabulary.as_ref());
    let picture = picture.map(|(tree, leaves)| Export::from(Format::Svg).write(tree, leaves).text);
    let replay = tree
        .as_ref()
        .and_then(|tree| replayer(run, tree, &system.name));
    let ladder = Some(ladder(run, number, host)).filter(|table| table.rows() > 0);
    let evolved = run.best().map(str::trim_end).filter(|&best| best != text);
    let context = context! {
        tree => text,
        number,
        aims => Vec::from_iter(run.aims().iter().map(|it| context! { aim => it.aim, reached => it.reached, verdict => it.verdict(), value => if it.seeds == 0 { "unknown".to_owned() } else { text::score(it.value) } })),
        teacher => run.imitation().map(|it| context! {
            score => it.teacher_score.map(|it| text::score(it.mean)),
            agreement => it.agreement.map(|it| text::number(100.0 * it, 1)),
        }),
        seed,
        evolved,
        is_pruned => run.pruned().is_some(),
        tested_against => sources::tested_against(run),
        trained_against => sources::trained_against(run),
        opponents => run.opponents().map_or(Vec::new(), |it| it.given),
        blocks => tree.as_ref().map(|tree| tree.blocks().len()),
        pruned_test => run.pruned_test_score().map(text::score),
        picture => picture.clone().map(Value::from_safe_string),
        has_replay => replay.is_some(),
        ladder => ladder.as_ref().map(Table::shown),
        system => system.label(),
        runs => system.shown().len(),
        generation => best.generation,
        evolved_blocks => system.blocks(run),
        training => text::score(best.training_score),
        validation => best.validation_score.map(text::score),
        test => best.test_score.map(text::score),
    };
    let files = [
        picture.map(|svg| (format!("tree-{number}.svg"), svg)),
        replay.map(|page| (format!("replay-{number}.html"), page)),
        ladder.map(|table| (format!("{}.csv", table.name), table.csv())),
    ];
    Some(Showing {
        context,
        files: files.into_iter().flatten().collect(),
    })
}

pub(super) fn ladder(run: &SavedRun, number: usize, host: &dyn Host) -> Table {
    let caption = format!(
        "The best tree at each size, in nodes and terms, with its score on fresh training seeds{}{}.",
        sources::trained_against(run),
        if run.settings().aim.is_empty() {
            ""
        } else {
            ", less its penalty for missing the aims"
        }
    );
    let file = |entry: &HallOfFameEntry| {
        run.is_finished()
            .then(|| format!("ladder-{}.bt", entry.size))
    };
    let command =
        |entry: &HallOfFameEntry| sources::eval_command(run, &file(entry)?, entry.seed_span?, host);
    Table::new(format!("ladder-{number}"), caption)
        .column("size", run.hall_of_fame(), |entry| Cell::count(entry.size))
        .column("score", run.hall_of_fame(), |entry| {
            Cell::number(entry.score)
        })
        .column("standard_error", run.hall_of_fame(), |entry| {
            Cell::Number(entry.standard_error)
        })
        .column("agreement", run.hall_of_fame(), |entry| {
            Cell::Number(entry.agreement)
        })
        .column("tree", run.hall_of_fame(), |entry| {
            Cell::text(text::one_line(&entry.tree))
        })
        .column("file", run.hall_of_fame(), |entry| {
            Cell::text(file(entry).unwrap_or_default())
        })
        .headed_column("command", None, run.hall_of_fame(), |entry| {
            Cell::text(command(entry).unwrap_or_default())
        })
}
