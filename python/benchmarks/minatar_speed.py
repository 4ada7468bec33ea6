"""Times a tree in MinAtar's Breakout beside a bare loop over the environment. It needs MinAtar."""

import statistics
import time
from typing import Any

import niwaki
from niwaki.known_worlds import make

NAME = "MinAtar/Breakout-v1"
TREE = """selector {
  sequence { (Ball.X + change(Ball.X + Player.X) > 0) Right }
  sequence { any(Ball, x: ..0) Left }
  go_to(Ball)
}"""
SEEDS = range(1, 501)


def actions_of(task: niwaki.GymTask, env: Any, seed: int) -> list[int]:
    """Those that the tree takes in an episode."""
    policy, (observation, _), taken, is_over = task.policy(TREE), env.reset(seed=seed), [], False
    while not is_over:
        taken.append(policy(observation))
        observation, _, is_over, *_ = env.step(taken[-1])
    return taken


def bare(env: Any, episodes: dict[int, list[int]]) -> float:
    """The seconds of the same episodes, with actions that cost nothing to choose."""
    start = time.process_time()
    for seed, actions in episodes.items():
        env.reset(seed=seed)
        for action in actions:
            env.step(action)
    return time.process_time() - start


def scoring(task: niwaki.GymTask) -> float:
    """Their seconds with the tree."""
    start = time.process_time()
    task.score(TREE, SEEDS)
    return time.process_time() - start


if __name__ == "__main__":
    with niwaki.GymTask(NAME, processes=1) as own, make(NAME, {}) as game:
        played = {seed: actions_of(own, game, seed) for seed in SEEDS}
        shares = [bare(game, played) / scoring(own) for _ in range(7)]
    print(f"  scoring reaches {statistics.median(shares):.0%} of a bare loop")
