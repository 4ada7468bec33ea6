//! Writes the files of a run.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::search::HallOfFameEntry;
use crate::settings::split;
use crate::store::{Checkpoint, cast_files};
use crate::support::{CHECKPOINT, Error, cannot_write};

pub(crate) const SETTINGS: &str = "settings.toml";
pub(crate) const GRAMMAR: &str = "grammar.bnf";
pub(crate) const DEFINE: &str = "define.bt";
const GENERATIONS: &str = "generations.csv";
const BEST: &str = "best.bt";
const BEST_XML: &str = "best.xml";
const PRUNED: &str = "pruned.bt";
const PRUNED_XML: &str = "pruned.xml";
/// The start of the name of each tree of the hall of fame, which its size follows.
const HALL_OF_FAME_PREFIX: &str = "ladder-";
const LOCK: &str = ".lock";

/// A file's next content, until it is whole.
const PARTIAL: &str = ".partial";

const COLUMNS: [&str; 9] = [
    "generation",
    "evaluations",
    "best_fitness",
    "mean_fitness",
    "best_length",
    "mean_length",
    "best_blocks",
    "mean_blocks",
    "test_score",
];

/// A run directory that no one else can write. The system lifts the lock when a process dies.
pub(crate) struct RunDirectory {
    path: PathBuf,
    lock: File,
}

impl RunDirectory {
    /// Fails unless `path` is free, empty, or holds only what a run leaves before its first save.
    pub fn ensure_vacant(path: &Path) -> Result<(), Error> {
        if path.join(CHECKPOINT).is_file() {
            return Err(Error::AlreadyARun(path.to_owned()));
        }
        let is_leftover = |entry: io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| entry.file_name() == LOCK || entry.file_name() == PARTIAL)
        };
        // Joined to `.`, an empty path means the same here as it does when files are written.
        match fs::read_dir(Path::new(".").join(path)).map(|mut entries| entries.all(is_leftover)) {
            Ok(true) => Ok(()),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            Err(cause) if !path.is_file() => Err(cannot_write(path)(cause)),
            _ => Err(Error::Occupied(path.to_owned())),
        }
    }

    /// Whether no file of a finished run is missing, the pruned tree aside.
    pub fn is_complete(path: &Path) -> bool {
        let names = [SETTINGS, GRAMMAR, GENERATIONS, BEST, BEST_XML];
        names.iter().all(|name| path.join(name).exists())
    }

    /// Whether both files of the pruned tree are there.
    pub fn has_pruned(path: &Path) -> bool {
        path.join(PRUNED).exists() && path.join(PRUNED_XML).exists()
    }

    /// Makes a directory that is either vacant or a run, whenever the process dies.
    pub fn create(path: &Path, checkpoint: &Checkpoint) -> Result<Self, Error> {
        Self::ensure_vacant(path)?;
        fs::create_dir_all(path).map_err(cannot_write(path))?;
        let directory = Self::lock(path)?;
        // Another run may have come and gone before the lock was taken.
        Self::ensure_vacant(path)?;
        directory.save_checkpoint(checkpoint)?;
        directory.save_inputs(checkpoint)?;
        directory.replace(GENERATIONS, &generations(checkpoint))?;
        Ok(directory)
    }

    pub fn lock(path: &Path) -> Result<Self, Error> {
        let name = path.join(LOCK);
        let lock = File::create(&name).map_err(cannot_write(&name))?;
        let path = path.to_owned();
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, lock }),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(path)),
            Err(TryLockError::Error(cause)) => Err(cannot_write(&name)(cause)),
        }
    }

    /// Writes the settings, the grammar and the definitions.
    pub fn save_inputs(&self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.replace(SETTINGS, checkpoint.settings.as_bytes())?;
        if let Some(define) = &checkpoint.define {
            self.replace(DEFINE, define.as_bytes())?;
        }
        self.replace(GRAMMAR, checkpoint.grammar.as_bytes())
    }

    /// Writes the results so far. The checkpoint comes last, so a finished one vouches for the others.
    pub fn save(&self, checkpoint: &Checkpoint, best_xml: Option<&str>) -> Result<(), Error> {
        self.set_tree(BEST, checkpoint.best.as_deref())?;
        self.set_tree(BEST_XML, best_xml)?;
        self.save_pruned(checkpoint, None)
    }

    /// Writes the pruned tree, or without `xml` removes an outdated one, and then the history and
    /// the checkpoint.
    pub fn save_pruned(&self, checkpoint: &Checkpoint, xml: Option<&str>) -> Result<(), Error> {
        self.set_tree(PRUNED, xml.and(checkpoint.pruned.as_deref()))?;
        self.set_tree(PRUNED_XML, xml)?;
        self.set_hall_of_fame(if xml.is_some() {
            checkpoint.hall_of_fame.entries()
        } else {
            &[]
        })?;
        for name in cast_files::written(&self.path) {
            self.set_tree(&name, None)?;
        }
        for (name, text) in xml.map_or(Vec::new(), |_| cast_files::contents(&checkpoint.cast)) {
            self.replace(&name, text.as_bytes())?;
        }
        for champion in checkpoint.league.iter().flat_map(|it| &it.champions) {
            let name = format!("{}.bt", champion.name());
            if !self.path.join(&name).exists() {
                self.set_tree(&name, Some(&champion.tree))?;
            }
        }
        self.replace(GENERATIONS, &generations(checkpoint))?;
        self.save_checkpoint(checkpoint)
    }

    fn set_hall_of_fame(&self, entries: &[HallOfFameEntry]) -> Result<(), Error> {
        let is_entry = |name: &String| {
            let size = name
                .strip_prefix(HALL_OF_FAME_PREFIX)
                .and_then(|rest| rest.strip_suffix(".bt"));
            size.is_some_and(|size| size.parse::<usize>().is_ok())
        };
        let files =
            fs::read_dir(Path::new(".").join(&self.path)).map_err(cannot_write(&self.path))?;
        let names = files
            .flatten()
            .filter_map(|it| it.file_name().into_string().ok());
        names
            .filter(is_entry)
            .try_for_each(|name| self.set_tree(&name, None))?;
        let write = |it: &HallOfFameEntry| {
            self.set_tree(
                &format!("{HALL_OF_FAME_PREFIX}{}.bt", it.size),
                Some(&it.tree),
            )
        };
        entries.iter().try_for_each(write)
    }

    /// Writes a tree's file, or removes it if there is no tree.
    fn set_tree(&self, name: &str, tree: Option<&str>) -> Result<(), Error> {
        let path = self.path.join(name);
        match tree {
            Some(tree) => self.replace(name, format!("{}\n", tree.trim_end()).as_bytes()),
            None if path.exists() => fs::remove_file(&path).map_err(cannot_write(&path)),
            None => Ok(()),
        }
    }

    fn save_checkpoint(&self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.replace(CHECKPOINT, checkpoint.to_json().as_bytes())?;
        // This makes the renames outlast a power cut. Not every system can do it for a directory,
        // and without it the worst case is an earlier checkpoint.
        let _ = File::open(&self.path).and_then(|directory| directory.sync_all());
        Ok(())
    }

    /// Writes beside the file and renames, so that it always has its old content or its new.
    fn replace(&self, name: &str, content: &[u8]) -> Result<(), Error> {
        let (path, partial) = (self.path.join(name), self.path.join(PARTIAL));
        File::create(&partial)
            .and_then(|mut file| file.write_all(content).and_then(|()| file.sync_all()))
            .and_then(|()| fs::rename(&partial, &path))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
            .map_err(cannot_write(&path))
    }
}

