"""Any PettingZoo environment as the task."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from niwaki import _native
from niwaki.masks import FirstAllowed
from niwaki.results import Record
from niwaki.task import AnyTree, GymTask


class PettingZooTask(GymTask):
    """A parallel or turn-based environment whose agents are one team, or two sides.

    Every agent runs the same tree. With two sides, the methods that play take `opponent`.

    Args:
        make_env: A function that makes the environment, or an id, as "tictactoe_v3".
        sides: 1 if the agents are one team, 2, or the agents of each side, as in
            `[["a", "b"], ["c", "d"]]`. It is needed unless the game is well known, or random play
            proves how its agents relate.
        conditions, actions, options: As for `GymTask`, for one agent.
    """

    def __init__(
        self,
        make_env: Callable[[], Any] | str,
        conditions: Any = None,
        actions: Any = None,
        *,
        sides: int | str | Sequence[Sequence[Any]] | None = None,
        **options: Any,
    ) -> None:
        from gymnasium.spaces import Discrete

        from niwaki.zoo_game import Turns, make_by_id
        from niwaki.zoo_sides import Sides

        if isinstance(make_env, str):
            make_env = partial(make_by_id, make_env.removeprefix("pettingzoo:"))
        open_env = partial(Turns, make_env)
        with closing(open_env()) as env:
            self._sides = Sides(open_env, env, sides)
            if isinstance(env.action_space, Discrete) and not isinstance(actions, Mapping):
                options.setdefault("idle", FirstAllowed(int(env.action_space.start)))
        super().__init__(open_env, conditions, actions, **options)

    def tournament(
        self,
        trees: Mapping[str, AnyTree | Path] | Iterable[AnyTree | Path],
        seeds: Iterable[int] | None = None,
        **settings: Any,
    ) -> list[Record]:
        """Plays every pair of trees on `seeds`, by default 1 to 200; see `niwaki.tournament`."""
        if not isinstance(trees, Mapping):
            trees = {
                str(it) if isinstance(it, str | Path) else f"tree {at}": it
                for at, it in enumerate(trees, 1)
            }
        entrants = [(name, self._tree(tree)) for name, tree in trees.items()]
        played = _native.tournament(self, entrants, self._seeds(seeds, range(1, 201)), settings)
        standings: list[Record] = json.loads(played)
        return standings
