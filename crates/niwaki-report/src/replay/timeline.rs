//! What every page holds: a tree, and what it did in each tick.

use std::collections::HashSet;
use std::hash::Hash;

use serde::Serialize;

use super::interner::Interner;
use super::outline::Line;

/// Consecutive ticks. The page reads the `node`, `leaf` and `answer` of each visit `V`.
#[derive(Debug, Serialize)]
pub struct Timeline<V> {
    title: String,
    first: usize,
    rate: u32,
    tree: Vec<Line>,
    visits: Interner<V>,
    /// The places of each tick's visits.
    ticks: Vec<Vec<usize>>,
}

impl<V: Clone + Eq + Hash> Timeline<V> {
    /// An empty timeline that starts at tick `first`, and has `rate` ticks a second.
    pub fn new(title: &str, tree: Vec<Line>, first: usize, rate: u32) -> Self {
        Timeline {
            title: title.to_owned(),
            first,
            rate: rate.max(1),
            tree,
            visits: Interner::default(),
            ticks: Vec::new(),
        }
    }

    /// Adds the next tick. A tree that spins asks the same things hundreds of times, so only the
    /// last of equal visits is kept.
    pub fn push(&mut self, visits: impl IntoIterator<Item = V>) {
        let intern = |visit| self.visits.intern(visit);
        let all: Vec<_> = visits.into_iter().map(intern).collect();
        let mut known = HashSet::new();
        let latest = all.into_iter().rev().filter(|&index| known.insert(index));
        let mut indices: Vec<_> = latest.collect();
        indices.reverse();
        self.ticks.push(indices);
    }
}

impl<V: Serialize> Timeline<V> {
    /// A self-contained page that shows the tree and the controls around a game's stage.
    ///
    /// - `markup` has the stage's styles, and a `<template data-slot="…">` for each slot that it
    ///   fills: `stage`, `marks`, `status`, `options` or `notes`.
    /// - `script` defines the object `stage`, whose `show(index)` draws a tick.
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
