//! Ranges of numbers, and numbers in a text that is matched.

use niwaki_ge::Random;

use crate::*;

#[test]
fn a_range_is_the_list_of_its_values() {
    for (range, list) in [
        ("GE_RANGE:3", "0 | 1 | 2"),
        ("-1..1 | 7", "-1 | 0 | 1 | 7"),
        ("-0.2..0.2:0.1", "-0.2 | -0.1 | 0 | 0.1 | 0.2"),
        ("\"f(\" 1..2 \")\"", "\"f(1)\" | \"f(2)\""),
    ] {
        let [range, list] = [range, list].map(|body| grammar(&format!("<a> ::= {body}")));
        (0..12).for_each(|codon| assert_eq!(text(&range, &[codon]), text(&list, &[codon])));
    }
    let real = grammar("<a> ::= 0.0..0.3");
    assert_eq!(
        [1, 100, 101].map(|codon| text(&real, &[codon])),
        ["0.003", "0.3", "0"]
    );
}

#[test]
fn impossible_ranges_are_refused() {
    for range in [
        "GE_RANGE:0",
        "GE_RANGE:dataset_n_vars",
        "5..1",
        "0..1:0",
        "0..999999999",
    ] {
        let error = Grammar::parse(&format!("\n<a> ::= {range}")).unwrap_err();
        assert!(
            error.line() == 2 && error.message().contains(range),
            "{error}"
        );
    }
}

#[test]
fn numbers_match_however_the_grammar_spells_them() {
    let grammar = grammar("<a> ::= \"F(\" <n> \", 2.50)\"\n<n> ::= 0.0 | 1.0 | 10.0");
    let found = |wanted| grammar.genome_for(wanted, 0.0, &mut Random::new(1, 1));
    assert_eq!(
        text(&grammar, &found("F(10, 2.5)").unwrap()),
        "F(10.0, 2.50)"
    );
    assert_eq!(found("F(100, 2.5)"), None);
}
