//! `leaves`

use anyhow::Result;
use niwaki_bt::LeafKind;
use serde::Serialize;

use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a JSON list, with the sub-trees' definitions
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'a str,
    meaning: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let vocabulary = context.experiment()?.vocabulary()?;
    let leaves = vocabulary.leaves().iter().map(|leaf| Entry {
        name: leaf.name(),
        kind: match leaf.kind() {
            LeafKind::Condition => "condition",
            LeafKind::Action => "action",
            LeafKind::Request => "request",
        },
        meaning: leaf.meaning(),
        definition: None,
    });
    let subtrees = vocabulary.subtrees().iter().map(|subtree| Entry {
        name: subtree.name(),
        kind: "sub-tree",
        meaning: subtree.meaning(),
        definition: Some(subtree.definition().to_string()),
    });
    let entries: Vec<_> = leaves.chain(subtrees).collect();
    if args.json {
        return output::json(&entries);
    }
    let section = |(kind, heading)| {
        let members = entries.iter().filter(|entry| entry.kind == kind);
        let rows = output::table(members.map(|entry| (entry.name, entry.meaning.to_owned())));
        (!rows.is_empty()).then(|| format!("# {heading}\n{rows}\n"))
    };
    let sections = [
        ("condition", "Conditions"),
        ("action", "Actions"),
        ("request", "Requests"),
        ("sub-tree", "Sub-trees (`show NAME` prints one)"),
    ];
    Ok(sections.into_iter().filter_map(section).collect())
}
