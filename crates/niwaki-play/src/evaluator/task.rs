//! A game in Rust that ticks the trees itself, and the threads that play it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use niwaki_bt::{Runner, Vocabulary};

use super::{Evaluator, JOBS_A_THREAD, Job, in_order};
use crate::driver::{Plan, Played};
use crate::episode::{Description, Detail, Determinism, Episode, Outcome, Trace};
use crate::support::{Error, TaskError, Threads};

/// The most players in one group, if the task plays them one by one.
const MAX_GROUP: usize = 8;
/// The last lockstep groups of a batch are cut no smaller than this.
const MIN_LOCKSTEP_GROUP: usize = 32;

/// A game that plays its episodes in a loop of its own.
pub trait Task: Send + Sync + 'static {
    /// Buffers that a thread reuses from one episode to the next. They must not affect outcomes.
    type Worker: Default + Send;

    /// The leaves and sub-trees that trees can use.
    fn vocabulary(&self) -> &Vocabulary;

    /// Its cases, metrics and seeds. By default it has one case, no metrics and any seed.
    fn description(&self) -> Description {
        Description::new(1, &[""; 0])
    }

    /// One episode that stands for all that are the same game as `episode`, so that an outcome of
    /// one is recalled for the others.
    fn representative(&self, episode: Episode) -> Episode {
        episode
    }

    /// Whether an outcome follows from the episode and the leaves that the runner calls alone.
    fn determinism(&self) -> Determinism {
        Determinism::Assumed
    }

    /// Plays one episode with a fresh runner.
    fn play(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError>;

    /// [`Task::play`], telling what happened; the [`Driver`](crate::Driver) can do both.
    /// Without it, the task cannot be explained or watched.
    fn trace(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runner: &mut Runner,
        _detail: &Detail,
    ) -> Result<Trace, TaskError> {
        let outcomes = self.play_together(worker, episode, std::slice::from_mut(runner))?;
        let outcome = outcomes.into_iter().next().map(Trace::new);
        outcome.ok_or_else(|| TaskError::new("the task gave no outcome"))
    }

    /// The most runners that [`Task::play_together`] should get at once.
    fn lockstep_size(&self) -> usize {
        1
    }

    /// Plays one episode with each runner, for the outcomes that [`Task::play`] would give. A game
    /// that can be copied saves much work with a [`LockstepGroup`](niwaki_bt::LockstepGroup) here.
    fn play_together(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runners: &mut [Runner],
    ) -> Result<Vec<Outcome>, TaskError> {
        let play = |runner| self.play(worker, episode, runner);
        runners.iter_mut().map(play).collect()
    }
}

impl Evaluator {
    /// One that plays `task` on `threads` threads, or on one a core for 0. For 1, the calling thread
    /// does the work.
    pub fn of_task<T: Task>(task: impl Into<Arc<T>>, threads: usize) -> Result<Self, Error> {
        let (task, threads) = (task.into(), Threads::new(threads)?);
        let mut pool = Pool {
            workers: (0..threads.count()).map(|_| Padded::default()).collect(),
            task: task.clone(),
            threads: threads.clone(),
        };
        let work = move |jobs: &[Job], plan: &Plan| pool.play(jobs, plan);
        let plain = Self::new(task.vocabulary().clone(), task.description(), work);
        Ok(Self {
            batch_size: match task.lockstep_size() {
                ..=1 => JOBS_A_THREAD * threads.count(),
                _ => usize::MAX,
            },
            determinism: task.determinism(),
            representative: Box::new(move |episode| task.representative(episode)),
            threads,
            ..plain
        })
    }

    /// Leaves to `tracer` the episodes that are traced, taught or cut short. It must play the same game.
    #[must_use]
    pub fn with_tracer(self, tracer: Evaluator) -> Self {
        let (mut own, mut other) = (self.work, tracer.work);
        let work = Box::new(move |jobs: &[Job], plan: &Plan| {
            match (&plan.detail, &plan.teaching, plan.max_steps) {
                (None, None, None) => own(jobs, plan),
                _ => other(jobs, plan),
            }
        });
        Self { work, ..self }
    }
}

