//! Random trees of linear conditions and actions, and terms that leave a tree's play as it is.

use niwaki_bt::syntax::{Category, Expr, Node, Operand, Relation, Term};
use niwaki_bt::{Leaf, Span, Tree, Vocabulary};
use niwaki_ge::Random;

use super::actions::{Actions, useful_actions};
use crate::chance::{normal, pick};
use crate::edit::{
    Scale, as_comparison, change_of, count_numbers, is_on_map, leaves, measures_to_ask, replaced,
};
use crate::settings::Settings;

/// The most different actions in a random tree.
const MAX_ACTIONS: usize = 6;

/// The most numbers of a tree that is tuned beside others.
const MAX_NUMBERS: usize = 30;
/// How often a further term is drawn.
const TRIES: usize = 200;

/// Makes trees for a game of measures.
#[derive(Clone)]
pub(crate) struct LinearTrees<'a> {
    vocabulary: &'a Vocabulary,
    measures: Vec<&'a str>,
    /// Whether a term may be the `change` of a measure.
    has_memory: bool,
    actions: Vec<&'a Leaf>,

    max_numbers: usize,
}

impl<'a> LinearTrees<'a> {
    /// `None` unless the game has measures.
    pub fn new(vocabulary: &'a Vocabulary, settings: &Settings) -> Option<Self> {
        let names = measures_to_ask(vocabulary)
            .into_iter()
            .map(|at| (at, vocabulary.measures()[at].0.as_str()));
        let usable = names.filter(|&(at, name)| {
            vocabulary.measure_index(name) == Some(at)
                && vocabulary.categories(at).is_empty()
                && !is_on_map(&Operand::Measure(name.to_owned()), vocabulary)
        });
        let measures: Vec<_> = usable.map(|(_, name)| name).collect();
        let actions = useful_actions(vocabulary);
        let is_flag = |name: &&str| {
            vocabulary
                .leaf(name)
                .is_some_and(|it| it.spans().is_empty())
        };
        let has_numbers = !measures.iter().all(is_flag)
            || measures.len() < vocabulary.measures().len()
            || actions.iter().any(|it| !it.spans().is_empty());
        let is_possible = has_numbers && !measures.is_empty() && !actions.is_empty();
        is_possible.then_some(Self {
            vocabulary,
            measures,
            actions,

            has_memory: settings.memory,
            max_numbers: settings.max_numbers.min(MAX_NUMBERS),
        })
    }

