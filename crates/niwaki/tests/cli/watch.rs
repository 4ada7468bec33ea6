//! `niwaki watch`, against an episode that is played here.

use std::process::Command;

use niwaki_agent::{Agent, vocabulary};
use niwaki_bt::{Program, Runner, Tree};
use niwaki_platformer::{Keys, Level, LevelSpec, LevelType, Rules, World, art};
use serde_json::{Value, json};

use crate::Sandbox;

const TREE: &str = "selector { sequence { EnemyAhead RunRight } DefaultGoRight }";

struct Tick {
    world: World,
    /// The agent after it has answered the world with `keys`.
    agent: Agent,
    keys: Keys,
    node: usize,
}

/// `TREE` on seed 1 at difficulty 1, with 20 seconds.
fn episode() -> Vec<Tick> {
    let tree = Tree::parse(TREE, vocabulary()).unwrap();
    let mut runner = Runner::new(&Program::compile(&tree, vocabulary()).unwrap());
    let level = Level::generate(&LevelSpec::new(1, 1, LevelType::Overground)).unwrap();
    let mut world = World::new(&level, Rules::new(20, Rules::default().mode));
    let (mut agent, mut ticks) = (Agent::default(), Vec::new());
    while world.outcome().is_none() {
        // A copy of the runner and the agent tells which node acts.
        let (mut node, mut copy, seen) = (0, agent.clone(), &world.observe());
        copy.begin_tick(runner.program(), seen);
        runner.clone().poll(|call| {
            node = call.node();
            Some(copy.run_leaf(call, seen, &mut Keys::default()))
        });
        let keys = agent.act(&mut runner, seen);
        ticks.push(Tick {
            world: world.clone(),
            agent: agent.clone(),
            keys,
            node,
        });
        world.step(keys);
    }
    ticks
}

