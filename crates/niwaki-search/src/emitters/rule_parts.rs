//! The conditions and actions that annealing makes rules of, each with what it comes to in the stored states.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_play::{Nearby, Probe};

use super::state_mutation::StateMutation;
use crate::chance::{choose, choose_weighted, pick};
use crate::edit::{complexity, cuts_of, mirror_image, region_of, reshaped_boxes};
use crate::fit::{Clause, Preview, StateSet, UNSURE, VisitedStates};

/// How many conditions are drawn from the states. After that, new rules reuse those.
const DRAWN_CONDITIONS: usize = 2500;
/// Whether a kind is known at all counts as drawn so many times.
const PLAIN_DRAWS: usize = 8;
/// How many variants of one comparison are drawn, and how likely each change is.
const VARIANTS: usize = 24;
const CHANGES: [(Option<StateMutation>, usize); 5] = [
    (Some(StateMutation::MoveNumber), 8),
    (Some(StateMutation::AddTerm), 3),
    (Some(StateMutation::SwapMeasure), 1),
    (Some(StateMutation::SubtractMeasure), 1),
    (None, 1),
];

/// The size of a part, and what each further unit of its complexity adds. A threshold on the nearest thing fits noise more
/// easily than a box does, and says less.
const BOX_SIZE: [f32; 2] = [1.0, 0.25];
const CONDITION_SIZE: [f32; 2] = [2.5, 1.0];
const ACTION_SIZE: [f32; 2] = [2.0, 1.0];

/// The index of a [`Part`].
pub(crate) type PartId = usize;

/// A condition, or all that a rule does once its conditions hold.
pub(crate) struct Part {
    pub node: Node,
    /// For a condition, the states in which it holds.
    pub holds: StateSet,
    /// For an action, each of the game's own that it comes to, with the states in which it does. The one after the last stands for any other.
    pub effects: Vec<(usize, StateSet)>,
    /// How much there is to read in it, and how many columns it takes.
    pub size: f32,
    pub width: usize,
    /// Its mirror image along x and along y, once that is known.
    images: [Option<PartId>; 2],
    variants: Vec<Option<PartId>>,
}

pub(crate) struct Parts<'v> {
    pub all: Vec<Part>,
    /// Whether random actions can be paths.
    pub has_paths: bool,
    visited: &'v VisitedStates<'v>,
    preview: Preview<'v>,
    by_text: foldhash::HashMap<String, PartId>,
    /// The plainest new condition that holds in just these states.
    by_states: foldhash::HashMap<StateSet, PartId>,
    drawn: Vec<Option<PartId>>,
    /// The sum of the least and the greatest `Player.X`, and likewise of `Player.Y`.
    extents: [Option<f64>; 2],
}

impl<'v> Parts<'v> {
    /// The first parts are the listed actions.
    pub fn new(visited: &'v VisitedStates<'v>) -> Self {
        let extent = |name: &str| {
            let column = visited.observed.names.iter().position(|it| it == name)?;
            let places = visited.states.iter().map(|it| it.values[column]);
            Some(places.clone().reduce(f64::min)? + places.reduce(f64::max)?)
                .filter(|it| it.fract() == 0.0)
        };
        let mut parts = Self {
            all: Vec::new(),
            has_paths: true,
            visited,
            preview: Preview::new(visited),
            by_text: Default::default(),
            by_states: Default::default(),
            drawn: Vec::new(),
            extents: ["Player.X", "Player.Y"].map(extent),
        };
        for node in &visited.actions.nodes {
            parts.action(node);
        }
        for kind in 0..visited.states[0].nearby.len() {
            for is_negated in [false, true] {
                let anywhere =
                    Clause::of_box(kind, [[-Nearby::REACH, Nearby::REACH]; 2], is_negated);
                let id = parts.plainest(&anywhere.node(&visited.observed));
                parts.drawn.extend([id; PLAIN_DRAWS]);
            }
        }
        parts
    }

    fn add(
        &mut self,
        node: &Node,
        text: String,
        holds: StateSet,
        effects: Vec<(usize, StateSet)>,
    ) -> PartId {
        let [first, further] = match !holds.0.is_empty() {
            true if node.walk().any(|it| region_of(it).is_some()) => BOX_SIZE,
            true => CONDITION_SIZE,
            false => ACTION_SIZE,
        };
        self.all.push(Part {
            node: node.clone(),
            holds,
            effects,
            size: first + further * (complexity(&node.clone().into()) - 1) as f32,
            width: text.chars().count()
                + 2 * usize::from(node.is_comparison() && node.as_test().is_none()),
            images: [None; 2],
            variants: Vec::new(),
        });
        self.by_text.insert(text, self.all.len() - 1);
        self.all.len() - 1
    }

