//! The nodes and links of the navigation graph.

use serde::Serialize;

use crate::senses::Side;

/// A cell in which the player can stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Its column in the level.
    pub column: i32,
    /// The row of the player's feet.
    pub row: i32,
}

impl Node {
    pub(crate) fn new(column: i32, row: i32) -> Node {
        Node { column, row }
    }

    pub(crate) fn beside(self, columns: i32) -> Node {
        Node::new(self.column + columns, self.row)
    }

    /// The row of its floor, as a mask.
    #[inline]
    pub(crate) fn floor_bit(self) -> u16 {
        (1u64 << ((self.row + 1) & 63)) as u16
    }

    /// Where a player stands who is in the middle of it.
    pub(crate) fn x(self) -> f32 {
        (self.column * 16 + 8) as f32
    }

    pub(crate) fn y(self) -> f32 {
        (self.row * 16 + 15) as f32
    }

    pub(crate) fn index(self) -> usize {
        (self.column * 16 + self.row) as usize
    }

    pub(crate) fn from_index(index: usize) -> Node {
        Node::new((index / 16) as i32, (index % 16) as i32)
    }
}

/// How the player gets along a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkKind {
    /// To the next node of a platform.
    #[default]
    Walk,
    /// Up to a node at most one column aside.
    Jump,
    /// Straight up through a hill top.
    VerticalJump,
    /// Down to a node one column aside.
    Fall,
    /// Through the air to a node two or more columns aside.
    FaithJump,
    /// Up through a brick, which may turn out not to break.
    BreakJump,
    /// Ducking through a passage one cell high.
    Slide,
    /// Against a wall, and off it to a node that is too high for one jump.
    WallJump,
    /// A macro move: a sequence of keys found by searching the player's movement.
    Stunt,
}

/// A way to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Link {
    /// Where it leads.
    pub to: Node,
    /// How.
    pub kind: LinkKind,
    /// The direction in which the player starts: -1 or 1.
    #[serde(skip)]
    pub(crate) side: i8,
    /// The rows that its arc rises.
    #[serde(skip)]
    pub(crate) rise: u8,
}

impl Link {
    pub(crate) fn new(to: Node, kind: LinkKind, side: Side, rise: usize) -> Link {
        let (side, rise) = (side as i8, rise as u8);
        Link {
            to,
            kind,
            side,
            rise,
        }
    }

    pub(crate) fn walk(from: Node, side: Side) -> Link {
        Link::new(from.beside(side), LinkKind::Walk, side, 0)
    }

    /// The link's cost for A*. It is twice the papers' cost, so that it is an integer.
    pub(crate) fn cost(&self, from: Node) -> u32 {
        let per_cell = match self.kind {
            LinkKind::Walk | LinkKind::Fall => 2,
            LinkKind::Jump | LinkKind::VerticalJump | LinkKind::FaithJump => 3,
            LinkKind::BreakJump | LinkKind::Slide | LinkKind::WallJump | LinkKind::Stunt => 6,
        };
        per_cell * (from.column.abs_diff(self.to.column) + from.row.abs_diff(self.to.row))
    }
}
