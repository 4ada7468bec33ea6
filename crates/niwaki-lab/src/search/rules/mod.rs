//! Plain rules for a game of measures, made from the states that play has visited.
//!
//! A *state* is the value of each measure at one tick. `condition` has the conditions that people
//! read easily, `visited` draws random ones that tell visited states apart, and `decision_list` fits
//! a whole list of rules to states whose good actions are known.

mod condition;
mod decision_list;
mod matrix;
mod visited;

pub(super) use condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};
pub(super) use decision_list::{DecisionList, Example, Fitter};
pub(super) use matrix::inverse;
pub(super) use visited::VisitedStates;
