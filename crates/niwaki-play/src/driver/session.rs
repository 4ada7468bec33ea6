//! The episode in one slot. It never waits, so one thread can keep many going.

use niwaki_bt::{Memory, Program, Sense, Status, TickState};
use niwaki_sight::View;

use super::agent::Agent;
use super::batch::{Batch, Request, Slot};
use super::surroundings::Surroundings;
use super::{Driver, Match, Played, Sight, Teaching};
use crate::episode::{Frame, Scene, Tick, Trace};
use crate::interface::Move;
use crate::support::Error;

/// How far apart the seeds of an episode's agents are, for their chance.
const AGENT_SEED_STRIDE: i64 = 1_000_003;

/// A tree of side 0, with an agent for each that the game has named.
struct Entrant {
    id: usize,
    program: Program,
    agents: Vec<Agent>,
}

impl Entrant {
    fn active_blocks(&self) -> u64 {
        let own = self.agents.iter().filter(|it| it.side == 0);
        own.fold(0, |all, it| all | it.runner.active_blocks())
    }
}

/// Who waits to hear how the action of the last step went.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    Nobody,
    Tree,
    /// The agent, whose action is a teacher's or the idle one.
    Agent,
}

pub(super) struct Session<'a> {
    driver: Driver<'a>,
    /// The tree whose actions are taken.
    leader: Entrant,
    /// Those that have chosen the same so far.
    followers: Vec<Entrant>,
    opponent: Option<Program>,
    /// The agent whose turn it is.
    turn: usize,
    waiting: Waiting,
    /// The turns of side 0, if it is traced.
    ticks: Vec<Tick>,
    /// Those of the other side, if that is traced too.
    other_turns: Vec<(usize, Tick)>,
}

/// The seed of the chance of an episode's agent with this number.
fn agent_seed(slot: &Slot, agent: usize) -> i64 {
    slot.episode
        .seed
        .wrapping_add(AGENT_SEED_STRIDE * agent as i64)
}

impl<'a> Session<'a> {
    pub fn new(driver: Driver<'a>, new: Match) -> Self {
        let mut entrants = new.trees.into_iter().map(|(id, program)| Entrant {
            id,
            program,
            agents: Vec::new(),
        });
        Self {
            driver,
            leader: entrants.next().expect("a match has a tree"),
            followers: entrants.collect(),
            opponent: new.opponent,
            turn: 0,
            waiting: Waiting::Nobody,
            ticks: Vec::new(),
            other_turns: Vec::new(),
        }
    }

    /// Takes the slot's answer, and puts the next request there. Returns false if the episode is over.
    #[inline]
    pub fn go_on<B: Batch>(
        &mut self,
        batch: &mut B,
        slot: &mut Slot,
        views: &mut Vec<View>,
        parted: &mut Vec<Match>,
    ) -> Result<bool, Error> {
        let answer = slot.answer;
        let has_failed = self.waiting != Waiting::Nobody && answer.status == Status::Failure;
        slot.steps += u64::from(slot.request != Request::Reset && !has_failed);
        // Nothing more may be asked in an episode that a failure has ended.
        let status = if answer.is_over {
            Status::Acted
        } else {
            answer.status
        };
        if !has_failed || answer.is_over {
            self.note_action(slot);
        }
        let game =
            &mut Surroundings::new(self.driver.interface, batch, slot.index, views, self.turn);
        match self.waiting {
            Waiting::Nobody => {}
            Waiting::Tree => self.tick(game, slot, Some(status))?,
            Waiting::Agent if status == Status::Failure => self.idle(slot),
            Waiting::Agent => self.leader.agents[self.turn]
                .lasting
                .note(&slot.action, status),
        }
        if has_failed && !answer.is_over {
            return Ok(true);
        }
        if !answer.is_over && self.driver.plan.max_steps == Some(slot.steps) {
            (slot.answer.is_over, slot.answer.is_truncated) = (true, true);
        }
        if !slot.answer.is_over {
            let is_new = self.pass_turn(slot);
            game.look(self.turn, is_new)?;
        }
        if self.driver.plan.detail.is_some() {
            self.add_tick(game, slot)?;
        }
        if slot.answer.is_over {
            return Ok(false);
        }
        match self
            .driver
            .plan
            .teaching
            .as_ref()
            .filter(|_| self.is_own_turn())
        {
            Some(teaching) => self.ask_teacher(teaching, game, slot)?,
            None => self.tick(game, slot, None)?,
        }
        if !self.followers.is_empty() && self.is_own_turn() {
            game.leads = false;
            self.tick_followers(game, slot, parted);
        }
        Ok(true)
    }

    fn is_own_turn(&self) -> bool {
        self.leader.agents[self.turn].side == 0
    }

    /// Gives the turn to the agent that the answer names. Returns whether that is a new one.
    #[inline]
    fn pass_turn(&mut self, slot: &Slot) -> bool {
        let (answer, count) = (slot.answer, self.leader.agents.len());
        if answer.agent >= count {
            let seed = agent_seed(slot, count);
            for entrant in self.followers.iter_mut().chain([&mut self.leader]) {
                let opponent = self.opponent.as_ref().filter(|_| answer.side != 0);
                let program = opponent.unwrap_or(&entrant.program);
                entrant.agents.push_mut(Agent::new(program, seed)).side = answer.side;
            }
        }
        self.turn = answer.agent;
        answer.agent >= count
    }

