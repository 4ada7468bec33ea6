//! Shares the budget between plain and tuned attempts, by what each has spent since it last won.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use serde::{Deserialize, Serialize};

use crate::search::Context;
use crate::tools::edit::count_extra_terms;

/// Plain rules come first, for this share of the budget or until they have failed this often.
const OPENING_SHARE: f64 = 0.12;
const OPENING_FAILURES: usize = 2;
/// How much plain attempts may spend in vain for each unit that tuned ones have, if the incumbent is
/// plain, and if it has sums.
const PLAIN_WEIGHTS: [f64; 2] = [2.0, 0.15];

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
    pub fn is_opening(&self, context: &Context) -> bool {
        context.budget().share_spent() < OPENING_SHARE && self.plain_failures < OPENING_FAILURES
    }

    /// Whether the next attempt after the opening should be plain.
    pub fn prefers_plain(&self, incumbent: &Tree, suits_sums: bool) -> bool {
        let has_terms =
            |node: &Node| !node.is_comparison() && node.exprs().iter().any(|it| !it.is_constant());
        let has_sums =
            count_extra_terms(incumbent) > 0 || incumbent.root_node().walk().any(has_terms);
        !self.needs_restart
            && self.plain_spent
                < PLAIN_WEIGHTS[usize::from(has_sums)] * self.tuned_spent
                    + if suits_sums { 0.0 } else { HEAD_START }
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
