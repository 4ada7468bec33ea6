//! Checks A*, the link cache and the map against simple reference versions.

use ::pathfinding::prelude::dijkstra;
use niwaki_platformer::{Keys, Level, LevelSpec, LevelType, Observation, Rules, World};

use crate::navigation::graph::{Map, Node};
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::{AStar, Goal, Pathfinder, Target};
use crate::navigation::view::NavigationView;

/// Lets `check` see the navigator in every 40th tick of a few episodes.
fn while_playing(mut check: impl FnMut(&Navigator, &mut Pathfinder, &Observation<'_>)) {
    for (seed, level_type) in (1..=6).zip([LevelType::Overground, LevelType::Underground].repeat(3))
    {
        let level = Level::generate(&LevelSpec::new(seed, seed as u32 / 2, level_type)).unwrap();
        let (mut world, mut navigator) =
            (World::new(&level, Rules::default()), Navigator::default());
        let (mut finder, mut furthest) = (Pathfinder::default(), 0);
        for tick in 0..500 {
            let seen = world.observe();
            navigator.observe(&mut finder, &seen);
            furthest = furthest.max(seen.cell().0);
            assert_eq!(
                navigator.map.width(),
                furthest + 12,
                "the map ends where sight does"
            );
            if tick % 40 == 39 {
                check(&navigator, &mut finder.clone(), &seen);
            }
            if !navigator.is_following() {
                navigator.request(&mut finder, Target::RightMost, &seen);
            }
            let keys = navigator.follow(&mut finder, &seen).unwrap_or(Keys::RIGHT);
            navigator.predict_motion(keys);
            world.step(keys);
        }
    }
}

struct Exactly(Node);

impl Goal for Exactly {
    fn bounds(&self) -> (i32, i32) {
        (0, i32::MAX)
    }

    fn columns(&self) -> (i32, i32) {
        (self.0.column, self.0.column)
    }

    fn terminal_cost(&self, _: &Map, node: Node, _: u32) -> Option<u32> {
        (node == self.0).then_some(0)
    }

    fn fingerprint(&self, _: &Map, _: i32) -> u64 {
        self.0.index() as u64
    }

    fn rank(&self, _: Node) -> i32 {
        0
    }
}

/// Dijkstra works on links found afresh, so this also shows that no stored link is outdated.
#[test]
fn a_star_finds_paths_as_cheap_as_dijkstra() {
    let (mut reached, mut unreachable) = (0, 0);
    while_playing(|navigator, finder, seen| {
        let Some(start) = navigator.start_node(seen) else {
            return;
        };
        let (mut astar, mut path) = (AStar::default(), Vec::new());
        let navigation = NavigationView(navigator);
        for goal in (-20..12)
            .step_by(3)
            .flat_map(|offset| navigation.nodes(start.column + offset))
        {
            let (map, learned) = (&navigator.map, &navigator.learned);
            let end = astar.run(map, learned, start, &Exactly(goal), &mut finder.links);
            let cost = (end == goal).then(|| {
                astar.trace(goal, &mut path);
                path.windows(2)
                    .map(|pair| pair[1].cost(pair[0].to))
                    .sum::<u32>()
            });
            let onward = |&from: &Node| {
                navigation
                    .links(from)
                    .into_iter()
                    .map(move |link| (link.to, link.cost(from)))
            };
            assert_eq!(
                cost,
                dijkstra(&start, onward, |&node| node == goal).map(|found| found.1)
            );
            *(if cost.is_some() {
                &mut reached
            } else {
                &mut unreachable
            }) += 1;
        }
    });
    assert!(
        reached > 500 && unreachable > 20,
        "{reached} and {unreachable}"
    );
}

#[test]
fn the_map_agrees_with_all_that_is_in_sight() {
    while_playing(|navigator, _, seen| {
        let column = seen.cell().0;
        for offset in (-11..=11).filter(|offset| column + offset >= 0) {
            let known = navigator.map.column(column + offset);
            assert_eq!(known.updated(seen.column(offset)), known);
        }
    });
}
