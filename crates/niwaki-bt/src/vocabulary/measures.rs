//! Looks up a game's measures, and checks what a tree does with them.

use super::{CompileError, Span, Vocabulary, nearest};
use crate::syntax::{Category, Expr, Node, Operand, Relation, excerpt, key};

impl Vocabulary {
    /// The numbers that the game shows, with their usual ranges. Trees can compare [sums](crate::syntax::Expr)
    /// of them, and give sums to leaves.
    pub fn measures(&self) -> &[(String, Span)] {
        &self.0.measures
    }

    /// The index of the measure with this name.
    pub fn measure_index(&self, name: &str) -> Option<usize> {
        self.0.measures_by_key.get(&key(name)).copied()
    }

    /// The names that the measure with this index can have as its value, if it is a category. The
    /// game gives its value as an index into these.
    pub fn categories(&self, measure: usize) -> &[String] {
        self.0.categories.get(&measure).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn resolve_measure(&self, name: &str) -> Result<usize, CompileError> {
        let names = self.measures().iter().map(|(name, _)| name.as_str());
        self.measure_index(name)
            .ok_or_else(|| CompileError::UnknownMeasure {
                name: excerpt(name),
                suggestion: nearest(name, names).map(str::to_owned),
            })
    }

    /// A measure's declared spelling.
    pub(crate) fn measure_name(&self, name: &str) -> Result<&str, CompileError> {
        Ok(&self.measures()[self.resolve_measure(name)?].0)
    }

    /// Whether every measure in an expression is a whole number.
    pub fn has_whole_measures(&self, expr: &Expr) -> bool {
        let is_whole = |name| {
            self.measure_index(name)
                .is_some_and(|at| self.measures()[at].1.is_whole)
        };
        expr.terms.iter().all(|term| match &term.operand {
            Operand::Measure(name) => is_whole(name),
            Operand::Since(_) | Operand::Known(_) => true,
            other => other.exprs().iter().all(|it| self.has_whole_measures(it)),
        })
    }

    /// The number of the kind with this name.
    pub fn kind_index(&self, name: &str) -> Result<usize, CompileError> {
        let names = self
            .world()
            .into_iter()
            .flat_map(|it| &it.kinds)
            .map(|it| it.name.as_str());
        names
            .clone()
            .position(|it| key(it) == key(name))
            .ok_or_else(|| CompileError::UnknownKind {
                name: excerpt(name),
                suggestion: nearest(name, names).map(str::to_owned),
            })
    }

    /// The number that the game gives for one value of a measure.
    pub(crate) fn category_number(
        &self,
        measure: usize,
        value: &Category,
    ) -> Result<i64, CompileError> {
        let names = self.categories(measure);
        let found = match value {
            Category::Number(number) => Some(*number).filter(|_| names.is_empty()),
            Category::Name(name) => names
                .iter()
                .position(|it| key(it) == key(name))
                .map(|it| it as i64),
        };
        found.ok_or_else(|| CompileError::UnknownCategory {
            measure: self.measures()[measure].0.clone(),
            value: excerpt(&value.to_string()),
            known: names.to_vec(),
        })
    }

    /// The value of a measure for which the game gives `number`.
    pub fn category(&self, measure: usize, number: i64) -> Category {
        let name = usize::try_from(number)
            .ok()
            .and_then(|at| self.categories(measure).get(at));
        name.map_or(Category::Number(number), |name| {
            Category::Name(name.clone())
        })
    }

    /// The condition that `expr` stands in `relation` to 0. One whole measure that is or is not a
    /// number becomes a [`Node::OneOf`].
    pub(crate) fn comparison(&self, expr: Expr, relation: Relation) -> Node {
        let value = -expr.constant;
        if let ([term], Relation::Equal | Relation::NotEqual) = (&expr.terms[..], relation)
            && let Some(measure) = term.measure().filter(|_| term.weight == 1.0)
            && value as i64 as f64 == value
        {
            return Node::OneOf {
                measure: measure.to_owned(),
                values: vec![Category::Number(value as i64)],
                is_negated: relation == Relation::NotEqual,
            };
        }
        Node::Comparison { expr, relation }
    }
}
