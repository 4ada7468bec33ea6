//! A run of a search, one generation at a time.

use std::ops::ControlFlow;

use niwaki_bt::Vocabulary;
use niwaki_ge::Grammar;
use serde_json::Value;

use crate::checkpoint::Checkpoint;
use crate::evaluator::{episodes, is_noisy};
use crate::population::founders;
use crate::score::test;
use crate::search::{Objectives, Registered, check_new_run};
use crate::settings::FINALISTS;
use crate::trainer::Trainer;
use crate::validation::{Champion, crown, is_last};
use crate::{
    Error, Evaluator, Generation, Individual, Progress, Record, SavedRun, Settings, Start,
    check_grammar,
};

/// The places of the training seeds on which a game's determinism is tried.
const TRIAL_SEEDS: [u64; 3] = [10, 11, 12];

/// A run in memory. Its whole state is what it has spent, its population and its search's state:
/// every generation makes its own random generator.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) settings: Settings,
    grammar: Grammar,
    /// The game's, with the sub-trees that the run defines.
    vocabulary: Vocabulary,
    objectives: Objectives,
    search: Value,
    champion: Option<Champion>,
    generations: u64,
    evaluations: u64,
    /// Before the first step, the founders.
    population: Vec<Individual>,
}

impl Run {
    /// Checks the settings and the grammar, and makes the first genomes. Nothing is played yet.
    pub fn new(
        settings: &Settings,
        grammar: &Grammar,
        evaluator: &dyn Evaluator,
    ) -> Result<Self, Error> {
        Self::starting(&Start::default(), settings, grammar, evaluator)
    }

    pub(crate) fn starting(
        start: &Start,
        settings: &Settings,
        grammar: &Grammar,
        evaluator: &dyn Evaluator,
    ) -> Result<Self, Error> {
        check_new_run(settings)?;
        let vocabulary = start.vocabulary(evaluator.vocabulary())?;
        check_grammar(grammar, &vocabulary)?;
        let mut population = founders(0, settings, grammar, &vocabulary, &evaluator.threads())?;
        let given = start.individuals(settings, grammar, &vocabulary)?;
        population.splice(..given.len(), given);
        Ok(Self {
            settings: settings.clone(),
            grammar: grammar.clone(),
            vocabulary,
            objectives: Objectives::new(settings, &evaluator.metrics())?,
            search: Value::Null,
            champion: None,
            generations: 0,
            evaluations: 0,
            population,
        })
    }

    /// The run as it was when it was saved.
    pub(crate) fn restore(saved: &SavedRun, evaluator: &dyn Evaluator) -> Result<Self, Error> {
        if saved.metrics() != evaluator.metrics() {
            return Err(saved.foreign(&format!("its metrics are {:?}", saved.metrics())));
        }
        Registered::named(&saved.settings().search)?;
        let (grammar, vocabulary) = saved.language(evaluator.vocabulary())?;
        Ok(Self {
            settings: saved.settings().clone(),
            objectives: Objectives::new(saved.settings(), &evaluator.metrics())?,
            search: saved.checkpoint.search.clone(),
            champion: saved.champion(&grammar, &vocabulary)?,
            generations: saved.history().len() as u64,
            evaluations: saved.history().last().map_or(0, |row| row.evaluations),
            population: saved.population(&grammar, &vocabulary)?,
            grammar,
            vocabulary,
        })
    }

    /// Puts its state into `checkpoint`.
    pub(crate) fn save(&self, checkpoint: &mut Checkpoint) {
        checkpoint.champion = self.champion.as_ref().map(Champion::saved);
        checkpoint.front = self.objectives.front(self.population());
        checkpoint.population = self.population.iter().map(Individual::saved).collect();
        checkpoint.search = self.search.clone();
    }

    /// Lets the evaluator find out whether the game is deterministic.
    pub(crate) fn verify(&self, evaluator: &mut dyn Evaluator) -> Result<(), Error> {
        let players: Vec<_> = self.population.iter().map(|one| &*one.player).collect();
        let seeds = TRIAL_SEEDS.map(|place| self.settings.training_seed(place));
        evaluator.verify(&players, &episodes(&seeds, 0..evaluator.cases())?)
    }

    /// Whether the budget is spent, or the champion has gone unbeaten for too long.
    pub fn is_finished(&self) -> bool {
        let champion = self.champion.as_ref();
        is_last(&self.settings, self.generations, self.evaluations, champion)
    }

    /// The run's result so far: its champion if it validates, and else the first of its population.
    pub fn best(&self) -> Option<&Individual> {
        let champion = self.champion.as_ref().map(|champion| &champion.individual);
        champion.or(self.population().first())
    }

    /// The last finished generation, fittest first. Empty before the first step.
    pub fn population(&self) -> &[Individual] {
        match self.generations {
            0 => &[],
            _ => &self.population,
        }
    }

    /// How far the run has come.
    pub fn progress(&self) -> Progress {
        let is_barren = |one: &&Individual| one.is_fixed() && self.settings.search == "ga";
        Progress {
            evaluations: self.evaluations,
            total: self.settings.planned_evaluations().max(self.evaluations),
            generations: self.generations,
            best: self.population().first().map(Individual::fitness),
            fixed: self.population.iter().filter(is_barren).count(),
        }
    }

    /// Runs one generation. `report` is called before each batch of episodes, and can stop the step
    /// with [`Error::Stopped`]. After any error the run is as it was, and can be stepped again.
    pub fn step(
        &mut self,
        evaluator: &mut dyn Evaluator,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Record, Error> {
        self.verify(evaluator)?;
        let settings = &self.settings;
        let context = Generation {
            number: self.generations,
            settings,
            grammar: &self.grammar,
            vocabulary: &self.vocabulary,
            population: &self.population,
            is_noisy: is_noisy(evaluator),
            objectives: &self.objectives,
            threads: evaluator.threads(),
        };
        let mut trainer = Trainer {
            evaluator,
            guided: settings.guided,
            measured: &self.objectives.measured,
            progress: self.progress(),
            report: &mut report,
        };
        let step = Registered::named(&settings.search)?.step;
        let (search, population) = step(&self.search, &context, &mut trainer)?;
        let played = trainer.progress.evaluations + settings.validation * FINALISTS as u64;
        let evaluations = played.max(self.evaluations + settings.least_charge());

        let (generation, champion) = (self.generations + 1, self.champion.clone());
        let champion = crown(champion, &population, generation, settings, evaluator)?;
        let best = champion
            .as_ref()
            .map_or(&population[0], |it| &it.individual);
        let is_tested = is_last(settings, generation, evaluations, champion.as_ref())
            || settings.is_test_due(self.evaluations, evaluations);
        let test = is_tested.then(|| test(evaluator, best.tree(), settings));
        let mut record = Record::of(&population, generation, evaluations, test.transpose()?);
        record.validation_score = champion.as_ref().map(|champion| champion.score);
        (self.generations, self.evaluations) = (generation, evaluations);
        (self.search, self.population, self.champion) = (search, population, champion);
        Ok(record)
    }
}
