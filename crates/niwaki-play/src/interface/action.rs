//! What a game of measures lets a tree do.

use niwaki_bt::Span;

/// Something that a tree can do in a game.
#[derive(Clone, Debug)]
pub struct Action {
    pub(crate) name: String,
    pub(crate) meaning: String,
    pub(crate) alias: Option<String>,
    pub(crate) can_fail: bool,
    pub(crate) is_one_step: bool,
    pub(crate) is_in_grammar: bool,
    /// Those of its parameters that take numbers.
    pub(crate) parameters: Vec<(String, Span)>,
    pub(crate) choices: Vec<Choice>,
}

/// A parameter that takes a category or a thing.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub parameter: String,
    /// Its place among all of the action's parameters.
    pub position: usize,
    /// The names of the category's values, or of the kinds.
    pub values: Vec<String>,
    pub is_thing: bool,
}

impl Action {
    /// An action that always takes at least one step.
    pub fn new(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            alias: None,
            can_fail: false,
            is_one_step: false,
            is_in_grammar: true,
            parameters: Vec::new(),
            choices: Vec::new(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it takes any number.
    pub fn has_numbers(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// It takes one more number, up to 64, which a tree can work out from the measures. The game
    /// gets the one of `span` that is nearest.
    #[must_use]
    pub fn with(mut self, parameter: impl Into<String>, span: Span) -> Self {
        self.parameters.push((parameter.into(), span));
        self
    }

    /// It takes one of `names`, as in `Move(North)`. The game gets the index of that among its numbers.
    #[must_use]
    pub fn with_category(self, parameter: impl Into<String>, names: &[impl AsRef<str>]) -> Self {
        self.with_choice(parameter.into(), names, false)
    }

    /// It takes the nearest thing of one of `kinds`, as in `Attack(Grunt)`, and fails if none is known. The game gets
    /// the thing's id among its numbers.
    #[must_use]
    pub fn with_thing(self, parameter: impl Into<String>, kinds: &[impl AsRef<str>]) -> Self {
        self.with_choice(parameter.into(), kinds, true)
    }

    fn with_choice(
        mut self,
        parameter: String,
        values: &[impl AsRef<str>],
        is_thing: bool,
    ) -> Self {
        let (position, values) = (
            self.parameters.len() + self.choices.len(),
            values.iter().map(|it| it.as_ref().to_owned()).collect(),
        );
        self.choices.push(Choice {
            parameter,
            position,
            values,
            is_thing,
        });
        self
    }

    /// It may also end without taking a step.
    #[must_use]
    pub fn fallible(self) -> Self {
        let can_fail = true;
        Self { can_fail, ..self }
    }

    /// It always takes exactly one step. A tree of such actions is exported as `if` statements.
    #[must_use]
    pub fn one_step(self) -> Self {
        let is_one_step = true;
        Self {
            is_one_step,
            ..self
        }
    }

    /// Trees may also call it `alias`, such as a name that it had before.
    #[must_use]
    pub fn also_named(self, alias: impl Into<String>) -> Self {
        let alias = Some(alias.into());
        Self { alias, ..self }
    }

    /// Trees can name it, but the default grammar leaves it out.
    #[must_use]
    pub fn outside_grammar(self) -> Self {
        Self {
            is_in_grammar: false,
            ..self
        }
    }
}
