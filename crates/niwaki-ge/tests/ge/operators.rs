use std::collections::HashSet;

use niwaki_ge::{Child, Method};

use crate::*;

fn method(crossover: f64, swap: f64, mutations: f64) -> Method {
    let mut method = Method::default();
    (method.crossover, method.swap, method.mutations) = (crossover, swap, mutations);
    method
}

/// Later genomes are fitter.
fn breed(method: Method, grammar: &Grammar, genomes: &[Vec<Codon>]) -> Vec<Child> {
    let parents: Vec<_> = genomes
        .iter()
        .zip(0..)
        .map(|(genome, rank)| (&genome[..], f64::from(rank)))
        .collect();
    method.breed(grammar, &parents, &[], &mut Random::new(1, 1))
}

/// Genomes of four blocks and a tail, in which no codon occurs twice.
fn four_blocks(count: u32) -> Vec<Vec<Codon>> {
    let choices = [0, 0, 0, 1, 1, 0, 2, 2, 0, 3, 3, 1, 0, 0, 0, 0, 0];
    let genome = |n: u32| {
        choices
            .iter()
            .zip(0..)
            .map(|(choice, at)| choice + 6 * (100 * n + at))
            .collect()
    };
    (0..count).map(genome).collect()
}

fn segments(genome: &[Codon]) -> Vec<&[Codon]> {
    genome[..genome.len() - 5].chunks(3).collect()
}

#[test]
fn everyone_enters_the_same_number_of_tournaments() {
    let children = breed(method(0.0, 0.0, 0.0), &grammar(BLOCKS), &four_blocks(500));
    let wins = |parent| {
        children
            .iter()
            .filter(|child| child.parent == parent)
            .count()
    };
    assert_eq!(wins(499), 5, "the best wins each of its five");
    assert!((0..500).all(|parent| wins(parent) <= 5));
    assert!((0..4).all(|parent| wins(parent) == 0));
}

#[test]
fn crossover_exchanges_whole_segments() {
    let parents = four_blocks(200);
    let children = breed(method(1.0, 0.0, 0.0), &grammar(BLOCKS), &parents);
    for pair in children.chunks(2) {
        let mut before: Vec<_> = pair
            .iter()
            .flat_map(|child| segments(&parents[child.parent]))
            .collect();
        let mut after: Vec<_> = pair
            .iter()
            .flat_map(|child| segments(&child.genome))
            .collect();
        before.sort();
        after.sort();
        assert_eq!(before, after);
    }
    let counts: HashSet<_> = children
        .iter()
        .map(|child| segments(&child.genome).len())
        .collect();
    assert_eq!(counts, (1..=7).collect());
}

#[test]
fn swap_makes_two_segments_change_places() {
    let parents = four_blocks(50);
    for child in breed(method(0.0, 1.0, 0.0), &grammar(BLOCKS), &parents) {
        let (before, mut after) = (segments(&parents[child.parent]), segments(&child.genome));
        let moved: Vec<_> = (0..4).filter(|&at| before[at] != after[at]).collect();
        after.swap(moved[0], moved[1]);
        assert_eq!(before, after);
    }
}

#[test]
fn mutation_changes_one_effective_codon_on_average() {
    let parents = four_blocks(2_000);
    let mut changed = 0;
    for child in breed(method(0.0, 0.0, 1.0), &grammar(BLOCKS), &parents) {
        let parent = &parents[child.parent];
        assert_eq!(child.genome[13..], parent[13..]);
        changed += child
            .genome
            .iter()
            .zip(parent)
            .filter(|(a, b)| a != b)
            .count();
    }
    assert!((1_850..2_150).contains(&changed), "{changed}");
}

#[test]
fn a_grammar_without_markers_is_cut_anywhere_in_the_effective_part() {
    let grammar = grammar(&BLOCKS.replace("<GEXOMarker>", ""));
    let parents = four_blocks(101);
    let children = breed(method(1.0, 0.0, 0.0), &grammar, &parents);
    assert_eq!(children.len(), 101);
    assert!(
        children
            .iter()
            .all(|child| child.genome.ends_with(&parents[child.parent][13..]))
    );
    assert!(
        children
            .iter()
            .any(|child| child.genome.len() % 3 != parents[0].len() % 3)
    );
}

#[test]
fn a_grammar_without_choices_breeds_copies() {
    let children = breed(
        Method::default(),
        &grammar("<a> ::= x"),
        &vec![Vec::new(); 20],
    );
    assert!(children.iter().all(|child| child.genome.is_empty()));
}

#[test]
fn the_best_parents_replace_the_worst_offspring() {
    let (parents, offspring) = ((0..20).collect(), (100..120).collect());
    let next = Method::default().replace(parents, offspring, |&n: &i32| f64::from(n));
    assert_eq!(next, (102..120).rev().chain([19, 18]).collect::<Vec<_>>());
    assert_eq!(
        Method::default().replace(vec![9, 1], vec![2, 3], |&n| f64::from(n)),
        [9, 3]
    );
}

#[test]
fn blocks_stay_whole_when_each_segment_begins_with_its_one_more_codon() {
    let grammar = grammar(
        "<blocks> ::= <GEXOMarker> <more>\n<more> ::= <block> <blocks> | <default>
         <block> ::= a | b | c<block>\n<default> ::= x | y",
    );
    let parents = founders(&grammar, None, None, 200);
    let parents: Vec<_> = parents
        .into_iter()
        .filter(|genome| text(&grammar, genome).contains(' '))
        .collect();
    let parents = &parents[..parents.len() / 2 * 2];
    let words = |genomes: [&Vec<Codon>; 2]| {
        let texts = genomes.map(|genome| text(&grammar, genome)).join(" ");
        let mut words: Vec<_> = texts.split(' ').map(str::to_owned).collect();
        words.sort();
        words
    };
    for pair in breed(method(1.0, 0.0, 0.0), &grammar, parents).chunks(2) {
        assert_eq!(
            words([0, 1].map(|n| &pair[n].genome)),
            words([0, 1].map(|n| &parents[pair[n].parent]))
        );
    }
}
