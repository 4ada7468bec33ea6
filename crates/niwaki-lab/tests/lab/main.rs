//! Runs, schedules and settings, on a toy task.

mod additions;
mod directory;
mod evaluation;
mod grammars;
mod memetic;
mod noise;
mod pruning;
mod resuming;
mod schedules;
mod searches;
mod settings;
mod starting;
mod statistics;
mod study_directory;
mod study_file;
mod toy;
