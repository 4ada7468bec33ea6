//! MAP-Elites (Mouret and Clune, 2015): keeps the best tree in each cell of a `grid` over some traits.
//!
//! In each generation one [emitter](crate::Emitter) proposes trees, with one random elite after another as its incumbent. It gains
//! by the cells that they win. Traits are noisy, so a candidate first plays a few seeds, and more only while it looks promising.
//! It enters the `archive` with the means of further seeds, on which nothing was chosen. Elites keep
//! playing, and move if they turn out to belong elsewhere.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::statistics::deviation;
use niwaki_support::{Error, Setting, SettingsError};
use serde::{Deserialize, Serialize};

use super::Search;
use super::emitter_pool::{EmitterPool, Scheduled};
use super::grid_settings::Grid;
use super::memetic::Memetic;
use crate::archive::{Archive, Axis, Occupant, Side};
use crate::chance::pick;
use crate::context::Context;
use crate::edit::constant_trees;
use crate::emitters::Turn;
use crate::individual::Individual;
use crate::objective::Aim;
use crate::scoring::Trait;
use crate::settings::Settings;

/// About how many generations a budget is divided into.
const GENERATIONS: usize = 50;
/// A tree enters the archive with one seed for so many of the budget's evaluations, within limits.
const EVALUATIONS_PER_SEED: usize = 1500;
const ENTRY_SEEDS: [usize; 2] = [3, 64];
/// For each screening round, the share of those seeds that it has, and of the candidates that may go on.
const SCREENING: [(f64, f64); 2] = [(0.1, 0.25), (0.3, 0.35)];
/// An emitter works on each elite as in a turn of so many evaluations.
const EVALUATIONS_PER_PARENT: usize = 70;
/// A new holder counts as this share of what its cell is worth.
const CELL_GAIN: f64 = 0.2;
/// How many elites play again in a generation.
const REPLAYED: usize = 3;
/// The share of the last generation that simplifies the elites, and the most seeds that they then play.
const SIMPLIFYING_SHARE: f64 = 0.3;
const MAX_FINAL_SEEDS: usize = 400;

/// The search for a cast.
#[derive(Default, Serialize, Deserialize)]
pub struct MapElites {
    traits: Vec<Trait>,
    archive: Archive,
    #[serde(flatten)]
    pool: EmitterPool,
}

impl Search for MapElites {
    const NAME: &str = "map-elites";
    const FINAL_SHARE: f64 = 0.2;
    const USES_GENOMES: bool = false;

    fn settings() -> Vec<Setting> {
        [Memetic::settings(), Grid::declared()].concat()
    }

    fn check(settings: &Settings) -> Result<(), SettingsError> {
        Memetic::check(settings)
    }

    fn check_own(context: &Context) -> Result<(), Error> {
        Self::default().lay_out_grid(context)
    }

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if self.traits.is_empty() {
            self.lay_out_grid(context)?;
        }
        context.observe_traits(&self.traits);
        if context.generation == 0 {
            // The size of a generation depends on what an evaluation costs.
            context.play_fresh(&mut [context.population[0].unscored()], 1)?;
        }
        let total = context.budget().total_evaluations();
        let seeds = (total / EVALUATIONS_PER_SEED).clamp(ENTRY_SEEDS[0], ENTRY_SEEDS[1]);
        // A candidate costs about a quarter of those seeds, on average.
        let count = (4 * total / GENERATIONS / seeds).clamp(12, 400);

