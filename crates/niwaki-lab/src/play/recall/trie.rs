//! What one episode has shown of the programs that played it.
//!
//! Most offspring differ from some earlier individual only in nodes that a given episode never
//! reaches. Each episode keeps a trie of the [`Question`]s that it has asked about programs.

use niwaki_bt::{Answer, Explorer, Program, Question};

use crate::game::Outcome;

/// Where a program departs from all that have played: the step, and its own answer there.
/// Programs that depart differently cannot be recalled from each other.
pub(super) type Miss = (usize, Answer);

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

#[derive(Debug, Default)]
pub(super) struct Trie {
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

    pub fn find(&self, program: &Program, explorer: &mut Explorer) -> Result<Outcome, Miss> {
        explorer.begin(program);
        let (mut at, mut question) = (0, Question::FIRST);
        loop {
            let answer = explorer.answer(program, question);
            if self.steps.is_empty() {
                return Err((at, answer));
            }
            at = self.choose(at, answer).map_err(|_| (at, answer))?;
            match self.steps[at].then {
                END => return Ok(self.outcomes[self.steps[at + 1].other as usize]),
                next => (at, question) = (at + 1, next),
            }
        }
    }

    /// Adds an episode that asked these questions.
    pub fn add(&mut self, trail: impl Iterator<Item = (Question, Answer)>, outcome: Outcome) {
        let mut trail = trail.peekable();
        let mut at = 0;
        while !self.steps.is_empty() {
            let Some(&(_, answer)) = trail.peek() else {
                return;
            };
            match self.choose(at, answer) {
                // Another program of its batch has played the same.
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

    pub fn bytes(&self) -> usize {
        self.steps.capacity() * size_of::<Step>() + self.outcomes.capacity() * size_of::<Outcome>()
    }
}
