//! Writes a tree as code that needs no Niwaki.
//!
//! The generator turns the syntax tree into functions in a small intermediate representation (`ir`).
//! `entry` writes those that the host calls, and chooses a form for the rest: `plain` for a tree that
//! is a chain of `if` statements, and `resumable` for any other. `leaves` and `helpers` supply what
//! those call, `stateful` the timers and chance, and `halting` the hook for interrupted actions.
//! `memory` has `change` and `since`, and `perception` things and paths, whose functions `source` reads.
//! `variants` has the actions that use those in a host with methods.
//! `language`, `tables` and `layout` print the functions, and each language's template puts its
//! declarations around them. `py_trees` builds nodes of that library in place of functions.

mod entry;
mod generator;
mod halting;
mod helpers;
mod ir;
mod language;
mod layout;
mod leaves;
mod memory;
mod names;
mod perception;
mod plain;
mod py_trees;
mod python;
mod resumable;
mod source;
mod stateful;
mod tables;
mod variants;

use std::cell::RefCell;
use std::collections::BTreeSet;

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use minijinja::{Environment, Value, context};

use crate::syntax::{Node, Tree};
use crate::vocabulary::{Binding, Gym, Vocabulary};
use entry::{halts, spin_limit};
use generator::Generator;
use ir::{Access, Field, Function, Type, any_uses};
pub(super) use language::Language;
use language::Printer;
use leaves::{Leaves, Method};
use names::comment;
use py_trees::PyTrees;

/// A longer tree is not repeated in the file's first comment.
const MAX_QUOTED_LINES: usize = 40;

/// Names that a class cannot have in one of the templates.
const TAKEN: &str = "Action Behaviour Callable Check Decorator Enum Error False Inverter Iterator Loop \
    Mapping Math Measures Message None Number Object Reset Restart Root Selector Spinning Status Step System Tick True UntilFails Any \
    Chance Cooldown Gate IPolicy Policies Shuffled Timeout Absolute Choose Clamp Draw Exception Halt Invert Note Offer \
    Send Sequence Shuffle State Suspend Track Can IsAllowed IsPossible OnlyIf MoveMessage UpdateMemory ReadEntry";

const TEMPLATES: [(&str, &str); 13] = [
    ("perception", include_str!("templates/perception.j2")),
    ("CTables", include_str!("templates/c_tables.j2")),
    ("Lua", include_str!("templates/lua.j2")),
    ("CSharpTypes", include_str!("templates/csharp_types.j2")),
    ("CSharpShared", include_str!("templates/csharp_shared.j2")),
    ("PyTreesNodes", include_str!("templates/py_trees_nodes.j2")),
    ("header", include_str!("templates/header.j2")),
    ("Python", include_str!("templates/python.j2")),
    ("PyTrees", include_str!("templates/py_trees.j2")),
    ("JavaScript", include_str!("templates/javascript.j2")),
    ("C", include_str!("templates/c.j2")),
    ("CSharp", include_str!("templates/csharp.j2")),
    ("GdScript", include_str!("templates/gdscript.j2")),
];

pub(super) fn write(
    tree: &Tree,
    vocabulary: &Vocabulary,
    language: Language,
    id: Option<&str>,
    shares_types: bool,
) -> String {
    let mut generator = Generator::new(Leaves::new(vocabulary));
    generator.leaves.has_structs = matches!(language, Language::C | Language::CSharp);
    let printer = &printer(language, id, &generator.leaves);
    let places = generator.generate(tree);
    let own = context! { places, shares_types, messages => generator.sends_messages() };
    let (leaves, functions) = (&generator.leaves, &generator.functions);
    render(
        &format!("{language:?}"),
        tree,
        printer,
        leaves,
        functions,
        own,
    )
}

/// The file of the types that a game's C# exports share.
pub(super) fn write_csharp_types(vocabulary: &Vocabulary) -> String {
    let leaves = Leaves::new(vocabulary);
    let printer = &printer(Language::CSharp, None, &leaves);
    let own = context! { has_status => true, messages => vocabulary.binding().is_program() };
    render(
        "CSharpShared",
        &Node::constant(true).into(),
        printer,
        &leaves,
        &[],
        own,
    )
}

