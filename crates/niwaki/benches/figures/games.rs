//! How fast other games are played.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::process::{run, side_by_side};

/// Needs the Python package as pip builds it, with the extras `gymnasium` and `envpool`.
pub fn vectors() {
    run_script("vector_env.py");
}

/// Needs the Python package too, and the rivals that the script names.
pub fn rivals() {
    run_script("time_to_score.py");
}

/// Needs the Python package too, and MinAtar.
pub fn minatar() {
    run_script("minatar_speed.py");
}

/// Needs the same, and Node.
pub fn share() {
    run_script("own_share.py");
}

fn run_script(name: &str) {
    let python = std::env::var("NIWAKI_PYTHON").unwrap_or("python3".to_owned());
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../python/benchmarks");
    if !Command::new(&python)
        .arg(format!("{folder}/{name}"))
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .status()
        .is_ok_and(|it| it.success())
    {
        println!("  not measured: {python} could not run the script; NIWAKI_PYTHON names another");
    }
}

/// The example game, played by Niwaki and by a loop that does not even parse its answers.
pub fn protocol() {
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
    let rivals: [&dyn Fn() -> f64; 2] = [&bare, &|| run(&line).seconds];
    let rates = side_by_side(7, &rivals, |time| (EPISODES * STEPS) as f64 / time());
    let (bare, ours) = (rates[0], rates[1]);
    println!(
        "  {ours:.0} steps a second, {:.0}% of a bare loop's {bare:.0} (medians of 7 pairs)",
        100.0 * ours / bare
    );
}

/// A whole run on the example game, with one slot and with 64.
pub fn batches() {
    let game = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/duel/game.js");
    let seconds = side_by_side(3, &[1, 64], |slots| {
        run(&format!(
            "evolve --out run --game 'run:node \"{game}\" {slots}' --threads 1"
        ))
        .seconds
    });
    let (one, many) = (seconds[0], seconds[1]);
    println!(
        "  {one:.1} s with one slot, {many:.1} s with 64: {:.1} times as fast (medians of 3 pairs)",
        one / many
    );
}
