//! Shares the budget between plain and tuned attempts, by what each has spent since it last won.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use serde::{Deserialize, Serialize};

use crate::search::Context;
use crate::tools::edit::count_extra_terms;

/// Plain rules come first, for this share of the budget after the survey.
const OPENING_SHARE: f64 = 0.08;
/// How much plain attempts may spend in vain for each unit that tuned ones have. It is less if the
/// incumbent has sums, and far less if no plain attempt has ever won either.
const PLAIN_WEIGHT: f64 = 3.0;
const PLAIN_WEIGHT_WITH_SUMS: f64 = 1.0;
const PLAIN_WEIGHT_WITHOUT_WINS: f64 = 0.15;

/// What plain attempts may spend in vain besides, in a game of flags and counts.
const HEAD_START: f64 = 0.3;
/// One plain attempt in this many races the neighbours of an incumbent that is new, and of one that is not.
const SCAN_PERIODS: [usize; 2] = [2, 6];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Schedule {
    /// Whether the next tuned attempt is the first, and so starts from random trees.
    pub needs_restart: bool,
    /// How many plain attempts in a row have failed.
    pub plain_failures: usize,
    /// Whether any plain attempt has won.
    pub has_plain_won: bool,
    /// The share of the budget that the survey took.
    survey_share: f64,
    /// The shares of the budget that each kind has spent since it last won.
    plain_spent: f64,
    tuned_spent: f64,
    /// The share that was spent when the last attempt ended.
    mark: f64,
    /// The last tree whose neighbours were raced, and how many plain attempts there were since.
    scanned: String,
    attempts_since_scan: usize,
}

impl Schedule {
    pub fn end_survey(&mut self, context: &Context) {
        self.survey_share = self.lap(context);
    }

    pub fn is_opening(&self, context: &Context) -> bool {
        context.budget().share_spent() < self.survey_share + OPENING_SHARE
    }

    /// Whether the next attempt after the opening should be plain.
    pub fn prefers_plain(&self, incumbent: &Tree, suits_sums: bool) -> bool {
        let has_terms =
            |node: &Node| !node.is_comparison() && node.exprs().iter().any(|it| !it.is_constant());
        let has_sums = count_extra_terms(incumbent) > 0 || incumbent.root().walk().any(has_terms);
        let weight = match (has_sums, self.has_plain_won) {
            (false, _) => PLAIN_WEIGHT,
            (true, true) => PLAIN_WEIGHT_WITH_SUMS,
            (true, false) => PLAIN_WEIGHT_WITHOUT_WINS,
        };
        !self.needs_restart
            && self.plain_spent
                < weight * self.tuned_spent + if suits_sums { 0.0 } else { HEAD_START }
    }

    /// The share that was spent since this was last asked.
    pub fn lap(&mut self, context: &Context) -> f64 {
        let now = context.budget().share_spent();
        (now - std::mem::replace(&mut self.mark, now)).max(0.0)
    }

    /// Returns whether this attempt should race the incumbent's neighbours too.
    pub fn begin_plain_attempt(&mut self, incumbent: &Tree) -> bool {
        let text = incumbent.to_string();
        self.attempts_since_scan += 1;
        let is_due = self.attempts_since_scan >= SCAN_PERIODS[usize::from(text == self.scanned)];
        if is_due {
            (self.scanned, self.attempts_since_scan) = (text, 0);
        }
        is_due
    }

    pub fn end_plain_attempt(&mut self, has_won: bool, context: &Context) {
        self.has_plain_won |= has_won;
        let spent = self.plain_spent + self.lap(context);
        (self.plain_spent, self.plain_failures) = if has_won {
            (0.0, 0)
        } else {
            (spent, self.plain_failures + 1)
        };
    }

    /// A new incumbent gives plain edits new chances too.
    pub fn end_tuned_attempt(&mut self, has_won: bool, context: &Context) {
        let lap = self.lap(context);
        (self.tuned_spent, self.plain_spent) = if has_won {
            (lap / 4.0, 0.0)
        } else {
            (self.tuned_spent + lap, self.plain_spent)
        };
    }
}
