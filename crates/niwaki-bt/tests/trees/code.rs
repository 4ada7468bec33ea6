//! Random trees, exported as code and run in each real runtime, against our runner.
//!
//! A file in `hosts` has parts that `----` lines separate: what comes once, what comes for each tree of
//! a game with methods, the same for a program, and the end. `CASE` stands for a tree's number, and a line
//! with a leaf's method is left out unless the tree has that. A host prints a line for each tick.

use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use niwaki_bt::syntax::Node;
use niwaki_bt::*;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::properties::trees_with;

/// Of each of four kinds.
const TREES: usize = 50;
const TICKS: usize = 30;
/// The digits of a tree's script that one tick cycles through, and the most calls of it that are printed.
const DIGITS: usize = 5;
const PRINTED: usize = 20;

/// What the hosts give `reset`.
const SEED: i64 = -7;

const HOSTILE: &str = "*/ ' \\\"\\\" \u{2028}exit(1) \u{85} {{ 1 }} $at @x ??/ \\";
const ARGUMENTS: [Span; 2] = [Span::whole(-2, 2), Span::real(-1.0, 1.5)];

fn vocabulary(binding: Binding) -> Vocabulary {
    let has_methods = binding == Binding::Code;
    let step = |builder: VocabularyBuilder| {
        if has_methods {
            builder.one_step()
        } else {
            builder
        }
    };
    let meaning = format!("{HOSTILE}\r\nexit(1) {HOSTILE}");
    let builder = step(Vocabulary::builder().action("Left", &meaning));
    let builder = step(builder.leaf_with("Größe", LeafKind::Action, &["class", &meaning], ""));
    let builder = (builder.spans("Größe", &ARGUMENTS).action("Go", ""))
        .condition("Near", &meaning)
        .leaf("Plan", LeafKind::Request, "")
        .condition("Int", "")
        .reading(Reading::Holds("Int".into()))
        .leaf_with("AngleBelow", LeafKind::Condition, &["threshold"], "")
        .reading(Reading::Below("Angle".into()))
        .measure("Angle", Span::real(-1.0, 1.0))
        .measure("速度", Span::real(-1.0, 1.0))
        .measure("Int", Span::whole(0, 1))
        .category("Mood", ["Calm", "Wary", "Angry"].map(String::from).into());
    let builder = if has_methods {
        builder.fallible("Go")
    } else {
        builder
    };
    let subtrees = format!(
        r#"define Root "{}" {{ sequence {{ Left loop 2 {{ Go }} }} }}
           define Reset {{ reactive_selector {{ sequence {{ Int Root }} Root }} }}
           define Tick {{ selector {{ Int AngleBelow(0) }} }}"#,
        HOSTILE.replace('"', "")
    );
    builder
        .subtrees(subtrees)
        .idle("Left")
        .build()
        .unwrap()
        .bound(binding)
}

fn choice(texts: &str, vocabulary: &Vocabulary) -> impl Strategy<Value = Node> + Clone + use<> {
    let nodes = texts
        .split("; ")
        .map(|text| Tree::parse(text, vocabulary).unwrap().root_node().clone());
    prop::sample::select(nodes.collect::<Vec<_>>())
}

struct Case {
    tree: Tree,
    script: String,
    vocabulary: Vocabulary,
}

