//! Given trees and earlier populations, as the first individuals of a run.

use std::path::PathBuf;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Grammar, Random};

use crate::search::Individual;
use crate::settings::Settings;
use crate::store::SavedRun;
use crate::support::{Error, read_tree, with_definitions};

/// The random stream of given trees' codons, far from those of generations and founders.
const STREAM: u64 = 1 << 63;

/// What a new run is given besides its settings and grammar. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Start {
    /// Tree files, names in the vocabulary, and run directories. Each tree takes a place in the first
    /// generation, the runs' fittest individuals share the rest, and random ones fill what is left.
    pub from: Vec<PathBuf>,
    /// The name of a behaviour whose test score is recorded, to compare evolved trees with.
    pub reference: Option<String>,
    /// A text of `define`s, whose sub-trees the grammar and the given trees can use.
    pub define: Option<String>,
    /// What messages about the stored run will call its game.
    pub game: Option<String>,
}

impl Start {
    pub(crate) fn vocabulary(&self, game: &Vocabulary) -> Result<Vocabulary, Error> {
        with_definitions(game, self.define.as_deref(), "the definitions")
    }

    pub(crate) fn check_room(&self, settings: &Settings) -> Result<(), Error> {
        let trees = self.from.iter().filter(|path| !path.is_dir()).count();
        match settings.population {
            places if trees > places => Err(Error::Input(format!(
                "`start_from` names {trees} trees, too many for a population of {places}"
            ))),
            _ => Ok(()),
        }
    }

    /// At most a population of individuals, not yet scored.
    pub(crate) fn individuals(
        &self,
        settings: &Settings,
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Individual>, Error> {
        let (runs, trees): (Vec<_>, Vec<_>) = self.from.iter().partition(|path| path.is_dir());
        let places = settings.population;
        self.check_room(settings)?;
        let mut random = Random::new(settings.seed, STREAM);
        let mut adopt = |tree: Tree| {
            if settings.closes() {
                return Individual::fixed(tree, vocabulary);
            }
            // A genome that matches can still be too long to map.
            let matched = grammar
                .genome_for(&tree.text_without_definitions(), settings.tail, &mut random)
                .and_then(|genome| Individual::develop(genome, grammar, vocabulary).ok())
                .filter(|individual| *individual.tree() == tree);
            matched.map_or_else(|| Individual::fixed(tree, vocabulary), Ok)
        };

        let mut given = Vec::new();
        for path in trees {
            given.push(adopt(read_tree(path, vocabulary)?)?);
        }
        let mut ranked = Vec::new();
        for path in runs {
            let saved = SavedRun::open(path)?;
            let (theirs, words) = saved.language(vocabulary)?;
            let population = saved.population(&theirs, &words)?;
            let same = theirs.source() == grammar.source()
                && saved.checkpoint.define == self.define
                && saved.settings().is_generational()
                && !settings.closes();
            ranked.extend(population.into_iter().map(|one| (one, same)).enumerate());
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.truncate(places - given.len());
        for (_, (individual, same_grammar)) in ranked {
            given.push(match same_grammar {
                true => individual.unscored(),
                false => adopt(individual.tree().clone())?,
            });
        }
        let is_barren = given.len() == places && given.iter().all(Individual::is_fixed);
        if is_barren && settings.is_generational() {
            return Err(Error::Input(
                "no genome was found for any of the trees in `start_from`, and they leave no place \
                 for one that can breed; use their grammar, or a larger population"
                    .to_owned(),
            ));
        }
        Ok(given)
    }
}
