//! Selection and variation. Guidance is the part that goes by how often each block acted.

use super::Generation;
use crate::search::{Individual, Standing};

/// As many offspring as there are parents, not yet scored. `parents` is the generation's population
/// without the scores of seeds that are left behind. An invalid or overgrown child gives way to a
/// copy of its parent.
pub(super) fn offspring(generation: &Generation, parents: &[Individual]) -> Vec<Individual> {
    // Fixed individuals cannot breed, so others stand twice. There is always another.
    let fertile = (0..parents.len()).filter(|&place| !parents[place].is_fixed());
    let places: Vec<_> = fertile.cycle().take(parents.len()).collect();
    let breeders = || places.iter().map(|&place| &generation.population[place]);
    let candidates: Vec<_> = breeders().map(|one| (one.genome(), one.merit())).collect();
    let uses: Vec<_> = breeders().map(|one| &one.standing.uses[..]).collect();
    let (method, random) = (generation.settings.method(), &mut generation.random());
    let children = method.breed_guided(generation.grammar, &candidates, &uses, random);

    let max_blocks = generation.settings.max_blocks;
    generation.threads.map(children, |child| {
        let parent = &parents[places[child.parent]];
        let most = max_blocks.max(parent.tree().blocks().len());
        let child = Some(child.genome)
            .filter(|genome| genome != parent.genome())
            .and_then(|genome| generation.develop(genome))
            .filter(|child| max_blocks == 0 || child.tree().blocks().len() <= most);
        let mut child = child.unwrap_or_else(|| parent.unscored());
        // A moving average runs down the line. A memory belongs to the tree.
        let memory = Some(parent.standing.memory)
            .filter(|memory| memory.1 > 0 && child.tree() == parent.tree());
        child.standing = Standing {
            merit: parent.standing.merit,
            memory: memory.unwrap_or_default(),
            ..Standing::default()
        };
        child
    })
}