    /// Lets the leader's tree choose, or go on choosing after an action with that `status`.
    #[inline]
    fn tick<B: Batch>(
        &mut self,
        game: &mut Surroundings<B>,
        slot: &mut Slot,
        status: Option<Status>,
    ) -> Result<(), Error> {
        let agent = &mut self.leader.agents[self.turn];
        let mut tick = match agent.side {
            0 => self.ticks.last_mut(),
            _ => self.other_turns.last_mut().map(|it| &mut it.1),
        };
        if let Some(Frame::Scene(scene)) = tick
            .as_mut()
            .and_then(|it| it.frame.take_if(|it| matches!(it, Frame::Scene(_))))
        {
            game.scene = Some(scene);
        }
        let state = agent.tick(
            game,
            &mut slot.action,
            status,
            tick.as_mut().map(|it| &mut it.visits),
        )?;
        if let (Some(tick), Some(scene)) = (tick, game.scene.take()) {
            tick.frame = Some(Frame::Scene(scene));
        }
        (slot.request, self.waiting) = match state {
            TickState::Acted => (Request::Act, Waiting::Nobody),
            TickState::Waiting => (Request::Act, Waiting::Tree),
            _ => {
                self.idle(slot);
                return Ok(());
            }
        };
        Ok(())
    }

    fn idle(&mut self, slot: &mut Slot) {
        (slot.request, self.waiting) = (Request::Idle, Waiting::Agent);
        slot.action = Move::idle(self.driver.interface);
    }

    fn ask_teacher<B: Batch>(
        &mut self,
        teaching: &Teaching,
        game: &mut Surroundings<B>,
        slot: &mut Slot,
    ) -> Result<(), Error> {
        let (agent, tick) = (&mut self.leader.agents[self.turn], self.ticks.last_mut());
        let advice = (teaching.policy)(Sight {
            names: game.interface.map_or(&[], |it| it.measure_names()),
            measures: tick.as_ref().map_or(&[], |it| &it.measures),
            observation: game.batch.observation(slot.index)?,
            player: (slot.index, self.turn),
            is_first: !std::mem::replace(&mut agent.has_had_a_turn, true),
        })?;
        let mut chosen = Move::new(0, advice.numbers);
        let is_possible = match game.interface {
            Some(interface) => game.prepare(interface, advice.leaf, &mut chosen)?,
            None => false,
        };
        let mut chosen = is_possible.then_some(chosen);
        // A student is not taught an action that the game is known to forbid.
        let status = match &mut chosen {
            Some(chosen) if teaching.plays => agent.follow(game, chosen)?,
            Some(chosen) => game.batch.act(slot.index, chosen, None)?,
            None => Some(Status::Failure),
        };
        let chosen = chosen.filter(|_| !matches!(status, Some(Status::Failure | Status::Success)));
        if !teaching.plays {
            if let Some(tick) = tick {
                tick.action = chosen
                    .zip(game.interface)
                    .map(|(it, leaves)| leaves.taken(&it));
            }
            return self.tick(game, slot, None);
        }
        let Some(chosen) = chosen else {
            self.idle(slot);
            return Ok(());
        };
        agent.lasting.note(&chosen, status.unwrap_or(Status::Acted));
        self.waiting = status.map_or(Waiting::Agent, |_| Waiting::Nobody);
        (slot.request, slot.action) = (Request::Act, chosen);
        Ok(())
    }

    /// Parts with the followers that choose otherwise than the leader. One whose leaf fails leaves too,
    /// to fail again under its own name.
    fn tick_followers<B: Batch>(
        &mut self,
        game: &mut Surroundings<B>,
        slot: &Slot,
        parted: &mut Vec<Match>,
    ) {
        let (idle, halted) = (
            Move::idle(self.driver.interface),
            self.leader.agents[self.turn].lasting.is_halted,
        );
        let (mut chosen, mut choices, first) = (Move::default(), Vec::new(), parted.len());
        self.followers.retain_mut(|follower| {
            let agent = &mut follower.agents[self.turn];
            let choice = match agent.tick(game, &mut chosen, None, None) {
                Ok(TickState::Acted) => {
                    Some((chosen.action, &chosen.numbers, agent.lasting.is_halted))
                }
                Ok(TickState::Idle) => Some((idle.action, &idle.numbers, agent.lasting.is_halted)),
                _ => None,
            };
            if choice == Some((slot.action.action, &slot.action.numbers, halted)) {
                return true;
            }
            let choice = choice.map(|(action, numbers, halted)| (action, numbers.clone(), halted));
            let place = choices
                .iter()
                .position(|it| *it == choice)
                .unwrap_or_else(|| {
                    parted.push(Match {
                        episode: slot.episode,
                        trees: Vec::new(),
                        opponent: self.opponent.clone(),
                    });
                    choices.push(choice);
                    choices.len() - 1
                });
            (parted[first + place].trees).push((follower.id, follower.program.clone()));
            false
        });
    }

