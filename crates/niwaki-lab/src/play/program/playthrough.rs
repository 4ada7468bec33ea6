//! One episode, as messages and answers.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use niwaki_bt::{Call, Runner, Status};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::greeting::Greeting;
use super::process::Process;
use crate::game::{Environment, Frame, Outcome, Playthrough};
use crate::support::TaskError;

/// An episode that is longer is taken to be endless.
const MAX_STEPS: u64 = 1_000_000;

#[derive(Deserialize)]
struct Answer {
    measures: Option<Map<String, Value>>,
    reward: Option<Value>,
    done: Option<Value>,
    status: Option<String>,
    metrics: Option<Map<String, Value>>,
    frame: Option<String>,
    png: Option<String>,
}

pub(super) fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|cause| {
        let (column, text) = (cause.column(), cause.to_string());
        let rest = line
            .get(column.saturating_sub(1)..)
            .unwrap_or_default()
            .to_ascii_lowercase();
        let text = text.split(" at line ").next().unwrap_or_default();
        match [&b"nan"[..], b"inf", b"an,", b"an}"]
            .iter()
            .any(|word| rest.starts_with(word))
        {
            true => {
                format!("sent NaN or an infinity in column {column}, but numbers must be finite")
            }
            false if cause.is_eof() => {
                "sent broken JSON: a message must end on its line".to_owned()
            }
            false => format!("sent broken JSON: {text}, in column {column}"),
        }
    })
}

/// True and false count as 1 and 0.
fn number(value: &Value, what: &str, name: &str) -> Result<f64, String> {
    let found = value.as_f64().or(value.as_bool().map(f64::from));
    found.ok_or_else(|| match value {
        Value::Null => format!(
            "sent null, as is written for NaN, for {what} {name:?}, which must be a finite number"
        ),
        _ => format!("sent something else than a finite number for {what} {name:?}"),
    })
}

fn undeclared(what: &str, name: &str) -> String {
    format!("sent the {what} {name:?}, which its first message does not declare")
}

pub(super) struct Session<'a> {
    greeting: &'a Greeting,
    process: &'a mut Process,
    /// What the tree sees.
    measures: Vec<f64>,
    /// The numbers of the action that ended the last tick, which a resumed one repeats.
    held: Vec<f64>,
    score: f64,
    metrics: Vec<f64>,
    steps: u64,
    is_over: bool,
    frame: Option<Frame>,
}

impl<'a> Session<'a> {
    pub fn start(
        greeting: &'a Greeting,
        process: &'a mut Process,
        seed: i64,
        is_watched: bool,
    ) -> Result<Self, TaskError> {
        let mut session = Self {
            greeting,
            process,
            measures: vec![0.0; greeting.measures.len()],
            held: Vec::new(),
            score: 0.0,
            metrics: vec![0.0; greeting.recorded_metrics().len()],
            steps: 0,
            is_over: false,
            frame: None,
        };
        let watch = if is_watched { ",\"watch\":true" } else { "" };
        session.exchange(true, |out| drop(write!(out, "{{\"reset\":{seed}{watch}}}")))?;
        Ok(session)
    }

