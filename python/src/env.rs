//! The episodes behind the Gymnasium environments. Arrays cross as bytes, which NumPy wraps without a copy.

use std::path::PathBuf;

use niwaki::LevelFile;
use niwaki_lab::read_text;
use niwaki_platformer::{
    Grid, Keys, Level, LevelSpec, LevelType, Mode, Observation, Outcome, Rules, World, Zoom,
};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

const GRID_BYTES: usize = size_of::<Grid>();
const FACTS: usize = 12;

fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

fn within(name: &str, value: i64, first: u32, last: u32) -> PyResult<u32> {
    let number = u32::try_from(value).ok();
    let fault = || invalid(format!("`{name}` is from {first} to {last}, not {value}"));
    number
        .filter(|number| (first..=last).contains(number))
        .ok_or_else(fault)
}

fn one_of<T: Copy + ToString>(name: &str, word: &str, choices: [T; 3]) -> PyResult<T> {
    let words = choices.map(|choice| choice.to_string());
    let is_meant = |known: &String| known.eq_ignore_ascii_case(word.trim());
    let fault = || format!("`{name}` is one of {}, not `{word}`", words.join(", "));
    let found = words.iter().position(is_meant);
    Ok(choices[found.ok_or_else(|| invalid(fault()))?])
}

/// Everything but the seed that decides an episode.
#[pyclass(frozen, module = "niwaki._native")]
pub struct EpisodeSettings {
    spec: LevelSpec,
    rules: Rules,
    /// A user's level, with its text.
    own: Option<(Level, String)>,
}

#[pymethods]
impl EpisodeSettings {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        difficulty: i64,
        r#type: &str,
        length: i64,
        dead_ends: bool,
        enemies: bool,
        time_limit: i64,
        mode: &str,
        level_file: Option<PathBuf>,
    ) -> PyResult<Self> {
        use LevelType::{Castle, Overground, Underground};
        let difficulty = within("difficulty", difficulty, 0, LevelSpec::MAX_DIFFICULTY)?;
        let level_type = one_of("type", r#type, [Overground, Underground, Castle])?;
        let mut spec = LevelSpec::new(0, difficulty, level_type);
        let (shortest, longest) = LevelSpec::LENGTHS.into_inner();
        spec.length = within("length", length, shortest, longest)?;
        (spec.dead_ends, spec.enemies) = (dead_ends, enemies);
        let rules = Rules::new(
            within("time_limit", time_limit, 1, Rules::MAX_TIME_LIMIT)?,
            one_of("mode", mode, [Mode::Small, Mode::Large, Mode::Fire])?,
        );
        let own = level_file.map(read_level).transpose().map_err(invalid)?;
        Ok(Self { spec, rules, own })
    }

    /// The arguments that make it again, with a level's text in place of its path.
    fn __getnewargs__(&self) -> (u32, String, u32, bool, bool, u32, String, Option<&str>) {
        (
            self.spec.difficulty,
            self.spec.level_type.to_string(),
            self.spec.length,
            self.spec.dead_ends,
            self.spec.enemies,
            self.rules.time_limit,
            self.rules.mode.to_string(),
            self.level_text(),
        )
    }

    #[getter]
    fn level_text(&self) -> Option<&str> {
        self.own.as_ref().map(|(_, text)| text.as_str())
    }
}

fn read_level(path: PathBuf) -> Result<(Level, String), niwaki_lab::Error> {
    match path.to_str().filter(|text| text.contains('\n')) {
        Some(text) => Ok((LevelFile::Text(text.into()).read()?, text.into())),
        // The line end marks even a single row as text.
        None => Ok((
            LevelFile::Path(path.clone()).read()?,
            read_text(&path)?.trim_end().to_owned() + "\n",
        )),
    }
}

struct Episode {
    settings: Py<EpisodeSettings>,
    seed: i32,
    world: World,
    keys: Vec<Keys>,
    /// The sum of the rewards so far.
    paid: f64,
}

