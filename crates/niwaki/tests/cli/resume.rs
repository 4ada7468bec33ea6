//! `resume`, and everything that can happen to a run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Sandbox;

/// A generation costs 48 evaluations.
const SMALL: &str =
    "--controller reactive --population 8 --difficulties 0 --length 60 --time-limit 10 --threads 1";

fn files(sandbox: &Sandbox, run: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(sandbox.path(run)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .map(|name| (name.clone(), sandbox.read(&format!("{run}/{name}"))))
        .collect()
}

fn copy_fixture(sandbox: &Sandbox, run: &str) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/run-format-1");
    fs::create_dir(sandbox.path(run)).unwrap();
    for entry in fs::read_dir(fixture).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path(run).join(entry.file_name())).unwrap();
    }
}

#[test]
fn a_run_of_format_1_opens_and_resumes() {
    let sandbox = Sandbox::new();
    copy_fixture(&sandbox, "run");
    let saved = niwaki_lab::SavedRun::open(sandbox.path("run")).unwrap();
    assert_eq!((saved.history().len(), saved.is_finished()), (3, false));
    assert_eq!(saved.history()[2].test_metrics[0], 4.3);
    assert_eq!(saved.reference().unwrap().name, "RunRightSafe");
    assert_eq!(saved.task_settings()["length"].as_integer(), Some(100));
    let rows = sandbox.read("run/generations.csv").replace('\r', "");
    assert_eq!(sandbox.json("resume run")["generations"], 20);
    assert!(sandbox.read("run/generations.csv").starts_with(&rows));
}

#[test]
fn a_moved_run_is_extended_without_the_files_that_it_began_with() {
    let sandbox = Sandbox::new();
    sandbox.write("g.bnf", sandbox.text("grammar reactive"));
    sandbox.write("t.bt", "RunRight");
    let flags = format!("{SMALL} --grammar g.bnf --start-from t.bt --test-difficulties 0-1");
    let mut expected = sandbox.json(&format!("evolve --out whole {flags} --evaluations 240"));
    sandbox.text(&format!("evolve --out part {flags} --evaluations 96"));
    fs::rename(sandbox.path("part"), sandbox.path("moved")).unwrap();
    for name in ["g.bnf", "t.bt"] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    expected["directory"] = "moved".into();
    assert_eq!(sandbox.json("resume moved --evaluations 240"), expected);
    assert_eq!(sandbox.json("resume moved"), expected);
    assert_eq!(files(&sandbox, "moved"), files(&sandbox, "whole"));
    sandbox.refuses("resume moved --evaluations 100", &["already spent 240"]);
    sandbox.refuses(&format!("evolve --out moved {SMALL}"), &["resume moved"]);
}

#[test]
fn a_damaged_edited_or_newer_run_is_left_untouched() {
    for (file, from, to, word) in [
        ("checkpoint.json", "7964.2", "7964.3", "checksum"),
        ("checkpoint.json", "]}}", "", "damaged"),
        ("checkpoint.json", ":1,\"crc32\"", ":2,\"sum\"", "format 2"),
        ("settings.toml", "= 30", "= 31", "`time_limit` was 30"),
        ("settings.toml", "= 0.01", "= 0.1", "`tournament` was 0.01"),
        ("settings.toml", "= 960", "= 48", "already spent 144"),
        ("settings.toml", "length =", "length", "line 4"),
        ("grammar.bnf", "NOP | ", "", "grammar.bnf has changed"),
    ] {
        let (sandbox, path) = (Sandbox::new(), format!("run/{file}"));
        copy_fixture(&sandbox, "run");
        sandbox.write(&path, sandbox.read(&path).replace(from, to));
        let before = files(&sandbox, "run");
        sandbox.refuses("resume run", &[word]);
        assert_eq!(files(&sandbox, "run"), before);
    }
    let sandbox = Sandbox::new();
    sandbox.refuses("resume nowhere", &["cannot read nowhere"]);
    sandbox.refuses("resume .", &["not a run directory"]);
    assert!(files(&sandbox, ".").is_empty());
}

#[test]
fn the_test_set_can_have_other_difficulties() {
    let sandbox = Sandbox::new();
    let flags = format!("{SMALL} --evaluations 48 --no-enemies --test-difficulties 2-3");
    let result = sandbox.json(&format!("evolve --out run {flags}"));
    let eval = |tree, levels| {
        let terms = "--length 60 --time-limit 10 --no-enemies";
        sandbox.json(&format!("eval {tree} {terms} {levels}"))["mean_score"].clone()
    };
    let (test, training) = ("--difficulties 2-3", "--difficulties 0 --seeds 1-5");
    assert_eq!(result["test_score"], eval("run/best.bt", test));
    assert_eq!(result["reference_score"], eval("RunRightSafe", test));
    assert_eq!(result["training_score"], eval("run/best.bt", training));
}

