//! A player that trees learn from.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::{Detail, Episode, Evaluator, Player, Policy, Teaching, Trace};
use niwaki_support::Error;

/// How often a student acts in a tick that it shares with a teacher that is a tree.
const STUDENT_SHARE: f64 = 0.7;

/// A player that can be asked what it would do.
#[derive(Clone)]
pub enum Teacher {
    /// A tree. Its students are no larger.
    Tree(Tree),
    /// Any function of what an agent sees.
    Policy(Policy),
}

impl Teacher {
    /// Traces episodes that `student` plays or, without one, the teacher itself. In either case a
    /// tick's [action](niwaki_play::Tick::action) is the teacher's choice there, if that is known.
    pub(crate) fn demonstrate(
        &self,
        evaluator: &mut Evaluator,
        student: Option<&Tree>,
        episodes: &[Episode],
        detail: &Detail,
    ) -> Result<Vec<Trace>, Error> {
        let policy = match self {
            Self::Tree(tree) => return share_ticks(tree, evaluator, student, episodes, detail),
            Self::Policy(policy) => policy.clone(),
        };
        let tree = student.map_or(Node::Selector(Vec::new()).into(), Tree::clone);
        let player = Player::new(tree, evaluator.vocabulary())?;
        let rollouts = Vec::from_iter(episodes.iter().map(|&episode| (&player, episode)));
        let plays = student.is_none();
        Ok(evaluator.trace_each(&rollouts, detail, Some(Teaching { policy, plays }))?)
    }

    /// Its tree, if it is one.
    #[doc(hidden)]
    pub fn as_tree(&self) -> Option<&Tree> {
        match self {
            Self::Tree(tree) => Some(tree),
            Self::Policy(_) => None,
        }
    }
}

/// Only the game can tell which of a tree's actions would fail. So the student shares the ticks with
/// the teacher, and those in which the teacher acts are the examples.
fn share_ticks(
    teacher: &Tree,
    evaluator: &mut Evaluator,
    student: Option<&Tree>,
    episodes: &[Episode],
    detail: &Detail,
) -> Result<Vec<Trace>, Error> {
    let share = student.map(|it| Node::Chance(STUDENT_SHARE, Box::new(it.root().clone())));
    let teachers_first_node = share.as_ref().map_or(0, |it| 1 + it.size());
    let shared = share.map_or(teacher.clone(), |share| {
        teacher.with_root(Node::Selector(vec![share, teacher.root().clone()]))
    });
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
