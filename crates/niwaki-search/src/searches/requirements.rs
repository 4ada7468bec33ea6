//! What a run's settings mean for its search, and which of them that search refuses.

use niwaki_support::SettingsError;
use toml::Table;

use super::registry::SearchType;
use crate::settings::Settings;

impl Settings {
    /// Checks that a run with these settings is possible. A run does this before it starts.
    pub fn validate(&self) -> Result<(), SettingsError> {
        self.check_limits()?;
        let (evaluations, population) = (self.evaluations, self.population);
        if evaluations < population as u64 && self.follows_schedule() {
            let fault =
                format!("is {evaluations}, too few to play a population of {population} even once");
            return Err(SettingsError::about("evaluations", fault));
        }
        self.check_consistency()
    }

    /// Whether `generations.csv` has the column `steps`. The papers' runs count only evaluations.
    pub fn counts_steps(&self) -> bool {
        self.has_final_generation() || self.total_steps > 0
    }

    /// See [`Search::FOLLOWS_SCHEDULE`](crate::Search::FOLLOWS_SCHEDULE). A stored run can be read
    /// without its search, for which this is then false.
    #[doc(hidden)]
    pub fn follows_schedule(&self) -> bool {
        SearchType::named(&self.search).is_ok_and(|search| search.follows_schedule)
    }

    /// See [`SearchType::has_final_generation`]; false for a search that is not registered.
    pub fn has_final_generation(&self) -> bool {
        SearchType::named(&self.search).is_ok_and(|search| search.has_final_generation())
    }

    /// The fewest evaluations that a generation is charged.
    #[doc(hidden)]
    pub fn least_charge(&self) -> u64 {
        match self.follows_schedule() {
            true => self.evaluations_per_generation().max(1),
            false => 1,
        }
    }

    /// The budget, rounded up to whole generations if their cost is known.
    #[doc(hidden)]
    pub fn planned_evaluations(&self) -> u64 {
        self.evaluations.next_multiple_of(self.least_charge())
    }
}

/// The keys of the settings that other searches follow, and the one named does not.
pub fn ignored_settings(search: &str) -> Result<Vec<&'static str>, SettingsError> {
    let keys = |search: SearchType| (search.settings)().into_iter().map(|setting| setting.key);
    let own: Vec<_> = keys(SearchType::named(search)?).collect();
    let all = SearchType::all().into_iter().flat_map(keys);
    Ok(all.filter(|key| !own.contains(key)).collect())
}

/// Refuses a setting that would have no effect. A stored run is not held to this, and goes on as
/// it began.
pub fn check_new_run(settings: &Settings) -> Result<SearchType, SettingsError> {
    settings.validate()?;
    let (name, search) = (&settings.search, SearchType::named(&settings.search)?);
    let [given, defaults] =
        [settings, &Settings::default()].map(|it| Table::try_from(it).unwrap_or_default());
    let is_changed = |key: &&str| given.get(*key) != defaults.get(*key);
    if let Some(key) = ignored_settings(name)?.into_iter().find(is_changed) {
        return Err(search.refusal(key));
    }
    if search.has_final_generation() && settings.validation > 0 {
        let fault = format!("does not apply to `{name}`, which has a race of its own");
        return Err(SettingsError::about("validation", fault));
    }
    (search.check)(settings).map(|()| search)
}
