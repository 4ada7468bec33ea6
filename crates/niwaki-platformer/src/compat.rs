//! Names from earlier releases. Nothing else in the crate uses them.

use crate::observation::Observation;
use crate::world::World;

#[deprecated(note = "use `ObservedColumn`")]
pub use crate::column::ObservedColumn as Sighting;
#[deprecated(note = "use `Appearance`")]
pub use crate::world::Appearance as Look;

impl Observation<'_> {
    /// The earlier name of [`Observation::has_changed`].
    #[deprecated(note = "use `has_changed`")]
    #[inline]
    pub fn has_news(&self, offset: i32, known: Sighting) -> bool {
        self.has_changed(offset, known)
    }
}

impl World {
    /// The earlier name of [`World::appearances`].
    #[deprecated(note = "use `appearances`")]
    pub fn looks(&self) -> impl Iterator<Item = Look> + '_ {
        self.appearances()
    }
}
