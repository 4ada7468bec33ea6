//! Within a crate, each folder may use only the folders before it.

use std::fs;
use std::path::{Path, PathBuf};

/// A directory of the workspace, the path by which code names it, and its modules in order.
const LAYERS: [(&str, &str, &str); 5] = [
    (
        "niwaki-play/src",
        "crate::",
        "support values episode interface driver evaluator simulation program",
    ),
    (
        "niwaki-bt/src",
        "crate::",
        "syntax vocabulary transform runtime formats",
    ),
    (
        "niwaki-lab/src",
        "crate::",
        "settings game tools store run study",
    ),
    (
        "niwaki-agent/src",
        "crate::",
        "senses navigation state leaves agent controller",
    ),
    (
        "niwaki-agent/src/navigation",
        "crate::navigation::",
        "graph steering pathfinding navigator prediction view",
    ),
];

fn sources(module: &Path) -> Vec<PathBuf> {
    match fs::read_dir(module) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => Vec::from_iter(Some(module.with_extension("rs")).filter(|it| it.exists())),
    }
}

/// What the code names after `root`, other than the modules that are `allowed`. A re-export or a
/// list in braces counts too, since it would hide the module.
fn forbidden(code: &str, root: &str, allowed: &[&str]) -> Vec<String> {
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let lines = lines.map(|line| line.replace("$crate", ""));
    let mut found = Vec::new();
    for line in lines {
        for rest in line.split(root).skip(1) {
            let name = rest
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap();
            if !allowed.contains(&name) {
                found.push(line.trim().to_owned());
            }
        }
    }
    found
}

#[test]
fn imports_go_one_way() {
    let mut faults = Vec::new();
    for (directory, root, order) in LAYERS {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("..")
            .join(directory);
        let order: Vec<_> = order.split(' ').collect();
        for (index, module) in order.iter().enumerate() {
            let files = sources(&directory.join(module));
            assert!(!files.is_empty(), "{module} has no source");
            for file in files {
                // Enough `super`s lead to the root as well.
                let inner = file.strip_prefix(&directory).unwrap();
                let depth = inner.components().count() - usize::from(inner.ends_with("mod.rs"));
                let code = fs::read_to_string(&file).unwrap();
                let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let code = code.replace(&"super::".repeat(depth), root);
                let lines = forbidden(&code, root, &order[..=index]);
                faults.extend(
                    lines
                        .iter()
                        .map(|line| format!("{}: {line}", inner.display())),
                );
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_against_the_direction_is_found() {
    let code = "use crate::game::Score;\n/// See [`crate::run`].\nuse crate::run::Run;";
    assert_eq!(
        forbidden(code, "crate::", &["game"]),
        ["use crate::run::Run;"]
    );
}
