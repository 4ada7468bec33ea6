//! A bound on a game's score or on one of its metrics, as in `won>0.95`.

use niwaki_play::Outcome;
use niwaki_support::{Error, SettingsError};

const SCORE: &str = "score";

/// A bound on the score or a metric, as in `won>0.95` or `score<=10`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// The index of the metric, unless it is on the score.
    pub(super) metric: Option<usize>,
    pub(super) limit: f64,
    /// Whether it asks for greater values.
    is_lower: bool,
    is_strict: bool,
}

impl Bound {
    /// Reads one, for a game with these metrics. Letter case does not count.
    pub fn parse(text: &str, metrics: &[String]) -> Result<Self, Error> {
        let fault = || {
            Error::Input(format!(
                "`{text}` is no bound; write a name, then <, <=, > or >=, and a number, as in \"score>10\""
            ))
        };
        let (name, rest) = text.split_at(text.find(['<', '>']).ok_or_else(fault)?);
        let number = rest[1..].strip_prefix('=').unwrap_or(&rest[1..]);
        let limit = number.trim().parse().ok().filter(|it: &f64| it.is_finite());
        let names = Vec::from_iter(
            [SCORE]
                .into_iter()
                .chain(metrics.iter().map(String::as_str)),
        );
        let name = name.trim();
        let place = (names.iter().position(|&it| it == name))
            .or_else(|| names.iter().position(|it| it.eq_ignore_ascii_case(name)))
            .ok_or_else(|| SettingsError::unknown("metric", name, &names))?;
        Ok(Self {
            metric: place.checked_sub(1),
            limit: limit.ok_or_else(fault)?,
            is_lower: rest.starts_with('>'),
            is_strict: !rest[1..].starts_with('='),
        })
    }

    /// Whether an episode is within it. One whose metric is unknown is not.
    pub fn admits(&self, outcome: &Outcome) -> bool {
        self.holds_for(
            self.metric
                .map_or(outcome.score(), |at| outcome.metrics()[at]),
        )
    }

    pub(super) fn holds_for(&self, value: f64) -> bool {
        match self.is_lower {
            _ if value == self.limit => !self.is_strict,
            true => value > self.limit,
            false => value < self.limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_admits_its_end_only_with_an_equals_sign() {
        let metrics = ["won", "hits"].map(String::from);
        let outcome = Outcome::new(-2.0).with_metrics(&[1.0, f64::NAN]);
        let admits = |text| Bound::parse(text, &metrics).unwrap().admits(&outcome);
        assert!(admits("won>=1") && admits(" Won > 0.5") && admits("score<=-2"));
        assert!(!admits("won>1") && !admits("score<-2") && !admits("hits<1") && !admits("hits>=1"));
        for (text, words) in [
            ("won=1", "no bound"),
            ("won>nan", "no bound"),
            ("wons>1", "`won`"),
        ] {
            let fault = Bound::parse(text, &metrics).unwrap_err().to_string();
            assert!(fault.contains(words), "{fault}");
        }
    }
}
