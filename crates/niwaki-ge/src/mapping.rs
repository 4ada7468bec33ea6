//! From a genome to its text.

use crate::Grammar;
use crate::derivation::{Guide, Site};
use crate::grammar::Terminal;

/// One integer of a genome.
pub type Codon = u32;

/// Crossover can double a genome's length each generation, so something must bound it.
const MAX_CODONS: usize = 100_000;

/// What a valid genome maps to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mapping {
    text: String,
    effective: usize,
    markers: Vec<usize>,
}

impl Mapping {
    /// The derived text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many codons were read. The rest of the genome is its tail.
    pub fn effective(&self) -> usize {
        self.effective
    }

    /// The codon indices at which a `<GEXOMarker>` was passed, ascending and distinct.
    pub fn markers(&self) -> &[usize] {
        &self.markers
    }
}

impl Grammar {
    /// Maps a genome, without wrapping. `None` if it runs out, or it or its text is too long.
    pub fn map(&self, genome: &[Codon]) -> Option<Mapping> {
        self.read::<true>(genome)
    }

    /// The mapping without its text, which the operators have no use for.
    pub(crate) fn outline(&self, genome: &[Codon]) -> Option<Mapping> {
        self.read::<false>(genome)
    }

    fn read<const TEXT: bool>(&self, genome: &[Codon]) -> Option<Mapping> {
        if genome.len() > MAX_CODONS {
            return None;
        }
        let mut reader = Reader::<TEXT> {
            genome,
            mapping: Mapping::default(),
        };
        self.derive(&mut reader)?;
        Some(reader.mapping)
    }
}

struct Reader<'a, const TEXT: bool> {
    genome: &'a [Codon],
    mapping: Mapping,
}

impl<const TEXT: bool> Guide<'_> for Reader<'_, TEXT> {
    fn choose(&mut self, site: Site) -> Option<usize> {
        if site.options == 1 {
            return Some(0);
        }
        let codon = *self.genome.get(self.mapping.effective)?;
        self.mapping.effective += 1;
        Some(codon as usize % site.options)
    }

    fn write(&mut self, terminal: &Terminal, space: bool) {
        if TEXT {
            self.mapping.text.extend(space.then_some(' '));
            self.mapping.text.push_str(&terminal.text);
        }
    }

    fn mark(&mut self) {
        let Mapping {
            markers, effective, ..
        } = &mut self.mapping;
        if markers.last() != Some(effective) {
            markers.push(*effective);
        }
    }
}
