"""Steps a second of CPU time of the environments, with both grids, resets and random actions."""

import time

import gymnasium
import numpy as np

import niwaki  # noqa: F401


def vector(count: int, steps: int) -> float:
    """The speed of the native vector environment."""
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


if __name__ == "__main__":
    print(f"single         {single(100_000):>10,.0f} steps/s")
    for count in (16, 64, 256):
        print(f"vector of {count:<4} {vector(count, 1_000_000):>10,.0f} steps/s")
