//! Given trees and earlier populations, as the first individuals of a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::{Grammar, Random};
use niwaki_search::{Individual, Mapper, SearchType, Settings};
use niwaki_support::{CHECKPOINT, Error, cannot_write, read_tree, replace_file, with_definitions};
use toml::Table;

use super::conclusion::Rival;
use crate::store::{Imitation, SavedRun};

/// The random stream of given trees' codons, far from those of generations and random individuals.
const STREAM: u64 = 1 << 63;

/// All that a new run begins with, besides its evaluator.
#[derive(Clone, Debug)]
pub(crate) struct NewRun {
    pub settings: Settings,
    /// The values of the settings that its search declares for itself.
    pub search_settings: Table,
    pub grammar: Grammar,
    /// Tree files, names in the vocabulary, and run directories. Each tree is one individual of the
    /// first generation, the runs' fittest share the rest, and random ones fill what is left.
    pub start_from: Vec<PathBuf>,
    /// What its directory keeps of those.
    pub copies: Vec<StartCopy>,
    /// The name of a behaviour whose test score is recorded, to compare evolved trees with.
    pub reference: Option<String>,
    /// A text of `define`s, whose sub-trees the grammar and the given trees can use.
    pub define: Option<String>,
    /// What messages about the stored run will call its game.
    pub game: Option<String>,
    /// The tree that it improves, which is also the first of `start_from`.
    pub original: Option<Tree>,
    /// In self-play, the opponents that are given besides.
    pub self_play: Option<Vec<Tree>>,
    /// The teacher that the first of `start_from` was fitted to.
    pub imitation: Option<Imitation>,
    /// When its time began.
    pub began: Instant,
}

/// A run's own copy of a tree or of a run that it starts from, by which it can be repeated.
#[derive(Clone, Debug)]
pub(crate) struct StartCopy {
    /// Its one file, within the run's directory.
    file: PathBuf,
    text: Vec<u8>,
}

impl StartCopy {
    /// If `source` is a file or a run, copies it, and makes `source` the name of the copy.
    pub fn in_place_of(source: &mut PathBuf, number: usize) -> Result<Option<Self>, Error> {
        let name = PathBuf::from(format!(
            "start-{number}{}",
            if source.is_dir() { "" } else { ".bt" }
        ));
        let [from, file] = [&*source, &name].map(|it| {
            if source.is_dir() {
                it.join(CHECKPOINT)
            } else {
                it.clone()
            }
        });
        if !from.is_file() {
            return Ok(None);
        }
        let text = fs::read(&from).map_err(|it| Error::unreadable(&from, it))?;
        *source = name;
        Ok(Some(Self { file, text }))
    }

    pub fn write(&self, directory: &Path) -> Result<(), Error> {
        let path = directory.join(&self.file);
        path.parent()
            .map(fs::create_dir_all)
            .transpose()
            .map_err(cannot_write(&path))?;
        replace_file(&path, &self.text)
    }
}

impl NewRun {
    /// One with nothing more than this.
    pub fn new(settings: &Settings, grammar: &Grammar) -> Self {
        Self {
            settings: settings.clone(),
            search_settings: Table::new(),
            grammar: grammar.clone(),
            start_from: Vec::new(),
            copies: Vec::new(),
            reference: None,
            define: None,
            game: None,
            original: None,
            self_play: None,
            imitation: None,
            began: Instant::now(),
        }
    }

    pub fn vocabulary(&self, game: &Vocabulary) -> Result<Vocabulary, Error> {
        with_definitions(game, self.define.as_deref(), "the definitions")
    }

    pub fn check_population_size(&self) -> Result<(), Error> {
        let trees = self.start_from.iter().filter(|path| !path.is_dir()).count();
        match self.settings.population {
            size if trees > size => Err(Error::Input(format!(
                "`start_from` names {trees} trees, too many for a population of {size}"
            ))),
            _ => Ok(()),
        }
    }

