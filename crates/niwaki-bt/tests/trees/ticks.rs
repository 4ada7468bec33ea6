//! Scripted leaves, checked tick by tick.

use niwaki_bt::{Call, Leaves, Program, Runner, Status};

use crate::{tree, vocabulary};

struct With<F>(F);

impl<F: FnMut(Call<'_>) -> Status> Leaves for With<F> {
    fn run(&mut self, call: Call<'_>) -> Status {
        self.0(call)
    }
}

fn program(text: &str) -> Program {
    Program::compile(&tree(text), &vocabulary()).unwrap()
}

/// The leaves called in each tick, with `.` when none acted. `Go` takes two ticks and then succeeds.
pub fn ticks(runner: &mut Runner, count: usize) -> Vec<String> {
    let mut walked = 0;
    let tick = |_| {
        let mut log = String::new();
        let acted = runner.tick(&mut With(|call: Call<'_>| {
            log.push(if call.resumed() {
                '+'
            } else {
                b"ynLRpG"[call.leaf()] as char
            });
            match call.leaf() {
                0 | 4 => Status::Success,
                1 => Status::Failure,
                2 | 3 => Status::Acted,
                _ => {
                    walked = if call.resumed() { walked + 1 } else { 0 };
                    [Status::Running, Status::Running, Status::Success][walked]
                }
            }
        }));
        if acted { log } else { log + "." }
    };
    (0..count).map(tick).collect()
}

#[test]
fn each_node_runs_as_documented() {
    for (text, expected) in [
        ("sequence { Yes Left Right }", "yL R yL"),
        ("sequence { Left No Right }", "L nL nL"),
        ("selector { No Left Right }", "nL nL"),
        ("selector { No No }", "nn. nn."),
        ("sequence { loop 2 { Left No } Right }", "L nL nR L"),
        ("sequence { loop 0 { Left } Right }", "R R"),
        ("loop 2 { Left loop 2 { Right } }", "L R R L R R L"),
        ("selector { non { Left } Right }", "L R L"),
        ("selector { until_fails { Left No } Right }", "L nR L"),
        ("until_fails { Yes Left }", "yL yL yL"),
        ("selector { until_fails_limited 2 { Left } Right }", "L L R"),
        ("selector { until_fails_limited 2 { No } Right }", "nR nR"),
        ("selector { selector { } sequence { } Left }", ". ."),
        ("sequence { Plan Go(1, 2) Left }", "pG + +L pG"),
        ("SafeDash", "yL R R yL"),
    ] {
        let expected: Vec<_> = expected.split(' ').collect();
        let mut runner = Runner::new(&program(text));
        assert_eq!(ticks(&mut runner, expected.len()), expected, "{text}");
    }
}

#[test]
fn long_and_deeply_nested_loops_count_every_round() {
    for (text, lefts) in [
        ("loop 127 { Left }", 127),
        ("loop 128 { Left }", 128),
        (
            "loop 2 { loop 3 { loop 2 { loop 5 { loop 2 { Left } } } } }",
            120,
        ),
    ] {
        let mut runner = Runner::new(&program(&format!("sequence {{ {text} Right }}")));
        let expected = "L".repeat(lefts) + "RL";
        assert_eq!(ticks(&mut runner, lefts + 2).concat(), expected, "{text}");
    }
}

#[test]
fn a_reset_runner_is_as_a_fresh_one() {
    let program = program("loop 2 { Left Go(0, 0) }");
    let fresh = ticks(&mut Runner::new(&program), 9);
    for stop in 0..6 {
        let mut runner = Runner::new(&program);
        ticks(&mut runner, stop);
        runner.reset();
        assert_eq!(ticks(&mut runner, 9), fresh);
    }
}

#[test]
fn a_spinning_tree_is_stopped_and_starts_again_at_its_root() {
    for spin in [
        "until_fails { Yes }",
        "until_fails { }",
        "until_fails { non { until_fails { No } } }",
        "loop 4294967295 { loop 4294967295 { Plan } }",
    ] {
        let mut runner = Runner::new(&program(&format!("sequence {{ Left {spin} Right }}")));
        let log = ticks(&mut runner, 3);
        assert_eq!([&log[0], &log[2]], ["L", "L"], "{spin}");
        assert!(log[1].ends_with('.') && log[1].len() < 300, "{spin}");
    }
}

#[test]
fn a_long_tree_without_loops_is_never_taken_to_spin() {
    let half = "Yes ".repeat(1000);
    let mut runner = Runner::new(&program(&format!("sequence {{ {half} Left {half} }}")));
    assert_eq!(ticks(&mut runner, 2)[1], "y".repeat(2000) + "L");
}

#[test]
fn calls_carry_their_arguments_and_their_node() {
    let mut calls = Vec::new();
    let program = program("sequence { non { non { Go(1, -2.5) } } Dash Go(3, 4) }");
    Runner::new(&program).tick(&mut With(|call: Call<'_>| {
        calls.push((call.node(), call.args().to_vec()));
        Status::Success
    }));
    let dash = (4, vec![]);
    let (first, last) = ((3, vec![1.0, -2.5]), (5, vec![3.0, 4.0]));
    assert_eq!(calls, [first, dash.clone(), dash.clone(), dash, last]);
}

#[test]
fn a_program_knows_the_leaves_inside_its_sub_trees() {
    let program = program("SafeDash");
    let used: Vec<_> = (0..9).filter(|&leaf| program.uses(leaf)).collect();
    assert_eq!(used, [0, 2, 3]);
}

#[test]
fn the_first_call_of_each_pass_says_so() {
    for (text, expected) in [
        ("sequence { Yes Left Right }", "1 0 0 1 0"),
        ("loop 2 { Left }", "1 0 1"),
        ("until_fails { Yes Left }", "1 0 0 0 0 0"),
        ("selector { No No }", "1 0 1 0 1 0"),
        ("Go(0, 0)", "1 0 0"),
    ] {
        let (mut runner, mut firsts) = (Runner::new(&program(text)), Vec::new());
        for _ in 0..3 {
            runner.tick(&mut With(|call: Call<'_>| {
                firsts.push(u8::from(call.is_first()).to_string());
                match call.leaf() {
                    0 | 1 => (call.leaf() == 0).into(),
                    5 => Status::Running,
                    _ => Status::Acted,
                }
            }));
        }
        assert_eq!(firsts.join(" "), expected, "{text}");
    }
}
