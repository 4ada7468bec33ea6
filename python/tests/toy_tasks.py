"""A tiny environment whose best tree is known, for tests that need whole runs."""

import gymnasium
import numpy as np

import niwaki


def best_action(seen):
    heat, wet = seen
    return 2 if wet > 0.7 else 1 if heat < 0.4 else 0


class Greenhouse(gymnasium.Env):
    """Ten random states, each of which pays 1 for its best action."""

    observation_space = gymnasium.spaces.Box(0, 1, (2,), np.float64)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.state = 0, self.np_random.random(2)
        return self.state, {}

    def step(self, action):
        reward = float(action == best_action(self.state))
        self.steps, self.state = self.steps + 1, self.np_random.random(2)
        return self.state, reward, self.steps == 10, False, {}


task = niwaki.GymTask(Greenhouse, ["Heat", "Wet"], ["Rest", "Warm", "Vent"], processes=1)
teacher = best_action
BEST = "selector { sequence { (Wet > 0.7) Vent } sequence { (Heat < 0.4) Warm } Rest }"
