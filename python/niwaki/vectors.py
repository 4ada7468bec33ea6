"""Vector environments, which play many episodes at once."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.vector.utils import concatenate, create_empty_array

from niwaki import _native
from niwaki._native import NiwakiError
from niwaki.task_leaves import Leaves

Step = tuple[Any, Any, Any, Any, Any]

# EnvPool makes an environment for each episode of a wave.
WIDEST_POOL = 1024


def _row(batch: Any, row: int) -> Any:
    """One environment's share of a batch of observations or infos."""
    if isinstance(batch, Mapping):
        keys = (key for key in batch if not (str(key).startswith("_") and str(key)[1:] in batch))
        return {key: _row(batch[key], row) for key in keys if batch.get(f"_{key}", {row: 1})[row]}
    if isinstance(batch, tuple):
        return tuple(_row(part, row) for part in batch)
    return batch[row] if len(batch) > row else None


def _table(leaves: Leaves) -> Callable[[Any], Any] | None:
    """What makes a batch of actions from the trees' choices, if that takes no function of the user's."""
    sources = leaves.sources
    if all(type(source) is int for source in sources):
        values = np.array(sources)
        return lambda chosen: values[chosen[:, 0].astype(int)]
    if not (leaves.rests and len(sources) == 2):
        return None
    action, rest = sources[0], np.array(sources[0].rest())
    return lambda chosen: action.make(np.where(chosen[:, :1] == 0, chosen[:, 1:], rest))


class Vector:
    """Plays waves of episodes, and can stand in for a single environment by using one place."""

    width: int
    is_alone = False
    """Whether it may have processes of its own, and so should play in this one."""
    is_seeded = True
    """Whether each episode has a seed of its own, and not one for its whole wave."""
    action_space: Any
    observation_space: Any

    def begin(self, seeds: Sequence[int]) -> tuple[Any, Any]:
        """Resets an environment for each seed. The result may have further rows."""
        raise NotImplementedError

    def advance(self, actions: Any, places: Any) -> Step:
        """Steps the environments of `places`."""
        raise NotImplementedError

    def going(self, is_going: Any) -> Any:
        """Which rows to step next."""
        raise NotImplementedError

    def batched(self, actions: Sequence[Any]) -> Any:
        """Single actions as one."""
        empty: Any = create_empty_array(self.action_space, len(actions))
        return concatenate(self.action_space, actions, empty)

    def reset(self, *, seed: int) -> tuple[Any, Any]:
        seen, info = self.begin([seed])
        return _row(seen, 0), _row(info, 0)

    def step(self, action: Any) -> Step:
        places = np.arange(self._rows(1), dtype=np.int32)
        seen, *flags, info = self.advance(self.batched([action] * len(places)), places)
        return _row(seen, 0), flags[0][0], flags[1][0], flags[2][0], _row(info, 0)

    def _rows(self, episodes: int) -> int:
        return episodes

    def play(
        self,
        leaves: Leaves,
        episodes: Sequence[tuple[str, int]],
        max_steps: int | None,
        name: Callable[[int], str],
        detail: bytes | None = None,
    ) -> list[bytes]:
        """The packed outcome of each tree on its seed or, with a `detail`, its packed trace."""
        trees = _native.Lockstep(leaves.native, episodes, max_steps, name, detail)
        for first in range(0, len(episodes), self.width):
            self._play_wave(leaves, trees, first, [it for _, it in episodes[first:][: self.width]])
        return trees.finish()

    def _play_wave(
        self, leaves: Leaves, trees: _native.Lockstep, first: int, seeds: list[int]
    ) -> None:
        seen, info = self.begin(seeds)
        places = np.arange(self._rows(len(seeds)), dtype=np.int32)
        numbers = np.where(places < len(seeds), places + first, -1)
        flags: Sequence[Any] = [np.zeros(len(places))] * 4
        table, width = _table(leaves), 1 + leaves.most_numbers
        spare = leaves.idle if not callable(leaves.idle) else self.action_space.sample()
        while True:
            rows = len(places)
            parts = leaves.flatten.rows(seen, rows) if leaves.flatten else ()
            cells = np.concatenate([np.array([numbers, *flags], float).T, *parts], axis=1)
            values = None if table else [spare] * rows
            pick = partial(_row, (seen, info))
            chosen = np.frombuffer(trees.tick(cells.tobytes(), rows, width, pick, values))
            chosen = chosen.reshape(rows, width)
            is_going = chosen[:, 0] >= 0
            kept: Any = slice(None)
            if (going := np.count_nonzero(is_going)) == 0:
                return
            if going < rows:
                kept = self.going(is_going)
                places, numbers = places[kept], np.where(is_going, numbers, -1)[kept]
            if table:
                actions = table(chosen[kept])
            else:
                actions = self.batched([(values or [])[row] for row in np.arange(rows)[kept]])
            seen, *ends, info = self.advance(actions, places)
            flags = [places >= 0, *ends]


