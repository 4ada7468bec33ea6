//! A tree's real numbers: in what units they are tuned, and how they are rounded.

use niwaki_bt::{Formula, Node, Span, Sum, Tree, Vocabulary};

use super::{Path, leaves, node_at};

/// Where a measure usually is, and by how much it usually differs from that.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub centre: f64,
    pub unit: f64,
}

impl Scale {
    /// Games put their zeros where they mean something, so 0 is the centre of a range near it.
    pub fn of(measure: &str, vocabulary: &Vocabulary) -> Self {
        let span = vocabulary
            .measure_index(measure)
            .map(|at| vocabulary.measures()[at].1);
        let span = span.unwrap_or(Span::real(-2.0, 2.0));
        let width = Some(span.high - span.low)
            .filter(|&width| width > 0.0)
            .unwrap_or(1.0);
        Self {
            centre: if span.nearest(0.0).abs() <= width / 10.0 {
                0.0
            } else {
                span.middle()
            },
            unit: if span.is_whole && width <= 2.0 {
                1.0
            } else {
                width / 4.0
            },
        }
    }

    /// By how much a sum usually varies.
    pub fn reach(sum: &Sum, vocabulary: &Vocabulary) -> f64 {
        let parts = sum
            .terms
            .iter()
            .map(|(weight, it)| weight * Self::of(it, vocabulary).unit);
        parts.map(|part| part * part).sum::<f64>().sqrt()
    }
}

/// The range of a leaf's parameter. Without a declared one, it is guessed from the value.
pub(crate) fn span_of(leaf: &Formula, place: usize, vocabulary: &Vocabulary) -> Span {
    let declared = vocabulary
        .leaf_index(&leaf.name)
        .map(|at| vocabulary.leaves()[at].spans());
    let Sum { terms, constant } = &leaf.sums[place];
    let reach = if constant.fract() == 0.0 {
        constant.abs() + 2.0
    } else {
        2.0 * constant.abs()
    };
    let mut span = declared
        .and_then(|spans| spans.get(place).copied())
        .unwrap_or(Span {
            low: constant - reach,
            high: constant + reach,
            is_whole: constant.fract() == 0.0,
        });
    if terms.is_empty() {
        (span.low, span.high) = (span.low.min(*constant), span.high.max(*constant));
    }
    span
}

/// The size of a large change to one of a leaf's sums.
fn unit(leaf: &Formula, place: usize, vocabulary: &Vocabulary) -> f64 {
    let (reach, span) = (
        Scale::reach(&leaf.sums[place], vocabulary),
        span_of(leaf, place, vocabulary),
    );
    let unit = match leaf.is_comparison() {
        true => reach,
        false => f64::max(reach / 2.0, (span.high - span.low) / 2.0),
    };
    if unit > 0.0 { unit } else { 1.0 }
}

/// One direction in which a leaf's arguments can move.
struct Knob {
    path: Path,
    /// The argument that it moves, and by how much.
    step: (usize, f64),
    /// Likewise for the constant, which keeps the sum as it is where the measure is at its centre.
    balance: (usize, f64),
    /// The range of an argument that is a plain number.
    span: Option<Span>,
}

/// A tree as a function of its real numbers, in units that make them about equally weighty.
pub(crate) struct Knobs {
    tree: Tree,
    knobs: Vec<Knob>,
}

impl Knobs {
    pub fn of(tree: &Tree, vocabulary: &Vocabulary) -> Self {
        let mut knobs = Vec::new();
        for (leaf, path) in leaves(tree.root()) {
            let mut first = 0;
            for (place, sum) in leaf.sums.iter().enumerate() {
                let (unit, last) = (unit(&leaf, place, vocabulary), first + sum.terms.len());
                let mut add = |step, balance, span| {
                    let (path, balance) = (path.clone(), (last, balance));
                    knobs.push(Knob {
                        path,
                        step,
                        balance,
                        span,
                    });
                };
                for ((_, measure), at) in sum.terms.iter().zip(first..) {
                    let scale = Scale::of(measure, vocabulary);
                    add(
                        (at, unit / scale.unit),
                        -unit / scale.unit * scale.centre,
                        None,
                    );
                }
                let span = sum
                    .terms
                    .is_empty()
                    .then(|| span_of(&leaf, place, vocabulary));
                if span.is_none_or(|span| !span.is_whole) {
                    add((last, unit / 2.0), 0.0, span);
                }
                first = last + 1;
            }
        }
        Self {
            tree: tree.clone(),
            knobs,
        }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.knobs.len()
    }

