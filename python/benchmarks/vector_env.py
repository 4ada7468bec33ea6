"""Steps a second of CPU time: of the platformer's environments, and of trees in other ones."""

import tempfile
import time

import gymnasium
import numpy as np

import niwaki

SWINGS = "selector { sequence { (Obs5 > 0) Right } Left }"


def vector(count: int, steps: int) -> float:
    """The speed of the native vector environment, with both grids, resets and random actions."""
    envs = gymnasium.make_vec("niwaki/Platformer-v0", count, difficulty=2)
    actions = np.random.default_rng(1).integers(32, size=(steps // count, count))
    envs.reset(seed=1000)
    start = time.process_time()
    for row in actions:
        envs.step(row)
    return actions.size / (time.process_time() - start)


def single(steps: int) -> float:
    """The speed of the single environment, in the wrappers that `make` adds."""
    env = gymnasium.make("niwaki/Platformer-v0", difficulty=2)
    actions = np.random.default_rng(1).integers(32, size=steps)
    env.reset(seed=1000)
    start = time.process_time()
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return steps / (time.process_time() - start)


def tree(environment: str, episodes: int) -> float:
    """The speed at which one tree is scored in this process."""
    measures = [f"Obs{number}" for number in range(6)]
    with niwaki.GymTask(environment, measures, ["Left", "Rest", "Right"], processes=1) as task:
        swings = task.parse(SWINGS)
        start = time.process_time()
        score = task.score(swings, range(2001, 2001 + episodes))
        return score.totals["steps"] / (time.process_time() - start)


def run(environment: str, steps: int) -> float:
    """The speed of a whole run in this process."""
    with niwaki.GymTask(environment, processes=1) as task, tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        return task.evolve(folder, total_steps=steps).steps / (time.process_time() - start)


if __name__ == "__main__":
    speeds = {"platformer, single": single(100_000)}
    for count in (16, 64, 256):
        speeds[f"platformer, vector of {count}"] = vector(count, 1_000_000)
    for name, episodes in ("Acrobot-v1", 500), ("envpool:Acrobot-v1", 10_000):
        speeds[f"a tree in {name}"] = tree(name, episodes)
    speeds["a run in envpool:Acrobot-v1"] = run("envpool:Acrobot-v1", 10_000_000)
    for name, speed in speeds.items():
        print(f"  {name}: {speed:,.0f} steps a second")
