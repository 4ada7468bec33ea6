//! The trees that MAP-Elites keeps, and the grid that they are sorted into.

use std::collections::BTreeMap;

use niwaki_support::Estimate;
use serde::{Deserialize, Serialize};

use super::cast::{Axis, Cast};
use crate::individual::Individual;
use crate::scoring::known;

/// How many trees a cell keeps. The second stands in if the first turns out to belong elsewhere.
const DEPTH: usize = 2;
/// A tree's score counts for one standard error less, and for another with each so many nodes.
const NODES_PER_ERROR: f64 = 20.0;

/// A tree, with means from seeds that played no part in choosing it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Occupant {
    pub tree: String,
    size: usize,
    pub score: Estimate,
    pub traits: Vec<Estimate>,
    pub seeds: usize,
    /// Its mean penalty for stalling.
    #[serde(default)]
    penalty: f64,
    #[serde(default)]
    seed_span: Option<[i64; 2]>,
}

impl Occupant {
    /// `None` if one of its traits is unknown, so that it has no cell.
    pub fn of(played: &Individual, traits: usize) -> Option<Self> {
        let estimate = |index| {
            let values = known(played.trait_values(index));
            (!values.is_empty()).then(|| Estimate::of(&values))
        };
        Some(Self {
            tree: played.tree().to_string(),
            size: played.tree().size(),
            score: Estimate::of(played.scores()),
            traits: (0..traits).map(estimate).collect::<Option<_>>()?,
            seeds: played.scores().len(),
            seed_span: played.seed_span,
            penalty: played.fitness() - played.guide(),
        })
    }

    fn merit(&self) -> f64 {
        self.score.mean
            - self.penalty
            - self.score.standard_error.unwrap_or(0.0) * (1.0 + self.size as f64 / NODES_PER_ERROR)
    }

    /// Adds what the same tree did on other seeds.
    fn merge(&mut self, other: &Self) {
        let share = other.seeds as f64 / (self.seeds + other.seeds) as f64;
        let theirs = [&other.score].into_iter().chain(&other.traits);
        for (own, other) in [&mut self.score]
            .into_iter()
            .chain(&mut self.traits)
            .zip(theirs)
        {
            own.mean += share * (other.mean - own.mean);
            let errors = own.standard_error.zip(other.standard_error);
            own.standard_error =
                errors.map(|(a, b)| (((1.0 - share) * a).powi(2) + (share * b).powi(2)).sqrt());
        }
        self.penalty += share * (other.penalty - self.penalty);
        (self.seeds, self.seed_span) = (self.seeds + other.seeds, None);
    }
}

/// A side of the grid, which widens to hold every elite unless its range was given.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Side {
    pub axis: Axis,
    pub is_fixed: bool,
    /// Whether every value so far was 0 or 1, as those of `won` are. The range is then from 0 to 1.
    pub is_share: bool,
    /// The least and the greatest mean so far.
    pub extent: Option<[f64; 2]>,
}

impl Side {
    /// The ends become round numbers, so that they seldom move.
    fn hold(&mut self, value: f64) {
        let [low, high] = self
            .extent
            .map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]);
        self.extent = Some([low, high]);
        if !self.is_fixed {
            let [low, high] = if self.is_share {
                [0.0, 1.0]
            } else {
                [low, high]
            };
            let span = if high > low {
                high - low
            } else {
                low.abs().max(1.0)
            };
            let per_step = libm::exp10(-libm::log10(span / 4.0).floor());
            let (low, high) = ((low * per_step).floor(), (high * per_step).ceil());
            (self.axis.low, self.axis.high) = (low / per_step, high.max(low + 1.0) / per_step);
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Archive {
    pub sides: Vec<Side>,
    /// Cell by cell, and within a cell the best first.
    pub elites: Vec<Occupant>,
}

impl Archive {
    pub fn cell(&self, elite: &Occupant) -> Vec<usize> {
        self.sides
            .iter()
            .zip(&elite.traits)
            .map(|(side, it)| side.axis.cell(it.mean))
            .collect()
    }

    /// Whether each of its traits is two standard errors inside its cell.
    fn is_sure_of_cell(&self, elite: &Occupant) -> bool {
        self.sides
            .iter()
            .zip(&elite.traits)
            .all(|(Side { axis, .. }, it)| {
                let doubt = 2.0 * it.standard_error.unwrap_or(0.0);
                axis.cell(it.mean - doubt) == axis.cell(it.mean + doubt)
            })
    }

    /// The best of each cell.
    pub fn holders(&self) -> Vec<&Occupant> {
        self.elites
            .chunk_by(|a, b| self.cell(a) == self.cell(b))
            .map(|it| &it[0])
            .collect()
    }

    /// How much a tree that has played a few seeds promises: most if its cell is empty or it widens
    /// the grid, and otherwise by how far it leads its cell. `None` if it does not lead.
    pub fn promise(&self, candidate: &Occupant) -> Option<f64> {
        let is_outside = |(side, it): (&Side, &Estimate)| {
            !side.is_fixed && !(side.axis.low..=side.axis.high).contains(&it.mean)
        };
        let cell = self.cell(candidate);
        match self.elites.iter().find(|it| self.cell(it) == cell) {
            Some(holder) if !self.sides.iter().zip(&candidate.traits).any(is_outside) => {
                let lead =
                    candidate.score.mean - candidate.penalty - (holder.score.mean - holder.penalty);
                (lead > 0.0 || lead == 0.0 && candidate.size < holder.size).then_some(lead)
            }
            _ => Some(f64::INFINITY),
        }
    }

    /// Takes in new trees and further seeds of its own, and keeps the best of each cell.
    pub fn admit(&mut self, played: Vec<Occupant>) {
        for new in played {
            self.sides
                .iter_mut()
                .zip(&new.traits)
                .for_each(|(side, it)| side.hold(it.mean));
            match self.elites.iter_mut().find(|it| it.tree == new.tree) {
                Some(known) => known.merge(&new),
                None => self.elites.push(new),
            }
        }
        let mut cells = BTreeMap::<_, Vec<Occupant>>::new();
        for elite in std::mem::take(&mut self.elites) {
            cells.entry(self.cell(&elite)).or_default().push(elite);
        }
        for mut rivals in cells.into_values() {
            rivals.sort_by(|a, b| b.merit().total_cmp(&a.merit()).then(a.size.cmp(&b.size)));
            // The best often lie at an edge of their cell, and would all turn out to belong next door.
            if let Some(sure) = rivals
                .iter()
                .position(|it| self.is_sure_of_cell(it))
                .filter(|&it| it >= DEPTH)
            {
                rivals.swap(DEPTH - 1, sure);
            }
            self.elites.extend(rivals.into_iter().take(DEPTH));
        }
    }

    pub fn cast(&self) -> Cast {
        let mut cast = Cast::new(self.sides.iter().map(|it| it.axis.clone()).collect());
        for elite in self.holders() {
            cast.insert(
                elite.tree.clone(),
                elite.score,
                elite.traits.clone(),
                elite.seeds,
            );
            let own = cast
                .characters
                .iter_mut()
                .filter(|it| it.tree == elite.tree);
            own.for_each(|it| it.seed_span = elite.seed_span);
        }
        cast
    }
}
