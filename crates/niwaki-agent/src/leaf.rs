//! What a leaf is. The type of its code says what it can read and change, and the rest follows:
//! its kind, whether it needs the map, and whether a party can share its answer.

use niwaki_bt::{Call, LeafKind, Span, Status};
use niwaki_platformer::{Feature, Keys, Kinds, Observation, Window};

use crate::focus::Gaze;
use crate::navigation::{Foresight, Navigator, Pathfinder, Pilot, Target};
use crate::side::Side;
use crate::state::Blackboard;

pub(crate) struct Leaf {
    pub name: &'static str,
    /// Each with the range in which a search tunes it.
    pub parameters: &'static [(&'static str, Span)],
    pub behaviour: Behaviour,
    /// Where a condition without a fixed window looks.
    pub gaze: Gaze,
    pub meaning: &'static str,
    /// A condition without arguments that only reads a field or two, so a glance takes it in.
    pub is_flag: bool,
}

/// What an action answers, and the keys that it holds.
pub(crate) type Step = (Status, Keys);

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    /// Whether such a body is in the window.
    Body(Kinds, Window),
    /// Whether such a tile is in the window.
    Terrain(Feature, Window),
    /// Whether no obstacle is in the window.
    Clear(Window),
    /// Like `Clear`, for a player on the ground.
    Hole(Window),
    /// Whether there is a dead end on that side. It is the one condition that takes a note.
    Trap(Side),
    /// Walks to an opening on that side. If there is none, it only looks.
    GoGap(Side),
    Condition(fn(&Blackboard, &Observation<'_>, &Call<'_>) -> bool),
    /// Holds these keys for a tick.
    Press(Keys),
    Action(fn(&mut Blackboard, &Observation<'_>, &Call<'_>) -> Step),
    /// Asks for a path.
    PathTo(Target),
    PathCondition(fn(&Navigator, &Observation<'_>, &Call<'_>) -> bool),
    PathAction(fn(&mut Navigator, &mut Pathfinder, &Observation<'_>, &Call<'_>) -> Step),
    Recalls(fn(&Foresight, &Navigator, &Observation<'_>, &[f64]) -> bool),
    /// A condition that works something out and keeps it, or a request.
    Foresees(LeafKind, fn(&mut Pilot<'_>, &[f64]) -> bool),
    Pilots(fn(&mut Pilot<'_>, &[f64]) -> Option<Keys>),
}

/// What has to be kept up to date for a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Upkeep {
    Blackboard,
    Map,
    Tracks,
}

use Behaviour::*;

impl Behaviour {
    #[inline]
    pub fn kind(self) -> LeafKind {
        match self {
            Body(..) | Terrain(..) | Clear(_) | Hole(_) | Trap(_) | Condition(_)
            | PathCondition(_) | Recalls(_) => LeafKind::Condition,
            Press(_) | GoGap(_) | Action(_) | PathAction(_) | Pilots(_) => LeafKind::Action,
            Foresees(kind, _) => kind,
            PathTo(_) => LeafKind::Request,
        }
    }

    /// Whether it never changes what the player remembers.
    #[inline]
    pub fn only_looks(self) -> bool {
        self.kind() == LeafKind::Condition && !matches!(self, Trap(_) | Foresees(..))
    }

    pub fn upkeep(self) -> Upkeep {
        match self {
            Recalls(_) | Foresees(..) | Pilots(_) => Upkeep::Tracks,
            PathTo(_) | PathCondition(_) | PathAction(_) => Upkeep::Map,
            Body(..) | Terrain(..) | Clear(_) | Hole(_) | Trap(_) | Condition(_) | Press(_)
            | GoGap(_) | Action(_) => Upkeep::Blackboard,
        }
    }

    /// The cells that it reads, if they are a fixed rectangle.
    #[inline]
    pub fn window(self) -> Option<Window> {
        match self {
            Body(_, window) | Terrain(_, window) | Clear(window) | Hole(window) => Some(window),
            Trap(_) | Condition(_) | Press(_) | GoGap(_) | Action(_) | PathTo(_)
            | PathCondition(_) | PathAction(_) | Recalls(_) | Foresees(..) | Pilots(_) => None,
        }
    }
}
