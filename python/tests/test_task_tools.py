"""A task's leaves, and the tools that work on it."""

import pickle
import random
import shutil
import subprocess
import warnings
from pathlib import Path

import gymnasium
import pytest
from test_task import BALANCE, TINY, cartpole, files

import niwaki
from niwaki import Action, GymTask, NiwakiError

FIXTURES = Path(__file__).with_name("fixtures")


def test_functions_can_read_info():
    class Counter:
        def reset(self, seed):
            self.steps = 0
            return None, {"steps": 0}

        def step(self, action):
            self.steps += 1
            return None, action, False, False, {"steps": self.steps}

    conditions = {"Late": lambda _, info: info["steps"] > 1, "Own": lambda _, fixed=3: fixed == 3}
    actions = {"Stay": 0, "Count": lambda _, *, info: info["steps"]}
    task, tree = GymTask(Counter, conditions, actions, max_steps=5), "sequence { Late Own Count }"
    with task:
        assert task.score(tree, [1]).mean == 2 + 3 + 4
    assert task.policy(tree)(None, {"steps": 7}) == 7


def test_actions_can_last_and_fail():
    actions = {
        "Rest": 0,
        "Thrice": Action(1, steps=3),
        "Climb": Action(2, until=lambda height: height >= 5),
        "Dive": Action(3, requires=lambda height: height > 8),
    }
    task = cartpole(actions=actions)
    policy = task.policy("sequence { Thrice Climb selector { Dive Rest } }")
    assert [policy(height) for height in (0, 0, 0, 3, 4, 5, 0)] == [1, 1, 1, 2, 2, 0, 1]
    policy = task.policy("Dive")
    assert [policy(9), policy(8)] == [3, 0] and "Rest" in str(policy)


def test_one_environment_serves_every_call(tmp_path):
    made = []
    task = cartpole(make_env=lambda: made.append(1) or gymnasium.make("CartPole-v1"))
    task.score(BALANCE), task.explain(BALANCE), task.evolve(tmp_path, **TINY)
    assert len(made) == 1


@pytest.mark.parametrize(("idle", "name"), [(None, "Left"), (lambda _: 0, "Idle")])
def test_a_pruned_tree_names_every_action(idle, name):
    pruned = cartpole(idle=idle).prune(BALANCE.replace("Left", ""), [1, 2]).tree
    assert str(pruned).split() == BALANCE.replace("Left", name).split()
    assert name in pickle.loads(pickle.dumps(pruned)).export("btcpp")


def test_a_faulty_function_is_found_before_the_run(tmp_path):
    with pytest.raises(IndexError) as caught:
        cartpole(conditions={"Far": lambda seen: seen[9]}).evolve(tmp_path / "run", **TINY)
    assert "in the leaf `Far`" in caught.value.__notes__
    assert not (tmp_path / "run").exists()


def test_blocks_are_explained():
    task = cartpole()
    found = task.explain(BALANCE, [1, 2])
    assert sum(block["ticks"] for block in found.blocks) == 2 * found.mean_score == 50
    assert found.blocks[0]["score_without"] == task.score("Left", [1, 2]).mean


def test_a_replay_has_pictures_or_else_the_measures(tmp_path):
    page = cartpole().watch(BALANCE, tmp_path / "a.html", last=3).read_text(encoding="utf-8")
    assert "iVBOR" in page and "Leaning" in page
    assert cartpole().watch(BALANCE, tmp_path / "a.gif", last=3).read_bytes()[:3] == b"GIF"

    class Blind(gymnasium.Wrapper):
        def render(self):
            raise NotImplementedError

    task = cartpole(make_env=lambda: Blind(gymnasium.make("CartPole-v1")))
    page = task.watch(BALANCE, tmp_path / "b.html").read_text(encoding="utf-8")
    assert "iVBOR" not in page and "Leaning" in page
    with pytest.raises(NiwakiError, match="`first` 99 is past the end"):
        task.watch(BALANCE, tmp_path / "c.html", first=99)


