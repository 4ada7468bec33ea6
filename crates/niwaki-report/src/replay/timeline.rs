//! What every page holds: the trees, and what each agent's did in each of its turns.

use std::collections::HashSet;
use std::hash::Hash;

use niwaki_bt::Mark;
use serde::Serialize;

use super::interner::Interner;
use super::outline::Line;

/// Consecutive ticks. The page reads the `node`, `leaf` and `answer` of each visit `V`.
#[derive(Debug, Serialize)]
pub struct Timeline<V> {
    title: String,
    first: usize,
    length: usize,
    rate: u32,
    /// The tree of each side.
    trees: Vec<Vec<Line>>,
    visits: Interner<V>,
    marks: Interner<Vec<Mark>>,
    agents: Vec<Agent>,
}

/// One whom the page can follow.
#[derive(Debug, Serialize)]
struct Agent {
    name: String,
    side: usize,
    /// Each turn's tick, the places of its visits, and that of its marks.
    turns: Vec<(usize, Vec<usize>, usize)>,
    /// The tick from which it has no more turns while others do.
    gone: Option<usize>,
}

impl<V: Clone + Eq + Hash> Timeline<V> {
    /// A timeline of these ticks with no agents yet. It shows `rate` ticks a second.
    pub fn new(
        title: &str,
        trees: Vec<Vec<Line>>,
        ticks: std::ops::Range<usize>,
        rate: u32,
    ) -> Self {
        Timeline {
            title: title.to_owned(),
            first: ticks.start,
            // The controls need a tick to stand on.
            length: ticks.len().max(1),
            rate: rate.max(1),
            trees,
            visits: Interner::default(),
            marks: Interner::default(),
            agents: Vec::new(),
        }
    }

    /// Adds an agent that has the tree of that `side`. From the tick `gone` on it is out of the game.
    pub fn add_agent(&mut self, name: &str, side: usize, gone: Option<usize>) {
        self.agents.push(Agent {
            name: name.to_owned(),
            side,
            turns: Vec::new(),
            gone,
        });
    }

    /// Adds the next turn of the latest agent. A tree that spins asks the same things hundreds of times, so only the
    /// last of equal visits is kept.
    ///
    /// # Panics
    ///
    /// If there is no agent.
    pub fn push(&mut self, tick: usize, visits: impl IntoIterator<Item = V>, marks: Vec<Mark>) {
        let intern = |visit| self.visits.intern(visit);
        let all: Vec<_> = visits.into_iter().map(intern).collect();
        let mut known = HashSet::new();
        let latest = all.into_iter().rev().filter(|&index| known.insert(index));
        let mut indices: Vec<_> = latest.collect();
        indices.reverse();
        let agent = self.agents.last_mut().expect("an agent has been added");
        agent.turns.push((tick, indices, self.marks.intern(marks)));
    }
}

impl<V: Serialize> Timeline<V> {
    /// A self-contained page that shows the tree and the controls around a game's stage.
    ///
    /// - `markup` has the stage's styles, and a `<template data-slot="…">` for each slot that it
    ///   fills: `stage`, `marks`, `status`, `options` or `notes`.
    /// - `script` defines the object `stage`, whose `show(index)` draws a tick. Its `follow()`, if it has one,
    ///   hears that another agent is followed.
    /// - The script finds the fields of `data`, beside the timeline's, in `replay`, and `assets`
    ///   under that name.
    ///
    /// # Panics
    ///
    /// If `data` is no struct or map, or something cannot be written as JSON.
    pub fn page(
        &self,
        markup: &str,
        script: &str,
        data: &impl Serialize,
        assets: &impl Serialize,
    ) -> String {
        #[derive(Serialize)]
        struct Replay<T, D> {
            #[serde(flatten)]
            timeline: T,
            #[serde(flatten)]
            data: D,
        }
        let timeline = self;
        let json = serde_json::to_string(&(Replay { timeline, data }, assets));
        format!(
            "{}{markup}<script id=\"data\" type=\"application/json\">{}</script>\n<script>\n{}{script}{}{}</script>\n",
            include_str!("page.html"),
            // Without a `<`, no text in the data can close the element that holds it.
            json.expect("a recording is plain data")
                .replace('<', "\\u003c"),
            include_str!("prelude.js"),
            include_str!("tree.js"),
            include_str!("controls.js"),
        )
    }
}
