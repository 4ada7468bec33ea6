//! The intermediate representation: functions, statements and values that every target language has.
//!
//! The generator builds these from a tree, and `printer` writes them in one language.

/// The type of a parameter, a result or a field.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Type {
    Void,
    Bool,
    Int,
    /// A whole number of 64 bits.
    Long,
    /// The same, as a parameter that is 0 by default where the language allows.
    Seed,
    Number,
    Text,
    Status,
    Measures,
    Message,
    /// A thing as the game has sent it, in the languages that need no type for that.
    Object,
    /// Whole numbers, indexed by a node's place.
    Memory,
}

/// Who calls a method, and who writes it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Generated, and called by the host.
    Public,
    /// Generated, and called by generated code.
    Private,
    /// Written by the host.
    Host,
}

/// What ticking a node returns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Status {
    Success,
    Failure,
    Running,
    Acted,
}

/// A field of the generated class. Only those in use are declared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Field {
    At,
    Running,
    Memory,
    Rounds,
    Failed,
    Started,
    Resumed,
    Message,
    Held,
    Now,
    Random,
    IsLasting,
    Lasting,
    HasHalted,
    HasSent,
}

impl Field {
    /// Each field with its type and its comment.
    #[rustfmt::skip]
    pub const DECLARATIONS: &[(Self, Type, &str)] = &[
        (Self::At, Type::Int, "the place of the action under way, in the order of the tree; 0 for none"),
        (Self::Running, Type::Bool, "whether that action has more to do"),
        (Self::Memory, Type::Memory, "by place: a loop's rounds, or the action that a reactive node has suspended"),
        (Self::Rounds, Type::Int, "how often loops have gone round in this tick"),
        (Self::Failed, Type::Bool, "whether the last message failed, and the tree has yet to hear of it"),
        (Self::Started, Type::Bool, "whether the root was started in this tick"),
        (Self::Resumed, Type::Bool, "whether the message repeats one that is running"),
        (Self::Message, Type::Message, "the last message"),
        (Self::Held, Type::Message, "the message that ended the last tick"),
        (Self::Now, Type::Long, "how many ticks have begun in this episode"),
        (Self::Random, Type::Long, "the state of the random generator; 0 before it is seeded"),
        (Self::IsLasting, Type::Bool, "whether an action has more to do, and is yet to be resumed or halted"),
        (Self::Lasting, Type::Text, "the name of that action"),
        (Self::HasHalted, Type::Bool, "whether the last message has interrupted it"),
        (Self::HasSent, Type::Bool, "whether a message has been chosen in this episode"),
    ];

    pub fn name(self) -> String {
        heck::ToSnakeCase::to_snake_case(&*format!("{self:?}"))
    }
}

/// A binary operator.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    AtLeast,
    Greater,
    Plus,
    Minus,
    Times,
    Modulo,
}

/// An expression.
#[derive(Debug, Clone, PartialEq, derive_more::From)]
pub(super) enum Value {
    #[from]
    Bool(bool),
    #[from]
    Int(usize),
    #[from]
    Number(f64),
    Text(String),
    #[from]
    Status(Status),
    /// A parameter or a local variable, in snake case.
    Variable(String),
    #[from]
    Field(Field),
    /// A measure's name, and its identifier in the languages that have a struct of them.
    Measure(String, String),
    /// A measure that is true or false, which a game may also send as 1 or 0.
    Flag(Box<Value>),
    /// The same, as 1 or 0.
    FlagAsNumber(Box<Value>),
    Index(Box<Value>, Box<Value>),
    Call(Access, String, Vec<Value>),
    /// A message of the protocol: an action's name, and the names and values of its numbers.
    Message(String, Vec<String>, Vec<Value>),
    /// The name of a message's action.
    ActionOf(Box<Value>),
    /// Whether two texts are equal.
    SameText(Box<Value>, Box<Value>),
    /// Tells the host that the action with this name is halted.
    OnHalt(Box<Value>),
    /// A number without its fraction.
    Truncated(Box<Value>),
    /// A whole number as an integer, in the languages whose values have their own type.
    Integer(Box<Value>),
    /// NaN.
    Unknown,
    /// A number that the policy keeps.
    State(String),
    /// An entry of a table that the policy keeps, by its key.
    Entry(String, Box<Value>),
    /// Sets such an entry.
    Store(String, Box<Value>, Box<Value>),
    /// Sets all of a table's entries to 0.
    Clear(String),
    Floor(Box<Value>),
    /// A square root.
    Root(Box<Value>),
    /// A thing that has just this x and y.
    Place(Vec<Value>),
    /// Whether a category is known.
    HasText(Box<Value>),
    /// Whether the game's `can` allows the action with this name.
    Can(Box<Value>),
    Negative(Box<Value>),
    Not(Box<Value>),
    /// Operators of one rank are grouped from the left.
    Binary(Box<Value>, Operator, Box<Value>),
    All(Vec<Value>),
    Any(Vec<Value>),
}

/// Builds expressions and assignments from anything that is a [`Value`].
pub(super) trait Operand: Into<Value> {
    fn op(self, operator: Operator, other: impl Operand) -> Value {
        Value::Binary(Box::new(self.into()), operator, Box::new(other.into()))
    }

