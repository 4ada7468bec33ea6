//! Where and why a tree loses.

use niwaki_bt::{Program, Tree, Vocabulary};
use niwaki_lab::Error;
use niwaki_platformer::{Cause, Summary};
use niwaki_play::{Episode, Threads, check_stop};

use crate::Benchmark;
use crate::level_play::LevelPlay;
use crate::raw::is_raw;

/// How many levels are played between two looks for Ctrl-C.
const BATCH: usize = 64;

/// A level that was lost.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loss {
    /// The level.
    pub episode: Episode,
    /// How it ended, and why.
    pub end: Summary,
    /// When it was lost.
    pub moment: Turn,
}

/// The last tick of a lost level or, if the player was stuck, the first in its furthest column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    /// The tick, as a replay counts them.
    pub tick: u32,
    /// The player's column and row.
    pub cell: (i32, i32),
    /// The place among [`Tree::blocks`] of the one that acted.
    pub block: Option<usize>,
}

/// Plays `tree` on `episodes`, and returns those that it loses, in order.
pub(crate) fn losses(
    benchmark: &Benchmark,
    tree: &Tree,
    vocabulary: &Vocabulary,
    episodes: &[Episode],
    threads: &Threads,
) -> Result<Vec<Loss>, Error> {
    let program = Program::compile(tree, vocabulary)?;
    let play = |episode: Episode| {
        let level = benchmark
            .level(episode)
            .map_err(|error| Error::Input(error.to_string()))?;
        let (mut last, mut furthest) = (Turn::default(), Turn::default());
        let mut play = LevelPlay::new(&program, &level, benchmark.rules()).with_leaves(vocabulary);
        if is_raw(vocabulary) {
            // The driver takes a tree's chance from the episode, even on a level from a file.
            play.seed = episode.seed;
        }
        let play = play.watched(None, |play| {
            let actor = play.visits.last().map(|it| it.0).filter(|it| it.acted);
            last = Turn {
                tick: last.tick + 1,
                cell: play.world.observe().cell(),
                block: actor.map(|it| tree.block_of(it.node)),
            };
            if last.cell.0 > furthest.cell.0 || last.tick == 1 {
                furthest = last;
            }
        });
        let end = play.world.summary();
        Ok::<_, Error>(end.cause.map(|cause| Loss {
            episode,
            end,
            moment: if cause == Cause::Stuck {
                furthest
            } else {
                last
            },
        }))
    };
    let mut losses = Vec::new();
    for batch in episodes.chunks(BATCH) {
        check_stop()?;
        for loss in threads.map(batch.to_vec(), play) {
            losses.extend(loss?);
        }
    }
    Ok(losses)
}
