//! Where a run's figures come from: against whom they were made, and which command gives them again.

use niwaki_lab::{Opponents, SavedRun};

use super::Host;

/// " against …", for a run's test scores and fresh scores. It is empty in a game of one side.
pub(super) fn tested_against(run: &SavedRun) -> String {
    run.opponents()
        .map_or(String::new(), |it| format!(" against {}", it.tested))
}

/// The same for its training scores, its hall of fame and its cast.
pub(super) fn trained_against(run: &SavedRun) -> String {
    run.opponents().map_or(String::new(), |it| {
        let unit = if it.counts_wins {
            " (1 for a win, -1 for a loss)"
        } else {
            ""
        };
        format!(" against {}{unit}", it.trained)
    })
}

/// The same for what is measured anew with the run's own settings.
pub(super) fn played_against(run: &SavedRun) -> String {
    match run.opponents() {
        Some(it) if it.given.is_empty() => " against the whole tree".to_owned(),
        Some(it) if it.is_self_play => format!(" against the whole tree and {}", it.tested),
        _ => tested_against(run),
    }
}

/// The command that plays one of a finished run's tree files on the training seeds from `first` to `last`.
pub(super) fn eval_command(
    run: &SavedRun,
    file: &str,
    [first, last]: [i64; 2],
    host: &dyn Host,
) -> Option<String> {
    let path = |name: &str| run.directory().join(name).to_string_lossy().into_owned();
    let tests = run.settings().test_seeds.seeds();
    let ranges = [
        (first, last.min(tests.start() - 1)),
        (first.max(tests.end() + 1), last),
    ];
    let ranges = Vec::from_iter(
        ranges
            .iter()
            .filter(|it| it.0 <= it.1)
            .map(|it| format!("{}-{}", it.0, it.1)),
    );
    let mut words = vec![
        "eval".to_owned(),
        path(file),
        "--seeds".to_owned(),
        ranges.join(","),
        "--settings".to_owned(),
        path("settings.toml"),
    ];
    if let Some(Opponents {
        is_self_play: true,
        pool,
        ..
    }) = run.opponents()
    {
        words.push("--opponent".to_owned());
        words.extend(pool?.iter().map(|it| path(it)));
    }
    host.command(run, &words)
        .filter(|_| run.is_finished() && run.imitation().is_none_or(|it| !it.is_without_game))
}
