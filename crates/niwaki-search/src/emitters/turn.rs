//! What an emitter works with in one turn.

use std::rc::Rc;

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;

use super::proposer::Proposer;
use crate::context::Context;
use crate::fit::VisitedStates;
use crate::individual::Individual;

/// The share of a turn's evaluations that the first round of its race has.
const FIRST_ROUND_SHARE: f64 = 0.18;
const MAX_CANDIDATES: usize = 1024;
/// The share of a turn's steps in which the incumbent's states are noted, and the fewest and the most steps of that.
const OBSERVED_SHARE: f64 = 0.06;
const OBSERVED_STEPS: [usize; 2] = [300, 20_000];
/// About how many of those states are kept.
const KEPT_STATES: usize = 2000;

/// One turn of an [`Emitter`].
pub struct Turn<'t, 'a> {
    /// The run.
    pub context: &'t mut Context<'a>,
    /// The source of all its chance.
    pub random: Random,
    /// The best trees so far, the incumbent first. It is empty in the first turn of a run from scratch.
    pub elite: Vec<Tree>,
    /// About how many evaluations the turn has, with its race.
    pub evaluations: usize,
    /// Trees that the emitter has played itself, best first. They are the generation's population if it proposes none.
    pub played: Vec<Individual>,
    /// Whether the trees of this turn are small edits of the incumbent, so that several can be combined.
    pub are_edits: bool,
    /// For an emitter that improves trees of its own: what its best has gained in this turn.
    pub gain: f64,
    /// How far that tree is still behind the incumbent.
    pub lag: f64,
    survey: Option<Option<Rc<VisitedStates<'a>>>>,
}

impl<'t, 'a> Turn<'t, 'a> {
    pub(crate) fn new(context: &'t mut Context<'a>, elite: Vec<Tree>, evaluations: usize) -> Self {
        Self {
            random: context.random(),
            context,
            elite,
            evaluations,
            played: Vec::new(),
            are_edits: false,
            gain: 0.0,
            lag: 0.0,
            survey: None,
        }
    }

    /// How many trees its race can tell apart.
    pub fn candidates(&self) -> usize {
        let first_round = (FIRST_ROUND_SHARE * self.evaluations as f64) as usize;
        let raced = (first_round / 2).max(first_round.min(24));
        (raced << self.screening_rounds()).clamp(4, MAX_CANDIDATES)
    }

    /// How many times its trees are halved before their race. Edits that states have let through mostly change play so much
    /// that a few cases show it.
    pub(crate) fn screening_rounds(&self) -> usize {
        usize::from(Proposer::new(self.context).has_plain_rules()) * self.context.screening_rounds()
    }

    /// The seeds of the first round, for that many trees.
    pub(crate) fn first_seeds(&self, trees: usize) -> usize {
        ((FIRST_ROUND_SHARE * self.evaluations as f64) as usize / trees.max(1)).max(1)
    }

    /// Makes it large enough for a first round of that many evaluations.
    pub(crate) fn allow_first_round(&mut self, evaluations: usize) {
        let needed = (evaluations as f64 / FIRST_ROUND_SHARE).ceil() as usize;
        self.evaluations = self.evaluations.max(needed);
    }

    /// About how many steps it has.
    pub(crate) fn steps(&self) -> f64 {
        self.evaluations as f64 * self.context.budget().steps_per_evaluation
    }

    /// The states that random actions lead to, if rules can be made from states.
    pub(crate) fn survey(&mut self) -> Result<Option<Rc<VisitedStates<'a>>>, Error> {
        if self.survey.is_none() && Proposer::new(self.context).has_plain_rules() {
            self.survey = Some(self.context.survey()?.map(Rc::new));
        }
        Ok(self.survey.clone().flatten())
    }

    /// The states that the incumbent visits, if rules can be made from states.
    pub(crate) fn visited(&mut self) -> Result<Option<VisitedStates<'a>>, Error> {
        let steps =
            ((OBSERVED_SHARE * self.steps()) as usize).clamp(OBSERVED_STEPS[0], OBSERVED_STEPS[1]);
        match Proposer::new(self.context).has_plain_rules() {
            true => {
                self.context
                    .visited_states(&self.elite[0], steps, KEPT_STATES, &mut self.random)
            }
            false => Ok(None),
        }
    }
}
