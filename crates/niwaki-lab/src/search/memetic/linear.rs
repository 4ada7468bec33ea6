//! Random trees of linear conditions and actions, and growth that leaves a tree's play as it is.

use niwaki_bt::{Binding, Formula, Leaf, LeafKind, Node, Span, Sum, Tree, Vocabulary};
use niwaki_ge::Random;

use super::strategy::normal;
use super::variation::pick;
use crate::tools::edit::{Scale, leaves, replaced};

/// The most different actions in a random tree.
const MAX_ACTIONS: usize = 6;

/// Makes leaves for a game of measures.
#[derive(Clone)]
pub(super) struct Linear<'a> {
    vocabulary: &'a Vocabulary,
    measures: Vec<&'a str>,
    actions: Vec<&'a Leaf>,
    /// How many blocks a tree has beyond one for each action.
    repeats: usize,
    max_numbers: usize,
}

impl<'a> Linear<'a> {
    /// `None` unless the game has measures.
    pub fn new(vocabulary: &'a Vocabulary, max_numbers: usize) -> Option<Self> {
        let names = vocabulary
            .measures()
            .iter()
            .map(|(name, _)| name.as_str())
            .enumerate();
        let usable = names.filter(|&(at, name)| vocabulary.measure_index(name) == Some(at));
        let measures: Vec<_> = usable.map(|(_, name)| name).collect();
        let actions = vocabulary
            .leaves()
            .iter()
            .filter(|leaf| leaf.kind() == LeafKind::Action);
        let mut actions: Vec<_> = actions
            .filter(|it| it.spans().len() == it.parameters().len())
            .collect();
        // An action with numbers can do nothing too. A program's first action is more than idle.
        let is_spare =
            |idle: &Leaf| vocabulary.binding() != &Binding::Program || actions[0] != idle;
        if actions.iter().any(|action| !action.spans().is_empty())
            && vocabulary.idle().is_some_and(is_spare)
        {
            actions.retain(|&action| Some(action) != vocabulary.idle());
        }
        let is_possible = !measures.is_empty() && !actions.is_empty();
        is_possible.then_some(Self {
            vocabulary,
            measures,
            actions,
            repeats: 0,
            max_numbers,
        })
    }

    /// Keeps only the actions that `tree` has, and makes trees of more blocks with them.
    #[must_use]
    pub fn like(&self, tree: &Tree) -> Self {
        let used = leaves(tree.root());
        let mut actions = self.actions.clone();
        actions.retain(|action| used.iter().any(|(leaf, _)| leaf.name == action.name()));
        match actions.len() {
            0 | 1 => self.clone(),
            _ => Self {
                actions,
                repeats: 2,
                ..self.clone()
            },
        }
    }