    /// Keeps at most `most`, from the one at `first` on and around the end.
    #[must_use]
    pub fn limited(mut self, first: usize, most: usize) -> Self {
        let first = first % self.count().max(1);
        self.knobs.rotate_left(first);
        self.knobs.truncate(most);
        self
    }

    /// The tree with each knob turned by that much.
    pub fn turned(&self, turns: &[f64]) -> Tree {
        let mut root = self.tree.root().clone();
        for (knob, turn) in self.knobs.iter().zip(turns) {
            if let Node::Named { args, .. } = node_at(&mut root, &knob.path) {
                args[knob.balance.0] += turn * knob.balance.1;
                let value = args[knob.step.0] + turn * knob.step.1;
                args[knob.step.0] = knob.span.map_or(value, |span| span.nearest(value));
            }
        }
        self.tree.with_root(root)
    }
}

/// The tree with its numbers rounded to that many digits. Each comparison begins with its
/// weightiest measure, whose weight is 1.
pub(crate) fn rounded(tree: &Tree, digits: usize, vocabulary: &Vocabulary) -> Tree {
    let mut root = tree.root().clone();
    for (mut leaf, path) in leaves(tree.root()) {
        if leaf.is_comparison() {
            leaf = normalised(leaf, vocabulary);
        }
        for place in 0..leaf.sums.len() {
            if leaf.sums[place].terms.is_empty() && span_of(&leaf, place, vocabulary).is_whole {
                continue;
            }
            let (unit, sum) = (unit(&leaf, place, vocabulary), &mut leaf.sums[place]);
            for (weight, measure) in &mut sum.terms {
                let (scale, exact) = (Scale::of(measure, vocabulary), *weight);
                *weight = round(exact, digits, unit / scale.unit);
                sum.constant += (exact - *weight) * scale.centre;
            }
            sum.constant = round(sum.constant, digits, unit);
        }
        *node_at(&mut root, &path) = leaf.into();
    }
    tree.with_root(root)
}

fn normalised(mut leaf: Formula, vocabulary: &Vocabulary) -> Formula {
    let (is_above, sum) = (leaf.name == ">", &mut leaf.sums[0]);
    let part = |(weight, it): &(f64, String)| (weight * Scale::of(it, vocabulary).unit).abs();
    sum.terms.sort_by(|a, b| part(b).total_cmp(&part(a)));
    let Some(&(lead, _)) = sum.terms.first().filter(|(weight, _)| *weight != 0.0) else {
        return leaf;
    };
    sum.terms.iter_mut().for_each(|(weight, _)| *weight /= lead);
    sum.constant /= lead;
    Formula::comparison(sum.clone(), is_above == (lead > 0.0))
}

/// A number that is far larger than `unit` keeps more digits, and one far smaller fewer.
fn round(value: f64, digits: usize, unit: f64) -> f64 {
    let magnitude = |value: f64| libm::log10(value.abs()).floor();
    let leading = magnitude(value).clamp(magnitude(unit) - 1.0, magnitude(unit) + 1.0);
    let decimals = digits as f64 - 1.0 - leading;
    let text = match decimals < 0.0 {
        true => format!("{:.0}e{}", value / libm::exp10(-decimals), -decimals),
        false => format!("{value:.*}", decimals.min(300.0) as usize),
    };
    text.parse().unwrap_or(value) + 0.0
}
