//! The program's first message, which declares its measures and actions.

use foldhash::HashMap;

use niwaki_bt::{Binding, Leaf, Span};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::answer::parse;
use crate::episode::MAX_METRICS;
use crate::interface::{Action, Interface, Measure};

const MAX_MEASURES: usize = 4096;
const MAX_ACTIONS: usize = 1000;
const MAX_NUMBERS: usize = 64;
const MAX_CATEGORY_NAMES: usize = 1000;
const MAX_SLOTS: usize = 4096;

const FORMER_PROTOCOL: &str = "speaks protocol 1, which Niwaki no longer does. Greet with \"protocol\": 2 and with \
    \"idle\": the name of an action that has no numbers and never fails. An action's \"numbers\" then come as an object \
    with their names, in place of a list";

#[derive(Deserialize)]
struct Message {
    name: Option<String>,
    deterministic: Option<bool>,
    measures: Map<String, Value>,
    actions: Map<String, Value>,
    #[serde(default)]
    metrics: Vec<String>,
    idle: Option<String>,
    slots: Option<f64>,
    sides: Option<f64>,
}

/// An action, as it is asked for.
pub(super) struct Declared {
    /// Its name, as JSON.
    pub name: String,
    /// The name of each of its numbers as JSON, and whether that is whole.
    parameters: Vec<(String, bool)>,
}

impl Declared {
    pub fn write_numbers(&self, numbers: &[f64], out: &mut Vec<u8>) {
        for (index, ((name, is_whole), &number)) in self.parameters.iter().zip(numbers).enumerate()
        {
            out.push(if index == 0 { b'{' } else { b',' });
            out.extend_from_slice(name.as_bytes());
            out.push(b':');
            let _ = match is_whole {
                true => serde_json::to_writer(&mut *out, &(number as i64)),
                false => serde_json::to_writer(&mut *out, &number),
            };
        }
        out.push(b'}');
    }
}

/// How a measure's values are sent.
pub(super) enum MeasureKind {
    Flag,
    Number,
    Whole,
    Category(Vec<String>),
}

pub(super) struct Greeting {
    pub name: String,
    pub is_deterministic: bool,
    pub interface: Interface,
    /// The index and the kind of each measure.
    pub measures: HashMap<String, (usize, MeasureKind)>,
    pub actions: Vec<Declared>,
    pub metrics: Vec<String>,
    pub slots: usize,
    pub sides: usize,
}

impl Greeting {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        let mut all: Value = parse(line)?;
        mend_empty_collections(&mut all);
        match all.get("protocol").map(|it| (it, it.as_f64())) {
            Some((_, Some(2.0))) => {}
            Some((_, Some(1.0))) => return Err(FORMER_PROTOCOL.to_owned()),
            Some((other, _)) => {
                return Err(format!("speaks protocol {other}, and Niwaki speaks 2"));
            }
            None => return Err("must begin with a message that has \"protocol\": 2".to_owned()),
        }
        let faulty = |cause| format!("began with a faulty message: {cause}");
        let mut message: Message = serde_path_to_error::deserialize(&all).map_err(faulty)?;
        message.measures.sort_keys();
        message.actions.sort_keys();
        check_count("measures", message.measures.len() as f64, MAX_MEASURES)?;
        check_count("actions", message.actions.len() as f64, MAX_ACTIONS)?;

        let (mut measures, mut kinds) = (Vec::new(), HashMap::default());
        for (name, declared) in &message.measures {
            let (measure, kind) = declared_measure(name, declared)?;
            kinds.insert(name.clone(), (measures.len(), kind));
            measures.push(measure);
        }
        let actions = message
            .actions
            .iter()
            .map(|(name, it)| declared_action(name, it));
        let (actions, declared): (Vec<_>, Vec<_>) = actions.collect::<Result<_, _>>()?;
        let idle = checked_idle(message.idle.as_deref(), &actions)?;
        let interface = Interface::new(measures, actions, Some(idle));
        let name = message.name.as_deref().unwrap_or("the game");
        Ok(Self {
            name: name.replace(char::is_control, " "),
            is_deterministic: message.deterministic.unwrap_or(true),
            interface: interface
                .map_err(|cause| format!("declares a faulty name: {cause}"))?
                .bound(Binding::Program),
            measures: kinds,
            actions: declared,
            metrics: message.metrics,
            slots: check_count("slots", message.slots.unwrap_or(1.0), MAX_SLOTS)?,
            sides: check_count("sides", message.sides.unwrap_or(1.0), 2)?,
        })
    }

    /// The metrics that an outcome has room for.
    pub fn recorded_metrics(&self) -> &[String] {
        &self.metrics[..self.metrics.len().min(MAX_METRICS)]
    }

    /// What a run records, so that another game cannot resume it.
    pub fn identity(&self) -> String {
        let vocabulary = self.interface.vocabulary();
        let with_ranges = |leaf: &Leaf| {
            let mut spans: Vec<_> = leaf.parameters().iter().zip(leaf.spans()).collect();
            spans.sort_by_key(|&(name, _)| name);
            let spans = spans
                .iter()
                .map(|(_, span)| format!(" {}..{}", span.low, span.high));
            leaf.name().to_owned() + &spans.collect::<String>()
        };
        let leaves = vocabulary
            .leaves()
            .iter()
            .filter(|leaf| !leaf.is_comparison());
        let mut parts: Vec<_> = leaves.map(with_ranges).collect();
        for (index, (name, _)) in vocabulary.measures().iter().enumerate() {
            let names = vocabulary.categories(index);
            parts.extend((!names.is_empty()).then(|| format!("{name} {}", names.join(" "))));
        }
        parts.join(", ")
    }
}

