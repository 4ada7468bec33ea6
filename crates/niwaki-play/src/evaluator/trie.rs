//! What one episode has shown of the programs that played it.
//!
//! Most offspring differ from some earlier individual only in nodes that a given episode never
//! reaches. Each episode keeps a trie of the branches that programs took in it, and where each led.

use niwaki_bt::{BranchId, BranchTarget, Program, TraceMatcher};

use crate::episode::Outcome;

/// Where a program departs from all that have played: the step, and its own target there.
/// Programs that depart differently cannot be recalled from each other.
pub(super) type Miss = (usize, BranchTarget);

/// One target of a branch. The steps that one program added lie one after another, and then
/// one more, whose `other` is the index of the outcome.
#[derive(Clone, Copy, Debug)]
struct Step {
    target: BranchTarget,
    /// The branch of the next step; [`END`] if the episode took no more.
    then: BranchId,
    /// The step with another target for the same branch; 0 if there is none.
    other: u32,
}

/// No episode takes the first branch twice.
const END: BranchId = BranchId::FIRST;

#[derive(Debug, Default)]
pub(super) struct Trie {
    steps: Vec<Step>,
    outcomes: Vec<Outcome>,
}

impl Trie {
    /// Of the targets that start at step `at`, the one that equals `target`, or else the last.
    fn choose(&self, mut at: usize, target: BranchTarget) -> Result<usize, usize> {
        loop {
            match &self.steps[at] {
                step if step.target == target => return Ok(at),
                Step { other: 0, .. } => return Err(at),
                step => at = step.other as usize,
            }
        }
    }

    pub fn find(&self, program: &Program, matcher: &mut TraceMatcher) -> Result<Outcome, Miss> {
        matcher.begin(program);
        let (mut at, mut branch) = (0, BranchId::FIRST);
        loop {
            let target = matcher.target(program, branch);
            if self.steps.is_empty() {
                return Err((at, target));
            }
            at = self.choose(at, target).map_err(|_| (at, target))?;
            match self.steps[at].then {
                END => return Ok(self.outcomes[self.steps[at + 1].other as usize]),
                next => (at, branch) = (at + 1, next),
            }
        }
    }

    /// Adds an episode that took these branches.
    pub fn add(&mut self, trace: impl Iterator<Item = (BranchId, BranchTarget)>, outcome: Outcome) {
        let mut trace = trace.peekable();
        let mut at = 0;
        while !self.steps.is_empty() {
            let Some(&(_, target)) = trace.peek() else {
                return;
            };
            match self.choose(at, target) {
                // Another program of its batch has played the same.
                Ok(step) if self.steps[step].then == END => return,
                Ok(step) => at = step + 1,
                Err(last) => {
                    self.steps[last].other = self.steps.len() as u32;
                    break;
                }
            }
            trace.next();
        }
        while let Some((_, target)) = trace.next() {
            let then = trace.peek().map_or(END, |&(branch, _)| branch);
            self.steps.push(Step {
                target,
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
