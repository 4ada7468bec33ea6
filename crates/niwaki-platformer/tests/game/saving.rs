//! A world that is put aside comes back as a clone of it would.

use niwaki_platformer::{Keys, Level, LevelSpec, LevelType, Rules, Tile, World};

fn hop_right(world: &mut World, rhythm: u32, ticks: u32) {
    for tick in 0..ticks {
        let jump = if tick % rhythm == 0 {
            Keys::NONE
        } else {
            Keys::JUMP
        };
        world.step(Keys::RIGHT | jump);
    }
}

fn tiles(world: &World) -> Vec<Tile> {
    let cells = (0..world.level().width()).flat_map(|column| (0..15).map(move |row| (column, row)));
    cells.map(|(column, row)| world.tile(column, row)).collect()
}

#[test]
fn a_saved_world_is_restored_on_the_same_level_or_another() {
    let start = |seed| {
        let level = Level::generate(&LevelSpec::new(seed, 0, LevelType::Overground)).unwrap();
        World::new(&level, Rules::default())
    };
    let mut edited_twice = 0;
    for seed in 1..=10 {
        let mut world = start(seed);
        let fresh = tiles(&world);
        hop_right(&mut world, 9, 300);
        let (saved, clone) = (world.save(), world.clone());
        hop_right(&mut world, 13, 300);
        edited_twice += u32::from(fresh != tiles(&clone) && tiles(&clone) != tiles(&world));

        for mut restored in [world, start(99)] {
            restored.restore(saved.clone());
            assert_eq!(format!("{restored:?}"), format!("{clone:?}"));
        }
    }
    assert!(edited_twice > 2, "{edited_twice}");
}
