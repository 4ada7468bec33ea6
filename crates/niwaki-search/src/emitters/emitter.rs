//! The interface of an emitter, and the list of those that there are.

use std::sync::{LazyLock, PoisonError, RwLock};

use niwaki_bt::Tree;
use niwaki_support::{Error, SettingsError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::critic::Critic;
use super::dense::Dense;
use super::planning::Planner;
use super::priorities::Priorities;
use super::random_edits::RandomEdits;
use super::random_trees::RandomTrees;
use super::single_edits::SingleEdits;
use super::tuner::Tuner;
use super::turn::Turn;
use crate::context::Context;
use crate::individual::Individual;
use crate::settings::Settings;

/// A way to propose trees. The memetic search and MAP-Elites give each emitter turns, play what it proposes against their best
/// trees, and give more of the budget to those that win. [`register_emitter`] adds one.
///
/// It is saved and read back after every turn.
pub trait Emitter: Serialize + DeserializeOwned + 'static {
    /// Its name in the `without` setting.
    const NAME: &str;

    /// A new one, or `None` if it does not apply to this game and these settings.
    fn new(turn: &mut Turn) -> Result<Option<Self>, Error>;

    /// Its share of the budget while no emitter gains anything, relative to the others'. Most have about 1.
    /// With 0 it gets no turn. `incumbent` is the best tree so far.
    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64;

    /// The trees to race. It may play some itself first.
    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error>;

    /// Takes those of its trees that came furthest, with their scores, best first.
    fn tell(&mut self, _ranked: &[Individual]) {}

    /// Trees for the final selection, besides the elite.
    fn finalists(&mut self, _context: &mut Context) -> Result<Vec<Tree>, Error> {
        Ok(Vec::new())
    }
}

/// An [`Emitter`] of any type.
pub(crate) trait AnyEmitter {
    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64;
    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error>;
    fn tell(&mut self, ranked: &[Individual]);
    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error>;
    fn saved(&self) -> Result<Value, Error>;
}

impl<E: Emitter> AnyEmitter for E {
    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        Emitter::optimism(self, incumbent, context)
    }
    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        Emitter::ask(self, turn)
    }
    fn tell(&mut self, ranked: &[Individual]) {
        Emitter::tell(self, ranked)
    }
    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        Emitter::finalists(self, context)
    }
    fn saved(&self) -> Result<Value, Error> {
        serde_json::to_value(self).map_err(unsaved::<E>)
    }
}

fn unsaved<E: Emitter>(cause: serde_json::Error) -> Error {
    Error::Input(format!(
        "the emitter `{}` cannot keep its state: {cause}",
        E::NAME
    ))
}

/// An emitter, unless it does not apply.
type Opened = Result<Option<Box<dyn AnyEmitter>>, Error>;

/// What an [`Emitter`] declares, as a value.
#[derive(Clone, Copy)]
pub(crate) struct EmitterType {
    pub name: &'static str,

    /// Reads the saved state, which is null for one that does not apply.
    pub restore: fn(&Value) -> Opened,
    pub start: fn(&mut Turn) -> Opened,
}

static EMITTERS: LazyLock<RwLock<Vec<EmitterType>>> = LazyLock::new(|| {
    RwLock::new(vec![
        EmitterType::of::<RandomTrees>(),
        EmitterType::of::<Priorities>(),
        EmitterType::of::<Planner>(),
        EmitterType::of::<SingleEdits>(),
        EmitterType::of::<RandomEdits>(),
        EmitterType::of::<Tuner>(),
        EmitterType::of::<Dense>(),
        EmitterType::of::<Critic>(),
    ])
});

/// Gives those searches one more emitter, in this process. A name that is taken keeps its emitter.
pub fn register_emitter<E: Emitter>() {
    let mut emitters = EMITTERS.write().unwrap_or_else(PoisonError::into_inner);
    if emitters.iter().all(|it| it.name != E::NAME) {
        emitters.push(EmitterType::of::<E>());
    }
}

impl EmitterType {
    fn of<E: Emitter>() -> Self {
        Self {
            name: E::NAME,

            restore: |state| {
                Ok(Option::<E>::deserialize(state)
                    .map_err(unsaved::<E>)?
                    .map(|it| Box::new(it) as _))
            },
            start: |turn| Ok(E::new(turn)?.map(|it| Box::new(it) as _)),
        }
    }

    /// All but those that the `without` setting names.
    pub fn chosen(settings: &Settings) -> Result<Vec<Self>, SettingsError> {
        let mut all = EMITTERS
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let names = Vec::from_iter(all.iter().map(|it| it.name));
        for given in settings
            .without
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            let name = given.to_lowercase().replace(['_', ' '], "-");
            if !names.contains(&&*name) {
                return Err(SettingsError::unknown("emitter", given, &names).in_key("without"));
            }
            all.retain(|it| it.name != name);
        }
        Ok(all)
    }
}
