//! `explain` and `prune`.

use serde_json::Value;

use crate::Sandbox;

const LEVELS: &str = "--seeds 1-2 --difficulties 1 --length 100 --time-limit 20";
const BLOATED: &str = "selector {
    sequence { Failure RunLeft }
    sequence { EnemyAhead sequence { loop 2 { Success } JumpRightShort } }
    sequence { RunRightSafe }
    WalkLeft }";

#[test]
fn explain_accounts_for_every_tick_and_block() {
    let sandbox = Sandbox::new();
    sandbox.write("t.bt", BLOATED);
    sandbox.write("rest.bt", "RunRightSafe");
    let eval = |tree| sandbox.json(&format!("eval {tree} {LEVELS}"));
    let (result, whole) = (
        sandbox.json(&format!("explain t.bt {LEVELS}")),
        eval("t.bt"),
    );
    let blocks = result["blocks"].as_array().unwrap();
    let column = |name: &str| -> Vec<u64> {
        let count = |block: &Value| block[name].as_u64().unwrap();
        blocks.iter().map(count).collect()
    };
    let (tried, fired, ticks) = (column("tried"), column("fired"), column("ticks"));
    // The first tick of each of the four levels has no keys.
    assert_eq!(whole["ticks"], ticks.iter().sum::<u64>() + 4);
    assert_eq!(tried, [tried[0], tried[0], tried[0] - fired[1], 0]);
    assert_eq!((fired[0], fired[2]), (0, tried[2]));
    assert!(fired[1] > 0 && ticks[1] > fired[1] && ticks[1] <= 4 * fired[1]);
    assert_eq!(column("size"), [3, 6, 2, 1]);
    assert_eq!(blocks[0]["score_without"], whole["mean_score"]);
    assert_eq!(blocks[1]["score_without"], eval("rest.bt")["mean_score"]);
}

#[test]
fn explain_takes_a_built_in_tree_block_by_block() {
    let sandbox = Sandbox::new();
    sandbox.write("own.bt", sandbox.text("show RunRightSafe"));
    let explain = |tree| sandbox.json(&format!("explain {tree} {LEVELS}"));
    let built_in = explain("RunRightSafe");
    assert_eq!(built_in["blocks"].as_array().unwrap().len(), 5);
    assert_eq!(built_in, explain("own.bt"));
}

#[test]
fn explain_charges_kills_and_damage_to_the_block_in_control() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.bt",
        "selector { Failure sequence { RunRightSafe Fire } }",
    );
    let result = sandbox.json("explain t.bt --seeds 1 --difficulties 2-4 --time-limit 30");
    for name in ["kills", "damage"] {
        assert_eq!(result["blocks"][0][name], 0);
        assert!(result["blocks"][1][name].as_u64().unwrap() > 0, "{name}");
    }
    sandbox.write("t.bt", "selector { }");
    assert!(
        sandbox
            .text(&format!("explain t.bt {LEVELS}"))
            .contains("idle")
    );
}

#[test]
fn prune_saves_a_smaller_tree_that_scores_as_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("t.bt", BLOATED);
    let result = sandbox.json(&format!("prune t.bt --out p.XML {LEVELS}"));
    let score = |when: &str| result[when]["mean_score"].as_f64().unwrap();
    assert!(score("after") >= score("before"));
    assert_eq!(result["after"]["blocks"], 3);
    assert_eq!(result["never_ran"][0], "sequence { Failure RunLeft }");
    assert!(sandbox.read("p.XML").starts_with('<'));
    assert_eq!(
        sandbox.json(&format!("eval p.XML {LEVELS}"))["mean_score"],
        score("after")
    );

    sandbox.refuses("prune t.bt --out t.bt", &["already exists", "--force"]);
    sandbox.refuses("prune t.bt --out no/p.bt", &["cannot write"]);
    sandbox.refuses("prune t.bt --seeds 660-666", &["666", "test set"]);
    assert_eq!(sandbox.read("t.bt"), BLOATED);
    sandbox.text(&format!("prune t.bt --out t.bt --force {LEVELS}"));
    assert_eq!(result["tree"], sandbox.read("t.bt").trim_end());
}
