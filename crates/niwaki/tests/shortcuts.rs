//! Recalled, shared and skipped episodes come out as played ones do, level by level, and each
//! shortcut saves work.

use niwaki::{Benchmark, EpisodeWorker};
use niwaki_agent::{Agent, Controller, vocabulary};
use niwaki_bt::{LeafKind, Program, Runner, Tree, Vocabulary};
use niwaki_ge::Grammar;
use niwaki_lab::{Run, Settings};
use niwaki_platformer::{Level, Rules, World};
use niwaki_play::{Episode, Evaluator, Outcome, Player, Task, TaskError};
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The benchmark, counting the episodes that it really plays.
#[derive(Default)]
struct Counted(Benchmark, AtomicUsize);

impl Task for Counted {
    type Worker = EpisodeWorker;

    fn vocabulary(&self) -> &Vocabulary {
        vocabulary()
    }

    fn description(&self) -> niwaki_play::Description {
        self.0.description()
    }

    fn play(
        &self,
        worker: &mut EpisodeWorker,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        self.1.fetch_add(1, Relaxed);
        self.0.play(worker, episode, runner)
    }
}

#[test]
fn evolved_populations_have_the_same_outcomes_with_fewer_episodes() {
    for controller in Controller::ALL {
        let settings =
            Settings::from_toml("population = 60\nschedule = 'single'\ntest_every = 0").unwrap();
        let mut evaluator = Evaluator::of_task(Benchmark::default(), 2).unwrap();
        let mut run = Run::new(
            &settings,
            &Grammar::parse(controller.grammar()).unwrap(),
            &evaluator,
        )
        .unwrap();
        let mut players = Vec::new();
        for _ in 0..4 {
            run.step(&mut evaluator, |_| ControlFlow::Continue(()))
                .unwrap();
            let trees = run
                .population()
                .iter()
                .map(|individual| individual.tree().clone());
            players.extend(trees.map(|tree| Player::new(tree, vocabulary()).unwrap()));
        }
        let players: Vec<_> = players.iter().collect();
        let episodes: Vec<_> = (0..10).map(|case| Episode { seed: 7, case }).collect();

        let counted = Arc::new(Counted::default());
        let mut quick = Evaluator::of_task::<Counted>(counted.clone(), 2).unwrap();
        let mut plain = Evaluator::of_task(Benchmark::default().without_shortcuts(), 2)
            .unwrap()
            .without_shortcuts();
        let expected = plain.play(&players, &episodes).unwrap();
        assert!(quick.play(&players, &episodes).unwrap() == expected);

        // The second half is recalled from what groups have played, or else played in groups.
        let mut together = Evaluator::of_task(Benchmark::default(), 2).unwrap();
        let halves = players.chunks(players.len() / 2);
        let outcomes = halves.flat_map(|half| together.play(half, &episodes).unwrap());
        assert!(outcomes.collect::<Vec<_>>() == expected);

        let mut distinct: Vec<_> = players
            .iter()
            .map(|player| player.tree().to_string())
            .collect();
        distinct.sort();
        distinct.dedup();
        assert!(
            counted.1.load(Relaxed) < distinct.len() * episodes.len(),
            "more than copies are recalled"
        );
    }
}

fn compile(text: &str) -> Program {
    Program::compile(&Tree::parse(text, vocabulary()).unwrap(), vocabulary()).unwrap()
}

/// Plays the first training level with all of `trees` together.
fn play(benchmark: &Benchmark, worker: &mut EpisodeWorker, trees: &[&str]) -> Vec<Outcome> {
    let runner = |text: &&str| Runner::new(&compile(text));
    let mut runners: Vec<_> = trees.iter().map(runner).collect();
    let episode = Episode { seed: 1, case: 0 };
    benchmark
        .play_together(worker, episode, &mut runners)
        .unwrap()
}

#[test]
fn most_ticks_of_a_player_who_goes_nowhere_are_skipped() {
    let picture =
        "--------------------\n".repeat(13) + "M------------------F\nXXXXXXXXXXXXXXXXXXXX";
    let level = Level::from_text(&picture).unwrap();
    let mut setup = niwaki::Setup::default();
    setup.level_file = vec![picture.into()];
    let benchmark = || Benchmark::new(&setup).unwrap();
    let (idle, _) = niwaki::play(&compile("NOP"), &level, Rules::default());
    let hops = "selector { sequence { CanIJump VerticalJump } NOP }";
    let paces = "sequence { GetPathToRightMost loop 8 { FollowCurrentPath } loop 30 { RunLeft } }";
    for trees in [
        &["NOP"][..],
        &[hops],
        &[paces],
        &[paces, paces],
        &["NOP", hops, paces],
    ] {
        let (mut quick, mut plain) = (EpisodeWorker::default(), EpisodeWorker::default());
        assert_eq!(
            play(&benchmark(), &mut quick, trees),
            play(&benchmark().without_shortcuts(), &mut plain, trees),
        );
        let games = trees.iter().collect::<HashSet<_>>().len() as u64;
        let (skipped, all) = (quick.ticks_skipped(), games * u64::from(idle.ticks));
        assert!(
            skipped > all * 2 / 3,
            "{trees:?} skip {skipped} of {all} ticks"
        );
        assert_eq!(plain.ticks_skipped(), 0);
    }
}

