//! How fast whole runs are.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use cpu_time::ThreadTime;
use niwaki::{Benchmark, Shortcuts};
use niwaki_agent::Controller;
use niwaki_ge::Grammar;
use niwaki_lab::Settings;
use niwaki_play::Evaluator;

use crate::playing::REFERENCES;
use crate::process::{NIWAKI, Process, at_once, baseline, run, run_program, side_by_side};

const CONTROLLERS: [Controller; 2] = [Controller::Reactive, Controller::Planning];
/// The budget of the runs that are repeated.
const SHORT: u64 = 18_000;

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

/// The papers' best method at their budget.
pub fn runs() {
    for controller in CONTROLLERS {
        evolve(&format!("--controller {controller}"));
    }
}

/// Whole runs of the papers' method, beside those of another release. Where the two evolve
/// different trees the work differs too, so it takes several seeds.
pub fn releases() {
    let Some(baseline) = baseline() else {
        return println!("  not measured: NIWAKI_BASELINE does not name another release's binary");
    };
    for controller in CONTROLLERS {
        let mut totals = [0.0; 2];
        for seed in 1..=5 {
            let flags = format!("--controller {controller} --evaluations {SHORT} --seed {seed}");
            let times = at_once(&[NIWAKI, &baseline], |program| {
                let line = format!("evolve --out run {flags} --threads 1");
                run_program(program, &line).processor_seconds
            });
            println!(
                "  {flags}: {:.1} s of processor time, {:.2} times as fast as the baseline",
                times[0],
                times[1] / times[0]
            );
            totals = [totals[0] + times[0], totals[1] + times[1]];
        }
        println!("  all together: {:.2} times as fast", totals[1] / totals[0]);
    }
}

pub fn predictive() {
    evolve("--preset best");
}

/// How much more processor time a run takes without each shortcut.
pub fn shortcuts() {
    let all = Shortcuts::all(true);
    let variants = [
        ("", true, all),
        ("recall", false, all),
        (
            "lockstep",
            true,
            Shortcuts {
                lockstep: false,
                ..all
            },
        ),
        (
            "repetition",
            true,
            Shortcuts {
                repetition: false,
                ..all
            },
        ),
        (
            "kept searches",
            true,
            Shortcuts {
                kept_searches: false,
                ..all
            },
        ),
    ];
    let settings = Settings::from_toml(&format!("evaluations = {SHORT}")).unwrap();
    for controller in CONTROLLERS {
        let (grammar, first) = (
            Grammar::parse(controller.grammar()).unwrap(),
            OnceLock::new(),
        );
        let times = at_once(&variants, |&(_, recalls, shortcuts)| {
            let task = Benchmark::default().with_shortcuts(shortcuts);
            let mut evaluator = Evaluator::of_task(task, 1).unwrap();
            if !recalls {
                evaluator = evaluator.without_shortcuts();
            }
            let start = ThreadTime::now();
            let mut run = niwaki_lab::Run::new(&settings, &grammar, &evaluator).unwrap();
            while !run.is_finished() {
                run.step(&mut evaluator, |_| ControlFlow::Continue(()))
                    .unwrap();
            }
            let tree = run.best().unwrap().tree().to_string();
            assert_eq!(&tree, first.get_or_init(|| tree.clone()));
            start.elapsed().as_secs_f64()
        });
        println!("  {controller}, {SHORT} evaluations: {:.1} s", times[0]);
        for ((name, ..), time) in variants.iter().zip(&times).skip(1) {
            println!("    without {name}: {:.2} times as long", time / times[0]);
        }
    }
}

/// Two threads, beside what the machine gives two runs that share nothing.
pub fn threads() {
    for controller in CONTROLLERS {
        let flags = format!("--controller {controller} --evaluations {SHORT}");
        let rivals: [&[usize]; 3] = [&[1], &[2], &[1, 1]];
        let rates = side_by_side(3, &rivals, |processes| {
            let rate = |threads: &usize| {
                1.0 / run(&format!("evolve --out run {flags} --threads {threads}")).seconds
            };
            at_once(processes, rate).iter().sum()
        });
        println!(
            "  {flags}: two threads are {:.2} times as fast as one, and two separate runs {:.2} (medians of 3)",
            rates[1] / rates[0],
            rates[2] / rates[0]
        );
    }
}

pub fn scaling() {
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
    for tree in REFERENCES {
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
pub fn memory() {
    evolve("--controller reactive --evaluations 2500000");
}
