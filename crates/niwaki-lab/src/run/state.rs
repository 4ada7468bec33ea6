//! A run of a search, one generation at a time.

use std::ops::ControlFlow;
use std::time::Instant;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_play::{Evaluator, stoppable};
use niwaki_search::{
    Aims, Cast, Change, Context, FINALISTS, FinishRequest, HallOfFame, Individual, Mapper,
    Objectives, Progress, SearchType, Settings, check_new_run, episodes, is_game_of_measures,
    random_population,
};
use niwaki_support::{Error, Estimate, SettingsError};
use serde_json::Value;
use toml::Table;

use super::NewRun;
use super::conclusion::{Choice, Closing, Rival};
use super::feasibility::{check_memory, check_ranges, check_seeds};
use super::generation::{Generation, Start};
use super::monitor::fresh_score;
use super::validation::validate_best;
use crate::game::{score, test};
use crate::store::{BestValidated, Ending, League, Row, SpotCheck, is_last};
use crate::tools::check_grammar;

/// The indices of the training seeds on which a game's determinism is tried.
const TRIAL_SEEDS: [u64; 3] = [10, 11, 12];

/// A run in memory. Its whole state is what it has spent, its population and its search's state:
/// every generation makes its own random generator.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) settings: Settings,
    pub(super) grammar: Grammar,
    /// The game's, with the sub-trees that the run defines.
    pub(super) vocabulary: Vocabulary,
    /// See [`Mapper::kept`].
    pub(super) kept: Option<Tree>,
    /// See [`NewRun::original`].
    pub(super) original: Option<Tree>,
    /// The result that it had before it was given a larger budget, or the tree that it fitted.
    pub(super) earlier_result: Option<Tree>,
    pub(super) given: Vec<Rival>,
    /// What it returns, once it is finished, if its search's best tree had rivals.
    pub(super) choice: Option<Choice>,
    /// The share of its limits that was spent when they were last raised.
    pub(super) extended_at: Option<f64>,
    /// The opponents, in self-play.
    pub(super) league: Option<League>,
    pub(super) objectives: Objectives,
    pub(super) search: SearchType,
    pub(super) search_settings: Table,
    pub(super) search_state: Value,
    pub(super) used_seeds: u64,
    pub(super) finish_request: FinishRequest,
    pub(super) best_validated: Option<BestValidated>,
    pub(super) generations: u64,
    pub(super) evaluations: u64,
    pub(super) steps: u64,
    /// The steps of an evaluation in the last generation.
    pub(super) steps_per_evaluation: f64,
    pub(super) hall_of_fame: HallOfFame,
    /// The latest fresh score, and the evaluations after which it was taken.
    pub(super) fresh_score: Option<(u64, Estimate)>,
    pub(super) cast: Cast,
    pub(super) aims: Aims,
    /// The rule that has ended it, or that ends it with the next generation.
    pub(super) ending: Option<Ending>,
    pub(super) is_over: bool,
    /// When this process took it up, and the evaluations that it had then.
    pub(super) began: (Instant, u64),
    /// Before the first step, the given and random trees.
    pub(super) population: Vec<Individual>,
}

impl Run {
    /// Checks the settings and the grammar, and makes the first genomes. Nothing is played yet.
    pub fn new(
        settings: &Settings,
        grammar: &Grammar,
        evaluator: &Evaluator,
    ) -> Result<Self, Error> {
        Self::start(&NewRun::new(settings, grammar), evaluator)
    }

