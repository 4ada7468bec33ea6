//! A grammar as data.

use crate::analysis::Analysis;
use crate::{GrammarError, bnf};

const MAX_SOURCE: usize = 16 << 20;

/// The largest derivation: its bytes of text, and one more for each symbol.
pub(crate) const MAX_SIZE: usize = 4_000_000;

/// The index of the start rule.
pub(crate) const START: usize = 0;

/// A context-free grammar in which every rule is defined and can end.
#[derive(Clone, Debug)]
pub struct Grammar {
    source: String,
    pub(crate) rules: Vec<Rule>,
    pub(crate) analysis: Analysis,
}

impl Grammar {
    /// Reads BNF, in the dialect that `docs/grammars.md` describes.
    pub fn parse(source: &str) -> Result<Self, GrammarError> {
        if source.len() > MAX_SOURCE {
            let message = format!("the grammar is larger than {} MiB", MAX_SOURCE >> 20);
            return Err(GrammarError::new(1, message));
        }
        let source = source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let rules = bnf::rules(&source)?;
        let analysis = Analysis::of(&rules)?;
        Ok(Self {
            source,
            rules,
            analysis,
        })
    }

    /// The text that was read, with plain line ends.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The least depth of a derivation, in rules from the start rule down.
    pub fn shallowest(&self) -> usize {
        self.analysis.depth.of_rule(START)
    }

    /// The greatest depth of a derivation, or `None` if the grammar is recursive.
    pub fn deepest(&self) -> Option<usize> {
        self.analysis.deepest[START]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// `None` for the rule that stands for a repeat.
    pub name: Option<String>,
    pub line: usize,
    pub alternatives: Vec<Alternative>,
}

impl Rule {
    /// What the rule adds to a derivation's depth. A repeat is only a shorthand, so it adds nothing.
    pub fn levels(&self) -> usize {
        usize::from(self.name.is_some())
    }

    pub fn references(&self) -> impl Iterator<Item = usize> {
        self.alternatives.iter().flat_map(Alternative::references)
    }
}

/// `parts`, written out `times` times.
#[derive(Clone, Debug)]
pub(crate) struct Alternative {
    pub parts: Vec<Part>,
    pub times: usize,
    pub line: usize,
}

impl Alternative {
    pub fn references(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| match part.symbol {
            Symbol::Rule(rule) => Some(rule),
            _ => None,
        })
    }

    pub fn terminals(&self) -> impl Iterator<Item = &Terminal> {
        self.parts.iter().filter_map(|part| match &part.symbol {
            Symbol::Terminal(terminal) => Some(terminal),
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub symbol: Symbol,
    /// Whether white space parts it from the symbol before it in the alternative.
    pub spaced: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Symbol {
    Rule(usize),
    Terminal(Terminal),
    Marker,
}

#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    pub text: String,
    /// Written without quotes.
    pub bare: bool,
    line: usize,
    /// The offsets in `text` at which a line of the grammar ends.
    pub breaks: Vec<usize>,
}

impl Terminal {
    pub fn new(text: &str, bare: bool, line: usize) -> Self {
        Self {
            text: text.to_owned(),
            bare,
            line,
            breaks: Vec::new(),
        }
    }

    /// The line of the grammar on which a byte of the text stands.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line + self.breaks.partition_point(|&end| end < offset)
    }
}
