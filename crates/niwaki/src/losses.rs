//! Where and why a tree loses.

use niwaki_agent::vocabulary;
use niwaki_bt::{Call, Program, Status, Tree};
use niwaki_lab::{Episode, Error, Observer, Threads, Visit, check_stop};
use niwaki_platformer::{Cause, Summary};

use crate::Benchmark;
use crate::playthrough::Attempt;

/// How many levels are played between two looks for Ctrl-C.
const BATCH: usize = 64;

/// A level that was lost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// The level.
    pub episode: Episode,
    /// How it ended, and why.
    pub end: Summary,
    /// When it was lost.
    pub moment: Turn,
}

/// The last tick of a lost level or, if the player was stuck, the first in its furthest column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The tick, as a replay counts them.
    pub tick: u32,
    /// The player's column and row.
    pub cell: (i32, i32),
    /// The place among [`Tree::blocks`] of the one that acted.
    pub block: Option<usize>,
}

struct TurnRecorder<'a> {
    tree: &'a Tree,
    /// The node that has acted in this tick.
    actor: Option<usize>,
    last: Turn,
    furthest: Turn,
}

impl Observer<Attempt> for TurnRecorder<'_> {
    fn visit(&mut self, call: Call<'_>, status: Status) {
        let visit = Visit::new(call, status);
        self.actor = visit.acted.then_some(visit.node);
    }

    fn decided(&mut self, attempt: &Attempt) {
        self.last = Turn {
            tick: self.last.tick + 1,
            cell: attempt.world.observe().cell(),
            block: self.actor.take().map(|node| self.tree.block_of(node)),
        };
        if self.last.cell.0 > self.furthest.cell.0 || self.last.tick == 1 {
            self.furthest = self.last;
        }
    }
}

/// Plays `tree` on `episodes`, and returns those that it loses, in order.
pub fn losses(
    benchmark: &Benchmark,
    tree: &Tree,
    episodes: &[Episode],
    threads: &Threads,
) -> Result<Vec<Loss>, Error> {
    let program = Program::compile(tree, vocabulary())?;
    let play = |episode: Episode| {
        let level = benchmark
            .level(episode)
            .map_err(|error| Error::Input(error.to_string()))?;
        let mut recorder = TurnRecorder {
            tree,
            actor: None,
            last: Turn::default(),
            furthest: Turn::default(),
        };
        let end = Attempt::observed(&program, &level, benchmark.rules(), &mut recorder)
            .world
            .summary();
        Ok::<_, Error>(end.cause.map(|cause| Loss {
            episode,
            end,
            moment: if cause == Cause::Stuck {
                recorder.furthest
            } else {
                recorder.last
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
