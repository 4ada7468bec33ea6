//! Plays batches of trees on batches of episodes.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use niwaki_bt::{BranchTrace, CompileError, Program, Tree, Vocabulary};

use crate::game::{Detail, Determinism, Outcome, TakenAction, Trace};
use crate::support::{Episode, Error, TaskError, Threads, check_stop};

/// The squares of scores up to this size can be summed, which standard errors need.
const MAX_SCORE: f64 = 1e140;

/// A long list of episodes is cut into batches of about this many rollouts, so that it can be stopped.
const ROLLOUTS_A_BATCH: usize = 1000;
/// No batch has fewer episodes, which keeps those of a generation together.
const EPISODES_A_BATCH: usize = 128;

/// A tree and its compiled program.
#[derive(Clone, Debug)]
pub struct Player {
    tree: Tree,
    program: Program,
    text: OnceLock<Arc<str>>,
}

impl Player {
    /// Compiles `tree`. Its comments are dropped, since searches tell trees apart by their text.
    pub fn new(tree: Tree, vocabulary: &Vocabulary) -> Result<Self, CompileError> {
        Ok(Self {
            program: Program::compile(&tree, vocabulary)?,
            text: OnceLock::new(),
            tree: tree.without_comments(),
        })
    }

    /// The tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The tree in the notation, which can be sent elsewhere.
    pub fn text(&self) -> &Arc<str> {
        self.text.get_or_init(|| self.tree.to_string().into())
    }

    /// The program, which can be run here.
    pub fn program(&self) -> &Program {
        &self.program
    }
}

/// One player on one episode.
pub type Rollout<'a> = (&'a Player, Episode);

/// How a [`Rollout`] went, and which of the program's branches it took, if that is known.
pub type Played = (Outcome, Option<BranchTrace>);

/// A player that is no tree. It chooses from the measures' names and values, or gives the episode up.
pub type Policy = Arc<dyn Fn(&[String], &[f64]) -> Option<TakenAction> + Send + Sync>;

/// Where episodes are played. [`LocalEvaluator`](crate::LocalEvaluator) plays them in this process,
/// and [`EpisodeCache`](crate::EpisodeCache) spares any evaluator those whose outcome is known.
pub trait Evaluator {
    /// See [`Task::vocabulary`](crate::Task::vocabulary).
    fn vocabulary(&self) -> &Vocabulary;

    crate::compat::description::released_methods!();

    /// See [`Task::representative`](crate::Task::representative).
    fn representative(&self, episode: Episode) -> Episode {
        episode
    }

    /// Plays every player on every episode. The result has a row for each player, and in it an
    /// outcome for each episode. With [`Evaluator::roll_out`] of your own, it is [`play_each`].
    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error>;

    /// Plays each rollout. Those of one episode stand together. With their branch traces, an outcome is
    /// recalled for any tree that has the same branches; without, only for the same tree.
    fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Played>, Error> {
        let mut played = Vec::new();
        for alike in rollouts.chunk_by(|a, b| a.1 == b.1) {
            let players: Vec<_> = alike.iter().map(|&(player, _)| player).collect();
            let outcomes = self.play(&players, &[alike[0].1])?.into_iter().flatten();
            played.extend(outcomes.map(|outcome| (outcome, None)));
        }
        Ok(played)
    }

    /// How many rollouts it takes at once to keep it busy. With fewer, more are recalled from each
    /// other. `usize::MAX` says that the trees of a batch share their play.
    fn batch_size(&self) -> usize {
        ROLLOUTS_A_BATCH
    }

    /// Plays episodes in their order, and tells what happened in each.
    fn trace(
        &mut self,
        player: &Player,
        episodes: &[Episode],
        _detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let outcomes = self.play(&[player], episodes)?.into_iter().flatten();
        Ok(outcomes.map(Trace::new).collect())
    }

    /// [`Evaluator::trace`], for several players. One's rollouts stand together.
    fn trace_each(&mut self, rollouts: &[Rollout], detail: &Detail) -> Result<Vec<Trace>, Error> {
        let mut traces = Vec::new();
        for own in rollouts.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            traces.extend(self.trace(
                own[0].0,
                &Vec::from_iter(own.iter().map(|it| it.1)),
                detail,
            )?);
        }
        Ok(traces)
    }

    /// [`Evaluator::trace`], with a policy in place of the tree. A game that is a program can do that.
    fn trace_policy(
        &mut self,
        _policy: Policy,
        _episodes: &[Episode],
        _detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        Err(Error::Evaluator("only trees can play this game".to_owned()))
    }

    /// In a game of two [sides](crate::Game::sides), takes these trees for the other side from now on.
    /// They share the seeds by [`opponent_index`].
    fn set_opponents(&mut self, _opponents: &[Player]) -> Result<(), Error> {
        Err(Error::Input(
            "this game has one side, and so no opponents".to_owned(),
        ))
    }

    /// Whether a seed always gives the same episode.
    fn determinism(&self) -> Determinism {
        Determinism::Assumed
    }

    /// Settles its [determinism](Evaluator::determinism), if it relies on that, by replaying some
    /// of these. Scoring, pruning and runs call this before they begin.
    fn verify(&mut self, _players: &[&Player], _episodes: &[Episode]) -> Result<(), Error> {
        Ok(())
    }

    /// Takes this as its determinism from now on. If it is noisy, it recalls and shares nothing.
    fn assume(&mut self, _determinism: Determinism) {}

    /// Tells the user of something that does not stop the work.
    fn warn(&mut self, message: &str) -> Result<(), Error> {
        let _ = writeln!(io::stderr(), "warning: {message}");
        Ok(())
    }

    /// The threads that a run may use between batches, to map, parse and compile.
    fn threads(&self) -> Threads {
        Threads::default()
    }
}

