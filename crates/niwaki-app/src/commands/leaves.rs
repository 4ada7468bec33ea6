//! `leaves`

use anyhow::Result;
use niwaki_bt::{LeafKind, Span};
use serde::Serialize;

use crate::{Context, output};

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'a str,
    meaning: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    parameters: &'a [String],
    /// Of each parameter, or of a measure.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ranges: &'a [Span],
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
}

impl Entry<'_> {
    fn describe(&self) -> String {
        let range = |span: &Span| format!("{} to {}", span.low, span.high);
        let named = self.parameters.iter().zip(self.ranges);
        let named: Vec<_> = named
            .map(|(name, span)| format!("{name} {}", range(span)))
            .collect();
        match self.ranges {
            [] => self.meaning.to_owned(),
            [span] if named.is_empty() => format!("usually {}", range(span)),
            _ => format!("{} ({})", self.meaning, named.join(", ")),
        }
    }
}

pub(super) fn run(context: &Context) -> Result<String> {
    let vocabulary = context.experiment()?.vocabulary()?;
    let leaves = vocabulary
        .leaves()
        .iter()
        .filter(|leaf| !leaf.is_comparison() && !leaf.is_avoiding());
    let leaves = leaves.map(|leaf| Entry {
        name: leaf.name(),
        kind: match leaf.kind() {
            LeafKind::Condition => "condition",
            LeafKind::Action => "action",
            LeafKind::Request => "request",
        },
        meaning: leaf.meaning(),
        parameters: leaf.parameters(),
        ranges: leaf.spans(),
        definition: None,
    });
    let subtrees = vocabulary.subtrees().iter().map(|subtree| Entry {
        name: subtree.name(),
        kind: "sub-tree",
        meaning: subtree.meaning(),
        parameters: &[],
        ranges: &[],
        definition: Some(subtree.body().to_string()),
    });
    let measures = vocabulary.measures().iter().map(|(name, span)| Entry {
        name,
        kind: "measure",
        meaning: "",
        parameters: &[],
        ranges: std::slice::from_ref(span),
        definition: None,
    });
    let kinds = vocabulary
        .world()
        .into_iter()
        .flat_map(|it| &it.kinds)
        .map(|it| Entry {
            name: &it.name,
            kind: "kind",
            meaning: match (it.is_solid, it.is_remembered) {
                (true, true) => "solid, and remembered",
                (true, false) => "solid",
                (false, true) => "remembered",
                (false, false) => "",
            },
            parameters: &[],
            ranges: &[],
            definition: None,
        });
    let entries: Vec<_> = leaves
        .chain(subtrees)
        .chain(measures)
        .chain(kinds)
        .collect();
    if context.wants_json() {
        return output::json(&entries);
    }
    let section = |(kind, heading)| {
        let members = entries.iter().filter(|entry| entry.kind == kind);
        let rows = output::table(members.map(|entry| (entry.name, entry.describe())));
        (!rows.is_empty()).then(|| format!("# {heading}\n{rows}\n"))
    };
    let sections = [
        ("condition", "Conditions"),
        ("action", "Actions"),
        ("request", "Requests"),
        ("sub-tree", "Sub-trees (`show NAME` prints one)"),
        ("measure", "Measures, for sums as in `0.8 A + 0.3 B > 0.1`"),
        (
            "kind",
            "Kinds, for `any(K, x: 1..3, y: 0)`, `count(K)` and `avoiding: K`",
        ),
    ];
    Ok(sections.into_iter().filter_map(section).collect())
}