/// Trees of any shape, and lists of rules, for each kind of game.
fn cases() -> Vec<Case> {
    let (mut random, mut cases) = (TestRunner::deterministic(), Vec::new());
    let digits = prop::collection::vec(prop::char::range('0', '9'), TICKS * DIGITS)
        .prop_map(String::from_iter);
    for (binding, own) in [(Binding::Code, "; Near; Plan"), (Binding::Program, "")] {
        let vocabulary = vocabulary(binding);
        let tests = format!(
            "Int; Tick; non {{ Int }}; AngleBelow(0.5 速度); Angle - 0.5 速度 + Int > 0.25; -Int - Angle < -1e-7; \
             abs(Angle - 0.25) - abs(速度) > 0.3; Mood == Calm; Mood not in {{Calm, Wary}}; Int >= 1; (Int in {{0, 5}}){own}"
        );
        let steps = "Left; Größe(7, 0.1); Größe(4 Angle + 0.5, Int - 2 速度)";
        let rule = (
            prop::collection::vec(choice(&tests, &vocabulary), 0..3),
            choice(steps, &vocabulary),
        )
            .prop_map(|(tests, action)| Node::Sequence([tests, vec![action]].concat()));
        let rules = prop::collection::vec(rule, 1..5).prop_map(Node::Selector);
        let any = trees_with(
            choice(
                &format!("{tests}; {steps}; Go; Go; Go; Go; Left; Root; Reset"),
                &vocabulary,
            ),
            1,
        );
        for strategy in [any.boxed(), rules.boxed()] {
            cases.extend((0..TREES).map(|_| {
                let (root, script) = (&strategy, &digits)
                    .new_tree(&mut random)
                    .unwrap()
                    .current();
                Case {
                    tree: root.into(),
                    script,
                    vocabulary: vocabulary.clone(),
                }
            }));
        }
        let deep = "non { sequence { Int ".repeat(60) + "Go" + &" } }".repeat(60);
        let wide = format!(
            "sequence {{ {} Left }}",
            "non { Angle + 0.123456789 速度 > 9 } ".repeat(30)
        );
        for text in [
            &deep,
            &deep.replace("Go", "Int"),
            &wide,
            "until_fails { Int }",
            "sequence { }",
        ] {
            let (tree, script) = (
                Tree::parse(text, &vocabulary).unwrap(),
                digits.new_tree(&mut random).unwrap().current(),
            );
            cases.push(Case {
                tree,
                script,
                vocabulary: vocabulary.clone(),
            });
        }
    }
    // A program's loop of failures is given up after another count here than there.
    cases.retain(|case| {
        case.vocabulary.binding() == &Binding::Code
            || case
                .expected()
                .iter()
                .all(|line| line.split(' ').count() < PRINTED)
    });
    cases
}

/// The game during one tick.
struct Script<'a> {
    vocabulary: &'a Vocabulary,
    digits: &'a [u8],
    calls: Vec<String>,
    held: &'a mut String,
    /// The halts of this tick, each with the number of calls before it.
    halts: Vec<String>,
    /// A program's action that is running.
    lasting: &'a mut Option<String>,
}

impl Script<'_> {
    fn draw(&mut self, call: String) -> u8 {
        self.calls.push(call);
        self.digits[(self.calls.len() - 1) % DIGITS] - b'0'
    }

    /// A program's `Left` fails only as the first message of a tick.
    fn send(&mut self, call: String) -> Status {
        if let Some(action) = self.lasting.take().filter(|_| !call.ends_with('+')) {
            self.halts.push(format!("!{action}{}", self.calls.len()));
        }
        let name = call
            .split([',', '+'])
            .next()
            .unwrap()
            .replace("Size", "Größe");
        let status = self.answer(call);
        if status == Status::Running && self.vocabulary.binding().is_program() {
            *self.lasting = Some(name);
        }
        status
    }

    fn answer(&mut self, call: String) -> Status {
        let may_fail = !call.starts_with("Left") || self.calls.is_empty();
        match self.draw(call) {
            0..3 if may_fail => Status::Failure,
            3..6 => Status::Running,
            _ => Status::Acted,
        }
    }
}

impl Leaves for Script<'_> {
    fn halt(&mut self, call: Call<'_>) {
        if !self.vocabulary.binding().is_program() {
            let name = self.vocabulary.leaves()[call.leaf()].name();
            self.halts.push(format!("!{name}{}", self.calls.len()));
        }
    }

    fn run(&mut self, call: Call<'_>) -> Status {
        let digit = |place: usize| f64::from(self.digits[place] - b'0');
        let measures = [
            (digit(0) - 4.0) / 4.0,
            (digit(1) - 4.0) / 8.0,
            digit(2) % 2.0,
            digit(3) % 3.0,
        ];
        let argument = |place| {
            call.argument(place, |at| Ok::<_, Infallible>(measures[at]))
                .unwrap()
        };
        let leaf = &self.vocabulary.leaves()[call.leaf()];
        let text = match leaf.name() {
            "Int" => return (measures[2] == 1.0).into(),
            "AngleBelow" => return (measures[0] < argument(0)).into(),
            ">" => return (argument(0) > 0.0).into(),
            "Größe" => {
                let [a, b] =
                    [0, 1].map(|place| (ARGUMENTS[place].nearest(argument(place)) * 1024.0) as i64);
                format!("Size,{a},{b}")
            }
            name => name.to_owned(),
        };
        let text = if call.resumed() {
            format!("{}+", self.held)
        } else {
            text
        };
        let status = match leaf.kind() {
            LeafKind::Action if self.vocabulary.binding() == &Binding::Program => {
                self.send(text.clone())
            }
            LeafKind::Action => match self.draw(text.clone()) {
                _ if leaf.is_one_step() => Status::Acted,
                0..3 => Status::Failure,
                3..6 => Status::Running,
                _ => Status::Acted,
            },
            _ => (self.draw(text.clone()) % 2 == 1).into(),
        };
        if status == Status::Running && !call.resumed() {
            *self.held = text;
        }
        status
    }
}

