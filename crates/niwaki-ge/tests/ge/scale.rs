//! Sizes at which a recursive pass would overflow the stack, and a quadratic one take minutes.

use crate::*;

const RULES: usize = 20_000;

#[test]
fn thousands_of_interlinked_rules() {
    let rule = |n| {
        format!(
            "<r{n}> ::= <r{}> | <r{}> <r{}>\n",
            n + 1,
            n * 7 % RULES,
            n * 13 % RULES
        )
    };
    let grammar = grammar(&format!(
        "{}<r{RULES}> ::= x",
        (0..RULES).map(rule).collect::<String>()
    ));
    assert!(grammar.deepest().is_none());
    for genome in founders(&grammar, None, None, 4) {
        assert!(text(&grammar, &genome).starts_with('x'));
    }
}

#[test]
fn a_long_chain_is_sampled_in_bounded_work_and_no_terminal_is_missed() {
    let rule = |n| {
        format!(
            "<r{n}> ::= <r{}> | {}\n",
            n + 1,
            if n == 9_000 { "rare" } else { "x" }
        )
    };
    let grammar = grammar(&format!(
        "{}<r{RULES}> ::= x",
        (0..RULES).map(rule).collect::<String>()
    ));
    assert_eq!(grammar.deepest(), Some(RULES + 1));
    let samples: Vec<_> = grammar.samples().collect();
    assert!(samples.len() < 300, "{}", samples.len());
    assert!(
        samples
            .iter()
            .any(|sample| sample.text() == "rare" && sample.line() == 9_001)
    );
}

#[test]
fn a_genome_or_text_past_the_limits_is_invalid() {
    let list = |length: usize| [vec![0; length - 1], vec![1]].concat();
    let deep = grammar("<a> ::= <a> 'x' | 'x'");
    assert_eq!(text(&deep, &list(100_000)).len(), 100_000);
    assert_eq!(deep.map(&list(100_001)), None);
    let wordy = grammar(&format!("<a> ::= '{}' <a> |", "x".repeat(1_000)));
    assert!(wordy.map(&list(3_900)).is_some() && wordy.map(&list(4_100)).is_none());
}
