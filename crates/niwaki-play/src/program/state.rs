//! An episode as the program's answers tell it: what is seen, whose turn it is, and the score.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use niwaki_bt::Status;
use niwaki_sight::Sighting;

use super::answer::{Answer, Fields, Items, Scalar, undeclared};
use super::greeting::Greeting;
use crate::driver::{self, Request};
use crate::episode::{Frame, Outcome};
use crate::interface::Move;

/// An episode that is longer is taken to be endless.
const MAX_STEPS: u64 = 1_000_000;
const MAX_AGENTS: usize = 1000;

/// One whom the game has named.
pub(super) struct Participant {
    /// `None` in a game that names no agents.
    id: Option<Scalar<'static>>,
    pub side: usize,
}

impl Participant {
    pub fn name(&self) -> String {
        match &self.id {
            Some(Scalar::Text(name)) => name.to_string(),
            Some(number) => number.to_string(),
            None => String::new(),
        }
    }
}

pub(super) struct GameState<'a> {
    greeting: &'a Greeting,
    /// What the agent whose turn it is sees.
    pub measures: Vec<f64>,
    pub sighting: Sighting,
    /// For each leaf, whether it is possible in this turn. Empty if the game does not say.
    possible: Vec<bool>,
    /// In the order in which they were first named.
    pub participants: Vec<Participant>,
    /// The index of the one whose turn it is.
    turn: usize,
    steps: u64,
    is_over: bool,
    is_truncated: bool,
    /// The action that the next message calls halted.
    pub halted: Option<usize>,
    pub frame: Option<Frame>,
    /// What the game calls the way in which the episode has ended.
    pub ending: Option<String>,
    score: f64,
    /// NaN until the game has sent them.
    metrics: Vec<f64>,
}

impl<'a> GameState<'a> {
    pub fn new(greeting: &'a Greeting) -> Self {
        Self {
            greeting,
            measures: vec![0.0; greeting.measures.len()],
            sighting: Sighting::default(),
            possible: Vec::new(),
            participants: Vec::new(),
            turn: 0,
            steps: 0,
            is_over: false,
            is_truncated: false,
            halted: None,
            frame: None,
            ending: None,
            score: 0.0,
            metrics: vec![f64::NAN; greeting.recorded_metrics().len()],
        }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::new(self.score).with_metrics(&self.metrics)
    }

    /// Takes in the answer to a request.
    pub fn update(&mut self, answer: Answer, request: Request) -> Result<driver::Answer, String> {
        let is_reset = request == Request::Reset;
        let status = match answer.status.as_ref().filter(|_| !is_reset) {
            None => Status::Acted,
            Some(Scalar::Text(text)) if text == "success" => Status::Acted,
            Some(Scalar::Text(text)) if text == "running" => Status::Running,
            Some(Scalar::Text(text)) if text == "failure" => Status::Failure,
            Some(other) => {
                return Err(format!(
                    "sent the status {other}, which is neither \"running\" nor \"failure\""
                ));
            }
        };
        if !is_reset {
            self.count_step(&answer, status != Status::Failure)?;
        }
        let needs_none = self.is_over || status == Status::Failure;
        match answer
            .measures
            .as_ref()
            .filter(|it| !(needs_none && it.0.is_empty()))
        {
            Some(measures) => self.see(measures)?,
            None if needs_none || self.measures.is_empty() => {}
            None => return Err("answered without \"measures\"".to_owned()),
        }
        if !needs_none {
            if let Some(world) = &self.greeting.world {
                world.read(&answer, &mut self.sighting)?;
            }
            self.possible.clear();
            answer.can.iter().try_for_each(|names| self.allow(names))?;
        }
        if !self.is_over {
            self.pass_turn(&answer, status == Status::Failure)?;
        }
        for (name, value) in answer.metrics.iter().flat_map(|it| &it.0) {
            let index = self.greeting.metrics.iter().position(|it| it == name);
            let index = index.ok_or_else(|| undeclared("metric", name))?;
            let value = value.number("the metric", name)?;
            if let Some(metric) = self.metrics.get_mut(index) {
                *metric = value;
            }
        }
        if let (Some(Scalar::Text(text)), true) = (&answer.outcome, self.is_over) {
            self.ending = Some(text.to_string());
        }
        // A game that ends an episode itself may leave out the metrics that are 0.
        if self.is_over && !self.is_truncated {
            let unsent = self.metrics.iter_mut().filter(|it| it.is_nan());
            unsent.for_each(|it| *it = 0.0);
        }
        if let Some(png) = answer.png {
            let file = STANDARD
                .decode(png.trim())
                .ok()
                .filter(|file| file.starts_with(b"\x89PNG"));
            self.frame = Some(Frame::Png(
                file.ok_or("sent a \"png\" that is not a PNG file in base64")?,
            ));
        } else if let Some(text) = answer.frame {
            self.frame = Some(Frame::Text(text));
        }
        if request == Request::Idle && status == Status::Failure && !self.is_over {
            return Err("failed its idle action, which must always work".to_owned());
        }
        Ok(driver::Answer {
            status,
            is_over: self.is_over,
            is_truncated: self.is_truncated,
            agent: self.turn,
            side: self.participants[self.turn].side,
        })
    }

