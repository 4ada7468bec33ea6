//! Plays a task on this machine's threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{Runner, Vocabulary};

use crate::game::{
    Description, Detail, Determinism, Evaluator, Outcome, Played, Player, Rollout, Task, Trace,
    play_each,
};
use crate::play::EpisodeCache;
use crate::support::{Episode, Error, TaskError, Threads};

/// The most players in one job, if the task plays them one by one.
const MAX_GROUP: usize = 8;
/// The fewest jobs for each thread.
const JOBS_A_THREAD: usize = 4;
/// The last lockstep groups of a batch are cut no smaller than this.
const MIN_LOCKSTEP_GROUP: usize = 32;

/// Plays a [`Task`] on a pool of threads, each of which takes the next episodes when it is free.
///
/// It has an [`EpisodeCache`], and so does not play an episode again with a program that differs only where
/// the episode never went.
pub struct LocalEvaluator<T: Task>(EpisodeCache<Pool<T>>);

impl<T: Task> LocalEvaluator<T> {
    /// Uses `threads` threads, or one a core for 0. For 1, the calling thread does the work.
    pub fn new(task: T, threads: usize) -> Result<Self, Error> {
        let threads = Threads::new(threads)?;
        Ok(Self(EpisodeCache::new(Pool {
            workers: (0..threads.count()).map(|_| Padded::default()).collect(),
            determinism: task.determinism(),
            task,
            threads,
        })))
    }

    /// Plays every episode that it is asked for.
    #[must_use]
    pub fn without_recall(self) -> Self {
        Self(self.0.turned_off())
    }

    /// The task being played.
    pub fn task(&self) -> &T {
        &self.0.inner().task
    }
}

impl<T: Task> Evaluator for LocalEvaluator<T> {
    crate::answer_released_methods!();

    delegate::delegate! {
        to self.0 {
            fn vocabulary(&self) -> &Vocabulary;
            fn description(&self) -> Description;
            fn representative(&self, episode: Episode) -> Episode;
            fn play(&mut self, players: &[&Player], episodes: &[Episode])
                -> Result<Vec<Vec<Outcome>>, Error>;
            fn trace(&mut self, player: &Player, episodes: &[Episode], detail: &Detail)
                -> Result<Vec<Trace>, Error>;
            fn determinism(&self) -> Determinism;
            fn verify(&mut self, players: &[&Player], episodes: &[Episode]) -> Result<(), Error>;
            fn assume(&mut self, determinism: Determinism);
            fn threads(&self) -> Threads;
        }
    }
}

struct Pool<T: Task> {
    task: T,
    threads: Threads,
    workers: Vec<Padded<T::Worker>>,
    determinism: Determinism,
}

/// What one thread works with, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Padded<Worker>(Worker);

impl<T: Task> Pool<T> {
    fn lockstep_size(&self) -> usize {
        match self.determinism {
            Determinism::Noisy => 1,
            _ => self.task.party_size().max(1),
        }
    }

    /// How many players a thread takes through one episode before it asks for more work.
    fn group_size(&self, players: usize, episodes: usize) -> usize {
        let threads = self.workers.len();
        match self.lockstep_size() {
            1 => (players * episodes / (64 * threads)).clamp(1, MAX_GROUP),
            // A larger lockstep group shares more, so groups are cut only to keep every thread busy.
            most => {
                let groups = (JOBS_A_THREAD * threads).div_ceil(episodes);
                players.div_ceil(groups.max(players.div_ceil(most)))
            }
        }
    }

    /// Cuts rollouts into jobs. They go episode by episode, so that a worker can use what it worked
    /// out for the last one, and shrink toward the end, so that all threads finish together.
    fn jobs<'r, 'a>(&self, rollouts: &'r [Rollout<'a>]) -> Vec<(&'r [Rollout<'a>], Episode)> {
        let episodes: Vec<_> = rollouts.chunk_by(|a, b| a.1 == b.1).collect();
        let (mut jobs, mut left) = (Vec::new(), rollouts.len());
        for &(mut alike) in &episodes {
            let most = self.group_size(alike.len(), episodes.len());
            while !alike.is_empty() {
                let share = (left / (2 * self.workers.len() - 1)).max(MIN_LOCKSTEP_GROUP);
                let (group, rest) = alike.split_at(most.min(share).min(alike.len()));
                jobs.push((group, group[0].1));
                (alike, left) = (rest, left - group.len());
            }
        }
        jobs
    }

    /// Does the jobs, each on its episode, and returns their results in order.
    fn spread<Job: Sync, Done: Send>(
        &mut self,
        jobs: &[(Job, Episode)],
        work: impl Fn(&T, &mut T::Worker, &Job, Episode) -> Result<Done, TaskError> + Sync,
    ) -> Result<Vec<Done>, Error> {
        let (task, next) = (&self.task, AtomicUsize::new(0));
        let workers = self.workers.iter_mut().take(jobs.len()).collect();
        let shares = self.threads.map(workers, |Padded(worker)| {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(&(ref job, episode)) = jobs.get(index) else {
                    return done;
                };
                let result = work(task, worker, job, episode);
                if result.is_err() {
                    // Every earlier job is already taken, so the first failure is always found.
                    next.store(jobs.len(), Relaxed);
                }
                let result = result.map_err(|cause| (episode, cause));
                done.push((index, result));
            }
        });
        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_by_key(|&(index, _)| index);
        let results: Result<_, _> = results.into_iter().map(|(_, result)| result).collect();
        results.map_err(|(episode, cause)| Error::Episode { episode, cause })
    }
}

impl<T: Task> Evaluator for Pool<T> {
    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        play_each(self, players, episodes)
    }

    fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Played>, Error> {
        let jobs = self.jobs(rollouts);
        let lockstep_size = self.lockstep_size();
        let done = self.spread(&jobs, |task, worker, group, episode| {
            let mut played = Vec::with_capacity(group.len());
            for together in group.chunks(lockstep_size) {
                let runners = together
                    .iter()
                    .map(|(player, _)| Runner::with_seed(player.program(), episode.seed));
                let mut runners: Vec<_> = runners.collect();
                let outcomes = task.play_together(worker, episode, &mut runners)?;
                if outcomes.len() != runners.len() {
                    let fault = "the task did not give one outcome for each runner";
                    return Err(TaskError::new(fault));
                }
                played.extend(outcomes.into_iter().zip(runners).map(|(outcome, runner)| {
                    let outcome = outcome.with_active_blocks(runner.active_blocks());
                    (outcome, runner.into_branch_trace())
                }));
            }
            Ok(played)
        })?;
        Ok(done.into_iter().flatten().collect())
    }

    fn batch_size(&self) -> usize {
        match self.lockstep_size() {
            1 => JOBS_A_THREAD * self.workers.len(),
            _ => usize::MAX,
        }
    }

    fn trace(
        &mut self,
        player: &Player,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let jobs: Vec<_> = episodes.iter().map(|&episode| ((), episode)).collect();
        self.spread(&jobs, |task, worker, (), episode| {
            task.trace(
                worker,
                episode,
                &mut Runner::with_seed(player.program(), episode.seed),
                detail,
            )
        })
    }

    fn determinism(&self) -> Determinism {
        self.determinism
    }

    fn assume(&mut self, determinism: Determinism) {
        self.determinism = determinism;
    }

    fn threads(&self) -> Threads {
        self.threads.clone()
    }

    delegate::delegate! {
        to self.task {
            fn vocabulary(&self) -> &Vocabulary;
            fn description(&self) -> Description;
            fn representative(&self, episode: Episode) -> Episode;
        }
    }
}
