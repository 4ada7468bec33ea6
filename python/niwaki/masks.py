"""Action masks: an action that the environment forbids now fails."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

KEY = "action_mask"


def find_mask(observation: Any, info: Any) -> Any:
    """The mask in an observation or in its `info`, where Gymnasium and PettingZoo put one."""
    holders = (it for it in (observation, info) if isinstance(it, Mapping) and KEY in it)
    return next((it[KEY] for it in holders), None)


@dataclass(frozen=True)
class IsAllowed:
    """Whether the mask allows the action at `index`."""

    index: int

    def __call__(self, observation: Any, info: Any) -> bool:
        mask = find_mask(observation, info)
        if mask is None:
            warnings.warn("pass `info` to the policy, since it has the action mask", stacklevel=3)
        return mask is None or bool(mask[self.index])


@dataclass(frozen=True)
class FirstAllowed:
    """The idle action of a masked Discrete space that begins at `start`."""

    start: int

    def __call__(self, observation: Any, info: Any) -> int:
        mask = find_mask(observation, info)
        allowed = () if mask is None else (index for index, it in enumerate(mask) if it)
        return self.start + next(iter(allowed), 0)
