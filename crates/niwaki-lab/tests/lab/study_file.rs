use std::path::Path;
use std::sync::Arc;

use niwaki_bt::Vocabulary;
use niwaki_lab::*;
use niwaki_play::Evaluator;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::toy::{GRAMMAR, Toy, toy};

settings! {
    #[derive(Serialize, Deserialize)]
    #[serde(default)]
    struct Keys {
        /// Whether it is windy.
        wind: bool = false, Switch;
        /// Where the walker is.
        map: String = String::new(), Text("NAME");
    }
}

/// The toy with a grammar, and with settings of its own.
struct Outdoors(Toy, String);

impl Game for Outdoors {
    fn name(&self) -> String {
        self.0.name()
    }

    fn vocabulary(&self) -> &Vocabulary {
        Game::vocabulary(&self.0)
    }

    fn evaluator(&self, _: &Table, _: &Inputs) -> Result<Evaluator, Error> {
        Ok(self.0.open())
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.1.clone())
    }

    fn settings(&self) -> Vec<Setting> {
        Keys::declared()
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        let keys: Keys = Layers::of(own).get(Keys::KEYS)?;
        match keys.map.as_str() {
            "lost" => Err(SettingsError::of("map", "there is no such map")),
            _ => Ok(Table::try_from(keys).unwrap()),
        }
    }
}

pub fn outdoors(grammar: &str) -> Result<Arc<dyn Game>, Error> {
    Ok(Arc::new(Outdoors(toy(1), grammar.to_owned())))
}

pub fn parse_with(text: &str, grammar: &str) -> Result<Study, SettingsError> {
    Study::parse(text, Path::new(""), &Table::new(), &|_| outdoors(grammar))
}

fn parse(text: &str) -> Result<Study, SettingsError> {
    parse_with(text, GRAMMAR)
}

fn jobs(text: &str) -> Vec<String> {
    let study = parse(text).unwrap();
    study.jobs().map(|job| job.name().to_owned()).collect()
}

#[test]
fn lists_are_crossed_and_run_seed_by_seed() {
    let text = "schedule = ['Slide', 'five']\nwind = [true, false]\nseed = 7\nruns = 2";
    let systems = ["slide-wind", "slide-no-wind", "five-wind", "five-no-wind"];
    let expected = [7, 8].map(|seed| systems.map(|name| format!("{name}/seed-{seed}")));
    assert_eq!(jobs(text), expected.concat());

    let last = parse(text).unwrap().jobs().last().unwrap();
    let (settings, keys): (_, Keys) =
        Settings::from_toml_with(last.settings(), &["wind", "map"]).unwrap();
    assert_eq!(
        (settings.schedule, settings.seed, keys.wind),
        (Schedule::Five, 8, false)
    );
}

#[test]
fn a_system_table_replaces_what_it_names_and_is_crossed_with_the_rest() {
    let text = "population = [10, 20]\n[[system]]\nname = 'a'\n\
                [[system]]\nname = 'b'\npopulation = 30\nruns = 2";
    let expected = [
        "a-population-10/seed-1",
        "a-population-20/seed-1",
        "b/seed-1",
        "b/seed-2",
    ];
    assert_eq!(jobs(text), expected);
    assert_eq!(parse(text).unwrap().systems()[2].settings().population, 30);
}

#[test]
fn names_stay_inside_the_directory() {
    assert_eq!(jobs("runs = 1"), ["default/seed-1"]);
    assert_eq!(
        jobs("map = ['../maps/Hill.txt', '0-8']"),
        ["maps_hill/seed-1", "map-0-8/seed-1"]
    );
}

#[test]
fn faults_have_their_line_and_cause() {
    for (text, line, cause) in [
        ("\nrun = 3", 2, "did you mean `runs`"),
        ("[[system]]\nname = 'a'\nwinds = true", 3, "mean `wind`"),
        ("schedule = [\n'five',\n'slid',\n]", 3, "mean `slide`"),
        ("map = '''\n\nx'''\ntail = [1,\n 11]", 5, "from 0 to 10"),
        ("population = [10, 900]\nevaluations = 500", 2, "-900`"),
        ("\nmap = ['hill',\n'lost']", 3, "no such map"),
        ("\nruns = 0", 2, "from 1 to"),
        ("runs = [1, 2]", 1, "one whole number"),
        ("seed = [1, 2]", 1, "runs = N"),
        ("seed = 9223372036854775807\nruns = 2", 1, "too large"),
        ("tail = []", 1, "empty"),
        ("tail.x = 1", 1, "not a table"),
        ("\nschedule = ['five', 'five']", 2, "two systems"),
        ("\nschedule = ['single', 'Run1']", 2, "the same runs"),
        ("[[system]]\nname='a'\n[[system]]\nname='A'", 4, "two sys"),
        ("\n[[system]]\ntail = 1", 2, "no `name`"),
        ("[[system]]\nname = '../a'", 2, "cannot name"),
        ("[[system]]\nname = 'manifest.toml'", 2, "itself uses"),
        ("[system]\nname = 'a'", 1, "`[[system]]`"),
        ("# nothing", 1, "no settings"),
        ("title = 3", 1, "in quotes"),
        (
            "tail = [1, 2]\n[compare]\ntail-1 = 'tale-2'",
            3,
            "mean `tail-2`",
        ),
        (
            "tail = [1, 2]\n[compare]\ntail-1 = ['Tail-1']",
            3,
            "with itself",
        ),
        (
            "tail = [1, 2]\n[compare]\ntail-1 = 'tail-2'\ntail-2 = 'tail-1'",
            4,
            "twice",
        ),
        ("tail = [1, 2]\n[compare]\ntail-1 = []", 3, "rivals"),
        ("tail = [1, 2]\n[compare]", 2, "rivals"),
        ("[compare]\nruns = 3", 2, "settings go above"),
        ("\ncompare = ['a', 'b']", 2, "below a `[compare]` line"),
        (
            "[[system]]\nname = 'a'\ncompare = 'b'",
            3,
            "below a `[compare]` line",
        ),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.message().contains(cause), "{text}: {error}");
        assert_eq!(error.line(), Some(line), "{text}: {error}");
    }
}

#[test]
fn a_study_that_is_too_large_is_refused_before_it_is_spelt_out() {
    let list: Vec<_> = (1..=9000).collect();
    let keys = [
        "evaluations",
        "population",
        "first_seed",
        "min_depth",
        "tail",
    ];
    let text = keys.map(|key| format!("{key} = {list:?}\n")).concat();
    assert!(parse(&text).unwrap_err().message().contains("1000 systems"));
    let error = parse("wind = [true, false]\nruns = 50001").unwrap_err();
    assert!(error.message().contains("has 100002"), "{error}");
}

#[test]
fn a_file_from_windows_is_the_same_study() {
    let text = "runs = 2\nschedule = [\n  'five', # fixed\n  'slide',\n]\n";
    let windows = format!("\u{feff}{}", text.replace('\n', " \r\n"));
    assert!(
        parse(text)
            .unwrap()
            .jobs()
            .eq(parse(&windows).unwrap().jobs())
    );
}
