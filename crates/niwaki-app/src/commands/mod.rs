//! The commands that every game has. Each has a file, and returns the text for standard output.

mod check;
mod completions;
mod eval;
mod evolve;
mod explain;
mod export;
mod grammar;
mod imitate;
mod improve;
mod leaves;
pub mod losses;
mod prune;
mod record;
mod report;
mod resume;
mod show;
mod study;
mod tournament;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Command, FromArgMatches, Subcommand, arg, value_parser};
use niwaki_lab::{Inputs, Setting, Settings};

use crate::{Context, Frontend, flags};
pub(crate) use eval::Unmet;

#[derive(Subcommand)]
enum Common {
    /// Evolve a tree, and save the run in a new directory
    Evolve(evolve::Args),
    /// Go on with a run that was stopped, or give a run a larger budget
    Resume(resume::Args),
    /// Search for a better tree near a given one, and compare the two on fresh seeds
    Improve(improve::Args),
    /// Fit a tree to a policy, to recorded play or to another tree, and then improve it
    Imitate(imitate::Args),
    /// Write what a tree sees and does in some episodes as a CSV file, which `imitate` reads
    Record(record::Args),
    /// Run every combination of some settings with several seeds, or what is still missing
    Study(study::Args),
    /// Write the tables and figures of a run or a study, and a page that shows them
    Report(report::Args),
    /// Score a tree on many seeds: the test set, unless told otherwise
    Eval(eval::Args),
    /// Play every pair of some trees, in a game of two sides
    Tournament(tournament::Args),
    /// Measure what each block of a tree does, and the score without it
    Explain(explain::Args),
    /// Tell where a tree loses, how those episodes end, and which block acted last
    Losses(losses::Args),
    /// Remove the parts of a tree that do not help its score
    Prune(prune::Args),
    /// Write a page or an animation that shows a tree playing one episode
    Watch(watch::Args),
    /// Print a tree in the notation or as XML
    Show(show::Args),
    /// Write a tree as a picture, as code, or for BehaviorTree.CPP
    Export(export::Args),
    /// List the leaves and sub-trees that a tree can use
    Leaves,
    /// Print the game's grammar, to edit and pass to `evolve --grammar`, or check one of yours
    Grammar(grammar::Args),
    /// Play a few episodes of a game, and tell its leaves, speed, determinism and faults
    Check,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

const IMPROVING: [&str; 24] = [
    "game",
    "opponent",
    "max_episode_steps",
    "grammar",
    "define",
    "deterministic",
    "threads",
    "evaluations",
    "total_steps",
    "max_seconds",
    "target_score",
    "seed",
    "first_seed",
    "test_seeds",
    "max_blocks",
    "max_numbers",
    "linear",
    "population",
    "change",
    "timers",
    "memory",
    "without",
    "chance",
    "aim",
];

/// Gives a command the flags of those settings that it follows, of the game's `own` and the `search`'s.
fn with_settings(command: Command, mut own: Vec<Setting>, mut search: Vec<Setting>) -> Command {
    let json = arg!(--json "Print the result as JSON");
    let has_result = !["watch", "export", "completions"].contains(&command.get_name());
    let (command, mut inputs) = (command.args(has_result.then_some(json)), Inputs::declared());
    let keys: &[&str] = match command.get_name() {
        "evolve" => &[],
        "eval" | "explain" | "losses" | "prune" | "check" => {
            own.retain(|setting| !setting.is_for_runs);
            &[
                "game",
                "define",
                "deterministic",
                "threads",
                "test_seeds",
                "opponent",
                "max_episode_steps",
            ]
        }
        "tournament" => &[
            "game",
            "define",
            "deterministic",
            "threads",
            "max_episode_steps",
        ],
        "record" => &["game", "define", "threads", "opponent", "max_episode_steps"],
        "watch" => &["game", "define", "opponent", "max_episode_steps"],
        "improve" => &IMPROVING,
        "imitate" => {
            own.clear();
            &[&IMPROVING[..], &["start_from", "test_every"]].concat()
        }
        "resume" => &[&["game", "threads", "rescore", "rename"], Settings::LIMITS].concat(),
        "study" => &["game", "threads"],
        "show" | "export" | "leaves" | "grammar" => &["game", "define"],
        "report" => &["game"],
        _ => return command,
    };
    if command.get_name() == "resume" {
        // The run has its own.
        search.iter_mut().for_each(|setting| setting.default = None);
    }
    let reads_a_tree = command
        .get_arguments()
        .any(|it| ["tree", "trees"].contains(&it.get_id().as_str()));
    let has_file = keys.is_empty() || keys.contains(&"test_seeds");
    let is_followed = |setting: &Setting| {
        keys.is_empty() && !["rescore", "rename"].contains(&setting.key)
            || setting.key == "rename" && reads_a_tree
            || keys.contains(&setting.key)
            || setting.key == "answer_seconds"
    };
    inputs.retain(is_followed);
    search.retain(is_followed);
    own.retain(|_| has_file);
    let file = arg!(--settings <FILE>)
        .help("A TOML file of settings, named as the flags with `_` for `-`; flags win over it")
        .value_parser(value_parser!(PathBuf));
    let command = flags::add(command.args(has_file.then_some(file)), "Options", &inputs);
    flags::add(flags::add(command, "Game", &own), "Search", &search)
}

pub(crate) fn run(frontend: &dyn Frontend, name: &str, args: Vec<OsString>) -> Result<String> {
    let own = frontend.game()?;
    let search = [Settings::declared(), niwaki_lab::search::added_settings()].concat();
    let cli = Common::augment_subcommands(Command::new(name.to_owned()))
        .about("Evolves behaviour trees that people can read, to play games")
        .bin_name(name)
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .mut_subcommands(|command| with_settings(command, own.settings(), search.clone()));
    let cli = &frontend.extend(cli);
    let all = match cli.clone().try_get_matches_from(&args) {
        Err(help) if help.kind() == ErrorKind::DisplayHelp => {
            return Err(crate::help::for_its_game(frontend, cli, own, &args)
                .unwrap_or(help)
                .into());
        }
        parsed => parsed?,
    };
    let (command, matches) = all.subcommand().expect("one is required");
    let context = &Context {
        matches,
        frontend,
        cli,
        own,
        others: Default::default(),
    };
    if let Some(result) = frontend.run(command, context) {
        return result;
    }
    match Common::from_arg_matches(&all)? {
        Common::Evolve(args) => evolve::run(&args, context),
        Common::Resume(args) => resume::run(&args, context),
        Common::Improve(args) => improve::run(&args, context),
        Common::Imitate(args) => imitate::run(&args, context),
        Common::Record(args) => record::run(&args, context),
        Common::Study(args) => study::run(&args, context),
        Common::Report(args) => report::run(&args, context),
        Common::Eval(args) => eval::run(&args, context),
        Common::Tournament(args) => tournament::run(&args, context),
        Common::Explain(args) => explain::run(&args, context),
        Common::Losses(args) => losses::run(&args, context),
        Common::Prune(args) => prune::run(&args, context),
        Common::Watch(args) => watch::run(&args, context),
        Common::Show(args) => show::run(&args, context),
        Common::Export(args) => export::run(&args, context),
        Common::Leaves => leaves::run(context),
        Common::Grammar(args) => grammar::run(&args, context),
        Common::Check => check::run(context),
        Common::Completions(args) => completions::run(&args, context),
    }
}
