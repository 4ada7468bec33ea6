//! Plain rules for a game of measures, made from the states that play has visited.
//!
//! A *state* is the value of each measure at one tick. `condition` has the conditions that people
//! read easily, `visited` draws random ones that tell visited states apart, and `conjunction` grows
//! the best ones for a rule. With those, `decision_list` fits a whole list of rules to states whose
//! good actions are known. `corrections` makes single rules for states of a low `advantage`.

mod advantage;
mod condition;
mod conjunction;
mod corrections;
mod decision_list;
mod visited;

pub(super) use condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};
pub(super) use corrections::corrections;
pub(super) use decision_list::{DecisionList, Example, Fitter};
pub(super) use visited::VisitedStates;
