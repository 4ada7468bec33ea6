"""An action that a mask forbids reaches no environment, whoever chooses it."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from niwaki import GymTask


class Doors(gymnasium.Env):
    """Pays the number of the door, of which one is locked by turns. `form` says where the mask is."""

    observation_space, action_space = spaces.Discrete(3), spaces.Discrete(3, dtype=np.int32)

    def __init__(self, form="info"):
        self.form = form
        if form == "observation":
            mask = spaces.MultiBinary(3)
            self.observation_space = spaces.Dict(turn=spaces.Discrete(3), action_mask=mask)
        if form == "method":
            self.action_masks = self.mask

    def mask(self):
        return np.int8([it != self.turn % 3 for it in range(3)])

    def look(self):
        mask, seen = {"action_mask": self.mask()}, self.turn % 3
        if self.form == "observation":
            return {"turn": seen, **mask}, {}
        return seen, mask if self.form == "info" else {}

    def reset(self, seed=None, options=None):
        self.turn, self.length = 0, 9 + 3 * ((seed or 0) % 2)
        return self.look()

    def step(self, action):
        assert self.action_space.contains(action) and self.mask()[action]
        self.turn += 1
        seen, info = self.look()
        return seen, float(action), False, self.turn == self.length, info


class Gears(gymnasium.Env):
    """Pays both numbers. The first may not be 2, and the second not 0."""

    observation_space, action_space = spaces.Box(0, 1, (1,)), spaces.MultiDiscrete([3, 2])

    def __init__(self, mask):
        self.shown = np.zeros(1, np.float32), {"action_mask": mask}

    def reset(self, seed=None, options=None):
        return self.shown

    def step(self, action):
        assert action[0] < 2 and action[1] > 0
        return self.shown[0], float(sum(action)), True, False, self.shown[1]


def exported(tree):
    code = {}
    exec(tree.export("python"), code)  # noqa: S102
    return code["Policy"]()


@pytest.mark.parametrize("form", ["info", "observation", "method"])
@pytest.mark.parametrize("mode", [None, "NextStep", "SameStep", "Disabled"])
def test_each_form_holds_in_sampling_and_scoring(form, mode):
    def make():
        if mode is None:
            return Doors(form)
        return gymnasium.vector.SyncVectorEnv([lambda: Doors(form)] * 3, autoreset_mode=mode)

    # Door 2 is open in two steps of three, and door 0 in the third.
    assert GymTask(make, processes=1).score("Action2", [1, 2]).mean == 14


@pytest.mark.parametrize("high", [2, lambda _: 2])
def test_actions_that_the_user_names_fail_too(high):
    task = GymTask(Doors, {"Zero": lambda it: it == 0}, {"Low": 0, "Mid": 1, "High": high})
    assert task.score("selector { High Mid }", [2], threads=1).mean == 15
    assert task.score("Mid", [2], threads=1).mean == 3 * (1 + 0 + 1)


@pytest.mark.parametrize("actions", [None, {"Action0": 0, "Action1": 1, "Action2": 2}])
def test_a_policy_and_its_export_choose_alike(actions):
    task = GymTask(Doors, None, actions, processes=1)
    for text in "Action1", "selector { Action2 Action1 }", "sequence { (Obs > 1) Action1 }":
        env, players = Doors(), [task.policy(text), exported(task.parse(text))]
        seen, info = env.reset()
        for _ in range(6):
            ours, theirs = (player(seen, info) for player in players)
            assert ours == theirs
            seen, *_, info = env.step(ours)


@pytest.mark.parametrize("mask", [(np.int8([1, 1, 0]), np.int8([0, 1])), [1, 1, 0, 0, 1]])
def test_each_branch_gets_the_nearest_number_that_it_allows(mask):
    task = GymTask(lambda: Gears(mask), processes=1)
    for text, expected in ("Act(2, 0)", [1, 1]), ("Idle", [0, 1]):
        assert task.score(text, [1]).mean == sum(expected)
        for player in task.policy(text), exported(task.parse(text)):
            assert player(*Gears(mask).shown).tolist() == expected


def test_a_mask_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="has 3 entries.*needs 5"):
        GymTask(lambda: Gears([1, 1, 0]))


def test_a_teachers_forbidden_choice_is_not_played(tmp_path):
    result = GymTask(Doors, processes=1).imitate(
        lambda _: 2, tmp_path, improve=False, total_steps=1000
    )
    assert 12 <= result.teacher_score <= 16
