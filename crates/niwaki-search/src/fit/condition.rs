//! Conditions on one measure, or on the difference of two, and the measures that they can be on.

use niwaki_bt::syntax::{Expr, Node, Operand, Relation, Term};
use niwaki_bt::{Reading, Span, Vocabulary};
use serde::{Deserialize, Serialize};

use super::clause::State;
use crate::edit::{CellSide, change_of, is_on_map, with_decimals};

/// With more measures than this, only neighbours in the game's order are paired for differences.
const MAX_PAIRED: usize = 24;
/// With very many measures, they have fewer neighbours, so that there are about this many pairs.
const MAX_PAIRS: usize = 1000;
/// So many measures have their past looked at.
const MAX_REMEMBERED: usize = 48;
/// Two measures are comparable if their ranges overlap, and differ in width by less than this factor.
const MAX_WIDTH_RATIO: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MeasureKind {
    Flag,
    Category,
    Whole,
    /// Whole numbers that are only compared by size, such as places on a map.
    Lattice,
    Real,
}

/// What a condition looks at, by the indices of measures in a state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Feature {
    Measure(usize),
    Difference(usize, usize),
}

impl Feature {
    pub fn value(self, state: &[f64]) -> f64 {
        match self {
            Self::Measure(index) => state[index],
            Self::Difference(first, second) => state[first] - state[second],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Above(f64),
    Below(f64),
    In(Vec<f64>),
    Not(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub feature: Feature,
    pub test: Test,
}

impl Condition {
    pub fn holds(&self, state: &[f64]) -> bool {
        let value = self.feature.value(state);
        match &self.test {
            Test::Above(threshold) => value > *threshold,
            Test::Below(threshold) => value < *threshold,
            Test::In(values) => values.contains(&value),
            Test::Not(other) => value != *other,
        }
    }

    /// How much there is to read in it; a threshold is 1.
    pub fn size(&self) -> usize {
        match (&self.test, self.feature) {
            (Test::In(values), _) => 1 + values.len() / 2,
            (_, Feature::Difference(..)) => 3,
            _ => 1,
        }
    }
}

/// Whether a measure is how far the nearest thing of a kind is from the player along an axis, which is ".X" or ".Y".
pub(crate) fn is_offset(measure: &str, axis: &str) -> bool {
    measure.ends_with(axis) && !measure.starts_with("Player.")
}

/// The columns of a game's states: its measures, and perhaps what is remembered of them.
pub(crate) struct Observed<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The measures, which are the first columns.
    pub names: Vec<String>,
    /// What a tree writes for each column.
    pub operands: Vec<Operand>,
    /// The measure that each further column is the `change` or the `since` of.
    remembered: Vec<usize>,
    /// `None` for a column that a tree cannot name.
    kinds: Vec<Option<(MeasureKind, Span)>>,
    /// The width and the height of a cell of [`Nearby`].
    pub cell: [CellSide; 2],
}

impl<'a> Observed<'a> {
    /// `names` are those of a trace's measures.
    pub fn new(names: &[String], vocabulary: &'a Vocabulary) -> Self {
        let kind = |name: &String| {
            if let Some(Reading::Holds(_)) = vocabulary.leaf(name).and_then(|leaf| leaf.reading()) {
                return Some((MeasureKind::Flag, Span::whole(0, 1)));
            }
            let index = vocabulary.measure_index(name)?;
            let span = vocabulary.measures()[index].1;
            Some(match span.is_whole {
                _ if !vocabulary.categories(index).is_empty() => (MeasureKind::Category, span),
                true => (MeasureKind::Whole, span),
                false => (MeasureKind::Real, span),
            })
        };
        Self {
            vocabulary,
            names: names.to_vec(),
            operands: names.iter().cloned().map(Operand::Measure).collect(),
            remembered: Vec::new(),
            kinds: names.iter().map(kind).collect(),
            cell: [CellSide::WHOLE; 2],
        }
    }

    /// The same with cells of that width and height.
    pub fn with_cell(self, size: [f64; 2]) -> Self {
        let cell = size.map(|width| CellSide { width, margin: 0.0 });
        Self { cell, ..self }
    }

    /// Adds a column for the `change` of each number, and for the ticks `since` each flag.
    pub fn add_memory(&mut self) {
        for (index, name) in self.names.iter().enumerate().take(MAX_REMEMBERED) {
            let is_way = name.ends_with(".Steps") || name.ends_with(".Distance");
            let (operand, kind) = match self.kinds[index] {
                Some((MeasureKind::Flag, _)) => (
                    Operand::Since(Box::new(Node::named(name))),
                    MeasureKind::Lattice,
                ),
                Some((MeasureKind::Whole, _)) if !is_way => (change_of(name), MeasureKind::Lattice),
                Some((MeasureKind::Real, _)) if !is_way => (change_of(name), MeasureKind::Real),
                _ => continue,
            };
            self.operands.push(operand);
            self.kinds.push(Some((kind, Span::whole(0, 1))));
            self.remembered.push(index);
        }
    }

    /// Whether the change of a measure is a column.
    pub fn has_change(&self, measure: usize) -> bool {
        self.remembered.contains(&measure)
            && self.kind(Feature::Measure(measure)) != Some(MeasureKind::Flag)
    }

    /// The columns of a tick with these measures. `before` has those of the agent's last tick.
    pub fn columns(&self, measures: &[f64], before: Option<&[f64]>) -> Vec<f64> {
        let remembered =
            self.remembered
                .iter()
                .zip(measures.len()..)
                .map(|(&of, column)| match self.operands[column] {
                    Operand::Since(_) if measures[of].abs() > 0.0 => 0.0,
                    Operand::Since(_) => before.map_or(f64::NAN, |it| it[column] + 1.0),
                    _ => measures[of] - before.unwrap_or(measures)[of],
                });
        measures.iter().copied().chain(remembered).collect()
    }

    /// Lets boxes cover whole cells along an axis on which some of these states have a thing between two whole numbers.
    pub fn note_real_places<'s>(&mut self, states: impl Iterator<Item = &'s [f64]> + Clone) {
        for (side, axis) in self.cell.iter_mut().zip([".X", ".Y"]) {
            let mut columns = (0..self.names.len()).filter(|&it| is_offset(&self.names[it], axis));
            let is_real = |column: usize| states.clone().any(|it| it[column].fract().abs() > 0.0);
            if side.width != 1.0 || columns.any(is_real) {
                *side = CellSide::real(side.width);
            }
        }
    }

    /// Forgets the columns that never vary in `states`, and notes the places that are whole numbers there.
    pub fn adapt_to(&mut self, states: &[State]) {
        self.note_real_places(states.iter().map(|it| &it.values[..]));
        for (column, kind) in self.kinds.iter_mut().enumerate() {
            let mut values = states
                .iter()
                .map(|it| it.values[column])
                .filter(|it| !it.is_nan());
            let is_place = is_on_map(&self.operands[column], self.vocabulary);
            if let Some((kind @ (MeasureKind::Real | MeasureKind::Whole), _)) = kind
                && is_place
                && values.clone().all(|it| it.fract() == 0.0)
            {
                *kind = MeasureKind::Lattice;
            }
            let first = values.next();
            if column >= self.names.len() && values.all(|it| Some(it) == first) {
                *kind = None;
            }
        }
    }

    /// Each `change` and `since` that a tree can name.
    pub fn memories(&self) -> Vec<Feature> {
        let columns = self.names.len()..self.operands.len();
        columns
            .filter(|&it| self.kinds[it].is_some())
            .map(Feature::Measure)
            .collect()
    }

    pub fn kind(&self, feature: Feature) -> Option<MeasureKind> {
        let (Feature::Measure(index) | Feature::Difference(index, _)) = feature;
        self.kinds[index].map(|(kind, _)| kind)
    }

    /// Each measure that a tree can name.
    pub fn measures(&self) -> Vec<Feature> {
        (0..self.names.len())
            .filter(|&index| self.kinds[index].is_some())
            .map(Feature::Measure)
            .collect()
    }

    /// The difference of each two comparable measures.
    pub fn differences(&self) -> Vec<Feature> {
        let count = self.names.len();
        let reach = (1 + MAX_PAIRS / count.max(1)).clamp(2, MAX_PAIRED);
        let pairs = (0..count).flat_map(|a| (a + 1..count.min(a + reach)).map(move |b| (a, b)));
        pairs
            .filter(|&(a, b)| self.are_comparable(a, b))
            .map(|(a, b)| Feature::Difference(a, b))
            .collect()
    }

    pub fn are_comparable(&self, first: usize, second: usize) -> bool {
        let (Some((kind, a)), Some((other, b))) = (self.kinds[first], self.kinds[second]) else {
            return false;
        };
        let ratio = (a.high - a.low) / (b.high - b.low);
        // `Coin.X` goes with `Rat.X`, but not with `Rat.Y`.
        let property = |index: usize| {
            self.names[index]
                .split_once('.')
                .map(|it| (it.0 == "Player", it.1))
        };
        kind == other
            && property(first) == property(second)
            && !matches!(kind, MeasureKind::Flag | MeasureKind::Category)
            && a.low.max(b.low) <= a.high.min(b.high)
            && (1.0 / MAX_WIDTH_RATIO..MAX_WIDTH_RATIO).contains(&ratio)
    }

    /// The condition in its plainest form.
    pub fn node(&self, condition: &Condition) -> Node {
        let term = |weight, index: usize| Term::of(weight, self.operands[index].clone());
        let (terms, first) = match condition.feature {
            Feature::Measure(index) => (vec![term(1.0, index)], index),
            Feature::Difference(a, b) => (vec![term(1.0, a), term(-1.0, b)], a),
        };
        let compare = |relation, bound: f64| Node::Comparison {
            expr: Expr::new(terms, 0.0 - bound),
            relation,
        };
        let one_of = |values: &[f64], is_negated| {
            let measure = self
                .vocabulary
                .measure_index(&self.names[first])
                .unwrap_or_default();
            let values = values
                .iter()
                .map(|&value| self.vocabulary.category(measure, value as i64));
            Node::OneOf {
                measure: self.names[first].clone(),
                values: values.collect(),
                is_negated,
            }
        };
        match (self.kind(condition.feature), &condition.test) {
            (Some(MeasureKind::Flag), _) => match condition.holds(&vec![1.0; first + 1]) {
                true => Node::named(&self.names[first]),
                false => Node::Non(Box::new(Node::named(&self.names[first]))),
            },
            (Some(MeasureKind::Whole | MeasureKind::Lattice), Test::Above(bound)) => {
                compare(Relation::AtLeast, bound.floor() + 1.0)
            }
            (Some(MeasureKind::Whole | MeasureKind::Lattice), Test::Below(bound)) => {
                compare(Relation::AtMost, bound.ceil() - 1.0)
            }
            (Some(MeasureKind::Whole), Test::In(values)) if values.len() == 1 => {
                compare(Relation::Equal, values[0])
            }
            (Some(MeasureKind::Whole), Test::Not(value)) => compare(Relation::NotEqual, *value),
            (_, Test::Above(bound)) => compare(Relation::Greater, *bound),
            (_, Test::Below(bound)) => compare(Relation::Less, *bound),
            (_, Test::In(values)) => one_of(values, false),
            (_, Test::Not(value)) => one_of(&[*value], true),
        }
    }
}

/// A number with few digits that lies in the middle half of the gap from `low` to `high`.
pub(crate) fn short_number_between(low: f64, high: f64) -> f64 {
    let (middle, gap) = (low.midpoint(high), high - low);
    let coarsest = -libm::log10(middle.abs()).floor();
    let candidates = (0..17).map(|digits| with_decimals(middle, coarsest + f64::from(digits)));
    let mut candidates = [0.0].into_iter().chain(candidates);
    candidates
        .find(|it| (it - middle).abs() <= gap / 4.0)
        .unwrap_or(middle)
}