    fn exchange(
        &mut self,
        is_reset: bool,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> Result<Status, TaskError> {
        self.process.ask(write).map_err(TaskError::new)?;
        let status =
            parse(self.process.message()).and_then(|answer| self.take_in(answer, is_reset));
        status.map_err(|fault| TaskError::new(self.process.blame(&fault)))
    }

    fn take_in(&mut self, answer: Answer, is_reset: bool) -> Result<Status, String> {
        let status = match answer.status.as_deref().filter(|_| !is_reset) {
            None | Some("success") => Status::Acted,
            Some("running") => Status::Running,
            Some("failure") => Status::Failure,
            Some(other) => {
                return Err(format!(
                    "sent the status {other:?}, which is neither \"running\" nor \"failure\""
                ));
            }
        };
        let is_step = !is_reset && status != Status::Failure;
        let field = |value: &Option<Value>, name| match value {
            Some(value) => number(value, "the field", name),
            None if is_step => Err(format!(
                "answered an action without {name:?}, or with null or NaN for it"
            )),
            None => Ok(0.0),
        };
        let (reward, done) = (
            field(&answer.reward, "reward")?,
            field(&answer.done, "done")?,
        );
        if !is_reset {
            (self.score, self.is_over) = (self.score + reward, done != 0.0);
        }
        self.steps += u64::from(is_step);
        if !self.score.is_finite() {
            return Err("sent rewards that do not add up to a finite number".to_owned());
        } else if self.steps > MAX_STEPS {
            return Err(
                "has not ended an episode after 1,000,000 steps: it must send \"done\": true"
                    .to_owned(),
            );
        }
        match answer.measures {
            Some(measures) => self.see(&measures)?,
            None if self.is_over || status == Status::Failure => {}
            None => return Err("answered without \"measures\"".to_owned()),
        }
        for (name, value) in answer.metrics.iter().flatten() {
            let place = self.greeting.metrics.iter().position(|it| it == name);
            let (place, value) = (
                place.ok_or_else(|| undeclared("metric", name))?,
                number(value, "the metric", name)?,
            );
            self.metrics
                .get_mut(place)
                .into_iter()
                .for_each(|metric| *metric = value);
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
        Ok(status)
    }

    fn see(&mut self, measures: &Map<String, Value>) -> Result<(), String> {
        for (name, value) in measures {
            let &(place, is_flag) = self
                .greeting
                .measures
                .get(name)
                .ok_or_else(|| undeclared("measure", name))?;
            let value = number(value, "the measure", name)?;
            self.measures[place] = if is_flag {
                f64::from(value != 0.0)
            } else {
                value
            };
        }
        if measures.len() == self.measures.len() || self.is_over {
            return Ok(());
        }
        let missing = self
            .greeting
            .interface
            .measure_names()
            .into_iter()
            .find(|name| !measures.contains_key(name));
        Err(format!(
            "left out the measure {:?}",
            missing.unwrap_or_default()
        ))
    }

    fn send(
        &mut self,
        action: usize,
        numbers: &[f64],
        is_resumed: bool,
    ) -> Result<Status, TaskError> {
        let opening = &self.greeting.requests[action].opening;
        let status = self.exchange(false, |out| {
            out.extend_from_slice(opening.as_bytes());
            if !numbers.is_empty() {
                out.extend_from_slice(b",\"numbers\":");
                let _ = serde_json::to_writer(&mut *out, numbers);
            }
            out.extend_from_slice(if is_resumed {
                b",\"resumed\":true}"
            } else {
                b"}"
            });
        })?;
        if status == Status::Running {
            numbers.clone_into(&mut self.held);
        }
        // Nothing more may be sent in an episode that a failure has ended.
        Ok(if self.is_over { Status::Acted } else { status })
    }

    /// A game cannot pass time without an action, so it gets the first that does not fail.
    fn idle(&mut self) -> Result<(), TaskError> {
        for (action, request) in self.greeting.requests.iter().enumerate() {
            if self.send(action, &request.rest, false)? != Status::Failure {
                return Ok(());
            }
        }
        let fault = "failed every one of its actions, so no time can pass: give it one, such as waiting, that always works";
        Err(TaskError::new(self.process.blame(fault)))
    }
}

impl Environment for Session<'_> {
    fn measure(&mut self, measure: usize) -> Result<f64, TaskError> {
        Ok(self.measures[measure])
    }

    fn act(&mut self, action: usize, numbers: &[f64], call: Call<'_>) -> Result<Status, TaskError> {
        match (self.greeting.requests.get(action), call.resumed()) {
            (None, is_resumed) => self.send(0, &self.greeting.requests[0].rest, is_resumed),
            (Some(_), true) => self.send(action, &self.held.clone(), true),
            (Some(_), false) => self.send(action, numbers, false),
        }
    }
}

impl Playthrough for Session<'_> {
    fn is_over(&self) -> bool {
        self.is_over
    }

    /// The game takes its step as the tree acts, since only its answer tells whether it did.
    fn decide(
        &mut self,
        runner: &mut Runner,
        visit: impl FnMut(Call<'_>, Status),
    ) -> Result<(), TaskError> {
        match self.greeting.interface.tick(runner, self, visit)? {
            true => Ok(()),
            false => self.idle(),
        }
    }

    fn advance(&mut self) -> Result<(), TaskError> {
        Ok(())
    }

    fn outcome(&self) -> Outcome {
        Outcome::new(self.score)
            .with_metrics(&self.metrics)
            .with_steps(self.steps)
    }

    fn measures(&mut self) -> Result<Vec<f64>, TaskError> {
        Ok(self.measures.clone())
    }

    fn frame(&mut self) -> Result<Option<Frame>, TaskError> {
        Ok(self.frame.clone())
    }
}
