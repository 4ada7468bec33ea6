use crate::*;

#[track_caller]
fn assert_refused(source: &str, line: usize, cause: &str) {
    let error = Grammar::parse(source).unwrap_err();
    assert!(
        error.line() == line && error.message().contains(cause),
        "{error}"
    );
}

#[test]
fn undefined_rules() {
    assert_refused(
        "<a> ::= x\n | <acton>\n<action> ::= y",
        2,
        "<acton> is not defined; did you mean <action>?",
    );
    assert_refused("<a> ::= <gexomarker>", 1, "did you mean <GEXOMarker>?");
    assert_refused(
        "<a> ::= 'two\r\nlines' <nothing>",
        2,
        "<nothing> is not defined",
    );
}

#[test]
fn rules_defined_twice() {
    assert_refused(
        "<a> ::= x\n\n<a> ::= y",
        3,
        "<a> is defined twice, first on line 1",
    );
    assert_refused("<a> ::= x\n<GEXOMarker> ::=", 2, "built in");
}

#[test]
fn rules_that_never_end() {
    assert_refused("<a> ::= <a> x", 1, "<a> can never end");
    assert_refused(
        "<s> ::= <a>\n<a> ::= <b>\n<b> ::= [1:2]<a>",
        2,
        "<a> can never end",
    );
    assert_refused("<s> ::= x | [1:2]<a>\n<a> ::= <a>", 2, "<a> can never end");
}

#[test]
fn broken_syntax() {
    assert_refused("# nothing\n", 1, "no rules");
    assert_refused("\nselector { Go }", 2, "expected a rule");
    assert_refused("<a> ::= <b>\n<b> := x", 2, "expected `::=` after <b>");
    assert_refused("<a> ::= x\nb ::= y", 2, "`::=` must follow");
    assert_refused("<a> ::= <b\n<b> ::= x", 1, "no `>`");
    assert_refused("<a> ::= <>", 1, "name");
    assert_refused("<a> ::= 'x <b>\n<b> ::= 'y'", 1, "never closed");
    assert_refused("<a> ::= x\n | \"y\n\n", 2, "never closed");
    assert_refused("<a> ::= '\\q'", 1, "backslash");
    assert_refused("<a> ::= “x”", 1, "curly quotes");
}

#[test]
fn broken_repeats() {
    for repeat in [
        "[5:1]",
        "[1:1001]",
        "[1:x]",
        "[1: 5]",
        "[1:99999999999999999999999]",
    ] {
        assert_refused(
            &format!("<a> ::= {repeat}<b>\n<b> ::= x"),
            1,
            "is not a repeat",
        );
    }
    assert_refused("<a> ::= [1:2] x", 1, "must be followed by a <rule>");
}

#[test]
fn grammars_past_the_limits() {
    let doubling: String = (0..100)
        .map(|n| format!("<r{n}> ::= <r{0}> <r{0}>\n", n + 1))
        .collect();
    assert_refused(
        &format!("<a> ::= x\n | <r0>\n{doubling}<r100> ::= x"),
        2,
        "past the limit",
    );
    assert_refused(
        &format!("<a> ::= {}", "[0:1000]<a> ".repeat(1001)),
        1,
        "more than 1000000 alternatives",
    );
    assert_refused(&" ".repeat(17 << 20), 1, "larger than 16 MiB");
}
