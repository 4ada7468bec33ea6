//! Plays many trees on many episodes, wherever those are played.
//!
//! `task` plays a game with a loop of its own on this machine's threads. `memory` keeps the outcomes of recent
//! episodes, in a `trie` of the branches that trees took, and `recall` fills a batch from it. `replay`
//! checks that the game is deterministic, at first and as play goes on. `wins` can stand in for the game's score.

mod memory;
mod player;
mod recall;
mod replay;
mod task;
mod trie;
mod wins;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{Tree, Vocabulary};

use crate::driver::{Batch, Driver, Plan, Played, Teaching};
use crate::episode::{Description, Detail, Determinism, Episode, Outcome, Trace};
use crate::interface::Interface;
use crate::support::{Error, TaskError, Threads, check_stop};
use memory::Memory;
pub use player::{Job, Player, Rollout};
use replay::SpotChecks;
pub use task::Task;
use wins::Wins;

/// The squares of scores up to this size can be summed, which standard errors need.
const MAX_SCORE: f64 = 1e140;
/// A long list of episodes is cut into batches of about this many rollouts, so that it can be stopped.
const ROLLOUTS_A_BATCH: usize = 1000;
/// No batch has fewer episodes, which keeps those of a generation together.
const EPISODES_A_BATCH: usize = 128;
/// The fewest jobs for each thread.
const JOBS_A_THREAD: usize = 4;

/// The results that several workers have numbered, in the order of their numbers.
pub(crate) fn in_order<T>(shares: Vec<Vec<(usize, T)>>) -> Vec<T> {
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}

type Work = Box<dyn FnMut(&[Job], &Plan) -> Result<Vec<Played>, Error>>;
type Warn = Box<dyn FnMut(&str) -> Result<(), Error>>;

/// Where a game's episodes are played.
///
/// It plays no episode twice with trees that it cannot tell apart. That is right only for a deterministic
/// game, so it replays some episodes. If one differs it warns, and from then on plays everything.
pub struct Evaluator {
    vocabulary: Vocabulary,
    description: Description,
    work: Work,
    /// How many rollouts it takes at once to keep it busy. With fewer, more are recalled from each
    /// other. `usize::MAX` says that the trees of a batch share their play.
    pub batch_size: usize,
    /// The threads that a run may use between batches, to map, parse and compile.
    pub threads: Threads,
    /// Cuts each episode short after this many steps.
    pub max_steps: Option<u64>,
    /// Tells the user of something that does not stop the work.
    pub warn: Warn,
    /// Hears what replays have shown of its determinism.
    pub on_verdict: Box<dyn FnMut(Determinism)>,
    representative: Box<dyn Fn(Episode) -> Episode>,
    determinism: Determinism,
    /// `None` if it takes no shortcuts.
    memory: Option<Memory>,
    /// `None` unless its determinism rests on replays alone.
    spot_checks: Option<SpotChecks>,
    opponents: Vec<Player>,
    wins: Option<Wins>,
    /// In a game of two sides, what people call each opponent. If it has none, that is the one name of playing against itself.
    pub opponent_names: Vec<String>,
}

impl Evaluator {
    /// One whose `work` plays the jobs that it is given, and returns their results in order. Those of
    /// one episode stand together.
    pub fn new(
        vocabulary: Vocabulary,
        description: Description,
        work: impl FnMut(&[Job], &Plan) -> Result<Vec<Played>, Error> + 'static,
    ) -> Self {
        Self {
            vocabulary,
            description,
            work: Box::new(work),
            batch_size: ROLLOUTS_A_BATCH,
            threads: Threads::default(),
            max_steps: None,
            warn: Box::new(|message| {
                let _ = writeln!(io::stderr(), "warning: {message}");
                Ok(())
            }),
            on_verdict: Box::new(|_| {}),
            representative: Box::new(|episode| episode),
            determinism: Determinism::Assumed,
            memory: Some(Memory::default()),
            spot_checks: None,
            opponents: Vec::new(),
            wins: None,
            opponent_names: Vec::new(),
        }
    }

