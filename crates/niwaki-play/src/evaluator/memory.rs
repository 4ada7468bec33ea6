//! The outcomes of recent episodes, and their use in one batch.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use niwaki_bt::TraceMatcher;

use super::trie::{Miss, Trie};
use super::{Player, Rollout};
use crate::driver::Played;
use crate::episode::{Episode, Outcome};

/// Between batches, episodes are forgotten until this many bytes are left.
const BUDGET: usize = 96 << 20;

/// What is known of one episode.
#[derive(Debug, Default)]
struct Known {
    trie: Trie,
    /// The outcomes that came without a branch trace, by the tree's text.
    by_text: HashMap<Arc<str>, Outcome>,
    text_bytes: usize,
    /// The batch that last used it.
    batch: u64,
}

impl Known {
    fn find(&self, player: &Player, matcher: &mut TraceMatcher) -> Result<Outcome, Miss> {
        let program = player.program();
        match self.trie.find(program, matcher) {
            Ok(outcome) => Ok(outcome.with_active_blocks(matcher.active_blocks(program))),
            Err(miss) if self.by_text.is_empty() => Err(miss),
            Err(miss) => self.by_text.get(player.text()).copied().ok_or(miss),
        }
    }

    fn bytes(&self) -> usize {
        let texts = self.text_bytes + self.by_text.capacity() * size_of::<(Arc<str>, Outcome)>();
        size_of::<(Episode, Self)>() + self.trie.bytes() + texts
    }
}

/// The episodes that were played most recently.
#[derive(Debug, Default)]
pub(super) struct Memory {
    episodes: HashMap<Episode, Known>,
    batches: u64,
}

impl Memory {
    /// Lends what it knows of `game` to a batch, in which `episode` stands for it.
    pub fn take<'a>(
        &mut self,
        game: Episode,
        episode: Episode,
        players: &'a [&'a Player],
    ) -> Column<'a> {
        Column {
            game,
            episode,
            players,
            known: self.episodes.remove(&game).unwrap_or_default(),
            outcomes: vec![None; players.len()],
            wanted: Vec::new(),
            matcher: TraceMatcher::default(),
        }
    }

    /// Takes back what a batch has learnt, and forgets the oldest episodes.
    pub fn keep(&mut self, columns: Vec<Column>) {
        self.batches += 1;
        for Column { game, known, .. } in columns {
            let batch = self.batches;
            self.episodes.insert(game, Known { batch, ..known });
        }
        let size = |(&game, known): (_, &Known)| (Reverse(known.batch), known.bytes(), game);
        let mut sizes: Vec<_> = self.episodes.iter().map(size).collect();
        sizes.sort_unstable_by_key(|&(batch, bytes, _)| (batch, bytes));
        let mut kept = 0;
        for (_, bytes, game) in sizes {
            kept += bytes;
            if kept > BUDGET {
                self.episodes.remove(&game);
            }
        }
    }
}

/// One episode of a batch, with an outcome for each player so far as they are known.
pub(super) struct Column<'a> {
    game: Episode,
    episode: Episode,
    players: &'a [&'a Player],
    known: Known,
    outcomes: Vec<Option<Outcome>>,
    /// The players that are to be played next.
    wanted: Vec<usize>,
    matcher: TraceMatcher,
}

impl<'a> Column<'a> {
    /// Recalls what it can. Of the other players it wants one for each way in which they depart
    /// from what is known, and more up to `quota`; without a quota, all.
    pub fn look_up(&mut self, quota: Option<usize>) {
        let (mut misses, mut others) = (HashSet::new(), Vec::new());
        for (index, outcome) in self.outcomes.iter_mut().enumerate() {
            if outcome.is_none() {
                match self.known.find(self.players[index], &mut self.matcher) {
                    Ok(known) => *outcome = Some(known),
                    Err(miss) if quota.is_none() || misses.insert(miss) => self.wanted.push(index),
                    Err(_) => others.push(index),
                }
            }
        }
        let spare = quota.map_or(0, |quota| quota.saturating_sub(self.wanted.len()));
        if spare > 0 && !others.is_empty() {
            let text = |index: usize| self.players[index].text();
            let mut texts: HashSet<_> = self.wanted.iter().map(|&index| text(index)).collect();
            let distinct = others.into_iter().filter(|&one| texts.insert(text(one)));
            self.wanted.extend(distinct.take(spare));
        }
    }

    pub fn wanted(&self) -> impl ExactSizeIterator<Item = Rollout<'a>> {
        let indices = self.wanted.iter();
        indices.map(|&index| (self.players[index], self.episode))
    }

    /// Takes the results of the rollouts that it wanted.
    pub fn learn(&mut self, played: Vec<Played>) {
        for (
            index,
            Played {
                outcome, branches, ..
            },
        ) in self.wanted.drain(..).zip(played)
        {
            let (player, known) = (self.players[index], &mut self.known);
            self.outcomes[index] = Some(outcome);
            if let Some(trace) = branches {
                let branches = self.matcher.follow(player.program(), &trace);
                known.trie.add(branches, outcome);
            } else {
                known.text_bytes += player.text().len();
                known.by_text.insert(player.text().clone(), outcome);
            }
        }
    }

    pub fn outcome(&self, player: usize) -> Outcome {
        self.outcomes[player].expect("the column is full once it wants nothing")
    }
}
