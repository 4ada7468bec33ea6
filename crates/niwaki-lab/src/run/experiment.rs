//! A game with all that a user has set for it. Commands, studies and Python all begin here.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_play::{Determinism, Evaluator};
use niwaki_search::{
    MapElites, Mapper, Memetic, Progress, RandomRacing, Search, SearchType, Settings,
    added_settings, ignored_settings,
};
use niwaki_support::{Error, Kind, Layers, SettingsError, read_text, renames, with_definitions};
use toml::Table;

use super::carrying::carry_over;
use super::opponents::is_self;
use super::start::StartCopy;
use crate::game::{Game, command_of, in_folder, load_program};
use crate::run::{NewRun, Summary, resume_run, start_run};
use crate::settings::Inputs;
use crate::store::{DEFINE, GRAMMAR, SavedRun};

/// Finds the game that the `game` setting names, unless that is a `run:` command; without one, the
/// program's own.
pub type Loader<'a> = &'a dyn Fn(Option<&str>) -> Result<Arc<dyn Game>, Error>;

/// Starts a game that is a program, and leaves any other to `load`.
pub(crate) fn load_game(
    name: Option<&str>,
    answer_seconds: f64,
    load: Loader,
) -> Result<Arc<dyn Game>, Error> {
    match name.and_then(command_of) {
        Some(command) => load_program(command, answer_seconds),
        None => load(name),
    }
}

/// A game with its settings, merged and checked.
#[derive(Clone)]
#[non_exhaustive]
pub struct Experiment {
    /// The game.
    pub game: Arc<dyn Game>,
    /// The game's own settings, as [recorded](Game::record).
    pub own: Table,
    /// The settings of the search.
    pub settings: Settings,
    /// The other settings.
    pub inputs: Inputs,
    /// The values of the settings that its search declares for itself.
    search_settings: Table,
    /// Where each setting came from, for faults that show later.
    given: Layers,
    /// The keys of the search's settings that the user has set.
    pub(super) chosen_keys: Vec<String>,
    /// The name of each opponent that had one, after its tree.
    pub(super) opponent_names: Vec<(PathBuf, String)>,
}

impl Experiment {
    /// Lays what is `given` over its preset and the defaults of its game.
    pub fn new(mut given: Layers, load: Loader) -> Result<Self, Error> {
        given.resolve("game", |game, folder| match command_of(game) {
            Some(_) if folder.as_os_str().is_empty() => None,
            Some(command) => in_folder(command, folder).map(PathBuf::from),
            None => (!is_address(game)).then(|| folder.join(game)),
        });
        let first: Inputs = given.get(&["game", "answer_seconds", "preset"])?;
        first.check_limits().map_err(|fault| given.place(fault))?;
        let (game, preset) = (
            load_game(first.game.as_deref(), first.answer_seconds, load)?,
            first.preset,
        );
        let declared = game.settings();
        let game = game
            .variant(&given.table(&Vec::from_iter(declared.iter().map(|it| it.key))))
            .unwrap_or(game);
        // A run's `settings.toml` can be given again, with all that its game recorded.
        let blank = game.record(Table::new())?;
        let own_keys = declared.iter().map(|setting| setting.key);
        let own_keys: Vec<_> = own_keys.chain(blank.keys().map(String::as_str)).collect();
        let added: Vec<_> = added_settings().iter().map(|it| it.key).collect();
        given.refuse_unknown(&[Settings::KEYS, Inputs::KEYS, &own_keys, &added].concat())?;
        for setting in Inputs::declared().iter().chain(&declared) {
            given.resolve(setting.key, |text, folder| {
                let beside = folder.join(text);
                let is_path = match setting.kind {
                    Kind::File => true,
                    _ if setting.key == "opponent" && is_self(Path::new(text)) => false,
                    Kind::Trees if game.vocabulary().contains(text) => beside.exists(),
                    Kind::Files | Kind::Trees => !text.contains('\n'),
                    _ => false,
                };
                is_path.then_some(beside)
            });
        }

        let preset = preset.map_or(Ok(""), |name| find_preset(&*game, &name));
        let mut preset = Layers::parse(preset.map_err(|fault| given.place(fault))?)?;
        // A preset's search gives way to settings that it would refuse.
        let Settings { search, .. } = preset.get(&["search"])?;
        let mut refused = ignored_settings(&search)?.into_iter().chain(["validation"]);
        if refused.any(|key| given.has(key)) {
            preset.remove(&["search"]);
        }
        let mut defaults = preset.over(Layers::parse(&game.defaults())?);
        // A user's grammar says which trees are wanted.
        if given.has("grammar") {
            defaults = Layers::parse("linear = false")?.over(defaults);
        }
        // These settings say which search is wanted.
        for (key, search) in [("aim", Memetic::NAME), ("traits", MapElites::NAME)] {
            if given.has(key) {
                defaults = super::with_search(defaults, search);
            }
        }
        let given = with_fair_control(given, &defaults)?;
        let chosen = given.clone().over(defaults.clone());
        let Settings { search, .. } = chosen.get(&["search"])?;
        defaults.remove(&ignored_settings(&search).map_err(|fault| given.place(fault))?);
        let chosen_keys = given.table(Settings::KEYS).keys().cloned().collect();
        let all = given.over(defaults);

        let place = |fault| all.place(fault);
        let inputs: Inputs = all.get(Inputs::KEYS)?;
        inputs.check_limits().map_err(place)?;
        let mut experiment = Self {
            settings: Settings::of(&all)?,
            own: game.record(all.table(&own_keys)).map_err(place)?,
            search_settings: SearchType::named(&search)?
                .own_values(&all)
                .map_err(place)?,
            inputs,
            game,
            given: all.clone(),
            chosen_keys,
            opponent_names: Vec::new(),
        };
        experiment
            .read_opponents()
            .map_err(|error| experiment.in_grammar(error))?;
        Ok(experiment)
    }