    /// One that drives a batch from `open` on each of `threads` threads, or on one a core for 0.
    pub fn of_batches<B: Batch>(
        interface: Arc<Interface>,
        description: Description,
        threads: usize,
        open: impl Fn() -> B + Sync + 'static,
    ) -> Result<Self, Error> {
        let (threads, vocabulary) = (Threads::new(threads)?, interface.vocabulary().clone());
        let pool = threads.clone();
        let work = move |jobs: &[Job], plan: &Plan| {
            let (interface, next) = (Some(&*interface), AtomicUsize::new(0));
            let share = |_| {
                let next = || {
                    let id = next.fetch_add(1, Relaxed);
                    Some(jobs.get(id)?.to_match(id))
                };
                let mut done = Vec::new();
                let finish = |id, played| done.push((id, played));
                Driver { interface, plan }.run(&mut open(), next, finish)?;
                Ok(done)
            };
            let shares = pool.map(Vec::from_iter(0..pool.count().min(jobs.len())), share);
            shares.into_iter().collect::<Result<_, _>>().map(in_order)
        };
        Ok(Self {
            batch_size: JOBS_A_THREAD * threads.count(),
            threads,
            ..Self::new(vocabulary, description, work)
        })
    }

    /// Plays every episode that it is asked for, with each tree by itself.
    #[must_use]
    pub fn without_shortcuts(self) -> Self {
        let memory = None;
        Self { memory, ..self }
    }

    /// The leaves and sub-trees that trees can use.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Lets its vocabulary [read](Vocabulary::reading_as) the trees of a stored run.
    pub fn read_trees_as(&mut self, stored: &Vocabulary) {
        self.vocabulary = self.vocabulary.reading_as(stored);
    }

    /// Its cases, metrics and seeds.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// See [`Task::representative`].
    pub fn representative(&self, episode: Episode) -> Episode {
        (self.representative)(episode)
    }

    /// Whether a seed always gives the same episode.
    pub fn determinism(&self) -> Determinism {
        self.determinism
    }

    /// Whether one tree can score differently on one seed.
    pub fn is_noisy(&self) -> bool {
        self.determinism == Determinism::Noisy
    }

    /// Takes this as its determinism from now on. If it is noisy, it recalls and shares nothing.
    pub fn assume(&mut self, determinism: Determinism) {
        self.determinism = determinism;
    }

    /// Tells the user of something that does not stop the work.
    pub fn warn(&mut self, message: &str) -> Result<(), Error> {
        (self.warn)(message)
    }

    /// In a game of two sides, gives the jobs from now on one of these trees for the other side. They
    /// share the seeds evenly. Without any, each tree plays against itself.
    pub fn face(&mut self, opponents: &[Tree]) -> Result<(), Error> {
        let players = opponents
            .iter()
            .map(|it| Player::new(it.clone(), &self.vocabulary));
        self.opponents = players.collect::<Result<_, _>>()?;
        self.forget_outcomes();
        Ok(())
    }

    /// Whether the game has the metrics `won` and `lost`.
    #[doc(hidden)]
    pub fn tells_wins(&self) -> bool {
        Wins::of(&self.description).is_some()
    }

    /// Whether, from now on, an episode of such a game scores 1 if it is won and -1 if it is lost.
    #[doc(hidden)]
    pub fn score_by_wins(&mut self, is_wanted: bool) {
        self.wins = Wins::of(&self.description).filter(|_| is_wanted);
        self.forget_outcomes();
    }

    fn forget_outcomes(&mut self) {
        self.memory = self.memory.as_ref().map(|_| Memory::default());
        self.spot_checks.iter_mut().for_each(SpotChecks::forget);
    }