#[test]
fn a_gif_shows_the_chosen_ticks() {
    let sandbox = Sandbox::new();
    sandbox.write("t.bt", TREE);
    sandbox.text("watch t.bt --difficulty 1 --time-limit 20 --from 40 --to 45 --out a.GIF");
    let file = std::fs::File::open(sandbox.path("a.GIF")).unwrap();
    let mut decoder = gif::Decoder::new(file).unwrap();
    let palette = decoder.global_palette().unwrap().to_vec();
    for tick in &episode()[39..45] {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let rgb = (frame.buffer.iter()).flat_map(|&index| &palette[3 * usize::from(index)..][..3]);
        assert!(rgb.eq(&art::draw(&tick.world).rgb()));
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[test]
fn bad_requests_are_refused_and_files_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.refuses("watch NOP --out a.png", &["a.png", ".html or .gif"]);
    sandbox.refuses("watch NOP --from 9 --to 8", &["--to 8", "--from 9"]);
    sandbox.refuses("watch NOP --time-limit 1 --from 16", &["tick 15"]);
    sandbox.refuses("watch NOP --time-limit 300 --out a.gif", &["3000", "--to"]);
    sandbox.write("replay.html", "mine");
    sandbox.refuses("watch NOP", &["exists", "--force"]);
    assert_eq!(sandbox.read("replay.html"), "mine");
    sandbox.text("watch NOP --to 2 --mode Small --force");
    assert!(sandbox.read("replay.html").contains(r#"[[0,"small"]]"#));
}

#[test]
#[cfg(unix)]
fn a_name_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("<!--<b>.bt", TREE);
    sandbox.text("watch <!--<b>.bt --to 2");
    assert!(
        sandbox
            .read("replay.html")
            .contains(r"\u003c!--\u003cb>.bt")
    );
}

/// Points of the screen with the key of an overlay, and whether it must cover them.
fn points(tick: &Tick) -> Vec<(Value, bool)> {
    let (column, row) = tick.world.observe().cell();
    let camera = tick.world.screen_left() as i32;
    let point = |key, (column, row): (i32, i32), is_covered| {
        let x = 16 * column + 8 - camera;
        let is_shown = (0..320).contains(&x) && (0..15).contains(&row);
        is_shown.then(|| (json!([key, [x, 16 * row + 8]]), is_covered))
    };
    let navigation = tick.agent.navigation();
    let path = navigation.path().iter();
    let mut points = vec![
        point("p", (column, 0), false),
        point("g", (column, 0), false),
    ];
    points.extend(path.map(|link| point("p", (link.to.column, link.to.row), true)));
    points.extend(
        (navigation.nodes(column + 2)).map(|node| point("g", (node.column, node.row), true)),
    );
    let known = navigation.columns()[column as usize];
    let marked = !known.visible() | known.rows(niwaki_platformer::Feature::Obstacle);
    points.extend((0..15).map(|row| point("m", (column, row), marked >> row & 1 != 0)));
    if tick.node == 3 {
        // EnemyAhead has just read the five columns ahead.
        let cell = |ahead| point("c", (column + ahead, row), (1..=5).contains(&ahead));
        points.extend((0..=6).map(cell));
    }
    points.into_iter().flatten().collect()
}

#[test]
#[ignore = "needs chromium"]
fn the_page_shows_the_episode() {
    let (sandbox, ticks) = (Sandbox::new(), episode());
    sandbox.write("t.bt", TREE);
    sandbox.text("watch t.bt --difficulty 1 --time-limit 20");
    let reacts = ticks.iter().position(|tick| tick.node == 3).unwrap();
    let mode = |at: usize| ticks[at].world.observe().mode();
    let hurt = (1..ticks.len())
        .find(|&at| mode(at) < mode(at - 1))
        .unwrap();
    let chosen = [ticks.len() - 1, 30, hurt + 1, reacts];
    let probes = chosen.map(|at| {
        let points: Vec<_> = points(&ticks[at])
            .into_iter()
            .map(|point| point.0)
            .collect();
        json!({ "at": at + 1, "points": points })
    });
    let (page, driver) = (sandbox.read("replay.html"), include_str!("watch.js"));
    let script = format!("const PROBES = {};\n{driver}", json!(probes));
    sandbox.write("driven.html", format!("{page}<script>{script}</script>"));

    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom \
        --disable-background-networking --disable-component-update --virtual-time-budget=5000";
    let user = Command::new("id").arg("-u").output();
    let is_root = user.is_ok_and(|user| user.stdout == b"0\n");
    let output = Command::new("chromium")
        .args(flags.split(' ').chain(is_root.then_some("--no-sandbox")))
        .arg(format!(
            "--user-data-dir={}",
            sandbox.path("profile").display()
        ))
        .arg(format!("file://{}", sandbox.path("driven.html").display()))
        .output()
        .expect("chromium is on PATH");
    let dom = String::from_utf8(output.stdout).unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let report: Value = serde_json::from_str(dom.split("@@").nth(1).expect(&errors)).unwrap();

    let end = ticks.len() + 1;
    assert_eq!(report["moves"], json!([1, 2, 12, 11, 10, hurt + 1, end]));
    assert_eq!(report["played"], json!([true, 0]));
    assert!(
        report["title"]
            .as_str()
            .unwrap()
            .starts_with("t.bt on seed 1, difficulty 1, overground, ")
    );
    for (index, at) in chosen.into_iter().enumerate() {
        let tick = &ticks[at];
        let mix = |hash: u32, byte: u8| hash.wrapping_mul(31).wrapping_add(byte.into());
        let names = ["left", "right", "down", "jump", "speed"]
            .into_iter()
            .enumerate();
        let held = names.filter(|(bit, _)| tick.keys.bits() >> bit & 1 != 0);
        let expected = json!({
            "hash": art::draw(&tick.world).rgb().into_iter().fold(0, mix),
            "score": tick.world.summary().score.round() as i64,
            "keys": held.map(|(_, name)| name).collect::<Vec<_>>(),
            "lit": match tick.node {
                3 => json!(["selector", "sequence", "RunRight"]),
                _ => json!(["selector", "DefaultGoRight"]),
            },
            "overlays": points(tick).into_iter().map(|point| point.1).collect::<Vec<_>>(),
        });
        assert_eq!(report["views"][index], expected, "tick {}", at + 1);
    }
}

#[test]
fn a_stray_block_in_the_top_row_makes_no_night() {
    let sky = |top: &str| {
        let text = format!(
            "{top}\n{}M------------------F\nXXXXXXXXXXXXXXXXXXXX",
            "--------------------\n".repeat(12)
        );
        let world = World::new(&Level::from_text(&text).unwrap(), Rules::default());
        art::draw(&world).rgb()[3 * 320 * 20..][..3].to_vec()
    };
    assert_eq!(sky("----------X---------"), sky("--------------------"));
    assert_ne!(sky("----XXXXXX-XXXXXXXXX"), sky("--------------------"));
}
