"""Niwaki's own share of the processor time of a whole run, on a program and on MinAtar's games.

It needs Node and MinAtar. To time another program, give its command and a number of steps.
"""

import os
import statistics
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
BARE_STEPS = 20_000
SECONDS_BETWEEN_SAMPLES = 2


def share_beside_program(command: str, steps: int) -> float:
    """The program is a child process, whose time is counted apart."""
    before = os.times()
    with tempfile.TemporaryDirectory() as folder:
        niwaki.evolve(folder, game=f"run:{command}", total_steps=steps, threads=1)
    own_user, own_system, *game, _ = (a - b for a, b in zip(os.times(), before, strict=True))
    return (own_user + own_system) / (own_user + own_system + sum(game))


def seconds_of_bare_steps(name: str) -> float:
    """In Gymnasium's own environment, with random actions that are drawn beforehand."""
    with gymnasium.make(name) as env:
        actions = [env.action_space.sample() for _ in range(BARE_STEPS)]
        env.reset(seed=1)
        start = time.process_time()
        for action in actions:
            if env.step(action)[2]:
                env.reset()
        return time.process_time() - start


def ratio_to_bare_steps(name: str) -> float:
    """The machine's speed drifts, so the run pauses now and then while bare steps are timed."""
    samples: list[float] = []
    start, paused = time.process_time(), 0.0

    def sample(_: object) -> None:
        nonlocal paused
        now = time.process_time()
        if now - start - paused >= SECONDS_BETWEEN_SAMPLES * len(samples):
            samples.append(seconds_of_bare_steps(name))
            paused += time.process_time() - now

    with (
        niwaki.GymTask(name, processes=1, max_steps=2500) as task,
        tempfile.TemporaryDirectory() as folder,
    ):
        steps = task.evolve(folder, total_steps=MINATAR_STEPS, progress=sample).steps
    seconds = time.process_time() - start - paused
    return seconds / steps / (statistics.fmean(samples) / BARE_STEPS)


if __name__ == "__main__":
    register_envs()
    program, budget = sys.argv[1:] or (f'node "{DUNGEON}"', "1000000")
    print(f"  {program}: {share_beside_program(program, int(budget)):.0%} is Niwaki's", flush=True)
    for title in [] if sys.argv[1:] else MINATAR_GAMES:
        ratio = ratio_to_bare_steps(f"MinAtar/{title}-v1")
        print(f"  {title}: {ratio:.1f} times as long as its bare steps", flush=True)
