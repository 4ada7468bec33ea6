//! Things, maps, memory and paths, in a simulation whose answers can be worked out by hand.

use niwaki_bt::{Format, Status, Tree};
use niwaki_play::*;

/// The player starts at `@`, and sees two cells to each side.
const MAP: [&str; 5] = ["#######", "#@.#.c#", "#..#..#", "#c...g#", "#######"];
const WAYS: [(&str, [f64; 2]); 4] = [
    ("North", [0.0, -1.0]),
    ("South", [0.0, 1.0]),
    ("West", [-1.0, 0.0]),
    ("East", [1.0, 0.0]),
];

/// An episode has as many ticks as its seed. The score is the id of the last thing that was hit.
struct Cave {
    at: [f64; 2],
    taken: Vec<[f64; 2]>,
    hit: f64,
    ticks_left: i64,
}

impl Simulation for Cave {
    const NAME: &str = "cave";

    fn register(leaves: &mut Registry<Self>) {
        let grunt = Kind::new("Grunt")
            .solid()
            .remembered()
            .with(Measure::whole("Hp", "", 0..=3));
        let world = WorldBuilder::default()
            .map()
            .kind(Kind::new("Coin").remembered())
            .kind(grunt)
            .kind(Kind::new("Wall").solid());
        let world = WAYS.iter().fold(world, |it, (way, by)| {
            it.step(format!("move(way: {way})"), *by)
        });
        leaves.world(world, |game, sighting| {
            (sighting.at, sighting.map.width) = (game.at, MAP[0].len());
            for (row, y) in MAP.iter().zip(0..) {
                for (sign, x) in row.chars().zip(0..) {
                    let mut thing = Thing::at(x.into(), y.into());
                    (thing.id, thing.fields[0]) = (7.0, 3.0);
                    let is_seen = (0..2).all(|axis| (thing.at[axis] - game.at[axis]).abs() <= 2.0);
                    let cell = if sign == '#' {
                        MapSighting::cell(2)
                    } else {
                        MapSighting::OPEN
                    };
                    sighting.map.cells.push(if is_seen { cell } else { 0 });
                    let kind = "cg"
                        .find(sign)
                        .filter(|_| is_seen && !game.taken.contains(&thing.at));
                    thing.id += f64::from(5 - x);
                    sighting.things.extend(kind.map(|it| (it, thing)));
                }
            }
        });
        leaves.condition("IsLow", "", |game| game.at[1] == 3.0);
        leaves.action("Wait", "", |_| {});
        leaves.action_with(
            Action::new("Move", "").with_category("way", &WAYS.map(|it| it.0)),
            |game, way, _| {
                game.at = [0, 1].map(|axis| game.at[axis] + WAYS[way[0] as usize].1[axis]);
                Status::Acted
            },
        );
        leaves.action_with(
            Action::new("Hit", "").with_thing("target", &["Grunt"]),
            |game, id, _| {
                game.hit = id[0];
                Status::Acted
            },
        );
        leaves.idle("Wait");
    }

    fn start(seed: i64) -> Self {
        Self {
            at: [1.0; 2],
            taken: Vec::with_capacity(99),
            hit: 0.0,
            ticks_left: seed,
        }
    }

    fn step(&mut self) {
        self.ticks_left -= 1;
        self.taken
            .extend(Some(self.at).filter(|it| !self.taken.contains(it)));
    }

    fn is_over(&self) -> bool {
        self.ticks_left == 0
    }

    fn score(&self) -> f64 {
        self.hit
    }
}

fn prepared(text: &str) -> (Evaluator, Player) {
    let evaluator = Simulated::<Cave>::new().unwrap().evaluator(1).unwrap();
    let (vocabulary, tree) = (
        evaluator.vocabulary(),
        Tree::parse(text, evaluator.vocabulary()).unwrap(),
    );
    for format in [Format::Text, Format::Xml] {
        let again = Tree::parse(&tree.export(format, vocabulary), vocabulary).unwrap();
        assert_eq!(again.root(), tree.completed(vocabulary).root(), "{text}");
    }
    let player = Player::new(tree, vocabulary).unwrap();
    (evaluator, player)
}

/// A letter for each tick: that of the way, `H` for a hit, and `.` for waiting.
fn steps(text: &str, ticks: i64) -> String {
    let (mut evaluator, player) = prepared(text);
    let traces = evaluator
        .trace(
            &player,
            &[Episode {
                seed: ticks,
                case: 0,
            }],
            &Detail::default(),
        )
        .unwrap();
    let names = traces[0]
        .ticks
        .iter()
        .filter_map(|it| Some(evaluator.vocabulary().leaves()[it.action.as_ref()?.leaf].name()));
    names
        .map(|it| {
            if it == "Wait" {
                "."
            } else {
                &it.trim_start_matches("Move(")[..1]
            }
            .to_owned()
        })
        .collect()
}