    /// In a game of two sides, the name and the tree of whom `player` meets in an episode.
    pub fn opponent_in<'a>(
        &'a self,
        player: &'a Player,
        episode: Episode,
    ) -> Option<(&'a str, &'a Tree)> {
        let opponent = Job::of((player, episode), &self.opponents)
            .opponent
            .unwrap_or(player);
        let index = self
            .opponents
            .iter()
            .position(|it| std::ptr::eq(it, opponent));
        Some((
            self.opponent_names.get(index.unwrap_or(0))?,
            opponent.tree(),
        ))
    }

    /// Plays every player on every episode. The result has a row for each player, and in it an
    /// outcome for each episode.
    pub fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let mut all = vec![Vec::new(); players.len()];
        let size = EPISODES_A_BATCH.max(ROLLOUTS_A_BATCH / players.len().max(1));
        for batch in episodes.chunks(size) {
            let rows = match self.recall(players, batch)? {
                Some(rows) => rows,
                None => self.play_each(players, batch)?,
            };
            all.iter_mut()
                .zip(rows)
                .for_each(|(all, row)| all.extend(row));
        }
        Ok(all)
    }

    fn play_each(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let on = |&episode| players.iter().map(move |&player| (player, episode));
        let outcomes = self.roll_out(&Vec::from_iter(episodes.iter().flat_map(on)))?;
        let row = |index| outcomes.iter().skip(index).step_by(players.len()).copied();
        Ok((0..players.len()).map(|it| row(it).collect()).collect())
    }

    /// Plays each rollout, and recalls none.
    pub fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Outcome>, Error> {
        let played = self.run(rollouts, None, None)?;
        Ok(played.into_iter().map(|it| it.outcome).collect())
    }

    /// Plays episodes, and tells what happened in each.
    pub fn trace(
        &mut self,
        player: &Player,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let rollouts = Vec::from_iter(episodes.iter().map(|&episode| (player, episode)));
        self.trace_each(&rollouts, detail, None)
    }

    /// [`Evaluator::trace`], for several players, and perhaps with a teacher.
    pub fn trace_each(
        &mut self,
        rollouts: &[Rollout],
        detail: &Detail,
        teaching: Option<Teaching>,
    ) -> Result<Vec<Trace>, Error> {
        let played = self.run(rollouts, Some(detail.clone()), teaching)?;
        let trace = |it: Played| it.trace.map_or(Trace::new(it.outcome), |trace| *trace);
        Ok(played.into_iter().map(trace).collect())
    }

    /// Has the work done, and refuses outcomes that would spoil the arithmetic.
    fn run(
        &mut self,
        rollouts: &[Rollout],
        detail: Option<Detail>,
        teaching: Option<Teaching>,
    ) -> Result<Vec<Played>, Error> {
        check_stop()?;
        let plan = Plan {
            shares: self.memory.is_some() && !self.is_noisy() && detail.is_none(),
            max_steps: self.max_steps,
            detail,
            teaching,
        };
        let jobs = Vec::from_iter(rollouts.iter().map(|&it| Job::of(it, &self.opponents)));
        let mut played = (self.work)(&jobs, &plan)?;
        if played.len() != jobs.len() {
            let fault = "the game did not give one outcome for each tree and episode";
            return Err(Error::Setup(fault.to_owned()));
        }
        for (Played { outcome, .. }, &Job { episode, .. }) in played.iter().zip(&jobs) {
            let (score, given) = (outcome.score(), outcome.metrics().len());
            let named = self.description.metrics.len();
            let cause = TaskError::new(if !score.is_finite() {
                format!("the score is {score}, but must be a finite number")
            } else if score.abs() > MAX_SCORE {
                format!("the score is {score:e}, but must be within ±{MAX_SCORE:e}")
            } else if given != named {
                format!("the outcome has {given} metrics, but the task names {named}")
            } else {
                continue;
            });
            return Err(episode.failed(cause));
        }
        if let Some(wins) = self.wins {
            played.iter_mut().for_each(|it| wins.rescore(it));
        }
        Ok(played)
    }
}
