//! Scores and metrics are those that the game gave.

use serde_json::json;

use crate::Sandbox;

const EVOLVE: &str = "evolve GAME --threads 1 --total-steps 4000 --out run";
const RESUME: &str = "resume run GAME --threads 1";

/// The cell of `generations.csv` in the last row.
fn last(sandbox: &Sandbox, column: &str) -> String {
    let table = sandbox.read("run/generations.csv");
    let (header, row) = table.lines().next().zip(table.lines().last()).unwrap();
    let cells = header.split(',').zip(row.split(','));
    let cells: Vec<_> = cells.filter(|it| it.0 == column).collect();
    assert_eq!(cells.len(), 1, "{header}");
    cells[0].1.to_owned()
}

#[test]
fn a_rebalanced_game_is_refused_and_rescoring_leaves_no_old_score() {
    for search in ["memetic", "map-elites --traits Go"] {
        for limit in ["", " --total-steps 5000"] {
            let sandbox = Sandbox::new();
            sandbox.write_game("100", ["a", "b"]);
            sandbox.text(&format!("{EVOLVE} --search {search}"));
            let before = sandbox.read("run/checkpoint.json");
            // One seed alone would not show this change.
            sandbox.write_game("seed == 1 ? 100 : 1", ["a", "b"]);
            let resume = format!("{RESUME}{limit}");
            sandbox.refuses(&resume, &["scores differently", "--rescore"]);
            assert_eq!(sandbox.read("run/checkpoint.json"), before);

            let renewed = sandbox.json(&format!("{resume} --rescore"));
            assert_eq!(renewed["test_score"], 2.0);
            assert_eq!(renewed["training_score"], 2.0);
            assert_eq!(last(&sandbox, "test_score"), "2");
            let listed = ["ladder", "cast"].map(|it| renewed[it].as_array().unwrap().clone());
            let scores = listed.iter().flatten().map(|it| it["score"].as_f64());
            assert_eq!(scores.flatten().reduce(f64::max), Some(2.0), "{renewed}");
            assert_eq!(sandbox.json(RESUME), renewed);
        }
    }
}

#[test]
fn in_a_noisy_game_a_tree_has_one_test_score() {
    let sandbox = Sandbox::new();
    let noise = "(state = (${state:-$$} * 75 + 74) % 65537) % 100";
    sandbox.write_game(noise, ["a", "b"]);
    let first = sandbox.json(EVOLVE);
    assert_eq!(first["deterministic"], false);
    let score = first["test_score"].as_f64().unwrap();
    let saved = niwaki_lab::SavedRun::open(sandbox.path("run")).unwrap();
    assert_eq!(saved.pruned_test_score(), Some(score));
    assert_eq!(last(&sandbox, "test_score"), score.to_string());
    let again = sandbox.json(RESUME);
    for key in ["test_score", "pruned_test_score"] {
        assert_eq!((&first[key], &again[key]), (&json!(score), &json!(score)));
    }
    sandbox.write_game(&format!("1000 + {noise}"), ["a", "b"]);
    sandbox.refuses(RESUME, &["scores differently"]);
}

#[test]
fn the_metrics_of_an_episode_that_is_cut_short_are_unknown() {
    let sandbox = Sandbox::new();
    sandbox.write_game("1", ["a", "b"]);
    sandbox.write("stalls", "");
    sandbox.write("wait.bt", "Wait");
    let some = sandbox.json("eval wait.bt GAME --max-steps 5 --seeds 1-3");
    assert_eq!((&some["b"], &some["unknown"]["b"]), (&json!(5), &json!(2)));
    let none = sandbox.json("eval wait.bt GAME --max-steps 1");
    assert_eq!(none.get("b"), Some(&json!(null)));

    let run = sandbox.json(&format!("{EVOLVE} --max-steps 1 --aim b<1"));
    assert_eq!(run["aims"][0]["value"], json!(null));
    assert_eq!(run["aims"][0]["reached"], false);
    assert_eq!(last(&sandbox, "test_b"), "");
    sandbox.text("report run");
    assert!(!sandbox.read("run/report/index.html").contains("NaN"));

    let search = "evolve GAME --threads 1 --total-steps 4000 --search map-elites --traits b";
    let blind = sandbox.json(&format!("{search} --max-steps 1 --out blind"));
    assert_eq!(blind["cast"], json!([]));
    let cast = sandbox.json(&format!("{search} --max-steps 5 --out cast"));
    assert_eq!(cast["axes"][0]["low"], 5.0);
}

#[test]
fn a_metric_never_takes_the_place_of_another_column_or_key() {
    let sandbox = Sandbox::new();
    sandbox.write_game("1", ["score", "episodes"]);
    sandbox.text(EVOLVE);
    assert_eq!(last(&sandbox, "test_score"), "2");
    assert_eq!(last(&sandbox, "test_metric_score"), "777");
    let eval = sandbox.json("eval run/pruned.bt GAME --seeds 1-3");
    assert_eq!(eval["episodes"], 3);
    assert_eq!(eval["metric_episodes"], 15);

    sandbox.write_game("1", ["a_error", "a"]);
    let search = "--search map-elites --traits a_error,a";
    let run = sandbox.json(&format!("{EVOLVE}2 {search}"));
    assert_eq!(run["cast"][0]["a_error"], 777.0);
    assert_eq!(run["cast"][0]["trait_a"], 5.0);
}