    /// `None` unless the node is a condition that the states can answer.
    pub fn condition(&mut self, node: &Node) -> Option<PartId> {
        let text = node.to_string();
        match self.by_text.get(&text) {
            Some(&known) => (!self.all[known].holds.0.is_empty()).then_some(known),
            None => self
                .preview
                .holds(node)
                .map(|holds| self.add(node, text, holds, Vec::new())),
        }
    }

    /// The plainest known condition that holds in the same states as this one.
    fn plainest(&mut self, node: &Node) -> Option<PartId> {
        let new = self.condition(node)?;
        let known = self
            .by_states
            .entry(self.all[new].holds.clone())
            .or_insert(new);
        if self.all[new].size < self.all[*known].size {
            *known = new;
        }
        Some(*known)
    }

    pub fn action(&mut self, node: &Node) -> PartId {
        let (text, other) = (node.to_string(), self.visited.actions.direct);
        if let Some(&known) = self.by_text.get(&text) {
            return known;
        }
        let outcomes = &self.preview.block(node).by_state;
        let states = |action| {
            StateSet::of(outcomes, |&it| {
                it != Probe::FAILS && other.min((it & !UNSURE).into()) == action
            })
        };
        let effects = (0..=other)
            .map(|it| (it, states(it)))
            .filter(|it| !it.1.is_empty());
        self.add(node, text, StateSet::none(0), effects.collect())
    }

    /// The game's own actions are a little likelier than paths.
    pub fn random_action(&self, random: &mut Random) -> PartId {
        let count = if random.chance(0.6) || !self.has_paths {
            self.visited.actions.direct
        } else {
            self.visited.possible.len()
        };
        self.visited.possible[random.below(count)]
    }

    pub fn random_condition(&mut self, random: &mut Random) -> Option<PartId> {
        if self.drawn.len() >= DRAWN_CONDITIONS {
            return *pick(&self.drawn, random);
        }
        let node = self.visited.conditions(1, random).pop();
        let new = node.and_then(|it| self.plainest(&it));
        *self.drawn.push_mut(new)
    }

    /// A condition that differs a little from this one.
    pub fn variant(&mut self, id: PartId, random: &mut Random) -> Option<PartId> {
        if self.all[id].variants.len() >= VARIANTS {
            return *pick(&self.all[id].variants, random);
        }
        let node = self.varied(&self.all[id].node, random);
        let new = node.and_then(|it| self.plainest(&it));
        *self.all[id].variants.push_mut(new)
    }

    fn varied(&self, node: &Node, random: &mut Random) -> Option<Node> {
        let (observed, tree) = (&self.visited.observed, Tree::from(node.clone()));
        Some(match node {
            Node::Non(child) => Node::Non(self.varied(child, random)?.into()),
            _ if region_of(node).is_some() => choose(reshaped_boxes(node, observed.cell), random)?,
            Node::Comparison { relation, .. } if !relation.is_strict() => {
                let mut stepped = node.clone();
                stepped.exprs_mut()[0].constant += pick(&[-2.0, -1.0, -1.0, 1.0, 1.0, 2.0], random);
                stepped
            }
            _ => match choose_weighted(CHANGES, random)? {
                Some(change) => change.apply(&tree, self.visited, random)?.root().clone(),
                None => choose(cuts_of(&tree, observed.vocabulary), random)?.replacement,
            },
        })
    }

    /// The part that is to the other side of the player what this one is to its own. It may be the same.
    pub fn image(&mut self, id: PartId, axis: usize) -> PartId {
        if let Some(known) = self.all[id].images[axis] {
            return known;
        }
        let (node, vocabulary) = (&self.all[id].node, self.visited.observed.vocabulary);
        let image = match (node, self.extents[axis]) {
            // The player's own place is mirrored about the middle of where it has been.
            (Node::Comparison { expr, relation }, Some(extent))
                if expr.measures() == [["Player.X", "Player.Y"][axis]]
                    && expr.terms[0].measure().is_some() =>
            {
                let mut expr = expr.clone();
                expr.constant = -expr.constant - expr.terms[0].weight * extent;
                Some(Node::Comparison {
                    expr,
                    relation: relation.flipped(),
                })
            }
            _ => mirror_image(node, axis, vocabulary),
        };
        let image = image.map_or(id, |it| {
            self.condition(&it).unwrap_or_else(|| self.action(&it))
        });
        *self.all[id].images[axis].insert(image)
    }

    /// How often a state has been looked at.
    pub fn work(&self) -> usize {
        self.all.len() * self.visited.states.len()
    }
}
