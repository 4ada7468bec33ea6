//! Rewrites a settings file, and keeps the user's comments.

use toml::Table;
use toml_edit::{Decor, DocumentMut};

/// The settings of `new`, in the layout of `old` if that has comments.
pub(crate) fn with_comments_of(old: &str, new: &str) -> String {
    let old = niwaki_bt::without_byte_order_mark(old);
    let merged = old.contains('#').then(|| merge(old, new)).flatten();
    merged.unwrap_or_else(|| new.to_owned())
}

fn merge(old: &str, new: &str) -> Option<String> {
    let (before, after) = (old.parse::<Table>().ok()?, new.parse::<Table>().ok()?);
    let (mut document, new): (DocumentMut, DocumentMut) = (old.parse().ok()?, new.parse().ok()?);
    // The comments of a setting that is gone move to the end.
    let mut end = document.trailing().as_str().unwrap_or_default().to_owned();
    for key in before.keys().filter(|&key| !after.contains_key(key)) {
        let (key, item) = document.remove_entry(key)?;
        let behind = item.as_value().map(|it| it.decor()).and_then(Decor::suffix);
        for text in [key.leaf_decor().prefix(), behind].into_iter().flatten() {
            if let Some(comment) = text.as_str().filter(|it| it.contains('#')) {
                end = format!("{}\n{end}", comment.trim());
            }
        }
    }
    document.set_trailing(end);
    for (key, item) in new.iter().filter(|it| before.get(it.0) != after.get(it.0)) {
        let mut item = item.clone();
        let old = document.get(key).and_then(|it| it.as_value());
        if let (Some(old), Some(new)) = (old, item.as_value_mut()) {
            *new.decor_mut() = old.decor().clone();
        }
        document[key] = item;
    }
    Some(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::with_comments_of;

    #[test]
    fn comments_stay_when_settings_change_come_and_go() {
        let old = "\u{feff}# top\r\na = 1 # why\r\n# gone\r\nb = 2 # too\r\nc = 1_000\r\n# end";
        let new = with_comments_of(old, "a = 5\nc = 1000\nd = 7\n");
        let expected = "# top\na = 5 # why\nc = 1_000\nd = 7\n# too\n# gone\n# end";
        assert_eq!(new.replace('\r', ""), expected);
    }
}
