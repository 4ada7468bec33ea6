"""Evolves a tree that balances CartPole's pole: python examples/cartpole.py [SEED]"""

import sys
import tempfile

import gymnasium

import niwaki
from niwaki import Threshold

task = niwaki.GymTask(
    lambda: gymnasium.make("CartPole-v1"),
    conditions={
        "Position": Threshold(lambda seen: seen[0], -2.4, 2.4),
        "Velocity": Threshold(lambda seen: seen[1], -2, 2),
        "Angle": Threshold(lambda seen: seen[2], -0.2, 0.2),
        "Spin": Threshold(lambda seen: seen[3], -1, 1),
    },
    actions={"PushLeft": 0, "PushRight": 1},
)

if __name__ == "__main__":
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    settings = {"population": 80, "evaluations": 14_400, "tournament": 0.06, "max_blocks": 5}
    with tempfile.TemporaryDirectory() as run:
        result = task.evolve(run, seed=seed, **settings)

    print(result.pruned_tree)
    unseen = task.score(result.pruned_tree, range(10_000, 10_100))
    print(f"Mean reward over 100 unseen seeds: {unseen.mean:.1f}")
