//! Measures what each block of a tree contributes.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::{Detail, Evaluator, Player, Tick, Trace, check_stop};
use niwaki_search::episodes;
use niwaki_support::Error;
use serde_json::{Value, json};

use crate::game::{Score, score};

/// How many episodes' traces are held at once, unless the tree is large.
const BATCH: usize = 32;

/// What a tree's blocks did on some seeds. Counts are totals over all episodes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The tree, with every action that it takes written out.
    pub tree: Tree,
    /// How the whole tree did.
    pub score: Score,
    /// The names of each [`Share`]'s tallies.
    pub tallies: Vec<String>,
    /// An entry for each of [`Tree::blocks`], in order.
    pub blocks: Vec<Block>,
    /// The ticks in which no block acted.
    pub idle: Share,
}

/// What one block did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// How often the root started it.
    pub tried: u64,
    /// How many of those tries went on to act.
    pub fired: u64,
    /// The ticks in which it acted.
    pub share: Share,
    /// How the tree did without it.
    pub without: Score,
}

/// What happened in some ticks.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// How many there were.
    pub ticks: u64,
    /// How much the score rose in them.
    pub reward: f64,
    /// How much each of the game's tallies rose in them.
    pub tallies: Vec<f64>,
}

/// Plays `tree` on `seeds`, and then once more without each of its blocks.
pub fn explain(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: &[i64],
) -> Result<Explanation, Error> {
    let tree = &tree.completed(evaluator.vocabulary());
    let mut explanation = Explanation {
        tree: tree.clone(),
        score: score(evaluator, tree, seeds.iter().copied())?,
        tallies: Vec::new(),
        blocks: Vec::new(),
        idle: Share::default(),
    };
    let unplayed = |_| Block {
        tried: 0,
        fired: 0,
        share: Share::default(),
        without: explanation.score.clone(),
    };
    explanation.blocks = tree.blocks().iter().map(unplayed).collect();
    let player = Player::new(tree.clone(), evaluator.vocabulary())?;
    let first = tree.size() - tree.blocks().iter().map(Node::size).sum::<usize>();
    let ends = tree.blocks().iter().scan(first, |end, block| {
        *end += block.size();
        Some(*end)
    });
    let ends: Vec<_> = ends.collect();
    let pure_leaves = &evaluator.description().pure_leaves;
    let is_pure: Vec<_> = (0..evaluator.vocabulary().leaves().len())
        .map(|leaf| pure_leaves.contains(&leaf))
        .collect();
    let mut has_effect = vec![false; ends.len()];
    for batch in episodes(seeds, 0..evaluator.description().cases)?
        .chunks((BATCH * 100 / tree.size()).clamp(2, BATCH))
    {
        check_stop()?;
        for trace in evaluator.trace(&player, batch, &Detail::default())? {
            if trace.ticks.is_empty() {
                let fault = "this game does not trace its episodes; see `Task::trace`";
                return Err(Error::Input(fault.to_owned()));
            }
            explanation.add(&trace, &ends);
            for visit in trace.ticks.iter().flat_map(|tick| &tick.visits) {
                if is_pure.get(visit.leaf) != Some(&true) {
                    has_effect[ends.partition_point(|&end| end <= visit.node)] = true;
                }
            }
        }
    }
    // A block cannot be missed if the tree never got near it, or if it only looked and always failed.
    let tried: Vec<_> = explanation.blocks.iter().map(|block| block.tried).collect();
    for (place, block) in explanation.blocks.iter_mut().enumerate() {
        let is_out_of_reach = place > 0 && tried[place - 1] == 0;
        let is_passed =
            tried[place] > 0 && !has_effect[place] && tried.get(place + 1) == Some(&tried[place]);
        if !is_out_of_reach && !is_passed {
            let mut others = tree.blocks().to_vec();
            others.remove(place);
            block.without = score(evaluator, &tree.with_blocks(others), seeds.iter().copied())?;
        }
    }
    Ok(explanation)
}

/// A number for JSON, without a decimal point if it is whole.
pub fn json_number(value: f64) -> Value {
    match value as i64 {
        whole if whole as f64 == value => whole.into(),
        _ => value.into(),
    }
}

impl Explanation {
    /// As the commands and Python give it. `episode` is what the game calls one.
    pub fn to_json(&self, episode: &str) -> Value {
        let with_share = |mut record: Value, share: &Share| {
            (record["ticks"], record["reward"]) = (share.ticks.into(), share.reward.into());
            for (name, &tally) in self.tallies.iter().zip(&share.tallies) {
                if record.get(name).is_none() {
                    record[name] = json_number(tally);
                }
            }
            record
        };
        let block = |(node, block): (&Node, &Block)| {
            let record = json!({
                "tree": node.to_string(),
                "size": node.size(),
                "tried": block.tried,
                "fired": block.fired,
                "score_without": block.without.mean(),
            });
            with_share(record, &block.share)
        };
        json!({
            "mean_score": self.score.mean(),
            "standard_error": self.score.standard_error(),
            format!("{episode}s"): self.score.outcomes().len(),
            "blocks": self.tree.blocks().iter().zip(&self.blocks).map(block).collect::<Value>(),
            "idle": with_share(json!({}), &self.idle),
        })
    }

    /// Counts one episode. `ends` holds the pre-order index after each block.
    fn add(&mut self, trace: &Trace, ends: &[usize]) {
        self.tallies.clone_from(&trace.tallies);
        let shares = self.blocks.iter_mut().map(|block| &mut block.share);
        for share in shares.chain([&mut self.idle]) {
            share.tallies.resize(trace.tallies.len(), 0.0);
        }
        // For each agent, the blocks before `reached` have been tried since the root started at the first.
        let mut cursors = vec![(0, false); trace.agents.len().max(1)];
        for (before, round) in turns(&trace.ticks) {
            let (reached, has_fired) = &mut cursors[before.agent];
            let mut actor = None;
            for visit in &before.visits {
                let block = ends.partition_point(|&end| end <= visit.node);
                // A reactive root goes back to its first block without ending.
                if visit.is_first || block + 1 < *reached {
                    *reached = 0;
                }
                for tried in self.blocks.iter_mut().take(block + 1).skip(*reached) {
                    (tried.tried, *has_fired) = (tried.tried + 1, false);
                }
                (*reached, actor) = (block + 1, visit.acted.then_some(block));
            }
            let share = match actor.map(|block| &mut self.blocks[block]) {
                Some(block) => {
                    block.fired += u64::from(!std::mem::replace(has_fired, true));
                    &mut block.share
                }
                None => &mut self.idle,
            };
            share.ticks += 1;
            let (first, after, agents) =
                (&round[0], &round[round.len() - 1], (round.len() - 1) as f64);
            share.reward += (after.score - first.score) / agents;
            let rises = after.tallies.iter().zip(&first.tallies);
            for (total, (after, before)) in share.tallies.iter_mut().zip(rises) {
                *total += (after - before) / agents;
            }
        }
    }
}

/// Each tick but the last, with the round that it is in and the tick after that. In a round no agent
/// has two turns, and they share what is gained in it.
fn turns(ticks: &[Tick]) -> Vec<(&Tick, &[Tick])> {
    let (mut turns, mut start) = (Vec::new(), 0);
    for end in 1..ticks.len() {
        let round = &ticks[start..end];
        if end + 1 == ticks.len() || round.iter().any(|it| it.agent == ticks[end].agent) {
            turns.extend(round.iter().map(|tick| (tick, &ticks[start..=end])));
            start = end;
        }
    }
    turns
}
