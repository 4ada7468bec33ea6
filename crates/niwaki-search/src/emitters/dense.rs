//! Dense first, then sparse: one long run of MA-ES over [sums of every measure](DenseSums), which then lose terms.
//!
//! As in Augmented Random Search (Mania, Guy and Recht, 2018), a reward for mere survival is discounted at first, since standing
//! still would otherwise be a local optimum.
//!
//! Long episodes are cut off at a [`Horizon`], which grows during the run.
//!
//! Where episodes begin in widely different states, offspring that share a seed would be chosen for
//! that start alone. There they come in mirrored pairs, each pair on seeds of its own, and only the
//! mean moves: so much luck would mislead the adaptation of the covariance.

use niwaki_bt::{Leaf, Tree};
use niwaki_ge::Random;
use niwaki_play::Trace;
use niwaki_support::Error;
use niwaki_support::statistics::mean;
use serde::{Deserialize, Serialize};

use super::dense_sums::DenseSums;
use crate::context::{Context, Horizon, SHORT_STEPS};
use crate::edit::rounded;
use crate::fit::{MaEs, VisitedStates, steps_of};
use crate::individual::Individual;

const OFFSPRING: usize = 24;
/// The first step size. Every other start has the second.
const FIRST_SIGMAS: [f64; 2] = [0.1, 0.03];
/// With larger steps, actions are mostly at the ends of their ranges, where no change shows.
const MAX_STEP: f64 = 0.3;
/// How far the running mean moves toward the strategy's in each iteration.
const AVERAGING: f64 = 0.15;
/// The iterations of a generation.
const ITERATIONS: usize = 8;
/// After this many generations without progress, the horizon grows. Once episodes are whole,
/// offspring play twice the seeds instead, up to the most.
const PATIENCE: u32 = 3;
const MAX_SEEDS: usize = 4;
/// The fewest steps of a horizon.
const MIN_HORIZON: usize = 128;

/// Over this last share of the budget, the mean of mirrored pairs moves ever less, so that it settles.
const ANNEALING_SHARE: f64 = 0.6;
/// The share of the budget at which terms begin to go, and that at which the last of them go.
const SPARSE_SHARES: [f64; 2] = [0.52, 0.72];
/// The steps from the dense sums to the limit on numbers, with tuning after each.
const SHRINKINGS: usize = 3;

/// A game pays for more than survival if some tree earns this many times that reward. That reward is then
/// discounted, less and less until terms begin to go.
const BEYOND_SURVIVAL: f64 = 1.15;
/// How many states the sums are refitted on.
const REFITTED_STATES: usize = 3000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Dense {
    #[serde(flatten)]
    form: DenseSums,
    strategy: MaEs,
    /// A running mean of the strategy's, which luck moves less (Polyak and Juditsky, 1992).
    #[serde(default)]
    average: Vec<f64>,
    seeds: usize,
    iterations: usize,
    /// The reward for an episode's first step at rest, when nothing has been achieved, if it is positive.
    survival_bonus: f64,

    pays_beyond_survival: bool,
    shrinkings: usize,

    has_varied_starts: bool,
    /// Whether an offspring has outlasted the short horizon.
    has_long_episodes: bool,

    /// The steps of its tree's longest episode, and about the most after which it has failed of late.
    #[serde(default)]
    longest_episode: f64,
    #[serde(default)]
    latest_failure: f64,
    horizon: Horizon,
    /// The best of the generations' mean scores, and for how many that has stood.
    record: Option<f64>,
    stalls: u32,
}

impl Dense {
    /// `None` unless the game suits it. `visited` is from random play.
    pub fn new(visited: &VisitedStates, actions: &[&Leaf]) -> Option<Self> {
        let (form, has_varied_starts) = DenseSums::new(visited, actions)?;
        Some(Self {
            strategy: MaEs::new(form.count_numbers(), FIRST_SIGMAS[0]),
            form,
            average: Vec::new(),
            seeds: 1,
            iterations: 0,
            survival_bonus: 0.0,
            pays_beyond_survival: false,
            shrinkings: 0,
            has_varied_starts,
            has_long_episodes: false,
            longest_episode: 0.0,
            latest_failure: 0.0,
            horizon: Horizon::Whole,
            record: None,
            stalls: 0,
        })
    }

    /// A copy that starts with steps of another size, since one that has settled may have stepped over a narrow optimum.
    pub fn restarted(&self, restarts: u32) -> Self {
        Self {
            strategy: MaEs::new(self.count_numbers(), FIRST_SIGMAS[restarts as usize % 2]),
            ..self.clone()
        }
    }

    pub fn count_numbers(&self) -> usize {
        self.strategy.y.len()
    }

    pub fn is_within_limit(&self, context: &Context) -> bool {
        self.count_numbers() <= context.settings.max_numbers.max(2 * self.form.sums.len())
    }

