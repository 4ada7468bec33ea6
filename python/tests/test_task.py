"""A user's environment as the task."""

import copy
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import niwaki
from niwaki import GymTask, NiwakiError, Threshold

TINY = {"population": 12, "evaluations": 240}
BALANCE = "selector { sequence { SpinAbove(0) Right } Left }"


def cartpole(**changes):
    arguments = {
        "make_env": lambda: gymnasium.make("CartPole-v1"),
        "conditions": {
            "Spin": Threshold(lambda seen: seen[3], -1, 1, steps=5),
            "Leaning": lambda seen: seen[2] > 0,
        },
        "actions": {"Left": 0, "Right": 1},
        "max_steps": 25,
        "processes": 1,
    }
    return GymTask(**arguments | changes)


def files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_a_score_is_what_the_policy_earns_in_the_users_own_loop():
    task = cartpole(max_steps=None, episodes=2)
    env, policy, totals = gymnasium.make("CartPole-v1"), task.policy(BALANCE), []
    for seed in (6, 7):
        (seen, _), total, over = env.reset(seed=seed), 0, False
        policy.reset()
        while not over:
            seen, reward, terminated, truncated, _ = env.step(policy(seen))
            total, over = total + reward, terminated or truncated
        totals.append(total)
    score = task.score(BALANCE, [3])
    assert [episode["score"] for episode in score.episodes] == totals
    assert score.mean == score.totals["steps"] == sum(totals) > 100


def test_a_policy_keeps_its_place_and_can_be_copied_and_pickled():
    policy = cartpole().policy("sequence { Left Right Right }")
    assert policy(None) == 0
    assert copy.deepcopy(policy)(None) == 1
    assert pickle.loads(pickle.dumps(policy))(None) == 0
    policy.reset()
    assert [policy(None) for _ in range(4)] == [0, 1, 1, 0]


@pytest.mark.parametrize(("idle", "action"), [(None, 0), ("Right", 1), (7, 7), (len, 4)])
def test_a_tree_that_does_not_act_takes_the_idle_action(idle, action):
    assert cartpole(idle=idle).policy("Leaning")([0, 0, 0, 0]) == action


def test_an_environment_cannot_spoil_an_array_action():
    policy = cartpole(actions={"Push": np.ones(1)}).policy("Push")
    policy(None)[0] = 5
    assert policy(None)[0] == 1


def test_thresholds_are_arguments_of_leaves():
    measure = Threshold(float, -0.3, 0.3, steps=7)
    task = cartpole(conditions={"Angle": measure, "gap": measure, "HeatAbove": measure})
    assert "::= -0.3 | -0.2 | -0.1 | 0.0 | 0.1 | 0.2 | 0.3\n" in task.grammar
    assert "gap_below(" in task.grammar and "HeatAbove(" in task.grammar
    assert "HeatAboveBelow" not in task.grammar
    policy = task.policy("sequence { AngleAbove(0.02) AngleBelow(0.5) Right }")
    assert [policy(angle) for angle in (0.02, 0.03, 0.5)] == [0, 1, 0]


@pytest.mark.parametrize("schedule", ["single", "five", "change1", "change5", "slide"])
def test_an_extended_run_equals_a_longer_one(schedule, tmp_path):
    task = cartpole()
    whole = task.evolve(tmp_path / "whole", schedule=schedule, **TINY)
    task.evolve(tmp_path / "parts", schedule=schedule, population=12, evaluations=120)
    task.resume(tmp_path / "parts", evaluations=240)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")
    assert whole.test_score == task.score(whole.policy).mean
    assert whole.pruned_tree.size <= whole.tree.size


def test_results_do_not_depend_on_where_episodes_are_played(tmp_path):
    cartpole().evolve(tmp_path / "here", **TINY)
    with cartpole(processes=2) as task:
        task.evolve(tmp_path / "processes", **TINY)
    with ThreadPoolExecutor(3) as threads:
        cartpole(processes=None, executor=threads).evolve(tmp_path / "threads", **TINY)
    assert files(tmp_path / "here") == files(tmp_path / "processes") == files(tmp_path / "threads")


def test_recall_changes_no_result(tmp_path):
    cartpole().evolve(tmp_path / "recalled", **TINY)
    cartpole().evolve(tmp_path / "played", shortcuts=False, **TINY)
    assert files(tmp_path / "recalled") == files(tmp_path / "played")