    /// The first given tree that has a `keep`, or the one that a given run had. All must keep the same.
    pub fn kept(&self, vocabulary: &Vocabulary) -> Result<Option<Tree>, Error> {
        let mut first: Option<Tree> = None;
        for path in &self.start_from {
            let tree = match path.is_dir() {
                true => SavedRun::open(path)?.kept(vocabulary)?,
                false => Some(read_tree(path, vocabulary)?).filter(Tree::has_keep),
            };
            match (&first, tree) {
                (Some(first), Some(tree)) if first.kept_rules_before(&tree) != tree => {
                    let fault = "the trees in `start_from` have different `keep`s, and a run holds to one set";
                    return Err(Error::Input(fault.to_owned()));
                }
                (None, tree) => first = tree,
                (Some(_), _) => {}
            }
        }
        Ok(first)
    }

    /// The given trees, and the results of the given runs, which the run's own result has to beat.
    pub fn rivals(&self, vocabulary: &Vocabulary) -> Result<Vec<Rival>, Error> {
        let mut rivals = Vec::new();
        // Fitted trees are given as text, and only the first of them is a rival.
        let is_fitted =
            |it: &&PathBuf| self.imitation.is_some() && it.to_string_lossy().contains('\n');
        for path in self.start_from.iter().filter(|it| !is_fitted(it)) {
            let (tree, is_hand_written) = match path.is_dir() {
                true => (SavedRun::open(path)?.result(vocabulary)?, false),
                false => (Some(read_tree(path, vocabulary)?), true),
            };
            rivals.extend(tree.map(|tree| Rival {
                tree,
                is_hand_written,
            }));
        }
        Ok(rivals)
    }

    /// At most a population of individuals, not yet scored.
    pub fn given_individuals(
        &self,
        search: SearchType,
        mapper: Mapper,
    ) -> Result<Vec<Individual>, Error> {
        let (settings, grammar) = (&self.settings, mapper.grammar);
        let (vocabulary, kept) = (mapper.vocabulary, mapper.kept);
        let (runs, trees): (Vec<_>, Vec<_>) =
            self.start_from.iter().partition(|path| path.is_dir());
        let size = settings.population;
        self.check_population_size()?;
        let mut random = Random::new(settings.seed, STREAM);
        let mut adopt = |tree: Tree| adopt(tree, search, mapper, settings, &mut random);

        let mut given = Vec::new();
        for path in trees {
            given.push(adopt(read_tree(path, vocabulary)?)?);
        }
        let mut ranked = Vec::new();
        for path in runs {
            let saved = SavedRun::open(path)?;
            let (theirs, their_leaves) = saved.grammar_and_vocabulary(vocabulary)?;
            let population = saved.population(&theirs, &their_leaves)?;
            let same = theirs.source() == grammar.source()
                && saved.checkpoint.define == self.define
                && saved.settings().follows_schedule()
                && saved.kept(&their_leaves)?.as_ref() == kept
                && search.uses_genomes;
            ranked.extend(population.into_iter().map(|one| (one, same)).enumerate());
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.truncate(size - given.len());
        for (_, (individual, same_grammar)) in ranked {
            given.push(match same_grammar {
                true => individual.unscored(),
                false => adopt(individual.tree().clone())?,
            });
        }
        let cannot_breed = given.len() == size && given.iter().all(Individual::is_fixed);
        if cannot_breed && search.follows_schedule {
            return Err(Error::Input(
                "no genome was found for any of the trees in `start_from`, and they leave no place \
                 for one that can breed; use their grammar, or a larger population"
                    .to_owned(),
            ));
        }
        Ok(given)
    }
}

/// The individual for a given tree, behind any kept rules. It has a genome if the search needs one and the grammar can write it.
pub(super) fn adopt(
    tree: Tree,
    search: SearchType,
    mapper: Mapper,
    settings: &Settings,
    random: &mut Random,
) -> Result<Individual, Error> {
    let (texts, vocabulary) = (tree.texts_for_grammars(), mapper.vocabulary);
    let behind = |kept: &Tree| kept.kept_rules_before(&tree).asking_kept_rules(vocabulary);
    let tree = mapper.kept.map_or(tree.clone(), behind);
    if !search.uses_genomes {
        return Individual::fixed(tree, vocabulary);
    }
    // A genome that matches can still be too long to map.
    let matched = texts
        .iter()
        .find_map(|text| mapper.grammar.genome_for(text, settings.tail, random))
        .and_then(|genome| Individual::develop(genome, mapper).ok())
        .filter(|individual| *individual.tree() == tree);
    matched.map_or_else(|| Individual::fixed(tree, vocabulary), Ok)
}
