//! A game that is one Rust type, with its leaves registered beside their code.

use std::ops::RangeInclusive;
use std::sync::Arc;

use niwaki_bt::{Call, Status};
use niwaki_sight::{Sighting, View};

use crate::driver::{Batch, Request, Slot};
use crate::episode::{Description, Frame, Outcome, Trace};
use crate::evaluator::Evaluator;
use crate::interface::{Action, Interface, Measure, Move, WorldBuilder};
use crate::support::Error;

/// The state of one episode of a game. [`Simulated`] makes it a game that trees can play.
pub trait Simulation: Sized + 'static {
    /// What messages call the game.
    const NAME: &str;
    /// The text of a settings file with the defaults that suit it.
    const DEFAULTS: &str = "";
    /// The names of its [metrics](Simulation::metrics).
    const METRICS: &[&str] = &[];

    /// Names what a tree can ask and do.
    fn register(leaves: &mut Registry<Self>);

    /// The game at the start of the episode of `seed`.
    fn start(seed: i64) -> Self;

    /// Takes one step, after the tree's tick.
    fn step(&mut self);

    /// Whether the episode has ended. It must end.
    fn is_over(&self) -> bool;

    /// The score so far. Higher is better.
    fn score(&self) -> f64;

    /// Further numbers to record.
    fn metrics(&self) -> Vec<f64> {
        Vec::new()
    }

    /// How the episode has ended, such as `killed by an arrow`, for `losses`.
    fn ending(&self) -> Option<String> {
        None
    }

    /// A picture, for `watch`.
    fn frame(&self) -> Option<Frame> {
        None
    }

    /// A grammar in place of the one that is built from the leaves.
    fn grammar() -> Option<String> {
        None
    }
}

