//! Plays batches of trees on batches of episodes.

use std::ops::Range;

use niwaki_bt::{CompileError, Program, Tree, Vocabulary};

use crate::{Episode, Error, Outcome, TaskError, Threads};

/// Sums of scores up to this size stay finite, as a checkpoint needs them to.
const MAX_SCORE: f64 = 1e250;

/// A tree and its compiled program.
#[derive(Clone, Debug)]
pub struct Player {
    tree: Tree,
    program: Program,
}

impl Player {
    /// Compiles `tree`.
    pub fn new(tree: Tree, vocabulary: &Vocabulary) -> Result<Self, CompileError> {
        let program = Program::compile(&tree, vocabulary)?;
        Ok(Self { tree, program })
    }

    /// The tree, which can be sent elsewhere as text.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The program, which can be run here.
    pub fn program(&self) -> &Program {
        &self.program
    }
}

/// Where episodes are played. [`LocalEvaluator`](crate::LocalEvaluator) plays them in this process.
pub trait Evaluator {
    /// See [`Task::vocabulary`](crate::Task::vocabulary).
    fn vocabulary(&self) -> &Vocabulary;

    /// See [`Task::cases`](crate::Task::cases).
    fn cases(&self) -> usize;

    /// See [`Task::test_cases`](crate::Task::test_cases).
    fn test_cases(&self) -> Range<usize> {
        0..self.cases()
    }

    /// See [`Task::metrics`](crate::Task::metrics).
    fn metrics(&self) -> Vec<String>;

    /// Plays every player on every episode. The result has a row for each player, and in it an
    /// outcome for each episode.
    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error>;

    /// The threads that a run may use between batches, to map, parse and compile.
    fn threads(&self) -> Threads {
        Threads::default()
    }
}

/// Every case of every seed, seed by seed.
pub(crate) fn episodes(seeds: &[i64], cases: Range<usize>) -> Result<Vec<Episode>, Error> {
    if seeds.is_empty() || cases.is_empty() {
        return Err(Error::Evaluator("there are no episodes to play".to_owned()));
    }
    Ok(seeds
        .iter()
        .flat_map(|&seed| cases.clone().map(move |case| Episode { seed, case }))
        .collect())
}

/// Plays a batch, and refuses outcomes that would spoil the arithmetic, whichever evaluator gave them.
pub(crate) fn play_checked(
    evaluator: &mut dyn Evaluator,
    players: &[&Player],
    episodes: &[Episode],
) -> Result<Vec<Vec<Outcome>>, Error> {
    let rows = evaluator.play(players, episodes)?;
    if rows.len() != players.len() || rows.iter().any(|row| row.len() != episodes.len()) {
        return Err(Error::Evaluator(
            "the evaluator did not give one outcome for each player and episode".to_owned(),
        ));
    }
    let named = evaluator.metrics().len();
    for (outcome, &episode) in rows.iter().flat_map(|row| row.iter().zip(episodes)) {
        let (score, given) = (outcome.score(), outcome.metrics().len());
        let fault = if !score.is_finite() {
            format!("the score is {score}, but must be a finite number")
        } else if score.abs() > MAX_SCORE {
            format!("the score is {score:e}, but must be within ±{MAX_SCORE:e}")
        } else if given != named {
            format!("the outcome has {given} metrics, but the task names {named}")
        } else {
            continue;
        };
        return Err(Error::Episode {
            episode,
            cause: TaskError::new(fault),
        });
    }
    Ok(rows)
}
