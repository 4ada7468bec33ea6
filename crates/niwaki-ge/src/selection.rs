//! Fair tournaments.

use crate::Random;

/// Draws entrants without replacement, so that nobody enters twice before everybody has entered once.
pub(crate) struct Tournaments<'a> {
    fitness: &'a [f64],
    size: usize,
    waiting: Vec<usize>,
}

impl<'a> Tournaments<'a> {
    pub fn new(fitness: &'a [f64], size: usize) -> Self {
        Self {
            fitness,
            size,
            waiting: Vec::new(),
        }
    }

    /// Holds the next tournament, and returns the index of its winner.
    pub fn winner(&mut self, random: &mut Random) -> usize {
        let mut winner = self.entrant(random);
        for _ in 1..self.size {
            let rival = self.entrant(random);
            if self.fitness[rival] > self.fitness[winner] {
                winner = rival;
            }
        }
        winner
    }

    fn entrant(&mut self, random: &mut Random) -> usize {
        if self.waiting.is_empty() {
            self.waiting.extend(0..self.fitness.len());
            random.shuffle(&mut self.waiting);
        }
        self.waiting.pop().expect("the population is not empty")
    }
}
