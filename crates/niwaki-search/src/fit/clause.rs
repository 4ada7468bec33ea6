//! A stored state, and the conditions that a rule can have on one: those on measures, and boxes.

use niwaki_bt::Node;
use niwaki_bt::syntax::{Operand, Region};
use niwaki_play::Nearby;

use super::condition::{Condition, Observed};
use crate::edit::{CellSide, Ends, side_size, with_decimals};

/// What an agent saw in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// One for each [column](Observed). NaN stands for no value.
    pub values: Vec<f64>,
    /// The things of each kind, in a game that has those.
    pub nearby: Vec<Nearby>,
}

impl From<Vec<f64>> for State {
    fn from(values: Vec<f64>) -> Self {
        Self {
            values,
            nearby: Vec::new(),
        }
    }
}

/// The first and the last cell of a box along x, and along y. An end at [`Nearby::REACH`] is open.
pub(crate) type Sides = [[i32; 2]; 2];

/// A side in a game's own units.
pub(crate) fn ends_of([low, high]: [i32; 2], CellSide { width, margin }: CellSide) -> Ends {
    let end = |at: i32, margin: f64| with_decimals(f64::from(at) * width + margin, 9.0);
    [
        (low > -Nearby::REACH).then(|| end(low, -margin)),
        (high < Nearby::REACH).then(|| end(high, margin)),
    ]
}

/// One condition of a rule.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    Measure(Condition),
    /// That a thing of this kind lies in the box, or that none does.
    Box {
        kind: usize,
        sides: Sides,
        cells: Nearby,
        is_negated: bool,
    },
}

impl Clause {
    pub fn of_box(kind: usize, sides: Sides, is_negated: bool) -> Self {
        let cells = Nearby::within(&sides.map(|ends| ends.map(f64::from)), [1.0; 2]);
        Self::Box {
            kind,
            sides,
            cells,
            is_negated,
        }
    }

    pub fn holds(&self, state: &State) -> bool {
        match self {
            Self::Measure(condition) => condition.holds(&state.values),
            Self::Box {
                kind,
                cells,
                is_negated,
                ..
            } => state.nearby[*kind].intersection(cells).is_empty() == *is_negated,
        }
    }

    /// How much there is to read in it; a threshold is 1.
    pub fn size(&self) -> usize {
        match self {
            Self::Measure(condition) => condition.size(),
            Self::Box {
                sides, is_negated, ..
            } => {
                let sides: usize = sides
                    .iter()
                    .map(|&it| side_size(&ends_of(it, CellSide::WHOLE)))
                    .sum();
                1 + (sides + usize::from(*is_negated)) / 3
            }
        }
    }

    pub fn node(&self, observed: &Observed) -> Node {
        match self {
            Self::Measure(condition) => observed.node(condition),
            Self::Box {
                kind,
                sides,
                is_negated,
                ..
            } => {
                let kinds = observed.vocabulary.world().map_or(&[][..], |it| &it.kinds);
                let sides = [0, 1].map(|axis| ends_of(sides[axis], observed.cell[axis]));
                let region = Region {
                    kind: kinds[*kind].name.clone(),
                    sides,
                };
                let test = Operand::Any(Box::new(region)).into_test();
                if *is_negated {
                    Node::Non(Box::new(test))
                } else {
                    test
                }
            }
        }
    }
}
