//! What the best single edits of a given tree are worth, on seeds that had no part in choosing them.

use std::ops::ControlFlow::Continue;

use niwaki_bt::{Node, Tree};
use niwaki_play::Evaluator;
use niwaki_search::best_single_edits;
use niwaki_support::{Deadline, Error};
use serde::Serialize;

use super::Run;
use crate::game::score;
use crate::tools::{Comparison, FreshSeeds};

/// The stream of [`FreshSeeds`] that they play.
const STREAM: i64 = 4;

/// One change to a tree, and what it gains.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SingleEdit {
    /// The change, in words.
    pub edit: String,
    /// By how much the changed tree led on fresh seeds.
    pub gain: f64,
    /// The standard error of that.
    pub gain_error: f64,
    /// The share of those seeds on which the score changed at all.
    pub changed: f64,
}

impl Run {
    /// The edits of `given` that looked best to the search, best first.
    pub(super) fn single_edits(
        &self,
        given: &Tree,
        evaluator: &mut Evaluator,
    ) -> Result<Vec<SingleEdit>, Error> {
        let edited = best_single_edits(&self.search_state);
        let edited = Vec::from_iter(
            edited
                .iter()
                .filter_map(|it| Tree::parse(it, &self.vocabulary).ok()),
        );
        let count = FreshSeeds::count_after(self.evaluations, evaluator) / 2;
        let mut fresh = FreshSeeds::new(STREAM, count, &self.settings.test_seeds, evaluator);
        fresh.deadline = Deadline::after(self.began.0, self.settings.max_seconds);
        if edited.is_empty() || fresh.is_out_of_time() {
            return Ok(Vec::new());
        }
        let mut scores = vec![Vec::new(); 1 + edited.len()];
        fresh.play(count, 1.0, |seeds| {
            for (tree, scores) in [given].into_iter().chain(&edited).zip(&mut scores) {
                scores.extend(score(evaluator, tree, seeds.to_vec())?.by_seed());
            }
            Ok(Continue(()))
        })?;
        let judged = edited.iter().zip(&scores[1..]).map(|(tree, own)| {
            let Comparison {
                gain,
                gain_error,
                seeds,
                ..
            } = Comparison::of(&scores[0], own);
            let changed =
                own.iter().zip(&scores[0]).filter(|(a, b)| a != b).count() as f64 / seeds as f64;
            SingleEdit {
                edit: in_words(given.blocks(), tree.blocks()),
                gain,
                gain_error,
                changed,
            }
        });
        let mut judged = Vec::from_iter(judged);
        judged.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        Ok(judged)
    }
}

/// What makes the `old` blocks the `new` ones.
fn in_words(old: &[Node], new: &[Node]) -> String {
    let text = |it: &Node| Vec::from_iter(it.to_string().split_whitespace()).join(" ");
    let list = |blocks: &[Node]| Vec::from_iter(blocks.iter().map(text)).join(" and ");
    let front = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let back = old[front..]
        .iter()
        .rev()
        .zip(new[front..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    match (&old[front..old.len() - back], &new[front..new.len() - back]) {
        ([], added) => format!("add {} as block {}", list(added), front + 1),
        (dropped, []) => format!("drop {}", list(dropped)),
        ([first, rest @ ..], [others @ .., last]) if first == last && rest == others => {
            format!("move {} down to block {}", text(first), new.len() - back)
        }
        ([rest @ .., last], [first, others @ ..]) if first == last && rest == others => {
            format!("move {} up to block {}", text(first), front + 1)
        }
        (dropped, added) => format!("change {} to {}", list(dropped), list(added)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_edit_has_its_words() {
        let blocks = |names: &str| Vec::from_iter(names.split(' ').map(Node::named));
        for (new, words) in [
            ("A X B C", "add X as block 2"),
            ("A C", "drop B"),
            ("B C A", "move A down to block 3"),
            ("C A B", "move C up to block 1"),
            ("A B X", "change C to X"),
        ] {
            assert_eq!(in_words(&blocks("A B C"), &blocks(new)), words);
        }
    }
}
