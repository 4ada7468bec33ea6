//! Grows the conditions of one rule, so that they hold where the rule would save the most.

use std::cell::Cell;

use niwaki_ge::Random;

use super::best_box::Patterns;
use super::clause::{Clause, State};
use super::condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};

/// The most conditions of a rule. In a game of things it has one fewer, since a box is more to read.
const MAX_CONDITIONS: usize = 4;
/// The most bins of a real quantity, while the best feature is looked for.
const MAX_BINS: usize = 128;
/// The most values in a condition such as `(Cell in {1, 2})`.
const MAX_SET: usize = 16;
/// A rule's saving counts for this much less with each unit of its size.
const SIZE_DISCOUNT: f64 = 0.035;
/// While a rule grows, what it would make worse counts for only these shares, since a further
/// condition may exclude that.
pub(crate) const OPTIMISM: [f64; 3] = [1.0, 0.3, 0.05];
/// A saving below this share of the cost is rounding.
pub(crate) const NEGLIGIBLE: f64 = 1e-6;

/// A feature's values, in bins.
struct Histogram {
    feature: Feature,
    kind: MeasureKind,
    /// The least and the greatest value in each bin, in order.
    bins: Vec<[f64; 2]>,
    /// The bin of each state. One whose value is unknown is past the last, as no test keeps it.
    bin_of: Vec<u32>,
}

impl Histogram {
    fn new(feature: Feature, kind: MeasureKind, states: &[&State], max_bins: usize) -> Self {
        let own: Vec<_> = states.iter().map(|it| feature.value(&it.values)).collect();
        let mut values = Vec::from_iter(own.iter().copied().filter(|it| !it.is_nan()));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let width = if kind == MeasureKind::Real {
            values.len().div_ceil(max_bins).max(1)
        } else {
            1
        };
        let bins: Vec<_> = values
            .chunks(width)
            .map(|it| [it[0], it[it.len() - 1]])
            .collect();
        let bin_of = own
            .iter()
            .map(|&value| bins.partition_point(|it| it[1] < value || value.is_nan()) as u32)
            .collect();
        Self {
            feature,
            kind,
            bins,
            bin_of,
        }
    }

    /// The test that keeps the most of the states' `savings`, and how much that is after the discount
    /// for its size.
    fn best_test(&self, savings: impl Iterator<Item = (usize, f64)>) -> Option<(f64, Test)> {
        let mut by_bin = vec![0.0; self.bins.len()];
        for (index, saving) in savings {
            if let Some(sum) = by_bin.get_mut(self.bin_of[index] as usize) {
                *sum += saving;
            }
        }
        let savings = by_bin;
        let (total, mut best) = (savings.iter().sum::<f64>(), None::<(f64, Test)>);
        let mut offer = |saving: f64, test: &dyn Fn() -> Test| {
            if best
                .as_ref()
                .is_none_or(|(most, _)| saving > most + NEGLIGIBLE * most.abs())
            {
                best = Some((saving, test()));
            }
        };
        // The best cut after a bin, and whether the states below it are kept.
        let (mut below, mut cut) = (0.0, None::<(f64, usize, bool)>);
        let cuts =
            savings.len().saturating_sub(1) * usize::from(self.kind != MeasureKind::Category);
        for (bin, saving) in savings[..cuts].iter().enumerate() {
            below += saving;
            for (saving, is_below) in [(below, true), (total - below, false)] {
                if cut.is_none_or(|(most, ..)| saving > most + NEGLIGIBLE * most.abs()) {
                    cut = Some((saving, bin, is_below));
                }
            }
        }
        if let Some((saving, bin, is_below)) = cut {
            let threshold = short_number_between(self.bins[bin][1], self.bins[bin + 1][0]);
            offer(saving, &|| {
                if is_below {
                    Test::Below(threshold)
                } else {
                    Test::Above(threshold)
                }
            });
        }
        if matches!(self.kind, MeasureKind::Whole | MeasureKind::Category) {
            for (&[value, _], saving) in self.bins.iter().zip(&savings) {
                offer(*saving, &|| Test::In(vec![value]));
                offer(total - saving, &|| Test::Not(value));
            }
            let gaining: Vec<_> = (0..savings.len())
                .filter(|&bin| savings[bin] > 0.0)
                .collect();
            if (2..=MAX_SET).contains(&gaining.len()) && matches!(self.feature, Feature::Measure(_))
            {
                let saving: f64 = gaining.iter().map(|&bin| savings[bin]).sum();
                let set = || Test::In(gaining.iter().map(|&bin| self.bins[bin][0]).collect());
                offer(discounted(saving, (gaining.len() / 2) as f64), &set);
            }
        }
        let extra_size = if matches!(self.feature, Feature::Difference(..)) {
            2.0
        } else {
            0.0
        };
        best.map(|(saving, test)| (discounted(saving, extra_size), test))
    }
}

