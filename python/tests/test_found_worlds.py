"""What is found in environments that declare nothing but their spaces, and what evolves there."""

import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation

import niwaki
from niwaki.task_derived import derive_world

STEPS = [(0, -1), (0, 1), (-1, 0), (1, 0)]
MOVES = {f"Action{at}": step for at, step in enumerate(STEPS)}
WALL, PLAYER, PARCEL, HOME, PIT = range(1, 6)


class Errand(gymnasium.Env):
    """Fetch the parcel, and put it down at home with the last action."""

    observation_space = spaces.Box(0, 5, (9, 12), np.uint8)
    action_space = spaces.Discrete(5)

    def __init__(self, step=0, win=1, fall=-1, pits=3, slip=0):
        self.rewards, self.pits, self.slip = (step, win, fall), pits, slip

    def reset(self, seed=None, options=None):
        self.random, self.left, self.cells = random.Random(seed), 150, np.ones((9, 12), np.uint8)
        self.cells[1:-1, 1:-1] = 0
        kinds = [PARCEL, HOME, *[WALL] * 5, *[PIT] * self.pits]
        self.at, *places = self.random.sample([*map(tuple, np.argwhere(self.cells == 0))], 12)
        for place, kind in zip(places, kinds, strict=False):
            self.cells[place] = kind
        return self.observation(), {}

    def observation(self):
        cells = self.cells.copy()
        cells[self.at] = PLAYER
        return cells

    def step(self, action):
        self.left -= 1
        if action < 4:
            x, y = STEPS[self.random.randrange(4) if self.random.random() < self.slip else action]
            to = (self.at[0] + y, self.at[1] + x)
            self.at = self.at if self.cells[to] == WALL else to
        here = self.cells[self.at]
        self.cells[self.at] *= here != PARCEL
        has_won = bool(action == 4 and here == HOME and PARCEL not in self.cells)
        reward = self.rewards[1 if has_won else 2 if here == PIT else 0]
        return self.observation(), float(reward), has_won or bool(here == PIT), self.left == 0, {}


def found(env):
    return derive_world(env, {f"Action{it}": it for it in range(env.action_space.n)})[0]


def shown_as(show):
    first = show(Errand().reset(seed=0)[0])
    return TransformObservation(Errand(), show, spaces.Box(0, 255, first.shape, first.dtype))


def around_the_player(cells, marker):
    [(y, x)] = np.argwhere(cells == PLAYER)
    view = np.pad(cells, 11, constant_values=WALL)[y : y + 23, x : x + 23]
    view[11, 11] = marker
    return view


COLOURS = np.uint8([[0, 0, 0], [9, 9, 9], [0, 0, 255], [255, 255, 0], [0, 255, 0], [255, 0, 0]])
# How the cells are shown, and then the names of the wall, the parcel, the home and the pit.
SHOWN = {
    "classes": (lambda it: it, "Class1 Class3 Class4 Class5"),
    "channels last": (
        lambda it: np.eye(6, dtype=np.uint8)[it][..., 1:],
        "Channel0 Channel2 Channel3 Channel4",
    ),
    "channels first": (
        lambda it: np.eye(6, dtype=np.uint8)[it].transpose(2, 0, 1)[1:],
        "Channel0 Channel2 Channel3 Channel4",
    ),
    "walls of zeros": (lambda it: np.where(it < 2, 1 - it, it), "Blank Class3 Class4 Class5"),
    "fractions": (lambda it: np.float32(it / 5), "Colour0p2 Colour0p6 Colour0p8 Colour1"),
    "colours": (lambda it: COLOURS[it], "Colour9_9_9 Colour255_255_0 Colour0_255_0 Colour255_0_0"),
    "scrolling": (lambda it: around_the_player(it, PLAYER), "Class1 Class3 Class4 Class5"),
    "scrolling unmarked": (lambda it: around_the_player(it, 0), "Class1 Class3 Class4 Class5"),
}


