//! Questions about things and paths as values, and the functions that answer them.

use std::collections::BTreeSet;

use minijinja::context;
use niwaki_sight::{Goal, Property};

use super::ir::{Access, Function, Operand, Operator, Type, Value, call, returns, variable, when};
use super::leaves::Leaves;
use super::source;
use crate::syntax::{Node, Region, Tree};
use crate::vocabulary::{Binding, Command, Leaf};

/// A side of a box that is open is this far away.
const FAR: f64 = 1e30;

/// What a tree has asked of its world so far.
#[derive(Default)]
pub(super) struct Questions {
    kinds: BTreeSet<usize>,
    /// Each with its kind first.
    fields: BTreeSet<(usize, usize)>,
    pub is_used: bool,
    has_paths: bool,
    avoids: bool,
    pub has_targets: bool,
    /// The actions whose variants check `can` themselves.
    checked: BTreeSet<String>,
}

impl Leaves<'_> {
    pub(super) fn kind_number(&mut self, kind: Option<usize>) -> Value {
        self.questions.is_used = true;
        self.questions.kinds.extend(kind);
        kind.map_or(-1.0, |it| it as f64).into()
    }

    pub(super) fn count(&mut self, region: &Region) -> Value {
        let kind = self.kind_number(self.vocabulary.kind_index(&region.kind).ok());
        let sides = region
            .area()
            .into_iter()
            .flatten()
            .map(|it| it.clamp(-FAR, FAR).into());
        call(
            "count_things",
            Vec::from_iter([kind].into_iter().chain(sides)),
        )
    }

    pub(super) fn property(&mut self, property: Property) -> Value {
        let player = |axis: usize| Value::State(["player_x", "player_y"][axis].to_owned());
        self.questions.is_used = true;
        match property {
            Property::Player(axis) => player(axis),
            Property::Offset(kind, axis) => call(
                ["nearest_x", "nearest_y"][axis],
                [self.kind_number(Some(kind))],
            )
            .op(Operator::Minus, player(axis)),
            Property::Distance(kind) => call("nearest_distance", [self.kind_number(Some(kind))]),
            Property::Steps(kind) => {
                self.questions.has_paths = true;
                call(
                    "count_steps",
                    [self.kind_number(Some(kind)), self.kind_number(None)],
                )
            }
            Property::Field(kind, field) => {
                self.questions.fields.insert((kind, field));
                call(
                    "nearest_field",
                    [self.kind_number(Some(kind)), (field as f64).into()],
                )
            }
        }
    }

    /// The number of the move that a path begins with, or -1.
    pub(super) fn next_move(&mut self, goal: Goal, avoiding: Option<usize>) -> Value {
        self.questions.has_paths = true;
        self.questions.avoids |= avoiding.is_some();
        let (function, kind) = match goal {
            Goal::GoTo(kind) => ("go_toward", Some(kind)),
            Goal::Flee(kind) => ("flee_from", Some(kind)),
            Goal::Explore => ("go_toward", None),
        };
        call(
            function,
            [self.kind_number(kind), self.kind_number(avoiding)],
        )
    }

    /// The action of each of the world's moves.
    pub(super) fn moves(&self) -> Vec<Node> {
        let node = |text| {
            Tree::parse(text, self.vocabulary)
                .map_or_else(|_| Node::named(""), |it| it.root().clone())
        };
        self.vocabulary
            .world()
            .into_iter()
            .flat_map(|it| &it.moves)
            .map(|it| node(&it.action))
            .collect()
    }

    /// The message of a variant, whose `numbers` have these `names`. It has no action if it is impossible.
    pub(super) fn variant_message(
        &mut self,
        name: &str,
        command: &Command,
        mut names: Vec<String>,
        mut numbers: Vec<Value>,
    ) -> Value {
        if let Some((goal, avoiding)) = command.path {
            return call("move_message", [self.next_move(goal, avoiding)]);
        }
        let can = |name: &str| Value::Can(Box::new(Value::Text(name.to_owned())));
        let mut is_possible = can(&command.action).or(can(name));
        for word in &command.words {
            let parts = match word.kind {
                None if self.has_structs => vec![("", (word.index as f64).into())],
                None => vec![("", Value::Text(word.value.clone()))],
                kind => {
                    let kind = self.kind_number(kind);
                    self.questions.has_targets = true;
                    is_possible = is_possible.and(call("find_nearest", [kind.clone()]));
                    let parts: &[_] = match self.has_structs {
                        true => &[
                            (".x", "nearest_x"),
                            (".y", "nearest_y"),
                            (".id", "nearest_id"),
                        ],
                        false => &[("", "nearest_object")],
                    };
                    parts
                        .iter()
                        .map(|&(ending, function)| (ending, call(function, [kind.clone()])))
                        .collect()
                }
            };
            for (ending, value) in parts {
                names.push(word.parameter.clone() + ending);
                numbers.push(value);
            }
        }
        self.questions.checked.insert(command.action.clone());
        call(
            "only_if",
            [
                is_possible,
                Value::Message(command.action.clone(), names, numbers),
            ],
        )
    }

    /// The functions that turn moves into messages, and that tell whether a message can be sent.
    pub(super) fn message_helpers(&mut self) -> [Function; 3] {
        let private = |name, parameters: &[_], result, comment| {
            Function::new(Access::Private, name, parameters, result, comment)
        };
        let nothing = || returns(Value::Message(String::new(), Vec::new(), Vec::new()));
        let (is_walking, mut cases) = (
            self.questions.has_paths && self.vocabulary.binding().is_program(),
            Vec::new(),
        );
        for (number, node) in self.moves().iter().enumerate().filter(|_| is_walking) {
            cases.push(when(
                variable("way").equals(number as f64),
                [returns(self.message(node))],
            ));
        }
        cases.push(nothing());
        let action = || Value::ActionOf(Box::new(variable("message")));
        let idle = self.vocabulary.idle().map(Leaf::name);
        let free = idle
            .into_iter()
            .chain(self.questions.checked.iter().map(String::as_str));
        let mut tests = Vec::from_iter(free.map(|it| action().equals_text(it)));
        tests.push(Value::Can(Box::new(action())));
        let is_possible = match self.questions.has_paths || !self.questions.checked.is_empty() {
            true => action().equals_text("").negated().and(Value::Any(tests)),
            false => Value::Any(tests),
        };
        let message = (Type::Message, "message");
        [
            private(
                "move_message",
                &[(Type::Number, "way")],
                Type::Message,
                "The message of a move, by its number.",
            )
            .with_body(cases),
            private(
                "only_if",
                &[(Type::Bool, "possible"), message],
                Type::Message,
                "The message, or else one without an action.",
            )
            .with_body([
                when(variable("possible"), [returns(variable("message"))]),
                nothing(),
            ]),
            private(
                "is_possible",
                &[message],
                Type::Bool,
                "An action that is not possible fails without a message.",
            )
            .with_body([returns(is_possible)]),
        ]
    }

    /// The functions of `perception.j2`, for just the kinds and fields that were asked about. Those for a turn's
    /// start and an episode's are left out if they have nothing to do.
    pub(super) fn perception(&self) -> Vec<Function> {
        let Some(world) = self.vocabulary.world() else {
            return Vec::new();
        };
        let Questions {
            is_used,
            has_paths,
            avoids,
            ..
        } = self.questions;
        let mut texts = Vec::new();
        let mut text = |it: &str| {
            texts.push(it.to_owned());
            format!("@{}", texts.len() - 1)
        };
        let is_solid = |kind: &usize| has_paths && world.kinds[*kind].is_solid;
        let kinds = Vec::from_iter(
            (0..world.kinds.len()).filter(|it| self.questions.kinds.contains(it) || is_solid(it)),
        );
        let remembered = Vec::from_iter(kinds.iter().filter(|&&it| world.kinds[it].is_remembered));
        let characters = world.characters.iter().filter_map(|(character, kind)| {
            Some((
                text(&character.to_string()),
                kind.filter(|it| kinds.contains(it))?,
            ))
        });
        let mut characters = Vec::from_iter(characters);
        // A simulation's map has no characters, so its cells go by the names of their kinds.
        if world.has_map && *self.vocabulary.binding() == Binding::Code {
            characters.extend(kinds.iter().map(|&it| (text(&world.kinds[it].name), it)));
        }
        let field = |&(kind, slot): &(usize, usize)| {
            let name = &world.kinds[kind].fields[slot];
            let measure = format!("{}.{name}", world.kinds[kind].name);
            let categories = self
                .vocabulary
                .measure_index(&measure)
                .map_or(&[][..], |at| self.vocabulary.categories(at));
            let categories = Vec::from_iter(categories.iter().map(|it| text(it)));
            context! { kind, slot, categories, name => text(name), is_flag => self.vocabulary.contains(&measure) }
        };
        let fields = Vec::from_iter(self.questions.fields.iter().map(field));
        let (has_things, has_map) = (
            has_paths || !kinds.is_empty(),
            world.has_map && (has_paths || !characters.is_empty() || !remembered.is_empty()),
        );
        let values = context! {
            is_used, has_paths, avoids, has_things, has_map, remembered, characters, fields,
            hidden => (!world.characters.contains_key(&' ')).then(|| text(" ")),
            kinds => Vec::from_iter(kinds.iter().map(|&it| (it, text(&world.kinds[it].name)))),
            solid => Vec::from_iter(kinds.iter().filter(|it| is_solid(it))),
            slots => BTreeSet::from_iter(self.questions.fields.iter().map(|it| it.1)),
            keeps_objects => self.questions.has_targets && !self.has_structs,
            moves => Vec::from_iter(world.moves.iter().map(|it| it.by)),
            axis => world.fixed_axis(),
        };
        let mut all = source::functions(&super::rendered("perception", values), &texts);
        all.retain(|it| has_things || !["finish_seeing", "forget_world"].contains(&&*it.name));
        // A host that calls them itself calls the same ones, whichever tree it plays.
        let is_called_by_host = self.has_structs
            || *self.vocabulary.binding() == Binding::Code
            || is_used && !self.vocabulary.binding().is_program();
        all.retain(|it| is_called_by_host || !it.body.is_empty());
        all
    }
}
