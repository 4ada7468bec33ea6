//! A game of measures: it shows named numbers and perhaps a `world` of things, and takes named actions.
//!
//! `leaves` makes the leaves for each `measure` and `action`, `variants` those of actions with words and
//! of paths, and `grammar` writes a grammar of them. This file says what each leaf comes to, which for
//! an action is the move that is `chosen`.

mod action;
mod chosen;
mod grammar;
mod leaves;
mod measure;
mod variants;
mod world;

use niwaki_bt::{Call, Command, Sense, Vocabulary};
use niwaki_sight::{Goal, Property, View};

use crate::episode::TakenAction;
pub use action::Action;
pub use chosen::Move;
use leaves::{Declarations, Leaves};
pub use measure::Measure;
use variants::Variant;
pub use world::{Kind, WorldBuilder};

/// What a leaf does, with the number of its measure or variant.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    Holds(usize),
    Above(usize),
    Below(usize),
    Acts(usize),
    /// It steps toward a goal, and may avoid a kind.
    Walks(Goal, Option<usize>),
    Compares,
}

/// A game's measures and actions, and the leaves and the grammar that follow from them.
#[derive(Clone, Debug)]
pub struct Interface {
    /// The game's own, and then those of `properties`.
    measures: Vec<Measure>,
    properties: Vec<Property>,
    actions: Vec<Action>,
    /// One for each leaf.
    bindings: Vec<Binding>,
    variants: Vec<Variant>,
    /// The leaf of each action's first variant.
    first_leaves: Vec<usize>,
    /// What each of the world's moves stands for.
    moves: Vec<TakenAction>,
    vocabulary: Vocabulary,
    measure_names: Vec<String>,
    idle: Option<usize>,
}

impl Interface {
    /// `idle` names the action that the game takes when a tree takes none. A fault says what is wrong with a
    /// declaration.
    pub fn new(
        mut measures: Vec<Measure>,
        actions: Vec<Action>,
        idle: Option<&str>,
        world: Option<&WorldBuilder>,
    ) -> Result<Self, String> {
        let own_measures = measures.len();
        let (mut world, properties) = world.map(WorldBuilder::build).transpose()?.unzip();
        measures.extend(properties.into_iter().flatten());
        let declared = Declarations {
            measures: &measures,
            own_measures,
            actions: &actions,
            idle,
        };
        let (mut leaves, mut moves) = (declared.leaves(world.as_ref(), None)?, Vec::new());
        if let Some(world) = world.as_mut().filter(|it| !it.moves.is_empty()) {
            for step in &mut world.moves {
                step.action = read_move(&step.action, &leaves.vocabulary)?.0;
            }
            world.moves.sort_by(|a, b| a.action.cmp(&b.action));
            for step in &world.moves {
                moves.push(read_move(&step.action, &leaves.vocabulary)?.1);
            }
            leaves = declared.leaves(Some(world), Some(&leaves.vocabulary))?;
        }
        let Leaves {
            vocabulary,
            bindings,
            variants,
        } = leaves;
        let is_first =
            |&leaf: &usize| matches!(bindings[leaf], Binding::Acts(at) if variants[at].index == 0);
        let first_leaves = Vec::from_iter((0..bindings.len()).filter(is_first));
        let idle = idle.and_then(|it| vocabulary.leaf_index(it));
        Ok(Self {
            idle: first_leaves.iter().position(|&leaf| Some(leaf) == idle),
            measure_names: measures.iter().map(|it| it.name.clone()).collect(),
            properties: world
                .iter()
                .flat_map(|it| it.properties())
                .map(|it| it.1)
                .collect(),
            vocabulary,
            first_leaves,
            variants,
            moves,
            measures,
            actions,
            bindings,
        })
    }

    /// Says how the game shows its measures and takes its actions, for exported code.
    #[must_use]
    pub fn bound(self, binding: niwaki_bt::Binding) -> Self {
        let vocabulary = self.vocabulary.bound(binding);
        Self { vocabulary, ..self }
    }

    /// Its leaves.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The names of its measures.
    pub(crate) fn measure_names(&self) -> &[String] {
        &self.measure_names
    }

    /// The property of its world that a measure is, unless the game shows that itself.
    #[inline]
    pub fn property(&self, measure: usize) -> Option<Property> {
        Some(self.properties[measure.checked_sub(self.measures.len() - self.properties.len())?])
    }

    /// The number of the action that a leaf always comes to. A condition or a path has none.
    #[inline]
    pub fn action_of(&self, leaf: usize) -> Option<usize> {
        match self.bindings[leaf] {
            Binding::Acts(variant) => Some(self.variants[variant].action),
            _ => None,
        }
    }

