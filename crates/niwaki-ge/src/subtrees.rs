//! Typed variation: crossover and mutation of whole subtrees of the derivation.
//!
//! A leftmost derivation reads each subtree's codons in one stretch, so exchanging the stretches of
//! two expansions of one rule exchanges exactly those subtrees, and always gives valid genomes.

use std::ops::Range;

use crate::derivation::{Guide, Site};
use crate::initialisation::grow_from;
use crate::{Codon, Grammar, Random};

/// An expansion of a rule that had a choice.
struct Subtree {
    rule: usize,
    nesting: usize,
    codons: Range<usize>,
}

struct Surveyor<'a> {
    genome: &'a [Codon],
    read: usize,
    subtrees: Vec<Subtree>,
    /// The subtrees that have not ended yet, outermost first.
    open: Vec<usize>,
}

impl Surveyor<'_> {
    fn close_from(&mut self, nesting: usize) {
        while let Some(index) = self
            .open
            .pop_if(|index| self.subtrees[*index].nesting >= nesting)
        {
            self.subtrees[index].codons.end = self.read;
        }
    }
}

impl Guide<'_> for Surveyor<'_> {
    fn choose(
        &mut self,
        Site {
            rule,
            options,
            nesting,
            ..
        }: Site,
    ) -> Option<usize> {
        self.close_from(nesting);
        if options == 1 {
            return Some(0);
        }
        let codon = *self.genome.get(self.read)?;
        self.open.push(self.subtrees.len());
        self.subtrees.push(Subtree {
            rule,
            nesting,
            codons: self.read..self.read,
        });
        self.read += 1;
        Some(codon as usize % options)
    }
}

/// The subtrees of a genome, or none if it is invalid.
fn subtrees(grammar: &Grammar, genome: &[Codon]) -> Vec<Subtree> {
    let mut surveyor = Surveyor {
        genome,
        read: 0,
        subtrees: Vec::new(),
        open: Vec::new(),
    };
    if grammar.derive(&mut surveyor).is_none() {
        return Vec::new();
    }
    surveyor.close_from(0);
    surveyor.subtrees
}

fn pick<T>(mut items: Vec<T>, random: &mut Random) -> Option<T> {
    (!items.is_empty()).then(|| items.swap_remove(random.below(items.len())))
}

/// Exchanges a random subtree of one genome for one of the same rule in the other.
pub(crate) fn crossover(grammar: &Grammar, [a, b]: &mut [Vec<Codon>; 2], random: &mut Random) {
    let (mut in_a, mut in_b) = (subtrees(grammar, a), subtrees(grammar, b));
    let mut rules: Vec<_> = in_b.iter().map(|subtree| subtree.rule).collect();
    rules.sort_unstable();
    in_a.retain(|subtree| rules.binary_search(&subtree.rule).is_ok());
    let Some(mine) = pick(in_a, random) else {
        return;
    };
    in_b.retain(|subtree| subtree.rule == mine.rule);
    if let Some(theirs) = pick(in_b, random) {
        let given: Vec<_> = a
            .splice(mine.codons, b[theirs.codons.clone()].iter().copied())
            .collect();
        b.splice(theirs.codons, given);
    }
}

/// Grows `expected` random subtrees anew, on average.
pub(crate) fn mutate(
    grammar: &Grammar,
    genome: &mut Vec<Codon>,
    expected: f64,
    random: &mut Random,
) {
    for _ in 0..expected as usize + usize::from(random.chance(expected.fract())) {
        if let Some(old) = pick(subtrees(grammar, genome), random) {
            genome.splice(old.codons, grow_from(grammar, old.rule, random));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn children_are_valid_and_differ_in_one_subtree() {
        let grammar =
            Grammar::parse("<s> ::= <n>\"+\"<w>\n<n> ::= 1 | 2 | 3<n>\n<w> ::= a | b | c<w>")
                .unwrap();
        let text = |genome: &[Codon]| grammar.map(genome).expect("it is valid").text().to_owned();
        let (mut crossed, mut random) = (HashSet::new(), Random::new(1, 0));
        for _ in 0..200 {
            let mut pair = [vec![0, 0], vec![2, 1, 1]];
            crossover(&grammar, &mut pair, &mut random);
            crossed.insert(format!("{} {}", text(&pair[0]), text(&pair[1])));

            let mut genome = vec![0, 0];
            mutate(&grammar, &mut genome, 1.0, &mut random);
            assert!(text(&genome).starts_with("1+") || text(&genome).ends_with("+a"));
        }
        assert_eq!(
            crossed,
            ["32+a 1+b", "2+a 31+b", "1+b 32+a"]
                .map(String::from)
                .into()
        );
    }
}
