//! The table of leaves, and the vocabulary that is built from it.

use std::sync::LazyLock;

use niwaki_bt::{LeafKind, Vocabulary};
use niwaki_platformer::{Feature, Keys, Kind, Kinds, Mode, Window};

use crate::navigation::{Pace, Target};

/// A direction along the level: [`RIGHT`] or [`LEFT`].
pub(crate) type Side = i32;
pub(crate) const RIGHT: Side = 1;
pub(crate) const LEFT: Side = -1;

/// What a leaf does.
#[derive(Clone, Copy)]
pub(crate) enum Leaf {
    Press(Keys),
    Body(Kinds, Window),
    Terrain(Feature, Window),
    Clear(Window),
    Hole(Window),
    LowPassage(Side),
    BulletAtHead,
    CanFire,
    CanJump,
    Stuck,
    Constant(bool),
    Trap(Side),
    TrapEnded,
    Gap(Side),
    GoToGap(Side),
    /// Like `Body`, with the window in the arguments.
    BodyIn(Kinds),
    TerrainIn(Feature),
    InMode(Mode),
    Carrying,
    OnGround,
    Falling,
    FasterThan,
    Pounce,
    Navigate(Errand),
}

/// What a leaf asks of the navigator.
#[derive(Clone, Copy)]
pub(crate) enum Errand {
    Request(Target),
    IsFollowing,
    IsCloseToEnd,
    StandsAt(Target),
    Follow,
    Steady,
    FollowAt(Pace),
    Wait,
    Hop,
    HopClear,
    Dodge,
    Bump,
    IsEnemyOnPath,
    IsEnemyAtLanding,
}

const fn path_to(target: Target) -> Leaf {
    Leaf::Navigate(Errand::Request(target))
}

const fn stands_at(target: Target) -> Leaf {
    Leaf::Navigate(Errand::StandsAt(target))
}

type Span = (i32, i32);

const fn body(kinds: Kinds, columns: Span, rows: Span) -> Leaf {
    Leaf::Body(kinds, Window::new(columns, rows))
}

const fn terrain(feature: Feature, columns: Span, rows: Span) -> Leaf {
    Leaf::Terrain(feature, Window::new(columns, rows))
}

const fn run(keys: Keys) -> Leaf {
    Leaf::Press(keys.with(Keys::SPEED))
}

pub(crate) const BULLETS: Kinds = Kinds::of(&[Kind::Bullet]);

