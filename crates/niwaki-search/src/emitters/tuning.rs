//! Tunes the real numbers of several trees side by side, each with an MA-ES of its own.
//!
//! It works in stages. After each, the trees are compared on fresh seeds and the worse half is
//! dropped. The last tree goes on until it stops improving.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use niwaki_support::statistics::{deviation, mean};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::edit::{Parameters, rounded, with_rounded_numbers};
use crate::fit::MaEs;
use crate::individual::Individual;
use crate::selection::{Difference, rank};
use crate::settings::Change;

/// The most numbers of one tree that are tuned at once.
const MAX_PARAMETERS: usize = 60;
/// The fewest and the most seeds that an offspring plays.
const MIN_SEEDS: f64 = 2.0;
const MAX_SEEDS: f64 = 6.0;
/// The share of the variance in the offspring's fitness that should not be luck.
const TARGET_RELIABILITY: f64 = 0.5;
/// After a stage, its results play this many times the seeds of an offspring.
const COMPARISON_FACTOR: f64 = 12.0;
/// Tuning is catching up with the incumbent if a stage leaves less than this share of its lag.
const CATCHING_UP: f64 = 0.8;

fn tunable(tree: &Tree, context: &Context) -> Parameters {
    let all = Parameters::of(tree, context.vocabulary);
    match context.settings.change {
        Change::Numbers => all.without_new_constants(),
        _ => all,
    }
}

/// One tree whose numbers are being tuned.
#[derive(Serialize, Deserialize)]
struct TunedTree {
    /// The tree that it began with, to which the strategy's vectors are offsets.
    start: String,
    /// Where the tuned parameters begin, if there are too many to tune all.
    first_parameter: usize,
    strategy: MaEs,
}

impl TunedTree {
    fn parameters(&self, context: &Context) -> Result<Parameters, Error> {
        let all = tunable(&context.parse(&self.start)?, context);
        Ok(all.limited(self.first_parameter, MAX_PARAMETERS))
    }

