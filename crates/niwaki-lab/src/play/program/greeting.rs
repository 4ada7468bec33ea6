//! The program's first message, which declares its measures and actions.

use foldhash::HashMap;

use niwaki_bt::{Binding, Leaf, Span};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toml::Table;

use super::answer::parse;
use crate::game::{Action, Interface, MAX_METRICS, Measure};

const MAX_MEASURES: usize = 4096;
const MAX_ACTIONS: usize = 1000;
const MAX_NUMBERS: usize = 64;
const MAX_CATEGORY_NAMES: usize = 1000;
const MAX_SLOTS: usize = 4096;

#[derive(Deserialize)]
struct Message {
    name: Option<String>,
    deterministic: Option<bool>,
    measures: Map<String, Value>,
    actions: Map<String, Value>,
    #[serde(default)]
    metrics: Vec<String>,
}

/// The fields that protocol 2 adds.
#[derive(Default, Deserialize)]
struct Additions {
    idle: Option<String>,
    slots: Option<f64>,
    sides: Option<f64>,
}

/// An action, as it is asked for.
pub(super) struct Request {
    /// Its name, as JSON.
    pub name: String,
    /// The name of each of its numbers as JSON, and whether that is whole.
    parameters: Vec<(String, bool)>,
    /// Its numbers that are nearest to 0.
    pub rest: Vec<f64>,
}

impl Request {
    /// Writes an object or, without names, a list.
    pub fn write_numbers(&self, numbers: &[f64], has_names: bool, out: &mut Vec<u8>) {
        if !has_names {
            return drop(serde_json::to_writer(out, numbers));
        }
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
    pub protocol: u8,
    pub name: String,
    pub is_deterministic: bool,
    pub interface: Interface,
    /// The index and the kind of each measure.
    pub measures: HashMap<String, (usize, MeasureKind)>,
    pub requests: Vec<Request>,
    /// The requests that are tried in turn when a tree takes no action.
    pub fallbacks: Vec<usize>,
    pub metrics: Vec<String>,
    pub slots: usize,
    pub sides: usize,
    /// Whether every key is in alphabetical order, as a writer that sorts them leaves it.
    is_sorted: bool,
}

impl Greeting {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        let mut all: Value = parse(line)?;
        mend_empty_collections(&mut all);
        let protocol = match all.get("protocol").map(|it| (it, it.as_f64())) {
            Some((_, Some(1.0))) => 1,
            Some((_, Some(2.0))) => 2,
            Some((other, _)) => {
                return Err(format!(
                    "speaks protocol {other}, and Niwaki speaks 1 and 2"
                ));
            }
            None => return Err("must begin with a message that has \"protocol\": 2".to_owned()),
        };
        let faulty = |cause| format!("began with a faulty message: {cause}");
        let mut message: Message = serde_path_to_error::deserialize(&all).map_err(faulty)?;
        let mut additions = Additions::default();
        if protocol > 1 {
            additions = serde_path_to_error::deserialize(&all).map_err(faulty)?;
            message.measures.sort_keys();
            message.actions.sort_keys();
        }
        check_count("measures", message.measures.len() as f64, MAX_MEASURES)?;
        check_count("actions", message.actions.len() as f64, MAX_ACTIONS)?;

        let (mut measures, mut kinds) = (Vec::new(), HashMap::default());
        for (name, declared) in &message.measures {
            let (measure, kind) = declared_measure(name, declared, protocol)?;
            kinds.insert(name.clone(), (measures.len(), kind));
            measures.push(measure);
        }
        let actions = message
            .actions
            .iter()
            .map(|(name, it)| declared_action(name, it, protocol));
        let (mut actions, requests): (Vec<_>, Vec<_>) = actions.collect::<Result<_, _>>()?;
        let (idle, fallbacks, binding) = match protocol {
            1 => (
                first_as_idle(&message, &mut actions),
                (0..requests.len()).collect(),
                Binding::Program,
            ),
            _ => {
                let index = named_idle(additions.idle.as_deref(), &actions)?;
                (actions[index].name.clone(), vec![index], Binding::ProgramV2)
            }
        };
        let interface = Interface::new(measures, actions, Some(&idle));
        let name = message.name.as_deref().unwrap_or("the game");
        Ok(Self {
            protocol,
            name: name.replace(char::is_control, " "),
            is_deterministic: message.deterministic.unwrap_or(true),
            interface: interface
                .map_err(|cause| format!("declares a faulty name: {cause}"))?
                .bound(binding),
            measures: kinds,
            requests,
            fallbacks,
            metrics: message.metrics,
            slots: check_count("slots", additions.slots.unwrap_or(1.0), MAX_SLOTS)?,
            sides: check_count("sides", additions.sides.unwrap_or(1.0), 2)?,
            is_sorted: has_sorted_keys(&all),
        })
    }

    /// The metrics that an outcome has room for.
    pub fn recorded_metrics(&self) -> &[String] {
        &self.metrics[..self.metrics.len().min(MAX_METRICS)]
    }