type Read<S> = Box<dyn Fn(&S) -> f64 + Send + Sync>;
type Act<S> = Box<dyn Fn(&mut S, &[f64], Call<'_>) -> Status + Send + Sync>;
type Show<S> = Box<dyn Fn(&S, &mut Sighting) + Send + Sync>;
type Halt<S> = Box<dyn Fn(&mut S) + Send + Sync>;

/// The leaves of a [`Simulation`], each with its code.
pub struct Registry<S> {
    measures: Vec<(Measure, Read<S>)>,
    actions: Vec<(Action, Act<S>)>,
    /// The hooks for halts, by the name of the action.
    halts: Vec<(String, Halt<S>)>,
    idle: Option<String>,
    world: Option<(WorldBuilder, Show<S>)>,
}

impl<S> Registry<S> {
    /// A question that is answered with yes or no.
    pub fn condition(
        &mut self,
        name: impl Into<String>,
        meaning: impl Into<String>,
        holds: impl Fn(&S) -> bool + Send + Sync + 'static,
    ) {
        let read = Box::new(move |game: &S| f64::from(holds(game)));
        self.measures.push((Measure::flag(name, meaning), read));
    }

    /// A number with its usual range, which trees compare; see [`Measure::number`].
    pub fn measure(
        &mut self,
        name: impl Into<String>,
        meaning: impl Into<String>,
        range: RangeInclusive<f64>,
        read: impl Fn(&S) -> f64 + Send + Sync + 'static,
    ) {
        let measure = Measure::number(name, meaning, range);
        self.measures.push((measure, Box::new(read)));
    }

    /// A whole number with its usual range; see [`Measure::whole`].
    pub fn whole(
        &mut self,
        name: impl Into<String>,
        meaning: impl Into<String>,
        range: RangeInclusive<i32>,
        read: impl Fn(&S) -> i32 + Send + Sync + 'static,
    ) {
        let read = Box::new(move |game: &S| read(game).into());
        self.measures
            .push((Measure::whole(name, meaning, range), read));
    }

    /// A measure that has one of `names` as its value; `read` gives the index of that.
    pub fn category(
        &mut self,
        name: impl Into<String>,
        meaning: impl Into<String>,
        names: &[&str],
        read: impl Fn(&S) -> usize + Send + Sync + 'static,
    ) {
        let names = names.iter().map(|&name| name.to_owned()).collect();
        let read = Box::new(move |game: &S| read(game) as f64);
        self.measures
            .push((Measure::category(name, meaning, names), read));
    }

    /// The game's things, map and moves. In each tick, `show` fills an empty sighting with what the player sees.
    pub fn world(
        &mut self,
        world: WorldBuilder,
        show: impl Fn(&S, &mut Sighting) + Send + Sync + 'static,
    ) {
        self.world = Some((world, Box::new(show)));
    }

    /// Calls `hook` when the tree [interrupts](niwaki_bt::Leaves::halt) that action while it is running.
    pub fn on_halt(
        &mut self,
        action: impl Into<String>,
        hook: impl Fn(&mut S) + Send + Sync + 'static,
    ) {
        self.halts.push((action.into(), Box::new(hook)));
    }

    /// An action of one step.
    pub fn action(
        &mut self,
        name: impl Into<String>,
        meaning: impl Into<String>,
        act: impl Fn(&mut S) + Send + Sync + 'static,
    ) {
        self.action_with(Action::new(name, meaning).one_step(), move |game, _, _| {
            act(game);
            Status::Acted
        });
    }

    /// An action that gets its [numbers](Action::with) and answers with its own status, and so can
    /// last several steps or fail.
    pub fn action_with(
        &mut self,
        action: Action,
        act: impl Fn(&mut S, &[f64], Call<'_>) -> Status + Send + Sync + 'static,
    ) {
        self.actions.push((action, Box::new(act)));
    }

    /// Names the action that a step without any action amounts to, so that pruning keeps it.
    pub fn idle(&mut self, action: impl Into<String>) {
        self.idle = Some(action.into());
    }
}

/// A [`Simulation`] with its leaves.
pub struct Simulated<S> {
    interface: Arc<Interface>,
    code: Arc<Code<S>>,
}

struct Code<S> {
    reads: Vec<Read<S>>,
    acts: Vec<Act<S>>,
    show: Option<Show<S>>,
    /// The hooks for halts, each with the number of its action.
    halts: Vec<(usize, Halt<S>)>,
}

impl<S: Simulation> Simulated<S> {
    /// Registers its leaves, and checks their names.
    pub fn new() -> Result<Self, Error> {
        let mut leaves = Registry {
            measures: Vec::new(),
            actions: Vec::new(),
            halts: Vec::new(),
            idle: None,
            world: None,
        };
        S::register(&mut leaves);
        let numbered = |(name, hook): (String, _)| {
            let index = leaves
                .actions
                .iter()
                .position(|(action, _)| action.name == name);
            let fault = || {
                Error::Setup(format!(
                    "{}: `on_halt` names `{name}`, which is no action",
                    S::NAME
                ))
            };
            Ok((index.ok_or_else(fault)?, hook))
        };
        let halts = leaves
            .halts
            .into_iter()
            .map(numbered)
            .collect::<Result<_, Error>>()?;
        let (measures, reads) = leaves.measures.into_iter().unzip();
        let (actions, acts) = leaves.actions.into_iter().unzip();
        let (world, show) = leaves.world.unzip();
        let interface = Interface::new(measures, actions, leaves.idle.as_deref(), world.as_ref());
        let interface = interface.map_err(|fault| Error::Setup(format!("{}: {fault}", S::NAME)))?;
        Ok(Self {
            interface: interface.into(),
            code: Arc::new(Code {
                reads,
                acts,
                show,
                halts,
            }),
        })
    }

    /// Its measures and actions.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// Plays it on `threads` threads, or on one a core for 0.
    pub fn evaluator(&self, threads: usize) -> Result<Evaluator, Error> {
        let (code, description) = (self.code.clone(), Description::new(1, S::METRICS));
        Evaluator::of_batches(self.interface.clone(), description, threads, move || {
            Running {
                code: code.clone(),
                state: None,
                sighting: Sighting::default(),
                is_over: false,
            }
        })
    }
}

/// A batch of one slot.
struct Running<S> {
    code: Arc<Code<S>>,
    state: Option<S>,
    sighting: Sighting,
    is_over: bool,
}

const NOT_STARTED: &str = "the driver resets a slot first";

impl<S> Running<S> {
    fn state(&self) -> &S {
        self.state.as_ref().expect(NOT_STARTED)
    }
}

impl<S: Simulation> Batch for Running<S> {
    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error> {
        let slot = &mut slots[0];
        match self
            .state
            .as_mut()
            .filter(|_| slot.request != Request::Reset)
        {
            Some(state) => state.step(),
            None => self.state = Some(S::start(slot.episode.seed)),
        }
        slot.answer.is_over = self.state().is_over();
        self.is_over = slot.answer.is_over;
        Ok(())
    }

    fn measure(&mut self, _: usize, measure: usize) -> Result<f64, Error> {
        // No tree looks at a game that is over, so its leaves need not work then.
        Ok(match self.is_over {
            true => f64::NAN,
            false => self.code.reads[measure](self.state()),
        })
    }

    fn show(&mut self, _: usize, view: &mut View) -> Result<(), Error> {
        self.sighting.clear();
        if let (Some(show), Some(state)) = (&self.code.show, &self.state) {
            show(state, &mut self.sighting);
        }
        view.look(&self.sighting)
            .map_err(|fault| Error::Setup(format!("{} {fault}", S::NAME)))
    }

    fn act(
        &mut self,
        _: usize,
        chosen: &mut Move,
        call: Option<Call<'_>>,
    ) -> Result<Option<Status>, Error> {
        let call = call.ok_or_else(|| Error::Setup("only trees can play this game".to_owned()))?;
        let state = self.state.as_mut().expect(NOT_STARTED);
        Ok(Some(self.code.acts[chosen.action](
            state,
            &chosen.numbers,
            call,
        )))
    }

    fn halt(&mut self, _: usize, action: usize) -> Result<(), Error> {
        let hooks = self.code.halts.iter().filter(|(own, _)| *own == action);
        hooks.for_each(|(_, hook)| hook(self.state.as_mut().expect(NOT_STARTED)));
        Ok(())
    }

    fn outcome(&self, _: usize) -> Outcome {
        Outcome::new(self.state().score()).with_metrics(&self.state().metrics())
    }

    fn tallies(&self, _: usize) -> Vec<f64> {
        self.state().metrics()
    }

    fn frame(&mut self, _: usize) -> Result<Option<Frame>, Error> {
        Ok(self.state().frame())
    }

    fn label(&self, _: usize, trace: &mut Trace) {
        trace.tallies = S::METRICS.iter().map(|&it| it.to_owned()).collect();
        trace.ending = self.is_over.then(|| self.state().ending()).flatten();
    }
}
