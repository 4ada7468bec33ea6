"""Games of maps and things: programs, their serving loops, and Gymnasium's grids and tables."""

import json
import pickle
import shutil
import subprocess
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import random_worlds
from gymnasium import spaces

import niwaki

EXAMPLES = Path(__file__).parents[2] / "examples"
DUNGEON = EXAMPLES / "dungeon"


@pytest.fixture
def run(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, game=None, fails=False):
        command = [built["niwaki"], *line.split(), *([f"--game=run:{game}"] if game else [])]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (done.returncode != 0) == fails, done.stderr
        return (
            done.stderr if fails else json.loads(done.stdout) if "--json" in line else done.stdout
        )

    return run


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"it needs {program}")


def test_every_tool_works_in_the_dungeon(run):
    needs("node")
    game = f"node {DUNGEON / 'game.js'}"
    shutil.copy(DUNGEON / "hand-written.bt", "tree.bt")
    score = run("eval tree.bt --seeds 1-100 --json", game)["mean_score"]
    run("export tree.bt --to javascript --out policy.js", game)
    alone = subprocess.check_output(["node", DUNGEON / "play.js", "policy.js"], text=True)
    assert float(alone.split()[-1]) == score > 30
    assert "Rat (solid)" in run("check --json", game)["kinds"]
    assert {"go_to(Key)", "Rat.Hp", "Stairs"} <= {it["name"] for it in run("leaves --json", game)}
    assert run("explain tree.bt --seeds 1-5 --json", game)["blocks"][0]["fired"] > 0
    assert "go_to(Key)" in run("prune tree.bt --seeds 1-5 --max-trials 20 --json", game)["tree"]
    run("watch tree.bt", game)
    page = Path("replay.html").read_text(encoding="utf-8")
    assert r"class=\"path\"" in page and r"class=\"meant\"" in page
    Path("simple.bt").write_text("selector { sequence { (Rat.Distance <= 1) Attack(Rat) } Wait }")
    run("record simple.bt --seeds 1-12 --out play.csv", game)
    assert ",null," in Path("play.csv").read_text()
    assert "name it with `--game`" in run("imitate --teacher play.csv --out copy", fails=True)
    tree = run("imitate --teacher play.csv --no-improve --out copy --json", game)["tree"]
    assert "Attack(Rat)" in tree and "(Rat." in tree
    assert run("evolve --total-steps 20000 --test-seeds 900 --out run --json", game)["tree"]
    assert run("show run/best.bt")


@pytest.mark.parametrize(
    ("declared", "shown", "words"),
    [
        ({}, {"map": {"rows": ["##", "#"]}}, "row 2 has 1 cells"),
        ({}, {"map": {"rows": ["#?"]}}, "the character '?' in row 1"),
        ({}, {"map": {"rows": ["." * 1001]}}, "more than 1000 cells"),
        ({}, {"things": {"Ogre": []}}, 'the kind "Ogre"'),
        ({}, {"things": {"Coin": [{"x": 1}]}}, "without a place"),
        ({}, {"at": None}, 'without "at"'),
        ({}, {"at": [1e300, 0]}, "places must be"),
        ({}, {"can": ["Fly"]}, "none of its actions"),
        ({"moves": {"Mov(East)": [1, 0]}}, {}, "names no action"),
        ({"moves": {"Move(East)": [0.5, 0]}}, {}, "whole cells"),
        ({"solid": ["Rock"]}, {}, "no such kind"),
        ({"map": {"##": "Wall"}}, {}, "one character"),
    ],
)
def test_a_fault_is_named_with_its_line(run, declared, shown, words):
    greeting = random_worlds.greeting(True, ["East"]) | {"measures": {}} | declared
    answer = {"at": [0, 0], "reward": 0, "done": True} | shown
    Path("game.sh").write_text(
        f"echo '{json.dumps(greeting)}'\nwhile read -r _; do echo '{json.dumps(answer)}'; done"
    )
    Path("tree.bt").write_text("Wait")
    error = run("eval tree.bt --seeds 1", "sh game.sh", fails=True)
    assert words in error and '{"' in error


