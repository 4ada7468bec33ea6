//! No command loses a file of the user's.

use std::fs;

use crate::Sandbox;

const EVOLVE: &str = "evolve GAME --threads 1 --total-steps 2000 --out run";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_game("1", ["a", "b"]);
    sandbox.write("go.bt", "Go");
    sandbox.write("wait.bt", "Wait");
    sandbox
}

#[test]
fn a_writer_replaces_its_own_kind_and_nothing_else() {
    let sandbox = sandbox();
    let formats = "dot svg btcpp btcpp_tick_once python javascript c csharp gdscript py_trees lua";
    let exports = formats.split(' ').map(|to| {
        let line = |tree| format!("export {tree}.bt GAME --to {to}");
        (to, line("go"), line("wait"))
    });
    let others = [
        ("a.csv", "record go.bt GAME", "record wait.bt GAME"),
        ("a.html", "watch go.bt GAME", "watch NOP --to 2"),
        ("a.gif", "watch NOP --to 2", "watch NOP --to 3"),
        ("a.png", "level --length 30", "level --length 31"),
    ];
    let others = others.map(|(out, a, b)| (out, a.to_owned(), b.to_owned()));
    for (out, first, second) in exports.chain(others) {
        sandbox.write(out, "my work");
        sandbox.refuses(&format!("{first} --out {out}"), &[out, "--force"]);
        assert_eq!(sandbox.read(out), "my work");
        sandbox.text(&format!("{first} --out {out} --force"));
        let before = fs::read(sandbox.path(out)).unwrap();
        sandbox.text(&format!("{second} --out {out}"));
        assert_ne!(fs::read(sandbox.path(out)).unwrap(), before, "{out}");
    }
    sandbox.refuses("export go.bt GAME --to svg --out a.csv", &["--force"]);
}

#[test]
fn a_tree_is_replaced_only_by_force_or_by_itself() {
    let sandbox = sandbox();
    for to in ["text", "xml"] {
        for _ in 0..2 {
            sandbox.text(&format!("export go.bt GAME --to {to} --out {to}"));
        }
        let other = format!("export wait.bt GAME --to {to} --out {to}");
        sandbox.refuses(&other, &["--force"]);
    }
}

#[test]
fn a_refused_shared_file_stops_both() {
    let sandbox = sandbox();
    let export = "export go.bt GAME --to csharp --shared --out A.cs";
    sandbox.write("IPolicy.cs", "my work");
    sandbox.refuses(export, &["IPolicy.cs", "--force"]);
    assert!(!sandbox.path("A.cs").exists());
    sandbox.text(&format!("{export} --force"));
    sandbox.text("export wait.bt GAME --to csharp --shared --out B.cs");
}

#[test]
fn an_extended_run_keeps_the_users_files_and_comments() {
    let sandbox = sandbox();
    sandbox.text(EVOLVE);
    let mine = ["ladder-99.bt", "cast-a-1.bt", "champion-1.bt", "cast.csv"];
    for name in mine {
        sandbox.write(&format!("run/{name}"), "file\ncast-a-1.bt\n");
    }
    let settings = sandbox.read("run/settings.toml");
    let noted = settings.replace("total_steps = 2000", "# above\ntotal_steps = 2000 # why");
    sandbox.write("run/settings.toml", format!("# top\n{noted}# end\n"));
    sandbox.text("resume run GAME --threads 1 --total-steps 4000");
    for name in mine {
        assert_eq!(sandbox.read(&format!("run/{name}")), "file\ncast-a-1.bt\n");
    }
    let noted = noted.replace("2000 # why", "4000 # why");
    let expected = format!("# top\n{noted}# end\n");
    assert_eq!(sandbox.read("run/settings.toml"), expected);
    assert!(!sandbox.path("run/best.bt.1.bak").exists());
}

#[test]
fn a_report_replaces_the_users_page_only_by_force() {
    let sandbox = sandbox();
    sandbox.text(EVOLVE);
    sandbox.write("index.html", "my work");
    sandbox.refuses("report run --out .", &["index.html", "--force"]);
    sandbox.text("report run --out . --force");
    assert!(sandbox.read("index.html").contains("Niwaki report"));
}
