//! The table of leaves: a row gives a leaf's name, its code and its meaning.

use std::sync::LazyLock;

use niwaki_bt::{Call, LeafKind, Span, Status, Vocabulary};
use niwaki_platformer::{Feature, Keys, Kind, Kinds, Mode, Observation, Window};

use super::inspection::InspectedArea;
use super::leaf::{Behaviour, Leaf, Step};
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::Target;
use crate::navigation::prediction::Reward;
use crate::senses::{Blackboard, LEFT, RIGHT, Side, find_gap, threats};

const BULLETS: Kinds = Kinds::of(&[Kind::Bullet]);
const WINDOW: &[(&str, Span)] = &[
    ("first_column", Span::whole(-5, 7)),
    ("last_column", Span::whole(-3, 9)),
    ("top_row", Span::whole(-7, 4)),
    ("bottom_row", Span::whole(-4, 7)),
];

const PRICE: &[(&str, Span)] = &[("price", Span::whole(0, 10))];

/// All the leaves. A leaf's index in the vocabulary is its index here.
#[rustfmt::skip]
pub(crate) static LEAVES: &[Leaf] = {
    use Behaviour::*;
    use super::original::OriginalLeaf::*;
    use Feature::{Brick, Obstacle, OneWay, Question};
    &[
    leaf("EnemyAhead",               body(Kinds::ENEMIES, (1, 5), (-1, 0)),       "an enemy"),
    leaf("EnemyBack",                body(Kinds::ENEMIES, (-5, -1), (-1, 0)),     "an enemy"),
    leaf("EnemyAheadUp",             body(Kinds::ENEMIES, (0, 2), (-5, -1)),      "an enemy"),
    leaf("EnemyBackUp",              body(Kinds::ENEMIES, (-2, 0), (-5, -1)),     "an enemy"),
    leaf("EnemyAheadDown",           body(Kinds::ENEMIES, (1, 5), (1, 5)),        "an enemy"),
    leaf("EnemyBackDown",            body(Kinds::ENEMIES, (-5, -1), (1, 5)),      "an enemy"),
    leaf("JumpableEnemyAhead",       body(Kinds::STOMPABLE, (1, 2), (-1, 0)),     "an enemy that can be stomped"),
    leaf("JumpableEnemyBack",        body(Kinds::STOMPABLE, (-2, -1), (-1, 0)),   "an enemy that can be stomped"),
    leaf("NoJumpableEnemyAhead",     body(Kinds::UNSTOMPABLE, (1, 2), (-1, 0)),   "a spiky or a plant"),
    leaf("NoJumpableEnemyBack",      body(Kinds::UNSTOMPABLE, (-2, -1), (-1, 0)), "a spiky or a plant"),
    leaf("IsBulletToFeet",           body(BULLETS, (-2, 2), (0, 0)),              "a bullet"),
    leaf("IsBulletToHead",           Condition(|_, seen, _| is_bullet_at_head(seen)),
         "a bullet in columns -2..2, on the row of the player's head").within((-2, 2), (-1, 0)),
    leaf("ObstacleAhead",            terrain(Obstacle, (1, 2), (-1, 0)),   "an obstacle"),
    leaf("ObstacleBack",             terrain(Obstacle, (-1, -1), (-1, 0)), "an obstacle"),
    leaf("ObstacleUp",               terrain(Obstacle, (0, 1), (-3, -2)),  "an obstacle"),
    leaf("IsJumpPlatformUpAhead",    terrain(Obstacle, (1, 3), (-3, -1)),  "an obstacle"),
    leaf("IsJumpPlatformUpBack",     terrain(Obstacle, (-3, -1), (-3, -1)), "an obstacle"),
    leaf("IsBreakableUp",            terrain(Brick, (0, 0), (-5, -1)),      "a brick"),
    leaf("IsBreakableUpAhead",       terrain(Brick, (1, 2), (-5, -1)),      "a brick"),
    leaf("IsBreakableUpBack",        terrain(Brick, (-2, -1), (-5, -1)),    "a brick"),
    leaf("IsPushableUp",             terrain(Question, (0, 0), (-5, -1)),   "a question block"),
    leaf("IsPushableUpAhead",        terrain(Question, (1, 2), (-5, -1)),   "a question block"),
    leaf("IsPushableUpBack",         terrain(Question, (-2, -1), (-5, -1)), "a question block"),
    leaf("IsClimbableUp",            terrain(OneWay, (0, 0), (-3, -1)),     "a hill top"),
    leaf("IsClimbableUpAhead",       terrain(OneWay, (1, 3), (-3, -1)),     "a hill top"),
    leaf("IsClimbableUpBack",        terrain(OneWay, (-3, -1), (-3, -1)),   "a hill top"),
    leaf("AvailableJumpAhead",       Clear(Window::new((2, 2), (-3, -1))),   "no obstacle"),
    leaf("AvailableJumpBack",        Clear(Window::new((-1, -1), (-3, -1))), "no obstacle"),
    leaf("HoleAhead",                Hole(Window::new((1, 2), (1, 1))),      "on the ground, and no obstacle"),
    leaf("HoleBack",                 Hole(Window::new((-1, -1), (1, 1))),    "on the ground, and no obstacle"),
    leaf("ObstacleHead",             Condition(|_, seen, _| is_low_passage(seen, RIGHT)),
         "not small, and the next column is blocked at the head but not at the feet").within((1, 1), (-1, 0)),
    leaf("ObstacleHeadBack",         Condition(|_, seen, _| is_low_passage(seen, LEFT)),
         "not small, and the previous column is blocked at the head but not at the feet").within((-1, -1), (-1, 0)),
    leaf("CanIFire",                 Condition(|_, seen, _| seen.can_shoot()),
         "the speed key is up, so pressing it would fire").cheap(),
    leaf("CanIJump",                 Condition(|_, seen, _| seen.may_jump()),
         "pressing jump would jump").cheap(),
    leaf("IsStuck",                  Condition(|board, _, _| board.stuck.is_stuck()),
         "the player has stayed in one column for 40 ticks").cheap(),
    leaf("Success",                  Condition(|_, _, _| true),
         "always true"),
    leaf("Failure",                  Condition(|_, _, _| false),
         "never true"),
    leaf("IsARightTrap",             Trap(RIGHT),       "on the ground, under a roof that runs right to a wall").within((0, 11), (-11, 0)),
    leaf("IsALeftTrap",              Trap(LEFT),        "on the ground, under a roof that runs left to a wall").within((-11, 0), (-11, 0)),
    leaf("IsTrapRightEnded",         Condition(|board, seen, _| board.traps.has_ended(seen)),
         "on the ground, and out from under the last trap's roof").within((0, 0), (-11, -1)),
    leaf("IsTrapLeftEnded",          Condition(|board, seen, _| board.traps.has_ended(seen)),
         "on the ground, and out from under the last trap's roof").within((0, 0), (-11, -1)),
    leaf("IsGapOnRight",             Condition(|_, seen, _| find_gap(seen, RIGHT).is_some()),
         "within five columns to the right is an opening up to a ledge that is no trap").within((0, 6), (-5, 0)),
    leaf("IsGapOnLeft",              Condition(|_, seen, _| find_gap(seen, LEFT).is_some()),
         "within five columns to the left is an opening up to a ledge that is no trap").within((-6, 0), (-5, 0)),
    leaf("GoGapOnRight",             GoGap(RIGHT),
         "walks to the opening of IsGapOnRight and stops under it; fails if it cannot"),
    leaf("GoGapOnLeft",              GoGap(LEFT),
         "walks to the opening of IsGapOnLeft and stops under it; fails if it cannot"),
    leaf("NOP",                      Press(Keys::NONE),  "holds no key"),
    leaf("Down",                     Press(Keys::DOWN),  "holds down"),
    leaf("Fire",                     Press(Keys::SPEED), "holds speed, which fires if it was up"),
    leaf("Speed",                    Press(Keys::SPEED), "holds speed"),
    leaf("VerticalJump",             Press(Keys::JUMP),  "holds jump"),
    leaf("WalkRight",                Press(Keys::RIGHT), "holds right"),
    leaf("WalkLeft",                 Press(Keys::LEFT),  "holds left"),
    leaf("RunRight",                 run(Keys::RIGHT),   "holds right and speed"),
    leaf("RunLeft",                  run(Keys::LEFT),    "holds left and speed"),
    leaf("JumpRight",                Press(Keys::RIGHT.with(Keys::JUMP)), "holds right and jump"),
    leaf("JumpLeft",                 Press(Keys::LEFT.with(Keys::JUMP)),  "holds left and jump"),
    leaf("JumpRightRun",             run(Keys::RIGHT.with(Keys::JUMP)),   "holds right, jump and speed"),
    leaf("JumpLeftRun",              run(Keys::LEFT.with(Keys::JUMP)),    "holds left, jump and speed"),
    leaf("CrouchRunRight",           run(Keys::RIGHT.with(Keys::DOWN)),   "holds right, down and speed"),
    leaf("CrouchRunLeft",            run(Keys::LEFT.with(Keys::DOWN)),    "holds left, down and speed"),
    leaf("GetPathToRightMost",       PathTo(Target::RightMost), "finds a path to the rightmost known place that can be reached"),
    leaf("GetPathToLeftMost",        PathTo(Target::LeftMost),  "finds a path to the leftmost place in sight that can be reached"),
    leaf("GetPathToTop",             PathTo(Target::Top),       "finds a path to the highest place in sight that can be reached"),
    leaf("GetPathToGround",          PathTo(Target::Ground),    "finds a path to the lowest place in sight that can be reached"),
    leaf("GetPathToClosestBrick",    PathTo(Target::Brick),     "finds a path to the nearest place in sight under a brick"),
    leaf("GetPathToClosestQuestion", PathTo(Target::Question), "finds a path to the nearest place in sight under a question block"),
    leaf("GetPathToClosestItem",     PathTo(Target::Item),      "finds a path to the nearest coin or power-up in sight"),
    leaf("GetPathToClosestPotCannon", PathTo(Target::PotCannon), "finds a path to the nearest top of a pipe or cannon in sight"),
    leaf("IsFollowingPath",          PathCondition(|nav, _, _| nav.is_following()),
         "a path is set, and neither finished nor lost").cheap().inspecting(InspectedArea::Path),
    leaf("IsRightMostCloseToEnd",    PathCondition(|nav, _, _| nav.is_close_to_end()),
         "the path is a rightmost one, and its last three nodes are reached").cheap().inspecting(InspectedArea::Path),
    leaf("UnderBrick",               PathCondition(|nav, seen, _| nav.stands_at(Target::Brick, seen)),
         "standing under a brick that a jump reaches").within((0, 0), (-4, -1)),
    leaf("UnderQuestion",            PathCondition(|nav, seen, _| nav.stands_at(Target::Question, seen)),
         "standing under a question block that a jump reaches").within((0, 0), (-4, -1)),
    leaf("OverCannonPot",            PathCondition(|nav, seen, _| nav.stands_at(Target::PotCannon, seen)),
         "standing on a pipe or a cannon").within((0, 0), (1, 1)),
    leaf("FollowCurrentPath",        PathAction(|nav, finder, seen, _| act(nav.follow(finder, seen))),
         "one tick along the path, which is dropped when finished or lost"),
    leaf("NoPathAction",             PathAction(|nav, _, _, _| act(nav.steer_to_landing())),
         "one tick of steering to a safe landing; fails on the ground"),
    leaf("EnemyIn",                  Condition(|board, seen, call| is_body_in(Kinds::ENEMIES, board, seen, call)),
         "an enemy in this window, whose columns count the way the player is heading; a held shell is none").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("JumpableEnemyIn",          Condition(|board, seen, call| is_body_in(Kinds::STOMPABLE, board, seen, call)),
         "like EnemyIn, for an enemy that can be stomped").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("NoJumpableEnemyIn",        Condition(|board, seen, call| is_body_in(Kinds::UNSTOMPABLE, board, seen, call)),
         "like EnemyIn, for a spiky or a plant").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("BulletIn",                 Condition(|board, seen, call| is_body_in(BULLETS, board, seen, call)),
         "like EnemyIn, for a bullet").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("PowerUpIn",                Condition(|board, seen, call| is_body_in(Kinds::ITEMS, board, seen, call)),
         "like EnemyIn, for a mushroom or a flower").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("WallIn",                   Condition(|board, seen, call| seen.any_terrain(Feature::Solid, board.movement.window(call.args()))),
         "like EnemyIn, for a solid tile").with(WINDOW).inspecting(InspectedArea::ArgumentWindow),
    leaf("IsSmall",                  Condition(|_, seen, _| seen.mode() == Mode::Small),
         "the next hurt is fatal"),
    leaf("HasFire",                  Condition(|_, seen, _| seen.mode() == Mode::Fire),
         "the player is in fire mode"),
    leaf("IsCarrying",               Condition(|_, seen, _| seen.carrying()),
         "the player holds a shell"),
    leaf("IsOnGround",               Condition(|_, seen, _| seen.on_ground()),
         "the player stands on something"),
    leaf("IsFalling",                Condition(|board, seen, _| !seen.on_ground() && board.movement.velocity.1 > 0.0),
         "in the air, and on the way down"),
    leaf("IsFasterThan",             Condition(|board, _, call| f64::from(board.movement.velocity.0.abs()) > call.args()[0]),
         "the player last moved more than this many pixels sideways").with(&[("pixels", Span::whole(0, 10))]).inspecting(InspectedArea::Speed),
    leaf("EnemyOnPath",              PathCondition(|nav, seen, call| nav.is_enemy_on_path(call.args()[0] as usize, seen)),
         "an enemy is on one of the next so many nodes of the path").with(&[("nodes", Span::whole(1, 12))]).inspecting(InspectedArea::Path),
    leaf("EnemyAtLanding",           PathCondition(|nav, seen, _| nav.is_enemy_at_landing(seen)),
         "an enemy is where the present or next leap comes down").inspecting(InspectedArea::Landing),
    leaf("GetPathAlongCoins",        PathTo(Target::AlongCoins),    "like GetPathToRightMost, by a way that takes in coins"),
    leaf("GetPathToPowerUp",         PathTo(Target::PowerUp),       "finds a path to the nearest mushroom or flower in sight"),
    leaf("GetPathToQuestionAhead",   PathTo(Target::QuestionAhead), "finds a path to under a question block, on this row and up to four columns right"),
    leaf("FollowFiring",             PathAction(|nav, finder, seen, _| act(nav.follow_firing(finder, false, seen))),
         "like FollowCurrentPath, but fires between leaps"),
    leaf("FollowSlowly",             PathAction(|nav, finder, seen, _| act(nav.follow_firing(finder, true, seen))),
         "like FollowFiring, and slower than the fireballs"),
    leaf("Wait",                     PathAction(|nav, _, seen, _| act(nav.wait(seen))),
         "one tick of braking, or of firing from a standstill; fails in the air"),
    leaf("Hop",                      PathAction(|nav, finder, seen, call| act(nav.hop(finder, (call.args()[0] as u8).max(1), seen))),
         "starts a jump, held so many ticks, that FollowCurrentPath lands further along the path; fails if none does").with(&[("ticks", Span::whole(1, 8))]),
    leaf("BumpQuestion",             PathAction(|nav, _, seen, call| bump(nav, seen, call.resumed())),
         "stops and jumps at the question block overhead; fails if there is none"),
    leaf("Pounce",                   Action(|board, seen, _| act(board.movement.pounce(seen))),
         "one tick of steering in mid-air for an enemy just below; fails if there is none"),
    leaf("HopClear",                 PathAction(|nav, finder, seen, _| act(nav.hop_clear(finder, seen))),
         "like Hop, with the lowest jump that comes down where no enemy is now"),
    leaf("Dodge",                    PathAction(|nav, _, seen, _| act(nav.dodge(seen))),
         "if an enemy is where the flight comes down, steers for a free place that is no lower; else fails"),
    leaf("WillBeHit",                PredictiveQuery(LeafKind::Condition, |it, args| it.will_be_hit(args[0] as usize)),
         "the keys that Go would press lead into a foreseen enemy within so many ticks").with(&[("ticks", Span::whole(1, 32))]).inspecting(InspectedArea::Tracks),
    leaf("TimeToReach",              PredictiveCondition(|it, nav, seen, args| it.has_time(nav, args[0], args[1], seen)),
         "the clock would last to that column, at so many ticks for ten columns").with(&[("column", Span::whole(50, 500)), ("pace", Span::whole(10, 60))]).inspecting(InspectedArea::Clock),
    leaf("IsSafe",                   PredictiveCondition(|it, _, _, _| it.is_safe()),
         "the player has just been hurt, and nothing can hurt it again yet"),
    leaf("IsBlocked",                PredictiveCondition(|it, _, _, _| it.is_blocked()),
         "KeepRight has come to where the graph leads no further").inspecting(InspectedArea::Wall),
    leaf("HighGroundAhead",          PredictiveCondition(|_, nav, seen, _| nav.is_high_ground_ahead(seen.cell())),
         "ground in sight ahead is too high for one jump").within((0, 11), (-11, -4)),
    leaf("SmallWouldPass",           PredictiveQuery(LeafKind::Condition, |it, _| it.would_small_pass()),
         "SeekWayOn has failed where a small player would find a way, and no brick is being broken").inspecting(InspectedArea::Wall),
    leaf("KeepRight",                PredictiveQuery(LeafKind::Request, |it, _| { it.keep_right(); true }),
         "keeps a path to the rightmost known place; stuck at a wall, it leads to bricks to break"),
    leaf("SeekWayOn",                PredictiveQuery(LeafKind::Request, |it, _| it.seek_way_past_wall()),
         "if blocked, searches the player's movement for a long leap, wall jumps or a duck, and takes that path"),
    leaf("SeekCoins",                PredictiveQuery(LeafKind::Request, |it, args| it.seek_coins(args[0] as u32, args[1] as u32)),
         "keeps a path along a row of coins within that cost, which pays `price` points for each unit of detour").with(&[("cost", Span::whole(4, 60)), ("price", Span::whole(1, 12))]),
    leaf("SeekPowerUp",              PredictiveQuery(LeafKind::Request, |it, args| it.seek_power_up(args[0] as u32)),
         "keeps a path to a mushroom or flower within that cost").with(&[("cost", Span::whole(4, 80))]),
    leaf("SeekEnemy",                PredictiveQuery(LeafKind::Request, |it, args| it.seek_enemy(args[0] as u32)),
         "keeps a path to an enemy within that cost, or to where one was born").with(&[("cost", Span::whole(10, 400))]),
    leaf("Go",                       PredictiveAction(|it, _| it.go()),
         "one tick of the move under way, along the path, or else to a safe stop"),
    leaf("Evade",                    PredictiveAction(|it, _| it.evade()),
         "starts the move that keeps clear of foreseen enemies and loses the least ground"),
    leaf("GetHurt",                  PredictiveAction(|it, _| it.get_hurt()),
         "starts a move into an enemy nearby; fails if the player is small"),
    leaf("Shoot",                    PredictiveAction(|it, args| it.shoot(args[0] as usize)),
         "fires in stride if the fireball would burn an enemy within so many ticks").with(&[("ticks", Span::whole(1, 16))]),
    leaf("Stomp",                    PredictiveAction(|it, args| it.jump_for(Reward::Enemy, args[0] as f32)),
         "starts a jump onto an enemy nearby, if that pays `price` points for each tick lost").with(PRICE),
    leaf("Bump",                     PredictiveAction(|it, args| it.jump_for(Reward::Question, args[0] as f32)),
         "like Stomp, at a question block overhead").with(PRICE),
    leaf("Smash",                    PredictiveAction(|it, args| it.jump_for(Reward::Brick, args[0] as f32)),
         "like Stomp, at a brick overhead, which may break").with(PRICE),
    leaf("Catch",                    PredictiveAction(|it, args| it.jump_for(Reward::Collectible, args[0] as f32)),
         "like Stomp, for coins or a power-up in the air").with(PRICE),
    leaf("OriginalAvailableJumpAhead", terrain(Obstacle, (2, 2), (-3, -1)),    "an obstacle"),
    leaf("OriginalAvailableJumpBack",  terrain(Obstacle, (-1, -1), (-3, -1)),  "an obstacle"),
    leaf("OriginalIsPushableUpBack",   terrain(Question, (-11, -1), (-5, -1)), "a question block"),
    leaf("OriginalIsARightTrap",     Original(IsTrap(RIGHT)), "when last on the ground, under a roof with a wall within nine columns to the right").within((0, 9), (-10, 0)),
    leaf("OriginalIsALeftTrap",      Original(IsTrap(LEFT)),  "on the ground, under a roof with a wall within nine columns to the left only").within((-9, 0), (-10, 0)),
    leaf("OriginalIsTrapRightEnded", Original(HasTrapEnded(RIGHT)),
         "on the ground, with nothing overhead at the height of the last right trap's roof; if not, bans the gaps since that trap").within((0, 0), (-10, 0)),
    leaf("OriginalIsTrapLeftEnded",  Original(HasTrapEnded(LEFT)), "like OriginalIsTrapRightEnded, for the last left trap").within((0, 0), (-10, 0)),
    leaf("OriginalIsGapOnRight",     Original(IsGap(RIGHT)), "to the right is a column that is not banned, and a ledge begins right of it").within((1, 5), (-5, 0)),
    leaf("OriginalIsGapOnLeft",      Original(IsGap(LEFT)),  "to the left is a column that is not banned, and a ledge begins right of it").within((-6, 0), (-5, 0)),
    leaf("OriginalGoGapOnRight",     Original(GoToGap(RIGHT)), "walks to such a column on the right, banned or not, and waits there; a failure takes a tick"),
    leaf("OriginalGoGapOnLeft",      Original(GoToGap(LEFT)),  "like OriginalGoGapOnRight, to the left"),
    ]
};

