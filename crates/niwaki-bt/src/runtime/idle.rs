//! Whether a tree can leave a tick without an action.
//!
//! A tick idles if a pass over the tree ends without acting, which `transform` can tell and mend, or
//! if the interpreter stops it as spinning, which depends on the size of the compiled program.

use super::Program;
use super::interpreter::visit_limit;
use crate::syntax::comments::IDLE_NOTE;
use crate::syntax::{Node, Tree};
use crate::transform::{Outcomes, has_idle_guard, with_idle_action};
use crate::vocabulary::Vocabulary;

impl Tree {
    /// Whether a tick might pass without an action, so that the game takes its
    /// [idle](Vocabulary::idle) one. It is `false` if the game has none, and `true` when in doubt.
    pub fn may_idle(&self, vocabulary: &Vocabulary) -> bool {
        let Some(idle) = vocabulary.idle().map(|idle| Node::named(idle.name())) else {
            return false;
        };
        let vocabulary = &self.vocabulary(vocabulary);
        self.outcomes_unless_spinning(vocabulary)
            .is_none_or(|root| !root.always_acts() && !has_idle_guard(self, &idle, vocabulary))
    }

    /// A tree that takes the same actions in every tick, with the [idle](Vocabulary::idle) action
    /// written in, and that cannot idle. A condition is taken to keep its answer until an action or
    /// a request runs.
    ///
    /// There may be no exact form: when the tree can spin, say, or a [fallible](crate::Leaf::can_fail)
    /// action decides whether it acts. Then it stays as it is, and gains a comment that names the action.
    ///
    /// This is the form in which trees are written, so an action with several numbers has them by name.
    #[must_use]
    pub fn completed(&self, vocabulary: &Vocabulary) -> Tree {
        let completion = self
            .completion(vocabulary)
            .map(|it| it.with_comments_of(self));
        let mut tree = completion.unwrap_or_else(|| {
            let mut tree = self.clone();
            let idle = vocabulary.idle().filter(|_| self.may_idle(vocabulary));
            tree.note = idle.map(|idle| format!("{IDLE_NOTE} {}.", idle.name()));
            tree
        });
        name_arguments(tree.root_mut(), vocabulary);
        tree
    }

    fn completion(&self, vocabulary: &Vocabulary) -> Option<Tree> {
        // A program's idle action may fail or last, and so differs from the leaf of its name.
        if vocabulary.binding().is_program() {
            return None;
        }
        let idle = Node::named(vocabulary.idle()?.name());
        let vocabulary = &self.vocabulary(vocabulary);
        self.outcomes_unless_spinning(vocabulary)
            .filter(|_| self.may_idle(vocabulary))?;
        let root = with_idle_action(self, &idle, vocabulary)?;
        // The additions can take a tree past the limits on its depth, its size or a tick's length.
        Some(self.with_root(root))
            .filter(|tree| !tree.may_idle(vocabulary) && tree.keeps_rules_of(self))
    }

    /// How the root can end, if the tree compiles and no tick can be stopped as spinning.
    fn outcomes_unless_spinning(&self, vocabulary: &Vocabulary) -> Option<Outcomes> {
        let limit = visit_limit(&Program::compile(self, vocabulary).ok()?.code);
        // A tick can end one pass and run another, and visits the end of each.
        Some(Outcomes::of(self.root(), vocabulary)).filter(|root| root.visits < limit / 2)
    }
}

fn name_arguments(node: &mut Node, vocabulary: &Vocabulary) {
    if let Some(leaf) = Some(&*node)
        .filter(|it| !it.exprs().is_empty())
        .and_then(|it| vocabulary.leaf_of(it))
    {
        leaf.name_arguments(node.exprs_mut());
    }
    for child in node.children_mut() {
        name_arguments(child, vocabulary);
    }
}
