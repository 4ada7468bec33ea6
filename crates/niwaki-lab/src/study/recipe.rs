//! Everything that decides a run, as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use niwaki_search::Settings;
use niwaki_support::{SettingsError, words};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::store::SavedRun;

/// Everything that decides a run, as text. It refers to no file outside itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Recipe {
    /// The text of a settings file.
    pub settings: String,
    pub grammar: Arc<str>,
    /// The other texts that it needs, such as trees to start from, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, Arc<str>>,
}

impl Recipe {
    /// The settings that are not the task's.
    pub(super) fn method(&self) -> Result<Settings, SettingsError> {
        let mut table = self.table();
        table.retain(|key, _| Settings::KEYS.contains(&key));
        let settings = Settings::from_toml(&table.to_string())?;
        match self.settings.parse::<Table>() {
            Ok(_) => settings.validate().map(|()| settings),
            Err(error) => Err(SettingsError::new(error.message())),
        }
    }

    pub(super) fn with_seed(&self, seed: u64) -> Self {
        let mut table = self.table();
        table.insert("seed".to_owned(), Value::Integer(seed as i64));
        Self {
            settings: table.to_string(),
            ..self.clone()
        }
    }

    /// The first way, other than its budget, in which this differs from what a run was made with.
    pub(super) fn change_from_run(&self, run: &SavedRun) -> Option<String> {
        self.change_from(&Self {
            settings: run.checkpoint.settings.clone(),
            grammar: run.checkpoint.grammar.as_str().into(),
            inputs: self.inputs.clone(),
        })
    }

    /// The first way, other than its budget, in which this differs from an earlier recipe.
    pub(super) fn change_from(&self, old: &Self) -> Option<String> {
        let show = |value: Option<&Value>| value.map_or("unset".to_owned(), Value::to_string);
        // A setting that was added since has its default.
        let [before, now] = [old, self].map(|recipe| {
            let mut table = Table::try_from(Settings::default()).unwrap_or_default();
            table.extend(recipe.table());
            table
        });
        let mut keys = now.keys().chain(before.keys());
        if let Some(key) = keys.find(|&key| key != "evaluations" && before.get(key) != now.get(key))
        {
            let (before, now) = (show(before.get(key)), show(now.get(key)));
            return Some(format!("`{key}` {before}, not {now}"));
        }
        if !words(&self.grammar).eq(words(&old.grammar)) {
            return Some("another grammar".to_owned());
        }
        (!self.input_texts().eq(old.input_texts())).then(|| "other input files".to_owned())
    }

    /// Earlier releases stored a file's byte-order mark with its text.
    fn input_texts(&self) -> impl Iterator<Item = (&String, &str)> {
        (self.inputs.iter()).map(|(name, text)| (name, niwaki_bt::without_byte_order_mark(text)))
    }

    fn table(&self) -> Table {
        self.settings.parse().unwrap_or_default()
    }
}
