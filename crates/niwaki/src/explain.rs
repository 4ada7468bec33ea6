//! Measures what each block of a tree contributes on the platformer.

use niwaki_agent::{Agent, vocabulary};
use niwaki_bt::{Node, Program, Runner, Status, Tree};
use niwaki_lab::{Error, LocalEvaluator, score};
use niwaki_platformer::{Outcome, World};

use crate::Benchmark;

/// What a tree's blocks did on some mapsets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The whole tree's mean score for a mapset.
    pub score: f64,
    /// How many levels were played.
    pub levels: usize,
    /// An entry for each of [`Tree::blocks`], in order.
    pub blocks: Vec<BlockReport>,
    /// The ticks in which no block acted.
    pub idle: Control,
}

/// What one block did, in total over all levels.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BlockReport {
    /// How often the root started it.
    pub tried: u64,
    /// How many of those tries went on to act.
    pub fired: u64,
    /// The ticks in which it acted.
    pub control: Control,
    /// The mean score for a mapset of the tree without it.
    pub score_without: f64,
}

/// What happened in the ticks that one block controlled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control {
    /// How many there were.
    pub ticks: u64,
    /// Enemies killed.
    pub kills: u64,
    /// Hits that shrank the player, and deaths.
    pub damage: u64,
}

/// Plays `tree` on the mapsets of `seeds`, and then once more without each of its blocks.
pub fn explain(
    evaluator: &mut LocalEvaluator<Benchmark>,
    tree: &Tree,
    seeds: &[i64],
) -> Result<Explanation, Error> {
    let whole = score(evaluator, tree, seeds.iter().copied())?;
    let mut explanation = Explanation {
        score: whole.mean(),
        levels: whole.outcomes().len(),
        blocks: vec![BlockReport::default(); tree.blocks().len()],
        idle: Control::default(),
    };
    let (marked, benchmark) = (Marked::new(tree)?, evaluator.task());
    for &(episode, _) in whole.outcomes() {
        let level = benchmark.level(episode);
        let level = level.map_err(|cause| Error::Episode { episode, cause })?;
        marked.play(World::new(&level, benchmark.rules()), &mut explanation);
    }
    for (place, block) in explanation.blocks.iter_mut().enumerate() {
        let mut others = tree.blocks().to_vec();
        others.remove(place);
        let without = Node::Selector(others).into();
        block.score_without = score(evaluator, &without, seeds.iter().copied())?.mean();
    }
    Ok(explanation)
}

/// A tree with a `Failure` leaf before each block. The marks change no decision, and tell a new try
/// of a block from a loop inside it.
struct Marked {
    program: Program,
    /// The pre-order index of each mark.
    marks: Vec<usize>,
}

impl Marked {
    fn new(tree: &Tree) -> Result<Self, Error> {
        let (mut children, mut marks, mut index) = (Vec::new(), Vec::new(), 1);
        for block in tree.blocks() {
            marks.push(index);
            index += 1 + block.size();
            children.extend([Node::named("Failure"), block.clone()]);
        }
        let program = Program::compile(&Node::Selector(children).into(), vocabulary())?;
        Ok(Self { program, marks })
    }

    /// Adds one episode to the totals.
    fn play(&self, mut world: World, totals: &mut Explanation) {
        let (mut runner, mut agent) = (Runner::new(&self.program), Agent::default());
        let (mut current, mut has_fired) = (0, false);
        let mut before = world.summary();
        while world.outcome().is_none() {
            let mut acted = false;
            let keys = agent.act_traced(&mut runner, &world.observe(), |call, status, _| {
                if let Ok(block) = self.marks.binary_search(&call.node()) {
                    (current, has_fired) = (block, false);
                    totals.blocks[block].tried += 1;
                }
                acted = matches!(status, Status::Acted | Status::Running);
            });
            let control = if acted {
                let block = &mut totals.blocks[current];
                block.fired += u64::from(!std::mem::replace(&mut has_fired, true));
                &mut block.control
            } else {
                &mut totals.idle
            };
            world.step(keys);
            let after = world.summary();
            let died = after.outcome == Some(Outcome::Dead);
            control.ticks += 1;
            control.kills += u64::from(after.kills - before.kills);
            control.damage += u64::from(died || after.final_mode < before.final_mode);
            before = after;
        }
    }
}
