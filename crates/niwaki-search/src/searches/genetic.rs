//! The papers' genetic algorithm, and random search, which differs only in where offspring come from.
//!
//! `breeding` makes offspring, and `noise` steadies their fitness. All that either search keeps
//! between generations is in the population.

use niwaki_support::{Error, Setting, SettingsError};
use serde::{Deserialize, Serialize};

use super::Search;
use super::breeding::offspring;
use super::noise::{assign_merits, drop_oldest_scores};
use crate::context::Context;
use crate::individual::Individual;
use crate::settings::{Settings, Variation};

const SELECTION_SETTINGS: &[&str] = &["schedule", "elitism", "noise", "objectives"];
const BREEDING_SETTINGS: &[&str] = &[
    "tournament",
    "crossover",
    "swap",
    "mutations",
    "max_blocks",
    "guided",
    "variation",
];

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct GeneticAlgorithm {}

impl Search for GeneticAlgorithm {
    const NAME: &str = "ga";
    const FOLLOWS_SCHEDULE: bool = true;
    const BREEDS_GENOMES: bool = true;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(&[SELECTION_SETTINGS, BREEDING_SETTINGS].concat())
    }

    fn check(settings: &Settings) -> Result<(), SettingsError> {
        check_selection(settings)?;
        if settings.guided && settings.variation == Variation::Subtrees {
            let fault = "cannot be `subtrees` with `guided`, which has a crossover of its own";
            return Err(SettingsError::about("variation", fault.to_owned()));
        }
        Ok(())
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        generation(context, |context, parents| Ok(offspring(context, parents)))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RandomSearch {}

impl Search for RandomSearch {
    const NAME: &str = "random";
    const FOLLOWS_SCHEDULE: bool = true;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(SELECTION_SETTINGS)
    }

    fn check(settings: &Settings) -> Result<(), SettingsError> {
        check_selection(settings)
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        generation(context, |context, _| context.random_population())
    }
}

fn check_selection(settings: &Settings) -> Result<(), SettingsError> {
    if settings.has_objectives() && settings.elitism != Settings::default().elitism {
        let fault = "does not apply to `objectives`, where all parents compete; leave it out";
        return Err(SettingsError::about("elitism", fault.to_owned()));
    }
    Ok(())
}

/// Plays the offspring on the generation's seeds and their parents on the new ones, and selects.
fn generation(
    context: &mut Context,
    breed: impl FnOnce(&Context, &[Individual]) -> Result<Vec<Individual>, Error>,
) -> Result<Vec<Individual>, Error> {
    let seeds = context.scheduled_seeds();
    if context.generation == 0 {
        let mut first: Vec<_> = context
            .population
            .iter()
            .map(Individual::unscored)
            .collect();
        context.play(&mut first, &seeds)?;
        return Ok(select(context, first));
    }
    let stride = context.settings.schedule.stride();
    let (old_seeds, new_seeds) = seeds.split_at(seeds.len() - stride);
    let mut parents = context.population.to_vec();
    drop_oldest_scores(context.settings.noise, &mut parents, stride);
    let mut everyone = breed(context, &parents)?;
    if context.is_noisy() {
        // The parents may owe their rank to luck, so those who can stay play every seed again.
        parents.truncate(surviving_parents(context));
        parents.iter_mut().for_each(Individual::forget_scores);
        everyone.append(&mut parents);
    }
    context.play(&mut everyone, old_seeds)?;
    // Parents meet the new seeds in one batch with their offspring, who play much like them.
    everyone.append(&mut parents);
    context.play(&mut everyone, new_seeds)?;
    Ok(select(context, everyone))
}

/// The next population, best first. `everyone` is the offspring and then any parents.
fn select(context: &Context, mut everyone: Vec<Individual>) -> Vec<Individual> {
    let size = context.population.len();
    if !context.objectives.is_empty() {
        return context.objectives.select(everyone, size);
    }
    assign_merits(context.settings.noise, &mut everyone, size);
    let (parents, method) = (everyone.split_off(size), context.settings.method());
    method.replace(parents, everyone, Individual::merit)
}

/// How many parents can pass into the next generation.
fn surviving_parents(context: &Context) -> usize {
    let size = context.population.len();
    match context.objectives.is_empty() {
        true => context.settings.method().elite(size),
        false => size,
    }
}