/// Other spellings that the papers use.
const ALIASES: &[(&str, &str)] = &[
    ("IsGapAhead", "IsGapOnRight"),
    ("IsGapBack", "IsGapOnLeft"),
    ("GetPathToClosestRightMost", "GetPathToRightMost"),
    ("GetPathToClosestLeftMost", "GetPathToLeftMost"),
];

fn describe(noun: &str, (first, last): (i32, i32)) -> String {
    if first == last {
        format!("{noun} {first}")
    } else {
        format!("{noun}s {first}..{last}")
    }
}

/// The same vocabulary, but it reads `IsARightTrap` as `OriginalIsARightTrap`, and so on. Trees are printed with the longer
/// names, so they keep their meaning with every controller.
pub(crate) fn original_vocabulary() -> &'static Vocabulary {
    static ORIGINAL: LazyLock<Vocabulary> = LazyLock::new(|| {
        let all = vocabulary();
        let names = LEAVES
            .iter()
            .map(|it| it.name)
            .chain(all.subtrees().iter().map(|it| it.name()));
        let spellings = names.map(|it| (it, it)).chain(ALIASES.iter().copied());
        spellings.fold(all.clone(), |read, (spelling, name)| {
            read.reading_name_as(spelling, &format!("Original{name}"))
        })
    });
    &ORIGINAL
}