GREETING = """{"idle": "Wait", "slots": 2, "things": {"Coin": {}}, "actions": {"Wait": {}, "Step": {}}, "moves": {"Step": [1, 0]}}"""
# The coin is as many steps away as the seed says, and each step earns 1.
LUA = f"""local Game = {{}}
Game.__index = Game
function Game:observe() return {{ at = {{ self.x, 0 }}, things = {{ Coin = {{ {{ x = self.goal, y = 0 }} }} }} }} end
function Game:act(message)
  local step = message.action == "Step" and 1 or 0
  self.x = self.x + step
  return {{ reward = step, done = step == 0 }}
end
require("serve")(require("cjson").decode('{GREETING}'), function(seed) return setmetatable({{ x = 0, goal = seed }}, Game) end)
"""
GDSCRIPT = f"""extends SceneTree

class Game:
	var x = 0
	var goal
	func _init(number):
		goal = number
	func observe():
		return {{"at": [x, 0], "things": {{"Coin": [{{"x": goal, "y": 0}}]}}}}
	func act(message):
		var step = int(message["action"] == "Step")
		x += step
		return {{"reward": step, "done": step == 0}}

func _init():
	load("serve.gd").new().serve({GREETING}, Game)
	quit()
"""


@pytest.mark.parametrize(
    ("program", "ending", "game"),
    [("luajit", "lua", LUA), ("godot3-server -s", "gd", GDSCRIPT)],
    ids=["lua", "gdscript"],
)
def test_a_serving_loop_plays(run, program, ending, game):
    needs(program.split()[0])
    shutil.copy(EXAMPLES / f"serve/serve.{ending}", ".")
    Path(f"game.{ending}").write_text(game)
    Path("tree.bt").write_text("go_to(Coin)")
    assert (
        run("eval tree.bt --seeds 1-5 --threads 1 --json", f"{program} game.{ending}")["mean_score"]
        == 3
    )


def test_the_raw_platformer_plays_evolves_and_resumes(run):
    shutil.copy(EXAMPLES / "platformer/raw.bt", ".")
    Path("right.bt").write_text("Right")
    scores = [
        run(f"eval {it}.bt --controller raw --seeds 1 --json")["mean_score"]
        for it in ("raw", "right")
    ]
    assert scores[0] > 2 * scores[1]
    assert "sub-tree" not in {it["kind"] for it in run("leaves --controller raw --json")}
    run("watch raw.bt --controller raw --to 50")
    assert r"class=\"box\"" in Path("replay.html").read_text(encoding="utf-8")
    small = "--controller raw --search ga --population 10 --difficulties 0 --time-limit 3"
    small += " --test-seeds 900"
    whole = run(f"evolve {small} --evaluations 200 --out whole --json")
    run(f"evolve {small} --evaluations 100 --out parts")
    assert run("resume parts --evaluations 200 --json")["tree"] == whole["tree"]
    assert run("show whole/best.bt") and run("report whole")


class Maze(gymnasium.Env):
    """One class a cell: 1 is a wall, 2 the player and 3 the goal."""

    observation_space = spaces.Box(0, 255, (22, 22), np.uint8)
    action_space = spaces.Discrete(5)

    def reset(self, seed=None, options=None):
        self.cells = np.ones((22, 22), np.uint8)
        self.cells[1:6, 1:6] = 0
        self.cells[1:5, 3], self.cells[1, 5], self.cells[1, 1], self.left = 1, 3, 2, 30
        return self.cells.copy(), {}

    def step(self, action):
        [at] = np.argwhere(self.cells == 2)
        to = tuple(at + [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)][action])
        has_won, self.left = self.cells[to] == 3, self.left - 1
        if self.cells[to] != 1:
            self.cells[tuple(at)], self.cells[to] = 0, 2
        return self.cells.copy(), float(self.left * has_won), has_won, self.left == 0, {}


def test_the_player_the_moves_and_the_walls_of_a_grid_are_found_or_named():
    found = niwaki.GymTask(Maze, processes=1)
    assert found.score("go_to(Class3)", [1]).mean == 30 - 12
    moves = {"Up": (0, -1), "Down": (0, 1), "Left": (-1, 0), "Right": (1, 0)}
    grid = niwaki.Grid({1: "Wall", 2: "Me", 3: "Goal"}, "Me", moves=moves, solid=["Wall"])
    with niwaki.GymTask(Maze, actions=["Stay", *moves], world=grid, processes=2) as named:
        assert named.score("go_to(Goal)", [1, 2]).mean == 30 - 12
        policy = pickle.loads(pickle.dumps(named.policy("go_to(Goal)")))
    assert policy(Maze().reset()[0]) == 2
    with pytest.raises(ValueError, match="none of its kinds"):
        niwaki.GymTask(Maze, world=niwaki.Grid({1: "Wall"}, "Me"))


