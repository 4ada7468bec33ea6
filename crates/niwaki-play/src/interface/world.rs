//! Declares a game's things, map and moves.

use std::collections::BTreeMap;

use niwaki_bt::Span;
use niwaki_sight::{MAX_FIELDS, MAX_KINDS, Property, Step, World};

use super::measure::{Measure, Values};

/// The usual distance of a thing that matters. Searches start from it, and trees may ask about any other.
const REACH: i32 = 10;
/// The most cells that a move may cross on a map.
const MAX_STEP: f64 = 100.0;
const MAX_MOVES: usize = 64;

/// A sort of thing that has a place, such as a coin or a wall.
#[derive(Clone, Debug)]
pub struct Kind {
    name: String,
    fields: Vec<Measure>,
    is_solid: bool,
    is_remembered: bool,
}

impl Kind {
    /// One without fields, which paths can cross and which is known only while it is in sight.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            fields: Vec::new(),
            is_solid: false,
            is_remembered: false,
        }
    }

    /// Its things have one more field.
    #[must_use]
    pub fn with(mut self, field: Measure) -> Self {
        self.fields.push(field);
        self
    }

    /// No path crosses it.
    #[must_use]
    pub fn solid(self) -> Self {
        Self {
            is_solid: true,
            ..self
        }
    }

    /// A thing of it stays known until its cell is in sight without it.
    #[must_use]
    pub fn remembered(self) -> Self {
        Self {
            is_remembered: true,
            ..self
        }
    }
}

/// The kinds of a game, whether it has a map, and the actions that move its player.
#[derive(Clone, Debug, Default)]
pub struct WorldBuilder {
    kinds: Vec<Kind>,
    has_map: bool,
    pub(crate) characters: BTreeMap<char, Option<usize>>,
    moves: Vec<Step>,
}

impl WorldBuilder {
    /// Adds a kind. Kinds are numbered from 0, in this order.
    #[must_use]
    pub fn kind(mut self, kind: Kind) -> Self {
        self.kinds.push(kind);
        self
    }

    /// The game shows a map.
    #[must_use]
    pub fn map(self) -> Self {
        Self {
            has_map: true,
            ..self
        }
    }

    /// `action`, as a tree writes it, moves the player that far right and down.
    #[must_use]
    pub fn step(mut self, action: impl Into<String>, by: [f64; 2]) -> Self {
        self.moves.push(Step {
            action: action.into(),
            by,
        });
        self
    }

    /// The world with its moves as they were given, and the measures of its properties.
    pub(super) fn build(&self) -> Result<(World, Vec<Measure>), String> {
        self.check()?;
        let kind = |it: &Kind| niwaki_sight::Kind {
            name: it.name.clone(),
            fields: it.fields.iter().map(|it| it.name.clone()).collect(),
            is_solid: it.is_solid,
            is_remembered: it.is_remembered,
        };
        let world = World {
            kinds: self.kinds.iter().map(kind).collect(),
            has_map: self.has_map,
            characters: self.characters.clone(),
            moves: self.moves.clone(),
        };
        let reach = f64::from(REACH);
        let measure = |(name, property): (String, Property)| match property {
            Property::Player(_) => Measure::number(name, "the player's own place", 0.0..=reach),
            Property::Offset(..) => Measure::number(name, "where the nearest is", -reach..=reach),
            Property::Distance(_) => Measure::number(name, "how far the nearest is", 0.0..=reach),
            Property::Steps(_) => Measure {
                values: Values::Whole(Span::whole(0, 2 * REACH)),
                ..Measure::flag(name, "the moves to one")
            },
            Property::Field(kind, field) => Measure {
                name,
                ..self.kinds[kind].fields[field].clone()
            },
        };
        let measures = world.properties().into_iter().map(measure).collect();
        Ok((world, measures))
    }

    fn check(&self) -> Result<(), String> {
        for (what, count, most) in [
            ("kinds", self.kinds.len(), MAX_KINDS),
            ("moves", self.moves.len(), MAX_MOVES),
        ] {
            if count > most {
                return Err(format!(
                    "there are {count} {what}, and at most {most} are allowed"
                ));
            }
        }
        for Kind { name, fields, .. } in &self.kinds {
            let is_taken = |it: &&Measure| {
                ["x", "y", "distance", "steps", "id"].contains(&&*it.name.to_lowercase())
            };
            if name.eq_ignore_ascii_case("Player") {
                return Err(format!(
                    "no kind can be named {name:?}, as `Player.X` is the player's own place"
                ));
            } else if fields.len() > MAX_FIELDS {
                return Err(format!(
                    "the kind {name:?} has more than {MAX_FIELDS} fields"
                ));
            } else if let Some(field) = fields.iter().find(is_taken) {
                return Err(format!(
                    "the kind {name:?} has the field {:?}, which every thing has already",
                    field.name
                ));
            }
        }
        for Step { action, by } in &self.moves {
            let fits = |it: &f64| {
                if self.has_map {
                    it.fract() == 0.0 && it.abs() <= MAX_STEP
                } else {
                    it.is_finite()
                }
            };
            if !by.iter().all(fits) || *by == [0.0; 2] {
                return Err(format!(
                    "the move {action:?} goes by {by:?}, but must go somewhere, and on a map by up to {MAX_STEP} whole cells"
                ));
            }
        }
        Ok(())
    }
}
