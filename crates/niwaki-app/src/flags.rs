//! A flag for each declared setting.

use clap::{Arg, ArgAction, ArgMatches, Command};
use niwaki_lab::{Kind, Setting};
use toml::{Table, Value};

/// The flag of a setting. Its id is the setting's key.
pub fn flag(setting: &Setting) -> Arg {
    let default = match &setting.default {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Float(number)) => number.to_string(),
        Some(value) => value.to_string(),
        None => String::new(),
    };
    let help = match default.as_str() {
        "" => setting.help.to_owned(),
        _ => format!("{} [default: {default}]", setting.help),
    };
    let declared = setting.clone();
    let flag = Arg::new(setting.key)
        .long(setting.key.replace('_', "-"))
        // A Python task's own limit has the key `max_steps` in a run's settings.
        .visible_alias((setting.key == "max_episode_steps").then_some("max-steps"))
        .help(help)
        .value_parser(move |word: &str| declared.parse(word));
    match setting.kind {
        Kind::Number(word) => flag.value_name(word).allow_negative_numbers(true),
        Kind::Text(word) => flag.value_name(word).allow_hyphen_values(true),
        Kind::List(word) => flag.value_name(word).action(ArgAction::Append),
        Kind::Switch => (flag.value_name("BOOL").num_args(0..=1)).default_missing_value("true"),
        Kind::Files => (flag.value_name("FILE").num_args(1..)).action(ArgAction::Append),
        Kind::Trees => (flag.value_name("TREE").num_args(1..)).action(ArgAction::Append),
        Kind::Game => flag.value_name("GAME"),
        _ => flag.value_name("FILE"),
    }
}

fn off(setting: &Setting) -> String {
    format!("no-{}", setting.key.replace('_', "-"))
}

/// Adds the flags of `settings` under a heading. A switch also gets `--no-KEY`.
pub(crate) fn add(command: Command, heading: &'static str, settings: &[Setting]) -> Command {
    let flags = settings.iter().flat_map(|setting| {
        let negation = (setting.kind == Kind::Switch).then(|| {
            Arg::new(off(setting))
                .long(off(setting))
                .help("The same with false")
                .action(ArgAction::SetTrue)
                .overrides_with(setting.key)
                .hide(setting.default != Some(true.into()))
        });
        [flag(setting)].into_iter().chain(negation)
    });
    command.args(flags.map(|flag| flag.help_heading(heading)))
}

/// The values of those of `settings` that were given as flags.
pub(crate) fn given(matches: &ArgMatches, settings: &[Setting]) -> Table {
    let value = |setting: &Setting| {
        if let Ok(Some(true)) = matches.try_get_one(&off(setting)) {
            return Some(false.into());
        }
        let mut values = matches.try_get_many::<Value>(setting.key).ok()??.cloned();
        match setting.kind {
            Kind::Files | Kind::Trees => Some(Value::Array(values.collect())),
            Kind::List(_) => Some(
                Vec::from_iter(values.filter_map(|it| it.as_str().map(str::to_owned)))
                    .join(",")
                    .into(),
            ),
            _ => values.next(),
        }
    };
    let entry = |setting: &Setting| Some((setting.key.to_owned(), value(setting)?));
    settings.iter().filter_map(entry).collect()
}
