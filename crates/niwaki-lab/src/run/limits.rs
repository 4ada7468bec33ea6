//! The budget that a run gives its next generation.

use niwaki_search::{Budget, Limits, is_game_of_measures};

use super::Run;
use crate::store::Ending;

/// The evaluations that a run which ends early has for its last generation, at least.
const MIN_FINAL_EVALUATIONS: u64 = 200;
/// The share of `max_seconds` that is kept back for the last comparison, and for judging aims.
const CLOSING_SHARE: f64 = 0.2;

impl Run {
    pub(super) fn budget(&self) -> Budget {
        Budget {
            progress: self.progress(),
            limits: self.limits(),
            final_share: self.final_share(),
            whole_evaluations: self.evaluations as usize,
            start: self.began,
            steps_per_evaluation: self.steps_per_evaluation,
            closing_evaluations: self.closing_evaluations(),
            has_wide_batches: is_game_of_measures(&self.vocabulary),
            cut_off: self.cut_off(),
        }
    }

    /// The share of the limits that is kept back for the final generation. If they were raised by
    /// little, that is half of what was added.
    fn final_share(&self) -> f64 {
        let added = 1.0 - self.extended_at.unwrap_or(0.0);
        self.search.final_share.min(added / 2.0)
    }

    /// The evaluations of the test that follows a final generation.
    fn closing_evaluations(&self) -> u64 {
        let is_tested = self.search.has_final_generation() && self.original.is_none();
        self.settings.test_seeds.seeds().count() as u64 * u64::from(is_tested)
    }

    /// The share of the limits at which a generation is cut off. Only a search with a final generation
    /// can go on after that, and only the cost in steps or time can be misjudged.
    fn cut_off(&self) -> Option<f64> {
        let is_limited = self.settings.total_steps > 0 || self.settings.max_seconds > 0.0;
        let share = if self.ending.is_some() {
            1.0
        } else {
            1.0 - self.final_share() / 2.0
        };
        (is_limited && self.search.has_final_generation()).then_some(share)
    }

    /// A run that ends early gives its final generation the usual share of what it has spent.
    fn limits(&self) -> Limits {
        let settings = &self.settings;
        let time_share = 1.0 - CLOSING_SHARE * f64::from(self.has_closing_work());
        let mut limits = Limits {
            evaluations: settings.evaluations,
            steps: Some(settings.total_steps)
                .filter(|&it| it > 0)
                .unwrap_or(u64::MAX),
            seconds: Some(time_share * settings.max_seconds).filter(|&it| it > 0.0),
        };
        if !matches!(
            self.ending,
            None | Some(Ending::Evaluations | Ending::TotalSteps | Ending::MaxSeconds)
        ) {
            let in_proportion = (self.evaluations as f64 / (1.0 - self.search.final_share)) as u64;
            let wanted = in_proportion.max(self.evaluations + MIN_FINAL_EVALUATIONS);
            limits.evaluations = limits.evaluations.min(wanted);
        }
        limits
    }
}
