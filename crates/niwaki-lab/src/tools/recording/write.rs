//! Records a tree's play.

use std::path::Path;

use niwaki_bt::{Leaf, LeafKind, Reading, Tree, Vocabulary};

use super::columns::{measure_names, number_column};
use super::{ACTION, EPISODE, REWARD, key};
use crate::game::{Detail, Evaluator, Player, episodes};
use crate::support::{Error, check_stop, write_file};
use crate::tools::edit::is_game_of_measures;

/// How many episodes' traces are held at once.
const BATCH: usize = 64;

/// Plays `tree` on `seeds`, and writes a CSV file with a row for each of its turns. Returns how many
/// rows that are. The episodes are numbered from 1, and a row's reward is the score gained until the next.
pub fn record(
    evaluator: &mut dyn Evaluator,
    tree: &Tree,
    seeds: &[i64],
    path: &Path,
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
    for action in vocabulary
        .leaves()
        .iter()
        .filter(|it| it.kind() == LeafKind::Action)
    {
        for column in number_columns(action, &measures) {
            numbers.extend((!numbers.contains(&column)).then_some(column));
        }
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: Vec<String>| {
        table
            .write_record(cells)
            .expect("the rows are equally long")
    };
    let header = [EPISODE]
        .iter()
        .chain(&measures)
        .chain(&[ACTION])
        .map(|&it| it.to_owned());
    let has_rewards = measures.iter().all(|it| key(it) != REWARD);
    let last = has_rewards.then(|| REWARD.to_owned());
    write(header.chain(numbers.clone()).chain(last).collect());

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
                let own: Vec<_> = number_columns(action, &measures)
                    .zip(&taken.numbers)
                    .collect();
                let number = |column: &String| {
                    own.iter()
                        .find(|it| it.0 == *column)
                        .map_or(String::new(), |it| it.1.to_string())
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
                cells.extend(has_rewards.then(|| reward.to_string()));
                write(cells);
                rows += 1;
            }
        }
    }
    write_file(path, table.into_inner().expect("memory can be written"))?;
    Ok(rows)
}

fn number_columns(action: &Leaf, measures: &[&str]) -> impl Iterator<Item = String> {
    action
        .parameters()
        .iter()
        .map(|it| number_column(action, it, measures))
}

/// A flag as true or false, and a category by its name.
fn cell(measure: &str, value: f64, vocabulary: &Vocabulary) -> String {
    if let Some(Reading::Holds(_)) = vocabulary.leaf(measure).and_then(Leaf::reading) {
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
