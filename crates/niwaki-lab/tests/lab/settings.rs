use niwaki_lab::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Game {
    controller: Option<String>,
    lives: Option<i64>,
}

fn read(text: &str) -> Result<(Settings, Game), SettingsError> {
    Settings::from_toml_with(text, &["controller", "lives"])
}

#[test]
fn every_key_survives_a_round_trip() {
    let mut settings = Settings::default();
    (settings.min_depth, settings.max_depth, settings.first_seed) = (Some(4), Some(9), -3);
    (settings.aim, settings.seeds_by_run) = ("won=0.3,Wait<0.1".to_owned(), true);
    (settings.memory, settings.without) = (false, "critic,dense".to_owned());
    let game = Game {
        controller: Some("a \"b\"\n".to_owned()),
        lives: None,
    };
    let text = settings.to_toml_with(&game).unwrap();
    assert_eq!(read(&text).unwrap(), (settings.clone(), game));

    let alone = settings.to_toml_with(&()).unwrap();
    let keys: Vec<_> = alone
        .lines()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert_eq!(keys, Settings::KEYS);
}

#[test]
fn files_are_read_as_people_save_them() {
    assert_eq!(Settings::from_toml("").unwrap(), Settings::default());
    let (settings, game) =
        read("\u{feff}# mine\r\n\r\nschedule = 'CHANGE5'  \r\ncrossover = 1\r\nlives=3").unwrap();
    assert_eq!(
        (settings.schedule, settings.crossover, game.lives),
        (Schedule::Change5, 1.0, Some(3))
    );
    assert_eq!("Run5".parse(), Ok(Schedule::Five));
}

#[test]
fn faults_name_their_line_and_cause() {
    for (line, cause) in [
        (
            "populaton = 5",
            "unknown setting `populaton`; did you mean `population`?",
        ),
        ("First-Seed = 5", "did you mean `first_seed`?"),
        ("controler = 'x'", "did you mean `controller`?"),
        ("[game]", "the settings are schedule, "),
        ("schedule = 'slid'", "did you mean `slide`?"),
        (
            "population = 'many'",
            "`population`: invalid type: string \"many\", expected a whole number",
        ),
        ("population = -5", "expected a whole number, 0 or more"),
        ("lives = 1.5", "`lives`: "),
        (
            "population = 1",
            "`population` must be from 2 to 1000000, not 1",
        ),
        ("population = 99999999999", "`population` must be from"),
        ("evaluations = 0", "`evaluations` must be from 1"),
        ("crossover = 50", "`crossover` must be from 0 to 1, not 50"),
        ("mutations = nan", "not NaN"),
        ("tail = -0.1", "`tail` must be from"),
        ("max_depth = 0", "`max_depth` must be from 1"),
        ("seed = 2", "duplicate key"),
        ("swap = ", ""),
    ] {
        let error = read(&format!("seed = 1\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(
            error.line() == Some(3) && error.message().contains(cause),
            "{line}: {error}"
        );
    }
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    for (text, cause) in [
        ("evaluations = 499", "too few to play a population of 500"),
        ("elitism = 1", "no offspring"),
        ("min_depth = 9\nmax_depth = 8", "above `max_depth`"),
    ] {
        let error = Settings::from_toml(text).unwrap().validate().unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}