    /// Notes the action that the game has taken in the last tick of the trace.
    #[inline]
    fn note_action(&mut self, slot: &Slot) {
        if let (Some(interface), false) = (
            self.driver.interface,
            self.ticks.is_empty() && self.other_turns.is_empty(),
        ) && self.driver.plan.teaching.as_ref().is_none_or(|it| it.plays)
            && let Some(tick) = match self.is_own_turn() {
                true => self.ticks.last_mut(),
                false => self.other_turns.last_mut().map(|it| &mut it.1),
            }
        {
            let is_known = slot.request == Request::Act || interface.idle().is_some();
            tick.action = is_known.then(|| interface.taken(&slot.action));
        }
    }

    /// Adds a tick to the trace, for a turn of side 0 or the end, and gives the episode up at its limit.
    fn add_tick<B: Batch>(
        &mut self,
        game: &mut Surroundings<B>,
        slot: &mut Slot,
    ) -> Result<(), Error> {
        let (is_over, now) = (slot.answer.is_over, self.ticks.len());
        let detail = self.driver.plan.detail.as_ref();
        let is_own = is_over || self.is_own_turn();
        if let Some(probe) = detail
            .and_then(|it| it.probe.as_ref())
            .filter(|_| !is_own && self.opponent.is_none())
        {
            // Where a tree meets itself, the other side gets no advice.
            self.leader.agents[self.turn].barred_nodes = probe.barred_nodes(&[]);
        }
        let Some(detail) = detail.filter(|it| is_own || it.other_side) else {
            return Ok(());
        };
        let measures = detail.measures_among(
            self.driver
                .interface
                .map_or(0, |it| it.measure_names().len()),
        );
        let (nearby, effects) = match detail.probe.as_ref().filter(|_| !is_over) {
            Some(probe) => game.probe(probe)?,
            None => Default::default(),
        };
        let frame = match is_own && detail.frames.contains(&now) {
            true => match game.batch.frame(slot.index)? {
                None => game.view()?.map(|it| Frame::Scene(Scene::of(it).into())),
                own => own,
            },
            false => None,
        };
        let before = self
            .leader
            .agents
            .iter()
            .take(if is_over { 0 } else { self.turn });
        let tick = Tick {
            score: game.batch.outcome(slot.index).score(),
            tallies: game.batch.tallies(slot.index),
            // No tree may have asked for a measure, so one that fails has no value.
            measures: Vec::from_iter(measures.into_iter().map(|it| {
                game.sense(Sense::Measure(it), &Memory::default())
                    .unwrap_or(f64::NAN)
            })),
            frame,
            nearby,
            effects,
            agent: before.filter(|it| (it.side == 0) == is_own).count(),
            ..Tick::default()
        };
        if !is_own {
            self.other_turns.push((now, tick));
            return Ok(());
        }
        self.ticks.push(tick);
        if let Some(probe) = detail.probe.as_ref().filter(|_| !is_over) {
            self.leader.agents[self.turn].barred_nodes = probe.barred_nodes(&self.ticks);
        }
        if !is_over && detail.limit.is_some_and(|limit| now >= limit) {
            (slot.answer.is_over, slot.answer.is_truncated) = (true, true);
        }
        Ok(())
    }

    /// Hands in the result of each tree that has played the episode to its end.
    pub fn end(self, batch: &impl Batch, slot: &Slot, finish: &mut impl FnMut(usize, Played)) {
        let outcome = batch.outcome(slot.index);
        let outcome = outcome
            .with_steps(outcome.steps().max(slot.steps))
            .with_truncation(outcome.is_truncated() || slot.answer.is_truncated);
        let mut trace = self.driver.plan.detail.as_ref().map(|detail| {
            let mut trace = Trace::new(outcome.with_active_blocks(self.leader.active_blocks()));
            let names = self
                .driver
                .interface
                .map_or(&[][..], |it| it.measure_names());
            trace.measures = match &detail.probe {
                Some(probe) => Vec::from_iter(probe.measures.iter().map(|&it| names[it].clone())),
                None => names.to_vec(),
            };
            (trace.ticks, trace.is_truncated) = (self.ticks, slot.answer.is_truncated);
            trace.other_side.turns = self.other_turns;
            for (number, agent) in self.leader.agents.iter().enumerate() {
                let seeds = if agent.side == 0 {
                    &mut trace.seeds
                } else {
                    &mut trace.other_side.seeds
                };
                seeds.push(agent_seed(slot, number));
            }
            batch.label(slot.index, &mut trace);
            Box::new(trace)
        });
        for entrant in [self.leader].into_iter().chain(self.followers) {
            let (active, Entrant { id, mut agents, .. }) = (entrant.active_blocks(), entrant);
            // The branches of one runner do not tell an episode that several have played.
            let only = agents.pop().filter(|it| agents.is_empty() && it.side == 0);
            let played = Played {
                outcome: outcome.with_active_blocks(active),
                branches: only.and_then(|it| it.runner.branch_trace()),
                trace: trace.take(),
            };
            finish(id, played);
        }
    }
}