impl Case {
    fn is_program(&self) -> bool {
        self.vocabulary.binding() == &Binding::Program
    }

    /// The calls of each tick.
    fn expected(&self) -> Vec<String> {
        let vocabulary = &self.vocabulary;
        let tree = self.tree.completed(vocabulary);
        let mut runner = Runner::with_seed(&Program::compile(&tree, vocabulary).unwrap(), SEED);
        // A scripted condition can change its answer within a tick, which a guard does not expect.
        let may_idle = self.is_program() || tree.may_idle(vocabulary);
        let (mut held, mut lasting) = (String::new(), None);
        let can_halt = tree
            .export(Format::Python, vocabulary)
            .contains("def on_halt");
        let tick = |digits| {
            let mut game = Script {
                vocabulary,
                digits,
                calls: Vec::new(),
                held: &mut held,
                halts: Vec::new(),
                lasting: &mut lasting,
            };
            if !runner.tick(&mut game) && may_idle {
                for call in ["Left", "Size,0,0", "Go", "Left"] {
                    if game.send(call.to_owned()) != Status::Failure || !self.is_program() {
                        break;
                    }
                }
            }
            game.calls.truncate(PRINTED);
            game.halts.retain(|_| can_halt || !self.is_program());
            [game.calls, game.halts].concat().join(" ")
        };
        self.script.as_bytes().chunks(DIGITS).map(tick).collect()
    }
}

