//! Records a tree's play for people to look at.

use std::ops::RangeInclusive;

use anyhow::Result;
use niwaki_agent::{Inspection, NavigationView, vocabulary};
use niwaki_app::Clip;
use niwaki_bt::{Mark, Marker, Program, Tree};
use niwaki_lab::Experiment;
use niwaki_platformer::art::{self, Scene};
use niwaki_platformer::{Feature, Level, Rules, TICKS_PER_SECOND};
use niwaki_play::Episode;
use niwaki_report::replay::{Timeline, indexed_gif, unfold};
use niwaki_stage::{Frame, Frames, MapColumn, Visit};

use crate::benchmark::full_level_name;
use crate::level_play::{LevelPlay, ending};

/// The longest link, in columns: one that starts this far off the screen can still cross it.
const LONGEST_LINK: i32 = 12;

/// Plays a level, saves a clip of it under the title `name`, and says what it did.
pub fn watch(tree: &Tree, name: &str, level: &Level, rules: Rules, clip: &Clip) -> Result<String> {
    let (tree, lines) = unfold(&tree.opened(vocabulary()), &tree.vocabulary(vocabulary()));
    let (is_gif, program) = (clip.check()?, Program::compile(&tree, vocabulary())?);
    let (end, _) = crate::play(&program, level, rules);
    let result = format!(
        "{} after {} ticks, score {:.1}",
        ending(&end),
        end.ticks,
        end.score
    );
    let record = |ticks: RangeInclusive<u32>,
                  keep: &mut dyn FnMut(usize, Frame, Vec<Visit>, Vec<Mark>)| {
        let mut marker = Marker::new(&tree, vocabulary(), level.seed().into()).ok();
        let mut play = LevelPlay::new(&program, level, rules);
        play.inspects = true;
        let mut show = |play: &mut LevelPlay| {
            let now = play.world.summary().ticks;
            play.inspects = ticks.contains(&(now + 1));
            let answers = Vec::from_iter(play.visits.iter().map(|it| (it.0.node, it.0.status())));
            let marks = marker
                .as_mut()
                .filter(|_| play.world.outcome().is_none())
                .map(|it| it.tick(&answers));
            if ticks.contains(&now) {
                keep(
                    now as usize,
                    frame(play),
                    visits(play),
                    marks.unwrap_or_default(),
                );
            }
        };
        let mut end = play.watched(Some((*ticks.end()).into()), &mut show);
        show(&mut end);
    };
    let saved = clip.save(1..=end.ticks, |ticks| {
        if is_gif {
            let mut scenes = Vec::new();
            record(ticks, &mut |_, frame, _, _| scenes.push(frame.scene));
            let pictures = scenes.iter().map(|scene| scene.picture().into_indexed());
            return Ok(indexed_gif(art::palette(), pictures, TICKS_PER_SECOND));
        }
        let title = format!("{name}{}: {result}", unusual_rules(rules));
        let mut timeline = Timeline::new(
            &title,
            vec![lines],
            *ticks.start() as usize..*ticks.end() as usize + 1,
            TICKS_PER_SECOND,
        );
        timeline.add_agent("", 0, None);
        let mut drawn = Frames::default();
        record(ticks, &mut |now, frame, visits, marks| {
            drawn.push(frame);
            timeline.push(now, visits, marks);
        });
        let page = timeline.page(Frames::MARKUP, Frames::SCRIPT, &drawn, art::sheet());
        Ok(page.into_bytes())
    })?;
    Ok(format!("{result}\n{saved}"))
}

/// The rules that are not the defaults, each after a comma.
fn unusual_rules(rules: Rules) -> String {
    let usual = Rules::default();
    let mode = (rules.mode != usual.mode).then(|| format!(", starting {}", rules.mode));
    let clock =
        (rules.time_limit != usual.time_limit).then(|| format!(", {} seconds", rules.time_limit));
    mode.into_iter().chain(clock).collect()
}

/// [`watch`], on the first level of an experiment's test set.
pub(crate) fn watch_test(
    experiment: &Experiment,
    tree: &Tree,
    name: &str,
    clip: &Clip,
) -> Result<String> {
    let benchmark = crate::Benchmark::new(&crate::game::setup(&experiment.own)?)?;
    let seed = experiment.settings.test_seeds.seeds().next().unwrap_or(1);
    let episode = Episode {
        seed,
        case: benchmark.test_cases().start,
    };
    let place = benchmark.origin(episode).map(|spec| full_level_name(&spec));
    let name = format!(
        "{name} on {}",
        place.as_deref().unwrap_or("its first level")
    );
    watch(
        tree,
        &name,
        &benchmark.level(episode)?,
        benchmark.rules(),
        clip,
    )
}

/// The leaves that have run in a tick.
fn visits(play: &LevelPlay) -> Vec<Visit> {
    let shown = |(ran, inspection): &(niwaki_play::Visit, Inspection)| {
        let answer = match (ran.acted, ran.failed) {
            (true, _) => "acted",
            (false, true) => "failure",
            (false, false) => "success",
        };
        let pixels =
            |track: &Vec<(f32, f32)>| track.iter().map(|&(x, y)| (x as i32, y as i32)).collect();
        let mut visit = Visit::new(ran.node, vocabulary().leaves()[ran.leaf].name(), answer);
        visit.cells = inspection.cells.clone();
        visit.tracks = inspection.tracks.iter().map(pixels).collect();
        visit.course = (visit.tracks.pop_if(|_| inspection.ends_with_course)).unwrap_or_default();
        visit.value = inspection.value.clone();
        visit
    };
    play.visits.iter().map(shown).collect()
}

/// The world after some ticks, and the tree's answer to it. The last of an episode has no answer.
fn frame(play: &LevelPlay) -> Frame {
    let (seen, so_far) = (play.world.observe(), play.world.summary());
    let navigation = play.agent.navigation();
    let path = navigation.path().iter();
    let [time, coins, kills] = [so_far.time_left, so_far.coins, so_far.kills].map(i64::from);
    let mut frame = Frame::default();
    frame.scene = art::scene(&play.world);
    frame.cell = seen.cell();
    frame.keys = play.keys.bits();
    frame.tally = [so_far.score.round() as i64, time, coins, kills];
    frame.state = (so_far.outcome).map_or(seen.mode().to_string(), |_| ending(&so_far));
    frame.hurt = play.is_hurt;
    frame.map = map_around(navigation, &frame.scene);
    frame.path = path.map(|link| (link.to.column, link.to.row)).collect();
    frame
}

/// The columns of the agent's map in and around a scene.
fn map_around(navigation: NavigationView<'_>, scene: &Scene) -> Vec<(i32, MapColumn)> {
    let first = scene.tiles[0].0;
    let columns = first - LONGEST_LINK..first + scene.tiles.len() as i32 + LONGEST_LINK;
    let node = |from: niwaki_agent::Node| {
        let links = navigation.links(from).into_iter();
        let offsets = links.map(|link| (link.to.column - from.column, link.to.row - from.row));
        (from.row, offsets.collect())
    };
    let column = |column| {
        let known = navigation.columns().get(usize::try_from(column).ok()?)?;
        let masks = [
            known.visible(),
            known.solid(),
            known.rows(Feature::Obstacle),
        ];
        let nodes = navigation.nodes(column).map(node).collect();
        Some((column, MapColumn::new(masks, nodes)))
    };
    columns.filter_map(column).collect()
}
