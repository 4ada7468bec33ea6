"""PettingZoo environments: their shapes, their sides, and all that a `GymTask` does."""

import pickle
import random
from functools import partial
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces

import niwaki
from niwaki import NiwakiError, PettingZooTask


class Rounds(pettingzoo.ParallelEnv):
    """Ten rounds, in which each agent sees a random cue and `pay` gives the rewards."""

    metadata = MappingProxyType({"name": "rounds"})

    def __init__(self, pay, names=("a", "b"), rounds=10):
        self.pay, self.names, self.rounds = pay, list(names), rounds

    def observation_space(self, _):
        return spaces.Discrete(2)

    action_space = observation_space

    def deal(self):
        self.cues = {it: random.randrange(2) for it in self.names}
        return self.cues

    def reset(self, seed=None, options=None):
        random.seed(seed)
        self.agents, self.left, self.lead = self.names[:], self.rounds, 0.5 - seed // 2 % 2
        return self.deal(), {it: {} for it in self.names}

    def step(self, actions):
        self.left -= 1
        self.lead += actions[self.names[0]] - actions[self.names[-1]]
        rewards, each = self.pay(self, actions), partial(dict.fromkeys, self.names)
        self.agents = self.agents if self.left else []
        return self.deal(), rewards, each(not self.left), each(False), each({})


def echo(env, actions):
    return {it: 1 if action == env.cues[it] else -1 for it, action in actions.items()}


def shared(env, actions):
    return dict.fromkeys(actions, float(actions == env.cues))


def win_only(env, _):
    return {"a": int(env.lead > 0), "b": int(env.lead < 0)} if not env.left else {}


def dilemma(_, actions):
    return {"a": 2 * actions["b"] - actions["a"], "b": 2 * actions["a"] - actions["b"]}


PERFECT = "selector { sequence { Obs Action1 } Action0 }"


def task_of(*arguments, **options):
    return PettingZooTask(partial(Rounds, *arguments), processes=1, **options)


def test_two_sides_take_turns_and_a_forbidden_action_fails():
    task = PettingZooTask("tictactoe_v3", processes=1)
    line = "selector { Action4 Action2 Action6 }"
    # The opponent fills the squares in order, and so takes the third too late.
    assert task.score(line, range(1, 5), opponent=task.parse("Idle")).mean == 1
    mask = np.ones(9, np.int8)
    mask[4] = 0
    assert task.policy(line)({"observation": np.zeros((3, 3, 2)), "action_mask": mask}) == 2


@pytest.mark.parametrize(("pay", "names"), [(echo, "ab"), (echo, "abcd"), (shared, "abc")])
def test_a_team_is_proven_and_global_chance_stays_apart(pay, names):
    assert task_of(pay, names).score(PERFECT, range(1, 5)).mean == 10


@pytest.mark.parametrize("rounds", [10, 130])
def test_a_duel_without_a_penalty_has_two_sides(rounds):
    standings = task_of(win_only, "ab", rounds).tournament(["Action1", "Action0"], range(4))
    assert [it["overall"]["mean"] for it in standings] == [0.5, -0.5]


@pytest.mark.parametrize("pay", [dilemma, lambda *_: {}])
def test_sides_that_play_does_not_prove_are_asked_for(pay):
    with pytest.raises(NiwakiError, match=r"(?s)sides=1.*--sides 1.*sides=2.*--sides 2"):
        task_of(pay).score("Action1", [1])


def test_stated_sides_win():
    assert task_of(dilemma, sides=1).score("Action1", [1]).mean == 10
    against = {"opponent": task_of(dilemma).parse("Action0")}
    assert task_of(dilemma, sides=2).score("Action1", [1], **against).mean == -15
    for sides in 2, [["red_0", "red_1"], ["blue_0"]], "red_0,red_1/blue_0":
        task = task_of(echo, ["red_0", "blue_0", "red_1"], sides=sides)
        assert task.score(PERFECT, [1, 2], opponent=task.parse(PERFECT)).mean == 0
    for sides in 2, 3, [["a"], ["b"]], "a/b/c":
        with pytest.raises(NiwakiError, match="name each agent once"):
            task_of(echo, "abc", sides=sides)


def test_a_class_in_the_games_file_plays_in_workers_with_sides_from_a_flag(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    source = Path(__file__).read_text()
    Path("game.py").write_text(f"{source}\ntask = PettingZooTask(partial(Rounds, dilemma))")
    command("evolve --game game.py --sides 1 --total-steps 3000 --threads 2 --out run")
    command("resume run --game game.py --total-steps 4000 --threads 1")
    assert str(niwaki.load_run("run").pruned_tree) == "Action1"


def test_a_teacher_gets_the_agents_own_observation(tmp_path):
    task = PettingZooTask("classic/tictactoe", processes=1)
    result = task.imitate(
        lambda seen: int(seen["action_mask"].argmax()),
        tmp_path,
        improve=False,
        total_steps=2000,
        opponent=task.parse("Idle"),
    )
    assert result.agreement == 1


def test_a_space_may_declare_only_the_part_beside_the_mask():
    class Masked(Rounds):
        def deal(self):
            seen = super().deal().items()
            return {it: {"observation": cue, "action_mask": [0, 1]} for it, cue in seen}

    task = PettingZooTask(partial(Masked, lambda _, actions: actions), sides=1, processes=1)
    assert task.score("sequence { Observation Action0 }", [1]).mean == 10


def test_a_declared_range_wins_and_a_stored_flag_keeps_its_meaning():
    class Stages(Rounds):
        def observation_space(self, _):
            return spaces.Discrete(5)

    task = PettingZooTask(partial(Stages, echo), processes=1)
    assert task.policy("selector { sequence { (Obs == 3) Action1 } Action0 }")(3) == 1
    assert [task.policy(PERFECT)(it) for it in (0, 1, 3)] == [0, 1, 1]
    assert task.score(PERFECT, [1]).mean == 10


@pytest.mark.parametrize("name", ["mpe/simple_spread", "mpe2/simple_v3", "simple_reference_v3"])
def test_the_ids_of_mpe2_are_well_known_teams(name):
    task = pickle.loads(pickle.dumps(PettingZooTask(f"{name}(max_cycles=3)", processes=1)))
    assert task.score("Idle", [1]).mean < 0
