//! The seam of searches: one from outside the crate, random search, and settings that conflict.

use niwaki_lab::search::{Context, Individual, Search, register_search};
use niwaki_lab::*;
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::directory::files;
use crate::planning::{Signals, evolved};
use crate::toy::*;

/// Tries one more tree of a list in each generation, and keeps the best.
#[derive(Default, Serialize, Deserialize)]
struct Enumeration {
    tried: usize,
}

impl Search for Enumeration {
    const NAME: &str = "enumeration";

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let new = context.parse(["Left", "Wait", PERFECT, "Right"][self.tried % 4])?;
        let mut played = vec![context.population[0].unscored(), context.individual(new)?];
        context.play(&mut played, &[context.settings.training_seed(0)])?;
        self.tried += 1;
        played.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        Ok(played)
    }
}

fn with_search(search: &str, evaluations: u64) -> Settings {
    let mut settings = Settings::default();
    (settings.search, settings.population) = (search.to_owned(), 2);
    settings.evaluations = evaluations;
    settings
}

#[test]
fn a_search_from_outside_runs_and_resumes() {
    register_search::<Enumeration>();
    let (whole, parts) = (tempdir().unwrap(), tempdir().unwrap());
    let run = |evaluations, path| {
        let settings = with_search("enumeration", evaluations);
        evolve(&settings, &grammar(), &toy(1), path, go_on).unwrap()
    };
    assert!(run(4, parts.path()).fitness < PERFECT_SCORE);
    let summary = run(8, whole.path());
    assert_eq!((summary.fitness, summary.generations), (PERFECT_SCORE, 4));
    resume(parts.path(), Some(8), &toy(2), go_on).unwrap();
    assert_eq!(files(parts.path()), files(whole.path()));
}

/// Climbs from a poor tree with one of the context's operators: tuning, or else mutation.
#[derive(Default, Serialize, Deserialize)]
struct Climbing<const TUNES: bool>;

impl<const TUNES: bool> Search for Climbing<TUNES> {
    const NAME: &str = if TUNES { "by-tuning" } else { "by-mutation" };
    const USES_GENOMES: bool = false;

    fn generation(&mut self, context: &mut Context) -> Result<Vec<Individual>, Error> {
        let mut trees = vec![match context.generation {
            0 => context.parse("selector { sequence { (0.9 S1 + 0.5 S3 > 0) Yes } No }")?,
            _ => context.population[0].tree().clone(),
        }];
        let random = &mut context.random();
        trees.extend(match TUNES {
            true => Vec::from_iter(context.tuned(&trees[0], random)?),
            false => context.mutants(&trees, 24, random)?,
        });
        let candidates = context.individuals(trees)?;
        context.race(candidates, 32)
    }
}

#[test]
fn a_search_from_outside_climbs_with_the_emitters_operators() {
    register_search::<Climbing<true>>();
    register_search::<Climbing<false>>();
    for search in ["by-tuning", "by-mutation"] {
        // No threshold on one signal scores much over 3, and the best tree scores 4.
        let found = evolved::<Signals<6>>(&format!("search = '{search}'\nevaluations = 100_000"));
        assert!(found.test.mean() > 3.4, "{search}: {}", found.pruned);
    }
}

#[test]
fn random_search_has_the_same_budget_and_breeds_nothing() {
    let trees = |search: &str| {
        let mut settings = small(Schedule::Single, 40, 12);
        settings.search = search.to_owned();
        let mut run = Run::new(&settings, &grammar(), &toy(1).open()).unwrap();
        let records = finish(&mut run, &mut toy(1).open());
        assert!(records.is_sorted_by(|a, b| a.best_fitness <= b.best_fitness));
        records
    };
    let (bred, random) = (trees("ga"), trees("random"));
    assert_eq!(bred[0].mean_fitness, random[0].mean_fitness);
    assert_eq!(bred[11].evaluations, random[11].evaluations);
    assert!(bred[11].mean_fitness > 1.5 * random[11].mean_fitness);
}

#[test]
fn settings_that_conflict_are_refused() {
    for (text, fault) in [
        (
            "search = 'random'\ncrossover = 0.9",
            "`crossover` does not apply",
        ),
        (
            "objectives = 'score,size'\nelitism = 0.3",
            "`elitism` does not apply",
        ),
        (
            "objectives = 'score,size'\nnoise = 'memory'",
            "`noise` does not apply",
        ),
        (
            "guided = true\nvariation = 'subtrees'",
            "`variation` cannot be",
        ),
        ("search = 'randon'", "did you mean `random`"),
    ] {
        let settings = Settings::from_toml(text).unwrap();
        let error = Run::new(&settings, &grammar(), &toy(1).open()).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}
