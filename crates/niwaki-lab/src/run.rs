//! A run of evolution, one generation at a time.

use std::ops::ControlFlow;

use niwaki_ge::{Grammar, Random};

use crate::population::{founders, offspring};
use crate::ranking::Ranking;
use crate::score::test;
use crate::trainer::Trainer;
use crate::validation::{Champion, crown};
use crate::{Error, Evaluator, Individual, Progress, Record, SavedRun, Settings, check_grammar};

/// A run in memory. Its whole state is the number of finished generations, and each individual's
/// genome and scores: every generation makes its own random generator.
#[derive(Clone, Debug)]
pub struct Run {
    settings: Settings,
    grammar: Grammar,
    pub(crate) ranking: Ranking,
    pub(crate) champion: Option<Champion>,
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
            ranking: Ranking::new(settings, &evaluator.metrics())?,
            champion: None,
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
            ranking: Ranking::new(saved.settings(), &evaluator.metrics())?,
            champion: saved.champion(&grammar, evaluator.vocabulary())?,
            generations: saved.history().len() as u64,
            population: saved.population(&grammar, evaluator.vocabulary())?,
            grammar,
        })
    }

    /// Whether the budget is spent, or the champion has gone unbeaten for too long.
    pub fn is_finished(&self) -> bool {
        self.is_last(self.generations, self.champion.as_ref())
    }

    fn is_last(&self, generation: u64, champion: Option<&Champion>) -> bool {
        generation >= self.settings.generations()
            || champion.is_some_and(|champion| champion.has_stalled(&self.settings, generation))
    }

    /// The run's result so far: its champion if it validates, and else the first of its population.
    pub fn best(&self) -> Option<&Individual> {
        let champion = self.champion.as_ref().map(|champion| &champion.individual);
        champion.or(self.population().first())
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
            guided: self.settings.guided,
            measured: &self.ranking.measured,
            progress: self.progress(),
            report: &mut report,
        };
        let population = match self.generations {
            0 => self.first_generation(&mut trainer)?,
            _ => self.next_generation(&mut trainer)?,
        };
        let generation = self.generations + 1;
        let champion = crown(
            self.champion.clone(),
            &population,
            generation,
            &self.settings,
            evaluator,
        )?;
        let best = champion
            .as_ref()
            .map_or(&population[0], |champion| &champion.individual);
        let is_tested = self.is_last(generation, champion.as_ref()) || self.is_test_due(generation);
        let test = is_tested.then(|| test(evaluator, best.tree()));
        let evaluations = generation * self.settings.evaluations_per_generation();
        let mut record = Record::of(&population, generation, evaluations, test.transpose()?);
        record.validation_score = champion.as_ref().map(|champion| champion.score);
        (self.generations, self.population, self.champion) = (generation, population, champion);
        Ok(record)
    }

    fn first_generation(&self, trainer: &mut Trainer) -> Result<Vec<Individual>, Error> {
        let mut founders = self.population.clone();
        founders
            .iter_mut()
            .for_each(|founder| founder.standing = Default::default());
        trainer.play(&mut founders, &self.seeds())?;
        self.ranking.judge(&mut founders, &mut []);
        Ok(self.best_first(founders))
    }

    fn next_generation(&self, trainer: &mut Trainer) -> Result<Vec<Individual>, Error> {
        let method = self.settings.method();
        let mut random = Random::new(self.settings.seed, self.generations);
        let (seeds, new) = (self.seeds(), self.settings.schedule.stride());
        let mut parents = self.population.clone();
        self.ranking.age(&mut parents, new);

        // Fixed individuals cannot breed, so others stand twice. There is always another.
        let fertile = (0..parents.len()).filter(|&place| !parents[place].is_fixed());
        let places: Vec<_> = fertile.cycle().take(parents.len()).collect();
        let breeders: Vec<_> = places.iter().map(|&place| &parents[place]).collect();
        let candidates: Vec<_> = places
            .iter()
            .map(|&place| (parents[place].genome(), self.population[place].merit()))
            .collect();
        let uses: Vec<_> = breeders
            .iter()
            .map(|parent| &parent.standing.uses[..])
            .collect();
        let children = method.breed_guided(&self.grammar, &candidates, &uses, &mut random);
        let mut offspring = offspring(
            children,
            &breeders,
            self.settings.max_blocks,
            &self.grammar,
            trainer.evaluator,
        );

        // Parents meet the new seeds in one batch with their offspring, who play much like them.
        let (old_seeds, new_seeds) = seeds.split_at(seeds.len() - new);
        trainer.play(&mut offspring, old_seeds)?;
        let count = offspring.len();
        offspring.append(&mut parents);
        trainer.play(&mut offspring, new_seeds)?;
        let mut parents = offspring.split_off(count);
        self.ranking.judge(&mut offspring, &mut parents);

        if !self.ranking.has_objectives() {
            return Ok(method.replace(parents, offspring, Individual::merit));
        }
        // In NSGA-II, parents and offspring compete for every place.
        offspring.append(&mut parents);
        offspring.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        // There must be one to breed from, however good the fixed ones are.
        let fertile = offspring.iter().position(|one| !one.is_fixed());
        offspring.swap(0, fertile.unwrap_or(0));
        offspring.truncate(self.population.len());
        Ok(self.best_first(offspring))
    }

    /// Among several objectives no individual is the best, so the highest score stands for that.
    fn best_first(&self, mut population: Vec<Individual>) -> Vec<Individual> {
        let by = if self.ranking.has_objectives() {
            Individual::fitness
        } else {
            Individual::merit
        };
        population.sort_by(|a, b| by(b).total_cmp(&by(a)));
        population
    }

    /// The training seeds of the generation that comes next.
    fn seeds(&self) -> Vec<i64> {
        self.settings
            .schedule
            .seeds(self.settings.first_seed, self.generations)
    }

    /// Whether a generation, counted from 1, is the last or reaches a multiple of `test_every`.
    pub(crate) fn is_tested(&self, generation: u64) -> bool {
        self.is_last(generation, self.champion.as_ref()) || self.is_test_due(generation)
    }

    fn is_test_due(&self, generation: u64) -> bool {
        let charge = self.settings.evaluations_per_generation();
        let tests_after =
            |generation: u64| (generation * charge).checked_div(self.settings.test_every);
        tests_after(generation) != tests_after(generation - 1)
    }
}
