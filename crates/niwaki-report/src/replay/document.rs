//! Puts the page together around a stage.

use serde::Serialize;

/// A page that needs no other file.
///
/// `markup` has the stage's styles, and a template for each slot of `page.html` that it fills.
/// `script` defines `stage` for `tree.js` and `controls.js`, and reads `replay` and `assets` under those names.
/// `replay` has the fields of a [`Timeline`](super::timeline::Timeline).
pub(super) fn document(
    markup: &str,
    script: &str,
    replay: &impl Serialize,
    assets: &impl Serialize,
) -> String {
    let data = serde_json::to_string(&(replay, assets)).expect("a recording is plain data");
    // With no `<` in it, no text can end the element that holds the data.
    format!(
        "{}{markup}<script id=\"data\" type=\"application/json\">{}</script>\n<script>\n{}{script}{}{}</script>\n",
        include_str!("page.html"),
        data.replace('<', "\\u003c"),
        include_str!("prelude.js"),
        include_str!("tree.js"),
        include_str!("controls.js"),
    )
}
