"""Fits actions to the masks of their space."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from niwaki.masks import find_mask
from niwaki.spaces import Flatten, Unflatten, parts_of

Branch = list[int] | None
"""The values that one number of an action may have, unless it may have any."""


@dataclass(frozen=True)
class Masks:
    """The masks of an action space. Each method takes the observation and `info` that have one."""

    space: Any

    @classmethod
    def of(cls, space: Any, mask: Any) -> Masks | None:
        """Those of a game that has sent `mask`, unless that says nothing about its actions."""
        if mask is None:
            return None
        space = spaces.Discrete(len(mask)) if space is None else space
        return cls(space) if any(it is not None for it in _branches(space, mask)) else None

    def allows(self, action: Any, observation: Any, info: Any) -> bool:
        """Whether the action may be taken."""
        mask = self._find(observation, info)
        if mask is None:
            return True
        if type(self.space) is spaces.Discrete:
            return bool(mask[action - self.space.start])
        pairs = zip(Flatten(self.space)(action), _branches(self.space, mask), strict=True)
        return all(branch is None or number in branch for number, branch in pairs)

    def nearest(self, numbers: Sequence[float], observation: Any, info: Any) -> list[float]:
        """Each of an action's numbers as the nearest that is allowed; the lower, of two."""
        mask = self._find(observation, info)
        if mask is None:
            return list(numbers)
        pairs = zip(numbers, _branches(self.space, mask), strict=True)
        return [
            min(branch, key=lambda it: abs(it - number)) if branch else number
            for number, branch in pairs
        ]

    def allowed(self, action: Any, observation: Any, info: Any) -> Any:
        """The action if it may be taken. Otherwise the first that may, or the nearest numbers."""
        if self.allows(action, observation, info):
            return action
        if type(self.space) is spaces.Discrete:
            return int(self.nearest([self.space.start], observation, info)[0])
        return Unflatten(self.space)(self.nearest(Flatten(self.space)(action), observation, info))

    def sample(self, space: Any, mask: Any) -> Any:
        """A random action that `mask` allows, from the generator of `space`, which is like its own."""
        if type(space) is spaces.Discrete:
            return space.sample(np.ravel(mask).astype(bool).astype(np.int8))
        pairs = zip(Flatten(space)(space.sample()), _branches(space, mask), strict=True)
        return Unflatten(space)(
            [space.np_random.choice(branch) if branch else it for it, branch in pairs]
        )

    def _find(self, observation: Any, info: Any) -> Any:
        mask = find_mask(observation, info)
        if mask is None and not info:
            warnings.warn("pass `info` to the policy, since it has the action mask", stacklevel=4)
        return mask


def _branches(space: Any, mask: Any) -> Iterator[Branch]:
    """Takes Gymnasium's nested masks, and the flat ones of sb3-contrib."""
    parts = parts_of(space)
    if parts is not None and (isinstance(mask, Mapping) or _has_a_mask_for_each(parts, mask)):
        for key, part in parts:
            yield from _branches(part, mask.get(key) if isinstance(mask, Mapping) else mask[key])
        return
    ranges = list(_ranges(space))
    if mask is None or not any(ranges):
        yield from (None for _ in ranges)
        return
    flat = _flat(mask)
    if isinstance(space, spaces.MultiBinary) and len(flat) == len(ranges):
        # In Gymnasium, 0 and 1 fix a value, and 2 leaves it free.
        yield from ([0, 1] if it == 2 else [int(it)] for it in flat)
        return
    if len(flat) != (count := sum(map(len, ranges))):
        raise ValueError(f"the action mask has {len(flat)} entries, and {space} needs {count}")
    allows = iter(flat)
    yield from ([it for it in values if next(allows)] if values else None for values in ranges)


def _has_a_mask_for_each(parts: Sequence[tuple[Any, Any]], mask: Any) -> bool:
    is_tuple = all(isinstance(key, int) for key, _ in parts)
    return is_tuple and isinstance(mask, tuple | list) and not np.isscalar(mask[0])


def _flat(mask: Any) -> list[Any]:
    if isinstance(mask, tuple | list):
        return [entry for part in mask for entry in _flat(part)]
    return list(np.ravel(mask).tolist())


def _ranges(space: Any) -> Iterator[range]:
    """The values of each number of a space; none for a real number."""
    if (parts := parts_of(space)) is not None:
        for _, part in parts:
            yield from _ranges(part)
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        pairs = zip(np.ravel(space.start), np.ravel(counts), strict=True)
        yield from (range(start, start + count) for start, count in pairs)
    else:
        count = 2 * isinstance(space, spaces.MultiBinary)
        yield from (range(count) for _ in np.ndindex(space.shape or ()))
