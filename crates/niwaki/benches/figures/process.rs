//! Runs the real binary, and times it.

use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

pub const NIWAKI: &str = env!("CARGO_BIN_EXE_niwaki");

pub struct Process {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub megabytes: f64,
    pub result: Value,
}

/// The binary of another release, to be timed side by side with this one.
pub fn baseline() -> Option<String> {
    std::env::var("NIWAKI_BASELINE").ok()
}

pub fn run(line: &str) -> Process {
    run_program(NIWAKI, line)
}

/// Runs a command in an empty directory.
pub fn run_program(program: &str, line: &str) -> Process {
    let directory = tempfile::tempdir().unwrap();
    let start = Instant::now();
    let mut command = Command::new(program);
    command
        .args(shlex::split(line).unwrap())
        .arg("--json")
        .current_dir(&directory)
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let result = serde_json::from_reader(child.stdout.take().unwrap()).unwrap();
    let usage = child.wait4().unwrap().rusage;
    Process {
        seconds: start.elapsed().as_secs_f64(),
        processor_seconds: (usage.utime + usage.stime).as_secs_f64(),
        megabytes: usage.maxrss as f64 / 1e6,
        result,
    }
}

/// Takes each measurement in turn, `rounds` times, so that a slow spell of the machine hits all
/// alike. Returns the median of each.
pub fn side_by_side<T>(rounds: usize, rivals: &[T], measure: impl Fn(&T) -> f64) -> Vec<f64> {
    let mut samples = vec![Vec::new(); rivals.len()];
    for _ in 0..rounds {
        for (sample, rival) in samples.iter_mut().zip(rivals) {
            sample.push(measure(rival));
        }
    }
    let median = |mut sample: Vec<f64>| {
        sample.sort_by(f64::total_cmp);
        sample[rounds / 2]
    };
    samples.into_iter().map(median).collect()
}

/// Takes all the measurements at once, so that they share every slow spell of the machine. That is
/// steadier than [`side_by_side`], for measurements of processor time.
pub fn at_once<T: Sync>(rivals: &[T], measure: impl Fn(&T) -> f64 + Sync) -> Vec<f64> {
    let measure = &measure;
    std::thread::scope(|scope| {
        let start = |rival| scope.spawn(move || measure(rival));
        let threads: Vec<_> = rivals.iter().map(start).collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}
