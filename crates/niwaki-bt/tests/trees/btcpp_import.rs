//! Files as BehaviorTree.CPP's users write them.

use niwaki_bt::*;

fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .condition("Armed", "")
        .action("Wait", "")
        .one_step()
        .idle("Wait")
        .action("Shoot", "")
        .leaf_with("Steer", LeafKind::Action, &["angle", "name"], "")
        .measure("Range", Span::real(0.0, 9.0))
        .measure("Health", Span::real(0.0, 9.0))
        .subtrees(r#"define Rest "" { loop 2 { Wait } }"#)
        .build()
        .unwrap()
}

fn file(main: &str, others: &str) -> String {
    format!(
        "<root BTCPP_format=\"4\" main_tree_to_execute=\"Main\">\n<BehaviorTree ID=\"Main\">\n{main}\n</BehaviorTree>\n{others}</root>"
    )
}

fn read(text: &str) -> Result<Tree, ParseError> {
    Tree::parse(text, &vocabulary())
}

#[test]
fn nodes_with_an_equal_are_read() {
    for (xml, text) in [
        (
            r#"<Fallback name="top"><Condition ID="Armed"/><shoot name="bang"/></Fallback>"#,
            "selector { Armed Shoot }",
        ),
        (
            r#"<Control ID="ReactiveSequence"><Armed/><Action ID="Wait"/></Control>"#,
            "reactive_sequence { Armed Wait }",
        ),
        (r#"<Steer name_=" 2" Angle="-1e-1"/>"#, "Steer(-0.1, 2)"),
        (
            r#"<Steer angle="{Range}" name_="true"/>"#,
            "Steer(Range, 1)",
        ),
        (
            r#"<Repeat num_cycles="3"><Wait/></Repeat>"#,
            "loop 3 { Wait }",
        ),
        (
            r#"<Repeat num_cycles="2"><Shoot/></Repeat>"#,
            "sequence { Shoot Shoot }",
        ),
        (
            r#"<Repeat num_cycles="-1"><Shoot/></Repeat>"#,
            "until_fails { Shoot }",
        ),
        (
            r#"<RetryUntilSuccessful num_attempts="2"><Shoot/></RetryUntilSuccessful>"#,
            "selector { Shoot Shoot }",
        ),
        (
            r#"<RetryUntilSuccessful num_attempts="-1"><Shoot/></RetryUntilSuccessful>"#,
            "non { until_fails { non { Shoot } } }",
        ),
        (
            "<ForceFailure><Shoot/></ForceFailure>",
            "until_fails_limited 1 { Shoot }",
        ),
        (
            "<KeepRunningUntilFailure><ForceSuccess><Shoot/></ForceSuccess></KeepRunningUntilFailure>",
            "Shoot",
        ),
        (r#"<SubTree ID="Rest"/>"#, "Rest"),
        (
            r#"<Sequence _collapsed="false"><Shoot _x="1"/></Sequence>"#,
            "sequence { Shoot }",
        ),
        (
            r#"<Sequence><Script code="v := 0.1 * Range; w := v + 1"/><Steer angle="{v}" name_="{w}"/></Sequence>"#,
            "Steer(0.1 Range, 0.1 Range + 1)",
        ),
        (
            "<KeepRunningUntilFailure><Armed/></KeepRunningUntilFailure>",
            "until_fails { sequence { Armed Wait } }",
        ),
        (
            r#"<ScriptCondition code="3 &gt; 2*Range - Health/4"/>"#,
            "2 Range - 0.25 Health < 3",
        ),
        (
            r#"<ScriptCondition code="Range >= 1 &amp;&amp; !Armed || Armed == false"/>"#,
            "selector { sequence { non { Range < 1 } non { Armed } } non { Armed } }",
        ),
    ] {
        assert_eq!(read(&file(xml, "")), read(text), "{xml}");
    }
}

#[test]
fn sub_trees_keep_their_names_and_take_their_ports() {
    let others = r#"
        <BehaviorTree ID="Turn"><Steer angle="{by}"/></BehaviorTree>
        <BehaviorTree ID="Fire at will" _description="shoots"><Shoot/></BehaviorTree>
        <BehaviorTree ID="Rest"><Wait/></BehaviorTree>
        <BehaviorTree ID="Unused"><Parallel/></BehaviorTree>
        <TreeNodesModel><Action ID="Steer"><input_port name="name_" default="7"/></Action></TreeNodesModel>"#;
    let main = r#"<Sequence><SubTree ID="Turn" by="1"/><SubTree ID="Turn" by="2"/>
        <SubTree ID="Fire at will"/><SubTree ID="Rest"/></Sequence>"#;
    let expected = r#"define Fire_at_will "shoots" { Shoot } define Rest2 { Wait }
        sequence { Steer(1, 7) Steer(2, 7) Fire_at_will Rest2 }"#;
    assert_eq!(read(&file(main, others)), read(expected));
}

#[test]
fn the_rest_is_refused_by_name_and_line() {
    for (xml, words) in [
        ("<Parallel><Wait/></Parallel>", "<Parallel> has no equal"),
        (
            r#"<Decorator ID="RateController"><Wait/></Decorator>"#,
            "<RateController> has no equal",
        ),
        (r#"<Script code="a := 1"/>"#, "<Script> has no equal"),
        (r#"<Wait _skipIf="Armed"/>"#, "`_skipIf`"),
        (
            r#"<Sequence><Script code="v := 1" _skipIf="Armed"/><Wait/></Sequence>"#,
            "`_skipIf`",
        ),
        (
            r#"<Sequence><Script code="Range := 1"/><Wait/></Sequence>"#,
            "cannot change `Range`",
        ),
        (
            r#"<ScriptCondition code="Armed || Armed &amp;&amp; Armed"/>"#,
            "one rank",
        ),
        (
            r#"<ScriptCondition code="Range / 2 * 4 > 3"/>"#,
            "parentheses",
        ),
        (
            r#"<ScriptCondition code="Range / 100 > 0.35"/>"#,
            "would round",
        ),
        (
            "<KeepRunningUntilFailure><Fallback><Armed/><Shoot/></Fallback></KeepRunningUntilFailure>",
            "without acting",
        ),
        ("<Shot/>", "did you mean `Shoot`"),
        (r#"<Wait msec="3"/>"#, "no port `msec`"),
        (r#"<Steer angle="1"/>"#, "port `name_`"),
        (
            r#"<Steer angle="{goal}" name_="1"/>"#,
            "unknown measure `goal`",
        ),
        (r#"<Steer angle="nan" name_="1"/>"#, "finite"),
        ("<Repeat><Wait/></Repeat>", "num_cycles"),
        (
            r#"<Repeat num_cycles="4000000000"><Shoot/></Repeat>"#,
            "more than 200000 nodes",
        ),
        ("<Inverter><Wait/><Wait/></Inverter>", "one child"),
        ("<Inverter/>", "needs a child"),
        (r#"<SubTree ID="Main"/>"#, "uses itself"),
        (r#"<SubTree ID="Other"/>"#, "`Other`"),
        (
            r#"<ScriptCondition code="Range - Health + 1 > 0"/>"#,
            "parentheses",
        ),
        (
            r#"<ScriptCondition code="Range * Health > 0"/>"#,
            "multiplied",
        ),
        (
            r#"<ScriptCondition code="Range * 1e300 * 1e300 > 0"/>"#,
            "finite",
        ),
        (
            &format!("<ScriptCondition code=\"{}\"/>", "(".repeat(9000)),
            "nested",
        ),
        (
            &("<Inverter>".repeat(9000) + &"</Inverter>".repeat(9000)),
            "nested",
        ),
    ] {
        let error = read(&file(xml, "")).unwrap_err();
        assert!(
            error.line() == 3 && error.message().contains(words),
            "{words}: {error}"
        );
    }
    assert!(
        read(&file("<Wait/>", "").replace('4', "3"))
            .unwrap_err()
            .message()
            .contains("version 4")
    );
    assert_eq!(
        read(&file("<Wait/>", "<include path=\"a.xml\"/>"))
            .unwrap_err()
            .line(),
        5
    );
}

#[test]
fn an_export_with_sums_and_definitions_reads_back() {
    let text = r#"define Aim "turns <to> it" { Steer(0.5 Range - Health + 1e-7, 2) }
        reactive_selector { sequence { (Range - 2 Health + 0.3 Range < -4) loop 3 { Aim } } Rest }"#;
    let tree = read(text).unwrap();
    for format in [Format::Btcpp, Format::BtcppTickOnce] {
        for export in [
            Export::from(format),
            Export::from(format).named("Guard-2").unwrap(),
        ] {
            assert_eq!(
                read(&export.write(&tree, &vocabulary()).text),
                Ok(tree.clone())
            );
        }
    }
    let named = Export::from(Format::Btcpp)
        .named("Guard")
        .unwrap()
        .write(&tree, &vocabulary())
        .text;
    assert!(named.contains(r#"<BehaviorTree ID="Guard_Rest">"#) && !named.contains("MainTree"));
    for id in ["", "a b", "\"/>", "Sequence"] {
        assert!(Export::from(Format::Btcpp).named(id).is_err());
    }
}

#[test]
fn an_export_says_where_it_may_differ() {
    let deep = "loop 2 { ".repeat(130) + "Wait" + &" }".repeat(130);
    for (text, words) in [
        ("selector { sequence { Armed Shoot } Wait }", None),
        ("until_fails { Wait }", Some("does not return")),
        ("until_fails { Armed }", Some("round without acting")),
        (
            "reactive_selector { sequence { Armed Wait } loop 2 { Shoot } }",
            Some("reactive"),
        ),
        ("Steer(Range, 0)", Some("each of its steps")),
        ("loop 3000000000 { Wait }", Some("lowered")),
        (&deep, Some("256 deep")),
    ] {
        let warnings = Export::from(Format::BtcppTickOnce)
            .write(&read(text).unwrap(), &vocabulary())
            .warnings;
        assert_eq!(warnings.len(), usize::from(words.is_some()), "{text}");
        assert!(
            words.is_none_or(|words| warnings[0].contains(words)),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_very_long_sum_reads_back() {
    let tree = read(&format!(
        "sequence {{ ({} > 1) Shoot }}",
        ["0.1 Range"; 3000].join(" + ")
    ))
    .unwrap();
    let back = read(&tree.export(Format::Btcpp, &vocabulary())).unwrap();
    assert_eq!(back, tree.completed(&vocabulary()));
    assert!(read("Steer(1e308 + 1e308, 0)").is_err());
}
