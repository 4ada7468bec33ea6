//! One generation: selection and variation, then replacement.

use crate::guidance::Segments;
use crate::selection::Tournaments;
use crate::variation::{crossover, mutate, swap};
use crate::{Codon, Grammar, Random, subtrees};

/// The rates by which one generation becomes the next. The defaults are the papers'.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Method {
    /// The share of the population in each tournament, which has at least two entrants.
    pub tournament: f64,
    /// The probability that a pair is crossed.
    pub crossover: f64,
    /// The probability of a swap, for each of a pair that was not crossed.
    pub swap: f64,
    /// How many effective codons of a child mutate, on average.
    pub mutations: f64,
    /// The share of the parents that is kept. Above zero, at least one is.
    pub elitism: f64,
    /// Whether crossover and mutation work on subtrees of the derivation instead of codons.
    pub subtrees: bool,
}

impl Default for Method {
    fn default() -> Self {
        Self {
            tournament: 0.01,
            crossover: 0.5,
            swap: 0.5,
            mutations: 1.0,
            elitism: 0.1,
            subtrees: false,
        }
    }
}

/// A new genome. It may be invalid, and then its parent should take its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Child {
    /// Its codons.
    pub genome: Vec<Codon>,
    /// The index of the parent that it began as a copy of.
    pub parent: usize,
}

impl Method {
    /// Breeds as many children as there are parents, each given as its genome and its fitness.
    ///
    /// `uses` can tell for each parent how often what follows each of its markers was used.
    /// Children then lose unused segments, and crossover passes on much-used ones.
    pub fn breed(
        &self,
        grammar: &Grammar,
        parents: &[(&[Codon], f64)],
        uses: &[&[u32]],
        random: &mut Random,
    ) -> Vec<Child> {
        let fitness: Vec<_> = parents.iter().map(|&(_, fitness)| fitness).collect();
        let mut tournaments =
            Tournaments::new(&fitness, share(self.tournament, parents.len()).max(2));
        let mut children = Vec::new();
        while children.len() < parents.len() {
            let pair = [tournaments.winner(random), tournaments.winner(random)];
            let segments =
                pair.map(|parent| Segments::of(grammar, parents[parent].0, uses.get(parent)?));
            let is_crossed = random.chance(self.crossover);
            let mut genomes = pair.map(|parent| parents[parent].0.to_vec());
            match segments {
                [Some(a), Some(b)] => genomes = guided([a, b], is_crossed, random),
                _ if is_crossed && self.subtrees => {
                    subtrees::crossover(grammar, &mut genomes, random)
                }
                _ if is_crossed => crossover(grammar, &mut genomes, random),
                _ => {}
            }
            for genome in genomes.iter_mut().filter(|_| !is_crossed) {
                if random.chance(self.swap) {
                    swap(grammar, genome, random);
                }
            }
            for (mut genome, parent) in genomes.into_iter().zip(pair) {
                if self.subtrees {
                    subtrees::mutate(grammar, &mut genome, self.mutations, random);
                } else {
                    mutate(grammar, &mut genome, self.mutations, random);
                }
                children.push(Child { genome, parent });
            }
        }
        children.truncate(parents.len());
        children
    }

    /// How many of a population of `size` are kept.
    pub fn elite(&self, size: usize) -> usize {
        share(self.elitism, size).max(usize::from(self.elitism > 0.0))
    }

    /// The next population, fittest first: the best parents take the places of the worst offspring.
    pub fn replace<T>(
        &self,
        mut parents: Vec<T>,
        mut offspring: Vec<T>,
        fitness: impl Fn(&T) -> f64,
    ) -> Vec<T> {
        let fittest_first = |a: &T, b: &T| fitness(b).total_cmp(&fitness(a));
        let size = offspring.len();
        parents.sort_by(fittest_first);
        parents.truncate(self.elite(size));
        offspring.sort_by(fittest_first);
        offspring.truncate(size - parents.len());
        offspring.append(&mut parents);
        offspring.sort_by(fittest_first);
        offspring
    }
}

/// Two genomes without their dead segments; if they are crossed, each takes a segment of the other.
fn guided(mut pair: [Segments; 2], is_crossed: bool, random: &mut Random) -> [Vec<Codon>; 2] {
    pair.iter_mut().for_each(Segments::prune);
    if is_crossed {
        let gifts = [pair[1].draw(random), pair[0].draw(random)];
        for (segments, gift) in pair.iter_mut().zip(gifts) {
            segments.adopt(gift, random);
        }
    }
    pair.map(|segments| segments.genome())
}

fn share(ratio: f64, of: usize) -> usize {
    ((ratio * of as f64).round() as usize).min(of)
}
