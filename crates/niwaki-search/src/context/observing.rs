//! Traces play, so that a search can look at the states that a tree visits.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_play::{Detail, Player, Probe, TakenAction, Trace};
use niwaki_support::Error;

use super::Context;
use crate::edit::measures_to_ask;
use crate::fit::{Actions, Observed, VisitedStates, cell_size, steps_of};
use crate::scoring::episodes;

/// A traced episode is given up after this many ticks.
const MAX_TRACED_TICKS: usize = 10_000;
/// Episodes may turn out far longer than was expected. Those of one batch have at most this many ticks in all, which bounds memory.
const MAX_TICKS_AT_ONCE: usize = 500_000;
/// How many steps of random play show what a game is like.
const SURVEYED_STEPS: usize = 1000;

impl<'a> Context<'a> {
    /// Traces `tree` with its measures on fresh seeds, until about that many steps are played or a
    /// twentieth of the budget is. It charges the budget.
    pub fn trace_steps(&mut self, tree: &Tree, steps: usize) -> Result<Vec<Trace>, Error> {
        self.trace_probing(tree, steps, None)
    }

    /// Traces `tree` with its measures on that many fresh seeds, and charges the budget.
    pub(crate) fn trace_fresh(
        &mut self,
        tree: &Tree,
        seeds: usize,
        probe: Option<Probe>,
    ) -> Result<Vec<Trace>, Error> {
        self.check_go_on()?;

        let count = seeds.min(self.budget.total_evaluations() / 50).max(1);
        let episodes = episodes(
            &self.fresh_seeds(count),
            0..self.evaluator.description().cases,
        )?;
        let limit = MAX_TRACED_TICKS.min(MAX_TICKS_AT_ONCE.div_ceil(episodes.len()));
        let detail = Detail {
            measures: true,
            probe,
            limit: Some(limit),
            ..Detail::default()
        };
        let traces = self.evaluator.trace(
            &Player::new(tree.clone(), self.vocabulary)?,
            &episodes,
            &detail,
        )?;
        self.budget
            .charge(count, traces.iter().map(|it| it.outcome.steps()).sum());
        Ok(traces)
    }

    fn trace_probing(
        &mut self,
        tree: &Tree,
        steps: usize,
        probe: Option<Probe>,
    ) -> Result<Vec<Trace>, Error> {
        let (last_share, first_seed) = (self.budget.share_spent() + 0.05, self.used_seeds);
        let (mut traces, mut ticks, mut seeds) = (Vec::new(), 0, 0);
        while seeds == 0 || ticks < steps && ticks > 0 && self.budget.share_spent() < last_share {
            let wanted = (steps.saturating_sub(ticks) * seeds).div_ceil(ticks.max(1));
            let new = self.trace_fresh(tree, wanted.min(8 * seeds), probe.clone())?;
            ticks += new
                .iter()
                .map(|it| it.ticks.len().saturating_sub(1))
                .sum::<usize>();
            seeds = (self.used_seeds - first_seed) as usize;
            traces.extend(new);
        }
        Ok(traces)
    }

    /// What notes the things around the player, and the effects of `actions`.
    pub(crate) fn probe(&mut self, actions: &[TakenAction]) -> Result<Probe, Error> {
        Ok(Probe {
            measures: measures_to_ask(self.vocabulary),
            cell: self.cell_size()?,
            actions: actions.to_vec(),
            adviser: None,
        })
    }

    /// The columns of the states that such a probe notes.
    pub(crate) fn observed(&mut self) -> Result<Observed<'a>, Error> {
        let names = measures_to_ask(self.vocabulary)
            .into_iter()
            .map(|it| self.vocabulary.measures()[it].0.clone());
        let mut observed =
            Observed::new(&Vec::from_iter(names), self.vocabulary).with_cell(self.cell_size()?);
        if self.settings.memory {
            observed.add_memory();
        }
        Ok(observed)
    }

    /// Traces about that many steps of `tree`, with the things around the player and the effects of `actions`.
    pub(crate) fn observe(
        &mut self,
        tree: &Tree,
        steps: usize,
        actions: &[TakenAction],
    ) -> Result<(Vec<Trace>, Observed<'a>), Error> {
        let probe = self.probe(actions)?;
        Ok((
            self.trace_probing(tree, steps, Some(probe))?,
            self.observed()?,
        ))
    }

    /// Up to about `count` of the states that `tree` visits in that many steps, if the game shows its measures.
    pub(crate) fn visited_states(
        &mut self,
        tree: &Tree,
        steps: usize,
        count: usize,
        random: &mut Random,
    ) -> Result<Option<VisitedStates<'a>>, Error> {
        let actions = Actions::with_paths(self.vocabulary, tree, random);
        let (traces, observed) = self.observe(tree, steps, &actions.listed)?;
        let steps = steps_of(&traces, &observed);
        Ok(VisitedStates::of(
            &steps,
            &VisitedStates::sample(&steps, count, random),
            observed,
            actions,
        ))
    }

    /// The states that random actions lead to.
    pub(crate) fn survey(&mut self) -> Result<Option<VisitedStates<'a>>, Error> {
        let random = &mut self.random();
        self.visited_states(
            &self.random_play(),
            SURVEYED_STEPS,
            4 * SURVEYED_STEPS,
            random,
        )
    }

    /// A tree that takes any of the game's own actions.
    pub(crate) fn random_play(&self) -> Tree {
        let (
            Actions {
                mut nodes,
                unlisted,
                ..
            },
            random,
        ) = (Actions::direct(self.vocabulary), &mut self.random());
        for leaf in unlisted.iter().cycle().take(32 * unlisted.len()) {
            let numbers = leaf.spans().iter().map(|it| {
                it.nearest(it.low + random.uniform() * (it.high - it.low))
                    .into()
            });
            nodes.push(leaf.node(numbers.collect()));
        }
        Node::RandomSelector(nodes).into()
    }

    /// Without a map, random play shows it.
    fn cell_size(&mut self) -> Result<[f64; 2], Error> {
        if self.cell.is_some() || self.vocabulary.world().is_none_or(|it| it.has_map) {
            return Ok(self.cell.unwrap_or([1.0; 2]));
        }
        let traces = self.trace_steps(&self.random_play(), SURVEYED_STEPS / 2)?;
        Ok(*self.cell.insert(cell_size(&traces)))
    }
}