    /// Blocks of one comparison and one action, and a last action. The actions take turns. A `dense`
    /// tree has as many terms as the limit on numbers allows.
    pub fn tree(&self, is_dense: bool, max_blocks: usize, random: &mut Random) -> Tree {
        let mut actions = self.actions.clone();
        random.shuffle(&mut actions);
        let full = 1 + self.max_numbers / self.measures.len();
        let count = match actions.len().min(MAX_ACTIONS) {
            1 => 1 + random.below(3),
            all if is_dense || self.repeats > 0 => {
                (all + self.repeats + random.below(2)).min(full.max(all))
            }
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
        for (place, action) in actions.iter().enumerate() {
            let action = self.action(action, terms(random), random);
            blocks.push(match place + 1 == actions.len() {
                true => action,
                false => Node::Sequence(vec![self.comparison(terms(random), random), action]),
            });
        }
        Tree::new(Node::Selector(blocks)).folded()
    }

    /// A sum that is 0 at its measures' centres, and varies by about `reach`.
    fn sum(&self, terms: usize, reach: f64, random: &mut Random) -> Sum {
        let (mut measures, mut sum) = (self.measures.clone(), Sum::default());
        random.shuffle(&mut measures);
        measures.truncate(terms);
        for measure in &measures {
            let scale = Scale::of(measure, self.vocabulary);
            let weight = normal(random) * reach / scale.unit / (measures.len() as f64).sqrt();
            sum.terms.push((weight, (*measure).to_owned()));
            sum.constant -= weight * scale.centre;
        }
        sum
    }

    fn comparison(&self, terms: usize, random: &mut Random) -> Node {
        let mut sum = self.sum(terms.max(1), 1.0, random);
        let offset = *pick(&[0.0, 0.3, 1.0], random) * Scale::reach(&sum, self.vocabulary);
        sum.constant += offset * normal(random);
        Formula::comparison(sum, true).into()
    }

    fn action(&self, action: &Leaf, terms: usize, random: &mut Random) -> Node {
        let sum = |span: &Span| {
            let half = (span.high - span.low) / 2.0;
            let mut sum = self.sum(terms, half * *pick(&[0.3, 1.0, 3.0], random), random);
            sum.constant += span.middle() + half * *pick(&[0.0, 0.5], random) * normal(random);
            if sum.terms.is_empty() {
                sum.constant = span.nearest(sum.constant);
            }
            sum
        };
        let (name, sums) = (
            action.name().to_owned(),
            action.spans().iter().map(sum).collect(),
        );
        Formula { name, sums }.into()
    }

    /// A tree that plays as `tree` does, with more numbers to tune: sums gain terms of weight 0, or
    /// a block is copied under a new condition.
    pub fn grown(&self, tree: &Tree, random: &mut Random) -> Tree {
        if random.chance(0.5) {
            let mut blocks = tree.blocks().to_vec();
            let place = random.below(blocks.len().max(1));
            let copy = blocks
                .get(place)
                .filter(|block| self.has_numbers_to_act(block))
                .cloned();
            if let Some(copy) = copy {
                let guard = self.comparison(1 + random.below(2), random);
                blocks.insert(place, Node::Sequence(vec![guard, copy]));
                return tree.with_blocks(blocks).folded();
            }
        }
        self.with_terms(tree, *pick(&[2, 4, 8, 30], random), random)
    }

    /// `tree` after that many tries to give a sum another term, of weight 0.
    pub fn with_terms(&self, tree: &Tree, tries: usize, random: &mut Random) -> Tree {
        let mut tree = tree.clone();
        for _ in 0..tries {
            let leaves = leaves(tree.root())
                .into_iter()
                .filter(|(leaf, _)| !leaf.sums.is_empty());
            let leaves: Vec<_> = leaves.collect();
            if leaves.is_empty() || crate::tools::edit::count_numbers(&tree) >= self.max_numbers {
                break;
            }
            let (leaf, path) = pick(&leaves, random);
            let mut leaf = self.as_comparison(leaf).unwrap_or_else(|| leaf.clone());
            let (place, measure) = (random.below(leaf.sums.len()), *pick(&self.measures, random));
            if leaf.sums[place]
                .terms
                .iter()
                .all(|(_, other)| other != measure)
            {
                leaf.sums[place].terms.push((0.0, measure.to_owned()));
                tree = replaced(&tree, path, leaf);
            }
        }
        tree
    }

    fn has_numbers_to_act(&self, block: &Node) -> bool {
        let acts = |name| {
            self.actions
                .iter()
                .any(|it| it.name() == name && !it.spans().is_empty())
        };
        leaves(block).into_iter().any(|(leaf, _)| acts(leaf.name))
    }

    /// `AngleAbove(0.1)` as `Angle > 0.1`.
    fn as_comparison(&self, leaf: &Formula) -> Option<Formula> {
        let name = leaf.name.to_lowercase();
        let (stem, is_above) = match (name.strip_suffix("above"), name.strip_suffix("below")) {
            (Some(stem), _) => (stem, true),
            (_, stem) => (stem?, false),
        };
        let measure = self
            .vocabulary
            .measure_index(&name)
            .or(self.vocabulary.measure_index(stem))?;
        let threshold = leaf
            .sums
            .first()
            .filter(|sum| sum.terms.is_empty())?
            .constant;
        let terms = vec![(1.0, self.vocabulary.measures()[measure].0.clone())];
        Some(Formula::comparison(
            Sum {
                terms,
                constant: -threshold,
            },
            is_above,
        ))
    }
}