@pytest.mark.parametrize("form", SHOWN)
def test_a_grid_is_read_alike_however_it_is_shown(form):
    show, names = SHOWN[form]
    wall, parcel, home, pit = names.split()
    world = found(shown_as(show))
    assert (world.moves, set(world.solid)) == (MOVES, {wall, pit})
    task = niwaki.GymTask(lambda: shown_as(show), processes=1)
    tree = f"selector {{ go_to({parcel}) go_to({home}) Action4 }}"
    assert task.score(tree, range(1, 9)).mean == 1


@pytest.mark.parametrize(
    ("rules", "solid"),
    [
        ({"fall": 0}, ["Class1", "Class5"]),
        ({"step": -1, "fall": -100}, ["Class1", "Class5"]),
        ({"slip": 0.2}, ["Class1", "Class5"]),
        # These pits are goals.
        ({"fall": 1}, ["Class1"]),
        ({"step": -1, "fall": -1}, ["Class1"]),
    ],
)
def test_paths_keep_off_walls_and_off_what_loses_the_game(rules, solid):
    assert found(Errand(**rules)).solid == solid


def test_a_wide_player_is_found():
    def with_a_wide_player(cells):
        player = cells == PLAYER
        return np.uint8(np.dstack([player | np.roll(player, 1, axis=1), cells == HOME]))

    world = found(shown_as(with_a_wide_player))
    assert (world.player, world.moves) == ("Channel0", MOVES)


def test_colours_without_a_player_are_no_grid():
    assert found(shown_as(lambda it: COLOURS[np.where(it == PLAYER, 0, it)])) is None


def cells_of(cells, kind, axes=(1, 0)):
    return np.argwhere(cells == kind)[:, axes].astype(float)


def without(cells, *kinds):
    return np.where(np.isin(cells, kinds), 0, cells).astype(np.uint8)


BESIDE_A_MAP = {
    "terrain, x first": lambda it: {
        "map": without(it, PLAYER, PARCEL),
        "me": cells_of(it, PLAYER)[0],
        "parcel": cells_of(it, PARCEL),
    },
    "terrain, row first": lambda it: {
        "map": without(it, PLAYER, PARCEL),
        "me": cells_of(it, PLAYER, (0, 1))[0],
        "parcel": cells_of(it, PARCEL, (0, 1)),
    },
    "terrain and pairs": lambda it: {
        "map": without(it, PLAYER, PARCEL),
        "me": cells_of(it, PLAYER, (0, 1))[0],
        "parcel": np.r_[cells_of(it, PARCEL, (0, 1)), [(0, 0)]][0],
    },
    "cells": lambda it: {"map": without(it, PARCEL), "parcel": cells_of(it, PARCEL)},
    "pixels from the player, y upward": lambda it: {
        "map": without(it, PARCEL),
        "parcel": (cells_of(it, PARCEL) - cells_of(it, PLAYER)) * (16, -16),
    },
}


@pytest.mark.parametrize("form", BESIDE_A_MAP)
def test_lists_of_things_are_placed_on_the_map_beside_them(form):
    show = BESIDE_A_MAP[form]
    parts = {"map": Errand.observation_space, "me": places()}
    parts["parcel"] = places() if "pairs" in form else LIST
    space = spaces.Dict({it: parts[it] for it in show(Errand().reset(seed=0)[0])})
    task = niwaki.GymTask(lambda: TransformObservation(Errand(), show, space), processes=1)
    tree = "selector { go_to(Parcel) go_to(Class4) Action4 }"
    assert task.score(tree, range(1, 9)).mean == 1


def test_a_game_that_charges_for_every_step_is_won_and_not_given_up(tmp_path):
    task = niwaki.GymTask(lambda: Errand(step=-1, win=20, fall=-100), processes=1)
    result = task.evolve(tmp_path / "run", total_steps=300_000, seed=1)
    assert task.score(result.tree, range(1, 9)).mean > 0


