//! Writes the files of a run, and replaces or removes only those that the run wrote.
//!
//! A file is the run's if it says what the checkpoint says, or if the lock file lists it. That list has
//! the files that were written since the checkpoint, so it is empty unless a save was cut short.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use niwaki_bt::Vocabulary;
use niwaki_support::{CHECKPOINT, Error, cannot_write, is_partial, replace_file};

use super::contents::{self, BEST, BEST_XML, GENERATIONS, PRUNED, PRUNED_XML, is_cut, is_sound};
use super::lock::Lock;
use crate::settings::with_comments_of;
use crate::store::{Checkpoint, GRAMMAR, SETTINGS, SavedRun};

const LOCK: &str = ".lock";

/// A run directory that no one else can write. The system lifts the lock when a process dies.
pub(crate) struct RunDirectory {
    path: PathBuf,
    lock: Lock,
    /// The [`fingerprint`] of each file that the run wrote.
    own: HashSet<String>,
    /// The new names of the user's files that were in the way.
    pub set_aside: Vec<PathBuf>,
}

impl RunDirectory {
    /// Fails unless `path` is free, empty, or holds only what a run leaves before its first save.
    pub fn ensure_vacant(path: &Path) -> Result<(), Error> {
        if path.join(CHECKPOINT).is_file() {
            return Err(Error::AlreadyARun(path.to_owned()));
        }
        let is_leftover = |entry: io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| entry.file_name() == LOCK || is_partial(&entry))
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
        let mut directory = Self::lock(path)?;
        // Another run may have come and gone before the lock was taken.
        Self::ensure_vacant(path)?;
        replace_file(&path.join(CHECKPOINT), checkpoint.to_json())?;
        directory.save_inputs(checkpoint)?;
        directory.save_results(&contents::results(checkpoint, None))?;
        directory.end_save()?;
        Ok(directory)
    }

    /// Locks the directory of a run, and finds out which of its files the run wrote.
    pub fn open(path: &Path, vocabulary: Option<&Vocabulary>) -> Result<Self, Error> {
        let mut directory = Self::lock(path)?;
        for (name, text) in contents::results(&Checkpoint::read(path)?, vocabulary) {
            let found = directory.read(&name);
            if is_sound(&name, &found, &text, vocabulary) {
                directory.own.insert(fingerprint(&name, &found));
            }
        }
        Ok(directory)
    }

    /// Puts back the files of a finished run that are missing or differ, and returns where it has kept
    /// the latter. An unfinished run is passed over: its next save writes all.
    pub fn restore(run: &SavedRun, vocabulary: Option<&Vocabulary>) -> Result<Vec<PathBuf>, Error> {
        let is_amiss = |(name, text): &(String, String)| {
            !is_sound(name, &read(&run.directory.join(name)), text, vocabulary)
        };
        let mut inputs = contents::inputs(&run.checkpoint);
        inputs.retain(is_amiss);
        let results = contents::results(&run.checkpoint, vocabulary);
        if run.pruned().is_none() || inputs.is_empty() && !results.iter().any(is_amiss) {
            return Ok(Vec::new());
        }
        let mut directory = Self::open(&run.directory, vocabulary)?;
        for (name, text) in inputs {
            directory.put(&name, &text)?;
        }
        directory.save_results(&results)?;
        directory.end_save()?;
        Ok(std::mem::take(&mut directory.set_aside))
    }

    fn lock(path: &Path) -> Result<Self, Error> {
        let (name, mut lock) = (path.join(LOCK), Lock::take(path, LOCK)?);
        let mut listed = Vec::new();
        lock.0
            .read_to_end(&mut listed)
            .map_err(cannot_write(&name))?;
        let listed = String::from_utf8_lossy(&listed);
        Ok(Self {
            path: path.to_owned(),
            lock,
            own: listed.lines().map(str::to_owned).collect(),
            set_aside: Vec::new(),
        })
    }

    /// Writes the settings, with any comments that the user has added, the grammar and the definitions.
    pub fn save_inputs(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        for (name, mut text) in contents::inputs(checkpoint) {
            if name == SETTINGS {
                text = with_comments_of(&self.read(&name), &text);
            }
            // Opening the run has refused any other change to these.
            replace_file(&self.path.join(name), text)?;
        }
        Ok(())
    }

    /// Copies its files to a new folder inside it, unless one of those has this checkpoint already.
    pub fn keep_copy(&self) -> Result<PathBuf, Error> {
        let checkpoint = self.read(CHECKPOINT);
        let copy = (1..)
            .map(|number| self.path.join(format!("before-{number}")))
            .find(|it| it.symlink_metadata().is_err() || read(&it.join(CHECKPOINT)) == checkpoint)
            .expect("there is no end to them");
        let copy_files = || {
            fs::create_dir(&copy)?;
            let mut names =
                Vec::from_iter(fs::read_dir(&self.path)?.flatten().map(|it| it.file_name()));
            names.retain(|it| it != LOCK && self.path.join(it).is_file());
            // A copy that is cut short is then no run.
            names.sort_by_key(|it| it == CHECKPOINT);
            names
                .iter()
                .try_for_each(|it| fs::copy(self.path.join(it), copy.join(it)).map(drop))
        };
        if !copy.exists() {
            copy_files().map_err(cannot_write(&copy))?;
        }
        Ok(copy)
    }

    /// Makes it the directory of a checkpoint with other settings, grammar or definitions.
    pub fn replace(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        let settings = with_comments_of(&self.read(SETTINGS), &checkpoint.settings);
        // A run whose copies of these are missing still opens, but not one whose copies differ.
        for (name, _) in contents::inputs(checkpoint) {
            let path = self.path.join(name);
            path.exists()
                .then(|| fs::remove_file(&path))
                .transpose()
                .map_err(cannot_write(&path))?;
        }
        self.save(checkpoint, checkpoint.leaves.as_ref())?;
        replace_file(&self.path.join(SETTINGS), settings)?;
        self.save_inputs(checkpoint)
    }

    /// Writes the results so far. The checkpoint comes last, so a finished one vouches for the others.
    pub fn save(
        &mut self,
        checkpoint: &Checkpoint,
        vocabulary: Option<&Vocabulary>,
    ) -> Result<(), Error> {
        self.save_results(&contents::results(checkpoint, vocabulary))?;
        replace_file(&self.path.join(CHECKPOINT), checkpoint.to_json())?;
        self.end_save()
    }

    /// Writes `files`, and removes the run's earlier results that are not among them.
    fn save_results(&mut self, files: &[(String, String)]) -> Result<(), Error> {
        let entries = fs::read_dir(Path::new(".").join(&self.path));
        let wanted: HashSet<_> = files.iter().map(|it| it.0.as_str()).collect();
        let written: HashSet<_> = self.own.iter().filter_map(|it| it.get(9..)).collect();
        for entry in entries.map_err(cannot_write(&self.path))?.flatten() {
            let name = &*entry.file_name().to_string_lossy().into_owned();
            let is_outdated = written.contains(name)
                && !wanted.contains(name)
                && ![SETTINGS, GRAMMAR, super::DEFINE].contains(&name)
                && self.own.contains(&fingerprint(name, &self.read(name)));
            if is_outdated || is_partial(&entry) {
                fs::remove_file(entry.path()).map_err(cannot_write(&entry.path()))?;
            }
        }
        files
            .iter()
            .try_for_each(|(name, text)| self.put(name, text))
    }

    /// Writes a file. If the user's has its name, that is renamed first.
    fn put(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let (path, found) = (self.path.join(name), self.read(name));
        let new = fingerprint(name, text);
        if found != text {
            let old = fingerprint(name, &found);
            if !is_cut(&found, text) && !self.own.contains(&old) {
                let copy = (1..)
                    .map(|number| path.with_added_extension(format!("{number}.bak")))
                    .find(|copy| copy.symlink_metadata().is_err())
                    .expect("there is no end to them");
                fs::rename(&path, &copy).map_err(cannot_write(&copy))?;
                self.set_aside.push(copy);
            }
            writeln!(self.lock.0, "{new}").map_err(cannot_write(&path))?;
            replace_file(&path, text)?;
            self.own.remove(&old);
        }
        self.own.insert(new);
        Ok(())
    }

    /// Empties the lock file's list, now that the checkpoint tells the run's files.
    fn end_save(&mut self) -> Result<(), Error> {
        // This makes the renames outlast a power cut. Not every system can do it for a directory,
        // and without it the worst case is an earlier checkpoint.
        let _ = File::open(&self.path).and_then(|directory| directory.sync_all());
        let emptied = self.lock.0.set_len(0).and_then(|()| self.lock.0.rewind());
        emptied.map_err(cannot_write(&self.path.join(LOCK)))
    }

    fn read(&self, name: &str) -> String {
        read(&self.path.join(name))
    }
}

/// A file's text. It is empty if there is no file, and like no run's if the file cannot be read.
fn read(path: &Path) -> String {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        Err(cause) => cause.to_string(),
    }
}

/// Eight digits of the text's checksum, a space, and the name.
fn fingerprint(name: &str, text: &str) -> String {
    format!("{:08x} {name}", crc32fast::hash(text.as_bytes()))
}
