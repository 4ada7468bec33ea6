//! The kinds, measures and actions of `raw`.

use std::sync::{Arc, LazyLock};

use niwaki_platformer::{Feature, Keys, Kinds, Observation};
use niwaki_play::{Action, Interface, Kind, Measure, WorldBuilder};

/// The kinds of the terrain grid. Those of `BODIES` follow.
pub(super) const TERRAIN: [(&str, Feature); 7] = [
    ("Solid", Feature::Solid),
    ("OneWay", Feature::OneWay),
    ("Brick", Feature::Brick),
    ("Question", Feature::Question),
    ("Coin", Feature::Coin),
    ("Pipe", Feature::PipeOrCannon),
    ("Obstacle", Feature::Obstacle),
];

/// The kinds of the body grid.
pub(super) const BODIES: [(&str, Kinds); 4] = [
    ("Enemy", Kinds::ENEMIES),
    ("Stompable", Kinds::STOMPABLE),
    ("Unstompable", Kinds::UNSTOMPABLE),
    ("Item", Kinds::ITEMS),
];

type Flag = (&'static str, &'static str, fn(&Observation) -> bool);

/// The measure `Mode` follows these.
pub(super) const FLAGS: [Flag; 4] = [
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

pub(crate) static INTERFACE: LazyLock<Arc<Interface>> = LazyLock::new(|| {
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

/// The keys that the action with this number holds.
#[inline]
pub(crate) fn keys_of(action: usize) -> Keys {
    KEY_SETS[action].1
}
