//! Resuming a run whose game may no longer score as it did.

use std::path::Path;

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::Evaluator;

use crate::game::{score, test};
use crate::run::Run;
use crate::store::{Checkpoint, Reference, SpotCheck};
use crate::support::Error;

/// Plays the population again if the game has been revised or the user `rescores`. Otherwise it plays
/// one saved score again, and fails if that has changed.
pub(super) fn check_scores(
    run: &mut Run,
    checkpoint: &mut Checkpoint,
    evaluator: &mut Evaluator,
    directory: &Path,
    rescores: bool,
) -> Result<(), Error> {
    if checkpoint.revision == evaluator.description().revision && !rescores {
        let saved = checkpoint.spot_check.clone().or_else(|| run.spot_check());
        return saved.map_or(Ok(()), |saved| check(&saved, run, evaluator, directory));
    }
    if run.play_again(evaluator)? && !rescores {
        evaluator.warn(
            "the game has been mended since this run was saved, and its trees score differently; its \
             population was played again, and earlier generations keep their scores",
        )?;
    }
    if let Some(Reference { name, test_score }) = &mut checkpoint.reference {
        *test_score = test(evaluator, &Node::named(&*name).into(), &run.settings)?.mean();
    }
    (checkpoint.revision, checkpoint.spot_check) = (evaluator.description().revision, None);
    Ok(())
}

fn check(
    saved: &SpotCheck,
    run: &Run,
    evaluator: &mut Evaluator,
    directory: &Path,
) -> Result<(), Error> {
    if evaluator.is_noisy() {
        return Ok(());
    }
    run.verify(evaluator)?;
    let (seed, then, name) = (saved.seed, saved.score, directory.display());
    let tree = Tree::parse(&saved.tree, evaluator.vocabulary());
    let tree =
        tree.map_err(|cause| Error::Input(format!("{name} is a run of another task: {cause}")))?;
    let now = score(evaluator, &tree, [seed])?.mean();
    // Another machine may round differently.
    if (now - then).abs() <= 1e-6 * then.abs() || evaluator.is_noisy() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the task scores differently from the one that {name} was run on: a saved tree had {then} on seed \
         {seed}, and now has {now}. To go on all the same, resume with `--rescore` (`rescore=True`)"
    )))
}
