//! A game that is one Rust type, with its leaves registered beside their code.

use std::ops::RangeInclusive;
use std::sync::Arc;

use niwaki_bt::{Call, Runner, Status, Vocabulary};
use toml::Table;

use crate::game::{
    Action, Description, Detail, Environment, Evaluator, Frame, Game, Interface, Measure, Outcome,
    Playthrough, TakenAction, Task, Trace,
};
use crate::play::LocalEvaluator;
use crate::settings::Inputs;
use crate::support::{Episode, Error, TaskError};

/// The state of one episode of a game. [`Simulated`] makes it a [`Game`] and a [`Task`].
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
type Halt<S> = Box<dyn Fn(&mut S) + Send + Sync>;

/// The leaves of a [`Simulation`], each with its code.
pub struct Registry<S> {
    measures: Vec<(Measure, Read<S>)>,
    actions: Vec<(Action, Act<S>)>,
    /// The hooks for halts, by the name of the action.
    halts: Vec<(String, Halt<S>)>,
    idle: Option<String>,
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

/// A [`Simulation`] as a [`Game`] and a [`Task`]. Clones are cheap.
pub struct Simulated<S> {
    code: Arc<Code<S>>,
    max_steps: Option<u64>,
}

struct Code<S> {
    interface: Interface,
    reads: Vec<Read<S>>,
    acts: Vec<Act<S>>,
    /// The hooks for halts, each with the number of its action.
    halts: Vec<(usize, Halt<S>)>,
}

impl<S> Clone for Simulated<S> {
    fn clone(&self) -> Self {
        Self {
            code: self.code.clone(),
            ..*self
        }
    }
}

impl<S: Simulation> Simulated<S> {
    /// Registers its leaves, and checks their names.
    pub fn new() -> Result<Self, Error> {
        let mut leaves = Registry {
            measures: Vec::new(),
            actions: Vec::new(),
            halts: Vec::new(),
            idle: None,
        };
        S::register(&mut leaves);
        let numbered = |(name, hook): (String, _)| {
            let index = leaves
                .actions
                .iter()
                .position(|(action, _)| action.name == name);
            let fault = || {
                Error::Input(format!(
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
        let interface = Interface::new(measures, actions, leaves.idle.as_deref());
        let code = Arc::new(Code {
            interface: interface.map_err(|fault| Error::Input(format!("{}: {fault}", S::NAME)))?,
            reads,
            acts,
            halts,
        });
        Ok(Self {
            code,
            max_steps: None,
        })
    }

    fn start(&self, episode: Episode) -> Running<'_, S> {
        let (code, state) = (&*self.code, S::start(episode.seed));
        Running {
            code,
            state,
            steps: 0,
            action: None,
            numbers: Vec::new(),
            max_steps: self.max_steps,
        }
    }
}

impl<S: Simulation> Game for Simulated<S> {
    fn name(&self) -> String {
        S::NAME.to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.code.interface.vocabulary()
    }

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Box<dyn Evaluator>, Error> {
        let evaluator = LocalEvaluator::new(
            Self {
                max_steps: inputs.max_episode_steps,
                ..self.clone()
            },
            inputs.threads,
        )?;
        Ok(Box::new(match inputs.shortcuts {
            true => evaluator,
            false => evaluator.without_recall(),
        }))
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(S::grammar().unwrap_or_else(|| self.code.interface.grammar()))
    }

    fn defaults(&self) -> String {
        S::DEFAULTS.to_owned()
    }
}

impl<S: Simulation> Task for Simulated<S> {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        self.code.interface.vocabulary()
    }

    fn description(&self) -> Description {
        Description::new(1, S::METRICS)
    }

    crate::answer_released_methods!();

    fn play(&self, (): &mut (), at: Episode, runner: &mut Runner) -> Result<Outcome, TaskError> {
        self.start(at).play(runner)
    }

    fn trace(
        &self,
        (): &mut (),
        episode: Episode,
        runner: &mut Runner,
        detail: &Detail,
    ) -> Result<Trace, TaskError> {
        Ok(Trace {
            measures: self.code.interface.measure_names(),
            tallies: self.description().metrics,
            ..self.start(episode).trace(runner, detail)?
        })
    }
}

struct Running<'a, S> {
    code: &'a Code<S>,
    state: S,
    steps: u64,
    /// The action of this step, and its numbers.
    action: Option<usize>,
    numbers: Vec<f64>,
    max_steps: Option<u64>,
}

impl<S> Environment for Running<'_, S> {
    fn measure(&mut self, measure: usize) -> Result<f64, TaskError> {
        Ok(self.code.reads[measure](&self.state))
    }

    fn act(&mut self, action: usize, numbers: &[f64], call: Call<'_>) -> Result<Status, TaskError> {
        let status = self.code.acts[action](&mut self.state, numbers, call);
        if let Status::Acted | Status::Running = status {
            self.action = Some(action);
            numbers.clone_into(&mut self.numbers);
        }
        Ok(status)
    }

    fn halt(&mut self, action: usize) -> Result<(), TaskError> {
        let hooks = self.code.halts.iter().filter(|(own, _)| *own == action);
        hooks.for_each(|(_, hook)| hook(&mut self.state));
        Ok(())
    }
}

impl<S: Simulation> Playthrough for Running<'_, S> {
    fn is_over(&self) -> bool {
        self.state.is_over() || self.max_steps == Some(self.steps)
    }

    fn decide(
        &mut self,
        runner: &mut Runner,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError> {
        self.action = None;
        self.code.interface.tick(runner, self, visit).map(drop)
    }

    fn taken_action(&self) -> Option<TakenAction> {
        Some(self.code.interface.taken(self.action?, &self.numbers))
    }

    fn advance(&mut self) -> Result<(), TaskError> {
        self.state.step();
        self.steps += 1;
        Ok(())
    }

    fn outcome(&self) -> Outcome {
        Outcome::new(self.state.score())
            .with_metrics(&self.state.metrics())
            .with_steps(self.steps)
    }

    fn tallies(&self) -> Vec<f64> {
        self.state.metrics()
    }

    fn measures(&mut self) -> Result<Vec<f64>, TaskError> {
        // No tree looks at a game that is over, so its leaves need not work then.
        let reads = self.code.reads.iter();
        let read = |read: &Read<S>| match self.state.is_over() {
            true => f64::NAN,
            false => read(&self.state),
        };
        Ok(reads.map(read).collect())
    }

    fn frame(&mut self) -> Result<Option<Frame>, TaskError> {
        Ok(self.state.frame())
    }
}