/// Lua and PHP have one empty table, which their writers spell `[]` or `{}`. Go writes `null`.
fn mend_empty_collections(greeting: &mut Value) {
    let is_empty = |it: &&mut Value| **it == json!([]) || **it == json!({}) || it.is_null();
    if let Some(metrics) = greeting.get_mut("metrics").filter(is_empty) {
        *metrics = json!([]);
    }
    let actions = greeting.get_mut("actions").and_then(Value::as_object_mut);
    for numbers in actions
        .into_iter()
        .flat_map(Map::values_mut)
        .filter(is_empty)
    {
        *numbers = json!({});
    }
}

fn check_count(what: &str, count: f64, most: usize) -> Result<usize, String> {
    match count.fract() == 0.0 && (1.0..=most as f64).contains(&count) {
        true => Ok(count as usize),
        false => Err(format!(
            "declares {count} {what}, but must have from 1 to {most}"
        )),
    }
}

fn declared_measure(name: &str, declared: &Value) -> Result<(Measure, MeasureKind), String> {
    if declared
        .as_str()
        .is_some_and(|it| it.eq_ignore_ascii_case("bool"))
    {
        return Ok((
            Measure::flag(name, format!("{name} is true")),
            MeasureKind::Flag,
        ));
    }
    if let Ok(names) = Vec::<String>::deserialize(declared) {
        check_count(
            &format!("names for the category {name:?}"),
            names.len() as f64,
            MAX_CATEGORY_NAMES,
        )?;
        return Ok((
            Measure::category(name, name, names.clone()),
            MeasureKind::Category(names),
        ));
    }
    match span(declared) {
        Some(Span {
            low,
            high,
            is_whole: true,
        }) => Ok((
            Measure::whole(name, name, low as i32..=high as i32),
            MeasureKind::Whole,
        )),
        Some(Span { low, high, .. }) => {
            Ok((Measure::number(name, name, low..=high), MeasureKind::Number))
        }
        None => Err(format!(
            "declares the measure {name:?} as {declared}, which is neither \"bool\", a range such as [0, 100], \
             {{\"whole\": [0, 3]}} nor a list of names"
        )),
    }
}

fn declared_action(name: &str, numbers: &Value) -> Result<(Action, Declared), String> {
    let fault = || {
        format!(
            "declares the action {name:?} as {numbers}, and not as {{}} or with up to {MAX_NUMBERS} ranges, as in {{\"angle\": [-1, 1]}}"
        )
    };
    let quoted = |text: &str| Value::from(text).to_string();
    let mut action = Action::new(name, "one of the game's actions");
    let mut request = Declared {
        name: quoted(name),
        parameters: Vec::new(),
    };
    for (parameter, range) in numbers
        .as_object()
        .filter(|it| it.len() <= MAX_NUMBERS)
        .ok_or_else(fault)?
    {
        let span = span(range).ok_or_else(fault)?;
        action = action.with(parameter, span);
        request.parameters.push((quoted(parameter), span.is_whole));
    }
    Ok((action, request))
}

fn span(range: &Value) -> Option<Span> {
    let whole = range.get("whole");
    let [low, high] = <[f64; 2]>::deserialize(whole.unwrap_or(range)).ok()?;
    let is_whole = whole.is_some();
    let fits = !is_whole || [low, high].iter().all(|&end| f64::from(end as i32) == end);
    (fits && low <= high && (high - low).is_finite()).then_some(Span {
        low,
        high,
        is_whole,
    })
}

/// The name of the idle action, if that is a fit one.
fn checked_idle<'a>(idle: Option<&'a str>, actions: &[Action]) -> Result<&'a str, String> {
    let idle = idle.ok_or("must name its \"idle\" action, which is sent when a tree takes none")?;
    match actions.iter().find(|action| action.name == idle) {
        Some(action) if action.parameters.is_empty() => Ok(idle),
        Some(_) => Err(format!(
            "names {idle:?} as its idle action, which may not have numbers"
        )),
        None => Err(format!(
            "names {idle:?} as its idle action, but does not declare it"
        )),
    }
}
