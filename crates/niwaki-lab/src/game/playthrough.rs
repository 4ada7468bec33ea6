//! The loop that plays an episode of a game that answers at once. Explaining and watching are
//! observers of it. A program answers later, and so has a loop of its own in `play`.

use std::ops::ControlFlow;

use niwaki_bt::{Call, Runner, Status};

use super::task::Outcome;
use super::trace::{Detail, Frame, TakenAction, Tick, Trace, Visit};
use crate::support::TaskError;

/// An episode that is under way.
pub trait Playthrough: Sized {
    /// Whether it has ended.
    fn is_over(&self) -> bool;

    /// Ticks the tree once, and tells `visit` of each leaf that runs.
    fn decide(
        &mut self,
        runner: &mut Runner,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError>;

    /// Lets the game take its step.
    fn advance(&mut self) -> Result<(), TaskError>;

    /// The score and the metrics so far.
    fn outcome(&self) -> Outcome;

    /// See [`Tick::tallies`].
    fn tallies(&self) -> Vec<f64> {
        Vec::new()
    }

    /// See [`Tick::measures`].
    fn measures(&mut self) -> Result<Vec<f64>, TaskError> {
        Ok(Vec::new())
    }

    /// The action that the last [decision](Playthrough::decide) has come to.
    fn taken_action(&self) -> Option<TakenAction> {
        None
    }

    /// A picture of the game, if it can draw one.
    fn frame(&mut self) -> Result<Option<Frame>, TaskError> {
        Ok(None)
    }

    /// Plays it to the end.
    fn play(mut self, runner: &mut Runner) -> Result<Outcome, TaskError> {
        play_through(&mut self, runner, &mut ())?;
        Ok(self.outcome())
    }

    /// Plays it, and tells what happened. The caller names the measures and tallies.
    fn trace(mut self, runner: &mut Runner, detail: &Detail) -> Result<Trace, TaskError> {
        let ticks = Vec::new();
        let mut tracer = Tracer { detail, ticks };
        play_through(&mut self, runner, &mut tracer)?;
        Ok(Trace {
            ticks: tracer.ticks,
            ..Trace::new(self.outcome())
        })
    }
}

/// Looks on while an episode is played.
pub trait Observer<P> {
    /// Sees the game at its start and after each step, and can end the episode.
    fn look(&mut self, _game: &mut P) -> Result<ControlFlow<()>, TaskError> {
        Ok(ControlFlow::Continue(()))
    }

    /// Hears of a leaf that ran.
    fn visit(&mut self, _call: Call<'_>, _status: Status) {}

    /// Sees the game once the tree has decided, before it takes its step.
    fn decided(&mut self, _game: &P) {}
}

impl<P> Observer<P> for () {}

/// Plays until the episode or the observer ends it.
pub fn play_through<P: Playthrough>(
    game: &mut P,
    runner: &mut Runner,
    observer: &mut impl Observer<P>,
) -> Result<(), TaskError> {
    while observer.look(game)?.is_continue() && !game.is_over() {
        game.decide(runner, |call, status| observer.visit(call, status))?;
        observer.decided(game);
        game.advance()?;
    }
    Ok(())
}

struct Tracer<'a> {
    detail: &'a Detail,
    ticks: Vec<Tick>,
}

impl<P: Playthrough> Observer<P> for Tracer<'_> {
    fn look(&mut self, game: &mut P) -> Result<ControlFlow<()>, TaskError> {
        let (now, detail) = (self.ticks.len(), self.detail);
        let measures = detail.measures.then(|| game.measures()).transpose()?;
        let frame = detail.frames.contains(&now).then(|| game.frame());
        self.ticks.push(Tick {
            visits: Vec::new(),
            agent: 0,
            action: None,
            score: game.outcome().score(),
            tallies: game.tallies(),
            measures: measures.unwrap_or_default(),
            frame: frame.transpose()?.flatten(),
        });
        Ok(match detail.limit {
            Some(limit) if now >= limit => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }

    fn visit(&mut self, call: Call<'_>, status: Status) {
        if let Some(tick) = self.ticks.last_mut() {
            tick.visits.push(Visit::new(call, status));
        }
    }

    fn decided(&mut self, game: &P) {
        if let Some(tick) = self.ticks.last_mut() {
            tick.action = game.taken_action();
        }
    }
}
