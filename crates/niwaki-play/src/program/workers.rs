//! Plays episodes on copies of the program, while the calling thread watches over them.
//!
//! Reading a pipe blocks, so a worker cannot notice a hang or Ctrl-C. The watcher does, and kills the
//! copies. It never waits for a worker after that, since a stray process could hold its pipe open.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::batch::Messages;
use super::greeting::Greeting;
use super::process::{Handle, Process, ended, flooded, lock};
use super::state::GameState;
use super::{Launcher, Shared};
use crate::driver::{Driver, Plan, Played};
use crate::evaluator::{Job, in_order};
use crate::support::{Error, check_stop};

const LOOK_EVERY: Duration = Duration::from_millis(20);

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
    work: impl Fn(&mut Process) -> Result<T, Error> + Send + Sync + 'static,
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
                .map_err(|cause| Error::Setup(format!("cannot start a thread: {cause}")))?;
        }
        let (mut done, mut looked) = (Vec::new(), Instant::now());
        while done.len() < watched.len() {
            if let Ok((place, process, result)) = receiver.recv_timeout(LOOK_EVERY) {
                watched[place].is_busy = false;
                let result = result.map_err(|error| match error {
                    Error::Setup(fault) => blame(&process.handle, &fault),
                    of_a_teacher => of_a_teacher,
                })?;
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

fn read_greeting(process: &mut Process) -> Result<Greeting, Error> {
    process.listen().map_err(Error::Setup)?;
    Greeting::parse(process.message()).map_err(|fault| Error::Setup(process.blame(&fault)))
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

/// Does the jobs in at most that many `copies`.
pub(super) fn play(
    game: &Shared,
    copies: usize,
    jobs: &[Job],
    plan: &Plan,
) -> Result<Vec<Played>, Error> {
    let copies = copies.min(jobs.len());
    let width = game.greeting.slots.min(jobs.len().div_ceil(copies.max(1)));
    let start = |_| {
        let spare = lock(&game.spare).pop();
        spare.map_or_else(|| Process::start(&game.launcher.words), Ok)
    };
    let processes = (0..copies).map(start).collect::<Result<_, _>>()?;
    // The workers must not keep the game alive, or its copies could outlive this process.
    let (greeting, plan) = (game.greeting.clone(), plan.clone());
    let matches = Vec::from_iter(jobs.iter().enumerate().map(|(id, job)| job.to_match(id)));
    let matches = Mutex::new(matches.into_iter());
    let done = supervise(&game.launcher, processes, move |process| {
        let is_new = process.handle.answers.load(Relaxed) == 0;
        if is_new && read_greeting(process)?.identity() != greeting.identity() {
            let fault = "declared other measures or actions than its first copy did";
            return Err(Error::Setup(process.blame(fault)));
        }
        let batch = &mut Messages {
            greeting: &greeting,
            process,
            states: (0..width).map(|_| GameState::new(&greeting)).collect(),
            is_watched: plan.detail.as_ref().is_some_and(|it| !it.frames.is_empty()),
        };
        let (interface, plan, mut done) = (Some(&greeting.interface), &plan, Vec::new());
        let finish = |id, played| done.push((id, played));
        Driver { interface, plan }.run(batch, || lock(&matches).next(), finish)?;
        Ok(done)
    })?;
    let (processes, shares): (Vec<_>, Vec<_>) = done.into_iter().unzip();
    lock(&game.spare).extend(processes);
    Ok(in_order(shares))
}