    fn equals(self, other: impl Operand) -> Value {
        self.op(Operator::Equal, other)
    }

    fn differs_from(self, other: impl Operand) -> Value {
        self.op(Operator::NotEqual, other)
    }

    fn equals_text(self, text: &str) -> Value {
        Value::SameText(
            Box::new(self.into()),
            Box::new(Value::Text(text.to_owned())),
        )
    }

    fn and(self, other: impl Operand) -> Value {
        let operands = [self.into(), other.into()].map(|value| match value {
            Value::All(operands) => operands,
            value => vec![value],
        });
        Value::All(operands.concat())
    }

    fn or(self, other: impl Operand) -> Value {
        Value::Any(vec![self.into(), other.into()])
    }

    fn negated(self) -> Value {
        match self.into() {
            Value::Not(value) => *value,
            value => Value::Not(Box::new(value)),
        }
    }

    fn at(self, index: impl Operand) -> Value {
        Value::Index(Box::new(self.into()), Box::new(index.into()))
    }

    fn set(self, value: impl Operand) -> Statement {
        Statement::Assign(self.into(), value.into())
    }

    fn increment(self) -> Statement {
        Statement::Increment(self.into())
    }
}

impl<T: Into<Value>> Operand for T {}

pub(super) fn variable(name: &str) -> Value {
    Value::Variable(name.to_owned())
}

/// Calls a generated function.
pub(super) fn call(name: &str, arguments: impl Into<Vec<Value>>) -> Value {
    Value::Call(Access::Private, name.to_owned(), arguments.into())
}

impl Value {
    /// Whether this value, or any within it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Self::Flag(value)
                | Self::FlagAsNumber(value)
                | Self::ActionOf(value)
                | Self::OnHalt(value)
                | Self::Truncated(value)
                | Self::Integer(value)
                | Self::Entry(_, value)
                | Self::Floor(value)
                | Self::Root(value)
                | Self::HasText(value)
                | Self::Can(value)
                | Self::Negative(value)
                | Self::Not(value) => value.any(test),
                Self::Index(left, right)
                | Self::Store(_, left, right)
                | Self::SameText(left, right)
                | Self::Binary(left, _, right) => left.any(test) || right.any(test),
                Self::Call(.., values)
                | Self::Message(.., values)
                | Self::Place(values)
                | Self::All(values)
                | Self::Any(values) => values.iter().any(|value| value.any(test)),
                Self::Bool(_)
                | Self::Int(_)
                | Self::Number(_)
                | Self::Text(_)
                | Self::Status(_)
                | Self::Variable(_)
                | Self::Field(_)
                | Self::Unknown
                | Self::State(_)
                | Self::Clear(_)
                | Self::Measure(..) => false,
            }
    }

    /// Whether it reads the parameter `name`. The measures are the parameter `m`.
    pub fn reads(&self, name: &str) -> bool {
        match self {
            Self::Measure(..) => name == "m",
            Self::Variable(own) => own == name,
            _ => false,
        }
    }

    pub fn calls(&self, function: &str) -> bool {
        matches!(self, Self::Call(Access::Private, name, _) if name == function)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Statement {
    Comment(String),
    Assign(Value, Value),
    /// Declares a local variable.
    Let(Type, String, Value),
    Increment(Value),
    /// Evaluates a call for its effect.
    Run(Value),
    Return(Option<Value>),
    If(Value, Vec<Statement>),
    While(Value, Vec<Statement>),
}

pub(super) fn when(condition: impl Operand, body: impl Into<Vec<Statement>>) -> Statement {
    Statement::If(condition.into(), body.into())
}

pub(super) fn returns(value: impl Operand) -> Statement {
    Statement::Return(Some(value.into()))
}

/// Whether any value in `statements` passes `test`.
pub(super) fn uses(statements: &[Statement], test: &impl Fn(&Value) -> bool) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Comment(_) | Statement::Return(None) => false,
        Statement::Assign(target, value) => target.any(test) || value.any(test),
        Statement::Let(.., value)
        | Statement::Increment(value)
        | Statement::Run(value)
        | Statement::Return(Some(value)) => value.any(test),
        Statement::If(condition, body) | Statement::While(condition, body) => {
            condition.any(test) || uses(body, test)
        }
    })
}

#[derive(Debug, Clone)]
pub(super) struct Function {
    pub name: String,
    pub access: Access,
    pub comment: String,
    pub parameters: Vec<(Type, String)>,
    pub result: Type,
    pub body: Vec<Statement>,
}

impl Function {
    pub fn new(
        access: Access,
        name: &str,
        parameters: &[(Type, &str)],
        result: Type,
        comment: &str,
    ) -> Self {
        Self {
            name: name.to_owned(),
            access,
            comment: comment.to_owned(),
            parameters: parameters
                .iter()
                .map(|&(kind, name)| (kind, name.to_owned()))
                .collect(),
            result,
            body: Vec::new(),
        }
    }

    pub fn with_body(mut self, body: impl Into<Vec<Statement>>) -> Self {
        self.body = body.into();
        self
    }
}

/// Whether any value in any of `functions` passes `test`.
pub(super) fn any_uses(functions: &[Function], test: impl Fn(&Value) -> bool) -> bool {
    functions.iter().any(|function| uses(&function.body, &test))
}
