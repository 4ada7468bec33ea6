//! Plays a task on this machine's threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{Explorer, Program, Runner, Vocabulary};

use crate::recall::{Recall, Trie};
use crate::{Episode, Error, Evaluator, Outcome, Player, Task, TaskError, Threads};

/// The most players that a thread takes through one episode before it asks for more work.
const MAX_GROUP: usize = 8;

/// Plays a [`Task`] on a pool of threads, each of which takes the next episodes when it is free.
///
/// It recalls outcomes, and does not play an episode again with a program that differs only where
/// the episode never went. That relies on the promise of [`Task::play`].
pub struct LocalEvaluator<T: Task> {
    task: T,
    threads: Threads,
    desks: Vec<Desk<T::Worker>>,
    recall: Option<Recall>,
}

/// What one thread works with, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Desk<Worker> {
    worker: Worker,
    explorer: Explorer,
}

impl<T: Task> LocalEvaluator<T> {
    /// Uses `threads` threads, or one a core for 0. For 1, the calling thread does the work.
    pub fn new(task: T, threads: usize) -> Result<Self, Error> {
        let threads = Threads::new(threads)?;
        let desks = (0..threads.count()).map(|_| Desk::default()).collect();
        Ok(Self {
            task,
            threads,
            desks,
            recall: Some(Recall::default()),
        })
    }

    /// Plays every episode that it is asked for.
    #[must_use]
    pub fn without_recall(self) -> Self {
        Self {
            recall: None,
            ..self
        }
    }

    /// The task being played.
    pub fn task(&self) -> &T {
        &self.task
    }
}

impl<Worker> Desk<Worker> {
    fn outcome(
        &mut self,
        task: &impl Task<Worker = Worker>,
        program: &Program,
        episode: Episode,
        trie: Option<&Mutex<Trie>>,
    ) -> Result<Outcome, TaskError> {
        let open = || trie.and_then(|trie| trie.lock().ok());
        if let Some(known) = open().and_then(|trie| trie.find(program, &mut self.explorer)) {
            return Ok(known.with_active_blocks(self.explorer.active_blocks(program)));
        }
        let mut runner = Runner::new(program);
        let outcome = task.play(&mut self.worker, episode, &mut runner)?;
        if let Some(mut trie) = open() {
            trie.add(&runner, outcome, &mut self.explorer);
        }
        Ok(outcome.with_active_blocks(runner.active_blocks()))
    }
}

impl<T: Task> Evaluator for LocalEvaluator<T> {
    fn vocabulary(&self) -> &Vocabulary {
        self.task.vocabulary()
    }

    fn cases(&self) -> usize {
        self.task.cases()
    }

    fn test_cases(&self) -> Range<usize> {
        self.task.test_cases()
    }

    fn metrics(&self) -> Vec<String> {
        self.task.metrics()
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let games: Vec<_> = episodes
            .iter()
            .map(|&episode| self.task.representative(episode))
            .collect();
        let tries = self.recall.as_mut().map(|recall| recall.open(&games));
        // A job is a group of players on one episode. Jobs go episode by episode, so that a worker
        // can use what it worked out for the last one.
        let group = (players.len() * episodes.len() / (64 * self.desks.len())).clamp(1, MAX_GROUP);
        let groups: Vec<_> = players.chunks(group).collect();
        let jobs = groups.len() * episodes.len();
        let next = AtomicUsize::new(0);
        let work = |desk: &mut Desk<T::Worker>| {
            let mut done = Vec::new();
            loop {
                let job = next.fetch_add(1, Relaxed);
                if job >= jobs {
                    return done;
                }
                let (players, index) = (groups[job % groups.len()], job / groups.len());
                let (episode, trie) = (episodes[index], tries.as_ref().map(|tries| tries[index]));
                let outcomes = players
                    .iter()
                    .map(|player| desk.outcome(&self.task, player.program(), episode, trie));
                let outcomes: Result<Vec<_>, _> = outcomes.collect();
                if outcomes.is_err() {
                    // Every earlier job is already taken, so the first failure is always found.
                    next.store(jobs, Relaxed);
                }
                done.push((job, outcomes.map_err(|cause| (episode, cause))));
            }
        };
        let shares = self.threads.map(self.desks.iter_mut().collect(), work);

        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_by_key(|&(job, _)| job);
        let mut rows: Vec<_> = players
            .iter()
            .map(|_| Vec::with_capacity(episodes.len()))
            .collect();
        for (job, outcomes) in results {
            let outcomes =
                outcomes.map_err(|(episode, cause)| Error::Episode { episode, cause })?;
            let rows = &mut rows[job % groups.len() * group..];
            rows.iter_mut()
                .zip(outcomes)
                .for_each(|(row, outcome)| row.push(outcome));
        }
        Ok(rows)
    }

    fn threads(&self) -> Threads {
        self.threads.clone()
    }
}