    pub(crate) fn start(new: &NewRun, evaluator: &Evaluator) -> Result<Self, Error> {
        let (settings, grammar) = (&new.settings, &new.grammar);
        let search = check_new_run(settings)?;
        let vocabulary = new.vocabulary(evaluator.vocabulary())?;
        check_ranges(&vocabulary)?;
        check_grammar(grammar, &vocabulary)?;
        check_seeds(settings, evaluator)?;
        if settings.change == Change::Numbers && new.start_from.is_empty() {
            let fault = "is `numbers`, which needs a tree in `start_from`".to_owned();
            return Err(SettingsError::about("change", fault).into());
        }
        let aims = Aims::parse(&settings.aim, &evaluator.description().metrics, &vocabulary)?;
        let kept = new.kept(&vocabulary)?;
        let mapper = Mapper {
            grammar,
            vocabulary: &vocabulary,
            kept: kept.as_ref(),
        };
        check_memory(settings, mapper, evaluator)?;
        let mut population = random_population(0, settings, mapper, &evaluator.threads)?;
        let given = new.given_individuals(search, mapper)?;
        population.splice(..given.len(), given);
        let fitted = new
            .imitation
            .as_ref()
            .filter(|it| !it.lacked_budget)
            .map(|_| population[0].tree().clone());
        let (evaluations, steps) = new.imitation.as_ref().map_or((0, 0), |it| it.spent);
        Ok(Self {
            settings: settings.clone(),
            grammar: grammar.clone(),
            given: new.rivals(&vocabulary)?,
            choice: None,
            extended_at: None,
            vocabulary,
            kept,
            original: new.original.clone(),
            earlier_result: fitted,
            league: new
                .self_play
                .as_ref()
                .map(|given| League::new(given, &population, evaluator.tells_wins())),
            objectives: Objectives::new(settings, &evaluator.description().metrics)?,
            search,
            search_settings: new.search_settings.clone(),
            search_state: Value::Null,
            used_seeds: evaluations,
            finish_request: FinishRequest::default(),
            best_validated: None,
            generations: 0,
            evaluations,
            steps,
            steps_per_evaluation: steps_per_evaluation((0, 0), (evaluations, steps)),
            hall_of_fame: HallOfFame::default(),
            fresh_score: None,
            cast: Cast::default(),
            aims,
            ending: None,
            is_over: false,
            began: (new.began, 0),
            population,
        })
    }

