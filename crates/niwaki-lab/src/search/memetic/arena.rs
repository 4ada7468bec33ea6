//! Contests between trees, always on the same seeds and always on fresh ones.

use niwaki_bt::Tree;

use crate::search::{Generation, Individual, Trainer};
use crate::support::Error;
use crate::support::statistics::{mean, standard_error};
use crate::tools::edit::size;

/// A tree leaves a contest when it is this many standard errors behind the leader.
const BEATEN: f64 = 2.0;
/// A smaller tree wins unless it is this many standard errors behind.
const PARSIMONY: f64 = 0.3;
/// The seeds of a contest's first round.
const FIRST_ROUND: usize = 8;

pub(super) struct Arena<'a, 'b> {
    pub generation: &'a Generation<'a>,
    pub trainer: &'a mut Trainer<'b>,
    /// How many training seeds the search has used.
    pub used: u64,
}

/// How far `one` is ahead of `other` on the seeds that both have played, and its standard error.
pub(super) fn lead(one: &Individual, other: &Individual) -> (f64, f64) {
    let differences: Vec<_> = one
        .scores
        .iter()
        .zip(&other.scores)
        .map(|(a, b)| a - b)
        .collect();
    (
        mean(&differences).unwrap_or(0.0),
        standard_error(&differences).unwrap_or(0.0),
    )
}

/// Whether `one` is as good as `other`, as far as that can be told.
pub(super) fn holds(one: &Individual, other: &Individual) -> bool {
    let (lead, error) = lead(one, other);
    lead >= -PARSIMONY * error
}

/// Whether `one` is clearly worse than `other`.
pub(super) fn is_beaten(one: &Individual, other: &Individual) -> bool {
    let (lead, error) = lead(one, other);
    lead < -BEATEN * error
}

/// Best first, and the smaller of equals first.
pub(super) fn rank(field: &mut [Individual]) {
    field.sort_by_cached_key(|one| size(one.tree()));
    field.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
}

/// [`rank`], and then the smallest that holds its own against the best goes first.
pub(super) fn prefer_small(field: &mut [Individual]) {
    rank(field);
    let equals = (0..field.len()).filter(|&place| holds(&field[place], &field[0]));
    if let Some(smallest) = equals.min_by_key(|&place| size(field[place].tree())) {
        field[..=smallest].rotate_right(1);
    }
}

impl Arena<'_, '_> {
    /// Each different tree once.
    pub fn enter(&self, trees: impl IntoIterator<Item = Tree>) -> Result<Vec<Individual>, Error> {
        let mut seen = std::collections::HashSet::new();
        let distinct = trees
            .into_iter()
            .filter(|tree| seen.insert(tree.to_string()));
        distinct
            .map(|tree| self.generation.individual(tree))
            .collect()
    }

    /// A tree that the search has saved.
    pub fn read(&self, text: &str) -> Result<Tree, Error> {
        let fault = |cause| Error::Input(format!("the search's saved tree is unsound: {cause}"));
        Tree::parse(text, self.generation.vocabulary).map_err(fault)
    }

    /// Seeds that nothing has played yet.
    pub fn fresh(&mut self, count: usize) -> Vec<i64> {
        self.used += count as u64;
        let places = self.used - count as u64..self.used;
        places
            .map(|place| self.generation.settings.training_seed(place))
            .collect()
    }

    /// Plays `count` fresh seeds, or as many as the budget has room for, but at least one.
    pub fn play(&mut self, field: &mut [Individual], count: usize) -> Result<(), Error> {
        let seeds = self.fresh(count.min(self.trainer.room() / field.len().max(1)).max(1));
        self.trainer.play(field, &seeds)
    }

    /// Successive halving down to `places`: each round has half the trees and twice the seeds. Of
    /// trees that score alike on every seed, the smallest stays.
    pub fn race(
        &mut self,
        mut field: Vec<Individual>,
        mut seeds: usize,
        places: usize,
    ) -> Result<Vec<Individual>, Error> {
        while let Some(played) = field.first().map(|one| one.scores.len()) {
            self.play(&mut field, seeds)?;
            rank(&mut field);
            let most = places.max(field.len() / 2);
            if field[0].scores.len() > 1 {
                field.dedup_by(|a, b| a.scores == b.scores);
            }
            field.truncate(most);
            if field.len() <= places {
                break;
            }
            seeds += played;
        }
        Ok(field)
    }

    /// Plays until one tree has clearly beaten the others, or for `most` seeds, so that close
    /// contests get the most. The first tree holds the title, and is not beaten before the end: a
    /// few seeds do not show a rival's rare failures. Returns them all, the winner first.
    pub fn contest(
        &mut self,
        mut field: Vec<Individual>,
        most: usize,
    ) -> Result<Vec<Individual>, Error> {
        let (holder, mut out, mut played) = (field[0].tree().clone(), Vec::new(), 0);
        while played == 0 || field.len() > 1 && played < most && self.trainer.room() >= field.len()
        {
            self.play(
                &mut field,
                played.max(FIRST_ROUND).min(most.max(1) - played),
            )?;
            rank(&mut field);
            let leader = field[0].clone();
            played = leader.scores.len();
            let is_out = |one: &mut Individual| {
                *one.tree() != holder && (is_beaten(one, &leader) || one.scores == leader.scores)
            };
            out.splice(..0, field.extract_if(1.., is_out));
            // The long rounds are for the best few.
            let places = (2 * most / played).max(2);
            let is_spare =
                |(place, one): &(usize, Individual)| *place >= places && *one.tree() != holder;
            let (spare, kept): (Vec<_>, Vec<_>) = field.into_iter().enumerate().partition(is_spare);
            out.splice(..0, spare.into_iter().map(|(_, one)| one));
            field = kept.into_iter().map(|(_, one)| one).collect();
        }
        prefer_small(&mut field);
        field.append(&mut out);
        Ok(field)
    }
}
