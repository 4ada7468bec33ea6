//! Refuses the edits of a user's tree that play cannot vouch for.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::Evaluator;
use niwaki_support::Error;

use crate::tools::usage::Usage;

pub(super) struct Guard<'a> {
    hand_written: &'a [Tree],
    /// Whether the tree that is pruned is itself one of them.
    is_all_hand_written: bool,
    /// That of the tree as it stands.
    usage: Option<Usage>,
}

impl<'a> Guard<'a> {
    pub fn new(tree: &Tree, hand_written: &'a [Tree]) -> Self {
        Self {
            is_all_hand_written: hand_written.contains(tree),
            hand_written,
            usage: None,
        }
    }

    fn observe(
        &mut self,
        tree: &Tree,
        seeds: &[i64],
        evaluator: &mut Evaluator,
    ) -> Result<Usage, Error> {
        let known = self.usage.take().filter(|it| it.tree == *tree);
        known.map_or_else(|| Usage::of(evaluator, tree, seeds), Ok)
    }

    /// Whether `part` asks something that one of the user's trees asks.
    fn is_users(&self, part: &Node, usage: &Usage) -> bool {
        let theirs = || self.hand_written.iter().flat_map(|it| it.root().walk());
        let mut conditions = part.walk().filter(|it| usage.is_condition(it));
        self.is_all_hand_written || conditions.any(|own| theirs().any(|it| it == own))
    }

    pub fn allows(
        &mut self,
        candidate: &Tree,
        best: &Tree,
        seeds: &[i64],
        evaluator: &mut Evaluator,
    ) -> Result<bool, Error> {
        let may_starve = candidate.clone().asking_kept_rules(evaluator.vocabulary()) != *candidate;
        if self.hand_written.is_empty() && !may_starve {
            return Ok(true);
        }
        let usage = self.observe(best, seeds, evaluator)?;
        let untested = usage.untested_nodes(|part| self.is_users(part, &usage));
        let changed = changed_nodes(best, candidate);
        let usage = self.usage.insert(usage);
        if changed.iter().any(|&(index, _)| untested[index]) {
            return Ok(false);
        }
        // A term, a value or a timer that has made no difference so far may be there for a rare case.
        let leaves = |tree: &Tree| tree.root().walk().filter(|it| it.is_leaf()).count();
        let needs_difference = self.is_all_hand_written
            && leaves(candidate) >= leaves(best)
            && changed.iter().any(|it| !matches!(it.1, Node::Loop(..)));
        if !needs_difference && !may_starve {
            return Ok(true);
        }
        let new = Usage::of(evaluator, candidate, seeds)?;
        Ok((!needs_difference || new.differs_from(usage))
            && (!may_starve || new.asks_as_often_as(usage)))
    }

    /// The user's untested rules in `tree`, each on one line: those that have run, and the others.
    pub fn untested_rules(
        &mut self,
        tree: &Tree,
        seeds: &[i64],
        evaluator: &mut Evaluator,
    ) -> Result<[Vec<String>; 2], Error> {
        let mut lists = [Vec::new(), Vec::new()];
        if !self.hand_written.is_empty() {
            let usage = self.observe(tree, seeds, evaluator)?;
            let rules = usage.untested_rules().into_iter();
            for rule in rules.filter(|it| self.is_users(it.node, &usage)) {
                lists[usize::from(!rule.has_run)].push(rule.text());
            }
        }
        Ok(lists)
    }
}

/// The nodes of `old` between the first and the last that `new` lacks, with their pre-order indices.
/// Plain sequences and selectors come and go with folding, and are passed over.
fn changed_nodes<'a>(old: &'a Tree, new: &'a Tree) -> Vec<(usize, &'a Node)> {
    let marks = |tree: &'a Tree| {
        let nodes = tree.root().walk().enumerate();
        Vec::from_iter(nodes.filter(|it| !matches!(it.1, Node::Sequence(_) | Node::Selector(_))))
    };
    let (mut old, mut new) = (&marks(old)[..], &marks(new)[..]);
    let are_alike = |a: &Node, b: &Node| a == b || !a.is_leaf() && a.label() == b.label();
    while let ([a, olds @ ..], [b, news @ ..]) = (old, new)
        && are_alike(a.1, b.1)
    {
        (old, new) = (olds, news);
    }
    while let ([olds @ .., a], [news @ .., b]) = (old, new)
        && are_alike(a.1, b.1)
    {
        (old, new) = (olds, news);
    }
    old.to_vec()
}
