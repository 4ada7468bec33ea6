//! The file that says what a study directory is meant to hold.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use niwaki_support::{Error, cannot_write, refusal, replace_file};
use serde::{Deserialize, Serialize};

use super::layout::{MANIFEST, MAX_RUNS};
use super::name::check_name;
use super::plan::{Study, System};
use super::recipe::Recipe;

const FORMAT: u64 = 1;

#[derive(Deserialize)]
struct Version {
    study_format: u64,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    study_format: u64,
    title: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    comparisons: Vec<[String; 2]>,
    #[serde(rename = "system")]
    systems: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    runs: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dropped: Option<usize>,
    #[serde(flatten)]
    recipe: Recipe,
}

pub(super) fn read(directory: &Path) -> Result<Study, Error> {
    let path = directory.join(MANIFEST);
    let text = fs::read_to_string(&path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => refusal(directory, format!("not a study: it has no {MANIFEST}")),
        _ => refusal(&path, format!("cannot be read: {cause}")),
    })?;
    let damaged = |cause: &str| refusal(&path, format!("the file is damaged: {cause}"));
    let Version { study_format } = toml::from_str(&text).map_err(|e| damaged(e.message()))?;
    if study_format > FORMAT {
        let cause = format!(
            "the study has format {study_format}, and this version reads format {FORMAT}; \
             use a newer Niwaki"
        );
        return Err(refusal(directory, cause));
    }
    let manifest: Manifest = toml::from_str(&text).map_err(|e| damaged(e.message()))?;

    let mut names = HashSet::new();
    let system = |Entry {
                      name,
                      runs,
                      dropped,
                      recipe,
                  }| {
        check_name(&name).map_err(|cause| damaged(&cause))?;
        if !(1..=MAX_RUNS).contains(&runs) {
            return Err(damaged(&format!("`{name}` has {runs} runs")));
        }
        if !names.insert(name.to_lowercase()) {
            return Err(damaged(&format!("two systems are named `{name}`")));
        }
        Ok(System {
            settings: recipe.method().map_err(|e| damaged(e.message()))?,
            name,
            runs,
            dropped: dropped.unwrap_or(0).min(runs),
            recipe,
            game: None,
        })
    };
    let systems = manifest.systems.into_iter().map(system);
    Ok(Study {
        title: manifest.title,
        comparisons: manifest.comparisons,
        threads: 0,
        systems: systems.collect::<Result<_, _>>()?,
    })
}

pub(super) fn write(directory: &Path, study: &Study) -> Result<(), Error> {
    let entry = |system: &System| Entry {
        name: system.name.clone(),
        runs: system.runs,
        dropped: Some(system.dropped).filter(|&count| count > 0),
        recipe: system.recipe.clone(),
    };
    let manifest = Manifest {
        study_format: FORMAT,
        title: study.title.clone(),
        comparisons: study.comparisons.clone(),
        systems: study.systems.iter().map(entry).collect(),
    };
    let path = directory.join(MANIFEST);
    let text = toml::to_string(&manifest).map_err(io::Error::other);
    replace_file(&path, text.map_err(cannot_write(&path))?)
}
