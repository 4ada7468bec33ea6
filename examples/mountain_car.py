"""Evolves a tree that drives MountainCar up its hill: python examples/mountain_car.py [SEED]"""

import sys
import tempfile

import gymnasium

import niwaki
from niwaki import Threshold

task = niwaki.GymTask(
    lambda: gymnasium.make("MountainCar-v0"),
    conditions={
        "Position": Threshold(lambda seen: seen[0], -1.05, -0.15, steps=7),
        "Velocity": Threshold(lambda seen: seen[1], -0.01, 0.01, steps=5),
    },
    actions={"PushLeft": 0, "PushRight": 2},
)

if __name__ == "__main__":
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    settings = {"population": 400, "evaluations": 40_000, "mutations": 2, "tournament": 0.0075}
    with tempfile.TemporaryDirectory() as run:
        result = task.evolve(run, seed=seed, max_blocks=6, validation=50, test_every=0, **settings)

    print(result.pruned_tree)
    unseen = task.score(result.pruned_tree, range(10_000, 10_100))
    print(f"Mean reward over 100 unseen seeds: {unseen.mean:.1f}")
