//! Plays a task on this machine's threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{Explorer, Runner, Vocabulary};

use crate::recall::{Recall, Trie};
use crate::{Episode, Error, Evaluator, Outcome, Player, Task, TaskError, Threads};

/// The most players in one job, if the task plays them one by one.
const MAX_GROUP: usize = 8;
/// The fewest jobs for each thread, if the task plays parties.
const JOBS_A_THREAD: usize = 4;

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

    /// How many players a thread takes through one episode before it asks for more work.
    fn group_size(&self, players: usize, episodes: usize) -> usize {
        let threads = self.desks.len();
        match self.task.party_size() {
            0 | 1 => (players * episodes / (64 * threads)).clamp(1, MAX_GROUP),
            // A larger party shares more, so parties are cut only to keep every thread busy.
            most => {
                let groups = (JOBS_A_THREAD * threads).div_ceil(episodes.max(1));
                players.div_ceil(groups.max(players.div_ceil(most))).max(1)
            }
        }
    }
}

impl<Worker> Desk<Worker> {
    /// Recalls what it can, and plays the rest a party at a time.
    fn outcomes(
        &mut self,
        task: &impl Task<Worker = Worker>,
        players: &[&Player],
        episode: Episode,
        trie: Option<&Mutex<Trie>>,
    ) -> Result<Vec<Outcome>, TaskError> {
        let open = || trie.and_then(|trie| trie.lock().ok());
        let explorer = &mut self.explorer;
        let mut outcomes = Vec::with_capacity(players.len());
        for party in players.chunks(task.party_size().max(1)) {
            let (mut places, mut runners) = (Vec::new(), Vec::new());
            for program in party.iter().map(|player| player.program()) {
                if let Some(known) = open().and_then(|trie| trie.find(program, explorer)) {
                    outcomes.push(known.with_active_blocks(explorer.active_blocks(program)));
                } else {
                    places.push(outcomes.len());
                    runners.push(Runner::new(program));
                    outcomes.push(Outcome::new(f64::NAN));
                }
            }
            if runners.is_empty() {
                continue;
            }
            let played = task.play_together(&mut self.worker, episode, &mut runners)?;
            if played.len() != runners.len() {
                return Err(TaskError::new(
                    "the task did not give one outcome for each runner",
                ));
            }
            for ((place, runner), outcome) in places.into_iter().zip(&runners).zip(played) {
                if let Some(mut trie) = open() {
                    trie.add(runner, outcome, explorer);
                }
                outcomes[place] = outcome.with_active_blocks(runner.active_blocks());
            }
        }
        Ok(outcomes)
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
        // A job is a group of players on one episode. Jobs go episode by episode, so that a worker
        // can use what it worked out for the last one.
        let group = self.group_size(players.len(), episodes.len());
        let tries = self.recall.as_mut().map(|recall| recall.open(&games));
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
                let outcomes = desk.outcomes(&self.task, players, episode, trie);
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
