//! The help of `evolve`, with the defaults of the game that the command line names.

use std::ffi::OsString;
use std::sync::Arc;

use clap::{Arg, Command};
use niwaki_lab::{Game, Settings};
use toml::Table;

use crate::{Context, Frontend, flags};

/// `None` for another command, or if the game cannot be loaded.
pub(crate) fn for_its_game(
    frontend: &dyn Frontend,
    cli: &Command,
    own: Arc<dyn Game>,
    args: &[OsString],
) -> Option<clap::Error> {
    let others = args.iter().filter(|&it| it != "--help" && it != "-h");
    let optional = |command: Command| command.mut_arg("out", |it| it.required(false));
    let all = cli
        .clone()
        .mut_subcommand("evolve", optional)
        .try_get_matches_from(others)
        .ok()?;
    let context = Context {
        matches: all.subcommand_matches("evolve")?,
        frontend,
        cli,
        own,
        others: Default::default(),
    };
    let game = context.experiment().ok()?.game;
    let (defaults, declared) = (game.defaults().parse::<Table>().ok()?, Settings::declared());
    let with_default = |flag: Arg| {
        let setting = declared.iter().find(|it| flag.get_id() == it.key);
        let Some(mut setting) = setting.filter(|it| defaults.contains_key(it.key)).cloned() else {
            return flag;
        };
        setting.default = defaults.get(setting.key).cloned();
        flag.help(
            flags::flag(&setting)
                .get_help()
                .cloned()
                .unwrap_or_default(),
        )
    };
    let note = format!(
        "The defaults are those of {}. With --game, this shows that game's.",
        game.name()
    );
    let help = cli
        .clone()
        .mut_subcommand("evolve", |it| it.mut_args(with_default).after_help(note));
    help.try_get_matches_from(args).err()
}
