//! The pairs of systems that a study is meant to compare.

use std::collections::{HashMap, HashSet};

use niwaki_support::SettingsError;

use super::file::{Mention, fault};
use super::plan::System;

/// Checks the pairs of a `[compare]` table, and spells each name as its system does.
pub(super) fn resolve(
    pairs: &[[Mention; 2]],
    systems: &[System],
) -> Result<Vec<[String; 2]>, SettingsError> {
    let names: Vec<_> = systems.iter().map(System::name).collect();
    let spellings: HashMap<_, _> = names.iter().map(|&it| (it.to_lowercase(), it)).collect();
    let find = |Mention { name, line }: &Mention| {
        let unknown = || SettingsError::unknown("system", name, &names).on_line(Some(*line));
        let found = spellings.get(&name.trim().to_lowercase());
        found.copied().ok_or_else(unknown)
    };
    let mut seen = HashSet::new();
    let check = |[first, second]: &[Mention; 2]| {
        let (a, b) = (find(first)?, find(second)?);
        let message = if a == b {
            format!("`{a}` is compared with itself")
        } else if !seen.insert((a.min(b), a.max(b))) {
            format!("`{a}` and `{b}` are compared twice")
        } else {
            return Ok([a, b].map(str::to_owned));
        };
        Err(fault(Some(second.line), message))
    };
    pairs.iter().map(check).collect()
}