class GymVector(Vector):
    """A Gymnasium `VectorEnv`. A wave lasts as long as its longest episode."""

    is_alone = True

    def __init__(self, env: Any) -> None:
        self._env, self.width = env, env.num_envs
        self.action_space = env.single_action_space
        self.observation_space = env.single_observation_space
        inner = env.unwrapped
        self.is_seeded = isinstance(inner, vector.SyncVectorEnv | vector.AsyncVectorEnv)
        self.spec = env.spec or (inner.get_attr("spec")[0] if self.is_seeded else None)
        mode = env.metadata.get("autoreset_mode")
        self._needs_resets = getattr(mode, "value", mode) == "Disabled"
        self.close = env.close

    def begin(self, seeds: Sequence[int]) -> tuple[Any, Any]:
        if not self.is_seeded:
            return self._env.reset(seed=seeds[0])  # type: ignore[no-any-return]
        return self._env.reset(seed=[*seeds, *[0] * (self.width - len(seeds))])  # type: ignore[no-any-return]

    def advance(self, actions: Any, places: Any) -> Step:
        seen, reward, terminated, truncated, info = self._env.step(actions)
        if self._needs_resets and (is_over := terminated | truncated).any():
            self._env.reset(options={"reset_mask": is_over})
        return seen, reward, terminated, truncated, info

    def going(self, is_going: Any) -> Any:
        return np.ones_like(is_going)

    def _rows(self, episodes: int) -> int:
        return self.width


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """EnvPool's spaces warn of their own precision."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*precision lowered")
        yield


@dataclass
class EnvPool(Vector):
    """An environment of EnvPool. That takes seeds only when it is made, so each wave has its own."""

    name: str
    options: dict[str, Any]
    width = WIDEST_POOL
    render_mode = None

    def __post_init__(self) -> None:
        try:
            import envpool
        except ImportError:
            raise NiwakiError(f"`envpool:{self.name}` needs `pip install envpool`") from None
        if self.name not in envpool.list_all_envs():
            raise NiwakiError(f"EnvPool has no `{self.name}`; see `envpool.list_all_envs()`")
        self._make = partial(envpool.make_gymnasium, self.name, num_threads=1, **self.options)
        if envpool.make_spec(self.name, **self.options).config.max_num_players > 1:
            raise NiwakiError(
                f"`envpool:{self.name}` has several players, and one tree would have to play them all; "
                "for a game of two sides, use `pettingzoo:ID`"
            )
        with _quietly():
            self._env = self._make(num_envs=1)
            self.action_space = self._env.action_space
            self.observation_space = self._env.observation_space
        self.metadata = getattr(self._env, "metadata", {})
        self.spec = SimpleNamespace(id=self.name, kwargs={"envpool": True} | self.options)

    def begin(self, seeds: Sequence[int]) -> tuple[Any, Any]:
        draws: dict[str, Any] = (
            {"render_mode": self.render_mode} if self.render_mode and len(seeds) == 1 else {}
        )
        with _quietly():
            self._env = self._make(num_envs=len(seeds), seed=[it % 2**31 for it in seeds], **draws)
            return self._env.reset()

    def advance(self, actions: Any, places: Any) -> Step:
        return self._env.step(actions, places)

    def going(self, is_going: Any) -> Any:
        return is_going

    def render(self) -> Any:
        """The first environment's picture."""
        return self._env.render()[0] if self.render_mode else None


def as_vector(env: Any) -> Any:
    """A `Vector` for a vector environment, and any other as it is."""
    if any(it.__module__.startswith("envpool.") for it in type(env).__mro__):
        raise TypeError(
            'EnvPool cannot be seeded once it is made; name it, as "envpool:Acrobot-v1"'
        )
    return GymVector(env) if isinstance(env, vector.VectorEnv) else env
