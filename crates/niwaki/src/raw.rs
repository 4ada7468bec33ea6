//! The platformer as the benchmark shows it: two grids, a few flags, and keys. No leaf is hand-written.

use std::sync::{Arc, LazyLock};

use niwaki_bt::{Call, Status, Vocabulary};
use niwaki_lab::{Error, Game, Inputs, Score, Setting, SettingsError};
use niwaki_platformer::{
    Feature, Keys, Kind as Body, Kinds, Observation, SIGHT, Window, World, Zoom,
};
use niwaki_play::{
    Action, Area, Batch, Determinism, Error as PlayError, Evaluator, Interface, Kind, MapSighting,
    Measure, Move, Outcome, Request, Sighting, Slot, Task, View, WorldBuilder,
};
use serde_json::{Map, Value};
use toml::Table;

use crate::game::setup;
use crate::level_play::outcome;
use crate::{Benchmark, Platformer};

/// The kinds of the terrain grid. Those of `BODIES` follow.
const TERRAIN: [(&str, Feature); 7] = [
    ("Solid", Feature::Solid),
    ("OneWay", Feature::OneWay),
    ("Brick", Feature::Brick),
    ("Question", Feature::Question),
    ("Coin", Feature::Coin),
    ("Pipe", Feature::PipeOrCannon),
    ("Obstacle", Feature::Obstacle),
];

/// The kinds of the body grid, each with the classes that stand for it there.
const BODIES: [(&str, Kinds, &[Body]); 4] = [
    ("Enemy", Kinds::ENEMIES, &[Body::Goomba, Body::Spiky]),
    ("Stompable", Kinds::STOMPABLE, &[Body::Goomba]),
    ("Unstompable", Kinds::UNSTOMPABLE, &[Body::Spiky]),
    ("Item", Kinds::ITEMS, &[Body::Mushroom, Body::Flower]),
];

type Flag = (&'static str, &'static str, fn(&Observation) -> bool);

/// The measure `Mode` follows these.
const FLAGS: [Flag; 4] = [
    ("OnGround", "the player stands on something", |it| {
        it.on_ground()
    }),
    ("MayJump", "pressing jump now would jump", |it| {
        it.may_jump()
    }),
    (
        "CanShoot",
        "the speed key is up, so that pressing it would fire",
        |it| it.can_shoot(),
    ),
    ("Carrying", "the player holds a shell", |it| it.carrying()),
];

/// Each set of keys that does something, with its name.
static KEY_SETS: LazyLock<Vec<(String, Keys)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (way, held) in [
        ("", Keys::NONE),
        ("Right", Keys::RIGHT),
        ("Left", Keys::LEFT),
        ("Down", Keys::DOWN),
    ] {
        for (more, keys) in [
            ("", Keys::NONE),
            ("Jump", Keys::JUMP),
            ("Speed", Keys::SPEED),
            ("JumpSpeed", Keys::JUMP | Keys::SPEED),
        ] {
            all.push((format!("{way}{more}"), held | keys));
        }
    }
    all[0].0 = "Wait".to_owned();
    all
});

static INTERFACE: LazyLock<Arc<Interface>> = LazyLock::new(|| {
    let mode = Measure::category(
        "Mode",
        "the player's mode",
        ["Small", "Large", "Fire"].map(String::from).into(),
    );
    let measures = FLAGS
        .iter()
        .map(|it| Measure::flag(it.0, it.1))
        .chain([mode])
        .collect();
    let actions = KEY_SETS
        .iter()
        .map(|it| Action::new(&it.0, "holds just these keys for one tick").one_step())
        .collect();
    let kinds = TERRAIN
        .map(|it| it.0)
        .into_iter()
        .chain(BODIES.map(|it| it.0))
        .map(Kind::new);
    let world = kinds.fold(WorldBuilder::default().map(), WorldBuilder::kind);
    Interface::new(measures, actions, Some("Wait"), Some(&world))
        .expect("its names are valid")
        .into()
});

/// The game of `--controller raw`. It has the platformer's settings and levels.
pub(crate) struct RawPlatformer;

impl Game for RawPlatformer {
    fn name(&self) -> String {
        "the platformer of `--controller raw`".to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        INTERFACE.vocabulary()
    }

    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        let benchmark = Arc::new(Benchmark::new(&setup(own)?)?);
        let mut description = benchmark.description();
        description.pure_leaves.clear();
        let open = move || RawLevel {
            benchmark: benchmark.clone(),
            world: None,
            keys: Keys::NONE,
            win_bonus: 0.0,
            sighting: Sighting::default(),
        };
        let mut evaluator =
            Evaluator::of_batches(INTERFACE.clone(), description, inputs.threads, open)?;
        evaluator.assume(Determinism::Certain);
        Ok(evaluator)
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(INTERFACE.grammar())
    }

    fn settings(&self) -> Vec<Setting> {
        Platformer.settings()
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        Platformer.record(own)
    }

    fn describe(&self, own: &Table, score: &Score) -> Vec<Map<String, Value>> {
        Platformer.describe(own, score)
    }

    fn units(&self) -> [&'static str; 2] {
        Platformer.units()
    }
}

/// A batch of one slot.
struct RawLevel {
    benchmark: Arc<Benchmark>,
    world: Option<World>,
    keys: Keys,
    win_bonus: f64,
    sighting: Sighting,
}

impl RawLevel {
    fn world(&self) -> &World {
        self.world.as_ref().expect("the driver resets a slot first")
    }
}

impl Batch for RawLevel {
    const SHOWS_ON_DEMAND: bool = true;