pub(crate) fn discounted(saving: f64, size: f64) -> f64 {
    saving - saving.abs() * SIZE_DISCOUNT * size
}

/// Grows rules for some states.
pub(crate) struct Grower<'a> {
    states: Vec<&'a State>,
    histograms: Vec<Histogram>,
    patterns: Vec<Patterns>,
    /// How often a state has been looked at, for a feature or a kind.
    pub work: Cell<usize>,
}

impl<'a> Grower<'a> {
    /// The states must be finite, or NaN where a value is unknown.
    pub fn new(states: Vec<&'a State>, features: Vec<Feature>, observed: &Observed) -> Self {
        let histogram = |feature| {
            Some(Histogram::new(
                feature,
                observed.kind(feature)?,
                &states,
                MAX_BINS,
            ))
        };
        let histograms = features
            .into_iter()
            .filter_map(histogram)
            .filter(|it| it.bins.len() > 1)
            .collect();
        let kinds = 0..states.first().map_or(0, |it| it.nearby.len());
        let patterns = kinds
            .filter_map(|kind| Patterns::new(kind, &states))
            .collect();
        Self {
            states,
            histograms,
            patterns,
            work: Cell::new(0),
        }
    }

    /// Adds conditions greedily, to keep states with a positive saving and shed the others. Returns
    /// the best conjunction on the way with its discounted saving, if that is above `to_beat`.
    pub fn grow(
        &self,
        mut savings: Vec<(usize, f64)>,
        optimism: f64,
        mut to_beat: f64,
        random: &mut Random,
    ) -> Option<(f64, Vec<Clause>)> {
        let (mut clauses, mut best) = (Vec::new(), None);
        let most = MAX_CONDITIONS - usize::from(!self.patterns.is_empty());
        loop {
            let size = clauses.iter().map(Clause::size).sum::<usize>() as f64;
            let saving = discounted(savings.iter().map(|it| it.1).sum(), size);
            if saving > to_beat {
                (to_beat, best) = (saving, Some((saving, clauses.clone())));
            }
            let at_most = discounted(savings.iter().map(|it| it.1.max(0.0)).sum(), size + 1.0);
            if at_most <= to_beat || clauses.len() == most {
                return best;
            }
            // The last condition has to shed all that it can.
            let optimism = if clauses.len() + 1 == most {
                1.0
            } else {
                optimism
            };
            let Some(next) = self
                .best_clause(&savings, optimism, random)
                .or_else(|| self.best_clause(&savings, 1.0, random))
            else {
                return best;
            };
            savings.retain(|&(index, _)| next.holds(self.states[index]));
            clauses.push(next);
        }
    }

    /// The best condition, unless that sheds no state.
    fn best_clause(
        &self,
        savings: &[(usize, f64)],
        optimism: f64,
        random: &mut Random,
    ) -> Option<Clause> {
        let hoped = Vec::from_iter(
            savings
                .iter()
                .map(|&(index, it)| (index, it.max(it * optimism))),
        );
        self.work
            .update(|it| it + hoped.len() * (self.histograms.len() + 20 * self.patterns.len()));
        let boxes = self
            .patterns
            .iter()
            .flat_map(|it| [(it, false), (it, true)]);
        let boxes = boxes.filter_map(|(it, is_negated)| it.best(&hoped, is_negated, random));
        let all = boxes.chain(self.best_condition(&hoped));
        let (_, clause) = all.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(clause).filter(|it| {
            savings
                .iter()
                .any(|&(index, _)| !it.holds(self.states[index]))
        })
    }

    fn best_condition(&self, savings: &[(usize, f64)]) -> Option<(f64, Clause)> {
        let tests = self
            .histograms
            .iter()
            .filter_map(|it| Some((it.best_test(savings.iter().copied())?, it)));
        let ((saving, mut test), &Histogram { feature, kind, .. }) =
            tests.reduce(|best, next| if next.0.0 > best.0.0 { next } else { best })?;
        // The best threshold may lie inside a bin.
        if kind == MeasureKind::Real && self.states.len() > MAX_BINS {
            let states = Vec::from_iter(savings.iter().map(|it| self.states[it.0]));
            let exact = Histogram::new(feature, kind, &states, usize::MAX);
            test = exact
                .best_test(savings.iter().map(|it| it.1).enumerate())?
                .1;
        }
        Some((saving, Clause::Measure(Condition { feature, test })))
    }
}
