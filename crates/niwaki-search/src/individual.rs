//! Individuals, and how genomes become them.

use std::sync::Arc;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Initialiser, Random};
use niwaki_play::{Outcome, Player, Threads};
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use crate::objective::{Aims, TieBreak};
use crate::scoring::{Observations, known_mean};
use crate::settings::Settings;

/// How many genomes are drawn for one random individual before the grammar is given up on.
const ATTEMPTS: usize = 100;

/// What selection keeps of an individual besides its scores. The papers' method uses none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SelectionData {
    /// What selection goes by instead of the fitness.
    pub merit: Option<f64>,
    /// The sum of its differences from the population's mean on earlier seeds, and their number.
    pub memory: (f64, u32),
    /// For each training seed, its total of each metric that is an objective, if that is known.
    pub measures: Vec<Vec<Option<f64>>>,
    /// For each block, the episodes in which it acted.
    pub uses: Vec<u32>,
}

impl SelectionData {
    /// Whether there is nothing to save.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// An individual as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedIndividual {
    /// Its codons.
    pub genome: Vec<Codon>,
    /// On the generation's seeds, oldest first.
    pub scores: Vec<f64>,
    /// The tree of an individual that has no genome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// What `noise`, `guided` and `objectives` keep.
    #[serde(default, skip_serializing_if = "SelectionData::is_empty")]
    #[serde(rename = "standing")]
    pub selection: SelectionData,
}

/// What turns a genome into a tree.
#[derive(Clone, Copy, Debug)]
pub struct Mapper<'a> {
    /// Makes the text of a genome.
    pub grammar: &'a Grammar,
    /// Reads that text.
    pub vocabulary: &'a Vocabulary,
    /// A given tree with a `keep`, whose rules every tree of the run then begins with.
    pub kept: Option<&'a Tree>,
}

/// A valid genome and its scores. Everything else about it follows from the genome, unless it
/// is [fixed](Self::is_fixed).
#[derive(Clone, Debug)]
pub struct Individual {
    genome: Vec<Codon>,
    fixed: bool,
    /// See [`Individual::scores`].
    pub scores: Vec<f64>,
    /// What the genetic algorithm knows of it besides its scores.
    pub selection: SelectionData,
    /// With aims, its scores before their penalties.
    pub(crate) rewards: Vec<f64>,
    /// For each trait that is observed, and then for each aim's, its value on each seed.
    pub(crate) traits: Vec<Vec<f64>>,
    /// How many codons the mapping read.
    #[doc(hidden)]
    pub effective: usize,
    /// A bit for each block that has acted since it was made or restored.
    pub(crate) active_blocks: u64,
    /// The steps of the episodes that it has played since then.
    pub(crate) steps: u64,
    /// The steps of each of those seeds.
    pub(crate) lengths: Vec<f64>,
    /// What a [`TieBreak`] adds to the score of each, less the penalty for stalling.
    pub(crate) bonuses: Vec<f64>,
    /// The first and the last seed that it has played since then.
    pub(crate) seed_span: Option<[i64; 2]>,
    /// Its compiled tree.
    #[doc(hidden)]
    pub player: Arc<Player>,
}

impl Individual {
    /// Its codons, tail included.
    pub fn genome(&self) -> &[Codon] {
        &self.genome
    }

    /// Its score on each training seed of its generation, oldest seed first. With
    /// [aims](crate::Aim), the penalty for missing them is taken off.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// Its value on each of those seeds of the [observed](crate::Context::observe_traits) trait with this index.
    /// It is NaN where that is unknown.
    pub fn trait_values(&self, index: usize) -> &[f64] {
        self.traits.get(index).map_or(&[], Vec::as_slice)
    }

    /// The mean of its scores.
    pub fn fitness(&self) -> f64 {
        self.scores.iter().sum::<f64>() / self.scores.len() as f64
    }