    /// Where its episodes are played.
    pub fn evaluator(&self) -> Result<Evaluator, Error> {
        let mut evaluator = self.game.evaluator(&self.own, &self.inputs)?;
        evaluator.max_steps = self.inputs.max_episode_steps;
        if !self.inputs.shortcuts {
            evaluator = evaluator.without_shortcuts();
        }
        if !self.inputs.deterministic {
            evaluator.assume(Determinism::Noisy);
        }
        self.face_opponents(&mut evaluator)?;
        Ok(evaluator)
    }

    /// The game's leaves and sub-trees, and those of the `define` file.
    pub fn vocabulary(&self) -> Result<Vocabulary, Error> {
        let file = self.inputs.define.clone().unwrap_or_default();
        let text = self.definitions()?;
        with_definitions(self.game.vocabulary(), text.as_deref(), file.display())
    }

    fn definitions(&self) -> Result<Option<String>, Error> {
        self.inputs.define.as_deref().map(read_text).transpose()
    }

    /// The text of its grammar.
    pub fn grammar(&self) -> Result<String, Error> {
        match &self.inputs.grammar {
            Some(path) => read_text(path),
            None => self.game.grammar(&self.own),
        }
    }

    /// Checks its grammar as a run would, and returns so many random trees of it.
    pub fn samples(&self, count: usize) -> Result<Vec<Tree>, Error> {
        let (text, vocabulary) = (self.grammar()?, self.vocabulary()?);
        let draw = || {
            let grammar = Grammar::parse(&text)?;
            crate::tools::check_grammar(&grammar, &vocabulary)?;
            let mut few = self.settings.clone();
            few.population = count;
            let mapper = Mapper {
                grammar: &grammar,
                vocabulary: &vocabulary,
                kept: None,
            };
            niwaki_search::random_population(0, &few, mapper, &Default::default())
        };
        let drawn = draw().map_err(|error| self.in_grammar(error))?;
        Ok(drawn.iter().map(|one| one.tree().clone()).collect())
    }

    /// Evolves a tree, and writes the run to `directory`, which must be new or empty. Nothing is
    /// created until the settings and the grammar have been checked. A fault in the grammar is an
    /// [`Error::Input`] that names the file.
    ///
    /// `report` is called as the work goes on and once at the end. If it breaks before then, the
    /// result is [`Error::Stopped`]. After that or any other interruption, [`Self::resume`] goes on.
    pub fn evolve(
        &self,
        directory: &Path,
        report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        self.do_run(&self.new_run()?, directory, report)
    }

