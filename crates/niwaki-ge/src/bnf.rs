//! Builds rules from the tokens of a BNF text.

use std::collections::HashMap;

use crate::grammar::{Alternative, Part, Rule, Symbol, Terminal};
use crate::lexer::{Kind, Token, tokens};
use crate::{GrammarError, nearest};

const MARKER: &str = "GEXOMarker";
const MAX_ALTERNATIVES: usize = 1_000_000;

/// The named rules in the order written, then one unnamed rule for each repeat.
pub(crate) fn rules(source: &str) -> Result<Vec<Rule>, GrammarError> {
    let tokens = tokens(source)?;
    reject_mistyped_definitions(&tokens)?;
    let mut builder = Builder::default();
    let bodies = builder.declare(tokens)?;
    for (rule, body) in bodies.into_iter().enumerate() {
        builder.rules[rule].alternatives = builder.alternatives(builder.rules[rule].line, body)?;
    }
    Ok(builder.rules)
}

/// `<a> := b` would read as more symbols of the rule above it.
fn reject_mistyped_definitions(tokens: &[Token]) -> Result<(), GrammarError> {
    for line in tokens.chunk_by(|a, b| a.line == b.line) {
        if let [first, second, ..] = line
            && let (Kind::Name(name), Kind::Terminal(sign)) = (&first.kind, &second.kind)
            && sign.bare
            && ["=", ":", ":=", "::", ":==", "->"].contains(&sign.text.as_str())
        {
            let message = format!("expected `::=` after <{name}>, found `{}`", sign.text);
            return Err(GrammarError::new(first.line, message));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Builder<'a> {
    rules: Vec<Rule>,
    index: HashMap<&'a str, usize>,
    alternatives: usize,
}

impl<'a> Builder<'a> {
    /// Registers every rule's name, and returns the tokens of each rule's body.
    fn declare(&mut self, tokens: Vec<Token<'a>>) -> Result<Vec<Vec<Token<'a>>>, GrammarError> {
        let mut bodies: Vec<Vec<Token>> = Vec::new();
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            if let Kind::Name(name) = token.kind
                && tokens
                    .next_if(|next| matches!(next.kind, Kind::Defines))
                    .is_some()
            {
                self.declare_rule(name, token.line)?;
                bodies.push(Vec::new());
            } else if let Some(body) = bodies.last_mut() {
                body.push(token);
            } else {
                return Err(GrammarError::new(
                    token.line,
                    "expected a rule, as in `<name> ::= a | b`",
                ));
            }
        }
        if bodies.is_empty() {
            return Err(GrammarError::new(1, "the grammar has no rules"));
        }
        Ok(bodies)
    }

    fn declare_rule(&mut self, name: &'a str, line: usize) -> Result<(), GrammarError> {
        if name == MARKER {
            return Err(GrammarError::new(
                line,
                format!("<{MARKER}> is built in and cannot be defined"),
            ));
        }
        if let Some(earlier) = self.index.insert(name, self.rules.len()) {
            let first = self.rules[earlier].line;
            let message = format!(
                "<{name}> is defined twice, first on line {first}; join the alternatives with `|`"
            );
            return Err(GrammarError::new(line, message));
        }
        self.rules.push(Rule {
            name: Some(name.to_owned()),
            line,
            alternatives: Vec::new(),
        });
        Ok(())
    }

    fn alternatives(
        &mut self,
        line: usize,
        body: Vec<Token>,
    ) -> Result<Vec<Alternative>, GrammarError> {
        let mut finished = Vec::new();
        let mut current = self.alternative(line)?;
        let mut body = body.into_iter().peekable();
        while let Some(Token { kind, line, spaced }) = body.next() {
            let symbol = match kind {
                Kind::Bar => {
                    finished.push(std::mem::replace(&mut current, self.alternative(line)?));
                    continue;
                }
                Kind::Defines => {
                    return Err(GrammarError::new(
                        line,
                        "`::=` must follow a rule's name in angle brackets",
                    ));
                }
                Kind::Name(MARKER) => Symbol::Marker,
                Kind::Name(name) => Symbol::Rule(self.resolve(name, line)?),
                Kind::Repeat { min, max } => {
                    Symbol::Rule(self.repeat(min, max, body.next(), line)?)
                }
                Kind::Range(values) => {
                    let mut each = self.numbers(&values, line)?;
                    // Alone, it is just the list that it stands for.
                    let ends = body
                        .peek()
                        .is_none_or(|next| matches!(next.kind, Kind::Bar));
                    if let Some(last) = each.pop_if(|_| ends && current.parts.is_empty()) {
                        finished.append(&mut each);
                        current = last;
                        continue;
                    }
                    Symbol::Rule(self.unnamed(each, line))
                }
                Kind::Terminal(terminal) => Symbol::Terminal(terminal),
            };
            let first = current.parts.is_empty();
            if first {
                current.line = line;
            }
            current.parts.push(Part {
                symbol,
                spaced: spaced && !first,
            });
        }
        finished.push(current);
        Ok(finished)
    }

    /// A new, empty alternative, counted against the limit.
    fn alternative(&mut self, line: usize) -> Result<Alternative, GrammarError> {
        self.alternatives += 1;
        if self.alternatives > MAX_ALTERNATIVES {
            let message = format!("the grammar has more than {MAX_ALTERNATIVES} alternatives");
            return Err(GrammarError::new(line, message));
        }
        Ok(Alternative {
            parts: Vec::new(),
            times: 1,
            line,
        })
    }

    /// Adds an unnamed rule with one alternative for each number of copies.
    fn repeat(
        &mut self,
        min: usize,
        max: usize,
        of: Option<Token>,
        line: usize,
    ) -> Result<usize, GrammarError> {
        let repeated = match of.map(|token| token.kind) {
            Some(Kind::Name(name)) if name != MARKER => self.resolve(name, line)?,
            _ => {
                return Err(GrammarError::new(
                    line,
                    format!("[{min}:{max}] must be followed by a <rule>"),
                ));
            }
        };
        let mut alternatives = Vec::new();
        for times in min..=max {
            let mut alternative = self.alternative(line)?;
            if times > 0 {
                alternative.times = times;
                alternative.parts.push(Part {
                    symbol: Symbol::Rule(repeated),
                    spaced: false,
                });
            }
            alternatives.push(alternative);
        }
        Ok(self.unnamed(alternatives, line))
    }

    fn numbers(
        &mut self,
        values: &[String],
        line: usize,
    ) -> Result<Vec<Alternative>, GrammarError> {
        let alone = |value: &String| {
            let (symbol, spaced) = (Symbol::Terminal(Terminal::new(value, true, line)), false);
            let parts = vec![Part { symbol, spaced }];
            Ok(Alternative {
                parts,
                ..self.alternative(line)?
            })
        };
        values.iter().map(alone).collect()
    }

    fn unnamed(&mut self, alternatives: Vec<Alternative>, line: usize) -> usize {
        self.rules.push(Rule {
            name: None,
            line,
            alternatives,
        });
        self.rules.len() - 1
    }

    fn resolve(&self, name: &str, line: usize) -> Result<usize, GrammarError> {
        self.index.get(name).copied().ok_or_else(|| {
            let names = self.rules.iter().filter_map(|rule| rule.name.as_deref());
            let hint = nearest(name, names.chain([MARKER]))
                .map(|near| format!("; did you mean <{near}>?"));
            GrammarError::new(
                line,
                format!("<{name}> is not defined{}", hint.unwrap_or_default()),
            )
        })
    }
}
