//! The controllers, each a grammar and a hand-written tree to beat.

use niwaki_bt::Vocabulary;
use serde::{Deserialize, Serialize};

use crate::leaves::{original_vocabulary, vocabulary};

/// A family of players that evolution searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Controller {
    /// Reacts to what is near, with no map and no path.
    Reactive,
    /// Reactive, with the grammar, the traps and the gaps of the papers' authors.
    Original,
    /// Navigates with A* over a remembered map, so that only the reactions have to evolve.
    #[default]
    Planning,
    /// Planning with a richer vocabulary than the papers', in which windows evolve too.
    Extended,
    /// Foresees enemies, minds the clock, and searches the player's movement where A* is blocked.
    Predictive,
    /// Has none of this crate's leaves, and so no grammar or reference here: it sees the grids and presses keys.
    Raw,
}

impl Controller {
    /// Every controller of hand-written leaves.
    pub const ALL: &[Controller] = &[
        Controller::Reactive,
        Controller::Original,
        Controller::Planning,
        Controller::Extended,
        Controller::Predictive,
    ];

    /// The leaves and sub-trees as it reads their names. Only `Original` differs from [`vocabulary`].
    pub fn vocabulary(self) -> &'static Vocabulary {
        if self == Self::Original {
            original_vocabulary()
        } else {
            vocabulary()
        }
    }

    /// Its grammar, in BNF.
    pub fn grammar(self) -> &'static str {
        match self {
            Controller::Reactive => include_str!("../assets/reactive.bnf"),
            Controller::Original => include_str!("../assets/original.bnf"),
            Controller::Planning => include_str!("../assets/planning.bnf"),
            Controller::Extended => include_str!("../assets/extended.bnf"),
            Controller::Predictive => include_str!("../assets/predictive.bnf"),
            Controller::Raw => "",
        }
    }

    /// The name of the built-in tree that evolved ones are compared with.
    pub fn reference(self) -> &'static str {
        match self {
            Controller::Raw => "",
            Controller::Reactive | Controller::Original => "RunRightSafe",
            Controller::Planning | Controller::Extended | Controller::Predictive => {
                "DefaultGoRight"
            }
        }
    }
}
