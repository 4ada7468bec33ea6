//! New trees, which owe nothing to the incumbent.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;
use niwaki_support::statistics::mean;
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
/// One in so many of them plays beforehand, to show what the race would cost.
const PILOT_INTERVAL: usize = 32;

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
            // Edits stay near their parents, and a cast needs trees that play quite differently.
            Some(_) if !context.traits.is_empty() => 2.0,
            Some(_) => {
                0.15 * f64::from(
                    context.settings.restarts && context.budget().share_spent() < LAST_RESTART,
                )
            }
        }
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        if !turn.elite.is_empty() {
            let count = turn.candidates();
            return turn.context.random_trees(count, &mut turn.random);
        }
        // What the survey plays shows how many evaluations the budget has.
        turn.survey()?;
        let total = turn.context.budget().total_evaluations();
        let trees = first_trees(total, turn)?;
        // But many a tree may last where random actions lose at once.
        let sample = trees.iter().skip(PILOT_INTERVAL).step_by(PILOT_INTERVAL);
        let mut pilots = turn.context.individuals(sample.cloned())?;
        turn.context.play_fresh(&mut pilots, 1)?;
        let lengths = Vec::from_iter(pilots.iter().flat_map(|it| it.lengths.clone()));
        let budget = &mut turn.context.budget;
        budget.expect_steps(mean(&lengths).unwrap_or(0.0));
        let affordable = budget.total_evaluations();
        match affordable < total / 2 {
            true => first_trees(affordable, turn),
            false => Ok(trees),
        }
    }
}

/// The trees of the first turn, for a run of `total` evaluations.
fn first_trees(total: usize, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
    let (visited, proposer) = (turn.survey()?, Proposer::new(turn.context));
    let count = (total / EVALUATIONS_PER_FIRST_TREE)
        .clamp(FIRST_TREES[0], FIRST_TREES[1])
        .min(4 + total / 12);
    let trees = match visited {
        Some(visited) => {
            // Rules with constant numbers are a poor start where all choice lies in one action's real numbers.
            let is_one_action = visited.actions.listed.is_empty() && proposer.actions.len() == 1;
            // Few pairs of flags are any good, so there are many only where screening makes them cheap.
            let pairs = (count << turn.screening_rounds()) / 8;
            [
                constant_trees(proposer.vocabulary),
                visited.flag_stumps([count, pairs], &mut turn.random),
                visited.feedback_stumps(count / 3),
                visited.sign_stumps(count / 4),
                plain_trees(
                    &visited,
                    if is_one_action { count / 8 } else { count },
                    turn.context,
                    &mut turn.random,
                ),
            ]
            .concat()
        }
        None => {
            let linear = proposer.linear.as_ref().map(|it| (it, false));
            proposer.random_trees(turn.context, count, linear, &mut turn.random)?
        }
    };
    Ok(trees
        .iter()
        .map(|it| proposer.completed(&turn.context.with_kept_rules(it)))
        .collect())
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
