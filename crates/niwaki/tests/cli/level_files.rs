//! Users' own levels.

use crate::Sandbox;

const MEADOW: &str = "\
------------------------
------Q-----------------
------------------------
-M---ooo-----g--------F-
XXXXXXXXXXXXXXXX--XXXXXX
";

#[test]
fn a_generated_level_plays_the_same_from_its_file() {
    let sandbox = Sandbox::new();
    let level = "--seed 5 --difficulty 1 --no-enemies";
    sandbox.text(&format!("level {level} --out five.txt"));
    assert_eq!(
        sandbox.text("level --level-file five.txt"),
        sandbox.read("five.txt")
    );
    let mut from_file = sandbox.json("play DefaultGoRight --level-file five.txt");
    assert!(from_file["difficulty"].is_null() && from_file["type"].is_null());
    (from_file["difficulty"], from_file["type"]) = (1.into(), "overground".into());
    assert_eq!(
        from_file,
        sandbox.json(&format!("play DefaultGoRight {level}"))
    );
    sandbox.refuses("level --out five.txt", &["five.txt", "exists"]);
}

#[test]
fn eval_plays_each_file_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", MEADOW);
    sandbox.write("b.txt", MEADOW.replace('g', "-"));
    let score = |file| {
        sandbox.json(&format!("play DefaultGoRight --level-file {file}"))["score"]
            .as_f64()
            .unwrap()
    };
    let both = sandbox.json("eval DefaultGoRight --level-file a.txt b.txt");
    assert_eq!(both["mean_score"], score("a.txt") + score("b.txt"));
    assert_eq!((&both["levels"], &both["wins"]), (&2.into(), &2.into()));
    sandbox.refuses(
        "eval DefaultGoRight --seeds 1 --level-file a.txt",
        &["--seeds"],
    );
}

#[test]
fn a_run_keeps_its_levels() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", MEADOW.replace('\n', " \r\n"));
    let run = "evolve --out run --schedule single --population 10 --evaluations 20";
    let result = sandbox.json(&format!("{run} --level-file a.txt"));
    let played = sandbox.json("play run/best.bt --level-file a.txt");
    assert_eq!(result["training_score"], played["score"]);
    std::fs::remove_file(sandbox.path("a.txt")).unwrap();
    assert_eq!(
        sandbox.json("resume run --evaluations 40")["generations"],
        4
    );
}

#[test]
fn an_unknown_character_is_named_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", MEADOW.replace('g', "z"));
    for command in [
        "level",
        "play RunRight",
        "eval RunRight",
        "evolve --out run",
    ] {
        sandbox.refuses(
            &format!("{command} --level-file a.txt"),
            &["a.txt:4:14", "'z'"],
        );
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn every_reference_level_plays_also_cut_to_14_rows() {
    let folder = std::path::PathBuf::from(std::env::var_os("NIWAKI_REFERENCE").unwrap());
    let (sandbox, mut played) = (Sandbox::new(), 0);
    for file in std::fs::read_dir(folder.join("text-levels")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for cut in [0, 2] {
            sandbox.write(
                "level.txt",
                text.lines().skip(cut).collect::<Vec<_>>().join("\n"),
            );
            let result = sandbox.json("play DefaultGoRight --level-file level.txt");
            assert!(result["cells"].as_i64().unwrap() > 15, "{result}");
            played += 1;
        }
    }
    assert_eq!(played, 10);
}
