//! Spares the game the episodes whose outcome is known.

use std::collections::HashMap;

use super::memory::Column;
use super::{Evaluator, Player};
use crate::episode::{Episode, Outcome};
use crate::support::Error;

impl Evaluator {
    /// The rows of [`Evaluator::play`], or `None` if nothing may be recalled.
    pub(super) fn recall(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Option<Vec<Vec<Outcome>>>, Error> {
        let recalls = !self.is_noisy();
        let Some(memory) = self.memory.as_mut().filter(|_| recalls) else {
            return Ok(None);
        };
        let (mut columns, mut indices) = (Vec::new(), HashMap::new());
        // Episodes that are the same game still differ in a tree's own chance.
        let uses_chance = players.iter().any(|it| it.program().uses_chance());
        let column_of = |&episode: &Episode| {
            let game = match uses_chance {
                true => episode,
                false => (self.representative)(episode),
            };
            *indices.entry(game).or_insert_with(|| {
                columns.push(memory.take(game, episode, players));
                columns.len() - 1
            })
        };
        let order: Vec<_> = episodes.iter().map(column_of).collect();
        let played = self.fill(&mut columns)?;
        let row = |player| Vec::from_iter(order.iter().map(|&at| columns[at].outcome(player)));
        let rows = Vec::from_iter((0..players.len()).map(row));
        self.memory.get_or_insert_default().keep(columns);
        if let Some(checks) = &mut self.spot_checks {
            checks.choose(players, episodes, &rows, played);
        }
        self.replay_if_due()?;
        Ok(Some(rows).filter(|_| !self.is_noisy()))
    }

    /// Fills the columns in waves, so that what one wave has played is recalled in the next. Returns
    /// how many episodes it played.
    fn fill(&mut self, columns: &mut [Column]) -> Result<usize, Error> {
        let quota = match self.batch_size {
            usize::MAX => None,
            size => Some(size.div_ceil(columns.len().max(1))),
        };
        let (mut played, mut count) = (vec![Vec::new(); columns.len()], 0);
        loop {
            let work = columns.iter_mut().zip(played).collect();
            self.threads
                .map(work, |(column, played): (&mut Column, _)| {
                    column.learn(played);
                    column.look_up(quota);
                });
            let rollouts: Vec<_> = columns.iter().flat_map(Column::wanted).collect();
            if rollouts.is_empty() {
                return Ok(count);
            }
            count += rollouts.len();
            let mut results = self.run(&rollouts, None, None)?.into_iter();
            let share = |column: &Column| results.by_ref().take(column.wanted().len()).collect();
            played = columns.iter().map(share).collect();
        }
    }
}