impl Drop for RunDirectory {
    fn drop(&mut self) {
        // Closing is not enough while a forked child still shares the file.
        let _ = self.lock.unlock();
    }
}

/// The name and the text of each file that a finished run has beside its checkpoint.
pub(crate) fn contents(
    checkpoint: &Checkpoint,
    xml: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let line = |tree: &str| format!("{}\n", tree.trim_end());
    let (best, pruned) = (checkpoint.best.as_deref(), checkpoint.pruned.as_deref());
    let files = [
        (SETTINGS, Some(checkpoint.settings.clone())),
        (GRAMMAR, Some(checkpoint.grammar.clone())),
        (DEFINE, checkpoint.define.clone()),
        (GENERATIONS, String::from_utf8(generations(checkpoint)).ok()),
        (BEST, best.map(line)),
        (BEST_XML, best.and_then(&xml)),
        (PRUNED, pruned.map(line)),
        (PRUNED_XML, pruned.and_then(&xml)),
    ];
    let files = files
        .into_iter()
        .filter_map(|(name, text)| Some((name.to_owned(), text?)));
    let entries = checkpoint.hall_of_fame.entries().iter().map(|it| {
        (
            format!("{HALL_OF_FAME_PREFIX}{}.bt", it.size),
            line(&it.tree),
        )
    });
    files
        .chain(entries)
        .chain(cast_files::contents(&checkpoint.cast))
        .collect()
}

fn generations(checkpoint: &Checkpoint) -> Vec<u8> {
    let mut header = COLUMNS.map(str::to_owned).to_vec();
    header.extend(checkpoint.metrics.iter().map(|name| format!("test_{name}")));
    let columns = header.len();
    header.extend(
        checkpoint
            .best_validated
            .as_ref()
            .map(|_| "validation_score".to_owned()),
    );
    let counts_steps = split(&checkpoint.settings).is_ok_and(|(it, _)| it.counts_steps());
    header.extend(counts_steps.then(|| "steps".to_owned()));
    let rows = checkpoint.history.iter().map(|row| {
        let mut cells = vec![
            row.generation.to_string(),
            row.evaluations.to_string(),
            row.best_fitness.to_string(),
            row.mean_fitness.to_string(),
            row.best_length.to_string(),
            row.mean_length.to_string(),
            row.best_blocks.to_string(),
            row.mean_blocks.to_string(),
        ];
        let test = row.test_score.iter().chain(&row.test_metrics);
        cells.extend(test.map(f64::to_string));
        cells.resize(columns, String::new());
        cells.extend(
            checkpoint
                .best_validated
                .as_ref()
                .map(|incumbent| row.validation_score.unwrap_or(incumbent.score).to_string()),
        );
        cells.extend(counts_steps.then(|| row.steps.to_string()));
        cells
    });
    csv([header].into_iter().chain(rows))
}

pub(super) fn csv(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for cells in rows {
        table
            .write_record(cells)
            .expect("the rows are equally long");
    }
    table.into_inner().expect("memory can be written")
}
