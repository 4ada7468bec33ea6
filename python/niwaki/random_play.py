"""Random play, which shows what an environment does not declare."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from niwaki.masked_spaces import Masks
from niwaki.masks import find_mask
from niwaki.spaces import Flatten
from niwaki.task_code import Element
from niwaki.task_episodes import Game, Session, has_agents
from niwaki.task_leaves import Leaf, Leaves

SAMPLED_EPISODES = 20
STEPS_A_SAMPLE = 250
# How often the action is drawn anew, by turns. Holding one for a while gets further than jitter.
CHANGES = (1.0, 0.3, 0.1, 0.04)


class RandomPlayer:
    """Draws actions from a space, as far as a mask allows them."""

    def __init__(self, space: Any, seed: int = 0) -> None:
        self._space, self._chance = copy.deepcopy(space), np.random.default_rng(seed)
        self._space.seed(seed)
        self._held: Any = None
        self._change = 1.0
        self.masks: Masks | None = None
        """Those of the game, once it has sent one."""

    def hold(self, change: float) -> None:
        """From now on it repeats its action, and draws a new one with that probability."""
        self._held, self._change = self._space.sample(), change

    def __call__(self, observation: Any, info: Any) -> Any:
        mask = find_mask(observation, info)
        self.masks = self.masks or Masks.of(self._space, mask)
        masks = None if mask is None else self.masks
        is_new = self._held is None or self._chance.random() < self._change
        if is_new or (masks and not masks.allows(self._held, observation, info)):
            self._held = masks.sample(self._space, mask) if masks else self._space.sample()
        return copy.deepcopy(self._held)


def observe(
    env: Any,
    choose: Callable[..., Any],
    flatten: Flatten,
    masks: Masks | None,
    seed: int,
    steps: int,
) -> list[list[float]]:
    """The numbers of each observation in an episode that `choose` plays."""
    elements = [Element(flatten, place) for place in range(len(flatten.places))]
    measures = [Leaf(f"Obs{it.place}", "condition", it) for it in elements]
    session = Session(Game(lambda: env, Leaves(measures, choose, masks), 1, None), env)
    return session.observe(seed, steps)


def sample(env: Any, player: RandomPlayer, flatten: Flatten, masks: Masks | None) -> Any:
    """A row for each observation of some episodes."""
    rows = []
    for seed in range(SAMPLED_EPISODES):
        # Agents that take turns would otherwise all hold one action.
        if not has_agents(env):
            player.hold(CHANGES[seed % len(CHANGES)])
        rows += observe(env, player, flatten, masks, seed, STEPS_A_SAMPLE)
    return np.array(rows, dtype=float)
