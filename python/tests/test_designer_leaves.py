"""Categories, whole numbers, halt hooks, and the names of known environments."""

import gymnasium
import pytest

import niwaki
from niwaki import Action, Category, GymTask, Whole


class Clock:
    def reset(self, *, seed):
        self.now = 0
        return 0, {}

    def step(self, action):
        self.now += 1
        return self.now, action, self.now == 6, False, {}


def clock(halted):
    return GymTask(
        Clock,
        {
            "Now": Whole(int, 0, 6),
            "Parity": Category(lambda now: ["Even", "Odd"][now % 2], ["Even", "Odd"]),
        },
        {"Rest": 0, "Earn": 1, "Charge": Action(0, steps=9, halt=halted.append)},
        processes=1,
    )


@pytest.mark.parametrize(
    ("condition", "score"),
    [("Parity == Odd", 3), ("Now in {0, 5, 9}", 2), ("Now != 2", 5), ("abs(Now - 3) < 1.5", 3)],
)
def test_conditions_say_what_is_meant(condition, score):
    assert (
        clock([]).score(f"selector {{ sequence {{ ({condition}) Earn }} Rest }}", [1]).mean == score
    )


def test_a_halted_action_is_told_once():
    halted = []
    policy = clock(halted).policy("selector { timeout 2 { Charge } loop 9 { Earn } }")
    assert [policy(now) for now in range(5)] == [0, 0, 1, 1, 1]
    assert halted == [2]


def test_chance_follows_from_the_seed():
    task = clock([])
    scores = [task.score("selector { chance 0.5 { Earn } Rest }", [seed]).mean for seed in range(9)]
    policy = task.policy("selector { chance 0.5 { Earn } Rest }")
    for seed, score in enumerate(scores):
        policy.reset(seed)
        assert sum(policy(now) for now in range(6)) == score
    assert len(set(scores)) > 1


def test_names_are_given_only_to_the_spaces_that_they_describe():
    def flipped():
        space = gymnasium.spaces.Discrete(2, start=1)
        return gymnasium.wrappers.TransformAction(
            gymnasium.make("CartPole-v1"), lambda it: 2 - it, space
        )

    assert "Action1" in GymTask(flipped).grammar


def test_earlier_names_still_read():
    new, old = (
        niwaki.Tree.parse(text, game="gym:FrozenLake-v1")
        for text in ("sequence { (Cell >= 14) Down }", "sequence { (Cell > 13.5) Down }")
    )
    task = GymTask("FrozenLake-v1", processes=1)
    assert [task.policy(new)(cell) for cell in range(16)] == [
        task.policy(old)(cell) for cell in range(16)
    ]
