//! `report`

use std::cell::Cell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{Experiment, Explanation, SavedRun, explain};
use niwaki_play::{join_command, stoppable};
use niwaki_report::{Host, Live, Published, RunState};
use serde_json::json;

use crate::{Clip, Context, interrupt, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory of a run or a study, finished or not
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to write the page, tables and figures [default: DIR/report]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files there even if they are not part of an earlier report
    #[arg(long)]
    force: bool,
}

/// The least time between two writes of a live page.
const REFRESH: Duration = Duration::from_secs(3);
/// How many times as long as a write took the run works before the next.
const WORK_PER_REFRESH: u32 = 10;

fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}

/// The program, with the game that it was given.
struct Player<'a> {
    context: &'a Context<'a>,
    given: Experiment,
    live: Option<Live>,
    has_warned: Cell<bool>,
}

impl<'a> Player<'a> {
    fn new(context: &'a Context<'a>, given: Experiment) -> Self {
        Self {
            context,
            given,
            live: None,
            has_warned: Cell::new(false),
        }
    }

    fn warn_once(&self, message: &str) {
        if !self.has_warned.replace(true) {
            warn(message);
        }
    }

    /// The run's experiment, if it is of this game.
    fn experiment(&self, run: &SavedRun) -> Option<Experiment> {
        Experiment::of_run(self.given.game.clone(), run).ok()
    }
}

impl Host for Player<'_> {
    fn published(&self, run: &SavedRun) -> Option<Published> {
        self.context.frontend.published(run)
    }

    fn vocabulary(&self, run: &SavedRun) -> Option<Vocabulary> {
        Some(self.experiment(run)?.game.vocabulary().clone())
    }

    fn replay(&self, run: &SavedRun, tree: &Tree, title: &str, out: &Path) -> bool {
        if run.imitation().is_some_and(|it| it.is_without_game) {
            return false;
        }
        let made = Experiment::of_run(self.given.game.clone(), run)
            .map_err(|error| anyhow!("{error}; give `--game` with the game that made the run"))
            .and_then(|experiment| {
                self.context
                    .frontend
                    .replay(&experiment, tree, title, &Clip::page(out))
            });
        // A game may have ended with the interruption, and the last replay is better than none.
        let earlier = run.directory().join("report").join("replay-1.html");
        if made.is_err() && self.live.is_some() && interrupt::requested() {
            return std::fs::copy(earlier, out).is_ok();
        }
        if let Err(error) = &made {
            self.warn_once(&format!("{title} has no replay: {error:#}"));
        }
        made.is_ok()
    }

    fn explain(&self, run: &SavedRun, tree: &Tree) -> Option<Explanation> {
        let experiment = self.experiment(run)?.with_self_as(tree);
        let evaluator = &mut experiment.evaluator().ok()?;
        let tree = tree.opened(evaluator.vocabulary());
        explain(evaluator, &tree, &run.settings().first_seeds()).ok()
    }

    fn command(&self, run: &SavedRun, words: &[String]) -> Option<String> {
        let game = match self.experiment(run) {
            Some(_) => self.given.inputs.game.as_deref(),
            None => Some("GAME"),
        };
        let words = [self.context.cli.get_name()]
            .into_iter()
            .chain(words.iter().map(String::as_str));
        join_command(words.chain(game.into_iter().flat_map(|it| ["--game", it])))
    }

    fn live(&self) -> Option<Live> {
        self.live.clone()
    }
}

/// The page of a run that is going on. A page that cannot be written does not stop the run.
pub(super) struct LivePage<'a> {
    directory: &'a Path,
    player: Player<'a>,
    due: Instant,
}

impl<'a> LivePage<'a> {
    /// Says where the page will be.
    pub fn announce(
        directory: &'a Path,
        experiment: &Experiment,
        context: &'a Context<'a>,
    ) -> Self {
        let page = directory.join("report").join("index.html");
        let _ = writeln!(
            io::stderr(),
            "follow the run in {}",
            std::path::absolute(&page).unwrap_or(page).display()
        );
        let live = Live {
            state: RunState::Going,
            share: 0.0,
            progress: String::new(),
            pause: REFRESH,
        };
        let player = Player {
            live: Some(live),
            ..Player::new(context, experiment.clone())
        };
        Self {
            directory,
            player,
            due: Instant::now(),
        }
    }

    /// Writes it anew, if that is due.
    pub fn refresh(&mut self, share: f64, progress: String) {
        let start = Instant::now();
        if let Some(live) = &mut self.player.live {
            (live.share, live.progress) = (share, progress);
        }
        if start >= self.due && self.write() {
            let pause = REFRESH.max(start.elapsed() * WORK_PER_REFRESH);
            self.player.live.iter_mut().for_each(|it| it.pause = pause);
            self.due = Instant::now() + pause;
        }
    }

    /// Writes it for the last time.
    pub fn finish(mut self, is_done: bool) {
        if let Some(live) = &mut self.player.live {
            live.state = if is_done {
                RunState::Done
            } else {
                RunState::Stopped
            };
            live.progress = format!("{:.0}% of its budget is spent", 100.0 * live.share);
        }
        // A run that was interrupted has nothing more to warn of.
        self.player.has_warned.set(interrupt::requested());
        stoppable(|| false, || self.write());
    }

    /// Returns whether there is a run yet.
    fn write(&self) -> bool {
        let has_begun = SavedRun::is_run(self.directory);
        if has_begun
            && let Err(error) = niwaki_report::report(
                self.directory,
                &self.directory.join("report"),
                &self.player,
                false,
            )
        {
            self.player.warn_once(&error.to_string());
        }
        has_begun
    }
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let out = args.out.clone().unwrap_or(args.directory.join("report"));
    let game = context.experiment()?;
    let written = niwaki_report::report(
        &args.directory,
        &out,
        &Player::new(context, game),
        args.force,
    )?;
    let (finished, planned) = (written.finished_runs, written.planned_runs);
    let files: Vec<_> = written
        .files
        .iter()
        .map(|it| it.to_string_lossy())
        .collect();
    if context.wants_json() {
        return output::json(&json!({
            "page": written.page.to_string_lossy(),
            "files": files,
            "systems": written.systems,
            "planned_runs": planned,
            "finished_runs": finished,
        }));
    }
    let count = |extension| files.iter().filter(|it| it.ends_with(extension)).count();
    let beside = format!("{} CSV and {} SVG files", count(".csv"), count(".svg"));
    Ok(output::table([
        ("finished runs", format!("{finished} of {planned}")),
        ("page", written.page.display().to_string()),
        ("beside it", beside),
    ]))
}
