//! Fits rules, sums and values to stored states.
//!
//! `visited` holds the states that play has reached, `draw` makes random rules for them, and `preview` tells what a tree would
//! choose there. `conjunction` grows the best conditions for one rule, and `decision_list` a whole list. `regression` fits sums,
//! `strategy` tunes them, and `q_learning` and `model` learn what actions are worth. `trees` fits whole trees to a teacher.

mod actions;
mod added_terms;
mod best_box;
mod cells;
mod clause;
mod condition;
mod conjunction;
mod decision_list;
mod draw;
mod examples;
mod guards;
mod least_squares;
mod linear;
mod linear_rules;
mod model;
mod moments;

mod numbers;
mod preview;
mod q_learning;
mod regression;
mod rewards;
mod stalls;
mod state_set;
mod strategy;
mod stumps;
mod trees;
mod visited;

pub(crate) use actions::{Actions, is_path, useful_actions};
pub(crate) use condition::{Condition, Feature, MeasureKind, Observed, Test};
pub(crate) use q_learning::{QLearner, Regret, Replay};
pub(crate) use rewards::{Rewards, are_rare};
pub(crate) use state_set::StateSet;

pub(crate) use cells::cell_size;
pub(crate) use clause::Clause;
pub(crate) use decision_list::{DecisionList, Example, Fitter};
pub(crate) use draw::DRAWS;
pub use examples::{Demonstration, Examples, Likeness, Sampler};
pub(crate) use least_squares::{Shrinking, independent_inputs};
pub(crate) use linear::LinearTrees;

pub(crate) use model::{Model, Transitions};
pub(crate) use moments::Moments;
pub(crate) use preview::Preview;
pub(crate) use strategy::Strategy;
pub use trees::SizeLimits;
pub(crate) use trees::fit;
pub(crate) use visited::{Step, UNSURE, VisitedStates, steps_of};
