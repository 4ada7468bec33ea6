//! A stretch of an episode, saved for people to look at.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Error, Result, bail, ensure};
use niwaki_bt::Tree;
use niwaki_lab::{Experiment, OutputFile};
use niwaki_play::{Detail, Episode, Evaluator, Player};
use niwaki_report::replay;

use crate::output::number;

const MAX_PAGE_TICKS: u32 = 30_000;
const MAX_GIF_TICKS: u32 = 3_000;

/// Which ticks of an episode are saved, and where.
#[derive(Clone, Debug, clap::Args)]
pub struct Clip {
    /// The file: a page (.html) of up to 30,000 ticks, or an animation (.gif) of up to 3,000
    #[arg(long, value_name = "FILE", default_value = "replay.html")]
    pub out: PathBuf,
    /// Replace the file even if it is not an earlier replay
    #[arg(long)]
    pub force: bool,
    /// The first tick to show [default: the start of the episode]
    #[arg(long, value_name = "TICK")]
    pub from: Option<u32>,
    /// The last tick to show [default: the end of the episode]
    #[arg(long, value_name = "TICK")]
    pub to: Option<u32>,
}

impl Clip {
    /// As much of an episode as a page holds, in place of whatever is at `out`.
    pub fn page(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            force: true,
            from: None,
            to: Some(MAX_PAGE_TICKS - 1),
        }
    }

    /// Checks all that can be known before the episode is played. Returns whether it is a GIF.
    pub fn check(&self) -> Result<bool> {
        let (out, extension) = (self.out.display(), self.out.extension());
        let is_gif = match extension.unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gif") => true,
            Some("html" | "htm") => false,
            _ => bail!("--out must end in .html or .gif, and {out} does not"),
        };
        if let (Some(from), Some(to)) = (self.from, self.to) {
            ensure!(from <= to, "--to {to} is before --from {from}");
        }
        self.file().check()?;
        Ok(is_gif)
    }

    /// Saves what `draw` makes of the chosen ticks of an `episode`, and says which they were.
    pub fn save(
        &self,
        episode: RangeInclusive<u32>,
        draw: impl FnOnce(RangeInclusive<u32>) -> Result<Vec<u8>>,
    ) -> Result<String> {
        let (out, (start, end)) = (self.out.display(), episode.into_inner());
        let (from, to) = (self.from.unwrap_or(start), self.to.unwrap_or(end).min(end));
        ensure!(from.min(to) >= start, "--from and --to count from {start}");
        ensure!(from <= end, "--from {from} is past the end, at tick {end}");
        let (limit, count) = (self.limit()?, to - from + 1);
        ensure!(
            count <= limit,
            "{out} can hold {limit} ticks, not {count}; choose some with --from and --to"
        );
        self.file().write(draw(from..=to)?)?;
        Ok(format!("ticks {from} to {to} saved in {out}"))
    }

    fn file(&self) -> OutputFile<'_> {
        OutputFile {
            path: &self.out,
            mark: Some("Niwaki replay, format 1"),
            force: self.force,
        }
    }

    fn limit(&self) -> Result<u32> {
        Ok([MAX_PAGE_TICKS, MAX_GIF_TICKS][usize::from(self.check()?)])
    }
}

/// Plays one episode of any game, saves a clip of it under the title `name`, and says what it did.
pub fn watch(
    evaluator: &mut Evaluator,
    tree: &Tree,
    name: &str,
    episode: Episode,
    clip: &Clip,
) -> Result<String> {
    let (is_gif, vocabulary) = (clip.check()?, evaluator.vocabulary().clone());
    let cases = evaluator.description().cases;
    ensure!(episode.case < cases, "--case must be below {cases}");
    let tree = &tree.opened(&vocabulary).completed(&vocabulary);
    let leaves = tree.vocabulary(&vocabulary);
    let (from, mut detail) = (clip.from.unwrap_or(0) as usize, Detail::default());
    let end = clip.to.map_or(usize::MAX, |to| to as usize + 1);
    (detail.measures, detail.frames) = (true, from..end.min(from + clip.limit()? as usize));
    let player = Player::new(replay::unfold(tree, &leaves).0, &vocabulary)?;
    let opponent = evaluator.opponent_in(&player, episode);
    let opponent = opponent.map(|(name, it)| match it == player.tree() {
        true => (name.to_owned(), tree.clone()),
        false => (
            name.to_owned(),
            it.opened(&vocabulary).completed(&vocabulary),
        ),
    });
    if let Some((_, it)) = &opponent {
        evaluator.face(&[replay::unfold(it, &it.vocabulary(&vocabulary)).0])?;
        detail.other_side = true;
    }
    evaluator.verify(&[&player], &[episode])?;
    let trace = evaluator.trace(&player, &[episode], &detail)?.pop();
    let trace = trace.filter(|trace| !trace.ticks.is_empty());
    let mut trace = trace.context("this game does not trace its episodes; see `Task::trace`")?;
    trace.metrics = evaluator.description().metrics.clone();

    let (last, score) = (trace.ticks.len() - 1, number(trace.outcome.score()));
    let against = opponent
        .as_ref()
        .map_or(String::new(), |it| format!(" against {}", it.0));
    let result = format!(
        "seed {}, {last} ticks, score {score}{against}",
        episode.seed
    );
    let saved = clip.save(0..=u32::try_from(last)?, |ticks| {
        let ticks = *ticks.start() as usize..*ticks.end() as usize + 1;
        if is_gif {
            return replay::gif(&trace, ticks).map_err(Error::msg);
        }
        let title = format!("{name}: {result}");
        let mut occasion = replay::Occasion::default();
        (occasion.title, occasion.seed, occasion.is_noisy) =
            (&title, episode.seed, evaluator.is_noisy());
        occasion.opponent = opponent.as_ref().map(|(name, tree)| (&**name, tree));
        Ok(replay::page(occasion, tree, &vocabulary, &trace, ticks).into_bytes())
    })?;
    Ok(format!("{result}\n{saved}"))
}

/// [`watch`], on an experiment's first test seed.
pub fn watch_test(experiment: &Experiment, tree: &Tree, name: &str, clip: &Clip) -> Result<String> {
    let seed = experiment
        .settings
        .test_seeds
        .seeds()
        .next()
        .context("there is no test seed")?;
    watch(
        &mut experiment.evaluator()?,
        tree,
        name,
        Episode { seed, case: 0 },
        clip,
    )
}
