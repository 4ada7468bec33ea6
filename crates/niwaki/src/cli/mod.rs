//! The `niwaki` command: the common commands, with the platformer's own and the games of Python.

mod graph;
mod level;
mod losses;
mod play;
mod python;
mod rules;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{ArgGroup, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use niwaki_app::{Clip, Context, Frontend, TeacherMaker};
use niwaki_bt::Tree;
use niwaki_lab::{Error, Experiment, Game, SavedRun};
use niwaki_play::Episode;
use niwaki_report::Published;

use crate::{Platformer, raw};
use level::LevelArgs;
use rules::RulesArgs;

#[derive(Subcommand)]
enum Own {
    /// Play one level of the platformer with a tree or a string of keys
    Play(play::Args),
    /// Print a generated level
    Level(level::Args),
    /// Print the map, graph and path that a planning tree builds on a level
    Graph(graph::Args),
}

/// Loads the game in a Python file.
type PythonGames<'a> = &'a dyn Fn(&str) -> Result<Arc<dyn Game>, Error>;

/// Loads the teacher in a Python file.
type PythonTeachers<'a> = &'a dyn Fn(&Path) -> Result<TeacherMaker, Error>;

struct Niwaki<'a>(PythonGames<'a>, PythonTeachers<'a>);

impl Frontend for Niwaki<'_> {
    fn game(&self) -> Result<Arc<dyn Game>, Error> {
        Platformer::load(None)
    }

    fn other_game(&self, name: &str) -> Result<Arc<dyn Game>, Error> {
        self.0(name)
    }

    fn teacher(&self, source: &Path) -> Result<TeacherMaker, Error> {
        self.1(source)
    }

    fn extend(&self, command: Command) -> Command {
        let level = RulesArgs::augment_args(LevelArgs::augment_args(Command::new("level")));
        let level = level.get_arguments().filter(|flag| flag.get_id() != "seed");
        let level = level.map(|flag| {
            flag.clone()
                .conflicts_with_all(["game", "case"])
                .help_heading("Game")
        });
        let level: Vec<_> = level.collect();
        // The controller `raw` has leaves of its own, so each command that reads a tree needs the flag.
        let evolve = command
            .find_subcommand("evolve")
            .expect("it is a common command");
        let controller = evolve
            .get_arguments()
            .find(|it| it.get_id() == "controller")
            .cloned();
        let command = command.mut_subcommands(|command| {
            let has = |id| command.get_arguments().any(|it| it.get_id() == id);
            let lacks = has("define") && !has("controller") && command.get_name() != "tournament";
            command.args(controller.clone().filter(|_| lacks))
        });
        let other_leaves = ArgGroup::new("other_leaves").args(["game", "controller"]);
        let common = command.mut_subcommands(|command| match command.get_name() {
            "eval" | "explain" | "losses" | "prune" => {
                command.mut_arg("level_file", |flag| flag.conflicts_with("seeds"))
            }
            "watch" => (command.args(&level).group(other_leaves.clone()))
                .mut_arg("case", |flag| flag.requires("other_leaves")),
            "study" => command.mut_arg("ray", |flag| flag.hide(false)),
            _ => command,
        });
        let all = Own::augment_subcommands(common);
        all.mut_subcommands(|command| match command.get_name() {
            "play" | "graph" => command.args(&controller),
            _ => command,
        })
    }

    fn run(&self, command: &str, context: &Context) -> Option<Result<String>> {
        let args = context.matches;
        Some(match command {
            "play" => (FromArgMatches::from_arg_matches(args).map_err(Into::into))
                .and_then(|args| play::run(&args, context)),
            "losses" if !context.given().is_ok_and(|it| it.has("game")) => {
                (FromArgMatches::from_arg_matches(args).map_err(Into::into))
                    .and_then(|args| losses::run(&args, context))
            }
            "level" => (FromArgMatches::from_arg_matches(args).map_err(Into::into))
                .and_then(|args| level::run(&args)),
            "graph" => (FromArgMatches::from_arg_matches(args).map_err(Into::into))
                .and_then(|args| graph::run(&args, context)),
            "watch" if !is_given(args, "game") && !is_given(args, "case") => watch(context),
            _ => return None,
        })
    }

    fn published(&self, run: &SavedRun) -> Option<Published> {
        crate::report::published(run)
    }

    fn replay(
        &self,
        experiment: &Experiment,
        tree: &Tree,
        name: &str,
        clip: &Clip,
    ) -> Result<String> {
        match experiment.game.name() == Platformer.name() {
            true => crate::watch::watch_test(experiment, tree, name, clip),
            false => niwaki_app::watch_test(experiment, tree, name, clip),
        }
    }

    fn on_ray(&self, file: &Path, out: &Path, address: &str, flags: &toml::Table) -> Result<()> {
        python::study_on_ray(file, out, address, flags)
    }
}

fn is_given(args: &ArgMatches, id: &str) -> bool {
    args.value_source(id) == Some(ValueSource::CommandLine)
}

fn watch(context: &Context) -> Result<String> {
    let args = context.matches;
    let source: &PathBuf = args.get_one("tree").expect("it is required");
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let level = LevelArgs::from_arg_matches(args)?;
    let (name, level) = (format!("{name} on {}", level.name()), level.generate()?);
    let rules = RulesArgs::from_arg_matches(args)?.rules();
    let ((experiment, tree), clip) = (context.player(source)?, Clip::from_arg_matches(args)?);
    if !raw::is_raw(experiment.game.vocabulary()) {
        return crate::watch(&tree, &name, &level, rules, &clip);
    }
    let seed = level.seed().into();
    let evaluator = &mut raw::evaluator_of(level, rules)?;
    evaluator.max_steps = experiment.inputs.max_episode_steps;
    niwaki_app::watch(evaluator, &tree, &name, Episode { seed, case: 0 }, &clip)
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
/// For a game in a Python file, this process becomes Python's `niwaki` command.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<_> = args.into_iter().collect();
    let hand_over = |what: String| python::hand_over(&what, &args);
    main_in_python(
        args.clone(),
        &|name| Err(hand_over(format!("the game `{name}`"))),
        &|source| Err(hand_over(format!("the teacher {}", source.display()))),
    )
}

/// [`main`], in a process that can load Python's games and teachers itself.
pub fn main_in_python(args: Vec<OsString>, games: PythonGames, teachers: PythonTeachers) -> u8 {
    let args = ["niwaki".into()]
        .into_iter()
        .chain(args.into_iter().skip(1));
    niwaki_app::run(&Niwaki(games, teachers), args)
}