#[test]
fn a_group_that_plays_a_level_again_makes_no_search_again() {
    let (benchmark, mut worker) = (Benchmark::default(), EpisodeWorker::default());
    let trees = ["DefaultGoRight", "Hopper"];
    let first = play(&benchmark, &mut worker, &trees);
    let searches = worker.searches_run();
    assert!(searches > 20, "{searches}");

    assert_eq!(play(&benchmark, &mut worker, &trees), first);
    assert_eq!(worker.searches_run(), searches);
}

/// Each leaf is in a tree of its own, which acts differently when the leaf holds or acts.
#[test]
fn every_predictive_leaf_gives_the_same_outcomes_with_shortcuts() {
    let leaves = vocabulary()
        .leaves()
        .iter()
        .skip_while(|leaf| leaf.name() != "WillBeHit");
    let mut trees = vec![
        // These stand still, in a state that repeats but for the clock.
        "selector { sequence { TimeToReach(320, 25) NOP } DefaultGoRight }".to_owned(),
        "selector { sequence { TimeToReach(320, 10) NOP } RunRight }".to_owned(),
    ];
    for leaf in leaves {
        let call = match (leaf.name(), leaf.parameters().len()) {
            (name, 0) => name.to_owned(),
            (name, 1) => format!("{name}({})", if name.starts_with("Seek") { 60 } else { 3 }),
            (name, _) => format!("{name}(60, 4)"),
        };
        let then = if leaf.kind() == LeafKind::Condition {
            "Down"
        } else {
            "Go"
        };
        trees.push(format!(
            "selector {{ sequence {{ {call} {then} }} sequence {{ WillBeHit(6) Evade }} \
             sequence {{ SeekWayOn Go }} Bump(1) sequence {{ KeepRight Go }} }}"
        ));
    }
    assert!(trees.len() > 20);
    let player =
        |text: &String| Player::new(Tree::parse(text, vocabulary()).unwrap(), vocabulary());
    let players: Vec<_> = trees.iter().map(|text| player(text).unwrap()).collect();
    let players: Vec<_> = players.iter().collect();
    let episodes: Vec<_> = (0..10).map(|case| Episode { seed: 2005, case }).collect();
    let plain = Evaluator::of_task(Benchmark::default().without_shortcuts(), 2);
    let expected = plain
        .unwrap()
        .without_shortcuts()
        .play(&players, &episodes)
        .unwrap();
    for size in [1, 5, players.len()] {
        let mut quick = Evaluator::of_task(Benchmark::default(), 2).unwrap();
        let outcomes = players
            .chunks(size)
            .flat_map(|group| quick.play(group, &episodes).unwrap());
        assert!(
            outcomes.collect::<Vec<_>>() == expected,
            "in groups of {size}"
        );
    }
}

/// A group takes in many conditions at a glance, and a single agent calls each.
#[test]
fn every_plain_condition_holds_in_a_group_when_it_does_alone() {
    let leaves = vocabulary().leaves().iter();
    let conditions = leaves
        .take_while(|leaf| leaf.name() != "WillBeHit")
        .filter(|leaf| leaf.kind() == LeafKind::Condition && leaf.parameters().is_empty());
    let calls = conditions.map(|leaf| leaf.name()).chain(["GoGapOnRight"]);
    let tree = |call| format!("selector {{ sequence {{ {call} Fire NOP }} DefaultGoRight }}");
    let programs: Vec<_> = calls.map(|call| compile(&tree(call))).collect();
    assert!(programs.len() > 50);

    let (benchmark, mut worker) = (Benchmark::default(), EpisodeWorker::default());
    for case in 0..10 {
        let episode = Episode { seed: 3, case };
        let mut runners: Vec<_> = programs.iter().map(Runner::new).collect();
        let together = benchmark.play_together(&mut worker, episode, &mut runners);
        let level = benchmark.level(episode).unwrap();
        for (program, outcome) in programs.iter().zip(together.unwrap()) {
            let (mut agent, mut runner) = (Agent::default(), Runner::new(program));
            let mut world = World::new(&level, Rules::default());
            while world.outcome().is_none() {
                world.step(agent.act(&mut runner, &world.observe()));
            }
            let end = world.summary();
            assert_eq!(
                (outcome.score(), outcome.steps()),
                (end.score, end.ticks.into())
            );
        }
    }
}
