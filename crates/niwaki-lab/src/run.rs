//! A run of evolution, one generation at a time.

use std::ops::ControlFlow;

use niwaki_ge::{Grammar, Random};

use crate::evaluator::{episodes, play_checked};
use crate::population::{founders, offspring};
use crate::score::test;
use crate::{
    Error, Evaluator, Individual, Outcome, Progress, Record, SavedRun, Settings, check_grammar,
};

/// How many individuals are played between two reports of progress.
const BATCH: usize = 250;

/// A run in memory. Its whole state is the number of finished generations, and each individual's
/// genome and scores: every generation makes its own random generator.
#[derive(Clone, Debug)]
pub struct Run {
    settings: Settings,
    grammar: Grammar,
    generations: u64,
    /// Before the first step, the founders.
    pub(crate) population: Vec<Individual>,
}

impl Run {
    /// Checks the settings and the grammar, and makes the first genomes. Nothing is played yet.
    pub fn new(
        settings: &Settings,
        grammar: &Grammar,
        evaluator: &dyn Evaluator,
    ) -> Result<Self, Error> {
        settings.validate()?;
        check_grammar(grammar, evaluator.vocabulary())?;
        let population = founders(settings, grammar, evaluator)?;
        Ok(Self {
            settings: settings.clone(),
            grammar: grammar.clone(),
            generations: 0,
            population,
        })
    }

    /// The run as it was when it was saved.
    pub(crate) fn restore(saved: &SavedRun, evaluator: &dyn Evaluator) -> Result<Self, Error> {
        if saved.metrics() != evaluator.metrics() {
            return Err(saved.foreign(&format!("its metrics are {:?}", saved.metrics())));
        }
        let grammar = saved.grammar()?;
        Ok(Self {
            settings: saved.settings().clone(),
            generations: saved.history().len() as u64,
            population: saved.population(&grammar, evaluator.vocabulary())?,
            grammar,
        })
    }

    /// Whether the budget is spent.
    pub fn is_finished(&self) -> bool {
        self.generations >= self.settings.generations()
    }

    /// The last finished generation, fittest first. Empty before the first step.
    pub fn population(&self) -> &[Individual] {
        if self.generations == 0 {
            &[]
        } else {
            &self.population
        }
    }

    /// How far the run has come.
    pub fn progress(&self) -> Progress {
        let charge = self.settings.evaluations_per_generation();
        Progress {
            evaluations: self.generations * charge,
            total: self.settings.generations() * charge,
            generations: self.generations,
            best: self.population().first().map(Individual::fitness),
            fixed: self.population.iter().filter(|one| one.is_fixed()).count(),
        }
    }

    /// Runs one generation. `report` is called before each batch of episodes, and can stop the step
    /// with [`Error::Stopped`]. After any error the run is as it was, and can be stepped again.
    pub fn step(
        &mut self,
        evaluator: &mut dyn Evaluator,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Record, Error> {
        let mut trainer = Trainer {
            evaluator,
            progress: self.progress(),
            report: &mut report,
        };
        let population = match self.generations {
            0 => self.first_generation(&mut trainer)?,
            _ => self.next_generation(&mut trainer)?,
        };
        let generation = self.generations + 1;
        let test = self
            .is_tested(generation)
            .then(|| test(evaluator, population[0].tree()));
        let evaluations = generation * self.settings.evaluations_per_generation();
        let record = Record::of(&population, generation, evaluations, test.transpose()?);
        (self.generations, self.population) = (generation, population);
        Ok(record)
    }

    fn first_generation(&self, trainer: &mut Trainer) -> Result<Vec<Individual>, Error> {
        let mut founders = self.population.clone();
        trainer.play(&mut founders, &self.seeds())?;
        founders.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        Ok(founders)
    }

    fn next_generation(&self, trainer: &mut Trainer) -> Result<Vec<Individual>, Error> {
        let method = self.settings.method();
        let mut random = Random::new(self.settings.seed, self.generations);
        let mut parents = self.population.clone();

        // Fixed individuals cannot breed, so others stand twice. There is always another.
        let fertile = parents.iter().filter(|parent| !parent.is_fixed());
        let breeders: Vec<_> = fertile.cycle().take(parents.len()).collect();
        let candidates: Vec<_> = breeders
            .iter()
            .map(|parent| (parent.genome(), parent.fitness()))
            .collect();
        let children = method.breed(&self.grammar, &candidates, &mut random);
        let mut offspring = offspring(
            children,
            &breeders,
            self.settings.max_blocks,
            &self.grammar,
            trainer.evaluator,
        );

        let seeds = self.seeds();
        let new = self.settings.schedule.stride();
        for parent in &mut parents {
            parent.scores.drain(..new);
        }
        trainer.play(&mut offspring, &seeds)?;
        trainer.play(&mut parents, &seeds[seeds.len() - new..])?;

        Ok(method.replace(parents, offspring, Individual::fitness))
    }

    /// The training seeds of the generation that comes next.
    fn seeds(&self) -> Vec<i64> {
        self.settings
            .schedule
            .seeds(self.settings.first_seed, self.generations)
    }

    /// Whether a generation, counted from 1, is the last or reaches a multiple of `test_every`.
    pub(crate) fn is_tested(&self, generation: u64) -> bool {
        let charge = self.settings.evaluations_per_generation();
        let tests_after =
            |generation: u64| (generation * charge).checked_div(self.settings.test_every);
        generation >= self.settings.generations()
            || tests_after(generation) != tests_after(generation - 1)
    }
}

/// Plays individuals on training seeds, and reports as it goes.
struct Trainer<'a> {
    evaluator: &'a mut dyn Evaluator,
    progress: Progress,
    report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
}

impl Trainer<'_> {
    /// Adds a score for each seed to each individual.
    fn play(&mut self, individuals: &mut [Individual], seeds: &[i64]) -> Result<(), Error> {
        if seeds.is_empty() {
            return Ok(());
        }
        let cases = self.evaluator.cases();
        let episodes = episodes(seeds, 0..cases)?;
        for batch in individuals.chunks_mut(BATCH) {
            if (self.report)(self.progress).is_break() {
                return Err(Error::Stopped);
            }
            let players: Vec<_> = batch.iter().map(|individual| &*individual.player).collect();
            let rows = play_checked(self.evaluator, &players, &episodes)?;
            for (individual, row) in batch.iter_mut().zip(rows) {
                individual.scores.extend(
                    row.chunks(cases)
                        .map(|set| set.iter().map(Outcome::score).sum::<f64>()),
                );
            }
            self.progress.evaluations += (batch.len() * seeds.len()) as u64;
        }
        Ok(())
    }
}
