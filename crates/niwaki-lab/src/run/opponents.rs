//! Whom an experiment's trees play against, in a game of two sides.

use std::path::{Path, PathBuf};

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_support::{Error, SettingsError, read_tree};

use crate::run::Experiment;

/// The value of `opponent` that asks for self-play.
const SELF: &str = "self";
/// What people call that opponent.
const ITSELF: &str = "itself";

pub(super) fn is_self(opponent: &Path) -> bool {
    opponent.as_os_str().eq_ignore_ascii_case(SELF)
}

/// A tree in the form in which a setting holds its text. Other comments make no other opponent.
fn as_setting(tree: &Tree) -> PathBuf {
    format!("{}\n", tree.clone().without_comments()).into()
}

impl Experiment {
    /// How many sides its game has.
    pub fn sides(&self) -> Result<usize, Error> {
        self.game.sides(self.inputs.sides.as_deref())
    }

    /// Replaces the opponents' files with their trees, so that a run records those.
    pub(super) fn read_opponents(&mut self) -> Result<(), Error> {
        match (self.sides()?, self.inputs.opponent.is_empty()) {
            (1, true) => return Ok(()),
            (1, false) => {
                let fault = format!("does not apply to {}, which has one side", self.game.name());
                return Err(SettingsError::about("opponent", fault).into());
            }
            (_, true) => self.inputs.opponent.push(SELF.into()),
            (_, false) => {}
        }
        let vocabulary = self.vocabulary()?;
        for source in self.inputs.opponent.iter_mut().filter(|it| !is_self(it)) {
            let tree = as_setting(&read_tree(source, &vocabulary)?);
            let name = source
                .file_name()
                .filter(|_| !source.to_string_lossy().contains('\n'));
            self.opponent_names
                .extend(name.map(|it| (tree.clone(), it.to_string_lossy().into_owned())));
            *source = tree;
        }
        Ok(())
    }

    /// Makes the opponent `self` this tree as it is now, for a command that plays or changes it.
    #[must_use]
    pub fn with_self_as(mut self, tree: &Tree) -> Self {
        for opponent in self.inputs.opponent.iter_mut().filter(|it| is_self(it)) {
            *opponent = as_setting(tree);
            self.opponent_names
                .push((opponent.clone(), ITSELF.to_owned()));
        }
        self
    }

    fn fixed_opponents(&self) -> Result<Vec<Tree>, Error> {
        let given = self.inputs.opponent.iter().filter(|it| !is_self(it));
        given
            .map(|text| read_tree(text, self.game.vocabulary()))
            .collect()
    }

    /// Whether `self` is among its opponents.
    pub fn is_self_play(&self) -> bool {
        self.inputs.opponent.iter().any(|it| is_self(it))
    }

    /// In self-play, the opponents that were given beside `self`.
    pub(super) fn self_play(&self) -> Result<Option<Vec<Tree>>, Error> {
        self.is_self_play()
            .then(|| self.fixed_opponents())
            .transpose()
    }

    pub(super) fn face_opponents(&self, evaluator: &mut Evaluator) -> Result<(), Error> {
        if self.inputs.opponent.is_empty() {
            return Ok(());
        }
        let name = |tree: &PathBuf| {
            self.opponent_names
                .iter()
                .find(|it| it.0 == *tree)
                .map_or("the given opponent", |it| &it.1)
        };
        let mut names = Vec::from_iter(
            self.inputs
                .opponent
                .iter()
                .filter(|it| !is_self(it))
                .map(name),
        );
        names.extend(names.is_empty().then_some(ITSELF));
        evaluator.opponent_names = names.into_iter().map(str::to_owned).collect();
        Ok(evaluator.face(&self.fixed_opponents()?)?)
    }
}
