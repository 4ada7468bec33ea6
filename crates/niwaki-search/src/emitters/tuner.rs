//! [Tunes](Tuning) the real numbers of the incumbent, by turns as it is and with more terms in its sums.

use niwaki_bt::Tree;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use super::pilot::Pilot;
use super::proposer::Proposer;
use super::tuned_tree::TunedTree;
use super::tuning::Tuning;
use super::turn::Turn;
use crate::context::Context;
use crate::settings::Change;

/// The incumbent is likely to be near a good tree, so steps begin small.
const FIRST_SIGMA: f64 = 0.05;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tuner {
    tuning: Tuning,
    /// The trees that the present tuning began with, and has proposed.
    lineage: Vec<String>,
    /// How often it has begun, and how many of those in a row have left the incumbent ahead.
    starts: usize,
    failures: usize,
}

impl Emitter for Tuner {
    const NAME: &str = "tuning";

    fn new(_: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Some(Self::default()))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let proposer = Proposer::new(context);
        incumbent.map_or(0.0, |tree| match proposer.count_parameters(tree) {
            _ if proposer.suits_sums() && context.original.is_some() => 8.0,
            _ if proposer.suits_sums() => 2.0,
            0 => 0.0,
            _ if proposer.has_plain_rules() => 0.3,
            _ => 2.0 + f64::from(context.settings.change == Change::Numbers),
        }) / (1.0 + self.failures as f64)
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        let incumbent = turn.elite[0].to_string();
        let is_stale = !self.lineage.contains(&incumbent) && !self.tuning.is_ahead();
        if is_stale
            || self.tuning.progress(turn.context) == 1.0
            || !self.tuning.can_catch_up(turn.context)
        {
            self.failures =
                (self.failures + 1) * usize::from(self.lineage.first() == Some(&incumbent));
            (self.tuning, self.lineage) = (self.start(turn)?, vec![incumbent]);
            self.starts += 1;
        }
        let tuned = self.tuning.take_turn(turn)?;
        self.lineage.extend(tuned.iter().map(Tree::to_string));
        Ok(Vec::from_iter(tuned))
    }

    fn finalists(&mut self, context: &mut Context) -> Result<Vec<Tree>, Error> {
        self.tuning
            .trees
            .iter()
            .map(|it| it.tree(context))
            .collect()
    }
}

impl Tuner {
    fn start(&self, turn: &mut Turn) -> Result<Tuning, Error> {
        let (context, incumbent) = (&mut *turn.context, &turn.elite[0]);
        let proposer = Proposer::new(context);
        let is_longer = self.starts.is_multiple_of(2) || proposer.count_parameters(incumbent) == 0;
        let linear = proposer.linear.as_ref().filter(|_| proposer.suits_sums());
        let longer = linear
            .filter(|_| is_longer)
            .map(|it| it.with_zero_terms(incumbent, &mut turn.random));
        let pilot = match linear {
            Some(_) => Pilot::of(incumbent, context)?,
            None => Pilot::default(),
        };
        let tuned = TunedTree::new(
            longer.as_ref().unwrap_or(incumbent),
            FIRST_SIGMA,
            &pilot.moments,
            context,
        )?;
        Ok(Tuning::new(Vec::from_iter(tuned), pilot.horizon, context))
    }
}
