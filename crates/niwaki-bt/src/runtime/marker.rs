//! Tells what every node of a tree did, for replays. It runs the tree again on the answers that its leaves gave.

use std::collections::BTreeMap;
use std::iter::successors;

use serde::Serialize;

use super::interpreter::LeafCaller;
use super::state::{NodeState, Operation};
use super::{Call, Program, Runner, Status};
use crate::syntax::{Node, Tree};
use crate::vocabulary::{CompileError, Vocabulary};

/// How a node stands at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeResult {
    /// It has succeeded.
    Success,
    /// It has failed.
    Failure,
    /// It is the leaf that has acted.
    Acted,
    /// It is above that leaf.
    Running,
    /// It was interrupted with more to do.
    Halted,
}

/// What one node did.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Mark {
    /// The node's pre-order index.
    pub node: usize,
    /// How it stands.
    pub result: NodeResult,
    /// For a timer or a chance, why, as in `3 ticks left`.
    pub reason: String,
    /// How many ticks ago that came about.
    pub age: usize,
}

/// Follows one agent through an episode.
pub struct Marker {
    runner: Runner,
    notes: Notes,
}

struct Notes {
    /// For each node, the one above it and the first after its last descendant.
    parents: Vec<Option<usize>>,
    ends: Vec<usize>,
    kinds: Vec<Kind>,
    /// The marks since each node last started.
    marks: BTreeMap<usize, Mark>,
    /// The leaf that acted in the last tick, and whether it had more to do.
    actor: Option<(usize, bool)>,
    /// The reason for the next mark of a node.
    reasons: BTreeMap<usize, String>,
    /// The timer of each timeout that has started.
    timers: BTreeMap<usize, u32>,
    /// The nodes that have ended in this tick.
    ended: Vec<usize>,
    /// The timeout that has run out in this tick.
    expired: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Timeout,
    Cooldown,
    Loop,
    Other,
}

fn ticks_left(count: u64) -> String {
    format!("{count} tick{} left", if count == 1 { "" } else { "s" })
}

impl Marker {
    /// One at the start of an episode, whose chance follows from `seed` as the agent's did.
    pub fn new(tree: &Tree, vocabulary: &Vocabulary, seed: i64) -> Result<Self, CompileError> {
        let nodes = Vec::from_iter(tree.root().walk());
        let ends = Vec::from_iter(nodes.iter().enumerate().map(|(at, it)| at + it.size()));
        let mut parents = vec![None; nodes.len()];
        for at in 1..nodes.len() {
            parents[at] = successors(Some(at - 1), |&it| parents[it]).find(|&it| ends[it] > at);
        }
        let kind = |node: &&Node| match node {
            Node::Timeout(..) => Kind::Timeout,
            Node::Cooldown(..) => Kind::Cooldown,
            Node::Loop(..) | Node::UntilFails(_) | Node::UntilFailsLimited(..) => Kind::Loop,
            _ => Kind::Other,
        };
        Ok(Self {
            runner: Runner::with_seed(&Program::compile_with(tree, vocabulary, true)?, seed),
            notes: Notes {
                parents,
                ends,
                kinds: nodes.iter().map(kind).collect(),
                marks: BTreeMap::new(),
                actor: None,
                reasons: BTreeMap::new(),
                timers: BTreeMap::new(),
                ended: Vec::new(),
                expired: None,
            },
        })
    }

    /// Runs a tick in which the leaves at these nodes gave these answers, and returns the marks in the order of the nodes.
    /// Marks of earlier ticks stay while they still explain the action. If the tree would not have asked those leaves,
    /// only they are marked.
    pub fn tick(&mut self, answers: &[(usize, Status)]) -> Vec<Mark> {
        let notes = &mut self.notes;
        notes
            .marks
            .retain(|_, it| !matches!(it.result, NodeResult::Running | NodeResult::Halted));
        notes.marks.values_mut().for_each(|it| it.age += 1);
        (notes.ended, notes.expired) = (Vec::new(), None);
        let earlier = notes.actor.take();
        let (mut interpreter, mut replay) = (
            self.runner.interpreter(),
            Replay {
                notes,
                answers,
                is_lost: false,
            },
        );
        let tick = &mut interpreter.begin_tick();
        interpreter.proceed(tick, &mut replay);
        if replay.is_lost || !replay.answers.is_empty() {
            self.runner.reset();
            notes.marks.clear();
            answers
                .iter()
                .for_each(|&(node, status)| notes.note_leaf(node, status));
        } else if let Some(state) = &interpreter.position.state {
            notes.note_the_end(earlier, state);
        }
        notes.marks.values().cloned().collect()
    }
}

