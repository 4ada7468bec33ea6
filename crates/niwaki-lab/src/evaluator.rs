//! Plays batches of trees on batches of episodes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{CompileError, Program, Runner, Tree, Vocabulary};

use crate::{Episode, Error, Outcome, Task, TaskError, Threads};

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

/// Where episodes are played. [`LocalEvaluator`] plays them in this process.
pub trait Evaluator {
    /// See [`Task::vocabulary`].
    fn vocabulary(&self) -> &Vocabulary;

    /// See [`Task::cases`].
    fn cases(&self) -> usize;

    /// See [`Task::metrics`].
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

/// Plays a [`Task`] on a pool of threads, each of which takes the next episode when it is free.
pub struct LocalEvaluator<T: Task> {
    task: T,
    threads: Threads,
    workers: Vec<T::Worker>,
}

impl<T: Task> LocalEvaluator<T> {
    /// Uses `threads` threads, or one a core for 0. For 1, the calling thread does the work.
    pub fn new(task: T, threads: usize) -> Result<Self, Error> {
        let threads = Threads::new(threads)?;
        let workers = (0..threads.count()).map(|_| T::Worker::default()).collect();
        Ok(Self {
            task,
            threads,
            workers,
        })
    }

    /// The task being played.
    pub fn task(&self) -> &T {
        &self.task
    }
}

impl<T: Task> Evaluator for LocalEvaluator<T> {
    fn vocabulary(&self) -> &Vocabulary {
        self.task.vocabulary()
    }

    fn cases(&self) -> usize {
        self.task.cases()
    }

    fn metrics(&self) -> Vec<String> {
        self.task.metrics()
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        // Jobs go episode by episode, so that a worker can keep what it built for the last one.
        let jobs = players.len() * episodes.len();
        let next = AtomicUsize::new(0);
        let work = |worker: &mut T::Worker| {
            let mut done = Vec::new();
            loop {
                let job = next.fetch_add(1, Relaxed);
                if job >= jobs {
                    return done;
                }
                let mut runner = Runner::new(players[job % players.len()].program());
                let result = self
                    .task
                    .play(worker, episodes[job / players.len()], &mut runner);
                if result.is_err() {
                    // Every earlier job is already taken, so the first failure is always found.
                    next.store(jobs, Relaxed);
                }
                done.push((job, result));
            }
        };
        let shares = self.threads.map(self.workers.iter_mut().collect(), work);

        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_by_key(|&(job, _)| job);
        let mut rows = vec![Vec::new(); players.len()];
        for (job, result) in results {
            let episode = episodes[job / players.len()];
            rows[job % players.len()]
                .push(result.map_err(|cause| Error::Episode { episode, cause })?);
        }
        Ok(rows)
    }

    fn threads(&self) -> Threads {
        self.threads.clone()
    }
}

/// Every case of every seed, seed by seed.
pub(crate) fn episodes(seeds: &[i64], cases: usize) -> Result<Vec<Episode>, Error> {
    if seeds.is_empty() || cases == 0 {
        return Err(Error::Evaluator("there are no episodes to play".to_owned()));
    }
    Ok(seeds
        .iter()
        .flat_map(|&seed| (0..cases).map(move |case| Episode { seed, case }))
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