    /// Whether it has stopped improving, however many seeds its offspring play.
    pub fn has_converged(&self) -> bool {
        self.stalls >= PATIENCE
    }

    /// The tree at the strategy's mean of late.
    pub fn tree(&self, context: &Context) -> Tree {
        rounded(
            &self.form.tree_at(
                if self.average.is_empty() {
                    &self.strategy.y
                } else {
                    &self.average
                },
                context,
            ),
            3,
            context.vocabulary,
        )
    }

    /// Does one generation's iterations, and first drops terms if that is due. Returns by how much the offspring have
    /// beaten their record.
    pub fn advance(&mut self, context: &mut Context, random: &mut Random) -> Result<f64, Error> {
        let [first, last] = SPARSE_SHARES;
        let due = first + (last - first) * self.shrinkings as f64 / (SHRINKINGS - 1) as f64;
        let is_due = |it: &Self, context: &Context| {
            !it.is_within_limit(context) && context.budget().share_spent() >= due
        };
        if is_due(self, context) || self.has_converged() && !self.is_within_limit(context) {
            self.shrink(SHRINKINGS.saturating_sub(self.shrinkings).max(1), context)?;
        }
        self.set_horizon(self.due_horizon(context));
        let (horizon, mut scores) = (self.horizon, Vec::new());
        while scores.len() < ITERATIONS && !context.budget().is_spent() {
            scores.push(self.iterate(context, random)?);
            if self.horizon != horizon {
                return Ok(0.0);
            }
            if self.shrinkings == 0 && is_due(self, context) {
                break;
            }
        }
        let before = self.record.or(scores.first().copied());
        self.note_progress(mean(&scores), context);
        Ok(before
            .zip(mean(&scores))
            .map_or(0.0, |(before, now)| now - before))
    }

    fn due_horizon(&self, context: &Context) -> Horizon {
        self.survival_horizon()
            .unwrap_or(self.horizon.max(self.shortest_horizon(context)))
    }

    /// A game that pays only for survival need not be played for much longer than it takes to fail.
    pub fn survival_horizon(&self) -> Option<Horizon> {
        let steps = (self.latest_failure as usize)
            .next_power_of_two()
            .max(MIN_HORIZON);
        (self.survival_bonus > 0.0 && !self.pays_beyond_survival).then_some(Horizon::Steps(steps))
    }

    /// Takes the lengths of some whole episodes of its tree.
    pub fn note_lengths(&mut self, lengths: &[f64]) {
        let longest = lengths.iter().copied().fold(self.longest_episode, f64::max);
        // An episode as long as an earlier longest one has met the time limit.
        let failures = lengths
            .iter()
            .copied()
            .filter(|&it| it != self.longest_episode);
        self.latest_failure = failures.fold(0.6 * self.latest_failure, f64::max);
        self.longest_episode = longest;
    }

    /// From varied starts, an episode's beginning is mostly luck, and its ending has to count in full.
    fn shortest_horizon(&self, context: &Context) -> Horizon {
        let least = if self.has_varied_starts {
            Horizon::Long
        } else {
            Horizon::Short
        };
        least.max(Horizon::shortest_at(context.budget().share_spent()))
    }

    /// Scores under different horizons cannot be compared, so a new one starts a new record.
    fn set_horizon(&mut self, horizon: Horizon) {
        if self.horizon != horizon {
            (self.horizon, self.record, self.stalls) = (horizon, None, 0);
        }
    }

    /// Takes a generation's mean score. If progress has stopped, offspring play more from now on.
    fn note_progress(&mut self, score: Option<f64>, context: &Context) {
        (self.record, self.stalls) = if score > self.record {
            (score, 0)
        } else {
            (self.record, self.stalls + 1)
        };
        if self.has_converged() {
            self.set_horizon(self.horizon.longer());
        }
        let most = if self.survival_horizon().is_some() {
            4 * MAX_SEEDS
        } else {
            MAX_SEEDS
        };
        if self.has_converged() && self.seeds_of_offspring(context) < most {
            (self.seeds, self.stalls) = (2 * self.seeds, 0);
        }
    }

    fn seeds_of_offspring(&self, context: &Context) -> usize {
        // With a reward for survival episodes will grow longer, so the budget is smaller than it seems.
        match self.iterations == 0 || self.survival_bonus > 0.0 {
            // Failures are rare and cheap to see.
            true if self.survival_horizon().is_some() => 2 * self.seeds,
            true => self.seeds,
            false => context.budget().widened(self.seeds, OFFSPRING),
        }
    }

    /// A tree's fitness, less that share of the discount on survival.
    fn discounted(&self, one: &Individual, share: f64) -> f64 {
        one.guide() - share * f64::from(self.pays_beyond_survival) * self.survival_reward(one)
    }

