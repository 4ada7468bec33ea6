//! Spares an evaluator the episodes whose outcome is known.
//!
//! For each recent episode, `memory` keeps the outcomes of the trees that played it, in a `trie` of
//! the branches that they took. `replay` checks that the game is deterministic, at first and as play goes on.

mod memory;
mod replay;
mod trie;

use std::collections::HashMap;

use niwaki_bt::Vocabulary;

use crate::game::{
    Description, Detail, Determinism, Evaluator, Outcome, Played, Player, Policy, Rollout, Trace,
    is_noisy, miscounted,
};
use crate::support::{Episode, Error, Threads};
use memory::{Column, Memory};
use replay::SpotChecks;

/// Wraps any evaluator, so that no episode is played twice with trees that it cannot tell apart.
///
/// That is right only for a deterministic game, so it first [verifies](Evaluator::verify) that by
/// replaying some episodes, and keeps replaying a small share. If one differs it warns, and from then on plays everything.
#[derive(Debug)]
pub struct EpisodeCache<E> {
    inner: E,
    /// `None` if it is turned off.
    memory: Option<Memory>,
    /// What is known beyond what `inner` says of itself.
    verdict: Option<Determinism>,
    /// `None` unless its determinism rests on replays alone.
    spot_checks: Option<SpotChecks>,
}

impl<E: Evaluator> EpisodeCache<E> {
    /// Starts with nothing known.
    pub fn new(inner: E) -> Self {
        Self {
            inner,
            memory: Some(Memory::default()),
            verdict: None,
            spot_checks: None,
        }
    }

    /// Plays every episode that it is asked for, and only verifies.
    #[must_use]
    pub fn turned_off(self) -> Self {
        let memory = None;
        Self { memory, ..self }
    }

    /// The evaluator that does the playing.
    pub fn inner(&self) -> &E {
        &self.inner
    }

    fn give_up_determinism(&mut self, evidence: &str) -> Result<(), Error> {
        self.assume(Determinism::Noisy);
        self.warn(&format!(
            "the game is not deterministic: {evidence}. Niwaki goes on as if `deterministic` were \
             false, and recalls no outcome. Set it so, or make each episode follow from its seed"
        ))
    }
}

/// Fills the columns in waves, so that what one wave has played is recalled in the next. Returns
/// how many episodes it played.
fn fill(inner: &mut impl Evaluator, columns: &mut [Column]) -> Result<usize, Error> {
    let threads = inner.threads();
    let quota = match inner.batch_size() {
        usize::MAX => None,
        size => Some(size.div_ceil(columns.len().max(1))),
    };
    let (mut played, mut count) = (vec![Vec::new(); columns.len()], 0);
    loop {
        let work = columns.iter_mut().zip(played).collect();
        threads.map(work, |(column, played): (&mut Column, _)| {
            column.learn(played);
            column.look_up(quota);
        });
        let rollouts: Vec<_> = columns.iter().flat_map(Column::wanted).collect();
        if rollouts.is_empty() {
            return Ok(count);
        }
        count += rollouts.len();
        let mut results = inner.roll_out(&rollouts)?.into_iter();
        if results.len() != rollouts.len() {
            return Err(miscounted());
        }
        let share = |column: &Column| results.by_ref().take(column.wanted().len()).collect();
        played = columns.iter().map(share).collect();
    }
}

impl<E: Evaluator> Evaluator for EpisodeCache<E> {
    crate::answer_released_methods!();

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let recalls = !is_noisy(self);
        let Some(memory) = self.memory.as_mut().filter(|_| recalls) else {
            return self.inner.play(players, episodes);
        };
        let (mut columns, mut indices) = (Vec::new(), HashMap::new());
        // Episodes that are the same game still differ in a tree's own chance.
        let uses_chance = players.iter().any(|it| it.program().uses_chance());
        let column_of = |&episode: &Episode| {
            let game = if uses_chance {
                episode
            } else {
                self.inner.representative(episode)
            };
            *indices.entry(game).or_insert_with(|| {
                columns.push(memory.take(game, episode, players));
                columns.len() - 1
            })
        };
        let order: Vec<_> = episodes.iter().map(column_of).collect();
        let played = fill(&mut self.inner, &mut columns)?;
        let row = |player| {
            order
                .iter()
                .map(|&at| columns[at].outcome(player))
                .collect()
        };
        let rows: Vec<Vec<_>> = (0..players.len()).map(row).collect();
        memory.keep(columns);
        let Some(checks) = &mut self.spot_checks else {
            return Ok(rows);
        };
        checks.choose(players, episodes, &rows, played);
        match checks.replay_if_due(&mut self.inner)? {
            None => Ok(rows),
            Some(evidence) => {
                self.give_up_determinism(&evidence)?;
                self.inner.play(players, episodes)
            }
        }
    }

    fn determinism(&self) -> Determinism {
        self.verdict.unwrap_or(self.inner.determinism())
    }

    fn verify(&mut self, players: &[&Player], episodes: &[Episode]) -> Result<(), Error> {
        if self.determinism() != Determinism::Assumed {
            return Ok(());
        }
        let Some(evidence) = replay::find_difference(&mut self.inner, players, episodes)? else {
            self.assume(Determinism::Certain);
            self.spot_checks = Some(SpotChecks::default());
            return Ok(());
        };
        self.give_up_determinism(&evidence)
    }

    fn set_opponents(&mut self, opponents: &[Player]) -> Result<(), Error> {
        self.memory = self.memory.as_ref().map(|_| Memory::default());
        self.spot_checks.iter_mut().for_each(SpotChecks::forget);
        self.inner.set_opponents(opponents)
    }

    fn assume(&mut self, determinism: Determinism) {
        self.verdict = Some(determinism);
        self.inner.assume(determinism);
    }

    delegate::delegate! {
        to self.inner {
            fn vocabulary(&self) -> &Vocabulary;
            fn description(&self) -> Description;
            fn representative(&self, episode: Episode) -> Episode;
            fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Played>, Error>;
            fn trace(&mut self, player: &Player, episodes: &[Episode], detail: &Detail)
                -> Result<Vec<Trace>, Error>;
            fn trace_each(&mut self, rollouts: &[Rollout], detail: &Detail) -> Result<Vec<Trace>, Error>;
            fn trace_policy(&mut self, policy: Policy, episodes: &[Episode], detail: &Detail)
                -> Result<Vec<Trace>, Error>;
            fn warn(&mut self, message: &str) -> Result<(), Error>;
            fn threads(&self) -> Threads;
        }
    }
}
