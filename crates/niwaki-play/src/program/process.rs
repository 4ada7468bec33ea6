//! One copy of the program: its pipes, its log, and its end.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::group::Group;
use crate::support::Error;

/// The most that a program may write for one answer, its log included.
const MAX_MEBIBYTES: usize = 32;
/// How much of the log a fault shows.
const LOG_LINES: usize = 12;
const SHOWN_BYTES: usize = 300;
/// How long a program has to exit by itself.
const GRACE: Duration = Duration::from_millis(500);

static ALL: Mutex<Vec<Weak<Handle>>> = Mutex::new(Vec::new());

/// Kills every program that plays a game. It is for a process that is about to exit at once.
pub fn end_programs() {
    lock(&ALL)
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|handle| handle.kill());
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The start of a line, without anything that a terminal would obey.
fn shown(line: &[u8]) -> String {
    let line = line.trim_ascii_end();
    let text = String::from_utf8_lossy(&line[..line.len().min(SHOWN_BYTES)]);
    text.replace(char::is_control, " ") + if line.len() > SHOWN_BYTES { "…" } else { "" }
}

pub(super) fn flooded() -> String {
    format!("flooded its output: it wrote over {MAX_MEBIBYTES} MiB for one answer")
}

/// What other threads can see of a process, and do to it.
pub(super) struct Handle {
    /// `None` once it has been killed, after which its ID may be another's.
    child: Mutex<Option<Group>>,
    log: Mutex<VecDeque<String>>,
    /// Bytes of log since the last answer.
    logged: AtomicUsize,
    is_log_over: AtomicBool,
    pub answers: AtomicUsize,
    /// The last message that it was sent.
    asked: Mutex<Vec<u8>>,
}

impl Handle {
    fn note(&self, line: &[u8]) {
        self.logged.fetch_add(line.len(), Relaxed);
        let mut log = lock(&self.log);
        log.extend(Some(shown(line)).filter(|text| !text.is_empty()));
        if log.len() > LOG_LINES {
            log.pop_front();
        }
    }

    pub fn is_flooding(&self) -> bool {
        self.logged.load(Relaxed) > MAX_MEBIBYTES << 20
    }

    /// How it has ended, if it does within `wait`.
    pub fn status(&self, wait: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match lock(&self.child).as_mut()?.child.try_wait() {
                Ok(None) if start.elapsed() < wait => {}
                status => return status.ok()?,
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// Ends it, with all the processes that it has started.
    pub fn kill(&self) {
        lock(&self.child).take().into_iter().for_each(Group::kill);
    }

    /// Ends it, and adds what led up to a fault.
    pub fn report(&self, fault: &str) -> String {
        self.kill();
        let start = Instant::now();
        while !self.is_log_over.load(Relaxed) && start.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(2));
        }
        let (asked, log) = (shown(&lock(&self.asked)), lock(&self.log));
        let asked = if asked.is_empty() {
            asked
        } else {
            format!("\n  it was sent: {asked}")
        };
        let lines: String = log.iter().map(|line| format!("\n    {line}")).collect();
        let log = if lines.is_empty() {
            "its log is empty"
        } else {
            "the end of its log:"
        };
        format!("{fault}{asked}\n  {log}{lines}")
    }
}

/// A fault here is the rest of a sentence that begins with "the game".
pub(super) struct Process {
    pub handle: Arc<Handle>,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    /// The last line of its output, and that line's number.
    line: Vec<u8>,
    number: u64,
}

impl Process {
    pub fn start(words: &[String]) -> Result<Self, Error> {
        let cannot = |cause| Error::Setup(format!("cannot start the game `{}`: {cause}", words[0]));
        let mut group = Group::start(words).map_err(cannot)?;
        let child = &mut group.child;
        let (input, output, errors) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let handle = Arc::new(Handle {
            child: Mutex::new(Some(group)),
            log: Mutex::default(),
            logged: AtomicUsize::new(0),
            is_log_over: AtomicBool::new(false),
            answers: AtomicUsize::new(0),
            asked: Mutex::default(),
        });
        let mut all = lock(&ALL);
        all.retain(|handle| handle.strong_count() > 0);
        all.push(Arc::downgrade(&handle));
        let process = Self {
            handle: handle.clone(),
            input,
            output: BufReader::with_capacity(1 << 16, output.expect("it is piped")),
            line: Vec::new(),
            number: 0,
        };
        let (mut errors, mut line) = (BufReader::new(errors.expect("it is piped")), Vec::new());
        let keep_log = move || {
            while errors
                .by_ref()
                .take(1 << 16)
                .read_until(b'\n', &mut line)
                .is_ok_and(|count| count > 0)
            {
                handle.note(&line);
                line.clear();
            }
            handle.is_log_over.store(true, Relaxed);
        };
        thread::Builder::new().spawn(keep_log).map_err(cannot)?;
        Ok(process)
    }

    /// Sends the message that `write` makes, and waits for the answer.
    pub fn ask(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<(), String> {
        let mut waiting = self.output.buffer().split(|&byte| byte == b'\n');
        if waiting.any(|line| line.starts_with(b"{")) {
            self.listen()?;
            return Err(self.blame("sent a message that it was not asked for"));
        }
        let message = {
            let mut asked = lock(&self.handle.asked);
            asked.clear();
            write(&mut asked);
            // The lock is not held while a write blocks, which is reported as a hang.
            self.line.clone_from(&asked);
            self.line.push(b'\n');
            &self.line
        };
        match self.input.as_mut().map(|input| input.write_all(message)) {
            Some(Ok(())) => self.listen(),
            _ => Err(self.gone("input")),
        }
    }

    /// Waits for the next message. Other lines are its log.
    pub fn listen(&mut self) -> Result<(), String> {
        loop {
            self.line.clear();
            self.number += 1;
            let most = MAX_MEBIBYTES << 20;
            match self
                .output
                .by_ref()
                .take(most as u64)
                .read_until(b'\n', &mut self.line)
            {
                Ok(0) | Err(_) => return Err(self.gone("output")),
                Ok(count) if count == most => return Err(self.blame(&flooded())),
                Ok(_) => {}
            }
            if self.message().starts_with(b"{") {
                self.handle.logged.store(0, Relaxed);
                self.handle.answers.fetch_add(1, Relaxed);
                return Ok(());
            }
            self.handle.note(&self.line);
        }
    }

    /// The last message.
    pub fn message(&self) -> &[u8] {
        self.line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&self.line)
    }

    /// Adds the last message to a fault of it.
    pub fn blame(&self, fault: &str) -> String {
        format!(
            "{fault}\n  line {} of its output: {}",
            self.number,
            shown(&self.line)
        )
    }

    fn gone(&self, pipe: &str) -> String {
        self.handle
            .status(GRACE)
            .map_or_else(|| format!("closed its {pipe}"), ended)
    }
}

pub(super) fn ended(status: ExitStatus) -> String {
    format!("ended before it answered ({status})")
}

impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        self.handle.status(GRACE);
        self.handle.kill();
    }
}
