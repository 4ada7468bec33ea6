//! A grid or a table in an observation, as the things and the map of a game.

use niwaki_play::{Kind, MapSighting, Measure, Sighting, Thing, WorldBuilder};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// A field's name, and the ends of its usual range.
type Field = (String, f64, f64);

/// See `niwaki.worlds.WorldCode`.
#[derive(FromPyObject)]
pub(super) struct WorldCode {
    kinds: Vec<String>,
    fields: Vec<Field>,
    solid: Vec<String>,
    moves: Vec<(String, [f64; 2])>,
    channels: Vec<Option<usize>>,
    player_channel: Option<usize>,
    read: Py<PyAny>,
}

impl WorldCode {
    pub fn declared(&self) -> WorldBuilder {
        let with = |kind: Kind, (name, low, high): &Field| {
            kind.with(Measure::number(
                name,
                "a field of the nearest",
                *low..=*high,
            ))
        };
        let kind = |name: &String| {
            let kind = self.fields.iter().fold(Kind::new(name), with);
            if self.solid.contains(name) {
                kind.solid()
            } else {
                kind
            }
        };
        let world = self
            .kinds
            .iter()
            .map(kind)
            .fold(WorldBuilder::default(), WorldBuilder::kind);
        let world = self
            .moves
            .iter()
            .fold(world, |it, (action, by)| it.step(action, *by));
        if self.channels.is_empty() {
            world
        } else {
            world.map()
        }
    }

    pub fn read(&self, observation: &Bound<PyAny>, sighting: &mut Sighting) -> PyResult<()> {
        let (x, y, shape, flags, rows): (f64, f64, (usize, usize), PyBackedBytes, Vec<Vec<f64>>) =
            self.read
                .bind(observation.py())
                .call1((observation,))?
                .extract()?;
        if shape.1 != self.channels.len() {
            return Err(PyValueError::new_err(format!(
                "the grid has {} channels, and `kinds` names {}",
                shape.1,
                self.channels.len()
            )));
        }
        sighting.clear();
        (sighting.at, sighting.map.width) = ([x, y], shape.0);
        let mut player = None;
        for (index, cell) in flags.chunks(shape.1.max(1)).enumerate() {
            let kinds = cell
                .iter()
                .zip(&self.channels)
                .filter_map(|(&flag, kind)| kind.filter(|_| flag != 0));
            sighting
                .map
                .cells
                .push(kinds.fold(MapSighting::OPEN, |all, it| all | MapSighting::cell(it)));
            player = player.or(self
                .player_channel
                .filter(|&it| cell[it] != 0)
                .map(|_| index));
        }
        if let Some(index) = player {
            sighting.at = [(index % shape.0) as f64, (index / shape.0) as f64];
        }
        for row in rows {
            let mut thing = Thing::at(row[0], row[1]);
            thing
                .fields
                .iter_mut()
                .zip(&row[2..])
                .for_each(|(field, value)| *field = *value);
            sighting.things.push((0, thing));
        }
        Ok(())
    }
}
