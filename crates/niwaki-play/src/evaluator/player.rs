//! A tree that is ready to play, and what it is given to play.

use std::sync::{Arc, OnceLock};

use niwaki_bt::{CompileError, Program, Tree, Vocabulary};

use crate::driver::Match;
use crate::episode::Episode;

/// A tree and its compiled program.
#[derive(Clone, Debug)]
pub struct Player {
    tree: Tree,
    program: Program,
    text: OnceLock<Arc<str>>,
}

impl Player {
    /// Compiles `tree`. Its comments are dropped, since searches tell trees apart by their text.
    pub fn new(tree: Tree, vocabulary: &Vocabulary) -> Result<Self, CompileError> {
        Ok(Self {
            program: Program::compile(&tree, vocabulary)?,
            text: OnceLock::new(),
            tree: tree.without_comments(),
        })
    }

    /// The tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The tree in the notation, which can be sent elsewhere.
    pub fn text(&self) -> &Arc<str> {
        self.text.get_or_init(|| self.tree.to_string().into())
    }

    /// The program, which can be run here.
    pub(crate) fn program(&self) -> &Program {
        &self.program
    }
}

/// One player on one episode.
pub type Rollout<'a> = (&'a Player, Episode);

/// All that it takes to play a [`Rollout`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The tree of side 0.
    pub player: &'a Player,
    /// That of side 1, unless the player meets itself or the game has one side.
    pub opponent: Option<&'a Player>,
    /// The episode.
    pub episode: Episode,
}

impl<'a> Job<'a> {
    /// Each of the `opponents` gets one of every so many seeds, in an order that varies, so that none
    /// keeps one seat in a game that deals the seats by the seed.
    pub(super) fn of((player, episode): Rollout<'a>, opponents: &'a [Player]) -> Self {
        let (seed, count) = (episode.seed, opponents.len().max(1) as i64);
        let rotation = (seed.div_euclid(count) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        Self {
            player,
            opponent: opponents.get(((seed.rem_euclid(count) + rotation as i64) % count) as usize),
            episode,
        }
    }

    /// The match that has this job alone, under that number.
    pub(crate) fn to_match(self, id: usize) -> Match {
        Match {
            episode: self.episode,
            trees: vec![(id, self.player.program.clone())],
            opponent: self.opponent.map(|it| it.program.clone()),
        }
    }
}