    fn survival_reward(&self, one: &Individual) -> f64 {
        self.survival_bonus * one.steps as f64 / one.scores.len() as f64
    }

    /// A tree's fitness, less what is left of the discount on survival.
    fn merit(&self, one: &Individual, context: &Context) -> f64 {
        let progress = context.budget().share_spent() / SPARSE_SHARES[0];
        self.discounted(
            one,
            (1.0 - (progress * progress) * (progress * progress)).max(0.0),
        )
    }

    /// Returns the offspring's mean score with the whole discount, which can be compared over the run.
    fn iterate(&mut self, context: &mut Context, random: &mut Random) -> Result<f64, Error> {
        let mut draws = self.strategy.draw_exactly(OFFSPRING, random);
        for pair in draws.chunks_mut(2).filter(|_| self.has_varied_starts) {
            pair[1] = pair[0].iter().map(|it| -it).collect();
        }
        let offspring = draws
            .iter()
            .map(|z| context.individual(self.form.tree_at(&self.strategy.offspring(z), context)));
        let mut offspring = offspring.collect::<Result<Vec<_>, _>>()?;
        let seeds = self.seeds_of_offspring(context);
        let sharing_seeds = if self.has_varied_starts { 2 } else { OFFSPRING };
        context.play_groups(&mut offspring, sharing_seeds, seeds, self.horizon)?;
        let is_long = |it: &Individual| it.steps as usize > SHORT_STEPS * it.scores.len();
        if !self.has_long_episodes && context.aims.is_empty() && offspring.iter().any(is_long) {
            self.has_long_episodes = true;
            self.set_horizon(
                self.survival_horizon()
                    .unwrap_or(self.shortest_horizon(context)),
            );
        }
        if self.iterations == 0 {
            let traces = context.trace_steps(&self.tree(context), 1)?;
            let first_reward = |it: &Trace| Some(it.ticks.get(1)?.score - it.ticks[0].score);
            // From a varied start, the first reward is luck.
            self.survival_bonus = traces
                .first()
                .filter(|_| !self.has_varied_starts)
                .and_then(first_reward)
                .map_or(0.0, |it| it.max(0.0));
        }
        self.pays_beyond_survival |= offspring
            .iter()
            .any(|it| it.fitness() > BEYOND_SURVIVAL * self.survival_reward(it));
        let merits: Vec<_> = offspring.iter().map(|it| self.merit(it, context)).collect();
        if self.has_varied_starts {
            let leads = merits.chunks(2).map(|pair| pair[0] - pair[1]);
            let rate = ((1.0 - context.budget().share_spent()) / ANNEALING_SHARE).clamp(0.0, 1.0);
            self.strategy
                .move_mean(draws.into_iter().step_by(2).zip(leads).collect(), rate);
        } else {
            self.strategy.update(&draws, &merits);
            self.strategy.limit_step(MAX_STEP);
        }
        self.iterations += 1;
        self.average.resize(self.count_numbers(), 0.0);
        self.average
            .iter_mut()
            .zip(&self.strategy.y)
            .for_each(|(own, y)| *own += AVERAGING * (y - *own));
        if self.shrinkings == 0
            && (self.iterations < ITERATIONS || self.iterations.is_multiple_of(4 * seeds))
        {
            self.form
                .observe(&visited_measures(offspring[0].tree(), 1, context)?);
        }
        let scores: Vec<_> = offspring
            .iter()
            .map(|it| self.discounted(it, 1.0))
            .collect();
        Ok(mean(&scores).unwrap_or(0.0))
    }

    /// Takes the first of `steps` equal steps down to the limit on numbers.
    pub fn shrink(&mut self, steps: usize, context: &mut Context) -> Result<(), Error> {
        let states = visited_measures(&self.tree(context), REFITTED_STATES, context)?;
        if states.is_empty() {
            return Ok(());
        }
        let count = self.count_numbers() as f64;
        let factor = libm::pow(
            context.settings.max_numbers as f64 / count,
            1.0 / steps as f64,
        );
        self.form
            .shrink(&self.strategy.y, (count * factor).round() as usize, &states);
        let count = self.form.count_numbers();
        (self.strategy, self.average) = (MaEs::new(count, self.strategy.mean_step()), Vec::new());
        (self.shrinkings, self.record, self.stalls) = (self.shrinkings + 1, None, 0);
        Ok(())
    }
}

/// The measures in about that many steps of a tree's play.
fn visited_measures(
    tree: &Tree,
    steps: usize,
    context: &mut Context,
) -> Result<Vec<Vec<f64>>, Error> {
    let (traces, observed) = context.observe(tree, steps, &[])?;
    Ok(steps_of(&traces, &observed)
        .iter()
        .map(|it| it.tick.measures.clone())
        .collect())
}