/// Name, behaviour and meaning. A leaf's number is its place here.
#[rustfmt::skip]
pub(crate) static LEAVES: &[(&str, Leaf, &str)] = {
    use Feature::{Brick, Obstacle, OneWay, Question};
    use Leaf::*;
    &[
    ("EnemyAhead",              body(Kinds::ENEMIES, (1, 5), (-1, 0)),       "an enemy"),
    ("EnemyBack",               body(Kinds::ENEMIES, (-5, -1), (-1, 0)),     "an enemy"),
    ("EnemyAheadUp",            body(Kinds::ENEMIES, (0, 2), (-5, -1)),      "an enemy"),
    ("EnemyBackUp",             body(Kinds::ENEMIES, (-2, 0), (-5, -1)),     "an enemy"),
    ("EnemyAheadDown",          body(Kinds::ENEMIES, (1, 5), (1, 5)),        "an enemy"),
    ("EnemyBackDown",           body(Kinds::ENEMIES, (-5, -1), (1, 5)),      "an enemy"),
    ("JumpableEnemyAhead",      body(Kinds::STOMPABLE, (1, 2), (-1, 0)),     "an enemy that can be stomped"),
    ("JumpableEnemyBack",       body(Kinds::STOMPABLE, (-2, -1), (-1, 0)),   "an enemy that can be stomped"),
    ("NoJumpableEnemyAhead",    body(Kinds::UNSTOMPABLE, (1, 2), (-1, 0)),   "a spiky or a plant"),
    ("NoJumpableEnemyBack",     body(Kinds::UNSTOMPABLE, (-2, -1), (-1, 0)), "a spiky or a plant"),
    ("IsBulletToFeet",          body(BULLETS, (-2, 2), (0, 0)),              "a bullet"),
    ("IsBulletToHead",          BulletAtHead, "a bullet in columns -2..2, on the row of the player's head"),
    ("ObstacleAhead",           terrain(Obstacle, (1, 2), (-1, 0)),   "an obstacle"),
    ("ObstacleBack",            terrain(Obstacle, (-1, -1), (-1, 0)), "an obstacle"),
    ("ObstacleUp",              terrain(Obstacle, (0, 1), (-3, -2)),  "an obstacle"),
    ("IsJumpPlatformUpAhead",   terrain(Obstacle, (1, 3), (-3, -1)),  "an obstacle"),
    ("IsJumpPlatformUpBack",    terrain(Obstacle, (-3, -1), (-3, -1)), "an obstacle"),
    ("IsBreakableUp",           terrain(Brick, (0, 0), (-5, -1)),      "a brick"),
    ("IsBreakableUpAhead",      terrain(Brick, (1, 2), (-5, -1)),      "a brick"),
    ("IsBreakableUpBack",       terrain(Brick, (-2, -1), (-5, -1)),    "a brick"),
    ("IsPushableUp",            terrain(Question, (0, 0), (-5, -1)),   "a question block"),
    ("IsPushableUpAhead",       terrain(Question, (1, 2), (-5, -1)),   "a question block"),
    ("IsPushableUpBack",        terrain(Question, (-2, -1), (-5, -1)), "a question block"),
    ("IsClimbableUp",           terrain(OneWay, (0, 0), (-3, -1)),     "a hill top"),
    ("IsClimbableUpAhead",      terrain(OneWay, (1, 3), (-3, -1)),     "a hill top"),
    ("IsClimbableUpBack",       terrain(OneWay, (-3, -1), (-3, -1)),   "a hill top"),
    ("AvailableJumpAhead",      Clear(Window::new((2, 2), (-3, -1))),   "no obstacle"),
    ("AvailableJumpBack",       Clear(Window::new((-1, -1), (-3, -1))), "no obstacle"),
    ("HoleAhead",               Hole(Window::new((1, 2), (1, 1))),      "on the ground, and no obstacle"),
    ("HoleBack",                Hole(Window::new((-1, -1), (1, 1))),    "on the ground, and no obstacle"),
    ("ObstacleHead",            LowPassage(RIGHT), "not small, and the next column is blocked at the head but not at the feet"),
    ("ObstacleHeadBack",        LowPassage(LEFT),  "not small, and the previous column is blocked at the head but not at the feet"),
    ("CanIFire",                CanFire,           "the speed key is up, so pressing it would fire"),
    ("CanIJump",                CanJump,           "pressing jump would jump"),
    ("IsStuck",                 Stuck,             "the player has stayed in one column for 40 ticks"),
    ("Success",                 Constant(true),    "always true"),
    ("Failure",                 Constant(false),   "never true"),
    ("IsARightTrap",            Trap(RIGHT),       "on the ground, under a roof that runs right to a wall"),
    ("IsALeftTrap",             Trap(LEFT),        "on the ground, under a roof that runs left to a wall"),
    ("IsTrapRightEnded",        TrapEnded,         "on the ground, and out from under the last trap's roof"),
    ("IsTrapLeftEnded",         TrapEnded,         "on the ground, and out from under the last trap's roof"),
    ("IsGapOnRight",            Gap(RIGHT),        "within five columns to the right is an opening up to a ledge that is no trap"),
    ("IsGapOnLeft",             Gap(LEFT),         "within five columns to the left is an opening up to a ledge that is no trap"),
    ("GoGapOnRight",            GoToGap(RIGHT),    "walks to the opening of IsGapOnRight and stops under it; fails if it cannot"),
    ("GoGapOnLeft",             GoToGap(LEFT),     "walks to the opening of IsGapOnLeft and stops under it; fails if it cannot"),
    ("NOP",                     Press(Keys::NONE),  "holds no key"),
    ("Down",                    Press(Keys::DOWN),  "holds down"),
    ("Fire",                    Press(Keys::SPEED), "holds speed, which fires if it was up"),
    ("Speed",                   Press(Keys::SPEED), "holds speed"),
    ("VerticalJump",            Press(Keys::JUMP),  "holds jump"),
    ("WalkRight",               Press(Keys::RIGHT), "holds right"),
    ("WalkLeft",                Press(Keys::LEFT),  "holds left"),
    ("RunRight",                run(Keys::RIGHT),   "holds right and speed"),
    ("RunLeft",                 run(Keys::LEFT),    "holds left and speed"),
    ("JumpRight",               Press(Keys::RIGHT.with(Keys::JUMP)), "holds right and jump"),
    ("JumpLeft",                Press(Keys::LEFT.with(Keys::JUMP)),  "holds left and jump"),
    ("JumpRightRun",            run(Keys::RIGHT.with(Keys::JUMP)),   "holds right, jump and speed"),
    ("JumpLeftRun",             run(Keys::LEFT.with(Keys::JUMP)),    "holds left, jump and speed"),
    ("CrouchRunRight",          run(Keys::RIGHT.with(Keys::DOWN)),   "holds right, down and speed"),
    ("CrouchRunLeft",           run(Keys::LEFT.with(Keys::DOWN)),    "holds left, down and speed"),
    ("GetPathToRightMost",      path_to(Target::RightMost), "finds a path to the rightmost known place that can be reached"),
    ("GetPathToLeftMost",       path_to(Target::LeftMost),  "finds a path to the leftmost place in sight that can be reached"),
    ("GetPathToTop",            path_to(Target::Top),       "finds a path to the highest place in sight that can be reached"),
    ("GetPathToGround",         path_to(Target::Ground),    "finds a path to the lowest place in sight that can be reached"),
    ("GetPathToClosestBrick",   path_to(Target::Brick),     "finds a path to the nearest place in sight under a brick"),
    ("GetPathToClosestQuestion", path_to(Target::Question), "finds a path to the nearest place in sight under a question block"),
    ("GetPathToClosestItem",    path_to(Target::Item),      "finds a path to the nearest coin or power-up in sight"),
    ("GetPathToClosestPotCannon", path_to(Target::PotCannon), "finds a path to the nearest top of a pipe or cannon in sight"),
    ("IsFollowingPath",         Navigate(Errand::IsFollowing),  "a path is set, and neither finished nor lost"),
    ("IsRightMostCloseToEnd",   Navigate(Errand::IsCloseToEnd), "the path is a rightmost one, and its last three nodes are reached"),
    ("UnderBrick",              stands_at(Target::Brick),     "standing under a brick that a jump reaches"),
    ("UnderQuestion",           stands_at(Target::Question),  "standing under a question block that a jump reaches"),
    ("OverCannonPot",           stands_at(Target::PotCannon), "standing on a pipe or a cannon"),
    ("FollowCurrentPath",       Navigate(Errand::Follow), "one tick along the path, which is dropped when finished or lost"),
    ("NoPathAction",            Navigate(Errand::Steady), "one tick of steering to a safe landing; fails on the ground"),
    ("EnemyIn",                 BodyIn(Kinds::ENEMIES),     "an enemy in this window, whose columns count the way the player is heading; a held shell is none"),
    ("JumpableEnemyIn",         BodyIn(Kinds::STOMPABLE),   "like EnemyIn, for an enemy that can be stomped"),
    ("NoJumpableEnemyIn",       BodyIn(Kinds::UNSTOMPABLE), "like EnemyIn, for a spiky or a plant"),
    ("BulletIn",                BodyIn(BULLETS),            "like EnemyIn, for a bullet"),
    ("PowerUpIn",               BodyIn(Kinds::ITEMS),       "like EnemyIn, for a mushroom or a flower"),
    ("WallIn",                  TerrainIn(Feature::Solid),  "like EnemyIn, for a solid tile"),
    ("IsSmall",                 InMode(Mode::Small), "the next hurt is fatal"),
    ("HasFire",                 InMode(Mode::Fire),  "the player is in fire mode"),
    ("IsCarrying",              Carrying,            "the player holds a shell"),
    ("IsOnGround",              OnGround,            "the player stands on something"),
    ("IsFalling",               Falling,             "in the air, and on the way down"),
    ("IsFasterThan",            FasterThan,          "the player last moved more than this many pixels sideways"),
    ("EnemyOnPath",             Navigate(Errand::IsEnemyOnPath),    "an enemy is on one of the next so many nodes of the path"),
    ("EnemyAtLanding",          Navigate(Errand::IsEnemyAtLanding), "an enemy is where the present or next leap comes down"),
    ("GetPathAlongCoins",       path_to(Target::AlongCoins),    "like GetPathToRightMost, by a way that takes in coins"),
    ("GetPathToPowerUp",        path_to(Target::PowerUp),       "finds a path to the nearest mushroom or flower in sight"),
    ("GetPathToQuestionAhead",  path_to(Target::QuestionAhead), "finds a path to under a question block, on this row and up to four columns right"),
    ("FollowFiring",            Navigate(Errand::FollowAt(Pace::Firing)), "like FollowCurrentPath, but fires between leaps"),
    ("FollowSlowly",            Navigate(Errand::FollowAt(Pace::Slow)),   "like FollowFiring, and slower than the fireballs"),
    ("Wait",                    Navigate(Errand::Wait), "one tick of braking, or of firing from a standstill; fails in the air"),
    ("Hop",                     Navigate(Errand::Hop),  "starts a jump, held so many ticks, that FollowCurrentPath lands further along the path; fails if none does"),
    ("BumpQuestion",            Navigate(Errand::Bump), "stops and jumps at the question block overhead; fails if there is none"),
    ("Pounce",                  Pounce,                 "one tick of steering in mid-air for an enemy just below; fails if there is none"),
    ("HopClear",                Navigate(Errand::HopClear), "like Hop, with the lowest jump that comes down where no enemy is now"),
    ("Dodge",                   Navigate(Errand::Dodge),    "if an enemy is where the flight comes down, steers for a free place that is no lower; else fails"),
    ]
};

