"""What earlier releases stored still opens, and their runs go on.

`fixtures/release-3` was written by commit f1ebe9e. Older fixtures are read in `test_task_tools.py`
and in the tests of the crates.
"""

import json
import pickle
import shutil
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import niwaki

FIXTURES = Path(__file__).with_name("fixtures")
RELEASE = FIXTURES / "release-3"
SQUAD = f"run:node {Path(__file__).parents[2] / 'examples/squad/game.js'}"


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copytree(RELEASE / name, tmp_path / name)


def program(name, protocol=2):
    return f"run:{sys.executable} {FIXTURES / 'two_protocols.py'} {name} {protocol}"


def checkpoint(run):
    return json.loads((run / "checkpoint.json").read_text())["run"]


def extend(run, **keys):
    """Resumes a run, and checks that it has gone on from its stored generations."""
    before = niwaki.load_run(run).history
    result = niwaki.resume(run, threads=1, **keys)
    best = [[row["best_fitness"] for row in rows] for rows in (before, result.history)]
    assert len(best[1]) > len(best[0]) and best[1][: len(best[0])] == best[0]
    assert not list(run.glob("*.bak"))
    return result


def test_protocol_1_is_told_what_to_change(stored):
    with pytest.raises(niwaki.NiwakiError, match='"protocol": 2'):
        niwaki.resume(stored("archer-ga"), game=program("archer", 1))


def test_a_run_of_protocol_1_goes_on_as_it_would_have(stored):
    run = stored("archer-ga")
    for evaluations in 300, 400:
        extend(run, game=program("archer"), evaluations=evaluations)
    assert (run / "generations.csv").read_text() == (RELEASE / "archer-ga-extended.csv").read_text()


def test_a_run_of_protocol_1_exports_for_protocol_2():
    code = {}
    exec(niwaki.load_run(RELEASE / "archer-cast").tree.export("python"), code)  # noqa: S102
    policy = code["Policy"]()
    messages = [policy.tick({"Wind": wind / 4, "Calm": wind == 0}) for wind in range(-4, 5)]
    shots = [it["numbers"] for it in messages if it["action"] == "Shoot"]
    assert shots and all(it.keys() == {"power", "angle"} for it in shots)


def test_the_idle_leaf_of_protocol_1_keeps_its_meaning(stored):
    run = stored("archer-ga")
    extend(run, game=program("archer"), evaluations=300)
    [definition] = checkpoint(run)["leaves"]["definitions"]
    assert definition.startswith("define Idle") and "Shoot(angle: 0, power: 0)" in definition


def share_of_ducking(tree):
    game = program("archer")
    rows = niwaki.record(tree, Path("play.csv"), range(1, 10), game=game).read_text().splitlines()
    Path("play.csv").unlink()
    return sum("Duck" in row for row in rows) / (9 * 8)


def test_traits_stay_those_of_the_same_action(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    aimed = extend(stored("archer-aim"), game=program("archer"), evaluations=3000)
    assert share_of_ducking(aimed.pruned_tree) == pytest.approx(aimed.aims[0]["value"], abs=0.1)
    cast = extend(stored("archer-cast"), game=program("archer"), evaluations=2000).cast
    assert len(cast) > 2
    for cell in cast:
        assert share_of_ducking(cell["tree"]) == pytest.approx(cell["Duck"], abs=0.15)


def test_a_run_that_stopped_while_it_planned_goes_on(stored):
    run = stored("corridor")
    assert checkpoint(run)["search"]["planner"]["model"]["states"]
    assert extend(run, game=program("corridor")).test_score > 6


def test_a_teachers_examples_keep_their_actions(stored):
    run = stored("corridor-imitation")
    before = checkpoint(run)["imitation"]["agreement"]
    result = niwaki.resume(run, game=program("corridor"), threads=1)
    assert result.agreement == before
    extend(run, game=program("corridor"), evaluations=3000)
    leaves, examples = checkpoint(run)["leaves"]["leaves"], checkpoint(run)["imitation"]["held_out"]
    for row in examples["rows"]:
        state = dict(zip(examples["measures"], row["state"], strict=True))
        way = ["Wait", "Right", "Left"][int(np.sign(state["Goal"] - state["Place"]))]
        assert leaves[row["action"]["leaf"]]["name"] == way


def test_other_leaves_are_refused(tmp_path):
    with pytest.raises(niwaki.NiwakiError, match="`leaves` has .* where this program has"):
        niwaki.evolve(tmp_path, settings=RELEASE / "corridor/settings.toml", game=program("archer"))


def test_a_run_of_a_pettingzoo_id_goes_on(stored):
    extend(stored("tictactoe"), game="pettingzoo:tictactoe_v3", total_steps=8000)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_self_play_goes_on(stored):
    extend(stored("squad"), game=SQUAD, total_steps=120_000)


def test_a_genetic_run_with_a_keep_goes_on_under_a_reactive_root(stored):
    run = stored("kept")
    assert checkpoint(run)["best"].startswith("selector")
    extend(run, evaluations=200)
    assert checkpoint(run)["best"].startswith("reactive_selector")


def unpickled(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


def test_pickles_load():
    result = unpickled("result")
    assert [it.score for it in result.ladder] == [9, 21, 33, 51, 106]
    assert isinstance(result.ladder[0], niwaki.HallOfFameEntry)
    assert result.ladder[-1].tree == result.tree

    policy = unpickled("policy")
    assert [policy(np.array([0, 0, angle, 0])) for angle in (-0.1, 0.1)] == [0, 1]

    env, twin = unpickled("env"), gymnasium.make("niwaki/Platformer-v0", difficulty=1).unwrapped
    twin.reset(seed=3)
    for _ in range(20):
        twin.step(2)
    assert env.step(2)[1:] == twin.step(2)[1:]
    assert env.reset(seed=4)[1] == twin.reset(seed=4)[1]


@pytest.mark.parametrize(
    ("name", "earlier", "now"),
    [("LunarLander-v3", "LeftLeg", "RightContact"), ("Swimmer-v5", "Obs4", "SpeedY")],
)
def test_a_measures_earlier_name_still_reads(name, earlier, now):
    class Standin(gymnasium.Env):
        """It has the id and the number of measures, and needs no physics engine."""

        spec = gymnasium.envs.registration.EnvSpec(name)
        observation_space = gymnasium.spaces.Box(-1, 1, (8,))
        action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            return self.step(0)[0], {}

        def step(self, action):
            return self.np_random.uniform(-1, 1, 8).astype(np.float32), 0.0, True, False, {}

    task = niwaki.GymTask(Standin, processes=1)
    assert task.parse(f"({earlier} > 0.5)") == task.parse(f"({now} > 0.5)")