    /// Its score on each seed, with any bonus that breaks ties.
    pub(crate) fn guiding_scores(&self) -> impl Iterator<Item = f64> {
        let bonuses = self.bonuses.iter().chain(std::iter::repeat(&0.0));
        self.scores
            .iter()
            .zip(bonuses)
            .map(|(score, bonus)| score + bonus)
    }

    /// The mean of those, which races and tuning go by.
    pub(crate) fn guide(&self) -> f64 {
        self.guiding_scores().sum::<f64>() / self.scores.len() as f64
    }

    /// What selection goes by: the fitness, unless the settings choose something else.
    pub fn merit(&self) -> f64 {
        self.selection.merit.unwrap_or_else(|| self.fitness())
    }

    /// The tree that it maps to.
    pub fn tree(&self) -> &Tree {
        self.player.tree()
    }

    /// Whether it is a given tree that the grammar cannot write. It has no codons and no offspring,
    /// and lives as long as elitism keeps it.
    pub fn is_fixed(&self) -> bool {
        self.fixed
    }

    /// The same individual, as if it had never played.
    #[must_use]
    pub fn unscored(&self) -> Self {
        Self {
            genome: self.genome.clone(),
            scores: Vec::new(),
            rewards: Vec::new(),
            traits: Vec::new(),
            selection: SelectionData::default(),
            steps: 0,
            lengths: Vec::new(),
            bonuses: Vec::new(),
            seed_span: None,
            player: self.player.clone(),
            ..*self
        }
    }

    /// Drops the scores of its present seeds, and keeps what selection knows of earlier ones.
    #[doc(hidden)]
    pub fn forget_scores(&mut self) {
        self.scores.clear();
        self.selection.measures.clear();
    }

    /// Adds the score of one seed's episodes, and their totals of the `measured` metrics.
    pub(crate) fn add_seed(
        &mut self,
        outcomes: &[Outcome],
        measured: &[usize],
        tie_break: Option<TieBreak>,
        penalty: f64,
    ) {
        let (score, steps) = (
            outcomes.iter().map(Outcome::score).sum(),
            outcomes.iter().map(Outcome::steps).sum::<u64>(),
        );
        self.scores.push(score);
        self.steps += steps;
        self.lengths.push(steps as f64);
        self.bonuses.resize(self.scores.len() - 1, 0.0);
        self.bonuses
            .push(tie_break.map_or(0.0, |it| it.bonus(score, steps as f64)) - penalty);
        self.active_blocks |= outcomes.iter().fold(0, |all, it| all | it.active_blocks());
        if !measured.is_empty() {
            let total = |&metric: &usize| {
                let values = outcomes.iter().map(|outcome| outcome.metrics()[metric]);
                Some(values.sum::<f64>()).filter(|total| total.is_finite())
            };
            self.selection
                .measures
                .push(measured.iter().map(total).collect());
        }
    }

    /// Adds the traits of the seeds that were just added, and charges it for the `aims`.
    pub(crate) fn add_traits(&mut self, played: &Observations, cases: usize, aims: &Aims) {
        self.traits.resize(played.traits.len(), Vec::new());
        for (own, new) in self.traits.iter_mut().zip(&played.traits) {
            own.extend(new.chunks(cases).map(known_mean));
        }
        if !aims.is_empty() {
            self.rewards
                .extend_from_slice(&self.scores[self.rewards.len()..]);
            self.scores = aims.penalised(
                &self.rewards,
                &self.traits[self.traits.len() - aims.all.len()..],
            );
        }
    }

    /// Counts, for each block, the episodes in which it acted.
    pub(crate) fn count_block_uses(&mut self, outcomes: &[Outcome]) {
        self.selection.uses.resize(self.tree().blocks().len(), 0);
        for (block, uses) in self.selection.uses.iter_mut().enumerate() {
            let acted = |outcome: &&Outcome| outcome.active_blocks() >> block.min(63) & 1 != 0;
            *uses = uses.saturating_add(outcomes.iter().filter(acted).count() as u32);
        }
    }

