//! Which parts of a tree have been seen at work.
//!
//! Play says nothing about a rule for a situation that has hardly come up, however much depends on it
//! there. Such a part is *untested*, and pruning and searches leave it in a user's tree.

use std::hash::{DefaultHasher, Hash, Hasher};

use niwaki_bt::syntax::Node;
use niwaki_bt::{LeafKind, Tree, Vocabulary};
use niwaki_play::{Detail, Evaluator, Player, Trace};
use niwaki_search::{Path, episodes};
use niwaki_support::Error;

/// A part is tested once it has been at work in this many episodes, or in half of all.
const ENOUGH_EPISODES: usize = 5;
const TRACES_AT_ONCE: usize = 64;

/// In how many episodes a leaf did each thing.
#[derive(Clone, Copy, Default)]
struct Counts {
    acted: usize,
    succeeded: usize,
    failed: usize,
}

/// What a tree did in some episodes.
pub(crate) struct Usage {
    pub tree: Tree,
    vocabulary: Vocabulary,
    /// For each node, in pre-order.
    counts: Vec<Counts>,
    /// For each episode, a hash of its actions and its outcome.
    plays: Vec<u64>,
    ticks: usize,
    /// The ticks in which no kept block was asked or under way.
    starved_ticks: usize,
}

/// A largest part of a tree that has actions, and of them only untested ones.
pub(crate) struct UntestedRule<'a> {
    pub node: &'a Node,
    pub path: Path,
    /// The pre-order index of its node.
    index: usize,
    pub has_run: bool,
}

impl UntestedRule<'_> {
    /// The rule on one line.
    pub fn text(&self) -> String {
        let text = self.node.to_string();
        Vec::from_iter(text.lines().map(str::trim)).join(" ")
    }
}

impl Usage {
    pub fn of(evaluator: &mut Evaluator, tree: &Tree, seeds: &[i64]) -> Result<Self, Error> {
        let player = Player::new(tree.clone(), evaluator.vocabulary())?;
        let mut usage = Self {
            tree: tree.clone(),
            vocabulary: evaluator.vocabulary().clone(),
            counts: vec![Counts::default(); tree.size()],
            plays: Vec::new(),
            ticks: 0,
            starved_ticks: 0,
        };
        for batch in episodes(seeds, 0..evaluator.description().cases)?.chunks(TRACES_AT_ONCE) {
            let traces = evaluator.trace(&player, batch, &Detail::default())?;
            traces.iter().for_each(|trace| usage.add(trace));
        }
        Ok(usage)
    }

    fn add(&mut self, trace: &Trace) {
        let (tree, mut hasher) = (&self.tree, DefaultHasher::new());
        // A game that does not trace its episodes tells only which blocks have acted.
        let is_active = |node| {
            trace.ticks.is_empty()
                && trace.outcome.active_blocks() >> tree.block_of(node).min(63) & 1 == 1
        };
        let mut seen: Vec<_> = (0..tree.size()).map(|it| [is_active(it); 3]).collect();
        let kept = tree.kept_blocks();
        let first_free = 1 + kept.iter().map(Node::size).sum::<usize>();
        for tick in &trace.ticks {
            for visit in &tick.visits {
                let is_request = self.vocabulary.leaves()[visit.leaf].kind() == LeafKind::Request;
                seen[visit.node][0] |= visit.acted || is_request;
                seen[visit.node][1 + usize::from(visit.failed)] = true;
                if visit.acted {
                    visit.leaf.hash(&mut hasher);
                }
            }
            let numbers = tick.action.iter().flat_map(|it| &it.numbers);
            numbers.for_each(|it| it.to_bits().hash(&mut hasher));
            let is_starved = tick.visits.iter().all(|it| it.node >= first_free);
            self.starved_ticks += usize::from(is_starved && !tick.visits.is_empty());
        }
        trace.outcome.score().to_bits().hash(&mut hasher);
        self.plays.push(hasher.finish());
        self.ticks += trace.ticks.len();
        for (counts, [acted, succeeded, failed]) in self.counts.iter_mut().zip(seen) {
            counts.acted += usize::from(acted);
            counts.succeeded += usize::from(succeeded);
            counts.failed += usize::from(failed);
        }
    }

    fn enough(&self) -> usize {
        ENOUGH_EPISODES.min(self.plays.len().div_ceil(2))
    }

    /// Whether the two have played the same episodes differently, often enough to judge that.
    pub fn differs_from(&self, other: &Self) -> bool {
        let pairs = self.plays.iter().zip(&other.plays);
        pairs.filter(|(a, b)| a != b).count() >= self.enough()
    }

    /// Whether its kept rules are known to have been asked in as large a share of the ticks.
    pub fn asks_as_often_as(&self, other: &Self) -> bool {
        self.ticks > 0 && self.starved_ticks * other.ticks <= other.starved_ticks * self.ticks
    }

    /// The untested rules, in their order. An idle action that is written in is no rule.
    pub fn untested_rules(&self) -> Vec<UntestedRule<'_>> {
        let (mut found, mut stack) = (Vec::new(), vec![(self.tree.root(), Path::new(), 0)]);
        let idle = self.vocabulary.idle().map(|it| Node::named(it.name()));
        while let Some((node, path, index)) = stack.pop() {
            let actions = node.walk().zip(&self.counts[index..]);
            let actions = actions.filter(|(it, _)| it.is_leaf() && !self.is_condition(it));
            match actions.map(|(_, counts)| counts.acted).max() {
                Some(most) if most < self.enough() && !(path.is_empty() && node.is_selector()) => {
                    let has_run = most > 0;
                    found.extend((Some(node) != idle.as_ref()).then_some(UntestedRule {
                        node,
                        path,
                        index,
                        has_run,
                    }));
                }
                _ => {
                    let mut end = index + node.size();
                    for (place, child) in node.children().iter().enumerate().rev() {
                        end -= child.size();
                        stack.push((child, [&path[..], &[place]].concat(), end));
                    }
                }
            }
        }
        found
    }

    /// For each node in pre-order, whether it is in an untested rule, or is a condition with an untested
    /// answer. Only the rules and conditions that pass `counts` do.
    pub fn untested_nodes(&self, counts: impl Fn(&Node) -> bool) -> Vec<bool> {
        let nodes = self.tree.root().walk().zip(&self.counts);
        let mut untested = Vec::from_iter(nodes.map(|(node, it)| {
            self.is_condition(node) && it.succeeded.min(it.failed) < self.enough() && counts(node)
        }));
        for rule in self.untested_rules().iter().filter(|it| counts(it.node)) {
            untested[rule.index..][..rule.node.size()].fill(true);
        }
        untested
    }

    pub fn is_condition(&self, node: &Node) -> bool {
        let leaf = self.vocabulary.leaf_of(node);
        leaf.is_some_and(|it| it.kind() == LeafKind::Condition)
    }
}
