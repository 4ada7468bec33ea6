//! Searches that ask for batches and are told their scores.

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Random};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::search::{self, Context, Individual, Mapper, random_population};
use crate::settings::{Setting, Settings};
use crate::support::{Error, Threads};

/// A way to look for good trees. It starts as its default, and is saved and read back after every
/// generation.
#[deprecated(note = "implement `search::Search`")]
pub trait Search: Default + Serialize + DeserializeOwned {
    /// Its name in settings, in lower case.
    const NAME: &str;

    /// Those of the searches' settings that it follows. A run refuses to change the others.
    const SETTINGS: &[&str] = &[];

    /// What to play next.
    fn ask(&mut self, generation: &Generation) -> Result<Batch, Error>;

    /// Takes back the individuals of the last batch, each with one more score for each seed.
    /// To end the generation it returns the new population, best first; else it is asked again.
    fn tell(&mut self, generation: &Generation, played: Vec<Individual>)
    -> Option<Vec<Individual>>;
}

impl<S: Search> search::Search for S {
    const NAME: &str = <S as Search>::NAME;

    fn settings() -> Vec<Setting> {
        Settings::declared_among(S::SETTINGS)
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let generation = &Generation {
            number: context.generation,
            settings: context.settings,
            grammar: context.grammar,
            vocabulary: context.vocabulary,
            population: context.population,
            is_noisy: context.is_noisy(),
            mapper: context.mapper(),
            threads: context.evaluator.threads(),
            seeds: context.scheduled_seeds(),
        };
        loop {
            let mut batch = self.ask(generation)?;
            context.play(&mut batch.individuals, &batch.seeds)?;
            if let Some(population) = self.tell(generation, batch.individuals) {
                return Ok(population);
            }
        }
    }
}

/// Individuals that are all to be played on the same seeds. Each pair costs an evaluation.
#[derive(Clone, Debug)]
#[deprecated(note = "use `search::Context::play`")]
pub struct Batch {
    /// Who plays.
    pub individuals: Vec<Individual>,
    /// On what: some of [`Settings::training_seed`].
    pub seeds: Vec<i64>,
}

/// What a search knows in one generation.
#[derive(Debug)]
#[deprecated(note = "use `search::Context`")]
pub struct Generation<'a> {
    /// How many generations have gone before.
    pub number: u64,
    /// The run's settings.
    pub settings: &'a Settings,
    /// The run's grammar.
    pub grammar: &'a Grammar,
    /// The leaves and sub-trees that trees can use.
    pub vocabulary: &'a Vocabulary,
    /// The last generation's population; at first, given and random trees without scores.
    pub population: &'a [Individual],
    /// Whether one tree can score differently on one seed.
    pub is_noisy: bool,
    mapper: Mapper<'a>,
    threads: Threads,
    seeds: Vec<i64>,
}

impl Generation<'_> {
    /// This generation's own random generator. Every call starts it anew.
    pub fn random(&self) -> Random {
        Random::new(self.settings.seed, self.number)
    }

    /// A population of random derivations, which no other generation gets.
    pub fn random_population(&self) -> Result<Vec<Individual>, Error> {
        random_population(self.number, self.settings, self.mapper, &self.threads)
    }

    /// The individual that a genome maps to, if it is valid.
    pub fn develop(&self, genome: Vec<Codon>) -> Option<Individual> {
        Individual::develop(genome, self.mapper).ok()
    }

    /// An individual that is just this tree.
    pub fn individual(&self, tree: Tree) -> Result<Individual, Error> {
        Individual::fixed(tree, self.vocabulary)
    }

    /// The training seeds that the `schedule` gives this generation, oldest first.
    pub fn seeds(&self) -> Vec<i64> {
        self.seeds.clone()
    }
}
