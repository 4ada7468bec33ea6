//! `export`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use niwaki_bt::{Export, Exported, Format};
use niwaki_lab::OutputFile;

use crate::Context;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in sub-tree
    tree: PathBuf,
    /// The notation, the papers' XML, a graph, a picture, XML for BehaviorTree.CPP 4, or code
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    to: Format,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not an earlier export in this format
    #[arg(long, requires = "out")]
    force: bool,
    /// In dot and svg, draw each sub-tree's definition beside its name
    #[arg(long)]
    expand: bool,
    /// The tree's ID in BehaviorTree.CPP [default: MainTree], or its class in code [default: Policy]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// For C#: implement `IPolicy`, which is written to IPolicy.cs with the types that trees share
    #[arg(long)]
    shared: bool,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL
        .iter()
        .map(|format| PossibleValue::new(format.name()).alias(format.name().replace('_', "-")));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let mut export = Export::from(args.to);
    if args.expand {
        export = export
            .expanded()
            .map_err(|fault| anyhow!("--expand {fault}"))?;
    }
    if let Some(id) = &args.id {
        export = export.named(id).map_err(|fault| anyhow!("--id {fault}"))?;
    }
    if args.shared {
        export = export
            .with_shared_types()
            .map_err(|fault| anyhow!("--shared {fault}"))?;
        ensure!(
            args.out.is_some(),
            "--shared writes two files, and so needs --out"
        );
    }
    let (mut tree, ref vocabulary) = context.tree(&args.tree)?;
    // The notation alone would give a built-in's name back without its definition.
    if args.to == Format::Text && !args.tree.is_file() {
        tree = tree.opened(vocabulary);
    }
    let Exported {
        text,
        warnings,
        companion,
        ..
    } = export.try_write(&tree, vocabulary)?;
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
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
    let own = OutputFile {
        path: out,
        mark: args.to.mark(),
        force: args.force,
    };
    let Some((name, shared_text)) = companion else {
        own.write(text)?;
        return Ok(format!("wrote {file}"));
    };
    let path = &out.with_file_name(name);
    ensure!(
        path != out,
        "{file} is the name of the shared file: give --out another"
    );
    let mark = shared_text.lines().next();
    let shared = OutputFile { path, mark, ..own };
    shared.check()?;
    own.write(text)?;
    shared.write(&shared_text)?;
    Ok(format!("wrote {file} and {}", path.display()))
}
