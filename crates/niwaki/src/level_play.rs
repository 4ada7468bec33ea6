//! One level as a batch of the driver, with no shortcut, so that it can be traced and watched.

use niwaki_agent::{Agent, Inspection};
use niwaki_bt::{Call, Program, Status, Vocabulary};
use niwaki_platformer::{self as game, Cause, Keys, Level, Rules, Summary, World};
use niwaki_play::{
    Area, Batch, Detail, Driver, Episode, Error, Match, Move, Outcome, Plan, Played, Request,
    Sighting, Slot, Trace, View, Visit,
};

use crate::raw;

/// A level that is being played.
pub(crate) struct LevelPlay {
    pub world: World,
    pub agent: Agent,
    /// What the tree has chosen in this tick.
    pub keys: Keys,
    /// The leaves of this tick, with what each looked at if it `inspects`.
    pub visits: Vec<(Visit, Inspection)>,
    pub inspects: bool,
    /// Whether the last step shrank or killed the player.
    pub is_hurt: bool,
    damage: u32,
    program: Program,
    /// The seed of the tree's chance.
    pub seed: i64,
    /// Whether the leaves are those of `raw`. Its `visits` are only of actions.
    is_raw: bool,
}

impl LevelPlay {
    pub fn new(program: &Program, level: &Level, rules: Rules) -> Self {
        Self {
            world: World::new(level, rules),
            agent: Agent::default(),
            keys: Keys::NONE,
            visits: Vec::new(),
            inspects: false,
            is_hurt: false,
            damage: 0,
            program: program.clone(),
            seed: level.seed().into(),
            is_raw: false,
        }
    }

    /// Its program was compiled with this vocabulary, which can be that of any controller.
    pub fn with_leaves(self, vocabulary: &Vocabulary) -> Self {
        let is_raw = raw::is_raw(vocabulary);
        Self { is_raw, ..self }
    }

    /// Plays to the end. Returns the result, and the keys of every tick but the first.
    pub fn recorded(self) -> (Summary, Vec<Keys>) {
        let mut pressed = Vec::new();
        let end = self.watched(None, |it| pressed.push(it.keys));
        (end.world.summary(), pressed)
    }

    /// Plays to the end, or for `max_steps`. `watch` sees each tick once the tree has decided.
    pub fn watched(mut self, max_steps: Option<u64>, watch: impl FnMut(&mut Self)) -> Self {
        let mut plan = Plan::default();
        plan.max_steps = max_steps;
        self.run(&plan, watch);
        self
    }

    pub fn trace(mut self, detail: &Detail) -> Trace {
        let mut plan = Plan::default();
        plan.detail = Some(detail.clone());
        *self.run(&plan, |_| {}).trace.expect("the plan asks for it")
    }

    fn run(&mut self, plan: &Plan, watch: impl FnMut(&mut Self)) -> Played {
        let mut only = Some(Match {
            episode: Episode {
                seed: self.seed,
                case: 0,
            },
            trees: vec![(0, self.program.clone())],
            opponent: None,
        });
        let (interface, mut result) = (self.is_raw.then(|| &**raw::INTERFACE), None);
        let finish = |_, played| result = Some(played);
        let done =
            Driver { interface, plan }.run(&mut Watched(self, watch), || only.take(), finish);
        done.ok().and(result).expect("the platformer does not fail")
    }

    /// The agent looks at the game once a tick, before its first leaf.
    fn look(&mut self) {
        if self.visits.is_empty() && !self.is_raw {
            self.agent.begin_tick(&self.program, &self.world.observe());
        }
    }
}

struct Watched<'a, F>(&'a mut LevelPlay, F);

