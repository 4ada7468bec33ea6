//! A player that trees learn from.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;

use super::{Detail, Evaluator, Player, Trace};
use crate::support::{Episode, Error};

/// How often a student acts in a tick that it shares with a teacher that is a tree.
const STUDENT_SHARE: f64 = 0.7;

/// A player that can be asked what it would do. A [`Tree`] is one.
pub trait Teacher {
    /// Traces episodes that `student` plays or, without one, the teacher itself. In either case a
    /// tick's [action](super::Tick::action) is the teacher's choice there, if that is known.
    fn demonstrate(
        &self,
        evaluator: &mut dyn Evaluator,
        student: Option<&Tree>,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error>;

    /// The tree that it is, if it is one. Its students are then smaller.
    fn as_tree(&self) -> Option<&Tree> {
        None
    }
}

/// Only the game can tell which of a tree's actions would fail. So the student shares the ticks with
/// the teacher, and those in which the teacher acts are the examples.
impl Teacher for Tree {
    fn demonstrate(
        &self,
        evaluator: &mut dyn Evaluator,
        student: Option<&Tree>,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let share = student.map(|it| Node::Chance(STUDENT_SHARE, Box::new(it.root_node().clone())));
        let teachers_first_node = share.as_ref().map_or(0, |it| 1 + it.size());
        let shared = match share {
            Some(share) => {
                self.with_root_node(Node::Selector(vec![share, self.root_node().clone()]))
            }
            None => self.clone(),
        };
        let player = Player::new(shared, evaluator.vocabulary())?;
        let mut traces = evaluator.trace(&player, episodes, detail)?;
        for tick in traces.iter_mut().flat_map(|it| &mut it.ticks) {
            if tick
                .visits
                .iter()
                .any(|it| it.acted && it.node < teachers_first_node)
            {
                tick.action = None;
            }
        }
        Ok(traces)
    }

    fn as_tree(&self) -> Option<&Tree> {
        Some(self)
    }
}
