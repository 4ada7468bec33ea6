//! `niwaki.Tree`

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use niwaki_bt::{Export, Format, LeafKind, Vocabulary};
use niwaki_lab::{Experiment, Layers};
use pyo3::prelude::*;

use crate::detached::detached;
use crate::error::raise;
use crate::task::loader;

/// A behaviour tree, with the leaves of the game that it is for. It cannot be changed.
///
/// `str(tree)` is the notation, and a notebook shows the tree as a picture.
#[pyclass(module = "niwaki", frozen)]
pub struct Tree {
    /// The nodes.
    pub tree: niwaki_bt::Tree,
    /// The leaves and sub-trees that they name.
    pub vocabulary: Vocabulary,
}

/// A vocabulary as a pickle holds it.
#[derive(FromPyObject)]
pub enum Declarations {
    Json(String),
    /// Format 1: each leaf's name, kind, parameters and meaning, and the sub-trees' definitions.
    Listed(Vec<(String, String, Vec<String>, String)>, String),
}

/// The new name for each old one.
pub type NewNames = std::collections::BTreeMap<String, String>;

/// A pickled tree: its notation, and its vocabulary unless that is the platformer's.
type Pickled = (String, Option<String>);

const KINDS: [(&str, LeafKind); 3] = [
    ("condition", LeafKind::Condition),
    ("action", LeafKind::Action),
    ("request", LeafKind::Request),
];

impl Tree {
    /// A copy of `tree`, for Python.
    pub fn new(tree: &niwaki_bt::Tree, vocabulary: &Vocabulary) -> Self {
        Self {
            tree: tree.clone(),
            vocabulary: vocabulary.clone(),
        }
    }

    /// Reads the notation or XML.
    pub fn parse_with(text: &str, vocabulary: &Vocabulary) -> PyResult<Self> {
        let tree = niwaki_bt::Tree::parse(text, vocabulary).map_err(raise)?;
        Ok(Self::new(&tree, vocabulary))
    }

    /// Reads a file, or the sub-tree of that name.
    pub fn load_with(
        source: &Path,
        vocabulary: &Vocabulary,
        rename: Option<NewNames>,
    ) -> PyResult<Self> {
        let pairs = Vec::from_iter(
            rename
                .iter()
                .flatten()
                .map(|(old, new)| format!("{old}={new}")),
        );
        let tree =
            niwaki_lab::read_renamed_tree(source, vocabulary, &pairs.join(",")).map_err(raise)?;
        Ok(Self::new(&tree, vocabulary))
    }

    fn declarations(&self) -> PyResult<Option<String>> {
        let (own, platformer) = (&self.vocabulary, niwaki_agent::vocabulary());
        let is_other =
            own.leaves() != platformer.leaves() || own.subtrees() != platformer.subtrees();
        let json = is_other.then(|| serde_json::to_string(own));
        json.transpose().map_err(raise)
    }
}

fn leaves_of(
    py: Python<'_>,
    game: Option<PathBuf>,
    controller: Option<String>,
) -> PyResult<Vocabulary> {
    let keys = [
        ("game", game.map(|it| it.to_string_lossy().into_owned())),
        ("controller", controller),
    ];
    let given = toml::Table::from_iter(
        keys.into_iter()
            .filter_map(|(key, it)| Some((key.to_owned(), it?.into()))),
    );
    if given.is_empty() {
        return Ok(niwaki_agent::vocabulary().clone());
    }
    detached(py, None, |_| {
        Experiment::new(Layers::of(given), &loader(None))?.vocabulary()
    })
}

#[pymethods]
impl Tree {
    /// Reads a tree from text, in the notation or as XML. `game` is what `--game` takes, and by default
    /// the platformer, whose names are read as `controller` reads them.
    #[staticmethod]
    #[pyo3(signature = (text, *, game = None, controller = None))]
    fn parse(
        py: Python<'_>,
        text: &str,
        game: Option<PathBuf>,
        controller: Option<String>,
    ) -> PyResult<Self> {
        Self::parse_with(text, &leaves_of(py, game, controller)?)
    }

    /// Reads a tree from a file, or takes the built-in one of that name. `game` is as for `parse`.
    /// `rename` has the game's new name for each old one.
    #[staticmethod]
    #[pyo3(signature = (source, *, game = None, controller = None, rename = None))]
    fn load(
        py: Python<'_>,
        source: PathBuf,
        game: Option<PathBuf>,
        controller: Option<String>,
        rename: Option<NewNames>,
    ) -> PyResult<Self> {
        Self::load_with(&source, &leaves_of(py, game, controller)?, rename)
    }

    /// The number of nodes. A named sub-tree counts as one.
    #[getter]
    fn size(&self) -> usize {
        self.tree.size()
    }

