//! `niwaki losses`, on the platformer.

use std::collections::BTreeMap;

use anyhow::Result;
use niwaki_app::{Context, LossesArgs, Seeds, output, path_argument as text};
use niwaki_lab::Bound;
use niwaki_platformer::{Cause, LevelSpec, TICKS_PER_SECOND};
use niwaki_play::{Episode, Threads};
use serde_json::{Map, Value, json};

use crate::benchmark::level_name;
use crate::level_play::{ending, outcome};
use crate::losses::{Loss, losses};
use crate::raw::is_raw;
use crate::{LevelFile, Setup};

/// A replay starts this many ticks before the loss.
const LEAD_IN: u32 = 3 * TICKS_PER_SECOND;

/// A loss, with what its level is called and the command that shows it.
struct Entry {
    loss: Loss,
    origin: Option<LevelSpec>,
    level: String,
    watch: String,
}

pub(super) fn run(args: &LossesArgs, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let tree = tree.opened(&experiment.vocabulary()?);
    let setup: Setup = context.given()?.get(Setup::KEYS)?;
    let benchmark = crate::Benchmark::new(&crate::game::setup(&experiment.own)?)?;
    let evaluator = &experiment.evaluator()?;
    let seeds = Seeds::or(&args.seeds, experiment.settings.first_seeds(), evaluator);
    let parse = |it| Bound::parse(it, &evaluator.description().metrics);
    let bound = args.bound.as_deref().map(parse).transpose()?;
    let mapset = |&seed: &i64| (0..benchmark.cases()).map(move |case| Episode { seed, case });
    let episodes: Vec<_> = seeds.iter().flat_map(mapset).collect();
    let threads = Threads::new(experiment.inputs.threads)?;

    let (mut entries, leaves) = (Vec::new(), experiment.game.vocabulary());
    for loss in losses(&benchmark, &tree, leaves, &episodes, &threads)? {
        if bound
            .as_ref()
            .is_some_and(|it| !it.admits(&outcome(&loss.end, 0.0)))
        {
            continue;
        }
        let origin = benchmark.origin(loss.episode);
        let (level, mut words) = match (origin, setup.level_file.get(loss.episode.case)) {
            (Some(it), _) => (
                level_name(it.seed.into(), it.difficulty, it.level_type),
                level_flags(it),
            ),
            (_, Some(LevelFile::Path(path))) => {
                (text(path), vec!["--level-file".to_owned(), text(path)])
            }
            _ => (
                format!("level {}", loss.episode.case + 1),
                vec!["--level-file".to_owned(), "FILE".to_owned()],
            ),
        };
        if is_raw(leaves) {
            words.extend(["--controller", "raw"].map(String::from));
        }
        if setup.mode != Setup::default().mode {
            words.extend(["--mode".to_owned(), setup.mode.to_string()]);
        }
        if setup.time_limit != Setup::default().time_limit {
            words.extend(["--time-limit".to_owned(), setup.time_limit.to_string()]);
        }
        words.extend(
            experiment
                .inputs
                .define
                .iter()
                .flat_map(|path| ["--define".to_owned(), text(path)]),
        );
        words.splice(
            ..0,
            ["niwaki".to_owned(), "watch".to_owned(), text(&args.tree)],
        );
        words.extend([
            "--from".to_owned(),
            loss.moment.tick.saturating_sub(LEAD_IN).max(1).to_string(),
        ]);
        let watch = niwaki_play::join_command(words.iter().map(String::as_str)).unwrap_or_default();
        entries.push(Entry {
            loss,
            origin,
            level,
            watch,
        });
    }
    match context.matches.get_flag("json") {
        true => output::json(&as_json(&entries, episodes.len())),
        false => Ok(as_text(&entries, episodes.len())),
    }
}

fn level_flags(spec: LevelSpec) -> Vec<String> {
    let LevelSpec {
        seed,
        difficulty,
        level_type,
        length,
        ..
    } = spec;
    let mut flags = format!("--seed {seed} --difficulty {difficulty} --type {level_type}");
    if length != Setup::default().length {
        flags += &format!(" --length {length}");
    }
    flags += if spec.dead_ends {
        ""
    } else {
        " --no-dead-ends"
    };
    flags += if spec.enemies { "" } else { " --no-enemies" };
    flags.split(' ').map(str::to_owned).collect()
}

fn of_cause(entries: &[Entry], cause: Cause) -> impl Iterator<Item = &Entry> {
    entries
        .iter()
        .filter(move |entry| entry.loss.end.cause == Some(cause))
}

fn as_json(entries: &[Entry], levels: usize) -> Value {
    let record = |Entry {
                      loss,
                      origin,
                      watch,
                      ..
                  }: &Entry| {
        json!({
            "seed": loss.episode.seed,
            "case": loss.episode.case,
            "difficulty": origin.map(|it| it.difficulty),
            "type": origin.map(|it| it.level_type),
            "cause": loss.end.cause,
            "killer": loss.end.killer,
            "tick": loss.moment.tick,
            "column": loss.moment.cell.0,
            "row": loss.moment.cell.1,
            "block": loss.moment.block.map(|place| place + 1),
            "watch": watch,
        })
    };
    let totals =
        Cause::ALL.map(|cause| (cause.to_string(), of_cause(entries, cause).count().into()));
    json!({
        "levels": levels,
        "losses": entries.iter().map(record).collect::<Value>(),
        "totals": Map::from_iter(totals),
    })
}

fn as_text(entries: &[Entry], levels: usize) -> String {
    let mut text = String::new();
    for Entry {
        loss, level, watch, ..
    } in entries
    {
        let (how, tick, (column, row)) = (ending(&loss.end), loss.moment.tick, loss.moment.cell);
        let block = (loss.moment.block).map_or("no block".to_owned(), |place| {
            format!("block {}", place + 1)
        });
        text += &format!(
            "{level}: {how} at column {column}, row {row}, in tick {tick}; {block} acted\n  {watch}\n"
        );
    }
    let total = |cause: Cause| {
        let mut killers = BTreeMap::new();
        for killer in of_cause(entries, cause).filter_map(|entry| entry.loss.end.killer) {
            *killers
                .entry(killer.to_string().replace('_', " "))
                .or_insert(0) += 1;
        }
        let killers: Vec<_> = killers
            .iter()
            .map(|(kind, count)| format!("{kind} {count}"))
            .collect();
        let killers = if killers.is_empty() {
            String::new()
        } else {
            format!(" ({})", killers.join(", "))
        };
        (
            cause.to_string(),
            format!("{}{killers}", of_cause(entries, cause).count()),
        )
    };
    let totals = Cause::ALL.map(total);
    let rows = totals
        .iter()
        .map(|(cause, count)| (cause.as_str(), count.clone()));
    let lost = ("lost", format!("{} of {levels} levels", entries.len()));
    text + if entries.is_empty() { "" } else { "\n" }
        + &output::table([lost].into_iter().chain(rows))
}