    /// Why some given trees cannot breed, if there are such.
    pub(crate) fn warning(&self) -> Option<String> {
        let count = Some(self.progress().fixed).filter(|&count| count > 0)?;
        let fixed = self.population.iter().filter(|one| one.is_fixed());
        let unknown = fixed
            .filter(|one| {
                let texts = one.tree().texts_for_grammars();
                texts.iter().any(|text| self.grammar.gives_up_on(text))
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

    /// Whether the seeds and the opponents behind its population's scores are known.
    pub(super) fn can_check_population(&self) -> bool {
        self.settings.follows_schedule() && self.league.is_none()
    }

    /// Does `work` against the opponents that trees are chosen on.
    pub(super) fn in_training<T>(
        &self,
        evaluator: &mut Evaluator,
        work: impl FnOnce(&mut Evaluator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(league) = &self.league else {
            return work(evaluator);
        };
        league.face_pool(evaluator)?;
        let result = work(evaluator);
        league.face_fixed(evaluator).and(result)
    }

    /// The latest score of its fittest individual, if its search has a schedule that tells the seed.
    pub(crate) fn spot_check(&self) -> Option<SpotCheck> {
        let best = self
            .population()
            .first()
            .filter(|_| self.can_check_population())?;
        let index = self.settings.schedule.places(self.generations - 1).last()?;
        Some(SpotCheck {
            tree: best.tree().to_string(),
            seed: self.settings.training_seed(index),
            score: *best.scores.last()?,
        })
    }

    /// Renews the scores that its next generation builds on, free of charge. Returns whether any
    /// has changed.
    pub(crate) fn play_again(&mut self, evaluator: &mut Evaluator) -> Result<bool, Error> {
        let (settings, mut has_changed) = (&self.settings, false);
        if let Some(best_validated) = &mut self.best_validated {
            let seeds = settings.validation_seeds();
            let renewed = score(evaluator, best_validated.individual.tree(), seeds)?.mean();
            has_changed = (renewed - best_validated.score).abs() > 1e-9 * renewed.abs();
            best_validated.score = renewed;
        }
        // Searches without a schedule play their trees on fresh seeds in every generation.
        if self.generations == 0 || !settings.follows_schedule() {
            return Ok(has_changed);
        }
        let indices = settings.schedule.places(self.generations - 1);
        let seeds: Vec<_> = indices.map(|index| settings.training_seed(index)).collect();
        let mut played = self.population.clone();
        played.iter_mut().for_each(Individual::forget_scores);
        let report = &mut |_| ControlFlow::Continue(());
        self.in_training(evaluator, |it| {
            self.context(it, report).play(&mut played, &seeds)
        })?;
        for (new, old) in played.iter_mut().zip(&self.population) {
            has_changed |= new.scores != old.scores;
            new.selection.uses.clone_from(&old.selection.uses);
            let gain = new.fitness() - old.fitness();
            new.selection.merit = old.selection.merit.map(|merit| merit + gain);
        }
        if self.objectives.is_empty() {
            played.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        }
        self.population = played;
        Ok(has_changed)
    }

    /// Lets the evaluator find out whether the game is deterministic.
    pub(crate) fn verify(&self, evaluator: &mut Evaluator) -> Result<(), Error> {
        if let Some(league) = &self.league {
            league.face_fixed(evaluator)?;
        }
        let players: Vec<_> = self.population.iter().map(|one| &*one.player).collect();
        let seeds = TRIAL_SEEDS.map(|index| self.settings.training_seed(index));
        let episodes = episodes(&seeds, 0..evaluator.description().cases)?;
        Ok(evaluator.verify(&players, &episodes)?)
    }

    /// Lets its search refuse settings that do not fit the game.
    pub(super) fn check_search(&self, evaluator: &mut Evaluator) -> Result<(), Error> {
        (self.search.check_own)(&self.context(evaluator, &mut |_| ControlFlow::Continue(())))
    }

    /// Whether one of its limits has ended it.
    pub fn is_finished(&self) -> bool {
        let best_validated = self.best_validated.as_ref();
        let is_spent = is_last(
            &self.settings,
            self.generations,
            self.evaluations,
            best_validated,
        );
        self.is_over || is_spent && !self.settings.has_final_generation()
    }

    /// Why it has ended, if it has.
    pub(crate) fn ending(&self) -> Option<Ending> {
        self.is_finished()
            .then(|| self.ending.unwrap_or(Ending::Evaluations))
    }

    /// The run's result so far: its best validated tree if it validates, and else the first of its population.
    /// In the end, a tree that it began with takes that place unless it is beaten.
    pub fn best(&self) -> Option<&Individual> {
        let chosen = self.choice.as_ref().filter(|_| self.is_finished());
        let best_validated = self
            .best_validated
            .as_ref()
            .map(|best_validated| &best_validated.individual);
        let best = chosen.map(|it| &it.result).or(best_validated);
        best.or(self.population().first())
    }

    /// The last finished generation, fittest first. Empty before the first step.
    pub fn population(&self) -> &[Individual] {
        match self.generations {
            0 => &[],
            _ => &self.population,
        }
    }

    /// How far the run has come.
    pub(crate) fn progress(&self) -> Progress {
        let cannot_breed = |one: &&Individual| one.is_fixed() && self.search.breeds_genomes;
        let mut total = self.settings.planned_evaluations();
        if self.is_over {
            total = self.evaluations;
        } else if self.settings.total_steps > 0 && self.steps > 0 {
            let share = self.steps as f64 / self.settings.total_steps as f64;
            total = total.min((self.evaluations as f64 / share) as u64);
        }
        let mut progress = Progress::new(self.finish_request);
        (progress.evaluations, progress.steps, progress.generations) =
            (self.evaluations, self.steps, self.generations);
        progress.total = total.max(self.evaluations);
        progress.best = match &self.league {
            Some(league) => league.score,
            None => self.population().first().map(Individual::fitness),
        };
        progress.fresh_score = self.fresh_score.map(|(_, score)| score);
        progress.share = (self.evaluations as f64 / total.max(1) as f64).min(1.0);
        progress.fixed = self.population.iter().filter(cannot_breed).count();
        progress
    }

    /// Runs one generation. `report` is called before each batch of episodes, and can stop the step
    /// with [`Error::Stopped`]. After any error the run is as it was, and can be stepped again.
    pub fn step(
        &mut self,
        evaluator: &mut Evaluator,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Row, Error> {
        self.verify(evaluator)?;
        let (settings, is_final) = (&self.settings, self.ending.is_some());
        let start = Start {
            search: self.search,
            state: &self.search_state,
            ending: self.ending,
            league: self.league.clone(),
        };
        let Generation {
            state,
            population,
            ending,
            budget,
            mut hall_of_fame,
            cast,
            aims,
            used_seeds,
            mut league,
            has_new_opponents,
        } = self.in_training(evaluator, |it| start.run(self.context(it, &mut report)))?;
        let is_over = ending.is_some() && (is_final || !settings.has_final_generation());
        let Progress {
            evaluations, steps, ..
        } = budget.progress;
        let played = evaluations + settings.validation * FINALISTS as u64;
        let evaluations = played.max(self.evaluations + settings.least_charge());

        let (generation, best_validated) = (self.generations + 1, self.best_validated.clone());
        let best_validated =
            validate_best(best_validated, &population, generation, settings, evaluator)?;
        let best = best_validated
            .as_ref()
            .map_or(&population[0], |it| &it.individual);
        let is_last = is_over
            || is_last(settings, generation, evaluations, best_validated.as_ref())
                && !settings.has_final_generation();
        let closing = Closing {
            run: self,
            aims: &aims,
            league: league.as_ref(),
            evaluations,
        };
        let choice = is_last.then(|| closing.choose(best, evaluator));
        let choice = choice.transpose()?.flatten();
        let chosen = choice.as_ref().map(|it| &it.result);
        if let Some(new) = chosen.filter(|it| it.tree() != best.tree() && !hall_of_fame.is_empty())
        {
            hall_of_fame.offer(new, new.fitness());
        }
        let best = chosen.unwrap_or(best);
        let is_tested = (is_last || settings.is_test_due(self.evaluations, evaluations))
            && self.original.is_none();
        let test = is_tested.then(|| test(evaluator, best.tree(), settings));
        let mut row = Row::of(&population, generation, evaluations, test.transpose()?);
        row.validation_score = best_validated
            .as_ref()
            .map(|best_validated| best_validated.score);
        row.steps = steps;
        if let Some(league) = &mut league {
            league.measure(best.tree(), settings, evaluator)?;
        }
        let earlier = self.fresh_score.map_or(0, |(evaluations, _)| evaluations);
        // The papers' method plays the seeds of its schedule and its tests, and no others.
        if !settings.follows_schedule() || is_game_of_measures(&self.vocabulary) {
            row.fresh_score = fresh_score(best.tree(), earlier, evaluations, evaluator)?;
        }
        self.fresh_score = row
            .fresh_score
            .map(|score| (evaluations, score))
            .or(self.fresh_score);
        (self.league, self.choice) = (league, choice);
        self.steps_per_evaluation =
            steps_per_evaluation((self.evaluations, self.steps), (evaluations, steps));
        (self.generations, self.evaluations, self.steps) = (generation, evaluations, steps);
        (self.ending, self.is_over) = (ending, is_over);
        (self.cast, self.aims) = (cast, aims);
        (self.hall_of_fame, self.used_seeds) = (hall_of_fame, used_seeds);
        (self.search_state, self.population, self.best_validated) =
            (state, population, best_validated);
        if has_new_opponents {
            stoppable(|| false, || self.play_again(evaluator))?;
        }
        Ok(row)
    }

    pub(super) fn context<'a>(
        &'a self,
        evaluator: &'a mut Evaluator,
        report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Context<'a> {
        Context {
            generation: self.generations,
            settings: &self.settings,
            grammar: &self.grammar,
            vocabulary: &self.vocabulary,
            population: &self.population,
            hall_of_fame: self.hall_of_fame.clone(),
            cast: self.cast.clone(),
            aims: self.aims.clone(),
            traits: Vec::new(),
            kept: self.kept.as_ref(),
            original: self.original.as_ref(),
            budget: self.budget(),
            objectives: &self.objectives,
            own_settings: &self.search_settings,
            used_seeds: self.used_seeds,
            first_played: None,
            is_search_over: false,
            contenders: Vec::new(),
            tie_break: None,
            cell: None,
            work: 0,
            evaluator,
            report,
        }
    }
}

/// The steps of an evaluation between two counts of both.
pub(super) fn steps_per_evaluation(before: (u64, u64), after: (u64, u64)) -> f64 {
    after.1.saturating_sub(before.1) as f64 / after.0.saturating_sub(before.0).max(1) as f64
}
