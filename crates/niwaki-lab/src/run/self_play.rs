//! Self-play: a run trains against a pool of its earlier champions so that it cannot go round in
//! circles. As in policy-space response oracles (Lanctot and others, 2017), half of the pool is the mixture of them that none of
//! them beats. As in AlphaStar's league (Vinyals and others, 2019), *exploiters* join it: new trees that are chosen to beat one champion.
//!
//! The evaluator faces the pool, and scores by wins, only while trees are chosen. At all other times it faces the fixed
//! opponents and gives the game's score, so that tests and progress can be compared over the run.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow::Continue;

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{Context, Individual, Settings, find_exploiter};
use niwaki_support::Error;

use super::equilibrium::equilibrium;
use crate::game::score;
use crate::store::{Champion, League};
use crate::tools::{FreshSeeds, tournament};

/// How many random trees are the fixed opponents, unless some are given.
const RANDOM_OPPONENTS: usize = 8;
/// How many champions a whole budget gives, at even intervals.
const CHAMPIONS: f64 = 10.0;
/// A new member meets each other on one seed for so many of the budget's evaluations, within these bounds.
const EVALUATIONS_PER_WEIGHING_SEED: usize = 2000;
const WEIGHING_SEEDS: [usize; 2] = [4, 64];
/// The places of an opponent that the user gave.
const GIVEN_PLACES: usize = 5;
/// So many members race the search's best tree when the pool has changed.
const CONTENDERS: usize = 2;
/// The random trees leave the pool once it has this many champions.
const ENOUGH_CHAMPIONS: usize = 3;
/// The most champions in the tournament that the report shows, and its seeds.
const FINALISTS: usize = 5;
const TOURNAMENT_SEEDS: usize = 40;
/// The matches that choose the result have one seed for each so many of a last comparison.
const SEEDS_PER_MATCH_SEED: usize = 4;

fn parse(text: &str, evaluator: &Evaluator) -> Result<Tree, Error> {
    let fault = |cause| Error::Input(format!("a saved opponent is unsound: {cause}"));
    Tree::parse(text, evaluator.vocabulary()).map_err(fault)
}

fn face_all<'a>(
    evaluator: &mut Evaluator,
    texts: impl Iterator<Item = &'a String>,
) -> Result<(), Error> {
    let trees = texts
        .map(|text| parse(text, evaluator))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(evaluator.face(&trees)?)
}

impl League {
    /// The stream of [`FreshSeeds`] for its tournament.
    pub(super) const STREAM: i64 = 3;

    /// `population` ends in random trees.
    pub(super) fn new(given: &[Tree], population: &[Individual], counts_wins: bool) -> Self {
        let random = population
            .iter()
            .rev()
            .take(RANDOM_OPPONENTS)
            .map(Individual::tree);
        let fixed: Vec<_> = if given.is_empty() {
            random.collect()
        } else {
            given.iter().collect()
        };
        Self {
            fixed: fixed.into_iter().map(Tree::to_string).collect(),
            are_given: !given.is_empty(),
            counts_wins,
            ..Self::default()
        }
    }

    pub(super) fn face_fixed(&self, evaluator: &mut Evaluator) -> Result<(), Error> {
        evaluator.score_by_wins(false);
        face_all(evaluator, self.fixed.iter())
    }

    /// How many places each fixed opponent has in the pool.
    pub(crate) fn copies_of_fixed(&self) -> usize {
        match self.are_given {
            true => GIVEN_PLACES,
            false => usize::from(self.champions.len() < ENOUGH_CHAMPIONS),
        }
    }

    pub(super) fn face_pool(&self, evaluator: &mut Evaluator) -> Result<(), Error> {
        let champions = self
            .champions
            .iter()
            .flat_map(|it| std::iter::repeat_n(&it.tree, it.weight));
        evaluator.score_by_wins(self.counts_wins);
        let copies = self.copies_of_fixed();
        face_all(
            evaluator,
            champions.chain(
                self.fixed
                    .iter()
                    .flat_map(|it| std::iter::repeat_n(it, copies)),
            ),
        )
    }

    /// Makes `best` a champion if one is due, with an exploiter if one beats it, and weighs the pool
    /// anew. Returns whether it did. That is charged to the budget.
    pub(super) fn admit(
        &mut self,
        best: &Individual,
        context: &mut Context,
    ) -> Result<bool, Error> {
        let count = self.champions.iter().filter(|it| !it.is_exploiter).count();
        let is_due = context.budget().share_spent() * CHAMPIONS >= count as f64 + 0.5;
        if !is_due || context.budget().is_spent() {
            return Ok(false);
        }
        context.evaluator.face(std::slice::from_ref(best.tree()))?;
        let members = self.champions.iter().map(|it| context.parse(&it.tree));
        let known = [
            members.collect::<Result<_, _>>()?,
            vec![best.tree().clone()],
        ]
        .concat();
        let exploiter = find_exploiter(context, &known)?.filter(|it| it.fitness() > 0.0);
        self.add(best, false, context)?;
        if let Some(exploiter) = &exploiter {
            self.add(exploiter, true, context)?;
        }
        let shares = equilibrium(&Vec::from_iter(
            self.champions.iter().map(|it| &it.leads[..]),
        ));
        // Each member has one place, and brings another to share out. With more, trees would be made for one opponent alone.
        let places = shares.len() as f64;
        for (member, share) in self.champions.iter_mut().zip(shares) {
            member.weight = 1 + (places * share).round() as usize;
        }
        Ok(true)
    }

