//! A program's things, map and moves: as its greeting declares them, and as its answers show them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use niwaki_sight::{MAX_MAP_SIDE, MAX_THINGS, MapSighting, Sighting, Thing, World};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::answer::{Answer, Fields, Items, Scalar, undeclared};
use super::measures::{MeasureKind, declared_measure};
use crate::interface::{Kind, WorldBuilder};

/// The fields of a greeting that declare them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Declaration {
    things: Option<BTreeMap<String, BTreeMap<String, serde_json::Value>>>,
    map: Option<BTreeMap<String, Option<String>>>,
    solid: Vec<String>,
    remember: Vec<String>,
    moves: BTreeMap<String, [f64; 2]>,
}

impl Declaration {
    /// The world, if there is one, and how each field of each kind is sent.
    pub fn build(&self) -> Result<(Option<WorldBuilder>, Vec<Vec<MeasureKind>>), String> {
        let on_map = self.map.iter().flatten().filter_map(|it| it.1.as_ref());
        let names = BTreeSet::from_iter(self.things.iter().flatten().map(|it| it.0).chain(on_map));
        if let Some(name) = self
            .solid
            .iter()
            .chain(&self.remember)
            .find(|it| !names.contains(it))
        {
            return Err(format!(
                "names {name:?} as solid or remembered, but declares no such kind in \"things\" or \"map\""
            ));
        }
        let (mut world, mut formats) = (WorldBuilder::default(), Vec::new());
        for &name in &names {
            let (mut kind, mut fields) = (Kind::new(name), Vec::new());
            for (field, declared) in self.things.iter().filter_map(|it| it.get(name)).flatten() {
                let (measure, format) = declared_measure(field, declared)?;
                kind = kind.with(measure);
                fields.push(format);
            }
            kind = if self.solid.contains(name) {
                kind.solid()
            } else {
                kind
            };
            world = world.kind(if self.remember.contains(name) {
                kind.remembered()
            } else {
                kind
            });
            formats.push(fields);
        }
        for (text, kind) in self.map.iter().flatten() {
            let character = text.parse().map_err(|_| {
                format!("declares {text:?} for a cell of its map, which must be one character")
            })?;
            world.characters.insert(
                character,
                names.iter().position(|&it| Some(it) == kind.as_ref()),
            );
        }
        world = if self.map.is_some() {
            world.map()
        } else {
            world
        };
        world = self
            .moves
            .iter()
            .fold(world, |it, (action, &by)| it.step(action, by));
        let has_any = self.map.is_some() || !names.is_empty() || !self.moves.is_empty();
        Ok((has_any.then_some(world), formats))
    }
}

/// The part of the map that is in sight.
#[derive(Deserialize)]
#[serde(expecting = "a map, as in {\"x\": 0, \"y\": 0, \"rows\": [\"#..#\"]}")]
pub(super) struct Rows<'a> {
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
    #[serde(borrow)]
    rows: Items<Scalar<'a>>,
}

/// Reads what answers show of a world.
pub(super) struct Reader {
    world: std::sync::Arc<World>,
    /// By kind: how each field is sent, and whether an action can have one of its things as an argument.
    kinds: Vec<(Vec<MeasureKind>, bool)>,
    /// The cell of each ASCII character.
    ascii: Vec<Option<u64>>,
}

impl Reader {
    pub fn new(vocabulary: &niwaki_bt::Vocabulary, formats: Vec<Vec<MeasureKind>>) -> Option<Self> {
        let commands = vocabulary
            .leaves()
            .iter()
            .filter_map(|it| it.command())
            .filter(|it| it.path.is_none());
        let targets =
            BTreeSet::from_iter(commands.flat_map(|it| &it.words).filter_map(|it| it.kind));
        let world = vocabulary.world()?.clone();
        Some(Self {
            kinds: formats
                .into_iter()
                .zip(0..)
                .map(|(it, kind)| (it, targets.contains(&kind)))
                .collect(),
            ascii: (0..128_u8).map(|it| cell(&world, it.into())).collect(),
            world,
        })
    }

