//! Lists of seeds, as in `--seeds -3,1-5`.

use std::collections::HashSet;
use std::str::FromStr;

use niwaki_lab::SeedRange;
use niwaki_play::{Episode, Evaluator};

/// The most numbers in one list.
const MAX_LENGTH: usize = 100_000;

/// Distinct numbers, in the order given.
#[derive(Clone, Debug, PartialEq)]
pub struct Seeds(Vec<i64>);

impl Seeds {
    /// The `given` seeds, or else the `usual` ones. A game that is the same for all needs only one.
    pub fn or(
        given: &Option<Self>,
        usual: impl IntoIterator<Item = i64>,
        evaluator: &Evaluator,
    ) -> Vec<i64> {
        let [first, second] =
            [1, 2].map(|seed| evaluator.representative(Episode { seed, case: 0 }));
        match given {
            Some(given) => given.0.clone(),
            None => (usual
                .into_iter()
                .take(if first == second { 1 } else { usize::MAX }))
            .collect(),
        }
    }
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = Vec::new();
        let mut seen = HashSet::new();
        for item in text.split(',').map(str::trim) {
            for number in item
                .parse::<SeedRange>()
                .map_err(|it| it.to_string())?
                .seeds()
            {
                if !seen.insert(number) {
                    return Err(format!("{number} is listed twice"));
                }
                if numbers.len() == MAX_LENGTH {
                    return Err(format!("a list holds at most {MAX_LENGTH} numbers"));
                }
                numbers.push(number);
            }
        }
        Ok(Self(numbers))
    }
}

#[cfg(test)]
mod tests {
    use super::Seeds;

    #[test]
    fn ranges_may_be_negative() {
        let numbers = "-5--3, 7,-1-1".parse();
        assert_eq!(numbers, Ok(Seeds(vec![-5, -4, -3, 7, -1, 0, 1])));
    }

    #[test]
    fn bad_lists_say_why() {
        for (text, cause) in [
            ("", "neither"),
            ("1..3", "neither"),
            ("5-1", "backwards"),
            ("1-3,2", "twice"),
            ("0-4000000000", "more than"),
            ("1-60000,-60000-0", "at most"),
        ] {
            let error = text.parse::<Seeds>().unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
