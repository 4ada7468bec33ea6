//! `niwaki watch`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use niwaki_agent::vocabulary;
use niwaki_bt::Program;
use niwaki_platformer::TICKS_PER_SECOND;
use niwaki_report::replay::{Replay, animation};

use super::input;
use super::level::LevelArgs;
use super::rules::RulesArgs;
use crate::watch::{outline, record};

const MAX_PAGE_TICKS: u32 = 30_000;
const MAX_GIF_TICKS: u32 = 3_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in name such as RunRightSafe
    tree: PathBuf,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    rules: RulesArgs,
    /// The new file: a page (.html) of up to 30,000 ticks, or an animation (.gif) of up to 3,000
    #[arg(long, value_name = "FILE", default_value = "replay.html")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// The first tick to show; a second has 15
    #[arg(long, value_name = "TICK", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    from: u32,
    /// The last tick to show [default: the end of the episode]
    #[arg(long, value_name = "TICK")]
    to: Option<u32>,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let (out, from, to) = (args.out.display(), args.from, args.to.unwrap_or(u32::MAX));
    let extension = args.out.extension().unwrap_or_default();
    let (is_gif, limit) = match extension.to_ascii_lowercase().to_str() {
        Some("gif") => (true, MAX_GIF_TICKS),
        Some("html" | "htm") => (false, MAX_PAGE_TICKS),
        _ => bail!("--out must end in .html or .gif, and {out} does not"),
    };
    ensure!(from <= to, "--to {to} is before --from {from}");
    ensure!(
        args.force || !args.out.exists(),
        "{out} exists; --force replaces it"
    );
    let tree = input::read_tree(&args.tree, vocabulary())?;
    let program = Program::compile(&tree, vocabulary())?;
    let (level, rules) = (args.level.generate()?, args.rules.rules());

    let (whole, _) = crate::play(&program, &level, rules);
    let (end, to) = (whole.ticks, to.min(whole.ticks));
    ensure!(from <= end, "--from {from} is past the end, at tick {end}");
    ensure!(
        to - from < limit,
        "{out} can hold {limit} ticks, not {}; choose some with --from and --to",
        to - from + 1
    );
    let outcome = whole.outcome.expect("the episode was played to its end");
    let result = format!("{outcome} after {end} ticks, score {:.1}", whole.score);
    let bytes = if is_gif {
        let mut scenes = Vec::new();
        record(&program, &level, rules, from..=to, |now| {
            scenes.push(now.scene);
        });
        animation(&scenes, TICKS_PER_SECOND)
    } else {
        let name = args.tree.file_name().unwrap_or_default().display();
        let title = format!("{name}: {result}");
        let mut replay = Replay::new(&title, outline(&tree), from, TICKS_PER_SECOND);
        record(&program, &level, rules, from..=to, |now| replay.push(now));
        replay.page().into_bytes()
    };
    std::fs::write(&args.out, bytes).with_context(|| format!("cannot write {out}"))?;
    Ok(format!("{result}\nticks {from} to {to} saved in {out}"))
}
