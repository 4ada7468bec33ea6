//! Named sets of settings.

const PRESETS: [(&str, &str); 2] = [
    ("papers", ""),
    ("best", include_str!("../assets/best.toml")),
];

/// The text of the settings file that a preset stands for: `papers`, which is the defaults, or `best`.
pub fn preset(name: &str) -> Result<&'static str, String> {
    let found = PRESETS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found
        .map(|&(_, text)| text)
        .ok_or_else(|| format!("unknown preset `{name}`; the presets are papers and best"))
}

/// A settings file followed by those lines of `preset` whose keys it does not set. Its own lines
/// keep their numbers.
pub(crate) fn over_preset(text: &str, preset: &str) -> String {
    let own: toml::Table = text
        .trim_start_matches('\u{feff}')
        .parse()
        .unwrap_or_default();
    let is_left_open = |line: &&str| {
        line.split_once(" = ")
            .is_some_and(|(key, _)| !own.contains_key(key))
    };
    preset
        .lines()
        .filter(is_left_open)
        .fold(text.to_owned(), |text, line| text + "\n" + line)
}