impl Episode {
    /// Plays a tick and returns the change of the score, which is exact: a score is an `f32` plus an integer.
    fn step(&mut self, keys: Keys) -> f64 {
        // A level can end in its keyless first tick, and the step that pays for it must be replayed too.
        if self.world.outcome().is_none() || self.keys.is_empty() {
            self.keys.push(keys);
        }
        self.world.step(keys);
        let score = self.world.summary().score;
        score - std::mem::replace(&mut self.paid, score)
    }
}

/// An episode as what replays it: its settings, seed and keys.
type Replay = (Py<EpisodeSettings>, i32, String);
type Bytes<'py> = Bound<'py, PyByteArray>;

/// Episodes that are played side by side.
#[pyclass(module = "niwaki._native")]
pub struct Episodes {
    episodes: Vec<Episode>,
    terrain_zoom: Zoom,
    body_zoom: Zoom,
}

#[pymethods]
impl Episodes {
    #[new]
    fn new(terrain_zoom: i64, body_zoom: i64) -> PyResult<Self> {
        let zooms = [Zoom::Detailed, Zoom::Classes, Zoom::Binary];
        Ok(Self {
            episodes: Vec::new(),
            terrain_zoom: zooms[within("terrain_zoom", terrain_zoom, 0, 2)? as usize],
            body_zoom: zooms[within("body_zoom", body_zoom, 0, 2)? as usize],
        })
    }

    fn __len__(&self) -> usize {
        self.episodes.len()
    }

    /// Starts an episode in the place of another, or at the end.
    fn start(&mut self, index: usize, settings: Py<EpisodeSettings>, seed: i32) -> PyResult<()> {
        let EpisodeSettings { spec, rules, own } = settings.get();
        let mut spec = *spec;
        spec.seed = seed;
        let level = match own {
            Some((level, _)) => level.clone(),
            None => Level::generate(&spec).map_err(invalid)?,
        };
        let episode = Episode {
            world: World::new(&level, *rules),
            settings,
            seed,
            keys: Vec::new(),
            paid: 0.0,
        };
        if index == self.episodes.len() {
            self.episodes.push(episode);
        } else {
            self.get(index)?;
            self.episodes[index] = episode;
        }
        Ok(())
    }

