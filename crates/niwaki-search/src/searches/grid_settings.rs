//! The settings of MAP-Elites, which describe its grid.

use niwaki_support::SettingsError;
use serde::{Deserialize, Serialize};

/// The cells along each trait, for one, two and three traits.
const USUAL_CELLS: [usize; 3] = [16, 8, 4];
const MAX_CELLS: usize = 1024;

niwaki_support::settings! {
    /// What MAP-Elites follows besides the common settings.
    #[derive(Serialize, Deserialize)]
    #[serde(default)]
    pub(crate) struct Grid {
        /// For map-elites, one to three metrics or actions, each perhaps with a range: won,shots=0..40.
        #[serde(deserialize_with = "niwaki_support::list")]
        traits: String = String::new(), List("LIST");
        /// The cells along each trait; 0 gives 16, 8 or 4, for one, two or three traits.
        cells: usize = 0, Number("N"), 0..=MAX_CELLS;
        /// Whether map-elites edits its trees. Without that it only draws random ones, as a control.
        mutate: bool = true, Switch;
    }
}

/// A trait's name, and its range if that is given.
pub(crate) type Wanted<'a> = (&'a str, Option<[f64; 2]>);

impl Grid {
    /// The traits, and the cells along each.
    pub fn parse(&self) -> Result<(Vec<Wanted<'_>>, usize), SettingsError> {
        let items = self
            .traits
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty());
        let wanted = items.map(with_range).collect::<Result<Vec<_>, _>>()?;
        let Some(&usual) = wanted
            .len()
            .checked_sub(1)
            .and_then(|at| USUAL_CELLS.get(at))
        else {
            return Err(SettingsError::about(
                "traits",
                "must name one to three metrics or actions, as in won,shots".to_owned(),
            ));
        };
        match if self.cells == 0 { usual } else { self.cells } {
            cells if cells.pow(wanted.len() as u32) <= MAX_CELLS => Ok((wanted, cells)),
            cells => Err(SettingsError::about(
                "cells",
                format!("is {cells}, which makes more than {MAX_CELLS} in all"),
            )),
        }
    }
}

fn with_range(item: &str) -> Result<Wanted<'_>, SettingsError> {
    let Some((name, range)) = item.split_once('=') else {
        return Ok((item, None));
    };
    let ends = range
        .split_once("..")
        .and_then(|(low, high)| Some([low.trim().parse::<f64>().ok()?, high.trim().parse().ok()?]));
    match ends.filter(|[low, high]| low < high && (high - low).is_finite()) {
        Some(ends) => Ok((name, Some(ends))),
        None => Err(SettingsError::about(
            "traits",
            format!("has `{item}`; write a range from low to high, as in shots=0..40"),
        )),
    }
}