    pub(super) fn do_run(
        &self,
        new: &NewRun,
        directory: &Path,
        report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let (mut new, mut start_from) = (new.clone(), self.inputs.start_from.clone());
        for (source, number) in start_from.iter_mut().zip(1..) {
            new.copies.extend(StartCopy::in_place_of(source, number)?);
        }
        let (new, recorded) = (&new, self.recorded(start_from));
        let summary = start_run(new, &recorded, &mut self.evaluator()?, directory, report);
        summary.map_err(|error| self.in_grammar(error))
    }

    /// Goes on with a run, which must be one of `game`, and ends with the files of a run that was
    /// never stopped. `threads` is one a core for 0, and `report` is as for [`Self::evolve`].
    ///
    /// `limits` has new values for any of [`Settings::LIMITS`]. Without one, a finished run is left
    /// as it is, and only its best and pruned trees are played again for the summary.
    pub fn resume(
        game: Arc<dyn Game>,
        directory: &Path,
        limits: &Table,
        threads: usize,
        report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let (mut saved, asked) = (SavedRun::open(directory)?, Layers::of(limits.clone()));
        let asked: Inputs = asked.get(&["rescore", "rename"])?;
        let rescores = asked.rescore || !asked.rename.is_empty();
        let mut copy = None;
        if rescores {
            saved.clone().set_limits(limits.clone())?;
            copy = Some(carry_over(game.clone(), &saved, &renames(&asked.rename)?)?);
            saved = SavedRun::open(directory)?;
        }
        let mut experiment = Self::of_run(game, &saved)?;
        experiment.inputs.threads = threads;
        let evaluator = &mut experiment.evaluator()?;
        if let Some(copy) = copy {
            evaluator.warn(&format!("the run as it was is kept in {}", copy.display()))?;
        }
        resume_run(directory, limits, rescores, evaluator, report)
    }

    /// The experiment that `run` is of. Fails unless `game` is its game.
    pub fn of_run(game: Arc<dyn Game>, run: &SavedRun) -> Result<Self, Error> {
        let game = game.variant(run.task_settings()).unwrap_or(game);
        run.check_game_name(&game.name())?;
        let experiment = Self::of_record(game.clone(), run.settings(), run.task_settings());
        experiment.map_err(|fault| {
            let changes = run
                .leaves()
                .map_or(Vec::new(), |it| game.vocabulary().changes_since(it));
            match run.game() {
                None => run.foreign(fault.message()),
                Some(_) if changes.is_empty() => run.outdated(&[fault.message().to_owned()]),
                Some(_) => run.outdated(&changes),
            }
        })
    }

    /// The reverse of [`Self::recorded`].
    pub(crate) fn of_record(
        game: Arc<dyn Game>,
        settings: &Settings,
        recorded: &Table,
    ) -> Result<Self, SettingsError> {
        let (game, mut theirs) = (game.variant(recorded).unwrap_or(game), recorded.clone());
        let search_settings = SearchType::recorded_values(settings, recorded);
        theirs.retain(|key, _| !Inputs::KEYS.contains(&key) && !search_settings.contains_key(key));
        let own = game.record(theirs.clone())?;
        let mut keys = own.keys().chain(theirs.keys());
        if let Some(key) = keys.find(|&key| own.get(key) != theirs.get(key)) {
            return Err(SettingsError::new(match theirs.get(key) {
                Some(value) => format!("it has `{key}` {value}, unlike {}", game.name()),
                None => format!("it has no `{key}`, unlike {}", game.name()),
            }));
        }
        Ok(Self {
            inputs: Layers::of(recorded.clone()).get(Inputs::KEYS)?,
            settings: settings.clone(),
            game,
            own,
            search_settings,
            given: Layers::default(),
            chosen_keys: Vec::new(),
            opponent_names: Vec::new(),
        })
    }

