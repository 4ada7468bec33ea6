"""Trees of Gymnasium tasks, exported as Python."""

import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import niwaki


class Nested(gymnasium.Env):
    observation_space = spaces.Dict(
        {
            'a "key"\n': spaces.Box(-1, 1, (2, 2)),
            "b": spaces.Tuple([spaces.Discrete(5), spaces.MultiBinary(2)]),
        }
    )
    action_space = spaces.Dict(
        {"gear": spaces.Discrete(3, start=-1), "to": spaces.Box(-1, 1, (2,))}
    )

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0, False, False, {}


def exported(tree, to, folder):
    tree.save(folder / "policy.py", to)
    assert "import niwaki" not in (folder / "policy.py").read_text()
    return runpy.run_path(folder / "policy.py")["Policy"]


def assert_plays_alike(env, ours, theirs):
    actions = set()
    for seed in range(3):
        seen, _ = env.reset(seed=seed)
        ours.reset(), theirs.reset()
        for _ in range(40):
            action = ours(seen)
            assert repr(theirs(seen)) == repr(action)
            actions.add(repr(action))
            seen, _, is_over, *_ = env.step(action)
            if is_over:
                break
    assert len(actions) > 1


@pytest.mark.parametrize("to", ["python", "py_trees"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CartPole-v1", "sequence { (Angle + 0.3 Spin > 0) loop 2 { PushRight } }"),
        (
            "Pendulum-v1",
            "selector { sequence { CosAbove(0.5) Torque(-9 Sin - Spin) } SpinBelow(0) }",
        ),
        (None, "selector { sequence { B1x0 Act(B0 - 2.5, 3 AKey2, 0.2) } (AKey1 > 0) }"),
    ],
)
def test_the_policy_takes_raw_observations(name, text, to, tmp_path):
    make = (lambda: gymnasium.make(name)) if name else Nested
    task = niwaki.GymTask(make, processes=1)
    assert_plays_alike(make(), task.policy(text), exported(task.parse(text), to, tmp_path)())


def test_a_users_functions_are_left_to_fill_in(tmp_path):
    actions = {"Push": np.float32([2]), "Brake": lambda seen: -seen[2:]}
    task = niwaki.GymTask("Pendulum-v1", {"Up": lambda seen: seen[1] > 0}, actions)
    text = "selector { sequence { Up Brake } Push }"

    class Filled(exported(task.parse(text), "python", tmp_path)):
        def measure_up(self, observation, info):
            return observation[1] > 0

        def do_brake(self):
            self.action = -self.observation[2:]

    assert "#   measure_up(observation, info)\n#   do_brake()\n\n" in (
        tmp_path / "policy.py"
    ).read_text().replace("# An action sets `self.action`, and can read `self.observation`.\n", "")
    assert_plays_alike(gymnasium.make("Pendulum-v1"), task.policy(text), Filled())


def test_a_stored_run_is_exported_without_its_game(tmp_path):
    niwaki.evolve(tmp_path / "run", game="gym:CartPole-v1", total_steps=20_000, threads=1)
    tree = niwaki.load_run(tmp_path / "run").pruned_tree
    ours = niwaki.GymTask("CartPole-v1").policy(tree)
    assert_plays_alike(gymnasium.make("CartPole-v1"), ours, exported(tree, "python", tmp_path)())
