//! Grows the conditions of one rule, so that they hold where the rule would save the most.

use super::condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};

const MAX_CONDITIONS: usize = 4;
/// The most bins of a real quantity, while the best feature is looked for.
const MAX_BINS: usize = 128;
/// The most values in a condition such as `(Cell in {1, 2})`.
const MAX_SET: usize = 16;
/// A rule's saving counts for this much less with each unit of its size.
const SIZE_DISCOUNT: f64 = 0.96;
/// While a rule grows, what it would make worse counts for only these shares, since a further
/// condition may exclude that.
pub(super) const OPTIMISM: [f64; 3] = [1.0, 0.3, 0.05];
/// A saving below this share of the cost is rounding.
pub(super) const NEGLIGIBLE: f64 = 1e-6;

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
    fn new(feature: Feature, kind: MeasureKind, states: &[&[f64]], max_bins: usize) -> Self {
        let own: Vec<_> = states.iter().map(|it| feature.value(it)).collect();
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
                offer(discounted(saving, gaining.len() / 2), &set);
            }
        }
        let extra_size = if matches!(self.feature, Feature::Difference(..)) {
            2
        } else {
            0
        };
        best.map(|(saving, test)| (discounted(saving, extra_size), test))
    }
}

fn discounted(saving: f64, size: usize) -> f64 {
    saving - saving.abs() * (1.0 - libm::pow(SIZE_DISCOUNT, size as f64))
}

pub(super) struct Grower<'a> {
    states: Vec<&'a [f64]>,
    histograms: Vec<Histogram>,
}

impl<'a> Grower<'a> {
    /// The states must be finite, or NaN where a value is unknown.
    pub fn new(states: Vec<&'a [f64]>, features: Vec<Feature>, observed: &Observed) -> Self {
        let histogram = |feature| {
            Some(Histogram::new(
                feature,
                observed.kind(feature)?,
                &states,
                MAX_BINS,
            ))
        };
        let histograms = features.into_iter().filter_map(histogram).collect();
        Self { states, histograms }
    }

    /// Adds conditions greedily, to keep states with a positive saving and shed the others. Returns
    /// the best conjunction on the way with its discounted saving, if that is above `to_beat`.
    pub fn grow(
        &self,
        mut savings: Vec<(usize, f64)>,
        optimism: f64,
        mut to_beat: f64,
    ) -> Option<(f64, Vec<Condition>)> {
        let (mut conditions, mut best) = (Vec::new(), None);
        loop {
            let size = conditions.iter().map(Condition::size).sum();
            let saving = discounted(savings.iter().map(|it| it.1).sum(), size);
            if saving > to_beat {
                (to_beat, best) = (saving, Some((saving, conditions.clone())));
            }
            let at_most = discounted(savings.iter().map(|it| it.1.max(0.0)).sum(), size + 1);
            if at_most <= to_beat || conditions.len() == MAX_CONDITIONS {
                return best;
            }
            // The last condition has to shed all that it can.
            let optimism = if conditions.len() + 1 == MAX_CONDITIONS {
                1.0
            } else {
                optimism
            };
            let Some(next) = self
                .best_condition(&savings, optimism)
                .or_else(|| self.best_condition(&savings, 1.0))
            else {
                return best;
            };
            savings.retain(|&(index, _)| next.holds(self.states[index]));
            conditions.push(next);
        }
    }

    /// The best condition, unless that sheds no state.
    fn best_condition(&self, savings: &[(usize, f64)], optimism: f64) -> Option<Condition> {
        let hoped = || {
            savings
                .iter()
                .map(|&(index, it)| (index, it.max(it * optimism)))
        };
        let tests = self
            .histograms
            .iter()
            .filter_map(|it| Some((it.best_test(hoped())?, it)));
        let ((_, mut test), &Histogram { feature, kind, .. }) =
            tests.reduce(|best, next| if next.0.0 > best.0.0 { next } else { best })?;
        // The best threshold may lie inside a bin.
        if kind == MeasureKind::Real && self.states.len() > MAX_BINS {
            let states = Vec::from_iter(savings.iter().map(|it| self.states[it.0]));
            let exact = Histogram::new(feature, kind, &states, usize::MAX);
            test = exact.best_test(hoped().map(|it| it.1).enumerate())?.1;
        }
        let sheds = |it: &Condition| {
            savings
                .iter()
                .any(|&(index, _)| !it.holds(self.states[index]))
        };
        Some(Condition { feature, test }).filter(sheds)
    }
}
