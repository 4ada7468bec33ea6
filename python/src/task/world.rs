//! A grid or a table in an observation, as the things and the map of a game.

use std::collections::BTreeSet;

use niwaki_play::{Kind, MapSighting, Measure, Sighting, Thing, WorldBuilder};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// A field's name, and the ends of its usual range.
type Field = (String, f64, f64);

/// See `niwaki.worlds.WorldCode`.
#[derive(FromPyObject)]
pub(super) struct WorldCode {
    kinds: Vec<String>,
    fields: Vec<Vec<Field>>,
    solid: Vec<String>,
    moves: Vec<(String, [f64; 2])>,
    channels: Vec<Option<usize>>,
    player_channel: Option<usize>,
    read: Py<PyAny>,
    plain: Option<(f64, f64)>,
}

/// See `niwaki.worlds.Reading`.
type Reading = (
    f64,
    f64,
    (usize, usize),
    PyBackedBytes,
    Vec<(usize, Vec<f64>)>,
);

/// The last observation that was read. Few cells change in a step, and only those are read again.
#[derive(Default)]
pub(super) struct LastRead {
    pub sighting: Sighting,
    flags: Vec<u8>,
    /// Whether it was no plain array, so that the next will hardly be one.
    needs_read: bool,
    /// The cells that have the player's flag. The first is its place.
    player_cells: BTreeSet<usize>,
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
        let kind = |(name, fields): (&String, &Vec<Field>)| {
            let kind = fields.iter().fold(Kind::new(name), with);
            if self.solid.contains(name) {
                kind.solid()
            } else {
                kind
            }
        };
        let world = self
            .kinds
            .iter()
            .zip(&self.fields)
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

    /// The reading of an observation that is itself an array of one byte a flag, without a call of `read`.
    fn read_plain(&self, observation: &Bound<PyAny>) -> Option<Reading> {
        let ((x, y), py) = (self.plain?, observation.py());
        let shape = observation.getattr(intern!(py, "shape")).ok()?;
        let (height, width, channels): (usize, usize, usize) = shape.extract().ok()?;
        let flags = observation.call_method0(intern!(py, "tobytes")).ok()?;
        let flags: PyBackedBytes = flags.extract().ok()?;
        (flags.len() == height * width * channels).then_some((
            x,
            y,
            (width, channels),
            flags,
            Vec::new(),
        ))
    }

    fn read_cells(&self, flags: &[u8], last: &mut LastRead) {
        let (cells, channels) = (&mut last.sighting.map.cells, self.channels.len().max(1));
        if last.flags.len() != flags.len() {
            (last.flags, last.player_cells) = (vec![0; flags.len()], BTreeSet::new());
            *cells = vec![MapSighting::OPEN; flags.len() / channels];
        }
        for_each_change(&last.flags, flags, |place| {
            let (cell, channel) = (place / channels, place % channels);
            let own = self.channels.iter().zip(&flags[place - channel..]);
            let bits = own.map(|(kind, &flag)| kind.map_or(0, |it| u64::from(flag != 0) << it));
            cells[cell] = bits.fold(MapSighting::OPEN, |all, it| all | it);
            if self.player_channel == Some(channel) {
                match flags[place] {
                    0 => last.player_cells.remove(&cell),
                    _ => last.player_cells.insert(cell),
                };
            }
        });
        last.flags.copy_from_slice(flags);
    }

    pub fn read(&self, observation: &Bound<PyAny>, last: &mut LastRead) -> PyResult<()> {
        let plain = (!last.needs_read)
            .then(|| self.read_plain(observation))
            .flatten();
        last.needs_read = plain.is_none();
        let (x, y, shape, flags, rows) = match plain {
            Some(reading) => reading,
            None => self
                .read
                .bind(observation.py())
                .call1((observation,))?
                .extract()?,
        };
        if shape.1 != self.channels.len() {
            return Err(PyValueError::new_err(format!(
                "the grid has {} channels, and `kinds` names {}",
                shape.1,
                self.channels.len()
            )));
        }
        self.read_cells(&flags, last);
        let sighting = &mut last.sighting;
        sighting.things.clear();
        (sighting.at, sighting.map.width) = ([x, y], shape.0);
        if let Some(index) = last.player_cells.first() {
            sighting.at = [(index % shape.0) as f64, (index / shape.0) as f64];
        }
        for (kind, row) in &rows {
            let mut thing = Thing::at(row[0], row[1]);
            thing
                .fields
                .iter_mut()
                .zip(&row[2..])
                .for_each(|(field, value)| *field = *value);
            sighting.things.push((*kind, thing));
        }
        Ok(())
    }
}

/// Visits the place of each byte in which two equally long slices differ.
#[inline]
fn for_each_change(old: &[u8], new: &[u8], mut visit: impl FnMut(usize)) {
    let ((old_words, old_rest), (new_words, new_rest)) =
        (old.as_chunks::<8>(), new.as_chunks::<8>());
    for (block, (old, new)) in old_words.chunks(64).zip(new_words.chunks(64)).enumerate() {
        // A bit for each word that differs. Branches here would often be mispredicted.
        let differ = old
            .iter()
            .zip(new)
            .rev()
            .map(|(old, new)| u64::from(old != new));
        let mut words = differ.fold(0, |all, it| all << 1 | it);
        while words != 0 {
            let word = words.trailing_zeros() as usize;
            let mut bytes = u64::from_le_bytes(old[word]) ^ u64::from_le_bytes(new[word]);
            while bytes != 0 {
                let byte = bytes.trailing_zeros() as usize / 8;
                visit(8 * (64 * block + word) + byte);
                bytes &= !(0xff << (8 * byte));
            }
            words &= words - 1;
        }
    }
    let rest = old_rest.iter().zip(new_rest).zip(8 * new_words.len()..);
    rest.filter(|((old, new), _)| old != new)
        .for_each(|it| visit(it.1));
}
