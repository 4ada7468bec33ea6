//! Runs, schedules and settings, on a toy task.

mod directory;
mod evaluation;
mod grammars;
mod schedules;
mod settings;
mod study_directory;
mod study_file;
mod toy;
