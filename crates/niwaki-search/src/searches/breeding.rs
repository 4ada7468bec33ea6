//! Selection and variation. Guidance is the part that goes by how often each block acted.

use crate::context::Context;
use crate::individual::{Individual, SelectionData};

/// As many offspring as there are parents, not yet scored. `parents` is the generation's population
/// without the scores of seeds that are left behind. An invalid or overgrown child gives way to a
/// copy of its parent.
pub(crate) fn offspring(context: &Context, parents: &[Individual]) -> Vec<Individual> {
    // Fixed individuals cannot breed, so others are taken twice. There is always one that can.
    let fertile = (0..parents.len()).filter(|&index| !parents[index].is_fixed());
    let indices: Vec<_> = fertile.cycle().take(parents.len()).collect();
    let breeders = || indices.iter().map(|&index| &context.population[index]);
    let candidates: Vec<_> = breeders().map(|one| (one.genome(), one.merit())).collect();
    let uses: Vec<_> = breeders().map(|one| &one.selection.uses[..]).collect();
    let (method, random) = (context.settings.method(), &mut context.random());
    let children = method.breed(context.grammar, &candidates, &uses, random);

    let max_blocks = context.settings.max_blocks;
    let mapper = context.mapper();
    context.evaluator.threads.map(children, |child| {
        let parent = &parents[indices[child.parent]];
        let most = max_blocks.max(parent.tree().blocks().len());
        let child = Some(child.genome)
            .filter(|genome| genome != parent.genome())
            .and_then(|genome| Individual::develop(genome, mapper).ok())
            .filter(|child| max_blocks == 0 || child.tree().blocks().len() <= most);
        let mut child = child.unwrap_or_else(|| parent.unscored());
        // A child inherits a moving average, but a memory only if it is the same tree.
        let memory = Some(parent.selection.memory)
            .filter(|memory| memory.1 > 0 && child.tree() == parent.tree());
        child.selection = SelectionData {
            merit: parent.selection.merit,
            memory: memory.unwrap_or_default(),
            ..SelectionData::default()
        };
        child
    })
}
