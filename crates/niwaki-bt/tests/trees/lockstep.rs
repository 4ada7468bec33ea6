//! Random trees in a group end as each does in a game of its own.

use niwaki_bt::syntax::Node;
use niwaki_bt::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::properties::nodes;
use crate::{tree, vocabulary};

const TICKS: u32 = 60;

/// Conditions change now and then, and depend on all that has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Game {
    tick: u32,
    state: u64,
}

impl Game {
    fn holds(&self, leaf: u64) -> bool {
        (u64::from(self.tick / 7) + leaf + self.state / 50).is_multiple_of(3)
    }
}

impl Leaves for Game {
    fn run(&mut self, call: Call<'_>) -> Status {
        let leaf = call.leaf() as u64;
        if self.only_looks(call) {
            return self.holds(leaf).into();
        }
        // Left and Right do the same, so that parts of a group can meet again.
        let weight = call.args().first().map_or(0, |x| x.to_bits() % 5);
        self.state += leaf / 2 + weight + u64::from(call.resumed());
        match (leaf, self.state % 11) {
            (4, rest) => (rest < 6).into(),
            (_, 0) => Status::Failure,
            (_, 1) => Status::Running,
            _ => Status::Acted,
        }
    }
}

impl SharedLeaves for Game {
    fn only_looks(&self, call: Call<'_>) -> bool {
        call.leaf() < 2
    }

    /// In every other tick, it answers both conditions at once.
    fn look(&mut self, call: Call<'_>, answers: &mut Answers) -> Option<Status> {
        if self.tick.is_multiple_of(2) {
            answers.add(
                3,
                u128::from(self.holds(0)) | u128::from(self.holds(1)) << 1,
            );
        }
        self.only_looks(call).then(|| self.run(call))
    }
}

fn runners(trees: &[Tree]) -> Vec<Runner> {
    let compile = |tree| Program::compile(tree, &vocabulary()).unwrap();
    trees
        .iter()
        .map(|tree| Runner::new(&compile(tree)))
        .collect()
}

/// Each runner's game at the end, and how many ticks were played in all.
fn together(runners: &mut [Runner]) -> (Vec<Game>, usize) {
    let (mut ends, mut ticks) = (vec![Game::default(); runners.len()], 0);
    let mut groups = vec![(LockstepGroup::new(runners), Game::default())];
    for _ in 0..TICKS {
        let mut done: Vec<(LockstepGroup, Game)> = Vec::new();
        while let Some((mut group, mut game)) = groups.pop() {
            while let Some(others) = group.tick(&mut game) {
                groups.push((others, game));
            }
            game.tick += 1;
            match done.iter_mut().find(|(_, twin)| *twin == game) {
                Some((twin, _)) => twin.join(group),
                None => done.push((group, game)),
            }
        }
        ticks += done.len();
        groups = done;
    }
    for (group, game) in groups {
        group.indices().for_each(|place| ends[place] = game);
    }
    (ends, ticks)
}

fn trail(runner: &Runner) -> Option<Vec<(BranchId, BranchTarget)>> {
    Some(
        TraceMatcher::default()
            .follow(runner.program(), &runner.branch_trace()?)
            .collect(),
    )
}

#[test]
fn trees_that_act_alike_share_every_tick() {
    let trees = [
        "selector { sequence { Yes No Plan } Left }",
        "selector { sequence { No Yes Go(1, 2) } Right }",
        "Left",
    ];
    assert_eq!(together(&mut runners(&trees.map(tree))).1, TICKS as usize);
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn relatives_end_as_they_do_alone(
        common in nodes(),
        blocks in prop::collection::vec((nodes(), 0..3), 1..8),
    ) {
        let trees: Vec<Tree> = blocks.into_iter().map(|(block, kind)| {
            let rare = Node::Sequence(vec![Node::named("Yes"), block]);
            let rest = if kind == 0 { common.clone() } else { Node::named("Left") };
            Node::Selector(vec![rare, rest]).into()
        }).collect();
        let (mut shared, mut alone) = (runners(&trees), runners(&trees));
        let (ends, _) = together(&mut shared);
        for ((shared, alone), end) in shared.iter().zip(&mut alone).zip(ends) {
            let mut game = Game::default();
            for _ in 0..TICKS {
                alone.tick(&mut game);
                game.tick += 1;
            }
            prop_assert_eq!(end, game);
            prop_assert_eq!(shared.position(), alone.position());
            prop_assert_eq!(trail(shared), trail(alone));
        }
    }
}