    /// The number of the idle action, if it has one.
    pub(crate) fn idle(&self) -> Option<usize> {
        self.idle
    }

    pub(crate) fn can_fail(&self, action: usize) -> bool {
        self.actions[action].can_fail
    }

    /// Whether an action that is resumed keeps the arguments that it began with. A program's does, and so
    /// does one that has chosen a thing or a step.
    pub(crate) fn repeats_arguments(&self, leaf: usize) -> bool {
        let command = self.vocabulary.leaves()[leaf].command();
        self.vocabulary.binding().is_program() || command.is_some_and(Command::needs_world)
    }

    /// The leaf that stands for a move.
    pub(crate) fn leaf_of(&self, chosen: &Move) -> usize {
        self.first_leaves[chosen.action] + chosen.variant
    }

    /// A move as a trace notes it.
    pub(crate) fn taken(&self, chosen: &Move) -> TakenAction {
        let choices = &self.actions[chosen.action].choices;
        let numbers = chosen
            .numbers
            .iter()
            .enumerate()
            .filter(|(at, _)| choices.iter().all(|it| it.position != *at));
        TakenAction::new(self.leaf_of(chosen), numbers.map(|it| *it.1).collect())
    }

    /// Answers a condition. For an action it works out the `numbers`, and returns `None`.
    #[inline]
    pub fn resolve<E>(
        &self,
        call: Call<'_>,
        mut read: impl FnMut(Sense) -> Result<f64, E>,
        numbers: &mut Vec<f64>,
    ) -> Result<Option<bool>, E> {
        Ok(Some(match self.bindings[call.leaf()] {
            Binding::Holds(at) => read(Sense::Measure(at))?.abs() > 0.0,
            Binding::Above(at) => read(Sense::Measure(at))? > call.argument(0, read)?,
            Binding::Below(at) => read(Sense::Measure(at))? < call.argument(0, read)?,
            Binding::Compares => call.argument(0, read)? > 0.0,
            Binding::Acts(_) | Binding::Walks(..) => {
                numbers.clear();
                for index in 0..self.vocabulary.leaves()[call.leaf()].spans().len() {
                    numbers.push(call.argument(index, &mut read)?);
                }
                return Ok(None);
            }
        }))
    }

    /// Makes `chosen`, which holds the leaf's numbers, the move that an action's leaf comes to. Returns false
    /// if it has no thing to take or no step, or is no action.
    #[inline]
    pub(crate) fn complete(
        &self,
        leaf: usize,
        chosen: &mut Move,
        mut view: Option<&mut View>,
    ) -> bool {
        let variant = match self.bindings.get(leaf) {
            Some(&Binding::Acts(variant)) => &self.variants[variant],
            Some(&Binding::Walks(goal, avoiding)) => {
                return view
                    .and_then(|it| it.step(goal, avoiding))
                    .is_some_and(|step| {
                        chosen.numbers.clone_from(&self.moves[step].numbers);
                        self.complete(self.moves[step].leaf, chosen, None)
                    });
            }
            _ => return false,
        };
        (chosen.action, chosen.variant) = (variant.action, variant.index);
        let parameters = &self.actions[variant.action].parameters;
        chosen.numbers.resize(parameters.len(), f64::NAN);
        for (number, (_, span)) in chosen.numbers.iter_mut().zip(parameters) {
            *number = span.nearest(*number);
        }
        chosen.things.clear();
        for word in &variant.words {
            let number = match word.kind.map(|kind| view.as_mut()?.nearest(kind)) {
                None => word.value as f64,
                Some(None) => return false,
                Some(Some(thing)) => chosen.things.push_mut(thing).id,
            };
            chosen.numbers.insert(word.position, number);
        }
        true
    }
}

/// A move's name as trees print it, and the action that it stands for.
fn read_move(text: &str, vocabulary: &Vocabulary) -> Result<(String, TakenAction), String> {
    let fault = |cause: &str| format!("the move {text:?} names no action{cause}");
    let tree = niwaki_bt::Tree::parse(text, vocabulary)
        .map_err(|cause| fault(&format!(": {}", cause.message())))?;
    let node = tree.root();
    let leaf = node
        .name()
        .and_then(|it| vocabulary.leaf_index(it))
        .ok_or_else(|| fault(""))?;
    let declared = &vocabulary.leaves()[leaf];
    let has_thing = declared.command().is_some_and(Command::needs_world);
    if declared.kind() != niwaki_bt::LeafKind::Action
        || has_thing
        || !node.exprs().iter().all(|it| it.is_constant())
    {
        return Err(fault(" whose arguments are fixed"));
    }
    Ok((
        node.to_string(),
        TakenAction::new(leaf, node.exprs().iter().map(|it| it.constant).collect()),
    ))
}
