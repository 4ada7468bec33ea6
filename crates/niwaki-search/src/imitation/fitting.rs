//! The fitting that a run begins with, and the choice among its trees on held-out examples.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_support::{Deadline, Error, Estimate};

use crate::edit::complexity;
use crate::fit::{Examples, SizeLimits, fit};

/// A larger tree has to agree more often by this many standard errors.
const CLEAR_GAIN: f64 = 2.0;

/// How a run fits its trees.
#[derive(Clone, Copy)]
pub struct Fitting<'a> {
    /// What the trees can use.
    pub vocabulary: &'a Vocabulary,
    /// How large they may be.
    pub limits: SizeLimits,
    /// When the fitting has to end.
    pub deadline: Deadline,
    /// The teacher, if it is a tree. The fitted trees are no larger, and begin with its kept rules.
    pub teacher: Option<&'a Tree>,
}

impl Fitting<'_> {
    /// The share of a run's limits that it may take, with the teacher's play.
    pub const SHARE: f64 = 0.65;

    /// The trees in the order of [`fit`].
    pub fn trees(&self, examples: &Examples) -> Result<Vec<Tree>, Error> {
        let (vocabulary, mut limits) = (self.vocabulary, self.limits);
        if let Some(teacher) = self.teacher {
            limits.size = complexity(&teacher.opened(vocabulary));
        }
        let Some(teacher) = self.teacher.filter(|it| it.has_keep()) else {
            return fit(examples, vocabulary, limits, self.deadline);
        };
        // The other rules are fitted to the examples that the kept ones leave.
        let kept = teacher.kept_rules_before(&Node::Selector(Vec::new()).into());
        let mut likenesses = examples.likeness_by_row(&kept, vocabulary)?.into_iter();
        let left = examples.filtered(|_| likenesses.next().is_some_and(|it| it.agreement == 0.0));
        if left.rows.is_empty() {
            return Ok(vec![kept]);
        }
        // Both parts have a root, and the whole needs only one.
        limits.size = (limits.size + 1).saturating_sub(complexity(&kept.opened(vocabulary)));
        let trees = fit(&left, vocabulary, limits, self.deadline)?;
        Ok(trees
            .iter()
            .map(|it| teacher.kept_rules_before(it).asking_kept_rules(vocabulary))
            .collect())
    }
}

/// The trees that were fitted to a teacher, and what that took.
#[derive(Default)]
pub struct Fitted {
    /// The best is first.
    pub trees: Vec<Tree>,
    /// How many examples they were fitted to.
    pub examples: usize,
    /// Examples of the teacher's own play that they were not fitted to.
    pub held_out: Examples,
    /// The teacher's mean score, if that is known.
    pub teacher_score: Option<Estimate>,
    /// The evaluations that were played.
    pub evaluations: u64,
    /// Their steps.
    pub steps: u64,
}

impl Fitted {
    /// Puts first the tree that agrees best with the held-out examples. A tree that is larger than the
    /// first, and agrees better by no more than luck could explain, is dropped.
    pub fn choose_by_agreement(&mut self, vocabulary: &Vocabulary) -> Result<(), Error> {
        let agreements = |tree: &Tree| {
            let rows = self
                .held_out
                .likeness_by_row(&tree.completed(vocabulary), vocabulary)?;
            Ok::<_, Error>(Vec::from_iter(rows.iter().map(|it| it.agreement)))
        };
        let (first, size) = (agreements(&self.trees[0])?, complexity(&self.trees[0]));
        let mut gains = Vec::new();
        for tree in &self.trees {
            let differences =
                std::iter::zip(agreements(tree)?, &first).map(|(own, first)| own - first);
            let (gain, disputed) =
                differences.fold((0.0, 0.0), |sums, it: f64| (sums.0 + it, sums.1 + it.abs()));
            // This is McNemar's test.
            if gain <= 0.0 || complexity(tree) <= size || gain >= CLEAR_GAIN * f64::sqrt(disputed) {
                gains.push((gain, tree.clone()));
            }
        }
        gains.sort_by_key(|it| -it.0 as i64);
        self.trees = gains.into_iter().map(|it| it.1).collect();
        Ok(())
    }
}