        let mut next = self.next_emitter(total / GENERATIONS, context)?;
        let candidates = match &mut next {
            Some(next) => self.proposals(next, count, context)?,
            None => {
                // A tree of one action has the most of that action's share.
                let constant = constant_trees(context.vocabulary)
                    .into_iter()
                    .filter(|_| context.generation == 0);
                let constant = Vec::from_iter(
                    constant.map(|it| context.with_kept_rules(&it).completed(context.vocabulary)),
                );
                [
                    constant,
                    context.random_trees(count, &mut context.random())?,
                ]
                .concat()
            }
        };
        let mut entering = self.screened(context.individuals(candidates)?, seeds, context)?;
        let proposed = Vec::from_iter(entering.iter().map(Tree::to_string));
        let given = context
            .population
            .iter()
            .filter(|one| context.generation == 0 && one.is_fixed());
        entering.extend(given.map(|one| one.tree().clone()));
        let mut least_played = self.archive.holders();
        least_played.sort_by_key(|it| it.seeds);
        for elite in least_played.into_iter().take(REPLAYED) {
            entering.push(context.parse(&elite.tree)?);
        }
        let mut played = self.enter(entering, seeds, context)?;
        if let Some(next) = next {
            let holders = self.archive.holders();
            let won = holders
                .iter()
                .filter(|it| proposed.contains(&it.tree) && it.seeds <= seeds)
                .count();
            self.pool.charge(
                &next,
                CELL_GAIN * won as f64 / holders.len().max(1) as f64,
                context,
            )?;
        }
        played.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        // The run's best so far is the archive's, which need not have played.
        let best = self
            .archive
            .elites
            .iter()
            .max_by(|a, b| a.score.mean.total_cmp(&b.score.mean));
        let mut best = context.individuals(best.map(|it| context.parse(&it.tree)).transpose()?)?;
        if best.is_empty() && played.is_empty() {
            best.push(context.population[0].unscored());
        }
        context.play_fresh(&mut best, seeds)?;
        Ok([best, played].concat())
    }

    fn rescore(&mut self, context: &mut Context, seeds: &[i64]) -> Result<(), Error> {
        context.observe_traits(&self.traits);
        let elites = std::mem::take(&mut self.archive.elites);
        let trees = elites.iter().map(|it| context.parse(&it.tree));
        let mut played = context.individuals(trees.collect::<Result<Vec<_>, _>>()?)?;
        context.play(&mut played, seeds)?;
        self.admit(&played, context);
        Ok(())
    }

    /// Simplifies each cell's tree, and sorts all into the grid anew by fresh seeds alone.
    fn finish(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        if self.traits.is_empty() {
            self.lay_out_grid(context)?;
        }
        context.observe_traits(&self.traits);
        if self.archive.elites.is_empty() {
            // The budget ended within the first generation, whose best tree is then the whole cast.
            context.budget.cut_off = None;
            let best = context.population[0].tree().clone();
            return self.enter(vec![best], ENTRY_SEEDS[0], context);
        }
        let (holders, mut trees) = (self.archive.holders(), Vec::new());
        let each = (SIMPLIFYING_SHARE * context.budget().remaining_evaluations() as f64) as usize
            / holders.len();
        for &elite in &holders {
            trees.push(self.within_cell(elite, context, |context, tree| {
                context.simplified(tree, each)
            })?);
        }
        for elite in std::mem::take(&mut self.archive.elites) {
            trees.push(context.parse(&elite.tree)?);
        }
        // The episodes of these trees may be longer than the usual ones.
        let seeds =
            (context.budget().remaining_evaluations() * 4 / 5 / trees.len()).min(MAX_FINAL_SEEDS);
        let mut played = self.enter(trees, seeds, context)?;
        let cast = &context.cast.characters;
        played.retain(|one| {
            cast.is_empty() || cast.iter().any(|it| it.tree == one.tree().to_string())
        });
        played.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        Ok(played)
    }
}

impl MapElites {
    fn lay_out_grid(&mut self, context: &Context) -> Result<(), Error> {
        let grid: Grid = context.own_settings()?;
        let (wanted, cells) = grid.parse()?;
        for (name, range) in wanted {
            let found = context
                .trait_named(name)
                .map_err(|fault| fault.in_key("traits"))?;
            if self.traits.contains(&found) {
                return Err(SettingsError::about(
                    "traits",
                    format!("names {} twice", found.name()),
                )
                .into());
            }
            let range = range.or(found.is_share().then_some([0.0, 1.0]));
            let [low, high] = range.unwrap_or([0.0; 2]);
            let axis = Axis::new(found.name(), low, high, cells);
            self.archive.sides.push(Side {
                axis,
                is_fixed: range.is_some(),
                is_share: true,
                extent: None,
            });
            self.traits.push(found);
        }
        Ok(())
    }

    /// Two random elites: an incumbent, and one that lends it blocks.
    fn parents(
        &self,
        context: &Context,
        random: &mut Random,
    ) -> Result<(&Occupant, Vec<Tree>), Error> {
        let holders = self.archive.holders();
        let [first, second] = [(); 2].map(|()| *pick(&holders, random));
        Ok((
            first,
            vec![context.parse(&first.tree)?, context.parse(&second.tree)?],
        ))
    }

    /// `None` while only random trees are wanted.
    fn next_emitter(
        &mut self,
        evaluations: usize,
        context: &mut Context,
    ) -> Result<Option<Scheduled>, Error> {
        if self.archive.elites.is_empty() || !context.own_settings::<Grid>()?.mutate {
            return Ok(None);
        }
        let parents = self.parents(context, &mut context.random())?.1;
        let turn = &mut Turn::new(context, parents, evaluations);
        self.pool.start(turn)?;
        self.pool
            .next(turn.elite.first(), evaluations, turn.context)
    }

