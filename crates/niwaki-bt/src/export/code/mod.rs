//! Writes a tree as code that needs no Niwaki.
//!
//! One generator writes the tree's functions in a neutral form, which a [`Syntax`] spells. Each
//! language's template puts its declarations around them.

mod generator;
mod leaves;
mod names;
mod plain;
mod python;
mod resumable;
mod runtime;
mod syntax;

use crate::syntax::Node;
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use minijinja::{Environment, Value, context};

use crate::{Binding, Gym, Tree, Vocabulary};
use generator::Generator;
use leaves::{Leaves, Method};
use names::comment;
use runtime::{FIELDS, add_helpers, mentions, spin_limit};
pub(super) use syntax::Language;
use syntax::{Access, Function, Syntax, Type};

/// A longer tree is not repeated in the file's first comment.
const MAX_QUOTED_LINES: usize = 40;

/// Names that a class cannot have in one of the templates.
const TAKEN: &str = "Action Behaviour Callable Check Decorator Enum Error Fallbacks False Inverter Iterator Loop \
    Mapping Math Measures Message None Number Object Reset Restart Root Selector Spinning Status Step System Tick True UntilFails Any";

const TEMPLATES: [(&str, &str); 7] = [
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
) -> String {
    let syntax = &syntax(language, id);
    let mut generator = Generator::new(Leaves::new(syntax, vocabulary));
    let places = generator.generate(tree);
    let own = context! { places, messages => generator.sends_messages() };
    render(&format!("{language:?}"), tree, &generator, own)
}

pub(super) fn write_py_trees(tree: &Tree, vocabulary: &Vocabulary, id: Option<&str>) -> String {
    let syntax = &syntax(Language::Python, id);
    let mut generator = Generator::new(Leaves::new(syntax, vocabulary));
    let root = generator.builder(tree.opened(vocabulary).root_node(), "build", "");
    let idle = vocabulary
        .idle()
        .filter(|_| tree.may_idle(vocabulary))
        .map(|idle| {
            let idle = Node::named(idle.name());
            syntax.spell(&generator.leaves.action(&idle, "%false"))
        });
    let builders = std::mem::take(&mut generator.functions);
    let code: String = builders.iter().map(|it| it.body[0].as_str()).collect();
    // The builders are finished code, so a stand-in calls the helpers that they use.
    let calls = ["clamp", "clamp_whole"]
        .into_iter()
        .filter(|name| code.contains(&format!("self._{name}(")));
    let calls: String = calls.map(|name| format!("@{name}();")).collect();
    generator
        .functions
        .push(Function::new(Access::Private, "", &[], Type::Void, "").doing(&calls));
    add_helpers(&mut generator.functions, syntax, false, 0);
    generator.functions.remove(0);
    let builder =
        |it: &Function| context! { name => it.name, comment => it.comment, code => it.body[0] };
    let builders: Vec<_> = builders.iter().map(builder).collect();
    render(
        "PyTrees",
        tree,
        &generator,
        context! { root, idle, builders, code, limit => spin_limit(tree, vocabulary) },
    )
}

fn syntax(language: Language, id: Option<&str>) -> Syntax {
    let mut class = id.unwrap_or("Policy").to_upper_camel_case();
    if TAKEN.split(' ').any(|taken| taken == class) {
        class += "Policy";
    }
    Syntax { language, class }
}

fn render(template: &str, tree: &Tree, generator: &Generator, own: Value) -> String {
    let (leaves, functions) = (&generator.leaves, &generator.functions);
    let (syntax, vocabulary) = (leaves.syntax, leaves.vocabulary);
    let gym = match vocabulary.binding() {
        Binding::Gym(gym) if syntax.language == Language::Python => Some(gym),
        _ => None,
    };
    let fields = FIELDS
        .iter()
        .filter(|(name, ..)| mentions(functions, &format!("${name}")));
    let fields = fields.map(|&(name, kind, comment)| context! { name, comment, kind => format!("{kind:?}"), type => syntax.type_name(kind) });
    let function =
        |it: &Function| context! { signature => syntax.signature(it), code => syntax.function(it) };
    let most_numbers = leaves.most_numbers();
    let fallbacks = leaves.program_actions().into_iter().filter(|_| generator.sends_messages()).map(|action| {
        let numbers = Leaves::at_rest(action);
        context! { code => syntax.message(action.name(), &numbers, most_numbers), name => syntax.string(action.name()), numbers }
    });
    let text = tree.opened(vocabulary).text_without_definitions();
    let quoted = Some(text.lines().map(comment).collect::<Vec<_>>())
        .filter(|lines| lines.len() <= MAX_QUOTED_LINES);
    let has_status = mentions(functions, "%running")
        || leaves
            .methods
            .iter()
            .any(|it| it.function.result == Type::Status);
    let all = context! {
        class => syntax.class,
        prefix => syntax.class.to_snake_case(),
        upper => syntax.class.to_shouty_snake_case(),
        gym => gym.is_some(),
        note => tree.note,
        tree => quoted.unwrap_or_default(),
        measures => measures(leaves, gym),
        methods => leaves.methods.iter().map(|it| method(it, leaves, gym)).collect::<Vec<_>>(),
        fields => fields.collect::<Vec<_>>(),
        functions => functions.iter().map(function).collect::<Vec<_>>(),
        fallbacks => fallbacks.collect::<Vec<_>>(),
        has_status => has_status || mentions(functions, "%success"),
        most_numbers,
        ..own
    };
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
        .and_then(|template| template.render(all));
    text.expect("the templates fit their values")
        .trim_end()
        .to_owned()
        + "\n"
}

/// In Gymnasium, a measure is read from the observation, or else by a method of the host's.
fn measures(leaves: &Leaves, gym: Option<&Gym>) -> Vec<Value> {
    let syntax = leaves.syntax;
    let measure = |it: &leaves::Measure| {
        let step = |key| format!("[{}]", python::literal(key, &[], syntax));
        let path = gym
            .and_then(|gym| gym.measures.get(&it.name))
            .map(|path| path.iter().map(step).collect::<String>());
        context! {
            name => comment(&it.name),
            key => syntax.string(&it.name),
            member => syntax.member(&it.member),
            flag => it.is_flag,
            used => it.is_used,
            open => gym.is_some() && it.is_used && path.is_none(),
            path,
        }
    };
    leaves.measures.values().map(measure).collect()
}

/// In Gymnasium, an action whose `value` is known needs no more from the host.
fn method(Method { leaf, function }: &Method, leaves: &Leaves, gym: Option<&Gym>) -> Value {
    let syntax = leaves.syntax;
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
        .filter(|_| function.result == Type::Void);
    let parameters: Vec<_> = function
        .parameters
        .iter()
        .map(|(_, name)| syntax.variable(name))
        .collect();
    context! {
        name => syntax.method(Access::Host, &function.name),
        signature => syntax.signature(function),
        comment => function.comment,
        result => format!("{:?}", function.result),
        value => value.map(|value| python::literal(value, &arguments, syntax)).unwrap_or_default(),
        parameters,
    }
}
