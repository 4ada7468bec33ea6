//! The searches that the `search` setting can name.

use std::sync::{LazyLock, PoisonError, RwLock};

use niwaki_support::{Error, Layers, Setting, SettingsError};
use serde::Deserialize;
use serde_json::Value;
use toml::Table;

use super::Search;
use super::control::RandomRacing;
use super::genetic::{GeneticAlgorithm, RandomSearch};
use super::given::{BestGiven, FirstGiven};
use super::map_elites::MapElites;
use super::memetic::Memetic;
use crate::context::Context;
use crate::individual::Individual;
use crate::settings::Settings;

static SEARCHES: LazyLock<RwLock<Vec<SearchType>>> = LazyLock::new(|| {
    RwLock::new(vec![
        SearchType::of::<GeneticAlgorithm>(),
        SearchType::of::<RandomSearch>(),
        SearchType::of::<Memetic>(),
        SearchType::of::<RandomRacing>(),
        SearchType::of::<MapElites>(),
        SearchType::of::<FirstGiven>(),
        SearchType::of::<BestGiven>(),
    ])
});

/// Lets `search = "NAME"` choose `S`, in this process. A name that is taken keeps its search.
pub fn register_search<S: Search>() {
    let mut searches = SEARCHES.write().unwrap_or_else(PoisonError::into_inner);
    if searches.iter().all(|search| search.name != S::NAME) {
        searches.push(SearchType::of::<S>());
    }
}

/// The settings that registered searches add to the common [`Settings`].
pub fn added_settings() -> Vec<Setting> {
    let mut added: Vec<Setting> = Vec::new();
    for setting in SearchType::all().iter().flat_map(SearchType::own_settings) {
        if added.iter().all(|other| other.key != setting.key) {
            added.push(setting);
        }
    }
    added
}

/// Takes a search's saved state, which is null at first, and whether this is the last generation.
/// Returns its next state and population.
type Step = fn(&Value, bool, &mut Context) -> Result<(Value, Vec<Individual>), Error>;

/// What a [`Search`] declares, as a value.
#[derive(Clone, Copy, Debug)]
pub struct SearchType {
    /// See [`Search::NAME`].
    pub name: &'static str,
    /// See [`Search::FINAL_SHARE`].
    pub final_share: f64,
    /// See [`Search::FOLLOWS_SCHEDULE`].
    pub follows_schedule: bool,
    /// See [`Search::USES_GENOMES`].
    pub uses_genomes: bool,
    /// See [`Search::BREEDS_GENOMES`].
    pub breeds_genomes: bool,
    /// See [`Search::settings`].
    pub settings: fn() -> Vec<Setting>,
    /// See [`Search::check`].
    pub check: fn(&Settings) -> Result<(), SettingsError>,
    /// See [`Search::check_own`].
    pub check_own: fn(&Context) -> Result<(), Error>,
    /// Does one generation.
    pub step: Step,
    /// Takes its saved state, and returns that with renewed scores.
    pub rescore: fn(&Value, &mut Context, &[i64]) -> Result<Value, Error>,
}

impl SearchType {
    fn of<S: Search>() -> Self {
        Self {
            name: S::NAME,
            final_share: S::FINAL_SHARE,
            follows_schedule: S::FOLLOWS_SCHEDULE,
            uses_genomes: S::USES_GENOMES,
            breeds_genomes: S::BREEDS_GENOMES,
            settings: S::settings,
            check: S::check,
            check_own: S::check_own,
            step: step::<S>,
            rescore: rescore::<S>,
        }
    }

    /// Every registered search.
    pub fn all() -> Vec<Self> {
        let searches = SEARCHES.read().unwrap_or_else(PoisonError::into_inner);
        searches.clone()
    }

    /// The one with this name.
    pub fn named(name: &str) -> Result<Self, SettingsError> {
        let all = Self::all();
        let found = all.iter().find(|search| search.name == name);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|search| search.name).collect();
            SettingsError::unknown("search", name, &names).in_key("search")
        })
    }

    /// Whether it chooses and simplifies its result in a last generation of its own.
    pub fn has_final_generation(&self) -> bool {
        self.final_share > 0.0
    }

    /// Those of its settings that are not among the common ones.
    pub fn own_settings(&self) -> Vec<Setting> {
        let mut settings = (self.settings)();
        settings.retain(|setting| !Settings::KEYS.contains(&setting.key));
        settings
    }

    /// The values of those in `layers`, with their defaults. Those of other searches are refused.
    pub fn own_values(&self, layers: &Layers) -> Result<Table, SettingsError> {
        let mut values = Table::new();
        for setting in self.own_settings() {
            (setting.check_limits)(layers)?;
            values.extend(setting.default.map(|it| (setting.key.to_owned(), it)));
            values.extend(layers.table(&[setting.key]));
        }
        let is_foreign = |it: &Setting| layers.has(it.key) && !values.contains_key(it.key);
        match added_settings().into_iter().find(is_foreign) {
            Some(setting) => Err(self.refusal(setting.key)),
            None => Ok(values),
        }
    }

    /// The values that a run has recorded for the own settings of its search.
    pub fn recorded_values(settings: &Settings, recorded: &Table) -> Table {
        let own = Self::named(&settings.search).map_or(Vec::new(), |it| it.own_settings());
        let mut values = recorded.clone();
        values.retain(|key, _| own.iter().any(|setting| setting.key == key));
        values
    }

    pub(crate) fn refusal(&self, key: &'static str) -> SettingsError {
        SettingsError::about(key, format!("does not apply to the search `{}`", self.name))
    }
}

fn step<S: Search>(
    state: &Value,
    is_final: bool,
    context: &mut Context,
) -> Result<(Value, Vec<Individual>), Error> {
    with_state(state, |search: &mut S| {
        let population = match is_final {
            true => search.finish(context)?,
            false => search.generation(context)?,
        };
        if population.is_empty() || population.iter().any(|one| one.scores.is_empty()) {
            return Err(fault::<S>(
                "must end a generation with trees that were played",
            ));
        }
        Ok(population)
    })
}

fn rescore<S: Search>(state: &Value, context: &mut Context, seeds: &[i64]) -> Result<Value, Error> {
    Ok(with_state(state, |search: &mut S| search.rescore(context, seeds))?.0)
}

/// Does `work` on the search whose saved state is given, and returns its next state too.
fn with_state<S: Search, T>(
    state: &Value,
    work: impl FnOnce(&mut S) -> Result<T, Error>,
) -> Result<(Value, T), Error> {
    let unsaved = |cause| fault::<S>(&format!("cannot keep its state: {cause}"));
    let saved = Option::<S>::deserialize(state).map_err(unsaved)?;
    let mut search = saved.unwrap_or_default();
    let result = work(&mut search)?;
    Ok((serde_json::to_value(&search).map_err(unsaved)?, result))
}

fn fault<S: Search>(cause: &str) -> Error {
    Error::Input(format!("the search `{}` {cause}", S::NAME))
}
