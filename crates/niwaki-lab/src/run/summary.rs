//! How a run ended.

use std::path::Path;

use niwaki_bt::Tree;
use niwaki_search::{AimResult, Cast, HallOfFameEntry};
use serde_json::{Value, json};

use crate::game::Score;
use crate::store::{Conclusion, Ending, Imitation, Reference};

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The tree with the best validation score or, without validation, the best of the last generation.
    pub best: Tree,
    /// Its training fitness or, in a noisy game, the mean of `replayed`.
    pub fitness: f64,
    /// In a noisy game, how it did in fresh episodes of the first 20 training seeds.
    pub replayed: Option<Score>,
    /// How it did on the test set.
    pub test: Score,
    /// The best tree after [`prune`](crate::prune), on the first 20 seeds that training can use.
    pub pruned: Tree,
    /// How the pruned tree did on the test set.
    pub pruned_test: Score,
    /// In a game of measures, how it did on more seeds that nothing has played, unless the run was short.
    pub fresh: Option<Score>,
    /// If it is no better than a constant action, a message that says so, and what to try.
    pub advice: Option<String>,
    /// How the reference behaviour did there, if the run has one.
    pub reference: Option<Reference>,
    /// How many generations there were.
    pub generations: u64,
    /// How many evaluations they were charged.
    pub evaluations: u64,
    /// The steps of those evaluations' episodes.
    pub steps: u64,
    /// Why it ended.
    pub ending: Ending,
    /// The best tree at each size, smallest first, if the search keeps them.
    pub hall_of_fame: Vec<HallOfFameEntry>,
    /// Whether the scores there are wins less losses, as they can be in self-play.
    pub counts_wins: bool,
    /// How the result stands to the trees that the run began with, if there were any.
    pub conclusion: Option<Conclusion>,
    /// What it knows of its teacher, if it began by imitating one.
    pub imitation: Option<Imitation>,
    /// Each of its aims, beside what fresh episodes gave.
    pub aims: Vec<AimResult>,
    /// The best tree in each cell of a grid over some traits, if the search keeps them.
    pub cast: Cast,
}

impl Summary {
    /// What `--json` prints of the run in `directory`. Python's `Result` has the same fields.
    pub fn to_json(&self, directory: &Path) -> Value {
        let (reference, replayed) = (self.reference.as_ref(), self.replayed.as_ref());
        let (fresh, imitation) = (self.fresh.as_ref(), self.imitation.as_ref());
        let teacher_score = imitation.and_then(|it| it.teacher_score);
        json!({
            "tree": self.best.to_string(),
            "training_score": self.fitness,
            "training_error": replayed.and_then(Score::standard_error),
            "test_score": self.test.mean(),
            "test_error": self.test.standard_error(),
            "pruned_tree": self.pruned.to_string(),
            "pruned_test_score": self.pruned_test.mean(),
            "pruned_test_error": self.pruned_test.standard_error(),
            "fresh_score": fresh.map(Score::mean),
            "fresh_error": fresh.and_then(Score::standard_error),
            "fresh_seeds": fresh.map(Score::seeds),
            "advice": self.advice,
            "deterministic": replayed.is_none(),
            "reference": reference.map(|reference| &reference.name),
            "reference_score": reference.map(|reference| reference.test_score),
            "generations": self.generations,
            "evaluations": self.evaluations,
            "steps": self.steps,
            "ending": self.ending,
            "ladder": self.hall_of_fame,
            "teacher_score": teacher_score.map(|it| it.mean),
            "teacher_error": teacher_score.and_then(|it| it.standard_error),
            "agreement": imitation.and_then(|it| it.agreement),
            "conclusion": self.conclusion,
            "aims": self.aims,
            "cast": self.cast.records(),
            "axes": self.cast.axes,
            "directory": directory.to_string_lossy(),
        })
    }
}
