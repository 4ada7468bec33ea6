//! Conditions that tell that the player has stopped getting on, such as `(since(change(Player.X) > 0) == 35)`.

use niwaki_bt::Node;
use niwaki_bt::syntax::{Expr, Operand, Relation, Term};

use super::condition::{Condition, Feature, Test};
use super::visited::VisitedStates;
use crate::edit::change_of;

/// A measure shows progress if moving it one way and gaining score are at least this well correlated.
const LEAST_CORRELATION: f64 = 0.5;

impl VisitedStates<'_> {
    /// The condition that holds once there has been no progress for exactly that many ticks, if a measure shows progress.
    pub fn stall(&self, ticks: u32) -> Option<Node> {
        let since = Term::of(1.0, Operand::Since(Box::new(self.progress()?)));
        Some(Node::Comparison {
            expr: Expr::new(vec![since], -f64::from(ticks)),
            relation: Relation::Equal,
        })
    }

    /// That a measure rises, or falls: whichever goes most closely with gains of score.
    fn progress(&self) -> Option<Node> {
        let observed = &self.observed;
        let remembered = (0..observed.names.len()).filter(|&it| observed.has_change(it));
        let (_, measure, sign) = remembered
            .flat_map(|it| [1.0, -1.0].map(|sign| (self.correlation(it, sign), it, sign)))
            .filter(|it| it.0 >= LEAST_CORRELATION)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        let change = change_of(&observed.names[measure]);
        Some(observed.node(&Condition {
            feature: Feature::Measure(observed.operands.iter().position(|it| *it == change)?),
            test: if sign > 0.0 {
                Test::Above(0.0)
            } else {
                Test::Below(0.0)
            },
        }))
    }

    /// The phi coefficient between a change of that sign in a measure, and a gain of score. It is NaN if either never varies.
    fn correlation(&self, measure: usize, sign: f64) -> f64 {
        let mut counts = [[0.0_f64; 2]; 2];
        for response in &self.responses {
            let has_moved = sign * response.changes[measure] > 0.0;
            counts[usize::from(has_moved)][usize::from(response.reward > 0.0)] += 1.0;
        }
        let [[a, b], [c, d]] = counts;
        (a * d - b * c) / ((a + b) * (c + d) * (a + c) * (b + d)).sqrt()
    }
}
