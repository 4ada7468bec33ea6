//! A run of a search, one generation at a time.

use std::ops::ControlFlow;
use std::time::Instant;

use niwaki_bt::Vocabulary;
use niwaki_ge::Grammar;
use serde_json::Value;

use crate::game::{Evaluator, episodes, is_noisy, score, test};
use crate::run::{Start, check_memory, check_seeds};
use crate::search::{
    Generation, Individual, Objectives, Registered, Rung, Trainer, check_new_run, founders,
};
use crate::settings::{FINALISTS, Settings};
use crate::store::{
    CLOSING_SHARE, Checkpoint, Ending, Incumbent, Progress, Record, SavedRun, Witness, challenge,
    is_last, reaches_target, take_request,
};
use crate::support::{Error, SettingsError};
use crate::tools::check_grammar;

/// The places of the training seeds on which a game's determinism is tried.
const TRIAL_SEEDS: [u64; 3] = [10, 11, 12];

/// The evaluations that a run which ends early has for its last generation, at least.
const LEAST_CLOSING: u64 = 200;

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
    incumbent: Option<Incumbent>,
    generations: u64,
    evaluations: u64,
    steps: u64,
    /// The steps of an evaluation in the last generation.
    pace: f64,
    ladder: Vec<Rung>,
    /// The rule that has ended it, or that ends it with the next generation.
    ending: Option<Ending>,
    is_over: bool,
    /// When this process took it up.
    began: Instant,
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
        take_request();
        let vocabulary = start.vocabulary(evaluator.vocabulary())?;
        check_grammar(grammar, &vocabulary)?;
        check_seeds(settings, evaluator)?;
        check_memory(settings, grammar, &vocabulary, evaluator)?;
        let mut population = founders(0, settings, grammar, &vocabulary, &evaluator.threads())?;
        let given = start.individuals(settings, grammar, &vocabulary)?;
        population.splice(..given.len(), given);
        Ok(Self {
            settings: settings.clone(),
            grammar: grammar.clone(),
            vocabulary,
            objectives: Objectives::new(settings, &evaluator.metrics())?,
            search: Value::Null,
            incumbent: None,
            generations: 0,
            evaluations: 0,
            steps: 0,
            pace: 0.0,
            ladder: Vec::new(),
            ending: None,
            is_over: false,
            began: Instant::now(),
            population,
        })
    }

    /// The run as it was when it was saved.
    pub(crate) fn restore(saved: &SavedRun, evaluator: &dyn Evaluator) -> Result<Self, Error> {
        if saved.metrics() != evaluator.metrics() {
            return Err(saved.foreign(&format!("its metrics are {:?}", saved.metrics())));
        }
        Registered::named(&saved.settings().search)?;
        take_request();
        let spent = |back: usize| {
            let row = saved.history().iter().rev().nth(back);
            row.map_or((0, 0), |row| (row.evaluations, row.steps))
        };
        let (grammar, vocabulary) = saved.language(evaluator.vocabulary())?;
        Ok(Self {
            settings: saved.settings().clone(),
            objectives: Objectives::new(saved.settings(), &evaluator.metrics())?,
            search: saved.checkpoint.search.clone(),
            incumbent: saved.incumbent(&grammar, &vocabulary)?,
            generations: saved.history().len() as u64,
            evaluations: spent(0).0,
            steps: spent(0).1,
            pace: pace(spent(1), spent(0)),
            ladder: saved.checkpoint.ladder.clone(),
            ending: saved.checkpoint.ending,
            is_over: saved.checkpoint.is_over,
            began: Instant::now(),
            population: saved.population(&grammar, &vocabulary)?,
            grammar,
            vocabulary,
        })
    }

    /// What its fixed trees are fixed for, if it has any.
    pub(crate) fn warning(&self) -> Option<String> {
        let count = Some(self.progress().fixed).filter(|&count| count > 0)?;
        let fixed = self.population.iter().filter(|one| one.is_fixed());
        let unknown = fixed
            .filter(|one| {
                self.grammar
                    .gives_up_on(&one.tree().text_without_definitions())
            })
            .count();
        let causes = [
            (count > unknown).then(|| format!("the grammar cannot write {} of the given trees", count - unknown)),
            (unknown > 0).then(|| format!("the search for a genome ran out of steps on {unknown} of the given trees, since the grammar is very ambiguous or the tree very large")),
        ];
        let causes: Vec<_> = causes.into_iter().flatten().collect();
        Some(format!(
            "{}; such a tree is fixed: it competes unchanged, and has no offspring. The memetic search can edit any tree",
            causes.join(", and ")
        ))
    }

    /// The latest score of its fittest individual, if its search has a schedule that tells the seed.
    pub(crate) fn witness(&self) -> Option<Witness> {
        let best = self
            .population()
            .first()
            .filter(|_| self.settings.is_generational())?;
        let place = self.settings.schedule.places(self.generations - 1).last()?;
        Some(Witness {
            tree: best.tree().to_string(),
            seed: self.settings.training_seed(place),
            score: *best.scores.last()?,
        })
    }

    /// Renews the scores that its next generation builds on, free of charge. Returns whether any
    /// has changed.
    pub(crate) fn play_again(&mut self, evaluator: &mut dyn Evaluator) -> Result<bool, Error> {
        let (settings, mut has_changed) = (&self.settings, false);
        if let Some(incumbent) = &mut self.incumbent {
            let seeds = settings.validation_seeds();
            let renewed = score(evaluator, incumbent.individual.tree(), seeds)?.mean();
            has_changed = (renewed - incumbent.score).abs() > 1e-9 * renewed.abs();
            incumbent.score = renewed;
        }
        // Searches without a schedule play their trees on fresh seeds in every generation.
        if self.generations == 0 || !settings.is_generational() {
            return Ok(has_changed);
        }
        let places = settings.schedule.places(self.generations - 1);
        let seeds: Vec<_> = places.map(|place| settings.training_seed(place)).collect();
        let mut played = self.population.clone();
        played.iter_mut().for_each(Individual::forget_scores);
        let mut trainer = Trainer {
            evaluator,
            guided: false,
            measured: &self.objectives.measured,
            progress: self.progress(),
            limits: self.limits(),
            clock: (self.began, None),
            pace: self.pace,
            report: &mut |_| ControlFlow::Continue(()),
        };
        trainer.play(&mut played, &seeds)?;
        for (new, old) in played.iter_mut().zip(&self.population) {
            has_changed |= new.scores != old.scores;
            let gain = new.fitness() - old.fitness();
            new.standing.merit = old.standing.merit.map(|merit| merit + gain);
        }
        if self.objectives.is_empty() {
            played.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        }
        self.population = played;
        Ok(has_changed)
    }

    /// Puts its state into `checkpoint`.
    pub(crate) fn save(&self, checkpoint: &mut Checkpoint) {
        checkpoint.incumbent = self.incumbent.as_ref().map(Incumbent::saved);
        checkpoint.front = self.objectives.front(self.population());
        checkpoint.population = self.population.iter().map(Individual::saved).collect();
        checkpoint.search = self.search.clone();
        checkpoint.ladder.clone_from(&self.ladder);
        (checkpoint.ending, checkpoint.is_over) = (self.ending, self.is_over);
    }

    /// Lets the evaluator find out whether the game is deterministic.
    pub(crate) fn verify(&self, evaluator: &mut dyn Evaluator) -> Result<(), Error> {
        let players: Vec<_> = self.population.iter().map(|one| &*one.player).collect();
        let seeds = TRIAL_SEEDS.map(|place| self.settings.training_seed(place));
        evaluator.verify(&players, &episodes(&seeds, 0..evaluator.cases())?)
    }

    /// Whether one of its limits has ended it.
    pub fn is_finished(&self) -> bool {
        let incumbent = self.incumbent.as_ref();
        let is_spent = is_last(
            &self.settings,
            self.generations,
            self.evaluations,
            incumbent,
        );
        self.is_over || is_spent && !self.settings.closes()
    }

    /// Why it has ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.is_finished()
            .then(|| self.ending.unwrap_or(Ending::Evaluations))
    }

    /// The best tree at each size, smallest first, if its search keeps them.
    pub fn ladder(&self) -> &[Rung] {
        &self.ladder
    }

    /// The run's result so far: its best validated tree if it validates, and else the first of its population.
    pub fn best(&self) -> Option<&Individual> {
        let incumbent = self
            .incumbent
            .as_ref()
            .map(|incumbent| &incumbent.individual);
        incumbent.or(self.population().first())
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
        let mut total = self.settings.planned_evaluations();
        if self.is_over {
            total = self.evaluations;
        } else if self.settings.total_steps > 0 && self.steps > 0 {
            let share = self.steps as f64 / self.settings.total_steps as f64;
            total = total.min((self.evaluations as f64 / share) as u64);
        }
        Progress {
            evaluations: self.evaluations,
            steps: self.steps,
            total: total.max(self.evaluations),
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
        let is_closing = self.ending.is_some();
        let context = Generation {
            is_closing,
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
            limits: self.limits(),
            clock: (
                self.began,
                Some(settings.max_seconds).filter(|&it| it > 0.0),
            ),
            pace: self.pace,
            report: &mut report,
        };
        let step = Registered::named(&settings.search)?.step;
        let (search, population, ladder) = step(&self.search, &context, &mut trainer)?;
        let ending = self.ending.map_or_else(
            || self.rule(&population[0], &mut trainer),
            |it| Ok(Some(it)),
        )?;
        let is_over = ending.is_some() && (is_closing || !settings.closes());
        let Progress {
            evaluations, steps, ..
        } = trainer.progress;
        let played = evaluations + settings.validation * FINALISTS as u64;
        let evaluations = played.max(self.evaluations + settings.least_charge());

        let (generation, incumbent) = (self.generations + 1, self.incumbent.clone());
        let incumbent = challenge(incumbent, &population, generation, settings, evaluator)?;
        let best = incumbent
            .as_ref()
            .map_or(&population[0], |it| &it.individual);
        let is_tested = is_over
            || is_last(settings, generation, evaluations, incumbent.as_ref()) && !settings.closes()
            || settings.is_test_due(self.evaluations, evaluations);
        let test = is_tested.then(|| test(evaluator, best.tree(), settings));
        let mut record = Record::of(&population, generation, evaluations, test.transpose()?);
        record.validation_score = incumbent.as_ref().map(|incumbent| incumbent.score);
        record.steps = steps;
        self.pace = pace((self.evaluations, self.steps), (evaluations, steps));
        (self.generations, self.evaluations, self.steps) = (generation, evaluations, steps);
        (self.ladder, self.ending, self.is_over) = (ladder, ending, is_over);
        (self.search, self.population, self.incumbent) = (search, population, incumbent);
        Ok(record)
    }

    /// The evaluations and steps to stay within. A run that ends early closes in proportion.
    fn limits(&self) -> (u64, u64) {
        let Settings {
            evaluations,
            total_steps,
            ..
        } = self.settings;
        let steps = if total_steps == 0 {
            u64::MAX
        } else {
            total_steps
        };
        match self.ending {
            None | Some(Ending::Evaluations | Ending::TotalSteps) => (evaluations, steps),
            Some(_) => {
                let in_proportion = (self.evaluations as f64 / (1.0 - CLOSING_SHARE)) as u64;
                (
                    evaluations.min(in_proportion.max(self.evaluations + LEAST_CLOSING)),
                    steps,
                )
            }
        }
    }

    /// The rule, if any, that the generation has met whose best is `best`.
    fn rule(&self, best: &Individual, trainer: &mut Trainer) -> Result<Option<Ending>, Error> {
        let settings = &self.settings;
        if settings.total_steps > 0 && trainer.progress.steps == 0 {
            let fault = "does not apply: the game does not count its steps".to_owned();
            return Err(SettingsError::about("total_steps", fault).into());
        }
        let share = if settings.closes() {
            1.0 - CLOSING_SHARE
        } else {
            1.0
        };
        let is_near = |spent: f64, limit: f64| spent >= share * limit;
        let seconds = self.began.elapsed().as_secs_f64();
        Ok(
            if reaches_target(best, self.generations, settings, trainer)? {
                Some(Ending::TargetScore)
            } else if is_near(trainer.progress.steps as f64, trainer.limits.1 as f64) {
                Some(Ending::TotalSteps)
            } else if trainer.clock.1.is_some_and(|limit| is_near(seconds, limit)) {
                Some(Ending::MaxSeconds)
            } else if settings.closes()
                && is_near(trainer.progress.evaluations as f64, trainer.limits.0 as f64)
            {
                Some(Ending::Evaluations)
            } else {
                take_request().then_some(Ending::Callback)
            },
        )
    }
}

/// The steps of an evaluation between two counts of both.
fn pace(before: (u64, u64), after: (u64, u64)) -> f64 {
    after.1.saturating_sub(before.1) as f64 / after.0.saturating_sub(before.0).max(1) as f64
}
