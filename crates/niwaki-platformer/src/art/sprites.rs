//! Which sprite stands for what.

use super::scene::{Figure, Picture, Scene, TILE};
use super::sheet::Sprite;
use crate::{Kind, Level, Mode, Outcome, Rules, Spawn, Tile, World};

/// The most columns that the screen touches.
const COLUMNS: i32 = 21;
/// How many places along a level are tried for a ceiling.
const PROBES: i32 = 16;

/// Draws the screen of a world as it is now.
pub fn draw(world: &World) -> Picture {
    scene(world).picture()
}

/// Draws a whole level before it is played, with its enemies where they are born.
pub fn draw_level(level: &Level) -> Picture {
    let mut scene = view(&World::new(level, Rules::default()), 0, level.width());
    let place = |spawn: &Spawn| {
        (
            spawn.column * TILE + 8 + 8 * i32::from(spawn.kind == Kind::Plant),
            (spawn.row + i32::from(spawn.kind != Kind::Plant)) * TILE,
        )
    };
    let enemies = level.spawns().iter().map(|spawn| {
        Figure::new(
            sprite(body_name(spawn.kind)),
            place(spawn).0,
            place(spawn).1,
            1,
        )
    });
    // The last two figures are the gate and the player.
    scene.figures.splice(..scene.figures.len() - 2, enemies);
    scene.behind.clear();
    scene.panorama(level.width() * TILE)
}

/// What the screen of a world shows now.
pub fn scene(world: &World) -> Scene {
    view(world, world.screen_left() as i32, COLUMNS)
}

fn view(world: &World, camera: i32, columns: i32) -> Scene {
    let level = world.level();
    let column = |column| {
        let cell = |row| tile_name(world, column, row).map(sprite);
        (column, (0..level.height()).map(cell).collect())
    };
    let (mut behind, mut figures) = (Vec::new(), Vec::new());
    for body in world.appearances() {
        let (x, y) = feet(body.position);
        let flips = u8::from(body.faces_left) | u8::from(body.fading) << 1;
        let emerges = matches!(body.kind, Kind::Plant | Kind::Mushroom | Kind::Flower);
        let layer = if emerges { &mut behind } else { &mut figures };
        layer.extend((body.winged).then(|| Figure::new(sprite("wings"), x, y - 10, 0)));
        layer.push(Figure::new(sprite(body_name(body.kind)), x, y, flips));
    }
    let (exit, floor) = level.exit();
    if (exit * TILE - camera) < (columns + 2) * TILE {
        figures.push(Figure::new(
            sprite("gate"),
            exit * TILE + 8,
            floor * TILE,
            0,
        ));
    }
    figures.push(player(world));
    Scene {
        camera,
        rows: level.height(),
        night: has_ceiling(level),
        tiles: (camera / TILE..camera / TILE + columns)
            .map(column)
            .collect(),
        behind,
        figures,
    }
}

/// Whether most of the top row is ground.
fn has_ceiling(level: &Level) -> bool {
    let is_roofed = |probe: &i32| {
        level
            .tile((2 * probe + 1) * level.width() / (2 * PROBES), 0)
            .is_ground()
    };
    (0..PROBES).filter(is_roofed).count() as i32 > PROBES / 2
}

fn sprite(name: &str) -> Sprite {
    Sprite::named(name).expect("the sheet has every sprite of the game")
}

/// A body that stands on a tile is one pixel above it.
fn feet((x, y): (f32, f32)) -> (i32, i32) {
    (x as i32, y as i32 + 1)
}

fn player(world: &World) -> Figure {
    let (seen, motion) = (world.observe(), world.player_motion());
    let (x, y) = feet(seen.position());
    let pose = if motion.is_ducking() && seen.mode() != Mode::Small {
        "-duck"
    } else if !seen.on_ground() || x / 12 % 2 == 1 {
        "-stride"
    } else {
        ""
    };
    let blinks = world.safe_ticks() / 2 % 2 == 1;
    let tint = if blinks { "pale-" } else { "" };
    let is_dead = world.outcome() == Some(Outcome::Dead);
    let flips = u8::from(motion.facing() < 0) | u8::from(is_dead) << 1;
    Figure::new(sprite(&format!("{tint}{}{pose}", seen.mode())), x, y, flips)
}

fn body_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Goomba | Kind::WingedGoomba => "beetle",
        Kind::RedKoopa | Kind::WingedRedKoopa => "red-umbrella",
        Kind::GreenKoopa | Kind::WingedGreenKoopa => "green-umbrella",
        Kind::Spiky | Kind::WingedSpiky => "burr",
        Kind::Bullet => "hornet",
        Kind::Plant => "koi",
        Kind::Shell => "ball",
        Kind::Mushroom => "rice",
        Kind::Flower => "tea",
        Kind::Fireball => "ember",
    }
}

fn tile_name(world: &World, column: i32, row: i32) -> Option<&'static str> {
    let is_covered = row == 0 || world.tile(column, row - 1).is_ground();
    Some(match world.tile(column, row) {
        Tile::COIN => "coin",
        Tile::USED_BLOCK => "used",
        Tile::CANNON_MOUTH => "cannon",
        tile if tile.is_cannon() => "pillar",
        tile if tile.is_brick() => "brick",
        tile if tile.is_question() => "question",
        tile if tile.is_one_way() => "hill-top",
        tile if tile.is_hill_body() => "hill",
        tile if tile.is_ground() && is_covered => "soil",
        tile if tile.is_ground() => "moss",
        tile if tile.is_pipe() => match tile.id() {
            10 => "barrel-top-left",
            11 => "barrel-top-right",
            26 => "barrel-left",
            _ => "barrel-right",
        },
        tile if tile.is_solid() => "stone",
        _ => return None,
    })
}
