//! Users' own levels.

use crate::Desk;

const MEADOW: &str = "\
------------------------
------Q-----------------
------------------------
-M---ooo-----g--------F-
XXXXXXXXXXXXXXXX--XXXXXX
";

#[test]
fn a_generated_level_plays_the_same_from_its_file() {
    let desk = Desk::new();
    let level = "--seed 5 --difficulty 1 --no-enemies";
    desk.text(&format!("level {level} --out five.txt"));
    assert_eq!(
        desk.text("level --level-file five.txt"),
        desk.read("five.txt")
    );
    let from_file = desk.json("play DefaultGoRight --level-file five.txt");
    assert_eq!(
        from_file,
        desk.json(&format!("play DefaultGoRight {level}"))
    );
    desk.refuses("level --out five.txt", &["five.txt", "exists"]);
}

#[test]
fn eval_plays_each_file_once() {
    let desk = Desk::new();
    desk.write("a.txt", MEADOW);
    desk.write("b.txt", MEADOW.replace('g', "-"));
    let score = |file| {
        desk.json(&format!("play DefaultGoRight --level-file {file}"))["score"]
            .as_f64()
            .unwrap()
    };
    let both = desk.json("eval DefaultGoRight --level-file a.txt b.txt");
    assert_eq!(both["mean_score"], score("a.txt") + score("b.txt"));
    assert_eq!((&both["levels"], &both["wins"]), (&2.into(), &2.into()));
    desk.refuses(
        "eval DefaultGoRight --seeds 1 --level-file a.txt",
        &["--seeds"],
    );
}

#[test]
fn a_run_keeps_its_levels() {
    let desk = Desk::new();
    desk.write("a.txt", MEADOW.replace('\n', " \r\n"));
    let run = "evolve --out run --schedule single --population 10 --evaluations 20";
    let result = desk.json(&format!("{run} --level-file a.txt"));
    let played = desk.json("play run/best.bt --level-file a.txt");
    assert_eq!(result["training_score"], played["score"]);
    std::fs::remove_file(desk.path("a.txt")).unwrap();
    assert_eq!(desk.json("resume run --evaluations 40")["generations"], 4);
}

#[test]
fn an_unknown_character_is_named_with_its_place() {
    let desk = Desk::new();
    desk.write("a.txt", MEADOW.replace('g', "z"));
    for command in [
        "level",
        "play RunRight",
        "eval RunRight",
        "evolve --out run",
    ] {
        desk.refuses(
            &format!("{command} --level-file a.txt"),
            &["a.txt:4:14", "'z'"],
        );
    }
    assert!(!desk.path("run").exists());
}

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn every_reference_level_plays_also_cut_to_14_rows() {
    let folder = std::path::PathBuf::from(std::env::var_os("NIWAKI_REFERENCE").unwrap());
    let (desk, mut played) = (Desk::new(), 0);
    for file in std::fs::read_dir(folder.join("text-levels")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for cut in [0, 2] {
            desk.write(
                "level.txt",
                text.lines().skip(cut).collect::<Vec<_>>().join("\n"),
            );
            let result = desk.json("play DefaultGoRight --level-file level.txt");
            assert!(result["cells"].as_i64().unwrap() > 15, "{result}");
            played += 1;
        }
    }
    assert_eq!(played, 10);
}
