//! Reads a run directory.

use std::path::{Path, PathBuf};

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_search::{
    AimResult, Cast, HallOfFameEntry, Individual, Mapper, Settings, Tradeoff, ignored_settings,
    split,
};
use niwaki_support::statistics::mean;
use niwaki_support::{CHECKPOINT, Error, Estimate, read_text, with_definitions, words};
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::store::{
    BestValidated, Checkpoint, DEFINE, Ending, GRAMMAR, Imitation, Row, SETTINGS, is_cut, is_last,
};
use crate::tools::Standing;

/// The most changes to a game that a message lists.
const SHOWN_CHANGES: usize = 12;

/// The behaviour that a run's trees are compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// Its name in the task's vocabulary.
    pub name: String,
    /// Its mean score for a test seed.
    pub test_score: f64,
}

/// How a finished run's result, or a rival of it, did on seeds that nothing was chosen on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FreshScore {
    /// The rival, which is a constant action; `None` for the result.
    pub rival: Option<String>,
    /// Its mean for a seed.
    pub score: Estimate,
    /// How many seeds there were.
    pub seeds: usize,
}

impl FreshScore {
    pub(crate) fn new(rival: Option<String>, scores: &[f64]) -> Self {
        Self {
            rival,
            score: Estimate::of(scores),
            seeds: scores.len(),
        }
    }
}

/// What a run knows of its best tree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BestFigures {
    /// The generation that it is from.
    pub generation: u64,
    /// Its mean score for a training seed of that generation.
    pub training_score: f64,
    /// Its mean score for a validation seed, if the run validates.
    pub validation_score: Option<f64>,
    /// Its mean score for a test seed, if it has been tested.
    pub test_score: Option<f64>,
    /// The effective length of its genome; 0 if it has none.
    pub length: usize,
}

/// A run as its directory last saved it. Opening one writes nothing and takes no lock, so the run
/// may still be going on.
#[derive(Clone, Debug)]
pub struct SavedRun {
    pub(crate) directory: PathBuf,
    pub(crate) checkpoint: Checkpoint,
    /// Whether the budget is no longer the checkpoint's.
    pub(crate) has_new_budget: bool,
    /// A limit that leaves the new budget no room, its value, and what is spent of it.
    pub(crate) binding_limit: Option<(&'static str, u64, u64)>,
    pub(super) settings: Settings,
    task_settings: Table,
}

impl SavedRun {
    /// Whether `directory` holds a run, sound or not.
    pub fn is_run(directory: impl AsRef<Path>) -> bool {
        directory.as_ref().join(CHECKPOINT).is_file()
    }

    /// Reads a run, and checks that it is whole.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, Error> {
        let directory = directory.as_ref();
        let checkpoint = Checkpoint::read(directory)?;
        let (settings, task_settings) = split(&checkpoint.settings)
            .map_err(|cause| Error::damaged(&directory.join(CHECKPOINT), cause))?;
        let mut run = Self {
            directory: directory.to_owned(),
            checkpoint,
            has_new_budget: false,
            binding_limit: None,
            settings,
            task_settings,
        };
        run.check_shape()?;
        run.check_copy(GRAMMAR, &run.checkpoint.grammar, "it is another grammar")?;
        if let Some(define) = &run.checkpoint.define {
            run.check_copy(DEFINE, define, "it has other definitions")?;
        }
        run.follow_settings_file()?;
        Ok(run)
    }

    /// The run's settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The other keys of its `settings.toml`.
    pub fn task_settings(&self) -> &Table {
        &self.task_settings
    }

    /// What messages call its game, if it recorded that.
    pub fn game(&self) -> Option<&str> {
        self.checkpoint.game.as_deref()
    }

    /// The leaves and sub-trees of its game, if it recorded them.
    pub fn leaves(&self) -> Option<&Vocabulary> {
        self.checkpoint.leaves.as_ref()
    }

    /// Whether it took its game to be deterministic.
    pub fn is_deterministic(&self) -> bool {
        !self.checkpoint.noisy
    }

    /// The names of the task's metrics.
    pub fn metrics(&self) -> &[String] {
        &self.checkpoint.metrics
    }

    /// The column of each metric in `generations.csv`.
    pub fn metric_columns(&self) -> Vec<String> {
        super::contents::metric_columns(self.metrics())
    }

    /// The reference behaviour, if the run was given one.
    pub fn reference(&self) -> Option<&Reference> {
        self.checkpoint.reference.as_ref()
    }

    /// A row for each finished generation.
    pub fn history(&self) -> &[Row] {
        &self.checkpoint.history
    }

    /// The best tree of the last finished generation, in the notation.
    pub fn best(&self) -> Option<&str> {
        self.checkpoint.best.as_deref()
    }

    /// The pruned form of the best tree, in the notation, if the run has made it.
    pub fn pruned(&self) -> Option<&str> {
        self.checkpoint.pruned.as_deref()
    }

    /// The pruned tree's mean score for a test seed, if the run recorded it.
    pub fn pruned_test_score(&self) -> Option<f64> {
        self.checkpoint.pruned_test_score
    }

