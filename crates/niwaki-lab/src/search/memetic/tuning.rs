//! Tunes the numbers of several trees side by side, and gives up the worse half time after time.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use super::arena::{Arena, lead, rank};
use super::strategy::Strategy;
use crate::search::Individual;
use crate::support::Error;
use crate::support::statistics::{deviation, mean};
use crate::tools::edit::{Knobs, rounded};

/// The most numbers of one tree that are tuned at once.
const MAX_KNOBS: usize = 60;
/// The fewest and the most seeds that a sample plays.
const SEEDS: (f64, f64) = (2.0, 6.0);
/// The share of the spread in a brood's fitness that should not be luck.
const RELIABILITY: f64 = 0.5;
/// After a stage, its results play this many times the seeds of a sample.
const REVIEW: f64 = 12.0;

#[derive(Serialize, Deserialize)]
struct Lineage {
    /// The tree that it began with.
    origin: String,
    first_knob: usize,
    strategy: Strategy,
}

impl Lineage {
    fn knobs(&self, arena: &Arena) -> Result<Knobs, Error> {
        let all = Knobs::of(&arena.read(&self.origin)?, arena.generation.vocabulary);
        Ok(all.limited(self.first_knob, MAX_KNOBS))
    }

    fn tree(&self, arena: &Arena) -> Result<Tree, Error> {
        let exact = self.knobs(arena)?.turned(&self.strategy.mean);
        Ok(rounded(&exact, 3, arena.generation.vocabulary))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tuning {
    lineages: Vec<Lineage>,
    /// How many seeds a sample plays. It rises, and the brood with it, while luck hides the better ones.
    seeds: f64,
    /// The best tree of the stages so far.
    best: Option<String>,
    /// For how many stages of the last lineage that has stood.
    stalls: u32,
    /// After how many such stages it ends. Late in a run, depth is worth more than breadth.
    patience: u32,
}

impl Tuning {
    /// Takes those of `trees` that have real numbers.
    pub fn new(trees: Vec<Tree>, step: f64, arena: &Arena, random: &mut Random) -> Self {
        let lineage = |tree: Tree| {
            let count = Knobs::of(&tree, arena.generation.vocabulary).count();
            (count > 0).then(|| Lineage {
                origin: tree.to_string(),
                first_knob: random.below(count),
                strategy: Strategy::new(count.min(MAX_KNOBS), step),
            })
        };
        Self {
            lineages: trees.into_iter().filter_map(lineage).collect(),
            seeds: SEEDS.0,
            patience: 3 + (4.0 * arena.trainer.spent().min(1.0)) as u32,
            ..Self::default()
        }
    }

    pub fn is_going(&self) -> bool {
        !self.lineages.is_empty() && self.stalls < self.patience
    }

    /// Where each lineage stands, and the best so far.
    pub fn trees(&self, arena: &Arena) -> Result<Vec<Tree>, Error> {
        let best = self.best.iter().map(|text| arena.read(text));
        self.lineages
            .iter()
            .map(|it| it.tree(arena))
            .chain(best)
            .collect()
    }

    /// Does some iterations and compares the results. Returns those and the incumbent, best first.
    pub fn stage(
        &mut self,
        arena: &mut Arena,
        random: &mut Random,
        incumbent: &Tree,
    ) -> Result<Vec<Individual>, Error> {
        let knobs = self.lineages.iter().map(|lineage| lineage.knobs(arena));
        let knobs = knobs.collect::<Result<Vec<_>, _>>()?;
        let most = knobs.iter().map(Knobs::count).max().unwrap_or(0);
        for _ in 0..3 + most / 4 {
            if arena.trainer.is_closing_due() {
                break;
            }
            self.iterate(&knobs, arena, random)?;
        }

        let trees = self.trees(arena)?.into_iter().chain([incumbent.clone()]);
        let field = trees.map(|tree| arena.generation.individual(tree));
        let mut field = field.collect::<Result<Vec<_>, _>>()?;
        arena.play(&mut field, (REVIEW * self.seeds) as usize)?;
        let count = self.lineages.len();
        let mut ranked: Vec<_> = self.lineages.drain(..).zip(&field).collect();
        ranked.sort_by(|a, b| b.1.fitness().total_cmp(&a.1.fitness()));
        ranked.truncate(count.div_ceil(2));
        let leader = ranked[0].1;
        let (gain, error) = self
            .best
            .as_ref()
            .map_or((1.0, 0.0), |_| lead(leader, &field[count]));
        let spread = deviation(&leader.scores).unwrap_or(0.0) / (leader.scores.len() as f64).sqrt();
        // Where the two play almost alike, it has converged, and luck hides no progress.
        let is_settled = error <= 0.7 * spread;
        self.stalls = if gain > error / 2.0 || count > 1 {
            0
        } else {
            self.stalls + 1 + u32::from(is_settled) * self.patience
        };
        if gain > 0.0 {
            self.best = Some(leader.tree().to_string());
        }
        self.lineages = ranked.into_iter().map(|(lineage, _)| lineage).collect();
        rank(&mut field);
        Ok(field)
    }

    fn iterate(
        &mut self,
        knobs: &[Knobs],
        arena: &mut Arena,
        random: &mut Random,
    ) -> Result<(), Error> {
        let effort = 1.3 + (self.seeds - SEEDS.0) / 4.0;
        let drawn: Vec<_> = self
            .lineages
            .iter()
            .map(|it| it.strategy.draw(effort, random))
            .collect();
        let mut field = Vec::new();
        for ((lineage, knobs), drawn) in self.lineages.iter().zip(knobs).zip(&drawn) {
            for vector in drawn {
                let tree = knobs.turned(&lineage.strategy.sample(vector));
                field.push(arena.generation.individual(tree)?);
            }
        }
        arena.play(&mut field, self.seeds as usize)?;
        let (mut rest, mut reliabilities) = (&field[..], Vec::new());
        for (lineage, drawn) in self.lineages.iter_mut().zip(&drawn) {
            let brood = rest.split_off(..drawn.len()).unwrap_or_default();
            let scores: Vec<_> = brood.iter().map(Individual::fitness).collect();
            lineage.strategy.learn(drawn, &scores);
            reliabilities.extend(reliability(brood));
        }
        let change = libm::exp(0.3 * (RELIABILITY - mean(&reliabilities).unwrap_or(RELIABILITY)));
        self.seeds = (self.seeds * change).clamp(SEEDS.0, SEEDS.1);
        Ok(())
    }
}

/// The share of the spread in fitness that is not luck: Cronbach's alpha, with seeds as the items.
fn reliability(brood: &[Individual]) -> Option<f64> {
    let variance = |values: Vec<f64>| deviation(&values).map(|it| it * it);
    let seeds = Some(brood.first()?.scores.len()).filter(|&seeds| seeds > 1)?;
    let of_seed = |seed| variance(brood.iter().map(|one| one.scores[seed]).collect());
    let parts: f64 = (0..seeds).filter_map(of_seed).sum();
    let whole = variance(brood.iter().map(|one| one.scores.iter().sum()).collect())?;
    let alpha = seeds as f64 / (seeds - 1) as f64 * (1.0 - parts / whole);
    alpha.is_finite().then(|| alpha.max(-0.5))
}
