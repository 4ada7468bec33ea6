//! The program's first message, which declares its measures and actions.

use std::ops::Range;

use foldhash::HashMap;

use niwaki_bt::{Binding, Leaf, LeafKind, Vocabulary};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::actions::{Declared, checked_idle, declared_action};
use super::answer::parse;
use super::measures::{MeasureKind, check_count, declared_measure};
use super::world::{Declaration, Reader};
use crate::episode::MAX_METRICS;
use crate::interface::{Interface, Measure};

const MAX_MEASURES: usize = 4096;
const MAX_ACTIONS: usize = 1000;

const MAX_SLOTS: usize = 4096;

const FORMER_PROTOCOL: &str = "speaks protocol 1, which Niwaki no longer does. Greet with \"protocol\": 2 and with \
    \"idle\": the name of an action that has no numbers and never fails. An action's \"numbers\" then come as an object \
    with their names, in place of a list";

#[derive(Deserialize)]
struct Message {
    name: Option<String>,
    deterministic: Option<bool>,
    #[serde(default)]
    measures: Map<String, Value>,
    actions: Map<String, Value>,
    #[serde(default)]
    metrics: Vec<String>,
    /// Anything but text under the name of a measure or an action is passed over.
    #[serde(default)]
    meanings: Value,
    idle: Option<String>,
    slots: Option<f64>,
    sides: Option<f64>,
}

pub(super) struct Greeting {
    pub name: String,
    pub is_deterministic: bool,
    pub interface: Interface,
    /// The index and the kind of each measure.
    pub measures: HashMap<String, (usize, MeasureKind)>,
    pub actions: Vec<Declared>,
    /// The leaves that each name in `can` stands for.
    pub leaves: HashMap<String, Range<usize>>,
    /// If it has things or a map.
    pub world: Option<Reader>,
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
        let world: Declaration = serde_path_to_error::deserialize(&all).map_err(faulty)?;
        let (world, fields) = world.build()?;
        if world.is_none() || !message.measures.is_empty() {
            check_count("measures", message.measures.len() as f64, MAX_MEASURES)?;
        }
        check_count("actions", message.actions.len() as f64, MAX_ACTIONS)?;

        let meaning = |name: &str| {
            Some(
                message
                    .meanings
                    .get(name)?
                    .as_str()?
                    .replace(char::is_control, " "),
            )
        };
        let (mut measures, mut kinds) = (Vec::new(), HashMap::default());
        for (name, declared) in &message.measures {
            let (measure, kind) = declared_measure(name, declared)?;
            let measure = meaning(name).into_iter().fold(measure, Measure::meaning);
            kinds.insert(name.clone(), (measures.len(), kind));
            measures.push(measure);
        }
        let actions = message
            .actions
            .iter()
            .map(|(name, it)| declared_action(name, it));
        let (mut actions, declared): (Vec<_>, Vec<_>) = actions.collect::<Result<_, _>>()?;
        for action in &mut actions {
            action.meaning = meaning(&action.name).unwrap_or(action.meaning.clone());
        }
        let idle = checked_idle(message.idle.as_deref(), &actions)?;
        let interface = Interface::new(measures, actions, Some(idle), world.as_ref());
        let interface = interface.map_err(|cause| format!("has a faulty declaration: {cause}"))?;
        let name = message.name.as_deref().unwrap_or("the game");
        Ok(Self {
            name: name.replace(char::is_control, " "),
            is_deterministic: message.deterministic.unwrap_or(true),
            leaves: leaves_by_name(interface.vocabulary()),
            world: Reader::new(interface.vocabulary(), fields),
            interface: interface.bound(Binding::Program),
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
            .filter(|leaf| !leaf.is_comparison() && !leaf.is_avoiding());
        let mut parts: Vec<_> = leaves.map(with_ranges).collect();
        for (index, (name, _)) in vocabulary.measures().iter().enumerate() {
            let names = vocabulary.categories(index);
            parts.extend((!names.is_empty()).then(|| format!("{name} {}", names.join(" "))));
        }
        parts.extend(vocabulary.world().map(|it| json!(**it).to_string()));
        parts.join(", ")
    }
}

/// Lua and PHP have one empty table, which their writers spell `[]` or `{}`. Go writes `null`.
fn mend_empty_collections(greeting: &mut Value) {
    let is_empty = |it: &Value| *it == json!([]) || *it == json!({}) || it.is_null();
    for (name, value) in greeting.as_object_mut().into_iter().flatten() {
        match name.as_str() {
            "metrics" | "solid" | "remember" if is_empty(value) => *value = json!([]),
            "measures" | "things" | "moves" if is_empty(value) => *value = json!({}),
            "map" if is_empty(value) => *value = Value::Null,
            "actions" | "things" => {
                let entries = value.as_object_mut().into_iter().flat_map(Map::values_mut);
                entries
                    .filter(|it| is_empty(it))
                    .for_each(|it| *it = json!({}));
            }
            _ => {}
        }
    }
}

fn leaves_by_name(vocabulary: &Vocabulary) -> HashMap<String, Range<usize>> {
    let mut all = HashMap::default();
    for (index, leaf) in vocabulary.leaves().iter().enumerate() {
        let is_sent =
            leaf.kind() == LeafKind::Action && leaf.command().is_none_or(|it| it.path.is_none());
        let names = [leaf.name()]
            .into_iter()
            .chain(leaf.command().map(|it| &*it.action));
        for name in names.filter(|_| is_sent) {
            all.entry(name.to_owned()).or_insert(index..index).end = index + 1;
        }
    }
    all
}