/// Writes each tree to `caseN.EXTENSION`, and a host for all to `host.EXTENSION`.
fn prepare(cases: &[Case], format: Format, extension: &str, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("code-{name}"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let source = format!(
        "{}/tests/trees/hosts/{extension}.txt",
        env!("CARGO_MANIFEST_DIR")
    );
    let source = fs::read_to_string(source).unwrap();
    let parts: Vec<_> = source.split("----\n").collect();
    let mut host = parts[0].to_owned();
    for (number, case) in cases.iter().enumerate() {
        let code = Export::from(format)
            .named(&format!("Case{number}"))
            .unwrap()
            .write(&case.tree, &case.vocabulary)
            .text;
        let plain = |text: &str| text.replace('_', "").to_lowercase();
        let lacks = |method: &str| !plain(&code).contains(method);
        let lacking: Vec<_> = [
            "doleft",
            "dogrosse",
            "dogo",
            "checknear",
            "doplan",
            "onhalt",
            "startchance",
        ]
        .into_iter()
        .filter(|it| lacks(it))
        .collect();
        for line in parts[1 + usize::from(case.is_program())].lines() {
            if !lacking.iter().any(|method| plain(line).contains(method)) {
                host += &(line
                    .replace("CASE", &number.to_string())
                    .replace("SCRIPT", &case.script)
                    + "\n");
            }
        }
        fs::write(folder.join(format!("case{number}.{extension}")), code).unwrap();
    }
    fs::write(folder.join(format!("host.{extension}")), host + parts[3]).unwrap();
    folder
}

fn output(folder: &Path, line: &str) -> String {
    let python = std::env::var("NIWAKI_PYTHON").unwrap_or_default();
    let mut words = line.split(' ').map(|word| word.replace("PYTHON", &python));
    let done = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(folder)
        .env("PYTHONUTF8", "1")
        .output()
        .unwrap();
    let [out, errors] =
        [done.stdout, done.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert!(
        done.status.success(),
        "{line} in {}: {errors}{}",
        folder.display(),
        &out[..out.floor_char_boundary(3000)]
    );
    out
}

fn compare(cases: &[Case], printed: &str) {
    let mut lines = printed.lines().filter_map(|line| line.strip_prefix(':'));
    for (number, case) in cases.iter().enumerate() {
        for (tick, calls) in case.expected().iter().enumerate() {
            assert_eq!(
                lines.next().map(str::trim),
                Some(calls.as_str()),
                "tick {tick} of case {number}, {}",
                case.tree
            );
        }
    }
    assert_eq!(lines.next(), None);
    for feature in ["Go+", "Size,-", "Plan", "Near"] {
        assert!(printed.matches(feature).count() > 10, "{feature}");
    }
    assert!(
        printed.matches("!Go").count() > 2,
        "few actions were halted"
    );
}

fn check(format: Format, extension: &str, lines: &[&str]) {
    let mut cases = cases();
    cases.retain(|case| format != Format::PyTrees || !case.is_program());
    let folder = prepare(&cases, format, extension, format.name());
    for line in lines {
        match line.strip_prefix("run ") {
            Some(line) => compare(&cases, &output(&folder, line)),
            None => drop(output(&folder, line)),
        }
    }
}

#[test]
fn one_step_actions_make_plain_if_statements() {
    let vocabulary = vocabulary(Binding::Code);
    let tree = Tree::parse(
        "selector { sequence { (Angle - 2 Int > 0.5) Near Größe(9, Angle) } Left }",
        &vocabulary,
    )
    .unwrap();
    let code = tree.export(Format::Python, &vocabulary);
    let tick = r#"
    def tick(self, m: Measures) -> None:
        if m["Angle"] - 2.0 * m["Int"] > 0.5 and self.check_near():
            self.do_grosse(2.0, self._clamp(m["Angle"], -1.0, 1.5))
            return
        self.do_left()
"#;
    assert!(code.contains(tick) && !code.contains("Status"), "{code}");
    assert!(code.contains("#   check_near()\n"));
}

#[test]
#[ignore = "needs NIWAKI_PYTHON"]
fn cpython_plays_the_same() {
    check(
        Format::Python,
        "py",
        &[
            "run PYTHON host.py",
            "PYTHON -m ruff check --isolated --select F,E9 --exclude host.py",
            "PYTHON -m mypy --strict --cache-dir=/dev/null --exclude host.py .",
        ],
    );
}

#[test]
#[ignore = "needs NIWAKI_PYTHON"]
fn py_trees_plays_the_same() {
    check(
        Format::PyTrees,
        "py",
        &[
            "run PYTHON host.py",
            "PYTHON -m ruff check --isolated --select F,E9 --exclude host.py",
        ],
    );
}

#[test]
#[ignore = "needs node"]
fn node_plays_the_same() {
    check(Format::JavaScript, "js", &["run node host.js"]);
}

#[test]
#[ignore = "needs g++"]
fn c_and_cpp_play_the_same() {
    check(
        Format::C,
        "h",
        &[
            "gcc -x c -std=c99 -Wall -Wextra -pedantic -Werror host.h -o c",
            "run ./c",
            "g++ -x c++ -std=c++11 -Wall -Wextra -pedantic -Werror host.h -o cpp",
            "run ./cpp",
        ],
    );
}

#[test]
#[ignore = "needs lua5.4"]
fn lua_plays_the_same() {
    check(Format::Lua, "lua", &["run lua5.4 host.lua"]);
}

#[test]
#[ignore = "needs dotnet"]
fn dotnet_plays_the_same_and_swaps_trees() {
    let cases = cases();
    let folder = prepare(&cases, Format::CSharp, "cs", "dotnet");
    let vocabulary = vocabulary(Binding::ProgramV2);
    for (id, text) in [("Brave", "Größe(Angle, 1)"), ("Timid", "chance 0.5 { Go }")] {
        let export = Export::from(Format::CSharp)
            .named(id)
            .unwrap()
            .with_shared_types()
            .unwrap();
        let written = export.write(&Tree::parse(text, &vocabulary).unwrap(), &vocabulary);
        let (name, types) = written.companion.unwrap();
        fs::write(folder.join(name), types).unwrap();
        fs::write(folder.join(format!("{id}.cs")), written.text).unwrap();
    }
    let swapping =
        "class Cast { public static Policies.IPolicy[] All = { new Brave(), new Timid() }; }";
    fs::write(folder.join("Cast.cs"), swapping).unwrap();
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        <UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit></PropertyGroup></Project>"#;
    fs::write(folder.join("host.csproj"), project).unwrap();
    output(
        &folder,
        "dotnet build --source . --disable-build-servers -o out",
    );
    compare(&cases, &output(&folder, "dotnet out/host.dll"));
}

#[test]
#[ignore = "needs mcs"]
fn mono_plays_the_same() {
    check(
        Format::CSharp,
        "cs",
        &["mcs -out:host.exe -recurse:*.cs", "run mono host.exe"],
    );
}

#[test]
#[ignore = "needs godot3-server"]
fn godot_3_plays_the_same_and_godot_4s_grammar_takes_it() {
    let files: Vec<_> = (0..cases().len())
        .map(|number| format!("case{number}.gd"))
        .collect();
    let parse = format!("PYTHON -m gdtoolkit.parser {}", files.join(" "));
    check(
        Format::GdScript,
        "gd",
        &["run godot3-server --script host.gd", &parse],
    );
}