    /// The behaviour blocks: the children of a root selector, or else the root alone.
    #[getter]
    fn blocks(&self) -> Vec<Self> {
        let alone = |node| Self::new(&self.tree.with_root(node), &self.vocabulary);
        self.tree.blocks().iter().cloned().map(alone).collect()
    }

    /// The definition of the sub-tree that the root names, or else the tree as it is.
    fn opened(&self) -> Self {
        Self::new(&self.tree.opened(&self.vocabulary), &self.vocabulary)
    }

    /// The tree in one of the formats of `niwaki export`, such as "svg", "btcpp" or "python".
    ///
    /// With `expand`, a picture shows each sub-tree's definition beside its name. `id` names the tree in
    /// BehaviorTree.CPP, or its class in code. It warns where the result may behave otherwise.
    #[pyo3(signature = (to, *, expand = false, id = None))]
    fn export(&self, py: Python<'_>, to: &str, expand: bool, id: Option<&str>) -> PyResult<String> {
        let mut export = Export::from(to.parse::<Format>().map_err(raise)?);
        if expand {
            export = export
                .expanded()
                .map_err(|fault| raise(format!("`expand` {fault}")))?;
        }
        if let Some(id) = id {
            export = export
                .named(id)
                .map_err(|fault| raise(format!("`id` {fault}")))?;
        }
        let exported = export
            .try_write(&self.tree, &self.vocabulary)
            .map_err(raise)?;
        for warning in exported.warnings {
            py.import("warnings")?.call_method1("warn", (warning,))?;
        }
        Ok(exported.text)
    }

    /// Writes the tree to a file, in the format `to` or else the one that the extension names.
    ///
    /// It replaces an earlier picture or code of Niwaki's. Any other file, such as a tree, needs `force`.
    #[pyo3(signature = (path, to = None, *, expand = false, id = None, force = false))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        to: Option<&str>,
        expand: bool,
        id: Option<&str>,
        force: bool,
    ) -> PyResult<()> {
        let (file, extension) = (path.display(), path.extension().unwrap_or_default());
        let usual = Format::of_extension(&extension.to_string_lossy()).map(Format::name);
        let to = to.or(usual).ok_or_else(|| {
            raise(format!("the name {file} tells no format: end it in .bt, .xml, .svg, .py or the like, or give `to`"))
        })?;
        let (path, mark) = (&path, to.parse::<Format>().map_err(raise)?.mark());
        let text = self.export(py, to, expand, id)?;
        niwaki_lab::OutputFile { path, mark, force }
            .write(text)
            .map_err(raise)
    }

    fn _repr_svg_(&self) -> String {
        self.tree.export(Format::Svg, &self.vocabulary)
    }

    fn __str__(&self) -> String {
        self.tree.to_string()
    }

    fn __repr__(&self) -> String {
        let text = self.tree.text_without_definitions();
        let words: Vec<_> = text.split_whitespace().collect();
        format!("<Tree {}>", words.join(" "))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.tree == other.tree
    }

    fn __hash__(&self) -> u64 {
        // Not of the text, in which the equal arguments 0 and -0 differ.
        let mut hasher = DefaultHasher::new();
        let sizes = self.tree.blocks().iter().map(|block| block.size());
        sizes.for_each(|size| size.hash(&mut hasher));
        let text = self.tree.text_without_definitions();
        let letters = text.bytes().filter(u8::is_ascii_alphanumeric);
        letters.for_each(|letter| letter.hash(&mut hasher));
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Pickled)> {
        let restore = py.import("niwaki._native")?.getattr("restore_tree")?;
        Ok((restore, (self.tree.to_string(), self.declarations()?)))
    }
}

/// Unpickles a tree.
#[pyfunction]
pub fn restore_tree(text: &str, declarations: Option<Declarations>) -> PyResult<Tree> {
    let (leaves, subtrees) = match declarations {
        None => return Tree::parse_with(text, niwaki_agent::vocabulary()),
        Some(Declarations::Json(json)) => {
            return Tree::parse_with(text, &serde_json::from_str(&json).map_err(raise)?);
        }
        Some(Declarations::Listed(leaves, subtrees)) => (leaves, subtrees),
    };
    let mut builder = Vocabulary::builder();
    for (name, kind, parameters, meaning) in leaves {
        let known = KINDS.iter().find(|(known, _)| *known == kind);
        let (_, kind) = known.ok_or_else(|| raise(format!("unknown kind of leaf `{kind}`")))?;
        let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
        builder = builder.leaf_with(name, *kind, &parameters, meaning);
    }
    Tree::parse_with(text, &builder.subtrees(subtrees).build().map_err(raise)?)
}
