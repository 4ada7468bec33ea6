//! `niwaki evolve`

mod options;

use std::ops::ControlFlow;

use anyhow::Result;
use niwaki_bt::Tree;
use niwaki_lab::{Error, Evaluator, Grammar, LocalEvaluator, Progress, TEST_SEEDS};
use serde_json::json;

use super::{input, output};
use crate::Benchmark;
pub(super) use options::Args;

pub(super) fn run(args: &Args) -> Result<String> {
    let (settings, setup) = args.resolve()?;
    let (origin, source) = match &setup.grammar {
        Some(path) => (path.display().to_string(), input::read_text(path)?),
        None => (
            format!("the {} grammar", setup.controller),
            setup.controller.grammar().to_owned(),
        ),
    };
    let locate = |error| match error {
        Error::Grammar(error) => input::fault(&origin, Some(error.line()), error.message()),
        Error::Depth(_) | Error::NoValidTree(_) => input::fault(&origin, None, error),
        _ => error.into(),
    };
    let grammar = Grammar::parse(&source).map_err(|error| locate(error.into()))?;
    let mut evaluator = if args.no_shortcuts {
        LocalEvaluator::new(Benchmark::default().without_shortcuts(), setup.threads)?
            .without_recall()
    } else {
        LocalEvaluator::new(Benchmark::default(), setup.threads)?
    };

    let bar = output::progress_bar(settings.evaluations);
    let report = |progress: Progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.evaluations);
        if let Some(best) = progress.best {
            let generation = progress.generations;
            bar.set_message(format!("generation {generation}, best {best:.0}"));
        }
        ControlFlow::Continue(())
    };
    let recorded = setup.recorded();
    let summary = niwaki_lab::evolve(
        &settings,
        &recorded,
        &grammar,
        &mut evaluator,
        &args.out,
        report,
    )
    .map_err(locate)?;
    bar.finish_and_clear();

    let reference = setup.controller.reference();
    let reference_tree = Tree::parse(reference, evaluator.vocabulary())?;
    let reference_score = niwaki_lab::score(&mut evaluator, &reference_tree, TEST_SEEDS)?.mean();
    let test_score = summary.test.mean();
    if args.json {
        return output::json(&json!({
            "tree": summary.best.to_string(),
            "training_score": summary.fitness,
            "test_score": test_score,
            "reference": reference,
            "reference_score": reference_score,
            "generations": summary.generations,
            "evaluations": summary.evaluations,
            "directory": args.out.to_string_lossy(),
        }));
    }
    let facts = output::table([
        ("generations", summary.generations.to_string()),
        ("evaluations", summary.evaluations.to_string()),
        ("saved in", args.out.display().to_string()),
        ("training score", format!("{:.1}", summary.fitness)),
        (
            "test score",
            format!("{test_score:.1} ({reference}: {reference_score:.1})"),
        ),
    ]);
    Ok(format!("{}\n\n{facts}", summary.best))
}
