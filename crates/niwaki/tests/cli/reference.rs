//! The authors' published files work unchanged.

use std::path::Path;

use crate::Desk;

fn desk_with(name: &str) -> Desk {
    let folder = std::env::var_os("NIWAKI_REFERENCE").expect("NIWAKI_REFERENCE is not set");
    let file = Path::new(&folder).join("published").join(name);
    let desk = Desk::new();
    desk.write(name, std::fs::read(file).unwrap());
    desk
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_grammars_evolve_trees() {
    for name in ["noAstar-01.bnf", "astar-01.bnf", "astar-02.bnf"] {
        let desk = desk_with(name);
        desk.text(&format!(
            "evolve --out run --grammar {name} --population 20 --evaluations 200"
        ));
        assert!(desk.json("show run/best.bt")["blocks"].as_u64().unwrap() >= 2);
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
    let desk = desk_with("reactive-best.xml");
    desk.write("best.bt", desk.text("show reactive-best.xml"));
    let result = desk.json("eval reactive-best.xml");
    assert!(result["wins"].as_u64().unwrap() > 0);
    assert_eq!(desk.json("eval best.bt"), result);
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_sub_tree_folds_to_its_name() {
    let desk = desk_with("run-right-safe-lookup.xml");
    assert_eq!(
        desk.text("show run-right-safe-lookup.xml"),
        "RunRightSafe\n"
    );
}
