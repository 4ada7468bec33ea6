use niwaki_bt::Tree;
use niwaki_platformer::{Keys, Kind as Body, World, Zoom};
use niwaki_play::{Episode, Player, Sighting, View};

use super::leaves::{BODIES, TERRAIN};
use super::*;

#[test]
fn its_own_answers_are_those_of_the_map_that_it_shows() {
    let (benchmark, kinds) = (
        Benchmark::default(),
        INTERFACE.vocabulary().world().unwrap(),
    );
    let (mut view, mut found) = (
        View::new(kinds.clone()),
        [0.0; TERRAIN.len() + BODIES.len()],
    );
    for case in 0..10 {
        let level = benchmark.level(Episode { seed: 1, case }).unwrap();
        let mut world = World::new(&level, benchmark.rules());
        for tick in 0..300 {
            world.step(Keys::RIGHT | [Keys::JUMP, Keys::NONE][usize::from(tick % 12 >= 8)]);
            let seen = &world.observe();
            view.clear();
            show(seen, &mut Sighting::default(), &mut view).unwrap();
            let area = [
                [f64::from(tick % 9) / 2.0 - 3.0, f64::INFINITY],
                [-20.0, f64::from(tick % 7) - 1.5],
            ];
            for (kind, found) in found.iter_mut().enumerate() {
                assert_eq!(count(seen, kind, &area), view.count(kind, &area));
                *found += view.count(kind, &area);
            }
            for (name, it) in kinds.properties() {
                let [own, shown] = [
                    senses::Nearest::default().property(seen, it),
                    view.measure(it),
                ];
                assert!(own == shown || own.is_nan() && shown.is_nan(), "{name}");
            }
            let classes = seen.body_grid(Zoom::Classes).into_iter().flatten();
            let stompable = classes.filter(|&it| it == Body::Goomba as i8).count();
            let all = [[-f64::INFINITY, f64::INFINITY]; 2];
            assert_eq!(count(seen, TERRAIN.len() + 1, &all), stompable as f64);
        }
    }
    assert!(
        found[..found.len() - 1].iter().all(|&it| it > 0.0),
        "{found:?}"
    );
}

/// Trees that differ in one rule, of which some stand still, remember, wait or draw lots.
fn players() -> Vec<Player> {
    let mut conditions = vec![
        "(since(OnGround) > 5)".to_owned(),
        "(since(any(Enemy, x: 0..4)) < 9)".to_owned(),
        "(change(change(Player.Y)) > 0)".to_owned(),
        "(since((change(Player.X) > 0)) > 40)".to_owned(),
        "(Enemy.Distance + change(Coin.X) < 4)".to_owned(),
        "(Mode == Large)".to_owned(),
        "chance 0.02 { OnGround }".to_owned(),
        "cooldown 30 { MayJump }".to_owned(),
    ];
    // These are more than the first table of a group's cache can hold.
    conditions.extend((0..150).map(|it| {
        let (kind, x, y) = (["Coin", "Brick", "Enemy"][it % 3], it / 3 % 10, it / 30);
        format!(
            "(count({kind}, x: {x}..{}, y: -{y}..0) > {})",
            x + 1,
            it % 2
        )
    }));
    let actions = ["Wait", "LeftJump", "loop 3 { RightJumpSpeed }", "Down"];
    let rules = conditions.iter().zip(actions.iter().cycle());
    let texts = rules.map(|(condition, action)| {
        format!(
            "selector {{ sequence {{ {condition} {action} }} \
             sequence {{ non {{ OnGround }} (since(OnGround) < 8) RightJump }} \
             sequence {{ MayJump any(Solid, x: 1..2, y: -1..0) RightJump }} Right }}"
        )
    });
    let texts = texts.chain(["Wait", "OnGround", "Right"].map(String::from));
    let leaves = INTERFACE.vocabulary();
    texts
        .map(|it| Player::new(Tree::parse(&it, leaves).unwrap(), leaves).unwrap())
        .collect()
}

#[test]
fn groups_and_recalled_episodes_come_out_as_the_driver_plays_them() {
    let (players, own) = (players(), toml::toml!(time_limit = 40));
    let players = Vec::from_iter(&players);
    let episodes = [0, 3, 8].map(|case| Episode { seed: 5, case });
    let evaluator = || RawPlatformer.evaluator(&own, &Inputs::default()).unwrap();
    let mut driver = evaluator().without_shortcuts();
    driver.max_steps = Some(u64::MAX);
    let expected = driver.play(&players, &episodes).unwrap();
    let mut scores = Vec::from_iter(expected.iter().map(|it| it[1].score().to_bits()));
    scores.dedup();
    assert!(scores.len() > 20, "the trees must part");
    for size in [1, 7, players.len()] {
        let mut quick = evaluator();
        let rows = players
            .chunks(size)
            .flat_map(|it| quick.play(it, &episodes).unwrap());
        assert!(Vec::from_iter(rows) == expected, "in groups of {size}");
    }
}
