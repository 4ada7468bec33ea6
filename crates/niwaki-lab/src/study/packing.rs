//! Packs an experiment, with the files that it names, into a recipe, and runs it from there.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use niwaki_ge::Grammar;
use niwaki_search::{Progress, Settings, split};
use niwaki_support::{CHECKPOINT, Error, SettingsError, cannot_write, read_text, read_tree};

use super::recipe::Recipe;
use crate::game::Game;
use crate::run::{Experiment, NewRun, Run};
use crate::store::SavedRun;

/// The name of the definitions among a recipe's inputs.
const DEFINITIONS: &str = "<define>";

/// Checks that a run could begin. `typed` is its `start_from` as the study file has it, which
/// stays the same wherever the study is run from.
pub(super) fn pack(experiment: &Experiment, typed: Vec<PathBuf>) -> Result<Recipe, SettingsError> {
    let fault = |key| move |error: Error| SettingsError::of(key, error.to_string());
    let vocabulary = experiment.vocabulary().map_err(fault("define"))?;
    experiment.check_leaves().map_err(fault("game"))?;
    let new = try_grammar(experiment)?;
    let recorded = experiment.recorded(typed.clone());
    let mut recipe = Recipe {
        settings: experiment.settings.to_toml_with(&recorded)?,
        grammar: new.grammar.source().into(),
        inputs: Default::default(),
    };
    if let Some(text) = &new.define {
        recipe
            .inputs
            .insert(DEFINITIONS.to_owned(), text.as_str().into());
    }
    // A tree is packed in the notation, and a run as its checkpoint.
    for (name, path) in typed.iter().zip(&new.start_from) {
        let name = name.to_string_lossy();
        let input = || match path.is_dir() {
            true => {
                let run = SavedRun::open(path)?;
                let (grammar, words) = run.grammar_and_vocabulary(&vocabulary)?;
                run.population(&grammar, &words)?;
                let checkpoint = read_text(&path.join(CHECKPOINT))?;
                Ok((format!("{name}/{CHECKPOINT}"), checkpoint))
            }
            false => Ok((name.to_string(), read_tree(path, &vocabulary)?.to_string())),
        };
        let (name, text) = input().map_err(fault("start_from"))?;
        recipe.inputs.insert(name, text.into());
    }
    new.check_population_size().map_err(fault("start_from"))?;
    Ok(recipe)
}

/// The experiment's new run, once its grammar has made a few first trees.
fn try_grammar(experiment: &Experiment) -> Result<NewRun, SettingsError> {
    let mut few = experiment.clone();
    (few.settings.population, few.inputs.threads) = (2, 1);
    few.inputs.start_from.clear();
    few.settings.elitism = Settings::default().elitism;
    let attempt = || {
        let grammar = Grammar::parse(&few.grammar()?)?;
        Run::start(&few.new_run_with(grammar.clone())?, &few.evaluator()?)?;
        experiment.new_run_with(grammar)
    };
    attempt().map_err(|error| {
        let key = match error {
            Error::Settings(fault) => return fault,
            Error::Input(_) | Error::Grammar(_) => "grammar",
            _ if few.settings.max_depth.is_some() => "max_depth",
            _ if few.settings.min_depth.is_some() => "min_depth",
            _ => "grammar",
        };
        SettingsError::of(key, few.in_grammar(error).to_string())
    })
}

/// Does the run that `recipe` describes.
pub(super) fn evolve(
    recipe: &Recipe,
    game: Arc<dyn Game>,
    directory: &Path,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<(), Error> {
    let (settings, recorded) = split(&recipe.settings).map_err(Error::Input)?;
    let mut experiment = Experiment::of_record(game, &settings, &recorded)?;
    (experiment.inputs.threads, experiment.inputs.define) = (threads, None);
    experiment.check_leaves()?;
    let mut new = experiment.new_run_with(Grammar::parse(&recipe.grammar)?)?;
    new.define = recipe.inputs.get(DEFINITIONS).map(|text| text.to_string());
    let scratch = tempfile::tempdir().map_err(cannot_write(&std::env::temp_dir()))?;
    for (source, number) in new.start_from.iter_mut().zip(1..) {
        let name = source.to_string_lossy().into_owned();
        *source = scratch.path().join(format!("start-{number}"));
        let checkpoint = recipe.inputs.get(&format!("{name}/{CHECKPOINT}"));
        match (recipe.inputs.get(&name), checkpoint) {
            (Some(tree), _) => fs::write(&source, &**tree),
            (None, Some(run)) => {
                fs::create_dir(&source).and_then(|()| fs::write(source.join(CHECKPOINT), &**run))
            }
            (None, None) => return Err(Error::Input(format!("the job lacks `{name}`"))),
        }
        .map_err(cannot_write(source))?;
    }
    let evaluator = &mut experiment.evaluator()?;
    crate::run::start_run(&new, &recorded, evaluator, directory, report).map(drop)
}
