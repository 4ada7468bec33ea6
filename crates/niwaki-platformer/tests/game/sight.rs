//! The quick questions that agents ask must give what the grids show, and nothing more.

use niwaki_platformer::{
    Feature, Grid, Keys, Kind, Kinds, Level, LevelSpec, LevelType, Observation, Rules, SIGHT,
    Window, World, Zoom,
};

fn for_many_observations(mut check: impl FnMut(&Observation)) {
    for seed in 1..=6 {
        let level = Level::generate(&LevelSpec::new(seed, 3, LevelType::Overground)).unwrap();
        let mut world = World::new(&level, Rules::default());
        for tick in 0..300 {
            check(&world.observe());
            world.step(if tick % 11 == 0 {
                Keys::NONE
            } else {
                Keys::from_bits(26).unwrap()
            });
        }
    }
}

fn shows(grid: &Grid, window: Window, wanted: impl Fn(i8) -> bool) -> bool {
    let ((left, right), (top, bottom)) = (window.columns(), window.rows());
    let at = |x: i32, y: i32| grid[(y + SIGHT) as usize][(x + SIGHT) as usize];
    (top..=bottom).any(|y| (left..=right).any(|x| wanted(at(x, y))))
}

#[test]
fn windows_agree_with_the_grids() {
    let windows = [
        ((1, 5), (-1, 0)),
        ((-30, 30), (2, 40)),
        ((0, 0), (-11, -3)),
        ((12, 14), (0, 1)),
    ];
    let mut enemies_seen = 0;
    for_many_observations(|seen| {
        let (terrain, bodies) = (
            seen.terrain_grid(Zoom::Classes),
            seen.body_grid(Zoom::Detailed),
        );
        for window in windows.map(|(columns, rows)| Window::new(columns, rows)) {
            for (feature, code) in [
                (Feature::Brick, 16),
                (Feature::OneWay, -11),
                (Feature::Coin, 34),
            ] {
                assert_eq!(
                    seen.any_terrain(feature, window),
                    shows(&terrain, window, |c| c == code)
                );
            }
            assert_eq!(
                seen.any_terrain(Feature::Obstacle, window),
                shows(&terrain, window, |c| c != 0)
            );
            let enemy = shows(&bodies, window, |c| (2..=Kind::Shell as i8).contains(&c));
            assert_eq!(seen.any_body(Kinds::ENEMIES, window), enemy);
            enemies_seen += u32::from(enemy);
        }
    });
    assert!(enemies_seen > 100);
}

#[test]
fn a_column_holds_only_what_is_in_sight() {
    for_many_observations(|seen| {
        for offset in -SIGHT - 2..=SIGHT + 2 {
            let column = seen.column(offset);
            assert_eq!(seen.rows(offset, Feature::Solid), column.solid());
            for known in [seen.column(offset - 1), column, Default::default()] {
                assert_eq!(
                    seen.has_changed(offset, known),
                    known.updated(column) != known
                );
            }
            for row in 0..16 {
                let code = seen.terrain_at(Zoom::Classes, offset, row - seen.cell().1);
                assert_eq!(column.rows(Feature::Question) >> row & 1 == 1, code == 21);
                assert!(column.solid() >> row & 1 == 0 || code != 0);
            }
        }
    });
}
