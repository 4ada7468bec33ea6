use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use niwaki_lab::search::Progress;
use niwaki_lab::*;
use tempfile::tempdir;

use crate::study_file::{outdoors, parse_with};
use crate::toy::*;

const TWO: &str = "schedule = ['single', 'change1']\nevaluations = 40";

fn study(text: &str) -> Study {
    parse_with(&format!("population = 10\n{text}"), GRAMMAR).unwrap()
}

/// Runs a job, or stops it after its first generation.
fn run(job: &Job, path: &Path, whole: bool) -> Result<(), Error> {
    let experiment = Experiment::new(Layers::parse(job.settings())?, &|_| outdoors(GRAMMAR))?;
    let report = |progress: Progress| match whole || progress.generations == 0 {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    match experiment.evolve(path, report) {
        Err(Error::Stopped) => Ok(()),
        result => result.map(drop),
    }
}

fn apart(job: &Job, whole: bool) -> RunFiles {
    if whole {
        return do_job(job, &|_| outdoors(GRAMMAR), 1, go_on).unwrap();
    }
    let directory = tempdir().unwrap();
    run(job, directory.path(), false).unwrap();
    let read = |file: fs::DirEntry| {
        (
            file.file_name().into_string().unwrap(),
            fs::read(file.path()).unwrap(),
        )
    };
    fs::read_dir(&directory)
        .unwrap()
        .flatten()
        .map(read)
        .collect()
}

/// Does what is missing, and returns its names.
fn complete(path: &Path, text: &str) -> Vec<String> {
    let mut directory = StudyDirectory::open(path, &study(text)).unwrap();
    let pending = directory.pending().unwrap();
    for (job, _) in &pending {
        directory.install(job, &apart(job, true)).unwrap();
    }
    let names = pending.iter().map(|(job, _)| job.name().to_owned());
    names.collect()
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(path).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            let inner = contents(&entry.path()).into_iter();
            all.extend(inner.map(|(file, bytes)| (name.join(file), bytes)));
        } else {
            all.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    all
}

fn census(path: &Path) -> Vec<String> {
    let saved = SavedStudy::open(path).unwrap();
    let line = |system: &SavedSystem| {
        let (begun, finished) = (system.runs().len(), system.finished().count());
        format!("{} {finished}/{begun}/{}", system.name(), system.planned())
    };
    saved.systems().iter().map(line).collect()
}

#[track_caller]
fn refuses(path: &Path, study: &Study, cause: &str) {
    let before = contents(path);
    let error = StudyDirectory::open(path, study).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!(contents(path), before);
}

#[test]
fn a_moved_study_is_extended_by_what_is_missing() {
    let root = tempdir().unwrap();
    let (first, path) = (root.path().join("a/b"), &root.path().join("moved"));
    assert_eq!(complete(&first, TWO), ["single/seed-1", "change1/seed-1"]);
    fs::rename(first, path).unwrap();
    assert!(complete(path, TWO).is_empty());

    let more = "schedule = ['five', 'single']\nevaluations = 40\nruns = 2";
    let expected = ["five/seed-1", "five/seed-2", "single/seed-2"];
    assert_eq!(complete(path, more), expected);
    assert!(complete(path, TWO).is_empty());
    assert_eq!(
        census(path),
        ["single 2/2/2", "change1 1/1/1", "five 2/2/2"]
    );

    let longer = StudyDirectory::open(path, &study(&TWO.replace("40", "80"))).unwrap();
    let spent = longer
        .pending()
        .unwrap()
        .into_iter()
        .map(|(_, spent)| spent);
    assert_eq!(spent.collect::<Vec<_>>(), [40, 40]);
    assert_eq!(
        census(path),
        ["single 0/2/2", "change1 0/1/1", "five 2/2/2"]
    );
}

#[test]
fn a_value_that_becomes_a_list_keeps_its_runs() {
    let root = tempdir().unwrap();
    complete(root.path(), "schedule = 'single'\nevaluations = 40");
    assert_eq!(complete(root.path(), TWO), ["change1/seed-1"]);
    assert_eq!(census(root.path()), ["single 1/1/1", "change1 1/1/1"]);
}

#[test]
fn conflicts_are_refused_once_a_run_has_begun() {
    let root = tempdir().unwrap();
    let (path, windy) = (root.path(), study(&format!("{TWO}\nwind = true")));
    StudyDirectory::open(path, &windy).unwrap();
    complete(path, TWO);
    refuses(path, &windy, "`wind` false, not true");
    refuses(path, &study(&TWO.replace("40", "30")), "40, more than 30");

    let text = format!("population = 10\n{TWO}");
    let with = |grammar: String| parse_with(&text, &grammar).unwrap();
    refuses(path, &with(GRAMMAR.replace("Wait", "Left")), "grammar");
    StudyDirectory::open(path, &with(GRAMMAR.replace('\n', "\r\n"))).unwrap();
}

#[test]
fn foreign_busy_damaged_and_newer_directories_are_left_alone() {
    let root = tempdir().unwrap();
    let (path, study) = (root.path(), &study(TWO));
    fs::write(path.join("notes"), "mine").unwrap();
    refuses(path, study, "neither a study nor an empty directory");
    fs::remove_file(path.join("notes")).unwrap();

    let writer = StudyDirectory::open(path, study).unwrap();
    refuses(path, study, "another process");
    assert_eq!(census(path), ["single 0/0/1", "change1 0/0/1"]);
    drop(writer);

    let manifest = path.join("manifest.toml");
    let sound = fs::read_to_string(&manifest).unwrap();
    for (from, to, cause) in [
        ("study_format = 1", "study_format = 2", "newer"),
        ("name = \"single\"", "name = \"../single\"", "damaged"),
        ("population = 10", "population = ", "damaged"),
    ] {
        fs::write(&manifest, sound.replace(from, to)).unwrap();
        refuses(path, study, cause);
    }
}

#[test]
fn only_the_jobs_own_finished_run_is_taken_in() {
    let root = tempdir().unwrap();
    let mut directory = StudyDirectory::open(root.path(), &study(TWO)).unwrap();
    let job = &study(TWO).jobs().next().unwrap();
    let place = directory.place(job).unwrap();
    run(job, &place, false).unwrap();
    let before = contents(root.path());

    let good = apart(job, true);
    let other = study(&format!("{TWO}\nseed = 2")).jobs().next().unwrap();
    let mut escaping = good.clone();
    escaping.insert("../x".to_owned(), Vec::new());
    let mut cut = good.clone();
    for bytes in cut.values_mut() {
        bytes.truncate(bytes.len() / 2);
    }
    for (job, files, cause) in [
        (job, &apart(job, false), "not finished"),
        (job, &apart(&other, true), "`seed` 2, not 1"),
        (job, &escaping, "a path"),
        (job, &cut, "unsound"),
        (job, &RunFiles::new(), "unsound"),
        (&other, &apart(&other, true), "not one of this study's"),
    ] {
        let error = directory.install(job, files).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(contents(root.path()), before);
    }

    directory.install(job, &good).unwrap();
    directory.install(job, &good).unwrap();
    let local = tempdir().unwrap();
    run(job, local.path(), true).unwrap();
    assert_eq!(contents(&place), contents(local.path()));
}

#[test]
fn a_run_that_was_set_aside_when_the_process_died_comes_back() {
    let root = tempdir().unwrap();
    complete(root.path(), TWO);
    let (before, system) = (contents(root.path()), root.path().join("single"));
    fs::rename(system.join("seed-1"), system.join(".seed-1.aside")).unwrap();
    fs::create_dir(system.join(".seed-1.incoming")).unwrap();
    fs::write(system.join(".seed-1.incoming/best.bt"), "sel").unwrap();
    assert!(complete(root.path(), TWO).is_empty());
    assert_eq!(contents(root.path()), before);
}
