//! What a search works with in one generation.

use std::collections::HashSet;
use std::ops::ControlFlow;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Random};
use serde::de::DeserializeOwned;
use toml::Table;

use super::{Budget, HallOfFame, Individual, Mapper, Objectives, Progress, random_population};
use crate::game::{Evaluator, Outcome, episodes, is_noisy, play_checked};
use crate::settings::{Layers, Settings};
use crate::support::Error;

/// How many individuals are played between two reports of progress.
const BATCH: usize = 1000;

/// What a [`Search`](super::Search) can see and do in one generation.
pub struct Context<'a> {
    /// How many generations have gone before.
    pub generation: u64,
    /// The run's settings.
    pub settings: &'a Settings,
    /// The run's grammar.
    pub grammar: &'a Grammar,
    /// The leaves and sub-trees that trees can use.
    pub vocabulary: &'a Vocabulary,
    /// The last generation's population; at first, given and random trees without scores.
    pub population: &'a [Individual],
    /// The best tree at each size. The run saves it, and returns it with its result.
    pub hall_of_fame: HallOfFame,
    /// A given tree with a `keep`. Every tree of the run must [keep its rules](Tree::keeps_rules_of).
    pub kept: Option<&'a Tree>,
    /// The tree that is being improved, from which the result should differ no more than pays.
    pub(crate) original: Option<&'a Tree>,
    pub(crate) budget: Budget,
    pub(crate) objectives: &'a Objectives,
    pub(crate) own_settings: &'a Table,
    /// How many training seeds have been handed out as fresh ones.
    pub(crate) used_seeds: u64,
    pub(crate) evaluator: &'a mut dyn Evaluator,
    pub(crate) report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
}

impl<'a> Context<'a> {
    pub(crate) fn mapper(&self) -> Mapper<'a> {
        Mapper {
            grammar: self.grammar,
            vocabulary: self.vocabulary,
            kept: self.kept,
        }
    }

    /// What is left of the run's limits.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The values of the settings that the search [declares](super::Search::settings) for itself.
    pub fn own_settings<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let keys: Vec<_> = self.own_settings.keys().map(String::as_str).collect();
        Ok(Layers::of(self.own_settings.clone()).get(&keys)?)
    }

    /// Whether one tree can score differently on one seed.
    pub fn is_noisy(&self) -> bool {
        is_noisy(self.evaluator)
    }

    /// This generation's own random generator. Every call starts it anew.
    pub fn random(&self) -> Random {
        Random::new(self.settings.seed, self.generation)
    }

    /// A population of random derivations, which no other generation gets.
    pub fn random_population(&self) -> Result<Vec<Individual>, Error> {
        random_population(
            self.generation,
            self.settings,
            self.mapper(),
            &self.evaluator.threads(),
        )
    }

    /// The individual that a genome maps to, if it is valid.
    pub fn develop(&self, genome: Vec<Codon>) -> Option<Individual> {
        Individual::develop(genome, self.mapper()).ok()
    }

    /// An individual that is just this tree.
    pub fn individual(&self, tree: Tree) -> Result<Individual, Error> {
        Individual::fixed(tree, self.vocabulary)
    }

    /// An individual for each different tree.
    pub fn individuals(
        &self,
        trees: impl IntoIterator<Item = Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let mut seen = HashSet::new();
        let distinct = trees.into_iter().filter(|it| seen.insert(it.to_string()));
        distinct.map(|tree| self.individual(tree)).collect()
    }

    /// Reads a tree that the search has kept in its state as text.
    pub fn parse(&self, text: &str) -> Result<Tree, Error> {
        let fault = |cause| Error::Input(format!("the search's saved tree is unsound: {cause}"));
        Tree::parse(text, self.vocabulary).map_err(fault)
    }

    /// The training seeds that the `schedule` gives this generation, oldest first.
    pub fn scheduled_seeds(&self) -> Vec<i64> {
        let indices = self.settings.schedule.places(self.generation);
        indices.map(|at| self.settings.training_seed(at)).collect()
    }

    /// Training seeds that this has not returned before in the run.
    pub fn fresh_seeds(&mut self, count: usize) -> Vec<i64> {
        let indices = self.used_seeds..self.used_seeds + count as u64;
        self.used_seeds = indices.end;
        indices.map(|at| self.settings.training_seed(at)).collect()
    }

    /// Plays `count` fresh seeds, or as many as the budget allows, but at least one.
    pub fn play_fresh(
        &mut self,
        individuals: &mut [Individual],
        count: usize,
    ) -> Result<(), Error> {
        let affordable = self.budget.remaining_evaluations() / individuals.len().max(1);
        let seeds = self.fresh_seeds(count.min(affordable).max(1));
        self.play(individuals, &seeds)
    }

    /// Adds a score for each seed to each individual, and charges the budget. Test seeds are refused.
    pub fn play(&mut self, individuals: &mut [Individual], seeds: &[i64]) -> Result<(), Error> {
        if seeds.is_empty() {
            return Ok(());
        }
        self.settings.test_seeds.keep_from("a search", seeds)?;
        let cases = self.evaluator.description().cases;
        let episodes = episodes(seeds, 0..cases)?;
        for batch in individuals.chunks_mut(BATCH) {
            if (self.report)(self.budget.progress).is_break() {
                return Err(Error::Stopped);
            }
            let players: Vec<_> = batch.iter().map(|individual| &*individual.player).collect();
            let rows = play_checked(self.evaluator, &players, &episodes)?;
            let steps = rows.iter().flatten().map(Outcome::steps).sum();
            self.budget.charge(batch.len() * seeds.len(), steps);
            for (individual, row) in batch.iter_mut().zip(rows) {
                for seed in row.chunks(cases) {
                    individual.add_seed(seed, &self.objectives.measured);
                }
                if self.settings.guided {
                    individual.count_block_uses(&row);
                }
            }
        }
        Ok(())
    }
}
