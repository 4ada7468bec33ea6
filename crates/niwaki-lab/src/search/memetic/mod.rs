//! The memetic search: edits find a tree's structure, and an evolution strategy its real numbers.
//!
//! It makes one *attempt* after another. An attempt races edits of the best trees or, when those
//! have stalled, random trees. It tunes the best few, and the results challenge the elite.

mod arena;
mod closing;
mod ladder;
mod linear;
mod strategy;
mod tuning;
mod variation;

use niwaki_bt::Tree;
use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use super::registry::Procedure;
use crate::edit::{Knobs, count_numbers, rounded};
use crate::trainer::Trainer;
use crate::{Error, Generation, Individual};
use arena::{Arena, lead};
use ladder::Ladder;
pub use ladder::Rung;
use linear::Linear;
use tuning::Tuning;
use variation::{Editor, pick};

pub(crate) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(format!("K_{name}")).map_or(default, |it| it.parse().unwrap())
}

/// How many trees the elite has.
const ELITE: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memetic {
    /// How many training seeds it has used.
    seeds: u64,
    /// The best trees, the champion first.
    elite: Vec<String>,
    /// How many attempts in a row have not clearly beaten the champion.
    failures: usize,
    attempts: usize,
    tuning: Tuning,
    ladder: Ladder,
}

impl Procedure for Memetic {
    const NAME: &str = "memetic";
    const SETTINGS: &[&str] = &["max_blocks", "max_numbers", "linear", "restarts"];

    fn step(&mut self, generation: &Generation, trainer: &mut Trainer) -> Result<Vec<Individual>, Error> {
        let (used, random) = (self.seeds, &mut generation.random());
        let arena = &mut Arena { generation, trainer, used };
        let elite = self.elite.iter().map(|text| arena.read(text));
        let elite = elite.collect::<Result<Vec<_>, _>>()?;
        let population = if generation.is_closing {
            let leader = generation.population.iter().take(1).map(|one| one.tree().clone());
            let tuned = std::mem::take(&mut self.tuning).trees(arena)?;
            let field = closing::close(arena, leader.chain(elite).chain(tuned).collect(), &mut self.ladder)?;
            self.elite = field.iter().map(|one| one.tree().to_string()).collect();
            field
        } else if self.tuning.is_going() {
            let field = self.tuning.stage(arena, random, elite.iter().take(1).cloned().collect())?;
            match self.tuning.is_going() {
                true => field,
                false => {
                    let tuned = std::mem::take(&mut self.tuning).trees(arena)?;
                    self.challenge(arena, elite, tuned)?
                }
            }
        } else {
            self.attempt(arena, elite, random)?
        };
        self.seeds = arena.used;
        Ok(population)
    }

    fn ladder(&self) -> Vec<Rung> {
        self.ladder.0.clone()
    }
}

