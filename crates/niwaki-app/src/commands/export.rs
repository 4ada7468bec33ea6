//! `export`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use niwaki_bt::Format;

use crate::Context;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in sub-tree
    tree: PathBuf,
    /// The notation, the papers' XML, a graph for Graphviz, a picture, or XML for BehaviorTree.CPP 4
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    to: Format,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// In dot and svg, draw each sub-tree's definition beside its name
    #[arg(long)]
    expand: bool,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    ensure!(
        !args.expand || args.to.is_picture(),
        "--expand is for pictures: use it with --to dot or --to svg"
    );
    let (mut tree, ref vocabulary) = context.tree(&args.tree)?;
    // The notation alone would give a built-in's name back without its definition.
    if args.to == Format::Text && !args.tree.is_file() {
        tree = tree.opened(vocabulary);
    }
    let text = match args.expand {
        true => tree.export_expanded(args.to, vocabulary),
        false => tree.export(args.to, vocabulary),
    };
    let Some(out) = &args.out else {
        return Ok(text);
    };
    let file = out.display();
    if let (Ok(from), Ok(to)) = (args.tree.canonicalize(), out.canonicalize()) {
        ensure!(
            from != to,
            "{file} is the tree itself: give --out another file"
        );
    }
    fs::write(out, text).with_context(|| format!("cannot write {file}"))?;
    Ok(format!("wrote {file}"))
}
