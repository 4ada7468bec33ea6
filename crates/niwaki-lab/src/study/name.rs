//! The names of systems, which are also the names of their directories.

use std::path::Path;

use toml::de::DeValue;

use super::layout::{LOCK, MANIFEST};

const MAX_NAME: usize = 200;

/// What a listed value adds to a name: `slide`, `population-100`, `no-enemies`.
pub(super) fn label(key: &str, value: &DeValue) -> String {
    let label = match value {
        DeValue::Boolean(true) => key.to_owned(),
        DeValue::Boolean(false) => format!("no-{key}"),
        DeValue::Integer(number) => format!("{key}-{number}"),
        DeValue::Float(number) => format!("{key}-{number}"),
        DeValue::String(text) => {
            let text = text.trim().trim_start_matches(['.', '/', '\\']);
            let text = text
                .trim_start_matches("gym:")
                .trim_start_matches("envpool:");
            if let Some((file, name)) = text.rsplit_once(".py:") {
                format!("{file}-{name}")
            } else if text.starts_with(char::is_alphabetic) {
                Path::new(text).with_extension("").display().to_string()
            } else {
                format!("{key}-{text}")
            }
        }
        DeValue::Array(items) if items.is_empty() => format!("no-{key}"),
        DeValue::Array(items) => {
            let labels = items.iter().map(|item| label(key, item.get_ref()));
            labels.collect::<Vec<_>>().join("+")
        }
        _ => key.to_owned(),
    };
    let label = label.to_lowercase().replace(' ', "");
    label.replace(|c| !is_allowed(c), "_")
}

/// Checks that a name makes a directory of its own on any system.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME {
        return Err(format!("a system's name has at most {MAX_NAME} bytes"));
    }
    if !name.starts_with(char::is_alphanumeric)
        || name.ends_with(['.', ' '])
        || !name.chars().all(is_allowed)
    {
        return Err(format!(
            "`{name}` cannot name a system's directory; start with a letter or digit, \
             and use only those, spaces and `-_.+=,()`"
        ));
    }
    let taken = [MANIFEST, LOCK, "report"];
    if taken.contains(&name.to_lowercase().as_str()) {
        return Err(format!("the study itself uses the name `{name}`"));
    }
    Ok(())
}

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || " -_.+=,()".contains(c)
}
