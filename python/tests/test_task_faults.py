"""What happens when a user's code fails, crashes or is interrupted."""

import os
import signal
import subprocess
import sys
import time
import traceback

import pytest

from niwaki import GymTask

SETTINGS = {"schedule": "change1", "population": 6, "evaluations": 60}


def walk(fault=None, processes=1):
    """A game of three steps, whose reward on seed 3 comes from `fault`."""

    class Walk:
        def reset(self, seed):
            self.seed = seed
            return seed, {}

        def step(self, action):
            reward = fault() if fault and self.seed == 3 else action
            return self.seed, reward, False, False, {}

    conditions = {"Odd": lambda seen: seen % 2}
    return GymTask(Walk, conditions, {"Stay": 0, "Go": 1}, max_steps=3, processes=processes)


def printed(caught):
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("processes", [1, 2])
def test_an_exception_comes_with_its_traceback_and_the_run_resumes(processes, tmp_path):
    def users_function():
        raise KeyError("lost")

    with pytest.raises(KeyError, match="lost") as caught:
        walk(users_function, processes).evolve(tmp_path / "run", **SETTINGS)
    assert "in users_function" in printed(caught)
    assert "env.reset(seed=3)" in caught.value.__notes__[0]
    assert len((tmp_path / "run" / "generations.csv").read_text().splitlines()) == 3
    resumed, whole = walk().resume(tmp_path / "run"), walk().evolve(tmp_path / "whole", **SETTINGS)
    assert (resumed.history, resumed.tree) == (whole.history, whole.tree)


def test_an_exception_that_cannot_be_unpickled_is_quoted():
    class Awkward(Exception):
        def __init__(self, left, right):
            super().__init__(f"{left} and {right}")

    def users_function():
        raise Awkward(1, 2)

    with pytest.raises(RuntimeError, match="Awkward: 1 and 2") as caught:
        walk(users_function, 2).score("Go", [3])
    assert "in users_function" in printed(caught)


def test_an_exception_in_a_condition_is_raised():
    policy = GymTask(list, {"Bad": lambda seen: 1 / seen}, {"Go": 1}).policy("sequence { Bad Go }")
    with pytest.raises(ZeroDivisionError):
        policy(0)


def test_a_nan_reward_names_the_episode():
    with pytest.raises(ValueError, match="(?s)step 1 is NaN.*episode of seed 3"):
        walk(lambda: float("nan")).score("Go", range(5))


def test_a_crashed_worker_is_an_error_and_the_task_still_works():
    with walk(lambda: os._exit(1), 2) as task:
        with pytest.raises(RuntimeError, match="worker process died"):
            task.score("Go", range(20))
        assert task.score("Go", [1]).mean == 3


UNGUARDED = """
import os, pathlib, signal, sys, time
import gymnasium, niwaki

signal.signal(signal.SIGINT, signal.default_int_handler)

class Slow(gymnasium.Env):
    action_space = observation_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        pathlib.Path(f"{os.getpid()}.worker").touch()
        time.sleep(600)

gymnasium.register("Slow-v0", entry_point="__main__:Slow")
task = niwaki.GymTask("Slow-v0", {"On": lambda seen: seen}, {"Go": 1}, processes=2)
try:
    task.evolve("run", population=20)
except KeyboardInterrupt:
    sys.exit(42)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_ends_a_script_and_its_workers_in_the_middle_of_an_episode(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    script = subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        start_new_session=True,
    )
    try:
        deadline = time.monotonic() + 120
        while len(list(tmp_path.glob("*.worker"))) < 2:
            assert script.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        os.killpg(script.pid, signal.SIGINT)
        assert script.wait(60) == 42
    finally:
        if script.poll() is None:
            os.killpg(script.pid, signal.SIGKILL)
    for worker in tmp_path.glob("*.worker"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(worker.stem), 0)
    assert (tmp_path / "run" / "checkpoint.json").exists()
