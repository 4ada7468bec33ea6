//! Writes a grammar of the papers' shape for a game of measures.

use niwaki_bt::syntax::{Expr, opened_name, parameter_text};
use niwaki_bt::{Leaf, Span};
use niwaki_sight::Kind;

use super::measure::{Measure, Values};
use super::{Binding, Interface};

const BLOCKS: &str = r#"# Behaviour blocks in order of priority, then a default action.
# Each marked segment starts with the codon that asks for one more block, so crossover moves whole
# blocks and can change their number. Repeating an alternative makes it more likely.

<tree>   ::= "selector { " <GEXOMarker> <first> "}"
<first>  ::= <blocks> | <blocks> | <blocks>
<more>   ::= <blocks> | <blocks> | <step>
<blocks> ::= <block> <GEXOMarker> <more>

<block>  ::= "sequence { " [1:2]<when> <body> "} "
<body>   ::= <step> | <step> | <step> | <step> | <step> | <step>
           | <steps> | <filter> " { " <steps> "} "
<filter> ::= "loop " <times> | "non" | "until_fails_limited " <times>
<times>  ::= 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10
<steps>  ::= [1:5]<step>
<step>   ::= <action> " "
<when>   ::= <condition> " "

"#;

const ROOT: &str = r#""selector { " <GEXOMarker> <first> "}""#;
/// Where an action can last, evolution chooses whether earlier blocks interrupt it.
const INTERRUPTING_ROOT: &str = r#"<root> " { " <GEXOMarker> <first> "}"
<root>   ::= selector | reactive_selector"#;

impl Interface {
    /// Its default grammar. Every condition can be asked both ways, and a threshold is one codon.
    pub fn grammar(&self) -> String {
        let (mut conditions, mut actions, mut numbers) = (Vec::new(), Vec::new(), String::new());
        for (leaf, binding) in self.vocabulary().leaves().iter().zip(&self.bindings) {
            let name = leaf.name();
            match *binding {
                Binding::Holds(_) => {
                    conditions.extend([format!("\"{name}\""), format!("\"non {{ {name} }}\"")]);
                }
                Binding::Above(at) | Binding::Below(at) => {
                    let Values::Real(thresholds) = &self.measures[at].values else {
                        continue;
                    };
                    conditions.push(format!("\"{name}(\" <{name}-number> \")\""));
                    let values: Vec<_> = thresholds
                        .iter()
                        .map(|value| format!("{value:?}"))
                        .collect();
                    numbers += &rule(&format!("{name}-number"), &values, 8);
                }
                Binding::Acts(at) if self.actions[self.variants[at].action].is_in_grammar => {
                    actions.push(action(leaf))
                }
                Binding::Walks(_, None) => actions.push(action(leaf)),
                Binding::Acts(_) | Binding::Walks(..) | Binding::Compares => {}
            }
        }
        conditions.extend(self.measures.iter().flat_map(discrete_conditions));
        for Kind { name, .. } in self.vocabulary.world().iter().flat_map(|it| &it.kinds) {
            conditions.push(format!(
                "\"any({name}, x: \" -3..0 \"..\" 0..3 \", y: \" -3..0 \"..\" 0..3 \")\""
            ));
            conditions.push(format!("\"any({name}, x: \" -3..3 \", y: \" -3..3 \")\""));
            conditions.push(format!("\"({name}.Distance < \" 0.5..10.5 \")\""));
        }
        let (actions, conditions) = (
            rule("action", &actions, 4),
            rule("condition", &conditions, 1),
        );
        let blocks = match self.actions.iter().all(|action| action.is_one_step) {
            true => BLOCKS.to_owned(),
            false => BLOCKS.replace(ROOT, INTERRUPTING_ROOT),
        };
        format!("{blocks}{actions}{conditions}{numbers}")
    }
}

/// The alternative that takes an action. It names the numbers as a printed tree does.
fn action(leaf: &Leaf) -> String {
    let node = leaf.node(vec![Expr::default(); leaf.spans().len()]);
    let number = |(argument, span): (&Expr, _)| {
        let label = argument
            .parameter
            .as_ref()
            .map(|it| parameter_text(it) + ": ");
        let label = label
            .unwrap_or_default()
            .replace('\\', r"\\")
            .replace('"', r#"\""#);
        format!("{label}\" {} \"", range(span))
    };
    let numbers: Vec<_> = node.exprs().iter().zip(leaf.spans()).map(number).collect();
    match numbers.is_empty() {
        true => format!("\"{}\"", leaf.name()),
        false => format!("\"{}{})\"", opened_name(leaf.name()), numbers.join(", ")),
    }
}

/// The alternatives that test a whole number or a category.
fn discrete_conditions(measure: &Measure) -> Vec<String> {
    let name = &measure.name;
    match &measure.values {
        Values::Whole(Span { low, high, .. }) if high - low <= 1000.0 => [">=", "<=", "=="]
            .map(|sign| format!("\"({name} {sign} \" {low}..{high} \")\""))
            .into(),
        Values::Whole(span) => [">", "<"]
            .map(|sign| format!("\"({name} {sign} \" {} \")\"", range(span)))
            .into(),
        Values::Category(values) => (values.iter())
            .flat_map(|value| ["==", "!="].map(|sign| format!("\"({name} {sign} {value})\"")))
            .collect(),
        Values::Flag | Values::Real(_) => Vec::new(),
    }
}

fn range(
    &Span {
        low,
        high,
        is_whole,
    }: &Span,
) -> String {
    match is_whole && high - low <= 1000.0 {
        true => format!("{low}..{high}"),
        false => format!("{low:?}..{high:?}"),
    }
}

fn rule(name: &str, alternatives: &[String], in_a_line: usize) -> String {
    let lines = alternatives.chunks(in_a_line).map(|line| line.join(" | "));
    let lines: Vec<_> = lines.collect();
    format!("<{name}> ::= {}\n", lines.join("\n         | "))
}
