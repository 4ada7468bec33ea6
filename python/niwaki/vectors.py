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
from gymnasium import spaces, vector
from gymnasium.vector.utils import concatenate, create_empty_array

from niwaki._native import NiwakiError
from niwaki.masks import KEY, METHOD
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


def _table(leaves: Leaves, space: Any) -> Callable[[Any], Any] | None:
    """What makes a batch of actions from the trees' choices, if that takes no function of the user's."""
    sources = leaves.sources
    if leaves.masks:
        return None
    if all(type(source) is int for source in sources):
        values = np.array(sources, space.dtype if isinstance(space, spaces.Discrete) else None)
        return lambda chosen: values[chosen[:, 0].astype(int)]
    if not (leaves.rests and len(sources) == 2):
        return None
    action, rest = sources[0], np.array(sources[0].rest())
    return lambda chosen: action.make(np.where(chosen[:, :1] == 0, chosen[:, 1:], rest))


class Vector:
    """Plays waves of episodes for the native driver. Tables come and go as the bytes of 64-bit floats."""

    width: int
    is_alone = False
    """Whether it may have processes of its own, and so should play in this one."""
    is_seeded = True
    """Whether each episode has a seed of its own, and not one for its whole wave."""
    steps_all = False
    """Whether each step needs an action for every place, with an episode or not."""
    action_space: Any
    observation_space: Any

    def begin(self, seeds: Sequence[int]) -> tuple[Any, Any]:
        """Resets an environment for each seed. The result may have further rows."""
        raise NotImplementedError

    def advance(self, actions: Any, places: Any) -> Step:
        """Steps the environments of `places`."""
        raise NotImplementedError

    def reset(self, *, seed: int) -> tuple[Any, Any]:
        """The first observation of one episode, and its `info`."""
        seen, info = self.begin([seed])
        return _row(seen, 0), _row(info, 0)

    def prepare(self, leaves: Leaves) -> bool:
        """Returns whether `go_on` needs the value of each action."""
        self._leaves, self._table = leaves, _table(leaves, self.action_space)
        return self._table is None

    def start(self, seeds: Sequence[int]) -> bytes:
        """Begins a wave, and answers as `go_on` does."""
        seen, info = self.begin(seeds)
        zeros = np.zeros(self.width if self.steps_all else len(seeds))
        return self._answer((seen, zeros, zeros, zeros, info), np.arange(len(seeds)))

    def go_on(self, choices: bytes, columns: int, values: list[Any]) -> bytes:
        """Each row of `choices` has a place, an action's number, and that action's numbers.

        Each row of the result has the reward, the termination, the truncation and the observation's numbers.
        """
        chosen = np.frombuffer(choices).reshape(-1, columns)
        places, chosen = chosen[:, 0].astype(np.int32), chosen[:, 1:]
        if self.steps_all and self._table:
            idle = np.zeros((self.width, columns - 1))
            idle[:, 0], idle[places] = self._leaves.idle_index, chosen
            chosen = idle
        elif self.steps_all:
            own = dict(zip(places.tolist(), values, strict=True))
            values = [own[it] if it in own else self._spare(it) for it in range(self.width)]
        if self._table:
            actions = self._table(chosen)
        else:
            empty: Any = create_empty_array(self.action_space, len(values))
            actions = concatenate(self.action_space, values, empty)
        return self._answer(self.advance(actions, places), places)

    def pick(self, row: int) -> Any:
        """The observation and `info` behind a row of the last answer."""
        return _row(self._shown, self._places[row] if self.steps_all else row)

    def _spare(self, place: int) -> Any:
        """A legal action for a place without an episode."""
        idle, masks = self._leaves.idle, self._leaves.masks
        action = self.action_space.sample() if callable(idle) else idle
        return masks.allowed(action, *self._seen_by(place)) if masks else action

    def _seen_by(self, place: int) -> Any:
        return _row(self._shown, place)

    def _answer(self, step: Step, places: Any) -> bytes:
        seen, *ends, info = step
        self._shown, self._places = (seen, info), places
        flatten = self._leaves.flatten
        parts = flatten.rows(seen, len(ends[0])) if flatten else ()
        cells = np.concatenate([np.array(ends, float).T, *parts], axis=1)
        return (cells[places] if self.steps_all else cells).tobytes()


class GymVector(Vector):
    """A Gymnasium `VectorEnv`. A wave lasts as long as its longest episode."""

    is_alone = True
    steps_all = True

    def __init__(self, env: Any) -> None:
        self._env, self.width = env, env.num_envs
        self.action_space = env.single_action_space
        self.observation_space = env.single_observation_space
        inner = env.unwrapped
        self.is_seeded = isinstance(inner, vector.SyncVectorEnv | vector.AsyncVectorEnv)
        self.spec = env.spec or (inner.get_attr("spec")[0] if self.is_seeded else None)
        mode = env.metadata.get("autoreset_mode")
        self._needs_resets = getattr(mode, "value", mode) == "Disabled"
        self._asks_for_masks = self.is_seeded and inner.call("has_wrapper_attr", METHOD)[0]
        self._restarted: dict[int, Any] = {}
        self.close = env.close

    def begin(self, seeds: Sequence[int]) -> tuple[Any, Any]:
        all_seeds = [*seeds, *[0] * (self.width - len(seeds))]
        seen, info = self._env.reset(seed=all_seeds if self.is_seeded else seeds[0])
        self._restarted = {}
        return seen, self._with_masks(info)

    def advance(self, actions: Any, places: Any) -> Step:
        seen, reward, terminated, truncated, info = self._env.step(actions)
        self._restarted = {}
        if self._needs_resets and (is_over := terminated | truncated).any():
            new, new_info = self._env.reset(options={"reset_mask": is_over})
            shown = new, self._with_masks(new_info)
            self._restarted = {it: _row(shown, it) for it in np.flatnonzero(is_over).tolist()}
        return seen, reward, terminated, truncated, self._with_masks(info)

    def _seen_by(self, place: int) -> Any:
        return self._restarted.get(place) or super()._seen_by(place)

    def _with_masks(self, info: Any) -> Any:
        if not self._asks_for_masks:
            return info
        return {KEY: list(self._env.unwrapped.call(METHOD)), **info}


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
