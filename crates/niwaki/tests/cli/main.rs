//! Tests that drive the real binary.

mod evolve;
mod export;
mod faults;
mod kept_files;
mod level_files;
mod levels;
mod losses;
mod programs;
mod reference;
mod report;
mod resume;
mod study;
mod trees;
mod true_scores;
mod understanding;
mod watch;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// An empty directory to run `niwaki` in. Command lines are split at spaces.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_niwaki"));
        let words = line.split(' ').map(|it| match it {
            "GAME" => "--game=run:sh game.sh",
            _ => it,
        });
        command.current_dir(&self.0).args(words);
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn text(&self, line: &str) -> String {
        let output = self.run(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// Writes `game.sh`, which the word `GAME` in a command names. Its episodes have two steps, and `Go` earns
    /// what the shell makes of `reward`. In odd seeds, `Wait` does not count as a step if there is
    /// a file `stalls`. The metrics are 777 and 5.
    fn write_game(&self, reward: &str, [first, second]: [&str; 2]) {
        let script = format!(
            r#"echo '{{"protocol":2,"idle":"Wait","measures":{{"X":[0,1]}},"actions":{{"Wait":{{}},"Go":{{}}}},"metrics":["{first}","{second}"]}}'
            [ -e stalls ] && stalls=1 || stalls=0
            while read -r line; do
              case $line in
                *reset*) seed=${{line##*'"reset":'}}; seed=${{seed%%[!0-9]*}} steps=0 reward=0;;
                *Go*) steps=$((steps + 1)) reward=$(({reward}));;
                *) steps=$((steps + 1 - seed % 2 * stalls)) reward=0;;
              esac
              end=false; [ $steps = 2 ] && end='true,"metrics":{{"{first}":777,"{second}":5}}'
              echo '{{"measures":{{"X":'$((seed % 2))'}},"reward":'$reward',"done":'$end'}}'
            done"#
        );
        self.write("game.sh", script);
    }

    /// Checks that a command fails cleanly, with each of `words` in its message.
    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        let status = output.status.code();
        assert!(
            matches!(status, Some(1 | 2)),
            "{line}: {status:?} {message}"
        );
        assert!(output.stdout.is_empty(), "{line}");
        for word in words {
            assert!(message.contains(word), "{line}: no {word:?} in {message}");
        }
    }
}
