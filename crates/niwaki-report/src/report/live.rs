//! Lets an open page follow a run. A page from a file cannot fetch one, but it can load a script, so that carries the news.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use niwaki_lab::{Error, replace_file};
use serde::Serialize;
use serde_json::json;

/// The name of that script, which `live.js` knows too.
const NEWS: &str = ".news.js";

/// Whether a run is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    /// It is being done.
    Going,
    /// It was interrupted, and can be resumed.
    Stopped,
    /// It has its result.
    Done,
}

/// How a run stands.
#[derive(Clone, Debug, Serialize)]
pub struct Live {
    /// Whether it is under way.
    pub state: RunState,
    /// The share of its budget that is spent.
    pub share: f64,
    /// That and its score, in words.
    pub progress: String,
    /// About how long it will be until the next news.
    #[serde(skip)]
    pub pause: Duration,
}

impl Live {
    pub(super) fn write(&self, folder: &Path, html: &str) -> Result<(), Error> {
        let due = (SystemTime::now() + self.pause)
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let news = json!({ "html": html, "state": self.state, "due": due.as_millis() as u64 });
        replace_file(&folder.join(NEWS), format!("receive({news});\n"))
    }
}
