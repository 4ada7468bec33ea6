//! The emitters of a run, with their saved states and the scheduler that gives them their turns.

use std::collections::BTreeMap;

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scheduler::Scheduler;
use crate::context::Context;
use crate::emitters::{AnyEmitter, Critic, Emitter, EmitterType, Turn};

/// So many looks at a stored state are charged as one step of the game.
const WORK_PER_STEP: f64 = 10_000.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EmitterPool {
    /// The state of each emitter that has been started; null for one that does not apply.
    emitters: BTreeMap<String, Value>,
    scheduler: Scheduler,
}

type Named = (&'static str, Box<dyn AnyEmitter>);

/// The emitter whose turn it is.
pub(crate) struct Scheduled {
    name: &'static str,
    pub emitter: Box<dyn AnyEmitter>,
    optimism: f64,
    /// The share of the budget that was spent before, and the share that the turn was planned for.
    spent: f64,
    planned: f64,
}

impl Scheduled {
    /// What its turn has cost so far in play and in work, as a share of the budget.
    pub fn cost(&self, context: &Context) -> f64 {
        let budget = context.budget();
        budget.share_spent() - self.spent
            + context.work as f64 / WORK_PER_STEP / budget.total_steps().max(1.0)
    }
}

impl EmitterPool {
    /// Whether no emitter has been started yet.
    pub fn is_empty(&self) -> bool {
        self.emitters.is_empty()
    }

    /// Starts those that have no state yet.
    pub fn start(&mut self, turn: &mut Turn) -> Result<(), Error> {
        for kind in EmitterType::chosen(turn.context.settings)? {
            if !self.emitters.contains_key(kind.name) {
                let state = (kind.start)(turn)?.map_or(Ok(Value::Null), |it| it.saved())?;
                self.emitters.insert(kind.name.to_owned(), state);
            }
        }
        Ok(())
    }

    /// Those that have been started, and apply.
    fn restored(&self, context: &Context) -> Result<Vec<Named>, Error> {
        let mut all = Vec::new();
        for kind in EmitterType::chosen(context.settings)? {
            let state = self.emitters.get(kind.name).unwrap_or(&Value::Null);
            all.extend((kind.restore)(state)?.map(|it| (kind.name, it)));
        }
        Ok(all)
    }

    /// The one that gets a turn of that many evaluations, if any wants it.
    pub fn next(
        &mut self,
        incumbent: Option<&Tree>,
        evaluations: usize,
        context: &Context,
    ) -> Result<Option<Scheduled>, Error> {
        let mut all = self.restored(context)?;
        let hopes = Vec::from_iter(
            all.iter()
                .map(|it| (it.0, it.1.optimism(incumbent, context))),
        );
        let planned = evaluations as f64 / context.budget().total_evaluations().max(1) as f64;
        Ok(self.scheduler.next(&hopes, planned).map(|index| {
            let (name, emitter) = all.swap_remove(index);
            Scheduled {
                name,
                emitter,
                optimism: hopes[index].1,
                spent: context.budget().share_spent(),
                planned,
            }
        }))
    }

    /// Ends a turn. `gain` is a share of all that the run has gained.
    pub fn charge(&mut self, done: &Scheduled, gain: f64, context: &Context) -> Result<(), Error> {
        self.emitters
            .insert(done.name.to_owned(), done.emitter.saved()?);
        let cost = done.cost(context).max(done.planned / 4.0);
        self.scheduler
            .charge((done.name, done.optimism), cost, gain);
        Ok(())
    }

    /// The emitters' trees for the final selection.
    pub fn finish(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        let mut finalists = Vec::new();
        for (_, mut emitter) in self.restored(context)? {
            finalists.extend(emitter.finalists(context)?);
        }
        // The others are small, and a longer budget goes on with them.
        self.emitters.remove(Critic::NAME);
        Ok(finalists)
    }
}
