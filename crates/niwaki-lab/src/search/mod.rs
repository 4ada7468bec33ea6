//! The seam between a run and a search: the search asks for trees to be played, and is told how
//! they did. The run owns the budget, validation, tests and checkpoints.

mod breeding;
mod generational;
mod memetic;
mod noise;
mod objectives;
mod population;
mod registry;
mod trainer;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Random};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use memetic::Rung;
pub(crate) use objectives::Objectives;
pub use objectives::Tradeoff;
pub use registry::register_search;
pub(crate) use registry::{Registered, check_new_run, passed_over};

pub use population::Individual;
pub(crate) use population::{Member, Standing, founders};
pub(crate) use trainer::Trainer;

use crate::settings::Settings;
use crate::support::{Error, Threads};

/// A way to look for good trees. [`register_search`] makes one a value of the `search` setting.
///
/// It starts as its default, and is saved and read back after every generation. Fields that last
/// for one generation alone can be `#[serde(skip)]`.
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

/// Individuals that are all to be played on the same seeds. Each pair costs an evaluation.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Who plays.
    pub individuals: Vec<Individual>,
    /// On what: some of [`Settings::training_seed`].
    pub seeds: Vec<i64>,
}

/// What a search knows in one generation.
#[derive(Debug)]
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
    /// Whether the memetic search is to choose its result now.
    pub(crate) is_closing: bool,
    pub(crate) objectives: &'a Objectives,
    pub(crate) threads: Threads,
}

impl Generation<'_> {
    /// This generation's own source of chance. Every call starts it anew.
    pub fn random(&self) -> Random {
        Random::new(self.settings.seed, self.number)
    }

    /// A population of random derivations, which no other generation gets.
    pub fn random_population(&self) -> Result<Vec<Individual>, Error> {
        let (settings, threads) = (self.settings, &self.threads);
        founders(
            self.number,
            settings,
            self.grammar,
            self.vocabulary,
            threads,
        )
    }

    /// The individual that a genome maps to, if it is valid.
    pub fn develop(&self, genome: Vec<Codon>) -> Option<Individual> {
        Individual::develop(genome, self.grammar, self.vocabulary).ok()
    }

    /// An individual that is just this tree.
    pub fn individual(&self, tree: Tree) -> Result<Individual, Error> {
        Individual::fixed(tree, self.vocabulary)
    }

    /// The training seeds that the `schedule` gives this generation, oldest first.
    pub fn seeds(&self) -> Vec<i64> {
        let places = self.settings.schedule.places(self.number);
        places.map(|at| self.settings.training_seed(at)).collect()
    }
}
