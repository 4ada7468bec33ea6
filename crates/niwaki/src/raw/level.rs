//! One level of `raw` as a batch of the driver, for traces and teachers.

use niwaki_bt::{Call, Status};
use niwaki_platformer::{Keys, Level, Observation, Rules, World};
use niwaki_play::{
    Area, Batch, Description, Episode, Error, Evaluator, Move, Outcome, Request, Sighting, Slot,
    TaskError, Trace, View,
};

use super::{INTERFACE, count, keys_of, measure, show};
use crate::Benchmark;
use crate::level_play::{ending, outcome};

const NOT_STARTED: &str = "the driver resets a slot first";

/// An episode's world, and the points for winning it.
pub(super) struct Start(World, f64);

impl Start {
    pub fn of(benchmark: &Benchmark, episode: Episode) -> Result<Self, TaskError> {
        let world = World::new(&benchmark.level(episode)?, benchmark.rules_of(episode));
        Ok(Self(world, benchmark.win_bonus(episode)))
    }
}

/// An evaluator that plays through the driver.
pub(super) fn driven(
    description: Description,
    threads: usize,
    start: impl Fn(Episode) -> Result<Start, TaskError> + Clone + Sync + 'static,
) -> Result<Evaluator, Error> {
    Evaluator::of_batches(INTERFACE.clone(), description, threads, move || RawLevel {
        start: start.clone(),
        game: None,
        keys: Keys::NONE,
        sighting: Sighting::default(),
    })
}

/// An evaluator whose every episode is this level.
pub(crate) fn evaluator_of(level: Level, rules: Rules) -> Result<Evaluator, Error> {
    let start = move |_| Ok(Start(World::new(&level, rules), 0.0));
    driven(Description::new(1, &Benchmark::METRICS), 1, start)
}

/// A batch of one slot.
struct RawLevel<F> {
    start: F,
    game: Option<Start>,
    keys: Keys,
    sighting: Sighting,
}

fn seen(game: &Option<Start>) -> Observation<'_> {
    game.as_ref().expect(NOT_STARTED).0.observe()
}

impl<F: Fn(Episode) -> Result<Start, TaskError>> Batch for RawLevel<F> {
    const SHOWS_ON_DEMAND: bool = true;

    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error> {
        let slot = &mut slots[0];
        let keys = std::mem::replace(&mut self.keys, Keys::NONE);
        let game = match self
            .game
            .as_mut()
            .filter(|_| slot.request != Request::Reset)
        {
            Some(game) => {
                game.0.step(keys);
                game
            }
            None => {
                let start = (self.start)(slot.episode);
                self.game
                    .insert(start.map_err(|it| Error::Setup(it.to_string()))?)
            }
        };
        slot.answer.is_over = game.0.outcome().is_some();
        Ok(())
    }

    fn measure(&mut self, _: usize, index: usize) -> Result<f64, Error> {
        Ok(measure(&seen(&self.game), index))
    }

    fn count(&mut self, _: usize, kind: usize, area: &Area) -> Option<f64> {
        Some(count(&seen(&self.game), kind, area))
    }

    fn show(&mut self, _: usize, view: &mut View) -> Result<(), Error> {
        show(&seen(&self.game), &mut self.sighting, view)
    }

    fn act(
        &mut self,
        _: usize,
        chosen: &mut Move,
        _: Option<Call>,
    ) -> Result<Option<Status>, Error> {
        self.keys = keys_of(chosen.action);
        Ok(Some(Status::Acted))
    }

    fn outcome(&self, _: usize) -> Outcome {
        let Start(world, win_bonus) = self.game.as_ref().expect(NOT_STARTED);
        outcome(&world.summary(), *win_bonus)
    }

    fn label(&self, _: usize, trace: &mut Trace) {
        let end = self.game.as_ref().expect(NOT_STARTED).0.summary();
        trace.ending = end.outcome.map(|_| ending(&end));
    }
}
