"""Niwaki's own share of the processor time of a whole run, on a program and on MinAtar's games.

It needs Node and MinAtar. To time another program, give its command and a number of steps.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
from minatar.gym import register_envs

import niwaki

DUNGEON = Path(__file__).resolve().parents[2] / "examples" / "dungeon" / "game.js"
MINATAR_GAMES = ["Breakout", "Asterix", "Freeway", "SpaceInvaders"]
MINATAR_STEPS = 5_000_000
BARE_STEPS = 50_000


def share_beside_program(command: str, steps: int) -> float:
    """The program is a child process, whose time is counted apart."""
    before = os.times()
    with tempfile.TemporaryDirectory() as folder:
        niwaki.evolve(folder, game=f"run:{command}", total_steps=steps, threads=1)
    own_user, own_system, *game, _ = (a - b for a, b in zip(os.times(), before, strict=True))
    return (own_user + own_system) / (own_user + own_system + sum(game))


def seconds_of_a_bare_step(name: str) -> float:
    """In Gymnasium's own environment, with random actions that are drawn beforehand."""
    with gymnasium.make(name) as env:
        actions = [env.action_space.sample() for _ in range(BARE_STEPS)]
        env.reset(seed=1)
        start = time.process_time()
        for action in actions:
            if env.step(action)[2]:
                env.reset()
        return (time.process_time() - start) / BARE_STEPS


def ratio_to_bare_steps(name: str) -> float:
    """Bare steps are timed before and after the run, since the machine's speed drifts."""
    first, start = seconds_of_a_bare_step(name), time.process_time()
    with (
        niwaki.GymTask(name, processes=1, max_steps=2500) as task,
        tempfile.TemporaryDirectory() as folder,
    ):
        steps = task.evolve(folder, total_steps=MINATAR_STEPS).steps
    seconds = time.process_time() - start
    return seconds / steps / ((first + seconds_of_a_bare_step(name)) / 2)


if __name__ == "__main__":
    register_envs()
    program, budget = sys.argv[1:] or (f'node "{DUNGEON}"', "1000000")
    print(f"  {program}: {share_beside_program(program, int(budget)):.0%} is Niwaki's", flush=True)
    for title in [] if sys.argv[1:] else MINATAR_GAMES:
        ratio = ratio_to_bare_steps(f"MinAtar/{title}-v1")
        print(f"  {title}: {ratio:.1f} times as long as its bare steps", flush=True)