/// Every leaf and sub-tree that plays the platformer.
pub fn vocabulary() -> &'static Vocabulary {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
        let mut builder = Vocabulary::builder();
        for leaf in LEAVES {
            let (behaviour, meaning) = (leaf.behaviour, leaf.meaning);
            let meaning = behaviour.window().map_or(meaning.to_owned(), |window| {
                let columns = describe("column", window.columns());
                format!("{meaning} in {columns}, {}", describe("row", window.rows()))
            });
            let (names, spans): (Vec<_>, Vec<_>) = leaf.parameters.iter().copied().unzip();
            builder = builder.leaf_with(leaf.name, behaviour.kind(), &names, meaning);
            builder = builder.spans(leaf.name, &spans);
            if matches!(behaviour, Behaviour::Press(_)) {
                builder = builder.one_step();
            } else if behaviour.kind() == LeafKind::Action {
                builder = builder.fallible(leaf.name);
            }
        }
        for &(spelling, name) in ALIASES {
            builder = builder.alias(spelling, name);
        }
        (builder.subtrees(include_str!("../../assets/common.bt")))
            .subtrees(include_str!("../../assets/reactive.bt"))
            .subtrees(include_str!("../../assets/planning.bt"))
            .subtrees(include_str!("../../assets/champion.bt"))
            .subtrees(include_str!("../../assets/original.bt"))
            .build()
            .expect("the built-in sub-trees are well formed")
    });
    &VOCABULARY
}

