//! Which bodies can hurt the player.

use niwaki_platformer::{Kind, Kinds, Observation};

/// `kinds`, but without shells while one is in the player's hands, where it does no harm.
#[inline]
pub(crate) fn threats(kinds: Kinds, seen: &Observation<'_>) -> Kinds {
    if seen.carrying() {
        kinds.without(Kind::Shell)
    } else {
        kinds
    }
}