def assert_export_plays_alike(task, env, text):
    exports, policy, taken = [], task.policy(text), set()
    for to in "python", "py_trees":
        exec(task.parse(text).export(to), names := {})  # noqa: S102
        exports.append(names["Policy"]())
    observation, is_over = env.reset(seed=1)[0], False
    while not is_over:
        taken.add(action := policy(observation))
        assert [it(observation) for it in exports] == [action, action]
        observation, _, *ends, _ = env.step(action)
        is_over = any(ends)
    assert len(taken) > 2


def test_a_grids_export_reads_the_observation_itself():
    moves = {"Up": (0, -1), "Down": (0, 1), "Left": (-1, 0), "Right": (1, 0)}
    grid = niwaki.Grid({1: "Wall", 2: "Me", 3: "Goal"}, "Me", moves=moves, solid=["Wall"])
    task = niwaki.GymTask(Maze, actions=["Stay", *moves], world=grid, processes=1)
    tree = "selector { sequence { (change(Goal.Y) > 0) any(Wall, x: -1, y: 0) Stay } go_to(Goal) }"
    assert_export_plays_alike(task, Maze(), tree)


def test_a_sequence_is_a_list_of_things():
    class Field(gymnasium.Env):
        row = spaces.Dict({it: spaces.Box(-9, 9, ()) for it in ("x", "y", "size")})
        observation_space = spaces.Dict({"rocks": spaces.Sequence(row), "fuel": spaces.Discrete(3)})
        action_space = spaces.Discrete(2)

        def reset(self, seed=None, options=None):
            return {
                "rocks": ({"x": 3, "y": 0, "size": 1}, {"x": 0, "y": 2, "size": 5}),
                "fuel": 2,
            }, {}

        def step(self, action):
            return {"rocks": (), "fuel": 0}, float(action), True, False, {}

    task = niwaki.GymTask(Field, processes=1)
    assert task.score("sequence { (Rocks.Size > Fuel) (count(Rocks) == 2) Action1 }", [1]).mean == 1


def test_minatar_repeats_its_episodes_and_has_its_names():
    pytest.importorskip("minatar")
    task = niwaki.GymTask("MinAtar/Asterix-v1", processes=1, max_steps=500)
    tree = "selector { sequence { (Enemy.Distance < 2) flee(Enemy) } go_to(Gold, avoiding: Enemy) Wait }"
    assert task.score(tree, range(1, 6)).mean == task.score(tree, range(5, 0, -1)).mean > 5
    assert_export_plays_alike(task, gymnasium.make("MinAtar/Asterix-v1"), tree)


def test_a_minigrid_door_is_opened():
    pytest.importorskip("minigrid")
    tree = """selector {
      sequence { any(Key, x: 0, y: -1) PickUp }
      sequence { any(Key, x: 0, y: 0) any(LockedDoor, x: 0, y: -1) Toggle }
      go_to(Goal) go_to(Key) sequence { any(Key, x: 0, y: 0) go_to(LockedDoor) }
      sequence { any(OpenDoor, x: 0, y: 0) Forward } go_to(OpenDoor) Right }"""
    assert niwaki.GymTask("MiniGrid-DoorKey-6x6-v0", processes=1).score(tree, [1, 2, 3]).mean > 0.9


def test_highways_vehicles_are_where_the_road_has_them():
    pytest.importorskip("highway_env")
    from niwaki import known_worlds

    env = known_worlds.make("highway-fast-v0", {})
    observation, _ = env.reset(seed=1)
    known, (own, ahead, *_) = known_worlds.find(env), env.unwrapped.road.vehicles
    x, y, _, _, [(_, row), *_] = known.world.code().read(observation)
    assert [row[0] - x, row[1] - y] == pytest.approx(ahead.position - own.position, abs=1e-3)
    assert known.actions == ["LaneLeft", "Idle", "LaneRight", "Faster", "Slower"]
    assert known.world.moves == {"LaneLeft": (0, -4), "LaneRight": (0, 4)}
    assert "Row1X" in known.world.repeats and "OwnVx" not in known.world.repeats


def test_the_platformers_environment_has_the_kinds_of_the_raw_controller(run):
    text = "selector {{ sequence {{ MayJump any(Obstacle, x: 1..2, y: -1..0) {} }} sequence {{ any(Enemy, x: 0..3) CanShoot {} }} {} }}"
    Path("tree.bt").write_text(text.format("RightJump", "RightSpeed", "Right"))
    mapset = run("eval tree.bt --controller raw --seeds 1 --difficulties 0 --json")["mean_score"]
    total = 0
    for kind in ("overground", "underground"):
        make = partial(gymnasium.make, "niwaki/Platformer-v0", type=kind)
        total += (
            niwaki.GymTask(make, processes=1)
            .score(text.format("Action10", "Action18", "Action2"), [1])
            .mean
        )
    assert total == mapset > 700