    /// In protocol 1, what follows from the order of keys: the idle action, and the order of numbers.
    pub fn notes(&self) -> Vec<String> {
        let vocabulary = self.interface.vocabulary();
        let idle = vocabulary
            .idle()
            .map(|it| format!("the idle action is {}", it.name()));
        let with_numbers = vocabulary
            .leaves()
            .iter()
            .filter(|it| it.parameters().len() > 1);
        let orders = with_numbers
            .map(|it| format!("{} is sent [{}]", it.name(), it.parameters().join(", ")));
        idle.into_iter()
            .chain(orders)
            .filter(|_| self.protocol == 1)
            .collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let (count, notes) = (self.metrics.len(), self.notes());
        let order_matters = self.protocol == 1 && (notes.len() > 1 || self.requests.len() > 1);
        let warnings = [
            (count > MAX_METRICS).then(|| format!("the game has {count} metrics, and only the first {MAX_METRICS} are recorded")),
            (order_matters && self.is_sorted).then(|| {
                format!(
                    "the game's JSON writer seems to sort keys, and in protocol 1 their order counts: {}. \
                     If that is not what you wrote, use protocol 2, which has names for both",
                    notes.join(", and ")
                )
            }),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// What a run records, so that another game cannot resume it.
    pub fn identity(&self) -> Table {
        let vocabulary = self.interface.vocabulary();
        let with_ranges = |leaf: &Leaf| {
            let mut spans: Vec<_> = leaf.parameters().iter().zip(leaf.spans()).collect();
            if self.protocol > 1 {
                spans.sort_by_key(|&(name, _)| name);
            }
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
        Table::from_iter([("leaves".to_owned(), parts.join(", ").into())])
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

fn has_sorted_keys(value: &Value) -> bool {
    value
        .as_object()
        .is_none_or(|it| it.keys().is_sorted() && it.values().all(has_sorted_keys))
}

fn declared_measure(
    name: &str,
    declared: &Value,
    protocol: u8,
) -> Result<(Measure, MeasureKind), String> {
    if declared
        .as_str()
        .is_some_and(|it| it.eq_ignore_ascii_case("bool"))
    {
        return Ok((
            Measure::flag(name, format!("{name} is true")),
            MeasureKind::Flag,
        ));
    }
    if let Some(names) = Vec::<String>::deserialize(declared)
        .ok()
        .filter(|_| protocol > 1)
    {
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
    match span(declared, protocol) {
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
            "declares the measure {name:?} as {declared}, which is neither \"bool\" nor a range such as [0, 100]; \
             protocol 2 also has {{\"whole\": [0, 3]}} and lists of names"
        )),
    }
}

fn declared_action(name: &str, numbers: &Value, protocol: u8) -> Result<(Action, Request), String> {
    let fault = || {
        format!(
            "declares the action {name:?} as {numbers}, and not as {{}} or with up to {MAX_NUMBERS} ranges, as in {{\"angle\": [-1, 1]}}"
        )
    };
    let quoted = |text: &str| Value::from(text).to_string();
    let mut action = Action::new(name, "one of the game's actions");
    let mut request = Request {
        name: quoted(name),
        parameters: Vec::new(),
        rest: Vec::new(),
    };
    for (parameter, range) in numbers
        .as_object()
        .filter(|it| it.len() <= MAX_NUMBERS)
        .ok_or_else(fault)?
    {
        let span = span(range, protocol).ok_or_else(fault)?;
        action = action.with(parameter, span);
        request.parameters.push((quoted(parameter), span.is_whole));
        request.rest.push(span.nearest(0.0));
    }
    Ok((action, request))
}

fn span(range: &Value, protocol: u8) -> Option<Span> {
    let whole = range.get("whole").filter(|_| protocol > 1);
    let [low, high] = <[f64; 2]>::deserialize(whole.unwrap_or(range)).ok()?;
    let is_whole = whole.is_some();
    let fits = !is_whole || [low, high].iter().all(|&end| f64::from(end as i32) == end);
    (fits && low <= high && (high - low).is_finite()).then_some(Span {
        low,
        high,
        is_whole,
    })
}

/// The index of the action that `idle` names.
fn named_idle(idle: Option<&str>, actions: &[Action]) -> Result<usize, String> {
    let idle = idle.ok_or("must name its \"idle\" action, which is sent when a tree takes none")?;
    match actions.iter().position(|action| action.name == idle) {
        Some(index) if actions[index].parameters.is_empty() => Ok(index),
        Some(_) => Err(format!(
            "names {idle:?} as its idle action, which may not have numbers"
        )),
        None => Err(format!(
            "names {idle:?} as its idle action, but does not declare it"
        )),
    }
}

/// The name of protocol 1's idle action. If the first action has numbers, a leaf is added for it,
/// since a tree must be able to name what is done when it does nothing.
fn first_as_idle(message: &Message, actions: &mut Vec<Action>) -> String {
    let first = actions[0].name.clone();
    if actions[0].parameters.is_empty() {
        return first;
    }
    let taken = message.actions.keys().chain(message.measures.keys());
    let taken: Vec<_> = taken
        .map(|name| name.replace('_', "").to_lowercase())
        .collect();
    let mut names = ["Idle".to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("Idle{number}")));
    let idle = names
        .find(|name| !taken.contains(&name.to_lowercase()))
        .unwrap_or_default();
    actions.push(
        Action::new(&idle, format!("{first}, with the numbers nearest to 0")).outside_grammar(),
    );
    idle
}
