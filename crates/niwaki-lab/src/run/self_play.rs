//! Self-play: a run trains against a pool of its earlier champions so that it cannot go round in
//! circles. As in AlphaStar's league (Vinyals and others, 2019), those that it does not beat yet count
//! for more, and *exploiters* join the pool: new trees that are chosen to beat one champion.
//!
//! The evaluator faces the pool only while trees are chosen. At all other times it faces the fixed
//! opponents, so that tests and progress can be compared over the run.

use niwaki_bt::Tree;

use crate::game::{Evaluator, face, score};
use crate::search::{Context, Individual, best_random_trees};
use crate::settings::{FIRST_VALIDATION_SEED, Settings};
use crate::store::{Champion, League};
use crate::support::Error;
use crate::tools::tournament;

/// How many random trees are the fixed opponents, unless some are given.
const RANDOM_OPPONENTS: usize = 8;
/// How many champions a whole budget gives, at even intervals.
const CHAMPIONS: f64 = 10.0;
/// The seeds on which a champion meets each member of the pool, and the places of one that it never beats.
const WEIGHING_SEEDS: usize = 8;
const MAX_WEIGHT: usize = 5;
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

    pub(super) fn face_pool(&self, evaluator: &mut dyn Evaluator) -> Result<(), Error> {
        let champions = self
            .champions
            .iter()
            .flat_map(|it| std::iter::repeat_n(&it.tree, it.weight));
        let copies = match self.are_given {
            true => MAX_WEIGHT,
            false => usize::from(self.champions.len() < ENOUGH_CHAMPIONS),
        };
        face_all(
            evaluator,
            champions.chain(
                self.fixed
                    .iter()
                    .flat_map(|it| std::iter::repeat_n(it, copies)),
            ),
        )
    }

    /// Makes `best` a champion if one is due, with an exploiter if one beats it, and weighs the pool
    /// anew. Returns whether it did. That is charged to the budget.
    pub(super) fn admit(
        &mut self,
        best: &Individual,
        context: &mut Context,
    ) -> Result<bool, Error> {
        let tree = best.tree().to_string();
        let count = self.champions.iter().filter(|it| !it.is_exploiter).count();
        let is_due = context.budget().share_spent() * CHAMPIONS >= count as f64 + 0.5;
        if !is_due || context.budget().is_spent() {
            return Ok(false);
        }
        for member in &mut self.champions {
            face_all(context.evaluator, [&member.tree].into_iter())?;
            let mut played = [best.unscored()];
            context.play_fresh(&mut played, WEIGHING_SEEDS)?;
            let not_won = played[0]
                .scores()
                .iter()
                .filter(|&&score| score <= 0.0)
                .count();
            member.weight = 1 + (MAX_WEIGHT - 1) * not_won / WEIGHING_SEEDS;
        }
        face(context.evaluator, std::slice::from_ref(best.tree()))?;
        let exploiter = best_random_trees(context, 0)?
            .into_iter()
            .next()
            .filter(|it| it.fitness() > 0.0);
        let generation = context.generation + 1;
        let member = |tree, is_exploiter| Champion {
            generation,
            tree,
            is_exploiter,
            weight: MAX_WEIGHT,
        };
        self.champions.push(member(tree, false));
        self.champions
            .extend(exploiter.map(|it| member(it.tree().to_string(), true)));
        Ok(true)
    }

    /// Scores the best tree against the fixed opponents, whom the evaluator must face.
    pub(super) fn measure(
        &mut self,
        best: &Tree,
        settings: &Settings,
        evaluator: &mut dyn Evaluator,
    ) -> Result<(), Error> {
        self.score = Some(score(evaluator, best, settings.first_seeds())?.mean());
        Ok(())
    }

    /// Plays the closing tournament.
    pub(super) fn rank(
        &mut self,
        result: &Tree,
        evaluator: &mut dyn Evaluator,
    ) -> Result<(), Error> {
        let champions: Vec<_> = self
            .champions
            .iter()
            .filter(|it| !it.is_exploiter)
            .collect();
        let stride = champions.len().div_ceil(FINALISTS).max(1);
        let entrants = champions
            .iter()
            .step_by(stride)
            .map(|it| Ok((it.name(), parse(&it.tree, evaluator)?)));
        let mut entrants = entrants.collect::<Result<Vec<_>, Error>>()?;
        entrants.push(("pruned".to_owned(), result.clone()));
        self.standings = tournament(evaluator, &entrants, &Vec::from_iter(TOURNAMENT_SEEDS))?;
        self.face_fixed(evaluator)
    }
}
