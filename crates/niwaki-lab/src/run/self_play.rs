//! Self-play: a run trains against a pool of its earlier champions (fictitious self-play), so that it
//! cannot go round in circles.
//!
//! The evaluator faces the pool only while trees are chosen. At all other times it faces the fixed
//! opponents, so that tests and progress can be compared over the run.

use niwaki_bt::Tree;

use crate::game::{Evaluator, face, score};
use crate::search::Individual;
use crate::settings::{FIRST_VALIDATION_SEED, Settings};
use crate::store::{Champion, League};
use crate::support::Error;
use crate::tools::tournament;

/// How many random trees are the fixed opponents, unless some are given.
const RANDOM_OPPONENTS: usize = 8;
/// How many champions a whole budget gives, at even intervals.
const CHAMPIONS: f64 = 12.0;
/// The random trees leave the pool once it has this many champions.
const ENOUGH_CHAMPIONS: usize = 3;
/// The most champions in the closing tournament, and its seeds, which no search plays.
const FINALISTS: usize = 5;
const TOURNAMENT_SEEDS: std::ops::Range<i64> =
    FIRST_VALIDATION_SEED + 300_000_000..FIRST_VALIDATION_SEED + 300_000_040;

fn parse(text: &str, evaluator: &dyn Evaluator) -> Result<Tree, Error> {
    let fault = |cause| Error::Input(format!("a saved opponent is unsound: {cause}"));
    Tree::parse(text, evaluator.vocabulary()).map_err(fault)
}

fn face_all<'a>(
    evaluator: &mut dyn Evaluator,
    texts: impl Iterator<Item = &'a String>,
) -> Result<(), Error> {
    let trees = texts
        .map(|text| parse(text, evaluator))
        .collect::<Result<Vec<_>, _>>()?;
    face(evaluator, &trees)
}

impl League {
    /// `population` ends in random trees.
    pub(super) fn new(given: &[Tree], population: &[Individual]) -> Self {
        let random = population
            .iter()
            .rev()
            .take(RANDOM_OPPONENTS)
            .map(Individual::tree);
        let fixed: Vec<_> = if given.is_empty() {
            random.collect()
        } else {
            given.iter().collect()
        };
        Self {
            fixed: fixed.into_iter().map(Tree::to_string).collect(),
            are_given: !given.is_empty(),
            ..Self::default()
        }
    }

    pub(super) fn face_fixed(&self, evaluator: &mut dyn Evaluator) -> Result<(), Error> {
        face_all(evaluator, self.fixed.iter())
    }

    /// The later half of the champions count twice, and each as much as all the random trees.
    pub(super) fn face_pool(&self, evaluator: &mut dyn Evaluator) -> Result<(), Error> {
        let all = &self.champions;
        let champions = all.iter().chain(&all[all.len() / 2..]).map(|it| &it.tree);
        let (fixed, copies) = match (self.are_given, all.len() < ENOUGH_CHAMPIONS) {
            (true, _) => (&self.fixed[..], 1),
            (false, true) => (&self.fixed[..], self.fixed.len()),
            (false, false) => (&[][..], 1),
        };
        face_all(
            evaluator,
            champions
                .flat_map(|it| std::iter::repeat_n(it, copies))
                .chain(fixed),
        )
    }

    /// Scores a generation's best tree, and makes it a champion if one is due. Returns whether it did.
    pub(super) fn update(
        &mut self,
        best: &Tree,
        generation: u64,
        share_spent: f64,
        settings: &Settings,
        evaluator: &mut dyn Evaluator,
    ) -> Result<bool, Error> {
        self.score = Some(score(evaluator, best, settings.first_seeds())?.mean());
        let tree = best.to_string();
        let is_due = share_spent * CHAMPIONS >= self.champions.len() as f64 + 0.5
            && self.champions.iter().all(|it| it.tree != tree);
        self.champions
            .extend(is_due.then_some(Champion { generation, tree }));
        Ok(is_due)
    }

    /// Plays the closing tournament.
    pub(super) fn rank(
        &mut self,
        result: &Tree,
        evaluator: &mut dyn Evaluator,
    ) -> Result<(), Error> {
        let stride = self.champions.len().div_ceil(FINALISTS).max(1);
        let entrants = self
            .champions
            .iter()
            .step_by(stride)
            .map(|it| Ok((it.name(), parse(&it.tree, evaluator)?)));
        let mut entrants = entrants.collect::<Result<Vec<_>, Error>>()?;
        entrants.push(("pruned".to_owned(), result.clone()));
        self.standings = tournament(evaluator, &entrants, &Vec::from_iter(TOURNAMENT_SEEDS))?;
        self.face_fixed(evaluator)
    }
}