/// Other spellings that the papers use.
const ALIASES: &[(&str, &str)] = &[
    ("IsGapAhead", "IsGapOnRight"),
    ("IsGapBack", "IsGapOnLeft"),
    ("GetPathToClosestRightMost", "GetPathToRightMost"),
    ("GetPathToClosestLeftMost", "GetPathToLeftMost"),
];

impl Leaf {
    #[inline]
    pub(crate) fn kind(self) -> LeafKind {
        match self {
            Leaf::Press(_)
            | Leaf::GoToGap(_)
            | Leaf::Pounce
            | Leaf::Navigate(
                Errand::Follow
                | Errand::Steady
                | Errand::FollowAt(_)
                | Errand::Wait
                | Errand::Hop
                | Errand::HopClear
                | Errand::Dodge
                | Errand::Bump,
            ) => LeafKind::Action,
            Leaf::Navigate(Errand::Request(_)) => LeafKind::Request,
            _ => LeafKind::Condition,
        }
    }

    fn parameters(self) -> &'static [&'static str] {
        match self {
            Leaf::BodyIn(_) | Leaf::TerrainIn(_) => {
                &["first_column", "last_column", "top_row", "bottom_row"]
            }
            Leaf::FasterThan => &["pixels"],
            Leaf::Navigate(Errand::IsEnemyOnPath) => &["nodes"],
            Leaf::Navigate(Errand::Hop) => &["ticks"],
            _ => &[],
        }
    }

    /// The cells that it reads, if they are a fixed rectangle.
    pub(crate) fn window(self) -> Option<Window> {
        match self {
            Leaf::Body(_, window) | Leaf::Terrain(_, window) => Some(window),
            Leaf::Clear(window) | Leaf::Hole(window) => Some(window),
            _ => None,
        }
    }
}

fn describe(noun: &str, (first, last): Span) -> String {
    if first == last {
        format!("{noun} {first}")
    } else {
        format!("{noun}s {first}..{last}")
    }
}

/// Every leaf and sub-tree that plays the platformer.
pub fn vocabulary() -> &'static Vocabulary {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
        let mut builder = Vocabulary::builder();
        for &(name, leaf, meaning) in LEAVES {
            let meaning = leaf.window().map_or(meaning.to_owned(), |window| {
                let columns = describe("column", window.columns());
                format!("{meaning} in {columns}, {}", describe("row", window.rows()))
            });
            builder = builder.leaf_with(name, leaf.kind(), leaf.parameters(), meaning);
        }
        for &(spelling, name) in ALIASES {
            builder = builder.alias(spelling, name);
        }
        (builder.subtrees(include_str!("../assets/common.bt")))
            .subtrees(include_str!("../assets/reactive.bt"))
            .subtrees(include_str!("../assets/planning.bt"))
            .subtrees(include_str!("../assets/champion.bt"))
            .build()
            .expect("the built-in sub-trees are well formed")
    });
    &VOCABULARY
}
