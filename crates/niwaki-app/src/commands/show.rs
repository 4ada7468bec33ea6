//! `show`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in sub-tree, whose definition is shown
    tree: PathBuf,
    /// Print the papers' XML, with sub-trees written out
    #[arg(long, conflicts_with = "json")]
    xml: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (tree, ref vocabulary) = context.tree(&args.tree)?;
    let mut tree = tree.completed(vocabulary);
    let xml = tree.to_xml(vocabulary);
    if args.xml {
        return Ok(xml);
    }
    if !args.tree.is_file() {
        tree = tree.opened(vocabulary);
    }
    if !context.wants_json() {
        return Ok(tree.to_string());
    }
    output::json(&json!({
        "tree": tree.to_string(),
        "xml": xml,
        "nodes": tree.size(),
        "blocks": tree.blocks().len(),
    }))
}
