//! Names from earlier releases. Nothing else in the crate uses them.

use niwaki_bt::{Call, Runner, Status};
use niwaki_platformer::{Keys, Observation};

use crate::agent::Agent;

#[deprecated(note = "use `AgentSnapshot`")]
pub use crate::agent::AgentSnapshot as Recollection;
#[deprecated(note = "use `Inspection`")]
pub use crate::leaves::Inspection as Focus;
#[deprecated(note = "use `NavigationView`")]
pub use crate::navigation::view::NavigationView as Chart;

impl Agent {
    /// The earlier name of [`Agent::snapshot`].
    #[deprecated(note = "use `snapshot`")]
    pub fn recollection(&self) -> Recollection {
        self.snapshot()
    }

    /// The earlier name of [`Agent::repeats`].
    #[deprecated(note = "use `repeats`")]
    pub fn is_as_in(&self, earlier: &Recollection) -> bool {
        self.repeats(earlier)
    }

    /// The earlier name of [`Agent::navigation`].
    #[deprecated(note = "use `navigation`")]
    pub fn chart(&self) -> Chart<'_> {
        self.navigation()
    }

    /// The earlier name of [`Agent::act_inspected`].
    #[deprecated(note = "use `act_inspected`")]
    pub fn act_focused(
        &mut self,
        runner: &mut Runner,
        seen: &Observation<'_>,
        trace: impl FnMut(Call<'_>, Status, Focus),
    ) -> Keys {
        self.act_inspected(runner, seen, trace)
    }
}
