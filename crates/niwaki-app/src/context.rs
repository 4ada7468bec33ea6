//! What every command starts from: its flags, its game and its tree.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use clap::{ArgMatches, Command};
use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{
    Error, Experiment, Game, Inputs, Layers, SavedRun, Settings, Teacher, command_of,
    read_renamed_tree,
};
use niwaki_report::Published;
use toml::Table;

use crate::{Clip, flags, interrupt};

/// Makes a teacher for the game of an experiment.
pub type TeacherMaker = Box<dyn FnOnce(&Experiment) -> Result<Teacher, Error>>;

/// What a program brings to the command line.
pub trait Frontend {
    /// The game that is played unless `--game` names another.
    fn game(&self) -> Result<Arc<dyn Game>, Error>;

    /// The game that `--game` names.
    fn other_game(&self, name: &str) -> Result<Arc<dyn Game>, Error> {
        Err(Error::Input(format!(
            "this program plays {}; for `{name}`, use the `niwaki` command",
            self.game()?.name()
        )))
    }

    /// Loads the teacher in a Python file.
    fn teacher(&self, source: &Path) -> Result<TeacherMaker, Error> {
        Err(Error::Input(format!(
            "this program cannot run {}; give it a recording or a tree, or use the `niwaki` command",
            source.display()
        )))
    }

    /// Adds commands and flags.
    fn extend(&self, command: Command) -> Command {
        command
    }

    /// Does one of its own commands, or takes over a common one, and returns the text to print.
    fn run(&self, _command: &str, _context: &Context) -> Option<Result<String>> {
        None
    }

    /// A result from the literature that a report shows beside this run.
    fn published(&self, _run: &SavedRun) -> Option<Published> {
        None
    }

    /// Saves a clip of `tree` playing the first test seed of an experiment.
    fn replay(
        &self,
        experiment: &Experiment,
        tree: &Tree,
        name: &str,
        clip: &Clip,
    ) -> Result<String> {
        crate::clip::watch_test(experiment, tree, name, clip)
    }

    /// Does the runs of a study on the Ray cluster at `address`. `flags` win over the file.
    fn on_ray(&self, _file: &Path, _out: &Path, _address: &str, _flags: &Table) -> Result<()> {
        bail!("--ray is for the games of the `niwaki` command")
    }
}

/// One command line.
pub struct Context<'a> {
    /// The command's arguments.
    pub matches: &'a ArgMatches,
    pub(crate) frontend: &'a dyn Frontend,
    /// The whole program's commands.
    pub(crate) cli: &'a Command,
    pub(crate) own: Arc<dyn Game>,
    pub(crate) others: RefCell<HashMap<String, Arc<dyn Game>>>,
}

impl Context<'_> {
    /// The game of that name, or the program's own. Each is loaded once.
    pub(crate) fn load(&self, name: Option<&str>) -> Result<Arc<dyn Game>, Error> {
        let Some(name) = name else {
            return Ok(self.own.clone());
        };
        let mut others = self.others.borrow_mut();
        if !others.contains_key(name) {
            others.insert(name.to_owned(), self.frontend.other_game(name)?);
            // It may have processes of its own, which have to be ended in good order.
            interrupt::watch();
        }
        Ok(others[name].clone())
    }

    /// Whether the result is to be printed as JSON.
    pub(crate) fn wants_json(&self) -> bool {
        self.matches.get_flag("json")
    }

    /// The settings that were given as flags.
    pub fn flags(&self) -> Table {
        let declared = [
            Inputs::declared(),
            Settings::declared(),
            niwaki_lab::search::added_settings(),
            self.own.settings(),
        ];
        flags::given(self.matches, &declared.concat())
    }

    /// The flags, over the settings file if there is one.
    pub fn given(&self) -> Result<Layers> {
        let file = self.matches.try_get_one::<PathBuf>("settings").ok();
        let file = file.flatten().map(|path| Layers::read(path)).transpose()?;
        let given = Layers::of(self.flags()).over(file.unwrap_or_default());
        let game = given
            .get::<Inputs>(&["game"])
            .ok()
            .and_then(|inputs| inputs.game);
        if game.as_deref().and_then(command_of).is_some() {
            // Ctrl-C does not reach a program, which has to be ended.
            interrupt::watch();
        }
        Ok(given)
    }

    /// The game and the settings that the command was given.
    pub(crate) fn experiment(&self) -> Result<Experiment> {
        Ok(Experiment::new(self.given()?, &|name| self.load(name))?)
    }

    /// Reads a tree that is to be played. Its run, if it lies in one, says which seeds are for tests.
    pub fn player(&self, source: &Path) -> Result<(Experiment, Tree)> {
        self.player_in(self.experiment()?, source)
    }

    pub(crate) fn player_in(
        &self,
        mut experiment: Experiment,
        source: &Path,
    ) -> Result<(Experiment, Tree)> {
        let run = run_of(source);
        if let Some(run) = &run
            && !self.given()?.has("test_seeds")
        {
            experiment.settings.test_seeds = run.settings().test_seeds.clone();
        }
        let tree = read_renamed_tree(source, &experiment.vocabulary()?, &experiment.inputs.rename);
        let tree = tree.map_err(|error| advise(error, &experiment, run.as_ref()))?;
        Ok((experiment.with_self_as(&tree), tree))
    }

    /// Reads a tree that is only to be shown. In a run of another game, the run has its leaves.
    pub(crate) fn tree(&self, source: &Path) -> Result<(Tree, Vocabulary)> {
        let (experiment, run) = (self.experiment()?, run_of(source));
        let leaves = experiment.vocabulary()?;
        let recorded = run.as_ref().filter(|run| is_foreign(&experiment, run));
        let leaves = recorded.and_then(SavedRun::leaves).unwrap_or(&leaves);
        let unrecorded = run.as_ref().filter(|run| run.leaves().is_none());
        let tree = read_renamed_tree(source, leaves, &experiment.inputs.rename)
            .map_err(|error| advise(error, &experiment, unrecorded))?;
        Ok((tree, leaves.clone()))
    }
}

/// The run in whose directory a file lies.
fn run_of(file: &Path) -> Option<SavedRun> {
    SavedRun::open(file.canonicalize().ok()?.parent()?).ok()
}

/// Whether no game was named, and the run is not of the program's own.
fn is_foreign(experiment: &Experiment, run: &SavedRun) -> bool {
    experiment.inputs.game.is_none()
        && !Experiment::of_run(experiment.game.clone(), run)
            .is_ok_and(|it| it.game.name() == experiment.game.name())
}

/// Whether a tree could not be parsed, and not for a name that is nearly one of the game's.
fn lacks_game(error: &Error, experiment: &Experiment) -> bool {
    let (text, is_own) = (
        error.to_string(),
        niwaki_lab::is_game_of_measures(experiment.game.vocabulary()),
    );
    !is_own && !text.contains("did you mean") && text.split(':').any(|it| it.parse::<u32>().is_ok())
}

/// Adds the remedy to an error, if that is to name the run's game.
pub(crate) fn advise(
    error: Error,
    experiment: &Experiment,
    run: Option<&SavedRun>,
) -> anyhow::Error {
    match run.filter(|run| is_foreign(experiment, run)) {
        None if experiment.inputs.game.is_none() && lacks_game(&error, experiment) => {
            anyhow!(
                "{error}\nIf this tree is not for {}, name its game with `--game`.",
                experiment.game.name()
            )
        }
        None => error.into(),
        Some(run) => anyhow!(
            "{error}\nA stored run never starts its game. Give `--game` again, with {}.",
            run.game().unwrap_or("the game that made it")
        ),
    }
}
