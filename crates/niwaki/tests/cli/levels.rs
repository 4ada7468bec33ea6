//! `level`, `play` and `eval`.

use std::process::Stdio;

use serde_json::json;

use crate::Sandbox;

#[test]
fn a_level_prints_as_a_picture_or_as_json() {
    let sandbox = Sandbox::new();
    let line = "level --seed -7 --difficulty 3 --type Castle --length 150 --no-dead-ends";
    let widths: Vec<_> = sandbox.text(line).lines().map(str::len).collect();
    assert_eq!(widths, [150; 15]);
    let level = sandbox.json(line);
    let length = |value: &serde_json::Value| value.as_array().unwrap().len();
    assert_eq!(length(&level["tiles"]), 15);
    assert_eq!(length(&level["tiles"][14]), 150);
    assert_eq!(length(&level["exit"]), 2);
    assert_eq!(length(&level["spawns"][0]), 3);
    let peaceful = sandbox.json(&format!("{line} --no-enemies"));
    assert_eq!(peaceful["spawns"], json!([]));
}

/// The expected values were recorded from the Mario AI Benchmark 0.1.5.
#[test]
fn keys_replay_a_recorded_episode() {
    let keys = "2222000000000000iiiiiiiiiiiiiiiiii0i0112aa0";
    let level = "--seed 1298 --difficulty 4 --type castle --no-dead-ends --mode small";
    let mut episode = Sandbox::new().json(&format!("play --keys {keys} {level}"));
    assert!((episode["score"].take().as_f64().unwrap() - 964.01).abs() < 0.01);
    let expected = json!({
        "outcome": "dead", "ticks": 44, "x": 188.00926, "cells": 11, "final_mode": "small",
        "coins": 0, "mushrooms": 0, "flowers": 0, "kills": 0, "stomp_kills": 0, "fire_kills": 0,
        "shell_kills": 0, "time_left": 97, "score": null, "keys": keys,
        "cause": "killed", "killer": "bullet", "difficulty": 4, "type": "castle",
    });
    assert_eq!(episode, expected);
}

#[test]
fn the_keys_of_a_tree_replay_its_episode() {
    let sandbox = Sandbox::new();
    let episode = sandbox.json("play runrightsafe --seed 3 --time-limit 20");
    let keys = episode["keys"].as_str().unwrap();
    let replay = sandbox.json(&format!("play --keys {keys} --seed 3 --time-limit 20"));
    assert_eq!(replay, episode);
}

#[test]
fn no_key_is_held_once_the_keys_run_out() {
    let episode = Sandbox::new().json("play --keys 22 --no-enemies --time-limit 1");
    assert_eq!(episode["outcome"], "timeout");
    assert_eq!(episode["keys"], "22000000000000");
}

#[test]
fn eval_gives_the_journal_papers_figure_for_the_reference_behaviour() {
    let result = Sandbox::new().json("eval RunRightSafe");
    assert!((result["mean_score"].as_f64().unwrap() - 21_790.2).abs() < 0.05);
    assert_eq!(result["levels"], 200);
}

#[test]
fn eval_adds_up_what_play_reports_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let line = "eval RunRightSafe --seeds -1-0 --difficulties 1 --no-enemies";
    let result = sandbox.json(&format!("{line} --threads 1"));
    assert_eq!(result, sandbox.json(&format!("{line} --threads 2")));
    let (mut score, mut wins, mut ticks) = (0.0, 0, 0);
    for seed in [-1, 0] {
        for kind in ["overground", "underground"] {
            let level = format!("--seed {seed} --difficulty 1 --type {kind} --no-enemies");
            let episode = sandbox.json(&format!("play RunRightSafe {level}"));
            score += episode["score"].as_f64().unwrap();
            wins += u64::from(episode["outcome"] == "won");
            ticks += episode["ticks"].as_u64().unwrap();
        }
    }
    assert!((result["mean_score"].as_f64().unwrap() - score / 2.0).abs() < 1e-6);
    let counts = ["levels", "wins", "ticks"].map(|field| result[field].as_u64().unwrap());
    assert_eq!(counts, [4, wins, ticks]);
}

#[test]
fn impossible_options_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses("level --length 3", &["3 columns"]);
    sandbox.refuses("level --type moon", &["underground"]);
    sandbox.refuses("play --keys 22z", &["character 3"]);
    sandbox.refuses("play --seed 1", &["TREE"]);
    sandbox.refuses("play NOP --keys 2", &["cannot be used with"]);
    sandbox.refuses("play NOP --time-limit 0", &["--time-limit"]);
    sandbox.refuses("eval NOP --seeds 9-1", &["backwards"]);
    sandbox.refuses("eval NOP --difficulties 101", &["101"]);
    sandbox.refuses("eval NOP --threads 100000", &["threads"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("level --length 20000");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_graph_shows_a_path_over_its_own_nodes() {
    let sandbox = Sandbox::new();
    let graph = sandbox.json("graph --seed 3 --difficulty 2 --ticks 60");
    let (nodes, path) = (
        graph["nodes"].as_array().unwrap(),
        graph["path"].as_array().unwrap(),
    );
    assert!(path.len() > 3);
    for step in path {
        let is_its_end = |node: &serde_json::Value| {
            ["column", "row"]
                .iter()
                .all(|key| node[key] == step["to"][key])
        };
        assert!(nodes.iter().any(is_its_end), "{step}");
    }
    let text = sandbox.text("graph --seed 3 --difficulty 2 --ticks 60 --links");
    assert!(text.matches('*').count() > 3 && text.contains(" -> "));
    sandbox.refuses("graph RunRightSafe", &["no planning leaf"]);
}
