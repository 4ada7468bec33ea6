//! Variation that knows how much each marked segment of a parent was used.

use crate::{Codon, Grammar, Random};

/// A genome cut at its markers.
pub(crate) struct Segments<'a> {
    head: &'a [Codon],
    /// Each segment with its uses.
    middle: Vec<(&'a [Codon], u32)>,
    rest: &'a [Codon],
}

impl<'a> Segments<'a> {
    /// `uses` has a count for what follows each marker. `None` if it does not fit the genome.
    pub fn of(grammar: &Grammar, genome: &'a [Codon], uses: &[u32]) -> Option<Self> {
        let mapping = grammar.outline(genome).filter(|_| uses.len() >= 2)?;
        let markers = Some(mapping.markers()).filter(|markers| markers.len() == uses.len())?;
        let middle = markers
            .windows(2)
            .zip(uses)
            .map(|(ends, &uses)| (&genome[ends[0]..ends[1]], uses));
        Some(Self {
            head: &genome[..markers[0]],
            middle: middle.collect(),
            rest: &genome[markers[markers.len() - 1]..],
        })
    }

    /// Drops the segments that were never used, unless all were.
    pub fn prune(&mut self) {
        if self.middle.iter().any(|&(_, uses)| uses > 0) {
            self.middle.retain(|&(_, uses)| uses > 0);
        }
    }

    /// Draws a segment, with odds that grow with its uses for each codon.
    pub fn draw(&self, random: &mut Random) -> (&'a [Codon], u32) {
        let odds = |&(codons, uses): &(&[Codon], u32)| 1 + 100 * uses as usize / codons.len();
        let mut ticket = random.below(self.middle.iter().map(odds).sum());
        let winner = self.middle.iter().find(|segment| {
            ticket
                .checked_sub(odds(segment))
                .map(|left| ticket = left)
                .is_none()
        });
        *winner.expect("the ticket is below the sum of the odds")
    }

    /// Takes in a segment at a random place; half the time, its own least used one gives way.
    pub fn adopt(&mut self, segment: (&'a [Codon], u32), random: &mut Random) {
        let least = (0..self.middle.len()).min_by_key(|&index| self.middle[index].1);
        if let Some(least) = least.filter(|_| random.chance(0.5)) {
            self.middle.remove(least);
        }
        self.middle
            .insert(random.below(self.middle.len() + 1), segment);
    }

    pub fn genome(&self) -> Vec<Codon> {
        let middle = self.middle.iter().map(|&(codons, _)| codons);
        [self.head]
            .into_iter()
            .chain(middle)
            .chain([self.rest])
            .flatten()
            .copied()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dead_segments_go_and_busy_ones_spread() {
        let grammar =
            Grammar::parse("<s> ::= <GEXOMarker><m>\n<m> ::= a<s> | b<s> | c<s> | end").unwrap();
        let genome = [0, 1, 2, 3, 99];
        let mut segments = Segments::of(&grammar, &genome, &[1, 0, 9, 10]).unwrap();
        segments.prune();
        assert_eq!(segments.genome(), [0, 2, 3, 99]);

        let mut random = Random::new(1, 0);
        let busy = (0..1000)
            .filter(|_| segments.draw(&mut random).0 == [2])
            .count();
        assert!((850..950).contains(&busy), "{busy}");
        assert!(Segments::of(&grammar, &genome, &[1, 1]).is_none());
    }
}
