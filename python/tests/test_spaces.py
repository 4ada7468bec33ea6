"""Tasks with no set-up, and vector environments."""

import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from test_task import BALANCE, TINY, cartpole, files

from niwaki import GymTask, NiwakiError

LEAN = "selector { sequence { Angle + 0.3 Spin > 0 PushRight } PushLeft }"
SWING = "selector { sequence { Cos > 0.8 Torque(-9 Sin - 2 Spin) } Torque(Spin + 0.1) }"


class Echo(gymnasium.Env):
    """Pays the sum of an action's numbers, and checks that the action is of its space."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        parts = action.values() if isinstance(action, dict) else [action]
        reward = sum(float(np.sum(part)) for part in parts)
        return self.observation_space.sample(), reward, False, False, {}


def echo(observations, actions, *names):
    return GymTask(lambda: Echo(observations, actions), *names, max_steps=2, processes=1)


def test_a_named_environment_is_solved_with_no_set_up(command):
    run = command(
        "evolve --game gym:CartPole-v1 --target-score 475 --total-steps 1000000 --threads 1 --out run --json"
    )
    assert run["ending"] == "target_score" and run["test_score"] >= 475
    assert [rung["size"] for rung in run["ladder"]] == sorted({it["size"] for it in run["ladder"]})
    assert command("show run/pruned.xml --json")["tree"] == run["tree"]
    Path("weak.bt").write_text(LEAN.replace("+ 0.3", "- 0.1"))
    found = command("improve weak.bt --game gym:CartPole-v1 --total-steps 60000 --threads 1 --json")
    assert found["improved"] and found["after"]["mean_score"] > found["before"]["mean_score"]


def test_linear_trees_play_as_their_arithmetic_says():
    task, env, total = GymTask("Pendulum-v1", processes=1), gymnasium.make("Pendulum-v1"), 0
    policy, (seen, _) = pickle.loads(pickle.dumps(task.policy(SWING))), env.reset(seed=4)
    for _ in range(200):
        cos, sin, spin = seen.tolist()
        torque = np.clip([-9 * sin - 2 * spin if cos > 0.8 else spin + 0.1], -2, 2)
        assert policy(seen) == torque.astype(np.float32)
        seen, reward, *_ = env.step(policy(seen))
        total += reward
    assert task.score(SWING, [4]).mean == total


@pytest.mark.parametrize(
    ("actions", "tree", "score"),
    [
        (spaces.Discrete(3, start=-1), "ActionMinus1", -2),
        (spaces.Box(-1, 1, (2, 1)), "Act(0.5, 7)", 3),
        (spaces.Box(-np.inf, np.inf, ()), "Act(3)", 6),
        (spaces.MultiDiscrete([3, 5], start=[1, 0]), "Act(0, 2.6)", 8),
        (spaces.MultiBinary(2), "Act(1, 0.2)", 2),
        (spaces.Dict(a=spaces.Discrete(4), b=spaces.Box(0, 1, (1,))), "Act(2, 0.5)", 5),
        (spaces.Tuple([spaces.Discrete(4), spaces.Discrete(2)]), "Act(2, 1)", 6),
    ],
)
def test_every_kind_of_space_gives_leaves(actions, tree, score, tmp_path):
    inner = spaces.Tuple([spaces.Discrete(5), spaces.MultiBinary(2)])
    seen = spaces.Dict({"own speed": spaces.Box(-1, 1, (2,)), "radar": inner})
    task = echo(seen, actions)
    guard = "OwnSpeed1 + Radar0 + Radar1x0 > -9"
    assert task.score(f"sequence {{ {guard} {tree} }}", [1]).mean == score
    for search in ("ga", "memetic"):
        task.evolve(tmp_path / search, search=search, population=6, evaluations=60)


def test_users_can_give_the_names():
    task = echo(spaces.Box(0, 1, (2,)), spaces.Discrete(2), ["Heat", "Wet"], ["Off", "On"])
    assert task.policy("sequence { Heat - Wet > 0 On }")([0.6, 0.5]) == 1
    with pytest.raises(ValueError, match="`conditions` has to list 2 names"):
        echo(spaces.Box(0, 1, (2,)), spaces.Discrete(2), ["Heat"])


def test_images_are_refused_with_advice():
    with pytest.raises(ValueError, match="is an image.*wrap the environment"):
        echo(spaces.Box(0, 255, (84, 84, 3), np.uint8), spaces.Discrete(2))


@pytest.mark.parametrize(("name", "tree"), [("CartPole-v1", LEAN), ("Pendulum-v1", SWING)])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_vector_environment_scores_as_a_single_one(name, tree, mode):
    options = {"autoreset_mode": gymnasium.vector.AutoresetMode(mode)}
    vector = gymnasium.make_vec(name, 3, vectorization_mode="sync", vector_kwargs=options)
    for text in (tree, tree.replace("> 0", "> 0.1").replace("0.1.8", "0.5")):
        alone = GymTask(name, processes=1).score(text, range(7))
        assert GymTask(vector).score(text, range(7)) == alone
    assert not vector.closed


def test_own_functions_work_on_a_vector(tmp_path):
    def vector():
        return gymnasium.make_vec("CartPole-v1", 4, vectorization_mode="sync")

    actions = {"Left": 0, "Right": lambda _, info: 1 + len(info)}
    many = cartpole(make_env=vector, actions=actions).evolve(tmp_path / "vector", **TINY)
    assert many.history == cartpole().evolve(tmp_path / "single", **TINY).history


def test_a_vector_with_one_seed_for_all_counts_as_noisy(tmp_path):
    vector = gymnasium.make_vec("CartPole-v1", 16, vectorization_mode="vector_entry_point")
    assert not GymTask(vector).evolve(tmp_path, evaluations=300).deterministic


def test_envpool_is_seeded_episode_by_episode(tmp_path, command):
    task = GymTask("envpool:Pendulum-v1", processes=1)
    together = task.score(SWING, range(5)).episodes
    assert together[3:4] == task.score(SWING, [3]).episodes
    assert task.explain(SWING, [3]).blocks[1]["ticks"] > 0
    line = "evolve --game envpool:CartPole-v1 --total-steps 30000 --out"
    command(f"{line} one --threads 1"), command(f"{line} two --threads 2")
    assert files(Path("one")) == files(Path("two"))
    with pytest.raises(NiwakiError, match="EnvPool has no"):
        GymTask("envpool:Nothing-v0")


def test_a_callback_ends_a_run_and_its_steps_are_counted(tmp_path):
    steps = []

    class Counted(gymnasium.Wrapper):
        def step(self, action):
            steps.append(1)
            return super().step(action)

    task = GymTask(lambda: Counted(gymnasium.make("Pendulum-v1")), max_steps=20, processes=1)
    result = task.evolve(tmp_path, progress=lambda now: "stop" if now.generations else True)
    assert result.ending == "callback" and result.history[-1]["steps"] == result.steps
    assert 0.5 < len(steps) / result.steps < 1.1


def test_a_given_tree_breeds_or_is_said_not_to(tmp_path):
    task = cartpole()
    task.evolve(tmp_path / "a", start_from=task.parse(BALANCE), population=4, evaluations=4)
    run = json.loads((tmp_path / "a/checkpoint.json").read_text())["run"]
    assert not any("tree" in one for one in run["population"])
    odd = task.parse(BALANCE.replace("(0)", "(0.123)"))
    with pytest.warns(UserWarning, match="cannot write 1 of the given trees"):
        task.evolve(tmp_path / "b", start_from=[odd], population=4, evaluations=4)