    /// Blocks of one comparison and one action, and a last action. The actions take turns. A `dense`
    /// tree has as many terms as the limit on numbers allows.
    pub fn tree(&self, is_dense: bool, max_blocks: usize, random: &mut Random) -> Tree {
        let mut actions = self.actions.clone();
        random.shuffle(&mut actions);
        let full = 1 + self.max_numbers / self.measures.len();
        let count = match actions.len().min(MAX_ACTIONS) {
            1 => 1 + random.below(3),
            all if is_dense => (all + random.below(2)).min(full.max(all)),
            all => 2 + random.below(all),
        };
        let actions: Vec<_> = actions
            .into_iter()
            .cycle()
            .take(count.min(max_blocks))
            .collect();
        let sums = actions
            .iter()
            .map(|action| 1 + action.spans().len())
            .sum::<usize>()
            - 1;
        let most = ((self.max_numbers + actions.len() - 1) / sums.max(1)).saturating_sub(1);
        let terms = |random: &mut Random| {
            if is_dense {
                most
            } else {
                most.min(1 + random.below(3))
            }
        };
        let mut blocks = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let action = self.action(action, terms(random), random);
            blocks.push(match index + 1 == actions.len() {
                true => action,
                false => Node::Sequence(vec![self.comparison(terms(random), random), action]),
            });
        }
        Tree::from(Node::Selector(blocks)).folded()
    }

    /// An expression that is 0 at its measures' centres, and varies by about `spread`.
    fn expr(&self, terms: usize, spread: f64, random: &mut Random) -> Expr {
        let (mut measures, mut expr) = (self.measures.clone(), Expr::from(0.0));
        random.shuffle(&mut measures);
        measures.truncate(terms);
        for &measure in &measures {
            let scale = Scale::of(measure, self.vocabulary);
            let weight = normal(random) * spread / scale.unit / (measures.len() as f64).sqrt();
            expr.terms.push(Term::new(weight, measure));
            expr.constant -= weight * scale.centre;
        }
        expr
    }

    fn comparison(&self, terms: usize, random: &mut Random) -> Node {
        let (measure, vocabulary) = (
            random.below(self.vocabulary.measures().len()),
            self.vocabulary,
        );
        if let values @ [_, ..] = vocabulary.categories(measure) {
            return Node::OneOf {
                measure: vocabulary.measures()[measure].0.clone(),
                values: vec![Category::Name(pick(values, random).clone())],
                is_negated: random.chance(0.3),
            };
        }
        let mut expr = self.expr(terms.max(1), 1.0, random);
        let offset = *pick(&[0.0, 0.3, 1.0], random) * Scale::spread(&expr, self.vocabulary);
        expr.constant += offset * normal(random);
        let relation = Relation::Greater;
        Node::Comparison { expr, relation }
    }

    fn action(&self, action: &Leaf, terms: usize, random: &mut Random) -> Node {
        let argument = |span: &Span| {
            let half = (span.high - span.low) / 2.0;
            let mut expr = self.expr(terms, half * *pick(&[0.3, 1.0, 3.0], random), random);
            expr.constant += span.middle() + half * *pick(&[0.0, 0.5], random) * normal(random);
            if expr.terms.is_empty() {
                expr.constant = span.nearest(expr.constant);
            }
            expr
        };
        action.node(action.spans().iter().map(argument).collect())
    }

    /// `tree` with further terms of weight 0, so that it plays alike and has more numbers to tune.
    pub fn with_zero_terms(&self, tree: &Tree, random: &mut Random) -> Tree {
        // An action with a few whole numbers is chosen by conditions, and sums in it would only blur that choice.
        let (mut tree, listed) = (tree.clone(), Actions::direct(self.vocabulary).nodes);
        for _ in 0..TRIES {
            let mut leaves = leaves(&tree);
            leaves.retain(|(leaf, _)| match leaf {
                Node::Comparison { relation, .. } => {
                    relation.is_strict() && leaf.as_test().is_none()
                }
                leaf => !leaf.exprs().is_empty() && !listed.contains(leaf),
            });
            if leaves.is_empty() || count_numbers(&tree) >= self.max_numbers {
                break;
            }
            let (leaf, path) = pick(&leaves, random);
            let mut leaf = as_comparison(leaf, self.vocabulary).unwrap_or_else(|| (*leaf).clone());
            let argument = random.below(leaf.exprs().len());
            let (expr, measure) = (
                &mut leaf.exprs_mut()[argument],
                *pick(&self.measures, random),
            );
            // The change of a measure that the sum has is often the speed that the game does not show.
            let has = |operand: &Operand| expr.terms.iter().any(|it| it.operand == *operand);
            let mut operand = Operand::Measure(measure.to_owned());
            if has(&operand) && self.has_memory && random.chance(1.0 / TRIES as f64) {
                operand = change_of(measure);
            }
            if !has(&operand) {
                expr.terms.push(Term::of(0.0, operand));
                tree = replaced(&tree, path, leaf);
            }
        }
        tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Measure};

    #[test]
    fn a_key_that_is_held_gets_no_terms_and_its_condition_does() {
        let measures = ["X", "Y"].map(|it| Measure::number(it, "it", -1.0..=1.0));
        let press = Action::new("Press", "it").with("key", Span::whole(0, 1));
        let game = Interface::new(measures.into(), vec![press], None, None).unwrap();
        let (vocabulary, text) = (
            game.vocabulary(),
            "selector { sequence { (X > 0) Press(1) } Press(0) }",
        );
        let linear = LinearTrees::new(vocabulary, &Settings::default()).unwrap();
        let longer = linear.with_zero_terms(
            &Tree::parse(text, vocabulary).unwrap(),
            &mut Random::new(1, 0),
        );
        for (leaf, _) in leaves(&longer) {
            assert_eq!(
                leaf.exprs()[0].measures().contains(&"Y"),
                leaf.is_comparison(),
                "{longer}"
            );
        }
    }
}
