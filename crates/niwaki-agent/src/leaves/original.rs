//! The leaves that ask the [traps and gaps of the papers' authors](OriginalTraps).

use niwaki_bt::{LeafKind, Status};
use niwaki_platformer::{Keys, Observation};

use super::leaf::Step;
use crate::senses::{OriginalTraps, Side};

#[derive(Clone, Copy)]
pub(crate) enum OriginalLeaf {
    IsTrap(Side),
    HasTrapEnded(Side),
    IsGap(Side),
    GoToGap(Side),
}

impl OriginalLeaf {
    pub fn kind(self) -> LeafKind {
        if matches!(self, Self::GoToGap(_)) {
            LeafKind::Action
        } else {
            LeafKind::Condition
        }
    }

    /// Whether it never changes what the player remembers.
    pub fn only_looks(self) -> bool {
        matches!(self, Self::IsTrap(_) | Self::IsGap(_))
    }

    pub fn run(
        self,
        traps: &mut OriginalTraps,
        resumed: bool,
        is_stuck: bool,
        seen: &Observation<'_>,
    ) -> Step {
        let holds = match self {
            Self::IsTrap(side) => traps.is_trap(side, seen),
            Self::HasTrapEnded(side) => traps.has_trap_ended(side, seen),
            Self::IsGap(side) => traps.has_gap(side),
            Self::GoToGap(side) => return traps.go_to_gap(side, resumed, is_stuck, seen),
        };
        (holds.into(), Keys::NONE)
    }

    /// The answer of a condition, unless it would change what the player remembers this time.
    #[inline(never)]
    pub fn peek(self, traps: &OriginalTraps, seen: &Observation<'_>) -> Option<Status> {
        let mut copy = Some(*traps).filter(|_| self.kind() == LeafKind::Condition)?;
        let (status, _) = self.run(&mut copy, false, false, seen);
        (self.only_looks() || copy == *traps).then_some(status)
    }
}