    /// The figures of the [best](Self::best) tree. With validation they are not those of the last row,
    /// which describes the fittest of its generation.
    pub fn best_figures(&self) -> Option<BestFigures> {
        let row = self.history().last()?;
        let mut figures = BestFigures {
            generation: row.generation,
            training_score: row.best_fitness,
            validation_score: None,
            test_score: row.test_score,
            length: row.best_length,
        };
        if let Some(BestValidated {
            individual,
            score,
            generation,
        }) = &self.checkpoint.best_validated
        {
            let grammar = Grammar::parse(&self.checkpoint.grammar).ok();
            let mapping = grammar.and_then(|grammar| grammar.map(&individual.genome));
            (figures.generation, figures.validation_score) = (*generation, Some(*score));
            figures.training_score = mean(&individual.scores)?;
            figures.length = mapping.map_or(0, |mapping| mapping.effective());
        }
        Some(figures)
    }

    /// With several objectives, the last generation's Pareto front; else nothing.
    pub fn front(&self) -> &[Tradeoff] {
        &self.checkpoint.front
    }

    /// The limit that has ended it, or is about to, unless that is the GA's own budget or patience.
    pub fn ending(&self) -> Option<Ending> {
        self.checkpoint.ending
    }

    /// The best tree at each size, smallest first, if its search keeps them.
    pub fn hall_of_fame(&self) -> &[HallOfFameEntry] {
        self.checkpoint.hall_of_fame.entries()
    }

    /// Once a long enough run of a game of measures is finished, its result's and its rivals' scores.
    pub fn fresh_scores(&self) -> &[FreshScore] {
        &self.checkpoint.fresh_scores
    }