impl Notes {
    fn set(&mut self, node: usize, result: NodeResult) {
        let reason = self.reasons.remove(&node).unwrap_or_default();
        self.marks.insert(
            node,
            Mark {
                node,
                result,
                reason,
                age: 0,
            },
        );
    }

    fn note_leaf(&mut self, node: usize, status: Status) {
        let result = match status {
            Status::Success => NodeResult::Success,
            Status::Failure => NodeResult::Failure,
            Status::Acted | Status::Running => {
                self.actor = Some((node, status == Status::Running));
                NodeResult::Acted
            }
        };
        self.set(node, result);
    }

    /// A node and those above it.
    fn path(&self, node: usize) -> Vec<usize> {
        successors(Some(node), |&it| self.parents[it]).collect()
    }

    /// Marks the nodes above the leaf that acts, and those that were left with more to do.
    fn note_the_end(&mut self, earlier: Option<(usize, bool)>, state: &NodeState) {
        let running = self.actor.map_or(Vec::new(), |it| self.path(it.0));
        for &node in running.iter().skip(1) {
            let timer = self.timers.get(&node);
            self.reasons
                .extend(timer.map(|&it| (node, ticks_left(state.ticks_left(it)))));
            self.set(node, NodeResult::Running);
        }
        let Some((leaf, was_running)) = earlier else {
            return;
        };
        let mut left = self.path(leaf);
        left.retain(|it| !self.ended.contains(it) && !running.contains(it));
        let had_more = was_running || left.iter().any(|&it| self.kinds[it] == Kind::Loop);
        for node in left
            .into_iter()
            .chain(self.expired)
            .filter(|it| !running.contains(it))
        {
            if Some(node) == self.expired {
                self.reasons.insert(node, "out of time".to_owned());
                self.set(node, NodeResult::Failure);
            } else if had_more {
                self.set(node, NodeResult::Halted);
            } else {
                self.marks.remove(&node);
            }
        }
    }
}

/// Gives a tick the answers that were recorded.
struct Replay<'r> {
    notes: &'r mut Notes,
    answers: &'r [(usize, Status)],
    is_lost: bool,
}

impl<'a> LeafCaller<'a> for Replay<'_> {
    fn call(&mut self, call: Call<'a>) -> Option<Status> {
        let answer = self
            .answers
            .split_off_first()
            .filter(|it| it.0 == call.node());
        self.is_lost = answer.is_none();
        let &(node, status) = answer?;
        self.notes.note_leaf(node, status);
        Some(status)
    }

    fn note(&mut self, node: u32, operation: Operation, is_second: bool, state: &NodeState) {
        let (notes, node) = (&mut *self.notes, node as usize);
        match (operation, notes.kinds[node]) {
            (Operation::Mark(None), _) => notes
                .marks
                .extract_if(node..notes.ends[node], |_, _| true)
                .for_each(drop),
            (Operation::Mark(Some(has_succeeded)), _) => {
                notes.ended.push(node);
                notes.set(
                    node,
                    if has_succeeded {
                        NodeResult::Success
                    } else {
                        NodeResult::Failure
                    },
                );
            }
            (Operation::Chance { .. }, _) if is_second => {
                notes.reasons.insert(node, "not drawn".to_owned());
            }
            (Operation::CheckTimer { timer }, Kind::Cooldown) if !is_second => {
                notes
                    .reasons
                    .insert(node, ticks_left(state.ticks_left(timer)));
            }
            (Operation::StartTimer { timer, .. }, Kind::Timeout) => {
                notes.timers.insert(node, timer);
            }
            // A timeout is checked by the leaf below it.
            (Operation::CheckTimer { timer }, Kind::Other) if is_second => {
                notes.expired = notes
                    .timers
                    .iter()
                    .find(|it| *it.1 == timer)
                    .map(|it| *it.0)
            }
            _ => {}
        }
    }
}