class Meadow(gymnasium.Env):
    """Collect berries. `show` makes the observation from the places of all things."""

    action_space = spaces.Discrete(4)

    def __init__(self, space, show):
        self.observation_space, self.show = space, show

    def reset(self, seed=None, options=None):
        self.random, self.left = np.random.default_rng(seed), 40
        self.at, self.berries = np.zeros(2), np.array([[10.0, 0], [10, -20]])
        self.bees = self.random.uniform(-40, 40, (3, 2))
        return self.show(self.at, self.berries, self.bees), {}

    def step(self, action):
        self.at, self.left = self.at + 2.5 * np.array(STEPS[action]), self.left - 1
        self.bees = self.bees + self.random.uniform(-0.2, 0.2, (3, 2))
        eaten = (self.berries == self.at).all(axis=1)
        self.berries = np.where(eaten[:, None], 99, self.berries)
        seen = self.show(self.at, self.berries, self.bees)
        return seen, float(eaten.sum()), False, self.left == 0, {}


def places(*shape):
    return spaces.Box(-200, 200, (*shape, 2), np.float64)


POINT = spaces.Dict({it: spaces.Box(-200, 200, (), np.float64) for it in "xy"})
LIST = spaces.Sequence(places(), stack=True)
MEADOWS = {
    "relative lists": (
        {"berries": LIST, "bees": LIST},
        lambda at, berries, bees: {"berries": berries - at, "bees": bees - at},
    ),
    "arrays": (
        {"me": places(), "berries": places(2), "bees": places(3), "wind": spaces.Box(-1, 1, (2,))},
        lambda at, berries, bees: {"me": at, "berries": berries, "bees": bees, "wind": (0, 1)},
    ),
    "dicts": (
        {"me": POINT, "berries": spaces.Sequence(POINT), "bees": LIST},
        lambda at, berries, bees: {
            "me": {"x": at[0], "y": at[1]},
            "berries": tuple({"x": x, "y": y} for x, y in berries),
            "bees": bees,
        },
    ),
}


@pytest.mark.parametrize("form", MEADOWS)
@pytest.mark.filterwarnings("ignore:.*observation")
def test_every_list_of_things_is_seen_from_the_player(form):
    def make():
        return Meadow(spaces.Dict(MEADOWS[form][0]), MEADOWS[form][1])

    world = found(make())
    assert set(world.kind.values()) == {"Bees", "Berries"}
    assert world.moves == {name: (2.5 * x, 2.5 * y) for name, (x, y) in MOVES.items()}
    assert ("Bees5" in world.repeats) == (form == "arrays")
    task = niwaki.GymTask(make, processes=1)
    tree = "sequence { (count(Bees) == 3) go_to(Berries) }"
    assert task.score(tree, [1]).mean == 2
    assert pickle.loads(pickle.dumps(task.policy(tree)))(make().reset(seed=1)[0]) == 3


def test_a_column_of_a_table_can_tell_the_kinds():
    def show(at, berries, bees):
        return np.c_[[7, 7, 3, 3, 0], np.r_[berries, bees] - at]

    table = niwaki.Table({7: "Berry", 3: "Bee"}, ["kind", "x", "y"], moves=MOVES)
    space = spaces.Box(-300, 300, (5, 3), np.float64)
    task = niwaki.GymTask(lambda: Meadow(space, show), world=table, processes=1)
    assert task.score("sequence { (count(Bee) == 2) go_to(Berry) }", [1]).mean == 2
    with pytest.raises(ValueError, match="needs the columns"):
        niwaki.Table({7: "Berry"}).code()


class Swarm(gymnasium.Env):
    """It pays for telling whether a bee is to the right. The bees are new in each step."""

    observation_space, action_space = places(4), spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.left, self.bees = 20, self.np_random.uniform(-50, 50, (4, 2))
        return self.bees, {}

    def step(self, action):
        is_right = ((self.bees[:, 0] > 5) & (abs(self.bees[:, 1]) < 15)).any()
        self.left, self.bees = self.left - 1, self.np_random.uniform(-50, 50, (4, 2))
        return self.bees, float(action == is_right), self.left == 0, False, {}


def test_boxes_are_imitated_without_a_map(tmp_path):
    task = niwaki.GymTask(Swarm, world=niwaki.Table("Bee"), processes=1)
    teacher = task.parse("selector { sequence { any(Bee, x: 5.., y: -15..15) Action1 } Action0 }")
    result = task.imitate(teacher, tmp_path / "run", improve=False, total_steps=10_000)
    assert "any(Bee" in str(result.tree) and "Obs" not in str(result.tree)
    assert result.agreement > 0.9