def test_a_board_of_pettingzoo_can_be_named():
    board = niwaki.Grid(["Own", "Foe"], (1, 1), read=lambda it: it["observation"])
    task = niwaki.PettingZooTask("tictactoe_v3", world=board, processes=1)
    policy = task.policy("selector { sequence { any(Foe, x: 0, y: 0) Action2 } Action4 }")
    cells, mask = np.zeros((3, 3, 2), np.int8), np.ones(9, np.int8)
    assert policy({"observation": cells, "action_mask": mask}) == 4
    cells[1, 1, 1] = 1
    assert policy({"observation": cells, "action_mask": mask}) == 2
    rows = "selector { sequence { (count(Own) == 0) Action4 } Action0 Action8 }"
    assert task.score(rows, [1, 2], opponent=task.parse("Action8")).mean != 0


def test_play_losses_and_graph_take_trees_of_the_raw_controller(run):
    shutil.copy(EXAMPLES / "platformer/raw.bt", ".")
    tree, rules = "raw.bt --controller raw", "--time-limit 30 --mode small"
    levels = f"--seeds 2 --difficulties 3 {rules} --json"
    level = f"--seed 2 --difficulty 3 {rules} --json"
    ends = [run(f"play {tree} {level} --type {it}") for it in ("overground", "underground")]
    assert sum(it["score"] for it in ends) == run(f"eval {tree} {levels}")["mean_score"]
    assert run(f"play --keys {ends[0]['keys']} {level}")["score"] == ends[0]["score"]
    losses = run(f"losses {tree} {levels}")["losses"]
    assert [it["cause"] for it in losses] == [it["cause"] for it in ends]
    assert f"score {ends[1]['score']:.1f}" in run(losses[1]["watch"].removeprefix("niwaki "))
    assert not run(f"losses {tree} {levels} --where score<0")["losses"]
    assert run(f"graph {tree} {level}")["trail"][losses[0]["tick"] - 1][0] == losses[0]["column"]
    assert {"#", "+", "@"} <= set(run(f"graph {tree} --ticks 50").partition("# solid")[0])
    assert "[default: memetic]" in run("evolve --controller raw --help")
    assert "[default: memetic]" not in run("evolve --help")


def test_arrays_of_one_shape_are_layers_and_a_namespace_names_its_package(tmp_path, monkeypatch):
    (tmp_path / "falling_blocks").mkdir()
    (tmp_path / "falling_blocks/__init__.py").touch()
    (tmp_path / "falling_blocks/envs.py").write_text(WELL)
    monkeypatch.syspath_prepend(tmp_path)
    task = niwaki.GymTask("falling_blocks/Well-v0", processes=1)
    tree = "selector { sequence { (count(Piece) == 2) (BoardClass3.Y == 19) Action1 } Action0 }"
    assert task.score(tree, [1]).mean == 1


WELL = """
import gymnasium
import numpy as np

class Well(gymnasium.Env):
    cells = gymnasium.spaces.Box(0, 7, (20, 12), np.uint8)
    observation_space = gymnasium.spaces.Dict({"board": cells, "piece": cells})
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        board, piece = np.zeros((2, 20, 12), np.uint8)
        board[19], piece[0, :2] = 3, 1
        return {"board": board, "piece": piece}, {}

    def step(self, action):
        return self.reset()[0], float(action), True, False, {}

gymnasium.register("falling_blocks/Well-v0", Well)
"""


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, partial(np.multiply, 0.5)])
def test_flags_are_read_alike_in_any_layout_and_type(layout):
    world = niwaki.Grid(["Me", None, "Coin"], "Me")
    task = niwaki.GymTask(Maze, {}, {"No": 0, "Yes": 1}, world=world, processes=1)
    tree = "selector { sequence { (count(Coin) == 2) any(Coin, x: 3, y: 1) any(Coin, x: 0, y: 0) Yes } No }"
    cells = np.zeros((3, 5, 3), bool)
    cells[1, 1], cells[0, 0, 1], cells[2, 4, 2] = True, True, True
    assert task.policy(tree)(layout(cells)) == 1
    assert task.policy(tree)(layout(cells[:, ::-1])) == 0
