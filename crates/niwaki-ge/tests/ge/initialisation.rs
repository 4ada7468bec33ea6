use niwaki_ge::DepthError;

use crate::*;

const LIST: &str = "<list> ::= x | x <list>";

#[test]
fn full_reaches_each_depth_and_grow_stays_within_it() {
    let grammar = grammar(LIST);
    let genomes = founders(&grammar, Some(3), Some(6), 80);
    let depths: Vec<_> = genomes
        .iter()
        .map(|genome| grammar.map(genome).unwrap().effective())
        .collect();
    for (pair, limit) in depths.chunks(2).zip((3..=6).cycle()) {
        assert!(pair[0] <= limit && pair[1] == limit, "{pair:?} for {limit}");
    }
    assert!(depths.contains(&1));
}

#[test]
fn the_tail_is_half_the_effective_length() {
    let grammar = grammar(BLOCKS);
    for genome in founders(&grammar, None, None, 50) {
        let effective = grammar.map(&genome).unwrap().effective();
        assert_eq!(genome.len(), effective + effective.div_ceil(2));
    }
}

#[test]
fn default_depths_follow_the_grammar() {
    let depths = |source, min, max| {
        Initialiser::new(&grammar(source), min, max, 0.5)
            .unwrap()
            .depths()
    };
    assert_eq!(depths(LIST, None, None), 8..=18);
    assert_eq!(depths(LIST, Some(40), None), 40..=40);
    assert_eq!(depths(LIST, None, Some(5)), 5..=5);
    assert_eq!(depths(BLOCKS, Some(1), Some(9)), 3..=9);
    assert_eq!(depths("<a> ::= x | <b>\n<b> ::= y", None, None), 2..=2);
}

#[test]
fn depths_that_the_grammar_cannot_reach_are_refused() {
    let error = |source, min, max| Initialiser::new(&grammar(source), min, max, 0.5).unwrap_err();
    assert_eq!(
        error(BLOCKS, None, Some(2)),
        DepthError::TooShallow {
            max: 2,
            shallowest: 3
        }
    );
    assert_eq!(
        error("<a> ::= x | y", Some(20), Some(30)),
        DepthError::TooDeep {
            min: 20,
            deepest: 1
        }
    );
    assert_eq!(
        error(LIST, Some(9), Some(3)),
        DepthError::Reversed { min: 9, max: 3 }
    );
}

#[test]
fn a_grammar_that_explodes_is_finished_in_the_shortest_way() {
    let bushy = grammar("<a> ::= <a> <a> <a> <a> | x");
    for genome in founders(&bushy, Some(60), Some(1_000_000), 10) {
        assert!(bushy.map(&genome).unwrap().effective() <= 4_001);
    }
    let wordy = grammar(&format!("<a> ::= '{}' <a> <a> | x", "y".repeat(100_000)));
    for genome in founders(&wordy, None, None, 10) {
        assert!(wordy.map(&genome).unwrap().text().len() <= 2_000_000);
    }
}

/// Changing these numbers changes every user's runs.
#[test]
fn a_seed_gives_the_same_genome_everywhere() {
    assert_eq!(
        founders(&grammar(LIST), Some(2), Some(2), 2)[1],
        [700_223_807, 903_472_466, 3_394_621_721]
    );
}