    /// What a run records beside its [`Settings`]. It names the directory's own copies of files, so
    /// that the run can be repeated when the originals have changed.
    pub(crate) fn recorded(&self, start_from: Vec<PathBuf>) -> Table {
        let inputs = Inputs {
            grammar: self.inputs.grammar.as_ref().map(|_| GRAMMAR.into()),
            define: self.inputs.define.as_ref().map(|_| DEFINE.into()),
            // TOML holds nothing but text.
            start_from: (start_from
                .iter()
                .map(|it| it.to_string_lossy().into_owned().into()))
            .collect(),
            ..self.inputs.clone()
        };
        let mut recorded = self.own.clone();
        recorded.extend(self.search_settings.clone());
        recorded.extend(Table::try_from(inputs).unwrap_or_default());
        recorded
    }

    /// Reads the files that it names, and tries the game's leaves.
    pub(crate) fn new_run(&self) -> Result<NewRun, Error> {
        self.check_leaves()?;
        let grammar = Grammar::parse(&self.grammar()?);
        self.new_run_with(grammar.map_err(|fault| self.in_grammar(fault.into()))?)
    }

    pub(crate) fn check_leaves(&self) -> Result<(), Error> {
        self.vocabulary()?;
        match self.inputs.grammar {
            None => self.game.try_leaves(&self.inputs),
            Some(_) => Ok(()),
        }
    }

    pub(crate) fn new_run_with(&self, grammar: Grammar) -> Result<NewRun, Error> {
        Ok(NewRun {
            search_settings: self.search_settings.clone(),
            start_from: self.inputs.start_from.clone(),
            reference: self.game.reference(&self.own),
            define: self.definitions()?,
            game: Some(self.game.name()),
            self_play: self.self_play()?,
            ..NewRun::new(&self.settings, &grammar)
        })
    }

    /// Gives a fault of the grammar or of a setting its file and line.
    pub(crate) fn in_grammar(&self, error: Error) -> Error {
        let origin = match &self.inputs.grammar {
            Some(path) => path.display().to_string(),
            None => format!("the grammar of {}", self.game.name()),
        };
        match error {
            Error::Grammar(fault) => {
                let (text, line) = (self.grammar().unwrap_or_default(), fault.line());
                Error::Input(format!(
                    "{origin}:{line}: {}",
                    niwaki_support::explained(fault.message(), &text, Some(line))
                ))
            }
            Error::Settings(fault) => self.given.place(fault).into(),
            Error::Depth(_) | Error::NoValidTree(_) => Error::Input(format!("{origin}: {error}")),
            _ => error,
        }
    }
}

/// Where the memetic search is the default, `random` means its control, unless a setting asks for the
/// genetic algorithm's.
fn with_fair_control(given: Layers, defaults: &Layers) -> Result<Layers, SettingsError> {
    let search = |layers: &Layers| layers.get::<Settings>(&["search"]).map(|it| it.search);
    let refused = ignored_settings(RandomRacing::NAME)?;
    if search(&given)? != "random"
        || search(defaults)? != Memetic::NAME
        || refused
            .iter()
            .chain(&["validation"])
            .any(|key| given.has(key))
    {
        return Ok(given);
    }
    Ok(super::with_search(given, RandomRacing::NAME))
}

/// Whether a game is named as in `gym:CartPole-v1`, and not by a file. One letter is a drive.
fn is_address(game: &str) -> bool {
    let scheme = game.split_once(':').map_or("", |(scheme, _)| scheme);
    scheme.len() > 1 && scheme.chars().all(|letter| letter.is_ascii_alphabetic())
}

/// The text of the settings file that one of a game's presets stands for.
pub(crate) fn find_preset(game: &dyn Game, name: &str) -> Result<&'static str, SettingsError> {
    let presets = game.presets();
    let mut all = presets.iter();
    if let Some((_, text)) = all.find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
        return Ok(text);
    }
    let names: Vec<_> = presets.iter().map(|&(name, _)| name).collect();
    let known = match names.is_empty() {
        true => format!("{} has none", game.name()),
        false => format!("the presets are {}", names.join(" and ")),
    };
    let fault = format!("unknown preset `{name}`; {known}");
    Err(SettingsError::of("preset", fault))
}
