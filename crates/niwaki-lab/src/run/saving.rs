//! A run's state, to and from its checkpoint.

use std::time::Instant;

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{FinishRequest, Individual, Mapper, Objectives, SearchType};
use niwaki_support::Error;

use super::conclusion::{Choice, Rival};
use super::state::{Run, steps_per_evaluation};
use crate::store::{BestValidated, Checkpoint, GivenTree, SavedRun};

impl Run {
    /// The run as it was when it was saved.
    pub(crate) fn restore(saved: &SavedRun, evaluator: &Evaluator) -> Result<Self, Error> {
        if saved.metrics() != evaluator.description().metrics {
            let (before, now) = (
                saved.metrics().join(", "),
                evaluator.description().metrics.join(", "),
            );
            return Err(
                saved.outdated(&[format!("its metrics were ({before}), and are now ({now})")])
            );
        }
        let spent = |back: usize| {
            let row = saved.history().iter().rev().nth(back);
            let taught = saved.imitation().filter(|_| back == saved.history().len());
            row.map_or(taught.map_or((0, 0), |it| it.spent), |row| {
                (row.evaluations, row.steps)
            })
        };
        let (grammar, vocabulary) = saved.grammar_and_vocabulary(evaluator.vocabulary())?;
        let (kept, mut given) = (saved.kept(&vocabulary)?, Vec::new());
        for stored in &saved.checkpoint.given {
            let tree = saved.parse(Some(&stored.tree), &vocabulary)?;
            given.extend(tree.map(|tree| Rival {
                tree,
                is_hand_written: stored.is_hand_written,
            }));
        }
        let mapper = Mapper {
            grammar: &grammar,
            vocabulary: &vocabulary,
            kept: kept.as_ref(),
        };
        let choice = saved
            .checkpoint
            .choice
            .as_ref()
            .map(|(result, conclusion)| {
                Ok::<_, Error>(Choice {
                    result: Individual::restore(result, mapper).map_err(|it| saved.foreign(&it))?,
                    conclusion: conclusion.clone(),
                    scores: None,
                })
            });
        Ok(Self {
            choice: choice.transpose()?,
            given,
            extended_at: saved.checkpoint.extended_at,
            settings: saved.settings().clone(),
            objectives: Objectives::new(saved.settings(), &evaluator.description().metrics)?,
            search: SearchType::named(&saved.settings().search)?,
            search_settings: SearchType::recorded_values(saved.settings(), saved.task_settings()),
            search_state: saved.checkpoint.search.clone(),
            used_seeds: saved.checkpoint.used_seeds,
            finish_request: FinishRequest::default(),
            best_validated: saved.best_validated(&grammar, &vocabulary)?,
            generations: saved.history().len() as u64,
            evaluations: spent(0).0,
            steps: spent(0).1,
            steps_per_evaluation: steps_per_evaluation(spent(1), spent(0)),
            hall_of_fame: saved.checkpoint.hall_of_fame.clone(),
            fresh_score: saved
                .history()
                .iter()
                .rev()
                .find_map(|row| Some((row.evaluations, row.fresh_score?))),
            cast: saved.checkpoint.cast.clone(),
            aims: saved.checkpoint.aims.clone(),
            ending: saved.checkpoint.ending,
            is_over: saved.checkpoint.is_over,
            began: (Instant::now(), spent(0).0),
            population: saved.population(&grammar, &vocabulary)?,
            kept,
            original: None,
            earlier_result: saved.parse(saved.checkpoint.earlier_result.as_deref(), &vocabulary)?,
            league: saved.checkpoint.league.clone(),
            grammar,
            vocabulary,
        })
    }

    /// Puts its state into `checkpoint`.
    pub(crate) fn save(&self, checkpoint: &mut Checkpoint) {
        checkpoint.best_validated = self.best_validated.as_ref().map(BestValidated::saved);
        checkpoint.front = self.objectives.front(self.population());
        checkpoint.population = self.population.iter().map(Individual::saved).collect();
        checkpoint.search = self.search_state.clone();
        checkpoint.kept = self.kept.as_ref().map(Tree::to_string);
        checkpoint.earlier_result = self.earlier_result.as_ref().map(Tree::to_string);
        let given = self.given.iter().map(|it| GivenTree {
            tree: it.tree.to_string(),
            is_hand_written: it.is_hand_written,
        });
        checkpoint.given = given.collect();
        let choice = self.choice.as_ref().filter(|_| self.is_finished());
        checkpoint.choice = choice.map(|it| (it.result.saved(), it.conclusion.clone()));
        (checkpoint.cast, checkpoint.aims) = (self.cast.clone(), self.aims.clone());
        checkpoint.used_seeds = self.used_seeds;
        checkpoint.league.clone_from(&self.league);
        checkpoint.hall_of_fame.clone_from(&self.hall_of_fame);
        (checkpoint.ending, checkpoint.is_over) = (self.ending, self.is_over);
    }
}
