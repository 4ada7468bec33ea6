//! Why levels are lost, and a fitness that rewards wins.

use crate::Sandbox;

#[test]
fn losses_agree_with_eval_and_play_and_their_commands_run() {
    let (sandbox, flags) = (Sandbox::new(), "--seeds 1-3 --length 150 --time-limit 28");
    let found = sandbox.json(&format!("losses Hopper {flags}"));
    let (losses, totals) = (found["losses"].as_array().unwrap(), &found["totals"]);
    let wins = &sandbox.json(&format!("eval Hopper {flags}"))["wins"];
    assert_eq!(
        (&found["levels"], wins),
        (&30.into(), &(30 - losses.len()).into())
    );
    for cause in ["killed", "fell", "stuck", "clock"] {
        assert_eq!(
            totals[cause],
            losses.iter().filter(|it| it["cause"] == cause).count()
        );
    }
    assert!(totals["killed"] != 0 && totals["clock"] != 0, "{totals}");
    for loss in losses {
        let watch = loss["watch"]
            .as_str()
            .unwrap()
            .strip_prefix("niwaki ")
            .unwrap();
        let play = watch.replace("watch", "play");
        let played = sandbox.json(play.split_once(" --from").unwrap().0);
        for key in ["cause", "killer", "difficulty", "type"] {
            assert_eq!(played[key], loss[key], "{watch}");
        }
        assert!((1..=6).contains(&loss["block"].as_u64().unwrap()));
    }
    let watch = losses[0]["watch"].as_str().unwrap();
    assert!(
        sandbox
            .text(&watch["niwaki ".len()..])
            .contains("saved in replay.html")
    );
    assert!(
        sandbox
            .text(&format!("losses Hopper {flags}"))
            .contains(watch)
    );
}

#[test]
fn each_cause_is_told_with_its_place_and_block() {
    let sandbox = Sandbox::new();
    sandbox.write("t.bt", "selector { sequence { Failure NOP } WalkRight }");
    for (name, row, floor) in [
        ("pit", "M------------------F", "XXXXXXX------XXXXXXX"),
        ("wall", "M--------#---------F", "XXXXXXXXXXXXXXXXXXXX"),
        ("it's", "M----y-y-y-y-y-y-y#F", "XXXXXXXXXXXXXXXXXXXX"),
    ] {
        sandbox.write(
            name,
            format!("{}{row}\n{floor}", "--------------------\n".repeat(13)),
        );
    }
    let text = sandbox.text("losses t.bt --level-file pit wall it's");
    for part in [
        "pit: fell at column",
        "wall: stuck at column 8, row 13",
        "block 2 acted",
        "--level-file \"it's\"",
        "3 of 3 levels",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert!(
        sandbox
            .text("play t.bt --level-file it's --mode small")
            .contains("killed by a spiky")
    );
}

#[test]
fn a_win_bonus_counts_in_training_and_not_in_tests() {
    let sandbox = Sandbox::new();
    sandbox.write("g.bnf", "<tree> ::= DefaultGoRight");
    let run = |bonus: u32| {
        sandbox.json(&format!(
            "evolve --out run{bonus} --grammar g.bnf --schedule single --population 2 --evaluations 2 \
             --length 80 --test-seeds 5-6 --win-bonus {bonus}"
        ))
    };
    let wins = sandbox.json("eval DefaultGoRight --seeds 1 --length 80")["wins"]
        .as_f64()
        .unwrap();
    let (plain, keen) = (run(0), run(500));
    let gain = keen["training_score"].as_f64().unwrap() - plain["training_score"].as_f64().unwrap();
    assert!(wins > 0.0 && (gain - 500.0 * wins).abs() < 1e-6, "{gain}");
    assert_eq!(keen["test_score"], plain["test_score"]);
}

#[test]
fn a_power_up_that_cannot_be_had_is_given_up() {
    let played = Sandbox::new().json("play Hopper --seed 666 --difficulty 1 --type underground");
    assert!(played["cells"].as_u64().unwrap() > 130, "{played}");
}