#[test]
fn paths_go_round_walls_and_stop_beside_what_is_solid() {
    assert_eq!(steps("go_to(Coin)", 4), "SS..");
    // Of equally short paths, the first by the moves' names is taken.
    assert_eq!(steps("selector { go_to(Coin) explore }", 11), "SSEEENEN...");
    assert_eq!(
        steps(
            "selector { sequence { (Grunt.Steps == 0) Hit(Grunt) } go_to(Grunt) explore }",
            7
        ),
        "SESEEHH"
    );
    // Every way to the second coin is beside the grunt.
    assert_eq!(
        steps(
            "selector { go_to(Coin, avoiding: Grunt) explore(avoiding: Grunt) }",
            6
        ),
        "SSEE.."
    );
    assert_eq!(steps("flee(Coin)", 3), "E..");
}

#[test]
fn conditions_know_what_was_seen_and_fail_on_what_is_unknown() {
    for (condition, holds) in [
        ("any(Coin, x: 0, y: 1..)", true),
        ("any(Coin, x: 1..)", false),
        ("(count(Wall, x: -1..1, y: -1..1) == 5)", true),
        ("(count(Coin) == 1)", true),
        ("(Coin.Y >= Coin.Steps)", true),
        ("(Coin.Distance <= 2)", true),
        ("(Wall.Y == -1)", true),
        ("(Player.X + Player.Y == 2)", true),
        ("known(Grunt.Hp)", false),
        ("(Grunt.Hp != 1)", false),
        ("(Grunt.X <= 99)", false),
        ("(min(Grunt.X, Coin.Y, 5) == 2)", true),
        ("(since(IsLow) >= 0)", false),
        ("(change(Coin.Y) == 0)", true),
        ("Hit(Grunt)", false),
    ] {
        let taken = steps(
            &format!("sequence {{ {condition} Move(East) }}")
                .replace("sequence { Hit(Grunt) Move(East) }", "Hit(Grunt)"),
            1,
        );
        assert_eq!(taken, if holds { "E" } else { "." }, "{condition}");
    }
}

#[test]
fn memory_counts_the_ticks_in_which_it_is_not_asked() {
    let tree = "selector { sequence { (since(IsLow) == 2) Move(East) } sequence { IsLow Move(North) } go_to(Coin) }";
    assert_eq!(steps(tree, 6), "SSN.E.");
    assert_eq!(
        steps(
            "selector { go_to(Coin) sequence { (change(Player.Y) == 1) Move(East) } }",
            4
        ),
        "SSE."
    );
}

#[test]
fn an_action_gets_the_id_of_its_thing() {
    let (mut evaluator, player) = prepared("selector { Hit(Grunt) explore }");
    assert_eq!(
        evaluator
            .roll_out(&[(&player, Episode { seed: 9, case: 0 })])
            .unwrap()[0]
            .score(),
        7.0
    );
}

#[test]
fn a_misspelt_word_gets_the_nearest() {
    let game = Simulated::<Cave>::new().unwrap();
    for (text, advice) in [
        ("any(Coim)", "`Coin`"),
        ("go_to(Grnt)", "`Grunt`"),
        ("(Con.X > 1)", "`Coin.X`"),
        ("Move(Nort)", "`North`"),
        ("any(Coin, x: 3..1)", "backwards"),
    ] {
        let error = Tree::parse(text, game.interface().vocabulary())
            .unwrap_err()
            .to_string();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_warm_tick_allocates_nothing() {
    let (mut evaluator, player) = prepared(
        "selector { sequence { (change(Grunt.Steps) > 9) Hit(Grunt) } go_to(Coin, avoiding: Wall) flee(Grunt) explore }",
    );
    let mut allocations = |seed| {
        allocation_counter::measure(|| {
            drop(
                evaluator
                    .roll_out(&[(&player, Episode { seed, case: 0 })])
                    .unwrap(),
            )
        })
        .count_total
    };
    let [_, short, long] = [50, 50, 500].map(&mut allocations);
    assert!(short > 0 && long == short, "{short}, then {long}");
}

#[test]
#[ignore = "needs node"]
fn an_export_calls_the_hosts_methods_with_the_thing_and_the_move() {
    const HOST: &str = "
    const policy = new Policy();
    let [x, y] = [1, 1];
    const say = (letter) => (process.stdout.write(letter), Status.ACTED);
    policy.doHitGrunt = (id) => say(id === 7 ? 'H' : '?');
    for (const [way, right, down] of [['North', 0, -1], ['South', 0, 1], ['West', -1, 0], ['East', 1, 0]])
      policy['doMove' + way] = () => (x += right, y += down, say(way[0]));
    for (let tick = 0; tick < 7; tick++) {
      policy.seePlayer(x, y);
      MAP.forEach((row, down) => [...row].forEach((sign, across) => {
        const isSeen = Math.max(Math.abs(across - x), Math.abs(down - y)) <= 2;
        policy.seeCell(across, down, !isSeen ? ' ' : sign === '#' ? 'Wall' : '.');
        if (isSeen && sign === 'g') policy.seeThing('Grunt', across, down, 7);
      }));
      policy.tick({});
    }";
    let text = "selector { sequence { (Grunt.Steps == 0) Hit(Grunt) } go_to(Grunt) explore }";
    let (evaluator, player) = prepared(text);
    let code = player
        .tree()
        .export(Format::JavaScript, evaluator.vocabulary());
    let script = format!("{code}const MAP = {MAP:?};{HOST}");
    let done = std::process::Command::new("node")
        .args(["-e", &script])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&done.stdout),
        steps(text, 7),
        "{done:?}"
    );
}
