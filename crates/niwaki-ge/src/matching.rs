//! From a text back to a genome, with Earley's parser, which takes any context-free grammar.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::grammar::{START, Symbol};
use crate::{Codon, Grammar, Random};

/// The search gives up after this many steps, which only a very ambiguous grammar needs.
const MAX_STEPS: usize = 2_000_000;

/// An alternative whose first `done` symbols match the text from `origin` on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    rule: usize,
    alternative: usize,
    done: usize,
    origin: usize,
}

/// An item, and the first way in which it was reached.
#[derive(Clone, Copy)]
struct Entry {
    item: Item,
    /// The entry with one symbol less.
    before: Option<usize>,
    /// The finished entry that matched that symbol, if it is a rule.
    below: Option<usize>,
}

#[derive(Default)]
struct Chart {
    entries: Vec<Entry>,
    seen: HashSet<(usize, Item)>,
    /// The entries that are still to be looked at, by their place in the text.
    agenda: BTreeMap<usize, Vec<usize>>,
    steps: usize,
}

impl Chart {
    fn add(&mut self, at: usize, item: Item, before: Option<usize>, below: Option<usize>) {
        self.steps += 1;
        if self.seen.insert((at, item)) {
            self.agenda.entry(at).or_default().push(self.entries.len());
            self.entries.push(Entry {
                item,
                before,
                below,
            });
        }
    }

    fn predict(&mut self, grammar: &Grammar, rule: usize, at: usize) {
        for alternative in 0..grammar.rules[rule].alternatives.len() {
            let item = Item {
                rule,
                alternative,
                done: 0,
                origin: at,
            };
            self.add(at, item, None, None);
        }
    }

    fn advance(&mut self, entry: usize, to: usize, below: Option<usize>) {
        let mut item = self.entries[entry].item;
        item.done += 1;
        self.add(to, item, Some(entry), below);
    }

    fn next(&mut self) -> Option<(usize, usize)> {
        let mut first = self.agenda.first_entry()?;
        let next = (*first.key(), first.get_mut().pop()?);
        if first.get().is_empty() {
            first.remove();
        }
        Some(next)
    }

    /// The items of the derivation under a finished entry, leftmost first.
    fn derivation(&self, top: usize) -> impl Iterator<Item = Item> {
        let mut stack = vec![top];
        std::iter::from_fn(move || {
            let entry = self.entries[stack.pop()?];
            let chain = std::iter::successors(Some(entry), |link| Some(self.entries[link.before?]));
            stack.extend(chain.filter_map(|link| link.below));
            Some(entry.item)
        })
    }
}

impl Grammar {
    /// A genome that maps to `text`, white space and letter case aside, with a random tail of
    /// `tail` times its length. `None` if the grammar cannot write the text, or the search is too long.
    pub fn genome_for(&self, text: &str, tail: f64, random: &mut Random) -> Option<Vec<Codon>> {
        let (chart, top) = self.recognise(&letters(text).collect::<Vec<_>>())?;
        let mut genome = Vec::new();
        for (step, item) in chart.derivation(top).enumerate() {
            if step > MAX_STEPS {
                return None;
            }
            let options = self.rules[item.rule].alternatives.len();
            if options > 1 {
                // Like any other codon, it must be unbiased when another rule comes to read it.
                let multiple = random.below(Codon::MAX as usize / options);
                genome.push((multiple * options + item.alternative) as Codon);
            }
        }
        let tail = (genome.len() as f64 * tail).round() as usize;
        genome.extend((0..tail).map(|_| random.codon()));
        Some(genome)
    }

    /// The chart, and its entry in which the start rule matches the whole text.
    fn recognise(&self, text: &[u8]) -> Option<(Chart, usize)> {
        let mut chart = Chart::default();
        // By place and rule: the entries that need the rule there, and one in which it matched nothing.
        let mut waiting = HashMap::<_, Vec<usize>>::new();
        let mut empty = HashMap::new();
        chart.predict(self, START, 0);
        while chart.steps < MAX_STEPS {
            let (at, entry) = chart.next()?;
            let item = chart.entries[entry].item;
            let alternative = &self.rules[item.rule].alternatives[item.alternative];
            if item.done == alternative.parts.len() * alternative.times {
                if (item.rule, item.origin, at) == (START, 0, text.len()) {
                    return Some((chart, entry));
                }
                if item.origin == at {
                    empty.insert((at, item.rule), entry);
                }
                for &above in waiting.get(&(item.origin, item.rule)).into_iter().flatten() {
                    chart.advance(above, at, Some(entry));
                }
                continue;
            }
            match &alternative.parts[item.done % alternative.parts.len()].symbol {
                Symbol::Marker => chart.advance(entry, at, None),
                Symbol::Terminal(terminal) => {
                    let end = letters(&terminal.text).try_fold(at, |at, letter| {
                        (text.get(at) == Some(&letter)).then_some(at + 1)
                    });
                    if let Some(end) = end {
                        chart.advance(entry, end, None);
                    }
                }
                &Symbol::Rule(rule) => {
                    let others = waiting.entry((at, rule)).or_default();
                    if others.is_empty() {
                        chart.predict(self, rule, at);
                    }
                    others.push(entry);
                    if let Some(&below) = empty.get(&(at, rule)) {
                        chart.advance(entry, at, Some(below));
                    }
                }
            }
        }
        None
    }
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    let visible = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    visible.map(|byte| byte.to_ascii_lowercase())
}
