//! Remembers outcomes, so that no episode is played twice with programs that it cannot tell apart.
//!
//! Most offspring differ from some earlier individual only in nodes that a given episode never
//! reaches. Each episode keeps a trie of the [`Question`]s that it has asked about programs.

use std::collections::HashMap;
use std::sync::Mutex;

use niwaki_bt::{Answer, Explorer, Program, Question, Runner};

use crate::{Episode, Outcome};

/// Between batches, episodes are forgotten until this many bytes are left.
const BUDGET: usize = 96 << 20;

/// One answer to a question. The steps that one program added lie one after another, and then
/// one more, whose `other` is the index of the outcome.
#[derive(Clone, Copy, Debug)]
struct Step {
    answer: Answer,
    /// What the next step answers; [`END`] if the episode asked no more.
    then: Question,
    /// The step with another answer to the same question; 0 if there is none.
    other: u32,
}

/// No episode asks the first question twice.
const END: Question = Question::FIRST;

/// What is known of one episode.
#[derive(Debug, Default)]
pub(crate) struct Trie {
    steps: Vec<Step>,
    outcomes: Vec<Outcome>,
}

impl Trie {
    /// Of the answers that start at step `at`, the one that equals `answer`, or else the last.
    fn choose(&self, mut at: usize, answer: Answer) -> Result<usize, usize> {
        loop {
            match &self.steps[at] {
                step if step.answer == answer => return Ok(at),
                Step { other: 0, .. } => return Err(at),
                step => at = step.other as usize,
            }
        }
    }

    pub fn find(&self, program: &Program, explorer: &mut Explorer) -> Option<Outcome> {
        self.steps.first()?;
        explorer.begin(program);
        let (mut at, mut question) = (0, Question::FIRST);
        loop {
            at = self.choose(at, explorer.answer(program, question)).ok()?;
            match self.steps[at].then {
                END => return Some(self.outcomes[self.steps[at + 1].other as usize]),
                next => (at, question) = (at + 1, next),
            }
        }
    }

    /// Adds the episode that `runner` has just played.
    pub fn add(&mut self, runner: &Runner, outcome: Outcome, explorer: &mut Explorer) {
        let Some(trail) = runner.trail(explorer) else {
            return;
        };
        let mut trail = trail.peekable();
        let mut at = 0;
        while !self.steps.is_empty() {
            let Some(&(_, answer)) = trail.peek() else {
                return;
            };
            match self.choose(at, answer) {
                // Another thread has played the same in the meantime.
                Ok(step) if self.steps[step].then == END => return,
                Ok(step) => at = step + 1,
                Err(last) => {
                    self.steps[last].other = self.steps.len() as u32;
                    break;
                }
            }
            trail.next();
        }
        while let Some((_, answer)) = trail.next() {
            let then = trail.peek().map_or(END, |&(question, _)| question);
            self.steps.push(Step {
                answer,
                then,
                other: 0,
            });
        }
        let (last, other) = (self.steps[self.steps.len() - 1], self.outcomes.len() as u32);
        self.steps.push(Step { other, ..last });
        self.outcomes.push(outcome);
    }

    fn bytes(&self) -> usize {
        size_of::<(Episode, u64, Trie)>()
            + self.steps.capacity() * size_of::<Step>()
            + self.outcomes.capacity() * size_of::<Outcome>()
    }
}

/// The tries of the episodes that were played most recently.
#[derive(Debug, Default)]
pub(crate) struct Recall {
    /// Each with the batch that last used it.
    tries: HashMap<Episode, (u64, Mutex<Trie>)>,
    batches: u64,
}

impl Recall {
    /// Makes room, and returns the trie of each episode of a batch.
    pub fn open(&mut self, episodes: &[Episode]) -> Vec<&Mutex<Trie>> {
        self.batches += 1;
        let sizes = self.tries.iter_mut().map(|(&episode, (batch, trie))| {
            (
                *batch,
                trie.get_mut().map_or(BUDGET, |trie| trie.bytes()),
                episode,
            )
        });
        let mut sizes: Vec<_> = sizes.collect();
        sizes.sort_unstable_by_key(|&(batch, bytes, _)| (std::cmp::Reverse(batch), bytes));
        let mut kept = 0;
        for (_, bytes, episode) in sizes {
            kept += bytes;
            if kept > BUDGET {
                self.tries.remove(&episode);
            }
        }
        for &episode in episodes {
            self.tries.entry(episode).or_default().0 = self.batches;
        }
        episodes
            .iter()
            .map(|episode| &self.tries[episode].1)
            .collect()
    }
}
