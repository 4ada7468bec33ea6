//! The `niwaki` command. Each subcommand has a file, and returns the text for standard output.

mod completions;
mod eval;
mod evolve;
mod explain;
mod export;
mod grammar;
mod graph;
mod input;
mod interrupt;
mod leaves;
mod level;
mod levels;
mod output;
mod play;
mod prune;
mod ranges;
mod report;
mod resume;
mod rules;
mod show;
mod study;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Parser, Subcommand};

/// Evolves behaviour trees that people can read, to play games.
#[derive(Parser)]
#[command(name = "niwaki", bin_name = "niwaki", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Evolve a tree, and save the run in a new directory
    Evolve(Box<evolve::Args>),
    /// Go on with a run that was stopped, or give a run a larger budget
    Resume(resume::Args),
    /// Run every combination of some settings with several seeds, or what is still missing
    Study(study::Args),
    /// Write the tables and figures of a run or a study, and a page that shows them
    Report(report::Args),
    /// Score a tree on many levels: the test set, unless told otherwise
    Eval(eval::Args),
    /// Measure what each block of a tree does, and the score without it
    Explain(explain::Args),
    /// Remove the parts of a tree that do not help its score
    Prune(prune::Args),
    /// Play one level with a tree or a string of keys
    Play(play::Args),
    /// Write a page or an animation that shows a tree playing a level
    Watch(watch::Args),
    /// Print a generated level
    Level(level::Args),
    /// Print the map, graph and path that a planning tree builds on a level
    Graph(graph::Args),
    /// Print a tree in the notation or as XML
    Show(show::Args),
    /// Write a tree as a picture, for Graphviz or for BehaviorTree.CPP
    Export(export::Args),
    /// List the leaves and sub-trees that a tree can use
    Leaves(leaves::Args),
    /// Print a built-in grammar, to edit and pass to `evolve --grammar`
    Grammar(grammar::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<String> {
        match self {
            Self::Evolve(args) => evolve::run(&args),
            Self::Resume(args) => resume::run(&args),
            Self::Study(args) => study::run(&args),
            Self::Report(args) => report::run(&args),
            Self::Eval(args) => eval::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Prune(args) => prune::run(&args),
            Self::Play(args) => play::run(&args),
            Self::Watch(args) => watch::run(&args),
            Self::Level(args) => level::run(&args),
            Self::Graph(args) => graph::run(&args),
            Self::Show(args) => show::run(&args),
            Self::Export(args) => export::run(&args),
            Self::Leaves(args) => leaves::run(&args),
            Self::Grammar(args) => grammar::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command,
        Err(usage) => {
            // If this cannot be printed, neither can a complaint about it.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match command.run().and_then(|text| output::print(&text)) {
        Ok(()) => 0,
        Err(error) if interrupt::requested() => {
            let _ = writeln!(io::stderr(), "{error:#}");
            interrupt::STATUS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            1
        }
    }
}
