//! Individuals, and how genomes become them.

use std::sync::Arc;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Codon, Grammar, Initialiser, Random};
use serde::{Deserialize, Serialize};

use crate::game::Player;
use crate::settings::Settings;
use crate::support::{Error, Threads};

/// How often a place in the first generation is tried before the grammar is given up on.
const ATTEMPTS: usize = 100;

/// What an individual has earned besides its scores. The papers' method uses none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// What selection goes by instead of the fitness.
    pub merit: Option<f64>,
    /// The sum of its leads over the population on seeds that have been left behind, and their number.
    pub memory: (f64, u32),
    /// For each training seed, its total of each metric that is an objective.
    pub measures: Vec<Vec<f64>>,
    /// For each block, the episodes in which it acted.
    pub uses: Vec<u32>,
}

impl Standing {
    pub fn is_blank(&self) -> bool {
        *self == Self::default()
    }
}

/// An individual as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Member {
    pub genome: Vec<Codon>,
    /// On the generation's seeds, oldest first.
    pub scores: Vec<f64>,
    /// The tree of an individual that has no genome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// What `noise`, `guided` and `objectives` keep.
    #[serde(default, skip_serializing_if = "Standing::is_blank")]
    pub standing: Standing,
}

/// A valid genome and its scores. Everything else about it follows from the genome, unless it
/// is [fixed](Self::is_fixed).
#[derive(Clone, Debug)]
pub struct Individual {
    genome: Vec<Codon>,
    fixed: bool,
    pub(crate) scores: Vec<f64>,
    pub(crate) standing: Standing,
    pub(crate) effective: usize,
    pub(crate) player: Arc<Player>,
}

impl Individual {
    /// Its codons, tail included.
    pub fn genome(&self) -> &[Codon] {
        &self.genome
    }

    /// Its score on each training seed of its generation, oldest seed first.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The mean of its scores.
    pub fn fitness(&self) -> f64 {
        self.scores.iter().sum::<f64>() / self.scores.len() as f64
    }

    /// What selection goes by: the fitness, unless the settings choose something else.
    pub(crate) fn merit(&self) -> f64 {
        self.standing.merit.unwrap_or_else(|| self.fitness())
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
            standing: Standing::default(),
            player: self.player.clone(),
            ..*self
        }
    }

    /// Drops the scores of its present seeds, and keeps what it has earned on earlier ones.
    pub(crate) fn forget_scores(&mut self) {
        self.scores.clear();
        self.standing.measures.clear();
    }

    pub(crate) fn fixed(tree: Tree, vocabulary: &Vocabulary) -> Result<Self, Error> {
        Ok(Self {
            genome: Vec::new(),
            fixed: true,
            scores: Vec::new(),
            standing: Standing::default(),
            effective: 0,
            player: Arc::new(Player::new(tree, vocabulary)?),
        })
    }

    pub(crate) fn saved(&self) -> Member {
        Member {
            genome: self.genome.clone(),
            scores: self.scores.clone(),
            standing: self.standing.clone(),
            tree: self.fixed.then(|| self.tree().to_string()),
        }
    }

    pub(crate) fn restore(
        member: &Member,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Self, String> {
        let mut individual = match &member.tree {
            None => Self::develop(member.genome.clone(), grammar, vocabulary)?,
            Some(text) => {
                let tree = Tree::parse(text, vocabulary).map_err(|error| error.to_string())?;
                Self::fixed(tree, vocabulary).map_err(|error| error.to_string())?
            }
        };
        individual.scores.clone_from(&member.scores);
        individual.standing.clone_from(&member.standing);
        Ok(individual)
    }

    /// Maps, parses and compiles a genome, or says why it is invalid.
    pub(crate) fn develop(
        genome: Vec<Codon>,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Self, String> {
        let mapping = grammar.map(&genome).ok_or("the genome does not map")?;
        let tree =
            Tree::parse(mapping.text(), vocabulary).map_err(|error| error.message().to_owned())?;
        let player = Player::new(tree, vocabulary).map_err(|error| error.to_string())?;
        Ok(Self {
            genome,
            fixed: false,
            scores: Vec::new(),
            standing: Standing::default(),
            effective: mapping.effective(),
            player: Arc::new(player),
        })
    }
}

/// The random population of a generation, all valid and not yet scored.
pub(crate) fn founders(
    generation: u64,
    settings: &Settings,
    grammar: &Grammar,
    vocabulary: &Vocabulary,
    threads: &Threads,
) -> Result<Vec<Individual>, Error> {
    let initialiser = Initialiser::new(
        grammar,
        settings.min_depth,
        settings.max_depth,
        settings.tail,
    )?;
    let earlier = generation * settings.population as u64;
    let found = |place: usize| {
        // Generations count their streams up from 0, and founders down from the top.
        let mut random = Random::new(settings.seed, u64::MAX - earlier - place as u64);
        let mut fault = String::new();
        // A retry moves along the ramp, since one depth or method may never give a valid tree.
        for attempt in 0..ATTEMPTS {
            match Individual::develop(
                initialiser.genome(place + attempt, &mut random),
                grammar,
                vocabulary,
            ) {
                Ok(individual) => return Ok(individual),
                Err(cause) => fault = cause,
            }
        }
        Err(Error::NoValidTree(fault))
    };
    // A hopeless grammar shows at the first place, without waiting for all the others.
    let first = found(0)?;
    let others = threads.map((1..settings.population).collect(), found);
    [Ok(first)].into_iter().chain(others).collect()
}
