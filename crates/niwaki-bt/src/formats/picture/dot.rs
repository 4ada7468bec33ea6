//! Writes a graph for Graphviz.

use super::{Figure, Role};
use crate::formats::xml::escape;

const HEAD: &str = r##"digraph tree {
  graph [rankdir=LR, ordering=out, splines=line, nodesep=0.08, ranksep=0.7];
  node [shape=box, style=filled, fontname="Helvetica", fontsize=11, height=0.3];
  edge [arrowhead=none, color="#667085", tailport=e, headport=w];
"##;

pub(crate) fn write(root: &Figure, caption: Option<&str>) -> String {
    let mut out = HEAD.to_owned();
    if let Some(caption) = caption {
        let label = quote(caption);
        out += &format!("  graph [label={label}, fontname=\"Helvetica\", fontsize=11];\n");
    }
    write_figure(&mut out, root, &mut 0);
    out + "}\n"
}

/// Writes a figure under the number `next`, and its descendants under those that follow.
fn write_figure(out: &mut String, figure: &Figure, next: &mut usize) {
    let id = *next;
    *next += 1;
    let (fill, outline) = figure.role.colours();
    let shape = match figure.role {
        Role::Condition => r#", style="filled,rounded""#,
        Role::Request => r#", style="filled,dashed""#,
        Role::Subtree => ", penwidth=2",
        _ => "",
    };
    let tooltip = match figure.meaning {
        "" => String::new(),
        meaning => format!(", tooltip={}", quote(meaning)),
    };
    let label = quote(&figure.label);
    *out += &format!(
        "  n{id} [label={label}, fillcolor=\"{fill}\", color=\"{outline}\"{shape}{tooltip}];\n"
    );
    for child in &figure.children {
        *out += &format!("  n{id} -> n{next};\n");
        write_figure(out, child, next);
    }
}

/// Graphviz reads both backslash escapes and entities in a quoted string.
fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text).replace('\\', r"\\"))
}
