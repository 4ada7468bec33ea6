//! New trees, which owe nothing to the incumbent.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::dense::LAST_RESTART;
use super::emitter::Emitter;
use super::proposer::{Proposer, Sieve};
use super::turn::Turn;
use crate::chance::pick;
use crate::context::Context;
use crate::edit::{constant_trees, without_dead_code};
use crate::fit::VisitedStates;
use crate::settings::Change;

/// The first turn races one tree for so many of the budget's evaluations, within these bounds.
const EVALUATIONS_PER_FIRST_TREE: usize = 50;
const FIRST_TREES: [usize; 2] = [48, 2000];

#[derive(Serialize, Deserialize)]
pub(crate) struct RandomTrees {}

impl Emitter for RandomTrees {
    const NAME: &str = "random-trees";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        let settings = turn.context.settings;
        Ok(
            (turn.elite.is_empty() || settings.restarts && settings.change == Change::All)
                .then_some(Self {}),
        )
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        match incumbent {
            None => 1.0,
            Some(_) => {
                0.15 * f64::from(
                    context.settings.restarts && context.budget().share_spent() < LAST_RESTART,
                )
            }
        }
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let (visited, total) = (turn.survey()?, turn.context.budget().total_evaluations());
        let (proposer, mut trees) = (Proposer::new(turn.context), Vec::new());
        let mut count = turn.candidates();
        if turn.elite.is_empty() {
            count = (total / EVALUATIONS_PER_FIRST_TREE)
                .clamp(FIRST_TREES[0], FIRST_TREES[1])
                .min(4 + total / 12);
            if let Some(visited) = &visited {
                trees.extend(constant_trees(proposer.vocabulary));
                trees.extend(visited.flag_stumps(count, &mut turn.random));
                trees.extend(visited.feedback_stumps(count / 3));
                trees.extend(visited.sign_stumps(count / 4));
            }
        }
        match &visited {
            // Rules with constant numbers are a poor start where all choice lies in one action's real numbers.
            Some(it) if it.actions.listed.is_empty() && proposer.actions.len() == 1 => {
                trees.extend(plain_trees(it, count / 8, turn.context, &mut turn.random))
            }
            Some(it) => trees.extend(plain_trees(it, count, turn.context, &mut turn.random)),
            None => trees.extend(proposer.random_trees(
                turn.context,
                count,
                proposer.linear.as_ref().map(|it| (it, false)),
                &mut turn.random,
            )?),
        }
        Ok(trees
            .iter()
            .map(|it| proposer.completed(&turn.context.with_kept_rules(it)))
            .collect())
    }
}

/// Up to `count` stumps and short lists of rules, which would all play differently.
pub(crate) fn plain_trees(
    visited: &VisitedStates,
    count: usize,
    context: &mut Context,
    random: &mut Random,
) -> Vec<Tree> {
    let (proposer, mut sieve) = (Proposer::new(context), Sieve::new(Some(visited), &[]));
    let draw = |_| match *pick(&[0, 0, 0, 0, 1, 1, 2, 3], random) {
        0 if visited.states[0].nearby.is_empty() || random.chance(0.25) => visited.stump(random),
        rules => Some(visited.tree(rules.max(1).min(proposer.max_blocks() - 1), random)),
    };
    let trees = (0..4 * count)
        .filter_map(draw)
        .map(|it| without_dead_code(&it, proposer.vocabulary));
    let trees = Vec::from_iter(
        trees
            .filter(|it| sieve.passes(it))
            .take(count)
            .map(|it| context.with_kept_rules(&it)),
    );
    context.work += sieve.work();
    trees.iter().map(|it| proposer.completed(it)).collect()
}
