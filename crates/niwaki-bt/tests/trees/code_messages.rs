//! The messages that Niwaki itself sends to a scripted program, which exported code must repeat.
//!
//! A host's script has five digits for each answer: four for the measures, and the place of its status
//! in [`STATUSES`]. The answer to a reset has 3 or 4 there, and a status that is to be ignored.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use niwaki_bt::{Format, Tree, Vocabulary};
use niwaki_play::{Episode, Player, ProgramGame};
use serde_json::{Value, json};

use crate::code_cases::{Case, DIGITS, SEED};

const STATUSES: [&str; 5] = ["success", "failure", "running", "running", "failure"];
const EPISODES: usize = 2;

/// Gives the answers in turn, and logs each one's status and message. The action `$1` never fails.
const GAME: &str = r#"
cd "$(dirname "$0")" && cat greeting
while read -r message; do
  read -r status fields <&3
  case $status$message in failure'{"action":"'$1'"'*) status=success;; esac
  echo "$status $message" >> log
  echo "{\"status\":\"$status\",$fields"
done 3< answers
"#;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scripted-program")
}

fn start(answers: &str) -> ProgramGame {
    let greeting = json!({
        "protocol": 2,
        "deterministic": false,
        "idle": "Left",
        "measures": {"Angle": [-1, 1], "速度": [-1, 1], "Int": "bool", "constructor": ["Calm", "Wary", "Angry"]},
        "actions": {"Left": {}, "Größe": {"move toward": {"whole": [-2, 2]}, "__proto__": [-1, 1.5]}, "Go": {}},
    });
    fs::create_dir_all(folder()).unwrap();
    let greeting = format!("{greeting}\n");
    for (name, text) in [
        ("game.sh", GAME),
        ("greeting", &greeting),
        ("answers", answers),
        ("log", ""),
    ] {
        fs::write(folder().join(name), text).unwrap();
    }
    ProgramGame::start(
        &format!("sh '{}/game.sh' Left", folder().display()),
        Duration::from_secs(60),
    )
    .unwrap()
}

pub fn vocabulary() -> Vocabulary {
    start("").interface().vocabulary().clone()
}

fn answer(digits: &[u8], is_last: bool) -> String {
    let digit = |place: usize| usize::from(digits[place] - b'0');
    let centred = |place| digit(place) as f64 - 4.0;
    let mood = ["Calm", "Wary", "Angry"][digit(3) % 3];
    let measures = json!({"Angle": centred(0) / 4.0, "速度": centred(1) / 8.0, "Int": digit(2) % 2, "constructor": mood});
    let fields = json!({"measures": measures, "reward": 0, "done": is_last}).to_string();
    format!("{} {}\n", STATUSES[digit(4) % 3], &fields[1..])
}

/// Has Niwaki play the tree on answers that follow from `digits`.
pub fn case(tree: Tree, digits: &str, vocabulary: &Vocabulary) -> Case {
    let digits: Vec<_> = digits.as_bytes().chunks(DIGITS).collect();
    let is_last = |index: usize| (index + 1).is_multiple_of(digits.len() / EPISODES);
    let answers = digits
        .iter()
        .enumerate()
        .map(|(index, it)| answer(it, is_last(index)));
    let game = start(&answers.collect::<String>());
    let player = Player::new(tree.clone(), game.interface().vocabulary()).unwrap();
    let episodes = [Episode {
        seed: SEED,
        case: 0,
    }; EPISODES];
    game.evaluator(1)
        .unwrap()
        .play(&[&player], &episodes)
        .unwrap();

    let log = fs::read_to_string(folder().join("log")).unwrap();
    let log: Vec<(&str, Value)> = log
        .lines()
        .map(|line| line.split_once(' ').unwrap())
        .map(|(status, message)| (status, serde_json::from_str(message).unwrap()))
        .collect();
    assert_eq!(log.len(), digits.len());
    let has_hook = tree
        .export(Format::Python, vocabulary)
        .contains("def on_halt");
    let (mut script, mut expected) = (String::new(), Vec::new());
    for index in (0..log.len()).filter(|&it| !is_last(it)) {
        let ((status, last), (_, next)) = (&log[index], &log[index + 1]);
        let code = match last.get("reset") {
            Some(_) => 3 + usize::from(*status == "failure"),
            None => STATUSES.iter().position(|it| it == status).unwrap(),
        };
        script += &format!("{}{code}", str::from_utf8(&digits[index][..4]).unwrap());
        if has_hook && code == 2 && next.get("resumed").is_none() {
            expected.push(json!({"heard": last["action"]}).to_string());
        }
        expected.push(next.to_string());
    }
    Case {
        tree,
        script,
        vocabulary: vocabulary.clone(),
        expected,
    }
}

/// Whether a host has printed the message that Niwaki sent. A whole number must be an integer, and
/// any other number may be.
pub fn is_same(printed: &Value, sent: &Value) -> bool {
    match (printed, sent) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(key, it)| is_same(&printed[key], it))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        _ if sent.is_f64() => printed.as_f64() == sent.as_f64(),
        _ => printed == sent,
    }
}
