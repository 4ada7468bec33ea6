//! Traits: numbers that say how a tree plays, besides how well.

use niwaki_bt::{LeafKind, Vocabulary};
use niwaki_play::{Detail, Episode, Evaluator, Outcome, Player, Tick, Trace};
use niwaki_support::{Error, SettingsError};
use serde::{Deserialize, Serialize};

/// How many episodes' traces are held at once.
const TRACES_AT_ONCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Source {
    /// The metric with this index.
    Metric(usize),
    /// The action with this leaf.
    Action(usize),
}

/// One of a game's metrics, or the share of ticks that is spent in one of its actions. Its value for
/// a seed is the mean over those of that seed's episodes in which it is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trait {
    name: String,
    source: Source,
}

impl Trait {
    /// The metric or else the action of that name, in any letter case.
    pub(crate) fn named(
        name: &str,
        metrics: &[String],
        vocabulary: &Vocabulary,
    ) -> Result<Self, SettingsError> {
        let actions = vocabulary
            .leaves()
            .iter()
            .enumerate()
            .filter(|(_, it)| it.kind() == LeafKind::Action);
        let actions = actions.map(|(leaf, it)| (it.name(), Source::Action(leaf)));
        let metrics = metrics
            .iter()
            .enumerate()
            .map(|(index, it)| (it.as_str(), Source::Metric(index)));
        let all: Vec<_> = metrics.chain(actions).collect();
        let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        let found = all
            .iter()
            .find(|it| it.0 == name.trim())
            .or_else(|| all.iter().find(|it| plain(it.0) == plain(name)));
        match found {
            Some(&(name, source)) => Ok(Self {
                name: name.to_owned(),
                source,
            }),
            None => Err(SettingsError::unknown(
                "trait",
                name.trim(),
                &Vec::from_iter(all.iter().map(|it| it.0)),
            )),
        }
    }

    /// The name of its metric or action.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is the share of an action, and so lies between 0 and 1.
    pub(crate) fn is_share(&self) -> bool {
        matches!(self.source, Source::Action(_))
    }

    /// The number of its action's leaf, if it has one.
    #[doc(hidden)]
    pub fn leaf_mut(&mut self) -> Option<&mut usize> {
        match &mut self.source {
            Source::Action(leaf) => Some(leaf),
            Source::Metric(_) => None,
        }
    }

    /// It is NaN if the metric is unknown. `ticks` are those of the episode's trace.
    fn value(&self, outcome: &Outcome, ticks: &[Tick], idle: Option<usize>) -> f64 {
        match self.source {
            Source::Metric(index) => Some(outcome.metrics()[index])
                .filter(|it| it.is_finite())
                .unwrap_or(f64::NAN),
            Source::Action(leaf) => {
                let turns = &ticks[..ticks.len().saturating_sub(1)];
                let taken = |tick: &Tick| {
                    let acting = tick.visits.iter().rfind(|it| it.acted).map(|it| it.leaf);
                    tick.action.as_ref().map(|it| it.leaf).or(acting).or(idle)
                };
                turns.iter().filter(|&it| taken(it) == Some(leaf)).count() as f64
                    / turns.len().max(1) as f64
            }
        }
    }
}

/// One player's episodes.
pub struct Observations {
    /// How each ended.
    pub outcomes: Vec<Outcome>,
    /// For each trait, its value in each episode.
    pub traits: Vec<Vec<f64>>,
}

/// [`Evaluator::play`], with the values of some traits. Shares of actions need the episodes' traces.
pub fn play_with_traits(
    evaluator: &mut Evaluator,
    players: &[&Player],
    episodes: &[Episode],
    traits: &[&Trait],
) -> Result<Vec<Observations>, Error> {
    if !traits.iter().any(|it| it.is_share()) {
        let observed = |outcomes: Vec<Outcome>| {
            let values = |it: &&Trait| {
                outcomes
                    .iter()
                    .map(|outcome| it.value(outcome, &[], None))
                    .collect()
            };
            Observations {
                traits: traits.iter().map(values).collect(),
                outcomes,
            }
        };
        return Ok(evaluator
            .play(players, episodes)?
            .into_iter()
            .map(observed)
            .collect());
    }
    let vocabulary = evaluator.vocabulary();
    let idle = vocabulary
        .idle()
        .and_then(|it| vocabulary.leaf_index(it.name()));
    let rollouts: Vec<_> = players
        .iter()
        .flat_map(|&player| episodes.iter().map(move |&it| (player, it)))
        .collect();
    let unplayed = |_| Observations {
        outcomes: Vec::new(),
        traits: vec![Vec::new(); traits.len()],
    };
    let (mut all, mut done): (Vec<_>, _) = (players.iter().map(unplayed).collect(), 0);
    for batch in rollouts.chunks(TRACES_AT_ONCE) {
        let traces = evaluator.trace_each(batch, &Detail::default(), None)?;
        for Trace { outcome, ticks, .. } in traces {
            if ticks.is_empty() {
                return Err(Error::Input("the share of an action needs a game that traces its episodes; see `Task::trace`".to_owned()));
            }
            let own = &mut all[done / episodes.len()];
            own.outcomes.push(outcome);
            own.traits
                .iter_mut()
                .zip(traits)
                .for_each(|(values, it)| values.push(it.value(&outcome, &ticks, idle)));
            done += 1;
        }
    }
    Ok(all)
}

/// The values that are known.
pub fn known(values: &[f64]) -> Vec<f64> {
    values.iter().copied().filter(|it| !it.is_nan()).collect()
}

/// The mean of the values that are known, or NaN if none is.
pub fn known_mean(values: &[f64]) -> f64 {
    let known = known(values);
    known.iter().sum::<f64>() / known.len() as f64
}

/// The names under which `metrics` stand beside the columns or keys that are `taken`. One that is
/// taken, or that an earlier metric has, gets `metric_` in front.
pub fn free_names(metrics: &[String], taken: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for metric in metrics {
        let mut name = metric.clone();
        while taken.contains(&&*name)
            || names.contains(&name)
            || name != *metric && metrics.contains(&name)
        {
            name.insert_str(0, "metric_");
        }
        names.push(name);
    }
    names
}

/// Looks the traits in a search's saved state up again by their names, in a game that has changed.
pub fn renew_traits(
    state: &mut serde_json::Value,
    metrics: &[String],
    vocabulary: &Vocabulary,
) -> Result<(), SettingsError> {
    if let Ok(traits) = Vec::<Trait>::deserialize(&state["traits"]) {
        let renewed = traits
            .iter()
            .map(|it| Trait::named(&it.name, metrics, vocabulary));
        state["traits"] = serde_json::json!(renewed.collect::<Result<Vec<_>, _>>()?);
    }
    Ok(())
}
