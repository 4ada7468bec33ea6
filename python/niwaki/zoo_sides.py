"""How the agents of a PettingZoo game relate. A wrong guess would change every score, so none is made."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np

from niwaki._native import NiwakiError
from niwaki.random_play import RandomPlayer, observe
from niwaki.spaces import Flatten
from niwaki.task_episodes import Teams
from niwaki.zoo_game import Turns

# The games of PettingZoo and mpe2 whose agents have the same spaces, by their number of sides.
_KNOWN = {
    1: "hanabi cooperative_pong knights_archers_zombies pistonball multiwalker pursuit waterworld simple "
    "simple_spread simple_reference simple_formation simple_line",
    2: "chess connect_four gin_rummy go leduc_holdem rps texas_holdem texas_holdem_no_limit tictactoe",
}
_PUBLISHERS = ("pettingzoo", "mpe2")

# Each trial is an episode of random play, and the same again with other actions for one agent.
TRIALS = 40
MAX_TURNS = 2000
# Evidence is conclusive if this many trials show it, and none shows the opposite.
ENOUGH_TRIALS = 5

Stated = int | str | Sequence[Sequence[Any]]


class Sides:
    """The sides as the user states them, as a well-known game has them, or as random play proves them."""

    def __init__(self, open_env: Callable[[], Turns], env: Turns, stated: Stated | None) -> None:
        self._open_env, self._agents, self._name = open_env, env.agents, env.spec.id
        name = re.sub(r"_v\d+$", "", self._name)
        is_published = type(env.unwrapped).__module__.partition(".")[0] in _PUBLISHERS
        known = [count for count, names in _KNOWN.items() if is_published and name in names.split()]
        if stated is None and (
            len(self._agents) == 1 or known == [1] or (known and len(self._agents) == 2)
        ):
            stated = min(len(self._agents), *known, 2)
        self._stated = None if stated is None else self._read(stated)

    def find(self, stated: str | None) -> Teams | None:
        """The agents of each side, unless that is open. `stated` is the `sides` setting."""
        return self._read(stated) if stated else self._stated or self._proven

    def settled(self, stated: str | None) -> Teams:
        """`find`, which must have an answer."""
        if teams := self.find(stated):
            return teams
        half = (len(self._agents) + 1) // 2
        example = [self._agents[:half], self._agents[half:]]
        two, flag = (2, "2") if len(self._agents) == 2 else (example, _as_text(example))
        raise NiwakiError(
            f"random play does not show whether the agents of {self._name} are one team or two sides, "
            "and the score depends on that. Add one of these:\n"
            "  one team:   PettingZooTask(..., sides=1)   or   --sides 1\n"
            f"  two sides:  PettingZooTask(..., sides={two})   or   --sides {flag}"
        )

    def describe(self, stated: str | None) -> str:
        """The sides, in words."""
        teams = [", ".join(it) for it in self.find(stated) or ()]
        return f"{' play against '.join(teams)}{' are one team' * (len(teams) == 1)}"

    def _read(self, stated: Stated) -> Teams:
        agents = self._agents
        if str(stated).strip() == "1":
            return [agents]
        if str(stated).strip() == "2":
            # Names such as red_0 and blue_0 tell the teams.
            stems = [it if len(agents) == 2 else re.sub(r"[\W_]*\d+$", "", it) for it in agents]
            teams = [
                [it for it, own in zip(agents, stems, strict=True) if own == stem]
                for stem in dict.fromkeys(stems)
            ]
        elif isinstance(stated, str):
            teams = [[it.strip() for it in side.split(",")] for side in stated.split("/")]
        elif isinstance(stated, Sequence):
            teams = [[it] if isinstance(it, str) else [*map(str, it)] for it in stated]
        else:
            teams = []
        named = sorted(it for side in teams for it in side)
        if (
            named != sorted(agents)
            or len(teams) > 2
            or not all(teams)
            or str(stated) == "2" != str(len(teams))
        ):
            raise NiwakiError(
                f"`sides` is {stated}, but must be 1, or two sides that name each agent once, "
                f"as in {_as_text([agents[:1], agents[1:]])}"
            )
        return teams

    @cached_property
    def _proven(self) -> Teams | None:
        with closing(self._open_env()) as env:
            trials = [_trial(env, seed) for seed in range(TRIALS)]
        totals, changes, is_apart = (np.array(it) for it in zip(*trials, strict=True))
        signs = np.sign(changes)
        agreements, conflicts = (
            (signs[:, :, None] * signs[:, None] == it).sum(0) for it in (1, -1)
        )
        has_one_reward = (totals == totals[:, :, :1]).all()
        if (
            has_one_reward
            and (totals[:, 0, 0] != np.median(totals[:, 0, 0])).sum() >= ENOUGH_TRIALS
        ):
            return [self._agents]
        if (has_one_reward or is_apart.all()) and signs.any(axis=1).sum() >= ENOUGH_TRIALS:
            return [self._agents]
        is_rival = conflicts[0] >= ENOUGH_TRIALS
        are_opposed = is_rival[:, None] != is_rival
        first, second = (totals[..., is_rival == side].sum(-1).ravel() for side in (0, 1))
        # Between rivals, no episode is better than another for both sides.
        can_both_gain = ((first[:, None] > first + 1e-9) & (second[:, None] > second + 1e-9)).any()
        if (
            is_rival.any()
            and not can_both_gain
            and not np.where(are_opposed, agreements, conflicts).any()
            and ((conflicts * are_opposed).max(axis=1).min() >= ENOUGH_TRIALS)
        ):
            return [
                [it for it, rival in zip(self._agents, is_rival, strict=True) if rival == side]
                for side in (0, 1)
            ]
        return None


def _trial(env: Turns, seed: int) -> tuple[Any, Any, bool]:
    """The agents' totals in both episodes, their changes, and whether the others noticed nothing."""
    changed, flatten = env.agents[seed % len(env.agents)], Flatten(env.observation_space)
    totals, seen_by_others = [], []
    for variant in range(2):
        players = {
            name: RandomPlayer(
                env.action_space, 2 * (seed * len(env.agents) + at) + variant * (name == changed)
            )
            for at, name in enumerate(env.agents)
        }
        turns: list[str] = []

        def choose(seen: Any, info: Any, players: Any = players, turns: Any = turns) -> Any:
            turns.append(env.turn[0])
            return players.get(turns[-1], players[changed])(seen, info)

        rows = observe(env, choose, flatten, None, seed, MAX_TURNS)
        totals.append([env.totals[it] for it in env.agents])
        seen_by_others.append(
            [row for name, row in zip(turns, rows, strict=False) if name != changed]
        )
    changes = np.subtract(totals[0], totals[1]).round(9)
    others = [it != changed for it in env.agents]
    return totals, changes, seen_by_others[0] == seen_by_others[1] and not changes[others].any()


def _as_text(teams: Teams) -> str:
    return "/".join(",".join(side) for side in teams)
