//! Marked crossover, marked swap and mutation.

use std::ops::Range;

use crate::{Codon, Grammar, Random};

/// Exchanges a stretch between two markers of one genome for such a stretch of the other.
pub(crate) fn crossover(grammar: &Grammar, [a, b]: &mut [Vec<Codon>; 2], random: &mut Random) {
    if let (Some(in_a), Some(in_b)) = (stretch(grammar, a, random), stretch(grammar, b, random)) {
        let from_a: Vec<_> = a.splice(in_a, b[in_b.clone()].iter().copied()).collect();
        b.splice(in_b, from_a);
    }
}

/// Makes two segments, each from one marker to the next, change places.
pub(crate) fn swap(grammar: &Grammar, genome: &mut [Codon], random: &mut Random) {
    let cuts = cuts(grammar, genome);
    if cuts.len() < 3 {
        return;
    }
    let (first, second) = random.two_below(cuts.len() - 1);
    let [a, b, c, d] = [first, first + 1, second, second + 1].map(|cut| cuts[cut]);
    let swapped = [&genome[c..d], &genome[b..c], &genome[a..b]].concat();
    genome[a..d].copy_from_slice(&swapped);
}

/// Gives `expected` effective codons, on average, a new random value.
pub(crate) fn mutate(grammar: &Grammar, genome: &mut [Codon], expected: f64, random: &mut Random) {
    let effective = grammar
        .outline(genome)
        .map_or(genome.len(), |mapping| mapping.effective());
    for codon in &mut genome[..effective] {
        if random.chance(expected / effective as f64) {
            *codon = random.codon();
        }
    }
}

fn stretch(grammar: &Grammar, genome: &[Codon], random: &mut Random) -> Option<Range<usize>> {
    let cuts = cuts(grammar, genome);
    (cuts.len() >= 2).then(|| {
        let (from, to) = random.two_below(cuts.len());
        cuts[from]..cuts[to]
    })
}

/// Where a genome may be cut: at its markers or, with fewer than two, anywhere in the effective part.
fn cuts(grammar: &Grammar, genome: &[Codon]) -> Vec<usize> {
    let mapping = grammar.outline(genome).unwrap_or_default();
    match mapping.markers() {
        [] | [_] => (0..=mapping.effective()).collect(),
        markers => markers.to_vec(),
    }
}