    /// The keys of the settings that its search does not follow.
    pub fn ignored_settings(&self) -> Vec<&'static str> {
        ignored_settings(&self.settings.search).unwrap_or_default()
    }

    /// Where it is saved.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The best tree in each cell of a grid over some traits, if its search keeps them.
    pub fn cast(&self) -> &Cast {
        &self.checkpoint.cast
    }

    /// Once it is finished, each of its aims beside what fresh episodes gave.
    pub fn aims(&self) -> &[AimResult] {
        &self.checkpoint.aim_results
    }

    /// What it knows of its teacher, if it began by imitating one.
    pub fn imitation(&self) -> Option<&Imitation> {
        self.checkpoint.imitation.as_ref()
    }

    /// After self-play, how some of its champions and its result did against each other.
    pub fn standings(&self) -> &[Standing] {
        self.checkpoint
            .league
            .as_ref()
            .map_or(&[], |it| &it.standings)
    }

    /// Whether the budget or the patience is spent, and the result tested.
    pub fn is_finished(&self) -> bool {
        self.history().last().is_some_and(|last| {
            let best_validated = self.checkpoint.best_validated.as_ref();
            let is_spent = is_last(
                &self.settings,
                last.generation,
                last.evaluations,
                best_validated,
            );
            (self.checkpoint.is_over || is_spent && !self.settings.has_final_generation())
                && last.test_score.is_some()
        })
    }

    /// Its grammar, and the game's vocabulary with the run's definitions.
    pub(crate) fn grammar_and_vocabulary(
        &self,
        game: &Vocabulary,
    ) -> Result<(Grammar, Vocabulary), Error> {
        let Checkpoint {
            grammar, define, ..
        } = &self.checkpoint;
        let path = self.directory.join(DEFINE);
        let game = &self.leaves().map_or(game.clone(), |it| game.reading_as(it));
        Ok((
            Grammar::parse(grammar).map_err(|cause| self.damaged(cause))?,
            with_definitions(game, define.as_deref(), path.display())?,
        ))
    }

    /// See [`Mapper::kept`].
    pub(crate) fn kept(&self, vocabulary: &Vocabulary) -> Result<Option<Tree>, Error> {
        self.parse(self.checkpoint.kept.as_deref(), vocabulary)
    }

    /// The tree that it returned, or else its best so far.
    pub(crate) fn result(&self, vocabulary: &Vocabulary) -> Result<Option<Tree>, Error> {
        let (_, vocabulary) = self.grammar_and_vocabulary(vocabulary)?;
        self.parse(self.pruned().or(self.best()), &vocabulary)
    }

    /// Reads one of the checkpoint's trees.
    pub(crate) fn parse(
        &self,
        text: Option<&str>,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Tree>, Error> {
        let tree = text.map(|text| Tree::parse(text, vocabulary));
        tree.transpose()
            .map_err(|cause| self.foreign(&cause.to_string()))
    }

    pub(crate) fn population(
        &self,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Individual>, Error> {
        let kept = self.kept(vocabulary)?;
        let mapper = Mapper {
            grammar,
            vocabulary,
            kept: kept.as_ref(),
        };
        let members = self.checkpoint.population.iter();
        members
            .map(|member| Individual::restore(member, mapper))
            .collect::<Result<_, _>>()
            .map_err(|cause| self.foreign(&cause))
    }

    pub(crate) fn best_validated(
        &self,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Option<BestValidated>, Error> {
        let Some(BestValidated {
            individual,
            score,
            generation,
        }) = &self.checkpoint.best_validated
        else {
            return Ok(None);
        };
        let kept = self.kept(vocabulary)?;
        let individual = Individual::restore(
            individual,
            Mapper {
                grammar,
                vocabulary,
                kept: kept.as_ref(),
            },
        )
        .map_err(|cause| self.foreign(&cause))?;
        Ok(Some(BestValidated {
            individual,
            score: *score,
            generation: *generation,
        }))
    }

    /// Fails if it has recorded another name for its game.
    pub(crate) fn check_game_name(&self, name: &str) -> Result<(), Error> {
        match self.game().filter(|&it| it != name) {
            Some(other) => Err(self.foreign(&format!("it plays {other}, not {name}"))),
            None => Ok(()),
        }
    }

    /// The error for a game that has had these `changes`.
    pub(crate) fn outdated(&self, changes: &[String]) -> Error {
        let mut lines = Vec::from_iter(changes.iter().take(SHOWN_CHANGES).cloned());
        lines.extend(
            (changes.len() > SHOWN_CHANGES)
                .then(|| format!("and {} more", changes.len() - SHOWN_CHANGES)),
        );
        Error::Input(format!(
            "the game has changed since {} was run:\n  {}\nTo carry the run over, resume with `--rescore` (`rescore=True`), or with `--rename OLD=NEW` for a new name",
            self.directory.display(),
            lines.join("\n  ")
        ))
    }

    pub(crate) fn foreign(&self, cause: &str) -> Error {
        let name = self.directory.display();
        Error::Input(format!("{name} is a run of another task: {cause}"))
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(&self.directory.join(CHECKPOINT), cause)
    }

    /// What the checksum cannot vouch for if another program wrote the file.
    fn check_shape(&self) -> Result<(), Error> {
        self.settings
            .validate()
            .map_err(|cause| self.damaged(cause))?;
        let (history, population) = (self.history(), &self.checkpoint.population);
        let scores = self.settings.schedule.width() * usize::from(!history.is_empty());
        let row_fits = |(row, number): (&Row, u64)| {
            let metrics = row.test_score.map_or(0, |_| self.metrics().len());
            row.generation == number && row.test_metrics.len() == metrics
        };
        let can_breed = population.len() == self.settings.population
            && population.iter().all(|one| one.scores.len() == scores)
            && population.iter().any(|one| one.tree.is_none());
        let fits = (can_breed || !(self.settings.follows_schedule() || population.is_empty()))
            && history.iter().zip(1..).all(row_fits);
        fits.then_some(())
            .ok_or_else(|| self.damaged("its population or history does not fit its settings"))
    }

    /// The text of a file that repeats part of the checkpoint. If it is missing or cut short, resuming restores it.
    fn copy(&self, name: &str, used: &str) -> Result<Option<String>, Error> {
        let path = self.directory.join(name);
        let text = path.exists().then(|| read_text(&path)).transpose()?;
        Ok(text.filter(|text| !is_cut(text, used)))
    }

    fn changed(&self, name: &str, what: impl Into<String>) -> Error {
        Error::Changed {
            path: self.directory.join(name),
            what: what.into(),
        }
    }

    fn check_copy(&self, name: &str, used: &str, change: &str) -> Result<(), Error> {
        match self.copy(name, used)? {
            Some(text) if !words(&text).eq(words(used)) => Err(self.changed(name, change)),
            _ => Ok(()),
        }
    }

    /// Takes the limits from `settings.toml`, which is written first when a run is extended.
    /// Any other difference is an edit that the run cannot follow.
    fn follow_settings_file(&mut self) -> Result<(), Error> {
        let Some(text) = self.copy(SETTINGS, &self.checkpoint.settings)? else {
            return Ok(());
        };
        let (settings, task) = split(&text).map_err(|cause| self.changed(SETTINGS, cause))?;
        let flat = |settings: &Settings, task: &Table| {
            let known = Table::try_from(settings).unwrap_or_default();
            known.into_iter().chain(task.clone()).collect::<Table>()
        };
        let found = flat(&settings, &task);
        let used = flat(&self.settings, &self.task_settings);
        let mut keys = used.keys().chain(found.keys());
        let differs = |key: &&String| used.get(*key) != found.get(*key);
        let is_new_limit =
            |key: &String| Settings::LIMITS.contains(&&**key) && found.contains_key(key);
        if let Some(key) = keys.find(|key| differs(key) && !is_new_limit(key)) {
            let value = used.get(key).map_or("not set".into(), ToString::to_string);
            return Err(self.changed(SETTINGS, format!("`{key}` was {value}")));
        }
        let changed = found
            .keys()
            .filter(differs)
            .map(|key| (key.clone(), found[key].clone()));
        self.set_limits(changed.collect())
            .map_err(|cause| self.changed(SETTINGS, cause.to_string()))
    }
}
