//! What a grammar can derive. Each pass is a loop over a queue, and takes O(n log n) time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::GrammarError;
use crate::grammar::{Alternative, MAX_SIZE, Rule, START, Symbol};

#[derive(Clone, Debug)]
pub(crate) struct Analysis {
    pub depth: Least,
    pub size: Least,
    /// For each rule, its greatest depth, or `None` if it leads to recursion.
    pub deepest: Vec<Option<usize>>,
    /// For each rule, its place in the smallest derivation that has it, or `None` if it is unused.
    pub contexts: Vec<Option<Context>>,
}

/// One alternative of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Choice {
    pub rule: usize,
    pub alternative: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Context {
    /// The size of everything around the rule.
    pub size: usize,
    /// The alternative that mentions the rule, and at which position. The start rule has none.
    pub parent: Option<(Choice, usize)>,
}

impl Analysis {
    pub fn of(rules: &[Rule]) -> Result<Self, GrammarError> {
        let mentions = mentions(rules);
        let depth = Least::solve(rules, &mentions, least_depth)?;
        let size = Least::solve(rules, &mentions, least_size)?;
        let contexts = contexts(rules, &size)?;
        let deepest = deepest(rules, &mentions);
        Ok(Self {
            depth,
            size,
            deepest,
            contexts,
        })
    }

    pub fn is_recursive(&self, alternative: &Alternative) -> bool {
        alternative
            .references()
            .any(|rule| self.deepest[rule].is_none())
    }
}

/// The least value that some measure of a derivation takes, from each rule and each alternative.
#[derive(Clone, Debug)]
pub(crate) struct Least {
    alternatives: Vec<Vec<usize>>,
    best: Vec<Option<usize>>,
}

impl Least {
    /// Knuth's generalisation of Dijkstra's algorithm: an alternative is measured once all its
    /// rules are, and the smallest alternative in the queue settles its rule.
    fn solve(
        rules: &[Rule],
        mentions: &[Vec<Choice>],
        measure: fn(&Self, &Rule, &Alternative) -> usize,
    ) -> Result<Self, GrammarError> {
        let count_references = |rule: &Rule| -> Vec<usize> {
            rule.alternatives
                .iter()
                .map(|alternative| alternative.references().count())
                .collect()
        };
        let mut waiting: Vec<_> = rules.iter().map(count_references).collect();
        let mut least = Self {
            alternatives: rules
                .iter()
                .map(|rule| vec![usize::MAX; rule.alternatives.len()])
                .collect(),
            best: vec![None; rules.len()],
        };
        let mut ready: Vec<_> = choices(rules)
            .filter(|c| waiting[c.rule][c.alternative] == 0)
            .collect();
        let mut queue = BinaryHeap::new();
        loop {
            for choice in ready.drain(..) {
                let rule = &rules[choice.rule];
                let value = measure(&least, rule, &rule.alternatives[choice.alternative]);
                least.alternatives[choice.rule][choice.alternative] = value;
                queue.push(Reverse((value, choice)));
            }
            let Some(Reverse((_, choice))) = queue.pop() else {
                break;
            };
            if least.best[choice.rule].is_some() {
                continue;
            }
            least.best[choice.rule] = Some(choice.alternative);
            for &user in &mentions[choice.rule] {
                waiting[user.rule][user.alternative] -= 1;
                if waiting[user.rule][user.alternative] == 0 {
                    ready.push(user);
                }
            }
        }
        match least.best.iter().position(Option::is_none) {
            Some(rule) => Err(endless(rules, &least.best, rule)),
            None => Ok(least),
        }
    }

    /// The alternative with which a rule takes its least value.
    pub fn best(&self, rule: usize) -> usize {
        self.best[rule].expect("a rule is settled before its users are measured")
    }

    pub fn of_rule(&self, rule: usize) -> usize {
        self.of(rule, self.best(rule))
    }

    pub fn of(&self, rule: usize, alternative: usize) -> usize {
        self.alternatives[rule][alternative]
    }
}

