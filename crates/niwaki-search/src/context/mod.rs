//! What a search works with in one generation.

mod budget;

mod observing;
mod progress;

use std::collections::HashSet;
use std::ops::ControlFlow;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Random};
use niwaki_play::{Evaluator, Outcome};
use niwaki_support::{Error, Layers, SettingsError};
use serde::de::DeserializeOwned;
use toml::Table;

use crate::archive::{Cast, HallOfFame, Objectives};
use crate::individual::{Individual, Mapper, random_population};
use crate::objective::{Aims, TieBreak};
use crate::scoring::{Trait, episodes, play_with_traits};
use crate::settings::Settings;

pub use budget::{Budget, Limits};

pub use progress::{FinishRequest, Progress};

/// How many individuals are played between two reports of progress.
const BATCH: usize = 1000;

/// What a [`Search`](crate::Search) can see and do in one generation.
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
    /// Trees that play in different ways. The run saves each in a file, and its report maps them.
    pub cast: Cast,
    /// A given tree with a `keep`. Every tree of the run must [keep its rules](Tree::keeps_rules_of).
    pub kept: Option<&'a Tree>,
    /// The tree that is being improved, from which the result should differ no more than pays.
    #[doc(hidden)]
    pub original: Option<&'a Tree>,
    /// What is spent, and what is left.
    pub budget: Budget,
    /// What NSGA-II selects on.
    #[doc(hidden)]
    pub objectives: &'a Objectives,
    /// The run's aims.
    pub aims: Aims,
    /// See [`Context::observe_traits`].
    #[doc(hidden)]
    pub traits: Vec<Trait>,
    /// See [`Context::own_settings`].
    #[doc(hidden)]
    pub own_settings: &'a Table,
    /// How many training seeds have been handed out as fresh ones.
    pub used_seeds: u64,
    /// The best of the first trees that were played, in case the budget ends before any generation does.
    #[doc(hidden)]
    pub first_played: Option<Individual>,
    /// See [`Context::end_search`].
    #[doc(hidden)]
    pub is_search_over: bool,
    /// Trees from outside the search that may well beat its best, as a champion can once the opponents have changed.
    pub contenders: Vec<Tree>,
    /// What ranks episodes that score alike, in this generation.
    pub tie_break: Option<TieBreak>,
    /// The size of a cell around the player, once that is known.
    pub cell: Option<[f64; 2]>,
    /// How much has been worked out in this generation besides play, in looks at a stored state.
    pub work: usize,
    /// Plays the episodes.
    pub evaluator: &'a mut Evaluator,
    /// Is told of the progress, and can stop the generation.
    #[doc(hidden)]
    pub report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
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

    /// The values of the settings that the search [declares](crate::Search::settings) for itself.
    pub fn own_settings<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let keys: Vec<_> = self.own_settings.keys().map(String::as_str).collect();
        Ok(Layers::of(self.own_settings.clone()).get(&keys)?)
    }

    /// Says that the search has nothing more to try, so that the run ends before its budget does.
    pub fn end_search(&mut self) {
        self.is_search_over = true;
    }

    /// The game's metric or action of that name, as a trait.
    pub fn trait_named(&self, name: &str) -> Result<Trait, SettingsError> {
        Trait::named(name, &self.evaluator.description().metrics, self.vocabulary)
    }

    /// For the rest of this generation, individuals note [their values](Individual::trait_values) of these.
    pub fn observe_traits(&mut self, traits: &[Trait]) {
        traits.clone_into(&mut self.traits);
    }

    /// Whether trees are wanted for how they play, by aims or as a cast.
    pub(crate) fn makes_characters(&self) -> bool {
        !self.aims.is_empty() || !self.traits.is_empty()
    }

    /// Whether one tree can score differently on one seed.
    pub fn is_noisy(&self) -> bool {
        self.evaluator.is_noisy()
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
            &self.evaluator.threads,
        )
    }

    /// The individual that a genome maps to, if it is valid.
    pub fn develop(&self, genome: Vec<Codon>) -> Option<Individual> {
        Individual::develop(genome, self.mapper()).ok()
    }

    /// An individual that is just this tree, with a reactive root if [its kept rules need one](Tree::asking_kept_rules).
    pub fn individual(&self, tree: Tree) -> Result<Individual, Error> {
        Individual::fixed(tree.asking_kept_rules(self.vocabulary), self.vocabulary)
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

    /// `tree` behind the rules that the run [keeps](Tree::keeps_rules_of), if it does not have them.
    pub fn with_kept_rules(&self, tree: &Tree) -> Tree {
        match self.population.first() {
            Some(example) if !tree.has_keep() => example.tree().kept_rules_before(tree),
            _ => tree.clone(),
        }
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
    /// Past the limits on steps and time, it fails with [`Error::BudgetSpent`].
    pub fn play(&mut self, individuals: &mut [Individual], seeds: &[i64]) -> Result<(), Error> {
        self.settings.test_seeds.keep_from("a search", seeds)?;
        let mut waiting = individuals;
        while !waiting.is_empty() && !seeds.is_empty() {
            let size = self.budget.batch_size();
            let count = (size / seeds.len()).clamp(1, BATCH.min(waiting.len()));
            let batch = waiting.split_off_mut(..count).unwrap_or_default();
            let mut seeds = seeds;
            while !seeds.is_empty() {
                let size = self.budget.batch_size().clamp(1, seeds.len());
                self.play_batch(batch, seeds.split_off(..size).unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Plays each group of `size` neighbours on a fresh seed that no other group gets. Returns the length of each episode that
    /// has ended by itself, unless the run has aims.
    pub(crate) fn play_groups(
        &mut self,
        individuals: &mut [Individual],
        size: usize,
    ) -> Result<Vec<u64>, Error> {
        let (cases, mut endings) = (self.evaluator.description().cases, Vec::new());
        // Only `play` notes traits, and shares the work of a seed's many cases among trees.
        if self.makes_characters() || cases > 1 {
            individuals
                .chunks_mut(size)
                .try_for_each(|group| self.play_fresh(group, 1))?;
            return Ok(endings);
        }
        let groups_at_once = (self.budget.batch_size() / size).clamp(1, BATCH);
        for batch in individuals.chunks_mut(size * groups_at_once) {
            self.check_go_on()?;
            let episodes = episodes(&self.fresh_seeds(batch.len().div_ceil(size)), 0..1)?;
            let rollouts = batch
                .iter()
                .enumerate()
                .map(|(index, it)| (&*it.player, episodes[index / size]));
            let outcomes = self.evaluator.roll_out(&Vec::from_iter(rollouts))?;
            self.budget
                .charge(batch.len(), outcomes.iter().map(Outcome::steps).sum());
            for (one, outcome) in batch.iter_mut().zip(outcomes) {
                one.add_seed(&[outcome], &[], self.tie_break, 0.0);
                endings.extend((!outcome.is_truncated()).then_some(outcome.steps()));
            }
        }
        Ok(endings)
    }

    /// Does `work`, in which episodes are cut off after `horizon` steps. It must not [play](Self::play), since that recalls outcomes.
    pub(crate) fn within_horizon<T>(
        &mut self,
        horizon: Option<u64>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let usual = self.evaluator.max_steps;
        self.evaluator.max_steps = usual.into_iter().chain(horizon).min();
        let result = work(self);
        self.evaluator.max_steps = usual;
        result
    }

    /// Reports progress, and fails if the run should not play on.
    pub(crate) fn check_go_on(&mut self) -> Result<(), Error> {
        let has_result = self.generation > 0 || self.first_played.is_some();
        match (self.report)(self.budget.progress) {
            ControlFlow::Break(()) => Err(Error::Stopped),
            _ if has_result && self.budget.is_cut_off() => Err(Error::BudgetSpent),
            _ => Ok(()),
        }
    }

    fn play_batch(&mut self, batch: &mut [Individual], seeds: &[i64]) -> Result<(), Error> {
        self.check_go_on()?;
        let cases = self.evaluator.description().cases;
        let players: Vec<_> = batch.iter().map(|individual| &*individual.player).collect();
        let traits: Vec<_> = self.traits.iter().chain(self.aims.traits()).collect();
        let rows = play_with_traits(
            self.evaluator,
            &players,
            &episodes(seeds, 0..cases)?,
            &traits,
        )?;
        let steps = rows
            .iter()
            .flat_map(|it| &it.outcomes)
            .map(Outcome::steps)
            .sum();
        self.budget.charge(batch.len() * seeds.len(), steps);
        self.budget.whole_evaluations += batch.len() * seeds.len();
        if self.makes_characters() {
            rows.iter()
                .flat_map(|it| &it.outcomes)
                .for_each(|it| self.aims.stalling.observe(it));
        }
        for (individual, row) in batch.iter_mut().zip(rows) {
            for seed in row.outcomes.chunks(cases) {
                let penalty = seed.iter().map(|it| self.aims.stalling.penalty(it)).sum();
                individual.add_seed(seed, &self.objectives.measured, self.tie_break, penalty);
            }
            individual.add_traits(&row, cases, &self.aims);
            individual.seed_span = Some([
                individual.seed_span.map_or(seeds[0], |it| it[0]),
                seeds[seeds.len() - 1],
            ]);
            if self.settings.guided {
                individual.count_block_uses(&row.outcomes);
            }
        }
        if self.generation == 0 {
            let played = batch.iter().chain(&self.first_played);
            self.first_played = played
                .max_by(|a, b| a.fitness().total_cmp(&b.fitness()))
                .cloned();
        }
        Ok(())
    }
}

pub(crate) fn parse_all(texts: &[String], context: &Context) -> Result<Vec<Tree>, Error> {
    texts.iter().map(|text| context.parse(text)).collect()
}
