"""Environments and numbers as other people's code has them."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import niwaki
from niwaki import GymTask, NiwakiError, Threshold

DYING = """
import multiprocessing, os, time
from niwaki import GymTask

class Simulator:
    def reset(self, seed=None):
        if not hasattr(self, "child"):
            self.child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(300,))
            self.child.daemon = True
            self.child.start()
        if seed == 7:
            os._exit(3)
        return 0, {}

    def step(self, action):
        return 0, action, True, False, {}

GymTask(Simulator, {"C": bool}, {"L": 0, "R": 1}, processes=2).score("R", range(1, 20))
"""


def pole(scale, **more):
    def make():
        return gymnasium.wrappers.TransformReward(
            gymnasium.make("CartPole-v1"), lambda it: scale * it
        )

    return GymTask(make, {"C": lambda seen: seen[3] > 0}, {"L": 0, "R": 1}, processes=1, **more)


def test_numpy_numbers_work_without_overflow(tmp_path):
    values = Threshold(abs, np.int8(-128), np.int8(127), np.array([3])).values()
    assert values == [-128, 0, 127]
    spin = Threshold(lambda seen: seen[3:4], np.array([-1.0]), np.float32(1))
    task = GymTask(
        "CartPole-v1", {"Spin": spin}, {"L": 0, "R": 1}, max_steps=np.array([30]), processes=1
    )
    assert (
        task.score("selector { sequence { SpinAbove(0) R } L }", np.arange(2)[:, None]).mean == 30
    )
    assert pole(np.array([2.0])).score("L", [1]).mean == 2 * pole(1).score("L", [1]).mean
    assert (
        task.evolve(
            tmp_path, search="ga", population=np.int8(4), evaluations=np.array([24])
        ).evaluations
        == 24
    )


@pytest.mark.parametrize("search", ["ga", "memetic"])
def test_resume_notices_other_scores_and_can_go_on(tmp_path, search):
    first = pole(1).evolve(tmp_path, search=search, population=10, evaluations=120)
    saved = (tmp_path / "checkpoint.json").read_bytes()
    with pytest.raises(NiwakiError, match=r"scores differently.*rescore"):
        pole(0.01).resume(tmp_path, evaluations=300)
    assert (tmp_path / "checkpoint.json").read_bytes() == saved
    later = pole(0.01).resume(tmp_path, evaluations=300, rescore=True)
    assert later.evaluations > first.evaluations and later.training_score <= 5
    pole(0.01).resume(tmp_path, evaluations=420)


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_worker_that_dies_beside_its_forked_child_is_reported():
    done = subprocess.run(
        [sys.executable, "-c", DYING], capture_output=True, text=True, timeout=120, check=False
    )
    assert "a worker process died" in done.stderr


def test_an_empty_list_of_levels_is_refused(tmp_path):
    for call in (
        niwaki.score,
        niwaki.play,
        niwaki.explain,
        lambda _, **keys: niwaki.evolve(tmp_path, **keys),
    ):
        with pytest.raises(NiwakiError, match="empty"):
            call("NOP", level_file=[])


def test_a_sum_that_is_nan_gives_the_same_action_in_an_export():
    task = GymTask("Pendulum-v1", processes=1)
    tree, code, seen = task.parse("Torque(Cos - Sin)"), {}, np.array([np.inf, np.inf, 0])
    exec(tree.export("python"), code)  # noqa: S102
    action = task.policy(tree)(seen)
    assert np.isfinite(action).all() and list(code["Policy"]()(seen)) == list(action)


def test_vast_rewards_are_refused(tmp_path):
    with pytest.raises((NiwakiError, ValueError), match="1e140"):
        pole(1e160).evolve(tmp_path, search="memetic", evaluations=100)


def test_envpool_draws_and_its_objects_are_refused(tmp_path):
    envpool = pytest.importorskip("envpool")
    clip = GymTask("envpool:CartPole-v1", processes=1).watch("PushLeft", tmp_path / "pole.gif")
    assert clip.read_bytes().startswith(b"GIF")

    def make():
        return envpool.make_gymnasium("CartPole-v1", num_envs=4, batch_size=2, num_threads=1)

    with pytest.raises(TypeError, match="cannot be seeded"):
        GymTask(make, processes=1).score("Action0", [1])
