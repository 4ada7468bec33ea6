//! Copying, comparing and resetting what an agent remembers.

use niwaki_agent::Agent;
use niwaki_bt::Runner;
use niwaki_platformer::{Level, LevelSpec, LevelType, Rules, World};

use crate::compile;

/// A game of the Champion that is `ticks` old.
fn under_way(seed: i32, ticks: u32) -> (Agent, Runner, World) {
    let level = Level::generate(&LevelSpec::new(seed, 0, LevelType::Overground)).unwrap();
    let (mut agent, mut runner) = (Agent::default(), Runner::new(&compile("Champion")));
    let mut world = World::new(&level, Rules::default());
    for _ in 0..ticks {
        world.step(agent.act(&mut runner, &world.observe()));
    }
    assert_eq!(world.outcome(), None);
    (agent, runner, world)
}

#[test]
fn a_reset_agent_is_as_a_new_one() {
    let blank = Agent::default().snapshot();
    let (mut agent, ..) = under_way(1, 200);
    assert!(!agent.repeats(&blank));
    agent.reset();
    assert!(agent.repeats(&blank));
}

#[test]
fn a_copy_plays_on_as_the_original_whatever_it_played_before() {
    let (mut original, mut runner, mut world) = under_way(1, 100);
    let (mut copy, ..) = under_way(2, 300);
    copy.copy_from(&original);
    let mut its_runner = runner.clone();
    while world.outcome().is_none() {
        let keys = original.act(&mut runner, &world.observe());
        assert_eq!(copy.act(&mut its_runner, &world.observe()), keys);
        assert!(copy.repeats(&original.snapshot()));
        world.step(keys);
    }
}

#[test]
fn a_copy_does_not_see_what_the_original_sees_later() {
    let (mut original, mut runner, mut world) = under_way(1, 50);
    let copy = original.clone();
    let known = copy.navigation().columns().to_vec();
    for _ in 0..50 {
        world.step(original.act(&mut runner, &world.observe()));
    }
    assert!(original.navigation().columns().len() > known.len());
    assert_eq!(copy.navigation().columns(), known);
}
