//! The authors' published files work unchanged.

use std::path::Path;

use crate::Sandbox;

fn desk_with(name: &str) -> Sandbox {
    let folder = std::env::var_os("NIWAKI_REFERENCE").expect("NIWAKI_REFERENCE is not set");
    let file = Path::new(&folder).join("published").join(name);
    let sandbox = Sandbox::new();
    sandbox.write(
        name.rsplit('/').next().unwrap(),
        std::fs::read(file).unwrap(),
    );
    sandbox
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_grammars_evolve_trees() {
    for name in ["noAstar-01.bnf", "astar-01.bnf", "astar-02.bnf"] {
        let sandbox = desk_with(name);
        sandbox.text(&format!(
            "evolve --out run --grammar {name} --population 20 --evaluations 200"
        ));
        assert!(sandbox.json("show run/best.bt")["blocks"].as_u64().unwrap() >= 2);
    }
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_planning_trees_play() {
    let champions = (1..=8).map(|n| format!("planning-slide-{n}.xml"));
    for name in champions.chain(["path-follower.xml".to_owned()]) {
        let result = desk_with(&name).json(&format!("eval {name} --seeds 1-3"));
        assert!(result["wins"].as_u64().unwrap() > 0, "{name}");
    }
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_reactive_champion_plays_the_same_in_both_formats() {
    let sandbox = desk_with("reactive-best.xml");
    sandbox.write("best.bt", sandbox.text("show reactive-best.xml"));
    let result = sandbox.json("eval reactive-best.xml");
    assert!(result["wins"].as_u64().unwrap() > 0);
    assert_eq!(sandbox.json("eval best.bt"), result);
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_sub_tree_folds_to_its_name() {
    let sandbox = desk_with("run-right-safe-lookup.xml");
    assert_eq!(
        sandbox.text("show run-right-safe-lookup.xml"),
        "RunRightSafe\n"
    );
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_original_controller_scores_as_the_authors_system_did() {
    let table = desk_with("original-agent/scores.tsv").read("scores.tsv");
    let mut errors = Vec::new();
    for row in table.lines().skip(1) {
        let [name, seeds, score] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let ours = desk_with(&format!("original-agent/{name}")).json(&format!(
            "eval {name} --controller original --seeds {seeds}"
        ));
        let theirs: f64 = score.parse().unwrap();
        let error = (ours["mean_score"].as_f64().unwrap() - theirs).abs();
        assert!(
            name.starts_with("random") || error <= 0.05 * theirs,
            "{name}: {error}"
        );
        errors.push(error);
    }
    assert!(errors.len() >= 45 && errors.iter().sum::<f64>() <= 300.0 * errors.len() as f64);
}
