//! One episode, as messages and answers. It never waits, so one thread can keep many going.

use std::io::Write;

use niwaki_bt::{Call, Program, Runner, Status, TickState};

use super::answer::Answer;
use super::greeting::Greeting;
use super::state::GameState;
use crate::game::{Demand, Detail, Played, Policy, Tick, Trace, Visit};

/// How far apart the seeds of an episode's agents are, for their chance.
const AGENT_SEED_STRIDE: i64 = 1_000_003;

/// An episode to play.
pub(super) struct Job {
    /// The tree of each side.
    pub programs: [Program; 2],
    pub seed: i64,
}

/// How the episodes of one batch are played.
#[derive(Clone)]
pub(super) struct Terms {
    /// What to trace, if anything.
    pub detail: Option<Detail>,
    pub max_steps: Option<u64>,
    /// Plays side 0 in place of its tree.
    pub policy: Option<Policy>,
}

struct Agent {
    runner: Runner,
    /// The action that the game last said is running.
    running: Option<usize>,
    /// The numbers of the last action that was, which a resumed one repeats.
    held: Vec<f64>,
}

/// The message that has not been answered yet.
#[derive(Clone, Copy)]
enum Pending {
    Reset,
    /// An action that the tree has chosen.
    Action(usize),
    /// An action that the policy has chosen.
    Dictated(usize),
    /// The fallback with this index, since the tree has chosen none.
    Fallback(usize),
}

pub(super) struct Session<'a> {
    greeting: &'a Greeting,
    job: &'a Job,
    terms: &'a Terms,
    state: GameState<'a>,
    /// One for each of the state's participants.
    agents: Vec<Agent>,
    pending: Pending,
    /// The numbers of the pending action.
    numbers: Vec<f64>,
    /// The fields of the next message.
    message: Vec<u8>,
    /// The turns of side 0, if it is traced.
    ticks: Vec<Tick>,
    is_given_up: bool,
}

impl<'a> Session<'a> {
    pub fn new(greeting: &'a Greeting, job: &'a Job, terms: &'a Terms) -> Self {
        let is_watched = terms
            .detail
            .as_ref()
            .is_some_and(|it| !it.frames.is_empty());
        let watch = if is_watched { ",\"watch\":true" } else { "" };
        Self {
            greeting,
            job,
            terms,
            state: GameState::new(greeting),
            agents: Vec::new(),
            pending: Pending::Reset,
            numbers: Vec::new(),
            message: format!("\"reset\":{}{watch}", job.seed).into_bytes(),
            ticks: Vec::new(),
            is_given_up: false,
        }
    }

    pub fn seed(&self) -> i64 {
        self.job.seed
    }

    pub fn is_over(&self) -> bool {
        self.state.is_over || self.is_given_up
    }

    /// The fields of the next message, without its braces.
    pub fn message(&self) -> &[u8] {
        &self.message
    }

    /// Takes the answer to the message, and works out the next unless the episode is over.
    pub fn receive(&mut self, answer: Answer) -> Result<(), String> {
        let actor = self.state.turn;
        let status = self
            .state
            .update(answer, matches!(self.pending, Pending::Reset))?;
        // Nothing more may be sent in an episode that a failure has ended.
        let status = if self.state.is_over {
            Status::Acted
        } else {
            status
        };
        match self.pending {
            Pending::Reset => {}
            Pending::Dictated(_) if status == Status::Failure => return self.fall_back(0),
            Pending::Dictated(action) => self.note_status(actor, action, status),
            Pending::Fallback(index) if status == Status::Failure => {
                return self.fall_back(index + 1);
            }
            Pending::Fallback(index) => {
                self.note_status(actor, self.greeting.fallbacks[index], status)
            }
            Pending::Action(action) => {
                self.note_status(actor, action, status);
                match self.tick(actor, Some(status)) {
                    TickState::Acted => {}
                    TickState::Idle => return self.fall_back(0),
                    _ => return Ok(()),
                }
            }
        }
        self.begin_turn()
    }

    fn note_status(&mut self, actor: usize, action: usize, status: Status) {
        let is_taken = status != Status::Failure && self.state.participants[actor].side == 0;
        if let Some(tick) = self.ticks.last_mut().filter(|_| is_taken) {
            tick.action = Some(self.greeting.interface.taken(action, &self.numbers));
        }
        if status == Status::Running {
            let agent = &mut self.agents[actor];
            agent.running = Some(action);
            agent.held.clone_from(&self.numbers);
        }
    }

    fn begin_turn(&mut self) -> Result<(), String> {
        if !self.state.is_over && self.terms.max_steps == Some(self.state.steps) {
            (self.state.is_over, self.state.is_truncated) = (true, true);
        }
        if let Some(new) = self.state.participants.get(self.agents.len()) {
            let seed = self
                .job
                .seed
                .wrapping_add(AGENT_SEED_STRIDE * self.agents.len() as i64);
            self.agents.push(Agent {
                runner: Runner::with_seed(&self.job.programs[new.side], seed),
                running: None,
                held: Vec::new(),
            });
        }
        self.record_tick();
        if self.is_over() {
            return Ok(());
        }
        match self
            .terms
            .policy
            .as_ref()
            .filter(|_| self.state.participants[self.state.turn].side == 0)
        {
            Some(policy) => self.follow(policy),
            None if self.tick(self.state.turn, None) == TickState::Idle => self.fall_back(0),
            None => Ok(()),
        }
    }

