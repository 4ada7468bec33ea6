//! A tick allocates nothing.

use niwaki_agent::{Agent, Controller, vocabulary};
use niwaki_bt::{Program, Runner, Tree};
use niwaki_platformer::{Level, LevelSpec, LevelType, Rules, World};

#[test]
fn a_warm_worker_plays_without_allocating() {
    for controller in Controller::ALL {
        let text = format!(
            "selector {{ sequence {{ EnemyAhead NOP Fire }} AvoidRightTrap {} }}",
            match controller {
                Controller::Predictive => "Champion",
                other => other.reference(),
            }
        );
        let program =
            Program::compile(&Tree::parse(&text, vocabulary()).unwrap(), vocabulary()).unwrap();
        let level = Level::generate(&LevelSpec::new(3, 2, LevelType::Overground)).unwrap();
        let (mut runner, mut agent) = (Runner::new(&program), Agent::default());
        let mut play = |world: &mut World| {
            runner.reset();
            agent.reset();
            while world.outcome().is_none() {
                world.step(agent.act(&mut runner, &world.observe()));
            }
        };
        let mut world = World::new(&level, Rules::default());
        play(&mut world);
        world = world.recycle(&level, Rules::default());
        play(&mut world);
        let first = world.summary();

        let mut world = world.recycle(&level, Rules::default());
        assert_eq!(
            allocation_counter::measure(|| play(&mut world)).count_total,
            0
        );
        assert_eq!(world.summary(), first);
        assert!(first.ticks > 100);
    }
}
