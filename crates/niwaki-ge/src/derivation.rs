//! The leftmost derivation, which mapping, initialisation and sampling each steer in their own way.

use crate::Grammar;
use crate::grammar::{Alternative, MAX_SIZE, START, Symbol, Terminal};

/// A rule that is about to be expanded.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub rule: usize,
    /// How many alternatives it has.
    pub options: usize,
    /// The depth of the rule above it.
    pub depth: usize,
    /// How many expansions it lies within, repeats included.
    pub nesting: usize,
    /// Its position in the alternative above it.
    pub position: usize,
}

pub(crate) trait Guide<'g> {
    /// The alternative to take, or `None` to give up.
    fn choose(&mut self, site: Site) -> Option<usize>;

    /// The next piece of text, and whether a space must come before it.
    fn write(&mut self, _terminal: &'g Terminal, _space: bool) {}

    fn mark(&mut self) {}
}

struct Frame<'g> {
    alternative: &'g Alternative,
    position: usize,
    depth: usize,
}

impl Grammar {
    /// Derives one text. `None` if the guide gives up or the derivation grows past the limit.
    pub(crate) fn derive<'g>(&'g self, guide: &mut impl Guide<'g>) -> Option<()> {
        self.derive_from(START, guide)
    }

    /// [`Grammar::derive`], from any rule.
    pub(crate) fn derive_from<'g>(&'g self, rule: usize, guide: &mut impl Guide<'g>) -> Option<()> {
        let mut stack = vec![self.expand(guide, rule, &[])?];
        let mut size = 1;
        let (mut after_bare_word, mut gap) = (false, false);
        while let Some(frame) = stack.last_mut() {
            let Alternative { parts, times, .. } = frame.alternative;
            if frame.position == parts.len() * times {
                stack.pop();
                continue;
            }
            let part = &parts[frame.position % parts.len()];
            gap |= part.spaced || frame.position >= parts.len();
            frame.position += 1;
            size += 1;
            match &part.symbol {
                Symbol::Rule(rule) => stack.push(self.expand(guide, *rule, &stack)?),
                Symbol::Marker => guide.mark(),
                Symbol::Terminal(terminal) => {
                    guide.write(terminal, after_bare_word && gap && terminal.bare);
                    (after_bare_word, gap) = (terminal.bare, false);
                    size += terminal.text.len();
                }
            }
            if size > MAX_SIZE {
                return None;
            }
        }
        Some(())
    }

    fn expand<'g>(
        &'g self,
        guide: &mut impl Guide<'g>,
        rule: usize,
        above: &[Frame],
    ) -> Option<Frame<'g>> {
        let body = &self.rules[rule];
        let (depth, position) = above
            .last()
            .map_or((0, 0), |frame| (frame.depth, frame.position - 1));
        let options = body.alternatives.len();
        let chosen = guide.choose(Site {
            rule,
            options,
            depth,
            nesting: above.len(),
            position,
        })?;
        Some(Frame {
            alternative: &body.alternatives[chosen],
            position: 0,
            depth: depth + body.levels(),
        })
    }
}
