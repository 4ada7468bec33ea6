//! From a text back to a genome, with Earley's parser, which takes any context-free grammar.

use std::collections::{HashMap, HashSet};

use crate::grammar::{START, Symbol, Terminal};
use crate::{Codon, Grammar, Random};

/// The search gives up after this many steps, which only a very ambiguous grammar needs.
const MAX_STEPS: usize = 2_000_000;

/// A point in the text, with what decides whether a bare word is written after a space there.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    offset: usize,
    after_bare_word: bool,
    gap: bool,
}

impl Place {
    /// The place after `terminal`, if that is what comes next in a [`tidy`] text.
    fn after(self, terminal: &Terminal, text: &[u8]) -> Option<Self> {
        let shortest = || self.after_words(terminal, &shortest_numbers(&terminal.text)?, text);
        self.after_words(terminal, &terminal.text, text)
            .or_else(shortest)
    }

    fn after_words(self, terminal: &Terminal, words: &str, text: &[u8]) -> Option<Self> {
        let space = (self.gap && terminal.bare).then_some(b' ');
        let mut offset = self.offset;
        for byte in space.into_iter().chain(words.bytes()) {
            let next = text.get(offset);
            if byte.is_ascii_whitespace() {
                if is_word(text[..offset].last()) && is_word(next) {
                    return None;
                }
                offset += usize::from(next == Some(&b' '));
            } else {
                next.filter(|next| next.eq_ignore_ascii_case(&byte))?;
                offset += 1;
            }
        }
        Some(Self {
            offset,
            after_bare_word: terminal.bare,
            gap: false,
        })
    }
}

/// An alternative whose first `done` symbols match the text from `origin` on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    rule: usize,
    alternative: usize,
    done: usize,
    origin: Place,
    end: Place,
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
    seen: HashSet<Item>,
    steps: usize,
}

impl Chart {
    fn add(&mut self, item: Item, before: Option<usize>, below: Option<usize>) {
        self.steps += 1;
        if self.seen.insert(item) {
            self.entries.push(Entry {
                item,
                before,
                below,
            });
        }
    }

    fn predict(&mut self, grammar: &Grammar, rule: usize, at: Place) {
        for alternative in 0..grammar.rules[rule].alternatives.len() {
            let item = Item {
                rule,
                alternative,
                done: 0,
                origin: at,
                end: at,
            };
            self.add(item, None, None);
        }
    }

    fn advance(&mut self, entry: usize, end: Place, below: Option<usize>) {
        let mut item = self.entries[entry].item;
        (item.done, item.end) = (item.done + 1, end);
        self.add(item, Some(entry), below);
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
    /// A genome that maps to `text`, layout, letter case and the spelling of numbers aside, with a random tail of
    /// `tail` times its length. `None` if the grammar cannot write the text, or the search is too long.
    pub fn genome_for(&self, text: &str, tail: f64, random: &mut Random) -> Option<Vec<Codon>> {
        let mut chart = Chart::default();
        let top = self.recognise(&mut chart, &tidy(text))?;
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

    /// Whether [`Grammar::genome_for`] gives up before it knows if the grammar can write `text`.
    pub fn gives_up_on(&self, text: &str) -> bool {
        let mut chart = Chart::default();
        match self.recognise(&mut chart, &tidy(text)) {
            Some(top) => chart.derivation(top).nth(MAX_STEPS + 1).is_some(),
            None => chart.steps > MAX_STEPS,
        }
    }

    /// The chart's entry in which the start rule matches the whole text.
    fn recognise(&self, chart: &mut Chart, text: &[u8]) -> Option<usize> {
        // By place and rule: the entries that need the rule there, and those that have matched it.
        let mut waiting = HashMap::<_, Vec<usize>>::new();
        let mut finished = HashMap::<_, Vec<usize>>::new();
        chart.predict(self, START, Place::default());
        for entry in 0.. {
            if chart.steps > MAX_STEPS {
                break;
            }
            let item = chart.entries.get(entry)?.item;
            let alternative = &self.rules[item.rule].alternatives[item.alternative];
            let parts = &alternative.parts;
            if item.done == parts.len() * alternative.times {
                let key = (item.origin, item.rule);
                if key == (Place::default(), START) && item.end.offset == text.len() {
                    return Some(entry);
                }
                finished.entry(key).or_default().push(entry);
                for &above in waiting.get(&key).into_iter().flatten() {
                    chart.advance(above, item.end, Some(entry));
                }
                continue;
            }
            let (part, mut at) = (&parts[item.done % parts.len()], item.end);
            at.gap |= at.after_bare_word && (part.spaced || item.done >= parts.len());
            match &part.symbol {
                Symbol::Marker => chart.advance(entry, at, None),
                Symbol::Terminal(terminal) => {
                    if let Some(end) = at.after(terminal, text) {
                        chart.advance(entry, end, None);
                    }
                }
                &Symbol::Rule(rule) => {
                    let others = waiting.entry((at, rule)).or_default();
                    if others.is_empty() {
                        chart.predict(self, rule, at);
                    }
                    others.push(entry);
                    for &below in finished.get(&(at, rule)).into_iter().flatten() {
                        chart.advance(entry, chart.entries[below].item.end, Some(below));
                    }
                }
            }
        }
        None
    }
}

/// `text` with its numbers as trees print them, `1.0` as `1`, if that changes it.
fn shortest_numbers(text: &str) -> Option<String> {
    let is_part = |c: char| c.is_alphanumeric() || "_.+-".contains(c);
    let shorten = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_part(c));
        let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
        number.map_or(piece.to_owned(), |it| {
            format!("{it}{}", &piece[word.len()..])
        })
    };
    let has_digits = text.contains(|c: char| c.is_ascii_digit());
    let short = has_digits.then(|| text.split_inclusive(|c| !is_part(c)).map(shorten).collect());
    short.filter(|short: &String| short != text)
}

fn is_word(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// The text with no white space but one space between two words.
fn tidy(text: &str) -> Vec<u8> {
    let mut tidy = Vec::new();
    for piece in text.split_ascii_whitespace().map(str::as_bytes) {
        if is_word(tidy.last()) && is_word(piece.first()) {
            tidy.push(b' ');
        }
        tidy.extend(piece);
    }
    tidy
}
