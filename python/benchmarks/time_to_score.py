"""Processor seconds to a good player: Niwaki beside PPO on the lander and Breakout, and beside CMA-ES on Hopper.

It needs `gymnasium[box2d,mujoco]`, MinAtar, stable-baselines3 and cma. All play in this process, on one
thread. The time that it takes to score a player is not counted. The lander's network is saved as lander.zip.
On Breakout, PPO is stopped at ten times the seconds that Niwaki's whole run took.
"""

import importlib
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

import niwaki

Player = Callable[[Any], Any]
Training = Iterator[tuple[int, Player]]
"""Now and then, the steps that are spent and the player so far."""

FRESH_SEEDS = range(2001, 2101)
BREAKOUT = "MinAtar/Breakout-v1"


def make(name: str) -> gymnasium.Env[Any, Any]:
    """Breakout has no limit on its episodes, and gets one."""
    if name != BREAKOUT:
        return gymnasium.make(name)
    if name not in gymnasium.registry:
        importlib.import_module("minatar.gym").register_envs()
    return gymnasium.make(name, max_episode_steps=2500)


def play(env: gymnasium.Env[Any, Any], player: Player, seed: int) -> tuple[float, list[Any]]:
    """An episode's score and observations."""
    (seen, _), score, observations, is_over = env.reset(seed=seed), 0.0, [], False
    while not is_over:
        observations.append(seen)
        seen, reward, terminated, truncated, _ = env.step(player(seen))
        score, is_over = score + float(reward), terminated or truncated
    return score, observations


def ppo(name: str) -> Training:
    """Stable-Baselines3's PPO, with RL Baselines3 Zoo's settings for the lander or for Atari games, and no convolution."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    settings = {
        "n_steps": 1024,
        "n_epochs": 4,
        "gamma": 0.999,
        "gae_lambda": 0.98,
        "ent_coef": 0.01,
    }
    if name == BREAKOUT:
        settings = {
            "n_steps": 128,
            "n_epochs": 4,
            "batch_size": 256,
            "clip_range": 0.1,
            "ent_coef": 0.01,
            "learning_rate": 2.5e-4,
        }
    envs = make_vec_env(lambda: make(name), 16, seed=3001)
    model = PPO("MlpPolicy", envs, seed=3001, **settings)
    while True:
        model.learn(4 * 16 * 1024, reset_num_timesteps=False)
        if name != BREAKOUT:
            model.save("lander.zip")
        yield model.num_timesteps, lambda seen: model.predict(seen, deterministic=True)[0]


def cma_es(name: str) -> Training:
    """CMA-ES over a linear policy of standardised observations, with 24 samples of one episode."""
    import cma

    env = make(name)
    shape = (env.action_space.shape[0], env.observation_space.shape[0] + 1)
    options = {"popsize": 24, "seed": 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(shape).ravel(), 0.1, options)
    centre, spread, steps = np.zeros(shape[1] - 1), np.ones(shape[1] - 1), 0
    sums, squares = np.zeros_like(centre), np.zeros_like(centre)

    def linear(numbers: Any) -> Player:
        matrix = numbers.reshape(shape)
        weights = matrix[:, 1:] / spread
        constants = matrix[:, 0] - weights @ centre
        return lambda seen: np.clip(weights @ seen + constants, -1, 1)

    while True:
        samples = strategy.ask()
        episodes = [play(env, linear(it), 3001 + strategy.countiter) for it in samples]
        strategy.tell(samples, [-score for score, _ in episodes])
        seen = np.concatenate([observations for _, observations in episodes])
        steps, sums, squares = steps + len(seen), sums + seen.sum(0), squares + (seen**2).sum(0)
        centre = sums / steps
        spread = np.sqrt(squares / steps - centre**2) + 1e-6
        if strategy.countiter % 10 == 0:
            yield steps, linear(strategy.mean)


def time_rival(name: str, training: Training, target: float, limit: int, patience: float) -> str:
    """Trains until the player scores `target` on the fresh seeds, or `limit` steps or `patience` seconds are spent."""
    env, seconds = make(name), 0.0
    while True:
        start = time.process_time()
        steps, player = next(training)
        seconds += time.process_time() - start
        is_spent = steps >= limit or seconds >= patience
        scores = [play(env, player, seed)[0] for seed in FRESH_SEEDS[:8]]
        if np.mean(scores) >= 0.85 * target or is_spent:
            scores += [play(env, player, seed)[0] for seed in FRESH_SEEDS[8:]]
        if np.mean(scores) >= target or is_spent:
            return f"{np.mean(scores):.0f} after {seconds:.0f} s and {steps:,} steps"


def time_niwaki(name: str, target: float, limit: int) -> str:
    """When a run's best tree first scores `target` on the fresh seeds, and how the whole run ends."""
    env, start, milestones = make(name), time.process_time(), []
    checked: set[float] = set()

    def score(tree: niwaki.Tree) -> float:
        nonlocal start
        before, policy, scores = time.process_time(), task.policy(tree), []
        for seed in FRESH_SEEDS:
            policy.reset()
            scores.append(play(env, policy, seed)[0])
        start += time.process_time() - before
        return float(np.mean(scores))

    def note(points: float, steps: int, tree: niwaki.Tree) -> None:
        seconds, lines = time.process_time() - start, len(str(tree).splitlines())
        milestones.append(
            f"{points:.0f} after {seconds:.0f} s and {steps:,} steps, in {lines} lines"
        )

    def check(now: niwaki.Progress) -> None:
        estimate = now.fresh_score or 0.0
        if not milestones and estimate >= target and estimate not in checked:
            checked.add(estimate)
            tree = niwaki.load_run(folder).tree
            if tree is not None and (points := score(tree)) >= target:
                note(points, now.steps, tree)

    cut = {"max_steps": 2500} if name == BREAKOUT else {}
    with niwaki.GymTask(name, processes=1, **cut) as task, tempfile.TemporaryDirectory() as folder:
        seeds = {"first_seed": 3001, "test_seeds": "2001-2020", "test_every": 0}
        result = task.evolve(folder, total_steps=limit, progress=check, **seeds)
        note(score(result.pruned_tree), result.steps, result.pruned_tree)
    return "; at the end ".join(milestones)


CONTESTS = {
    "LunarLander-v3": (ppo, 240, 1_500_000),
    "Hopper-v5": (cma_es, 2500, 4_000_000),
    BREAKOUT: (ppo, 22, 5_000_000),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CONTESTS:
        rival, target, limit = CONTESTS[name]
        start = time.process_time()
        print(f"  {name}, Niwaki: {time_niwaki(name, target, limit)}", flush=True)
        patience = 10 * (time.process_time() - start) if name == BREAKOUT else math.inf
        print(
            f"  {name}, {rival.__name__}: {time_rival(name, rival(name), target, limit, patience)}"
        )