fn least_depth(depth: &Least, rule: &Rule, alternative: &Alternative) -> usize {
    let below = alternative.references().map(|child| depth.of_rule(child));
    rule.levels() + below.max().unwrap_or(0)
}

fn least_size(size: &Least, _: &Rule, alternative: &Alternative) -> usize {
    let parts = alternative.parts.iter().map(|part| match &part.symbol {
        Symbol::Rule(child) => size.of_rule(*child),
        Symbol::Terminal(terminal) => 1 + terminal.text.len(),
        Symbol::Marker => 1,
    });
    let once = parts.fold(0, usize::saturating_add);
    once.saturating_mul(alternative.times).saturating_add(1)
}

/// Blames a rule on the cycle, since the rules that merely lead to it are not at fault.
fn endless(rules: &[Rule], settled: &[Option<usize>], mut rule: usize) -> GrammarError {
    let mut seen = vec![false; rules.len()];
    while !seen[rule] {
        seen[rule] = rules[rule].name.is_some();
        let next = rules[rule]
            .references()
            .find(|&child| settled[child].is_none());
        rule = next.expect("an endless rule mentions an endless rule");
    }
    let name = rules[rule].name.as_deref().unwrap_or_default();
    let message =
        format!("<{name}> can never end; give it an alternative that does not lead back to it");
    GrammarError::new(rules[rule].line, message)
}

pub(crate) fn choices(rules: &[Rule]) -> impl Iterator<Item = Choice> {
    rules.iter().enumerate().flat_map(|(rule, body)| {
        (0..body.alternatives.len()).map(move |alternative| Choice { rule, alternative })
    })
}

/// For each rule, the alternatives that mention it, once for each mention.
fn mentions(rules: &[Rule]) -> Vec<Vec<Choice>> {
    let mut mentions = vec![Vec::new(); rules.len()];
    for choice in choices(rules) {
        for child in rules[choice.rule].alternatives[choice.alternative].references() {
            mentions[child].push(choice);
        }
    }
    mentions
}

/// Works up from the rules that mention none; those it never comes to lead to recursion.
fn deepest(rules: &[Rule], mentions: &[Vec<Choice>]) -> Vec<Option<usize>> {
    let mut waiting: Vec<_> = rules.iter().map(|rule| rule.references().count()).collect();
    let mut ready: Vec<_> = (0..rules.len())
        .filter(|&rule| waiting[rule] == 0)
        .collect();
    let mut deepest = vec![None; rules.len()];
    while let Some(rule) = ready.pop() {
        let below = rules[rule]
            .references()
            .filter_map(|child| deepest[child])
            .max();
        deepest[rule] = Some(rules[rule].levels() + below.unwrap_or(0));
        for user in &mentions[rule] {
            waiting[user.rule] -= 1;
            if waiting[user.rule] == 0 {
                ready.push(user.rule);
            }
        }
    }
    deepest
}

/// Shortest paths from the start rule. Refuses an alternative that no derivation has room for.
fn contexts(rules: &[Rule], sizes: &Least) -> Result<Vec<Option<Context>>, GrammarError> {
    let mut contexts = vec![None; rules.len()];
    let mut queue = BinaryHeap::from([Reverse((
        Context {
            size: 0,
            parent: None,
        },
        START,
    ))]);
    while let Some(Reverse((context, rule))) = queue.pop() {
        if contexts[rule].is_some() {
            continue;
        }
        contexts[rule] = Some(context);
        for (alternative, body) in rules[rule].alternatives.iter().enumerate() {
            let whole = context.size.saturating_add(sizes.of(rule, alternative));
            if whole > MAX_SIZE {
                let message = format!(
                    "the shortest text that uses this alternative is past the limit of {MAX_SIZE} bytes and symbols"
                );
                return Err(GrammarError::new(body.line, message));
            }
            for (position, part) in body.parts.iter().enumerate() {
                if let Symbol::Rule(child) = part.symbol {
                    let size = whole - sizes.of_rule(child);
                    let parent = Some((Choice { rule, alternative }, position));
                    queue.push(Reverse((Context { size, parent }, child)));
                }
            }
        }
    }
    Ok(contexts)
}