    fn count_step(&mut self, answer: &Answer, took_time: bool) -> Result<(), String> {
        let field = |value: &Option<Scalar>, name| match value {
            Some(value) => value.number("the field", name),
            None if took_time => Err(format!(
                "answered an action without {name:?}, or with null or NaN for it"
            )),
            None => Ok(0.0),
        };
        self.score += field(&answer.reward, "reward")?;
        self.is_over = field(&answer.done, "done")? != 0.0;
        self.is_truncated = answer.truncated == Some(Scalar::Flag(true));
        self.steps += u64::from(took_time);
        if !self.score.is_finite() {
            Err("sent rewards that do not add up to a finite number".to_owned())
        } else if self.steps > MAX_STEPS {
            Err(
                "has not ended an episode after 1,000,000 steps: it must send \"done\": true"
                    .to_owned(),
            )
        } else {
            Ok(())
        }
    }

    /// Notes the actions that `can` lists. Each is an action's name, or that of one of its variants.
    fn allow(&mut self, names: &Items<Scalar>) -> Result<(), String> {
        self.possible
            .resize(self.greeting.interface.vocabulary().leaves().len(), false);
        for name in &names.0 {
            let leaves = match name {
                Scalar::Text(name) => self.greeting.leaves.get(&**name),
                _ => None,
            };
            let leaves = leaves
                .ok_or_else(|| format!("sent {name} in \"can\", which is none of its actions"))?;
            self.possible[leaves.clone()].fill(true);
        }
        Ok(())
    }

    pub fn allows(&self, chosen: &Move) -> bool {
        let interface = &self.greeting.interface;
        self.possible.is_empty()
            || self.possible[interface.leaf_of(chosen)]
            || interface.idle() == Some(chosen.action)
    }

    fn see(&mut self, measures: &Fields) -> Result<(), String> {
        if !self.is_over {
            // No value is infinite, so one that stays so was left out.
            self.measures.fill(f64::INFINITY);
        }
        for (name, value) in &measures.0 {
            let declared = self.greeting.measures.get(&**name);
            let (index, kind) = declared.ok_or_else(|| undeclared("measure", name))?;
            self.measures[*index] = kind.read(name, value)?;
        }
        match self.measures.iter().position(|value| value.is_infinite()) {
            None => Ok(()),
            Some(index) => Err(format!(
                "left out the measure {:?}; one that has no value is sent as null",
                self.greeting.interface.measure_names()[index]
            )),
        }
    }

    /// Finds whose turn is next. After a failure, the answer need not say.
    fn pass_turn(&mut self, answer: &Answer, has_failed: bool) -> Result<(), String> {
        let (id, side) = (answer.agent.as_ref(), answer.side.as_ref());
        if has_failed {
            return match id.filter(|&id| self.participants[self.turn].id.as_ref() != Some(id)) {
                Some(other) => Err(format!(
                    "named the agent {other} after a failure, when the same one goes on"
                )),
                None => Ok(()),
            };
        }
        let side = match (side, self.greeting.sides) {
            (None, 1) => 0,
            (None, _) => return Err("answered without \"side\", though it has two".to_owned()),
            (Some(Scalar::Number(0.0)), _) => 0,
            (Some(Scalar::Number(1.0)), 2) => 1,
            (Some(side), 1) => {
                return Err(format!(
                    "sent the side {side}, but does not declare \"sides\": 2"
                ));
            }
            (Some(side), _) => {
                return Err(format!("sent the side {side}, which is neither 0 nor 1"));
            }
        };
        let is_same = |it: &Participant| it.id.as_ref() == id && (id.is_some() || it.side == side);
        self.turn = match self.participants.iter().position(is_same) {
            Some(known) => known,
            None => self.admit(id, side)?,
        };
        match &self.participants[self.turn] {
            known if known.side == side => Ok(()),
            known => Err(format!(
                "put the agent {} on side {side}, after side {}; each agent needs a name of its own",
                known.name(),
                known.side
            )),
        }
    }

    fn admit(&mut self, id: Option<&Scalar>, side: usize) -> Result<usize, String> {
        let id = match id {
            None => None,
            Some(Scalar::Number(number)) => Some(Scalar::Number(*number)),
            Some(Scalar::Text(name)) => Some(Scalar::Text(name.to_string().into())),
            Some(other) => {
                return Err(format!(
                    "sent {other} as the agent, which must be a number or a name"
                ));
            }
        };
        if self
            .participants
            .first()
            .is_some_and(|first| first.id.is_some() != id.is_some())
        {
            return Err(
                "named the \"agent\" in some answers of an episode, but not in all".to_owned(),
            );
        }
        if self.participants.len() == MAX_AGENTS {
            return Err(format!(
                "named more than {MAX_AGENTS} agents in one episode"
            ));
        }
        self.participants.push(Participant { id, side });
        Ok(self.participants.len() - 1)
    }
}
