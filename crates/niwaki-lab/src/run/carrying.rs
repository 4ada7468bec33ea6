//! Carries a stored run over to a game that has other leaves, ranges, names or metrics now.

use std::path::PathBuf;
use std::sync::Arc;

use niwaki_bt::syntax::Renames;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Grammar, Random};
use niwaki_search::{
    Aims, Individual, Mapper, SavedIndividual, SearchType, Settings, random_population,
};
use niwaki_support::{Error, SettingsError, read_text, replace_file, with_definitions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Experiment;
use super::start::adopt;
use crate::game::Game;
use crate::settings::Inputs;
use crate::store::{Checkpoint, DEFINE, RunDirectory, SavedRun};
use crate::tools::check_grammar;

/// Copies the run to a folder inside it, which is returned, and rewrites it for `game`. Its scores are still the old ones.
/// Nothing is written if it cannot be carried over.
pub(super) fn carry_over(
    game: Arc<dyn Game>,
    saved: &SavedRun,
    renames: &Renames,
) -> Result<PathBuf, Error> {
    let game = game.variant(saved.task_settings()).unwrap_or(game);
    saved.check_game_name(&game.name())?;
    let carried = carried(game, saved, renames)?;
    let mut directory = RunDirectory::open(saved.directory(), saved.leaves())?;
    let copy = directory.keep_copy()?;
    if let Some(checkpoint) = carried {
        directory.replace(&checkpoint)?;
        let starts = saved
            .task_settings()
            .get("start_from")
            .and_then(|it| it.as_array());
        for path in (1..=starts.map_or(0, Vec::len))
            .map(|it| saved.directory().join(format!("start-{it}.bt")))
            .filter(|it| it.is_file())
        {
            replace_file(&path, renames.apply(&read_text(&path)?))?;
        }
    }
    Ok(copy)
}

/// The checkpoint as it is for `game`, unless that declares all that it did.
fn carried(
    game: Arc<dyn Game>,
    saved: &SavedRun,
    renames: &Renames,
) -> Result<Option<Checkpoint>, Error> {
    let (mut settings, mut recorded) = (saved.settings().clone(), saved.task_settings().clone());
    let is_alike = Experiment::of_record(game.clone(), &settings, &recorded).is_ok();
    let searching = SearchType::recorded_values(&settings, &recorded);
    let mut chosen = recorded.clone();
    chosen.retain(|key, _| game.settings().iter().any(|it| it.key == key));
    recorded.retain(|key, _| Inputs::KEYS.contains(&key) || searching.contains_key(key));
    recorded.extend(game.record(chosen)?);
    settings.aim = renames.apply(&settings.aim);
    for key in ["opponent", "traits"] {
        if let Some(value) = recorded.get_mut(key) {
            rename_setting(value, renames);
        }
    }
    let mut experiment = Experiment::of_record(game.clone(), &settings, &recorded)?;
    experiment.inputs.opponent.clear();
    let evaluator = game.evaluator(&experiment.own, &experiment.inputs)?;
    let metrics = &evaluator.description().metrics;
    if is_alike && renames.pairs().is_empty() && saved.metrics() == metrics {
        return Ok(None);
    }

    let stored = saved.leaves().unwrap_or(game.vocabulary());
    check_names(renames, stored, game.vocabulary())?;
    let (old_grammar, old) = saved.grammar_and_vocabulary(stored)?;
    let mut checkpoint = saved.checkpoint.clone();
    checkpoint.define = checkpoint.define.map(|it| renames.apply(&it));
    let define = saved.directory().join(DEFINE);
    let new = with_definitions(
        game.vocabulary(),
        checkpoint.define.as_deref(),
        define.display(),
    )?;
    let translator = Translator {
        old: &old,
        new: &new,
        renames,
    };
    let needed = |what: &str, text: &str| {
        translator.tree(text).map_err(|cause| Error::Input(format!(
            "{} cannot be carried over, since {what} does not fit the game: {cause}\nIf the game has a new name for it, add `--rename OLD=NEW`",
            saved.directory().display()
        )))
    };
    let result = saved
        .pruned()
        .or(saved.best())
        .map(|it| needed("its best tree", it))
        .transpose()?;
    let kept = checkpoint
        .kept
        .as_ref()
        .map(|it| needed("its `keep`", it))
        .transpose()?;
    for opponent in recorded
        .get("opponent")
        .and_then(|it| it.as_array())
        .into_iter()
        .flatten()
    {
        let tree = opponent.as_str().filter(|it| it.contains('\n'));
        tree.map(|it| Tree::parse(it, &new))
            .transpose()
            .map_err(|it| saved.foreign(&format!("its opponent has {}", it.message())))?;
    }

    let grammar = match experiment.inputs.grammar {
        Some(_) => Grammar::parse(&renames.apply(old_grammar.source()))?,
        None => Grammar::parse(&game.grammar(&experiment.own)?)?,
    };
    check_grammar(&grammar, &new).map_err(|it| experiment.in_grammar(it.into()))?;
    let mapper = Mapper {
        grammar: &grammar,
        vocabulary: &new,
        kept: kept.as_ref(),
    };
    let mut random_trees = random_population(0, &settings, mapper, &evaluator.threads)?;
    let stand_in = result.unwrap_or_else(|| random_trees[0].tree().clone());
    let (search, random) = (
        SearchType::named(&settings.search)?,
        &mut Random::new(settings.seed, 0),
    );
    let mut carry = |one: &Individual, before: &SavedIndividual, other: Individual| {
        let adopted = translator
            .tree(&one.tree().to_string())
            .ok()
            .map(|it| adopt(it, search, mapper, &settings, random));
        let now = adopted.transpose()?.unwrap_or(other).saved();
        Ok::<_, Error>(SavedIndividual {
            scores: before.scores.clone(),
            ..now
        })
    };
    let population = saved.population(&old_grammar, &old)?;
    for (index, (one, stored)) in population
        .iter()
        .zip(&mut checkpoint.population)
        .enumerate()
    {
        let other = match settings.follows_schedule() {
            true => random_trees[index].clone(),
            false => Individual::fixed(stand_in.clone(), &new)?,
        };
        *stored = carry(one, stored, other)?;
    }
    if let Some((best, stored)) = saved
        .best_validated(&old_grammar, &old)?
        .zip(checkpoint.best_validated.as_mut())
    {
        stored.individual = carry(
            &best.individual,
            &stored.individual,
            Individual::fixed(stand_in.clone(), &new)?,
        )?;
    }
    keep_one_that_breeds(&mut checkpoint, &settings, random_trees.swap_remove(0));
    // A choice may hold a genome of the old grammar.
    if let Some((chosen, _)) = &mut checkpoint.choice {
        (chosen.genome, chosen.tree) = (Vec::new(), saved.best().map(str::to_owned));
    }

    if let Some(state) = checkpoint.search.as_object_mut() {
        state.shift_remove("emitters");
    }
    let trees = Replacer {
        translator,
        stand_in: stand_in.to_string(),
    };
    let it = &mut checkpoint;
    trees.within(&mut it.search);
    trees.within(&mut it.hall_of_fame);
    trees.within(&mut it.cast);
    trees.within(&mut it.league);
    trees.within(&mut it.given);
    trees.within(&mut it.choice);
    for tree in [
        &mut it.best,
        &mut it.pruned,
        &mut it.kept,
        &mut it.earlier_result,
    ] {
        trees.within(tree);
    }
    it.aims = Aims::parse(&settings.aim, metrics, &new)?.with_units_of(&it.aims);
    niwaki_search::renew_traits(&mut it.search, metrics, &new)?;
    if let Some(imitation) = &mut it.imitation {
        (imitation.held_out, imitation.agreement) = (Default::default(), None);
    }
    for row in it.history.iter_mut().filter(|it| it.test_score.is_some()) {
        let before = |name| saved.metrics().iter().position(|it| it == name);
        row.test_metrics = Vec::from_iter(
            metrics
                .iter()
                .map(|it| before(it).map_or(f64::NAN, |at| row.test_metrics[at])),
        );
    }
    (it.settings, it.grammar) = (
        settings.to_toml_with(&recorded)?,
        grammar.source().to_owned(),
    );
    (it.metrics, it.leaves) = (metrics.clone(), Some(game.vocabulary().clone()));
    (it.spot_check, it.monitored) = (None, None);
    it.final_scores.clear();
    Ok(Some(checkpoint))
}

/// A new grammar may be able to write none of a genetic algorithm's trees.
fn keep_one_that_breeds(checkpoint: &mut Checkpoint, settings: &Settings, random: Individual) {
    let is_barren =
        settings.follows_schedule() && checkpoint.population.iter().all(|it| it.tree.is_some());
    if let Some(last) = checkpoint.population.last_mut().filter(|_| is_barren) {
        (last.genome, last.tree) = (random.genome().to_vec(), None);
    }
}

fn rename_setting(value: &mut toml::Value, renames: &Renames) {
    match value {
        toml::Value::String(text) => *text = renames.apply(text),
        toml::Value::Array(items) => items.iter_mut().for_each(|it| rename_setting(it, renames)),
        _ => {}
    }
}

fn check_names(
    renames: &Renames,
    before: &Vocabulary,
    now: &Vocabulary,
) -> Result<(), SettingsError> {
    for (old, new) in renames.pairs() {
        let fault = match (before.declares(old), now.declares(new)) {
            (false, _) => format!("names `{old}`, which the run's game did not have"),
            (_, false) => format!("names `{new}`, which the game does not have"),
            _ => continue,
        };
        return Err(SettingsError::about("rename", fault));
    }
    Ok(())
}

/// Reads the run's trees for the changed game.
#[derive(Clone, Copy)]
struct Translator<'a> {
    old: &'a Vocabulary,
    new: &'a Vocabulary,
    renames: &'a Renames,
}

