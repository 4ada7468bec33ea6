use niwaki_ge::{Grammar, GrammarError};
use niwaki_lab::*;

use crate::toy::*;

fn fault(source: &str) -> GrammarError {
    check_grammar(&Grammar::parse(source).unwrap(), &vocabulary()).unwrap_err()
}

#[test]
fn a_misspelt_leaf_is_reported_on_its_line_with_a_suggestion() {
    for (right, wrong, line) in [
        ("TargetLeft", "TargetLfet", 5),
        ("TargetRight", "TargtRight", 6),
        ("Wait", "Waitt", 8),
    ] {
        let error = fault(&GRAMMAR.replace(right, wrong));
        assert!(
            error.line() == line
                && error
                    .message()
                    .ends_with(&format!("did you mean `{right}`?")),
            "{error}"
        );
    }
}

#[test]
fn a_misspelt_leaf_in_xml_is_blamed_on_the_rule_that_names_it() {
    let error = fault(
        r#"<tree> ::= '<Behavior>\n<Node Type="Root"><Node Name="' <action> '" Type="Action"/></Node></Behavior>'
           <action> ::= Left
               | Rihgt"#,
    );
    assert!(
        error.line() == 3 && error.message().contains("`Right`"),
        "{error}"
    );
}

#[test]
fn broken_notation_is_shown() {
    let error = fault("<tree> ::= Wait\n | 'selector { Left'");
    assert!(
        error.line() == 2 && error.message().contains("`selector { Left`"),
        "{error}"
    );
}

#[test]
fn a_misspelt_leaf_is_found_among_thousands_of_rules() {
    let leaf = |n| if n == 2_500 { "Lefft" } else { "Left" };
    let rule = |n| {
        format!(
            "<r{n}> ::= {} | <r{}> | <r{}>\n",
            leaf(n),
            (n + 1) % 5_000,
            n * 7 % 5_000
        )
    };
    assert_eq!(
        fault(&(0..5_000).map(rule).collect::<String>()).line(),
        2_501
    );
}

#[test]
fn texts_that_fail_later_are_invalid_individuals() {
    // Each alternative parses in its smallest text, but two roots side by side do not.
    let source =
        "<tree> ::= <first> <second>\n<first> ::= '' | 'selector { Left }'\n<second> ::= ' Wait'";
    assert_eq!(fault(source).line(), 3);

    let nested = Grammar::parse("<tree> ::= Wait | 'sequence {' <tree> '}'").unwrap();
    let mut settings = small(Schedule::Single, 20, 5);
    (settings.min_depth, settings.max_depth) = (Some(252), Some(261));
    let mut run = Run::new(&settings, &nested, &toy(2).open()).unwrap();
    finish(&mut run, &mut toy(2).open());
    assert_eq!(run.population().len(), 20);
    assert!(
        run.population()
            .iter()
            .all(|individual| individual.tree().size() <= niwaki_bt::MAX_DEPTH)
    );
}

#[test]
fn a_depth_out_of_reach_is_refused() {
    let mut settings = Settings::default();
    settings.max_depth = Some(3);
    let error = Run::new(&settings, &grammar(), &toy(1).open()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the maximum depth is 3, but the grammar's shallowest derivation is 4 deep"
    );
}