    /// Has a tree play each member, and makes it one.
    fn add(
        &mut self,
        new: &Individual,
        is_exploiter: bool,
        context: &mut Context,
    ) -> Result<(), Error> {
        let [least, most] = WEIGHING_SEEDS;
        let seeds = (context.budget().total_evaluations() / EVALUATIONS_PER_WEIGHING_SEED)
            .clamp(least, most);
        let mut leads = Vec::new();
        for member in &self.champions {
            face_all(context.evaluator, [&member.tree].into_iter())?;
            let mut played = [new.unscored()];
            context.play_fresh(&mut played, seeds)?;
            leads.push(played[0].fitness());
        }
        self.champions.push(Champion {
            generation: context.generation + 1,
            tree: new.tree().to_string(),
            is_exploiter,
            weight: 1,
            leads,
        });
        Ok(())
    }

    /// If the pool has just changed, its weightiest members. The search's best tree may have been made for opponents that no longer count.
    pub(super) fn contenders(&self, context: &Context) -> Result<Vec<Tree>, Error> {
        let has_changed = self
            .champions
            .last()
            .is_some_and(|it| it.generation == context.generation);
        let mut members = Vec::from_iter(self.champions.iter().filter(|_| has_changed));
        members.sort_by_key(|it| Reverse(it.weight));
        members
            .iter()
            .take(CONTENDERS)
            .map(|it| context.parse(&it.tree))
            .collect()
    }

    /// Scores the best tree against the fixed opponents, whom the evaluator must face.
    pub(super) fn measure(
        &mut self,
        best: &Tree,
        settings: &Settings,
        evaluator: &mut Evaluator,
    ) -> Result<(), Error> {
        self.score = Some(score(evaluator, best, settings.first_seeds())?.mean());
        Ok(())
    }

    /// Of `entrants` and the champions, the tree whose worst match against the others is best. It begins
    /// with the first, and looks at another only while that might be the one.
    pub(super) fn least_beaten(
        &self,
        entrants: Vec<Tree>,
        fresh: &mut FreshSeeds,
        evaluator: &mut Evaluator,
    ) -> Result<Tree, Error> {
        let champions = self.champions.iter().rev().filter(|it| !it.is_exploiter);
        let champions = champions.map(|it| parse(&it.tree, evaluator));
        let mut field: Vec<Tree> = Vec::new();
        for tree in [entrants, champions.collect::<Result<_, _>>()?].concat() {
            if !field.contains(&tree) {
                field.push(tree);
            }
        }
        // Exploiters and opponents that the user gave cannot be chosen, but a loss to one counts.
        let eligible = field.len();
        let exploiters = self.champions.iter().filter(|it| it.is_exploiter);
        let given = self.fixed.iter().filter(|_| self.are_given);
        for text in given.chain(exploiters.map(|it| &it.tree)) {
            field.push(parse(text, evaluator)?);
        }
        evaluator.score_by_wins(self.counts_wins);
        let mut leads = HashMap::<(usize, usize), f64>::new();
        let chosen = loop {
            let worst = |row| {
                let known = (0..field.len()).filter_map(|column| leads.get(&(row, column)));
                known.fold(0.0, |worst, &lead| if lead < worst { lead } else { worst })
            };
            let row = (0..eligible)
                .rev()
                .max_by(|&a, &b| f64::total_cmp(&worst(a), &worst(b)));
            let row = row.expect("there is an entrant");
            let open = (0..field.len()).find(|&it| it != row && !leads.contains_key(&(row, it)));
            let Some(column) = open.filter(|_| !fresh.is_out_of_time()) else {
                break row;
            };
            let pair = [row, column].map(|it| (String::new(), field[it].clone()));
            let (mut total, mut played) = (0.0, 0.0);
            let count = fresh.count.div_ceil(SEEDS_PER_MATCH_SEED);
            fresh.play(count, 0.5 / field.len() as f64, |seeds| {
                total += tournament(evaluator, &pair, seeds)?[0].overall.mean * seeds.len() as f64;
                played += seeds.len() as f64;
                Ok(Continue(()))
            })?;
            leads.extend([
                ((row, column), total / played),
                ((column, row), -total / played),
            ]);
        };
        self.face_fixed(evaluator)?;
        Ok(field.swap_remove(chosen))
    }

    /// Plays the tournament that the report shows.
    pub(super) fn rank(
        &mut self,
        result: &Tree,
        fresh: &mut FreshSeeds,
        evaluator: &mut Evaluator,
    ) -> Result<(), Error> {
        let champions: Vec<_> = self
            .champions
            .iter()
            .filter(|it| !it.is_exploiter)
            .collect();
        let stride = champions.len().div_ceil(FINALISTS).max(1);
        let entrants = champions
            .iter()
            .skip(champions.len().saturating_sub(1) % stride)
            .step_by(stride)
            .map(|it| Ok((it.name(), parse(&it.tree, evaluator)?)));
        let mut entrants = entrants.collect::<Result<Vec<_>, Error>>()?;
        entrants.push(("pruned".to_owned(), result.clone()));
        // One tree's matches show how many seeds there is time for.
        let mut seeds = Vec::new();
        fresh.play(
            TOURNAMENT_SEEDS,
            1.0 / entrants.len().pow(2) as f64,
            |batch| {
                seeds.extend_from_slice(batch);
                score(evaluator, result, batch.to_vec()).map(|_| Continue(()))
            },
        )?;
        self.standings = tournament(evaluator, &entrants, &seeds)?;
        self.face_fixed(evaluator)
    }
}