    /// Plays a tick of each. Returns the rewards as `f64`, and who has terminated and who is truncated as `bool`.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: &[u8],
    ) -> PyResult<(Bytes<'py>, Bytes<'py>, Bytes<'py>)> {
        let keys: Option<Vec<_>> = actions.iter().map(|&bits| Keys::from_bits(bits)).collect();
        let keys = keys.filter(|keys| keys.len() == self.episodes.len());
        let keys = keys.ok_or_else(|| invalid("each episode needs an action from 0 to 31"))?;
        let rewards = PyByteArray::new_with(py, 8 * keys.len(), |bytes| {
            py.detach(|| {
                let rewards = bytes.as_chunks_mut().0;
                for ((episode, keys), reward) in self.episodes.iter_mut().zip(keys).zip(rewards) {
                    *reward = episode.step(keys).to_ne_bytes();
                }
            });
            Ok(())
        })?;
        let ended = |test: fn(Outcome) -> bool| {
            self.table(py, 1, |world, row| {
                row[0] = world.outcome().is_some_and(test).into();
            })
        };
        Ok((
            rewards,
            ended(|outcome| outcome != Outcome::Timeout)?,
            ended(|outcome| outcome == Outcome::Timeout)?,
        ))
    }

    /// The terrain grids and body grids as `i8`, and the players' facts as `f32`.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, Bytes<'py>, Bytes<'py>)> {
        let terrain = self.table(py, GRID_BYTES, |world, row| {
            copy_grid(&world.observe().terrain_grid(self.terrain_zoom), row);
        })?;
        let bodies = self.table(py, GRID_BYTES, |world, row| {
            copy_grid(&world.observe().body_grid(self.body_zoom), row);
        })?;
        let players = self.table(py, 4 * FACTS, |world, row| {
            row.copy_from_slice(facts(world.observe()).map(f32::to_ne_bytes).as_flattened());
        })?;
        Ok((terrain, bodies, players))
    }

    /// For each episode, the kind and position of so many bodies as `f32`, with zeros after the last.
    fn positions<'py>(&self, py: Python<'py>, count: usize) -> PyResult<Bytes<'py>> {
        self.table(py, 12 * count, |world, row| {
            for ((kind, x, y), place) in world.observe().bodies().zip(row.as_chunks_mut::<12>().0) {
                place.copy_from_slice(
                    [f32::from(kind.id()), x, y]
                        .map(f32::to_ne_bytes)
                        .as_flattened(),
                );
            }
        })
    }

    /// An episode's result so far, as JSON.
    fn summary(&self, index: usize) -> PyResult<String> {
        serde_json::to_string(&self.get(index)?.world.summary()).map_err(invalid)
    }

    /// An episode's keys so far, a digit for each tick.
    fn keys(&self, index: usize) -> PyResult<String> {
        let keys = self.get(index)?.keys.iter();
        Ok(keys.map(|keys| keys.digit()).collect())
    }

    /// An episode's screen: its height, its width and its pixels.
    fn draw<'py>(&self, py: Python<'py>, index: usize) -> PyResult<(usize, usize, Bytes<'py>)> {
        let picture = niwaki_platformer::art::draw(&self.get(index)?.world);
        let pixels = PyByteArray::new(py, &picture.rgb());
        Ok((picture.height(), picture.width(), pixels))
    }

    fn __getnewargs__(&self) -> (u8, u8) {
        (self.terrain_zoom as u8, self.body_zoom as u8)
    }

    fn __getstate__(&self, py: Python<'_>) -> PyResult<Vec<Replay>> {
        let replay = |(index, episode): (usize, &Episode)| {
            Ok((
                episode.settings.clone_ref(py),
                episode.seed,
                self.keys(index)?,
            ))
        };
        self.episodes.iter().enumerate().map(replay).collect()
    }

    fn __setstate__(&mut self, replays: Vec<Replay>) -> PyResult<()> {
        self.episodes.clear();
        for (index, (settings, seed, keys)) in replays.into_iter().enumerate() {
            self.start(index, settings, seed)?;
            for keys in Keys::parse_all(&keys).map_err(invalid)? {
                self.episodes[index].step(keys);
            }
        }
        Ok(())
    }
}

impl Episodes {
    fn get(&self, index: usize) -> PyResult<&Episode> {
        let missing = || PyIndexError::new_err("the episode has not begun; call reset() first");
        self.episodes.get(index).ok_or_else(missing)
    }

    /// A row of `width` bytes for each episode.
    fn table<'py>(
        &self,
        py: Python<'py>,
        width: usize,
        fill: impl Fn(&World, &mut [u8]),
    ) -> PyResult<Bytes<'py>> {
        PyByteArray::new_with(py, width * self.episodes.len(), |bytes| {
            for (episode, row) in self.episodes.iter().zip(bytes.chunks_exact_mut(width)) {
                fill(&episode.world, row);
            }
            Ok(())
        })
    }
}

fn copy_grid(grid: &Grid, bytes: &mut [u8]) {
    for (byte, cell) in bytes.iter_mut().zip(grid.as_flattened()) {
        *byte = cell.cast_unsigned();
    }
}

/// In the order of `PLAYER_FACTS` in `env.py`.
fn facts(seen: Observation) -> [f32; FACTS] {
    let ((x, y), kills) = (seen.position(), seen.kills());
    [
        x,
        y,
        f32::from(seen.mode() as u8),
        seen.on_ground().into(),
        seen.may_jump().into(),
        seen.can_shoot().into(),
        seen.carrying().into(),
        seen.time_left() as f32,
        kills.total as f32,
        kills.stomp as f32,
        kills.fire as f32,
        kills.shell as f32,
    ]
}
