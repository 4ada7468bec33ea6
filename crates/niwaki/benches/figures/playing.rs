//! How fast one tree plays the platformer.

use std::process::Command;
use std::time::{Duration, Instant};

use niwaki::Benchmark;
use niwaki_agent::{Agent, vocabulary};
use niwaki_bt::{Program, Runner, Tree};
use niwaki_lab::TEST_SEEDS;
use niwaki_platformer::{Rules, World};
use niwaki_play::Episode;
use serde_json::Value;

use crate::process::{NIWAKI, baseline, run_program, side_by_side};

/// The reference behaviours of the papers' two controllers, which every release has.
pub const REFERENCES: [&str; 2] = ["RunRightSafe", "DefaultGoRight"];
const TREES: [&str; 3] = [REFERENCES[0], REFERENCES[1], "Champion"];

pub fn ticks() {
    for tree in TREES {
        let mut programs = vec![NIWAKI.to_owned()];
        programs.extend(baseline().filter(|_| REFERENCES.contains(&tree)));
        let rates = side_by_side(31, &programs, |program| {
            let process = run_program(program, &format!("eval {tree} --threads 1"));
            process.result["ticks"].as_f64().unwrap() / process.seconds
        });
        println!(
            "  {tree}: {:.2} million a second (median of 31 processes)",
            rates[0] / 1e6
        );
        if let [ours, theirs] = rates[..] {
            println!("    {:.2} times the baseline's", ours / theirs);
        }
    }
}

pub fn instructions() {
    for tree in TREES {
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

pub fn decisions() {
    for tree in TREES {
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