    #[inline]
    fn step(&mut self, slots: &mut [Slot]) -> Result<(), PlayError> {
        let Slot {
            episode, request, ..
        } = slots[0];
        match self.world.as_mut().filter(|_| request != Request::Reset) {
            Some(world) => world.step(std::mem::replace(&mut self.keys, Keys::NONE)),
            None => {
                let level = self
                    .benchmark
                    .level(episode)
                    .map_err(|it| PlayError::Setup(it.to_string()))?;
                self.world = Some(World::new(&level, self.benchmark.rules_of(episode)));
                self.win_bonus = self.benchmark.win_bonus(episode);
            }
        }
        slots[0].answer.is_over = self.world().outcome().is_some();
        Ok(())
    }

    #[inline]
    fn measure(&mut self, _: usize, measure: usize) -> Result<f64, PlayError> {
        let seen = self.world().observe();
        Ok(FLAGS
            .get(measure)
            .map_or(seen.mode() as u8, |flag| flag.2(&seen).into())
            .into())
    }

    #[inline]
    fn count(&mut self, _: usize, kind: usize, area: &Area) -> Option<f64> {
        // The cast rounds toward 0, which is quicker than `ceil` and `floor`.
        let [columns, rows] = area.map(|ends| {
            let [low, high] = ends.map(|it| it.clamp(-99.0, 99.0));
            (
                low as i32 + i32::from(f64::from(low as i32) < low),
                high as i32 - i32::from(f64::from(high as i32) > high),
            )
        });
        Some(count(&self.world().observe(), kind, Window::new(columns, rows)).into())
    }

    fn show(&mut self, _: usize, view: &mut View) -> Result<(), PlayError> {
        let seen = self
            .world
            .as_ref()
            .expect("the driver resets a slot first")
            .observe();
        let ((column, row), side, map) =
            (seen.cell(), 2 * SIGHT as usize + 1, &mut self.sighting.map);
        (map.corner, map.width) = ([column - SIGHT, row - SIGHT].map(i64::from), side);
        map.cells.clear();
        let classes = seen.body_grid(Zoom::Classes).into_iter().flatten();
        map.cells.extend(classes.map(|class| {
            let kinds = BODIES
                .iter()
                .zip(TERRAIN.len()..)
                .filter(|it| has_class(it.0.2, class));
            kinds.fold(MapSighting::OPEN, |all, it| all | MapSighting::cell(it.1))
        }));
        for (x, offset) in (-SIGHT..=SIGHT).enumerate() {
            for (kind, &(_, feature)) in TERRAIN.iter().enumerate() {
                let mut rows = seen.rows(offset, feature);
                while rows != 0 {
                    map.cells[(rows.trailing_zeros() as i32 - row + SIGHT) as usize * side + x] |=
                        MapSighting::cell(kind);
                    rows &= rows - 1;
                }
            }
        }
        self.sighting.at = [column, row].map(f64::from);
        view.look(&self.sighting).map_err(PlayError::Setup)
    }

    #[inline]
    fn act(
        &mut self,
        _: usize,
        chosen: &mut Move,
        _: Option<Call>,
    ) -> Result<Option<Status>, PlayError> {
        self.keys = KEY_SETS[chosen.action].1;
        Ok(Some(Status::Acted))
    }

    fn outcome(&self, _: usize) -> Outcome {
        outcome(&self.world().summary(), self.win_bonus)
    }
}

fn has_class(classes: &[Body], code: i8) -> bool {
    classes.iter().any(|&it| it as i8 == code)
}

/// How many cells of a window have a kind.
#[inline]
fn count(seen: &Observation, kind: usize, window: Window) -> u32 {
    let ((left, right), (top, bottom)) = (window.columns(), window.rows());
    if let Some(&(_, feature)) = TERRAIN.get(kind) {
        let rows = window.row_mask(seen.cell().1);
        return (left..=right)
            .map(|offset| (seen.rows(offset, feature) & rows).count_ones())
            .sum();
    }
    let (_, kinds, classes) = BODIES[kind - TERRAIN.len()];
    if !seen.any_body(kinds, window) {
        return 0;
    }
    let grid = seen.body_grid(Zoom::Classes);
    let cells = (top..=bottom)
        .flat_map(|y| (left..=right).map(move |x| [x, y].map(|it| (it + SIGHT) as usize)));
    cells
        .filter(|&[x, y]| has_class(classes, grid[y][x]))
        .count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_own_counts_are_those_of_the_map_that_it_shows() {
        let benchmark = Arc::new(Benchmark::default());
        let mut view = View::new(INTERFACE.vocabulary().world().unwrap().clone());
        let mut found = [0.0; TERRAIN.len() + BODIES.len()];
        for case in 0..10 {
            let episode = niwaki_play::Episode { seed: 1, case };
            let world = Some(World::new(
                &benchmark.level(episode).unwrap(),
                benchmark.rules(),
            ));
            let mut level = RawLevel {
                benchmark: benchmark.clone(),
                world,
                keys: Keys::NONE,
                win_bonus: 0.0,
                sighting: Sighting::default(),
            };
            for tick in 0..300 {
                let jump = if tick % 12 < 8 {
                    Keys::JUMP
                } else {
                    Keys::NONE
                };
                level.world.as_mut().unwrap().step(Keys::RIGHT | jump);
                view.clear();
                level.show(0, &mut view).unwrap();
                let area = [
                    [f64::from(tick % 9) / 2.0 - 3.0, f64::INFINITY],
                    [-20.0, f64::from(tick % 7) - 1.5],
                ];
                for (kind, found) in found.iter_mut().enumerate() {
                    assert_eq!(level.count(0, kind, &area), Some(view.count(kind, &area)));
                    *found += view.count(kind, &area);
                }
            }
        }
        assert!(
            found[..found.len() - 1].iter().all(|&it| it > 0.0),
            "{found:?}"
        );
    }
}
