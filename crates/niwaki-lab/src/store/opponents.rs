//! Whom the scores of a stored run of a game of two sides were made against.

use crate::store::SavedRun;

/// The opponents of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Opponents {
    /// Those of its test scores and its fresh scores, in words.
    pub tested: &'static str,
    /// Those of its training scores, its hall of fame and its cast.
    pub trained: &'static str,
    /// The trees that it was given.
    pub given: Vec<String>,
    /// In self-play, the file of each place in its last pool, unless that pool has trees without files.
    pub pool: Option<Vec<String>>,
    /// Whether it has played against its own champions.
    pub is_self_play: bool,
    /// Whether its training scores are wins less losses, and not the game's score.
    pub counts_wins: bool,
}

impl SavedRun {
    /// `None` in a game of one side.
    pub fn opponents(&self) -> Option<Opponents> {
        let all = self
            .task_settings()
            .get("opponent")?
            .as_array()?
            .iter()
            .filter_map(|it| it.as_str());
        let given = Vec::from_iter(all.filter(|it| it.contains('\n')).map(str::to_owned));
        let league = self.checkpoint.league.as_ref();
        let tested = match given.len() {
            0 => "the run's first random trees",
            1 => "the given opponent",
            _ => "the given opponents",
        };
        let pool = league.filter(|it| it.copies_of_fixed() == 0).map(|league| {
            let places = league
                .champions
                .iter()
                .flat_map(|it| std::iter::repeat_n(format!("{}.bt", it.name()), it.weight));
            places.collect()
        });
        Some(Opponents {
            tested,
            trained: match (league, &pool) {
                (None, _) => tested,
                (_, Some(_)) => "the run's champions",
                _ if given.is_empty() => "the run's champions and its first random trees",
                _ => "the run's champions and the given trees",
            },
            given,
            pool,
            is_self_play: league.is_some(),
            counts_wins: league.is_some_and(|it| it.counts_wins),
        })
    }
}
