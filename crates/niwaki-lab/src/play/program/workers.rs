//! Plays episodes on copies of the program, while the calling thread watches over them.
//!
//! Reading a pipe blocks, so a worker cannot notice a hang or Ctrl-C. The watcher does, and kills the
//! copies. It never waits for a worker after that, since a stray process could hold its pipe open.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use niwaki_bt::syntax::Node;
use niwaki_bt::{Program, Vocabulary};

use super::greeting::Greeting;
use super::process::{Handle, Process, ended, flooded, lock};
use super::session::{Job, Session, Terms};
use super::slots::play_all;
use super::{Launcher, Shared};
use crate::game::{
    Description, Detail, Determinism, Evaluator, Outcome, Played, Player, Policy, Rollout, Trace,
    opponent_index, play_each,
};
use crate::support::{Episode, Error, Threads, check_stop};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How many episodes a slot gets in one batch of a deterministic game. With fewer, more are recalled.
const EPISODES_A_SLOT: usize = 8;

/// One copy, as the watcher sees it.
struct Watched {
    handle: Arc<Handle>,
    answers: usize,
    /// How long it has been watched without a further answer.
    silence: Duration,
    is_busy: bool,
}

impl Watched {
    fn fault(&mut self, waited: Duration, patience: Duration) -> Option<String> {
        let before = std::mem::replace(&mut self.answers, self.handle.answers.load(Relaxed));
        self.silence = if before == self.answers {
            self.silence + waited
        } else {
            Duration::ZERO
        };
        if self.handle.is_flooding() {
            return Some(flooded());
        }
        if self.silence > patience {
            return Some(format!(
                "did not answer within {} s. If it is slow, raise `answer_seconds`; if not, see that it \
                 starts each message on a new line, ends it with one, and flushes its output",
                patience.as_secs_f64()
            ));
        }
        // A child of its own may keep its output open.
        let is_quiet = self.silence > Duration::from_secs(1);
        is_quiet
            .then(|| self.handle.status(Duration::ZERO))?
            .filter(|status| !status.success())
            .map(ended)
    }
}

/// Runs `work` with each process on a thread of its own. After any fault they are all ended.
fn supervise<T: Send + 'static>(
    launcher: &Launcher,
    processes: Vec<Process>,
    work: impl Fn(&mut Process) -> Result<T, String> + Send + Sync + 'static,
) -> Result<Vec<(Process, T)>, Error> {
    let watch = |process: &Process| Watched {
        handle: process.handle.clone(),
        answers: 0,
        silence: Duration::ZERO,
        is_busy: true,
    };
    let mut watched: Vec<_> = processes.iter().map(watch).collect();
    let (work, (sender, receiver)) = (Arc::new(work), mpsc::channel());
    let blame = |handle: &Handle, fault: &str| {
        let fault = format!("the game `{}` {fault}", launcher.words.join(" "));
        Error::Game(handle.report(&fault).into())
    };
    let wait = || {
        for (place, mut process) in processes.into_iter().enumerate() {
            let (work, sender) = (work.clone(), sender.clone());
            let job = move || {
                let result = work(&mut process);
                let _ = sender.send((place, process, result));
            };
            thread::Builder::new()
                .spawn(job)
                .map_err(|cause| Error::Evaluator(format!("cannot start a thread: {cause}")))?;
        }
        let (mut done, mut looked) = (Vec::new(), Instant::now());
        while done.len() < watched.len() {
            if let Ok((place, process, result)) = receiver.recv_timeout(LOOK_EVERY) {
                watched[place].is_busy = false;
                let result = result.map_err(|fault| blame(&process.handle, &fault))?;
                done.push((process, result));
            }
            check_stop()?;
            // Time in which this process was suspended is not the game's.
            let waited = std::mem::replace(&mut looked, Instant::now())
                .elapsed()
                .min(10 * LOOK_EVERY);
            for copy in watched.iter_mut().filter(|copy| copy.is_busy) {
                if let Some(fault) = copy.fault(waited, launcher.patience) {
                    return Err(blame(&copy.handle, &fault));
                }
            }
        }
        Ok(done)
    };
    let result = wait();
    if result.is_err() {
        watched.iter().for_each(|copy| copy.handle.kill());
    }
    result
}

fn read_greeting(process: &mut Process) -> Result<Greeting, String> {
    process.listen()?;
    Greeting::parse(process.message()).map_err(|fault| process.blame(&fault))
}

