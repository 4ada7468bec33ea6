//! The nodes and links of the navigation graph.

use serde::Serialize;

use crate::side::Side;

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

    pub(super) fn beside(self, columns: i32) -> Node {
        Node::new(self.column + columns, self.row)
    }

    /// The row of its floor, as a mask.
    #[inline]
    pub(super) fn floor_bit(self) -> u16 {
        (1u64 << ((self.row + 1) & 63)) as u16
    }

    /// Where a player stands who is in the middle of it.
    pub(super) fn x(self) -> f32 {
        (self.column * 16 + 8) as f32
    }

    pub(super) fn y(self) -> f32 {
        (self.row * 16 + 15) as f32
    }

    pub(super) fn index(self) -> usize {
        (self.column * 16 + self.row) as usize
    }

    pub(super) fn from_index(index: usize) -> Node {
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
    /// By keys that a search of the player's movement has found.
    Stunt,
}

/// A way to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Link {
    /// Where it leads.
    pub to: Node,
    /// How.
    pub kind: LinkKind,
    /// The way that the player sets off.
    #[serde(skip)]
    pub(super) side: i8,
    /// The rows that its arc rises.
    #[serde(skip)]
    pub(super) rise: u8,
}

impl Link {
    pub(super) fn walk(from: Node, side: Side) -> Link {
        Link {
            to: from.beside(side),
            kind: LinkKind::Walk,
            side: side as i8,
            rise: 0,
        }
    }

    /// Twice the papers' cost, which keeps it whole.
    pub(super) fn cost(&self, from: Node) -> u32 {
        let per_cell = match self.kind {
            LinkKind::Walk | LinkKind::Fall => 2,
            LinkKind::Jump | LinkKind::VerticalJump | LinkKind::FaithJump => 3,
            LinkKind::BreakJump | LinkKind::Slide | LinkKind::WallJump | LinkKind::Stunt => 6,
        };
        per_cell * (from.column.abs_diff(self.to.column) + from.row.abs_diff(self.to.row))
    }
}