impl Memetic {
    /// Races new trees, and begins to tune the best.
    fn attempt(
        &mut self,
        arena: &mut Arena,
        mut elite: Vec<Tree>,
        random: &mut Random,
    ) -> Result<Vec<Individual>, Error> {
        let (generation, room) = (arena.generation, arena.trainer.room());
        let (settings, vocabulary) = (generation.settings, generation.vocabulary);
        let given = generation.population.iter().filter(|it| generation.number == 0 && it.is_fixed());
        elite.extend(given.map(|one| one.tree().clone()));
        let max_blocks = Some(settings.max_blocks).filter(|&most| most > 0).unwrap_or(usize::MAX);
        let linear = Linear::new(vocabulary, settings.max_numbers).filter(|_| settings.linear);
        let has_knobs = |tree: &Tree| Knobs::of(tree, vocabulary).count() > 0;
        let patience = if linear.is_some() || elite.iter().any(has_knobs) { knob("PAT", 2.0) } else { knob("PAT2", 12.0) } as usize;
        let is_restart = elite.is_empty() || settings.restarts && self.failures % patience == patience - 1;
        self.attempts += 1;

        let is_dense = is_restart && self.attempts % knob("DENSE", 3.0) as usize != knob("DPH", 0.0) as usize;
        let donors: Vec<_> = match &linear {
            Some(linear) => {
                let tree = |_| rounded(&linear.tree(is_dense, max_blocks, random), 3, vocabulary);
                (0..settings.population).map(tree).collect()
            }
            None => generation.random_population()?.iter().map(|it| it.tree().folded()).collect(),
        };
        let fits = |tree: &Tree, parent: &Tree| {
            tree.blocks().len() <= max_blocks.max(parent.blocks().len())
                && count_numbers(tree) <= settings.max_numbers.max(count_numbers(parent))
        };
        let (mut field, mut grown) = (Vec::new(), Vec::new());
        if is_restart {
            let bare = Tree::new(niwaki_bt::Node::Selector(Vec::new()));
            let count = (room / 100).clamp(4, knob("FRESH", 128.0) as usize);
            field.extend(donors.iter().filter(|tree| fits(tree, &bare)).take(count).cloned());
            field.extend(donors.first().cloned().filter(|_| field.is_empty()));
        } else {
            let editor = Editor { vocabulary, donors: &donors, rivals: &elite };
            let count = (room / 50).clamp(4, knob("EDITS", 48.0) as usize);
            let edits = (0..20 * count).filter_map(|_| {
                let parent = if random.chance(knob("CHAMP", 0.6)) { &elite[0] } else { pick(&elite, random) };
                let edited = editor.edit(parent, random)?;
                (fits(&edited, parent) && !elite.contains(&edited)).then_some(edited)
            });
            field.extend(edits.take(count).chain([elite[0].clone()]));
            let growths = linear.iter().cycle().take(8).map(|it| it.grown(&elite[0], random));
            grown.extend(growths.filter(|tree| fits(tree, &elite[0])).take(knob("GROWN", 2.0) as usize));
        }

        let field = arena.enter(field.iter().map(|tree| tree.completed(vocabulary)))?;
        let places = (knob("LINES", 4.0) as usize).saturating_sub(grown.len()).max(1);
        let best = arena.race(field, knob("SEEDS", 2.0) as usize, places)?;
        let best: Vec<_> = best.iter().map(|one| one.tree().clone()).collect();
        let step = if is_restart { knob("S0", 0.5) } else { knob("S1", 0.2) };
        let starts = best.iter().cloned().chain(grown).map(|tree| (tree, step));
        self.tuning = Tuning::new(starts.collect(), arena, random);
        self.challenge(arena, elite, best)
    }

    /// Lets `challengers` play the elite for its places.
    fn challenge(
        &mut self,
        arena: &mut Arena,
        elite: Vec<Tree>,
        challengers: Vec<Tree>,
    ) -> Result<Vec<Individual>, Error> {
        let (champion, is_final) = (elite.first().cloned(), !self.tuning.is_going());
        let field = arena.enter(elite.into_iter().chain(challengers))?;
        let most = if is_final { knob("MOST", 64.0) } else { 16.0 } as usize;
        let field = arena.contest(field, most.min(4 + arena.trainer.room() / 40))?;
        for one in &field {
            self.ladder.offer(one, field[0].fitness() + lead(one, &field[0]).0);
        }
        if is_final {
            let old = field.iter().find(|one| Some(one.tree()) == champion.as_ref());
            let (gain, error) = old.map_or((0.0, 0.0), |old| lead(&field[0], old));
            self.failures = if gain > error && self.attempts > knob("FIRST", 0.0) as usize { 0 } else if self.attempts <= knob("FIRST", 0.0) as usize {1} else { self.failures + 1 };
        }
        self.elite = field.iter().take(ELITE).map(|one| one.tree().to_string()).collect();
        Ok(field)
    }
}