    /// Writes the message for the action that `policy` chooses.
    fn follow(&mut self, policy: &Policy) -> Result<(), String> {
        let interface = &self.greeting.interface;
        let chosen = policy(&interface.measure_names(), &self.state.measures)
            .ok_or("was given up by its player")?;
        let Some(action) = interface
            .action_of(chosen.leaf)
            .filter(|&it| it < self.greeting.requests.len())
        else {
            return self.fall_back(0);
        };
        let numbers = interface.vocabulary().leaves()[chosen.leaf]
            .spans()
            .iter()
            .zip(chosen.numbers);
        self.numbers = numbers.map(|(span, number)| span.nearest(number)).collect();
        self.pending = Pending::Dictated(action);
        self.write_action(action, self.agents[self.state.turn].running == Some(action));
        Ok(())
    }

    /// Runs an agent's tree up to the next action, for which it writes the message. `status` is that
    /// of the action that the tree was waiting for.
    fn tick(&mut self, actor: usize, mut status: Option<Status>) -> TickState {
        let (interface, measures) = (&self.greeting.interface, &self.state.measures);
        let is_traced = self.state.participants[actor].side == 0;
        let mut tick = self.ticks.last_mut().filter(|_| is_traced);
        let mut chosen = None;
        let run = |call: Call<'_>| {
            let status = match status.take() {
                Some(status) => status,
                None => match interface.demand(call, measures, &mut self.numbers) {
                    Demand::Answered(status) => status,
                    Demand::Action(action) => {
                        chosen = Some((action, call.resumed()));
                        return None;
                    }
                },
            };
            tick.iter_mut()
                .for_each(|it| it.visits.push(Visit::new(call, status)));
            Some(status)
        };
        let state = self.agents[actor].runner.poll(run);
        if let Some((mut action, is_resumed)) = chosen {
            // The idle leaf of protocol 1 can stand for the first action, with its numbers at rest.
            if action == self.greeting.requests.len() {
                action = 0;
                self.numbers.clone_from(&self.greeting.requests[0].rest);
            } else if is_resumed {
                self.numbers.clone_from(&self.agents[actor].held);
            }
            self.pending = Pending::Action(action);
            self.write_action(action, is_resumed);
        }
        state
    }

    /// A game cannot pass time without an action, so it gets the first fallback that does not fail.
    fn fall_back(&mut self, index: usize) -> Result<(), String> {
        let Some(&action) = self.greeting.fallbacks.get(index) else {
            return Err(match self.greeting.protocol {
                1 => "failed every one of its actions, so no time can pass: give it one, such as waiting, that always works",
                _ => "failed its idle action, which must always work",
            }
            .to_owned());
        };
        self.pending = Pending::Fallback(index);
        self.numbers
            .clone_from(&self.greeting.requests[action].rest);
        self.write_action(action, false);
        Ok(())
    }

    fn write_action(&mut self, action: usize, is_resumed: bool) {
        let (requests, out) = (&self.greeting.requests, &mut self.message);
        let running = self.agents[self.state.turn].running.take();
        let has_names = self.greeting.protocol > 1;
        out.clear();
        out.extend_from_slice(b"\"action\":");
        out.extend_from_slice(requests[action].name.as_bytes());
        if !self.numbers.is_empty() {
            out.extend_from_slice(b",\"numbers\":");
            requests[action].write_numbers(&self.numbers, has_names, out);
        }
        // An action that the game was told is halted starts afresh.
        if is_resumed && (running == Some(action) || !has_names) {
            out.extend_from_slice(b",\"resumed\":true");
        } else if let Some(halted) = running.filter(|_| has_names) {
            let _ = write!(out, ",\"halted\":{}", requests[halted].name);
        }
    }

    /// Adds a tick to the trace, for a turn of side 0 or the end.
    fn record_tick(&mut self) {
        let (state, now) = (&self.state, self.ticks.len());
        let is_own = state.is_over || state.participants[state.turn].side == 0;
        let Some(detail) = self.terms.detail.as_ref().filter(|_| is_own) else {
            return;
        };
        let before = &state.participants[..state.turn];
        self.ticks.push(Tick {
            score: state.outcome().score(),
            measures: if detail.measures {
                state.measures.clone()
            } else {
                Vec::new()
            },
            frame: detail
                .frames
                .contains(&now)
                .then(|| state.frame.clone())
                .flatten(),
            agent: before.iter().filter(|it| it.side == 0).count() * usize::from(!state.is_over),
            ..Tick::default()
        });
        self.is_given_up = detail.limit.is_some_and(|limit| now >= limit);
    }

    /// The branches of one runner do not tell an episode that several have played for side 0.
    pub fn into_played(self) -> Played {
        let own = self
            .agents
            .into_iter()
            .zip(&self.state.participants)
            .filter(|(_, it)| it.side == 0);
        let mut runners: Vec<_> = own.map(|(agent, _)| agent.runner).collect();
        let active = runners.iter().fold(0, |all, it| all | it.active_blocks());
        let only = runners
            .pop()
            .filter(|_| runners.is_empty() && self.greeting.sides == 1);
        (
            self.state.outcome().with_active_blocks(active),
            only.and_then(Runner::into_branch_trace),
        )
    }

    pub fn into_trace(self) -> Trace {
        let own = self.state.participants.iter().filter(|it| it.side == 0);
        Trace {
            ticks: self.ticks,
            measures: self.greeting.interface.measure_names(),
            agents: own.map(|it| it.name()).collect(),
            is_truncated: self.state.is_truncated || self.is_given_up,
            metrics: Vec::new(),
            ..Trace::new(self.state.outcome())
        }
    }
}
