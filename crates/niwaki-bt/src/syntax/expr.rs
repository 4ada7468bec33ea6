//! Arithmetic on a game's measures.

/// A linear expression: weighted measures and a constant, such as `0.8 Angle - Spin + 0.1`.
///
/// The terms are added from the left, and the constant last. A plain number has no terms.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Expr {
    /// The weighted measures.
    pub terms: Vec<Term>,
    /// What is added last.
    pub constant: f64,
}

impl Expr {
    /// The sum of `terms` and `constant`.
    pub fn new(terms: Vec<Term>, constant: f64) -> Self {
        Self { terms, constant }
    }

    /// Whether it is a plain number.
    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    /// Its weights in order, and then its constant.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let weights = self.terms.iter().map(|term| term.weight);
        weights.chain([self.constant])
    }

    /// Its [numbers](Self::numbers), to change them.
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        let weights = self.terms.iter_mut().map(|term| &mut term.weight);
        weights.chain([&mut self.constant])
    }
}

impl From<f64> for Expr {
    fn from(constant: f64) -> Self {
        Self::new(Vec::new(), constant)
    }
}

/// A measure times a weight.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// What the measure is multiplied by.
    pub weight: f64,
    /// The measure's name.
    pub measure: String,
}

impl Term {
    /// `weight` times the measure with this name.
    pub fn new(weight: f64, measure: impl Into<String>) -> Self {
        let measure = measure.into();
        Self { weight, measure }
    }
}

/// How a comparison relates its expression to 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Relation {
    /// `>`
    Greater,
    /// `<`
    Less,
}

impl Relation {
    /// Its sign in the notation.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Greater => ">",
            Self::Less => "<",
        }
    }

    /// The relation that holds once both sides are negated, or change places.
    #[must_use]
    pub fn flipped(self) -> Self {
        match self {
            Self::Greater => Self::Less,
            Self::Less => Self::Greater,
        }
    }
}
