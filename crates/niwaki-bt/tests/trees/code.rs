//! Random trees, exported as code and run in each real runtime, against our runner.
//!
//! A file in `hosts` has parts that `----` lines separate: what comes once, what comes for each tree of
//! a game with methods, the same for a program, and the end. `CASE` stands for a tree's number, and a line
//! with a leaf's method is left out unless the tree has that.
//! A host prints a line for each tick or, for a program, each whole message as JSON.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use niwaki_bt::*;

use crate::code_cases::{CASES, Case, vocabulary};
use crate::code_messages::is_same;

/// Writes each tree to `caseN.EXTENSION`, and a host for all to `host.EXTENSION`.
fn prepare(cases: &[&Case], format: Format, extension: &str, name: &str) -> PathBuf {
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
        for line in parts[1 + usize::from(case.vocabulary.binding().is_program())].lines() {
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

fn compare(cases: &[&Case], printed: &str) {
    let mut lines = printed.lines().filter_map(|line| line.strip_prefix(':'));
    for (number, case) in cases.iter().enumerate() {
        for (index, expected) in case.expected.iter().enumerate() {
            let line = lines.next().map_or("nothing", str::trim);
            let is_right = match [line, expected].map(serde_json::from_str) {
                [Ok(printed), Ok(sent)] => is_same(&printed, &sent),
                _ => line == expected,
            };
            let tree = &case.tree;
            assert!(
                is_right,
                "line {index} of case {number} is {line}, not {expected}, for {tree}"
            );
        }
    }
    assert_eq!(lines.next(), None);
    for feature in [
        "Go+",
        "Size,-",
        "Plan",
        "Near",
        "resumed",
        "halted",
        "__proto__",
    ] {
        assert!(printed.matches(feature).count() > 10, "{feature}");
    }
    assert!(
        printed.matches("!Go").count() > 2,
        "few actions were halted"
    );
}

fn check(format: Format, extension: &str, lines: &[&str]) {
    let cases = Vec::from_iter(&*CASES);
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
    let vocabulary = vocabulary();
    let tree = Tree::parse(
        "selector { sequence { (Angle - 2 Int > 0.5) Near Größe(9, Angle) } Left }",
        &vocabulary,
    )
    .unwrap();
    let code = tree.export(Format::Python, &vocabulary);
    let tick = r#"
    def tick(self, m: Measures) -> None:
        if m["Angle"] - 2.0 * (1.0 if m["Int"] else 0.0) > 0.5 and self.check_near():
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
    let cases = Vec::from_iter(&*CASES);
    let folder = prepare(&cases, Format::CSharp, "cs", "dotnet");
    let vocabulary = vocabulary().bound(Binding::Program);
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
    let files: Vec<_> = (0..CASES.len())
        .map(|number| format!("case{number}.gd"))
        .collect();
    let parse = format!("PYTHON -m gdtoolkit.parser {}", files.join(" "));
    check(
        Format::GdScript,
        "gd",
        &["run godot3-server --script host.gd", &parse],
    );
}