    /// The tree at the strategy's mean.
    fn tree(&self, context: &Context) -> Result<Tree, Error> {
        let exact = self.parameters(context)?.with_offsets(&self.strategy.y);
        Ok(match context.settings.change {
            Change::Numbers => with_rounded_numbers(&exact, 3, context.vocabulary),
            _ => rounded(&exact, 3, context.vocabulary),
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tuning {
    tuned: Vec<TunedTree>,
    /// How many seeds an offspring plays. It rises, and their number with it, while luck hides
    /// which are better.
    seeds: f64,
    /// The best tree of the stages so far.
    best: Option<String>,
    /// For how many stages the last tree has not improved on that.
    stalls: u32,
    /// After how many such stages it ends. It is longer late in a run, when a new start is worth less.
    patience: u32,
    /// How far the best tuned tree was behind the incumbent after the last stage.
    pub lag: f64,
    /// Whether it was clearly behind then, and not catching up.
    #[serde(skip)]
    pub is_falling_behind: bool,
}

impl Tuning {
    /// Takes those of `trees` that have real numbers, with the step size `sigma`.
    pub fn new(trees: Vec<Tree>, sigma: f64, context: &Context, random: &mut Random) -> Self {
        let tuned = |tree: Tree| {
            let count = tunable(&tree, context).count();
            (count > 0).then(|| TunedTree {
                start: tree.to_string(),
                first_parameter: random.below(count),
                strategy: MaEs::new(count.min(MAX_PARAMETERS), sigma),
            })
        };
        Self {
            tuned: trees.into_iter().filter_map(tuned).collect(),
            seeds: MIN_SEEDS,
            patience: 3 + (4.0 * context.budget().share_spent().min(1.0)) as u32,
            ..Self::default()
        }
    }

    pub fn is_active(&self) -> bool {
        !self.tuned.is_empty() && self.stalls < self.patience
    }

    /// Each tree as it stands, and the best so far.
    pub fn trees(&self, context: &Context) -> Result<Vec<Tree>, Error> {
        let current = self.tuned.iter().map(|it| it.tree(context));
        let best = self.best.iter().map(|text| context.parse(text));
        current.chain(best).collect()
    }

    /// Does some iterations and compares the results. Returns those and the incumbent, best first.
    pub fn stage(
        &mut self,
        context: &mut Context,
        random: &mut Random,
        incumbent: &Tree,
    ) -> Result<Vec<Individual>, Error> {
        let parameters = self.tuned.iter().map(|it| it.parameters(context));
        let parameters = parameters.collect::<Result<Vec<_>, _>>()?;
        let most = parameters.iter().map(Parameters::count).max().unwrap_or(0);
        for _ in 0..3 + most / 4 {
            if context.budget().is_spent() {
                break;
            }
            self.iterate(&parameters, context, random)?;
        }
        let trees = self.trees(context)?.into_iter().chain([incumbent.clone()]);
        let results = trees.map(|tree| context.individual(tree));
        let mut results = results.collect::<Result<Vec<_>, _>>()?;
        let seeds = context
            .budget()
            .widened((COMPARISON_FACTOR * self.seeds) as usize, results.len());
        context.play_fresh(&mut results, seeds)?;
        self.compare_with_incumbent(&results);
        self.keep_better_half(&results);
        rank(&mut results);
        Ok(results)
    }

    /// `results` ends with the incumbent.
    fn compare_with_incumbent(&mut self, results: &[Individual]) {
        if let Some((incumbent, tuned)) = results.split_last()
            && let Some(best) = tuned.iter().max_by(|a, b| a.guide().total_cmp(&b.guide()))
        {
            let lead = Difference::between(best, incumbent);
            let last_lag = std::mem::replace(&mut self.lag, -lead.mean);
            self.is_falling_behind =
                lead.is_clear_loss() && last_lag > 0.0 && self.lag > CATCHING_UP * last_lag;
        }
    }

    /// `results` begins with the played [trees](Self::trees).
    fn keep_better_half(&mut self, results: &[Individual]) {
        let count = self.tuned.len();
        let mut ranked: Vec<_> = self.tuned.drain(..).zip(results).collect();
        ranked.sort_by(|a, b| b.1.guide().total_cmp(&a.1.guide()));
        ranked.truncate(count.div_ceil(2));
        let leader = ranked[0].1;
        self.tuned = ranked.into_iter().map(|(tuned, _)| tuned).collect();

        let gain = self
            .best
            .as_ref()
            .map(|_| Difference::between(leader, &results[count]));
        let own_error =
            deviation(&leader.scores).unwrap_or(0.0) / (leader.scores.len() as f64).sqrt();
        self.stalls = match gain.filter(|it| count == 1 && it.mean <= it.standard_error / 2.0) {
            None => 0,
            // The two play almost alike, so it has converged, and luck hides no progress.
            Some(gain) if gain.standard_error <= 0.7 * own_error => self.stalls + 1 + self.patience,
            Some(_) => self.stalls + 1,
        };
        if gain.is_none_or(|gain| gain.mean > 0.0) {
            self.best = Some(leader.tree().to_string());
        }
    }

    /// One iteration of every strategy, with all offspring on the same fresh seeds.
    fn iterate(
        &mut self,
        parameters: &[Parameters],
        context: &mut Context,
        random: &mut Random,
    ) -> Result<(), Error> {
        let factor = 1.3 + (self.seeds - MIN_SEEDS) / 4.0;
        let draws = self.tuned.iter().map(|it| it.strategy.draw(factor, random));
        let draws: Vec<_> = draws.collect();
        let mut offspring = Vec::new();
        for ((tuned, parameters), draws) in self.tuned.iter().zip(parameters).zip(&draws) {
            for z in draws {
                let tree = parameters.with_offsets(&tuned.strategy.offspring(z));
                offspring.push(context.individual(tree)?);
            }
        }
        let seeds = context
            .budget()
            .widened(self.seeds as usize, offspring.len());
        context.play_fresh(&mut offspring, seeds)?;
        let (mut rest, mut reliabilities) = (&offspring[..], Vec::new());
        for (tuned, draws) in self.tuned.iter_mut().zip(&draws) {
            let own = rest.split_off(..draws.len()).unwrap_or_default();
            let scores: Vec<_> = own.iter().map(Individual::guide).collect();
            tuned.strategy.update(draws, &scores);
            reliabilities.extend(reliability(own));
        }
        let shortfall = TARGET_RELIABILITY - mean(&reliabilities).unwrap_or(TARGET_RELIABILITY);
        self.seeds = (self.seeds * libm::exp(0.3 * shortfall)).clamp(MIN_SEEDS, MAX_SEEDS);
        Ok(())
    }
}

/// The share of the variance in fitness that is not luck: Cronbach's alpha, with seeds as the items.
fn reliability(offspring: &[Individual]) -> Option<f64> {
    let variance = |values: Vec<f64>| deviation(&values).map(|it| it * it);
    let seeds = Some(offspring.first()?.scores.len()).filter(|&seeds| seeds > 1)?;
    let of_seed = |seed| variance(offspring.iter().map(|one| one.scores[seed]).collect());
    let parts: f64 = (0..seeds).filter_map(of_seed).sum();
    let whole = variance(
        offspring
            .iter()
            .map(|one| one.scores.iter().sum())
            .collect(),
    )?;
    let alpha = seeds as f64 / (seeds - 1) as f64 * (1.0 - parts / whole);
    alpha.is_finite().then(|| alpha.max(-0.5))
}
