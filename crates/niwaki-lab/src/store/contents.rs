//! The files that repeat a checkpoint for people, and their text.

use niwaki_bt::{Tree, Vocabulary};
use niwaki_search::{free_names, split};
use niwaki_support::words;

use crate::store::{Checkpoint, cast_files};

pub(crate) const SETTINGS: &str = "settings.toml";
pub(crate) const GRAMMAR: &str = "grammar.bnf";
pub(crate) const DEFINE: &str = "define.bt";
pub(super) const GENERATIONS: &str = "generations.csv";
pub(super) const BEST: &str = "best.bt";
pub(super) const BEST_XML: &str = "best.xml";
pub(super) const PRUNED: &str = "pruned.bt";
pub(super) const PRUNED_XML: &str = "pruned.xml";

const COLUMNS: [&str; 9] = [
    "generation",
    "evaluations",
    "best_fitness",
    "mean_fitness",
    "best_length",
    "mean_length",
    "best_blocks",
    "mean_blocks",
    "test_score",
];

/// The name and the text of the settings, the grammar and the definitions.
pub(super) fn inputs(checkpoint: &Checkpoint) -> Vec<(String, String)> {
    let files = [
        (SETTINGS, &checkpoint.settings),
        (GRAMMAR, &checkpoint.grammar),
    ];
    let define = checkpoint.define.iter().map(|it| (DEFINE, it));
    let all = files.into_iter().chain(define);
    all.map(|(name, text)| (name.to_owned(), text.clone()))
        .collect()
}

/// The name and the text of each file of the results so far. Without a `vocabulary` there is no XML.
pub(super) fn results(
    checkpoint: &Checkpoint,
    vocabulary: Option<&Vocabulary>,
) -> Vec<(String, String)> {
    let line = |tree: &str| format!("{}\n", tree.trim_end());
    let xml = |text: &str| Some(line(&parse(text, vocabulary)?.to_xml(vocabulary?)));
    let (best, pruned) = (checkpoint.best.as_deref(), checkpoint.pruned.as_deref());
    let named = [
        (BEST, best.map(line)),
        (BEST_XML, best.and_then(xml)),
        (PRUNED, pruned.map(line)),
        (PRUNED_XML, pruned.and_then(xml)),
        (GENERATIONS, Some(generations(checkpoint))),
    ];
    let mut files: Vec<_> = named
        .into_iter()
        .filter_map(|(name, text)| Some((name.to_owned(), text?)))
        .collect();
    let champions = checkpoint.league.iter().flat_map(|it| &it.champions);
    files.extend(champions.map(|it| (format!("{}.bt", it.name()), line(&it.tree))));
    if pruned.is_some() {
        let entries = checkpoint.hall_of_fame.entries().iter();
        files.extend(entries.map(|it| (format!("ladder-{}.bt", it.size), line(&it.tree))));
        files.extend(cast_files::contents(&checkpoint.cast));
    }
    files
}

/// Whether `found` says what `text` says, whichever editor or release wrote it.
pub(super) fn is_sound(
    name: &str,
    found: &str,
    text: &str,
    vocabulary: Option<&Vocabulary>,
) -> bool {
    match name.rsplit('.').next() {
        // Whatever else differs in the settings is a comment or a new limit.
        Some("toml") => !is_cut(found, text),
        Some("xml") => parse(found, vocabulary) == parse(text, vocabulary),
        _ => words(found).eq(words(text)),
    }
}

/// Whether `found` is only the beginning of `whole`.
pub(crate) fn is_cut(found: &str, whole: &str) -> bool {
    let found = found.trim_end();
    found.len() < whole.trim_end().len() && whole.starts_with(found)
}

fn parse(text: &str, vocabulary: Option<&Vocabulary>) -> Option<Tree> {
    Some(Tree::parse(text, vocabulary?).ok()?.completed(vocabulary?))
}

/// The column of each metric in `generations.csv`.
pub(super) fn metric_columns(metrics: &[String]) -> Vec<String> {
    let names = free_names(metrics, &["score"]).into_iter();
    names.map(|name| format!("test_{name}")).collect()
}

fn generations(checkpoint: &Checkpoint) -> String {
    let mut header = COLUMNS.map(str::to_owned).to_vec();
    header.extend(metric_columns(&checkpoint.metrics));
    let columns = header.len();
    header.extend(
        checkpoint
            .best_validated
            .as_ref()
            .map(|_| "validation_score".to_owned()),
    );
    let counts_steps = split(&checkpoint.settings).is_ok_and(|(it, _)| it.counts_steps());
    header.extend(counts_steps.then(|| "steps".to_owned()));
    let rows = checkpoint.history.iter().map(|row| {
        let mut cells = vec![
            row.generation.to_string(),
            row.evaluations.to_string(),
            row.best_fitness.to_string(),
            row.mean_fitness.to_string(),
            row.best_length.to_string(),
            row.mean_length.to_string(),
            row.best_blocks.to_string(),
            row.mean_blocks.to_string(),
        ];
        let test = row.test_score.iter().chain(&row.test_metrics);
        let cell = |it: &f64| Some(it).filter(|it| !it.is_nan()).map(f64::to_string);
        cells.extend(test.map(|it| cell(it).unwrap_or_default()));
        cells.resize(columns, String::new());
        cells.extend(
            checkpoint
                .best_validated
                .as_ref()
                .map(|incumbent| row.validation_score.unwrap_or(incumbent.score).to_string()),
        );
        cells.extend(counts_steps.then(|| row.steps.to_string()));
        cells
    });
    csv([header].into_iter().chain(rows))
}

pub(super) fn csv(rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    for cells in rows {
        table
            .write_record(cells)
            .expect("the rows are equally long");
    }
    let bytes = table.into_inner().expect("memory can be written");
    String::from_utf8(bytes).expect("the cells are text")
}
