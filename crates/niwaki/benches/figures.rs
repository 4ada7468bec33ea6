//! Measures the figures of docs/performance.md: `cargo bench`, or `cargo bench -- ticks runs`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use niwaki::Benchmark;
use niwaki::agent::{Agent, vocabulary};
use niwaki::bt::{Program, Runner, Tree};
use niwaki::lab::{Episode, TEST_SEEDS, Task};
use niwaki::platformer::{Rules, World};
use serde_json::Value;
use wait4::Wait4;

const NIWAKI: &str = env!("CARGO_BIN_EXE_niwaki");
const REFERENCES: [&str; 3] = ["RunRightSafe", "DefaultGoRight", "Champion"];
const CONTROLLERS: [&str; 2] = ["reactive", "planning"];

const SECTIONS: [(&str, fn()); 8] = [
    ("ticks", ticks),
    ("instructions", instructions),
    ("decisions", decisions),
    ("runs", runs),
    ("threads", threads),
    ("scaling", scaling),
    ("memory", memory),
    ("protocol", protocol),
];

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, measure) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("{name}");
            measure();
        }
    }
}

struct Process {
    seconds: f64,
    processor_seconds: f64,
    megabytes: f64,
    result: Value,
}

/// Runs the real binary in an empty directory.
fn run(line: &str) -> Process {
    let directory = tempfile::tempdir().unwrap();
    let start = Instant::now();
    let mut command = Command::new(NIWAKI);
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

fn evolve(flags: &str) -> Process {
    let process = run(&format!("evolve --out run {flags}"));
    let Process {
        seconds,
        processor_seconds,
        megabytes,
        result,
    } = &process;
    let score = result["test_score"].as_f64().unwrap();
    println!(
        "  {flags}: {seconds:.1} s ({processor_seconds:.0} s of processor time), {megabytes:.0} MB, test score {score:.0}"
    );
    process
}

fn ticks() {
    for tree in REFERENCES {
        let rate = |process: Process| process.result["ticks"].as_f64().unwrap() / process.seconds;
        let mut rates: Vec<f64> = (0..31)
            .map(|_| rate(run(&format!("eval {tree} --threads 1"))))
            .collect();
        rates.sort_by(f64::total_cmp);
        println!(
            "  {tree}: {:.2} million a second (median of 31 processes)",
            rates[15] / 1e6
        );
    }
}

fn instructions() {
    for tree in REFERENCES {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--tool=callgrind", "--callgrind-out-file=/dev/null", NIWAKI]);
        let Ok(output) = valgrind
            .args(["eval", tree, "--threads", "1", "--json"])
            .output()
        else {
            return println!("  not measured: valgrind is not installed");
        };
        let log = String::from_utf8(output.stderr).unwrap();
        let count = log
            .lines()
            .find_map(|line| line.split_once("Collected : "))
            .unwrap()
            .1;
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        let each = count.parse::<f64>().unwrap() / result["ticks"].as_f64().unwrap();
        println!("  {tree}: {each:.0} a tick");
    }
}

fn decisions() {
    for tree in REFERENCES {
        println!("  {tree}'s slowest: {:.2?}", slowest_decision(tree));
    }
}

/// Each decision counts with the quickest of three plays, which leaves out the scheduler's pauses.
fn slowest_decision(tree: &str) -> Duration {
    let tree = Tree::parse(tree, vocabulary()).unwrap();
    let program = Program::compile(&tree, vocabulary()).unwrap();
    let benchmark = Benchmark::default();
    let mut worst = Duration::ZERO;
    for (seed, case) in
        TEST_SEEDS.flat_map(|seed| (0..benchmark.cases()).map(move |case| (seed, case)))
    {
        let level = benchmark.level(Episode { seed, case }).unwrap();
        let [a, b, c] = [(); 3].map(|()| {
            let (mut runner, mut agent) = (Runner::new(&program), Agent::default());
            let (mut world, mut times) = (World::new(&level, Rules::default()), Vec::new());
            while world.outcome().is_none() {
                let start = Instant::now();
                let keys = agent.act(&mut runner, &world.observe());
                times.push(start.elapsed());
                world.step(keys);
            }
            times
        });
        worst = (0..a.len())
            .map(|tick| a[tick].min(b[tick]).min(c[tick]))
            .fold(worst, Duration::max);
    }
    worst
}

fn runs() {
    for controller in CONTROLLERS {
        evolve(&format!("--controller {controller}"));
    }
}

fn threads() {
    let [one, two] = [1, 2].map(|n| evolve(&format!("--evaluations 15000 --threads {n}")).seconds);
    println!("  two threads are {:.2} times as fast as one", one / two);
}

fn scaling() {
    let population = |n: u32| {
        evolve(&format!(
            "--controller reactive --population {n} --evaluations {} --test-every 0",
            12 * n
        ))
        .seconds
    };
    println!(
        "  ten times the population takes {:.1} times as long",
        population(5000) / population(500)
    );
    for tree in &REFERENCES[..2] {
        let [short, long] = [(320, 100), (3200, 1000)].map(|(length, seconds)| {
            let flags =
                format!("--length {length} --time-limit {seconds} --difficulties 0 --no-enemies");
            let process = run(&format!("eval {tree} --seeds 1-500 --threads 1 {flags}"));
            (process.seconds, process.result["ticks"].as_f64().unwrap())
        });
        let (time, work) = (long.0 / short.0, long.1 / short.1);
        println!(
            "  {tree} on ten times the length: {work:.1} times the ticks in {time:.1} times as long"
        );
    }
}

/// Ten times the budget of the reactive run in [`runs`].
fn memory() {
    evolve("--controller reactive --evaluations 2500000");
}

/// The example game, played by Niwaki and by a loop that does not even parse its answers.
fn protocol() {
    const EPISODES: usize = 2000;
    const STEPS: usize = 50;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/duel");
    let bare = || {
        let start = Instant::now();
        let mut node = Command::new("node");
        node.arg(format!("{folder}/game.js"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut game = node.spawn().expect("node is installed");
        let (mut input, mut line) = (game.stdin.take().unwrap(), String::new());
        let mut output = BufReader::new(game.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        for message in (0..=STEPS).cycle().take(EPISODES * (STEPS + 1)) {
            let message = if message == 0 {
                "{\"reset\":1}\n"
            } else {
                "{\"action\":\"Shoot\"}\n"
            };
            input.write_all(message.as_bytes()).unwrap();
            line.clear();
            output.read_line(&mut line).unwrap();
        }
        drop(input);
        game.wait().unwrap();
        start.elapsed().as_secs_f64()
    };
    let line = format!(
        "eval '{folder}/tree.xml' --game 'run:node \"{folder}/game.js\"' --threads 1 --seeds 2001-{}",
        2000 + EPISODES
    );
    let pairs: Vec<_> = (0..7).map(|_| [bare(), run(&line).seconds]).collect();
    let [bare, ours] = [0, 1].map(|side| {
        let mut times: Vec<_> = pairs.iter().map(|pair| pair[side]).collect();
        times.sort_by(f64::total_cmp);
        (EPISODES * STEPS) as f64 / times[3]
    });
    println!(
        "  {ours:.0} steps a second, {:.0}% of a bare loop's {bare:.0} (medians of 7 pairs)",
        100.0 * ours / bare
    );
}