impl Translator<'_> {
    /// Printing gives the numbers of an action their names, so their order does not matter.
    fn tree(self, text: &str) -> Result<Tree, String> {
        let printed = Tree::parse(text, self.old).map_or(text.to_owned(), |it| it.to_string());
        Tree::parse(&self.renames.apply(&printed), self.new).map_err(|it| it.message().to_owned())
    }
}

/// Translates every text that is a tree, wherever a search or an archive keeps it.
struct Replacer<'a> {
    translator: Translator<'a>,
    /// It takes the place of each tree that needs something that is gone.
    stand_in: String,
}

impl Replacer<'_> {
    fn within<T: Serialize + DeserializeOwned>(&self, part: &mut T) {
        let mut value = serde_json::to_value(&*part).expect("a checkpoint is JSON");
        self.walk(&mut value, "");
        *part = serde_json::from_value(value).expect("only texts have changed");
    }

    fn walk(&self, value: &mut Value, key: &str) {
        match value {
            Value::String(text) if key == "name" => *text = self.translator.renames.apply(text),
            Value::String(text) if Tree::parse(text, self.translator.old).is_ok() => {
                *text = self
                    .translator
                    .tree(text)
                    .map_or(self.stand_in.clone(), |it| it.to_string());
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.walk(it, key)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| self.walk(it, key)),
            _ => {}
        }
    }
}
