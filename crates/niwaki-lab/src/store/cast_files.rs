//! The files of a cast: one for each tree, and an index.

use niwaki_search::Cast;
use serde_json::Value;

const INDEX: &str = "cast.csv";

/// The name and the text of each.
pub(super) fn contents(cast: &Cast) -> Vec<(String, String)> {
    let mut records = cast.records();
    records
        .iter_mut()
        .for_each(|it| it.retain(|key, _| key != "tree"));
    let Some(first) = records.first() else {
        return Vec::new();
    };
    // A spreadsheet would take a name that begins with a sign for a formula.
    let heading = |key: &String| {
        if key.starts_with(char::is_alphanumeric) {
            key.clone()
        } else {
            format!("'{key}")
        }
    };
    let cell = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Array(cells) => Vec::from_iter(cells.iter().map(Value::to_string)).join(" "),
        Value::Null => String::new(),
        number => number.to_string(),
    };
    let rows = records.iter().map(|it| it.values().map(cell).collect());
    let header = first.keys().map(heading).collect();
    let index = super::contents::csv([header].into_iter().chain(rows));
    let trees = cast
        .characters
        .iter()
        .map(|it| (it.file.clone(), format!("{}\n", it.tree.trim_end())));
    trees
        .filter(|it| is_tree(&it.0))
        .chain([(INDEX.to_owned(), index)])
        .collect()
}

/// A name from a stored run must not lead out of its directory.
fn is_tree(name: &str) -> bool {
    name.starts_with(Cast::FILE_PREFIX) && name.ends_with(".bt") && !name.contains(['/', '\\'])
}
