use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

#[test]
fn the_papers_worked_case() {
    let grammar = grammar(
        "<list> ::= <list> <item> | <item>
         <item> ::= <condition> | <action>
         <condition> ::= obstacleAhead | enemyAhead
         <action> ::= left | right | jump | shoot | crouch",
    );
    // Four codons give two items and the first of them, so the genome runs out at the second.
    assert_eq!(grammar.map(&[4, 5, 3, 6]), None);
    let mapping = grammar.map(&[4, 5, 3, 6, 8, 5, 9, 1]).unwrap();
    assert_eq!(
        (mapping.text(), mapping.effective()),
        ("right enemyAhead", 6)
    );
}

#[test]
fn a_rule_with_one_alternative_takes_no_codon() {
    assert_eq!(text(&grammar("<a> ::= <b>\n<b> ::= x"), &[]), "x");
}

#[test]
fn quoted_terminals_hold_escapes_and_lines() {
    let grammar = grammar("<a> ::= \"<x \\\"y\\\"\\>\\n\\t|#\" 'it\"s\n two'");
    assert_eq!(text(&grammar, &[]), "<x \"y\">\n\t|#it\"s\n two");
}

#[test]
fn only_bare_words_written_apart_get_a_space() {
    for (body, expected) in [
        ("one two", "one two"),
        ("<w> <w>", "w w"),
        ("<w> <GEXOMarker> <empty> <w>", "w w"),
        ("<w><w>", "ww"),
        ("[3:3]<w>", "w w w"),
        ("'(' <w> ')'", "(w)"),
        ("selector { <w> }", "selector { w }"),
    ] {
        let grammar = grammar(&format!("<a> ::= {body}\n<w> ::= w\n<empty> ::="));
        assert_eq!(text(&grammar, &[]), expected, "{body}");
    }
}

#[test]
fn alternatives_can_be_empty_or_repeated() {
    let grammar = grammar("<a> ::= | x | x\n | y\n<unused> ::= z");
    assert_eq!(
        [0, 1, 2, 3, 4].map(|codon| text(&grammar, &[codon])),
        ["", "x", "x", "y", ""]
    );
}

#[test]
fn a_repeat_takes_one_codon_and_no_depth() {
    let grammar = grammar("<a> ::= [1:5]<x>\n<x> ::= p | q");
    assert_eq!(text(&grammar, &[7, 0, 1, 0]), "p q p");
    assert_eq!(text(&grammar, &[5, 1]), "q");
    assert_eq!((grammar.shallowest(), grammar.deepest()), (2, Some(2)));
}

#[test]
fn markers_are_codon_indices() {
    let mapping = grammar(BLOCKS).map(&[0, 1, 0, 2, 3, 1, 1, 99]).unwrap();
    assert_eq!(
        (mapping.text(), mapping.markers()),
        ("a1 c3 y", &[0, 3, 6][..])
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "<a> ::= 'x\ny' <b>\n<b> ::= p | q\n";
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("# it's <a> ::= comment\n\n{clean}  # | r\n"),
        "<a>::='x\ny'<b>   \n\n\t<b>\t::=p|q # not r".to_owned(),
    ] {
        assert_eq!(
            [1, 2].map(|codon| text(&grammar(&saved), &[codon])),
            ["x\nyq", "x\nyp"],
            "{saved:?}"
        );
    }
}

#[test]
fn samples_use_every_reachable_alternative_and_know_their_lines() {
    let grammar =
        grammar("<a> ::= <b> <c>\n<b> ::= p\n | q <b>\n<c> ::= r | ' s\nt'\n<unused> ::= z");
    let samples: Vec<_> = grammar.samples().collect();
    let texts: Vec<_> = samples.iter().map(|sample| sample.text()).collect();
    assert_eq!(texts, ["p r", "q p r", "p s\nt"]);
    assert_eq!(
        [0, 2, 4].map(|offset| samples[1].line_at(offset)),
        [3, 2, 4]
    );
    assert_eq!(
        [0, 2, 4].map(|offset| samples[2].line_at(offset)),
        [2, 4, 5]
    );
}

fn any_grammar() -> impl Strategy<Value = String> {
    let symbols = &[
        "<a>",
        "<b>",
        "<c>",
        "x",
        "'y'",
        "|",
        "|",
        "|",
        "[0:2]<b>",
        "<GEXOMarker>",
    ][..];
    let body =
        prop::collection::vec(prop::sample::select(symbols), 0..7).prop_map(|body| body.join(" "));
    [body.clone(), body.clone(), body]
        .prop_map(|[a, b, c]| format!("<a> ::= {a}\n<b> ::= {b}\n<c> ::= {c}"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_grammar_is_refused_or_gives_valid_founders(source in any_grammar()) {
        match Grammar::parse(&source) {
            Err(error) => prop_assert!(error.message().contains("can never end"), "{error}"),
            Ok(grammar) => {
                prop_assert!(grammar.samples().count() > 0);
                for genome in founders(&grammar, None, None, 4) {
                    prop_assert!(grammar.map(&genome).is_some());
                }
            }
        }
    }

    #[test]
    fn an_error_names_a_line_of_the_text(source in "(<a>|::=|[<>|'\"\\\\#: é\n\\[\\]1]){0,20}") {
        if let Err(error) = Grammar::parse(&source) {
            prop_assert!((1..=source.split('\n').count()).contains(&error.line()));
        }
    }
}