def test_the_platformer_is_watched_as_by_the_command(command):
    command("watch RunRightSafe --seed 3 --to 40 --out command.html")
    page = niwaki.watch("RunRightSafe", "python.html", 3, last=40)
    assert page.read_bytes() == Path("command.html").read_bytes()


def test_a_task_is_studied_and_its_runs_load_without_it(tmp_path):
    (tmp_path / "study.toml").write_text("population = 12\nevaluations = 240\nruns = 2")
    study = cartpole().study(tmp_path / "study.toml", tmp_path / "study")
    result = cartpole().evolve(tmp_path / "run", **TINY)
    assert study.runs[0]["test_score"] == result.test_score
    assert niwaki.load_run(tmp_path / "study/default/seed-1").tree == result.tree


def test_a_setting_of_the_task_is_not_one_of_the_run(tmp_path):
    with pytest.raises(NiwakiError, match="`episodes` is 3, and this task has 1"):
        cartpole().evolve(tmp_path, episodes=3)


def slippery():
    """CartPole, with a wrong action in one step of ten."""
    slip = lambda action: action if random.random() > 0.1 else 1 - action
    env = gymnasium.make("CartPole-v1")
    return gymnasium.wrappers.TransformAction(env, slip, env.action_space)


@pytest.mark.parametrize(
    "make_env",
    [slippery, lambda: gymnasium.wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))],
)
def test_a_game_that_is_not_deterministic_is_noticed_once(make_env):
    random.seed(1)
    task = cartpole(make_env=make_env)
    with pytest.warns(UserWarning, match="not deterministic.*seed 9.*was first") as caught:
        task.score(BALANCE, [9]), task.score(BALANCE, [9])
    assert [warning.filename for warning in caught] == [__file__]


def test_a_noisy_run_reports_fresh_scores_with_errors(tmp_path):
    random.seed(1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        task = cartpole(make_env=slippery, deterministic=False, max_steps=200)
        result = task.evolve(tmp_path, **TINY)
        assert len({it["score"] for it in task.score(BALANCE, [1] * 10).episodes}) > 1
    assert result.training_error > 0 < result.test_error


def test_a_game_file_is_found_from_a_settings_file(script, tmp_path, command):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/sides.py").write_text("SIDES = {'L': 0, 'R': 1}")
    (tmp_path / "sub/game.py").write_bytes(
        b"\xef\xbb\xbfimport niwaki, sides\r\n"
        b"pole = niwaki.GymTask('CartPole-v1', {'Up': lambda s: s[3] > 0}, sides.SIDES)\r\n"
        b"bad = niwaki.GymTask('CartPole-v1', {'Up': lambda s: s[9]}, sides.SIDES)\r\n"
    )
    (tmp_path / "sub/a.toml").write_text('game = "game.py:pole"\npopulation = 4\nevaluations = 24')
    command("evolve --settings sub/a.toml --out command")
    niwaki.evolve("python", settings="sub/a.toml", threads=1)
    assert files(Path("command")) == files(Path("python"))
    assert niwaki.resume("python", 48, game="sub/game.py:pole").evaluations == 48
    for game, words in ("game.py", "it has sub/game.py:pole"), ("game.py:bad", 'game.py", line 3'):
        line = [script, "evolve", "--game", f"sub/{game}", "--out", "no"]
        assert words in subprocess.run(line, capture_output=True, text=True, check=False).stderr


def test_what_format_1_stored_still_opens(tmp_path):
    old = shutil.copytree(FIXTURES / "gym-run-format-1", tmp_path / "old")
    resumed = cartpole().resume(old, evaluations=288)
    assert resumed.history == cartpole().evolve(tmp_path / "new", **TINY).history
    tree = pickle.loads((FIXTURES / "tree-format-1.pickle").read_bytes())
    assert tree == cartpole().parse(BALANCE)

    study = shutil.copytree(FIXTURES / "study-format-1", tmp_path / "study")
    before = (study / "default/seed-1/generations.csv").read_bytes()
    (tmp_path / "more.toml").write_text((FIXTURES / "study-format-1.toml").read_text() + "runs = 2")
    assert len(niwaki.study(tmp_path / "more.toml", study).runs) == 2
    assert (study / "default/seed-1/generations.csv").read_bytes() == before
