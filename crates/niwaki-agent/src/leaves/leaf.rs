//! The description of one leaf. Its [`Behaviour`] says what it can read and change. From that
//! follow its kind, whether it needs the map, and whether a lockstep group can share its result.

use niwaki_bt::{Call, LeafKind, Span, Status};
use niwaki_platformer::{Feature, Keys, Kinds, Observation, Window};

use super::inspection::InspectedArea;
use super::original::OriginalLeaf;
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::{Pathfinder, Target};
use crate::navigation::prediction::{LocalPlanner, Predictor};
use crate::senses::{Blackboard, Side};
use crate::state::Perception;

pub(crate) struct Leaf {
    pub name: &'static str,
    /// Each with the range in which a search tunes it.
    pub parameters: &'static [(&'static str, Span)],
    pub behaviour: Behaviour,
    /// What a replay highlights for a condition without a fixed window.
    pub inspected: InspectedArea,
    pub meaning: &'static str,
    /// Whether it is a condition without arguments that only reads a field or two, and so is
    /// evaluated in the batch.
    pub is_cheap: bool,
}

/// An action's status, and the keys that it holds.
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
    /// Whether there is a dead end on that side. It records the dead end's roof in the blackboard.
    Trap(Side),
    /// Walks to an opening on that side. If there is none, it fails and changes nothing.
    GoGap(Side),
    Original(OriginalLeaf),
    Condition(fn(&Blackboard, &Observation<'_>, &Call<'_>) -> bool),
    /// Holds these keys for a tick.
    Press(Keys),
    Action(fn(&mut Blackboard, &Observation<'_>, &Call<'_>) -> Step),
    /// Asks for a path.
    PathTo(Target),
    PathCondition(fn(&Navigator, &Observation<'_>, &Call<'_>) -> bool),
    PathAction(fn(&mut Navigator, &mut Pathfinder, &Observation<'_>, &Call<'_>) -> Step),
    PredictiveCondition(fn(&Predictor, &Navigator, &Observation<'_>, &[f64]) -> bool),
    /// A predictive request, or a predictive condition that stores what it computes.
    PredictiveQuery(LeafKind, fn(&mut LocalPlanner<'_>, &[f64]) -> bool),
    PredictiveAction(fn(&mut LocalPlanner<'_>, &[f64]) -> Option<Keys>),
}

use Behaviour::*;

impl Behaviour {
    #[inline]
    pub fn kind(self) -> LeafKind {
        match self {
            Body(..)
            | Terrain(..)
            | Clear(_)
            | Hole(_)
            | Trap(_)
            | Condition(_)
            | PathCondition(_)
            | PredictiveCondition(_) => LeafKind::Condition,
            Press(_) | GoGap(_) | Action(_) | PathAction(_) | PredictiveAction(_) => {
                LeafKind::Action
            }
            PredictiveQuery(kind, _) => kind,
            Original(leaf) => leaf.kind(),
            PathTo(_) => LeafKind::Request,
        }
    }

    /// Whether it never changes what the player remembers.
    #[inline]
    pub fn only_looks(self) -> bool {
        self.kind() == LeafKind::Condition
            && !matches!(
                self,
                Trap(_) | PredictiveQuery(..) | Original(OriginalLeaf::HasTrapEnded(_))
            )
    }

    pub fn perception(self) -> Perception {
        match self {
            PredictiveCondition(_) | PredictiveQuery(..) | PredictiveAction(_) => {
                Perception::Tracks
            }
            PathTo(_) | PathCondition(_) | PathAction(_) => Perception::Map,
            Body(..) | Terrain(..) | Clear(_) | Hole(_) | Trap(_) | Condition(_) | Press(_)
            | GoGap(_) | Original(_) | Action(_) => Perception::Blackboard,
        }
    }

    /// The cells that it reads, if they are a fixed rectangle.
    #[inline]
    pub fn window(self) -> Option<Window> {
        match self {
            Body(_, window) | Terrain(_, window) | Clear(window) | Hole(window) => Some(window),
            Trap(_)
            | Condition(_)
            | Press(_)
            | GoGap(_)
            | Original(_)
            | Action(_)
            | PathTo(_)
            | PathCondition(_)
            | PathAction(_)
            | PredictiveCondition(_)
            | PredictiveQuery(..)
            | PredictiveAction(_) => None,
        }
    }
}
