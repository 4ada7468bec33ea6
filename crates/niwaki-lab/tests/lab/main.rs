//! Runs, schedules and settings, on a toy task.

mod additions;
mod claims;
mod cliffs;
mod directory;
mod emitters;
mod evaluation;
mod grammars;
mod limits;
mod memetic;
mod never_worse;
mod noise;
mod planning;
mod pruning;
mod racing;
mod resuming;
mod rules;
mod schedules;
mod searches;
mod settings;
mod simplifying;
mod starting;
mod statistics;
mod steps;
mod study_directory;
mod study_file;
mod toy;
