//! Does a script's arithmetic on sums, and notes where the library would round otherwise.
//!
//! Niwaki multiplies each measure by one weight, adds the terms from the left, and compares the
//! total with a number. Bringing a script into that form can move a threshold by its last digit:
//! `35 / 100 > 0.35` is false, but `0.01 * 35 > 0.35` is true.

use super::GROUP;
use crate::syntax::Expr;

#[derive(Clone, Copy, Default)]
pub(super) struct Rounding {
    /// Whether Niwaki's operations differ from the script's, or come in another order.
    pub is_reordered: bool,
    /// Whether a number such as 0.1 takes part, which binary digits cannot hold exactly.
    is_inexact: bool,
}

fn is_power_of_two(number: f64) -> bool {
    number.abs().log2().round().exp2() == number.abs()
}

fn is_one_term(sum: &Expr) -> bool {
    sum.terms.len() == 1 && sum.constant == 0.0
}

fn scaled(mut sum: Expr, factor: f64) -> Expr {
    sum.terms.iter_mut().for_each(|term| term.weight *= factor);
    sum.constant = sum.constant * factor + 0.0;
    sum
}

fn added(mut sum: Expr, other: Expr) -> Expr {
    sum.terms.extend(other.terms);
    sum.constant += other.constant;
    sum
}

impl Rounding {
    pub fn include(&mut self, other: Self) {
        self.is_reordered |= other.is_reordered;
        self.is_inexact |= other.is_inexact;
    }

    /// Refuses a comparison that could come out otherwise than in the library.
    pub fn check(self) -> Result<(), String> {
        match self.is_reordered && self.is_inexact {
            true => Err("Niwaki would round this comparison otherwise than the library. Put multiples of measures on one side and a number on the other, as in `0.1 * A + B > 3.5`".to_owned()),
            false => Ok(()),
        }
    }

    pub fn number(&mut self, number: f64) -> Expr {
        self.is_inexact |= (number * 1024.0).fract() != 0.0;
        number.into()
    }

    pub fn times(&mut self, sum: Expr, factor: f64) -> Expr {
        let is_plain = is_one_term(&sum) && is_power_of_two(sum.terms[0].weight);
        self.is_reordered |= !(is_power_of_two(factor) || sum.is_constant() || is_plain);
        scaled(sum, factor)
    }

    pub fn over(&mut self, sum: Expr, divisor: f64) -> Expr {
        if sum.is_constant() {
            return self.number(sum.constant / divisor);
        }
        if !is_power_of_two(divisor) {
            (self.is_reordered, self.is_inexact) = (true, true);
        }
        scaled(sum, divisor.recip())
    }

    pub fn plus(&mut self, left: Expr, right: Expr) -> Expr {
        let comes_last = |last: &Expr, rest: &Expr| {
            last.is_constant() && (rest.is_constant() || rest.constant == 0.0)
        };
        // An export writes the terms of a very long sum in groups.
        let is_next = is_one_term(&right) || left.terms.len() >= GROUP;
        self.is_reordered |= !(comes_last(&right, &left)
            || comes_last(&left, &right)
            || left.constant == 0.0 && is_next);
        added(left, right)
    }

    /// A sum that is above 0 when `left` is above `right`.
    pub fn difference(&mut self, left: Expr, right: Expr) -> Expr {
        let right = scaled(right, -1.0);
        match right == Expr::from(0.0) {
            true => left,
            false => self.plus(left, right),
        }
    }
}
