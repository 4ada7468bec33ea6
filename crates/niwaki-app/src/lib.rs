//! The command line, for any game.
//!
//! For a [`Simulation`] it is one line, `fn main() -> ExitCode { niwaki_app::main::<Snake>() }`.
//! A [`Frontend`] can add commands and other games.

mod clip;
mod commands;
mod context;
mod flags;
mod help;
mod interrupt;
pub mod output;
mod progress;
mod ranges;
mod summary;
mod tree_file;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use niwaki_lab::{Error, Game};
use niwaki_play::{Simulated, Simulation, stoppable};

pub use clip::{Clip, watch, watch_test};
pub use commands::losses::{Args as LossesArgs, path_argument};
pub use context::{Context, Frontend, TeacherMaker};
pub use flags::flag;
pub use interrupt::watch as catch_interrupts;
pub use ranges::Seeds;

/// The whole `main` of a program that has every command for the game `S`.
pub fn main<S: Simulation>() -> ExitCode {
    struct Alone(fn() -> Result<Arc<dyn Game>, Error>);
    impl Frontend for Alone {
        fn game(&self) -> Result<Arc<dyn Game>, Error> {
            self.0()
        }
    }
    run(
        &Alone(|| Ok(Arc::new(Simulated::<S>::new()?))),
        env::args_os(),
    )
    .into()
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
pub fn run(frontend: &dyn Frontend, args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<_> = args.into_iter().collect();
    let program = args.first().and_then(|path| Path::new(path).file_stem());
    let name = program.unwrap_or_default().to_string_lossy().into_owned();
    let work = || output::print(&commands::run(frontend, &name, args)?);
    // If a message cannot be printed, neither can a complaint about that.
    match stoppable(interrupt::requested, work).map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => 0,
        Err(Ok(usage)) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
        Err(Err(error)) if error.is::<commands::Unmet>() => {
            let _ = output::print(&error.to_string());
            3
        }
        Err(Err(error)) if interrupt::requested() => {
            let _ = writeln!(io::stderr(), "{error:#}");
            interrupt::STATUS
        }
        Err(Err(error)) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            1
        }
    }
}
