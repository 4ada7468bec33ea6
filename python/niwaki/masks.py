"""Where environments keep their action masks. `niwaki.masked_spaces` applies them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

KEY = "action_mask"
METHOD = "action_masks"


def find_mask(observation: Any, info: Any) -> Any:
    """The mask in an observation or in its `info`, where Gymnasium and PettingZoo put one."""
    for holder in observation, info:
        if (type(holder) is dict or isinstance(holder, Mapping)) and KEY in holder:
            return holder[KEY]
    return None


def with_masks(env: Any) -> Any:
    """The environment, with the mask of its `action_masks` method in each `info`, if it has that."""
    try:
        ask = env.get_wrapper_attr(METHOD)
    except AttributeError:
        ask = getattr(env, METHOD, None)
    return _Asking(env, ask) if callable(ask) else env


@dataclass
class _Asking:
    env: Any
    ask: Callable[[], Any]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)

    def reset(self, *, seed: int) -> tuple[Any, Any]:
        seen, info = self.env.reset(seed=seed)
        return seen, {KEY: self.ask(), **info}

    def step(self, action: Any) -> tuple[Any, ...]:
        *step, info = self.env.step(action)
        return *step, info if step[2] or step[3] else {KEY: self.ask(), **info}


@dataclass(frozen=True)
class FirstAllowed:
    """The idle action of a Discrete space that begins at `start`. It is a leaf of its own."""

    start: int

    def __call__(self, observation: Any) -> int:
        return self.start


@dataclass(frozen=True)
class IsAllowed:
    """Marks a masked action in the pickles of earlier releases."""

    index: int
