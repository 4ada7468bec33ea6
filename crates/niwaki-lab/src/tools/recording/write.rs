//! Records a tree's play.

use std::collections::BTreeSet;
use std::path::Path;

use niwaki_bt::{Leaf, LeafKind, Reading, Tree, Vocabulary};
use niwaki_play::{Detail, Evaluator, Player, check_stop};
use niwaki_search::{episodes, is_game_of_measures};
use niwaki_support::{Error, OutputFile};

use super::columns::measure_names;
use super::{ACTION, ENDS, EPISODE, MEASURE_PREFIX, NUMBER_PREFIX, REWARD, UNKNOWN, is_among};

/// How many episodes' traces are held at once.
const BATCH: usize = 64;

/// Plays `tree` on `seeds`, and writes a CSV file with a row for each of its turns. Returns how many
/// rows that are. The episodes are numbered from 1, and a row's reward is the score gained until the next.
///
/// It replaces a recording with the same columns, and any other file only with `force`.
pub fn record(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: &[i64],
    path: &Path,
    force: bool,
) -> Result<usize, Error> {
    let vocabulary = &evaluator.vocabulary().clone();
    if !is_game_of_measures(vocabulary) {
        return Err(Error::Input(
            "a recording needs a game of measures, and this one shows none; name one with `--game`"
                .to_owned(),
        ));
    }
    let measures = measure_names(vocabulary);
    let mut numbers = Vec::new();
    let actions = vocabulary
        .leaves()
        .iter()
        .filter(|it| it.kind() == LeafKind::Action);
    for name in actions.flat_map(Leaf::parameters) {
        numbers.extend((!numbers.contains(&name)).then_some(name));
    }
    let (mut body, mut taken_leaves) = (Vec::new(), BTreeSet::new());
    let mut table = csv::Writer::from_writer(&mut body);

    let player = Player::new(tree.completed(vocabulary), vocabulary)?;
    let detail = Detail {
        measures: true,
        ..Detail::default()
    };
    let (mut episode, mut rows) = (0, 0);
    for batch in episodes(seeds, 0..evaluator.description().cases)?.chunks(BATCH) {
        check_stop()?;
        for trace in evaluator.trace(&player, batch, &detail)? {
            episode += 1;
            let whole = trace
                .ticks
                .iter()
                .filter(|it| it.measures.len() == measures.len());
            let turns: Vec<_> = whole
                .filter_map(|it| Some((it, it.action.as_ref()?)))
                .collect();
            let mut score = 0.0;
            for (index, (tick, taken)) in turns.iter().enumerate() {
                let next_score = turns
                    .get(index + 1)
                    .map_or(trace.outcome.score(), |it| it.0.score);
                let reward = next_score - std::mem::replace(&mut score, next_score);
                let action = &vocabulary.leaves()[taken.leaf];
                taken_leaves.insert(taken.leaf);
                let number = |name: &&String| {
                    let own = action.parameters().iter().position(|it| it == *name);
                    own.map_or(String::new(), |at| taken.numbers[at].to_string())
                };
                let mut cells = vec![episode.to_string()];
                cells.extend(
                    measures
                        .iter()
                        .zip(&tick.measures)
                        .map(|(name, &value)| cell(name, value, vocabulary)),
                );
                cells.push(action.name().to_owned());
                cells.extend(numbers.iter().map(number));
                cells.push(reward.to_string());
                table
                    .write_record(cells)
                    .expect("the rows are equally long");
                rows += 1;
            }
        }
    }
    drop(table);
    let taken = Vec::from_iter(taken_leaves.iter().map(|&at| &vocabulary.leaves()[at]));
    let header = header(&measures, &numbers, &taken);
    let line = String::from_utf8_lossy(&header).into_owned();
    let mark = Some(line.as_str());
    OutputFile { path, mark, force }.write([header, body].concat())?;
    Ok(rows)
}

/// A name gets a prefix where it could be taken for another column, or for a formula.
fn header(measures: &[&str], numbers: &[&String], taken: &[&Leaf]) -> Vec<u8> {
    let is_reserved =
        |name: &str| is_among(name, &[ACTION, EPISODE, REWARD]) || is_among(name, &ENDS);
    let measure = |&name: &&str| match is_reserved(name) {
        true => format!("{MEASURE_PREFIX}{name}"),
        false => name.to_owned(),
    };
    let number = |&name: &&String| {
        let is_in_every_row =
            taken.len() > 1 && taken.iter().all(|it| it.parameters().contains(name));
        let is_plain = name.starts_with(char::is_alphabetic) && !is_reserved(name);
        match is_plain && !is_among(name, measures) && !is_in_every_row {
            true => name.clone(),
            false => format!("{NUMBER_PREFIX}{name}"),
        }
    };
    let mut cells = vec![EPISODE.to_owned()];
    cells.extend(measures.iter().map(measure).chain([ACTION.to_owned()]));
    cells.extend(numbers.iter().map(number).chain([REWARD.to_owned()]));
    let mut line = csv::Writer::from_writer(Vec::new());
    line.write_record(cells).expect("memory can be written");
    line.into_inner().expect("memory can be written")
}

/// A flag as true or false, and a category by its name.
fn cell(measure: &str, value: f64, vocabulary: &Vocabulary) -> String {
    if value.is_nan() {
        return UNKNOWN.to_owned();
    } else if let Some(Reading::Holds(_)) = vocabulary.leaf(measure).and_then(Leaf::reading) {
        return (value != 0.0).to_string();
    }
    let names = vocabulary
        .measure_index(measure)
        .map_or(&[][..], |at| vocabulary.categories(at));
    names
        .get(value as usize)
        .cloned()
        .unwrap_or_else(|| value.to_string())
}
