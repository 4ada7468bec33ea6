//! A run that begins with trees which were fitted to a teacher.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_search::{
    BestGiven, FirstGiven, Fitted, Fitting, Memetic, Progress, Search, SizeLimits, Teacher,
    is_game_of_measures, learn,
};
use niwaki_support::{Deadline, Error, Layers};

use super::held_out_game::HeldOutGame;
use super::with_search;
use crate::run::{Experiment, Loader, Summary};
use crate::store::{Checkpoint, Imitation, RunDirectory};
use crate::tools::{Recording, RecordingFiles};

/// The most blocks of a fitted tree, unless the user sets `max_blocks`. Each has to earn its place.
const MAX_BLOCKS: usize = 28;
/// The most held-out examples that a run keeps.
const MAX_HELD_OUT: usize = 2000;
/// With fewer evaluations left, a search could not tell a better tree from a lucky one.
const MIN_IMPROVING_EVALUATIONS: u64 = 1000;

/// What a run imitates.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Source<'a> {
    /// A player that can be asked about any state.
    Teacher(&'a Teacher),
    /// Recorded play.
    Recording(&'a Recording),
}

impl Experiment {
    /// [`Experiment::new`], for [`Experiment::imitate`]. Unless it `improves`, the fitted tree is the result.
    pub fn for_imitating(given: Layers, improves: bool, load: Loader) -> Result<Self, Error> {
        let experiment = Self::new(
            with_search(
                given,
                if improves {
                    Memetic::NAME
                } else {
                    FirstGiven::NAME
                },
            ),
            load,
        )?;
        match is_game_of_measures(experiment.game.vocabulary()) {
            true => Ok(experiment),
            false => Err(Error::Input(format!(
                "imitating needs a game of measures, and {} shows none; name one with `--game`. To make one of its trees smaller, use `prune`",
                experiment.game.name()
            ))),
        }
    }

    /// Reads a recording that has no game. In the experiment, a tree's score is its agreement with
    /// the held-out rows.
    pub fn for_recording(
        given: Layers,
        files: impl Into<RecordingFiles>,
    ) -> Result<(Self, Recording), Error> {
        let (recording, interface) = Recording::read_alone(&files.into())?;
        let game = Arc::new(HeldOutGame::new(
            interface,
            &recording.examples.clone().hold_out(),
        ));
        Ok((
            Self::for_imitating(given, false, &|_| Ok(game.clone()))?,
            recording,
        ))
    }

    /// Fits trees to `source`, and then goes on as [`Experiment::evolve`] does from those. The fitted
    /// tree stays the result unless another beats it. The run is saved from the end of the fitting,
    /// and needs no teacher to be resumed.
    pub fn imitate(
        &self,
        source: Source,
        directory: &Path,
        report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let (start, settings) = (Instant::now(), &self.settings);
        settings.validate()?;
        RunDirectory::ensure_vacant(directory)?;
        let mut fitted = self.fit_to(source, start)?;
        fitted.held_out = fitted.held_out.thinned(MAX_HELD_OUT);
        if settings.search == FirstGiven::NAME {
            fitted.choose_by_agreement(&self.vocabulary()?)?;
        }
        let left = match (settings.total_steps, fitted.steps) {
            (0, _) | (_, 0) => u64::MAX,
            (limit, spent) => {
                limit
                    .saturating_sub(spent)
                    .saturating_mul(fitted.evaluations)
                    / spent
            }
        };
        let left = left.min(settings.evaluations.saturating_sub(fitted.evaluations));
        let lacked_budget = settings.search != FirstGiven::NAME && left < MIN_IMPROVING_EVALUATIONS;

        let mut experiment = self.clone().with_self_as(&fitted.trees[0]);
        experiment
            .inputs
            .start_from
            .splice(..0, fitted.trees.iter().map(|it| format!("{it}\n").into()));
        if lacked_budget {
            BestGiven::NAME.clone_into(&mut experiment.settings.search);
        }
        let mut new = experiment.new_run()?;
        new.began = start;
        new.imitation = Some(Imitation {
            teacher_score: fitted.teacher_score,
            examples: fitted.examples,
            agreement: None,
            lacked_budget,
            is_without_game: self.game.name() == HeldOutGame::NAME,
            held_out: fitted.held_out,
            spent: (fitted.evaluations, fitted.steps),
        });
        experiment.do_run(&new, directory, report)
    }

    fn fit_to(&self, source: Source, start: Instant) -> Result<Fitted, Error> {
        let blocks = match self.settings.max_blocks {
            blocks @ 1.. if self.chosen_keys.iter().any(|it| it == "max_blocks") => blocks,
            _ => MAX_BLOCKS,
        };
        let limits = SizeLimits {
            blocks,
            numbers: self.settings.max_numbers,
            size: usize::MAX,
        };
        let mut fitting = Fitting {
            vocabulary: &self.vocabulary()?,
            limits,
            deadline: Deadline::after(start, Fitting::SHARE * self.settings.max_seconds),
            teacher: None,
        };
        match source {
            Source::Teacher(teacher) => {
                fitting.teacher = teacher.as_tree();
                learn(teacher, &mut self.evaluator()?, &self.settings, fitting)
            }
            Source::Recording(Recording { examples, score }) => {
                let mut examples = examples.clone();
                let held_out = examples.hold_out();
                Ok(Fitted {
                    trees: fitting.trees(&examples)?,
                    examples: examples.rows.len(),
                    held_out,
                    teacher_score: *score,
                    ..Fitted::default()
                })
            }
        }
    }
}

/// In a run that imitates, notes how well its result and its hall of fame agree with the teacher.
pub(super) fn note_agreement(
    checkpoint: &mut Checkpoint,
    result: &Tree,
    vocabulary: &Vocabulary,
) -> Result<(), Error> {
    let Some(imitation) = checkpoint
        .imitation
        .as_mut()
        .filter(|it| it.held_out_examples() > 0)
    else {
        return Ok(());
    };
    imitation.agreement = Some(imitation.held_out.likeness(result, vocabulary)?.agreement);
    for entry in checkpoint.hall_of_fame.entries_mut() {
        if let Ok(tree) = Tree::parse(&entry.tree, vocabulary) {
            entry.agreement = Some(imitation.held_out.likeness(&tree, vocabulary)?.agreement);
        }
    }
    Ok(())
}
