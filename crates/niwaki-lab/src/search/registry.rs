//! The searches that settings can name, and which settings each follows.

use std::sync::{LazyLock, PoisonError, RwLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Table;

use super::generational::{Ga, RandomSearch};
use super::memetic::Memetic;
use super::{Generation, Rung, Search};
use crate::search::{Individual, Trainer};
use crate::settings::{Settings, Variation};
use crate::support::{Error, SettingsError};

static SEARCHES: LazyLock<RwLock<Vec<Registered>>> = LazyLock::new(|| {
    vec![
        Registered::of::<Ga>(),
        Registered::of::<RandomSearch>(),
        Registered::of::<Memetic>(),
    ]
    .into()
});

/// Lets `search = "NAME"` choose `S`, in this process. A name that is taken keeps its search.
pub fn register_search<S: Search>() {
    let mut searches = SEARCHES.write().unwrap_or_else(PoisonError::into_inner);
    if searches.iter().all(|search| search.name != S::NAME) {
        searches.push(Registered::of::<S>());
    }
}

/// A search that asks the trainer for its batches itself, as one with many kinds of them does.
pub(super) trait Procedure: Default + Serialize + DeserializeOwned {
    const NAME: &str;
    const SETTINGS: &[&str];

    /// Does one generation, and returns its population, best first.
    fn step(
        &mut self,
        generation: &Generation,
        trainer: &mut Trainer,
    ) -> Result<Vec<Individual>, Error>;

    fn ladder(&self) -> Vec<Rung> {
        Vec::new()
    }
}

impl<S: Search> Procedure for S {
    const NAME: &str = S::NAME;
    const SETTINGS: &[&str] = S::SETTINGS;

    fn step(
        &mut self,
        generation: &Generation,
        trainer: &mut Trainer,
    ) -> Result<Vec<Individual>, Error> {
        loop {
            let mut batch = self.ask(generation)?;
            let test_seeds = &generation.settings.test_seeds;
            test_seeds.keep_from("a search", &batch.seeds)?;
            trainer.play(&mut batch.individuals, &batch.seeds)?;
            if let Some(population) = self.tell(generation, batch.individuals) {
                return Ok(population);
            }
        }
    }
}

/// A search's next state, population and ladder.
type Stepped = (Value, Vec<Individual>, Vec<Rung>);

/// It takes the search's saved state, which is null at first.
type Step = fn(&Value, &Generation, &mut Trainer) -> Result<Stepped, Error>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Registered {
    name: &'static str,
    settings: &'static [&'static str],
    pub step: Step,
}

fn all() -> Vec<Registered> {
    let searches = SEARCHES.read().unwrap_or_else(PoisonError::into_inner);
    searches.clone()
}

impl Registered {
    fn of<S: Procedure>() -> Self {
        Self {
            name: S::NAME,
            settings: S::SETTINGS,
            step: step::<S>,
        }
    }

    pub fn named(name: &str) -> Result<Self, SettingsError> {
        let found = all().into_iter().find(|search| search.name == name);
        found.ok_or_else(|| {
            let names: Vec<_> = all().iter().map(|search| search.name).collect();
            SettingsError::unknown("search", name, &names).in_key("search")
        })
    }
}

fn step<S: Procedure>(
    state: &Value,
    generation: &Generation,
    trainer: &mut Trainer,
) -> Result<Stepped, Error> {
    let fault = |cause: &str| Error::Input(format!("the search `{}` {cause}", S::NAME));
    let unsaved = |cause| fault(&format!("cannot keep its state: {cause}"));
    let saved = Option::<S>::deserialize(state).map_err(unsaved)?;
    let mut search = saved.unwrap_or_default();
    let population = search.step(generation, trainer)?;
    if population.is_empty() || population.iter().any(|one| one.scores.is_empty()) {
        return Err(fault("must end a generation with trees that were played"));
    }
    Ok((
        serde_json::to_value(&search).map_err(unsaved)?,
        population,
        search.ladder(),
    ))
}

/// The settings that other searches follow, and the one named does not.
pub(crate) fn passed_over(search: &str) -> Result<Vec<&'static str>, SettingsError> {
    let own = Registered::named(search)?.settings;
    let keys = all().into_iter().flat_map(|other| other.settings).copied();
    Ok(keys.filter(|key| !own.contains(key)).collect())
}

/// Refuses a setting that would have no effect. A stored run is not held to this, and goes on as
/// it began.
pub(crate) fn check_new_run(settings: &Settings) -> Result<(), SettingsError> {
    settings.validate()?;
    let [given, defaults] = [settings, &Settings::default()].map(Table::try_from);
    let (given, defaults) = (given.unwrap_or_default(), defaults.unwrap_or_default());
    let is_changed = |key: &&str| given.get(*key) != defaults.get(*key);
    let search = &settings.search;
    let (key, fault) = if let Some(key) = passed_over(search)?.into_iter().find(is_changed) {
        (key, format!("does not apply to the search `{search}`"))
    } else if settings.closes() && settings.validation > 0 {
        (
            "validation",
            format!("does not apply to `{search}`, which has a race of its own"),
        )
    } else if settings.has_objectives() && is_changed(&"elitism") {
        let fault = "does not apply to `objectives`, where all parents compete; leave it out";
        ("elitism", fault.to_owned())
    } else if settings.guided && settings.variation == Variation::Subtrees {
        let fault = "cannot be `subtrees` with `guided`, which has a crossover of its own";
        ("variation", fault.to_owned())
    } else {
        return Ok(());
    };
    Err(SettingsError::about(key, fault))
}
