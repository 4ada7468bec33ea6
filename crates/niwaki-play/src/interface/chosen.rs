//! An action with its arguments.

use niwaki_sight::Thing;

use super::Interface;

/// An action, as it is to be taken in one step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The action's number. In a game without an interface, it is the leaf's.
    pub action: usize,
    /// Which combination of its categories and kinds it has.
    pub(crate) variant: usize,
    /// A number for each of its parameters: within its range, the index of a category, or the id of a thing.
    pub numbers: Vec<f64>,
    /// The things among those.
    pub things: Vec<Thing>,
    /// How many steps it has taken before this one.
    pub elapsed: u64,
    /// Whether it goes on from the agent's last step, without a halt between.
    pub is_resumed: bool,
}

impl Move {
    /// A start of that action.
    pub fn new(action: usize, numbers: Vec<f64>) -> Self {
        Self {
            action,
            numbers,
            ..Self::default()
        }
    }

    /// Takes the action and the arguments of another, without allocating.
    pub(crate) fn repeat(&mut self, other: &Self) {
        (self.action, self.variant) = (other.action, other.variant);
        self.numbers.clone_from(&other.numbers);
        self.things.clone_from(&other.things);
    }

    pub(crate) fn idle(interface: Option<&Interface>) -> Self {
        let action = interface.and_then(Interface::idle);
        Self::new(action.unwrap_or(usize::MAX), Vec::new())
    }
}
