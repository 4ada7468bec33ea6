//! Individuals, and how genomes become them.

use std::sync::Arc;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Child, Codon, Grammar, Initialiser, Random};

use crate::checkpoint::Member;
use crate::ranking::Standing;
use crate::{Error, Evaluator, Player, SavedRun, Settings};

/// How often a place in the first generation is tried before the grammar is given up on.
const ATTEMPTS: usize = 100;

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

impl SavedRun {
    /// Its individuals, given its grammar.
    pub(crate) fn population(
        &self,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Individual>, Error> {
        let members = self.checkpoint.population.iter();
        members
            .map(|member| Individual::restore(member, grammar, vocabulary))
            .collect::<Result<_, _>>()
            .map_err(|cause| self.foreign(&cause))
    }
}

/// The first generation, all valid and not yet scored.
pub(crate) fn founders(
    settings: &Settings,
    grammar: &Grammar,
    evaluator: &dyn Evaluator,
) -> Result<Vec<Individual>, Error> {
    let initialiser = Initialiser::new(
        grammar,
        settings.min_depth,
        settings.max_depth,
        settings.tail,
    )?;
    let vocabulary = evaluator.vocabulary();
    let found = |place: usize| {
        // Generations count their streams up from 0, and founders down from the top.
        let mut random = Random::new(settings.seed, u64::MAX - place as u64);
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
    let others = evaluator
        .threads()
        .map((1..settings.population).collect(), found);
    [Ok(first)].into_iter().chain(others).collect()
}

/// The children as individuals, not yet scored. An invalid or overgrown child gives way to a copy of its parent.
pub(crate) fn offspring(
    children: Vec<Child>,
    parents: &[&Individual],
    max_blocks: usize,
    grammar: &Grammar,
    evaluator: &dyn Evaluator,
) -> Vec<Individual> {
    let vocabulary = evaluator.vocabulary();
    evaluator.threads().map(children, |child| {
        let parent = parents[child.parent];
        let most = max_blocks.max(parent.tree().blocks().len());
        let is_in_bounds =
            |child: &Individual| max_blocks == 0 || child.tree().blocks().len() <= most;
        let developed = (child.genome != parent.genome)
            .then(|| Individual::develop(child.genome, grammar, vocabulary));
        let child = developed
            .and_then(Result::ok)
            .filter(is_in_bounds)
            .unwrap_or_else(|| parent.clone());
        // A moving average runs down the line. A memory belongs to the tree.
        let memory = Some(parent.standing.memory)
            .filter(|memory| memory.1 > 0 && child.tree() == parent.tree());
        let standing = Standing {
            merit: parent.standing.merit,
            memory: memory.unwrap_or_default(),
            ..Standing::default()
        };
        Individual {
            scores: Vec::new(),
            standing,
            ..child
        }
    })
}