/// Whether the leaf with this number is a condition that changes nothing.
pub fn only_looks(leaf: usize) -> bool {
    LEAVES
        .get(leaf)
        .is_some_and(|leaf| leaf.behaviour.only_looks())
}

const fn leaf(name: &'static str, behaviour: Behaviour, meaning: &'static str) -> Leaf {
    Leaf {
        name,
        parameters: &[],
        behaviour,
        inspected: InspectedArea::Player,
        meaning,
        is_cheap: false,
    }
}

impl Leaf {
    const fn with(self, parameters: &'static [(&'static str, Span)]) -> Leaf {
        Leaf { parameters, ..self }
    }

    const fn cheap(self) -> Leaf {
        Leaf {
            is_cheap: true,
            ..self
        }
    }

    const fn inspecting(self, inspected: InspectedArea) -> Leaf {
        Leaf { inspected, ..self }
    }

    /// It reads these cells, or some of them.
    const fn within(self, columns: Ends, rows: Ends) -> Leaf {
        self.inspecting(InspectedArea::Cells(Window::new(columns, rows)))
    }
}

type Ends = (i32, i32);

const fn body(kinds: Kinds, columns: Ends, rows: Ends) -> Behaviour {
    Behaviour::Body(kinds, Window::new(columns, rows))
}

