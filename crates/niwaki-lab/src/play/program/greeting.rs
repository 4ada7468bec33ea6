//! The program's first message, which declares its measures and actions.

use std::collections::HashMap;

use niwaki_bt::{Binding, Span};
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Table;

use crate::game::{Action, Interface, MAX_METRICS, Measure};

const PROTOCOL: u64 = 1;
const MAX_MEASURES: usize = 4096;
const MAX_ACTIONS: usize = 1000;
const MAX_NUMBERS: usize = 64;

#[derive(Deserialize)]
struct Message {
    name: Option<String>,
    deterministic: Option<bool>,
    measures: Map<String, Value>,
    actions: Map<String, Value>,
    #[serde(default)]
    metrics: Vec<String>,
}

/// An action, as it is asked for.
pub(super) struct Request {
    /// Its message, up to the end of its name.
    pub opening: String,
    /// Its numbers that are nearest to 0.
    pub rest: Vec<f64>,
}

pub(super) struct Greeting {
    pub name: String,
    pub is_deterministic: bool,
    pub interface: Interface,
    /// The place of each measure, and whether it is true or false.
    pub measures: HashMap<String, (usize, bool)>,
    pub requests: Vec<Request>,
    pub metrics: Vec<String>,
}

impl Greeting {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        let all: Value = super::playthrough::parse(line)?;
        match all.get("protocol") {
            Some(version) if version.as_f64() == Some(PROTOCOL as f64) => {}
            Some(version) => {
                return Err(format!(
                    "speaks protocol {version}, and Niwaki speaks {PROTOCOL}"
                ));
            }
            None => {
                return Err(format!(
                    "must begin with a message that has \"protocol\": {PROTOCOL}"
                ));
            }
        }
        let message: Message = serde_path_to_error::deserialize(&all)
            .map_err(|cause| format!("began with a faulty message: {cause}"))?;
        for (what, count, most) in [
            ("measures", message.measures.len(), MAX_MEASURES),
            ("actions", message.actions.len(), MAX_ACTIONS),
        ] {
            if !(1..=most).contains(&count) {
                return Err(format!(
                    "declares {count} {what}, but must have from 1 to {most}"
                ));
            }
        }
        let (mut measures, mut places) = (Vec::new(), HashMap::new());
        for (name, kind) in &message.measures {
            let is_flag = kind
                .as_str()
                .is_some_and(|it| it.eq_ignore_ascii_case("bool"));
            places.insert(name.clone(), (measures.len(), is_flag));
            measures.push(match (is_flag, span(kind)) {
                (true, _) => Measure::flag(name, format!("{name} is true")),
                (_, Some(span)) => Measure::number(name, name, span.low..=span.high),
                _ => return Err(format!("declares the measure {name:?} as {kind}, which is neither \"bool\" nor a range such as [0, 100]")),
            });
        }
        let (mut actions, mut requests) = (Vec::new(), Vec::new());
        for (name, numbers) in &message.actions {
            let fault = || {
                format!(
                    "declares the action {name:?} as {numbers}, and not as {{}} or with up to {MAX_NUMBERS} ranges, as in {{\"angle\": [-1, 1]}}"
                )
            };
            let (mut action, mut rest) =
                (Action::new(name, "one of the game's actions"), Vec::new());
            for (parameter, range) in numbers
                .as_object()
                .filter(|it| it.len() <= MAX_NUMBERS)
                .ok_or_else(fault)?
            {
                let span = span(range).ok_or_else(fault)?;
                action = action.with(parameter, span);
                rest.push(span.nearest(0.0));
            }
            actions.push(action);
            requests.push(Request {
                opening: format!("{{\"action\":{}", Value::from(name.as_str())),
                rest,
            });
        }
        // A tree must be able to name what is done when it does nothing.
        let mut idle = message.actions.keys().next().cloned().unwrap_or_default();
        if !requests[0].rest.is_empty() {
            let meaning = format!("{idle}, with the numbers nearest to 0");
            let taken = message.actions.keys().chain(message.measures.keys());
            let taken: Vec<_> = taken
                .map(|name| name.replace('_', "").to_lowercase())
                .collect();
            let mut names = (1..).map(|number| {
                if number == 1 {
                    "Idle".to_owned()
                } else {
                    format!("Idle{number}")
                }
            });
            idle = names
                .find(|name| !taken.contains(&name.to_lowercase()))
                .unwrap_or_default();
            actions.push(Action::new(&idle, meaning).outside_grammar());
        }
        let interface = Interface::new(measures, actions, Some(&idle));
        Ok(Self {
            name: message.name.map_or("the game".to_owned(), |name| {
                name.replace(char::is_control, " ")
            }),
            is_deterministic: message.deterministic.unwrap_or(true),
            interface: interface
                .map_err(|cause| format!("declares a faulty name: {cause}"))?
                .bound(Binding::Program),
            measures: places,
            requests,
            metrics: message.metrics,
        })
    }

    /// The metrics that an outcome has room for.
    pub fn recorded_metrics(&self) -> &[String] {
        &self.metrics[..self.metrics.len().min(MAX_METRICS)]
    }

    pub fn warning(&self) -> Option<String> {
        let count = self.metrics.len();
        (count > MAX_METRICS).then(|| {
            format!("the game has {count} metrics, and only the first {MAX_METRICS} are recorded")
        })
    }

    /// What a run records, so that another game cannot resume it.
    pub fn identity(&self) -> Table {
        let leaves = self.interface.vocabulary().leaves().iter();
        let leaves = leaves.filter(|leaf| !leaf.is_comparison()).map(|leaf| {
            let spans = leaf
                .spans()
                .iter()
                .map(|span| format!(" {}..{}", span.low, span.high));
            leaf.name().to_owned() + &spans.collect::<String>()
        });
        Table::from_iter([(
            "leaves".to_owned(),
            leaves.collect::<Vec<_>>().join(", ").into(),
        )])
    }
}

fn span(range: &Value) -> Option<Span> {
    let [low, high] = <[f64; 2]>::deserialize(range).ok()?;
    (low <= high && (high - low).is_finite()).then_some(Span::real(low, high))
}