pub(super) fn write_py_trees(tree: &Tree, vocabulary: &Vocabulary, id: Option<&str>) -> String {
    let mut leaves = Leaves::new(vocabulary);
    let printer = &Printer {
        measures: "self.measures",
        ..printer(Language::Python, id, &leaves)
    };
    leaves.halts = halts(tree.root(), vocabulary);
    let uses_chance = vocabulary.any_below(tree.root(), Node::is_random);
    let mut py_trees = PyTrees::new(printer, leaves);
    let root = py_trees.builder(tree.opened(vocabulary).root(), "build", "");
    // Any action of a program can fail.
    let is_program = vocabulary.binding().is_program();
    let may_idle = is_program || tree.may_idle(vocabulary);
    let idle = vocabulary.idle().filter(|_| may_idle);
    let idle = idle.map(|idle| py_trees.idle(&Node::named(idle.name())));
    let functions = py_trees.functions(uses_chance);
    let has = |name| functions.iter().any(|it| it.name == name);
    let code: String = py_trees.builders.iter().map(|it| &*it.code).collect();
    let own = context! {
        root, is_program, idle, uses_chance, code,
        builders => py_trees.builders,
        limit => spin_limit(tree, vocabulary),
        begins_tick => has("begin_tick"),
        begins_episode => has("begin_episode"),
    };
    render("PyTrees", tree, printer, &py_trees.leaves, &functions, own)
}

fn printer(language: Language, id: Option<&str>, leaves: &Leaves) -> Printer {
    let mut class = id.unwrap_or("Policy").to_upper_camel_case();
    let function = format!(" {}(", class.to_snake_case());
    let is_helper = [TEMPLATES[0].1, include_str!("templates/arithmetic.j2")]
        .iter()
        .any(|it| it.contains(&function));
    if is_helper || TAKEN.split(' ').any(|taken| taken == class) {
        class += "Policy";
    }
    Printer {
        language,
        class,
        measures: "m",
        most_numbers: leaves.most_numbers(),
    }
}

fn render(
    template: &str,
    tree: &Tree,
    printer: &Printer,
    leaves: &Leaves,
    functions: &[Function],
    own: Value,
) -> String {
    let vocabulary = leaves.vocabulary;
    let gym = match vocabulary.binding() {
        Binding::Gym(gym) if printer.language == Language::Python => Some(gym),
        _ => None,
    };
    let fields = Field::DECLARATIONS
        .iter()
        .filter(|&&(field, ..)| any_uses(functions, |value| *value == field.into()));
    let fields = fields.map(|&(field, kind, comment)| {
        context! {
            name => field.name(),
            comment,
            kind => format!("{kind:?}"),
            type => printer.type_name(kind),
        }
    });
    let function =
        |it| context! { signature => printer.signature(it), code => printer.function(it) };
    let text = tree.opened(vocabulary).text_without_definitions();
    let quoted = Some(text.lines().map(comment).collect::<Vec<_>>())
        .filter(|lines| lines.len() <= MAX_QUOTED_LINES);
    let has_status = any_uses(functions, |value| matches!(value, ir::Value::Status(_)))
        || (leaves.methods.iter()).any(|it| it.function.result == Type::Status);
    let numbers = leaves.measures.values();
    let numbers = numbers.filter(|it| it.is_used && it.kind == Type::Number);
    let all = context! {
            numbers => Vec::from_iter(numbers.map(|it| printer.string(&it.name))),
            class => printer.class,
            prefix => printer.class.to_snake_case(),
            upper => printer.class.to_shouty_snake_case(),
            gym => gym.is_some(),
            mask_start => gym.and_then(|it| it.mask_start).map(|it| it.to_string()).unwrap_or_default(),
            mask_branches => gym.map_or(&[][..], |it| &it.mask_branches),
            grid => gym.and_then(|it| it.grid.as_ref()).map(|it| context! { values => it.values, player => it.player, kinds => Vec::from_iter(it.kinds.iter().map(|it| printer.string(it))) }),
    note => tree.note,
            tree => quoted.unwrap_or_default(),
            measures => measures(leaves, printer, gym),
            methods => leaves.methods.iter().map(|it| method(it, leaves, printer, gym)).collect::<Vec<_>>(),
            fields => fields.collect::<Vec<_>>(),
            functions => functions.iter().map(function).collect::<Vec<_>>(),
            has_status,
            halts => any_uses(functions, |value| matches!(value, ir::Value::OnHalt(_))),
            halt_comment => halting::HOOK_COMMENT,
            compares_text => any_uses(functions, |value| matches!(value, ir::Value::SameText(..))),
            reads_flags => any_uses(functions, |value| matches!(value, ir::Value::Flag(_))),
            most_numbers => printer.most_numbers,
        };
    rendered(
        template,
        context! { ..own, ..all, ..kept_values(leaves, functions) },
    )
}