#[test]
fn evolved_trees_of_both_controllers_get_genomes_again() {
    let sandbox = Sandbox::new();
    for name in ["reactive", "planning"] {
        let flags = format!("{} --schedule single", SMALL.replace("reactive", name));
        let flags = flags.replace("population 8", "population 40");
        sandbox.text(&format!("evolve --out {name} {flags} --evaluations 240"));
        // Under a grammar with another text, individuals are taken over by their trees.
        sandbox.write("g.bnf", sandbox.text(&format!("grammar {name}")) + "# mine");
        let from = format!("--grammar g.bnf --start-from {name}/best.xml {name}");
        sandbox.text(&format!(
            "evolve --out {name}2 {flags} --evaluations 40 {from}"
        ));
        let best = sandbox.read(&format!("{name}/best.bt"));
        assert_eq!(sandbox.read(&format!("{name}2/best.bt")), best);
        let checkpoint = sandbox.read(&format!("{name}2/checkpoint.json"));
        let checkpoint: serde_json::Value = serde_json::from_str(&checkpoint).unwrap();
        let population = checkpoint["run"]["population"].as_array().unwrap();
        assert!(population.iter().all(|it| it.get("tree").is_none()));
    }
}

#[test]
fn bad_starts_and_levels_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("t.bt", "selector {\n  RunRihgt }");
    for (flags, word) in [
        ("--start-from t.bt", "t.bt:2:3"),
        ("--start-from RunRightSaef", "`RunRightSafe`"),
        ("--start-from .", "not a run directory"),
        ("--difficulties 4-0", "backwards"),
        ("--time-limit 0", "time_limit"),
        ("--length 1", "columns"),
    ] {
        sandbox.refuses(&format!("evolve --out run {flags}"), &[word]);
    }
    assert!(!sandbox.path("run").exists());
}

#[cfg(unix)]
mod signals {
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};

    use niwaki_lab::SavedRun;

    use super::{SMALL, Sandbox, files};

    /// A command that is killed when dropped.
    struct Running(Child);

    impl Running {
        fn until(sandbox: &Sandbox, line: &str, ready: impl Fn() -> bool) -> Self {
            let mut command = sandbox.command(line);
            command.stdout(Stdio::null()).stderr(Stdio::piped());
            let (running, start) = (Self(command.spawn().unwrap()), Instant::now());
            while !ready() {
                assert!(start.elapsed().as_secs() < 120, "{line} hangs");
                std::thread::sleep(Duration::from_micros(200));
            }
            running
        }
    }

    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    fn generations(sandbox: &Sandbox) -> usize {
        SavedRun::open(sandbox.path("run")).map_or(0, |run| run.history().len())
    }

    /// Ends the run a little further on, and compares it with one that was never stopped.
    fn assert_unharmed(sandbox: &Sandbox) {
        let budget = format!("--evaluations {}", 48 * (generations(sandbox) + 2));
        sandbox.text(&format!("resume run {budget}"));
        sandbox.text(&format!("evolve --out whole {SMALL} {budget}"));
        assert_eq!(files(sandbox, "run"), files(sandbox, "whole"));
    }

    #[test]
    fn a_run_killed_as_each_file_appears_goes_on() {
        let sandbox = Sandbox::new();
        let evolve = |out: &str| format!("evolve --out {out} {SMALL} --evaluations 144");
        sandbox.text(&evolve("whole"));
        let moments = [
            "",
            ".lock",
            "checkpoint.json",
            "grammar.bnf",
            "best.bt",
            "best.xml",
            "pruned.bt",
        ];
        for (number, file) in moments.into_iter().enumerate() {
            let run = format!("run{number}");
            let appeared = || sandbox.path(&run).join(file).exists();
            drop(Running::until(&sandbox, &evolve(&run), appeared));
            sandbox.text(&match SavedRun::is_run(sandbox.path(&run)) {
                true => format!("resume {run}"),
                false => evolve(&run),
            });
            assert_eq!(files(&sandbox, &run), files(&sandbox, "whole"), "{file}");
        }
    }

    #[test]
    fn a_long_run_saves_as_it_goes_and_admits_no_second_writer() {
        let sandbox = Sandbox::new();
        let evolve = format!("evolve --out run {SMALL} --evaluations 1000000000");
        let first = Running::until(&sandbox, &evolve, || generations(&sandbox) > 0);
        sandbox.refuses("resume run", &["another process"]);
        sandbox.refuses(&evolve, &["already exists"]);
        drop(first);
        assert_unharmed(&sandbox);
    }

    #[test]
    fn ctrl_c_saves_and_says_how_to_go_on() {
        let sandbox = Sandbox::new();
        let evolve = format!("evolve --out run {SMALL} --evaluations 1000000000");
        let mut run = Running::until(&sandbox, &evolve, || SavedRun::is_run(sandbox.path("run")));
        let signal = format!("kill -INT {}", run.0.id());
        Command::new("sh").args(["-c", &signal]).status().unwrap();
        let message = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), Some(130));
        assert!(message.contains("niwaki resume run"), "{message}");
        assert_unharmed(&sandbox);
    }

    #[test]
    fn a_failed_write_spoils_nothing() {
        let sandbox = Sandbox::new();
        sandbox.text(&format!("evolve --out run {SMALL} --evaluations 96"));
        // Writes fail past a few blocks, as on a full disk.
        for blocks in [0, 1, 8] {
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\"");
            let output = Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_niwaki")])
                .args(["resume", "run", "--evaluations", "480"])
                .current_dir(sandbox.path("."))
                .output()
                .unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1));
            assert!(message.contains("cannot write"), "{message}");
            let names = std::fs::read_dir(sandbox.path("run")).unwrap().flatten();
            let mut names = names.map(|it| it.file_name().into_string().unwrap());
            assert!(!names.any(|it| it.contains("partial")));
        }
        assert_unharmed(&sandbox);
    }
}