/// [`Evaluator::play`], done by [`Evaluator::roll_out`].
pub fn play_each(
    evaluator: &mut impl Evaluator,
    players: &[&Player],
    episodes: &[Episode],
) -> Result<Vec<Vec<Outcome>>, Error> {
    let on = |&episode| players.iter().map(move |&player| (player, episode));
    let played = evaluator.roll_out(&episodes.iter().flat_map(on).collect::<Vec<_>>())?;
    let row = |index| played.iter().skip(index).step_by(players.len());
    let rows = (0..players.len()).map(|index| row(index).map(|(outcome, _)| *outcome).collect());
    Ok(rows.collect())
}

/// Which of `count` opponents plays a seed. Each gets one of every `count` seeds, in an order that
/// varies, so that none keeps one seat in a game that deals the seats by the seed.
pub fn opponent_index(seed: i64, count: usize) -> usize {
    let count = count.max(1) as i64;
    let rotation = (seed.div_euclid(count) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
    ((seed.rem_euclid(count) + rotation as i64) % count) as usize
}

/// [`Evaluator::set_opponents`], for trees.
pub(crate) fn face(evaluator: &mut dyn Evaluator, opponents: &[Tree]) -> Result<(), Error> {
    let players = opponents
        .iter()
        .map(|tree| Player::new(tree.clone(), evaluator.vocabulary()));
    let players = players.collect::<Result<Vec<_>, _>>()?;
    evaluator.set_opponents(&players)
}

pub(crate) fn is_noisy(evaluator: &dyn Evaluator) -> bool {
    evaluator.determinism() == Determinism::Noisy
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

pub(crate) fn miscounted() -> Error {
    let fault = "the evaluator did not give one outcome for each player and episode";
    Error::Evaluator(fault.to_owned())
}

/// Plays, and refuses outcomes that would spoil the arithmetic, whichever evaluator gave them.
pub(crate) fn play_checked(
    evaluator: &mut dyn Evaluator,
    players: &[&Player],
    episodes: &[Episode],
) -> Result<Vec<Vec<Outcome>>, Error> {
    let named = evaluator.description().metrics.len();
    let mut all = vec![Vec::new(); players.len()];
    for batch in episodes.chunks(EPISODES_A_BATCH.max(ROLLOUTS_A_BATCH / players.len().max(1))) {
        check_stop()?;
        let rows = evaluator.play(players, batch)?;
        if rows.len() != players.len() || rows.iter().any(|row| row.len() != batch.len()) {
            return Err(miscounted());
        }
        for (whole, row) in all.iter_mut().zip(rows) {
            for (outcome, &episode) in row.iter().zip(batch) {
                checked(*outcome, episode, named)?;
            }
            whole.extend(row);
        }
    }
    Ok(all)
}

/// [`play_checked`], for players that each have episodes of their own.
pub(crate) fn roll_out_checked(
    evaluator: &mut dyn Evaluator,
    rollouts: &[Rollout],
) -> Result<Vec<Outcome>, Error> {
    check_stop()?;
    let (named, played) = (
        evaluator.description().metrics.len(),
        evaluator.roll_out(rollouts)?,
    );
    if played.len() != rollouts.len() {
        return Err(miscounted());
    }
    let checked =
        |((outcome, _), &(_, episode)): (Played, &Rollout)| checked(outcome, episode, named);
    played.into_iter().zip(rollouts).map(checked).collect()
}

/// [`roll_out_checked`], with a trace of each.
pub(crate) fn trace_checked(
    evaluator: &mut dyn Evaluator,
    rollouts: &[Rollout],
    detail: &Detail,
) -> Result<Vec<Trace>, Error> {
    check_stop()?;
    let traces = evaluator.trace_each(rollouts, detail)?;
    if traces.len() != rollouts.len() {
        return Err(miscounted());
    }
    for (trace, &(_, episode)) in traces.iter().zip(rollouts) {
        // An episode that was given up may have no metrics yet.
        checked(trace.outcome, episode, trace.outcome.metrics().len())?;
    }
    Ok(traces)
}

/// `named` is how many metrics the game has.
pub(super) fn checked(outcome: Outcome, episode: Episode, named: usize) -> Result<Outcome, Error> {
    let (score, given) = (outcome.score(), outcome.metrics().len());
    let cause = TaskError::new(if !score.is_finite() {
        format!("the score is {score}, but must be a finite number")
    } else if score.abs() > MAX_SCORE {
        format!("the score is {score:e}, but must be within ±{MAX_SCORE:e}")
    } else if given != named {
        format!("the outcome has {given} metrics, but the task names {named}")
    } else {
        return Ok(outcome);
    });
    Err(Error::Episode { episode, cause })
}