    pub fn read(&self, answer: &Answer, sighting: &mut Sighting) -> Result<(), String> {
        sighting.clear();
        sighting.at = answer
            .at
            .ok_or("answered without \"at\", the player's place, as in [4, 7]")?;
        for (name, things) in answer.things.iter().flat_map(|it| &it.0) {
            let kind = self.world.kinds.iter().position(|it| it.name == *name);
            let kind = kind.ok_or_else(|| undeclared("kind", name))?;
            for text in things.iter().flat_map(|it| &it.0).take(MAX_THINGS + 1) {
                sighting.things.push((kind, self.thing(kind, text)?));
            }
        }
        answer
            .map
            .as_ref()
            .map_or(Ok(()), |rows| self.map(rows, &mut sighting.map))
    }

    /// Fields that are not declared are the game's own business, and go back to it with the thing.
    fn thing(&self, kind: usize, text: &RawValue) -> Result<Thing, String> {
        let (declared, (formats, is_target)) = (&self.world.kinds[kind], &self.kinds[kind]);
        let no_place = || {
            format!(
                "sent a thing of the kind {:?} without a place: it must be an object with the numbers \"x\" and \"y\"",
                declared.name
            )
        };
        let fields: Fields = serde_json::from_str(text.get()).map_err(|_| no_place())?;
        let mut thing = Thing::at(f64::NAN, f64::NAN);
        for (name, value) in &fields.0 {
            match (&**name, value) {
                ("x", &Scalar::Number(x)) => thing.at[0] = x,
                ("y", &Scalar::Number(y)) => thing.at[1] = y,
                ("id", &Scalar::Number(id)) => thing.id = id,
                (_, Scalar::Null) => {}
                _ => {
                    if let Some(field) = declared.fields.iter().position(|it| it == name) {
                        thing.fields[field] = formats[field].read(name, value)?;
                    }
                }
            }
        }
        thing.source = is_target.then(|| text.get().into());
        Some(thing)
            .filter(|it| !it.at[0].is_nan() && !it.at[1].is_nan())
            .ok_or_else(no_place)
    }

    fn map(&self, Rows { x, y, rows }: &Rows, map: &mut MapSighting) -> Result<(), String> {
        if !self.world.has_map {
            return Err("sent a \"map\", which its first message does not declare".to_owned());
        } else if x.fract() != 0.0 || y.fract() != 0.0 {
            return Err(format!(
                "sent a map that begins at {x}, {y}, which is no whole cell"
            ));
        }
        map.corner = [*x as i64, *y as i64];
        for (row, number) in rows.0.iter().zip(1..) {
            let (Scalar::Text(row), first): (&Scalar, _) = (row, map.cells.len()) else {
                return Err(format!(
                    "sent {row} for row {number} of its map, which must be a string"
                ));
            };
            for character in Cow::as_ref(row).chars().take(MAX_MAP_SIDE + 1) {
                let known = self
                    .ascii
                    .get(character as usize)
                    .copied()
                    .unwrap_or_else(|| cell(&self.world, character));
                map.cells.push(known.ok_or_else(|| format!("sent the character {character:?} in row {number} of its map, which its first message does not declare"))?);
            }
            let width = map.cells.len() - first;
            map.width = if number == 1 { width } else { map.width };
            if width.max(number) > MAX_MAP_SIDE {
                return Err(format!(
                    "sent a map of more than {MAX_MAP_SIDE} cells across or down"
                ));
            } else if width != map.width {
                return Err(format!(
                    "sent a ragged map: row {number} has {width} cells, and the first has {}. Fill rows up with spaces",
                    map.width
                ));
            }
        }
        Ok(())
    }
}

fn cell(world: &World, character: char) -> Option<u64> {
    let declared = world
        .characters
        .get(&character)
        .map(|kind| kind.map_or(MapSighting::OPEN, MapSighting::cell));
    declared.or((character == ' ').then_some(0))
}
