"""Processor seconds to a good player: Niwaki beside PPO on the lander, and beside CMA-ES on Hopper.

It needs `gymnasium[box2d,mujoco]`, stable-baselines3 and cma. All play in this process, on one
thread. The time that it takes to score a rival is not counted. PPO's network is saved as lander.zip.
"""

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


def play(env: gymnasium.Env[Any, Any], player: Player, seed: int) -> tuple[float, list[Any]]:
    """An episode's score and observations."""
    (seen, _), score, observations, is_over = env.reset(seed=seed), 0.0, [], False
    while not is_over:
        observations.append(seen)
        seen, reward, terminated, truncated, _ = env.step(player(seen))
        score, is_over = score + float(reward), terminated or truncated
    return score, observations


def ppo(name: str) -> Training:
    """Stable-Baselines3's PPO, with RL Baselines3 Zoo's settings for the lander."""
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
    model = PPO("MlpPolicy", make_vec_env(name, 16, seed=3001), seed=3001, **settings)
    while True:
        model.learn(4 * 16 * 1024, reset_num_timesteps=False)
        model.save("lander.zip")
        yield model.num_timesteps, lambda seen: model.predict(seen, deterministic=True)[0]


def cma_es(name: str) -> Training:
    """CMA-ES over a linear policy of standardised observations, with 24 samples of one episode."""
    import cma

    env = gymnasium.make(name)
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


def time_rival(name: str, training: Training, target: float, limit: int) -> str:
    """Trains until the player scores `target` on the fresh seeds, or `limit` steps are spent."""
    env, seconds = gymnasium.make(name), 0.0
    while True:
        start = time.process_time()
        steps, player = next(training)
        seconds += time.process_time() - start
        scores = [play(env, player, seed)[0] for seed in FRESH_SEEDS[:8]]
        if np.mean(scores) >= 0.85 * target or steps >= limit:
            scores += [play(env, player, seed)[0] for seed in FRESH_SEEDS[8:]]
        if np.mean(scores) >= target or steps >= limit:
            return f"{np.mean(scores):.0f} after {seconds:.0f} s and {steps:,} steps"


def time_niwaki(name: str, target: float, limit: int) -> str:
    """A whole run, with its final selection and closing scores."""
    with niwaki.GymTask(name, processes=1) as task, tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        result = task.evolve(
            folder,
            total_steps=limit,
            target_score=target,
            first_seed=3001,
            test_seeds="1001-1005",
            test_every=0,
        )
        seconds = time.process_time() - start
        score = task.score(result.pruned_tree, FRESH_SEEDS).mean
    return f"{score:.0f} after {seconds:.0f} s and {result.steps:,} steps"


CONTESTS = {"LunarLander-v3": (ppo, 240, 1_500_000), "Hopper-v5": (cma_es, 2500, 4_000_000)}

if __name__ == "__main__":
    for name in sys.argv[1:] or CONTESTS:
        rival, target, limit = CONTESTS[name]
        print(f"  {name}, Niwaki: {time_niwaki(name, target, limit)}", flush=True)
        print(f"  {name}, {rival.__name__}: {time_rival(name, rival(name), target, limit)}")
