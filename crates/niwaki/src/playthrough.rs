//! One level, played by one tree with no shortcut, so that observers can look on.

use niwaki_agent::{Agent, Inspection};
use niwaki_bt::{Call, Program, Runner, Status};
use niwaki_lab::{Observer, Outcome, Playthrough, TaskError, play_through};
use niwaki_platformer::{self as game, Cause, Keys, Level, Rules, Summary, World};

/// The names of an [`Attempt`]'s tallies.
pub(crate) const TALLIES: [&str; 2] = ["kills", "damage"];

/// A level that is being played.
pub(crate) struct Attempt {
    pub world: World,
    pub agent: Agent,
    /// What the tree chose last.
    pub keys: Keys,
    /// What each leaf of the last tick looked at, once an observer has made this a list.
    pub inspections: Option<Vec<Inspection>>,
    /// Whether the last step shrank or killed the player.
    pub is_hurt: bool,
    damage: u32,
}

impl Attempt {
    /// Plays until the level or the observer ends it.
    pub fn observed(
        program: &Program,
        level: &Level,
        rules: Rules,
        observer: &mut impl Observer<Self>,
    ) -> Self {
        let mut attempt = Self::new(level, rules);
        play_through(
            &mut attempt,
            &mut Runner::with_seed(program, level.seed().into()),
            observer,
        )
        .expect("the platformer and its observers do not fail");
        attempt
    }

    pub fn new(level: &Level, rules: Rules) -> Self {
        Self {
            world: World::new(level, rules),
            agent: Agent::default(),
            keys: Keys::NONE,
            inspections: None,
            is_hurt: false,
            damage: 0,
        }
    }
}

impl Playthrough for Attempt {
    fn is_over(&self) -> bool {
        self.world.outcome().is_some()
    }

    fn decide(
        &mut self,
        runner: &mut Runner,
        mut visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError> {
        let seen = &self.world.observe();
        self.keys = match self.inspections.as_mut() {
            None => self
                .agent
                .act_traced(runner, seen, |call, status, _| visit(call, status)),
            Some(inspections) => {
                self.agent
                    .act_inspected(runner, seen, |call, status, inspection| {
                        inspections.push(inspection);
                        visit(call, status);
                    })
            }
        };
        Ok(())
    }

    fn advance(&mut self) -> Result<(), TaskError> {
        let before = self.world.observe().mode();
        self.world.step(self.keys);
        self.is_hurt = self.world.observe().mode() < before
            || self.world.outcome() == Some(game::Outcome::Dead);
        self.damage += u32::from(self.is_hurt);
        Ok(())
    }

    fn outcome(&self) -> Outcome {
        outcome(&self.world.summary(), 0.0)
    }

    fn tallies(&self) -> Vec<f64> {
        vec![self.world.summary().kills.into(), self.damage.into()]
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
    struct Pressed(Vec<Keys>);
    impl Observer<Attempt> for Pressed {
        fn decided(&mut self, attempt: &Attempt) {
            self.0.push(attempt.keys);
        }
    }
    let mut pressed = Pressed(Vec::new());
    let end = Attempt::observed(program, level, rules, &mut pressed);
    (end.world.summary(), pressed.0)
}
