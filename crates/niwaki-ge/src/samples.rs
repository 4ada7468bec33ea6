//! Small texts that between them use a grammar's alternatives, for the caller to check.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::Grammar;
use crate::analysis::{Choice, choices};
use crate::derivation::{Guide, Site};
use crate::grammar::{Alternative, Terminal};

/// The total size of the samples after which only new terminals earn another. In a chain of n
/// rules, each way out needs its own text of length up to n, so some bound is needed.
const THOROUGH_SIZE: usize = 4_000_000;

/// A derived text that knows which line of the grammar wrote each part of it.
#[derive(Clone, Debug)]
pub struct Sample<'g> {
    text: String,
    pieces: Vec<(usize, &'g Terminal)>,
    line: usize,
}

impl Sample<'_> {
    /// The derived text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line of the alternative that this sample was made to show.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The line of the grammar that wrote the byte at `offset` of the text.
    pub fn line_at(&self, offset: usize) -> usize {
        let begun = &self.pieces[..self.pieces.partition_point(|&(start, _)| start <= offset)];
        begun.last().map_or(self.line, |(start, terminal)| {
            terminal.line_at(offset - start)
        })
    }
}

impl Grammar {
    /// For each reachable alternative that no earlier sample used, the smallest text that uses it.
    ///
    /// Once the samples add up to 4 million bytes and symbols, only alternatives with a terminal that has
    /// not yet appeared get one. Every reachable terminal always appears.
    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        let mut targets: Vec<_> = choices(&self.rules)
            .filter_map(|choice| {
                let around = self.analysis.contexts[choice.rule]?.size;
                Some((
                    around + self.analysis.size.of(choice.rule, choice.alternative),
                    choice,
                ))
            })
            .collect();
        // The way to a distant alternative uses many nearer ones. But the smallest text of all comes
        // first, since a fault in it is in most of the others too.
        targets.sort_by_key(|&(size, _)| Reverse(size));
        targets.rotate_right(1);

        let mut seen = Seen::new(self);
        let mut spent = 0;
        targets.into_iter().filter_map(move |(size, target)| {
            let mut terminals = self.alternative(target).terminals();
            let wanted = !seen.alternatives[target.rule][target.alternative]
                && (spent < THOROUGH_SIZE
                    || terminals.any(|terminal| !seen.terminals.contains(&*terminal.text)));
            wanted.then(|| {
                spent += size;
                self.sample(target, &mut seen)
            })
        })
    }

    fn alternative(&self, choice: Choice) -> &Alternative {
        &self.rules[choice.rule].alternatives[choice.alternative]
    }

    fn sample<'g>(&'g self, target: Choice, seen: &mut Seen<'g>) -> Sample<'g> {
        let mut path = Vec::new();
        let mut choice = target;
        while let Some((parent, position)) =
            self.analysis.contexts[choice.rule].and_then(|c| c.parent)
        {
            path.push((position, choice.alternative));
            choice = parent;
        }
        path.push((0, choice.alternative));
        let line = self.alternative(target).line;
        let sample = Sample {
            text: String::new(),
            pieces: Vec::new(),
            line,
        };
        let mut sampler = Sampler {
            grammar: self,
            path,
            nesting: 0,
            seen,
            sample,
        };
        self.derive(&mut sampler)
            .expect("every alternative was found to fit when the grammar was read");
        sampler.sample
    }
}

struct Seen<'g> {
    alternatives: Vec<Vec<bool>>,
    terminals: HashSet<&'g str>,
}

impl Seen<'_> {
    fn new(grammar: &Grammar) -> Self {
        let alternatives = grammar
            .rules
            .iter()
            .map(|rule| vec![false; rule.alternatives.len()]);
        Self {
            alternatives: alternatives.collect(),
            terminals: HashSet::new(),
        }
    }
}

/// Follows a path down to one alternative, and takes the shortest way everywhere else.
struct Sampler<'g, 's> {
    grammar: &'g Grammar,
    /// The steps still to take, the next one last: a position, and the alternative to choose there.
    path: Vec<(usize, usize)>,
    /// The nesting at which the next step lies.
    nesting: usize,
    seen: &'s mut Seen<'g>,
    sample: Sample<'g>,
}

impl<'g> Guide<'g> for Sampler<'g, '_> {
    fn choose(&mut self, site: Site) -> Option<usize> {
        let step = self
            .path
            .pop_if(|(position, _)| site.nesting == self.nesting && site.position == *position);
        self.nesting += usize::from(step.is_some());
        let rule = site.rule;
        let alternative = step.map_or(self.grammar.analysis.size.best(rule), |(_, chosen)| chosen);
        if !std::mem::replace(&mut self.seen.alternatives[rule][alternative], true) {
            let terminals = self
                .grammar
                .alternative(Choice { rule, alternative })
                .terminals();
            self.seen
                .terminals
                .extend(terminals.map(|terminal| terminal.text.as_str()));
        }
        Some(alternative)
    }

    fn write(&mut self, terminal: &'g Terminal, space: bool) {
        let Sample { text, pieces, .. } = &mut self.sample;
        text.extend(space.then_some(' '));
        pieces.push((text.len(), terminal));
        text.push_str(&terminal.text);
    }
}
