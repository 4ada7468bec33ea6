"""PettingZoo environments, and action masks."""

import gymnasium
import numpy as np
import pettingzoo

import niwaki


def test_two_sides_take_turns_and_a_forbidden_action_fails():
    task = niwaki.PettingZooTask("tictactoe_v3")
    line = "selector { Action4 Action2 Action6 }"
    # The opponent fills the squares in order, and so takes the third too late.
    score = task.score(line, range(1, 5), opponent=task.parse("Idle"))
    assert score.mean == 1
    mask = np.ones(9, np.int8)
    mask[4] = 0
    assert task.policy(line)({"observation": np.zeros((3, 3, 2)), "action_mask": mask}) == 2


def test_a_parallel_team_learns(tmp_path):
    class Mimic(pettingzoo.ParallelEnv):
        metadata, render_mode, possible_agents = {"name": "mimic"}, None, ["a", "b"]
        space = gymnasium.spaces.Discrete(2)

        def observation_space(self, _):
            return self.space

        action_space = observation_space

        def reset(self, seed=None, options=None):
            self.agents, self.seen = ["a", "b"], {"a": seed % 2, "b": seed // 2 % 2}
            return self.seen, {"a": {}, "b": {}}

        def step(self, actions):
            self.agents, both = [], lambda value: dict.fromkeys("ab", value)
            return self.seen, both(float(actions == self.seen)), both(True), both(False), both({})

    assert niwaki.PettingZooTask(Mimic).evolve(tmp_path / "run", total_steps=4000).test_score == 1


def test_a_mask_in_gymnasium_holds_in_the_export_too():
    task = niwaki.GymTask("Taxi-v4", processes=1)
    tree, code = task.parse("selector { PickUp West North }"), {}
    exec(tree.export("python"), code)  # noqa: S102
    env, players = gymnasium.make("Taxi-v4"), [task.policy(tree), code["Policy"]()]
    for seed in range(40):
        seen, info = env.reset(seed=seed)
        ours, exported = (player(seen, info) for player in players)
        assert ours == exported and info["action_mask"][ours]