struct Pool<T: Task> {
    task: Arc<T>,
    threads: Threads,
    workers: Vec<Padded<T::Worker>>,
}

/// What one thread works with, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Padded<Worker>(Worker);

impl<T: Task> Pool<T> {
    /// Each thread takes the next group of jobs when it is free.
    fn play(&mut self, jobs: &[Job], plan: &Plan) -> Result<Vec<Played>, Error> {
        let lockstep_size = if plan.shares {
            self.task.lockstep_size().max(1)
        } else {
            1
        };
        let (groups, next) = (self.groups(jobs, lockstep_size), AtomicUsize::new(0));
        let (task, workers) = (&*self.task, self.workers.iter_mut().take(groups.len()));
        let shares = self.threads.map(workers.collect(), |Padded(worker)| {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(group) = groups.get(index) else {
                    return done;
                };
                let mut played = Vec::with_capacity(group.len());
                let result = group.chunks(lockstep_size).try_for_each(|together| {
                    play_together(task, worker, together, plan, &mut played)
                });
                if result.is_err() {
                    // Every earlier group is already taken, so the first failure is always found.
                    next.store(groups.len(), Relaxed);
                }
                let result = result.map_err(|cause| group[0].episode.failed(cause));
                done.push((index, result.map(|()| played)));
            }
        });
        let played: Result<Vec<_>, _> = in_order(shares).into_iter().collect();
        Ok(played?.into_iter().flatten().collect())
    }

    /// Cuts jobs into groups. They go episode by episode, so that a worker can use what it worked
    /// out for the last one, and shrink toward the end, so that all threads finish together.
    fn groups<'r, 'a>(&self, jobs: &'r [Job<'a>], lockstep_size: usize) -> Vec<&'r [Job<'a>]> {
        let episodes: Vec<_> = jobs.chunk_by(|a, b| a.episode == b.episode).collect();
        let (mut groups, mut left, threads) = (Vec::new(), jobs.len(), self.workers.len());
        for &(mut alike) in &episodes {
            let players = alike.len();
            let most = match lockstep_size {
                1 => (players * episodes.len() / (64 * threads)).clamp(1, MAX_GROUP),
                // A larger lockstep group shares more, so groups are cut only to keep every thread busy.
                most => {
                    let groups = (JOBS_A_THREAD * threads).div_ceil(episodes.len());
                    players.div_ceil(groups.max(players.div_ceil(most)))
                }
            };
            while !alike.is_empty() {
                let share = (left / (2 * threads - 1)).max(MIN_LOCKSTEP_GROUP);
                let (group, rest) = alike.split_at(most.min(share).min(alike.len()));
                groups.push(group);
                (alike, left) = (rest, left - group.len());
            }
        }
        groups
    }
}

/// Adds the results of jobs of one episode to `played`. A job that is traced is alone.
fn play_together<T: Task>(
    task: &T,
    worker: &mut T::Worker,
    jobs: &[Job],
    plan: &Plan,
    played: &mut Vec<Played>,
) -> Result<(), TaskError> {
    let episode = jobs[0].episode;
    let runner = |job: &Job| Runner::with_seed(job.player.program(), episode.seed);
    let mut runners: Vec<_> = jobs.iter().map(runner).collect();
    if let Some(detail) = &plan.detail {
        let mut trace = task.trace(worker, episode, &mut runners[0], detail)?;
        if trace.ticks.is_empty() {
            trace.outcome = trace.outcome.with_active_blocks(runners[0].active_blocks());
        }
        played.push(trace.into());
        return Ok(());
    }
    let outcomes = task.play_together(worker, episode, &mut runners)?;
    if outcomes.len() != runners.len() {
        return Err(TaskError::new(
            "the task did not give one outcome for each runner",
        ));
    }
    played.extend(
        outcomes
            .into_iter()
            .zip(runners)
            .map(|(outcome, runner)| Played {
                outcome: outcome.with_active_blocks(runner.active_blocks()),
                branches: runner.branch_trace(),
                trace: None,
            }),
    );
    Ok(())
}