const fn terrain(feature: Feature, columns: Ends, rows: Ends) -> Behaviour {
    Behaviour::Terrain(feature, Window::new(columns, rows))
}

const fn run(keys: Keys) -> Behaviour {
    Behaviour::Press(keys.with(Keys::SPEED))
}

/// Acts if there are `chosen` keys, and fails if not.
pub(crate) fn act(chosen: Option<Keys>) -> Step {
    chosen.map_or((Status::Failure, Keys::NONE), |keys| (Status::Acted, keys))
}

fn is_bullet_at_head(seen: &Observation<'_>) -> bool {
    let head = -i32::from(seen.mode() != Mode::Small);
    seen.any_body(BULLETS, Window::new((-2, 2), (head, head)))
}

#[inline(always)]
fn is_low_passage(seen: &Observation<'_>, side: Side) -> bool {
    let beside = |row| seen.any_terrain(Feature::Obstacle, Window::new((side, side), (row, row)));
    seen.mode() != Mode::Small && beside(-1) && !beside(0)
}

#[inline(always)]
fn is_body_in(kinds: Kinds, board: &Blackboard, seen: &Observation<'_>, call: &Call<'_>) -> bool {
    seen.any_body(threats(kinds, seen), board.movement.window(call.args()))
}

/// Runs until the jump is over, and fails if it cannot start.
fn bump(nav: &mut Navigator, seen: &Observation<'_>, resumed: bool) -> Step {
    match nav.bump(resumed, seen) {
        Some(keys) => (Status::Running, keys),
        None => (resumed.into(), Keys::NONE),
    }
}