    /// One that is just this tree.
    #[doc(hidden)]
    pub fn fixed(tree: Tree, vocabulary: &Vocabulary) -> Result<Self, Error> {
        Ok(Self {
            genome: Vec::new(),
            fixed: true,
            scores: Vec::new(),
            rewards: Vec::new(),
            traits: Vec::new(),
            selection: SelectionData::default(),
            effective: 0,
            active_blocks: 0,
            steps: 0,
            lengths: Vec::new(),
            bonuses: Vec::new(),
            seed_span: None,
            player: Arc::new(Player::new(tree, vocabulary)?),
        })
    }

    /// What a checkpoint keeps of it.
    pub fn saved(&self) -> SavedIndividual {
        SavedIndividual {
            genome: self.genome.clone(),
            scores: self.scores.clone(),
            selection: self.selection.clone(),
            tree: self.fixed.then(|| self.tree().to_string()),
        }
    }

    /// The one that was saved.
    pub fn restore(saved: &SavedIndividual, mapper: Mapper) -> Result<Self, String> {
        let vocabulary = mapper.vocabulary;
        let mut individual = match &saved.tree {
            None => Self::develop(saved.genome.clone(), mapper)?,
            Some(text) => {
                let tree = Tree::parse(text, vocabulary).map_err(|error| error.to_string())?;
                Self::fixed(tree, vocabulary).map_err(|error| error.to_string())?
            }
        };
        individual.scores.clone_from(&saved.scores);
        individual.selection.clone_from(&saved.selection);
        Ok(individual)
    }

    /// Maps, parses and compiles a genome, or says why it is invalid.
    pub fn develop(genome: Vec<Codon>, mapper: Mapper) -> Result<Self, String> {
        let (vocabulary, kept) = (mapper.vocabulary, mapper.kept);
        let mapping = mapper
            .grammar
            .map(&genome)
            .ok_or("the genome does not map")?;
        let tree =
            Tree::parse(mapping.text(), vocabulary).map_err(|error| error.message().to_owned())?;
        let tree = match kept {
            Some(kept) => kept.kept_rules_before(&tree).asking_kept_rules(vocabulary),
            None => tree,
        };
        let individual = Self::fixed(tree, vocabulary).map_err(|error| error.to_string())?;
        Ok(Self {
            genome,
            fixed: false,
            effective: mapping.effective(),
            ..individual
        })
    }
}

/// The random population of a generation, all valid and not yet scored.
pub fn random_population(
    generation: u64,
    settings: &Settings,
    mapper: Mapper,
    threads: &Threads,
) -> Result<Vec<Individual>, Error> {
    let initialiser = Initialiser::new(
        mapper.grammar,
        settings.min_depth,
        settings.max_depth,
        settings.tail,
    )?;
    let earlier = generation * settings.population as u64;
    let draw = |index: usize| {
        // Generations count their streams up from 0, and random individuals down from the top.
        let mut random = Random::new(settings.seed, u64::MAX - earlier - index as u64);
        let mut fault = String::new();
        // A retry moves along the ramp, since one depth or method may never give a valid tree.
        for attempt in 0..ATTEMPTS {
            match Individual::develop(initialiser.genome(index + attempt, &mut random), mapper) {
                Ok(individual) => return Ok(individual),
                Err(cause) => fault = cause,
            }
        }
        Err(Error::NoValidTree(fault))
    };
    // A hopeless grammar shows at the first individual, without waiting for all the others.
    let first = draw(0)?;
    let others = threads.map((1..settings.population).collect(), draw);
    [Ok(first)].into_iter().chain(others).collect()
}

pub(crate) fn trees(individuals: &[Individual]) -> Vec<Tree> {
    individuals.iter().map(|one| one.tree().clone()).collect()
}
