//! Gives a saved run another budget.

use niwaki_search::Settings;
use niwaki_support::{Error, Layers};
use toml::Table;

use crate::store::{Ending, SavedRun};

impl SavedRun {
    /// Changes some of the [limits](Settings::LIMITS) in memory. Generations that have been run
    /// cannot be taken back. A run that ran out of time gets its time anew.
    pub(crate) fn set_limits(&mut self, limits: Table) -> Result<(), Error> {
        let has_more_time = limits.contains_key("max_seconds");
        let old = Layers::of(Table::try_from(&self.settings).unwrap_or_default());
        let settings =
            Settings::of(&Layers::of(Layers::of(limits).table(Settings::LIMITS)).over(old))?;
        let is_timed_out = self.checkpoint.ending == Some(Ending::MaxSeconds);
        if settings != self.settings || has_more_time && is_timed_out {
            let before = std::mem::replace(&mut self.settings, settings);
            self.has_new_budget = true;
            self.binding_limit = self.limit_without_room(&before);
            if self.binding_limit.is_none() {
                if self.checkpoint.is_over && self.settings.has_final_generation() {
                    self.checkpoint.earlier_result = self.checkpoint.best.clone();
                    let shares = self.spending().map(|it| it.2 as f64 / it.1 as f64);
                    self.checkpoint.extended_at = shares.reduce(f64::max);
                }
                (self.checkpoint.ending, self.checkpoint.is_over) = (None, false);
            }
        }
        self.settings.validate()?;
        let evaluations = self.settings.evaluations;
        match self.history() {
            [.., before, last] if before.evaluations >= evaluations && self.has_new_budget => {
                let spent = last.evaluations;
                let fault = format!("is {evaluations}, but the run has already spent {spent}");
                Err(niwaki_support::SettingsError::about("evaluations", fault).into())
            }
            _ => Ok(()),
        }
    }

    /// In a run that is over, each limit on evaluations or steps, its value, and what is spent of it.
    fn spending(&self) -> impl Iterator<Item = (&'static str, u64, u64)> {
        let last = self.history().last().filter(|_| self.checkpoint.is_over);
        let limits = last.into_iter().flat_map(|last| {
            [
                ("total_steps", self.settings.total_steps, last.steps),
                ("evaluations", self.settings.evaluations, last.evaluations),
            ]
        });
        limits.filter(|it| it.1 > 0)
    }

    /// A limit that is spent, or that ended the run and is as it was `before`.
    fn limit_without_room(&self, before: &Settings) -> Option<(&'static str, u64, u64)> {
        let ended_by = match self.checkpoint.ending {
            Some(Ending::TotalSteps) => ("total_steps", before.total_steps),
            Some(Ending::Evaluations) => ("evaluations", before.evaluations),
            _ => ("", 0),
        };
        self.spending()
            .find(|&(key, limit, spent)| spent >= limit || (key, limit) == ended_by)
    }
}
