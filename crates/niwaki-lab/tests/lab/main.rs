//! Runs, schedules and settings, on a toy task.
//!
//! The modules that allow deprecated items give a run an evaluator of their own, through the
//! released functions, and so test those too.

#[allow(deprecated)]
mod additions;
mod claims;
mod cliffs;
#[allow(deprecated)]
mod directory;
mod evaluation;
mod grammars;
mod limits;
mod memetic;
mod never_worse;
#[allow(deprecated)]
mod noise;
mod planning;
#[allow(deprecated)]
mod pruning;
mod racing;
#[allow(deprecated)]
mod resuming;
mod rules;
mod schedules;
#[allow(deprecated)]
mod searches;
mod settings;
mod simplifying;
#[allow(deprecated)]
mod starting;
mod statistics;
mod steps;
#[allow(deprecated)]
mod study_directory;
mod study_file;
mod toy;