impl<F: FnMut(&mut LevelPlay)> Batch for Watched<'_, F> {
    const SHOWS_ON_DEMAND: bool = true;

    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error> {
        let Self(play, watch) = self;
        if slots[0].request != Request::Reset {
            play.look();
            play.agent.end_tick(play.keys, &play.world.observe());
            watch(play);
            let before = play.world.observe().mode();
            play.world
                .step(std::mem::replace(&mut play.keys, Keys::NONE));
            play.is_hurt = play.world.observe().mode() < before
                || play.world.outcome() == Some(game::Outcome::Dead);
            play.damage += u32::from(play.is_hurt);
            play.visits.clear();
        }
        slots[0].answer.is_over = play.world.outcome().is_some();
        Ok(())
    }

    fn measure(&mut self, _: usize, measure: usize) -> Result<f64, Error> {
        Ok(raw::measure(&self.0.world.observe(), measure))
    }

    fn count(&mut self, _: usize, kind: usize, area: &Area) -> Option<f64> {
        Some(raw::count(&self.0.world.observe(), kind, area))
    }

    fn show(&mut self, _: usize, view: &mut View) -> Result<(), Error> {
        raw::show(&self.0.world.observe(), &mut Sighting::default(), view)
    }

    fn act(
        &mut self,
        _: usize,
        chosen: &mut Move,
        call: Option<Call>,
    ) -> Result<Option<Status>, Error> {
        let play = &mut *self.0;
        play.look();
        let seen = &play.world.observe();
        Ok(call.map(|call| {
            let status = if play.is_raw {
                play.keys = raw::keys_of(chosen.action);
                Status::Acted
            } else {
                play.agent.run_leaf(call, seen, &mut play.keys)
            };
            let inspection = play.inspects.then(|| play.agent.inspect(call, seen));
            play.visits
                .push((Visit::new(call, status), inspection.unwrap_or_default()));
            status
        }))
    }

    fn outcome(&self, _: usize) -> Outcome {
        outcome(&self.0.world.summary(), 0.0)
    }

    fn tallies(&self, _: usize) -> Vec<f64> {
        vec![self.0.world.summary().kills.into(), self.0.damage.into()]
    }

    fn label(&self, _: usize, trace: &mut Trace) {
        trace.tallies = ["kills", "damage"].map(String::from).into();
        let end = self.0.world.summary();
        trace.ending = end.outcome.map(|_| ending(&end));
    }
}

/// The score, and the metrics of the [`Benchmark`](crate::Benchmark).
pub(crate) fn outcome(end: &Summary, win_bonus: f64) -> Outcome {
    let won = u32::from(end.outcome == Some(game::Outcome::Won));
    let items = end.mushrooms + end.flowers;
    let metrics = [
        won,
        end.ticks,
        end.cells as u32,
        end.kills,
        end.time_left,
        end.coins,
        items,
    ];
    Outcome::new(end.score + f64::from(won) * win_bonus)
        .with_metrics(&metrics.map(f64::from))
        .with_steps(end.ticks.into())
        .with_truncation(end.cause == Some(Cause::Stuck))
        .with_ending(end.cause.map_or(0, |cause| cause as u16 + 1))
}

/// Why the episode of an [`outcome`] was lost.
pub(crate) fn cause(outcome: &Outcome) -> Option<Cause> {
    Some(Cause::ALL[usize::from(outcome.ending().checked_sub(1)?)])
}

/// How a level ended, in words: `won`, `killed by a red koopa`, `fell`, `stuck` or `out of time`.
pub(crate) fn ending(end: &Summary) -> String {
    match (end.cause, end.killer) {
        (None, _) => "won".to_owned(),
        (_, Some(killer)) => format!("killed by a {killer}").replace('_', " "),
        (Some(Cause::Clock), _) => "out of time".to_owned(),
        (Some(cause), _) => cause.to_string(),
    }
}

/// Plays one level with a program compiled for the platformer's
/// [`vocabulary`](niwaki_agent::vocabulary). Returns the result and the keys of every tick but
/// the first, which has none.
pub fn play(program: &Program, level: &Level, rules: Rules) -> (Summary, Vec<Keys>) {
    LevelPlay::new(program, level, rules).recorded()
}