def test_a_run_can_be_reported_exported_and_started_from(tmp_path):
    task, run = cartpole(), tmp_path / "run"
    result = task.evolve(run, **TINY)
    subprocess.run([sys.executable, "-m", "niwaki", "report", run], check=True)
    assert "CartPole-v1" in (run / "report" / "index.html").read_text(encoding="utf-8")
    assert task.load(run / "best.bt") == task.parse(result.tree.export("xml")) == result.tree
    for kind in ("dot", "svg", "btcpp"):
        assert "SpinAbove" in task.parse(BALANCE).export(kind)
    again = task.evolve(tmp_path / "again", start_from=run, population=12, evaluations=12, seed=9)
    assert again.training_score >= task.score(result.tree, range(1, 6)).mean


def test_pruning_drops_what_does_not_help():
    task = cartpole(max_steps=60)
    rules = "sequence { SpinAbove(99) Left } sequence { SpinAbove(0) Right }"
    pruned = task.prune(f"selector {{ {rules} Left Right }}", [1, 2])
    # A rule that never ran may be there for a rare situation, so it stays.
    assert str(pruned.tree) == str(task.parse(f"selector {{ {rules} Left }}"))
    assert "SpinAbove(99)" in str(pruned.never_ran)
    assert pruned.after.mean >= pruned.before.mean


def test_a_users_grammar_is_followed_and_no_episode_is_played_twice(tmp_path):
    seeds = []

    class Counted(gymnasium.Wrapper):
        def reset(self, *, seed=None, options=None):
            seeds.append(seed)
            return super().reset(seed=seed)

    path = tmp_path / "own.bnf"
    path.write_bytes(b"\xef\xbb\xbf<tree> ::= Left\r\n | Right\r\n")
    task = cartpole(make_env=lambda: Counted(gymnasium.make("CartPole-v1")), grammar=path)
    result = task.evolve(tmp_path / "run", schedule="single", **TINY)
    assert str(result.tree).strip() in ("Left", "Right")
    assert seeds.count(1) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"make_env": lambda: gymnasium.make("CartPole-v1", sutton_barto_reward=True)},
        {"make_env": "Acrobot-v1"},
        {"actions": {"Left": 1, "Right": 0}},
        {"conditions": {"Leaning": bool}},
        {"grammar": "<tree> ::= Left | Right"},
        {"episodes": 2},
        {"max_steps": 26},
        {"idle": "Right"},
    ],
)
def test_another_task_cannot_resume_a_run(change, tmp_path):
    cartpole().evolve(tmp_path, population=2, evaluations=2)
    before = files(tmp_path)
    with pytest.raises(NiwakiError, match=r"another task|the game has changed"):
        cartpole(**change).resume(tmp_path, evaluations=100)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"make_env": 3}, "`make_env` must be a function"),
        ({"actions": {}}, "`actions` is empty"),
        ({"actions": {"push left": 0}}, "push left"),
        ({"actions": {"leaning": 0}}, "leaning"),
        ({"conditions": {"Up": True}}, "`Up` must be a function"),
        ({"idle": "Wait"}, "Left, Right"),
        ({"episodes": 0}, "`episodes`"),
        ({"grammar": "<tree> ::= Lefft"}, "Left"),
    ],
)
def test_mistakes_are_named_when_the_task_is_made(change, message):
    with pytest.raises((TypeError, ValueError, niwaki.NiwakiError), match=message):
        cartpole(**change)


def test_the_package_imports_without_the_extras():
    blocked = "import sys; sys.modules.update(gymnasium=None, loky=None, cloudpickle=None)"
    subprocess.run([sys.executable, "-c", f"{blocked}; from niwaki import GymTask"], check=True)


def test_guidance_and_validation_reach_a_python_task(tmp_path):
    task = cartpole()
    task.evolve(tmp_path / "run", guided=True, validation=2, **TINY)
    run = json.loads((tmp_path / "run/checkpoint.json").read_text())["run"]
    uses = [count for one in run["population"] for count in one["standing"]["uses"]]
    assert min(uses) == 0 < max(uses)
    seeds = [1_000_000_001, 1_000_000_002]
    assert run["champion"]["score"] == task.score(task.parse(run["best"]), seeds).mean