/// What the templates need for memory and perception.
fn kept_values(leaves: &Leaves, functions: &[Function]) -> Value {
    let names = RefCell::new([BTreeSet::new(), BTreeSet::new()]);
    any_uses(functions, |value| {
        match value {
            ir::Value::State(name) => names.borrow_mut()[0].insert(name.clone()),
            ir::Value::Entry(name, _) | ir::Value::Store(name, ..) | ir::Value::Clear(name) => {
                names.borrow_mut()[1].insert(name.clone())
            }
            _ => false,
        };
        false
    });
    let [states, tables] = names.into_inner();
    let public = functions.iter().filter(|it| it.access == Access::Public);
    context! { states, tables,
    has_world => leaves.vocabulary.world().is_some(),
    sees => Vec::from_iter(public.filter_map(|it| it.name.strip_prefix("see_"))),
    uses_math => any_uses(functions, |it| matches!(it, ir::Value::Unknown | ir::Value::Floor(_) | ir::Value::Root(_))),
    }
}

fn rendered(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    for (name, source) in TEMPLATES {
        environment
            .add_template(name, source)
            .expect("the templates are valid");
    }
    let text = environment
        .get_template(template)
        .and_then(|template| template.render(values));
    text.expect("the templates fit their values")
        .trim_end()
        .to_owned()
        + "\n"
}

/// In Gymnasium, a measure is read from the observation, or else by a method of the host's.
fn measures(leaves: &Leaves, printer: &Printer, gym: Option<&Gym>) -> Vec<Value> {
    let measure = |it: &leaves::Measure| {
        let step = |key| format!("[{}]", python::literal(key, &[], printer));
        let path = gym
            .and_then(|gym| gym.measures.get(&it.name))
            .map(|path| path.iter().map(step).collect::<String>());
        context! {
            name => comment(&it.name),
            key => printer.string(&it.name),
            member => printer.member(&it.member),
            type => printer.type_name(it.kind),
            used => it.is_used,
            open => gym.is_some() && it.is_used && path.is_none(),
            path,
        }
    };
    leaves.measures.values().map(measure).collect()
}

/// In Gymnasium, an action whose `value` is known needs no more from the host.
fn method(
    Method { leaf, function }: &Method,
    leaves: &Leaves,
    printer: &Printer,
    gym: Option<&Gym>,
) -> Value {
    let spans = leaves
        .vocabulary
        .leaf(leaf)
        .map_or(&[][..], |leaf| leaf.spans());
    let arguments = function
        .parameters
        .iter()
        .zip(spans)
        .map(|((_, name), span)| (name.clone(), span.is_whole));
    let arguments: Vec<_> = arguments.collect();
    let value = gym
        .and_then(|gym| gym.actions.get(leaf))
        .filter(|_| function.result == Type::Void || gym.is_some_and(|it| it.mask_start.is_some()));
    let parameters: Vec<_> = function
        .parameters
        .iter()
        .map(|(_, name)| printer.variable(name))
        .collect();
    context! {
        name => printer.method(Access::Host, &function.name),
        leaf => printer.string(leaf),
        signature => printer.signature(function),
        comment => function.comment,
        result => format!("{:?}", function.result),
        value => value.map(|value| python::literal(value, &arguments, printer)).unwrap_or_default(),
        parameters,
    }
}