/// Starts the first copy.
pub(super) fn greet(launcher: &Launcher) -> Result<(Process, Greeting), Error> {
    Ok(supervise(
        launcher,
        vec![Process::start(&launcher.words)?],
        read_greeting,
    )?
    .remove(0))
}

pub(super) struct Workers {
    pub game: Arc<Shared>,
    pub threads: Threads,
    pub determinism: Determinism,
    /// The trees of side 1. Without any, each tree plays against itself.
    pub opponents: Vec<Program>,
    pub max_steps: Option<u64>,
}

impl Workers {
    /// Plays the rollouts, and returns what `result` makes of each, in order.
    fn spread<T: Send + 'static>(
        &self,
        rollouts: &[Rollout],
        detail: Option<&Detail>,
        policy: Option<Policy>,
        result: fn(Session) -> T,
    ) -> Result<Vec<T>, Error> {
        let job = |&(player, Episode { seed, .. }): &Rollout| {
            let opponent = self
                .opponents
                .get(opponent_index(seed, self.opponents.len()));
            let programs =
                [player.program(), opponent.unwrap_or(player.program())].map(Program::clone);
            Job { programs, seed }
        };
        let jobs: Vec<_> = rollouts.iter().map(job).collect();
        let terms = Terms {
            detail: detail.cloned(),
            max_steps: self.max_steps,
            policy,
        };
        let copies = self.threads.count().min(jobs.len());
        let width = self
            .game
            .greeting
            .slots
            .min(jobs.len().div_ceil(copies.max(1)));
        let start = |_| {
            let spare = lock(&self.game.spare).pop();
            spare.map_or_else(|| Process::start(&self.game.launcher.words), Ok)
        };
        let processes = (0..copies).map(start).collect::<Result<_, _>>()?;
        // The workers must not keep the game alive, or its copies could outlive this process.
        let (greeting, next) = (self.game.greeting.clone(), AtomicUsize::new(0));
        let done = supervise(&self.game.launcher, processes, move |process| {
            let is_new = process.handle.answers.load(Relaxed) == 0;
            if is_new && read_greeting(process)?.identity() != greeting.identity() {
                return Err(
                    process.blame("declared other measures or actions than its first copy did")
                );
            }
            let mut done = Vec::new();
            let next = || {
                let index = next.fetch_add(1, Relaxed);
                Some((index, Session::new(&greeting, jobs.get(index)?, &terms)))
            };
            let finish = |(index, session)| done.push((index, result(session)));
            play_all(&greeting, process, width, next, finish)?;
            Ok(done)
        })?;
        let (processes, shares): (Vec<_>, Vec<_>) = done.into_iter().unzip();
        lock(&self.game.spare).extend(processes);
        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_by_key(|&(place, _)| place);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

impl Evaluator for Workers {
    fn vocabulary(&self) -> &Vocabulary {
        self.game.greeting.interface.vocabulary()
    }

    fn description(&self) -> Description {
        Description::new(1, self.game.greeting.recorded_metrics())
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        play_each(self, players, episodes)
    }

    fn roll_out(&mut self, rollouts: &[Rollout]) -> Result<Vec<Played>, Error> {
        self.spread(rollouts, None, None, |session| session.into_played())
    }

    fn batch_size(&self) -> usize {
        EPISODES_A_SLOT * self.threads.count() * self.game.greeting.slots
    }

    fn trace(
        &mut self,
        player: &Player,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let rollouts: Vec<_> = episodes.iter().map(|&episode| (player, episode)).collect();
        self.trace_each(&rollouts, detail)
    }

    fn trace_each(&mut self, rollouts: &[Rollout], detail: &Detail) -> Result<Vec<Trace>, Error> {
        self.spread(rollouts, Some(detail), None, |session| session.into_trace())
    }

    fn trace_policy(
        &mut self,
        policy: Policy,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let idle = Player::new(Node::Selector(Vec::new()).into(), self.vocabulary())?;
        let rollouts: Vec<_> = episodes.iter().map(|&episode| (&idle, episode)).collect();
        self.spread(&rollouts, Some(detail), Some(policy), |session| {
            session.into_trace()
        })
    }

    fn set_opponents(&mut self, opponents: &[Player]) -> Result<(), Error> {
        self.opponents = opponents.iter().map(|it| it.program().clone()).collect();
        Ok(())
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
}