    /// About `count` trees, or as many as the emitter makes with a generation's share of the budget.
    fn proposals(
        &self,
        next: &mut Scheduled,
        count: usize,
        context: &mut Context,
    ) -> Result<Vec<Tree>, Error> {
        let (mut trees, mut random) = (Vec::new(), context.random());
        for _ in 0..count {
            let (elite, parents) = self.parents(context, &mut random)?;
            (trees, random) = self.within_cell(elite, context, |context, _| {
                let mut turn = Turn::new(context, parents, EVALUATIONS_PER_PARENT);
                turn.random = random;
                trees.extend(next.emitter.ask(&mut turn)?);
                Ok((trees, turn.random))
            })?;
            if trees.len() >= count
                || next.cost(context) >= 1.0 / GENERATIONS as f64
                || context.budget().is_spent()
            {
                break;
            }
        }
        Ok(trees)
    }

    /// The candidates that still look promising after each round of screening.
    fn screened(
        &self,
        mut candidates: Vec<Individual>,
        seeds: usize,
        context: &mut Context,
    ) -> Result<Vec<Tree>, Error> {
        for (share_of_seeds, share_kept) in SCREENING {
            if candidates.is_empty() {
                break;
            }
            context.play_fresh(
                &mut candidates,
                (share_of_seeds * seeds as f64).round() as usize,
            )?;
            let most = (share_kept * candidates.len() as f64).ceil() as usize;
            let mut promising = Vec::new();
            for candidate in candidates {
                let Some(elite) = Occupant::of(&candidate, self.traits.len()) else {
                    continue;
                };
                promising.extend(
                    self.archive
                        .promise(&elite)
                        .map(|promise| (promise, self.archive.cell(&elite), candidate)),
                );
            }
            promising.sort_by(|a, b| {
                b.0.total_cmp(&a.0)
                    .then(b.2.fitness().total_cmp(&a.2.fitness()))
            });
            // Each cell's first candidate goes before any cell's second.
            let place_in_cell = |at: usize| {
                promising[..at]
                    .iter()
                    .filter(|it| it.1 == promising[at].1)
                    .count()
            };
            // An empty cell's first candidate always goes on.
            let empty_cells = (0..promising.len())
                .filter(|&at| promising[at].0.is_infinite() && place_in_cell(at) == 0)
                .count();
            let mut order: Vec<_> = (0..promising.len()).collect();
            order.sort_by_cached_key(|&at| place_in_cell(at));
            candidates = order
                .into_iter()
                .take(most.max(empty_cells))
                .map(|at| promising[at].2.clone())
                .collect();
        }
        Ok(candidates.iter().map(|it| it.tree().clone()).collect())
    }

    /// Plays trees on fresh seeds, and offers them to the archive.
    fn enter(
        &mut self,
        trees: Vec<Tree>,
        seeds: usize,
        context: &mut Context,
    ) -> Result<Vec<Individual>, Error> {
        let mut played = context.individuals(trees)?;
        context.play_fresh(&mut played, seeds)?;
        self.admit(&played, context);
        Ok(played)
    }

    fn admit(&mut self, played: &[Individual], context: &mut Context) {
        for (index, side) in self.archive.sides.iter_mut().enumerate() {
            let is_flag = |value: &f64| [0.0, 1.0].contains(value) || value.is_nan();
            side.is_share &= played
                .iter()
                .all(|one| one.trait_values(index).iter().all(is_flag));
        }
        self.archive.admit(
            played
                .iter()
                .filter_map(|it| Occupant::of(it, self.traits.len()))
                .collect(),
        );
        context.cast = self.archive.cast();
    }

    /// Does `work` on an elite's tree, with the aim that it stays in its cell.
    fn within_cell<T>(
        &self,
        elite: &Occupant,
        context: &mut Context,
        work: impl FnOnce(&mut Context, &Tree) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let sides = self
            .traits
            .iter()
            .zip(&self.archive.sides)
            .zip(self.archive.cell(elite));
        let aims = sides.map(|((subject, Side { axis, .. }), cell)| {
            Aim::between(
                subject.clone(),
                axis.edge(cell),
                axis.edge(cell + 1),
                (axis.high - axis.low) / 2.0,
            )
        });
        let scores: Vec<_> = self.archive.elites.iter().map(|it| it.score.mean).collect();
        let (tree, score_unit) = (
            context.parse(&elite.tree)?,
            deviation(&scores).filter(|&it| it > 0.0).unwrap_or(1.0),
        );
        context.with_aims(aims.collect(), score_unit, |context| work(context, &tree))
    }
}
