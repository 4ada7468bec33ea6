//! Sensible initialisation: grow a derivation, then write down codons that choose it.

use std::ops::RangeInclusive;

use crate::derivation::{Guide, Site};
use crate::grammar::{MAX_SIZE, START};
use crate::{Codon, DepthError, Grammar, Random};

/// The papers use depths 20 to 30 with a grammar whose shallowest derivation is 13 deep.
const DEPTHS_PAST_SHALLOWEST: (usize, usize) = (7, 17);

/// Past either limit, a derivation is finished in the shortest way.
const FREE_CODONS: usize = 1_000;
const FREE_SIZE: usize = MAX_SIZE / 2;

/// Makes the genomes of a first generation: ramped over a range of depths, half grow and half full.
#[derive(Clone, Debug)]
pub struct Initialiser<'g> {
    grammar: &'g Grammar,
    depths: RangeInclusive<usize>,
    tail: f64,
}

impl<'g> Initialiser<'g> {
    /// An end of the depth range that is not given lies 7 (the lower) or 17 (the upper) past the
    /// grammar's shallowest derivation. `tail` is the share of the effective length that is added
    /// in random codons.
    pub fn new(
        grammar: &'g Grammar,
        min_depth: Option<usize>,
        max_depth: Option<usize>,
        tail: f64,
    ) -> Result<Self, DepthError> {
        let shallowest = grammar.shallowest();
        let deepest = grammar.deepest().unwrap_or(usize::MAX);
        match (min_depth, max_depth) {
            (Some(min), Some(max)) if min > max => return Err(DepthError::Reversed { min, max }),
            (Some(min), _) if min > deepest => return Err(DepthError::TooDeep { min, deepest }),
            (_, Some(max)) if max < shallowest => {
                return Err(DepthError::TooShallow { max, shallowest });
            }
            _ => {}
        }
        let (low, high) = DEPTHS_PAST_SHALLOWEST;
        let max = max_depth
            .unwrap_or((shallowest + high).max(min_depth.unwrap_or(0)))
            .min(deepest);
        let min = min_depth.unwrap_or(shallowest + low).clamp(shallowest, max);
        Ok(Self {
            grammar,
            depths: min..=max,
            tail,
        })
    }

    /// The depth limits that are ramped over.
    pub fn depths(&self) -> RangeInclusive<usize> {
        self.depths.clone()
    }

    /// The genome for a place in the population. Even places use the grow method and odd ones the
    /// full method, and each pair has the next depth limit.
    pub fn genome(&self, place: usize, random: &mut Random) -> Vec<Codon> {
        let (min, max) = (*self.depths.start(), *self.depths.end());
        let mut grower = Grower {
            grammar: self.grammar,
            limit: min + (place / 2) % (max - min + 1),
            full: place % 2 == 1,
            size: self.grammar.analysis.size.of_rule(START),
            genome: Vec::new(),
            random,
        };
        self.grammar
            .derive(&mut grower)
            .expect("the grower keeps within the size limit");
        let mut genome = grower.genome;
        let tail = (genome.len() as f64 * self.tail).ceil() as usize;
        genome.extend((0..tail).map(|_| random.codon()));
        genome
    }
}

/// Codons for a random subtree of `rule`, a few levels deeper than its shallowest at most.
pub(crate) fn grow_from(grammar: &Grammar, rule: usize, random: &mut Random) -> Vec<Codon> {
    let mut grower = Grower {
        grammar,
        limit: grammar.analysis.depth.of_rule(rule) + DEPTHS_PAST_SHALLOWEST.0,
        full: false,
        size: grammar.analysis.size.of_rule(rule),
        genome: Vec::new(),
        random,
    };
    // Should it grow too large, the child is invalid and gives way to its parent.
    let _ = grammar.derive_from(rule, &mut grower);
    grower.genome
}

struct Grower<'a> {
    grammar: &'a Grammar,
    limit: usize,
    full: bool,
    /// The size that the derivation would have if it were finished in the shortest way from here.
    size: usize,
    genome: Vec<Codon>,
    random: &'a mut Random,
}

impl Grower<'_> {
    fn size_with(&self, rule: usize, alternative: usize) -> usize {
        let sizes = &self.grammar.analysis.size;
        self.size - sizes.of_rule(rule) + sizes.of(rule, alternative)
    }

    /// The alternatives that can end within the limits; for the full method, the recursive ones
    /// among them, if there are any.
    fn candidates(
        &self,
        Site {
            rule,
            options,
            depth,
            ..
        }: Site,
    ) -> Vec<usize> {
        if self.genome.len() >= FREE_CODONS {
            return Vec::new();
        }
        let analysis = &self.grammar.analysis;
        let mut fitting: Vec<_> = (0..options)
            .filter(|&option| depth + analysis.depth.of(rule, option) <= self.limit)
            .filter(|&option| self.size_with(rule, option) <= FREE_SIZE)
            .collect();
        let recursive =
            |&option: &usize| analysis.is_recursive(&self.grammar.rules[rule].alternatives[option]);
        if self.full && fitting.iter().any(recursive) {
            fitting.retain(recursive);
        }
        fitting
    }
}

impl Guide<'_> for Grower<'_> {
    fn choose(&mut self, site: Site) -> Option<usize> {
        if site.options == 1 {
            return Some(0);
        }
        let chosen = match self.candidates(site).as_slice() {
            [] => self.grammar.analysis.size.best(site.rule),
            candidates => candidates[self.random.below(candidates.len())],
        };
        self.size = self.size_with(site.rule, chosen);
        // Any codon with this remainder would do. A random one stays random when another rule reads it.
        let multiple = self.random.below(Codon::MAX as usize / site.options);
        self.genome
            .push((multiple * site.options + chosen) as Codon);
        Some(chosen)
    }
}
