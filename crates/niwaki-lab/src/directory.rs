//! The files of a run.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use niwaki_bt::{Tree, Vocabulary};

use crate::{Error, Record};

const GENERATIONS: &str = "generations.csv";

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

pub(crate) struct RunDirectory {
    path: PathBuf,
    generations: csv::Writer<File>,
    columns: usize,
}

impl RunDirectory {
    /// Fails unless `path` is free, or an empty directory.
    pub fn ensure_vacant(path: &Path) -> Result<(), Error> {
        // Joined to `.`, an empty path means the same here as it does when files are written.
        match fs::read_dir(Path::new(".").join(path)).map(|mut entries| entries.next()) {
            Ok(None) => Ok(()),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            Err(cause) if !path.is_file() => Err(cannot_write(path)(cause)),
            _ => Err(Error::Occupied(path.to_owned())),
        }
    }

    pub fn create(
        path: &Path,
        settings: &str,
        grammar: &str,
        metrics: &[String],
    ) -> Result<Self, Error> {
        Self::ensure_vacant(path)?;
        fs::create_dir_all(path).map_err(cannot_write(path))?;
        // Of two runs that start in one directory at once, only one can create these.
        let create = |name: &str, text: &str| {
            let path = path.join(name);
            let file = File::create_new(&path)
                .and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
            file.map_err(cannot_write(&path))
        };
        create("settings.toml", settings)?;
        create("grammar.bnf", grammar)?;
        let generations = csv::Writer::from_writer(create(GENERATIONS, "")?);

        let mut header = COLUMNS.map(str::to_owned).to_vec();
        header.extend(metrics.iter().map(|metric| format!("test_{metric}")));
        let mut directory = Self {
            path: path.to_owned(),
            generations,
            columns: header.len(),
        };
        directory.append(header)?;
        Ok(directory)
    }

    pub fn add_generation(&mut self, record: &Record) -> Result<(), Error> {
        let mut row = vec![
            record.generation.to_string(),
            record.evaluations.to_string(),
            record.best_fitness.to_string(),
            record.mean_fitness.to_string(),
            record.best_length.to_string(),
            record.mean_length.to_string(),
            record.best_blocks.to_string(),
            record.mean_blocks.to_string(),
        ];
        if let Some(test) = &record.test {
            row.push(test.mean().to_string());
            row.extend(
                test.totals()
                    .map(|(_, total)| (total / test.seeds() as f64).to_string()),
            );
        }
        self.append(row)
    }

    pub fn save_best(&self, tree: &Tree, vocabulary: &Vocabulary) -> Result<(), Error> {
        self.replace("best.bt", &tree.to_string())?;
        self.replace("best.xml", &tree.to_xml(vocabulary))
    }

    fn append(&mut self, mut row: Vec<String>) -> Result<(), Error> {
        row.resize(self.columns, String::new());
        let written = self.generations.write_record(row).map_err(io::Error::from);
        written
            .and_then(|()| self.generations.flush())
            .map_err(cannot_write(&self.path.join(GENERATIONS)))
    }

    /// Writes beside the file and renames, so that a killed run leaves a whole tree.
    fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
        let (path, partial) = (
            self.path.join(name),
            self.path.join(format!("{name}.partial")),
        );
        fs::write(&partial, format!("{}\n", text.trim_end()))
            .and_then(|()| fs::rename(&partial, &path))
            .map_err(cannot_write(&path))
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}
